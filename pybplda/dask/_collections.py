"""Conversion of Dask's DataFrames, Series, Bags and Arrays to a stream per partition."""

import re
from collections.abc import Iterator
from typing import Any

import dask
import dask.array as da
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd

from pybplda.io import Stream

SLICE_ROWS = 10_000  # rows of a partition that are converted to Python strings at once

# The result of `str` for a list, tuple, set or NumPy array of strings, and for one of numbers.
_STRING_COLLECTION = re.compile(r"""[\[({](?:np\.str_\()?['"].*['"]\)?,?[\])}]""", re.DOTALL)
_NUMBER_COLLECTION = re.compile(r"[\[({](?:[-\d.,\s()]|np\.[a-z]+|True|False)*[\])}]|set\(\)")


def check_collection(collection: Any, name: str = "X") -> Any:
    """Return ``collection``, rechunked so that each partition holds complete rows."""
    if isinstance(collection, da.Array):
        return collection.rechunk({1: -1}) if collection.ndim == 2 else collection
    if not isinstance(collection, dd.DataFrame | dd.Series | db.Bag):
        raise TypeError(
            f"{name} must be a Dask DataFrame, Series, Bag or Array, "
            f"not {type(collection).__name__}."
        )
    return collection


def to_partition_streams(X: Any, y: Any, sample_weight: Any) -> list[Any]:
    """Return a delayed `Stream` for each partition."""
    X = check_collection(X)
    if isinstance(X, db.Bag) and y is None and sample_weight is None:
        return [dask.delayed(_create_row_stream)(partition) for partition in X.to_delayed()]
    collections = {"X": X}
    for name, value in (("y", y), ("sample_weight", sample_weight)):
        if isinstance(value, da.Array) and isinstance(X, da.Array) and value.shape[0] == X.shape[0]:
            value = value.rechunk({0: X.chunks[0]})
        if value is not None:
            collections[name] = check_collection(value, name)
    if all(isinstance(each, dd.DataFrame | dd.Series) for each in collections.values()):
        _check_partition_counts({name: each.npartitions for name, each in collections.items()})
        # In one expression the columns share each read and shuffle, and so their row order.
        streams = X.map_partitions(
            _create_batch_stream, y, sample_weight, meta=(None, object), enforce_metadata=False
        )
        return _list_partitions(streams, fuse_reads=len(collections) == 1)
    # An Array or Bag that was derived from a DataFrame may already have fused partitions.
    for fuse_reads in (False, True):
        columns = {name: _list_partitions(each, fuse_reads) for name, each in collections.items()}
        if len(set(map(len, columns.values()))) == 1:
            break
    _check_partition_counts({name: len(column) for name, column in columns.items()})
    return [
        dask.delayed(_create_batch_stream)(**dict(zip(columns, parts, strict=True)))
        for parts in zip(*columns.values(), strict=True)
    ]


def reject_stringified_lists(partition: Any, name: str) -> None:
    """Raise if Dask converted the lists in this partition of "X" or "y" to strings.

    They cannot be parsed back, since NumPy abbreviates long arrays. One list of strings is evidence
    enough among labels, but not among texts.
    """
    if isinstance(partition, pd.DataFrame):
        for index in np.flatnonzero([isinstance(x, pd.StringDtype) for x in partition.dtypes]):
            reject_stringified_lists(partition.iloc[:, index], name)
    if not isinstance(getattr(partition, "dtype", None), pd.StringDtype):
        return
    values = partition.dropna()
    is_bracketed = values.str.startswith(("[", "(", "{", "set()"))
    if name == "X" and not is_bracketed.all():
        return
    candidates = values[is_bracketed].unique().tolist()
    examples = list(filter(_STRING_COLLECTION.fullmatch, candidates))
    if name == "y" and is_bracketed.all() and all(map(_NUMBER_COLLECTION.fullmatch, candidates)):
        # Intervals such as "(0, 10]", as pandas.cut writes them, are classes.
        examples = [text for text in candidates if text[0] + text[-1] not in ("(]", "[)")]
    if examples:
        raise ValueError(
            f"{name} holds strings such as {examples[0][:40]!r}: Dask converts a column of lists "
            "to strings. Call dask.config.set({'dataframe.convert-string': False}) before creating "
            f"the DataFrame. If these strings are intended, pass {name}.astype(object)."
        )


def count_rows(partition: Any) -> int:
    return int(partition.shape[0]) if hasattr(partition, "shape") else len(partition)


def _check_partition_counts(counts: dict[str, int]) -> None:
    for name, count in counts.items():
        if count != counts["X"]:
            raise ValueError(f"X has {counts['X']:,} partitions, but {name} has {count:,}.")


def _list_partitions(collection: Any, fuse_reads: bool) -> list[Any]:
    """With ``fuse_reads``, Dask merges Parquet partitions by the size of the selected columns."""
    with dask.config.set({} if fuse_reads else {"optimization.tune.active": False}):
        partitions = collection.to_delayed()
    return list(partitions.ravel() if isinstance(partitions, np.ndarray) else partitions)


def _create_row_stream(rows: Any) -> Stream:
    return Stream.of_rows(list(rows))


def _create_batch_stream(X: Any, y: Any = None, sample_weight: Any = None) -> Stream:
    reject_stringified_lists(X, "X")
    reject_stringified_lists(y, "y")
    for name, values in (("y", y), ("sample_weight", sample_weight)):
        _check_row_order(X, values, name)
    return Stream.of_batches(_PartitionSlices(X, y, sample_weight))


def _check_row_order(X: Any, values: Any, name: str) -> None:
    """Raise if two pandas partitions have the same index values in different orders."""
    if not all(isinstance(each, pd.DataFrame | pd.Series) for each in (X, values)):
        return
    index, other = X.index, values.index
    if len(index) == len(other) and not index.equals(other) and index.isin(other).all():
        raise ValueError(
            f"A partition of X and that of {name} have their rows in different orders. Select "
            "both from one DataFrame, after any sampling or sorting."
        )


class _PartitionSlices:
    """A re-iterable of ``(X, y, sample_weight)`` slices of one partition."""

    def __init__(self, X: Any, y: Any, sample_weight: Any) -> None:
        self.parts = X.tocsr() if hasattr(X, "tocsr") else X, y, sample_weight
        sizes = [count_rows(part) for part in self.parts if part is not None]
        if len(set(sizes)) > 1:
            raise ValueError(
                f"A partition of X has {sizes[0]:,} rows, but that of y or sample_weight has "
                f"{next(size for size in sizes if size != sizes[0]):,}. Partition them alike."
            )

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for start in range(0, count_rows(self.parts[0]), SLICE_ROWS):
            rows = slice(start, start + SLICE_ROWS)
            yield tuple(p if p is None else getattr(p, "iloc", p)[rows] for p in self.parts)
