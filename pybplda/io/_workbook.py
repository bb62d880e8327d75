"""Excel workbooks: select a sheet, and convert its cells to the fields of a CSV export."""

import datetime
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
lazy import zipfile

lazy import python_calamine

from pybplda._utils.formatting import format_list

from ._batching import make_batches
from ._columns import match_names, select_columns
from ._csv_records import RecordChunk
from ._dataset import Dataset
from ._errors import InputError, make_input_error
from ._header import MAX_HEADER_LINE, HeaderCandidate, find_header
from ._options import ReadOptions
from ._source import open_binary
from ._table import iter_table_chunks

_CHUNK_ROWS = 1000  # rows converted to strings at a time
_SCAN_BLOCK_SIZE = 2**20  # bytes of XML searched at a time
_MAX_EXACT_INTEGER = 2**53
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # of .xls files, and of encrypted workbooks
# The column and the row of a cell element that has content.
_CELL_REFERENCE = re.compile(rb""" r=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>]*+(?<!/)>""")


def read_workbook(options: ReadOptions) -> Iterator[Dataset]:
    """Read one sheet, which is loaded entirely."""
    with open_binary(options.path) as stream:
        content = stream.read(options.limits.max_workbook_size + 1)
    with _convert_errors(options):
        _check_archive(options, content)
        with python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            sheet = _select_sheet(options, workbook)
            rows, merged_ranges = _load_rows(sheet), sheet.merged_cell_ranges
    del content, sheet
    chunks = iter_table_chunks(options, _iter_records(options, rows, merged_ranges), "row")
    yield from make_batches(options, chunks, "row")


@contextmanager
def _convert_errors(options: ReadOptions) -> Iterator[None]:
    """Raise InputError for whatever zipfile or calamine raises on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        error_types = (
            *(python_calamine.CalamineError, zipfile.BadZipFile, zlib.error),
            *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
        )
        # A Rust panic has a type that cannot be imported, and that is not an Exception.
        if not (isinstance(error, error_types) or type(error).__name__ == "PanicException"):
            raise
        cause = f"this is not an .xlsx workbook, or it is damaged: {error}"
        raise make_input_error(options.source, None, cause) from None


def _check_archive(options: ReadOptions, content: bytes) -> None:
    """Verify the checksums and the limits. Calamine aborts the process if an allocation fails."""
    if content.startswith(_OLE_SIGNATURE):
        cause = "this workbook is encrypted or in the .xls format; save it as plain .xlsx"
        raise make_input_error(options.source, None, cause)
    max_size, max_cells = options.limits.max_workbook_size, options.limits.max_sheet_cells
    size_cause = f"this workbook exceeds the limit of {max_size:,} bytes of XML; save it as CSV"
    if len(content) > max_size:
        raise make_input_error(options.source, None, size_cause)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if not any(part.filename.lower().endswith("workbook.xml") for part in parts):
            raise ValueError("the archive has no workbook.xml")
        if sum(part.file_size for part in parts) > max_size:
            raise make_input_error(options.source, None, size_cause)
        for part in parts:
            with archive.open(part) as stream:
                row_count, column_count = _measure_cell_range(stream)
            if row_count * column_count > max_cells:
                cause = (
                    f"a sheet spans {row_count:,} rows and {column_count:,} columns, above the "
                    f"limit of {max_cells:,} cells; delete distant cells, or save it as CSV"
                )
                raise make_input_error(options.source, None, cause)


def _measure_cell_range(stream: Any) -> tuple[int, int]:
    """Return the last row and column with content. A sheet's declared dimension may be wrong."""
    letters: set[bytes] = set()
    row_count, tail = 0, b""
    while block := stream.read(_SCAN_BLOCK_SIZE):
        if references := _CELL_REFERENCE.findall(tail + block):
            columns, rows = zip(*references, strict=True)
            letters.update(columns)
            row_count = max(row_count, *map(int, set(rows)))
        tail = block[max(block.rfind(b"<"), 0) :]
    return row_count, max(map(_parse_column_letters, letters), default=0)


def _parse_column_letters(letters: bytes) -> int:
    digits = (letter - ord("A") + 1 for letter in reversed(letters.upper()))
    return sum(digit * 26**position for position, digit in enumerate(digits))


def _select_sheet(options: ReadOptions, workbook: Any) -> Any:
    """Return the named sheet, or else the only visible one that has content or has the columns."""

    def load_sheet(name: str) -> Any:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)

    def make_error(cause: str, names: list[str]) -> InputError:
        cause += f"; set sheet to one of {format_list(list(map(repr, names)))}"
        return make_input_error(options.source, None, cause, parameter="sheet")

    worksheet_type = python_calamine.SheetTypeEnum.WorkSheet
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == worksheet_type]
    names = [sheet.name for sheet in sheets]
    if not names:
        raise make_input_error(options.source, None, "this workbook has no worksheet")
    if options.sheet is not None:
        if len(indices := match_names(names, [options.sheet])[0]) != 1:
            raise make_error(f"no sheet is named {options.sheet!r}", names)
        return load_sheet(names[indices[0]])
    visible = python_calamine.SheetVisibleEnum.Visible
    names = [sheet.name for sheet in sheets if sheet.visible == visible] or names
    if len(names) == 1:
        return load_sheet(names[0])
    nonempty, matching, selected = [], [], None
    for name in names:  # At most two sheets are in memory at a time.
        sheet = load_sheet(name)
        if sheet.start is not None:
            nonempty.append(name)
            if _has_columns(options, sheet):
                matching.append(name)
                selected = sheet
    if len(matching) == 1:
        return selected
    if len(nonempty) <= 1:
        return load_sheet((nonempty or names)[0])
    if matching:
        raise make_error("several sheets have the columns to read", matching)
    raise make_error("cannot identify the sheet by its column names", nonempty)


def _has_columns(options: ReadOptions, sheet: Any) -> bool:
    """Return whether `sheet` has a header with the requested columns, and a row below it."""
    rows = _load_rows(sheet, sheet.start[0] + (options.skip_rows or 0) + MAX_HEADER_LINE + 1)
    header = _find_header(options, rows) if options.header else None
    if header is None or header.lacks_columns or header.line == len(rows):
        return False
    names = list(map(_format_cell, rows[header.line - 1]))
    try:
        select_columns(options, list(dict.fromkeys(names)))
    except InputError:
        return False
    return True


def _load_rows(sheet: Any, row_count: int | None = None) -> list[list[Any]]:
    """Return the cells from A1 on. An error cell, such as #N/A, is empty."""
    return sheet.to_python(skip_empty_area=False, nrows=row_count)


def _fill_merged_cells(rows: list[list[Any]], ranges: list[Any], header_row: int) -> None:
    """Copy a cell that spans several rows into each of them, as for the label of a group.

    The rows that a cell of the header spans are part of the header, and are cleared instead.
    """
    for (first_row, column), (last_row, _) in ranges:
        for row in rows[first_row + 1 : last_row + 1]:
            if first_row == header_row:
                row[:] = [""] * len(row)
            elif first_row > header_row and column < len(row):
                row[column] = rows[first_row][column]


def _find_first_row(rows: list[list[Any]], start: int) -> int:
    """Return the index of the first nonempty row from `start` on, or the number of rows."""
    indices = range(start, len(rows))
    return next((index for index in indices if rows[index].count("") < len(rows[index])), len(rows))


def _find_header(options: ReadOptions, rows: list[list[Any]]) -> HeaderCandidate | None:
    """Search the leading rows and, if they lack the columns, those after ``skip_rows``."""
    for skipped_count in dict.fromkeys((0, options.skip_rows or 0)):
        start = _find_first_row(rows, skipped_count)
        records = [list(map(_format_cell, row)) for row in rows[start : start + MAX_HEADER_LINE]]
        for record in records:  # so that a title has fewer fields than the table
            while record and not record[-1]:
                record.pop()
        header = find_header(options, enumerate(records, start + 1))
        if header and not header.lacks_columns:
            break
    return header


def _iter_records(
    options: ReadOptions, rows: list[list[Any]], merged_ranges: list[Any]
) -> Iterator[RecordChunk]:
    """Yield the records from the header on, without the empty columns left of the table."""
    if not options.header:
        first_row = _find_first_row(rows, options.skip_rows or 0)
    elif header := _find_header(options, rows):
        first_row = header.line - 1
    else:
        return
    if first_row == len(rows):
        return
    _fill_merged_cells(rows, merged_ranges, first_row if options.header else -1)
    first_column = next(
        column
        for column in range(len(rows[0]))
        if any(rows[index][column] != "" for index in range(first_row, len(rows)))
    )
    for start in range(first_row, len(rows), _CHUNK_ROWS):
        chunk = rows[start : start + _CHUNK_ROWS]
        records = [list(map(_format_cell, row[first_column:])) for row in chunk]
        yield range(start + 1, start + 1 + len(records)), records


def _format_cell(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) <= _MAX_EXACT_INTEGER:
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
