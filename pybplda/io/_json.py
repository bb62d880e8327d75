"""JSON objects, one per line or in one array.

Numbers are returned as written, like the fields of a CSV file. msgspec decodes JSON Lines. What it
rejects goes to the json module, which either locates the error or reads the extensions that
exporters write: NaN, Infinity, unescaped control characters and unpaired surrogates.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

lazy import msgspec

from ._batching import ColumnChunk, make_batches
from ._columns import normalize_name, select_columns
from ._dataset import Dataset
from ._errors import format_value, make_input_error
from ._options import ReadOptions
from ._source import LineChunk, read_line_chunks

type _Record = dict[str, Any]

_SCHEMA_RECORD_COUNT = 1000  # leading records whose keys are the file's columns
_NEGATIVE_ZERO = re.compile(r"-0\s*[,\]}]")  # the only integer whose text str() does not restore

_LENIENT_DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=str,
    parse_constant=lambda name: None if name == "NaN" else name,  # NaN marks a missing value.
    strict=False,
)


class _Schema:
    """The keys of the leading records, and the selected ones among them."""

    def __init__(self, options: ReadOptions, records: Sequence[_Record]) -> None:
        # Keys with one normalized form are one column, unless they occur in the same record.
        self._keys: dict[str, None] = {}
        seen: set[str] = set()
        for keys in dict.fromkeys(map(tuple, records[:_SCHEMA_RECORD_COUNT])):
            normalized = list(map(normalize_name, keys))
            has_collision = len(set(normalized)) < len(normalized)
            for key, name in zip(keys, normalized, strict=True):
                if has_collision or name not in seen:
                    self._keys[key] = None
            seen.update(normalized)
        names = list(self._keys)
        self._selected_keys = [names[index] for index in select_columns(options, names)]

    def extract_columns(self, records: Sequence[_Record]) -> list[list[Any]]:
        """Return the selected columns, with None where a record lacks the key."""
        return [self._extract_column(records, key) for key in self._selected_keys]

    def _extract_column(self, records: Sequence[_Record], key: str) -> list[Any]:
        with suppress(KeyError):
            return list(map(itemgetter(key), records))
        name = normalize_name(key)
        unknown_keys = set().union(*records).difference(self._keys)
        aliases = {other for other in unknown_keys if normalize_name(other) == name}
        if not aliases:
            return list(map(dict.get, records, repeat(key)))
        return [
            record[key]
            if key in record
            else next((record[other] for other in reversed(record) if other in aliases), None)
            for record in records
        ]


def read_json(options: ReadOptions) -> Iterator[Dataset]:
    """Read JSON Lines incrementally, or a JSON array at once."""
    limits = replace(options.limits, max_line_length=options.limits.max_json_line_length)
    chunks = read_line_chunks(options.path, options.encoding, limits)
    for numbers, lines in chunks:
        for index, text in enumerate(lines):
            if first_character := text.lstrip()[:1]:
                chunks = chain([(numbers[index:], lines[index:])], chunks)
                if first_character == "[":
                    return make_batches(
                        options, _read_array(options, numbers[index], chunks), "row"
                    )
                return make_batches(options, _read_object_lines(options, chunks))
    return iter(())


def _read_array(
    options: ReadOptions, first_line: int, chunks: Iterable[LineChunk]
) -> Iterator[ColumnChunk]:
    lines = chain.from_iterable(map(itemgetter(1), chunks))
    records = _decode_leniently(options, first_line, "\n".join(lines))
    rows = range(1, len(records) + 1)
    _check_objects(options, rows, records, "row")
    if records:
        yield rows, _Schema(options, records).extract_columns(records)


def _read_object_lines(options: ReadOptions, chunks: Iterator[LineChunk]) -> Iterator[ColumnChunk]:
    leading_records: list[_Record] = []
    leading_chunks = []
    for chunk in chunks:
        numbers, records = _decode_lines_leniently(options, chunk)
        leading_records += records
        leading_chunks.append((numbers, records))
        if len(leading_records) >= _SCHEMA_RECORD_COUNT:
            break
    schema = _Schema(options, leading_records)
    yield from ((numbers, schema.extract_columns(records)) for numbers, records in leading_chunks)
    del leading_records, leading_chunks

    decode = None
    for chunk in chunks:
        decode = decode or msgspec.json.Decoder(dict, float_hook=str).decode
        numbers, lines = chunk
        try:
            columns = schema.extract_columns(list(map(decode, lines)))
            columns = [_restore_integers(column, lines) for column in columns]
        except msgspec.MsgspecError, ValueError, RecursionError:
            numbers, records = _decode_lines_leniently(options, chunk)
            columns = schema.extract_columns(records)
        yield numbers, columns


def _restore_integers(column: list[Any], lines: list[str]) -> list[Any]:
    """Convert the integers that msgspec decoded from `lines` back to text, or raise ValueError."""
    types = set(map(type, column))
    if types.isdisjoint((int, list, dict)):
        return column
    if _NEGATIVE_ZERO.search("".join(lines)):
        raise ValueError("-0 was decoded as 0")
    return list(map(str if types == {int} else _format_integers, column))


def _format_integers(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_format_integers, value))
    if isinstance(value, dict):
        return {key: _format_integers(item) for key, item in value.items()}
    return str(value) if type(value) is int else value


def _decode_lines_leniently(
    options: ReadOptions, chunk: LineChunk
) -> tuple[Sequence[int], list[_Record]]:
    """Return the numbers of the nonblank lines, and their records."""
    numbers, records = [], []
    for line, text in zip(*chunk, strict=True):
        if text and not text.isspace():
            numbers.append(line)
            records.append(record := _decode_leniently(options, line, text))
            if not isinstance(record, dict):
                _check_objects(options, [line], [record], "line")
    return chunk[0] if len(numbers) == len(chunk[0]) else numbers, records


def _decode_leniently(options: ReadOptions, first_line: int, text: str) -> Any:
    try:
        return _LENIENT_DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at column {error.colno}: {error.msg}"
        raise make_input_error(options.source, first_line + error.lineno - 1, cause) from None
    except RecursionError:
        cause = "the JSON is nested too deeply"
        raise make_input_error(options.source, first_line, cause) from None


def _check_objects(
    options: ReadOptions, lines: Sequence[int], values: list[Any], unit: str
) -> None:
    if set(map(type, values)) - {dict}:
        row = next(row for row, value in enumerate(values) if not isinstance(value, dict))
        cause = f"{format_value(values[row])} is not a JSON object"
        raise make_input_error(options.source, lines[row], cause, unit)
