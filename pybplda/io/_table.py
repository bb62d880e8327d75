"""The logic that CSV, TSV and workbooks share: from records of strings to the selected columns."""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from pybplda._utils.formatting import format_count, parse_number

from ._batching import ColumnChunk
from ._columns import match_names, select_columns
from ._csv_records import RecordChunk
from ._errors import InputError, make_input_error
from ._header import count_caption_rows, count_format_header_rows
from ._options import ReadOptions

# The leading rows that are inspected for extra header rows end at either limit.
_MAX_SAMPLE_ROWS = 200
_MAX_SAMPLE_LENGTH = 2**18  # characters


def iter_table_chunks(
    options: ReadOptions, chunks: Iterator[RecordChunk], unit: str = "line"
) -> Iterator[ColumnChunk]:
    """Yield the columns of `select_columns`. `chunks` starts at the header, if there is one."""
    lines, records, chunks = _read_sample(chunks)
    if not records:
        next(chunks, None)  # raises the error that ended the sample, if any
        return
    header_line, names = lines[0], records[0] if options.header else _make_numbered_names(records)
    groups = _select_column_groups(options, names)
    if options.header:
        skipped_count = _count_skipped_rows(options, lines, records, groups, unit)
        chunks = _skip_records(chunks, 1 + skipped_count)
    indices = list(chain.from_iterable(groups))
    target = len(groups) - len(options.keep) - 1  # the only group that may have several columns
    for chunk in chunks:
        numbers, columns = _extract_columns(options, chunk, names, indices)
        if len(indices) > len(groups):
            repeated = slice(target, target + len(groups[target]))
            columns[repeated] = [_merge_labels(options, columns[repeated], header_line, unit)]
        yield numbers, columns


def _read_sample(
    chunks: Iterator[RecordChunk],
) -> tuple[list[int], list[list[str]], Iterator[RecordChunk]]:
    """Return the leading lines and records, and all chunks. An error is raised in file order."""
    sample: list[RecordChunk] = []
    lines: list[int] = []
    records: list[list[str]] = []
    length = 0
    try:
        for chunk in chunks:
            sample.append(chunk)
            for line, record in zip(*chunk, strict=True):
                lines.append(line)
                records.append(record)
                length += sum(map(len, record))
                if len(records) == _MAX_SAMPLE_ROWS or length > _MAX_SAMPLE_LENGTH:
                    return lines, records, chain(sample, chunks)
    except InputError as error:
        return lines, records, _raise_after_chunks(sample, error)
    return lines, records, iter(sample)


def _raise_after_chunks(chunks: list[RecordChunk], error: InputError) -> Iterator[RecordChunk]:
    yield from chunks
    raise error


def _make_numbered_names(records: Sequence[list[str]]) -> list[str]:
    return [str(number) for number in range(1, len(records[0]) + 1)]


def _select_column_groups(options: ReadOptions, names: list[str]) -> list[list[int]]:
    """Apply `select_columns`, except that a single target selects every column with its name."""
    repeated = match_names(names, options.targets)[0] if len(options.targets) == 1 else []
    unique_names = ["" if index in repeated[1:] else name for index, name in enumerate(names)]
    groups = [[index] for index in select_columns(options, unique_names)]
    if repeated:
        groups[-len(options.keep) - 1] = repeated
    return groups


def _count_skipped_rows(
    options: ReadOptions,
    lines: list[int],
    records: list[list[str]],
    groups: list[list[int]],
    unit: str,
) -> int:
    """Return the number of rows to skip below the header, which is the first of `records`."""
    names, *rows = records
    title_count = lines[0] - 1
    if options.skip_rows is not None:
        return max(options.skip_rows - title_count, 0)
    if row_count := count_format_header_rows(rows):
        return row_count
    keep_start = len(groups) - len(options.keep)
    text_count = keep_start - len(options.targets)
    target_indices = [group[0] for group in groups[text_count:keep_start]]
    # A row without text, such as a row of units, is an empty document, which the commands skip.
    positions = [
        position
        for position, row in enumerate(rows, 1)
        if len(row) == len(names)
        and row != names
        and any(row[index].strip() for (index,) in groups[:text_count])
    ]
    if row_count := count_caption_rows(names, [records[i] for i in positions], target_indices):
        first, last = positions[0], positions[row_count - 1]
        subject = (
            "this row looks" if first == last else f"{unit}s {lines[first]} to {lines[last]} look"
        )
        cause = (
            f"{subject} like part of the header, not like data; set skip_rows to "
            f"{title_count + last} to skip to the data, or to 0 to read every row"
        )
        raise make_input_error(options.source, lines[first], cause, unit, parameter="skip_rows")
    return 0


def _skip_records(chunks: Iterator[RecordChunk], count: int) -> Iterator[RecordChunk]:
    for lines, records in chunks:
        if count < len(records):
            yield lines[count:], records[count:]
            break
        count -= len(records)
    yield from chunks


def _extract_columns(
    options: ReadOptions, chunk: RecordChunk, names: list[str], indices: Sequence[int]
) -> tuple[Sequence[int], list[list[Any]]]:
    """Check that each record has one field per name, and return the columns at `indices`.

    A blank record or a repeated header is skipped, unless the table has one column.
    """
    lines, records = chunk
    width = len(names)
    header = names if options.header and width > 1 else None
    if set(map(len, records)) == {width} and not (header and header in records):
        columns = [list(map(itemgetter(index), records)) for index in indices]
        # A column without a blank field proves that no record is blank.
        if any(all(column) and not any(map(str.isspace, column)) for column in columns):
            return lines, columns
    kept_lines, kept_records = [], []
    for line, record in zip(lines, records, strict=True):
        is_blank = not any(map(str.strip, record))
        if not is_blank and len(record) != width:
            reference = "header" if options.header else "first row"
            cause = (
                f"{format_count(len(record), 'field')} where the {reference} has {width:,}; check "
                f"the {reference} and the separator, and quote any text that contains the separator"
            )
            raise make_input_error(options.source, line, cause)
        if width == 1 or not (is_blank or record == header):
            kept_lines.append(line)
            kept_records.append([""] if is_blank else record)
    columns = [list(map(itemgetter(index), kept_records)) for index in indices]
    return lines if len(kept_lines) == len(lines) else kept_lines, columns


def _merge_labels(
    options: ReadOptions, columns: Sequence[list[str]], header_line: int, unit: str
) -> list[str | list[str]]:
    """Return each row's distinct labels in `columns`, as a list if there are several."""
    cells: list[str | list[str]] = []
    for row in zip(*columns, strict=True):
        labels = list(dict.fromkeys(filter(None, map(str.strip, row))))
        if len(labels) > 1 and None not in map(parse_number, labels):
            cause = (
                f"several columns are named {options.targets[0]!r} and hold different numbers; "
                "give them distinct names"
            )
            raise make_input_error(options.source, header_line, cause, unit, parameter="target")
        cells.append(labels if len(labels) > 1 else "".join(labels))
    return cells
