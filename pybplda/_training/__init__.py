"""Training: `train_model` fits a new `TopicModel`, and `update_model` continues one."""

from pybplda._training.config import TrainingConfig
from pybplda._training.train import train_model
lazy from pybplda._training.incremental.update import update_model

__all__ = ["TrainingConfig", "train_model", "update_model"]
