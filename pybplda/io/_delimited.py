"""CSV and TSV: detect the header and the separator, and split the lines into records."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from operator import itemgetter

from ._batching import make_batches
from ._csv_records import RecordChunk, RecordReader
from ._dataset import Dataset
from ._errors import InputError
from ._header import MAX_HEADER_LINE, HeaderCandidate, NumberedRecord, find_header
from ._options import ReadOptions
from ._source import read_line_chunks
from ._table import iter_table_chunks

_SEPARATORS = ",\t;|"  # in order of preference, after the format's own


class _LineBuffer:
    """The leading lines of a file, of which `first_line` is the first that is not discarded."""

    def __init__(self, options: ReadOptions) -> None:
        numbered = read_line_chunks(options.path, options.encoding, options.limits, keep_ends=True)
        self._chunks = map(itemgetter(1), numbered)
        self._max_length = options.limits.max_line_length
        self._lines: list[str] = []
        self.first_line = 1

    def peek_lines(self, count: int) -> list[str]:
        """Return up to `count` lines."""
        while len(self._lines) < count and sum(map(len, self._lines)) <= self._max_length:
            if (chunk := next(self._chunks, None)) is None:
                break
            self._lines += chunk
        return self._lines[:count]

    def discard_lines(self, count: int) -> None:
        """Discard `count` lines, or all that remain."""
        self.first_line += count
        while count and self.peek_lines(1):
            count, self._lines = max(count - len(self._lines), 0), self._lines[count:]

    def iter_chunks(self) -> Iterator[list[str]]:
        """Iterate over the remaining lines of the file."""
        return chain([self._lines], self._chunks)


def read_delimited(options: ReadOptions) -> Iterator[Dataset]:
    """Read a table of delimited fields."""
    return make_batches(options, iter_table_chunks(options, _read_records(options)))


def _read_records(options: ReadOptions) -> Iterator[RecordChunk]:
    """Return the records from the header on or, without one, from the first row of data."""
    buffer = _LineBuffer(options)
    separator = (_seek_header if options.header else _seek_first_row)(options, buffer)
    if separator is None:
        return iter(())
    skip_spaces = separator + " " in buffer.peek_lines(1)[0]
    reader = RecordReader(
        options,
        buffer.iter_chunks(),
        separator,
        skip_spaces=skip_spaces and options.header,
        first_line=buffer.first_line,
    )
    return iter(reader)


def _seek_header(options: ReadOptions, buffer: _LineBuffer) -> str | None:
    """Discard the lines above the header, and return its separator; None if the file is blank."""
    # Try the first line alone first: it is usually the header, and rows may be very long.
    for line_count in (1, MAX_HEADER_LINE):
        header, separator = _find_header(options, buffer.peek_lines(line_count))
        if header and not header.lacks_columns:
            break
    else:
        if options.skip_rows:
            buffer.discard_lines(options.skip_rows)
            header, separator = _find_header(options, buffer.peek_lines(MAX_HEADER_LINE))
    if header is None:
        # A malformed first record is left for the reader to report.
        return separator if any(map(str.strip, buffer.peek_lines(MAX_HEADER_LINE))) else None
    buffer.discard_lines(header.line - 1)
    return separator


def _seek_first_row(options: ReadOptions, buffer: _LineBuffer) -> str | None:
    """Discard skipped and blank lines. Return the first separator that splits all rows alike."""
    buffer.discard_lines(options.skip_rows or 0)
    while (lines := buffer.peek_lines(1)) and not lines[0].strip():
        buffer.discard_lines(1)
    if not (lines := buffer.peek_lines(MAX_HEADER_LINE)):
        return None
    separators = _list_separators(options)
    for separator in separators:
        widths = {len(record) for _, record in _iter_valid_records(options, lines, separator)} - {0}
        if len(widths) == 1 and widths != {1}:
            return separator
    return separators[0]


def _list_separators(options: ReadOptions) -> list[str]:
    default = "\t" if options.format == "tsv" else ","
    return list(options.separator or dict.fromkeys(default + _SEPARATORS))


def _find_header(options: ReadOptions, lines: list[str]) -> tuple[HeaderCandidate | None, str]:
    """Return the best header under any separator, and that separator."""
    separators = _list_separators(options)
    candidates = [
        (header, separator)
        for separator in separators
        if (header := find_header(options, _iter_valid_records(options, lines, separator)))
    ]
    return min(candidates, key=itemgetter(0)) if candidates else (None, separators[0])


def _iter_valid_records(
    options: ReadOptions, lines: list[str], separator: str
) -> Iterator[NumberedRecord]:
    """Yield each record with its line, up to the first malformed one."""
    # The separator may be the wrong one, or `lines` may end inside quotes.
    with suppress(InputError):
        for numbers, records in RecordReader(options, [lines], separator, skip_spaces=True):
            yield from zip(numbers, records, strict=True)
