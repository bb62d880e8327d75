"""Drop the rows that are not training examples: empty documents, and a spreadsheet's totals."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from pybplda._utils.formatting import parse_number

from ._dataset import Dataset, concatenate_datasets, select_rows
from ._options import SPREADSHEET_FORMATS
from ._targets import factorize_values, parse_numbers

_TOTALS_CAPTION = re.compile(r"((grand |sub-?)?totals?|sum)\s*:?", re.IGNORECASE)
# These may also be texts, as "Average" is in reviews, so they need other evidence.
_STATISTIC_CAPTION = re.compile(
    r"((grand|overall) )?(average|avg|mean|median|count|overall|total|sum|min(imum)?|max(imum)?"
    r"|st(andar)?d\.? ?dev(iation)?)\.?( \w+)?\s*:?",
    re.IGNORECASE,
)
_MAX_SUMMARY_ROWS = 8  # at the end of a file
_MEAN_TOLERANCE = 0.05  # absolute error of a mean that is rounded to one decimal
# A row with another caption is a totals row if it meets all of these conditions.
_MAX_CAPTION_WORDS = 2
_MIN_SUMMED_ROWS = 5  # rows above it with a nonzero target
_MIN_TOTAL_RATIO = 2  # of its target to the largest target above it, in absolute value
_TOTAL_TOLERANCE = 1e-4  # relative difference between its target and the sum of those above it

_MAX_RECORDED_LINES = 5  # length of `RowFilter.empty_lines`


@dataclass
class RowFilter:
    """Filters one pass over one file, and records what it drops.

    Attributes
    ----------
    drop_empty : bool
        Whether to drop empty documents. They are dropped before the totals row is detected.
    empty_count : int
        The number of empty documents dropped.
    empty_lines : list of int
        The lines of the first five of them.
    totals_line : int or None
        The line of the first summary row, if any was dropped.
    totals_count : int
        The number of summary rows dropped, such as a total and an average.
    """

    drop_empty: bool = True
    empty_count: int = 0
    empty_lines: list[int] = field(default_factory=list)
    totals_line: int | None = None
    totals_count: int = 0

    def filter_batches(self, batches: Iterable[Dataset]) -> Iterator[Dataset]:
        """Yield the nonempty batches of remaining rows. Targets must be raw."""
        pending: list[Dataset] = []  # the batches that may hold summary rows, and the row above
        statistics: list[np.ndarray] = []
        for batch in filter(len, map(self._drop_empty_rows, batches)):
            if batch.format not in SPREADSHEET_FORMATS:
                yield batch
                continue
            pending.append(batch)
            while sum(map(len, pending[1:])) > _MAX_SUMMARY_ROWS:
                if pending[0].targets is not None:
                    statistics.append(_compute_statistics(pending[0].targets))
                yield pending.pop(0)
        if not pending:
            return
        tail = concatenate_datasets(pending)
        row_count = _find_summary_start(tail, statistics)
        if row_count < len(tail):
            self.totals_line, self.totals_count = tail.lines[row_count], len(tail) - row_count
        for batch in pending:
            if row_count > 0:
                yield batch if len(batch) <= row_count else select_rows(batch, np.arange(row_count))
            row_count -= len(batch)

    def format_empty_lines(self) -> str:
        """List the lines of the dropped empty documents, as in "2, 3, 5, 7, 11 and 4 more"."""
        omitted_count = self.empty_count - len(self.empty_lines)
        listed = ", ".join(map(str, self.empty_lines))
        return f"{listed} and {omitted_count:,} more" if omitted_count else listed

    def describe_totals(self) -> str | None:
        """Return the message that reports the dropped totals row, if there was one."""
        line = self.totals_line
        if self.totals_count > 1:
            return f"Skipped {self.totals_count} rows of totals, from line {line} on."
        return None if line is None else f"Skipped line {line}, a row of totals."

    def _drop_empty_rows(self, batch: Dataset) -> Dataset:
        if not self.drop_empty or (is_nonempty := find_nonempty_rows(batch)).all():
            return batch
        rows = np.flatnonzero(~is_nonempty)
        self.empty_count += len(rows)
        recorded = rows[: _MAX_RECORDED_LINES - len(self.empty_lines)]
        self.empty_lines += [batch.lines[row] for row in recorded.tolist()]
        return select_rows(batch, np.flatnonzero(is_nonempty))


def find_nonempty_rows(dataset: Dataset) -> np.ndarray:
    """Return a mask of the documents that have a non-whitespace character or a positive count."""
    if isinstance(dataset.documents, list):
        return np.array([bool(text.strip()) for text in dataset.documents], bool)
    return dataset.documents.sum(axis=1) > 0


def _parse_targets(targets: np.ndarray) -> np.ndarray:
    """Convert raw targets to a rows-by-columns array, with NaN for anything but a number."""
    uniques, codes = factorize_values(targets.ravel().tolist())
    cells = [None if isinstance(cell, list) else cell for cell in uniques]
    return parse_numbers(cells)[codes].reshape(len(targets), -1)


def _compute_statistics(targets: np.ndarray) -> np.ndarray:
    """Return each column's sum, maximum absolute value, and nonzero, number and fraction counts."""
    parsed = _parse_targets(targets)
    numbers = np.nan_to_num(parsed)
    counts = np.sum([numbers != 0, ~np.isnan(parsed), numbers % 1 != 0], axis=1)
    return np.array([numbers.sum(axis=0), abs(numbers).max(axis=0), *counts])


def _find_summary_start(tail: Dataset, statistics: list[np.ndarray]) -> int:
    """Return the index of the first summary row at the end of `tail`, or else its length.

    `statistics` has an entry for each batch before `tail`.
    """
    start = len(tail)
    for row in range(len(tail) - 1, max(len(tail) - 1 - _MAX_SUMMARY_ROWS, 0), -1):
        caption = _get_caption(tail, row)
        if _is_summary_row(tail, row, statistics):
            start = row
        elif caption and not _STATISTIC_CAPTION.fullmatch(caption):
            break
    return start


def _get_caption(tail: Dataset, row: int) -> str:
    """Return the text of `row` or, if that has no letter, a statistic's name among its targets."""
    text: str = tail.documents[row].strip()
    if tail.targets is not None and not any(map(str.isalpha, text)):
        for cell in tail.targets[row : row + 1].flat:
            if isinstance(cell, str) and (
                _TOTALS_CAPTION.fullmatch(cell)
                or (_STATISTIC_CAPTION.fullmatch(cell) and parse_number(text) is not None)
            ):
                return cell
    return text


def _is_summary_row(tail: Dataset, row: int, statistics: list[np.ndarray]) -> bool:
    """Return whether `row` of `tail` summarizes the rows above it."""
    caption, text = _get_caption(tail, row), tail.documents[row].strip()
    if _TOTALS_CAPTION.fullmatch(caption) or caption != text:
        return True
    is_named = bool(_STATISTIC_CAPTION.fullmatch(caption))
    if tail.targets is None or not (is_named or len(caption.split()) <= _MAX_CAPTION_WORDS):
        return False
    # In CSV, a gap between line numbers may also be a multiline field.
    follows_blank = tail.format == "xlsx" and tail.lines[row] > tail.lines[row - 1] + 1
    if follows_blank and parse_number(caption) is not None:  # a count, with its caption elsewhere
        return True
    parts = np.array([*statistics, _compute_statistics(tail.targets[:row])])
    for column, value in enumerate(_parse_targets(tail.targets[row : row + 1])[0].tolist()):
        if not math.isfinite(value):
            continue
        total, _, nonzero_count, number_count, fraction_count = parts[:, :, column].sum(axis=0)
        maximum = parts[:, 1, column].max()
        is_sum = math.isclose(value, total, rel_tol=_TOTAL_TOLERANCE)
        is_large = abs(value) > _MIN_TOTAL_RATIO * maximum
        is_fraction = not value.is_integer()
        is_mean = is_fraction and abs(value - total / max(number_count, 1)) <= _MEAN_TOLERANCE
        is_new_fraction = is_fraction and not fraction_count
        if is_named and (follows_blank or is_mean or is_large or is_new_fraction):
            return True
        if nonzero_count >= _MIN_SUMMED_ROWS and (
            (is_sum and is_large) or (is_mean and is_new_fraction)
        ):
            return True
    return False
