"""Selection of the vocabulary by the vectorizer's options."""

import pytest

from pybplda import BPLDA, BPsLDAClassifier, TextVectorizer


def fit_vocabulary(texts, **options):
    return set(TextVectorizer(**options).fit(texts).vocabulary_)


def test_limits_on_document_frequency_and_size():
    texts = ["a b c d", "a b c", "a b", "a"]
    assert fit_vocabulary(texts) == {*"abcd"}
    assert fit_vocabulary(texts, min_df=2) == fit_vocabulary(texts, min_df=0.5) == {*"abc"}
    assert fit_vocabulary(texts, max_df=3) == fit_vocabulary(texts, max_df=0.75) == {*"bcd"}
    assert fit_vocabulary(texts, max_features=2) == {*"ab"}
    assert fit_vocabulary(["a"] * 2000 + ["b"]) == {"a"}


def test_a_large_corpus_of_unique_words_still_has_a_vocabulary():
    assert len(fit_vocabulary([f"code{k}" for k in range(2500)])) == 2500


def test_stop_words_are_tokenized_like_the_texts():
    texts = ["The café isn't well known", "an e-mail"]
    assert fit_vocabulary(texts, stop_words="english") == {"café", "isn't", "known", "e", "mail"}
    stop_words = {"THE", "cafe\u0301", "isn't", "well-known", "", "absent"}
    assert fit_vocabulary(texts, stop_words=stop_words) == {"an", "e", "mail"}


def test_no_bigram_spans_a_stop_word():
    assert fit_vocabulary(["cup of tea"] * 9, stop_words=["of"], bigrams=True) == {"cup", "tea"}


def test_auto_adds_bigrams_if_supervised_and_drops_frequent_words_otherwise(make_corpus):
    data = make_corpus(n_own=40)
    texts = ["not the " + text for text in data.texts]
    assert "not the" in BPsLDAClassifier(max_iter=1, n_jobs=1).fit(texts, data.labels).vocabulary_
    assert set(BPLDA(max_iter=1, n_jobs=1).fit(texts).vocabulary_) == set(data.words)
    assert fit_vocabulary(texts) == {*data.words, "not", "the"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("min_df", 1.5),
        ("min_df", -1),
        ("min_df", 3),
        ("max_df", "auto"),
        ("max_features", 0),
        ("stop_words", "french"),
        ("stop_words", [1]),
        ("stop_words", iter(["a"])),
        ("bigrams", "yes"),
        ("n_jobs", 0),
    ],
)
def test_invalid_options_are_rejected(name, value):
    with pytest.raises(ValueError, match=name):
        TextVectorizer(**{name: value}).fit(["a b", "b c"])
