"""Find the header of a table, and the rows below it that are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ._columns import TEXT_COLUMN_NAMES, normalize_name
from ._options import ReadOptions
from ._targets import MISSING_VALUES

type NumberedRecord = tuple[int, list[str]]  # a record's first line, and its fields

MAX_HEADER_LINE = 30  # the last line on which a header is searched for
_MAX_EXTRA_HEADER_ROWS = 3
_MIN_DATA_ROWS = 10  # values from which the type of a column is inferred
_MIN_CAPTION_SIGNS = 2  # one unusual cell is common in data

_NUMBER_OR_DATE = re.compile(r"[-+$€£]?\d[-\d.,:/ TZ%]*")
_CAPTION = re.compile(r"[^\W\d]|[(\[{]")
_QUESTION = re.compile(r"\w \w.*\?")
# The second and third row of Orange's format. A type may also be a list of the column's values.
_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|time|text|basket")
_ORANGE_FLAGS = re.compile(r"(([cimw]|class|ignore|meta|weight|\S+=\S+)( |$))*")
_QUALTRICS_ID = re.compile(r"""\{["']ImportId["']""")


class HeaderCandidate(NamedTuple):
    """A row that may be the header. The smallest candidate is the best."""

    lacks_columns: bool
    may_be_title: bool
    line: int
    negative_field_count: int  # of nonblank fields


def count_nonblank_fields(record: Sequence[str]) -> int:
    """Return the number of fields with a character other than whitespace."""
    return sum(map(bool, map(str.strip, record)))


def find_header(options: ReadOptions, records: Iterable[NumberedRecord]) -> HeaderCandidate | None:
    """Find the header among the leading records. Return None if all are blank.

    The header is the first row that has the requested columns and more nonblank fields than every
    row above it, so that a data row is never skipped as a title. A single requested column may also
    be below a title. If there is no such row, the header is the first with as many fields as most
    rows below it, or else the first row.
    """
    requested = set(map(normalize_name, (*options.texts, *options.targets, *options.keep)))
    text_names = TEXT_COLUMN_NAMES.union(map(normalize_name, options.preferred_texts))
    rows = [(line, record) for line, record in records if count_nonblank_fields(record)]
    candidates, max_count = [], 0
    for index, (line, record) in enumerate(rows):
        count = count_nonblank_fields(record)
        if count > max_count or (requested and max_count == 1):
            names = set(map(normalize_name, record))
            if requested <= names if requested else names & text_names:
                return HeaderCandidate(False, False, line, -count)
            widths = [len(other) for _, other in rows[index + 1 :]]
            is_table = len(record) > 1 and 2 * widths.count(len(record)) > len(widths)
            if is_table or not max_count:
                candidates.append(HeaderCandidate(True, not is_table, line, -count))
            max_count = count
    return min(candidates, default=None)


def count_format_header_rows(records: Sequence[list[str]]) -> int:
    """Return the number of leading `records` that continue a header of Qualtrics or Orange."""
    rows = [list(filter(None, map(str.strip, record))) for record in records[:2]]
    for row_count, fields in enumerate(rows, 1):
        if fields and all(map(_QUALTRICS_ID.match, fields)):
            return row_count
    if len(rows) < 2:
        return 0
    types, flags = rows
    is_orange = (
        any(map(_ORANGE_TYPE.fullmatch, types))
        and any(len(field) > 1 for field in types + flags)
        and all(_ORANGE_TYPE.fullmatch(field) or " " in field for field in types)
        and all(map(_ORANGE_FLAGS.fullmatch, flags))
        and (bool(flags) or all(map(_ORANGE_TYPE.fullmatch, types)))
    )
    return 2 if is_orange else 0


def count_caption_rows(
    names: Sequence[str], records: Sequence[list[str]], target_indices: Sequence[int]
) -> int:
    """Return the number of leading `records` that describe their columns instead of holding data.

    Such a row has no number in a column of numbers or dates, and no value that a data row has in
    the same column. It has an outlier: words in a column of numbers or dates, or a new label among
    labels that all recur. The first such row needs a second sign: a different outlier, an outlier
    that is a question, or a cell that repeats its entry in `names`.
    """
    data = records[_MAX_EXTRA_HEADER_ROWS:]
    if len(data) < _MIN_DATA_ROWS:
        return 0
    columns = [Counter(filter(None, map(str.strip, column))) for column in zip(*data, strict=True)]
    numeric_indices = [
        index
        for index, column in enumerate(columns)
        if column.total() >= _MIN_DATA_ROWS and all(map(_NUMBER_OR_DATE.fullmatch, column))
    ]
    label_indices = [
        index
        for index in target_indices
        if min(columns[index].values(), default=0) > 1
        and not any(map(_QUESTION.search, columns[index]))
    ]
    caption_count = 0
    for row_count, record in enumerate(records[:_MAX_EXTRA_HEADER_ROWS], 1):
        cells = list(map(str.strip, record))
        if any(_NUMBER_OR_DATE.fullmatch(cells[index]) for index in numeric_indices) or any(
            cell in column for cell, column in zip(cells, columns, strict=True)
        ):
            break
        outliers = set(filter(_is_caption, (cells[i] for i in numeric_indices + label_indices)))
        sign_count = len(outliers) + any(map(_QUESTION.search, outliers))
        sign_count += any(map(_repeats_name, cells, names, strict=True))
        if outliers and (caption_count or sign_count >= _MIN_CAPTION_SIGNS):
            caption_count = row_count
    return caption_count


def _is_caption(cell: str) -> bool:
    return bool(_CAPTION.match(cell)) and cell.lower() not in MISSING_VALUES


def _repeats_name(cell: str, name: str) -> bool:
    """Return whether `cell` equals `name`, apart from case, spaces and punctuation."""
    cell_key, name_key = (re.sub(r"[\W_]", "", text).casefold() for text in (cell, name))
    return bool(name_key) and cell_key == name_key
