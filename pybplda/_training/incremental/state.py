"""Creation of the `IncrementalState` from which a call of `update_model` starts."""

from dataclasses import replace

import numpy as np

from pybplda._data.documents import find_nonempty_rows
from pybplda._data.vocabulary_updater import VocabularyUpdater
from pybplda._model import TopicModel
from pybplda._model.state import IncrementalState
from pybplda._model.weights import ModelWeights
from pybplda._training.config import TrainingConfig
from pybplda._training.context import TrainingContext
from pybplda._training.corpus import TrainingCorpus
from pybplda._training.incremental.label_shift import compute_label_fractions
from pybplda._utils.validation import draw_seed

LENGTH_SAMPLE_SIZE = 1024  # documents from which a fit's mean length is estimated
# Typical values, for a model file that has no saved state.
ASSUMED_WORD_COUNT = 20.0  # occurrences of the mean word
ASSUMED_DOCUMENT_LENGTH = 100.0  # words
ASSUMED_EPOCHS = 4


def create_state_from_fit(
    context: TrainingContext,
    config: TrainingConfig,
    corpus: TrainingCorpus,
    weights: ModelWeights,
    seed: int,
) -> IncrementalState:
    """Summarize a finished fit, so that `update_model` can continue it."""
    rows = find_nonempty_rows(context.corpus)
    sample = context.corpus.select_rows(rows[:: -(-len(rows) // LENGTH_SAMPLE_SIZE)])
    word_counts = sample.compute_word_statistics(weights.inference.log_counts, 1)[1]
    n_documents = float(context.count_documents(rows))
    state = IncrementalState(
        int(seed),
        n_documents=n_documents,
        word_count=float(word_counts.sum()) * n_documents / len(sample),
        n_visits=n_documents * (1 + context.n_epochs),
        is_published=config.is_published,
        checked_column_count=corpus.features.n_words,
    )
    if corpus.texts is not None and (vocabulary := corpus.features.vocabulary) is not None:
        updater = VocabularyUpdater(config.create_vocabulary_builder(), 1)
        state.dropped_words = updater.list_dropped_words(vocabulary, corpus.texts)
    if (targets := corpus.resident.targets) is not None:
        labeled_rows = np.flatnonzero(targets.is_labeled)
        state.n_labeled = float(len(labeled_rows) + context.shards.statistics.n_labeled)
        state.mean_sample_weight = float(corpus.mean_sample_weight)
        fractions = compute_label_fractions(targets, labeled_rows)
        state.label_counts = (state.n_labeled * fractions).tolist()
        state.supervised_sample_count = state.n_labeled * (1 + context.n_epochs)
    return state


def copy_state(model: TopicModel | None, config: TrainingConfig) -> IncrementalState:
    """Return a state that the caller may change: a copy of the model's, or a new one."""
    if model is None:
        return IncrementalState(draw_seed(config.random_state), is_published=config.is_published)
    if (state := model.incremental_state) is None:
        return _estimate_state(model, config)
    if state.is_published != config.is_published:
        fitted = "published" if state.is_published else "default"
        raise ValueError(
            f"preset={config.preset!r} differs from the fitted preset {fitted!r}. Call fit() to "
            "change it."
        )
    return replace(state)


def _estimate_state(model: TopicModel, config: TrainingConfig) -> IncrementalState:
    word_count = ASSUMED_WORD_COUNT * model.n_words
    n_documents = max(word_count / ASSUMED_DOCUMENT_LENGTH, 100)
    return IncrementalState(
        seed=0,
        n_documents=n_documents,
        word_count=word_count,
        n_visits=ASSUMED_EPOCHS * n_documents,
        n_labeled=n_documents,
        supervised_sample_count=ASSUMED_EPOCHS * n_documents,
        mean_sample_weight=1.0,
        is_published=config.is_published,
        dropped_words=[] if model.features.reads_text else None,
        checked_column_count=model.n_words,
    )
