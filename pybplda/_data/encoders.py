"""Target encoders: from ``y`` to the float32 values that the core reads, and from outputs back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from pybplda._data.documents import is_missing
from pybplda._data.labels import (
    LabelFormat,
    detect_label_format,
    encode_classes,
    find_labeled_rows,
    to_columns,
    to_label_array,
    to_number_array,
)
from pybplda._data.spelling import adopt_class_spellings
from pybplda._data.target_distribution import UNBOUNDED, TargetDistributions
from pybplda._data.target_statistics import ClassCounts, Moments
from pybplda._utils.enums import Task
from pybplda._utils.validation import check_choice, check_number

type TargetStatistics = ClassCounts | Moments | TargetDistributions
type ClassWeight = Mapping[Any, float] | str | None


class TargetEncoder(ABC):
    """An immutable description of a model's targets."""

    task: ClassVar[Task]
    head: ClassVar[str]  # the core's output layer

    @property
    @abstractmethod
    def n_outputs(self) -> int:
        """The number of classes, labels or numeric targets."""

    @property
    def n_columns(self) -> int:
        """The number of columns that `encode_labels` returns."""
        return self.n_outputs

    @abstractmethod
    def convert_labels(self, y: Any) -> np.ndarray:
        """Return ``y`` as an array with a row for each document, interpreted as in training."""

    @abstractmethod
    def encode_labels(self, labels: np.ndarray) -> np.ndarray:
        """Return float32 values of shape (n_documents, n_columns), with NaN where missing."""

    def encode_batch(self, labels: np.ndarray) -> np.ndarray:
        """Encode one batch of the labels from which this encoder was created."""
        return self.encode_labels(labels)

    @abstractmethod
    def decode_outputs(self, outputs: np.ndarray) -> Any:
        """Return predictions, in the format of ``y``, for the model's ``outputs``."""

    @abstractmethod
    def get_output_arrays(self) -> dict[str, Any]:
        """Return the fields of `ModelWeights` that this encoder determines."""

    def apply_class_weights(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the sample ``weights`` times the class weights of the encoded ``values``."""
        return weights


@dataclass(frozen=True, eq=False)
class CategoricalEncoder(TargetEncoder):
    """The base of the encoders for classes and for label sets."""

    label_format: LabelFormat
    classes: np.ndarray
    class_fractions: np.ndarray  # each class's fraction of the labeled rows' total weight
    class_weights: np.ndarray | None  # None weights all classes equally

    @property
    def n_outputs(self) -> int:
        return len(self.classes)

    def convert_labels(self, y: Any) -> np.ndarray:
        labels = to_label_array(y, self.classes if self.label_format == LabelFormat.LISTS else None)
        return adopt_class_spellings(labels, self.classes)

    def encode_labels(self, labels: np.ndarray) -> np.ndarray:
        if not find_labeled_rows(labels).any():
            return np.full((len(labels), self.n_columns), np.nan, np.float32)
        return encode_classes(labels, self.classes, multilabel=self.task == Task.MULTILABEL)

    def get_output_arrays(self) -> dict[str, Any]:
        return {"mean_outputs": self.class_fractions}

    def get_class_weights(self) -> np.ndarray:
        """Return a weight for each class, which is one if none were set."""
        return np.ones(self.n_outputs) if self.class_weights is None else self.class_weights


@dataclass(frozen=True, eq=False)
class ClassEncoder(CategoricalEncoder):
    """Encodes one class per document as its index in ``classes``."""

    task = Task.CLASSIFICATION
    head = "softmax"

    @property
    def n_columns(self) -> int:
        return 1

    def decode_outputs(self, outputs: np.ndarray) -> np.ndarray:
        return self.classes[outputs.argmax(axis=1)]

    def apply_class_weights(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if self.class_weights is None:
            return weights
        return weights * self.class_weights[np.nan_to_num(values)[:, 0].astype(np.int64)]


@dataclass(frozen=True, eq=False)
class MultilabelEncoder(CategoricalEncoder):
    """Encodes a label set per document as a row of an indicator matrix."""

    always_labeled: bool  # every training row had a label, so every prediction has one

    task = Task.MULTILABEL
    head = "sigmoid"

    def encode_batch(self, labels: np.ndarray) -> np.ndarray:
        """A batch of label lists may happen to hold only bare labels."""
        is_bare = detect_label_format(labels) == LabelFormat.SINGLE
        if is_bare and self.label_format == LabelFormat.LISTS:
            lists = (None if is_missing(label) else [label] for label in labels.tolist())
            labels = np.fromiter(lists, object, len(labels))
        return self.encode_labels(labels)

    def decode_outputs(self, outputs: np.ndarray) -> Any:
        is_selected = select_labels(outputs, self.always_labeled)
        if self.label_format == LabelFormat.INDICATOR:
            return is_selected.astype(np.int64)
        return [self.classes[row].tolist() for row in is_selected]

    def apply_class_weights(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A row takes the mean of its labels' class weights."""
        if self.class_weights is None:
            return weights
        indicator = np.nan_to_num(values)
        n_labels = indicator.sum(axis=1)
        means = np.einsum("dc,c->d", indicator, self.class_weights) / np.maximum(n_labels, 1)
        return weights * np.where(n_labels > 0, means, 1)


@dataclass(frozen=True, eq=False)
class TargetScaler(TargetEncoder):
    """Standardizes numeric targets, and masks outliers. The output layer restores their scale."""

    ndim: int  # of y, and so of the predictions
    means: np.ndarray
    scales: np.ndarray
    # None in the published preset and in format 1 files, which have no outliers and no bounds.
    distributions: TargetDistributions | None = None

    task = Task.REGRESSION
    head = "gaussian"

    @classmethod
    def from_distributions(cls, distributions: TargetDistributions) -> Self:
        """Create the scaler of the values that are not outliers."""
        moments = [each.inlier_moments for each in distributions.columns]
        means, scales = np.array([(each.means[0], each.deviations[0]) for each in moments]).T.copy()
        return cls(distributions.ndim, means, scales, distributions)

    @cached_property
    def bounds(self) -> np.ndarray | None:
        """Targets by 2: the ends of each target's scale. None if no target has an end."""
        if self.distributions is None:
            return None
        bounds = np.array([each.find_bounds() for each in self.distributions.columns])
        return bounds if (np.abs(bounds) < UNBOUNDED).any() else None

    def standardize_bounds(self) -> np.ndarray | None:
        """Return ``bounds`` in the units of `encode_labels`."""
        if self.bounds is None:
            return None
        scales = np.where(self.scales > 0, self.scales, 1)
        with np.errstate(over="ignore"):  # an open end becomes infinite
            return (self.bounds - self.means[:, None]) / scales[:, None]

    def find_outliers(self, table: np.ndarray) -> np.ndarray:
        """Return a mask of the outliers of ``table``, which is rows by targets."""
        if self.distributions is None:
            return np.zeros(table.shape, bool)
        lows, highs = np.array([each.inlier_interval for each in self.distributions.columns]).T
        return (table < lows) | (table > highs)

    @property
    def n_outputs(self) -> int:
        return len(self.means)

    def convert_labels(self, y: Any) -> np.ndarray:
        return to_number_array(y)

    def encode_labels(self, labels: np.ndarray) -> np.ndarray:
        table = to_columns(labels)
        if table.shape[1] != self.n_outputs:
            raise ValueError(f"y has {table.shape[1]} targets; expected {self.n_outputs}.")
        table = np.where(self.find_outliers(table), np.nan, table)
        scales = np.where(self.scales > 0, self.scales, 1)
        return np.ascontiguousarray((table - self.means) / scales, np.float32)

    def decode_outputs(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[:, 0] if self.ndim == 1 else outputs

    def get_output_arrays(self) -> dict[str, Any]:
        return {
            "mean_outputs": self.means.copy(),
            "output_offsets": self.means.copy(),
            "output_scales": self.scales.copy(),
            "output_bounds": self.bounds,
        }


def create_encoder(statistics: TargetStatistics | None, class_weight: ClassWeight) -> TargetEncoder:
    """Create the encoder for a training set. ``statistics`` is None if no row has a class."""
    if statistics is None:
        raise ValueError("Input y contains NaN or None in every row, so there is no label.")
    if isinstance(statistics, TargetDistributions):
        if not all(each.row_count for each in statistics.columns):
            raise ValueError("Input y contains NaN or None in every row of a target.")
        return TargetScaler.from_distributions(statistics)
    if isinstance(statistics, Moments):
        if not statistics.total_weights.all():
            raise ValueError("Input y contains NaN or None in every row of a target.")
        return TargetScaler(statistics.ndim, statistics.means, statistics.deviations)
    classes, label_format = statistics.classes, statistics.label_format
    if len(classes) == 0:
        raise ValueError("y has 0 classes: every row's list of labels is empty.")
    if label_format == LabelFormat.SINGLE and len(classes) < 2:
        raise ValueError(f"y has one class, {classes.tolist()[0]!r}; at least two are needed.")
    fractions = statistics.class_totals / statistics.total_weight
    class_weights = compute_class_weights(class_weight, classes, fractions)
    return create_categorical_encoder(
        label_format, classes, fractions, class_weights, statistics.always_labeled
    )


def create_categorical_encoder(
    label_format: LabelFormat,
    classes: np.ndarray,
    class_fractions: np.ndarray,
    class_weights: np.ndarray | None,
    always_labeled: bool,
) -> CategoricalEncoder:
    """Create the encoder that ``label_format`` requires."""
    if label_format == LabelFormat.SINGLE:
        return ClassEncoder(label_format, classes, class_fractions, class_weights)
    return MultilabelEncoder(label_format, classes, class_fractions, class_weights, always_labeled)


def compute_class_weights(
    class_weight: ClassWeight, classes: np.ndarray, fractions: np.ndarray
) -> np.ndarray | None:
    """Resolve the ``class_weight`` parameter to one weight per class, or None."""
    if not isinstance(class_weight, Mapping):
        if check_choice("class_weight, if not a dict,", class_weight, (None, "balanced")) is None:
            return None
        ones = np.ones(len(fractions))
        return np.divide(fractions.mean(), fractions, out=ones, where=fractions > 0)
    labels = classes.tolist()
    if (unknown := class_weight.keys() - labels) and labels - class_weight.keys():
        raise ValueError(f"class_weight names {unknown.pop()!r}, which is not a class of y.")
    weights = [check_number("class_weight", class_weight.get(x, 1), 0, 1e12) for x in labels]
    if not any(weights):
        raise ValueError("class_weight is zero for every class.")
    return np.array(weights)


def select_labels(probabilities: np.ndarray, always_labeled: bool) -> np.ndarray:
    """Return a mask of the probabilities above 0.5 and, if ``always_labeled``, the row maxima."""
    is_selected = probabilities > 0.5
    if always_labeled:
        is_selected[np.arange(len(is_selected)), probabilities.argmax(axis=1)] = True
    return is_selected
