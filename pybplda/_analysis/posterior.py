"""Sampling from LDA: new documents, and the posterior over a document's proportions."""

from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import log_ndtr, softmax

from pybplda._data.documents import to_matrix
from pybplda._model import TopicModel
from pybplda._utils.validation import check_integer, check_number

MAX_DRAWS = 200_000_000  # tokens or proportions in one call of `sample_documents`
BLOCK_SIZE = 2**18  # entries of Phi that are processed at once, so that they stay in the cache
N_DRAWS = 250  # posterior samples per document
N_BURN_IN_DRAWS = 30  # discarded before those
STEPS_PER_DRAW = 4  # integrator steps between samples
STEP_SIZE = 0.6  # of the integrator
MOMENTUM = 0.95  # the fraction of the velocity that a step retains
MAX_FORCE = 10.0  # clips the gradient of the log density
TAIL_POSITION = -4.0  # below it, at 0.0003 counts, a topic is sampled from its prior
MIN_POSITION = -15.0  # below it the force is constant
N_STREAMS = 65_521  # distinct noise sequences; a prime
EPSILON = 1e-20


def sample_documents(
    model: TopicModel, n_documents: int, length: int, generator: np.random.Generator
) -> tuple[Any, np.ndarray]:
    """Return sparse counts, and the proportions that they were drawn from."""
    topics, alpha = model.weights.components, model.alpha
    assert alpha is not None
    check_integer("n_documents", n_documents, 1)
    check_integer("length", length, 0)
    if int(n_documents) * max(int(length), len(topics)) > MAX_DRAWS:
        raise ValueError(
            f"n_documents={n_documents} and length={length} need more than {MAX_DRAWS:,} draws. "
            "Sample in several calls."
        )
    # In logarithms, because `random.dirichlet` rounds tiny proportions to zero when alpha is small.
    shape = (n_documents, len(alpha))
    logs = (
        np.log(generator.gamma(alpha + 1, size=shape))
        - generator.standard_exponential(shape) / alpha
    )
    proportions = softmax(logs, axis=1)
    by_topic = generator.multinomial(length, proportions).T
    rows = np.concatenate([np.repeat(np.arange(n_documents), counts) for counts in by_topic])
    words = np.concatenate(
        [
            generator.choice(len(p), n, p=p)
            for p, n in zip(topics, by_topic.sum(axis=1), strict=True)
        ]
    )
    shape = (n_documents, topics.shape[1])
    return sp.csr_matrix((np.ones(len(rows), np.int64), (rows, words)), shape=shape), proportions


def compute_credible_intervals(
    model: TopicModel, X: Any, level: float, n_jobs: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return central intervals of each row's posterior, sampled from its inferred proportions.

    Rows of similar length are sampled together.
    """
    level = check_number("level", level, 0, 1)
    topic_word, alpha = model.weights.components.T, model.alpha
    assert alpha is not None
    source, n_threads = model.read_documents(X, n_jobs)
    corpus = source.to_corpus(n_threads)
    initial = model.weights.native.infer_proportions(corpus, n_threads)
    counts = to_matrix(corpus, n_threads)
    bounds = np.ones((2, *initial.shape))
    if len(alpha) == 1:
        return bounds[0], bounds[1]
    sizes = np.diff(counts.indptr)
    # A hash of a row selects its noise, so its result does not depend on the other rows.
    streams = (counts @ np.sqrt(np.arange(2, counts.shape[1] + 2)) * 1e4 % N_STREAMS).astype(int)
    n_normals = N_STREAMS + (N_BURN_IN_DRAWS + N_DRAWS) * (STEPS_PER_DRAW + 1) * (len(alpha) + 2)
    normals = np.random.default_rng(0).standard_normal(n_normals, np.float32)
    windows = sliding_window_view(normals, len(alpha) + 2)
    remaining = np.argsort(-sizes, kind="stable")
    while len(remaining):
        width = max(int(sizes[remaining[0]]), 1)
        rows, remaining = np.split(remaining, [max(BLOCK_SIZE // (max(width, 64) * len(alpha)), 1)])
        block = counts[rows]
        is_entry = np.arange(width) < sizes[rows, None]
        words, values = np.zeros(is_entry.shape, np.int64), np.zeros(is_entry.shape, np.float32)
        words[is_entry], values[is_entry] = block.indices, block.data
        noise = _iter_noise(windows, streams[rows])
        draws = _draw_proportions(topic_word[words], values, alpha, initial[rows], noise)
        tails = [(1 - level) / 2, (1 + level) / 2]
        bounds[:, rows] = np.quantile(draws, tails, axis=0, method="weibull")
    return bounds[0], bounds[1]


def _iter_noise(windows: np.ndarray, streams: np.ndarray) -> Iterator[np.ndarray]:
    """Yield standard normal numbers for each document: one for each topic, and two more."""
    for offset in count(0, windows.shape[1]):
        yield windows[streams + offset]


def _draw_proportions(
    topics: np.ndarray,
    counts: np.ndarray,
    alpha: np.ndarray,
    initial: np.ndarray,
    noise: Iterator[np.ndarray],
) -> np.ndarray:
    """Return draws by documents by topics. ``topics`` is documents by their words by topics.

    Proportions are g / sum(g), where g has the density prod(g^(alpha - 1) e^-g) prod((Phi g)^x), in
    which the topic of each word is summed out. With g = softplus(u)^2 its curvature in u is at most
    about four, whatever the counts, so Langevin dynamics (the BAOAB scheme) needs only one step
    size. Momentum carries it along the ridges between topics that resemble each other, where a
    Gibbs sampler mixes slowly.
    """
    topics = (topics / np.maximum(topics.max(axis=2, keepdims=True), EPSILON)).astype(np.float32)
    lengths = counts.sum(axis=1, keepdims=True, dtype=np.float64)
    root = np.sqrt(initial * lengths + alpha)
    position = (root + np.log(-np.expm1(-root))).astype(np.float32)
    velocity = np.zeros_like(position)
    exponent = (2 * alpha - 1).astype(np.float32)
    draws = []
    for draw in range(-N_BURN_IN_DRAWS, N_DRAWS):
        momentum = 0.5 if draw < -N_BURN_IN_DRAWS // 2 else MOMENTUM
        for normals in islice(noise, STEPS_PER_DRAW):
            root, word_probabilities = _compute_word_masses(topics, position)
            likelihood_gradient = ((counts / word_probabilities)[:, None] @ topics)[:, 0]
            slope = -np.expm1(-root)
            force = (2 * root * (likelihood_gradient - 1) + exponent / root - 1) * slope + 1
            velocity += STEP_SIZE * np.clip(force, -MAX_FORCE, MAX_FORCE)
            position += STEP_SIZE / 2 * velocity
            velocity = momentum * velocity + (1 - momentum**2) ** 0.5 * normals[:, 2:]
            position += STEP_SIZE / 2 * velocity
        log_uniforms = log_ndtr(next(noise))  # logarithms of uniform numbers
        # A topic this small generates no word, so its prior's tail, exponential in u, is exact.
        tail = np.maximum(TAIL_POSITION + log_uniforms[:, 2:] / (2 * alpha), -1e6).astype(
            np.float32
        )
        position = np.where(position < TAIL_POSITION, tail, position)
        position = _swap_largest_topic(topics, counts, alpha, position, log_uniforms)
        if draw >= 0:
            draws.append(position)
    return softmax(_compute_log_masses(np.array(draws, np.float64)), axis=2)


def _swap_largest_topic(
    topics: np.ndarray,
    counts: np.ndarray,
    alpha: np.ndarray,
    position: np.ndarray,
    log_uniforms: np.ndarray,
) -> np.ndarray:
    """Apply a Metropolis move that swaps the largest topic with a random one.

    With a small alpha, two similar topics form separate modes that Langevin steps rarely cross.
    """
    rows, largest = np.arange(len(position)), position.argmax(axis=1)
    other = (np.exp(log_uniforms[:, 0]) * len(alpha)).astype(int) % len(alpha)
    swapped = position.copy()
    swapped[rows, largest], swapped[rows, other] = position[rows, other], position[rows, largest]
    log_ratio = (
        counts
        * np.log(
            _compute_word_masses(topics, swapped)[1] / _compute_word_masses(topics, position)[1]
        )
    ).sum(1)
    top, second = _compute_log_masses(position[rows, [largest, other]])
    log_ratio = log_ratio + (alpha[other] - alpha[largest]) * (top - second)
    return np.where((log_uniforms[:, 1] < log_ratio)[:, None], swapped, position)


def _compute_word_masses(topics: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the square root of g, and Phi g."""
    root = _compute_softplus(np.maximum(position, MIN_POSITION))
    return root, np.maximum(topics @ (root * root)[:, :, None], EPSILON)[:, :, 0]


def _compute_log_masses(position: np.ndarray) -> np.ndarray:
    """Return the logarithm of g, without underflow."""
    clipped = np.maximum(position, MIN_POSITION)
    return 2 * (np.log(_compute_softplus(clipped)) + position - clipped)


def _compute_softplus(values: np.ndarray) -> np.ndarray:
    """Several times as fast as ``np.logaddexp``."""
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))
