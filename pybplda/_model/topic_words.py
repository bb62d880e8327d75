"""Ranking of each topic's words, directly on the weights and without copying them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pybplda._model.weights import ModelWeights

DISPLAY_RELEVANCE = 0.6  # at which topics read best (Sievert and Shirley, 2014)


class _Candidates(NamedTuple):
    topics: np.ndarray
    word_ids: np.ndarray
    scores: np.ndarray


class TopicWords:
    """Caches the sums that its methods share. At most ``block_size`` weights are read at once.

    If ``visible_mask`` is given, only the words that it marks are ranked.
    """

    def __init__(
        self, weights: ModelWeights, block_size: int = 2**18, visible_mask: np.ndarray | None = None
    ) -> None:
        self.visible_mask = visible_mask
        self.topic_word = weights.topic_word[:, : weights.n_topics]
        self.mean_proportions = weights.mean_proportions
        self.block_size = block_size

    @cached_property
    def column_sums(self) -> np.ndarray:
        return self.topic_word.sum(axis=0, dtype=np.float64)

    @cached_property
    def word_probabilities(self) -> np.ndarray:
        """Each word's marginal probability under the model; never zero."""
        scales = self.mean_proportions / self.column_sums
        return np.maximum(np.einsum("vk,k->v", self.topic_word, scales), 1e-300)

    def get_probabilities(
        self, word_ids: np.ndarray, topics: int | slice = slice(None)
    ) -> np.ndarray:
        """Return p(word | topic), as words by topics or for one topic."""
        return self.topic_word[word_ids, topics] / self.column_sums[topics]

    def compute_max_probabilities(self) -> np.ndarray:
        """Return each word's highest probability in any topic."""
        blocks = np.array_split(self.topic_word, -(-self.topic_word.size // self.block_size))
        return np.concatenate([(block / self.column_sums).max(axis=1) for block in blocks])

    def find_top_word_ids(self, n: int, relevance: float = 1.0) -> np.ndarray:
        """Return each topic's ``n`` most relevant words, descending; ties by word id.

        Words are scanned in blocks, and only those above a topic's current nth score are sorted.
        """
        n_words, n_topics = self.topic_word.shape
        n = min(n, n_words if self.visible_mask is None else int(self.visible_mask.sum()))
        if n == 0:
            return np.zeros((n_topics, 0), np.int64)
        divisors = self.word_probabilities[:, None] ** (1 - relevance) if relevance < 1 else None
        dtype = self.topic_word.dtype if divisors is None else np.float64
        thresholds = np.full(n_topics, -np.inf, dtype)
        candidates: list[_Candidates] = []
        start = n_pending = 0
        while start < n_words:
            block = slice(start, start + max(min(start, self.block_size // n_topics), n))
            scores = self.topic_word[block]
            scores = scores if divisors is None else scores / divisors[block]
            if self.visible_mask is not None:
                scores = np.where(self.visible_mask[block, None], scores, -1)
            rows, topics = np.divmod(np.flatnonzero(scores > thresholds), n_topics)
            candidates.append(_Candidates(topics, start + rows, scores[rows, topics]))
            start, n_pending = block.stop, n_pending + len(rows)
            if n_pending >= n * n_topics or start >= n_words:
                candidates, n_pending = [_merge_candidates(candidates, n, n_topics)], 0
                thresholds = candidates[0].scores[n - 1 :: n]
        return candidates[0].word_ids.reshape(n_topics, n)


def _merge_candidates(candidates: list[_Candidates], n: int, n_topics: int) -> _Candidates:
    """Keep the best ``n`` of each topic, ordered by topic and then by descending score."""
    topics, word_ids, scores = map(np.concatenate, zip(*candidates, strict=True))
    order = np.lexsort((-scores, topics))
    starts = np.searchsorted(topics[order], np.arange(n_topics))
    kept = order[(starts[:, None] + np.arange(n)).ravel()]
    return _Candidates(topics[kept], word_ids[kept], scores[kept])
