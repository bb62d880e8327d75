"""Default and custom topic names."""

import copy

import numpy as np
import pytest

import pybplda
from pybplda import BPLDA, BPsLDAClassifier
from pybplda._model import to_topic_model


@pytest.fixture(scope="module")
def fitted_classifier(corpus):
    labels = np.array(["a", "b", "$c_{$"])[corpus.labels]
    return BPsLDAClassifier(4, random_state=0, n_jobs=1).fit(corpus.texts, labels)


@pytest.fixture
def model(fitted_classifier):
    return copy.deepcopy(fitted_classifier)


def test_custom_names_are_merged_removed_and_saved(model, tmp_path):
    expected = model.topic_names_
    model.name_topics({1: " Bad\n acting ", 2: "Plot"}).name_topics({np.int64(3): "Café", 2: None})
    model.save(tmp_path / "m")
    loaded = pybplda.load(tmp_path / "m")
    assert to_topic_model(loaded).custom_topic_names == (None, "Bad acting", None, "Café")
    assert loaded.topic_names_ == [expected[0], "Bad acting", expected[2], "Café"]
    assert "Bad acting" in [topic.name for topic in loaded.explain("t0w0 t1w0").topics]


def test_fit_resets_custom_names(model, corpus):
    model.name_topics(["w", "x", "y", "z"]).fit(corpus.counts, corpus.labels)
    assert model.topic_names_ == [", ".join(words) for words in model.top_words(3, relevance=0.6)]


def test_partial_fit_keeps_custom_names_and_updates_default_names(model, corpus):
    before = model.name_topics({0: "Kept"}).topic_names_
    model.partial_fit([text + " t0w11" * 40 for text in corpus.texts], ["a"] * 300)
    assert before[0] == model.topic_names_[0] == "Kept"
    assert before != model.topic_names_
    expected = model.top_words(1, relevance=0.6)
    assert [name.split(", ")[:1] for name in model.topic_names_[1:]] == expected[1:]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({0: "fine", 4: "x"}, "from 0 to 3, not 4"),
        ({-1: "x"}, "not -1"),
        ({0: 5}, "string or None"),
        ({0: "x" * 101}, "100 characters"),
        ({0: "a\0b"}, "control character"),
        (["a"], "1 entries"),
        ("abcd", "dict"),
    ],
)
def test_invalid_names_are_rejected_and_change_nothing(model, names, message):
    before = model.topic_names_
    with pytest.raises(ValueError, match=message):
        model.name_topics(names)
    assert model.topic_names_ == before


def test_a_default_name_repeats_no_word():
    words = ["bad", "bad movie", "movie", "so bad", "waste of", "plot"]
    model = BPLDA(1, random_state=0).fit(np.tile([60, 50, 40, 30, 20, 10], (20, 1)), words=words)
    assert model.top_words(3) == [words[:3]]
    assert model.topic_names_ == ["bad, movie, waste of"]
