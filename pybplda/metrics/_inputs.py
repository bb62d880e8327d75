"""Validation and conversion of the metrics' arguments."""

from typing import Any

import numpy as np
import scipy.sparse as sp
lazy from sklearn.utils import check_array

from pybplda._data.documents import Counts, to_documents
from pybplda._utils.sampling import find_top_columns
from pybplda._utils.validation import check_integer

MAX_TOP_WORDS = 1000  # per topic


def to_topic_weights(topics: Any, name: str = "topics") -> np.ndarray:
    """Return ``topics`` as a dense, finite, nonnegative matrix without zero rows."""
    if hasattr(topics, "fit"):
        raise TypeError(f"{name} must be a matrix, such as a model's components_, not a model.")
    weights = topics.toarray() if sp.issparse(topics) else topics
    if np.ndim(weights) != 2:
        raise ValueError(f"{name} must be topics by words, but has shape {np.shape(weights)}.")
    weights = check_array(weights, dtype=[np.float64, np.float32], input_name=name)
    if weights.min() < 0:
        raise ValueError(f"{name} has negative values. If they are logarithms, take np.exp first.")
    if len(zero_rows := np.flatnonzero(weights.max(axis=1) == 0)):
        raise ValueError(f"Row {zero_rows[0]} of {name} is all zeros, so it is not a topic.")
    return weights


def to_distributions(topics: Any, name: str = "topics") -> np.ndarray:
    """Return a float64 copy of `to_topic_weights` whose rows sum to one."""
    weights = to_topic_weights(topics, name)
    # Dividing by the maximum first prevents overflow in the sum.
    scaled = np.divide(weights, weights.max(axis=1, keepdims=True), dtype=np.float64)
    scaled /= scaled.sum(axis=1, keepdims=True)
    return scaled


def find_top_word_ids(weights: np.ndarray, n_top: int, min_words: int) -> np.ndarray:
    """Return each topic's ``n_top`` top words, for a metric that needs at least ``min_words``."""
    if weights.shape[1] < min_words:
        raise ValueError(f"topics has {weights.shape[1]} column; this metric needs {min_words}.")
    return find_top_columns(weights, check_integer("n_top", n_top, min_words, MAX_TOP_WORDS))


def to_count_matrix(documents: Any, n_words: int) -> Any:
    """Return ``documents`` as a validated CSR matrix, which may share the caller's arrays."""
    counts = to_documents(documents)
    if not isinstance(counts, Counts):
        raise ValueError(
            "documents must be a count matrix with the columns of topics. Count the texts with "
            "the vectorizer that the topics were fitted with."
        )
    matrix = sp.csr_matrix(counts.matrix)
    matrix.check_format()
    if matrix.shape[1] != n_words:
        raise ValueError(
            f"topics has {n_words:,} columns, but documents has {matrix.shape[1]:,}. Both need "
            "one column for each word, in the same order."
        )
    min_count, max_count = matrix.data.min(initial=0), matrix.data.max(initial=0)
    if not (min_count >= 0 and float(max_count) <= 2**53):
        raise ValueError("documents has a count that is negative, NaN or above 2**53.")
    if max_count == 0:
        raise ValueError("documents has no count above zero.")
    return matrix
