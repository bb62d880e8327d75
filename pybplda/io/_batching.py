"""Regroup chunks of columns, as the readers produce them, into batches."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from pybplda._utils.text_columns import join_text_columns

from ._columns import select_columns
from ._dataset import Dataset, concatenate_lines
from ._errors import format_value, make_input_error
from ._options import UNLIMITED_BATCH_SIZE, ReadOptions
from ._targets import make_raw_targets

type ColumnChunk = tuple[Sequence[int], Sequence[list[Any]]]  # line numbers, and cells by column


def make_dataset(
    options: ReadOptions,
    documents: Any,
    lines: Sequence[int],
    columns: Sequence[list[Any]],
    unit: str = "line",
) -> Dataset:
    """Build a dataset with raw targets. `columns` holds the targets, then the kept columns."""
    target_count = len(options.targets)
    kept = dict(zip(options.keep, columns[target_count:], strict=True))
    dataset = Dataset(documents, columns=kept, source=options.source, lines=lines, unit=unit)
    if target_count:
        dataset.targets = make_raw_targets(dataset, columns[:target_count])
    return dataset


def make_batches(
    options: ReadOptions, chunks: Iterable[ColumnChunk], unit: str = "line"
) -> Iterator[Dataset]:
    """Regroup chunks of any size, whose columns are in the order of `select_columns`."""
    is_unlimited = options.batch_size == UNLIMITED_BATCH_SIZE
    max_length = UNLIMITED_BATCH_SIZE if is_unlimited else options.limits.max_batch_length
    line_runs: list[Sequence[int]] = []
    columns: list[list[Any]] = []
    row_count = batch_length = 0
    for lines, selected in chunks:
        text_count = len(selected) - len(options.targets) - len(options.keep)
        text_columns, others = selected[:text_count], selected[text_count:]
        texts = join_text_columns(
            [_convert_texts(options, lines, cells, unit) for cells in text_columns]
        )
        start = 0
        while start < len(texts):
            stop = min(start + options.batch_size - row_count, len(texts))
            length = sum(map(len, texts[start:stop]))
            if length > options.limits.max_text_length:
                for row in range(start, stop):
                    check_text_length(options, options.source, lines[row], len(texts[row]), unit)
            if batch_length + length > max_length:
                lengths = list(accumulate(map(len, texts[start:stop])))
                stop = start + bisect_left(lengths, max_length - batch_length) + 1
            columns = columns or [[] for _ in range(1 + len(others))]
            for column, values in zip(columns, (texts, *others), strict=True):
                column += values if stop - start == len(values) else values[start:stop]
            line_runs.append(lines[start:stop])
            row_count, batch_length, start = row_count + stop - start, batch_length + length, stop
            if row_count == options.batch_size or batch_length >= max_length:
                batch_lines = concatenate_lines(line_runs)
                yield make_dataset(options, columns[0], batch_lines, columns[1:], unit)
                line_runs, columns, row_count, batch_length = [], [], 0, 0
    if line_runs:
        yield make_dataset(options, columns[0], concatenate_lines(line_runs), columns[1:], unit)


def select_batches(
    options: ReadOptions, names: Sequence[str], chunks: Iterable[ColumnChunk], unit: str = "line"
) -> Iterator[Dataset]:
    """Batch the requested columns of chunks that have one column for each of `names`."""
    indices = select_columns(options, names)
    selected = ((lines, [columns[index] for index in indices]) for lines, columns in chunks)
    return make_batches(options, selected, unit)


def check_text_length(
    options: ReadOptions, source: str, line: int | None, length: int, unit: str = "line"
) -> None:
    """Reject a text that the tokenizer would reject, while its location is still known."""
    if length > (limit := options.limits.max_text_length):
        cause = f"a text of over {limit:,} characters exceeds the limit; split it"
        raise make_input_error(source, line, cause, unit)


def _convert_texts(
    options: ReadOptions, lines: Sequence[int], cells: list[Any], unit: str
) -> list[str]:
    """Return `cells` with None replaced by "". Reject any other value that is not a string."""
    if set(map(type, cells)) == {str}:
        return cells
    for line, cell in zip(lines, cells, strict=True):
        if not (cell is None or isinstance(cell, str)):
            cause = f"{format_value(cell)} is not a text"
            raise make_input_error(options.source, line, cause, unit)
    return [cell or "" for cell in cells]
