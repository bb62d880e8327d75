"""Excel workbooks: layouts, cell types, the choice of sheet, and damaged files."""

import datetime
import io
import random
import zipfile
from contextlib import suppress

import pytest
import xlsxwriter

from pybplda.io import InputError, Stream, read
from pybplda.io._options import ReadLimits

TABLE = [["stars", "remark"], [5, "fine"], [1, "poor"]]


def make_workbook(sheets, origin=(0, 0), edit=None):
    """Return the bytes of a workbook. `edit` is applied to the last sheet."""
    buffer = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(buffer, options) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(origin[0] + index, origin[1], row)
        if edit:
            edit(sheet)
    return buffer.getvalue()


@pytest.mark.parametrize("origin", [(2, 0), (3, 2), (50, 1)])
def test_titles_margins_and_totals_are_skipped(write_file, origin):
    def add_title(sheet):
        sheet.merge_range(origin[0] - 2, origin[1], origin[0] - 1, origin[1] + 1, "Our poll")

    content = make_workbook({"a": [*TABLE, [], [6, "Total"]]}, origin, add_title)
    with pytest.warns(UserWarning, match="totals"):
        data = read(write_file("a.xlsx", content), target="stars", target_type="labels")
    assert (data.documents, list(data.targets)) == (["fine", "poor"], ["5", "1"])
    assert (list(data.lines), data.unit) == ([origin[0] + 2, origin[0] + 3], "row")


@pytest.mark.parametrize(
    "summary",
    [
        [[4.2, "Average"]],
        [[], [3, "Average"]],
        [["Count", 2]],
        [[], [6, 2]],
        [[6, "Total"], [3, "Mean"]],
    ],
)
def test_summary_rows_are_skipped(write_file, summary):
    path = write_file("a.xlsx", make_workbook({"a": TABLE + summary}))
    with pytest.warns(UserWarning, match="of totals"):
        assert read(path, target="stars").documents == ["fine", "poor"]


def test_cells_are_read_as_strings(write_file):
    cells = [5.0, 2.5, True, datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 1, 9, 30)]
    rows = [["id", "text"], *enumerate([*cells, "a\r\nb", "007", ""])]
    content = make_workbook(
        {"a": rows}, edit=lambda s: s.write_formula(8, 1, "=NA()", None, "#N/A")
    )
    expected = ["5", "2.5", "TRUE", "2024-03-01", "2024-03-01 09:30:00", "a\r\nb", "007", ""]
    assert read(write_file("a.xlsx", content)).documents == expected


def test_a_label_merged_over_rows_applies_to_each(write_file):
    rows = [["y", "text"], [None, "a"], [None, "b"], ["down", "c"]]
    content = make_workbook({"a": rows}, edit=lambda sheet: sheet.merge_range("A2:A3", "up"))
    assert list(read(write_file("a.xlsx", content), target="y").targets) == ["up", "up", "down"]


def test_a_header_merged_over_two_rows_is_one_header(write_file):
    def add_header(sheet):
        sheet.merge_range("A1:A2", "text")
        sheet.merge_range("B1:C1", "scores")

    content = make_workbook({"a": [[], [None, "x", "y"], ["fine", 1, 2]]}, edit=add_header)
    assert read(write_file("a.xlsx", content)).documents == ["fine"]


def test_the_sheet_with_the_columns_is_selected(write_file):
    sheets = {"Cover": [["Poll"], ["By us"]], "Empty": [], "Data": TABLE, "Old": TABLE[:2]}
    path = write_file("a.xlsx", make_workbook(sheets, edit=lambda sheet: sheet.hide()))
    assert read(path, target="stars").documents == ["fine", "poor"]
    path = write_file("a.xlsx", make_workbook(sheets))
    with pytest.raises(InputError, match=r"several sheets .*'Data', 'Old'") as caught:
        read(path, target="stars")
    assert caught.value.parameter == "sheet"
    assert [batch.documents for batch in Stream(path, target="stars", sheet="old")] == [["fine"]]
    with pytest.raises(InputError, match="no sheet is named 'New'"):
        read(path, sheet="New")
    with pytest.raises(InputError, match="no documents"):
        read(path, sheet="Empty")


def test_a_sheet_without_a_header_is_numbered_from_its_first_column(write_file):
    path = write_file("a.xlsx", make_workbook({"a": TABLE}, (1, 2)))
    assert read(path, header=False, skip_rows=2, target="1").documents == ["fine", "poor"]


def test_an_oversized_workbook_is_rejected_before_it_is_loaded(write_file):
    content = make_workbook({"a": TABLE}, edit=lambda sheet: sheet.write("XFD1048576", "x"))
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        read(write_file("a.xlsx", content))
    content = make_workbook({"a": [["text"], ["a" * 30_000]]})
    with pytest.raises(InputError, match="limit of 20,000 bytes"):
        read(write_file("a.xlsx", content), _limits=ReadLimits(max_workbook_size=20_000))


def test_a_damaged_workbook_is_an_input_error(write_file):
    content = make_workbook({"a": TABLE})
    for damaged in (b"", b"text\na\n", content[:-40], b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(InputError, match="workbook"):
            read(write_file("a.xlsx", damaged))
    rng = random.Random(0)
    for _ in range(100):
        damaged = bytearray(content)
        damaged[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        with suppress(InputError):
            assert read(write_file("a.xlsx", damaged), target="stars").documents == ["fine", "poor"]


def test_truncated_xml_is_an_input_error(write_file):
    buffer = io.BytesIO()
    source = zipfile.ZipFile(io.BytesIO(make_workbook({"a": TABLE})))
    with source, zipfile.ZipFile(buffer, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).partition(b'<row r="3"')[0])
    with pytest.raises(InputError, match="damaged"):
        read(write_file("a.xlsx", buffer.getvalue()), target="stars")
