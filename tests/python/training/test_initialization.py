"""The initialization of supervised topics, on very small and very large corpora."""

from itertools import combinations

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.naive_bayes import MultinomialNB

from pybplda import BPsLDAClassifier


def make_zipf_documents(n_documents, length, class_fraction, seed):
    """Return two classes, in which ``class_fraction`` of the words follow a per-class ranking."""
    orders = np.argsort(np.random.default_rng(0).random((3, 2000)), axis=1)
    probabilities = 1 / (orders + 3.0)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    random, labels = np.random.default_rng(seed), np.arange(n_documents) % 2
    words = np.empty((n_documents, length), int)
    for label in (0, 1):
        mixed = class_fraction * probabilities[label] + (1 - class_fraction) * probabilities[2]
        words[label::2] = random.choice(2000, (n_documents // 2, length), p=mixed)
    entries = np.arange(n_documents).repeat(length), words.ravel()
    return sp.csr_matrix((np.ones(words.size), entries), (n_documents, 2000)), labels


@pytest.mark.parametrize("seed", range(3))
def test_the_topics_of_a_small_corpus_have_distinct_top_words(seed):
    model = BPsLDAClassifier(random_state=seed).fit(*make_zipf_documents(100, 40, 0.1, seed))
    top_word_ids = [set(np.argsort(-topic)[:10]) for topic in model.components_]
    assert max(len(a & b) for a, b in combinations(top_word_ids, 2)) < 5


def test_very_many_short_documents_are_learned_as_well_as_by_naive_bayes():
    """Naive Bayes is the generative model of these documents."""
    training, holdout = (
        make_zipf_documents(200_000, 5, 0.05, 1),
        make_zipf_documents(100_000, 5, 0.05, 2),
    )
    model = BPsLDAClassifier(random_state=0).fit(*training)
    assert model.score(*holdout) > MultinomialNB().fit(*training).score(*holdout) - 0.005
