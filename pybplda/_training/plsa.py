"""pLSA: EM without priors; full-batch for a corpus in memory, and stepwise for a stream."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from pybplda._model.weights import InferenceConfig, ModelWeights
from pybplda._training.context import TrainingContext
from pybplda._training.online_em import OnlineEM
from pybplda._training.optimizers import RowArrays
from pybplda._utils.arrays import create_aligned_zeros
from pybplda._utils.validation import MAX_WEIGHTS, check_integer, check_number

FOLD_IN_INFERENCE = InferenceConfig("power", n_layers=50, step_size=1.0)  # for new documents
FULL_BATCH_INFERENCE = replace(FOLD_IN_INFERENCE, n_layers=3)  # warm-started, so it can be short
STEPWISE_INFERENCE = InferenceConfig("power", n_layers=10, step_size=1.5)
INITIAL_NOISE = 4.0  # the relative random perturbation of each word's uniform row
MIN_WORD_PROBABILITY = 1e-10  # of a word in a topic that never produced it
STEPS_PER_EPOCH = 20  # of stepwise EM, on each worker
MAX_BATCH_SIZE = 4096  # documents, in stepwise EM
MIN_ITERATIONS = 10  # before `tol` applies, because EM starts on a plateau


def train_plsa(
    context: TrainingContext, n_topics: int, rows: np.ndarray, max_iter: int | None, tol: float
) -> ModelWeights:
    """Train on the resident ``rows``, which all have words, and on the shards."""
    if len(context.corpus) * max(n_topics, 16) > MAX_WEIGHTS:
        raise ValueError(
            f"PLSA keeps proportions for every document, and {len(context.corpus):,} documents "
            f"by {n_topics:,} topics is above the limit of {MAX_WEIGHTS:,}. Use BPLDA."
        )
    max_iter, tol = check_integer("max_iter", max_iter, 1), check_number("tol", tol, 0, np.inf)
    weights = ModelWeights.create_zeros(FOLD_IN_INFERENCE, context.corpus.n_words, n_topics, 0)
    is_streamed = context.shards.statistics.n_rows > 0
    iter_epochs = _iter_stepwise_epochs if is_streamed else _iter_full_batch_epochs
    for epoch, loss in enumerate(islice(iter_epochs(context, weights, rows), max_iter)):
        context.record_loss(loss)
        if epoch >= MIN_ITERATIONS and context.losses[-2] - context.losses[-1] < tol:
            break
    context.n_epochs = len(context.losses)

    topic_word = weights.topic_word[:, :n_topics]
    topic_word *= weights.column_scale[:n_topics]
    np.maximum(topic_word, MIN_WORD_PROBABILITY, out=topic_word)
    weights.set_column_sums(weights.topic_word.sum(axis=0, dtype=np.float64))
    return weights


def _iter_full_batch_epochs(
    context: TrainingContext, weights: ModelWeights, rows: np.ndarray
) -> Iterator[float]:
    """Yield the loss per word. Proportions are warm-started, so the loss never increases."""
    proportions = create_aligned_zeros(len(context.corpus), weights.topic_word.shape[1])
    proportions[:, : weights.n_topics] = 1 / weights.n_topics
    document_counts, word_counts = context.compute_word_statistics(False)
    em = OnlineEM(
        context,
        replace(weights, inference=FULL_BATCH_INFERENCE),
        document_counts,
        word_counts,
        noise=INITIAL_NOISE,
        batch_size=len(rows),
        row_arrays=RowArrays(initial_proportions=proportions),
    )
    em.set_rates(0, 0, 0)
    while True:
        yield em.runner.train_rows(rows) / word_counts.sum()


def _iter_stepwise_epochs(
    context: TrainingContext, weights: ModelWeights, rows: np.ndarray
) -> Iterator[float]:
    """Yield the loss per word. There is no per-document state, and the step size decays."""
    document_counts, word_counts = context.compute_word_statistics(False)
    n_rows = context.count_documents(rows)
    rows_per_worker = n_rows / context.shards.worker_count
    batch_size = int(np.clip(rows_per_worker / STEPS_PER_EPOCH, 1, MAX_BATCH_SIZE))
    em = OnlineEM(
        context,
        replace(weights, inference=STEPWISE_INFERENCE),
        document_counts,
        word_counts,
        noise=INITIAL_NOISE,
        batch_size=batch_size,
    )
    for epoch, segment in enumerate(context.iter_segments(rows, 1), 1):
        em.set_rates(epoch * batch_size / n_rows, 1, 0)
        yield em.runner.train_segment(segment)[0] / word_counts.sum()
