"""The outliers and bounds of numeric targets, from their values alone."""

from functools import reduce
from operator import add

import numpy as np
import pytest

from pybplda._data.target_distribution import UNBOUNDED, TargetDistribution

GENERATOR = np.random.default_rng(0)
RATINGS = GENERATOR.choice(5, 5000, p=[0.04, 0.07, 0.13, 0.21, 0.55]) + 1.0
NORMAL = GENERATOR.normal(size=5000)


def summarize_values(values):
    return TargetDistribution.from_column(np.asarray(values, float), np.ones(len(values)))


def list_outliers(values):
    low, high = summarize_values(values).inlier_interval
    return values[(values < low) | (values > high)].tolist()


@pytest.mark.parametrize("inliers", [RATINGS, NORMAL, RATINGS[:30], RATINGS // 5])
@pytest.mark.parametrize("outliers", [[99999], [-999] * 8, [55, 1e300, -1e300], [500, 50_000]])
def test_far_values_are_outliers(inliers, outliers):
    assert list_outliers(np.r_[inliers, outliers]) == outliers


def test_only_a_sentinel_may_be_frequent():
    assert len(list_outliers(np.r_[RATINGS, [-999] * 2000])) == 2000
    assert list_outliers(np.r_[RATINGS, [800] * 2000]) == []
    assert len(list_outliers(np.r_[RATINGS, [999, 9999] * 200])) == 400


@pytest.mark.parametrize(
    "prices",
    [(9, 19, 99), (0, 9.99, 99.99), (0, 0.99, 99.99), (1, 99, 999), (0, 5, 99), (-5, -9, -99)],
)
def test_frequent_prices_made_of_nines_are_not_outliers(prices):
    assert list_outliers(np.repeat(prices, [800, 400, 300])) == []


@pytest.mark.parametrize(
    "draw_values",
    [
        lambda generator, size: generator.lognormal(3, 1.5, size),
        lambda generator, size: generator.pareto(1.5, size) + 1,
        lambda generator, size: generator.standard_t(3, size),
        lambda generator, size: generator.lognormal(5, 1, size) * (generator.random(size) < 0.005),
        lambda generator, size: 1.0 * (generator.random(size) < 0.002),
    ],
)
@pytest.mark.parametrize("size", [200, 5000])
def test_long_tails_rarely_have_outliers(draw_values, size):
    samples = [draw_values(np.random.default_rng(seed), size) for seed in range(40)]
    assert sum(bool(list_outliers(values)) for values in samples) <= 3


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (RATINGS, (1, 5)),
        (np.r_[RATINGS, 99999, -999, 6, 0], (1, 5)),
        (RATINGS - 3, (-2, 2)),
        (RATINGS // 5, (0, 1)),
        (GENERATOR.beta(4, 2, 5000), (0, 1)),
        (100 * GENERATOR.beta(2, 2, 5000), (0, 100)),
        (np.tanh(NORMAL), (-1, 1)),
        (np.exp(NORMAL + 3), (0, UNBOUNDED)),
        (GENERATOR.poisson(20, 5000), (0, UNBOUNDED)),
        (NORMAL, (-UNBOUNDED, UNBOUNDED)),
        ([3] * 20, (-UNBOUNDED, UNBOUNDED)),
    ],
)
def test_bounds_are_the_ends_of_the_scale(values, expected):
    assert summarize_values(values).find_bounds() == expected


def test_merged_batches_equal_one_summary():
    values = np.r_[-999, NORMAL, np.nan, 1e12]
    merged = reduce(add, map(summarize_values, np.array_split(values, 37)))
    restored = TargetDistribution.from_fields(merged.to_fields())
    assert restored.inlier_interval == pytest.approx(summarize_values(values).inlier_interval)
    moments = restored.inlier_moments
    assert (*moments.means, *moments.deviations) == pytest.approx((NORMAL.mean(), NORMAL.std()))
