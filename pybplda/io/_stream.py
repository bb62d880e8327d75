"""Re-iterable sources of batches, for corpora that need not fit in memory."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from ._dataset import Dataset
from ._directories import (
    is_parquet_directory,
    is_table_metadata,
    list_parquet_parts,
    make_path_sort_key,
)
from ._errors import InputError, NoDocumentsError, make_input_error
from ._first_id import detect_corpus_first_id, resolve_first_id
from ._read import read_batches
from ._source import is_rereadable

BATCH_SIZE = 2000  # default rows per batch

type _Path = str | os.PathLike[str]
type _IterableSource = Iterable[Any] | Callable[[], Iterable[Any]]


class Stream:
    """A corpus that need not fit in memory. Pass it to ``fit`` in place of ``X`` and ``y``.

    Iterating over it yields `Dataset` batches, from the start each time.

    Parameters
    ----------
    paths : str, path or list of them
        Files or patterns such as ``"reviews/*.csv"``, whose matches are read in natural order:
        2 before 10. A directory of Parquet files expands to those files.
    **options
        Those of `read_batches`, such as ``text`` and ``target``. ``batch_size`` is 2,000 rows
        unless given. With a ``target``, a table's last row of totals is skipped with a warning.

    Examples
    --------
    >>> stream = Stream.of_rows([("a fine film", "good"), ("a dull film", "bad")])
    >>> [(batch.documents, batch.targets) for batch in stream]
    [(['a fine film', 'a dull film'], ['good', 'bad'])]
    """

    def __init__(self, paths: _Path | Iterable[_Path], **options: Any) -> None:
        self._paths = expand_paths(paths)
        self._options = {"batch_size": BATCH_SIZE, "_drop_totals": True, **options}
        self._corpus_first_id: int | None = None
        for path in self._paths:
            if not is_rereadable(path):
                raise make_input_error(path, None, "Stream requires a file that can be read twice")
        if len(self._paths) > 1 and options.get("labels") is not None:
            raise InputError(
                f"labels requires one file of documents, but paths has {len(self._paths)}",
                parameter="labels",
            )

    @staticmethod
    def of_rows(rows: _IterableSource, batch_size: int = BATCH_SIZE) -> Stream:
        """Create a stream from individual documents.

        Parameters
        ----------
        rows : re-iterable, or a function that returns an iterable
            Of texts, token lists, or tuples ``(document, target)`` or
            ``(document, target, weight)``. It must yield the same rows each time.
        batch_size : int, default=2000
            The number of rows in each batch.
        """
        if batch_size < 1:
            raise InputError(f"batch_size must be at least 1, not {batch_size!r}")
        return _IterableStream(partial(_group_rows, _make_iterable_factory(rows), batch_size))

    @staticmethod
    def of_batches(batches: _IterableSource) -> Stream:
        """Create a stream from batches of documents.

        Parameters
        ----------
        batches : re-iterable, or a function that returns an iterable
            Of `Dataset` objects, or of ``X``, ``(X, y)`` or ``(X, y, sample_weight)`` as ``fit``
            takes them. It must yield the same rows each time.
        """
        return _IterableStream(_make_iterable_factory(batches))

    def __iter__(self) -> Iterator[Dataset]:
        """Read the batches from the start."""
        return _align_word_columns(self._iter_batches())

    def _iter_batches(self) -> Iterator[Dataset]:
        """Read each file. Files without rows, common in partitioned tables, are skipped."""
        if self._corpus_first_id is None and self._options.get("first_id") is None:
            self._corpus_first_id = detect_corpus_first_id(self._paths, self._options)
        empty_file_count = 0
        for path in self._paths:
            first_id = resolve_first_id(path, self._options, corpus_first_id=self._corpus_first_id)
            options: dict[str, Any] = self._options | {"first_id": first_id}
            try:
                yield from read_batches(path, **options)
            except NoDocumentsError:
                empty_file_count += 1
                if empty_file_count == len(self._paths):
                    raise


class _IterableStream(Stream):
    """A stream over Python objects instead of files."""

    def __init__(self, make_iterable: Callable[[], Iterable[Any]]) -> None:
        self._make_iterable = make_iterable

    def __iter__(self) -> Iterator[Dataset]:
        return _align_word_columns(map(_to_dataset, self._make_iterable()))


def list_text_columns(stream: Stream) -> tuple[str, ...]:
    """Return the names in the ``text`` option of a stream of files."""
    text = getattr(stream, "_options", {}).get("text")
    return (text,) if isinstance(text, str) else tuple(dict.fromkeys(() if text is None else text))


def expand_paths(paths: _Path | Iterable[_Path]) -> list[str]:
    """Expand glob patterns and Parquet directories. An existing path is never a pattern."""
    expanded = []
    for pattern in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = os.fspath(pattern)
        if os.path.lexists(path) or glob.escape(path) == path:
            expanded += _expand_table(path)
            continue
        matches = [
            match for match in glob.glob(path, recursive=True) if not is_table_metadata(match)
        ]
        if not matches:
            raise make_input_error(path, None, "no file matches this pattern")
        seen = set(map(os.path.realpath, expanded))
        # A recursive pattern may match both a table's directory and its parts.
        matches.sort(key=make_path_sort_key)
        files = dict.fromkeys(chain.from_iterable(map(_expand_table, matches)))
        expanded += [file for file in files if os.path.realpath(file) not in seen]
    if not expanded:
        raise InputError("there are no files to read: paths is empty")
    return expanded


def _expand_table(path: str) -> list[str]:
    return list_parquet_parts(path) if is_parquet_directory(path) else [path]


def _make_iterable_factory(source: _IterableSource) -> Callable[[], Iterable[Any]]:
    if callable(source):
        return source
    if isinstance(source, str | bytes | os.PathLike):
        raise InputError("to read files, use Stream(paths)")
    if isinstance(source, Iterator):
        raise InputError(
            "an iterator can be read only once; pass the function that creates it, or a collection"
        )
    return partial(iter, source)


def _group_rows(
    make_iterable: Callable[[], Iterable[Any]], batch_size: int
) -> Iterator[tuple[Any, ...]]:
    rows = iter(make_iterable())
    while batch := list(islice(rows, batch_size)):
        widths = {len(row) if isinstance(row, tuple) else 0 for row in batch}
        if len(widths) > 1:
            raise InputError("some rows have a target or a weight and others do not")
        yield tuple(map(list, zip(*batch, strict=True))) if widths.pop() else (batch,)


def _to_dataset(batch: Any) -> Dataset:
    if isinstance(batch, Dataset):
        return batch
    parts = batch if isinstance(batch, tuple) else (batch,)
    if not 1 <= len(parts) <= 3:
        raise InputError(f"a tuple holds documents, targets and weights, not {len(parts)} items")
    if isinstance(parts[0], str):
        raise InputError("a batch is a collection of texts; for single texts, use Stream.of_rows")
    documents, targets, weights = (*parts, None, None)[:3]
    return Dataset(documents, targets, weights=weights)


def _align_word_columns(batches: Iterable[Dataset]) -> Iterator[Dataset]:
    """Give each word the same column in all batches, since each file has its own numbering."""
    columns: dict[str, int] = {}
    words: list[str] = []
    for batch in batches:
        if batch.words is None:
            yield batch
            continue
        is_prefix = batch.words[: len(words)] == words
        for word in batch.words[len(words) if is_prefix else 0 :]:
            if columns.setdefault(word, len(words)) == len(words):
                words.append(word)
        if is_prefix and len(words) == len(batch.words):
            yield batch
            continue
        counts = batch.documents.tocsr()
        column_indices = np.array([columns[word] for word in batch.words])
        arrays = (counts.data, column_indices[counts.indices], counts.indptr)
        matrix = type(counts)(arrays, shape=(len(batch), len(words)))
        yield replace(batch, documents=matrix, words=words.copy())
