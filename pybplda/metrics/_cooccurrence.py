"""Co-occurrence probabilities of each topic's top words, in documents or in sliding windows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, repeat
from typing import Any

import numpy as np
import scipy.sparse as sp

from pybplda._utils.validation import MAX_WEIGHTS, check_integer
from pybplda.metrics._inputs import find_top_word_ids, to_count_matrix, to_topic_weights

BLOCK_BITS = 2**24  # documents times words in the bitsets of one block
MAX_WORD_PAIRS = MAX_WEIGHTS // 16  # topics times n_top squared


def compute_joint_probabilities(
    topics: Any, documents: Any, words: Iterable[str] | None, window: int | None, n_top: int
) -> np.ndarray:
    """Return the fraction of documents or windows that contain both of two top words.

    The shape is (n_topics, n_top, n_top). Each diagonal holds the marginal probabilities.
    """
    weights = to_topic_weights(topics)
    top_word_ids = find_top_word_ids(weights, n_top, 2)
    if top_word_ids.size * top_word_ids.shape[1] > MAX_WORD_PAIRS:
        raise ValueError(
            f"{len(weights):,} topics with n_top={n_top} have too many pairs of words: the limit "
            f"is {MAX_WORD_PAIRS:,}. Lower n_top."
        )
    if words is None:
        if window is not None:
            raise ValueError(
                f"Sliding windows need token lists, and words= to name the columns, but window="
                f"{window!r} and words=None. For a count matrix, pass window=None."
            )
        counts = to_count_matrix(documents, weights.shape[1])
        return compute_document_cooccurrence(counts, top_word_ids)
    names = _check_column_names(words, weights.shape[1])
    word_ids, local_ids = _compact_word_ids(top_word_ids)
    tokens, lengths = _encode_tokens(documents, [names[word_id] for word_id in word_ids.tolist()])
    if window is not None and (window := check_integer("window", window, 2)) < lengths.max():
        return _compute_window_cooccurrence(tokens, lengths, window, local_ids)
    positions = np.flatnonzero(tokens >= 0)
    offsets = np.searchsorted(positions, np.r_[0, np.cumsum(lengths)])
    arrays = np.ones(len(positions), bool), tokens[positions], offsets
    presence = sp.csr_matrix(arrays, shape=(len(lengths), len(word_ids)))
    return _intersect_bitsets(presence, local_ids, BLOCK_BITS)


def compute_document_cooccurrence(
    counts: Any, top_word_ids: np.ndarray, block_bits: int = BLOCK_BITS
) -> np.ndarray:
    """Return `compute_joint_probabilities` for a validated CSR matrix and given top words."""
    word_ids, local_ids = _compact_word_ids(top_word_ids)
    return _intersect_bitsets(counts[:, word_ids] > 0, local_ids, block_bits)


def _compact_word_ids(top_word_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct word ids, and ``top_word_ids`` as indices into them (local ids)."""
    word_ids, local_ids = np.unique(top_word_ids, return_inverse=True)
    return word_ids, local_ids.reshape(top_word_ids.shape)


def _intersect_bitsets(presence: Any, local_ids: np.ndarray, block_bits: int) -> np.ndarray:
    """Return the joint probabilities from ``presence``, a sparse documents-by-words mask.

    Each word has one bit per document, so one AND compares two words in 64 documents.
    """
    n_top = local_ids.shape[1]
    joint = np.zeros((*local_ids.shape, n_top))
    n_documents, n_words = presence.shape
    block_size = max(1, block_bits // max(n_words, local_ids.size // 8))
    for start in range(0, n_documents, block_size):
        block = presence[start : start + block_size].tocoo()
        stride, rows = -(-block.shape[0] // 64), block.row.astype(np.uint64)
        bitsets = np.zeros(n_words * stride, np.uint64)
        np.bitwise_or.at(bitsets, block.col * stride + block.row // 64, np.uint64(1) << rows % 64)
        topic_bitsets = bitsets.reshape(n_words, stride)[local_ids]
        for i in range(n_top):
            intersections = topic_bitsets[:, i, None] & topic_bitsets[:, i:]
            joint[:, i, i:] += np.bitwise_count(intersections).sum(axis=2, dtype=np.uint32)
    return (joint + np.triu(joint, 1).transpose(0, 2, 1)) / n_documents


def _check_column_names(words: Iterable[str], n_words: int) -> list[str]:
    if hasattr(words, "keys") and not hasattr(words, "__array__"):
        raise TypeError("words must list the words in column order, not map them to columns.")
    names = [] if isinstance(words, str) else list(words)
    if len(names) != n_words:
        raise ValueError(f"topics has {n_words:,} columns, but words lists {len(names):,}.")
    if len(set(names)) != n_words:
        raise ValueError(f"words lists {Counter(names).most_common(1)[0][0]!r} more than once.")
    return names


def _encode_tokens(documents: Any, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return every token's index in ``words``, or -1, and each document's length."""
    token_lists = list(documents) if isinstance(documents, Iterable) else [documents]
    for row, tokens in enumerate(token_lists):
        is_list = isinstance(tokens, Sequence | np.ndarray) and not isinstance(tokens, str | bytes)
        if not is_list or (len(tokens) and not isinstance(tokens[0], str)):
            raise ValueError(
                f"With words=, each document must be a list of strings, but document {row} is "
                "not. Split texts into tokens first; a count matrix needs no words=."
            )
    lengths = np.fromiter(map(len, token_lists), np.int64, len(token_lists))
    if not lengths.any():
        raise ValueError("documents has no tokens.")
    local_ids = {word: index for index, word in enumerate(words)}
    encoded = map(local_ids.get, chain.from_iterable(token_lists), repeat(-1))
    return np.fromiter(encoded, np.int32, lengths.sum()), lengths


def _compute_window_cooccurrence(
    tokens: np.ndarray, lengths: np.ndarray, window: int, local_ids: np.ndarray
) -> np.ndarray:
    """Return the joint probabilities in windows. A document shorter than ``window`` is one window.

    Windows are indexed across the corpus. Each word occurs in a set of intervals of window indices,
    and a pair's count is the overlap of their sets, so the cost does not depend on ``window``.
    """
    n_windows = np.maximum(lengths - window + 1, 1)
    positions = np.flatnonzero(tokens >= 0)
    rows = np.repeat(np.arange(len(lengths)), lengths)[positions]
    offsets = positions - (np.cumsum(lengths) - lengths)[rows]
    first_windows = (np.cumsum(n_windows) - n_windows)[rows]
    starts = first_windows + np.maximum(offsets - window + 1, 0)
    ends = first_windows + np.minimum(offsets + 1, n_windows[rows])

    order = np.argsort(tokens[positions], kind="stable")
    bounds = np.searchsorted(tokens[positions][order], np.arange(local_ids.max() + 2))
    intervals = [_IntervalSet(starts[order[a:b]], ends[order[a:b]]) for a, b in pairwise(bounds)]
    joint = np.zeros((*local_ids.shape, local_ids.shape[1]))
    for counts, ids in zip(joint, local_ids, strict=True):
        for i, j in zip(*np.triu_indices(len(ids)), strict=True):
            counts[i, j] = counts[j, i] = intervals[ids[i]].compute_overlap(intervals[ids[j]])
    return joint / n_windows.sum()


class _IntervalSet:
    """The union of half-open intervals whose starts and ends are both sorted."""

    def __init__(self, starts: np.ndarray, ends: np.ndarray) -> None:
        gaps = np.flatnonzero(starts[1:] > ends[:-1])
        inner_edges = np.column_stack([ends[gaps], starts[gaps + 1]]).ravel()
        self.edges = np.concatenate([starts[:1], inner_edges, ends[-1:]], dtype=np.float64)
        lengths = np.diff(self.edges, prepend=0)
        lengths[::2] = 0  # the gaps
        self.cumulative_lengths = np.cumsum(lengths)  # of the set, up to each edge

    def compute_overlap(self, other: _IntervalSet) -> float:
        """Return the total length of the intersection."""
        if not (len(self.edges) and len(other.edges)):
            return 0.0
        cumulative_lengths = np.interp(other.edges, self.edges, self.cumulative_lengths)
        return float((cumulative_lengths[1::2] - cumulative_lengths[::2]).sum())
