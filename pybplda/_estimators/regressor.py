"""BP-sLDA for numeric targets."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from pybplda._analysis.scoring import score_model
from pybplda._data.rows import TrainingData
from pybplda._estimators.docstrings import ATTRIBUTES, PARAMETERS
from pybplda._estimators.supervised import SupervisedEstimator
from pybplda._utils.enums import ModelType


class BPsLDARegressor(RegressorMixin, SupervisedEstimator):
    __doc__ = f"""A topic model trained end to end to predict one number or several.

    Targets may have any scale and offset: both presets standardize them for training.

    Parameters
    ----------{PARAMETERS}

    Attributes
    ----------{ATTRIBUTES}

    Examples
    --------
    >>> texts = ["a fine, moving film", "fine acting", "a dull, tired film", "dull acting"]
    >>> model = BPsLDARegressor(random_state=0).fit(texts, [9, 8, 2, 3])
    >>> fine, dull = model.predict(["moving and fine", "tired and dull"])
    >>> bool(fine > dull)
    True
    """

    _model_type = ModelType.REGRESSOR

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        tags.regressor_tags.poor_score = True  # on the checks' data, which is not word counts
        return tags

    def partial_fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, words: Iterable[str] | None = None
    ) -> Self:
        """Train on one more batch: after `fit`, `pybplda.load` or other batches, or from scratch.

        New words join the vocabulary, up to the vectorizer's ``max_features``. Topics keep their
        numbers. If the call fails, the model is unchanged.

        Parameters
        ----------
        X : texts, token lists or a documents-by-words count matrix
        y : array-like
            None or NaN marks an unlabeled row, which still trains the topics.
        sample_weight : array-like of shape (n_documents,), default=None
            The weight of each row's label, on one scale for all batches.
        words : list of str, default=None
            The word in each column of this count matrix. Without it, columns are the model's.

        Returns
        -------
        self
        """
        return self._update_model(TrainingData(X, y, sample_weight, words))

    def predict(self, X: Any) -> np.ndarray:
        """Predict each document's targets. One with no known word gets the training means."""
        return self.__topic_model__().predict(X, self.n_jobs)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Measure R² on the rows where each target is known, averaged over the targets."""
        return score_model(self.__topic_model__(), X, y, sample_weight, self.n_jobs)
