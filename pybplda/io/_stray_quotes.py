"""Detect a CSV field in which two stray quotes enclose entire rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

_DIGITS = re.compile(r"\d+")
_COUNTER = re.compile(r"\D*(\d{1,18})")
_GROUPED_NUMBER = re.compile(r"\d,\d{3}\b")
_LINE_ENDS = re.compile(r"[\r\n]+")


@dataclass
class StrayQuoteDetector:
    """Tests the chunks of one file, in order.

    Stray quotes yield valid CSV, so a record is reported only if its lines fit the table as rows
    and nothing shows that the file's writer quotes fields.

    Attributes
    ----------
    skip_spaces : bool
        Whether the table has a space after each separator.
    line_end : str
        The terminator of the file's first line.
    has_quoting : bool
        Whether a field was found that only a writer with quoting produces.
    """

    separator: str
    skip_spaces: bool
    line_end: str = ""
    has_quoting: bool = False

    def find_record(self, records: list[list[str]], multiline_indices: Sequence[int]) -> int | None:
        """Return the first of `multiline_indices` whose record may be several rows, or None."""
        candidates = {
            index: rows for index in multiline_indices if (rows := self._split_rows(records[index]))
        }
        self.has_quoting = self.has_quoting or self._shows_quoting(records, candidates)
        for index, rows in candidates.items():
            if _fills_counter_gap(rows, records[index + 1 : index + 2]):
                return index
            # Writers keep the line ends of a field, which often differ from those of the records.
            if self.has_quoting or self.line_end not in "".join(records[index]):
                continue
            # Tab-separated files often have no quoting, and prose rarely has tabs.
            if self.separator == "\t" or self._fits_table(rows, records, index):
                return index
        return None

    def _split_rows(self, record: list[str]) -> list[list[str]]:
        """Return the lines of `record` as rows, or [] unless each has as many fields as it."""
        text, width = self.separator.join(record), len(record)
        if width == 1 or text.count(self.separator) < 2 * (width - 1):
            return []
        rows = [line.split(self.separator) for line in _LINE_ENDS.split(text)]
        return rows if set(map(len, rows)) == {width} else []

    def _shows_quoting(self, records: list[list[str]], candidates: Mapping[int, object]) -> bool:
        """Return whether a candidate has an escaped quote, or another record requires quotes."""
        return any(
            '"' in field and _LINE_ENDS.search(field)
            if index in candidates
            else self.separator in field or _LINE_ENDS.search(field)
            for index, record in enumerate(records)
            for field in record
        )

    def _fits_table(self, rows: list[list[str]], records: list[list[str]], index: int) -> bool:
        """Return whether `rows`, the lines of `records[index]`, are rows rather than prose.

        A column must hold a plausible value in each row: one that other records have there, or one
        that differs only in its digits and continues an ascending first column.
        """
        record = records[index]
        text = "\n".join(filter(_LINE_ENDS.search, record))
        is_prose = text.count(self.separator + " ") == text.count(self.separator)
        if (is_prose and not self.skip_spaces) or (
            len(record) == 2 and _GROUPED_NUMBER.search(text)
        ):
            return False
        for column, field in enumerate(record):
            values = [row[column].strip() for row in rows]
            if _LINE_ENDS.search(field) or not all(values):
                continue
            before, after = (
                [other[column].strip() for other in others if len(other) == len(record)]
                for others in (records[:index], records[index + 1 :])
            )
            known = [*before, field.strip(), *after]
            # A few ratings or labels may ascend by chance, so only the first column is a key.
            if column == 0 and _DIGITS.search(field) and _is_ascending(known):
                if not _is_ascending([*before, *values, *after]):
                    continue
            elif set(values) <= set(known):
                return True
            if len({_DIGITS.sub("0", value) for value in values}) == 1:
                return True
        return False


def _is_ascending(values: list[str]) -> bool:
    """Return whether the numbers in `values` increase strictly."""
    keys = ([(len(digits), digits) for digits in _DIGITS.findall(value)] for value in values)
    return all(first < second for first, second in pairwise(keys))


def _fills_counter_gap(rows: list[list[str]], next_records: list[list[str]]) -> bool:
    """Return whether a column counts up by 1 through `rows` and the record after them, if any."""
    for column in zip(*rows, *next_records, strict=False) if next_records else ():
        numbers = [int(match[1]) for match in map(_COUNTER.fullmatch, column) if match]
        if numbers and numbers == list(range(numbers[0], numbers[0] + len(column))):
            return True
    return False
