"""Merging the target statistics of batches."""

import numpy as np
import pytest

from pybplda._data.target_statistics import ClassCounts, Moments


@pytest.mark.parametrize("seed", range(5))
def test_statistics_of_two_batches_add_up_to_those_of_all_rows(seed):
    random = np.random.default_rng(seed)
    weights, split_index = random.random(60) + 0.1, random.integers(1, 59)
    numbers = np.where(random.random((60, 3)) < 0.3, np.nan, random.normal(1e6, 2, (60, 3)))
    classes = np.sort(random.choice(list("abcde"), 60))
    for statistics_type, y in ((Moments, numbers), (ClassCounts, classes)):
        first = statistics_type.from_labels(y[:split_index], weights[:split_index])
        second = statistics_type.from_labels(y[split_index:], weights[split_index:])
        for name, expected in vars(statistics_type.from_labels(y, weights)).items():
            actual = getattr(first + second, name)
            assert np.ravel(actual).tolist() == pytest.approx(np.ravel(expected).tolist())
