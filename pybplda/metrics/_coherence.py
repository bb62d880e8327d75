"""Topic coherence, from the co-occurrence of top words in a reference corpus."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pybplda.metrics._cooccurrence import compute_joint_probabilities

EPSILON = 1e-12  # added to a joint probability, as in Röder, Both and Hinneburg (2015)


def npmi(
    topics: Any,
    documents: Any,
    *,
    words: Iterable[str] | None = None,
    window: int | None = None,
    n_top: int = 10,
    per_topic: bool = False,
) -> Any:
    """Measure the normalized pointwise mutual information of pairs of top words.

    A pair scores 1 if its words only occur together, 0 if they are independent, and -1 if they
    never co-occur, as when one is missing from ``documents``.

    Parameters
    ----------
    topics : array-like of shape (n_topics, n_words)
        Each topic's weights on the words, in any scale.
    documents : count matrix of shape (n_documents, n_words), or token lists
        The reference corpus.
    words : list of str, default=None
        The word in each column of ``topics``. Give it with token lists, and only then.
    window : int, default=None
        Count pairs in sliding windows of this many tokens. None counts them in entire documents.
    n_top : int, default=10
        The number of top words per topic, up to 1,000.
    per_topic : bool, default=False
        Return each topic's value instead of their mean.

    Returns
    -------
    float or ndarray of shape (n_topics,)

    Examples
    --------
    >>> npmi([[5, 4, 0], [5, 0, 4]], [[1, 2, 0], [0, 0, 3]], n_top=2, per_topic=True).tolist()
    [1.0, -1.0]
    """
    joint = compute_joint_probabilities(topics, documents, words, window, n_top)
    return _reduce_scores(compute_topic_npmi(joint), per_topic)


def compute_topic_npmi(joint: np.ndarray) -> np.ndarray:
    """Return each topic's NPMI, from a result of `compute_joint_probabilities`."""
    return _average_pairs(np.where(joint > 0, _compute_npmi_matrix(joint, 0.0), -1.0))


def umass(
    topics: Any,
    documents: Any,
    *,
    words: Iterable[str] | None = None,
    n_top: int = 10,
    per_topic: bool = False,
) -> Any:
    """Measure the mean log probability that a document has a top word, given a higher-ranked one.

    Zero is best. A pair with a word that is missing from ``documents`` scores as one that never
    co-occurs. The parameters are those of `npmi`.

    Returns
    -------
    float or ndarray of shape (n_topics,)

    Examples
    --------
    >>> round(umass([[5, 4]], [[1, 1], [1, 0]]), 3)
    -0.693
    """
    joint = compute_joint_probabilities(topics, documents, words, None, n_top)
    marginals = _get_marginals(joint)[:, :, None]
    scores = np.log((joint + EPSILON) / np.where(marginals > 0, marginals, 1))
    return _reduce_scores(_average_pairs(scores), per_topic)


def c_v(
    topics: Any,
    documents: Any,
    *,
    words: Iterable[str] | None = None,
    window: int | None = 110,
    n_top: int = 10,
    per_topic: bool = False,
) -> Any:
    """Measure the C_v coherence of Röder, Both and Hinneburg (2015).

    Each top word has a vector of its NPMI with the topic's top words, and scores the cosine between
    that and the sum of the vectors. One is best; a word that is missing from ``documents`` scores
    zero. The parameters are those of `npmi`. A count matrix needs ``window=None``.

    Returns
    -------
    float or ndarray of shape (n_topics,)

    Examples
    --------
    >>> texts = [["rain", "and", "wind"], ["sun"]]
    >>> round(c_v([[5, 4, 0]], texts, words=["rain", "wind", "sun"], n_top=2), 3)
    1.0
    """
    joint = compute_joint_probabilities(topics, documents, words, window, n_top)
    vectors = _compute_npmi_matrix(joint, EPSILON)
    vector_sums = vectors.sum(axis=1, keepdims=True)
    norms = np.linalg.norm(vectors, axis=2) * np.linalg.norm(vector_sums, axis=2)
    cosines = (vectors * vector_sums).sum(axis=2) / np.where(norms > 0, norms, 1)
    return _reduce_scores(cosines.mean(axis=1), per_topic)


def _get_marginals(joint: np.ndarray) -> np.ndarray:
    return np.diagonal(joint, axis1=1, axis2=2)


def _compute_npmi_matrix(joint: np.ndarray, epsilon: float) -> np.ndarray:
    """Return each pair's NPMI: 0 if a word is missing, and 1 if the joint probability is 1."""
    independent = _get_marginals(joint)[:, :, None] * _get_marginals(joint)[:, None, :]
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log((joint + epsilon) / independent) / -np.log(joint + epsilon)
    return np.select([independent == 0, joint == 1], [0.0, 1.0], scores)


def _average_pairs(scores: np.ndarray) -> np.ndarray:
    """Return each topic's mean over the pairs of a higher-ranked and a lower-ranked word."""
    higher, lower = np.triu_indices(scores.shape[1], 1)
    return scores[:, higher, lower].mean(axis=1)


def _reduce_scores(values: np.ndarray, per_topic: bool) -> Any:
    return values if per_topic else float(values.mean())
