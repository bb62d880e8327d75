import gzip
from pathlib import Path

import numpy as np
import pyarrow
import pytest
from pyarrow import parquet

from pybplda.io import InputError, Stream, read


def test_parquet_yields_label_lists_and_several_targets(tmp_path, write_file):
    path = tmp_path / "a[1].parquet"
    columns = {"text": ["a", None], "tags": [["x", "y"], None], "p": [1, 2], "q": [0.5, None]}
    parquet.write_table(pyarrow.table(columns), path)
    assert read(path, target="tags").targets == [["x", "y"], []]
    compressed = read(
        write_file("b.parquet.gz", gzip.compress(path.read_bytes())), target=["p", "q"]
    )
    assert compressed.documents == ["a", ""]
    np.testing.assert_equal(compressed.targets, [[1, 0.5], [2, np.nan]])
    with pytest.raises(InputError, match="unreadable as Parquet"):
        read(write_file("c.parquet", path.read_bytes()[:-5]))


@pytest.mark.parametrize("is_dictionary", [False, True])
def test_parquet_strings_that_are_stored_as_bytes_are_texts_and_labels(tmp_path, is_dictionary):
    cells = pyarrow.array(["café".encode(), None])
    cells = cells.dictionary_encode() if is_dictionary else cells
    parquet.write_table(pyarrow.table([cells] * 3, ["text", "label", "id"]), tmp_path / "a.parquet")
    data = read(tmp_path / "a.parquet", target="label", keep="id")
    assert data.documents == ["café", ""]
    assert data.targets.tolist() == ["café", None]
    assert data.columns == {"id": ["café".encode(), None]}


def test_a_parquet_column_in_directory_names_matches_regardless_of_case(tmp_path):
    table = pyarrow.table({"text": ["a", "b"], "Label": ["x", "y"]})
    parquet.write_to_dataset(table, tmp_path, partition_cols=["Label"])
    assert read(tmp_path, target="label").targets.tolist() == ["x", "y"]


def write_part(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pyarrow.table({"text": [text]}), path)


def list_streamed_texts(path):
    return [text for batch in Stream(path) for text in batch.documents]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "names",
    [
        ["1.parquet", "2.pq", "3.PARQUET", "4.parq", "5", "10.parquet.gzip", "11.snappy"],
        ["000000_0", "000001_0"],
        ["_day=2/a.pq", "_day=10/a.pq"],
    ],
)
def test_every_part_of_a_table_is_read_in_natural_order(tmp_path, write_file, names):
    table = tmp_path / "table.parquet"
    for name in [*names, "_metadata", "._1.parquet", ".staging/1.parquet"]:
        write_part(table / name, name)
    for name, content in {"_SUCCESS": "{}", ".1.parquet.crc": "crc", "0": ""}.items():
        write_file(table / name, content)
    assert read(table).documents == names
    assert list_streamed_texts(table) == names
    assert list_streamed_texts(tmp_path / "**/*.parquet") == names


def test_a_pattern_skips_table_metadata(tmp_path):
    for name in ("10", "9", "_metadata"):
        write_part(tmp_path / name, name)
    assert list_streamed_texts(tmp_path / "*") == ["9", "10"]


@pytest.mark.parametrize("name", ["b.csv", "_b.parquet", ".b.parquet", "_temporary/b.parquet"])
def test_a_skipped_file_that_may_hold_rows_is_reported(tmp_path, write_file, name):
    write_part(tmp_path / "a.parquet", "a")
    write_file(name, "text\nb\n")
    with pytest.warns(UserWarning, match=f"Skipped .*{Path(name).name}"):
        assert read(tmp_path).documents == ["a"]


def test_a_truncated_part_without_an_extension_is_an_error(tmp_path, write_file):
    write_part(tmp_path / "0", "a")
    write_file("1", (tmp_path / "0").read_bytes()[:-5])
    with pytest.raises(InputError, match="unreadable as Parquet"):
        read(tmp_path)


def test_a_text_that_starts_with_the_magic_number_is_not_parquet(tmp_path, write_file):
    write_file("biology/1", "PAR1 is a receptor")
    assert read(tmp_path).format == "folder"
    with pytest.raises(InputError, match="no Parquet files"):
        read(tmp_path, format="parquet")
