"""The second read of a stream: count each batch, and partition the rows at random."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from pybplda import _core
from pybplda._data.documents import Counts, find_nonempty_rows
from pybplda._data.duplicates import find_first_equal_rows
from pybplda._data.encoders import TargetEncoder
from pybplda._data.features import FeatureSpace
from pybplda._data.outliers import OutlierSet, RowLocations
from pybplda._data.rows import TrainingRows
from pybplda._training.config import TrainingConfig
from pybplda._training.sharding.packed_rows import ROW_OVERHEAD, PackedRows
from pybplda._training.sharding.shards import CorpusStatistics, Shard, add_fields
from pybplda._training.sharding.stream_statistics import StreamStatistics, iter_training_rows
from pybplda._training.targets import Targets, create_targets
from pybplda.io import Dataset

RESIDENT_FRACTION = 0.2  # of the rows stay in memory, within the next two limits and one shard
RESIDENT_ROW_RANGE = (1000, 16_384)
MIN_RESIDENT_ROWS = 200  # even if they exceed the size of a shard
MAX_GROUPED_DUPLICATES = 32  # more copies of a document in one chunk are sampled independently


@dataclass
class PartitionStatistics:
    """The totals of the second read."""

    n_read: int = 0  # including the rows with no known word, which are dropped
    n_labeled: int = 0
    sample_weight: float = 0  # the sum over the labeled rows
    label_weight: float = 0  # the same, after applying the class weights
    sharded: CorpusStatistics = field(default_factory=CorpusStatistics)  # of non-resident rows
    outliers: OutlierSet = field(default_factory=OutlierSet)

    def __add__(self, other: Self) -> Self:
        return add_fields(self, other)


@dataclass
class PartitionedChunk:
    """About one shard of consecutive rows, shuffled and split."""

    statistics: PartitionStatistics
    resident: PackedRows
    blocks: list[PackedRows]  # each goes to a different shard


class ShardPartitioner:
    """Encodes a stream's rows with ``features`` and ``encoder``, and assigns them to shards."""

    def __init__(
        self,
        config: TrainingConfig,
        features: FeatureSpace,
        encoder: TargetEncoder | None,
        stream: StreamStatistics,
        seed: int,
    ) -> None:
        self.model_type, self.n_jobs = config.model_type, config.n_jobs
        self.shard_size = config.sharding.shard_size
        self.features = features
        self.encoder = encoder
        self.seed = seed
        # Odd, so that multiplying by it permutes the 64-bit fingerprints.
        multiplier = np.random.default_rng(seed).integers(2**63, dtype=np.uint64)
        self.hash_multiplier = multiplier | np.uint64(1)
        self.n_rows = n_rows = stream.n_rows
        self.weight_unit = stream.total_weight / n_rows  # stored weights are divided by it
        self.statistics = PartitionStatistics()
        n_target_columns = 0 if encoder is None else encoder.n_columns
        size = stream.estimate_entry_count() + (ROW_OVERHEAD + n_target_columns) * n_rows
        self.n_shards = int(np.ceil(size / self.shard_size))
        n_resident = np.clip(RESIDENT_FRACTION * n_rows, *RESIDENT_ROW_RANGE)
        self.resident_fraction = min(
            n_resident / n_rows, max(self.shard_size / size, MIN_RESIDENT_ROWS / n_rows), 1
        )

    @property
    def mean_sample_weight(self) -> float:
        """The mean over the labeled rows, on the user's scale."""
        return self.weight_unit * self.statistics.sample_weight / max(self.statistics.n_labeled, 1)

    def iter_partitioned_chunks(
        self, batches: Iterable[Dataset], n_blocks: int, source_index: int, n_threads: int
    ) -> Iterator[PartitionedChunk]:
        """Yield chunks of ``n_blocks`` blocks. Each ``source_index`` has its own random stream."""
        generator = np.random.default_rng([self.seed, source_index])
        pending, size, n_read, outliers = [], 0, 0, OutlierSet()
        for batch, rows in iter_training_rows(self.model_type, batches, keep_empty=True):
            if len(rows.documents) == 0:
                outliers += OutlierSet(len(batch))
                continue
            corpus = self._count_words(rows, n_threads)
            locations = RowLocations.from_dataset(batch)
            outliers += OutlierSet.from_rows(
                self.encoder, rows.labels, corpus, rows.is_kept, locations
            )
            pending.append(self._pack_rows(rows, corpus, n_threads))
            size, n_read = size + pending[-1].size, n_read + len(rows.documents)
            if size >= self.shard_size:
                yield self._partition_rows(
                    pending, n_read, outliers, n_blocks, generator, n_threads
                )
                size, n_read, outliers = 0, 0, OutlierSet()
        if pending:
            yield self._partition_rows(pending, n_read, outliers, n_blocks, generator, n_threads)

    def reset_encoder(self, encoder: TargetEncoder) -> None:
        """Prepare to partition the stream again, with ``encoder``."""
        self.encoder, self.statistics = encoder, PartitionStatistics()

    def set_statistics(self, statistics: PartitionStatistics) -> None:
        """Store the totals of all chunks, which `assemble_shard` requires."""
        self.statistics = statistics
        if statistics.n_read != self.n_rows:
            raise ValueError(
                f"The stream gave {self.n_rows:,} rows when first read, and then "
                f"{statistics.n_read:,}. It must give the same rows each time."
            )

    def assemble_shard(self, blocks: Sequence[PackedRows], n_threads: int) -> Shard:
        """Join ``blocks``, with label weights that have a mean of one over the full stream."""
        rows = PackedRows.concatenate_blocks(blocks)
        scale = self.statistics.n_labeled / (self.statistics.label_weight or 1)
        targets = self._create_targets(rows.values, self._apply_class_weights(rows) * scale)
        return Shard(rows.to_corpus(self.features.n_words, n_threads), targets)

    def _create_targets(self, values: np.ndarray, weights: np.ndarray) -> Targets | None:
        return None if self.encoder is None else create_targets(self.encoder, values, weights)

    def _apply_class_weights(self, rows: PackedRows) -> np.ndarray:
        if self.encoder is None:
            return rows.weights
        return self.encoder.apply_class_weights(rows.values, rows.weights)

    def _count_words(self, rows: TrainingRows, n_threads: int) -> _core.Source:
        if isinstance(rows.documents, Counts):
            source = rows.documents.to_source(self.features.n_words)
        else:
            source = self.features.wrap_documents(rows.documents, self.model_type)
        return source.to_corpus(n_threads)

    def _pack_rows(self, rows: TrainingRows, corpus: _core.Source, n_threads: int) -> PackedRows:
        """Encode a batch whose counts are ``corpus``, and drop its empty documents."""
        if self.encoder is None:
            values = np.zeros((len(corpus), 0), np.float32)
        else:
            values = self.encoder.encode_batch(rows.labels)
        weights = (rows.weights / self.weight_unit).astype(np.float32)
        nonempty = find_nonempty_rows(corpus)
        return PackedRows.from_corpus(corpus, values, weights, nonempty, n_threads)

    def _partition_rows(
        self,
        pending: list[PackedRows],
        n_read: int,
        outliers: OutlierSet,
        n_blocks: int,
        generator: np.random.Generator,
        n_threads: int,
    ) -> PartitionedChunk:
        """Partition ``pending``, and clear that list to release its memory."""
        rows = PackedRows.concatenate_blocks(pending)
        pending.clear()
        corpus = rows.to_corpus(self.features.n_words, n_threads)
        is_resident = self._select_resident_rows(corpus, generator, n_threads)
        sharded = np.flatnonzero(~is_resident)
        order = np.r_[np.flatnonzero(is_resident), generator.permutation(sharded)]
        shuffled = PackedRows.from_corpus(corpus, rows.values, rows.weights, order, n_threads)
        n_resident = np.count_nonzero(is_resident)
        bounds = np.linspace(n_resident, len(corpus), n_blocks + 1).astype(np.int64)
        resident, *blocks = shuffled.split_rows([0, *bounds.tolist()])
        is_labeled = ~np.isnan(rows.values).all(axis=1)
        statistics = PartitionStatistics(
            n_read,
            int(is_labeled.sum()),
            rows.weights[is_labeled].sum(dtype=float),
            self._apply_class_weights(rows)[is_labeled].sum(dtype=float),
            outliers=outliers,
        )
        if len(sharded):
            targets = self._create_targets(rows.values[sharded], rows.weights[sharded])
            shard = Shard(corpus.select_rows(sharded), targets)
            statistics.sharded = CorpusStatistics.from_shard(shard, n_threads)
        return PartitionedChunk(statistics, PackedRows.concatenate_blocks([resident]), blocks)

    def _select_resident_rows(
        self, corpus: _core.Source, generator: np.random.Generator, n_threads: int
    ) -> np.ndarray:
        """Return a mask of the resident rows.

        Copies share one sampling key, so the resident rows have the same fraction of copies.
        """
        fingerprints = corpus.compute_fingerprints(n_threads)
        originals = find_first_equal_rows(fingerprints)
        is_hashed = np.bincount(originals)[originals] <= MAX_GROUPED_DUPLICATES
        hashes = fingerprints * self.hash_multiplier / 2**64
        return np.where(is_hashed, hashes, generator.random(len(corpus))) <= self.resident_fraction
