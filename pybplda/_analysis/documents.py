"""Search for documents by their topic proportions."""

from typing import Any

import numpy as np
lazy from sklearn.neighbors import NearestNeighbors

from pybplda._model import TopicModel
from pybplda._utils.sampling import find_top_columns
from pybplda._utils.validation import check_integer


def find_top_documents(model: TopicModel, X: Any, n: int, n_jobs: int | None = None) -> np.ndarray:
    """Return, for each topic, the ``n`` rows of ``X`` with the largest proportion of it."""
    return find_top_columns(model.infer_proportions(X, n_jobs).T, check_integer("n", n, 1))


def find_similar_documents(
    model: TopicModel, queries: Any, X: Any, n: int, n_jobs: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ``n`` rows of ``X`` nearest to each query, and their Hellinger distances."""
    query_points, points = (np.sqrt(model.infer_proportions(x, n_jobs) / 2) for x in (queries, X))
    n_neighbors = min(check_integer("n", n, 1), len(points))
    search = NearestNeighbors(n_neighbors=n_neighbors, algorithm="brute").fit(points)
    distances, rows = search.kneighbors(query_points)
    return rows, distances
