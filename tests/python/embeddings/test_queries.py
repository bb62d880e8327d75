"""Neighbors, predicted words and document vectors."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import pybplda
from pybplda.embeddings import SkipGram
from pybplda.io import Stream


def get_unit_vector(model, word):
    vector = model.vectors_[model.vocabulary_[word]].astype(float)
    return vector / np.linalg.norm(vector)


def rank_by_cosine(model, direction, excluded):
    direction = direction / np.linalg.norm(direction)
    cosines = {
        w: get_unit_vector(model, w) @ direction for w in model.vocabulary_ if w not in excluded
    }
    return [
        (w, pytest.approx(cosines[w], abs=1e-5)) for w in sorted(cosines, key=cosines.get)[::-1]
    ]


def test_neighbors_and_analogies_are_ranked_by_cosine(model):
    a, b, c = (get_unit_vector(model, word) for word in ("t0w0", "t1w1", "t2w2"))
    assert model.most_similar("T0W0", 1000) == rank_by_cosine(model, a, {"t0w0"})
    assert model.most_similar("t0w0", 0) == []
    expected = rank_by_cosine(model, b - a + c, {"t0w0", "t1w1", "t2w2"})
    assert model.analogy("t0w0", "t1w1", "t2w2", 4) == expected[:4]
    assert model.similarity("t0w0", "t1w1") == pytest.approx(a @ b, abs=1e-6)
    assert model.similarity("CAFE\u0301", "café") == pytest.approx(1)


@pytest.mark.parametrize(
    ("word", "message"),
    [("Cafee", "Close to it: café"), ("t0w0 t0w1", "tokenized as 2 words"), ([], "no word")],
)
def test_the_error_for_an_unknown_word_has_a_hint(model, word, message):
    with pytest.raises(ValueError, match=message):
        model.most_similar(word)


def test_a_context_requires_at_least_one_known_word(corpus):
    model = SkipGram(12, random_state=0, n_jobs=1).fit(corpus.texts)
    predictions = model.predict_words("T1w3, unknown t1w4", 100)
    assert predictions == model.predict_words(["t1w3", "t1w4"], 100)
    assert [word[:2] for word, _ in predictions[:5]] == ["t1"] * 5
    assert sum(probability for _, probability in predictions) == pytest.approx(1)
    with pytest.raises(ValueError, match="'unknown' is not in the vocabulary"):
        model.predict_words("unknown")


def test_widened_seed_words_are_disjoint_and_seed_topics(model, corpus):
    seeds = model.widen_seed_words([["t0w1"], ("t0w2", "t0w3"), ["t2w1"]], 30)
    assert [seeds[0][0], *seeds[1][:2], seeds[2][0]] == ["t0w1", "t0w2", "t0w3", "t2w1"]
    # A topic model would drop "café" and "猫", which are in one document.
    assert sorted(word for words in seeds for word in words) == sorted(corpus.words)
    seeds = model.widen_seed_words([["t2w1"], ["t1w1"]], 3)
    topics = pybplda.BPLDA(3, seed_words=seeds, random_state=0).fit(corpus.texts)
    assert [words[0][:2] for words in topics.top_words(1)] == ["t2", "t1", "t0"]
    with pytest.raises(ValueError, match="a list of words for each topic"):
        model.widen_seed_words(["t0w1", "t1w1"])


def test_a_document_is_the_mean_of_its_known_words(model):
    texts = ["t0w0 unknown T1W1 t0w0", "", "unknown"]
    rows = [model.vocabulary_[word] for word in ("t0w0", "t1w1", "t0w0")]
    vectors = model.transform(texts)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors[0], model.vectors_[rows].mean(axis=0), atol=1e-6)
    assert not vectors[1:].any()
    np.testing.assert_array_equal(model.transform(Stream.of_rows(texts, 2)), vectors)
    assert model.transform([]).shape == (0, 12)


def test_the_estimator_works_in_a_pipeline(model, corpus):
    pipeline = make_pipeline(clone(model), LogisticRegression())
    assert pipeline.fit(iter(corpus.texts), corpus.labels).score(corpus.texts, corpus.labels) > 0.95
    assert len(pipeline[0].get_feature_names_out()) == 12


@pytest.mark.parametrize(
    "method", ["most_similar", "predict_words", "transform", "save", "export", "plot"]
)
def test_an_unfitted_estimator_raises(method):
    with pytest.raises(NotFittedError):
        getattr(SkipGram(), method)("word")
