"""Loading of the topic model that a command names."""

from pybplda._model import FileOptions, TopicModel
from pybplda._serialization.model_file import ModelFile, read_model_file
from pybplda._serialization.topic_model import decode_topic_model
from pybplda._utils.enums import Task


def load_topic_model(path: str) -> TopicModel:
    """Like `load_model`, but the error for word vectors names the command that reads them."""
    return decode_topic_model(read_topic_model_file(path))


def read_topic_model_file(path: str) -> ModelFile:
    """Read the file at ``path``, and raise if it holds word vectors."""
    model_file = read_model_file(path)
    if model_file.holds_word_vectors:
        raise ValueError(
            f"{path} holds word vectors, not a topic model; query it with pybplda similar"
        )
    return model_file


def get_file_options(model: TopicModel | None) -> FileOptions:
    """Return the options that ``train`` recorded; all None for a model fitted in Python."""
    return (None if model is None else model.file_options) or FileOptions()


def check_explainable(model: TopicModel) -> None:
    """Raise unless ``model`` is supervised."""
    if model.task == Task.TOPICS:
        raise ValueError(
            "this model was trained with no target, so it has no prediction to explain; "
            "pybplda predict gives each document's topics"
        )
