"""The metrics of ``pybplda evaluate`` and of the report, accumulated one batch at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from pybplda._data.documents import Counts
from pybplda._model import TopicModel
from pybplda._utils.enums import Task
from pybplda._utils.formatting import make_label_sort_key
from pybplda.metrics._prediction import RegressionErrors, compute_accuracy, compute_f1


class Metric(NamedTuple):
    key: str  # in JSON output
    display_name: str


PRIMARY_METRICS = {
    Task.CLASSIFICATION: Metric("accuracy", "accuracy"),
    Task.MULTILABEL: Metric("micro_f1", "micro-F1"),
    Task.REGRESSION: Metric("r2", "R²"),
    Task.TOPICS: Metric("perplexity", "perplexity"),
}


def predict_for_scoring(model: TopicModel, documents: Any, n_jobs: int | None = None) -> list[Any]:
    """Return predictions as `ScoreAccumulator` takes them: numbers, strings or lists of strings."""
    if model.task == Task.REGRESSION:
        return model.predict(documents, n_jobs).tolist()
    return model.predict_label_strings(documents, n_jobs)


class ScoreAccumulator:
    """Accumulates a supervised model's metrics, and those of its prediction for an empty text."""

    def __init__(self, model: TopicModel) -> None:
        self.task = model.task
        self._scores, self._baseline_scores = _create_counter(model), _create_counter(model)
        empty = [""] if model.vocabulary is not None else Counts(csr_array((1, model.n_words)))
        (self.baseline_prediction,) = predict_for_scoring(model, empty)

    def add_batch(self, actual: Any, predicted: Any) -> None:
        """Add rows that all have targets: an array of numbers, strings or lists of strings."""
        self._scores.add_batch(actual, predicted)
        self._baseline_scores.add_batch(actual, [self.baseline_prediction] * len(actual))

    def compute_scores(self) -> dict[str, Any]:
        """Return every metric of the task, and the baseline's primary metric as "baseline"."""
        baseline = self._baseline_scores.compute_scores()[PRIMARY_METRICS[self.task].key]
        return self._scores.compute_scores() | {"baseline": baseline}


class _LabelSetCounter:
    def __init__(self) -> None:
        self.actual: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        self.correct: Counter[str] = Counter()
        self.n_rows = self.n_exact = 0

    def add_batch(
        self, actual: Iterable[Iterable[str]], predicted: Iterable[Iterable[str]]
    ) -> None:
        pairs = Counter(zip(map(frozenset, actual), map(frozenset, predicted), strict=True))
        for (actual_labels, predicted_labels), n_rows in pairs.items():
            self.add_rows(actual_labels, predicted_labels, n_rows)

    def add_rows(self, actual: frozenset[str], predicted: frozenset[str], n_rows: int) -> None:
        self.actual.update(dict.fromkeys(actual, n_rows))
        self.predicted.update(dict.fromkeys(predicted, n_rows))
        self.correct.update(dict.fromkeys(actual & predicted, n_rows))
        self.n_rows += n_rows
        self.n_exact += n_rows * (actual == predicted)

    def compute_scores(self) -> dict[str, Any]:
        actual, predicted, correct = self.actual, self.predicted, self.correct
        classes = {
            label: {
                "precision": correct[label] / max(predicted[label], 1),
                "recall": correct[label] / max(actual[label], 1),
                "f1": compute_f1(correct[label], actual[label], predicted[label]),
                "rows": actual[label],
            }
            for label in sorted(actual | predicted, key=make_label_sort_key)
        }
        return {
            "accuracy": compute_accuracy([True, False], [self.n_exact, self.n_rows - self.n_exact]),
            "micro_f1": compute_f1(correct.total(), actual.total(), predicted.total()),
            "macro_f1": sum(each["f1"] for each in classes.values()) / max(len(classes), 1),
            "classes": classes,
        }


class _ConfusionCounter:
    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()

    def add_batch(self, actual: Iterable[str], predicted: Iterable[str]) -> None:
        self.counts.update(zip(actual, predicted, strict=True))

    def compute_scores(self) -> dict[str, Any]:
        label_sets = _LabelSetCounter()
        for (actual, predicted), n_rows in self.counts.items():
            label_sets.add_rows(frozenset([actual]), frozenset([predicted]), n_rows)
        scores = label_sets.compute_scores()
        del scores["micro_f1"]  # equal to accuracy
        confusion: dict[str, dict[str, int]] = {label: {} for label in scores["classes"]}
        for (actual, predicted), n_rows in sorted(self.counts.items()):
            confusion[actual][predicted] = n_rows
        return scores | {"confusion": confusion}


class _RegressionCounter:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.errors = [RegressionErrors() for _ in names]

    def add_batch(self, actual: np.ndarray, predicted: Any) -> None:
        n_rows = len(actual)
        actual, predicted = actual.reshape(n_rows, -1), np.reshape(predicted, (n_rows, -1))
        if actual.shape != predicted.shape:
            raise ValueError(f"the model predicts {len(self.names)} targets, not {actual.shape[1]}")
        for index, errors in enumerate(self.errors):
            errors.add_rows(actual[:, index], predicted[:, index])

    def compute_scores(self) -> dict[str, Any]:
        targets = {
            name: {"r2": errors.r2, "rmse": errors.rmse, "mae": errors.mae, "rows": errors.n_rows}
            for name, errors in zip(self.names, self.errors, strict=True)
            if errors.n_rows
        }
        defined = [errors.r2 for errors in self.errors if errors.r2 is not None]
        return {"r2": sum(defined) / len(defined) if defined else None, "targets": targets}


def _create_counter(model: TopicModel) -> _ConfusionCounter | _LabelSetCounter | _RegressionCounter:
    if model.task == Task.REGRESSION:
        return _RegressionCounter(model.output_names)
    return _ConfusionCounter() if model.task == Task.CLASSIFICATION else _LabelSetCounter()
