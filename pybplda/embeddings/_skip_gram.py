"""Skip-gram with negative sampling, in rounds that each sample chunks from the entire corpus.

csrc/embeddings/skip_gram.h describes a round.
"""

import math

import numpy as np

from pybplda import _core
from pybplda.embeddings._config import SkipGramConfig
from pybplda.embeddings._context import TrainingContext
from pybplda.embeddings._model import NOISE_POWER

FINAL_RATE_FRACTION = 0.004  # the last learning rate, relative to the first
ROUND_PAIRS_PER_WORD = 64  # times the vocabulary size: the maximum word-context pairs in a round
ROUND_PAIRS_RANGE = (2**22, 2**24)  # the bounds of that maximum
CHUNKS_PER_ROUND = 1024  # the target number of corpus chunks that a round reads
CHUNK_SIZE_RANGE = (16, 4096)  # tokens


def train_skip_gram(
    config: SkipGramConfig, context: TrainingContext
) -> tuple[np.ndarray, np.ndarray]:
    """Return the word vectors and the context vectors."""
    counts, tokens, n_epochs = context.corpus.word_counts, context.corpus.tokens, context.n_epochs
    keep_probabilities = _compute_keep_probabilities(counts, float(config.subsample))
    kept_counts = counts * keep_probabilities
    noise_weights = counts**NOISE_POWER
    noise_weights /= noise_weights.sum()

    n_pairs = n_epochs * len(tokens) * kept_counts.sum() / counts.sum() * (context.window + 1)
    max_round_pairs = np.clip(ROUND_PAIRS_PER_WORD * len(counts), *ROUND_PAIRS_RANGE)
    n_rounds = max(context.sizes.min_rounds, math.ceil(n_pairs / max_round_pairs))
    n_partitions = context.choose_partition_count(
        n_pairs / n_rounds, kept_counts.sum() / kept_counts.max()
    )
    # The CPU prefetches adjacent rows, so the rows of frequent words must not be adjacent.
    rows = context.random.permutation(len(counts)).astype(np.int32)
    word_vectors, context_vectors = context.create_vectors(1), context.create_vectors(0)
    round_tokens = n_epochs * len(tokens) // n_rounds
    trainer = _core.SkipGramTrainer(
        word_vectors,
        context_vectors,
        context.n_components,
        tokens,
        rows,
        keep_probabilities,
        noise_weights,
        window=context.window,
        n_negatives=int(config.n_negatives),
        n_partitions=n_partitions,
        chunk_size=int(np.clip(round_tokens // CHUNKS_PER_ROUND, *CHUNK_SIZE_RANGE)),
        seed=context.draw_seed(),
    )
    n_chunks = n_epochs * trainer.n_chunks
    rate = context.learning_rate
    decay = rate * (1 - FINAL_RATE_FRACTION) / n_rounds
    for i in context.iter_steps(n_rounds, "Training"):
        start, stop = n_chunks * i // n_rounds, n_chunks * (i + 1) // n_rounds
        start_rate, stop_rate = rate - i * decay, rate - (i + 1) * decay
        trainer.train_chunks(start, stop, start_rate, stop_rate, context.n_threads)
    return word_vectors[rows, : context.n_components], context_vectors[rows, : context.n_components]


def _compute_keep_probabilities(counts: np.ndarray, subsample: float) -> np.ndarray:
    """Return the probability that word2vec's subsampling keeps an occurrence of each word."""
    if subsample == 0:
        return np.ones(len(counts))
    ratios = subsample * counts.sum() / counts
    return np.minimum(np.sqrt(ratios) + ratios, 1)
