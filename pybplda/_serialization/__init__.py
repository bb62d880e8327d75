"""Model files. ``docs/model-file.md`` is the specification. Loading executes no code."""

from pybplda._serialization.container import ModelFileError
from pybplda._serialization.topic_model import load_model, save_model

__all__ = ["ModelFileError", "load_model", "save_model"]
