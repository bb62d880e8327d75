"""The change in the mean document's prediction when a fraction of it moves to one topic."""

import math
from enum import StrEnum

import numpy as np
from scipy.special import expit, logit, softmax

from pybplda._model import TopicModel
from pybplda._report.formatting import format_value
from pybplda._utils.enums import Task
from pybplda._utils.formatting import truncate_label

MOVED_FRACTION = 0.1  # of the mean document's proportions; the page's text calls it "a tenth"


class EffectScale(StrEnum):
    POINTS = "points"  # percentage points, for a single probability
    ODDS = "odds"  # log-odds, for many classes, where a rare one would move by about zero points
    UNITS = "units"  # the regression target's own


class TopicEffects:
    """``deltas`` is outputs by topics, on ``scale``. ``mean_predictions`` are percent or values."""

    def __init__(self, model: TopicModel) -> None:
        task, coef = model.task, model.coef
        mean_scores = (coef @ model.weights.mean_proportions)[:, None]
        values = np.c_[mean_scores, mean_scores + MOVED_FRACTION * (coef - mean_scores)]
        if (bounds := model.weights.output_bounds) is not None:
            values = np.clip(values, bounds[:, :1], bounds[:, 1:])
        self.scale, self.mean_predictions = EffectScale.UNITS, values[:, 0]
        if task != Task.REGRESSION:
            probabilities = (
                softmax(values, axis=0) if task == Task.CLASSIFICATION else expit(values)
            )
            probabilities = probabilities.clip(1e-100, 1 - 1e-12)
            self.mean_predictions = 100 * probabilities[:, 0]
            if model.find_summary_output() is None:
                self.scale, values = EffectScale.ODDS, logit(probabilities)
            else:
                self.scale, values = EffectScale.POINTS, 100 * probabilities
        self.deltas = values[:, 1:] - values[:, :1]
        self.output_names = [truncate_label(name) for name in model.output_names]
        if task == Task.REGRESSION and self.output_names == ["target"]:
            self.output_names = ["the prediction"]

    def format_effect(self, output: int, topic: int) -> str:
        """Return the same text as ``formatEffect`` in common.js."""
        delta = self.deltas[output, topic]
        if self.scale == EffectScale.ODDS:
            return "×" + _format_two_digits(math.exp(delta))
        sign = "−" if delta < 0 else "+"
        if self.scale == EffectScale.POINTS:
            return f"{sign}{abs(delta):.1f}"
        return sign + _format_two_digits(abs(delta))


def _format_two_digits(magnitude: float) -> str:
    magnitude = float(f"{magnitude:.2g}")
    return f"{magnitude:#.2g}" if magnitude < 10 else format_value(magnitude)
