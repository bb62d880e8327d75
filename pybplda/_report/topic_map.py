"""A two-dimensional layout of the topics, in which similar word distributions are close."""

import math

import numpy as np
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from pybplda._model.topic_words import TopicWords
from pybplda._utils.sampling import find_top_columns

WIDTH, HEIGHT = 600, 480  # the viewBox in map.js
MAX_MAPPED_TOPICS = 250
N_COMPARED_WORDS = 5000  # the words with the highest probability in any topic
CIRCLE_AREA_FRACTION = 0.18  # of the map, with 20 topics or more
MIN_TSNE_TOPICS = 8  # fewer are laid out by principal components alone
MAX_SEPARATION_ITERATIONS = 150


def compute_topic_layout(topic_words: TopicWords) -> dict[int, list[float]]:
    """Return x, y and radius by topic. Area follows the mean proportion, down to a minimum."""
    proportions = topic_words.mean_proportions
    topics = np.sort(find_top_columns(proportions[None], MAX_MAPPED_TOPICS)[0])
    word_ids = find_top_columns(topic_words.compute_max_probabilities()[None], N_COMPARED_WORDS)[0]
    with threadpool_limits(1):  # synchronization dominates on matrices this small
        points = _embed_vectors(np.sqrt(topic_words.get_probabilities(word_ids).T[topics]))
    area = CIRCLE_AREA_FRACTION * WIDTH * HEIGHT * min(1, len(topics) / 20)
    min_radius = 11 if len(topics) <= 100 else 9
    radii = np.maximum(np.sqrt(area * proportions[topics] / np.pi), min_radius)
    size = np.array([WIDTH, HEIGHT])
    margin = radii.max() + 12
    points = (points - points.min(axis=0) + 1e-12) / (np.ptp(points, axis=0) + 2e-12)
    points = _resolve_overlaps(margin + points * (size - 2 * margin), radii, size)
    return dict(zip(topics.tolist(), np.c_[points, radii].round(1).tolist(), strict=True))


def _embed_vectors(vectors: np.ndarray) -> np.ndarray:
    """Return a 2-D point for each row, by t-SNE on its principal components."""
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    eigenvalues, eigenvectors = np.linalg.eigh(vectors @ vectors.T)
    components = (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)))[:, ::-1]
    points = np.c_[components, np.zeros(len(vectors))]
    points += np.random.default_rng(0).normal(0, 1e-3, points.shape)  # separates identical topics
    if len(points) < MIN_TSNE_TOPICS:
        return points[:, :2]
    tsne = TSNE(
        perplexity=min(20, len(points) / 4), init=points[:, :2] * 1e-3, method="exact", max_iter=500
    )
    return tsne.fit_transform(points).astype(np.float64)


def _resolve_overlaps(points: np.ndarray, radii: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Move overlapping circles apart, within ``size``, and leave a gap for their captions."""
    cell_side = math.sqrt(WIDTH * HEIGHT / len(radii))  # of an equal square for each topic
    min_distances = radii[:, None] + radii + np.clip(0.6 * (cell_side - 32), 2, 34)
    np.fill_diagonal(min_distances, 0)
    for _ in range(MAX_SEPARATION_ITERATIONS):
        offsets = points[:, None] - points
        distances = np.maximum(np.hypot(offsets[..., 0], offsets[..., 1]), 1e-9)
        overlaps = np.maximum(min_distances - distances, 0)
        if overlaps.max() < 0.5:
            break
        points = points + 0.5 * np.einsum("ab,abx->ax", overlaps / distances, offsets)
        points = np.clip(points, radii[:, None] + (16, 4), size - radii[:, None] - 16)
    return points
