"""Conversion of the ``y`` argument to class labels, label lists or numbers."""

from collections.abc import Collection, Iterator, Mapping, Set
from enum import StrEnum
from typing import Any

import numpy as np
lazy from sklearn.utils.validation import column_or_1d

from pybplda._data.containers import to_array
from pybplda._data.documents import is_missing, is_sparse, replace_missing_with_nan

MAX_CLASSES = 100_000
MAX_INDICATOR_CELLS = 2**30  # rows times labels of a multi-label target
MAX_TARGET_MAGNITUDE = 1e300  # of a numeric target


class LabelFormat(StrEnum):
    """How class labels are given. The values are stored in model files."""

    SINGLE = "single"
    LISTS = "lists"
    INDICATOR = "indicator"


def to_label_array(y: Any, list_classes: np.ndarray | None = None) -> np.ndarray:
    """Return labels or label collections in one dimension, or an indicator matrix in two.

    ``list_classes`` holds the classes of a model fitted on label lists. It distinguishes lists of
    equal length from the rows of an indicator matrix.
    """
    if is_sparse(y):
        _check_indicator_size(y.shape[0], y.shape[-1])
        y = y.toarray()
    if isinstance(y, (str, bytes, Mapping, Set)) or not (np.iterable(y) or hasattr(y, "__array__")):
        raise ValueError(f"y must hold a label for each document, not be one {type(y).__name__}.")
    labels = to_array(y) if hasattr(y, "__array__") else _convert_items(list(y), list_classes)
    if labels.ndim == 2 and labels.shape[1] != 1:
        if (indicator := _to_indicator(labels)) is None:
            raise ValueError(
                "A two-dimensional y must be an indicator matrix of zeros and ones. Give other "
                "multi-label targets as a list of label lists."
            )
        return indicator
    return labels if labels.ndim == 1 else column_or_1d(labels, warn=True)


def to_number_array(y: Any) -> np.ndarray:
    """Return float64 regression targets in one or two dimensions, with NaN where missing."""
    array = to_array(list(y) if isinstance(y, Iterator) else y)
    if array.ndim not in (1, 2) or array.shape[1:] == (0,):
        raise ValueError(f"y must have one or two dimensions, but has shape {array.shape}.")
    if array.dtype.kind in "cmM":
        raise ValueError(f"Complex data not supported, nor dates, but y is {array.dtype}.")
    if array.dtype == object:
        array = replace_missing_with_nan(_unwrap_scalars(array))
    try:
        numbers = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        message = f"y must be numbers ({error}). For classes, use BPsLDAClassifier."
        raise ValueError(message) from None
    if (np.abs(numbers) > MAX_TARGET_MAGNITUDE).any():
        raise ValueError("Input y contains infinity or a value too large (above 1e300).")
    return numbers


def to_columns(targets: np.ndarray) -> np.ndarray:
    """Return ``targets`` with two dimensions."""
    return targets[:, None] if targets.ndim == 1 else targets


def detect_label_format(labels: np.ndarray) -> LabelFormat:
    """Return the format of a result of `to_label_array`."""
    if labels.ndim == 2:
        return LabelFormat.INDICATOR
    if labels.dtype == object and any(map(is_collection, {type(x): x for x in labels}.values())):
        return LabelFormat.LISTS
    return LabelFormat.SINGLE


def find_labeled_rows(labels: np.ndarray) -> np.ndarray:
    """Return a mask of the labeled rows. Only None and NaN are missing; -1 and "" are classes."""
    if labels.dtype == object:
        if set(map(type, labels)) <= {str, int, bool}:
            return np.ones(len(labels), bool)
        return np.array([not is_missing(label) for label in labels], bool)
    is_nan = to_columns(labels != labels)
    if (is_partial := is_nan.any(axis=1) & ~is_nan.all(axis=1)).any():
        raise ValueError(f"Row {is_partial.argmax()} of y has NaN for some labels but not for all.")
    return ~is_nan.any(axis=1)


def find_classes(labels: np.ndarray, min_classes: int = 1) -> np.ndarray:
    """Return the sorted classes of ``labels``, which must have no missing row."""
    label_format = detect_label_format(labels)
    if label_format == LabelFormat.INDICATOR:
        return np.arange(labels.shape[1])
    is_object = labels.dtype == object
    classes = _sort_object_labels(labels, label_format) if is_object else np.unique(labels)
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise ValueError("Input y contains infinity.")
    if classes.dtype.kind in "fc" and (classes != np.round(classes)).any():
        raise ValueError("Unknown label type: continuous. To predict numbers, use BPsLDARegressor.")
    check_class_count(len(classes), min_classes)
    return classes


def parse_declared_classes(classes: Any) -> np.ndarray:
    """Return the sorted, distinct values of the ``classes`` argument of ``partial_fit``."""
    if isinstance(classes, (str, bytes)) or not np.iterable(classes):
        raise ValueError(f"classes must list every class, not be {classes!r}.")
    labels = to_label_array(classes if hasattr(classes, "__array__") else list(classes))
    if detect_label_format(labels) != LabelFormat.SINGLE or not find_labeled_rows(labels).all():
        raise ValueError("classes must be a flat list of labels, with no None or NaN.")
    return find_classes(labels)


def check_class_count(n_classes: int, minimum: int = 1) -> None:
    """Raise unless ``n_classes`` is from ``minimum`` to MAX_CLASSES."""
    if not minimum <= n_classes <= MAX_CLASSES:
        raise ValueError(f"y has {n_classes:,} classes; it may have 1 to {MAX_CLASSES:,}.")


def encode_classes(labels: np.ndarray, classes: np.ndarray, *, multilabel: bool) -> np.ndarray:
    """Return a float32 column of class indices, or an indicator matrix; NaN in unlabeled rows."""
    label_format = detect_label_format(labels)
    if (label_format != LabelFormat.SINGLE) != multilabel:
        raise ValueError(f"y must have {'several labels' if multilabel else 'one label'} per row.")
    if label_format == LabelFormat.INDICATOR:
        return np.ascontiguousarray(labels, np.float32)
    is_labeled = find_labeled_rows(labels)
    if multilabel:
        _check_indicator_size(len(labels), len(classes))
    values = np.full((len(labels), len(classes) if multilabel else 1), np.nan, np.float32)
    indices = {label: index for index, label in enumerate(classes.tolist())}
    try:
        if multilabel:
            values[is_labeled] = 0
            for row in np.flatnonzero(is_labeled):
                values[row, [indices[label] for label in list_labels(labels[row])]] = 1
        else:
            values[is_labeled, 0] = list(map(indices.__getitem__, labels[is_labeled].tolist()))
    except KeyError as error:
        raise ValueError(f"The label {error} in y is not among the training classes.") from None
    return values


def list_labels(row: Any) -> list[Any]:
    """Return the labels of one row, which is a collection or a single label."""
    return list(row) if is_collection(row) else [row]


def is_collection(label: Any) -> bool:
    """Return whether a row of ``y`` holds a collection of labels instead of one."""
    return isinstance(label, Collection) and not isinstance(label, (str, bytes))


def _sort_object_labels(labels: np.ndarray, label_format: LabelFormat) -> np.ndarray:
    is_single = label_format == LabelFormat.SINGLE
    try:
        distinct = set(labels) if is_single else {x for row in labels for x in list_labels(row)}
    except TypeError as error:
        raise ValueError(f"A label in y must be a string or a number ({error}).") from None
    if any(map(is_missing, distinct)):
        raise ValueError("y has None or NaN among a row's labels. Use it instead of the list.")
    try:
        ordered = sorted(distinct)
    except TypeError:
        type_names = " and ".join(sorted({type(label).__name__ for label in distinct}))
        raise ValueError(f"y mixes labels of type {type_names}.") from None
    return np.array(ordered, object if any(isinstance(x, str) for x in ordered) else None)


def _check_indicator_size(n_rows: int, n_labels: int) -> None:
    if n_rows * n_labels > MAX_INDICATOR_CELLS:
        raise ValueError(
            f"y has {n_rows:,} rows by {n_labels:,} labels, above the limit of "
            f"{MAX_INDICATOR_CELLS:,} cells."
        )


def _to_indicator(table: np.ndarray) -> np.ndarray | None:
    """Return ``table`` as numbers if it holds only zeros, ones and missing values."""
    if table.dtype.kind not in "biufO":
        return None
    if table.dtype == object:
        table = replace_missing_with_nan(table)
        if not _are_numeric(set(map(type, table.flat))):
            return None
        table = table.astype(np.float64)
    return table if ((table == 0) | (table == 1) | (table != table)).all() else None


def _are_numeric(types: set[type]) -> bool:
    return all(issubclass(each, (int, float, np.number, np.bool_)) for each in types)


def _is_wrapper_type(item_type: type) -> bool:
    """Return whether this is an item of an Arrow column, or the null of a masked array."""
    return hasattr(item_type, "as_py") or item_type.__name__ == "MaskedConstant"


def _unwrap_scalars(objects: np.ndarray) -> np.ndarray:
    """Replace each item whose type satisfies `_is_wrapper_type` with its Python value."""
    wrapper_types = set(filter(_is_wrapper_type, set(map(type, objects.flat))))
    if not wrapper_types:
        return objects
    values = (
        item if type(item) not in wrapper_types else None if item is np.ma.masked else item.as_py()
        for item in objects.flat
    )
    return np.fromiter(values, object, objects.size).reshape(objects.shape)


def _convert_items(items: list[Any], list_classes: np.ndarray | None) -> np.ndarray:
    types = set(map(type, items))
    if len(types) == 1 and _are_numeric(types):  # NaN beside integers must not make them floats
        return np.array(items)
    labels = np.fromiter(items, object, len(items))
    if any(map(_is_wrapper_type, types)):
        return _convert_items(_unwrap_scalars(labels).tolist(), list_classes)
    if not types & {list, tuple, np.ndarray}:
        return labels
    is_labeled = find_labeled_rows(labels)
    widths = {len(x) if isinstance(x, (list, tuple, np.ndarray)) else 0 for x in labels[is_labeled]}
    width = widths.pop()
    if widths or width < 2:
        return labels
    if list_classes is not None and (width != len(list_classes) or list_classes.tolist() == [0, 1]):
        return labels
    table = np.full((len(items), width), np.nan, object)
    for row in np.flatnonzero(is_labeled):
        table[row] = np.fromiter(items[row], object, width)
    indicator = _to_indicator(table)
    return labels if indicator is None else indicator
