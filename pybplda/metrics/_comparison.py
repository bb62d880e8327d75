"""Diversity of one model's topics, and matching of two models' topics."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from pybplda._utils.validation import MAX_TOPICS
from pybplda.metrics._inputs import find_top_word_ids, to_distributions, to_topic_weights


class TopicMatch(NamedTuple):
    """Topic ``first[i]`` is matched with topic ``second[i]``, at the distance ``distances[i]``."""

    first: np.ndarray
    second: np.ndarray
    distances: np.ndarray


def diversity(topics: Any, *, n_top: int = 10, per_topic: bool = False) -> Any:
    """Measure the fraction of distinct words among all topics' top words.

    Parameters
    ----------
    topics : array-like of shape (n_topics, n_words)
        Each topic's weights on the words, in any scale.
    n_top : int, default=10
        The number of top words per topic, up to 1,000.
    per_topic : bool, default=False
        Return each topic's value instead of their mean. A word in m topics' lists counts 1 / m.

    Returns
    -------
    float or ndarray of shape (n_topics,)

    Examples
    --------
    >>> diversity([[5, 4, 0], [5, 0, 4]], n_top=2)
    0.75
    """
    return compute_diversity(find_top_word_ids(to_topic_weights(topics), n_top, 1), per_topic)


def compute_diversity(top_word_ids: np.ndarray, per_topic: bool = False) -> Any:
    """Return `diversity` for given top words, which are topics by word ids."""
    topic_counts = np.bincount(top_word_ids.ravel())
    if per_topic:
        return (1 / topic_counts[top_word_ids]).mean(axis=1)
    return int(np.count_nonzero(topic_counts)) / top_word_ids.size


def match_topics(first: Any, second: Any) -> TopicMatch:
    """Match the topics of two models one to one, minimizing the total Hellinger distance.

    The distance is 0 between equal topics and 1 between topics that share no word. If one model
    has more topics, the extra ones are unmatched.

    Parameters
    ----------
    first, second : array-like of shape (n_topics, n_words)
        Up to 10,000 topics each, with the same word in each column.

    Returns
    -------
    TopicMatch
        The pairs, in the order of ``first``.

    Examples
    --------
    >>> match_topics([[9, 1], [2, 8]], [[1, 9], [8, 2]]).second.tolist()
    [1, 0]
    """
    left, right = to_distributions(first, "first"), to_distributions(second, "second")
    if left.shape[1] != right.shape[1]:
        raise ValueError(
            f"first has {left.shape[1]:,} columns, but second has {right.shape[1]:,}. Both need "
            "one column for each word, in the same order."
        )
    if (n_topics := max(len(left), len(right))) > MAX_TOPICS:
        raise ValueError(
            f"{n_topics:,} topics is above the limit of {MAX_TOPICS:,}. Is a matrix transposed?"
        )
    distances = np.sqrt(np.maximum(1 - np.sqrt(left) @ np.sqrt(right).T, 0))
    rows, columns = linear_sum_assignment(distances)
    return TopicMatch(rows, columns, distances[rows, columns])
