"""Conversion of the ``X`` argument to texts, token lists or a count matrix."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
lazy from scipy.sparse import csr_matrix, issparse
lazy from sklearn.utils import check_array

from pybplda import _core
from pybplda._data.containers import (
    convert_sparse_frame,
    is_sparse_frame,
    list_table_columns,
    normalize_container,
    to_array,
)
from pybplda._utils.text_columns import join_text_columns
from pybplda._utils.validation import MAX_WEIGHTS
lazy from pybplda.io import Stream
lazy from pybplda.io._columns import match_names

TOKEN_SEPARATOR = "\0"


@dataclass(slots=True)
class Texts:
    """Raw texts or, if ``is_tokenized``, each document's tokens joined by TOKEN_SEPARATOR."""

    strings: tuple[str, ...]
    is_tokenized: bool = False
    column_names: tuple[str, ...] = ()  # if the strings were read from a table

    def __len__(self) -> int:
        return len(self.strings)

    def select_rows(self, rows: np.ndarray) -> Texts:
        return replace(self, strings=tuple(self.strings[row] for row in rows.tolist()))


class CsrArrays(NamedTuple):
    """The attributes of a CSR matrix that `Counts.to_source` reads. It avoids importing SciPy."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def from_corpus(cls, corpus: _core.Source, n_threads: int) -> Self:
        return cls(*corpus.to_arrays(n_threads), (len(corpus), corpus.n_words))


@dataclass(slots=True)
class Counts:
    """A CSR count matrix. ``original`` is the user's object, whose column names are checked."""

    matrix: Any
    original: Any = None

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def select_rows(self, rows: np.ndarray) -> Counts:
        return Counts(self.matrix[rows], self.original)

    def to_source(self, n_words: int | None = None) -> _core.Source:
        """Return a view with ``n_words`` columns. The core validates each row as it reads it."""
        counts = self.matrix.data
        if counts.dtype not in (np.float32, np.float64, np.int32, np.int64):
            counts = counts.astype(np.float64)
        return _core.wrap_sparse_rows(
            self.matrix.indptr,
            np.ascontiguousarray(self.matrix.indices),
            np.ascontiguousarray(counts),
            n_words or self.matrix.shape[1],
        )


type Documents = Texts | Counts


def to_documents(X: Any, text_columns: Sequence[str] | None = None) -> Documents:
    """Convert any accepted form of ``X``. An iterator is consumed.

    Of a table of texts, all columns are read by default, as in training. A fitted model passes
    the ``text_columns`` that it recorded. If they are empty, the table must have one column.
    """
    if type(X) is list:
        return _convert_items(X)
    if isinstance(X, (Texts, Counts)):
        return X
    if isinstance(X, Stream):
        raise ValueError("X is a Stream, which only fit accepts. Pass each batch's documents.")
    if hasattr(X, "__dask_graph__"):
        raise ValueError("X is a Dask collection. Use pybplda.dask, or compute it first.")
    if is_sparse(X):
        return _convert_sparse(X)
    if is_sparse_frame(X):
        return Counts(_convert_sparse(convert_sparse_frame(X)).matrix, X)
    if isinstance(X, (str, bytes, os.PathLike)):
        raise ValueError(
            f"X must be a collection of documents, but is a single {type(X).__name__}. "
            "Put one text in a list, or read a file with pybplda.io.read."
        )
    if isinstance(X, (Mapping, Set)) or not (isinstance(X, Iterable) or hasattr(X, "__array__")):
        raise TypeError(f"X must be texts, token lists or a count matrix, not {type(X).__name__}.")
    if hasattr(X, "__array__"):
        names = list_table_columns(X) or []
        documents = _convert_array(normalize_container(X), names, text_columns)
        if isinstance(documents, Texts) and text_columns is None:
            documents.column_names = tuple(dict.fromkeys(map(str, names)))
        return documents
    return _convert_items(list(X))


def to_matrix(corpus: _core.Source, n_threads: int) -> Any:
    """Copy ``corpus`` into a SciPy CSR matrix."""
    return csr_matrix(corpus.to_arrays(n_threads), shape=(len(corpus), corpus.n_words))


def count_distinct_words(corpus: _core.Source) -> np.ndarray:
    """Return the number of nonzero counts in each document of ``corpus``."""
    return np.diff(corpus.get_offsets())


def find_nonempty_rows(corpus: _core.Source) -> np.ndarray:
    """Return the indices of the documents that have at least one word."""
    return np.flatnonzero(count_distinct_words(corpus))


def is_sparse(value: Any) -> bool:
    """Return whether ``value`` is a SciPy sparse matrix, without importing SciPy for others."""
    return hasattr(value, "tocsr") and issparse(value)


def is_missing(value: Any) -> bool:
    """Return whether ``value`` is None, NaN, ``pandas.NA`` or ``pandas.NaT``."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, (float, np.floating)) and bool(np.isnan(value))


def replace_missing_with_nan(objects: np.ndarray) -> np.ndarray:
    """Return a copy of an object array with NaN for every missing value."""
    return np.where(np.frompyfunc(is_missing, 1, 1)(objects).astype(bool), np.nan, objects)


def _convert_sparse(X: Any) -> Counts:
    if X.ndim != 2:
        raise ValueError(f"A count matrix has two dimensions, but X has shape {X.shape}.")
    if X.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: X has dtype {X.dtype}.")
    if not 0 < X.shape[1] <= MAX_WEIGHTS:
        raise ValueError(f"X has {X.shape[1]:,} columns; it may have 1 to {MAX_WEIGHTS:,}.")
    return Counts(X.tocsr(), X)


def _convert_dense(values: Any, original: Any) -> Counts:
    array = check_array(values, ensure_min_samples=0, input_name="X")
    if array.dtype.kind != "f" or array.itemsize < 4 or not array.dtype.isnative:
        array = array.astype(np.float64)
    return Counts(csr_matrix(array), original)


def _is_text_table(table: np.ndarray) -> bool:
    """Return whether any cell is a string, or all are missing, which pandas stores as floats."""
    if table.dtype.kind not in "OUS":
        return bool(table.size) and all(map(is_missing, table.flat))
    return any(isinstance(cell, str) for cell in table.flat) or all(map(is_missing, table.flat))


def _select_text_columns(names: list[Any], text_columns: Sequence[str] | None) -> Sequence[int]:
    if text_columns is None:
        return range(len(names))
    if not text_columns:
        raise ValueError(
            f"X is a table of {len(names)} columns, but this model was not fitted on named text "
            "columns, so it cannot select among them. Pass only the text column."
        )
    matches = match_names(list(map(str, names)), text_columns)
    if not all(matches):
        raise ValueError(
            f"X has no column {text_columns[matches.index([])]!r}. This model was fitted on the "
            f"text columns {list(text_columns)}: pass a table that has them, or a list of texts."
        )
    return [index for indices in matches for index in indices]


def _convert_text_column(name: Any, column: np.ndarray) -> list[str]:
    cells = column.tolist()
    if _core.are_all_strings(tuple(cells)):
        return cells
    for row, cell in enumerate(cells):
        if not (isinstance(cell, str) or is_missing(cell)):
            raise ValueError(
                f"X is a table that holds strings, but its column {name!r} has "
                f"{type(cell).__name__} in row {row}. Pass only its text columns."
            )
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _convert_array(X: Any, names: list[Any], text_columns: Sequence[str] | None) -> Documents:
    array = to_array(X)
    if names and max(len(names), len(text_columns or ())) > 1 and _is_text_table(array):
        array = array.reshape(len(array), len(names))
        indices = _select_text_columns(names, text_columns)
        columns = [_convert_text_column(names[index], array[:, index]) for index in indices]
        return Texts(tuple(join_text_columns(columns)))
    if array.ndim == 1 and array.dtype.kind == "f" and np.isnan(array).all():
        return Texts(("",) * len(array))  # pandas reads a column of blank cells as floats
    if array.dtype.kind not in "OUS":
        return _convert_dense(array, X)
    if array.ndim == 1:
        return _convert_items(array.tolist())
    if array.shape[1:] == (1,) and any(isinstance(x, str) or _is_sequence(x) for x in array.flat):
        return _convert_items(array[:, 0].tolist())
    if array.ndim == 2 and any(isinstance(value, str) for value in array.flat):
        raise ValueError(
            f"X is a table of {array.shape[1]} columns that holds strings. Pass only its text "
            "column, a DataFrame of text columns, or a list of token lists."
        )
    return _convert_dense(replace_missing_with_nan(array) if array.dtype == object else array, X)


def _is_sequence(item: Any) -> bool:
    return isinstance(item, (Sequence, np.ndarray)) and not isinstance(item, (str, bytes))


def _convert_items(items: list[Any]) -> Documents:
    """Convert a list of rows. The first nonempty row determines their type."""
    if _core.are_all_strings(strings := tuple(items)):
        return Texts(strings)
    nonempty = (x for x in items if not is_missing(x) and not (_is_sequence(x) and len(x) == 0))
    first: Any = next(nonempty, None)
    if _is_sequence(first) and not isinstance(first[0], str):
        if isinstance(first[0], tuple):
            raise ValueError("X holds (id, count) pairs. Convert them to a SciPy sparse matrix.")
        return _convert_dense(items, items)
    if _is_sequence(first) or (first is None and any(map(_is_sequence, items))):
        joined = tuple(_join_tokens(row, tokens) for row, tokens in enumerate(items))
        return Texts(joined, is_tokenized=True)
    for row, item in enumerate(items):
        if not isinstance(item, str) and not is_missing(item):
            hint = " Decode it first." if isinstance(item, bytes) else ""
            raise ValueError(f"Document {row} is {type(item).__name__}, not a string.{hint}")
    return Texts(tuple(item if isinstance(item, str) else "" for item in items))


def _join_tokens(row: int, tokens: Any) -> str:
    if is_missing(tokens):
        return ""
    if not _is_sequence(tokens):
        raise ValueError(f"Document {row} is {type(tokens).__name__}, but others are token lists.")
    try:
        joined = TOKEN_SEPARATOR.join(tokens)
    except TypeError as error:
        raise ValueError(f"Document {row} has a token that is not a string: {error}.") from None
    if "\1" in joined or joined.count(TOKEN_SEPARATOR) > max(len(tokens) - 1, 0):
        raise ValueError(f"Document {row} has a token with the control character 0 or 1.")
    return joined
