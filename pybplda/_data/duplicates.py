"""Detection of copies and near-duplicates: retweets, templates, or a text with another link or id.

Common short texts, such as "very good", are neither. They also recur in new data, so they do not
bias a validation score, and their frequency is information.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pybplda import _core
from pybplda._data.documents import Counts, CsrArrays

MIN_SIMILARITY = 0.5  # the IDF-weighted Jaccard similarity of near-duplicates
# Copies are merged only if they are at least this fraction of the rows. Fewer do not affect a fit.
MIN_COPY_FRACTION = 0.05


@dataclass(frozen=True, eq=False)
class DuplicateRule:
    """Two documents are near-duplicates if they are similar, and too similar for chance.

    With independent words, a set of words whose IDFs sum to w is in a document with probability
    exp(-w). Above 2 ln(n), fewer than one of the n² pairs of documents would share it by chance.
    """

    word_weights: np.ndarray  # the IDF, or zero for a word of a single document, such as an id
    min_shared_weight: float

    @classmethod
    def from_document_counts(cls, document_counts: np.ndarray, n_documents: int) -> Self:
        idf = np.log(n_documents / np.maximum(document_counts, 1))
        weights = np.where(document_counts > 1, np.maximum(idf, 0), 0).astype(np.float32)
        return cls(weights, float(2 * np.log(n_documents)))

    @classmethod
    def from_corpus(cls, corpus: _core.Source, n_threads: int) -> Self:
        document_counts = corpus.compute_word_statistics(False, n_threads)[0]
        return cls.from_document_counts(document_counts, len(corpus))

    def group_rows(self, corpus: _core.Source, n_threads: int) -> np.ndarray:
        """Return, for each row, the first row that a chain of near-duplicates connects it to."""
        thresholds = self.min_shared_weight, MIN_SIMILARITY
        return _core.group_near_duplicates(corpus, self.word_weights, *thresholds, n_threads)

    def match_rows(
        self, corpus: _core.Source, references: _core.Source, n_threads: int
    ) -> np.ndarray:
        """Return a mask of the rows of ``corpus`` that have a near-duplicate in ``references``."""
        thresholds = self.min_shared_weight, MIN_SIMILARITY
        return _core.match_near_duplicates(
            corpus, references, self.word_weights, *thresholds, n_threads
        )


@dataclass(frozen=True, eq=False)
class DuplicateFilter:
    """A rule and reference documents, as plain data that can be sent to a worker."""

    rule: DuplicateRule
    references: CsrArrays

    @classmethod
    def from_corpus(cls, rule: DuplicateRule, references: _core.Source, n_threads: int) -> Self:
        return cls(rule, CsrArrays.from_corpus(references, n_threads))

    def find_matching_rows(self, corpus: _core.Source, n_threads: int) -> np.ndarray:
        """Return the rows of ``corpus`` that are near-duplicates of a reference."""
        references = Counts(self.references).to_source().to_corpus(n_threads)
        return np.flatnonzero(self.rule.match_rows(corpus, references, n_threads))


def find_first_equal_rows(keys: np.ndarray) -> np.ndarray:
    """Return, for each entry of ``keys``, the index of the first equal entry."""
    _, first_indices, groups = np.unique(keys, return_index=True, return_inverse=True)
    return first_indices[groups]


def find_representatives(groups: np.ndarray) -> np.ndarray:
    """Return the first row of each group. ``groups`` maps each row to that row."""
    return np.flatnonzero(groups == np.arange(len(groups)))


def group_copies(corpus: _core.Source, n_threads: int) -> np.ndarray | None:
    """Return, for each row, the first row with equal counts; None if there are few copies."""
    fingerprints = corpus.compute_fingerprints(n_threads)
    min_copies = max(MIN_COPY_FRACTION * len(corpus), 1)
    if np.count_nonzero(np.diff(np.sort(fingerprints)) == 0) < min_copies:
        return None
    originals = find_first_equal_rows(fingerprints)
    copies = np.flatnonzero(originals != np.arange(len(corpus)))
    documents = corpus.select_rows(copies)
    is_copy = DuplicateRule.from_corpus(corpus, n_threads).match_rows(
        documents, documents, n_threads
    )
    if np.count_nonzero(is_copy) < min_copies:
        return None
    originals[copies[~is_copy]] = copies[~is_copy]  # common short texts
    return originals
