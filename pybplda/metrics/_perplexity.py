"""Held-out perplexity by document completion."""

from typing import Any

import numpy as np

from pybplda._model.likelihood import DocumentCompletionScorer
from pybplda._model.weights import InferenceConfig, ModelWeights
from pybplda._utils.threads import resolve_thread_count
from pybplda._utils.validation import MAX_TOPICS, check_integer, check_model_size
from pybplda.metrics._inputs import to_count_matrix, to_distributions

N_EM_STEPS = 50  # iterations that fit a document's topic proportions
TOTAL_PSEUDOCOUNT = 5.0  # the prior on those proportions, summed over the topics
MIN_PROBABILITY = 1e-30  # the lower bound of a word's probability in a topic


def perplexity(
    topics: Any, documents: Any, *, random_state: Any = 0, n_jobs: int | None = None
) -> float:
    """Measure perplexity by document completion; lower is better.

    Each token is randomly assigned to one half of its document. Topic proportions are fitted on the
    first half, in the same way for any model, and the second half is scored.

    Parameters
    ----------
    topics : array-like of shape (n_topics, n_words)
        Each topic's weights on the words, in any scale. Probabilities are at least 1e-30.
    documents : count matrix of shape (n_documents, n_words)
        Documents that the topics were not fitted on.
    random_state : int, Generator, RandomState or None, default=0
        Seeds the split. Use the same value for models that are compared.
    n_jobs : int or None, default=None
        Threads; None uses all that are available. The result does not depend on it.

    Returns
    -------
    float

    Examples
    --------
    >>> round(perplexity([[1, 1, 1, 1]], [[3, 0, 5, 2]]), 3)
    4.0
    """
    distributions = to_distributions(topics)
    n_topics, n_words = distributions.shape
    counts = to_count_matrix(documents, n_words)
    check_model_size(n_words, check_integer("The number of topics", n_topics, 1, MAX_TOPICS))
    weights = ModelWeights.create_zeros(
        InferenceConfig("power", N_EM_STEPS, 1.0), n_words, n_topics, 0
    )
    weights.topic_word[:, :n_topics] = np.maximum(distributions, MIN_PROBABILITY).T
    weights.column_scale[:n_topics] = 1
    weights.prior[:n_topics] = TOTAL_PSEUDOCOUNT / n_topics
    random = np.random.default_rng(random_state)
    scorer = DocumentCompletionScorer(
        counts.astype(np.float64), random, resolve_thread_count(n_jobs)
    )
    if scorer.n_words == 0:
        raise ValueError("documents has too few words: none was assigned to the scored half.")
    return float(np.exp(scorer.compute_loss(weights)))
