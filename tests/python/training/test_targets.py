"""The groups that each type of target defines."""

import numpy as np
import pytest

from pybplda._training.targets import ClassTargets, MultilabelTargets, NumericTargets


def test_each_target_type_divides_its_rows_among_the_groups():
    random, weights, rows = np.random.default_rng(0), np.ones(30, np.float32), np.arange(29, 4, -1)
    classes, numbers = random.integers(3, size=(30, 1)), random.normal(size=(30, 2))
    indicator = (random.random((30, 4)) < [0.5, 0.3, 0, 0.3]).astype(float)
    high = np.clip(0.5 + numbers / 2, 0, 1)
    for targets, expected in [
        (ClassTargets(classes, weights, 4), np.eye(4)[classes[:, 0]]),
        (
            MultilabelTargets(indicator, weights, 4),
            indicator / np.maximum(indicator.sum(axis=1, keepdims=True), 1),
        ),
        (NumericTargets(numbers, weights, 2), np.hstack([1 - high, high]) / 2),
    ]:
        actual = np.zeros((len(rows), 4))
        for group, (indices, fractions) in enumerate(
            targets.compute_membership(rows).split_by_group(4)
        ):
            actual[indices, group] = fractions
        assert actual == pytest.approx(expected[rows])
        assert targets.compute_group_sizes(rows) == pytest.approx(actual.sum(axis=0))
