"""Encoded targets, with what training needs to know about each output head.

A *group* is a set of documents that the topics must separate from the others: a class, a label, or
the low or high end of a numeric target.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np

from pybplda._data.encoders import TargetEncoder, TargetScaler, select_labels
from pybplda._training.optimizers import RowArrays
from pybplda.metrics._prediction import (
    compute_accuracy,
    compute_f1,
    compute_recalls,
    compute_regression_errors,
)

EPSILON = 1e-30  # keeps logarithms and quotients finite
RARE_GROUP_SIZE = 10.0  # documents; smaller groups are oversampled
CALIBRATION_PRIOR = 2.0  # the weight, in rows, of the prior that the calibration scale is one


class Membership(NamedTuple):
    """The fraction of some rows that belongs to each group, as entries of a sparse matrix."""

    indices: np.ndarray  # into those rows
    groups: np.ndarray
    fractions: np.ndarray

    def split_by_group(self, n_groups: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each group's indices and fractions."""
        order = np.argsort(self.groups, kind="stable")
        indices, fractions = self.indices[order], self.fractions[order]
        bounds = np.searchsorted(self.groups[order], np.arange(n_groups + 1)).tolist()
        return [(indices[start:stop], fractions[start:stop]) for start, stop in pairwise(bounds)]


@dataclass
class Targets(ABC):
    """The encoded targets and label weights of a corpus."""

    values: np.ndarray  # float32, a row for each document; NaN where missing
    weights: np.ndarray  # float32, with a mean of one over the labeled rows
    n_outputs: int
    bounds: np.ndarray | None = None  # outputs by 2: the standardized ends of numeric scales
    # Each row's weight in a validation score; None if all are equal.
    score_weights: np.ndarray | None = None

    head: ClassVar[str]
    error_limit: ClassVar[float] = 0.0  # clips the error in the gradient; zero disables it
    # Multiplies the calibrated coefficients, since training on the holdout rows adds confidence.
    calibration_shrinkage: ClassVar[float] = 1.0
    # A small corpus is smoothed by one pseudocount per group for this many rows.
    rows_per_pseudocount: ClassVar[int] = 100

    @property
    def n_groups(self) -> int:
        return self.n_outputs

    @property
    def is_labeled(self) -> np.ndarray:
        """A mask of the rows that have at least one value."""
        return ~np.isnan(self.values).all(axis=1)

    def filter_labeled(self, rows: np.ndarray) -> np.ndarray:
        """Return those of ``rows`` that are labeled."""
        return rows[self.is_labeled[rows]]

    def select_rows(self, rows: np.ndarray) -> Self:
        score_weights = None if self.score_weights is None else self.score_weights[rows]
        return replace(
            self, values=self.values[rows], weights=self.weights[rows], score_weights=score_weights
        )

    def mask_labels(self, rows: np.ndarray) -> Self:
        """Return a copy in which ``rows`` are unlabeled."""
        values = self.values.copy()
        values[rows] = np.nan
        return replace(self, values=values)

    def to_row_arrays(self, weights: np.ndarray | None = None) -> RowArrays:
        """Return the trainer's per-row arguments, optionally with other ``weights``."""
        return RowArrays(self.values, self.weights if weights is None else weights)

    def assign_strata(self, rows: np.ndarray) -> np.ndarray:
        """Return the stratum of each of ``rows``, for a stratified split."""
        return np.zeros(len(rows), np.int64)

    @abstractmethod
    def compute_membership(self, rows: np.ndarray) -> Membership:
        """Return the groups of the labeled ``rows``."""

    def compute_rarity(self, rows: np.ndarray, group_sizes: np.ndarray) -> np.ndarray:
        """Return RARE_GROUP_SIZE divided by the size of its group, for each labeled row."""
        indices, groups, fractions = self.compute_membership(rows)
        group_rarity = RARE_GROUP_SIZE / np.maximum(group_sizes, 1)
        return np.bincount(indices, fractions * group_rarity[groups], len(rows))

    def compute_group_sizes(self, rows: np.ndarray) -> np.ndarray:
        _, groups, fractions = self.compute_membership(rows)
        return np.bincount(groups, fractions, self.n_groups).astype(np.float64)

    def map_groups_to_outputs(self, matrix: np.ndarray) -> np.ndarray:
        """Convert a groups-by-topics ``matrix`` to outputs by topics."""
        return matrix

    def initialize_coef(
        self, offsets: np.ndarray, topic_proportions: np.ndarray, group_means: np.ndarray
    ) -> np.ndarray:
        """Return outputs by topics. ``offsets`` is p(group | topic) less ``group_means``."""
        return np.log1p(self.n_groups) * offsets / max(np.abs(offsets).max(axis=0).mean(), 1e-6)

    @property
    def coef_rate_scale(self) -> float:
        """Multiplies the learning rate of the coefficients."""
        return float(np.log1p(self.n_groups))

    @abstractmethod
    def invert_head(self, outputs: np.ndarray) -> np.ndarray:
        """Convert the model's outputs back to the linear scores U theta."""

    @abstractmethod
    def compute_loss_terms(self, scores: np.ndarray, scale: float) -> tuple[np.ndarray, ...]:
        """Return each row's loss at ``scale * scores``, and two derivatives by ``scale``."""

    @abstractmethod
    def score_outputs(self, outputs: np.ndarray) -> float:
        """Return the validation score of ``outputs``."""

    def compute_baseline_outputs(self) -> np.ndarray:
        """Return the outputs of a model that ignores the words."""
        weights = self.weights[:, None] * ~np.isnan(self.values)
        return (weights * np.nan_to_num(self.values)).sum(axis=0) / (weights.sum(axis=0) + EPSILON)

    def calibrate_outputs(self, outputs: np.ndarray) -> tuple[float, float]:
        """Return the scale of the coefficients that minimizes these rows' loss, and that mean loss.

        Newton's method runs with a weak prior, which matters if the rows are few or separable.
        """
        scores = self.invert_head(outputs)
        scale = 1.0
        for _ in range(20):
            terms = self.compute_loss_terms(scores, scale)
            loss, slope, curvature = ((term * self.weights).sum() for term in terms)
            step = (slope + CALIBRATION_PRIOR * (1 - 1 / scale)) / (
                curvature + CALIBRATION_PRIOR / scale**2
            )
            if abs(step) < 0.01 * scale:
                break
            scale = float(np.clip(scale - step, scale / 1.5, scale * 1.5))
        return scale, float(loss / self.weights.sum())


class ClassTargets(Targets):
    """One class index for each document."""

    head = "softmax"
    calibration_shrinkage = 0.92

    def assign_strata(self, rows: np.ndarray) -> np.ndarray:
        return self.values[rows, 0].astype(np.int64)

    def compute_membership(self, rows: np.ndarray) -> Membership:
        return Membership(np.arange(len(rows)), self.assign_strata(rows), np.ones(len(rows)))

    def invert_head(self, outputs: np.ndarray) -> np.ndarray:
        """The result is classes by rows."""
        logits = np.log(np.maximum(outputs, EPSILON))
        return np.ascontiguousarray((logits - logits.max(axis=1, keepdims=True)).T, np.float32)

    def compute_loss_terms(self, scores: np.ndarray, scale: float) -> tuple[np.ndarray, ...]:
        true_scores = scores[self.values[:, 0].astype(np.int64), np.arange(scores.shape[1])]
        exponentials = np.exp(np.maximum(scale * scores, -60))
        normalizers = exponentials.sum(axis=0)
        weighted_scores = np.multiply(exponentials, scores, out=exponentials)
        mean_scores = weighted_scores.sum(axis=0) / normalizers
        return (
            np.log(normalizers) - scale * true_scores,
            mean_scores - true_scores,
            (weighted_scores * scores).sum(axis=0) / normalizers - mean_scores**2,
        )

    def score_outputs(self, outputs: np.ndarray) -> float:
        """Accuracy."""
        return compute_accuracy(outputs.argmax(axis=1) == self.values[:, 0], self.score_weights)

    def score_classes(self, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each class's recall and number of rows."""
        actual = self.values[:, 0].astype(np.int64)
        return compute_recalls(actual, outputs.argmax(axis=1), self.n_outputs, self.score_weights)

    def compute_baseline_outputs(self) -> np.ndarray:
        return np.bincount(self.values[:, 0].astype(np.int64), self.score_weights, self.n_outputs)


class MultilabelTargets(Targets):
    """Zero or one for each document and label."""

    head = "sigmoid"

    def assign_strata(self, rows: np.ndarray) -> np.ndarray:
        """A row's stratum is its rarest label."""
        indicator = self.values[rows]
        rarity = (1 / np.maximum(indicator.sum(axis=0), 1)).astype(np.float32)
        return np.where(indicator.any(axis=1), (indicator * rarity).argmax(axis=1), self.n_outputs)

    def compute_membership(self, rows: np.ndarray) -> Membership:
        indices, groups = np.divmod(np.flatnonzero(self.values[rows] > 0), self.n_outputs)
        return Membership(indices, groups, 1 / np.bincount(indices)[indices])

    def initialize_coef(
        self, offsets: np.ndarray, topic_proportions: np.ndarray, group_means: np.ndarray
    ) -> np.ndarray:
        coef = super().initialize_coef(offsets, topic_proportions, group_means)
        intercepts = np.log(group_means + 1e-4) - (coef * topic_proportions).sum(axis=1)
        return coef + intercepts[:, None]

    def invert_head(self, outputs: np.ndarray) -> np.ndarray:
        probabilities = np.clip(outputs, EPSILON, 1 - 1e-7)
        return np.log(probabilities / (1 - probabilities)).astype(np.float32)

    def compute_loss_terms(self, scores: np.ndarray, scale: float) -> tuple[np.ndarray, ...]:
        logits = np.clip(scale * scores, -60, 60)
        odds = np.exp(logits)
        probabilities = odds / (1 + odds)
        terms = (
            np.log(1 + odds) - self.values * logits,
            (probabilities - self.values) * scores,
            probabilities / (1 + odds) * scores**2,
        )
        return tuple(term.sum(axis=1) for term in terms)

    def score_outputs(self, outputs: np.ndarray) -> float:
        """Micro-averaged F1."""
        always_labeled = bool(self.values[self.is_labeled].any(axis=1).all())
        is_selected = select_labels(outputs, always_labeled)
        counts = (
            (self.values * is_selected).sum(axis=1),
            self.values.sum(axis=1),
            is_selected.sum(axis=1),
        )
        score_weights = 1 if self.score_weights is None else self.score_weights
        return compute_f1(*((count * score_weights).sum() for count in counts))


class NumericTargets(Targets):
    """Standardized numbers. Each output forms two groups: its low end and its high end."""

    head = "gaussian"
    error_limit = 3.0
    rows_per_pseudocount = 13  # overfitted words cost a regression more than a classifier

    @property
    def n_groups(self) -> int:
        return 2 * self.n_outputs

    def compute_membership(self, rows: np.ndarray) -> Membership:
        high = np.clip(0.5 + np.nan_to_num(self.values[rows]) / 2, 0, 1)
        fractions = np.hstack([1 - high, high]) / self.n_outputs
        indices, groups = np.nonzero(fractions)
        return Membership(indices, groups, fractions[indices, groups])

    def map_groups_to_outputs(self, matrix: np.ndarray) -> np.ndarray:
        return matrix[self.n_outputs :] - matrix[: self.n_outputs]

    def initialize_coef(
        self, offsets: np.ndarray, topic_proportions: np.ndarray, group_means: np.ndarray
    ) -> np.ndarray:
        coef = self.map_groups_to_outputs(offsets)
        return 0.9 * coef / np.maximum(coef.std(axis=1, keepdims=True), 1e-6)

    @property
    def coef_rate_scale(self) -> float:
        return 1.0

    def invert_head(self, outputs: np.ndarray) -> np.ndarray:
        return outputs

    def compute_loss_terms(self, scores: np.ndarray, scale: float) -> tuple[np.ndarray, ...]:
        scores = np.where(np.isnan(self.values), 0, scores)
        residuals = scale * scores - np.nan_to_num(self.values)
        return tuple(term.sum(axis=1) for term in (residuals**2 / 2, residuals * scores, scores**2))

    def score_outputs(self, outputs: np.ndarray) -> float:
        """R², averaged over the outputs. A target with no variance counts as one."""
        if self.bounds is not None:
            outputs = np.clip(outputs, *self.bounds.T)
        errors = compute_regression_errors(self.values, outputs, self.score_weights)
        return float(np.mean([1.0 if each.r2 is None else each.r2 for each in errors]))


_TARGET_TYPES: dict[str, type[Targets]] = {
    "softmax": ClassTargets,
    "sigmoid": MultilabelTargets,
    "gaussian": NumericTargets,
}


def create_targets(encoder: TargetEncoder, values: np.ndarray, weights: np.ndarray) -> Targets:
    """Return the targets of ``encoder``'s head, with ``weights`` unchanged but for their type."""
    bounds = encoder.standardize_bounds() if isinstance(encoder, TargetScaler) else None
    target_type = _TARGET_TYPES[encoder.head]
    return target_type(values, weights.astype(np.float32), encoder.n_outputs, bounds)


def create_normalized_targets(
    encoder: TargetEncoder, values: np.ndarray, sample_weights: np.ndarray
) -> Targets:
    """Apply the class weights, and scale the weights to a mean of one over the labeled rows."""
    weights = encoder.apply_class_weights(values, sample_weights)
    labeled_weights = weights[~np.isnan(values).all(axis=1)]
    mean_weight = labeled_weights.mean() if labeled_weights.any() else 1
    return create_targets(encoder, values, weights / mean_weight)
