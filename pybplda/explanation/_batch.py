"""The core's attribution arrays for a batch of documents."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from pybplda._data.documents import Texts
from pybplda._data.features import FeatureSpace


class Terms(NamedTuple):
    """Arrays with an entry for each word or bigram of a document, by ascending word id."""

    word_ids: np.ndarray
    counts: np.ndarray
    contributions: np.ndarray
    topics: np.ndarray
    owner_indices: np.ndarray  # a word's own index; for a bigram, that of the word credited with it

    def sum_by_word(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the words' indices, and their contributions including their bigrams'."""
        owners = self.owner_indices
        indices = np.flatnonzero(owners == np.arange(len(owners)))
        return indices, np.bincount(owners, self.contributions, len(owners))[indices]

    def select_bigrams(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the bigrams' indices and contributions."""
        indices = np.flatnonzero(self.owner_indices != np.arange(len(self.owner_indices)))
        return indices, self.contributions[indices]


@dataclass
class AttributionBatch:
    """The state that a batch's explanations share. Further training changes none of it."""

    texts: Texts | None
    features: FeatureSpace
    get_topic_names: Callable[[], list[str]]
    mean_proportions: np.ndarray
    proportions: np.ndarray  # documents by topics
    topic_contributions: np.ndarray  # documents by topics
    offsets: np.ndarray  # of each document in `terms`
    terms: Terms

    @cached_property
    def topic_names(self) -> list[str]:
        return self.get_topic_names()

    def get_terms(self, row: int) -> Terms:
        start, end = self.offsets[row : row + 2]
        return Terms(*(array[start:end] for array in self.terms))

    def get_text(self, row: int) -> str | None:
        """Return the document, or None if it was given as counts or tokens."""
        return None if self.texts is None or self.texts.is_tokenized else self.texts.strings[row]

    def extract_row(self, row: int) -> AttributionBatch:
        """Return a batch of one document, which holds no reference to the model's weights."""
        terms, rows = self.get_terms(row), np.array([row])
        return AttributionBatch(
            None if self.texts is None else self.texts.select_rows(rows),
            self.features,
            partial(list, self.topic_names),
            self.mean_proportions,
            self.proportions[rows],
            self.topic_contributions[rows],
            np.array([0, len(terms.word_ids)]),
            terms,
        )
