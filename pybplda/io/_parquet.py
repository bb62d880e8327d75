"""Parquet, through pyarrow."""

import io
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
lazy import gzip
lazy from urllib.parse import unquote

lazy import pyarrow
lazy from pyarrow.parquet import ParquetFile

from ._batching import ColumnChunk, make_batches
from ._columns import normalize_name, select_columns
from ._dataset import Dataset
from ._directories import list_parquet_parts
from ._errors import InputError, make_input_error
from ._options import ReadOptions
from ._source import open_binary

_MAX_CHUNK_ROWS = 2**13  # rows converted to Python objects at a time


def read_parquet(options: ReadOptions) -> Iterator[Dataset]:
    """Read the requested columns of a Parquet file, or of a directory of them as one table."""
    row_count = 0
    for path in list_parquet_parts(options.path) if os.path.isdir(options.path) else [options.path]:
        for batch in _read_file(replace(options, path=path)):
            lines = range(row_count + 1, row_count + len(batch) + 1)
            row_count += len(batch)
            yield replace(batch, source=options.source, lines=lines)


def _read_file(options: ReadOptions) -> Iterator[Dataset]:
    try:
        open_table = ParquetFile  # resolves the lazy import
    except ImportError:
        cause = "reading Parquet requires pyarrow: pip install pyarrow"
        raise make_input_error(options.source, None, cause) from None
    with open_binary(options.path) as stream:
        # The metadata is at the end of the file, so input without random access is buffered.
        has_random_access = stream.seekable() and not isinstance(stream, gzip.GzipFile)
        file = stream if has_random_access else io.BytesIO(stream.read())
        try:
            # Pass an open file, because pyarrow interprets some paths as URLs.
            table = open_table(file, pre_buffer=False)
            yield from make_batches(options, _iter_column_chunks(options, table), "row")
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            cause = f"unreadable as Parquet: {error}"
            raise make_input_error(options.source, None, cause) from None


def _iter_column_chunks(options: ReadOptions, table: Any) -> Iterator[ColumnChunk]:
    stored = set(names := table.schema_arrow.names)
    constants = _parse_partition_values(options)
    names += [name for name in constants if name not in stored]
    selected = [names[index] for index in select_columns(options, names)]
    text_and_targets = set(selected[: len(selected) - len(options.keep)])
    first_row = 1
    for batch in table.iter_batches(
        min(options.batch_size, _MAX_CHUNK_ROWS),
        columns=[name for name in dict.fromkeys(selected) if name in stored],
        use_threads=False,
    ):
        columns = {name: [constants[name]] * len(batch) for name in selected if name not in stored}
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            # Some writers store strings without the UTF-8 annotation.
            needs_cast = name in text_and_targets and _is_binary(column.type)
            columns[name] = (column.cast("large_string") if needs_cast else column).to_pylist()
        yield range(first_row, first_row + len(batch)), [columns[name] for name in selected]
        first_row += batch.num_rows


def _parse_partition_values(options: ReadOptions) -> dict[str, str | None]:
    """Return the requested columns that are stored in directory names, as in ``label=good``."""
    directories = (part.partition("=") for part in Path(options.path).parent.parts)
    requested = set(map(normalize_name, options.targets + options.keep))
    return {
        name: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, equals_sign, value in directories
        if equals_sign and normalize_name(name) in requested
    }


def _is_binary(arrow_type: Any) -> bool:
    value_type = arrow_type.value_type if hasattr(arrow_type, "index_type") else arrow_type
    return str(value_type) in ("binary", "large_binary", "binary_view")
