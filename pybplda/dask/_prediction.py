"""Lazy application of a `TopicModel` method to each partition."""

from collections.abc import Iterable
from typing import Any

import dask
import dask.array as da
import dask.bag as db
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pybplda._data.documents import Counts
from pybplda.dask._collections import check_collection, count_rows, reject_stringified_lists


def map_model(method: Any, n_jobs: int | None, X: Any, columns: Iterable[Any]) -> Any:
    """Apply the bound ``method`` to ``X``. ``columns`` labels a two-dimensional result."""
    X = check_collection(X)
    function = _PartitionFunction(method, n_jobs)
    empty, shared = function.empty_result, dask.delayed(function, pure=False, traverse=False)
    if isinstance(X, db.Bag):
        return X.map_partitions(_apply_to_bag, shared)
    if not isinstance(X, da.Array):
        meta = _to_pandas(empty, X._meta.index, columns)
        return X.map_partitions(_apply_to_frame, shared, list(columns), meta=meta)
    shapes = [(n_rows, *empty.shape[1:]) for n_rows in X.chunks[0]]
    blocks = zip(X.to_delayed().ravel(), shapes, strict=True)
    return da.concatenate([da.from_delayed(shared(x), shape, meta=empty) for x, shape in blocks])


class _PartitionFunction:
    """Calls ``method`` on a partition, which may be empty, and returns an array."""

    def __init__(self, method: Any, n_jobs: int | None) -> None:
        self.method, self.n_jobs = method, n_jobs
        empty_document = Counts(csr_array((1, method.__self__.n_words)))
        self.empty_result = _to_array(method(empty_document))[:0]

    def __call__(self, X: Any) -> np.ndarray:
        return _to_array(self.method(X, self.n_jobs)) if count_rows(X) else self.empty_result


def _to_array(result: Any) -> np.ndarray:
    """Convert a list of label lists to an object array."""
    return result if isinstance(result, np.ndarray) else np.fromiter(result, object, len(result))


def _apply_to_bag(items: Any, function: _PartitionFunction) -> list[Any]:
    return function(list(items)).tolist()


def _apply_to_frame(frame: Any, function: _PartitionFunction, columns: list[Any]) -> Any:
    reject_stringified_lists(frame, "X")
    return _to_pandas(function(frame), frame.index, columns)


def _to_pandas(values: np.ndarray, index: Any, columns: Iterable[Any]) -> Any:
    if values.ndim == 1:
        return pd.Series(values, index, values.dtype, "prediction")
    return pd.DataFrame(values, index, list(columns))
