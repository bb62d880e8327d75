"""Conversion of NumPy, pandas, Polars and Arrow containers to plain arrays, with their nulls.

``numpy.asarray`` drops masks, converts nullable integers to floats, and replaces the nulls of an
Arrow dictionary column with one of its values.
"""

import sys
from typing import Any

import numpy as np
lazy import narwhals.stable.v2 as nw
lazy from scipy.sparse import csc_matrix


def to_array(values: Any) -> np.ndarray:
    """Return ``values`` as a base-class array, without a copy if it is one.

    A null becomes NaN among floats. Any other type with a null becomes objects, with None for it.
    """
    if type(values) is not np.ndarray and hasattr(values, "__array__"):
        if isinstance(values, np.ndarray):
            if np.ma.is_masked(values):
                return _insert_nulls(to_array(values.data), np.ma.getmaskarray(values))
        elif not _has_numpy_dtypes(values):
            wrapped = _wrap_container(normalize_container(values))
            if isinstance(wrapped, nw.Series):
                return _convert_column(wrapped)
            if isinstance(wrapped, nw.DataFrame) and wrapped.columns:
                return np.stack(list(map(_convert_column, wrapped.iter_columns())), axis=1)
    array = np.asarray(values)
    return _convert_strings(array) if array.dtype.kind == "T" else array


def list_table_columns(X: Any) -> list[Any] | None:
    """Return the column names of a DataFrame or an Arrow table, or None for any other ``X``."""
    if len(getattr(X, "shape", ())) != 2:
        return None
    names = getattr(X, "column_names" if hasattr(X, "num_columns") else "columns", None)
    return None if names is None else list(names)


def is_sparse_frame(values: Any) -> bool:
    """Return whether ``values`` is a numeric pandas DataFrame with a sparse column."""
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(values, pandas.DataFrame):
        return False
    dtypes = values.dtypes.tolist()
    is_numeric = all(dtype.kind in "biuf" for dtype in dtypes)
    return is_numeric and any(isinstance(dtype, pandas.SparseDtype) for dtype in dtypes)


def convert_sparse_frame(frame: Any) -> Any:
    """Return a CSC matrix, in memory proportional to the number of nonzero values.

    A fill value of NaN counts as zero, because ``DataFrame.sparse.from_spmatrix`` sets it for
    floats. ``DataFrame.sparse.to_coo`` rejects that fill value, and dense columns.
    """
    rows, values = [], []
    for _, column in frame.items():
        array = column.array
        if hasattr(array, "sp_index") and not np.nan_to_num(array.fill_value):
            rows.append(array.sp_index.indices)
            values.append(array.sp_values)
        else:
            dense = column.to_numpy(np.float64, na_value=np.nan)
            rows.append(np.flatnonzero(dense))
            values.append(dense[rows[-1]])
    offsets = np.r_[0, np.cumsum(list(map(len, rows)))]
    return csc_matrix((np.concatenate(values), np.concatenate(rows), offsets), shape=frame.shape)


def _has_numpy_dtypes(values: Any) -> bool:
    dtypes = [values.dtype] if hasattr(values, "dtype") else getattr(values, "dtypes", [None])
    return all(isinstance(dtype, np.dtype) for dtype in dtypes)


def normalize_container(values: Any) -> Any:
    """Convert the Arrow and pandas types that Narwhals and scikit-learn do not recognize."""
    if arrow := sys.modules.get("pyarrow"):
        if isinstance(values, arrow.Array):
            return arrow.chunked_array([values])
        if isinstance(values, arrow.RecordBatch):
            return arrow.table(values)
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(values, pandas.Index | pandas.api.extensions.ExtensionArray):
        return pandas.Series(values)
    return values


def _wrap_container(values: Any) -> Any:
    """Return a Narwhals Series or DataFrame, or else ``values``."""
    if nw.dependencies.is_pandas_dataframe(values):  # Narwhals rejects duplicate column names
        values = values.set_axis(range(values.shape[1]), axis=1)
    return nw.from_native(values, eager_only=True, allow_series=True, pass_through=True)


def _convert_column(column: Any) -> np.ndarray:
    """Convert a Narwhals Series."""
    dtype, is_null = column.dtype, column.is_null().to_numpy()
    if dtype.is_float() or dtype == nw.Array:
        return column.to_numpy()
    # The dictionary of an Arrow column may hold a null that no row refers to.
    is_dictionary = dtype == nw.Categorical and column.implementation.is_pyarrow()
    if not (is_null.any() or is_dictionary or dtype == nw.List):
        return column.to_numpy()
    objects = np.fromiter(column.to_list(), object, len(column))
    objects[is_null] = None
    return objects


def _convert_strings(array: np.ndarray) -> np.ndarray:
    """Convert a ``StringDType`` array, whose ``na_object`` may be any object, to objects."""
    if not hasattr(array.dtype, "na_object"):
        return array.astype(object)
    return array.astype(np.dtypes.StringDType(na_object=None)).astype(object)


def _insert_nulls(array: np.ndarray, is_null: np.ndarray) -> np.ndarray:
    is_float = array.dtype.kind == "f"
    result = array.copy() if is_float else array.astype(object)
    result[is_null] = np.nan if is_float else None
    return result
