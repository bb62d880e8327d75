"""Raw targets, and their conversion to numbers or labels."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from itertools import count
from types import NoneType
from typing import Any
lazy import ast

import numpy as np

from pybplda._utils.formatting import parse_number

from ._dataset import Dataset
from ._errors import InputError, format_value, make_input_error

TARGET_TYPES = ("auto", "numbers", "labels", "label-lists", "raw")

# These mark a missing value only in a numeric column: "NA" and "none" can be class names.
MISSING_VALUES = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "\\n"})
# A number with digit grouping, a currency or a percent sign: evidence of a numeric column.
_FORMATTED_NUMBER = re.compile(r"[-+($€£¥\s]*\d[\d.,'\s]*(?:[-)%$€£¥]\s*)*")
_SERIALIZED_OBJECT = re.compile(r"""\s*(\[\s*)?\{\s*["']""")  # or a list of objects
_SCALAR_TYPES = (bool, int, float, NoneType)
_normalize_unicode = partial(unicodedata.normalize, "NFC")


def make_row_error(
    dataset: Dataset, row: int, cause: str, *, parameter: str | None = None
) -> InputError:
    """Build the error for the row at index `row`. The message names its line."""
    line = dataset.lines[row] if dataset.lines else row + 1
    return make_input_error(dataset.source, line, cause, dataset.unit, parameter=parameter)


def factorize_values(values: list[Any]) -> tuple[list[Any], np.ndarray]:
    """Return the unique values in order of appearance, and the index of each value among them.

    Equal values of different types, such as 1, 1.0 and True, are distinct. So are equal lists.
    """
    with suppress(TypeError):  # raised for a list
        uniques, codes = _factorize_keys(values)
        if set(map(type, uniques)) <= {str, NoneType}:
            return uniques, codes
        if len(types := set(map(type, values)) - {NoneType}) == 1 and types <= {int, bool}:
            return uniques, codes
    keys = [
        value if type(value) is str else (repr(value),) if type(value) in _SCALAR_TYPES else row
        for row, value in enumerate(values)
    ]
    _, codes = _factorize_keys(keys)
    first_rows = np.unique(codes, return_index=True)[1]
    return [values[row] for row in first_rows.tolist()], codes


def _factorize_keys(keys: list[Any]) -> tuple[list[Any], np.ndarray]:
    indices: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(indices.__getitem__, keys), np.intp, len(keys))
    return list(indices), codes


def _normalize_label(value: Any) -> str | None:
    if isinstance(value, str):
        return _normalize_unicode(value.strip()) or None
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, int | float | Decimal):
        return str(value).lower()
    raise TypeError


def _unwrap_object(value: Any) -> Any:
    """Return the list in an object such as {"choices": ["a", "b"]}, which may be serialized.

    Any other object is returned parsed, so that it is rejected instead of becoming a class name.
    """
    if isinstance(value, str) and _SERIALIZED_OBJECT.match(value):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                value = parse(value.strip())
                break
    if isinstance(value, dict) and len(value) == 1:
        (item,) = value.values()
        return item if isinstance(item, list) else value
    return value


def _normalize_labels(dataset: Dataset, uniques: list[Any], codes: np.ndarray) -> np.ndarray:
    labels: Any = np.empty(len(uniques), object)
    if set(map(type, uniques)) == {str} and "{" not in "".join(uniques):
        labels[:] = list(map(_normalize_unicode, map(str.strip, uniques)))
        labels[labels == ""] = None
        return labels
    for code, value in enumerate(uniques):
        try:
            if isinstance(cell := _unwrap_object(value), list):
                labels[code] = list(filter(None, map(_normalize_label, cell)))
            else:
                labels[code] = _normalize_label(cell)
        except TypeError:
            cause = f"the target {format_value(value)} is not a number, a label or a list of labels"
            raise make_row_error(dataset, _find_first_row(codes, code), cause) from None
    return labels


def _find_first_row(codes: np.ndarray, code: int) -> int:
    return int(np.argmax(codes == code))


def make_raw_targets(dataset: Dataset, columns: Sequence[list[Any]]) -> Any:
    """Normalize `columns` to an object array whose cells are str, None or lists of str."""
    normalized = [
        _normalize_labels(dataset, uniques, codes)[codes]
        for uniques, codes in map(factorize_values, columns)
    ]
    return normalized[0] if len(normalized) == 1 else np.stack(normalized, axis=1)


def _is_missing(cell: str | None) -> bool:
    return cell is None or cell.lower() in MISSING_VALUES


def parse_numbers(uniques: list[str | None]) -> np.ndarray:
    """Apply `parse_number` to each value. None and non-numeric values become NaN."""
    with suppress(ValueError, TypeError):  # The fast path, for a column of numbers only.
        texts: list[Any] = uniques.copy()
        if None in texts:
            texts[texts.index(None)] = "nan"
        if "_" not in "".join(texts):
            numbers = np.fromiter(map(float, texts), float, len(texts))
            return np.where(np.isfinite(numbers), numbers, np.nan)
    return np.array([None if cell is None else parse_number(cell) for cell in uniques], float)


def _has_numeric_majority(uniques: list[Any], codes: np.ndarray, numbers: np.ndarray) -> bool:
    votes = np.ones(len(uniques), int)
    for code in np.flatnonzero(np.isnan(numbers)).tolist():
        cell = uniques[code]
        votes[code] = 0 if _is_missing(cell) else 1 if _FORMATTED_NUMBER.fullmatch(cell) else -1
    return bool((votes > 0).any() and ((votes >= 0).all() or votes[codes].sum() >= 0))


def are_mostly_numbers(cells: Iterable[str | None]) -> bool:
    """Return whether at least half of the non-missing values are written as numbers."""
    uniques, codes = factorize_values(list(cells))
    return _has_numeric_majority(uniques, codes, parse_numbers(uniques))


def convert_targets(dataset: Dataset, target_type: str = "auto") -> Any:
    """Convert the raw targets of a dataset to numbers, labels or lists of labels.

    Parameters
    ----------
    dataset : Dataset
        Rows read with ``target_type="raw"``. It is not changed.
    target_type : {"auto", "numbers", "labels", "label-lists", "raw"}
        "auto" gives lists if any row has a list, numbers if there are several target columns
        or at least half of the values are numbers, and otherwise labels.

    Returns
    -------
    ndarray, list of list of str, or None
        Numbers are float64, with NaN where missing, and 2-D for several columns. Labels are
        an object array of str, with None where missing. In lists, a missing target is empty.

    Raises
    ------
    InputError
        If a value cannot be converted, such as "4,5" among numbers.
    """
    if target_type not in TARGET_TYPES:
        choices = ", ".join(TARGET_TYPES)
        raise InputError(f"target_type must be one of {choices}, not {target_type!r}")
    cells = dataset.targets
    if cells is None or target_type == "raw":
        return cells
    uniques, codes = factorize_values(cells.ravel().tolist())
    types = list(map(type, uniques))

    def make_error(code: int, cause: str, parameter: str | None = None) -> InputError:
        return make_row_error(
            dataset,
            _find_first_row(codes, code) // (cells.size // len(cells)),
            cause,
            parameter=parameter,
        )

    if target_type == "label-lists" or (list in types and target_type == "auto"):
        if cells.ndim > 1:
            raise make_input_error(
                dataset.source, None, "lists of labels need a single target column"
            )
        return [cell if isinstance(cell, list) else [cell] if cell else [] for cell in cells]
    if list in types:
        code = types.index(list)
        raise make_error(code, f"expected one target, found the list {format_value(uniques[code])}")
    if target_type == "labels":
        return cells
    numbers = parse_numbers(uniques)
    if (
        target_type == "auto"
        and cells.ndim == 1
        and not _has_numeric_majority(uniques, codes, numbers)
    ):
        return cells
    for code in np.flatnonzero(np.isnan(numbers)).tolist():
        if not _is_missing(uniques[code]):
            cause = (
                f"the target {format_value(uniques[code])} is not a plain finite number such "
                "as 1234.5; correct it, or set target_type to read the targets as labels"
            )
            raise make_error(code, cause, "target_type")
    return numbers[codes].reshape(cells.shape)
