"""Fixtures that cover every estimator in each of its presets."""

from functools import partial

import pytest


@pytest.fixture(scope="module")
def make_model(make_estimator):
    """A factory of seeded, single-threaded estimators with three topics."""
    return partial(make_estimator, n_components=3, random_state=0, n_jobs=1)


@pytest.fixture(scope="module")
def fitted_model(make_model, corpus):
    """An estimator fitted on `corpus.texts`. Tests must not mutate it."""
    return make_model().fit(corpus.texts, corpus.labels)
