"""The storage format of shards: counts and targets in the narrowest types that are exact."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from pybplda import _core

ROW_OVERHEAD = 8  # the memory of a row beyond its counts and targets, in units of one count


class PackedRows(NamedTuple):
    """Sparse rows, with their encoded targets and weights."""

    lengths: np.ndarray  # nonzero counts in each row
    values: np.ndarray  # rows by target columns; there are none if unsupervised
    weights: np.ndarray
    word_ids: np.ndarray
    counts: np.ndarray

    @classmethod
    def from_corpus(
        cls,
        corpus: _core.Source,
        values: np.ndarray,
        weights: np.ndarray,
        rows: np.ndarray,
        n_threads: int,
    ) -> Self:
        """Copy the given ``rows``."""
        counts, word_ids, offsets = corpus.select_rows(rows).to_arrays(n_threads)
        return cls(np.diff(offsets).astype(np.int32), values[rows], weights[rows], word_ids, counts)

    @classmethod
    def concatenate_blocks(cls, blocks: Sequence[PackedRows]) -> Self:
        """Join ``blocks``, and widen the arrays to the types that the core reads."""
        dtypes = np.int32, np.float32, np.float32, np.int32, np.float32
        columns = zip(zip(*blocks, strict=True), dtypes, strict=True)
        return cls(*(np.concatenate(arrays, dtype=dtype) for arrays, dtype in columns))

    @property
    def size(self) -> int:
        """The approximate memory, in units of one count."""
        return len(self.word_ids) + self.values.size + ROW_OVERHEAD * len(self.lengths)

    def to_corpus(self, n_words: int, n_threads: int) -> _core.Source:
        """Return a view of a result of `concatenate_blocks`."""
        source = _core.wrap_sparse_rows(self._get_offsets(), self.word_ids, self.counts, n_words)
        return source.to_corpus(n_threads)

    def split_rows(self, bounds: Sequence[int]) -> list[PackedRows]:
        """Return the rows between each two consecutive ``bounds``, in narrow types."""
        offsets = self._get_offsets()
        values = _cast_if_exact(self.values, np.float16)
        is_narrow = self.word_ids.max(initial=0) < 2**16
        word_ids = self.word_ids.astype(np.uint16) if is_narrow else self.word_ids
        counts = _cast_if_exact(self.counts, np.uint8, np.uint16)
        ranges = ((slice(a, b), slice(offsets[a], offsets[b])) for a, b in pairwise(bounds))
        return [
            PackedRows(
                self.lengths[rows], values[rows], self.weights[rows], word_ids[span], counts[span]
            )
            for rows, span in ranges
        ]

    def _get_offsets(self) -> np.ndarray:
        return np.r_[0, np.cumsum(self.lengths, dtype=np.int64)]


def _cast_if_exact(array: np.ndarray, *dtypes: Any) -> np.ndarray:
    """Return ``array`` in the first of ``dtypes`` that represents it exactly, or unchanged."""
    for dtype in dtypes:
        with np.errstate(all="ignore"):
            narrow = array.astype(dtype)
        if np.array_equal(narrow, array, equal_nan=narrow.dtype.kind == "f"):
            return narrow
    return array
