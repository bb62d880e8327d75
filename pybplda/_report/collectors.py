"""Top-k selection and reservoir sampling over a stream of batches."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp

from pybplda._utils.sampling import find_top_columns, split_by_smallest_key


class TopKCollector[Item]:
    """Holds the ``capacity`` items with the highest scores, descending; ties by arrival."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.entries: list[tuple[float, Item]] = []

    def add_batch(self, scores: np.ndarray, make_item: Callable[[int], Item]) -> None:
        """Call ``make_item`` for the batch's best rows only. A score of -inf excludes a row."""
        threshold = self.entries[-1][0] if len(self.entries) == self.capacity else -np.inf
        rows = np.flatnonzero(scores > threshold)
        if len(rows):
            rows = rows[find_top_columns(scores[None, rows], self.capacity)[0]]
            self.entries += [(float(scores[row]), make_item(row)) for row in rows.tolist()]
            self.entries = sorted(self.entries, key=lambda entry: -entry[0])[: self.capacity]


class ReservoirSampler:
    """Holds a seeded uniform sample of up to ``capacity`` dense or sparse rows, in stream order."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.rows: Any = None
        self._generator = np.random.default_rng(0)
        self._keys = np.empty(0)

    def add_batch(self, n_rows: int, select_rows: Callable[[np.ndarray], Any]) -> None:
        """Call ``select_rows`` with those of the ``n_rows`` indices that may enter the sample."""
        keys = self._generator.random(n_rows)
        threshold = self._keys.max() if len(self._keys) == self.capacity else 1
        candidates = np.flatnonzero(keys < threshold)
        if len(candidates) == 0:
            return
        rows = select_rows(candidates)
        if self.rows is not None:
            rows = (sp.vstack if sp.issparse(rows) else np.vstack)([self.rows, rows])
        keys = np.r_[self._keys, keys[candidates]]
        sampled = np.sort(split_by_smallest_key(keys, max_count=self.capacity)[0])
        self._keys, self.rows = keys[sampled], rows[sampled]
