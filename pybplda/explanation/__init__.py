"""The attribution of a prediction to topics and words, as ``model.explain`` returns it."""

from pybplda.explanation._explanation import Explanation
from pybplda.explanation._records import Topic, Word

__all__ = ["Explanation", "Topic", "Word"]
