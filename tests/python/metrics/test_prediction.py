"""Accuracy, F1 and the regression errors, against scikit-learn on seeded random data."""

import numpy as np
import pytest
from sklearn.metrics import (
    accuracy_score,
    f1_score,
    mean_absolute_error,
    r2_score,
    root_mean_squared_error,
)

from pybplda.metrics._prediction import (
    RegressionErrors,
    compute_accuracy,
    compute_f1,
    compute_regression_errors,
)


@pytest.fixture(params=range(4), ids="seed{}".format)
def random(request):
    return np.random.default_rng(request.param)


def make_regression(random):
    """Return targets, noisy predictions, and weights of which about a fifth are zero."""
    n_rows = random.integers(20, 200)
    actual = random.normal(random.normal(0, 10), random.uniform(0.1, 5), n_rows)
    predicted = actual + random.normal(random.normal(), random.uniform(0.1, 5), n_rows)
    return actual, predicted, random.lognormal(0, 2, n_rows) * (random.random(n_rows) > 0.2)


def accumulate_errors(random, actual, predicted, weights=None):
    """Add the rows in batches of random sizes, one of which is empty."""
    errors = RegressionErrors()
    boundaries = np.sort([0, *random.integers(len(actual), size=random.integers(12))])
    for rows in np.split(np.arange(len(actual)), boundaries):
        errors.add_rows(actual[rows], predicted[rows], None if weights is None else weights[rows])
    return errors


def compute_reference_scores(actual, predicted, weights=None):
    metrics = r2_score, root_mean_squared_error, mean_absolute_error
    return [metric(actual, predicted, sample_weight=weights) for metric in metrics]


def get_scores(errors, scale=1):
    return [errors.r2, errors.rmse / scale, errors.mae / scale]


@pytest.mark.parametrize("is_weighted", [False, True])
def test_accuracy_matches_scikit_learn(random, is_weighted):
    actual, predicted = random.integers(3, size=(2, 50))
    weights = random.integers(4, size=50) * random.random(50) if is_weighted else None
    expected = accuracy_score(actual, predicted, sample_weight=weights)
    assert compute_accuracy(actual == predicted, weights) == pytest.approx(expected)


@pytest.mark.parametrize("rates", [(0.5, 0.5), (0.05, 0.9), (0, 0.5), (0.5, 0), (0, 0), (1, 1)])
@pytest.mark.parametrize("max_repeats", [1, 10**12])
def test_f1_matches_scikit_learn(random, rates, max_repeats):
    actual, predicted = (random.random(40) < rate for rate in rates)
    weights = random.integers(1, max_repeats + 1, 40)  # compute_f1 takes integer counts
    totals = (weights @ mask for mask in (actual & predicted, actual, predicted))
    expected = f1_score(actual, predicted, sample_weight=weights, zero_division=0)
    assert compute_f1(*totals) == pytest.approx(expected)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_regression_errors_match_scikit_learn_for_any_batches(random, is_weighted):
    actual, predicted, weights = make_regression(random)
    weights = weights if is_weighted else None
    errors = accumulate_errors(random, actual, predicted, weights)
    expected = compute_reference_scores(actual, predicted, weights)
    assert get_scores(errors) == pytest.approx(expected, rel=1e-10)


def test_rows_with_a_nan_target_or_zero_weight_are_ignored(random):
    actual, predicted, weights = make_regression(random)
    actual[random.random(len(actual)) < 0.3] = np.nan
    is_scored = ~np.isnan(actual) & (weights > 0)
    predicted[~is_scored] = np.inf
    errors = accumulate_errors(random, actual, predicted, weights)
    expected = compute_reference_scores(actual[is_scored], predicted[is_scored], weights[is_scored])
    assert get_scores(errors) == pytest.approx(expected, rel=1e-10)
    assert errors.n_rows == is_scored.sum()
    assert errors.total_weight == pytest.approx(weights[is_scored].sum())


@pytest.mark.parametrize("scale", [1e-300, 1e-170, 1e170, 1e300])
def test_target_scale_does_not_overflow_or_underflow(random, scale):
    actual, predicted, weights = make_regression(random)
    errors = accumulate_errors(random, scale * actual, scale * predicted, weights)
    expected = compute_reference_scores(actual, predicted, weights)
    assert get_scores(errors, scale) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_weight_scale_has_no_effect(random, scale):
    actual, predicted, weights = make_regression(random)
    errors = accumulate_errors(random, actual, predicted, scale * weights)
    expected = compute_reference_scores(actual, predicted, weights)
    assert get_scores(errors) == pytest.approx(expected, rel=1e-10)


def test_a_large_offset_causes_no_cancellation(random):
    actual, predicted = random.integers(100, size=(2, 80)).astype(float)  # exact after the offset
    errors = accumulate_errors(random, actual + 2**50, predicted + 2**50)
    assert get_scores(errors) == pytest.approx(compute_reference_scores(actual, predicted), 1e-10)


@pytest.mark.parametrize("constant", [0, 0.1, -7e-300, 3e300])
def test_a_constant_target_has_errors_but_no_r2(random, constant):
    _, noise, weights = make_regression(random)
    scale = abs(constant) or 1
    actual = np.full(len(noise), constant, float)
    errors = accumulate_errors(random, actual, actual + scale * noise, weights)
    _, *expected = compute_reference_scores(np.zeros(len(noise)), noise, weights)
    assert errors.r2 is None
    assert get_scores(errors, scale)[1:] == pytest.approx(expected, rel=1e-9)


def test_r2_is_one_for_exact_predictions_and_zero_for_the_mean(random):
    actual, _, weights = make_regression(random)
    assert get_scores(accumulate_errors(random, actual, actual, weights)) == [1, 0, 0]
    means = np.full(len(actual), np.average(actual, weights=weights))
    assert accumulate_errors(random, actual, means, weights).r2 == pytest.approx(0, abs=1e-12)


def test_a_target_without_values_has_no_r2():
    errors = RegressionErrors()
    errors.add_rows(np.full(3, np.nan), np.ones(3))
    assert (errors.n_rows, errors.r2) == (0, None)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_column_is_scored_on_its_own_rows_without_modifying_them(random, dtype):
    actual, predicted = random.normal(size=(2, 60, 3)).astype(dtype)
    actual[random.random(actual.shape) < 0.2] = np.nan
    weights, original = random.random(60), actual.copy()
    all_errors = compute_regression_errors(actual, predicted, weights)
    np.testing.assert_array_equal(actual, original)
    for errors, targets, outputs in zip(all_errors, actual.T, predicted.T, strict=True):
        rows = ~np.isnan(targets)
        columns = targets[rows].astype(float), outputs[rows].astype(float), weights[rows]
        assert get_scores(errors) == pytest.approx(compute_reference_scores(*columns), rel=1e-10)
