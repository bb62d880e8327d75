"""The first phase of a supervised fit: initialize interpretable topics, guided by the labels.

About one epoch of online EM runs on the foreground topics, with frequent words down-weighted. Those
words then get a background topic, and rare words are smoothed toward the mean topic proportions,
so that backpropagation determines their effect.
"""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from pybplda import _core
from pybplda._model.weights import InferenceConfig, ModelWeights
from pybplda._training.background import (
    BACKGROUND_PRIOR_FRACTION,
    compute_background_fractions,
    compute_commonness,
    has_background_topic,
    reduce_discriminative_commonness,
)
from pybplda._training.context import TrainingContext
from pybplda._training.hyperparameters import Hyperparameters
from pybplda._training.online_em import OnlineEM, scale_initial_noise
from pybplda._training.optimizers import Objective, RowArrays
from pybplda._training.targets import RARE_GROUP_SIZE, Targets

EM_INFERENCE = InferenceConfig("power", n_layers=5, step_size=1.5, log_counts=True)
EM_TOTAL_PRIOR = 3.7  # on a document's proportions during EM, summed over the topics
FINAL_TOTAL_PRIOR = 7.0  # the same in the fitted model
TOTAL_WORD_PRIOR = 0.22  # pseudocounts of each word per epoch, summed over the topics
LABEL_PSEUDOCOUNT_RATIO = 0.1  # a label's weight in inference, as a fraction of the mean length
MIN_LABEL_LENGTH = 100  # words; a shorter mean length counts as this in that weight
RARE_CLASS_MULTIPLIER = 1.6  # of that weight, which keeps large groups off a rare group's topics
INITIAL_NOISE = 0.1  # the relative random perturbation of each word's uniform row
SMALL_CORPUS_SIZE = 4000  # documents; below it, the noise is increased
MAX_NOISE = 2.0  # more would outweigh the labels, and mix the groups
RETAINED_BATCHES = 1.5  # the weight of a word's old row, in batches of its counts
RETAINED_COUNT = 2.5  # added to that weight, in counts
LARGE_CORPUS_SIZE = 30_000  # documents; above it, that weight has a floor in epochs
LARGE_CORPUS_RETAINED_EPOCHS = 0.05  # the limit of that floor
SEGMENTS_PER_EPOCH = 4  # the granularity of EM's length
SMOOTHING_PSEUDOCOUNT = 45.0  # added to each word after EM; less in a small corpus
MIN_GROUP_PSEUDOCOUNT = 2.0  # the floor of that pseudocount, per group
SEED_WORD_WEIGHT = 3.0  # during EM; other words have weights below one
IDF_POWER = 0.2  # the initial word weights are the IDF to this power
COEF_SAMPLE_SIZE = 4096  # labeled documents from which the coefficients are initialized


def initialize_topics(
    context: TrainingContext,
    params: Hyperparameters,
    targets: Targets,
    rows: np.ndarray,
    batch_size: int,
    n_epochs: float,
) -> tuple[ModelWeights, np.ndarray]:
    """Return weights for backpropagation, and their column sums. ``rows`` may be unlabeled."""
    document_counts, word_counts = context.compute_word_statistics(True)
    n_rows, n_topics = context.count_documents(rows), params.n_topics
    n_seeded, shard_statistics = len(params.seed_word_ids), context.shards.statistics
    n_foreground = n_topics - has_background_topic(n_topics, targets.n_groups, n_seeded)
    mean_length = word_counts.sum() / n_rows
    labeled_rows = targets.filter_labeled(rows)
    group_sizes = targets.compute_group_sizes(labeled_rows) + shard_statistics.group_sizes
    n_groups = len(group_sizes)
    sample = context.sample_rows(labeled_rows, max(COEF_SAMPLE_SIZE, 16 * n_groups))
    members = targets.compute_membership(sample).split_by_group(n_groups)

    commonness = compute_commonness(document_counts, n_rows)
    reduce_discriminative_commonness(commonness, context.corpus.select_rows(sample), members)
    commonness[params.all_seed_word_ids] = 0
    em_word_weights = 1 - commonness
    em_word_weights[params.all_seed_word_ids] = SEED_WORD_WEIGHT

    inference = params.make_inference_config(targets.head, log_counts=True)
    weights = ModelWeights.create_zeros(inference, len(word_counts), n_topics, targets.n_outputs)
    foreground = replace(  # shares the arrays of `weights`
        weights,
        inference=replace(EM_INFERENCE, head=targets.head),
        mean_proportions=np.full(n_foreground, 1 / n_foreground),
    )
    foreground.word_weights[:] = _normalize_word_weights(em_word_weights, word_counts)
    foreground.prior[:n_foreground] = EM_TOTAL_PRIOR / n_foreground
    assignments = assign_topics(group_sizes, n_foreground, n_seeded, context.generator)
    foreground.coef[:, :n_foreground] = targets.map_groups_to_outputs(assignments)

    row_sampler = partial(_weight_rare_groups, group_sizes)
    multiplier = RARE_CLASS_MULTIPLIER if group_sizes.min() < RARE_GROUP_SIZE else 1
    label_pseudocount = LABEL_PSEUDOCOUNT_RATIO * multiplier * max(mean_length, MIN_LABEL_LENGTH)
    em = OnlineEM(
        context,
        foreground,
        document_counts,
        word_counts * foreground.word_weights,
        noise=min(scale_initial_noise(INITIAL_NOISE, SMALL_CORPUS_SIZE, n_rows), MAX_NOISE),
        batch_size=batch_size,
        seed_word_ids=params.seed_word_ids,
        objective=Objective(label_pseudocount=label_pseudocount),
        row_arrays=row_sampler(rows, targets)[1],
        row_sampler=row_sampler,
    )
    _run_em(context, em, rows, batch_size, n_epochs)

    proportions = context.infer_proportions(foreground, sample)
    offsets = np.zeros((n_groups, n_topics))
    offsets[:, :n_foreground] = _compute_group_offsets(
        proportions, members, assignments, group_sizes
    )
    has_background = n_foreground < n_topics
    background = compute_background_fractions(commonness) if has_background else 0 * commonness
    pseudocount = _choose_pseudocount(targets, n_rows)
    column_sums = _smooth_and_add_background(
        weights, em, word_counts, background, pseudocount, context.n_threads
    )
    group_means = group_sizes / (len(labeled_rows) + shard_statistics.n_labeled)
    weights.coef[:, :n_topics] = targets.initialize_coef(
        offsets, column_sums[:n_topics], group_means
    )
    idf = compute_idf(document_counts, n_rows)
    weights.word_weights[:] = _normalize_word_weights(idf**IDF_POWER, word_counts)
    if params.alpha is None:
        weights.prior[:n_topics] = FINAL_TOTAL_PRIOR / n_topics
        weights.prior[n_foreground:n_topics] += BACKGROUND_PRIOR_FRACTION * mean_length
    else:
        weights.prior[:n_topics] = np.asarray(params.alpha) - 1
    return weights, column_sums


def compute_idf(document_counts: np.ndarray, n_documents: float) -> np.ndarray:
    """Return the smoothed inverse document frequencies."""
    return np.log((1 + n_documents) / (1 + document_counts)) + 1


def assign_topics(
    group_sizes: np.ndarray, n_topics: int, n_seeded: int, generator: np.random.Generator
) -> np.ndarray:
    """Return groups by topics: the topics that each group's label favors in inference.

    Every group favors the seeded topics. The others are divided in proportion to ``group_sizes``.
    """
    n_groups, n_free = len(group_sizes), n_topics - n_seeded
    assignments = np.zeros((n_groups, n_topics))
    assignments[:, :n_seeded] = 1
    largest_first = np.argsort(-group_sizes, kind="stable")
    if n_free >= n_groups:
        n_assigned = np.ones(n_groups)
        assignments[largest_first, n_seeded + np.arange(n_groups)] = 1
        for topic in range(n_seeded + n_groups, n_topics):
            group = np.argmax(group_sizes / n_assigned)
            assignments[group, topic] = 1
            n_assigned[group] += 1
    elif n_free > 0:  # each group shares a primary topic, and a random secondary one
        secondary = generator.integers(n_free, size=n_groups)
        assignments[largest_first, n_seeded + secondary] = 0.5
        assignments[largest_first, n_seeded + np.arange(n_groups) % n_free] = 1
    return assignments


def _run_em(
    context: TrainingContext, em: OnlineEM, rows: np.ndarray, batch_size: int, n_epochs: float
) -> None:
    n_rows, worker_count = context.count_documents(rows), context.shards.worker_count
    min_epochs = LARGE_CORPUS_RETAINED_EPOCHS * (1 - LARGE_CORPUS_SIZE / n_rows) / worker_count
    retained_epochs = max(RETAINED_BATCHES * batch_size / n_rows, min_epochs)
    em.set_rates(retained_epochs, RETAINED_COUNT, TOTAL_WORD_PRIOR / em.weights.n_topics)
    segments = context.iter_segments(rows, SEGMENTS_PER_EPOCH)
    for segment in islice(segments, round(SEGMENTS_PER_EPOCH * n_epochs)):
        em.runner.train_segment(segment)


def _weight_rare_groups(
    group_sizes: np.ndarray, rows: np.ndarray, targets: Targets
) -> tuple[np.ndarray, RowArrays]:
    """A `RowSampler` that keeps every row, and gives the labels of rare groups more weight."""
    labeled_rows = targets.filter_labeled(rows)
    label_weights = np.ones(len(targets.weights), np.float32)
    label_weights[labeled_rows] += targets.compute_rarity(labeled_rows, group_sizes)
    return rows, targets.to_row_arrays(label_weights)


def _compute_group_offsets(
    proportions: np.ndarray,
    members: list[tuple[np.ndarray, np.ndarray]],
    assignments: np.ndarray,
    group_sizes: np.ndarray,
) -> np.ndarray:
    """Return groups by topics: p(group | topic) less p(group), smoothed toward ``assignments``."""
    joint = np.array([np.einsum("d,dk", weights, proportions[rows]) for rows, weights in members])
    joint += assignments / np.maximum(assignments.sum(axis=1, keepdims=True), 1) + 1e-3
    return joint / joint.sum(axis=0) - (group_sizes / max(group_sizes.sum(), 1e-9))[:, None]


def _choose_pseudocount(targets: Targets, n_rows: int) -> float:
    """The default would outweigh a small corpus, and make a group's topics alike."""
    per_group = max(n_rows / targets.rows_per_pseudocount, MIN_GROUP_PSEUDOCOUNT)
    return min(SMOOTHING_PSEUDOCOUNT, targets.n_groups * per_group)


def _normalize_word_weights(word_weights: np.ndarray, word_counts: np.ndarray) -> np.ndarray:
    """Scale ``word_weights`` so that they preserve the mean document length."""
    return word_weights * (word_counts.sum() / (word_weights * word_counts).sum())


def _smooth_and_add_background(
    weights: ModelWeights,
    em: OnlineEM,
    word_counts: np.ndarray,
    background_fractions: np.ndarray,
    pseudocount: float,
    n_threads: int,
) -> np.ndarray:
    """Smooth each word's row, restore its unweighted mass, and fill the background column.

    Returns the new column sums.
    """
    masses = np.maximum(word_counts, 0.01) / word_counts.sum()  # an unseen word stays possible
    pseudocounts = np.full(len(word_counts), pseudocount)
    pseudocounts[em.frozen_word_ids] = 1e-3
    scales = masses * (1 - background_fractions) / (em.word_counts + pseudocounts)
    column_sums = _core.mix_rows(
        weights.topic_word,
        (scales * em.word_counts.sum()).astype(np.float32),
        (scales * pseudocounts).astype(np.float32),
        (em.column_sums / em.column_sums.sum()).astype(np.float32),
        n_threads,
    )
    if em.weights.n_topics < weights.n_topics:
        weights.topic_word[:, weights.n_topics - 1] = column = masses * background_fractions
        column_sums[weights.n_topics - 1] = column.sum()
    weights.set_column_sums(column_sums)
    return column_sums
