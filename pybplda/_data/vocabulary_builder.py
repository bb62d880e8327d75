"""Selection of a vocabulary from a corpus."""

import math
import reprlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from pybplda import _core
from pybplda._data.documents import Texts
from pybplda._data.shared_terms import find_shared_terms
from pybplda._data.vocabulary import Vocabulary, load_default_tables
from pybplda._utils.validation import check_choice, check_integer, check_number

UNLIMITED_TERMS = 2**30  # stands for max_features=None
SMALL_CORPUS_SIZE = 2000  # documents; below it, min_df="auto" is 1 instead of 2


@dataclass(frozen=True)
class VectorizerOptions:
    """The parameters of `TextVectorizer` that determine a vocabulary, not yet validated."""

    min_df: float | str = "auto"
    max_df: float = 1.0
    max_features: int | None = 500_000
    stop_words: str | Collection[str] | None = "auto"
    bigrams: bool | str = "auto"
    mask_identifiers: bool = True


class VocabularyBuilder:
    """Validates ``options`` and resolves their "auto" values.

    Supervised models count bigrams, and unsupervised ones drop frequent words. With
    ``supervised=None``, for a standalone vectorizer, "auto" does neither.
    """

    def __init__(self, options: VectorizerOptions | None, supervised: bool | None = None) -> None:
        options = options or VectorizerOptions()
        self.min_df, self.max_df = options.min_df, options.max_df
        bigrams = check_choice("bigrams", options.bigrams, ("auto", True, False))
        self.bigrams = bool(supervised if bigrams == "auto" else bigrams)
        self.mask_identifiers = bool(
            check_choice("mask_identifiers", options.mask_identifiers, (True, False))
        )
        self.is_standalone = supervised is None
        self.max_terms = UNLIMITED_TERMS
        if options.max_features is not None:
            self.max_terms = check_integer("max_features", options.max_features, 1)
        list_name = options.stop_words if isinstance(options.stop_words, str) else None
        self.drop_frequent = list_name == "frequent" or (
            list_name == "auto" and supervised is False
        )
        self.stop_words = _list_stop_words(options.stop_words)

    @property
    def has_max_df(self) -> bool:
        """Whether ``max_df`` can exclude a word."""
        return isinstance(self.max_df, Integral) or self.max_df != 1

    def resolve_min_df(self, n_documents: int) -> int:
        """Return ``min_df`` as a number of documents."""
        if self.min_df == "auto":
            return 1 if n_documents < SMALL_CORPUS_SIZE else 2
        return math.ceil(_to_document_count("min_df", self.min_df, n_documents))

    def resolve_max_df(self, n_documents: int) -> float:
        """Return ``max_df`` as a number of documents."""
        return _to_document_count("max_df", self.max_df, n_documents)

    def build_vocabulary(
        self,
        texts: Texts,
        n_threads: int,
        protected_words: tuple[str, ...] = (),
        corpus_frequencies: _core.WordFrequencyCounter | None = None,
    ) -> tuple[Vocabulary, _core.Source]:
        """Return the vocabulary of ``texts``, and their counts in it.

        ``protected_words`` are never dropped for being frequent. If ``texts`` is a sample,
        ``corpus_frequencies`` holds the word frequencies of the full corpus.
        """
        n_documents = len(texts) if corpus_frequencies is None else corpus_frequencies.n_texts
        if n_documents == 0:
            raise ValueError("X has no documents.")
        min_count = self.resolve_min_df(n_documents)
        max_count = math.floor(self.resolve_max_df(n_documents))
        tables = None if texts.is_tokenized else load_default_tables(self.mask_identifiers)
        build = partial(
            _core.build_vocabulary,
            texts.strings,
            tables.native if tables else None,
            max_document_count=max_count,
            max_terms=self.max_terms,
            bigrams=self.bigrams,
            drop_frequent=self.drop_frequent,
            stop_words=self.stop_words,
            protected_words=protected_words,
            n_threads=n_threads,
            corpus_frequencies=corpus_frequencies,
        )
        native, corpus = build(min_count)
        if len(native) == 0 and self.min_df == "auto" and min_count > 1:
            min_count = 1
            native, corpus = build(min_count)
        if len(native) == 0:
            raise ValueError(
                f"No word is in {min_count:,} to {max_count:,} of the {n_documents:,} documents, "
                "apart from stop words. The texts may be empty, or min_df and max_df too strict."
            )
        shared_mask = None if self.is_standalone else find_shared_terms(corpus, n_threads)
        return Vocabulary(native, tables, shared_mask), corpus


def _to_document_count(name: str, value: Any, n_documents: int) -> float:
    if isinstance(value, Integral):
        return check_integer(name, value, 0)
    return round(check_number(f"{name}, as a fraction,", value, 0, 1) * n_documents, 9)


def _list_stop_words(stop_words: Any) -> tuple[str, ...]:
    if isinstance(stop_words, str):
        name = check_choice("stop_words", stop_words, ("auto", "english", "frequent"))
        return tuple(ENGLISH_STOP_WORDS) if name == "english" else ()
    if stop_words is None:
        return ()
    # An iterator is rejected, because a second fit would find it exhausted.
    if not (isinstance(stop_words, Collection) and all(isinstance(x, str) for x in stop_words)):
        raise ValueError(
            "stop_words must be a list of strings, a list's name or None, not "
            f"{reprlib.repr(stop_words)}."
        )
    return tuple(stop_words)
