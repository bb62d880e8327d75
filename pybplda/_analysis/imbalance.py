"""The rule for imbalanced classes, and the scores that then take precedence over accuracy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pybplda._model import TopicModel
from pybplda._utils.enums import Task

IMBALANCE_RATIO = 8  # of the largest class's frequency to the smallest's, from which this applies
MIN_RECALL_ROWS = 10  # with fewer rows, the standard error of a recall can exceed 0.16


@dataclass(frozen=True)
class BalancedScores:
    """Balanced accuracy, which is the mean recall of the scored classes, and the rarest class."""

    balanced_accuracy: float | None  # None if fewer than two classes have rows
    n_scored_classes: int
    n_classes: int
    rarest_class: str
    rarest_recall: float | None  # None if it has no rows
    rarest_row_count: int | None  # None if the model's file does not record it

    @property
    def baseline(self) -> float | None:
        """The balanced accuracy of a constant prediction."""
        return None if self.balanced_accuracy is None else 1 / self.n_scored_classes

    @property
    def is_reliable(self) -> bool:
        """Whether the rarest class has enough rows to measure its recall."""
        return (self.rarest_row_count or 0) >= MIN_RECALL_ROWS

    def to_json(self) -> dict[str, Any]:
        return {
            "balanced_accuracy": self.balanced_accuracy,
            "baseline": self.baseline,
            "scored_classes": self.n_scored_classes,
            "rarest_class": self.rarest_class,
            "rarest_recall": self.rarest_recall,
            "rarest_rows": self.rarest_row_count,
            "reliable": self.is_reliable,
        }


def compute_balanced_scores(
    model: TopicModel, recalls: np.ndarray | None, supports: np.ndarray | None
) -> BalancedScores | None:
    """Return None unless the classes are imbalanced, in training or among the scored rows.

    ``recalls`` and ``supports`` hold the recall and the row count of each class of ``model``.
    """
    if model.task != Task.CLASSIFICATION:
        return None
    rarest = _find_minority_class(model.weights.mean_outputs)
    if rarest is None and supports is not None:
        rarest = _find_minority_class(supports)
    if rarest is None:
        return None
    names = model.output_names
    if recalls is None or supports is None:
        return BalancedScores(None, 0, len(names), names[rarest], None, None)
    scored = recalls[supports > 0]
    return BalancedScores(
        float(scored.mean()) if len(scored) > 1 else None,
        len(scored),
        len(names),
        names[rarest],
        float(recalls[rarest]) if supports[rarest] else None,
        int(supports[rarest]),
    )


def summarize_validation(model: TopicModel) -> BalancedScores | None:
    """Apply `compute_balanced_scores` to the rows that the fit held out, if there were any."""
    history = model.history
    if history.validation_score is None:
        return None
    return compute_balanced_scores(model, history.validation_recalls, history.validation_supports)


def summarize_metrics(model: TopicModel, metrics: dict[str, Any]) -> BalancedScores | None:
    """Apply `compute_balanced_scores` to the result of `ScoreAccumulator.compute_scores`."""
    if model.task != Task.CLASSIFICATION:
        return None
    classes = [metrics["classes"].get(name, {}) for name in model.output_names]
    recalls, supports = (np.array([x.get(key, 0) for x in classes]) for key in ("recall", "rows"))
    return compute_balanced_scores(model, recalls, supports)


def _find_minority_class(frequencies: np.ndarray) -> int | None:
    """Return the index of the smallest positive frequency, if it makes the classes imbalanced."""
    positive = np.where(frequencies > 0, frequencies, np.inf)
    is_imbalanced = frequencies.max() >= IMBALANCE_RATIO * positive.min() * (1 - 1e-9)
    return int(positive.argmin()) if is_imbalanced else None
