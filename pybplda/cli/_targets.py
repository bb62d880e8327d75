"""Inference of the task from raw target cells, and their conversion to ``y``."""

import re
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
lazy import ast

import numpy as np

from pybplda._data.spelling import make_label_key
from pybplda._data.target_distribution import (
    MAX_OUTLIER_FRACTION,
    MAX_OUTLIER_ROWS,
    TargetDistribution,
)
from pybplda._model import TopicModel
from pybplda._utils.enums import Task
from pybplda._utils.formatting import parse_number
from pybplda.cli._joined_labels import reject_joined_labels
from pybplda.cli._labels import normalize_labels
from pybplda.cli._models import get_file_options
from pybplda.io import Dataset
from pybplda.io._columns import normalize_name
from pybplda.io._errors import format_value
from pybplda.io._targets import (
    MISSING_VALUES,
    are_mostly_numbers,
    convert_targets,
    make_raw_targets,
    make_row_error,
)

MAX_INTEGER_CLASSES = 20  # distinct integers; a column with more is taken as numeric
_BOOLEANS = {"0": False, "1": True, "false": False, "true": True, "no": False, "yes": True}
_ZERO_PADDED = re.compile(r"0\d+")


def split_label_cells(dataset: Dataset, separator: str | None) -> Dataset:
    """Convert cells with several labels to lists: "a|b", or "['a', 'b']" as pandas writes them."""

    def split_cell(cell: Any) -> Any:
        if isinstance(cell, str) and separator:
            return cell.split(separator)
        if isinstance(cell, str) and cell.startswith(("['", '["', "[]")) and cell.endswith("]"):
            # NumPy writes no commas, and Python would concatenate adjacent strings.
            with suppress(ValueError, SyntaxError, TypeError, RecursionError):
                return ast.literal_eval(re.sub(r"'\s+'", "', '", cell))
        return cell

    if dataset.targets.ndim > 1:
        return dataset
    cells = [split_cell(cell) for cell in dataset.targets]
    return replace(dataset, targets=make_raw_targets(dataset, [cells]))


def infer_task(dataset: Dataset) -> tuple[Task, str]:
    """Return the task that the targets imply, and the reason."""
    cells = [cell for cell in dataset.targets.flat if cell is not None]
    if any(isinstance(cell, list) for cell in cells):
        return Task.MULTILABEL, "rows have lists of labels"
    if dataset.targets.ndim > 1:
        if all(make_label_key(cell).lower() in _BOOLEANS for cell in set(cells)):
            return Task.MULTILABEL, "every target column is Boolean"
        return Task.REGRESSION, "there are several target columns"
    if not are_mostly_numbers(cells):
        reject_joined_labels(dataset)
        return Task.CLASSIFICATION, "the targets are not numbers"
    column = convert_targets(dataset, "numbers")
    numbers = column[~np.isnan(column)]
    values = np.unique(numbers)
    if any(map(_ZERO_PADDED.fullmatch, set(cells))):
        return Task.CLASSIFICATION, "the targets are codes with leading zeros"
    if (values != values.round()).any():
        return Task.REGRESSION, "the targets are numbers"
    if 2 <= len(values) <= min(MAX_INTEGER_CLASSES, max(2, len(numbers) // 2)):
        _reject_outlier_classes(dataset, column)
        hint = "if they are amounts or ratings, consider --task regression"
        return Task.CLASSIFICATION, f"the targets are {len(values)} distinct integers; {hint}"
    hint = "if they name classes, use --task classification"
    return Task.REGRESSION, f"the targets are numbers; {hint}"


def _reject_outlier_classes(dataset: Dataset, column: np.ndarray) -> None:
    """Raise if a few integers of ``column`` are outliers, which may be errors or rare classes."""
    low, high = TargetDistribution.from_column(column, np.ones(len(column))).inlier_interval
    rows = np.flatnonzero((column < low) | (column > high))
    if 0 < len(rows) <= np.clip(MAX_OUTLIER_FRACTION * len(column), 1, MAX_OUTLIER_ROWS):
        cause = (
            f"the target {column[rows[0]]:.15g} is far outside the range of the others; correct "
            "it, or use --task regression to treat it as missing, or --task classification to "
            "keep it as a class"
        )
        raise make_row_error(dataset, int(rows[0]), cause)


def parse_targets(
    dataset: Dataset,
    task: Task,
    columns: Sequence[str] | None,
    classes: Sequence[str] = (),
    similar_labels: str | None = "merge",
) -> np.ndarray:
    """Return numbers, with NaN where missing, or labels or label lists, with None where missing.

    ``columns`` names the target columns. The last two arguments are those of `normalize_labels`.
    """
    if task == Task.REGRESSION:
        return convert_targets(dataset, "numbers")
    if dataset.targets.ndim > 1:
        if task == Task.CLASSIFICATION:
            raise ValueError("classification takes one --target; train a model for each")
        cells = [_parse_indicator_row(dataset, row, columns or ()) for row in range(len(dataset))]
    elif task == Task.MULTILABEL:
        cells = [[cell] if isinstance(cell, str) else cell for cell in dataset.targets]
    else:
        cells = convert_targets(dataset, "labels").tolist()
        if are_mostly_numbers(cells) or are_mostly_numbers(classes):
            missing = MISSING_VALUES - {label.lower() for label in classes}
            cells = [None if cell and cell.lower() in missing else cell for cell in cells]
    return normalize_labels(dataset, cells, classes, similar_labels)


def _parse_indicator_row(dataset: Dataset, row: int, columns: Sequence[str]) -> Any:
    """Return the ``columns`` that are true. An empty cell is false, unless all are empty."""
    cells = dataset.targets[row]
    if all(cell is None for cell in cells):
        return None
    flags = [_BOOLEANS.get(make_label_key(str(cell or 0)).lower()) for cell in cells]
    if None in flags:
        value = format_value(cells[flags.index(None)])
        raise make_row_error(dataset, row, f"a label's column holds {value}, not 0 or 1")
    return [column for column, flag in zip(columns, flags, strict=True) if flag]


def find_rows_with_targets(y: np.ndarray) -> np.ndarray:
    """Return the indices of the rows of `parse_targets` that are not entirely missing."""
    if y.dtype == object:
        return np.flatnonzero([label is not None for label in y])
    return np.flatnonzero(~np.isnan(y).reshape(len(y), -1).all(axis=1))


def parse_weights(dataset: Dataset, column: str | None) -> np.ndarray | None:
    """Return the sample weights in ``column``, by default those of the file's format, if any."""
    if not column:
        return dataset.weights
    cells = make_raw_targets(dataset, [dataset.columns[column]])
    weights = np.array([parse_number(c) if isinstance(c, str) else None for c in cells], float)
    if not (is_valid := weights >= 0).all():
        row = int(is_valid.argmin())
        cause = f"the weight {format_value(cells[row] or '')} is not a non-negative number"
        raise make_row_error(dataset, row, cause)
    return weights


def resolve_target_columns(model: TopicModel, args: Namespace) -> list[str] | None:
    """Return ``--target``, which defaults to the recorded columns and adopts their order."""
    if model.task == Task.TOPICS:
        if args.target or args.labels:
            raise ValueError("--target and --labels do not apply to a model trained with no target")
        return None
    recorded = get_file_options(model).target
    if not args.target:
        return None if args.labels else recorded
    if sorted(map(normalize_name, args.target)) == sorted(map(normalize_name, recorded or ())):
        return recorded
    return list(dict.fromkeys(args.target))


def parse_model_targets(
    dataset: Dataset, model: TopicModel, args: Namespace, columns: list[str] | None
) -> np.ndarray:
    """Apply `parse_targets` with the task, the classes and the label separator of ``model``."""
    separator = args.label_separator or get_file_options(model).label_separator
    classes = [] if model.task == Task.REGRESSION else model.output_names
    return parse_targets(split_label_cells(dataset, separator), model.task, columns, classes)
