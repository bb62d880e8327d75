"""Loading of a model file as an estimator."""

from typing import Any

from pybplda._data.vocabulary_builder import VectorizerOptions
from pybplda._estimators.base import TopicEstimator, set_fitted_model
from pybplda._estimators.classifier import BPsLDAClassifier
from pybplda._estimators.lda import BPLDA
from pybplda._estimators.plsa import PLSA
from pybplda._estimators.regressor import BPsLDARegressor
from pybplda._estimators.vectorizer import TextVectorizer
from pybplda._model import TopicModel
from pybplda._serialization.model_file import read_model_file
from pybplda._serialization.topic_model import decode_topic_model
from pybplda._utils.enums import ModelType
from pybplda._utils.files import FilePath
lazy from pybplda._estimators.embeddings import wrap_word_vectors
lazy from pybplda.embeddings._serialization import decode_word_vectors

ESTIMATOR_TYPES: dict[ModelType, type[TopicEstimator]] = {
    ModelType.CLASSIFIER: BPsLDAClassifier,
    ModelType.REGRESSOR: BPsLDARegressor,
    ModelType.LDA: BPLDA,
    ModelType.PLSA: PLSA,
}


def load(path: FilePath) -> Any:
    """Read a model that ``save`` wrote. It predicts bit for bit as the saved one did.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    BPsLDAClassifier, BPsLDARegressor, BPLDA, PLSA, SkipGram or GloVe

    Raises
    ------
    ModelFileError
        If the file is not a model, is damaged, or has a later format version.
    """
    model_file = read_model_file(path)
    if model_file.holds_word_vectors:
        return wrap_word_vectors(decode_word_vectors(model_file))
    return wrap_topic_model(decode_topic_model(model_file))


def wrap_topic_model(model: TopicModel) -> TopicEstimator:
    """Return a fitted estimator with the parameters that ``model`` records."""
    parameters = dict(model.parameters)
    if isinstance(options := parameters.get("vectorizer"), VectorizerOptions):
        parameters["vectorizer"] = TextVectorizer(**vars(options))
    return set_fitted_model(ESTIMATOR_TYPES[model.model_type](**parameters), model)
