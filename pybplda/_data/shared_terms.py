"""Detection of the terms that several distinct documents share, and that so reveal none of them."""

import numpy as np

from pybplda import _core
from pybplda._data.documents import count_distinct_words
from pybplda._data.duplicates import DuplicateRule, find_representatives

MIN_SHARING_DOCUMENTS = 3  # distinct documents that must contain a shared term
MAX_SAMPLE_ENTRIES = 500_000  # nonzero counts that `find_shared_terms` reads


class SharedTermCounter:
    """Counts the documents of each term up to MIN_SHARING_DOCUMENTS, in O(n_words) memory.

    Near-duplicates in one batch count once, and so do copies in any batches.
    """

    def __init__(self, n_words: int) -> None:
        self._document_counts = np.zeros(n_words, np.int64)
        self._fingerprints = np.zeros((n_words, MIN_SHARING_DOCUMENTS - 1), np.uint64)

    @property
    def is_shared(self) -> np.ndarray:
        return self._document_counts >= MIN_SHARING_DOCUMENTS

    def add_documents(self, corpus: _core.Source, n_threads: int) -> None:
        fingerprints, word_ids, offsets = _read_distinct_documents(corpus, n_threads)
        is_pending = ~self.is_shared[word_ids]
        word_ids = word_ids[is_pending]
        fingerprints = np.repeat(fingerprints, np.diff(offsets))[is_pending]
        is_new = (self._fingerprints[word_ids] != fingerprints[:, None]).all(axis=1)
        order = np.flatnonzero(is_new)[np.argsort(word_ids[is_new], kind="stable")]
        word_ids, fingerprints = word_ids[order], fingerprints[order]
        ranks = np.arange(len(word_ids)) - np.searchsorted(word_ids, word_ids)
        slots = self._document_counts[word_ids] + ranks
        is_stored = slots < MIN_SHARING_DOCUMENTS - 1
        self._fingerprints[word_ids[is_stored], slots[is_stored]] = fingerprints[is_stored]
        self._document_counts += np.bincount(word_ids, minlength=len(self._document_counts))


def find_shared_terms(
    corpus: _core.Source, n_threads: int, max_entries: int = MAX_SAMPLE_ENTRIES
) -> np.ndarray:
    """Return a mask of the shared terms. A large corpus is sampled, which only omits terms."""
    stride = max(-(-int(count_distinct_words(corpus).sum()) // max_entries), 1)
    sample = corpus.select_rows(np.arange(0, len(corpus), stride))
    _, word_ids, _ = _read_distinct_documents(sample, n_threads)
    return np.bincount(word_ids, minlength=corpus.n_words) >= MIN_SHARING_DOCUMENTS


def _read_distinct_documents(
    corpus: _core.Source, n_threads: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the fingerprints, the word ids and the row offsets of the distinct documents."""
    groups = DuplicateRule.from_corpus(corpus, n_threads).group_rows(corpus, n_threads)
    corpus = corpus.select_rows(find_representatives(groups))
    fingerprints, rows = np.unique(corpus.compute_fingerprints(n_threads), return_index=True)
    _, word_ids, offsets = corpus.select_rows(rows).to_arrays(n_threads)
    return fingerprints, word_ids, offsets
