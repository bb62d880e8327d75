"""Parsing of files of similarity ratings and of analogies."""

import csv
import re
from typing import NamedTuple

from pybplda._utils.formatting import parse_number
from pybplda.io._errors import InputError, format_value, get_source_name, make_input_error
from pybplda.io._source import read_lines

RATING_HEADER = re.compile(r"sim|rating|score|mean", re.IGNORECASE)
DELIMITERS = "\t;, "  # in order of precedence
COMMENT_PREFIXES = ("#", ":")
NO_QUESTIONS = "there are no questions"


class Record(NamedTuple):
    """The fields of one line."""

    line_number: int
    fields: list[str]

    def drop_empty_fields(self) -> Record:
        return Record(self.line_number, list(filter(None, self.fields)))

    def find_numeric_columns(self, start: int) -> list[int]:
        """Return the indices, from ``start`` on, of the fields that are numbers."""
        columns = range(start, len(self.fields))
        return [column for column in columns if parse_number(self.fields[column]) is not None]


def read_analogies(path: str, encoding: str) -> list[list[str]]:
    """Return the four words of each analogy."""
    records = [record.drop_empty_fields() for record in _read_records(path, encoding)]
    for line_number, fields in records:
        if len(fields) != 4:
            raise _make_error(path, line_number, f"expected 4 fields, not {len(fields)}")
    return [record.fields for record in records]


def read_ratings(path: str, encoding: str) -> tuple[list[list[str]], list[float]]:
    """Return the word pairs and their ratings. A column of row numbers may precede the words."""
    records = _read_records(path, encoding)
    compact_records = [record.drop_empty_fields() for record in records]
    if all(len(record.fields) <= 3 for record in compact_records):  # empty fields are alignment
        records = compact_records
    has_index = all(len(x) > 3 and x[0].isdecimal() for _, x in records[1:] or records)
    words_start, words_stop = (1, 3) if has_index else (0, 2)
    header = records.pop(0).fields if _has_header(records, words_stop) else []
    if not records:
        raise _make_error(path, None, NO_QUESTIONS)
    column = _find_rating_column(path, header, records[0], words_stop)
    ratings = []
    for line_number, fields in records:
        if len(fields) <= column:
            raise _make_error(path, line_number, f"expected {column + 1} fields, not {len(fields)}")
        if (rating := parse_number(fields[column])) is None:
            cause = f"the rating {format_value(fields[column])} is not a number"
            raise _make_error(path, line_number, cause)
        ratings.append(rating)
    return [record.fields[words_start:words_stop] for record in records], ratings


def _has_header(records: list[Record], start: int) -> bool:
    """Return whether the first record has no number from column ``start`` on, or names a rating.

    A header may also hold numbers, such as the ids of the raters.
    """
    numeric_columns = records[:2][-1].find_numeric_columns(start)
    names = (name for column, name in enumerate(records[0].fields) if column in numeric_columns)
    return not records[0].find_numeric_columns(start) or any(map(RATING_HEADER.search, names))


def _find_rating_column(path: str, header: list[str], record: Record, start: int) -> int:
    """Return the only numeric column of ``record``, or the first that ``header`` names a rating."""
    numeric = record.find_numeric_columns(start) or [start]
    named = [column for column in range(start, len(header)) if RATING_HEADER.search(header[column])]
    if named and set(named).isdisjoint(numeric) and not any(record.fields[named[0] :][:1]):
        return named[0]  # the rating is missing, and the caller reports that
    if len(numeric) > 1 and not (numeric := [column for column in numeric if column in named]):
        cause = 'several columns hold numbers; add a header that names one of them "rating"'
        raise _make_error(path, record.line_number, cause)
    return numeric[0]


def _read_records(path: str, encoding: str) -> list[Record]:
    """Return the lines that are neither blank nor comments."""
    records = []
    for line_number, line in read_lines(path, encoding):
        text = line.removeprefix("\ufeff").rstrip()  # each of concatenated files may have a BOM
        if text.lstrip().startswith(COMMENT_PREFIXES):
            continue
        try:
            fields = _split_fields(text)
        except csv.Error as error:
            raise _make_error(path, line_number, str(error)) from None
        if any(fields):
            records.append(Record(line_number, fields))
    if not records:
        raise _make_error(path, None, NO_QUESTIONS)
    return records


def _split_fields(text: str) -> list[str]:
    """Split ``text`` at the first of DELIMITERS that yields at least three fields."""
    for delimiter in DELIMITERS:
        fields = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        if len(fields) >= 3:
            break
    return [field.strip() for field in fields]


def _make_error(path: str, line_number: int | None, cause: str) -> InputError:
    return make_input_error(get_source_name(path), line_number, cause)
