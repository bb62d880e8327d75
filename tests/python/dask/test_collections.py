"""Conversion of Dask collections to streams, and prediction. These need no cluster."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import pybplda.dask
from pybplda import BPLDA
from pybplda.dask._collections import to_partition_streams

N_ROWS = 400


@pytest.fixture(autouse=True)
def use_synchronous_scheduler():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(scope="module")
def table_directory(tmp_path_factory):
    """The columns differ in size, so Dask fuses their partitions by different factors."""
    rows = np.arange(N_ROWS)
    table = pd.DataFrame({"text": [f"{row} " + f"w{row} " * 50 for row in rows], "label": rows})
    table = table.assign(weight=rows + 1.0, key=rows * 37 % 11)
    directory = tmp_path_factory.mktemp("table")
    dd.from_pandas(table, npartitions=8).to_parquet(directory)
    return directory


def read_batches(X, y=None, sample_weight=None):
    streams = dask.compute(*to_partition_streams(X, y, sample_weight))
    return [batch for stream in streams for batch in stream]


def make_frame(texts, labels):
    return dd.from_pandas(pd.DataFrame({"text": texts, "label": labels}), npartitions=2)


@pytest.mark.parametrize("filesystem", ["fsspec", "arrow"])
@pytest.mark.parametrize(
    "select_rows",
    [
        lambda table: table,
        lambda table: table[table.label >= 100],
        lambda table: table.shuffle("key", ignore_index=True),
        lambda table: table.set_index("key"),
        lambda table: table.sample(frac=0.5),
        lambda table: table.repartition(npartitions=3),
    ],
    ids=["all", "filter", "shuffle", "set_index", "sample", "repartition"],
)
def test_columns_of_one_parquet_table_stay_aligned(table_directory, filesystem, select_rows):
    table = select_rows(dd.read_parquet(table_directory, filesystem=filesystem))
    batches = read_batches(table.text, table.label, table.weight)
    assert sum(map(len, batches)) == len(table.compute())
    for batch in batches:
        rows = [int(text.split()[0]) for text in batch.documents]
        assert rows == batch.targets.tolist() == (batch.weights - 1).tolist()


def test_columns_of_separate_reads_stay_aligned(table_directory):
    texts = dd.read_parquet(table_directory, columns=["text"]).text
    batches = read_batches(texts, dd.read_parquet(table_directory).label)
    rows = [int(text.split()[0]) for batch in batches for text in batch.documents]
    assert rows == [label for batch in batches for label in batch.targets] == list(range(N_ROWS))


def test_rows_in_different_orders_are_rejected():
    frame = make_frame(["a b"] * 20, range(20))
    with pytest.raises(ValueError, match="different orders"):
        read_batches(frame.text, frame.label.sample(frac=1, random_state=0))


@pytest.mark.parametrize("make_row", [list, tuple, set, np.array, lambda row: list(np.array(row))])
def test_stringified_lists_are_rejected_with_the_fix(make_row):
    texts = ["a b"] * 4
    strings, numbers = (
        [make_row(x), None, make_row([]), make_row(x)] for x in (["a", "b"], [1, 2])
    )
    model = BPLDA(2, max_iter=1).fit(texts)
    for labels in (strings, numbers):
        frame = make_frame(texts, labels)
        with pytest.raises(ValueError, match=r"y holds strings.*dataframe\.convert-string"):
            read_batches(frame.text, frame.label)
    frame = make_frame(strings, range(4))
    with pytest.raises(ValueError, match="X holds strings"):
        read_batches(frame[["text"]])
    with pytest.raises(ValueError, match="X holds strings"):
        pybplda.dask.transform(model, frame.text).compute()


def test_the_fixes_in_the_error_message_work():
    with dask.config.set({"dataframe.convert-string": False}):
        frame = make_frame([["a", "b"]] * 4, [["x"]] * 4)
    batch = read_batches(frame.text, frame.label)[0]
    assert (batch.documents.iloc[0], batch.targets.iloc[0]) == (["a", "b"], ["x"])
    frame = make_frame(["a b"] * 4, ["[0, 9]"] * 4)
    assert read_batches(frame.text, frame.label.astype(object))[0].targets.iloc[0] == "[0, 9]"


def test_list_columns_of_a_parquet_table_stay_lists(tmp_path):
    pd.DataFrame({"text": [["a", "b"]] * 4, "label": [["x"]] * 4}).to_parquet(
        tmp_path / "t.parquet"
    )
    table = dd.read_parquet(tmp_path / "t.parquet")
    (batch,) = read_batches(table.text, table.label)
    assert (list(batch.documents.iloc[0]), list(batch.targets.iloc[0])) == (["a", "b"], ["x"])


def test_bracketed_texts_and_intervals_are_accepted():
    frame = make_frame(["['a', 'b']", "plain text", "[deleted]", "[removed]"], ["(0, 9]"] * 4)
    assert len(read_batches(frame.text, frame.label)) == 2


@pytest.mark.parametrize("container", ["pandas", "polars"])
def test_transform_ignores_set_output(corpus, container):
    model = BPLDA(3, max_iter=1, random_state=0).fit(corpus.texts)
    expected = model.transform(corpus.texts)
    model.set_output(transform=container)
    texts = dd.from_pandas(pd.Series(corpus.texts, range(5, 305)), npartitions=3)
    result = pybplda.dask.transform(model, texts).compute()
    assert list(result.columns) == list(model.get_feature_names_out())
    assert list(result.index) == list(range(5, 305))
    np.testing.assert_array_equal(result, expected)
    np.testing.assert_array_equal(pybplda.dask.transform(model, texts.to_bag()).compute(), expected)
