"""Conversion of texts to counts, as a scikit-learn transformer."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from pybplda import _core
from pybplda._data.documents import Texts, to_documents, to_matrix
from pybplda._data.vocabulary import Vocabulary
from pybplda._data.vocabulary_builder import VectorizerOptions, VocabularyBuilder
from pybplda._utils.threads import resolve_thread_count
from pybplda._utils.validation import make_not_fitted_error


class TextVectorizer(TransformerMixin, BaseEstimator):
    """Count the words of texts in any language, on several threads.

    Every estimator runs this step itself when given texts; pass one as its ``vectorizer`` to
    change the options. ``docs/text.md`` says what a token is.

    Parameters
    ----------
    min_df : int, float or "auto", default="auto"
        Keep words that are in at least this many documents, or this fraction of them. "auto" is 2,
        or 1 with fewer than 2,000 documents or if no word is in two.
    max_df : int or float, default=1.0
        Keep words that are in at most this many documents, or this fraction of them.
    max_features : int or None, default=500_000
        Keep at most this many words and bigrams: those in the most documents.
    stop_words : "auto", "english", "frequent", list of str or None, default="auto"
        Words to exclude. "frequent" means the corpus's own most frequent words, in any language.
        "auto" is "frequent" inside `BPLDA` and `PLSA`, and otherwise None.
    bigrams : bool or "auto", default="auto"
        Also count frequent bigrams. "auto" does so inside the supervised
        estimators only. Token lists are always counted as they are.
    mask_identifiers : bool, default=True
        Replace each URL, e-mail address, and telephone, card, account or order number in a text
        with a token for its type, such as ``<phone>``.
    n_jobs : int or None, default=None
        Threads; None uses all that are available. The result does not depend on it.

    Attributes
    ----------
    vocabulary_ : dict of str to int
        Each word's column.

    Examples
    --------
    >>> vectorizer = TextVectorizer()
    >>> vectorizer.fit_transform(["Good film, good cast", "A bad film"]).toarray()[0]
    array([1., 0., 0., 1., 2.], dtype=float32)
    >>> vectorizer.get_feature_names_out().tolist()
    ['film', 'a', 'bad', 'cast', 'good']
    """

    _vocabulary: Vocabulary | None = None
    _text_columns: tuple[str, ...] = ()

    def __init__(
        self,
        *,
        min_df: float | str = VectorizerOptions.min_df,
        max_df: float = VectorizerOptions.max_df,
        max_features: int | None = VectorizerOptions.max_features,
        stop_words: str | Collection[str] | None = VectorizerOptions.stop_words,
        bigrams: bool | str = VectorizerOptions.bigrams,
        mask_identifiers: bool = VectorizerOptions.mask_identifiers,
        n_jobs: int | None = None,
    ) -> None:
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.stop_words = stop_words
        self.bigrams = bigrams
        self.mask_identifiers = mask_identifiers
        self.n_jobs = n_jobs

    def __sklearn_is_fitted__(self) -> bool:
        return self._vocabulary is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each word's column."""
        return self._get_vocabulary().word_ids

    def fit(self, X: Any, y: Any = None) -> Self:
        """Select the vocabulary from texts or token lists."""
        self._build_vocabulary(X, resolve_thread_count(self.n_jobs))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Select the vocabulary, and return the sparse documents-by-words counts."""
        n_threads = resolve_thread_count(self.n_jobs)
        return to_matrix(self._build_vocabulary(X, n_threads), n_threads)

    def transform(self, X: Any) -> Any:
        """Return the sparse documents-by-words counts. Unknown words are ignored."""
        vocabulary, n_threads = self._get_vocabulary(), resolve_thread_count(self.n_jobs)
        texts = _to_texts(X, self._text_columns)
        return to_matrix(vocabulary.wrap_texts(texts).to_corpus(n_threads), n_threads)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the word in each column."""
        return np.array(self._get_vocabulary().words, dtype=object)

    def _get_vocabulary(self) -> Vocabulary:
        if self._vocabulary is None:
            raise make_not_fitted_error(self)
        return self._vocabulary

    def _build_vocabulary(self, X: Any, n_threads: int) -> _core.Source:
        """Set the vocabulary, and return the counts of ``X`` in it."""
        builder = VocabularyBuilder(get_vectorizer_options(self))
        texts = _to_texts(X)
        self._vocabulary, corpus = builder.build_vocabulary(texts, n_threads)
        self._text_columns = texts.column_names
        return corpus


def get_vectorizer_options(vectorizer: object) -> VectorizerOptions:
    """Validate the ``vectorizer`` parameter of an estimator, and return its options."""
    if not isinstance(vectorizer, TextVectorizer):
        raise ValueError(
            f"vectorizer must be a pybplda.TextVectorizer, not {vectorizer!r}. "
            "Put any other one before the model in a Pipeline."
        )
    names = (field.name for field in fields(VectorizerOptions))
    return VectorizerOptions(**{name: getattr(vectorizer, name) for name in names})


def _to_texts(X: Any, text_columns: Sequence[str] | None = None) -> Texts:
    documents = to_documents(X, text_columns)
    if not isinstance(documents, Texts):
        raise ValueError("TextVectorizer takes texts or token lists, but X holds numbers.")
    return documents
