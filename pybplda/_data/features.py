"""The columns of a model's input, and the mapping of new documents onto them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
lazy from sklearn.base import BaseEstimator
lazy from sklearn.utils.validation import validate_data

from pybplda import _core
from pybplda._data.documents import Counts, Documents, Texts
from pybplda._data.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """``vocabulary`` is None for a count matrix with no words."""

    n_words: int
    vocabulary: Vocabulary | None = None
    column_names: np.ndarray | None = None  # of the DataFrame that the model was fitted on

    @classmethod
    def from_columns(
        cls, n_words: int, words: Iterable[str] | None, column_names: np.ndarray | None
    ) -> Self:
        """Describe a count matrix. ``words`` defaults to ``column_names``."""
        words = column_names if words is None else words
        vocabulary = None if words is None else Vocabulary.from_words(words)
        if vocabulary is not None and len(vocabulary) != n_words:
            raise ValueError(f"X has {n_words:,} columns, but words has {len(vocabulary):,}.")
        return cls(n_words, vocabulary, column_names)

    @property
    def reads_text(self) -> bool:
        """Whether the model has a tokenizer for raw text."""
        return self.vocabulary is not None and self.vocabulary.tables is not None

    def replace_vocabulary(self, vocabulary: Vocabulary) -> FeatureSpace:
        """Return a copy with ``vocabulary``. A change of size invalidates ``column_names``."""
        column_names = self.column_names if len(vocabulary) == self.n_words else None
        return FeatureSpace(len(vocabulary), vocabulary, column_names)

    def decode_word_ids(self, word_ids: np.ndarray) -> list[str]:
        """Return the terms with these ids; without a vocabulary, ``x0``, ``x1`` and so on."""
        if self.vocabulary is None:
            return [f"x{word_id}" for word_id in word_ids.tolist()]
        return self.vocabulary.decode_word_ids(word_ids)

    def wrap_documents(self, documents: Documents, model_name: str) -> _core.Source:
        """Return a view of ``documents`` in these columns. Errors mention ``model_name``."""
        if not isinstance(documents, Texts):
            self._check_columns(documents, model_name)
            return documents.to_source()
        if self.vocabulary is None:
            raise ValueError(
                "This model was fitted on a count matrix, so it cannot read texts. Pass counts "
                "with the same columns as X, or fit it on texts."
            )
        return self.vocabulary.wrap_texts(documents)

    def _check_columns(self, counts: Counts, model_name: str) -> None:
        has_names = hasattr(counts.original, "columns") or self.column_names is not None
        if has_names and counts.original is not None:
            validator = _create_validator(model_name)
            if self.column_names is not None:
                validator.feature_names_in_ = self.column_names
            validate_data(validator, counts.original, reset=False, skip_check_array=True)
        if (n_columns := counts.matrix.shape[1]) != self.n_words:
            raise ValueError(
                f"X has {n_columns} features, but {model_name} is expecting {self.n_words} "
                "features as input."
            )


def get_column_names(counts: Counts) -> np.ndarray | None:
    """Return the column names that scikit-learn would record for ``counts``, if any."""
    if not hasattr(counts.original, "columns"):
        return None
    validator = _create_validator("")
    validate_data(validator, counts.original, skip_check_array=True)
    return getattr(validator, "feature_names_in_", None)


def _create_validator(model_name: str) -> Any:
    """Return an empty estimator: scikit-learn keeps column names on one, and reports its name."""
    return type(str(model_name), (BaseEstimator,), {})()
