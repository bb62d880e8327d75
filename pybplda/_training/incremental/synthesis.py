"""Synthetic documents, drawn from the word counts of strata or from a model's topics."""

import numpy as np
lazy from scipy.sparse import csr_array

from pybplda import _core
from pybplda._model.state import N_BINS, SparseRows, StratumCounts
from pybplda._model.weights import ModelWeights
from pybplda._training.incremental.strata import standardize_means, to_csr

# The words of a real document are correlated, so they are worth fewer independent draws. A length
# of n distinct words gives n / (1 + n / MAX_DRAWS) draws, whose counts are scaled up to match.
MAX_DRAWS = 400.0
SMOOTHING_COUNT = 0.7  # each word's pseudocount, divided among the strata by their sizes
TOPICS_PER_DOCUMENT = 3  # besides the background topic
MAX_LOG_COUNT = 20.0  # keeps a scaled count below the core's limit


def sample_indices(masses: np.ndarray, size: int, generator: np.random.Generator) -> np.ndarray:
    """Return a shuffled systematic sample: each index's frequency is within one of its mean."""
    bounds = masses.cumsum(dtype=np.float64)
    points = (np.arange(size) + generator.random()) / max(size, 1) * bounds[-1]
    return generator.permutation(np.searchsorted(bounds[:-1], points, side="right"))


def sample_stratum_documents(
    counts: StratumCounts, strata: np.ndarray, weights: ModelWeights, generator: np.random.Generator
) -> csr_array:
    """Return a document for each of ``strata``, all of which must have words."""
    words, sizes = counts.words, counts.sizes[strata]
    bounds = np.r_[0, words.values.cumsum(dtype=np.float64)]
    masses = np.diff(bounds[words.offsets])[strata] / sizes
    n_draws = _sample_draw_counts(counts.lengths[strata] / sizes, generator)
    word_ids = _sample_columns(words, bounds, strata.repeat(n_draws), generator)
    # Smoothing: the rarer a word is, the more of its draws are exchanged between the documents.
    totals = np.bincount(words.columns, words.values)[word_ids]
    is_exchanged = generator.random(len(totals)) * (totals + SMOOTHING_COUNT) < SMOOTHING_COUNT
    word_ids[is_exchanged] = generator.permutation(word_ids[is_exchanged])
    return _build_documents(word_ids, n_draws, masses, weights.n_words)


def sample_stratum_targets(
    counts: StratumCounts, strata: np.ndarray, weights: ModelWeights, generator: np.random.Generator
) -> np.ndarray:
    """Return the encoded target of a document of each of ``strata``."""
    head, shape = weights.inference.head, (len(strata), len(weights.coef))
    if head == "softmax":
        return strata[:, None].astype(np.float32)
    if head == "gaussian":  # a bin knows only its own target
        values = np.full(shape, np.nan, np.float32)
        values[np.arange(len(strata)), strata // N_BINS] = standardize_means(counts, weights)[
            strata
        ]
        return values
    labels = to_csr(counts.labels, shape[1])[strata]
    sizes = counts.sizes[strata].repeat(np.diff(labels.indptr))
    labels.data[:] = labels.data > generator.random(len(sizes)) * sizes
    return np.asarray(labels.toarray())


def sample_topic_documents(
    weights: ModelWeights,
    n_rows: int,
    mean_length: float,
    background_topic: int | None,
    is_word_seen: np.ndarray,
    generator: np.random.Generator,
) -> csr_array:
    """Return documents of a few topics each, with the words that ``is_word_seen`` selects."""
    proportions = weights.mean_proportions + 1e-9
    background_fraction = 0.0
    if background_topic is not None:
        background_fraction, proportions[background_topic] = proportions[background_topic], 0
    masses = np.full(n_rows, mean_length * np.log(2))  # the model's logarithm has base two
    n_draws = _sample_draw_counts(np.full(n_rows, mean_length), generator)  # most counts are one
    choices = sample_indices(proportions, n_rows * TOPICS_PER_DOCUMENT, generator)
    starts = (np.arange(n_rows) * TOPICS_PER_DOCUMENT).repeat(n_draws)
    topics = choices[starts + generator.integers(TOPICS_PER_DOCUMENT, size=len(starts))]
    topics[generator.random(len(topics)) < background_fraction] = background_topic or 0
    word_ids = np.empty(len(topics), np.int32)
    word_ids[np.argsort(topics.astype(np.int32), kind="stable")] = np.concatenate(
        [
            sample_indices(weights.topic_word[:, topic] * is_word_seen, size, generator)
            for topic, size in enumerate(np.bincount(topics).tolist())
        ]
    )
    return _build_documents(word_ids, n_draws, masses, weights.n_words)


def sample_model_targets(
    weights: ModelWeights,
    proportions: np.ndarray,
    is_class_seen: np.ndarray,
    generator: np.random.Generator,
) -> np.ndarray:
    """Return encoded targets, drawn from the model's outputs for these topic ``proportions``."""
    scores = np.einsum("dk,ck->dc", proportions, weights.coef[:, : weights.n_topics])
    if weights.inference.head != "gaussian":
        logits = np.where(is_class_seen, weights.inference.gamma * scores, -np.inf)
        if weights.inference.head == "sigmoid":
            scores = logits > generator.logistic(size=logits.shape)
        else:
            scores = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1, keepdims=True)
    return np.asarray(scores, np.float32)


def to_corpus(documents: csr_array) -> _core.Source:
    indices = documents.indptr.astype(np.int64), documents.indices.astype(np.int32)
    values = documents.data.astype(np.float32)
    return _core.wrap_sparse_rows(*indices, values, documents.shape[1]).to_corpus(1)


def _sample_draw_counts(lengths: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    return np.maximum(generator.poisson(lengths / (1 + lengths / MAX_DRAWS)), 1)


def _sample_columns(
    matrix: SparseRows, bounds: np.ndarray, rows: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """Return a column for each of ``rows``. ``bounds`` are the cumulative sums of the values."""
    starts, stops = matrix.offsets[rows], matrix.offsets[rows + 1]
    points = bounds[starts] + generator.random(len(rows)) * (bounds[stops] - bounds[starts])
    entries = np.searchsorted(bounds, points, side="right") - 1
    return np.asarray(matrix.columns[np.clip(entries, starts, stops - 1)])


def _build_documents(
    word_ids: np.ndarray, n_draws: np.ndarray, masses: np.ndarray, n_words: int
) -> csr_array:
    """Return documents of ``n_draws`` words each, whose log counts sum to ``masses``."""
    arrays = (masses / n_draws).repeat(n_draws), word_ids, np.r_[0, n_draws.cumsum()]
    documents = csr_array(arrays, (len(n_draws), n_words))
    documents.sum_duplicates()
    documents.data[:] = np.expm1(np.clip(documents.data, 1e-30, MAX_LOG_COUNT))
    return documents
