"""`update_model`: extend the vocabulary, train on one batch, and build the next `TopicModel`."""

from dataclasses import replace
from typing import Any

import numpy as np

from pybplda._data.documents import Texts, to_documents
from pybplda._data.features import FeatureSpace
from pybplda._data.labels import to_columns
from pybplda._data.outliers import report_earlier_outliers
from pybplda._data.rows import TrainingData, TrainingRows, check_rows
from pybplda._data.vocabulary_updater import MIN_DOCUMENTS_FOR_FREQUENT, VocabularyUpdater
from pybplda._model import TopicModel
from pybplda._model.state import IncrementalState, ReplayState, TrainingHistory, count_strata
from pybplda._model.weights import ModelWeights
from pybplda._training.config import TrainingConfig
from pybplda._training.context import TrainingContext
from pybplda._training.hyperparameters import (
    choose_supervised_topic_count,
    choose_unsupervised_topic_count,
    resolve_hyperparameters,
    resolve_topic_count,
)
from pybplda._training.incremental import encoders, strata
from pybplda._training.incremental.features import drop_frequent_words, extend_features
from pybplda._training.incremental.published import update_published
from pybplda._training.incremental.repeats import compute_row_keys, update_repeat_decay
from pybplda._training.incremental.replay import Replayer
from pybplda._training.incremental.state import copy_state
from pybplda._training.incremental.supervised import (
    IncrementalSupervisedTrainer,
    initialize_supervised_weights,
)
from pybplda._training.incremental.unsupervised import update_unsupervised
from pybplda._training.incremental.workspace import UNSEEN_WORD_COUNT
from pybplda._training.lda import TOTAL_ALPHA, TOTAL_BETA
from pybplda._training.plsa import FOLD_IN_INFERENCE
from pybplda._training.seed_words import find_seed_word_ids
from pybplda._training.targets import Targets
from pybplda._training.word_alignment import add_short_prior
from pybplda._utils.enums import ModelType
from pybplda._utils.threads import resolve_thread_count
from pybplda._utils.validation import check_model_size

# The stream sizes that n_components="auto" assumes.
SUPERVISED_STREAM_SIZE = 100_000  # documents, and words
MIN_UNSUPERVISED_STREAM_SIZE = 8000  # documents


@np.errstate(all="ignore")  # the resulting weights are checked instead
def update_model(
    model: TopicModel | None, config: TrainingConfig, batch: TrainingData
) -> TopicModel | None:
    """Return ``model`` trained on one more batch, without changing it. None starts a new model.

    The result is None until a batch has had a word and a nonzero weight.
    """
    features, encoder = (None, None) if model is None else (model.features, model.encoder)
    y, classes = batch.y, encoders.resolve_classes(encoder, batch.classes)
    if config.model_type == ModelType.CLASSIFIER and y is not None:
        y = encoders.convert_class_labels(encoder, classes, y)
    documents = to_documents(batch.X) if model is None else model.convert_documents(batch.X)
    rows = check_rows(config.model_type, documents, y, batch.sample_weight)
    if len(documents) and not len(rows.documents):
        return model

    n_threads = resolve_thread_count(config.n_jobs)
    state = copy_state(model, config)
    updater = VocabularyUpdater(config.create_vocabulary_builder(), n_threads)
    features, corpus = extend_features(
        features, config, rows.documents, batch.words, updater, state
    )
    context = TrainingContext(corpus, np.random.default_rng([state.seed, state.n_calls]), n_threads)
    if _can_train(model, context) and (model is None or model.weights.word_history is None):
        state.seed_word_ids = find_seed_word_ids(config.seed_words, features)
    if config.model_type.is_supervised:
        fields = _update_supervised(context, config, model, state, features, rows, classes)
    else:
        fields = _update_unsupervised(context, config, model, state)
    if fields is None:
        return None

    if isinstance(rows.documents, Texts):
        features, fields["weights"], is_kept = drop_frequent_words(
            features, fields["weights"], updater, state
        )
        if is_kept is not None and (replay := fields.get("replay_state")):
            counts = strata.select_words(replay.counts, is_kept)
            fields["replay_state"] = replace(replay, counts=counts)
    if state.n_documents >= MIN_DOCUMENTS_FOR_FREQUENT:
        state.checked_column_count = features.n_words
    state.n_calls += 1
    fields |= {
        "parameters": config.get_parameters(),
        "features": features,
        "history": TrainingHistory(np.array(context.losses), np.zeros(0), n_epochs=1),
        "incremental_state": state,
    }
    if model is not None:
        return replace(model, **fields)
    text_columns = documents.column_names if isinstance(documents, Texts) else ()
    return TopicModel(config.model_type, **fields).record_text_columns(text_columns)


def _can_train(model: TopicModel | None, context: TrainingContext) -> bool:
    """A new model needs a batch with at least one word."""
    return model is not None or bool(context.corpus.get_offsets()[-1] > 0)


def _update_supervised(
    context: TrainingContext,
    config: TrainingConfig,
    model: TopicModel | None,
    state: IncrementalState,
    features: FeatureSpace,
    rows: TrainingRows,
    classes: np.ndarray | None,
) -> dict[str, Any] | None:
    """Train BP-sLDA on the batch, and return the fields of `TopicModel` that it changes.

    The labels are validated even if the batch cannot be trained on.
    """
    encoder, weights = (None, None) if model is None else (model.encoder, model.weights)
    n_earlier, old_mean_weight = state.n_labeled, state.mean_sample_weight
    had_labels, should_rescale = n_earlier > 0, encoders.needs_rescaling(state)
    if config.model_type == ModelType.CLASSIFIER:
        encoder, targets = encoders.update_categorical_encoder(
            encoder, classes, config.class_weight, rows, state
        )
    else:
        previous = encoder
        encoder, targets = encoders.update_target_scaler(previous, rows, state, context.corpus)
        if model is not None and report_earlier_outliers(previous, encoder):
            model = encoders.discard_outlier_statistics(model, encoder, state)
        elif should_rescale and weights is not None:
            weights = encoders.rescale_coef(weights, encoder)
    if not _can_train(model, context):
        return None

    size = SUPERVISED_STREAM_SIZE
    default_count = choose_supervised_topic_count(targets.n_groups, size, size)
    n_topics = _resolve_topic_count(context, config, model, state, default_count)
    params = resolve_hyperparameters(config, n_topics, state.seed_word_ids, targets.n_outputs)
    background_topic = None if model is None else model.background_topic
    if weights is None or not had_labels:
        weights, background_topic = initialize_supervised_weights(
            context, weights, params, targets, state.is_published
        )
    # A model from a format 1 file has no short prior, and continues without one.
    needs_short_prior = params.alpha is None and (not had_labels or weights.short_prior is not None)
    weights = replace(weights, short_prior=None, **encoder.get_output_arrays())
    fields: dict[str, Any] = {"encoder": encoder, "background_topic": background_topic}
    if state.is_published:
        return fields | {"weights": update_published(context, weights, state, params, targets)}
    replay = _resume_replay_state(model if had_labels else None, state, targets, n_earlier)
    labels = to_columns(rows.labels) if targets.head == "gaussian" else targets.values
    keys = compute_row_keys(context, rows.documents, labels, np.flatnonzero(targets.is_labeled))
    sketch = update_repeat_decay(replay.row_sketch, keys, state)
    mean_weight = state.mean_sample_weight or 1
    replayer = Replayer(
        strata.scale_counts(replay.counts, old_mean_weight / mean_weight),
        replace(targets, weights=(rows.weights / mean_weight).astype(np.float32)),
        encoder,
        features.vocabulary,
        model if had_labels else None,
    )
    weights = IncrementalSupervisedTrainer(
        context, weights, state, params, targets, background_topic, replayer
    ).train_batch()
    if needs_short_prior and state.n_labeled:
        weights = add_short_prior(weights, encoder)
    return fields | {"weights": weights, "replay_state": ReplayState(replayer.counts, sketch)}


def _resume_replay_state(
    model: TopicModel | None, state: IncrementalState, targets: Targets, n_earlier: float
) -> ReplayState:
    """Return the model's replay state, or an empty one that lacks ``n_earlier`` labeled rows."""
    if model is not None and model.replay_state is not None:
        return model.replay_state
    state.n_uncounted = n_earlier
    n_strata = count_strata(targets.head, targets.n_outputs)
    return ReplayState(strata.create_empty_counts(n_strata), np.zeros(0, np.uint32))


def _update_unsupervised(
    context: TrainingContext,
    config: TrainingConfig,
    model: TopicModel | None,
    state: IncrementalState,
) -> dict[str, Any] | None:
    """Train BP-LDA or pLSA on the batch, and return the fields of `TopicModel` that it changes."""
    if not _can_train(model, context):
        return None
    n_documents = max(len(context.corpus), MIN_UNSUPERVISED_STREAM_SIZE)
    default_count = choose_unsupervised_topic_count(config, n_documents)
    n_topics = _resolve_topic_count(context, config, model, state, default_count)
    if config.model_type == ModelType.PLSA:
        empty = ModelWeights.create_zeros(FOLD_IN_INFERENCE, 0, n_topics, 0)
        weights, beta = empty if model is None else model.weights, UNSEEN_WORD_COUNT / n_topics
        weights = update_unsupervised(context, weights, state, beta, learning_rate=1.0)
        return {"weights": weights, "encoder": None}

    params = resolve_hyperparameters(config, n_topics, state.seed_word_ids)
    if model is None:
        weights = ModelWeights.create_zeros(params.make_inference_config("none"), 0, n_topics, 0)
        prior = TOTAL_ALPHA / n_topics if params.alpha is None else params.alpha
        alpha: Any = np.full(n_topics, prior, np.float64)
        weights.prior[:n_topics] = alpha - config.is_published  # the MAP objective uses alpha - 1
    else:
        weights, alpha = model.weights, model.alpha
    if config.is_published:
        weights = update_published(context, weights, state, params, None)
    else:
        beta = params.beta or TOTAL_BETA / n_topics
        weights = update_unsupervised(context, weights, state, beta, params.learning_rate)
    return {"weights": weights, "encoder": None, "alpha": alpha}


def _resolve_topic_count(
    context: TrainingContext,
    config: TrainingConfig,
    model: TopicModel | None,
    state: IncrementalState,
    default_count: int,
) -> int:
    """Return the number of topics, which the first batch fixes."""
    n_words, n_seeded = context.corpus.n_words, len(state.seed_word_ids)
    if model is None:
        return resolve_topic_count(config.n_components, default_count, n_words, n_seeded)
    if config.n_components not in ("auto", model.n_topics):
        raise ValueError(
            f"n_components is {config.n_components!r}, but the model has {model.n_topics} topics. "
            "partial_fit cannot change that; call fit() instead."
        )
    check_model_size(n_words, model.n_topics)
    return model.n_topics
