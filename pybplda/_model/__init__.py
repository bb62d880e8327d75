"""The fitted topic model: an immutable object that predicts, transforms and explains."""

from pybplda._model.state import FileOptions
from pybplda._model.topic_model import TopicModel, to_topic_model

__all__ = ["FileOptions", "TopicModel", "to_topic_model"]
