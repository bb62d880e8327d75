"""Statistics of ``y``, from which an encoder is created. Those of batches can be added."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pybplda._data.labels import (
    LabelFormat,
    detect_label_format,
    encode_classes,
    find_classes,
    find_labeled_rows,
)


@dataclass(frozen=True)
class ClassCounts:
    """Weighted class frequencies."""

    label_format: LabelFormat
    classes: np.ndarray
    class_totals: np.ndarray  # the sum of the sample weights of each class's rows
    total_weight: float  # the same over all labeled rows
    always_labeled: bool  # no labeled row has an empty label set

    @classmethod
    def from_labels(cls, labels: np.ndarray, weights: np.ndarray) -> Self | None:
        """Return the counts, or None if no row is labeled."""
        is_labeled = find_labeled_rows(labels)
        if not is_labeled.any():
            return None
        labels, weights = labels[is_labeled], weights[is_labeled]
        label_format, classes = detect_label_format(labels), find_classes(labels, min_classes=0)
        values = encode_classes(labels, classes, multilabel=label_format != LabelFormat.SINGLE)
        return cls.from_encoded(label_format, classes, values, weights)

    @classmethod
    def from_encoded(
        cls, label_format: LabelFormat, classes: np.ndarray, values: np.ndarray, weights: np.ndarray
    ) -> Self:
        """Return the counts of ``values``, a result of `encode_classes` with no missing row."""
        if label_format == LabelFormat.SINGLE:
            totals = np.bincount(values[:, 0].astype(np.int64), weights, len(classes))
            return cls(label_format, classes, totals, weights.sum(), True)
        totals = np.einsum("d,dc->c", weights, values)
        return cls(label_format, classes, totals, weights.sum(), bool(values.any(axis=1).all()))

    def __add__(self, other: ClassCounts) -> ClassCounts:
        formats = {self.label_format, other.label_format}
        if LabelFormat.INDICATOR in formats and (
            len(formats) > 1 or self.class_totals.shape != other.class_totals.shape
        ):
            raise ValueError(
                "y must be an indicator matrix of one width in every batch, or in none."
            )
        labels = [*self.classes.tolist(), *other.classes.tolist()]
        classes = find_classes(np.array(labels, object), min_classes=0)
        class_indices = {label: index for index, label in enumerate(classes.tolist())}
        indices = np.array([class_indices[label] for label in labels], np.int64)
        return ClassCounts(
            formats.pop() if len(formats) == 1 else LabelFormat.LISTS,
            classes,
            np.bincount(indices, np.r_[self.class_totals, other.class_totals]).astype(np.float64),
            self.total_weight + other.total_weight,
            self.always_labeled and other.always_labeled,
        )


@dataclass(frozen=True)
class Moments:
    """The total weight, mean and standard deviation of each target, over its non-missing rows."""

    ndim: int  # of y
    total_weights: np.ndarray
    means: np.ndarray
    deviations: np.ndarray

    @classmethod
    def from_labels(cls, labels: np.ndarray, weights: np.ndarray) -> Self:
        columns = labels.reshape(len(labels), -1).T
        moments = np.array([_compute_moments(column, weights) for column in columns])
        return cls(labels.ndim, *moments.T.copy())

    def __add__(self, other: Moments) -> Moments:
        if len(self.means) != len(other.means):
            raise ValueError(f"y has {len(other.means)} targets; expected {len(self.means)}.")
        totals = self.total_weights + other.total_weights
        fraction = np.divide(
            other.total_weights, totals, out=np.zeros(len(totals)), where=totals > 0
        )
        difference = other.means - self.means
        means = np.where(fraction == 1, other.means, self.means + fraction * difference)
        within = np.hypot(
            np.sqrt(1 - fraction) * self.deviations, np.sqrt(fraction) * other.deviations
        )
        between = np.sqrt(fraction * (1 - fraction)) * difference
        return Moments(self.ndim, totals, means, np.hypot(within, between))


def _compute_moments(column: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    is_known = ~np.isnan(column)
    values, weights = column[is_known], weights[is_known]
    if not weights.any():
        return 0.0, 0.0, 0.0
    value_range = np.ptp(values)
    if value_range == 0:
        return weights.sum(), values[0], 0.0
    scaled = (values - values[0]) / value_range  # so that squares neither overflow nor underflow
    mean = np.average(scaled, weights=weights)
    deviation = np.sqrt(np.average((scaled - mean) ** 2, weights=weights))
    return weights.sum(), values[0] + value_range * mean, value_range * deviation
