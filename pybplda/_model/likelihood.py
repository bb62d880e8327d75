"""Document completion: the likelihood of half of each document, given the other half."""

from dataclasses import replace
from typing import Any

import numpy as np

from pybplda._data.documents import Counts, CsrArrays
from pybplda._model.weights import ModelWeights

# Pseudocounts, distributed as the mean document, for a model with no prior on proportions.
FALLBACK_PRIOR_COUNT = 8.0


def split_tokens(matrix: Any, generator: np.random.Generator) -> tuple[CsrArrays, CsrArrays]:
    """Assign each token of a CSR ``matrix`` to one of two halves with probability 0.5."""
    integers = np.floor(matrix.data)
    observed = generator.binomial(integers.astype(np.int64), 0.5).astype(np.float64)
    if (fractions := matrix.data - integers).any():
        observed += fractions * generator.integers(2, size=len(observed))
    first, second = (
        CsrArrays(data, matrix.indices, matrix.indptr, matrix.shape)
        for data in (observed, matrix.data - observed)
    )
    return first, second


class DocumentCompletionScorer:
    """Infers proportions from the observed half of each document, and scores the holdout half."""

    def __init__(self, matrix: Any, generator: np.random.Generator, n_threads: int) -> None:
        observed, holdout = split_tokens(matrix, generator)
        self.observed = Counts(observed).to_source().to_corpus(n_threads)
        self.holdout = Counts(holdout).to_source().to_corpus(n_threads)
        self.holdout_word_counts = np.bincount(holdout.indices, holdout.data, matrix.shape[1])
        self.n_words = float(self.holdout_word_counts.sum())
        self.n_threads = n_threads

    def compute_log_likelihood(self, weights: ModelWeights) -> float:
        """Return the total log likelihood of the holdout halves."""
        if not weights.prior.any():
            # Maximum likelihood would give zero to every topic that the observed half lacks.
            weights = replace(weights, prior=np.zeros_like(weights.prior))
            weights.prior[: weights.n_topics] = FALLBACK_PRIOR_COUNT * weights.mean_proportions
        native, n_threads = weights.native, self.n_threads
        proportions = native.infer_proportions(self.observed, n_threads)
        return float(native.compute_log_likelihoods(self.holdout, proportions, n_threads).sum())

    def compute_loss(self, weights: ModelWeights) -> float:
        """Return the logarithm of the perplexity."""
        return -self.compute_log_likelihood(weights) / self.n_words
