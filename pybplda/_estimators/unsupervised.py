"""The methods that BP-LDA and pLSA share."""

from collections.abc import Iterable
from typing import Any, Self

from pybplda._data.rows import TrainingData
from pybplda._estimators.base import TopicEstimator
from pybplda._utils.files import FilePath


class UnsupervisedEstimator(TopicEstimator):
    """A topic model without targets."""

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        words: Iterable[str] | None = None,
        checkpoint: FilePath | None = None,
    ) -> Self:
        """Learn topics.

        Parameters
        ----------
        X : texts, token lists, a documents-by-words count matrix or a pybplda.io.Stream
            A stream need not fit in memory.
        y : ignored
        words : list of str, default=None
            The word in each column of a count matrix.
        checkpoint : str or path, default=None
            A file in which the fit keeps its state until it ends. After an interruption, the same
            call resumes from it, and gives the same model.

        Returns
        -------
        self
        """
        return self._train_model(TrainingData(X, words=words), checkpoint)

    def partial_fit(self, X: Any, y: Any = None, *, words: Iterable[str] | None = None) -> Self:
        """Train on one more batch: after `fit`, `pybplda.load` or other batches, or from scratch.

        New words join the vocabulary, up to the vectorizer's ``max_features``. Topics keep their
        numbers. If the call fails, the model is unchanged.

        Parameters
        ----------
        X : texts, token lists or a documents-by-words count matrix
        y : ignored
        words : list of str, default=None
            The word in each column of this count matrix. Without it, columns are the model's.

        Returns
        -------
        self
        """
        return self._update_model(TrainingData(X, words=words))

    def score(self, X: Any, y: Any = None) -> float:
        """Measure the log likelihood of half of each document's words, given the other half.

        Higher is better. Unlike the likelihood of the words that the proportions were fitted to, it
        does not always increase with the number of topics. The halves are the same on every call.
        """
        return self.__topic_model__().compute_log_likelihood(X, self.n_jobs)

    def perplexity(self, X: Any) -> float:
        """Measure ``exp(-score(X) / the number of words scored)``. Lower is better."""
        return self.__topic_model__().compute_perplexity(X, self.n_jobs)
