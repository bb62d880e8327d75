"""A scatter plot of words, projected onto their first principal components."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pybplda._utils.extras import import_extra
from pybplda._utils.validation import check_integer
from pybplda.embeddings._model import WordVectors

MAX_PLOTTED_WORDS = 2000


def plot_words(model: WordVectors, words: Iterable[str] | int, dimensions: int, ax: Any) -> Any:
    """Plot ``words``, or that number of the most frequent words, and return the axes."""
    if isinstance(words, Iterable):
        word_ids = list(dict.fromkeys(model.find_word_ids(words)))
    else:
        word_ids = list(range(min(check_integer("words", words, 1), model.n_words)))
    dimensions = check_integer("dimensions", dimensions, 2, 3)
    if not 2 <= len(word_ids) <= MAX_PLOTTED_WORDS:
        raise ValueError(
            f"words must select 2 to {MAX_PLOTTED_WORDS:,} distinct words, not {len(word_ids):,}."
        )
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot")
        figure = pyplot.figure(figsize=(8, 7), layout="constrained")
        ax = figure.add_subplot(projection="3d" if dimensions == 3 else None)
    if (ax.name == "3d") != (dimensions == 3):
        raise ValueError(
            f"dimensions={dimensions} does not match the projection {ax.name!r} of ax."
        )

    points, variance_ratios = _project_vectors(model.compute_unit_vectors(word_ids), dimensions)
    ax.scatter(*points.T, s=12)
    for word_id, point in zip(word_ids, points, strict=True):
        label = f" {model.vocabulary.words[word_id]}"
        ax.text(*point, label, fontsize=9, parse_math=False, usetex=False)
    for index, ratio in enumerate(variance_ratios):
        ax.set(**{f"{'xyz'[index]}label": f"Component {index + 1} ({ratio:.0%} of the variance)"})
    return ax


def _project_vectors(vectors: np.ndarray, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the PCA coordinates, padded with zeros, and each one's explained variance ratio."""
    left, singular_values, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = np.pad(left * singular_values, ((0, 0), (0, dimensions)))[:, :dimensions]
    return points, np.square(points).sum(axis=0) / max(np.square(singular_values).sum(), 1e-30)
