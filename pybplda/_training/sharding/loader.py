"""Conversion of a stream to a `TrainingCorpus`, wherever its shards are stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np

from pybplda._data.duplicates import group_copies
from pybplda._data.encoders import TargetScaler, create_encoder
from pybplda._training.config import TrainingConfig
from pybplda._training.copies import merge_copies
from pybplda._training.corpus import TrainingCorpus, build_count_features, build_distinct_features
from pybplda._training.sharding.packed_rows import PackedRows
from pybplda._training.sharding.partitioner import ShardPartitioner
from pybplda._training.sharding.shards import Shard, ShardSet
from pybplda._training.sharding.stream_statistics import DocumentType, StreamStatistics


class StreamLoader(ABC):
    """A stream, and the storage for its shards."""

    @abstractmethod
    def collect_statistics(
        self, config: TrainingConfig, seed: int, n_threads: int
    ) -> StreamStatistics:
        """Read the stream for the first time."""

    @abstractmethod
    def partition_rows(
        self, partitioner: ShardPartitioner, n_threads: int, cleanup: ExitStack
    ) -> tuple[list[PackedRows], ShardSet]:
        """Read it again. Return the resident rows, and shards that last until ``cleanup`` exits."""

    def load_corpus(
        self,
        config: TrainingConfig,
        words: Iterable[str] | None,
        seed: int,
        n_threads: int,
        cleanup: ExitStack,
    ) -> TrainingCorpus:
        """Select the vocabulary and the encoder, and store the rows."""
        if config.is_published:
            raise ValueError("preset='published' needs the documents in memory, not in a stream.")
        stream = self.collect_statistics(config, seed, n_threads)
        if stream.document_type is None:
            raise ValueError("The stream has no document with words and a weight above zero.")
        encoder = texts = None
        if config.model_type.is_supervised:
            encoder = create_encoder(stream.target_statistics, config.class_weight)
            config.check_classes(encoder)
        if stream.document_type == DocumentType.COUNTS:
            names = np.array(stream.words, object) if stream.has_column_names else None
            words = stream.words if words is None else words
            features = build_count_features(config, stream.n_columns, words, names)
        else:
            texts = stream.get_text_sample()
            features, _, _ = build_distinct_features(
                config, texts, words, n_threads, stream.frequencies
            )
        partitioner = ShardPartitioner(config, features, encoder, stream, seed)
        del stream  # releases the word frequencies
        storage = cleanup.enter_context(ExitStack())
        resident, shards = self._store_rows(partitioner, n_threads, storage)
        if isinstance(encoder, TargetScaler):
            accepting = partitioner.statistics.outliers.accept_predictable_values(
                encoder,
                lambda: (
                    resident.corpus.compute_word_statistics(True, n_threads)
                    + shards.statistics.word_statistics
                )[0],
                partitioner.n_rows,
            )
            if accepting is not encoder:  # the stored targets lack the accepted values
                storage.close()
                partitioner.reset_encoder(encoder := accepting)
                resident, shards = self._store_rows(partitioner, n_threads, storage)
            partitioner.statistics.outliers.warn_ignored(encoder)
        if len(resident.corpus) == 0 and shards.statistics.n_rows:
            raise ValueError("Almost every document of the stream is empty.")
        if config.merges_copies and partitioner.n_shards == 1:
            originals = group_copies(resident.corpus, n_threads)
            if originals is not None and shards.statistics.n_rows:
                # Copies are merged in memory, so a cluster sends this small corpus to the client.
                partitioner.resident_fraction = 1
                resident, shards = self._store_rows(partitioner, n_threads, storage)
                originals = group_copies(resident.corpus, n_threads)
            if originals is not None:
                resident = merge_copies(resident, originals)
        mean_weight = partitioner.mean_sample_weight
        return TrainingCorpus(features, encoder, resident, shards, texts, mean_weight)

    def _store_rows(
        self, partitioner: ShardPartitioner, n_threads: int, cleanup: ExitStack
    ) -> tuple[Shard, ShardSet]:
        blocks, shards = self.partition_rows(partitioner, n_threads, cleanup)
        return partitioner.assemble_shard(blocks, n_threads), shards
