"""Task and model identifiers. The command line imports them before NumPy."""

from enum import StrEnum


class Task(StrEnum):
    """What a model predicts. The values are those of ``pybplda train --task``."""

    CLASSIFICATION = "classification"
    MULTILABEL = "multilabel"
    REGRESSION = "regression"
    TOPICS = "topics"


class ModelType(StrEnum):
    """The topic models. Each value is the estimator's class name, as stored in model files."""

    CLASSIFIER = "BPsLDAClassifier"
    REGRESSOR = "BPsLDARegressor"
    LDA = "BPLDA"
    PLSA = "PLSA"

    @property
    def is_supervised(self) -> bool:
        """Whether training requires targets."""
        return self in (ModelType.CLASSIFIER, ModelType.REGRESSOR)
