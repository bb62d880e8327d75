"""The encoded training corpus, and its construction from documents in memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from pybplda import _core
from pybplda._data.documents import Documents, Texts, count_distinct_words, to_documents
from pybplda._data.duplicates import find_representatives, group_copies
from pybplda._data.encoders import TargetEncoder, TargetScaler, create_encoder
from pybplda._data.features import FeatureSpace, get_column_names
from pybplda._data.outliers import OutlierSet, RowLocations
from pybplda._data.rows import (
    TrainingData,
    TrainingRows,
    check_labels,
    check_rows,
    compute_target_statistics,
    make_zero_weight_error,
)
from pybplda._training.backprop import ValidationSet
from pybplda._training.config import TrainingConfig
from pybplda._training.copies import merge_copies
from pybplda._training.seed_words import list_seed_strings
from pybplda._training.sharding.shards import CorpusStatistics, EmptyShardSet, Shard, ShardSet
from pybplda._training.targets import create_normalized_targets
from pybplda._utils.enums import ModelType
from pybplda._utils.validation import MAX_TOPICS, check_model_size


@dataclass(frozen=True)
class TrainingCorpus:
    """All the rows of a fit, counted and encoded."""

    features: FeatureSpace
    encoder: TargetEncoder | None
    resident: Shard  # the rows in memory
    shards: ShardSet  # the others
    texts: Texts | None  # the raw documents, or a sample of them
    mean_sample_weight: float  # of the labeled rows, on the user's scale

    @property
    def text_columns(self) -> tuple[str, ...]:
        """The names of the columns from which the texts were read, if known."""
        return () if self.texts is None else self.texts.column_names

    def compute_checksum(self, n_threads: int) -> int:
        resident = CorpusStatistics.from_shard(self.resident, n_threads)
        return resident.checksum + self.shards.statistics.checksum


def load_in_memory(config: TrainingConfig, data: TrainingData, n_threads: int) -> TrainingCorpus:
    """Validate ``data``, select the vocabulary and the encoder, and encode the rows."""
    rows = check_rows(config.model_type, data.X, data.y, data.sample_weight)
    if len(rows.documents) == 0 and data.sample_weight is not None and np.size(data.sample_weight):
        raise make_zero_weight_error()
    features, corpus, originals = build_distinct_features(
        config, rows.documents, data.words, n_threads
    )
    encoder, targets, mean_weight = None, None, 1.0
    if config.model_type.is_supervised:
        max_weight = rows.weights.max()
        rows = rows._replace(weights=rows.weights / max_weight)
        statistics = compute_target_statistics(config.model_type, rows, config.is_published)
        encoder = create_encoder(statistics, config.class_weight)
        config.check_classes(encoder)
        if isinstance(encoder, TargetScaler):
            encoder = resolve_outliers(encoder, rows, corpus, data.locations)
        targets = create_normalized_targets(
            encoder, encoder.encode_batch(rows.labels), rows.weights
        )
        mean_weight = max_weight * rows.weights[targets.is_labeled].mean()
    resident = Shard(corpus, targets)
    if originals is not None:
        resident = merge_copies(resident, originals)
    texts = rows.documents if isinstance(rows.documents, Texts) else None
    return TrainingCorpus(features, encoder, resident, EmptyShardSet(), texts, mean_weight)


def resolve_outliers(
    scaler: TargetScaler,
    rows: TrainingRows,
    corpus: _core.Source,
    locations: RowLocations | None = None,
) -> TargetScaler:
    """Return a scaler that accepts the predictable outliers of ``rows``, and warn of the others."""
    outliers = OutlierSet.from_rows(scaler, rows.labels, corpus, rows.is_kept, locations)
    accepting = outliers.accept_predictable_values(
        scaler, lambda: corpus.compute_word_statistics(False, 1)[0], len(corpus)
    )
    if accepting is not scaler:
        outliers = OutlierSet.from_rows(accepting, rows.labels, corpus, rows.is_kept, locations)
    outliers.warn_ignored(accepting)
    return accepting


def build_distinct_features(
    config: TrainingConfig,
    documents: Documents,
    words: Iterable[str] | None,
    n_threads: int,
    corpus_frequencies: _core.WordFrequencyCounter | None = None,
) -> tuple[FeatureSpace, _core.Source, np.ndarray | None]:
    """Like `build_features`, with copies counted once. Also return `group_copies`."""
    features, corpus = build_features(config, documents, words, n_threads, corpus_frequencies)
    originals = group_copies(corpus, n_threads) if config.merges_copies else None
    if originals is not None and isinstance(documents, Texts):
        if corpus_frequencies is not None and corpus_frequencies.n_texts == len(documents):
            corpus_frequencies = None  # the sample is the full corpus
        distinct = documents.select_rows(find_representatives(originals))
        features, _ = build_features(config, distinct, words, n_threads, corpus_frequencies)
        corpus = features.wrap_documents(documents, config.model_type).to_corpus(n_threads)
    return features, corpus, originals


def build_features(
    config: TrainingConfig,
    documents: Documents,
    words: Iterable[str] | None,
    n_threads: int,
    corpus_frequencies: _core.WordFrequencyCounter | None = None,
) -> tuple[FeatureSpace, _core.Source]:
    """Return the columns of a new model, and ``documents`` as counts in them.

    If ``documents`` is a sample of texts, ``corpus_frequencies`` describes the full corpus.
    """
    check_documents(documents, words)
    if isinstance(documents, Texts):
        vocabulary, corpus = config.create_vocabulary_builder().build_vocabulary(
            documents, n_threads, list_seed_strings(config.seed_words), corpus_frequencies
        )
        return FeatureSpace(len(vocabulary), vocabulary), corpus
    n_words, column_names = documents.matrix.shape[1], get_column_names(documents)
    features = build_count_features(config, n_words, words, column_names)
    return features, documents.to_source().to_corpus(n_threads)


def build_count_features(
    config: TrainingConfig,
    n_words: int,
    words: Iterable[str] | None,
    column_names: np.ndarray | None,
) -> FeatureSpace:
    """Describe a count matrix. The model's size is checked first, before anything is allocated."""
    n_topics: Any = config.n_components
    is_known = isinstance(n_topics, Integral) and int(n_topics) <= MAX_TOPICS
    check_model_size(n_words, int(n_topics) if is_known else 1)
    return FeatureSpace.from_columns(n_words, words, column_names)


def check_documents(documents: Documents, words: Iterable[str] | None) -> None:
    """Raise if there are no training ``documents``, or if ``words`` does not apply to them."""
    if len(documents) == 0:
        raise ValueError("X has no documents; a minimum of 1 is required.")
    if words is not None and isinstance(documents, Texts):
        raise ValueError("words names the columns of a count matrix, but X holds texts.")


def load_validation_set(
    model_type: ModelType,
    corpus: TrainingCorpus,
    validation_data: Any,
    n_threads: int,
    locations: RowLocations | None = None,
) -> ValidationSet:
    """Encode the ``validation_data`` argument, and keep the rows with a known word and a label."""
    if not isinstance(validation_data, (tuple, list)) or len(validation_data) != 2:
        raise ValueError("validation_data must be a pair (X, y).")
    X, y = validation_data
    encoder = corpus.encoder
    assert encoder is not None
    source = corpus.features.wrap_documents(to_documents(X, corpus.text_columns), model_type)
    documents = source.to_corpus(n_threads)
    labels = check_labels(model_type, y, len(documents), encoder)
    values = encoder.encode_labels(labels)
    outliers = OutlierSet.from_rows(encoder, labels, documents, locations=locations)
    outliers.warn_ignored(encoder, "validation_data")
    if values.shape[1] != encoder.n_columns:
        raise ValueError(
            f"validation_data's y has {values.shape[1]} columns, but y has {encoder.n_columns}."
        )
    targets = create_normalized_targets(encoder, values, np.ones(len(values)))
    is_usable = targets.is_labeled & (targets.weights > 0) & (count_distinct_words(documents) > 0)
    if len(rows := np.flatnonzero(is_usable)) == 0:
        raise ValueError("validation_data has no document with both a known word and a label.")
    return ValidationSet(documents.select_rows(rows), targets.select_rows(rows))
