"""The first read of a stream: its word frequencies, its columns and its errors."""

import numpy as np
import pytest
from support.sharding import ShardedLDA

from pybplda import TextVectorizer, _core
from pybplda.io import Stream


def test_streamed_words_are_counted_exactly(sorted_corpus):
    vectorizer = TextVectorizer(min_df=350, max_df=0.2, stop_words=None)
    model = ShardedLDA(2, vectorizer=vectorizer, max_iter=1).fit(
        Stream.of_rows(sorted_corpus.texts, 100)
    )
    assert model.vocabulary_ == vectorizer.fit(sorted_corpus.texts).vocabulary_
    assert 0 < len(model.vocabulary_) < 72


def test_a_full_frequency_counter_keeps_its_most_frequent_words():
    counter = _core.WordFrequencyCounter(None, 50)
    for batch in range(40):
        counter.add_texts(tuple(f"common\0common\0rare{batch}x{row}" for row in range(30)), 1)
        assert len(counter.get_document_counts()) <= 50
    assert (
        counter.get_document_counts()[0],
        counter.get_occurrence_counts()[0],
        counter.n_texts,
    ) == (
        1200,
        2400,
        1200,
    )


def test_files_with_different_vocabularies_share_columns(tmp_path):
    (tmp_path / "a.vw").write_text("| rain:2 wind\n")
    (tmp_path / "b.vw").write_text("| goal wind:5\n")
    first, second = Stream(tmp_path / "*.vw")
    assert dict(zip(second.words, second.documents.toarray()[0], strict=True)) == {
        "rain": 0,
        "wind": 5,
        "goal": 1,
    }
    assert first.words == second.words[:2]
    assert set(ShardedLDA(2).fit(Stream(tmp_path / "*.vw")).vocabulary_) == {"rain", "wind", "goal"}


def make_shrinking_stream():
    sizes = iter([40, 30])
    return Stream.of_rows(lambda: ["a b", "b c"] * next(sizes))


@pytest.mark.parametrize(
    ("make_stream", "message"),
    [
        (lambda: Stream.of_rows(iter(["a b"])), "only once"),
        (lambda: Stream.of_rows([]), "no document"),
        (lambda: Stream.of_rows(["", " "]), "No word"),
        (lambda: Stream.of_batches(["a text"]), "of_rows"),
        (lambda: Stream("nothing-*.csv"), "no file matches"),
        (lambda: Stream("-"), "twice"),
        (make_shrinking_stream, "80 rows when first read, and then 60"),
        (lambda: Stream.of_batches([np.ones((2, 3)), np.ones((2, 4))]), "3 columns, and another 4"),
        (lambda: Stream.of_batches([["a b"], np.ones((2, 4))]), "both texts and counts"),
        (lambda: Stream.of_batches([["a b"], ["c", 7]]), "batch 2 of the stream: Document 1"),
        (lambda: Stream.of_batches([np.ones((2, 3)), -np.ones((2, 3))]), "[Nn]egative"),
    ],
)
def test_an_invalid_stream_is_rejected_with_the_cause(make_stream, message):
    with pytest.raises(ValueError, match=message):
        ShardedLDA(2).fit(make_stream())
