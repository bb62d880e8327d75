"""Properties of stratified holdout sets, on seeded random inputs."""

from collections import Counter

import numpy as np
import pytest

from pybplda._data.duplicates import find_first_equal_rows
from pybplda._data.splitting import assign_folds, sample_validation_groups, select_holdout


@pytest.mark.parametrize("n_strata", [1, 4, 255, 256, 257, 70_000])  # around the dtype limits
@pytest.mark.parametrize("seed", range(3))
def test_the_holdout_is_the_first_rows_of_each_stratum_up_to_its_quota(seed, n_strata):
    random = np.random.default_rng(seed)
    for n_rows in (0, 1, 10, 1000):
        strata = random.integers(n_strata, size=n_rows)
        strata[::5] = n_strata - 1
        order, quotas = random.permutation(n_rows), random.integers(6, size=n_strata)
        expected, visit_counts = np.zeros(n_rows, bool), Counter()
        for row in order:
            visit_counts[strata[row]] += 1
            expected[row] = visit_counts[strata[row]] <= quotas[strata[row]]
        np.testing.assert_array_equal(select_holdout(order, strata, quotas), expected, strict=True)


@pytest.mark.parametrize("seed", range(5))
def test_larger_quotas_only_add_rows(seed):
    random = np.random.default_rng(seed)
    order, strata = random.permutation(200), random.integers(7, size=200)
    sizes = np.bincount(strata, minlength=8)  # the last stratum is empty
    previous = np.zeros(200, bool)
    for fraction in (0, 0.1, 0.5, 1, 2):
        quotas = np.floor(sizes * fraction)
        is_holdout = select_holdout(order, strata, quotas)
        assert is_holdout[previous].all()
        assert (np.bincount(strata[is_holdout], minlength=8) == np.minimum(quotas, sizes)).all()
        previous = is_holdout


@pytest.mark.parametrize("seed", range(5))
def test_no_group_is_on_both_sides_of_a_split(seed):
    generator = np.random.default_rng(seed)
    keys = np.r_[generator.integers(900, size=3000), np.full(500, -1)]  # and one giant group
    groups, strata = find_first_equal_rows(keys), generator.integers(3, size=3500)
    is_validation = sample_validation_groups(groups, strata, 0.1, 5000, generator)
    assert 250 < is_validation.sum() < 350 and not is_validation[3000:].any()
    np.testing.assert_array_equal(is_validation, is_validation[groups])
    folds = assign_folds(groups, strata, 4, generator)
    np.testing.assert_array_equal(folds, folds[groups])
    assert np.ptp(np.bincount(folds[np.unique(groups)])) <= 1
