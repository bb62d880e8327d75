"""Weighted averaging of the weights over the course of training."""

from dataclasses import replace
from typing import Any

import numpy as np

from pybplda import _core
from pybplda._model.weights import ModelWeights
from pybplda._training.context import TrainingContext
from pybplda._training.step import TRAINED_FIELDS
from pybplda._utils.arrays import create_aligned_zeros


class WeightAverager:
    """Keeps in ``weights`` a running average of ``current``.

    Create it after the `MinibatchRunner`, which resets the arrays that a checkpoint saves.
    """

    def __init__(self, context: TrainingContext, current: ModelWeights) -> None:
        self.current = current
        self.n_threads = context.n_threads
        self.total_weight = 0.0
        zeros: dict[str, Any] = {
            name: create_aligned_zeros(*getattr(current, name).shape) for name in TRAINED_FIELDS
        }
        self.weights = replace(current, **zeros)
        context.replay_log.arrays |= {f"average.{name}": array for name, array in zeros.items()}

    def add_current(self, weight: float = 1.0) -> None:
        """Add the present values of ``current`` to the average."""
        self.total_weight += weight
        fraction = np.float32(weight / self.total_weight)
        average, current = self.weights, self.current
        column_sums = _core.interpolate_rows(
            average.topic_word,
            float(1 - fraction),
            current.topic_word,
            fraction * current.column_scale,
            self.n_threads,
        )
        average.set_column_sums(column_sums)
        average.word_weights[:] += fraction * (current.word_weights - average.word_weights)
        average.coef[:] += fraction * (current.coef - average.coef)
