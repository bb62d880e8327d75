"""Helpers that fit estimators and compare their outputs."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor

ESTIMATOR_CLASSES = (BPsLDAClassifier, BPsLDARegressor, BPLDA, PLSA)


def fit_classifier(X, y, sample_weight=None, *, words=None, validation_data=None, **parameters):
    """Fit a seeded, single-threaded classifier with the constructor's ``parameters``."""
    model = BPsLDAClassifier(random_state=0, n_jobs=1, **parameters)
    return model.fit(X, y, sample_weight, words=words, validation_data=validation_data)


def collect_outputs(model, X):
    """Return the proportions, predictions and probabilities of ``X`` as columns of one array."""
    methods = [name for name in ("transform", "predict", "predict_proba") if hasattr(model, name)]
    return np.column_stack([getattr(model, name)(X) for name in methods])


def are_models_identical(first, second, X):
    """Return whether the topics and the outputs for ``X`` are bitwise equal."""
    return (
        first.components_.tobytes() == second.components_.tobytes()
        and collect_outputs(first, X).tobytes() == collect_outputs(second, X).tobytes()
    )


def assert_valid_outputs(model, X):
    """Assert that the outputs for ``X`` are finite, and that each distribution sums to one."""
    assert np.isfinite(collect_outputs(model, X)).all()
    distributions = [model.components_, model.transform(X)]
    if hasattr(model, "predict_proba"):
        distributions.append(model.predict_proba(X))
    for rows in distributions:
        assert rows.min() >= 0 and rows.max() <= 1
        np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-6)


def compute_max_topic_distance(fitted_topics, true_topics):
    """Return the largest total variation distance between optimally matched topics."""
    distances = np.abs(fitted_topics[:, None] - true_topics).sum(axis=2) / 2
    return distances[linear_sum_assignment(distances)].max()
