"""Split lines into CSV records with the csv module, and track the line of each record."""

import csv
import importlib.util
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Any

from ._errors import InputError, make_input_error
from ._options import ReadOptions
from ._source import make_line_length_error
from ._stray_quotes import StrayQuoteDetector

type RecordChunk = tuple[Sequence[int], list[list[str]]]  # each record's first line, and its fields


@cache
def _load_csv_module(field_size_limit: int) -> Any:
    """Create a private instance of `_csv`, the extension module that implements `csv.reader`.

    The field size limit is module state, so setting it in `csv` would affect the entire process.
    """
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(field_size_limit)
    # Dask pickles an exception with its context, and pickle cannot import this instance's class.
    module.Error.__reduce__ = lambda error: (csv.Error, error.args)
    return module


class RecordReader:
    """Iterates once over chunks of records. The first chunk holds only the first record.

    Malformed input raises InputError, after the records before it have been yielded.

    Tab-separated files are written both with CSV's quoting and with none. If `options.quotes` is
    None, their quoting is therefore inferred: a line that is not valid CSV is read without it.

    Parameters
    ----------
    line_chunks : iterable of list of str
        Lines with their terminators.
    skip_spaces : bool
        Whether to ignore spaces after a separator.
    first_line : int
        The number of the first line in the file.
    """

    def __init__(
        self,
        options: ReadOptions,
        line_chunks: Iterable[list[str]],
        separator: str,
        *,
        skip_spaces: bool,
        first_line: int = 1,
    ) -> None:
        self._options = options
        self._line_chunks = line_chunks
        self._separator = separator
        self._skip_spaces = skip_spaces
        self._first_line = first_line
        self._infers_quoting = separator == "\t" and options.quotes is None
        self._stray_quotes = StrayQuoteDetector(separator, skip_spaces)
        self._csv = _load_csv_module(options.limits.max_text_length)
        self._lines: list[str] = []  # the chunk that is being parsed
        self._loaded_line_count = 0
        self._loaded_length = 0  # characters loaded for the current chunk of records

    def __iter__(self) -> Iterator[RecordChunk]:
        reader = self._csv.reader(
            chain.from_iterable(self._load_lines()),
            delimiter=self._separator,
            quoting=csv.QUOTE_NONE if self._options.quotes is False else csv.QUOTE_MINIMAL,
            skipinitialspace=self._skip_spaces,
            strict=True,
        )
        while True:
            records: list[list[str]] = []
            offsets = [reader.line_num]
            try:
                self._parse_loaded_lines(reader, records, offsets)
            except InputError:
                yield from self._attach_line_numbers(records, offsets)
                raise
            if not records:
                return
            yield from self._attach_line_numbers(records, offsets)

    def _load_lines(self) -> Iterator[list[str]]:
        for lines in self._line_chunks:
            if self._loaded_length > self._options.limits.max_line_length:
                raise OverflowError
            if lines and not self._loaded_line_count:
                self._stray_quotes.line_end = lines[0][len(lines[0].rstrip("\r\n")) :]
            self._lines = lines
            self._loaded_line_count += len(lines)
            self._loaded_length += sum(map(len, lines))
            yield lines

    def _parse_loaded_lines(
        self, reader: Any, records: list[list[str]], offsets: list[int]
    ) -> None:
        """Append the records that start in the loaded lines, or else one record.

        After each record, append the number of lines consumed to `offsets`.
        """
        stop, self._loaded_length = self._loaded_line_count, 0
        while not records or offsets[-1] < stop:
            try:
                for record in reader:
                    records.append(record)
                    offsets.append(offset := reader.line_num)
                    if offset >= stop:
                        break
                return
            except OverflowError:
                line, limit = self._first_line + offsets[-1], self._options.limits.max_line_length
                raise make_line_length_error(self._options.source, line, limit) from None
            except self._csv.Error as error:
                csv_error = error
            # Outside the handler: Dask pickles an error's context, and this type cannot be pickled.
            records.append(self._parse_unquoted(csv_error, offsets[-1], reader.line_num))
            offsets.append(reader.line_num)

    def _parse_unquoted(self, error: Exception, start: int, stop: int) -> list[str]:
        """Parse the lines from offset `start` to `stop`, which raised `error`, without quoting."""
        source, line = self._options.source, self._first_line + start
        if self._infers_quoting and stop - start == 1 and "field limit" not in str(error):
            text = self._lines[start - self._loaded_line_count]
            reader = self._csv.reader([text], delimiter=self._separator, quoting=csv.QUOTE_NONE)
            try:
                return next(reader)
            except self._csv.Error as unquoted_error:
                error = unquoted_error
        if "field limit" in str(error):
            cause = (
                f"a field of over {self._options.limits.max_text_length:,} characters exceeds the "
                "limit; split it, or close its quote"
            )
            raise make_input_error(source, line, cause) from None
        cause = f"invalid quoting ({error}); if double quotes are plain text, disable quotes"
        raise make_input_error(source, line, cause, parameter="quotes") from None

    def _attach_line_numbers(
        self, records: list[list[str]], offsets: list[int]
    ) -> Iterator[RecordChunk]:
        """Yield `records` with their line numbers, up to the first whose quoting is ambiguous."""
        first_line = self._first_line
        if offsets[-1] - offsets[0] == len(records):
            if records:
                yield range(first_line + offsets[0], first_line + offsets[-1]), records
            return
        lines = [first_line + offset for offset in offsets[:-1]]
        if self._options.quotes is None:
            rows = [row for row, (start, stop) in enumerate(pairwise(offsets)) if stop - start > 1]
            if (row := self._stray_quotes.find_record(records, rows)) is not None:
                if row:
                    yield lines[:row], records[:row]
                cause = (
                    f"a quote opens here and encloses lines {lines[row]} to "
                    f"{first_line + offsets[row + 1] - 1}, which look like rows; enable or "
                    "disable quotes"
                )
                raise make_input_error(self._options.source, lines[row], cause, parameter="quotes")
        yield lines, records
