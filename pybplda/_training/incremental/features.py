"""Changes to a model's columns in one batch: new words before training, and frequent ones after."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
lazy from scipy.sparse import csr_matrix

from pybplda import _core
from pybplda._data.documents import Counts, Documents, Texts, to_matrix
from pybplda._data.features import FeatureSpace
from pybplda._data.vocabulary import Vocabulary, load_default_tables, pack_terms
from pybplda._data.vocabulary_updater import VocabularyUpdater, create_seed_vocabulary
from pybplda._model.state import IncrementalState
from pybplda._model.weights import ModelWeights
from pybplda._training.config import TrainingConfig
from pybplda._training.corpus import build_features, check_documents
from pybplda._training.incremental.workspace import DOCUMENT_COUNT
from pybplda._training.seed_words import list_seed_strings
from pybplda._utils.arrays import copy_aligned


def extend_features(
    features: FeatureSpace | None,
    config: TrainingConfig,
    documents: Documents,
    words: Iterable[str] | None,
    updater: VocabularyUpdater,
    state: IncrementalState,
) -> tuple[FeatureSpace, _core.Source]:
    """Return ``features`` with the batch's new words, and the batch as counts in those columns."""
    check_documents(documents, words)
    if features is None:
        if isinstance(documents, Counts):
            return build_features(config, documents, words, updater.n_threads)
        mask_identifiers = updater.builder.mask_identifiers
        tables = None if documents.is_tokenized else load_default_tables(mask_identifiers)
        vocabulary = create_seed_vocabulary(list_seed_strings(config.seed_words), tables)
        features, state.dropped_words = FeatureSpace(len(vocabulary), vocabulary), []
    if isinstance(documents, Texts) and features.vocabulary is not None:
        vocabulary, corpus = updater.extend_vocabulary(
            features.vocabulary, documents, state.dropped_words or ()
        )
        return features.replace_vocabulary(vocabulary), corpus
    if isinstance(documents, Counts) and words is not None:
        features, documents = _align_columns(features, documents, words, updater)
    source = features.wrap_documents(documents, config.model_type)
    return features, source.to_corpus(updater.n_threads)


def drop_frequent_words(
    features: FeatureSpace,
    weights: ModelWeights,
    updater: VocabularyUpdater,
    state: IncrementalState,
) -> tuple[FeatureSpace, ModelWeights, np.ndarray | None]:
    """Remove the words that have become too frequent, and renumber those in ``state``.

    The last result is a mask of the kept columns, or None if all are kept.
    """
    history, vocabulary = weights.word_history, features.vocabulary
    if state.dropped_words is None or history is None or vocabulary is None:
        return features, weights, None
    word_ids = updater.find_frequent_words(
        history[:, DOCUMENT_COUNT],
        state.n_documents,
        state.checked_column_count,
        len(state.dropped_words),
        state.all_seed_word_ids,
    )
    if len(word_ids) == 0:
        return features, weights, None
    reduced, is_kept = vocabulary.remove_terms(word_ids)
    if not is_kept[state.all_seed_word_ids].all() or not is_kept.any():
        return features, weights, None  # a seed bigram needs both its words
    new_ids = np.cumsum(is_kept) - 1
    state.dropped_words = state.dropped_words + vocabulary.decode_word_ids(word_ids)
    state.checked_column_count = int(is_kept[: state.checked_column_count].sum())
    state.seed_word_ids = [new_ids[ids].tolist() for ids in state.seed_word_ids]
    weights = replace(
        weights,
        topic_word=copy_aligned(weights.topic_word[is_kept]),
        column_scale=copy_aligned(weights.column_scale),
        word_weights=weights.word_weights[is_kept],
        word_history=history[is_kept],
    )
    weights.set_column_sums(weights.topic_word.sum(axis=0, dtype=np.float64))
    return features.replace_vocabulary(reduced), weights, is_kept


def _align_columns(
    features: FeatureSpace, counts: Counts, words: Iterable[str], updater: VocabularyUpdater
) -> tuple[FeatureSpace, Counts]:
    """Add the unknown ``words`` to ``features``, and move ``counts`` into the resulting columns."""
    terms, vocabulary = Vocabulary.from_words(words).words, features.vocabulary
    if vocabulary is None:
        raise ValueError("This model was fitted on bare counts, so it cannot match up words.")
    if counts.matrix.shape[1] != len(terms):
        raise ValueError(f"X has {counts.matrix.shape[1]:,} columns, but words has {len(terms):,}.")
    capacity = max(updater.builder.max_terms - len(vocabulary), 0)
    vocabulary = vocabulary.append_terms(vocabulary.find_unknown_terms(terms)[:capacity])
    word_ids = vocabulary.native.find_terms(*pack_terms(terms))
    validated = to_matrix(counts.to_source().to_corpus(updater.n_threads), updater.n_threads)
    known = validated[:, word_ids >= 0]
    arrays = known.data, word_ids[word_ids >= 0][known.indices], known.indptr
    matrix = csr_matrix(arrays, shape=(len(counts), len(vocabulary)))
    return features.replace_vocabulary(vocabulary), Counts(matrix)
