"""A stream's partitions and shards on a Dask cluster.

Every value is the result of a task that Dask can recompute, so a lost worker costs only time.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any, Self

import dask
import numpy as np
from distributed import Client, Future, get_worker

from pybplda._data.duplicates import DuplicateFilter
from pybplda._training.config import TrainingConfig
from pybplda._training.sharding.loader import StreamLoader
from pybplda._training.sharding.packed_rows import PackedRows
from pybplda._training.sharding.partitioner import (
    PartitionedChunk,
    PartitionStatistics,
    ShardPartitioner,
)
from pybplda._training.sharding.shards import EmptyShardSet, EpochInterval, ShardSet, ShardSlice
from pybplda._training.sharding.stream_statistics import StreamStatistics
from pybplda._training.step import StepResult, TrainingStep
from pybplda._utils.threads import resolve_thread_count
from pybplda.dask import _merging
from pybplda.dask._tasks import TaskSubmitter
from pybplda.io import Stream

BLOCKS_PER_SHARD = 32  # a shard joins about this many blocks, from all over the partitions
MIN_STEPS_PER_MERGE = 2  # on each worker


def connect_client(address: str) -> Client:
    """Connect to the scheduler at ``address``, without changing Dask's default client."""
    return Client(address, set_as_default=False)


class ClusterLoader(StreamLoader):
    """Reads ``partitions``, which are delayed `Stream` objects, on the workers."""

    def __init__(self, client: Client, partitions: Sequence[Any]) -> None:
        self.tasks = TaskSubmitter(client)
        self.partitions = partitions

    @classmethod
    def from_streams(cls, client: Client, streams: Sequence[Stream]) -> Self:
        return cls(client, [dask.delayed(stream, traverse=False) for stream in streams])

    def collect_statistics(
        self, config: TrainingConfig, seed: int, n_threads: int
    ) -> StreamStatistics:
        shared = self.tasks.broadcast_value(replace(config, checkpoint=None))
        parts = self.tasks.map_partitions(_collect_statistics, self.partitions, shared, seed)
        return self.tasks.reduce_futures(parts, _merge_statistics)

    def partition_rows(
        self, partitioner: ShardPartitioner, n_threads: int, cleanup: ExitStack
    ) -> tuple[list[PackedRows], ShardSet]:
        tasks, worker_count = self.tasks, len(self.tasks.workers)
        n_shards = worker_count * -(-partitioner.n_shards // worker_count)
        n_blocks = min(n_shards, BLOCKS_PER_SHARD * -(-n_shards // len(self.partitions)))
        shared = tasks.broadcast_value(copy.copy(partitioner))
        chunk_lists = tasks.map_partitions(_partition_stream, self.partitions, shared, n_blocks)
        shard_blocks: list[list[Future]] = [[] for _ in range(n_shards)]
        for partition_index, chunks in enumerate(chunk_lists):
            for block_index in range(n_blocks):
                shard_index = (partition_index * n_blocks + block_index) % n_shards
                shard_blocks[shard_index].append(
                    tasks.submit_task(_extract_blocks, chunks, block_index)
                )
        shards = [
            tasks.submit_task(_concatenate_lists, *blocks, worker_index=index)
            for index, blocks in enumerate(shard_blocks)
        ]
        resident = [tasks.submit_task(_extract_resident_rows, chunks) for chunks in chunk_lists]
        statistics = [tasks.submit_task(_sum_chunk_statistics, chunks) for chunks in chunk_lists]
        del chunk_lists, shard_blocks  # Dask frees each result that no future refers to
        partitioner.set_statistics(tasks.reduce_futures(statistics, _add_all))
        cleanup.callback(shards.clear)
        resident_blocks = _concatenate_lists(*tasks.client.gather(resident))
        if partitioner.statistics.sharded.n_rows == 0:
            return resident_blocks, EmptyShardSet()
        return resident_blocks, ClusterShardSet(tasks, partitioner, shards, n_threads)


class ClusterShardSet(ShardSet):
    """Worker i trains on the shards whose index is i modulo ``worker_count``."""

    def __init__(
        self,
        tasks: TaskSubmitter,
        partitioner: ShardPartitioner,
        shards: list[Future],
        n_threads: int,
    ) -> None:
        self.tasks = tasks
        self.partitioner = tasks.broadcast_value(partitioner)
        self.shards = shards
        self.n_threads = n_threads
        self.worker_count = len(tasks.workers)
        self.statistics = partitioner.statistics.sharded
        self.constants: dict[str, tuple[np.ndarray, Future]] = {}  # those already broadcast

    def iter_jobs(
        self, step: TrainingStep, interval: EpochInterval
    ) -> Iterator[Callable[[], StepResult]]:
        """Each job doubles the step count: early topics would diverge between workers."""
        statistics = self.statistics
        n_rows = statistics.n_labeled if step.optimizer.requires_labels else statistics.n_rows
        fraction_per_step = step.batch_size * self.worker_count / max(n_rows, 1)
        start = interval.start
        while start < interval.stop:
            length = fraction_per_step * max(MIN_STEPS_PER_MERGE, step.n_steps)
            stop = interval.stop if start + 1.5 * length > interval.stop else start + length
            yield partial(self._train_and_merge, step, replace(interval, start=start, stop=stop))
            start = stop

    def remove_duplicates(self, duplicate_filter: DuplicateFilter) -> None:
        shared = self.tasks.broadcast_value(duplicate_filter)
        self.shards[:] = [
            self.tasks.submit_task(
                _filter_shard, self.partitioner, shared, shard, worker_index=index
            )
            for index, shard in enumerate(self.shards)
        ]

    def _train_and_merge(self, step: TrainingStep, interval: EpochInterval) -> StepResult:
        variable_step, arrays = step.split_constants()
        initial = self.tasks.broadcast_value(variable_step)
        constants = {name: self._broadcast_once(name, array) for name, array in arrays.items()}
        updates = []
        for index in range(self.worker_count):
            slices = interval.list_slices(range(index, len(self.shards), self.worker_count))
            shards = [self.shards[each.shard_index] for each in slices]
            arguments = self.partitioner, initial, constants, interval.seed, [*map(tuple, slices)]
            updates.append(
                self.tasks.submit_task(_train_worker, *arguments, *shards, worker_index=index)
            )
        update = self.tasks.reduce_futures(updates, _add_all)
        _merging.apply_update(update, step, self.n_threads)
        return update.result

    def _broadcast_once(self, name: str, array: np.ndarray) -> Future:
        if name not in self.constants or self.constants[name][0] is not array:
            self.constants[name] = array, self.tasks.broadcast_value(array)
        return self.constants[name][1]


def _resolve_worker_threads(n_jobs: int | None) -> int:
    return min(resolve_thread_count(n_jobs), get_worker().state.nthreads)


def _collect_statistics(
    partition: Stream, index: int, config: TrainingConfig, seed: int
) -> StreamStatistics:
    n_threads = _resolve_worker_threads(config.n_jobs)
    return StreamStatistics.from_batches(config, partition, [seed, index], n_threads)


def _merge_statistics(*parts: StreamStatistics) -> StreamStatistics:
    total = StreamStatistics(parts[0].max_sample_size)
    for part in parts:
        total.merge_statistics(part)
    return total


def _add_all(*values: Any) -> Any:
    return reduce(add, values)


def _partition_stream(
    partition: Stream, index: int, partitioner: ShardPartitioner, n_blocks: int
) -> list[PartitionedChunk]:
    n_threads = _resolve_worker_threads(partitioner.n_jobs)
    return list(partitioner.iter_partitioned_chunks(partition, n_blocks, index, n_threads))


def _extract_blocks(chunks: list[PartitionedChunk], index: int) -> list[PackedRows]:
    """Copy the blocks, because a view would keep its whole chunk in memory."""
    return [copy.deepcopy(chunk.blocks[index]) for chunk in chunks]


def _extract_resident_rows(chunks: list[PartitionedChunk]) -> list[PackedRows]:
    return [chunk.resident for chunk in chunks]


def _sum_chunk_statistics(chunks: list[PartitionedChunk]) -> PartitionStatistics:
    return sum((chunk.statistics for chunk in chunks), PartitionStatistics())


def _concatenate_lists(*block_lists: list[PackedRows]) -> list[PackedRows]:
    return [block for blocks in block_lists for block in blocks]


def _filter_shard(
    partitioner: ShardPartitioner, duplicate_filter: DuplicateFilter, blocks: list[PackedRows]
) -> list[PackedRows]:
    if not blocks:
        return blocks
    n_threads = _resolve_worker_threads(partitioner.n_jobs)
    rows = PackedRows.concatenate_blocks(blocks)
    corpus = rows.to_corpus(partitioner.features.n_words, n_threads)
    kept = np.delete(np.arange(len(corpus)), duplicate_filter.find_matching_rows(corpus, n_threads))
    filtered = PackedRows.from_corpus(corpus, rows.values, rows.weights, kept, n_threads)
    return filtered.split_rows([0, len(kept)])


def _train_worker(
    partitioner: ShardPartitioner,
    initial: TrainingStep,
    constants: dict[str, np.ndarray],
    epoch_seed: int,
    slices: list[Any],
    *shards: list[PackedRows],
) -> _merging.WorkerUpdate:
    n_threads = _resolve_worker_threads(partitioner.n_jobs)
    loaded = (
        (ShardSlice(*fields), partitioner.assemble_shard(blocks, n_threads))
        for fields, blocks in zip(slices, shards, strict=True)
        if blocks
    )
    step = initial.attach_constants(constants)
    return _merging.compute_update(step, epoch_seed, loaded, n_threads)
