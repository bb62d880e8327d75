"""Shards in a temporary file."""

import pickle
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

import numpy as np

from pybplda._data.duplicates import DuplicateFilter
from pybplda._training.config import TrainingConfig
from pybplda._training.sharding.loader import StreamLoader
from pybplda._training.sharding.packed_rows import PackedRows
from pybplda._training.sharding.partitioner import PartitionStatistics, ShardPartitioner
from pybplda._training.sharding.shards import (
    EmptyShardSet,
    EpochInterval,
    Shard,
    ShardSet,
    ShardSlice,
    train_slice,
)
from pybplda._training.sharding.stream_statistics import StreamStatistics
from pybplda._training.step import StepResult, TrainingStep
from pybplda._utils.files import append_bytes, create_temporary_file
from pybplda.io import Stream
from pybplda.io._stream import list_text_columns

MAX_BLOCKS_PER_SHARD = 128  # a shard joins this many blocks, from all over the stream


class DiskLoader(StreamLoader):
    """Reads a stream in this process."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream

    def collect_statistics(
        self, config: TrainingConfig, seed: int, n_threads: int
    ) -> StreamStatistics:
        statistics = StreamStatistics.from_batches(config, self.stream, seed, n_threads)
        statistics.text_columns = statistics.text_columns or list_text_columns(self.stream)
        return statistics

    def partition_rows(
        self, partitioner: ShardPartitioner, n_threads: int, cleanup: ExitStack
    ) -> tuple[list[PackedRows], ShardSet]:
        shards = None
        if partitioner.n_shards == 1:
            partitioner.resident_fraction = 1
        else:
            file = cleanup.enter_context(create_temporary_file())
            shards = DiskShardSet(file, partitioner, n_threads)
        resident, statistics = [], PartitionStatistics()
        n_blocks = min(partitioner.n_shards, MAX_BLOCKS_PER_SHARD)
        for chunk in partitioner.iter_partitioned_chunks(self.stream, n_blocks, 0, n_threads):
            resident.append(chunk.resident)
            statistics += chunk.statistics
            if shards is not None:
                shards.append_blocks(chunk.blocks)
        partitioner.set_statistics(statistics)
        if shards is None:
            return resident, EmptyShardSet()
        shards.statistics = statistics.sharded
        return resident, shards


class DiskShardSet(ShardSet):
    """Blocks are appended to ``file``, and assigned to the shards round-robin."""

    def __init__(self, file: IO[bytes], partitioner: ShardPartitioner, n_threads: int) -> None:
        self.file = file
        self.partitioner = partitioner
        self.n_threads = n_threads
        self.offsets = array("q", [0])
        self.duplicate_filter: DuplicateFilter | None = None
        self.removed_rows: dict[int, np.ndarray] = {}  # by shard, found when it is first loaded

    def __len__(self) -> int:
        return min(self.partitioner.n_shards, len(self.offsets) - 1)

    def append_blocks(self, blocks: list[PackedRows]) -> None:
        for block in blocks:
            data = pickle.dumps(tuple(block), protocol=5)
            append_bytes(self.file, data)
            self.offsets.append(self.offsets[-1] + len(data))

    def iter_jobs(
        self, step: TrainingStep, interval: EpochInterval
    ) -> Iterator[Callable[[], StepResult]]:
        for shard_slice in interval.list_slices(range(len(self))):
            yield partial(self._train_slice, step, shard_slice, interval.seed)

    def remove_duplicates(self, duplicate_filter: DuplicateFilter) -> None:
        self.duplicate_filter, self.removed_rows = duplicate_filter, {}

    def _train_slice(self, step: TrainingStep, shard_slice: ShardSlice, seed: int) -> StepResult:
        shard = self._load_shard(shard_slice.shard_index)
        return train_slice(step, shard, shard_slice, seed, self.n_threads)[0]

    def _load_shard(self, shard_index: int) -> Shard:
        blocks = []
        for index in range(shard_index, len(self.offsets) - 1, len(self)):
            start = self.file.seek(self.offsets[index])
            data = self.file.read(self.offsets[index + 1] - start)
            blocks.append(PackedRows(*pickle.loads(data)))
        shard = self.partitioner.assemble_shard(blocks, self.n_threads)
        if self.duplicate_filter is not None and shard_index not in self.removed_rows:
            rows = self.duplicate_filter.find_matching_rows(shard.corpus, self.n_threads)
            self.removed_rows[shard_index] = rows
        return shard.remove_rows(self.removed_rows.get(shard_index))
