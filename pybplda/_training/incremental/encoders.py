"""Running updates of the target encoders: class fractions, or means and scales."""

from dataclasses import replace

import numpy as np

from pybplda import _core
from pybplda._data.encoders import (
    CategoricalEncoder,
    ClassWeight,
    MultilabelEncoder,
    TargetEncoder,
    TargetScaler,
    compute_class_weights,
    create_categorical_encoder,
)
from pybplda._data.labels import (
    LabelFormat,
    detect_label_format,
    find_labeled_rows,
    to_columns,
    to_label_array,
)
from pybplda._data.rows import TrainingRows
from pybplda._data.target_distribution import TargetDistributions
from pybplda._data.target_statistics import ClassCounts, Moments
from pybplda._model import TopicModel
from pybplda._model.state import N_BINS, IncrementalState
from pybplda._model.weights import ModelWeights
from pybplda._training.corpus import resolve_outliers
from pybplda._training.incremental.label_shift import TARGET_BIN_EDGES
from pybplda._training.incremental.strata import clear_strata
from pybplda._training.targets import Targets, create_targets
from pybplda._utils.arrays import copy_aligned

# Labels, after which a change of a target's mean or scale no longer changes the predictions.
MIN_LABELS_FOR_RESCALING = 100
MAX_DRIFT_FOR_RESCALING = 0.5  # standard deviations from the mean of all targets to the recent mean


def resolve_classes(
    encoder: TargetEncoder | None, declared: np.ndarray | None
) -> np.ndarray | None:
    """Return the model's classes, or else the ``declared`` ones. They must not differ."""
    if not isinstance(encoder, CategoricalEncoder):
        return declared
    if declared is not None and declared.tolist() != encoder.classes.tolist():
        raise ValueError(
            f"classes={declared.tolist()!r} is not the same as the model's, "
            f"{encoder.classes.tolist()!r}. partial_fit cannot add a class; call fit() instead."
        )
    return encoder.classes


def convert_class_labels(
    encoder: TargetEncoder | None, classes: np.ndarray | None, y: object
) -> np.ndarray:
    """Convert ``y``. In a small batch, only ``classes`` tell label lists from indicator rows."""
    has_lists = isinstance(encoder, MultilabelEncoder) and encoder.label_format == LabelFormat.LISTS
    is_ambiguous = classes is not None and classes.tolist() == [0, 1] and not has_lists
    return to_label_array(y, None if is_ambiguous else classes)


def update_categorical_encoder(
    encoder: TargetEncoder | None,
    classes: np.ndarray | None,
    class_weight: ClassWeight,
    rows: TrainingRows,
    state: IncrementalState,
) -> tuple[CategoricalEncoder, Targets]:
    """Add a batch to the class fractions. Return the new encoder, and the batch's targets."""
    is_labeled = find_labeled_rows(rows.labels)
    if state.n_labeled == 0 or not isinstance(encoder, CategoricalEncoder):
        encoder = _create_uniform_encoder(classes, rows.labels)
    label_format, classes = encoder.label_format, encoder.classes
    values = encoder.encode_labels(rows.labels)
    if values.shape[1] != encoder.n_columns:
        raise ValueError(f"y has {values.shape[1]} columns, but there are {len(classes)} classes.")

    fractions = encoder.class_fractions
    always_labeled = isinstance(encoder, MultilabelEncoder) and encoder.always_labeled
    labeled_weights = rows.weights[is_labeled]
    if batch_fraction := _add_label_weights(state, labeled_weights):
        counts = ClassCounts.from_encoded(
            label_format, classes, values[is_labeled], labeled_weights / labeled_weights.max()
        )
        always_labeled &= counts.always_labeled
        batch_totals = batch_fraction * counts.class_totals
        fractions = (1 - batch_fraction) * fractions + batch_totals / counts.total_weight
    class_weights = compute_class_weights(class_weight, classes, fractions)
    encoder = create_categorical_encoder(
        label_format, classes, fractions, class_weights, always_labeled
    )
    weights = compute_row_weights(encoder, values, rows.weights / (state.mean_sample_weight or 1))
    return encoder, create_targets(encoder, values, weights)


def compute_row_weights(
    encoder: CategoricalEncoder, values: np.ndarray, sample_weights: np.ndarray
) -> np.ndarray:
    """Multiply ``sample_weights`` by class weights that have a mean of one over the stream."""
    fractions = encoder.class_fractions
    weighted_total = (fractions * encoder.get_class_weights()).sum()
    mean_class_weight = weighted_total / fractions.sum() if fractions.any() else 1.0
    return encoder.apply_class_weights(values, sample_weights) / (mean_class_weight or 1)


def update_target_scaler(
    encoder: TargetEncoder | None, rows: TrainingRows, state: IncrementalState, corpus: _core.Source
) -> tuple[TargetScaler, Targets]:
    """Add a batch to the means and scales. Return the new encoder, and the batch's targets."""
    table = to_columns(rows.labels)
    n_targets = table.shape[1]
    if not isinstance(encoder, TargetScaler):
        encoder = TargetScaler(rows.labels.ndim, *np.zeros((2, n_targets)))
        if not state.is_published:
            empty = TargetDistributions.from_labels(np.full_like(rows.labels, np.nan), rows.weights)
            encoder = replace(encoder, distributions=empty)
        state.target_weights = [0.0] * n_targets
    encoder.encode_labels(rows.labels)  # rejects another number of targets
    is_known = ~np.isnan(table)
    batch_fraction = _add_label_weights(state, rows.weights[is_known.any(axis=1)])
    weights = rows.weights / (state.mean_sample_weight or 1)
    # Each target has its own total weight, because some may be missing in most rows.
    old_weights = (1 - batch_fraction) * np.array(state.target_weights or [1.0] * n_targets)
    batch_weights = np.einsum("d,dc->c", weights, is_known) / max(state.n_labeled, 1)
    state.target_weights = (old_weights + batch_weights).tolist()
    if encoder.distributions is None:
        moments = Moments(encoder.ndim, old_weights, encoder.means, encoder.scales)
        moments += replace(Moments.from_labels(rows.labels, weights), total_weights=batch_weights)
        encoder = TargetScaler(encoder.ndim, moments.means, moments.deviations)
    else:
        batch = TargetDistributions.from_labels(rows.labels, weights)
        distributions = encoder.distributions.normalize_weights(old_weights)
        distributions += batch.normalize_weights(batch_weights)
        encoder = TargetScaler.from_distributions(distributions.accept_recurring_values())
        encoder = resolve_outliers(encoder, rows, corpus)
    return encoder, create_targets(encoder, encoder.encode_labels(rows.labels), weights)


def discard_outlier_statistics(
    model: TopicModel, scaler: TargetScaler, state: IncrementalState
) -> TopicModel:
    """Remove what earlier targets, which ``scaler`` now rejects, added to the label statistics."""
    if (replay := model.replay_state) is None:
        return model
    means = replay.counts.means.reshape(-1, N_BINS).T
    counts = clear_strata(replay.counts, scaler.find_outliers(means).T.ravel(), model.n_words)
    # The detector binned the earlier targets on a scale that the outliers determined.
    bins = np.digitize(scaler.encode_labels(means).T.ravel(), TARGET_BIN_EDGES)
    state.label_counts = np.bincount(bins, counts.sizes, len(TARGET_BIN_EDGES) + 1).tolist()
    state.recent_label_fractions, state.recent_target_means = [], []
    return replace(model, replay_state=replace(replay, counts=counts))


def needs_rescaling(state: IncrementalState) -> bool:
    """Return whether `rescale_coef` should keep the predictions of the coefficients.

    It should not if they are barely trained, or were trained on part of a sorted stream: the
    predictions must then widen with the range of the targets.
    """
    drift = abs(state.recent_target_means[-1]) if state.recent_target_means else 0.0
    n_labels = state.n_labeled if state.is_published else state.supervised_sample_count
    return n_labels >= MIN_LABELS_FOR_RESCALING and drift <= MAX_DRIFT_FOR_RESCALING


def rescale_coef(weights: ModelWeights, scaler: TargetScaler) -> ModelWeights:
    """Convert the coefficients to the units of ``scaler``, so that predictions are unchanged."""
    coef, n_topics = copy_aligned(weights.coef), weights.n_topics
    varies = (scaler.scales > 0) & (weights.output_scales > 0)
    unscaled = coef[varies, :n_topics] * weights.output_scales[varies, None]
    shifts = (weights.output_offsets - scaler.means)[varies, None]
    coef[varies, :n_topics] = (unscaled + shifts) / scaler.scales[varies, None]
    return replace(weights, coef=coef)


def _create_uniform_encoder(classes: np.ndarray | None, labels: np.ndarray) -> CategoricalEncoder:
    """Create the encoder of a model that has seen no label, in the format of ``labels``."""
    label_format = detect_label_format(labels)
    if classes is None:
        if label_format != LabelFormat.INDICATOR:
            raise ValueError(
                "classes must be passed on the first call to partial_fit: list every class that "
                "any batch will hold."
            )
        classes = np.arange(labels.shape[1])
    n_classes = len(classes)
    if label_format == LabelFormat.INDICATOR and classes.tolist() != list(range(n_classes)):
        raise ValueError("The classes of an indicator matrix are its column numbers: 0, 1, ...")
    if label_format == LabelFormat.SINGLE and n_classes < 2:
        raise ValueError("classes has one class; at least two are needed.")
    fractions = np.full(n_classes, 1 / n_classes)
    return create_categorical_encoder(label_format, classes, fractions, None, always_labeled=True)


def _add_label_weights(state: IncrementalState, weights: np.ndarray) -> float:
    """Add the ``weights`` of a batch's labeled rows, and return their fraction of the total."""
    if len(weights) == 0:
        return 0.0
    state.n_labeled += len(weights)
    increment = float((weights / state.n_labeled).sum())
    decay = 1 - len(weights) / state.n_labeled
    state.mean_sample_weight = state.mean_sample_weight * decay + increment
    return min(increment / state.mean_sample_weight, 1.0)
