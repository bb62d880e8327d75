"""The arguments of a training call, and their validation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.utils import check_array

from pybplda._data.containers import to_array
from pybplda._data.documents import (
    Documents,
    Texts,
    is_missing,
    replace_missing_with_nan,
    to_documents,
)
from pybplda._data.encoders import TargetEncoder, TargetStatistics
from pybplda._data.labels import to_label_array, to_number_array
from pybplda._data.outliers import RowLocations
from pybplda._data.target_distribution import TargetDistributions
from pybplda._data.target_statistics import ClassCounts, Moments
from pybplda._utils.enums import ModelType
from pybplda._utils.text_columns import COLUMN_SEPARATOR

MIN_LEAKING_ROWS = 10  # in fewer, short texts can equal their labels by chance


@dataclass(frozen=True, eq=False, repr=False)
class TrainingData:
    """The data arguments of ``fit`` or ``partial_fit``, not yet validated."""

    X: Any
    y: Any = None
    sample_weight: Any = None
    words: Iterable[str] | None = None  # the word in each column of a count matrix
    validation_data: Any = None  # (X, y); for `train_model` only
    classes: np.ndarray | None = None  # from `parse_declared_classes`; for `update_model` only
    locations: RowLocations | None = None  # of the rows of X in a file, for warnings
    validation_locations: RowLocations | None = None


class TrainingRows(NamedTuple):
    """Validated documents with their labels, which are None if unsupervised, and weights."""

    documents: Documents
    labels: Any
    weights: np.ndarray
    is_kept: np.ndarray | None = None  # masks the input rows, if any was dropped

    def drop_zero_weight_rows(self) -> TrainingRows:
        if self.weights.all():
            return self
        rows = np.flatnonzero(self.weights)
        documents = self.documents.select_rows(rows)
        return TrainingRows(documents, self.labels[rows], self.weights[rows], self.weights != 0)


def check_rows(model_type: ModelType, X: Any, y: Any, sample_weight: Any) -> TrainingRows:
    """Validate the arguments, and drop the rows of weight zero."""
    documents = to_documents(X)
    if not model_type.is_supervised:
        return TrainingRows(documents, None, np.ones(len(documents)))
    labels = check_labels(model_type, y, len(documents))
    weights = check_sample_weight(sample_weight, len(documents))
    if isinstance(documents, Texts) and labels.ndim == 1:
        _check_target_is_not_a_text_column(documents.strings, labels)
    return TrainingRows(documents, labels, weights).drop_zero_weight_rows()


def _check_target_is_not_a_text_column(texts: Sequence[str], labels: np.ndarray) -> None:
    """Raise if every labeled row has its label in one of its joined cells."""
    names = []
    for text, label in zip(texts, labels, strict=True):
        if is_missing(label):
            continue
        name = f"{label:g}" if isinstance(label, float) else str(label)
        if COLUMN_SEPARATOR not in text or name not in text.split(COLUMN_SEPARATOR):
            if text == name:  # the other cells are blank
                continue
            return
        names.append(name)
    if len(names) >= MIN_LEAKING_ROWS and len(set(names)) > 1:
        raise ValueError(
            f"One of the text columns equals the target in every row, such as {names[0]!r}, so "
            "the model would only read its answer. Remove that column from the texts."
        )


def check_labels(
    model_type: ModelType, y: Any, n_documents: int, encoder: TargetEncoder | None = None
) -> np.ndarray:
    """Return ``y`` as an array of ``n_documents`` rows. A fitted model passes its ``encoder``."""
    if y is None:
        raise ValueError(
            f"{model_type} requires y to be passed, but the target y is None. "
            "For topics without labels, use BPLDA."
        )
    if encoder is not None:
        labels = encoder.convert_labels(y)
    else:
        labels = to_number_array(y) if model_type == ModelType.REGRESSOR else to_label_array(y)
    if len(labels) != n_documents:
        raise ValueError(
            f"Found inconsistent numbers of samples: X has {n_documents:,} documents, but y "
            f"has {len(labels):,} rows."
        )
    return labels


def compute_target_statistics(
    model_type: ModelType, rows: TrainingRows, is_published: bool = False
) -> TargetStatistics | None:
    """Return the statistics of ``rows.labels``; None if unsupervised, or if no row has a class."""
    if model_type == ModelType.REGRESSOR:
        statistics_type = Moments if is_published else TargetDistributions
        return statistics_type.from_labels(rows.labels, rows.weights)
    if model_type == ModelType.CLASSIFIER:
        return ClassCounts.from_labels(rows.labels, rows.weights)
    return None


def check_sample_weight(sample_weight: Any, n_documents: int) -> np.ndarray:
    """Return ``n_documents`` finite, non-negative float64 weights."""
    if sample_weight is None:
        return np.ones(n_documents)
    weights = np.full(n_documents, sample_weight) if np.isscalar(sample_weight) else sample_weight
    if hasattr(weights, "__array__"):
        weights = to_array(weights)
        if weights.dtype == object:
            weights = replace_missing_with_nan(weights)
    # scikit-learn is imported only to convert, or reject, anything else.
    if not (type(weights) is np.ndarray and weights.dtype == float and np.isfinite(weights).all()):
        weights = check_array(weights, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_documents,):
        raise ValueError(f"sample_weight has shape {weights.shape}; expected ({n_documents},).")
    if (weights < 0).any():
        raise ValueError(f"sample_weight is negative in row {np.argmax(weights < 0)}.")
    return weights


def normalize_sample_weight(sample_weight: Any, n_documents: int) -> np.ndarray:
    """Return validated weights, scaled to a maximum of one."""
    weights = check_sample_weight(sample_weight, n_documents)
    if sample_weight is not None and not weights.any():
        raise make_zero_weight_error()
    return weights / weights.max(initial=0)


def make_zero_weight_error() -> ValueError:
    return ValueError("Every sample_weight is zero; at least one must be a non-zero number.")
