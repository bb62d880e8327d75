"""Credible intervals of BPLDA's topic proportions."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.stats import beta
from support.corpora import sample_lda_corpus

from pybplda import BPLDA


def compute_miss_rates(model, length, level):
    """Return the fractions of true proportions below and above their intervals."""
    counts, truth = model.sample(300, length, random_state=0)
    lower, upper = model.credible_intervals(counts, level)
    return (truth < lower).mean(), (truth > upper).mean()


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_match_the_beta_posterior_when_topics_are_disjoint(make_corpus, level):
    model = BPLDA(5, alpha=0.5, beta=0.001, random_state=0).fit(
        make_corpus(2000, 5, purity=1).counts
    )
    counts = model.sample(100, 100, random_state=0)[0]
    posterior_alpha = 0.5 + counts @ np.eye(5)[model.components_.argmax(axis=0)]
    exact = beta.interval(
        level, posterior_alpha, posterior_alpha.sum(axis=1, keepdims=True) - posterior_alpha
    )
    assert np.abs(np.subtract(model.credible_intervals(counts, level), exact)).mean() < 0.01


@pytest.mark.parametrize("length", [5, 300])
@pytest.mark.parametrize("alpha", [0.02, 0.5, [0.05, 0.1, 0.3, 1, 1, 2, 4, 20]], ids=str)
def test_intervals_have_nominal_coverage_when_topics_overlap(alpha, length):
    model = BPLDA(8, alpha=alpha, random_state=0).fit(sample_lda_corpus(200, n_topics=3)[0])
    assert compute_miss_rates(model, length, 0.9) == pytest.approx((0.05, 0.05), abs=0.025)


def test_intervals_do_not_depend_on_the_other_documents():
    X = sp.vstack([sample_lda_corpus(20, length=length)[0] for length in (3, 300, 30)]).tocsr()
    model = BPLDA(5, random_state=0).fit(X)
    expected = np.array(model.credible_intervals(X))
    np.testing.assert_array_equal(model.credible_intervals(X), expected)
    np.testing.assert_allclose(model.credible_intervals(X[45:47]), expected[:, 45:47], atol=0.01)


@pytest.mark.parametrize("factor", [1e-6, 1e3, 1e7])
def test_intervals_are_valid_for_counts_of_any_magnitude(factor):
    X = sample_lda_corpus(200)[0]
    lower, upper = BPLDA(5, random_state=0).fit(X).credible_intervals(factor * X[:10])
    assert ((lower >= 0) & (lower <= upper) & (upper <= 1)).all()
    assert (upper - lower).mean() == pytest.approx(0.5 if factor < 1 else 0, abs=0.1)
