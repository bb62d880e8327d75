"""PLSA's likelihood and perplexity."""

import numpy as np
import pytest
from support.corpora import sample_lda_corpus

from pybplda import PLSA


@pytest.mark.parametrize("seed", range(4))
def test_likelihood_never_decreases(seed):
    X, _ = sample_lda_corpus(150, length=5 + 30 * seed, seed=seed)
    losses = PLSA(3 + 5 * seed, tol=0, max_iter=80, random_state=seed).fit(X).loss_history_
    assert np.diff(losses).max() < 2e-6  # float32 rounding
    assert losses[-1] < losses[0] - 0.3


def test_the_final_loss_is_that_of_the_fitted_topics():
    X, _ = sample_lda_corpus(300)
    model = PLSA(5, tol=1e-7, max_iter=500, random_state=0).fit(X)
    loss = -(X.toarray() * np.log(model.transform(X) @ model.components_)).sum() / X.sum()
    assert model.loss_history_[-1] == pytest.approx(loss, abs=2e-3)


def test_short_documents_are_predicted_better_than_by_one_topic(make_corpus):
    train, test = (make_corpus(600, 6, length=6, seed=seed).counts for seed in (0, 1))
    assert PLSA(6, random_state=0).fit(train).perplexity(test) < PLSA(1).fit(train).perplexity(test)
