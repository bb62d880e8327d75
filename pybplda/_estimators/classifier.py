"""BP-sLDA for classes and label sets."""

from collections.abc import Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from pybplda._analysis.scoring import score_model
from pybplda._data.encoders import ClassWeight
from pybplda._data.labels import parse_declared_classes
from pybplda._data.rows import TrainingData
from pybplda._data.spelling import check_spellings
from pybplda._estimators.docstrings import ATTRIBUTES, PARAMETERS
from pybplda._estimators.supervised import SupervisedEstimator
from pybplda._estimators.vectorizer import TextVectorizer
from pybplda._utils.enums import ModelType


class BPsLDAClassifier(ClassifierMixin, SupervisedEstimator):
    __doc__ = f"""A topic model trained end to end to predict classes.

    ``y`` may hold one label for each document, a list of labels for each, or an indicator matrix.

    Parameters
    ----------{PARAMETERS}
    class_weight : dict, "balanced" or None, default=None
        A weight for each class's rows. "balanced" gives all classes the same total weight.
    similar_labels : "error" or "keep", default="error"
        Whether labels that differ only in spelling, such as "ham" and "HAM", raise an error or are
        different classes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_outputs,)
        The sorted labels.
    validation_recall_, validation_support_ : ndarray of shape (n_outputs,), or None
        Each class's recall on the held-out rows, and its number of those rows. With imbalanced
        classes, read these instead of ``validation_score_``, which is plain accuracy.{ATTRIBUTES}

    Examples
    --------
    >>> texts = ["a fine, moving film", "fine acting", "a dull, tired film", "dull acting"]
    >>> model = BPsLDAClassifier(random_state=0).fit(texts, ["good", "good", "bad", "bad"])
    >>> model.predict(["moving and fine"]).tolist()
    ['good']
    """

    _model_type = ModelType.CLASSIFIER
    # The `classes` of a call of `partial_fit` whose batch had nothing to train on.
    _pending_classes: np.ndarray | None = None

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        preset: str = "default",
        class_weight: ClassWeight = None,
        similar_labels: str = "error",
        seed_words: list[list[str]] | None = None,
        vectorizer: TextVectorizer | None = None,
        early_stopping: bool = True,
        validation_fraction: float = 0.1,
        max_iter: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        n_layers: int | None = None,
        step_rule: str | None = None,
        step_size: float | None = None,
        alpha: Any = None,
        beta: float | None = None,
        gamma: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            n_components=n_components,
            preset=preset,
            seed_words=seed_words,
            vectorizer=vectorizer,
            early_stopping=early_stopping,
            validation_fraction=validation_fraction,
            max_iter=max_iter,
            batch_size=batch_size,
            learning_rate=learning_rate,
            n_layers=n_layers,
            step_rule=step_rule,
            step_size=step_size,
            alpha=alpha,
            beta=beta,
            gamma=gamma,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.class_weight = class_weight
        self.similar_labels = similar_labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.poor_score = True  # on the checks' data, which is not word counts
        return tags

    @property
    def classes_(self) -> Any:
        """The sorted labels."""
        if self._model is None and self._pending_classes is not None:
            return self._pending_classes
        return self.__topic_model__().classes

    @property
    def validation_recall_(self) -> np.ndarray | None:
        """Each class's recall on the held-out rows; NaN if it had none. None for label sets."""
        return copy(self.__topic_model__().history.validation_recalls)

    @property
    def validation_support_(self) -> np.ndarray | None:
        """Each class's number of held-out rows. None for label sets."""
        return copy(self.__topic_model__().history.validation_supports)

    def partial_fit(
        self,
        X: Any,
        y: Any,
        classes: Any = None,
        sample_weight: Any = None,
        *,
        words: Iterable[str] | None = None,
    ) -> Self:
        """Train on one more batch: after `fit`, `pybplda.load` or other batches, or from scratch.

        New words join the vocabulary, up to the vectorizer's ``max_features``. Topics keep their
        numbers. If the call fails, the model is unchanged.

        Parameters
        ----------
        X : texts, token lists or a documents-by-words count matrix
        y : array-like
            None or NaN marks an unlabeled row, which still trains the topics.
        classes : array-like, default=None
            Every class that any batch will hold. The first call needs it, unless ``y`` is an
            indicator matrix.
        sample_weight : array-like of shape (n_documents,), default=None
            The weight of each row's label, on one scale for all batches.
        words : list of str, default=None
            The word in each column of this count matrix. Without it, columns are the model's.

        Returns
        -------
        self
        """
        if classes is not None:
            classes = parse_declared_classes(classes)
            if self._model is None:
                check_spellings(classes, self.similar_labels)
        elif self._model is None:
            classes = self._pending_classes
        self._update_model(TrainingData(X, y, sample_weight, words, classes=classes))
        if self._model is None:
            self._pending_classes = classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each class's probability, in the order of ``classes_``.

        Rows sum to one, unless the model is multi-label. A document with no known word gets the
        class frequencies of the training rows.
        """
        return self.__topic_model__().compute_outputs(X, self.n_jobs)

    def predict(self, X: Any) -> Any:
        """Predict each document's class, or its labels in the format that `fit` was given.

        A label is selected if its probability is above 0.5. If every training row had a label, the
        most probable one is always selected.
        """
        return self.__topic_model__().predict(X, self.n_jobs)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Measure accuracy on the labeled rows. A label set must match exactly."""
        return score_model(self.__topic_model__(), X, y, sample_weight, self.n_jobs)
