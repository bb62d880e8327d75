"""Seed words in supervised and unsupervised training."""

import numpy as np
import pytest
from support.corpora import sample_lda_corpus
from support.estimators import compute_max_topic_distance, fit_classifier

from pybplda import BPLDA


@pytest.mark.parametrize("themes", [(4, 1), (2, 5)])
def test_seed_words_assign_their_theme_to_their_topic(make_corpus, themes):
    data = make_corpus(900, 6, n_own=30)
    seed_words = [[f"T{theme}W3", f"t{theme}w4"] for theme in themes]
    model = fit_classifier(data.texts, data.labels % 2, seed_words=seed_words, n_components=8)
    for topic, theme in enumerate(themes):
        assert all(word.startswith(f"t{theme}") for word in model.top_words(8)[topic])
        assert model.transform(data.texts)[data.labels == theme].mean(axis=0).argmax() == topic


def test_seed_words_may_be_column_indices_or_an_array(corpus):
    models = [
        fit_classifier(corpus.counts, corpus.labels, seed_words=seeds, words=corpus.words)
        for seeds in ([["t1w0", "t1w1"]], [[12, 13]], np.array([["t1w0", "t1w1"]]))
    ]
    assert all(np.array_equal(model.components_, models[0].components_) for model in models)


def test_seed_words_determine_the_order_of_lda_topics():
    X, topics = sample_lda_corpus(1000)
    exclusive_probabilities = topics * (topics / topics.sum(axis=0) > 0.9)
    seed_words = [np.argsort(-exclusive_probabilities[k])[:2].tolist() for k in (3, 1)]
    model = BPLDA(5, seed_words=seed_words, random_state=0).fit(X)
    assert compute_max_topic_distance(model.components_[:1], topics[3:4]) < 0.15
    assert compute_max_topic_distance(model.components_[1:2], topics[1:2]) < 0.15


def test_a_seed_word_is_never_dropped_as_frequent():
    texts = [f"The book {i} {i + 1}" for i in range(300)]
    assert "book" not in BPLDA(2, max_iter=1).fit(texts).vocabulary_
    vocabulary = BPLDA(2, max_iter=1, seed_words=[["Book"]]).fit(texts).vocabulary_
    assert "book" in vocabulary
    assert "the" not in vocabulary
