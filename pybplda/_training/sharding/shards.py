"""The rows that are not in memory: random shards, which training loads one at a time."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from pybplda import _core
from pybplda._data.duplicates import DuplicateFilter
from pybplda._training.step import StepResult, TrainingStep
from pybplda._training.targets import Targets


class Shard(NamedTuple):
    """Documents in memory, with their targets if supervised."""

    corpus: _core.Source
    targets: Targets | None

    def select_rows(self, rows: np.ndarray) -> Shard:
        targets = None if self.targets is None else self.targets.select_rows(rows)
        return Shard(self.corpus.select_rows(rows), targets)

    def remove_rows(self, rows: np.ndarray | None) -> Shard:
        if rows is None or len(rows) == 0:
            return self
        return self.select_rows(np.delete(np.arange(len(self.corpus)), rows))


@dataclass(frozen=True)
class CorpusStatistics:
    """Sums over documents. With targets, the word totals are of ``log2(1 + count)``."""

    n_rows: int = 0
    n_labeled: int = 0
    word_statistics: Any = 0  # each word's document count, and its total count
    group_sizes: Any = 0
    checksum: int = 0

    @classmethod
    def from_shard(cls, shard: Shard, n_threads: int) -> Self:
        corpus, targets = shard
        word_statistics = corpus.compute_word_statistics(targets is not None, n_threads)
        checksum = zlib.crc32(corpus.compute_fingerprints(n_threads).data)
        if targets is None:
            return cls(len(corpus), 0, word_statistics, 0, checksum)
        labeled_rows = np.flatnonzero(targets.is_labeled)
        checksum = zlib.crc32(targets.weights.data, zlib.crc32(targets.values.data, checksum))
        group_sizes = targets.compute_group_sizes(labeled_rows)
        return cls(len(corpus), len(labeled_rows), word_statistics, group_sizes, checksum)

    def __add__(self, other: Self) -> Self:
        return add_fields(self, other)


def add_fields[T](first: T, second: T) -> T:
    """Return the field-wise sum of two instances of a dataclass."""
    return type(first)(**{name: x + getattr(second, name) for name, x in vars(first).items()})


class ShardSlice(NamedTuple):
    """A range of one shard's shuffled rows, as fractions of their number."""

    shard_index: int
    start: float
    stop: float


@dataclass(frozen=True)
class EpochInterval:
    """A range of one epoch over the shards, as fractions of it. ``seed`` fixes their order."""

    seed: int
    start: float
    stop: float

    def list_slices(self, shard_indices: Sequence[int]) -> list[ShardSlice]:
        """Return the parts of the given shards that the interval covers."""
        start, stop = self.start * len(shard_indices), self.stop * len(shard_indices)
        order = np.random.default_rng(self.seed).permutation(shard_indices).tolist()
        return [
            ShardSlice(order[index], max(start - index, 0), min(stop - index, 1))
            for index in range(int(start), int(np.ceil(stop)))
        ]


def train_slice(
    step: TrainingStep, shard: Shard, shard_slice: ShardSlice, epoch_seed: int, n_threads: int
) -> tuple[StepResult, np.ndarray]:
    """Run ``step`` on a slice of ``shard``. Also return the rows of the slice."""
    rows, row_arrays = step.row_sampler(np.arange(len(shard.corpus)), shard.targets)
    shuffled = np.random.default_rng([epoch_seed, shard_slice.shard_index]).permutation(rows)
    rows = shuffled[round(shard_slice.start * len(rows)) : round(shard_slice.stop * len(rows))]
    # Batches have equal sizes, because a small last one would take a full step on a noisy gradient.
    batch_size = -(-len(rows) // max(round(len(rows) / step.batch_size), 1))
    train_rows = step.create_trainer(shard.corpus, row_arrays, n_threads, batch_size)
    return train_rows(rows, epoch_seed + shard_slice.shard_index), rows


class ShardSet(ABC):
    """All the shards of a corpus. Every document in them has words."""

    statistics: CorpusStatistics
    worker_count = 1  # how many shards are trained on concurrently

    @abstractmethod
    def iter_jobs(
        self, step: TrainingStep, interval: EpochInterval
    ) -> Iterator[Callable[[], StepResult]]:
        """Yield jobs that run ``step`` over ``interval``. A checkpoint may be written between them.

        Each job is created only after the previous one is counted in ``step.n_steps``.
        """

    @abstractmethod
    def remove_duplicates(self, duplicate_filter: DuplicateFilter) -> None:
        """Exclude the rows that the filter matches from later jobs. ``statistics`` is unchanged."""


class EmptyShardSet(ShardSet):
    """For a corpus that is entirely in memory."""

    statistics = CorpusStatistics()

    def iter_jobs(
        self, step: TrainingStep, interval: EpochInterval
    ) -> Iterator[Callable[[], StepResult]]:
        return iter(())

    def remove_duplicates(self, duplicate_filter: DuplicateFilter) -> None:
        pass
