"""The words that the background topic absorbs."""

import numpy as np
import pytest
import scipy.sparse as sp

from pybplda import BPsLDAClassifier, _core
from pybplda._training.background import compute_commonness, reduce_discriminative_commonness

THE, BAD, GREAT = range(3)


@pytest.fixture(scope="module")
def reviews():
    """Three equally frequent words, two of which predict the label, as do 200 rare words."""
    random = np.random.default_rng(0)
    labels = np.arange(2000) % 2
    probabilities = np.full((2, 600), 0.02)
    probabilities[:, :3] = [[0.3, 0.5, 0.1], [0.3, 0.1, 0.5]]
    probabilities[0, 100:200] = probabilities[1, 200:300] = 0.06
    return sp.csr_matrix(random.binomial(1, probabilities[labels])), labels


def test_a_frequent_discriminative_word_is_not_assigned_to_the_background(reviews):
    model = BPsLDAClassifier(random_state=0).fit(*reviews)
    masses = model.components_ * model.topic_shares_[:, None]
    background = masses[model.background_topic_] / masses.sum(axis=0)
    assert background[THE] > 0.8
    assert background[[BAD, GREAT]].max() < 0.3
    single_word_probabilities = model.predict_proba(np.eye(600)[:3])[:, 1]
    assert (
        single_word_probabilities[BAD]
        < 0.35
        < single_word_probabilities[THE]
        < 0.65
        < single_word_probabilities[GREAT]
    )


def test_random_labels_do_not_change_commonness(reviews):
    counts, labels = reviews
    documents = _core.wrap_sparse_rows(counts.indptr, counts.indices, counts.data, 600).to_corpus(1)
    halves = np.random.default_rng(1).permutation(len(labels)).reshape(2, -1)
    before = compute_commonness(counts.getnnz(axis=0).astype(float), len(labels))
    after = before.copy()
    reduce_discriminative_commonness(
        after, documents, [(half, np.ones(len(half))) for half in halves]
    )
    change = after - before
    assert np.abs(change[:3]).max() < 0.02
    assert np.abs(change).mean() < 0.005
