"""GloVe: a weighted least-squares fit to the logarithms of co-occurrence counts, by AdaGrad."""

import numpy as np

from pybplda import _core
from pybplda.embeddings._config import GloVeConfig
from pybplda.embeddings._context import TrainingContext
from pybplda.embeddings._cooccurrence import count_cooccurrences

EXPECTED_DENSITY = 0.1  # nonzero co-occurrence counts, as a fraction of their upper bound
INITIAL_STATE = (0, 1, 1)  # the bias and AdaGrad's two accumulators, as RowState in C++


def train_glove(
    config: GloVeConfig, context: TrainingContext
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sums of word and context vectors, the context vectors, and both biases."""
    n_words, n_components = context.corpus.n_words, context.n_components
    max_entries = min(2 * context.window * len(context.corpus.tokens), n_words**2)
    n_partitions = context.choose_partition_count(
        EXPECTED_DENSITY * max_entries, n_words / context.sizes.min_partition_words
    )
    # Each partition's rows are contiguous, so that threads do not share cache lines.
    partitions = np.arange(n_words) % n_partitions
    rows = np.argsort(np.argsort(partitions, kind="stable")).astype(np.int32)
    groups = count_cooccurrences(context, rows, n_partitions)

    word_vectors, context_vectors = context.create_vectors(0.5), context.create_vectors(0.5)
    states = np.tile(np.array(INITIAL_STATE, np.float32), (2, n_words, 1))
    trainer = _core.GloveTrainer(
        word_vectors,
        context_vectors,
        n_components,
        states,
        context.learning_rate,
        float(config.max_count),
        float(config.power),
        n_partitions,
    )
    for entries, offsets in groups:
        trainer.add_group(entries, offsets)
    for _ in context.iter_steps(context.n_epochs, "Training"):
        trainer.train_groups(context.n_threads)
    with np.errstate(over="ignore", invalid="ignore"):  # the caller reports divergence
        word_vectors += context_vectors
    biases = np.ascontiguousarray(states[:, rows, 0].T)
    return word_vectors[rows, :n_components], context_vectors[rows, :n_components], biases
