"""Fixtures that all test directories share: synthetic corpora and estimator factories."""

from functools import partial

import pytest
from support.corpora import make_synthetic_corpus

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor

ESTIMATOR_FACTORIES = {
    "classifier": BPsLDAClassifier,
    "regressor": BPsLDARegressor,
    "lda": BPLDA,
    "plsa": PLSA,
    "published classifier": partial(BPsLDAClassifier, preset="published"),
    "published regressor": partial(BPsLDARegressor, preset="published"),
    "published lda": partial(BPLDA, preset="published"),
}


@pytest.fixture(scope="session")
def make_corpus():
    return make_synthetic_corpus


@pytest.fixture(scope="session")
def corpus():
    """300 documents on three themes. Tests must not mutate it."""
    return make_synthetic_corpus()


@pytest.fixture(scope="module", params=ESTIMATOR_FACTORIES)
def make_estimator(request):
    """The constructor of each topic model, in each of its presets."""
    return ESTIMATOR_FACTORIES[request.param]
