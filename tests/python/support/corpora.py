"""Synthetic corpora with known topics."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp


@dataclass
class SyntheticCorpus:
    counts: sp.csr_matrix
    texts: list
    words: list  # "t2w5" is the sixth word of theme 2; "t2w0" is its most frequent
    labels: np.ndarray  # each document's main theme
    topics: np.ndarray  # themes by words
    proportions: np.ndarray  # documents by themes


def make_synthetic_corpus(
    n=300, n_themes=3, *, n_own=12, length=30, purity=0.8, labels=None, seed=0
):
    """Sample ``n`` documents of ``length`` tokens, or one document for each of ``labels``.

    A theme is a true topic, with ``n_own`` words that no other theme has. A document's main theme
    has a proportion of at least ``purity``.
    """
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(n) % n_themes) if labels is None else np.asarray(labels)
    word_weights = 1 / np.sqrt(np.arange(1, n_own + 1))
    word_probabilities = word_weights / word_weights.sum()
    topics = np.kron(np.eye(n_themes), word_probabilities)
    proportions = (1 - purity) * rng.dirichlet(np.full(n_themes, 0.5), len(labels))
    proportions[np.arange(len(labels)), labels] += purity
    counts = rng.multinomial(length, np.kron(proportions, word_probabilities))
    words = [f"t{theme}w{word}" for theme in range(n_themes) for word in range(n_own)]
    columns = np.arange(len(words))
    texts = [" ".join(words[c] for c in rng.permutation(columns.repeat(row))) for row in counts]
    return SyntheticCorpus(sp.csr_matrix(counts), texts, words, labels, topics, proportions)


def sample_lda_corpus(n_documents, n_topics=5, n_words=200, length=80, alpha=0.2, seed=0):
    """Return counts sampled from an LDA model, and its topics, which do not depend on ``seed``."""
    rng = np.random.default_rng(seed)
    topics = np.random.default_rng(99).dirichlet(np.full(n_words, 0.05), n_topics)
    proportions = rng.dirichlet(np.full(n_topics, alpha), n_documents)
    return sp.csr_matrix(rng.multinomial(length, proportions @ topics)), topics
