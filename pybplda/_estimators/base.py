"""The methods and attributes that all topic estimators share."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from pybplda._analysis.documents import find_similar_documents, find_top_documents
from pybplda._analysis.pyldavis import prepare_pyldavis
from pybplda._analysis.tables import build_topic_table
from pybplda._data.documents import to_documents
from pybplda._data.rows import TrainingData
from pybplda._estimators.vectorizer import TextVectorizer, get_vectorizer_options
from pybplda._model import TopicModel
from pybplda._model.parameters import PARAMETER_NAMES, RUNTIME_PARAMETERS
from pybplda._model.topic_names import TopicNames
from pybplda._serialization import save_model
from pybplda._training import TrainingConfig, train_model, update_model
from pybplda._utils.enums import ModelType
from pybplda._utils.files import FilePath
from pybplda._utils.validation import check_choice, make_not_fitted_error
from pybplda.io import Stream
lazy from pybplda._report import iter_batches, write_report


class TopicEstimator(TransformerMixin, BaseEstimator):
    """Holds an immutable `TopicModel`, which training replaces in one assignment.

    A failed fit therefore leaves the previous model, and other threads always see a complete one.
    """

    _model_type: ClassVar[ModelType]
    _model: TopicModel | None = None

    vectorizer: TextVectorizer | None
    n_jobs: int | None
    fit: Callable[..., Self]

    def __topic_model__(self) -> TopicModel:
        """Return the fitted model. `to_topic_model` calls this for lower layers."""
        if (model := self._model) is None:
            raise make_not_fitted_error(self)
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        return tags

    @property
    def components_(self) -> np.ndarray:
        """Topics by words; rows sum to one."""
        return self.__topic_model__().weights.components

    @property
    def n_components_(self) -> int:
        """The number of topics."""
        return self.__topic_model__().n_topics

    @property
    def topic_shares_(self) -> np.ndarray:
        """Each topic's mean proportion in the training documents, or in a sample of 8,192."""
        return self.__topic_model__().weights.mean_proportions.copy()

    @property
    def topic_names_(self) -> list[str]:
        """Each topic's name: the one given to `name_topics`, or else three top words."""
        return self.__topic_model__().list_topic_names()

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each word's column, if the model was fitted on texts or given its words."""
        if (vocabulary := self.__topic_model__().vocabulary) is None:
            raise AttributeError("This model has no vocabulary_: it was fitted on bare counts.")
        return vocabulary.word_ids

    @property
    def n_features_in_(self) -> int:
        """The number of columns of a count matrix."""
        return self.__topic_model__().n_words

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The column names, if the model was fitted on a DataFrame of counts."""
        if (names := self.__topic_model__().features.column_names) is None:
            raise AttributeError("This model has no feature_names_in_: X had no column names.")
        return names

    @property
    def loss_history_(self) -> np.ndarray:
        """The mean training loss at each point where it was measured."""
        return self.__topic_model__().history.losses

    @property
    def validation_loss_history_(self) -> np.ndarray:
        """The mean loss on the held-out rows at the same points; empty if there were none."""
        return self.__topic_model__().history.validation_losses

    @property
    def n_iter_(self) -> int:
        """The number of epochs, rounded up."""
        return self.__topic_model__().history.n_epochs

    @property
    def file_options_(self) -> dict[str, Any]:
        """The text columns of the training data, and the reading options of ``pybplda train``."""
        if (options := self.__topic_model__().file_options) is None:
            raise AttributeError(
                "This model has no file_options_: it was fitted neither on named text columns "
                "nor by pybplda train."
            )
        return options.to_dict()

    def set_params(self, **params: Any) -> Self:
        """Set parameters by name. ``vectorizer__min_df`` and the like need no vectorizer first."""
        is_nested = any(name.startswith("vectorizer__") for name in params)
        if is_nested and params.get("vectorizer", self.vectorizer) is None:
            params["vectorizer"] = TextVectorizer()
        return super().set_params(**params)

    def transform(self, X: Any) -> np.ndarray:
        """Infer each document's topic proportions.

        Parameters
        ----------
        X : texts, token lists or a documents-by-words count matrix

        Returns
        -------
        ndarray of shape (n_documents, n_components_)
            Rows sum to one. A document with no known word gets ``topic_shares_``.
        """
        return self.__topic_model__().infer_proportions(X, self.n_jobs)

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Fit the model, and return the training documents' topic proportions."""
        if isinstance(X, Stream):
            raise ValueError(
                "X is a Stream, whose proportions may not fit in memory: call fit, and then "
                "transform on each batch's documents."
            )
        documents = to_documents(X)  # X may be an iterator, which can be read only once
        self.fit(documents, y, **fit_params)
        return self.__topic_model__().infer_proportions(documents, self.n_jobs)

    def count_known_words(self, X: Any) -> np.ndarray:
        """Count each document's words and bigrams that are in the vocabulary.

        A document with a count of zero gets the training averages as its results.
        """
        return self.__topic_model__().count_known_words(X, self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns of `transform`: ``topic0``, ``topic1`` and so on."""
        model = self.__topic_model__()
        is_checked = input_features is not None and model.vocabulary is None
        if is_checked and len(input_features) != model.n_words:
            raise ValueError(
                f"input_features should have length equal to number of features "
                f"({model.n_words}), got {len(input_features)}"
            )
        return np.array(model.list_topic_columns(), dtype=object)

    def top_words(self, n: int = 10, *, relevance: float = 1.0) -> list[list[str]]:
        """List each topic's top words.

        Parameters
        ----------
        n : int, default=10
        relevance : float from 0 to 1, default=1
            At 1, words are ranked by their probability in the topic. At 0 they are ranked by the
            ratio of that to their probability in the corpus. 0.6 is often the most readable.

        Returns
        -------
        list of list of str
            A model fitted on counts with no words names its columns ``x0``, ``x1`` and so on.
        """
        return self.__topic_model__().list_top_words(n, relevance)

    def name_topics(self, names: TopicNames) -> Self:
        """Give topics names, which are saved with the model and shown wherever topics are.

        ``fit`` finds new topics, so it discards the names.

        Parameters
        ----------
        names : dict of int to str, or list of str
            Names of up to 100 characters, by topic number. Topics that a dict does not mention
            keep their names. None or a blank string removes a name.

        Returns
        -------
        self
        """
        self._model = self.__topic_model__().rename_topics(names)
        return self

    def top_documents(self, X: Any, n: int = 5) -> np.ndarray:
        """Find each topic's most typical documents: those with the largest proportion of it.

        Returns
        -------
        ndarray of shape (n_components_, n)
            Row indices in ``X``, the most typical first.
        """
        return find_top_documents(self.__topic_model__(), X, n, self.n_jobs)

    def similar_documents(self, queries: Any, X: Any, n: int = 5) -> tuple[np.ndarray, np.ndarray]:
        """Find the documents of ``X`` whose topic proportions are nearest to each query's.

        Returns
        -------
        rows : ndarray of shape (n_queries, n)
            Row indices in ``X``, the nearest first.
        distances : ndarray of shape (n_queries, n)
            Hellinger distances, from 0 to 1.
        """
        return find_similar_documents(self.__topic_model__(), queries, X, n, self.n_jobs)

    def topic_table(self, n: int = 10, *, relevance: float = 1.0) -> Any:
        """List the topics in a pandas DataFrame, indexed by their numbers.

        Parameters
        ----------
        n, relevance
            As in `top_words`.

        Returns
        -------
        pandas.DataFrame
            The columns are ``name``, ``share``, ``words`` (lists of strings) and, for each class or
            target, ``effect on`` it: how the log-odds or predicted value of a document made of the
            topic alone differs from the average document's.
        """
        return build_topic_table(self.__topic_model__(), n, relevance)

    def to_pyldavis(self, X: Any, **options: Any) -> Any:
        """Prepare the topics for pyLDAvis, under the numbers that they have here.

        Parameters
        ----------
        X : texts, token lists or a documents-by-words count matrix
            The documents from which topic sizes and word frequencies are computed.
        **options
            Passed to ``pyLDAvis.prepare``.

        Returns
        -------
        pyLDAvis.PreparedData
            For ``pyLDAvis.display`` or ``pyLDAvis.save_html``.
        """
        return prepare_pyldavis(self.__topic_model__(), X, options, self.n_jobs)

    def report(
        self,
        path: FilePath,
        X: Any = None,
        y: Any = None,
        *,
        held_out: bool = False,
        excerpts: bool = True,
        title: str | None = None,
    ) -> None:
        """Write a report for people who do not know topic models: one HTML file, usable offline.

        Parameters
        ----------
        path : str or path
            The file to write. If writing fails, an existing file is unchanged.
        X : texts, token lists or a documents-by-words count matrix, default=None
            Adds typical documents and coherence. An iterator is read a batch at a time.
        y : array-like, default=None
            The targets of ``X``, as in ``fit``. Adds scores, calibration and the largest errors.
        held_out : bool, default=False
            Whether all of ``X`` was excluded from training. If not, the report warns that scores
            on ``X`` may be optimistic, and its headline never exceeds the fit's validation score.
        excerpts : bool, default=True
            Quote passages of ``X``. If False, documents appear only as row numbers.
        title : str, default=None
        """
        model = self.__topic_model__()
        if not isinstance(path, (str, os.PathLike)):
            raise TypeError(
                f"The first argument, path, is the file to write, not a {type(path).__name__}: "
                'report("report.html", X, y).'
            )
        if not (title is None or isinstance(title, str)):
            raise TypeError(f"title must be a string, not {title!r}.")
        write_report(
            model,
            path,
            iter_batches(model, X, y),
            title=title,
            held_out=check_choice("held_out", held_out, (False, True)),
            excerpts=check_choice("excerpts", excerpts, (False, True)),
            n_jobs=self.n_jobs,
        )

    def save(self, path: FilePath) -> None:
        """Write the model and the current parameters to one file, which `pybplda.load` reads.

        If writing fails, an existing file at ``path`` is unchanged.
        """
        model = self.__topic_model__()
        save_model(replace(model, parameters=self._make_config().get_parameters()), path)

    def _make_config(self) -> TrainingConfig:
        """Collect the parameters. Those that a user's subclass adds are not included."""
        names = (*PARAMETER_NAMES[self._model_type], *RUNTIME_PARAMETERS)
        parameters = {name: getattr(self, name) for name in names}
        if self.vectorizer is not None:
            parameters["vectorizer"] = get_vectorizer_options(self.vectorizer)
        return TrainingConfig(model_type=self._model_type, **parameters)

    def _train_model(self, data: TrainingData, checkpoint: FilePath | None) -> Self:
        self._model = train_model(replace(self._make_config(), checkpoint=checkpoint), data)
        return self

    def _update_model(self, batch: TrainingData) -> Self:
        self._model = update_model(self._model, self._make_config(), batch)
        return self


def make_training_config(estimator: TopicEstimator) -> TrainingConfig:
    """Return the config with which ``estimator`` would train."""
    return estimator._make_config()


def set_fitted_model[T: TopicEstimator](estimator: T, model: TopicModel) -> T:
    """Make ``estimator`` hold ``model``, and expose the model's extra attributes on it."""
    estimator._model = model
    estimator.__dict__.update(model.extra_attributes)
    return estimator
