"""The state of each topic optimizer, and the other arguments of the core's trainer.

These are plain data, so that a checkpoint can save them and Dask can send them. Field names are the
core's argument names, and the core updates the arrays in place.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pybplda import _core
from pybplda._model.weights import ModelWeights

FROZEN = 1e15  # a retained count, or a sum of squared gradients, so large that no step moves a word
# The decay scale, in word occurrences, of a row's initial value under AdaGrad.
ADAGRAD_DECAY_COUNT = 300.0


@dataclass
class OptimizerState(ABC):
    """The state of an optimizer of ``topic_word``."""

    column_sums: np.ndarray  # of topic_word

    requires_labels: ClassVar[bool] = False  # whether it skips unlabeled rows
    constant_fields: ClassVar[tuple[str, ...]] = ()  # large arrays that no step changes
    accumulator_fields: ClassVar[tuple[str, ...]] = ()  # sums over steps, and so over workers

    @abstractmethod
    def create_native(self, model: _core.Model) -> _core.TopicOptimizer:
        """Return the core's optimizer, which holds views of ``model`` and of these arrays."""

    def compute_decay_rates(self, weights: ModelWeights) -> Any:
        """Return the fraction of each word's row that one occurrence replaces.

        Dask uses it to merge the workers' updates.
        """
        raise NotImplementedError(f"{type(self).__name__} cannot run on several workers.")


@dataclass
class OnlineEMState(OptimizerState):
    """Online EM: each row is a running mean of its word's expected counts."""

    retained_counts: np.ndarray  # by word: the weight of the old row, in counts
    pseudocounts: np.ndarray  # by word: added to each topic for each document that has the word

    def create_native(self, model: _core.Model) -> _core.TopicOptimizer:
        return _core.create_online_em_optimizer(model, **vars(self))

    def compute_decay_rates(self, weights: ModelWeights) -> Any:
        return weights.word_weights / self.retained_counts


@dataclass
class AdaGradState(OptimizerState):
    """Mirror descent on each word's row, and on its weight, with AdaGrad step sizes."""

    squared_gradients: np.ndarray  # words by topics
    weight_squared_gradients: np.ndarray  # by word
    initial_topic_word: np.ndarray
    proximal_weight: float  # of the penalty on moving from initial_topic_word
    learning_rate: float
    weight_learning_rate: float

    requires_labels = True
    constant_fields = ("initial_topic_word",)
    accumulator_fields = ("squared_gradients", "weight_squared_gradients")

    def create_native(self, model: _core.Model) -> _core.TopicOptimizer:
        return _core.create_adagrad_optimizer(model, **vars(self))

    def compute_decay_rates(self, weights: ModelWeights) -> Any:
        return 1 / ADAGRAD_DECAY_COUNT


@dataclass
class MirrorDescentState(OptimizerState):
    """The published stochastic mirror descent, with one adaptive step size per topic."""

    squared_gradients: np.ndarray  # by topic
    learning_rate: float
    epsilon: float
    prior: float  # (beta - 1) divided by the number of documents

    def create_native(self, model: _core.Model) -> _core.TopicOptimizer:
        return _core.create_mirror_descent_optimizer(model, **vars(self))


@dataclass
class Objective:
    """The loss, and the update of the coefficients."""

    learn_words: bool = False  # whether the loss is the words' likelihood instead of the labels'
    label_pseudocount: float = 0  # counts that a label adds to its topics during inference
    error_limit: float = 0  # clips regression errors; zero disables it
    dropout: float = 0
    word_mask_rate: float = 0  # the probability that a word is masked in inference, and scored
    unmasked_loss_weight: float = 0  # of the other words in the loss
    coef_learning_rate: float = 0
    coef_first_moments: np.ndarray | None = None  # Adam's; without them the update is plain SGD
    coef_second_moments: np.ndarray | None = None


@dataclass(frozen=True)
class RowArrays:
    """The trainer's arrays that have a row for each document."""

    targets: np.ndarray | None = None
    label_weights: np.ndarray | None = None
    initial_proportions: np.ndarray | None = None  # read, and overwritten with the inferred ones
