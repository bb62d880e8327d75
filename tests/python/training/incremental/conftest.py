"""Fixtures for the tests of incremental training."""

from functools import partial

import pytest


@pytest.fixture
def make_model(make_estimator):
    """A factory of seeded, single-threaded estimators with six topics."""
    return partial(make_estimator, n_components=6, random_state=0, n_jobs=1)
