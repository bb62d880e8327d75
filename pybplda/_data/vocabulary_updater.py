"""Changes to a vocabulary in ``partial_fit``: new words are added, and frequent ones removed."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from pybplda import _core
from pybplda._data.documents import Texts
from pybplda._data.vocabulary import CharacterTables, Vocabulary, pack_terms
from pybplda._data.vocabulary_builder import UNLIMITED_TERMS, VocabularyBuilder

MIN_DOCUMENTS_FOR_FREQUENT = 100  # documents that must be seen before any word is removed
# The definition of stop_words="frequent", as in csrc/text/vocabulary_builder.cpp.
FREQUENT_DOCUMENT_FRACTION = 0.1  # a frequent word is in at least this fraction of the documents
MAX_FREQUENT_WORDS = 200
WORDS_PER_FREQUENT_WORD = 50  # at most one word in this many is frequent
FREQUENT_SAMPLE_SIZE = 400  # documents; enough to contain every frequent word almost surely


@dataclass(frozen=True)
class VocabularyUpdater:
    """Applies the rules of ``builder`` one batch at a time."""

    builder: VocabularyBuilder
    n_threads: int

    def extend_vocabulary(
        self, vocabulary: Vocabulary, texts: Texts, dropped_words: Sequence[str]
    ) -> tuple[Vocabulary, _core.Source]:
        """Return ``vocabulary`` with the new terms of ``texts``, and the texts' counts in it."""
        builder = self.builder
        source = vocabulary.wrap_texts(texts)  # rejects texts of the wrong type
        if len(vocabulary) >= builder.max_terms:
            return vocabulary, source.to_corpus(self.n_threads)
        native, corpus = vocabulary.native.extend_from_texts(
            texts.strings,
            builder.resolve_min_df(len(texts)),
            builder.max_terms,
            builder.bigrams and not texts.is_tokenized,
            (*builder.stop_words, *dropped_words),
            self.n_threads,
        )
        if native is not vocabulary.native:
            vocabulary = Vocabulary(native, vocabulary.tables, vocabulary.shared_mask)
        return vocabulary, corpus

    def find_frequent_words(
        self,
        document_counts: np.ndarray,
        n_documents: float,
        n_checked: int,
        n_dropped: int,
        protected_ids: list[int],
    ) -> np.ndarray:
        """Return the ids of the words that ``fit`` would have dropped, given these frequencies.

        The first ``n_checked`` words passed an earlier check, so only ``max_df`` removes them.
        ``n_dropped`` words were removed before.
        """
        builder = self.builder
        max_count = builder.resolve_max_df(int(n_documents))
        if n_documents < MIN_DOCUMENTS_FOR_FREQUENT or not self._can_drop_words:
            return np.zeros(0, np.int64)
        counts = document_counts.copy()
        counts[protected_ids] = 0
        is_dropped = counts > (max_count if builder.has_max_df else np.inf)
        if builder.drop_frequent:
            limit = min(MAX_FREQUENT_WORDS, (len(counts) + n_dropped) // WORDS_PER_FREQUENT_WORD)
            is_frequent = counts[n_checked:] >= FREQUENT_DOCUMENT_FRACTION * n_documents
            frequent = n_checked + np.flatnonzero(is_frequent)
            ranked = frequent[np.argsort(-counts[frequent], kind="stable")]
            is_dropped[ranked[: max(limit - n_dropped, 0)]] = True
        return np.flatnonzero(is_dropped & ~is_dropped.all())

    def list_dropped_words(self, vocabulary: Vocabulary, texts: Texts) -> list[str]:
        """Return the frequent words of ``texts`` that ``fit`` excluded from ``vocabulary``."""
        if not self._can_drop_words:
            return []
        rows = np.linspace(0, len(texts) - 1, min(len(texts), FREQUENT_SAMPLE_SIZE))
        sample = texts.select_rows(rows.astype(np.int64))
        min_count = math.ceil(FREQUENT_DOCUMENT_FRACTION / 2 * len(sample))
        if isinstance(self.builder.min_df, Integral) or len(texts) <= FREQUENT_SAMPLE_SIZE:
            min_count = max(min_count, self.builder.resolve_min_df(len(texts)))
        native, _ = vocabulary.native.extend_from_texts(
            sample.strings,
            min_count,
            UNLIMITED_TERMS,
            False,
            self.builder.stop_words,
            self.n_threads,
        )
        new_ids = np.arange(len(vocabulary), len(native))
        return native.decode_word_ids(new_ids[: 2 * MAX_FREQUENT_WORDS])

    @property
    def _can_drop_words(self) -> bool:
        return self.builder.drop_frequent or self.builder.has_max_df


def create_seed_vocabulary(seed_words: Iterable[str], tables: CharacterTables | None) -> Vocabulary:
    """Create a vocabulary of only ``seed_words``, whose first occurrence may be in a late batch."""
    terms: list[str] = []
    for seed in seed_words:
        tokens = _core.tokenize_text(seed, tables.native) if tables else [seed]
        terms += [*tokens, " ".join(tokens)] if len(tokens) == 2 else tokens
    empty = Vocabulary.from_packed(*pack_terms([]), tables)
    return empty.append_terms(list(dict.fromkeys(terms)))
