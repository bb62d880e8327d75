"""`train_model`: load the data, run the model's algorithm, and build the `TopicModel`."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
lazy from tqdm.auto import tqdm

from pybplda import __version__, _core
from pybplda._data.documents import find_nonempty_rows
from pybplda._data.rows import TrainingData
from pybplda._model import TopicModel
from pybplda._model.state import TrainingHistory
from pybplda._model.weights import ModelWeights
from pybplda._serialization.values import encode_fields
from pybplda._training.background import has_background_topic
from pybplda._training.checkpoint import Checkpoint, ReplayLog
from pybplda._training.config import TrainingConfig
from pybplda._training.context import TrainingContext
from pybplda._training.corpus import TrainingCorpus, load_in_memory, load_validation_set
from pybplda._training.hyperparameters import (
    choose_supervised_topic_count,
    choose_unsupervised_topic_count,
    resolve_hyperparameters,
    resolve_topic_count,
)
from pybplda._training.incremental.state import create_state_from_fit
from pybplda._training.lda import train_lda
from pybplda._training.plsa import train_plsa
from pybplda._training.published import train_published
from pybplda._training.seed_words import find_seed_word_ids
from pybplda._training.sharding.loader import StreamLoader
from pybplda._training.sharding.shards import CorpusStatistics, Shard
from pybplda._training.supervised import train_supervised
from pybplda._training.word_alignment import align_short_documents
from pybplda._utils.enums import ModelType
from pybplda._utils.threads import resolve_thread_count
from pybplda._utils.validation import draw_seed
from pybplda.io import Stream
lazy from pybplda._training.sharding.disk import DiskLoader


class _TrainedWeights(NamedTuple):
    weights: ModelWeights
    alpha: np.ndarray | None = None
    background_topic: int | None = None


def train_model(config: TrainingConfig, data: TrainingData) -> TopicModel:
    """Fit a new model. ``data.X`` may be documents, a `Stream` or a `StreamLoader`."""
    n_threads = resolve_thread_count(config.n_jobs)
    replay_log, seed = _open_replay_log(config, draw_seed(config.random_state))
    with ExitStack() as cleanup:
        corpus = _load_corpus(config, data, seed, n_threads, cleanup)
        replay_log.check_fingerprint("numbers of workers", lambda: corpus.shards.worker_count)
        replay_log.check_fingerprint("data", lambda: corpus.compute_checksum(n_threads))
        context = TrainingContext(
            corpus.resident.corpus,
            np.random.default_rng(seed),
            n_threads,
            cleanup.enter_context(_open_progress_bar()) if config.verbose else None,
            corpus.shards,
            replay_log,
        )
        rows = find_nonempty_rows(context.corpus)
        if len(rows) == 0:
            raise ValueError("Every document is empty: X has no count above zero.")
        if config.model_type.is_supervised:
            trained = _fit_supervised(context, config, corpus, rows, data)
        else:
            trained = _fit_unsupervised(context, config, corpus, rows)
        replay_log.check_replay_complete()
        state = create_state_from_fit(context, config, corpus, trained.weights, seed)
    if isinstance(replay_log, Checkpoint) and replay_log is not config.checkpoint:
        replay_log.remove_files()
    history = TrainingHistory(
        np.array(context.losses),
        np.array(context.validation_losses),
        int(np.ceil(context.n_epochs)),
        context.validation_score,
        context.baseline_score,
        context.validation_recalls,
        context.validation_supports,
    )
    output_arrays = {} if corpus.encoder is None else corpus.encoder.get_output_arrays()
    return TopicModel(
        config.model_type,
        config.get_parameters(),
        replace(trained.weights, **output_arrays),
        corpus.features,
        corpus.encoder,
        history,
        state,
        trained.alpha,
        trained.background_topic,
    ).record_text_columns(corpus.text_columns)


def _load_corpus(
    config: TrainingConfig, data: TrainingData, seed: int, n_threads: int, cleanup: ExitStack
) -> TrainingCorpus:
    if not isinstance(data.X, Stream | StreamLoader):
        return load_in_memory(config, data, n_threads)
    if data.y is not None or data.sample_weight is not None:
        raise ValueError("A stream has its own targets and weights; pass no y or sample_weight.")
    loader = DiskLoader(data.X) if isinstance(data.X, Stream) else data.X
    return loader.load_corpus(config, data.words, seed, n_threads, cleanup)


def _fit_supervised(
    context: TrainingContext,
    config: TrainingConfig,
    corpus: TrainingCorpus,
    rows: np.ndarray,
    data: TrainingData,
) -> _TrainedWeights:
    """Run BP-sLDA on the nonempty resident ``rows`` and the shards."""
    targets, n_words = corpus.resident.targets, corpus.features.n_words
    assert targets is not None
    labeled_rows = targets.filter_labeled(rows)
    if not (targets.weights[labeled_rows].any() or context.shards.statistics.n_labeled):
        raise ValueError("No document of X has both a word and a label.")
    seeds = find_seed_word_ids(config.seed_words, corpus.features)
    n_documents = context.count_documents(rows)
    default_count = choose_supervised_topic_count(targets.n_groups, n_documents, n_words)
    n_topics = resolve_topic_count(config.n_components, default_count, n_words, len(seeds))
    params = resolve_hyperparameters(config, n_topics, seeds, targets.n_outputs)
    if config.is_published:
        if data.validation_data is not None:
            raise ValueError("validation_data is not part of preset='published'.")
        weights = train_published(context, params, labeled_rows, targets)
        return _TrainedWeights(_normalize_and_sort_topics(context, weights, rows, 0)[0])

    validation = None
    if data.validation_data is not None:
        validation = load_validation_set(
            config.model_type,
            corpus,
            data.validation_data,
            context.n_threads,
            data.validation_locations,
        )
    context.replay_log.check_fingerprint(
        "validation data",
        lambda: validation and CorpusStatistics.from_shard(Shard(*validation), 1).checksum,
    )
    weights = train_supervised(context, params, targets, rows, validation)
    if params.alpha is None:  # the user's prior applies to every document
        assert corpus.encoder is not None
        weights = align_short_documents(
            context, weights, corpus.encoder, targets, labeled_rows, params.all_seed_word_ids
        )
    weights, order = _normalize_and_sort_topics(context, weights, rows, len(seeds))
    has_background = has_background_topic(n_topics, targets.n_groups, len(seeds))
    return _TrainedWeights(weights, None, int(order.argmax()) if has_background else None)


def _fit_unsupervised(
    context: TrainingContext, config: TrainingConfig, corpus: TrainingCorpus, rows: np.ndarray
) -> _TrainedWeights:
    """Run BP-LDA or pLSA on the nonempty resident ``rows`` and the shards."""
    seeds, n_words = find_seed_word_ids(config.seed_words, corpus.features), corpus.features.n_words
    default_count = choose_unsupervised_topic_count(config, context.count_documents(rows))
    n_topics = resolve_topic_count(config.n_components, default_count, n_words, len(seeds))
    if config.model_type == ModelType.PLSA:
        weights = train_plsa(context, n_topics, rows, config.max_iter, config.tol)
        return _TrainedWeights(_normalize_and_sort_topics(context, weights, rows, 0)[0])

    params = resolve_hyperparameters(config, n_topics, seeds)
    if config.is_published:
        weights = train_published(context, params, rows, None)
    else:
        weights = train_lda(context, params, rows)
    n_fixed = n_topics if np.ndim(config.alpha) == 1 else len(seeds)
    weights, _ = _normalize_and_sort_topics(context, weights, rows, n_fixed)
    alpha = weights.prior[:n_topics] if params.alpha is None else params.alpha
    return _TrainedWeights(weights, np.full(n_topics, alpha, np.float64))


def _normalize_and_sort_topics(
    context: TrainingContext, weights: ModelWeights, rows: np.ndarray, n_fixed: int
) -> tuple[ModelWeights, np.ndarray]:
    """Normalize the topics, and sort all but the first ``n_fixed`` by descending mean proportion.

    Returns the weights, and each topic's previous index.
    """
    n_topics = weights.n_topics
    means = context.infer_proportions(weights, context.sample_rows(rows)).mean(axis=0)
    order = np.r_[:n_fixed, n_fixed + np.argsort(-means[n_fixed:], kind="stable")]
    _core.reorder_columns(weights.topic_word, order, weights.column_scale[order], context.n_threads)
    weights.column_scale[:n_topics] = 1
    weights.prior[:n_topics] = weights.prior[order]
    if weights.short_prior is not None:
        weights.short_prior[:n_topics] = weights.short_prior[order]
    weights.coef[:, :n_topics] = weights.coef[:, order]
    return replace(weights, mean_proportions=means[order]), order


def _open_replay_log(config: TrainingConfig, seed: int) -> tuple[ReplayLog, int]:
    """Return the fit's log and its seed, which is the checkpoint's if one is resumed."""
    if (checkpoint := config.checkpoint) is None:
        return ReplayLog(), seed
    if not isinstance(checkpoint, Checkpoint):
        checkpoint = Checkpoint(checkpoint)
    settings = [__version__, config.model_type.value, encode_fields(config.get_parameters())]
    return checkpoint, checkpoint.open_file(zlib.crc32(ascii(settings).encode()), seed)


@contextmanager
def _open_progress_bar() -> Iterator[Any]:
    with tqdm(desc="Training", unit=" documents", unit_scale=True) as bar:
        yield bar
        bar.total = bar.n
