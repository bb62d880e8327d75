"""Accuracy, F1 and R², for validation, the estimators' ``score``, the commands and the report."""

import math
from typing import Any

import numpy as np


def compute_accuracy(is_correct: Any, weights: Any = None) -> float:
    """Return the weighted fraction of ``is_correct`` that is true."""
    return float(np.average(is_correct, weights=weights))


def compute_recalls(
    actual: np.ndarray, predicted: np.ndarray, n_classes: int, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's weighted recall, NaN if it has no rows, and its number of rows.

    ``actual`` and ``predicted`` hold class indices. ``weights`` must be positive.
    """
    weights = np.ones(len(actual)) if weights is None else weights
    totals = np.bincount(actual, weights, n_classes)
    correct = np.bincount(actual, weights * (actual == predicted), n_classes)
    recalls = np.divide(correct, totals, out=np.full(n_classes, np.nan), where=totals > 0)
    return recalls, np.bincount(actual, minlength=n_classes)


def compute_f1(n_correct: float, n_actual: float, n_predicted: float) -> float:
    """Return F1 from the numbers of true positives, actual positives and predicted positives."""
    return float(2 * n_correct / (n_actual + n_predicted or 1))


class RegressionErrors:
    """Accumulates the errors of one numeric target over batches.

    Sums of squares are stored as their square roots, so that no finite value overflows them.
    """

    def __init__(self) -> None:
        self.n_rows = 0
        self.total_weight = 0.0
        self.mae = 0.0
        self.error_norm = 0.0
        self._deviation_norm = 0.0
        self._origin = 0.0  # subtracted from each value, so that a constant has no variance at all
        self._mean = 0.0  # relative to the origin

    def add_rows(
        self, actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        """Add the rows in which ``actual`` is not NaN and the weight is positive."""
        weights = np.ones(len(actual)) if weights is None else weights
        is_scored = ~np.isnan(actual) & (weights > 0)
        if not is_scored.any():
            return
        actual, weights = actual[is_scored].astype(np.float64), weights[is_scored]
        errors = np.abs(predicted[is_scored] - actual)
        if self.n_rows == 0:
            self._origin = float(actual[0])
        actual -= self._origin
        batch_weight = float(weights.sum())
        batch_mean = float(np.average(actual, weights=weights))
        fraction = batch_weight / (self.total_weight + batch_weight)
        shift = batch_mean - self._mean
        self._deviation_norm = math.hypot(
            self._deviation_norm,
            shift * math.sqrt(self.total_weight * fraction),
            _compute_norm(actual - batch_mean, weights),
        )
        self.error_norm = math.hypot(self.error_norm, _compute_norm(errors, weights))
        self._mean += fraction * shift
        self.mae += fraction * (float(np.average(errors, weights=weights)) - self.mae)
        self.total_weight += batch_weight
        self.n_rows += len(actual)

    @property
    def r2(self) -> float | None:
        """The coefficient of determination; None if the target has no variance."""
        if self._deviation_norm == 0:
            return None
        ratio = self.error_norm / self._deviation_norm
        return 1 - ratio * ratio

    @property
    def rmse(self) -> float:
        return self.error_norm / math.sqrt(self.total_weight)


def compute_regression_errors(
    actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None
) -> list[RegressionErrors]:
    """Return the errors of each column of ``predicted``, which is rows by targets."""
    errors = [RegressionErrors() for _ in range(actual.shape[1])]
    for target, column in enumerate(errors):
        column.add_rows(actual[:, target], predicted[:, target], weights)
    return errors


def _compute_norm(values: np.ndarray, weights: np.ndarray) -> float:
    """Return the weighted Euclidean norm, without overflow or underflow in the squares."""
    scale = float(np.abs(values).max())
    return scale * math.sqrt(((values / scale) ** 2 * weights).sum()) if scale else 0.0
