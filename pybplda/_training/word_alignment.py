"""Adjustments that give a one-word document the direction of that word's documents in the data.

The trained prior suits documents of the mean length. In a very short document it dominates: its own
prediction is not the mean target, and its large background entry makes the second layer overshoot,
which reverses the effect of frequent words. So short documents get a prior of their own.

A few common words still point the other way, because they learned their effect given the words
that occur with them. Their rows are tilted until they no longer do.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pybplda import _core
from pybplda._data.documents import Counts, CsrArrays
from pybplda._data.encoders import CategoricalEncoder, TargetEncoder
from pybplda._model.weights import ModelWeights
from pybplda._training.context import TrainingContext
from pybplda._training.initialization import FINAL_TOTAL_PRIOR
from pybplda._training.targets import Targets
from pybplda._utils.arrays import copy_aligned

SAMPLE_SIZE = 16_384  # labeled documents from which the associations are estimated
N_VALUE_BINS = 8  # quantile bins that approximate a numeric target
MIN_DOCUMENT_FRACTION = 0.008  # a common word is in at least this fraction of the documents
MIN_EFFECT_SIZE = 0.12  # standard deviations between the mean target of its documents and of all
MIN_Z_SCORE = 4.0  # standard errors of that difference, in the full corpus
MIN_SAMPLE_Z_SCORE = 2.0  # the same in the sample
MARGIN = 0.005  # the least effect of such a word alone, as a fraction of that difference
MAX_MARGIN_EFFECT_SIZE = 0.5  # a larger difference counts as this in the margin
TILT_STEP = 0.15  # the largest change of a log probability in one iteration
MAX_TILT_STEPS = 25
ALIGNMENT_ROUNDS = 2
SCORE_SAMPLE_SIZE = 1024  # labeled documents on which the tilts are checked
MAX_SCORE_DECREASE = 0.004  # on those training rows; a larger one reverts the tilts
NEUTRAL_WORD_WEIGHT = 0.5  # of the word for which the short prior predicts the mean
PRIOR_TOLERANCE = 1e-3  # on that prediction, in logits or standard deviations
PRIOR_NEWTON_STEPS = 10
MAX_PRIOR_STEP = 1.0  # the largest change of the log of the prior in one of them
MAX_CONJUGATE_GRADIENT_STEPS = 8
PRIOR_DAMPING = 0.01  # added to the Hessian's diagonal, as a fraction of its mean


class WordAssociations(NamedTuple):
    """The common words whose documents clearly differ from the mean in some output."""

    word_ids: np.ndarray
    differences: np.ndarray  # words by outputs, in the head's units; zero where not significant
    margins: np.ndarray  # likewise: the least change of the output that the word must cause


def align_short_documents(
    context: TrainingContext,
    weights: ModelWeights,
    encoder: TargetEncoder,
    targets: Targets,
    labeled_rows: np.ndarray,
    frozen_word_ids: list[int],
) -> ModelWeights:
    """Return ``weights`` with a short prior, and tilt the rows of its common words in place."""
    weights = add_short_prior(weights, encoder)
    if not targets.weights[labeled_rows].any():
        return weights
    associations = _find_word_associations(context, targets, labeled_rows, frozen_word_ids)
    word_ids = associations.word_ids
    if len(word_ids) == 0:
        return weights
    rows = _resample_rows(labeled_rows, targets.weights[labeled_rows], SCORE_SAMPLE_SIZE)
    documents, sample = context.corpus.select_rows(rows), targets.select_rows(rows)

    def compute_score() -> float:
        return sample.score_outputs(weights.native.compute_outputs(documents, context.n_threads))

    original_rows, original_scale = weights.topic_word[word_ids], weights.column_scale.copy()
    min_score = compute_score() - MAX_SCORE_DECREASE
    # Normalizing the columns again moves every word a little, which the next round corrects.
    for _ in range(ALIGNMENT_ROUNDS):
        changes = _adjust_word_rows(weights, associations, _compute_mean_outputs(encoder))
        if not changes.any():
            break
        weights.set_column_sums(1 / weights.column_scale[: weights.n_topics] + changes)
    if compute_score() < min_score:
        weights.topic_word[word_ids], weights.column_scale[:] = original_rows, original_scale
    return weights


def _find_word_associations(
    context: TrainingContext, targets: Targets, labeled_rows: np.ndarray, frozen_word_ids: list[int]
) -> WordAssociations:
    """Estimate the associations from the resident ``labeled_rows``."""
    n_labeled = len(labeled_rows) + context.shards.statistics.n_labeled
    rows = _resample_rows(labeled_rows, targets.weights[labeled_rows], SAMPLE_SIZE)

    def count_documents(subset: np.ndarray) -> np.ndarray:
        selected = context.corpus.select_rows(subset)
        return selected.compute_word_statistics(False, context.n_threads)[0]

    all_counts = count_documents(rows)
    all_counts[frozen_word_ids] = 0
    word_ids = np.flatnonzero(all_counts >= MIN_DOCUMENT_FRACTION * len(rows))
    sums = np.zeros((len(word_ids), targets.n_outputs))
    means, squares = np.zeros((2, targets.n_outputs))
    for output, is_member, value in _iter_value_groups(targets, targets.values[rows]):
        if is_member.any():
            sums[:, output] += value * count_documents(rows[is_member])[word_ids]
            means[output] += value * is_member.mean()
            squares[output] += value**2 * is_member.mean()
    deviations = np.sqrt(np.maximum(squares - means**2, 1e-12))
    counts = all_counts[word_ids, None]
    differences = (sums - counts * means) / np.maximum(counts, 1)
    effect_sizes = differences / deviations
    min_z_score = max(MIN_Z_SCORE * np.sqrt(len(rows) / n_labeled), MIN_SAMPLE_Z_SCORE)
    is_clear = np.abs(effect_sizes) > np.maximum(
        min_z_score / np.sqrt(np.maximum(counts, 1)), MIN_EFFECT_SIZE
    )
    if targets.head != "gaussian" and targets.n_outputs > 1:  # only the label that gains the most
        is_clear &= effect_sizes == np.maximum(effect_sizes.max(axis=1, keepdims=True), 0)
    margins = MARGIN * deviations * np.minimum(np.abs(effect_sizes), MAX_MARGIN_EFFECT_SIZE)
    is_kept = is_clear.any(axis=1)
    return WordAssociations(word_ids[is_kept], (differences * is_clear)[is_kept], margins[is_kept])


def add_short_prior(weights: ModelWeights, encoder: TargetEncoder) -> ModelWeights:
    """Return ``weights`` with a prior for short documents, with which a neutral word is average.

    Damped Newton steps tilt the uniform prior, with the residuals of the real inference.
    """
    n_topics, head = weights.n_topics, weights.inference.head
    coef, prior = weights.coef[:, :n_topics].astype(np.float64), copy_aligned(weights.prior)
    if head != "gaussian":
        coef *= weights.inference.gamma
    expected = _convert_to_scores(_compute_mean_outputs(encoder), head)
    prior[:n_topics] = FINAL_TOTAL_PRIOR / n_topics
    probe = _create_probe(
        replace(weights, short_prior=prior), np.zeros(0, np.int64), np.r_[NEUTRAL_WORD_WEIGHT]
    )
    document, total = _create_one_word_documents(1), prior.sum()
    if head == "softmax":
        coef -= coef.mean(axis=0)
    for _ in range(PRIOR_NEWTON_STEPS):
        proportions = probe.native.infer_proportions(document, 1)[0]
        scores = np.einsum("ck,k->c", coef, proportions)
        if np.abs(expected - scores).max() < PRIOR_TOLERANCE:
            break
        tilts = _solve_tilts(coef - scores[:, None], proportions, expected - scores)
        prior[:n_topics] *= np.exp(tilts / max(np.abs(tilts).max() / MAX_PRIOR_STEP, 1))
        prior *= total / prior.sum()
    return replace(weights, short_prior=prior)


def _adjust_word_rows(
    weights: ModelWeights, associations: WordAssociations, mean_outputs: np.ndarray
) -> np.ndarray:
    """Adjust the rows of words that violate their association. Return the column sums' change.

    A word alone must move each associated output in the data's direction, both from
    ``mean_outputs`` and from the neutral word that is the baseline of an explanation.
    """
    word_ids, n_topics = associations.word_ids, weights.n_topics
    n_words, signs = len(word_ids), np.sign(associations.differences)
    original = weights.topic_word[word_ids] * weights.column_scale
    probe = _create_probe(weights, word_ids, weights.word_weights[word_ids])
    documents = _create_one_word_documents(2 * n_words)
    rows, coef = probe.topic_word[:n_words, :n_topics], weights.coef[:, :n_topics]
    if weights.inference.head == "softmax":
        coef = coef - np.einsum("c,ck->k", mean_outputs, coef)
    neutral = probe.native.compute_outputs(documents, 1)[n_words:]
    prior_proportions = probe.native.infer_proportions(documents.select_rows(np.r_[n_words]), 1)[0]
    directions = coef - np.einsum("ck,k->c", coef, prior_proportions)[:, None]
    thresholds = np.maximum(signs * mean_outputs, signs * neutral) + associations.margins
    active = np.arange(n_words)
    for _ in range(MAX_TILT_STEPS):
        outputs = probe.native.compute_outputs(documents.select_rows(active), 1)
        violations = signs[active] * (signs[active] * outputs < thresholds[active])
        is_violated = violations.any(axis=1)
        if not len(active := active[is_violated]):
            break
        indices, violated = np.nonzero(violations[is_violated])
        steps = np.zeros((len(active), n_topics))
        np.add.at(steps, indices, signs[active[indices], violated, None] * directions[violated])
        steps /= np.maximum(np.abs(steps).max(axis=1, keepdims=True), 1e-30)
        tilted = rows[active] * np.exp(TILT_STEP * steps)
        # Each word keeps its probability under the prior.
        masses = [np.einsum("wk,k->w", x, prior_proportions) for x in (rows[active], tilted)]
        rows[active] = tilted * (masses[0] / np.maximum(masses[1], 1e-37))[:, None]
    rows[active] = original[active, :n_topics]  # a tilt that fails would only cost accuracy
    changes = (rows - original[:, :n_topics]) / weights.column_scale[:n_topics]
    updated = weights.topic_word[word_ids, :n_topics] + changes
    weights.topic_word[word_ids, :n_topics] = np.maximum(updated, 0)
    return changes.sum(axis=0, dtype=np.float64)


def _create_probe(
    weights: ModelWeights, word_ids: np.ndarray, neutral_weights: np.ndarray
) -> ModelWeights:
    """Return a model of ``word_ids``, followed by a neutral word for each of ``neutral_weights``.

    Its numeric outputs are standardized.
    """
    is_topic = (weights.column_scale > 0).astype(np.float32)
    rows = weights.topic_word[word_ids] * weights.column_scale
    return replace(
        weights,
        topic_word=copy_aligned(np.vstack([rows, np.tile(is_topic, (len(neutral_weights), 1))])),
        column_scale=copy_aligned(is_topic),
        word_weights=np.r_[weights.word_weights[word_ids], neutral_weights].astype(np.float32),
        output_offsets=np.zeros(len(weights.coef)),
        output_scales=np.ones(len(weights.coef)),
        output_bounds=None,
    )


def _compute_mean_outputs(encoder: TargetEncoder) -> np.ndarray:
    """Return the best outputs for a document that says nothing, given the class weights."""
    if not isinstance(encoder, CategoricalEncoder):
        return np.zeros(encoder.n_outputs)
    weighted = encoder.class_fractions * encoder.get_class_weights()
    is_weighted = encoder.head == "softmax" and weighted.any()
    return weighted / weighted.sum() if is_weighted else encoder.class_fractions


def _convert_to_scores(outputs: np.ndarray, head: str) -> np.ndarray:
    """Invert the head. The logits of a softmax are centered."""
    if head == "gaussian":
        return outputs
    probabilities = np.clip(outputs, 1e-6, 1 - 1e-6)
    if head == "sigmoid":
        return np.log(probabilities / (1 - probabilities))
    return np.log(probabilities) - np.log(probabilities).mean()


def _solve_tilts(
    centered: np.ndarray, proportions: np.ndarray, residuals: np.ndarray
) -> np.ndarray:
    """Return the least change of the log ``proportions`` that adds ``residuals`` to the scores.

    ``centered`` is outputs by topics. Conjugate gradients avoid a cubic cost in the outputs, and
    BLAS, whose results may depend on its thread count.
    """
    trace = np.einsum("ck,ck,k->", centered, centered, proportions)
    damping = PRIOR_DAMPING * trace / len(centered) + 1e-12
    tilts, direction = np.zeros(len(proportions)), residuals
    for _ in range(min(len(centered), MAX_CONJUGATE_GRADIENT_STEPS)):
        if (norm := (residuals**2).sum()) < 1e-16:
            break
        topic_direction = np.einsum("c,ck->k", direction, centered)
        product = (
            np.einsum("ck,k->c", centered, proportions * topic_direction) + damping * direction
        )
        step = norm / (direction * product).sum()
        tilts, residuals = tilts + step * topic_direction, residuals - step * product
        direction = residuals + (residuals**2).sum() / norm * direction
    return tilts


def _resample_rows(rows: np.ndarray, weights: np.ndarray, max_size: int) -> np.ndarray:
    """Return up to ``max_size`` of ``rows``, sampled systematically in proportion to weight."""
    size, totals = min(len(rows), max_size), np.cumsum(weights, dtype=np.float64)
    return rows[np.searchsorted(totals, (np.arange(size) + 0.5) * totals[-1] / size)]


def _iter_value_groups(
    targets: Targets, values: np.ndarray
) -> Iterator[tuple[int, np.ndarray, float]]:
    """Yield an output, a mask of rows that have about the same nonzero value in it, and that."""
    for output in range(targets.n_outputs):
        if targets.head == "softmax":
            yield output, values[:, 0] == output, 1.0
        elif targets.head == "sigmoid":
            yield output, values[:, output] > 0, 1.0
        else:
            column = np.nan_to_num(values[:, output])  # a missing value counts as the mean
            edges = np.sort(column)[np.arange(1, N_VALUE_BINS) * len(column) // N_VALUE_BINS]
            bins = np.searchsorted(edges, column) + np.searchsorted(edges, column, "right")
            for index in np.flatnonzero(np.bincount(bins)):
                yield output, bins == index, float(column[bins == index].mean())


def _create_one_word_documents(n_words: int) -> _core.Source:
    """Return ``n_words`` documents, of which the i-th holds word i once."""
    offsets = np.arange(n_words + 1, dtype=np.int32)
    matrix = CsrArrays(np.ones(n_words, np.float32), offsets[:-1], offsets, (n_words, n_words))
    return Counts(matrix, None).to_source().to_corpus(1)
