"""The methods that the classifier and the regressor share."""

from collections.abc import Iterable
from typing import Any, Self, overload

import numpy as np

from pybplda._data.rows import TrainingData
from pybplda._estimators.base import TopicEstimator
from pybplda._estimators.vectorizer import TextVectorizer
from pybplda._utils.files import FilePath
from pybplda.explanation import Explanation


class SupervisedEstimator(TopicEstimator):
    """BP-sLDA."""

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        preset: str = "default",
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
        self.n_components = n_components
        self.preset = preset
        self.seed_words = seed_words
        self.vectorizer = vectorizer
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.n_layers = n_layers
        self.step_rule = step_rule
        self.step_size = step_size
        self.alpha = alpha
        self.beta = beta
        self.gamma = gamma
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def coef_(self) -> np.ndarray:
        """Each topic's contribution to each output's score: outputs by topics."""
        return self.__topic_model__().coef

    @property
    def word_weights_(self) -> np.ndarray:
        """The learned multiplier of each word's count."""
        return self.__topic_model__().weights.word_weights.astype(np.float64)

    @property
    def background_topic_(self) -> int | None:
        """The topic that holds the frequent words, if there is one."""
        return self.__topic_model__().background_topic

    @property
    def validation_score_(self) -> float | None:
        """Accuracy, micro-F1 or R² on the held-out rows, before they were trained on.

        Accuracy hides errors on rare classes; the classifier's ``validation_recall_`` shows them.
        """
        return self.__topic_model__().history.validation_score

    @property
    def baseline_score_(self) -> float | None:
        """The same score for always predicting the training average."""
        return self.__topic_model__().history.baseline_score

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        words: Iterable[str] | None = None,
        validation_data: tuple[Any, Any] | None = None,
        checkpoint: FilePath | None = None,
    ) -> Self:
        """Learn topics that predict ``y``.

        Parameters
        ----------
        X : texts, token lists, a documents-by-words count matrix or a pybplda.io.Stream
            A stream has its own targets and weights, and need not fit in memory.
        y : array-like
            None or NaN marks an unlabeled row, which still trains the topics.
        sample_weight : array-like of shape (n_documents,), default=None
            The weight of each row's label. A row with weight zero is excluded entirely.
        words : list of str, default=None
            The word in each column of a count matrix.
        validation_data : (X, y), default=None
            Rows for early stopping, instead of an internal split. They are not trained on.
        checkpoint : str or path, default=None
            A file in which the fit keeps its state until it ends. After an interruption, the same
            call resumes from it, and gives the same model.

        Returns
        -------
        self
        """
        data = TrainingData(X, y, sample_weight, words, validation_data)
        return self._train_model(data, checkpoint)

    @overload
    def explain(self, X: str, output: Any = None, *, against: Any = None) -> Explanation: ...

    @overload
    def explain(self, X: Any, output: Any = None, *, against: Any = None) -> Any: ...

    def explain(
        self, X: Any, output: Any = None, *, against: Any = None
    ) -> Explanation | list[Explanation]:
        """Attribute each prediction to the document's topics, and to its words.

        Parameters
        ----------
        X : str, texts, token lists or a documents-by-words count matrix
        output : class label or int, default=None
            The class to explain, or the index of a regression target. By default each document's
            most probable class, or the first target.
        against : class label, default=None
            Explain why ``output`` rather than this class. By default, rather than any other.

        Returns
        -------
        Explanation or list of Explanation
            One for a single string, and otherwise a list.

        Examples
        --------
        >>> from pybplda import BPsLDAClassifier
        >>> texts = ["a fine, moving film", "fine acting", "a dull, tired film", "dull acting"]
        >>> model = BPsLDAClassifier(random_state=0).fit(texts, ["good", "good", "bad", "bad"])
        >>> result = model.explain("Fine acting, Watson")
        >>> result.output, result.words[0].word, result.words[0].spans, result.unknown[0].word
        ('good', 'fine', [(0, 4)], 'watson')
        """
        documents = [X] if isinstance(X, str) else X
        explanations = self.__topic_model__().explain(documents, output, against, self.n_jobs)
        return explanations[0] if isinstance(X, str) else explanations
