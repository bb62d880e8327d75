"""The entry point of word vector training."""

import math
from typing import Any

import numpy as np

from pybplda._utils.threads import resolve_thread_count
from pybplda._utils.validation import MAX_WEIGHTS, draw_seed
from pybplda.embeddings._config import EmbeddingConfig, GloVeConfig, SkipGramConfig
from pybplda.embeddings._context import TrainingContext
from pybplda.embeddings._corpus import encode_corpus
from pybplda.embeddings._glove import train_glove
from pybplda.embeddings._model import MAX_ABSOLUTE_WEIGHT, WordVectors, is_bounded
from pybplda.embeddings._skip_gram import train_skip_gram

LARGE_CORPUS_SIZE = 20_000_000  # tokens; below it, max_iter="auto" adds epochs


def train_word_vectors(config: SkipGramConfig | GloVeConfig, X: Any) -> WordVectors:
    """Select the vocabulary of ``X`` (texts, token lists or a Stream), and train its vectors."""
    context = _create_context(config, X)
    if isinstance(config, GloVeConfig):
        vectors, context_vectors, biases = train_glove(config, context)
    else:
        (vectors, context_vectors), biases = train_skip_gram(config, context), None
    if not all(x is None or is_bounded(x) for x in (vectors, context_vectors, biases)):
        raise FloatingPointError(
            f"Training diverged: a weight exceeds {MAX_ABSOLUTE_WEIGHT:g} in magnitude. Lower "
            f"learning_rate, which is {context.learning_rate:g}."
        )
    return WordVectors(
        algorithm=config.algorithm,
        parameters=config.get_parameters(),
        vocabulary=context.corpus.vocabulary,
        vectors=vectors,
        context_vectors=context_vectors,
        biases=biases,
        word_counts=context.corpus.word_counts,
        document_counts=context.corpus.document_counts,
        n_epochs=context.n_epochs,
    )


def _create_context(config: EmbeddingConfig, X: Any) -> TrainingContext:
    """Validate ``config``, encode ``X``, and resolve the parameters that depend on its size."""
    config.check_parameters()
    random = np.random.default_rng(draw_seed(config.random_state))
    n_threads = resolve_thread_count(config.n_jobs)
    corpus = encode_corpus(config, X, n_threads)
    n_components = int(config.n_components)
    if corpus.n_words * max(n_components, 16) > MAX_WEIGHTS:
        raise ValueError(
            f"{corpus.n_words:,} words by {n_components:,} components is above the limit of "
            f"{MAX_WEIGHTS:,} weights. Lower max_features or n_components."
        )
    return TrainingContext(
        corpus=corpus,
        n_components=n_components,
        window=int(config.window),
        learning_rate=float(config.learning_rate),
        n_epochs=_resolve_epoch_count(config, len(corpus.tokens)),
        sizes=config.sizes,
        random=random,
        n_threads=n_threads,
        verbose=config.verbose,
    )


def _resolve_epoch_count(config: EmbeddingConfig, n_tokens: int) -> int:
    if config.max_iter != "auto":
        return int(config.max_iter)
    minimum, maximum = config.auto_epoch_range
    return min(max(round(minimum * math.sqrt(LARGE_CORPUS_SIZE / n_tokens)), minimum), maximum)
