import pytest

from pybplda.io import Stream, read, read_batches
from pybplda.io._row_filter import RowFilter


@pytest.mark.parametrize("totals", [",Total,36", "Total,,36", ",Gesamt,36"])
def test_a_row_of_totals_is_not_trained_on(write_file, totals):
    rows = "".join(f"{i},fine,{i}\n" for i in range(9))
    path = write_file("a.csv", f"id,text,stars\n{rows}{totals}\n")
    with pytest.warns(UserWarning, match="a.csv: Skipped line 11, a row of totals"):
        assert read(path, target="stars").targets.tolist() == list(range(9))
    for size in (3, 4):
        stream = Stream(path, target="stars", target_type="numbers", batch_size=size)
        with pytest.warns(UserWarning, match="line 11"):
            assert [x for batch in stream for x in batch.targets] == list(range(9))
    assert len(read(path)) == len(read(path, target="stars", target_type="raw")) == 10


@pytest.mark.parametrize("batch_size", [1, 4, 100])
def test_empty_documents_are_dropped_before_the_totals_row_is_detected(write_file, batch_size):
    path = write_file("a.csv", "text,y\n" + "fine,1\n ,2\n" * 6 + "Gesamt,6\n,3\n")
    row_filter = RowFilter()
    batches = row_filter.filter_batches(read_batches(path, target="y", batch_size=batch_size))
    assert [text for batch in batches for text in batch.documents] == ["fine"] * 6
    assert (row_filter.empty_count, row_filter.totals_line) == (7, 14)
    assert row_filter.format_empty_lines() == "3, 5, 7, 9, 11 and 2 more"


@pytest.mark.parametrize("batch_size", [1, 4, 100])
@pytest.mark.parametrize(
    "summary", ["Average,4.2", "Mittelwert,4.2", ",4.2", "Total,42\nAverage rating:,4.2\nMax,5"]
)
def test_summary_rows_are_dropped_at_any_batch_size(write_file, summary, batch_size):
    path = write_file("a.csv", "text,y\n" + "fine,4\n" * 8 + "good,5\n" * 2 + summary)
    row_filter = RowFilter(drop_empty=False)
    batches = row_filter.filter_batches(read_batches(path, target="y", batch_size=batch_size))
    assert [text for batch in batches for text in batch.documents] == ["fine"] * 8 + ["good"] * 2
    assert (row_filter.totals_line, row_filter.totals_count) == (12, len(summary.splitlines()))


@pytest.mark.parametrize("row", ["Average,3", "Total garbage,1", "Mean staff,2", "okay,2.5"])
def test_a_short_last_review_is_not_a_summary(write_file, row):
    path = write_file("a.csv", "text,y\n" + "poor,1\ngood,5\n" * 5 + row)
    assert len(read(path, target="y")) == 11
