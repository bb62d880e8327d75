"""The ``score`` of a fitted model: one number, where higher is better."""

import warnings
from typing import Any

import numpy as np

from pybplda._data.encoders import MultilabelEncoder
from pybplda._data.labels import (
    LabelFormat,
    detect_label_format,
    find_classes,
    find_labeled_rows,
    list_labels,
    to_columns,
)
from pybplda._data.rows import check_labels, normalize_sample_weight
from pybplda._model import TopicModel
from pybplda._utils.enums import Task
from pybplda.metrics._prediction import (
    RegressionErrors,
    compute_accuracy,
    compute_regression_errors,
)


def score_model(
    model: TopicModel, X: Any, y: Any = None, sample_weight: Any = None, n_jobs: int | None = None
) -> float:
    """Return accuracy or R² on the labeled rows, or an unsupervised model's log likelihood."""
    if model.task == Task.TOPICS:
        return model.compute_log_likelihood(X, n_jobs)
    outputs = model.compute_outputs(X, n_jobs)
    labels = check_labels(model.model_type, y, len(outputs), model.encoder)
    weights = normalize_sample_weight(sample_weight, len(labels))
    if model.task == Task.REGRESSION:
        return _score_regression(to_columns(labels), outputs, weights)
    rows = np.flatnonzero(find_labeled_rows(labels))
    if not weights[rows].any():
        raise ValueError("y has no label to score against.")
    return compute_accuracy(_match_labels(model, labels[rows], outputs[rows]), weights[rows])


def _match_labels(model: TopicModel, labels: np.ndarray, outputs: np.ndarray) -> Any:
    """Return whether each row's predicted label, or label set, equals its ``labels``."""
    encoder, label_format = model.encoder, detect_label_format(labels)
    assert encoder is not None
    predicted = encoder.decode_outputs(outputs)
    if isinstance(encoder, MultilabelEncoder) and encoder.label_format == LabelFormat.LISTS:
        if label_format != LabelFormat.INDICATOR:
            return [set(list_labels(a)) == set(b) for a, b in zip(labels, predicted, strict=True)]
        predicted = encoder.encode_labels(np.fromiter(predicted, object, len(predicted)))
    if labels.shape != predicted.shape or label_format == LabelFormat.LISTS:
        expected = "one label per row" if predicted.ndim == 1 else f"{predicted.shape[1]} columns"
        raise ValueError(f"y must have {expected}, as in fit.")
    if labels.ndim == 2:
        return (labels == predicted).all(axis=1)
    given, fitted = find_classes(labels).tolist()[0], predicted[:1].tolist()[0]
    if isinstance(given, str) != isinstance(fitted, str):
        raise ValueError(f"y has labels such as {given!r}, but the model's are such as {fitted!r}.")
    return labels == predicted


def _score_regression(actual: np.ndarray, outputs: np.ndarray, weights: np.ndarray) -> float:
    if actual.shape != outputs.shape:
        raise ValueError(f"y has {actual.shape[1]} targets; the model has {outputs.shape[1]}.")
    errors = [each for each in compute_regression_errors(actual, outputs, weights) if each.n_rows]
    if not errors:
        raise ValueError("y has no target to score against.")
    return float(np.mean([_resolve_r2(each) for each in errors]))


def _resolve_r2(errors: RegressionErrors) -> float:
    """Follow scikit-learn where R² is undefined: NaN for one row, and 1 or 0 for a constant."""
    if errors.n_rows < 2:
        warnings.warn("R² is not defined for fewer than two rows.", stacklevel=2)
        return np.nan
    return float(errors.error_norm == 0) if errors.r2 is None else errors.r2
