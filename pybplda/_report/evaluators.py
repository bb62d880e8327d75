"""Comparison of predictions with targets: scores, calibration and the largest errors."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pybplda._analysis.evaluation import ScoreAccumulator
from pybplda._data.documents import Documents
from pybplda._data.encoders import MultilabelEncoder, TargetScaler, select_labels
from pybplda._model import TopicModel
from pybplda._report.batches import Batch
from pybplda._report.collectors import ReservoirSampler, TopKCollector
from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_list

N_LARGEST_ERRORS = 10
N_CALIBRATION_BINS = 10
MAX_PLOTTED_TARGETS = 6
MAX_UNKNOWN_EXAMPLES = 5  # labels quoted in an error message


@dataclass
class PredictionError:
    location: str
    document: Documents
    output: int  # the index of the mispredicted class, label or target
    predicted: float  # its probability or value
    actual: float  # the true class's index, whether the label applies, or the target's value


class _RowErrors(NamedTuple):
    """Each row's largest error. The last three arrays are the fields of `PredictionError`."""

    magnitudes: np.ndarray  # -inf for a row with no error
    outputs: np.ndarray
    predicted: np.ndarray
    actual: np.ndarray


class Evaluator(ABC):
    """Accumulates scores and the largest errors over the labeled rows of each batch."""

    def __init__(self, model: TopicModel) -> None:
        self.model = model
        self.output_names = model.output_names
        self.scores = ScoreAccumulator(model)
        self.largest_errors = TopKCollector[PredictionError](N_LARGEST_ERRORS)
        self.n_rows = 0

    @abstractmethod
    def add_batch(self, batch: Batch, outputs: np.ndarray) -> None:
        """Add a batch that has targets, given the model's probabilities or values for it."""

    def check_targets(self) -> None:
        """Raise if the targets cannot be scored."""
        if self.n_rows == 0:
            raise ValueError("No document has a label. Omit the labels, or supply at least one.")

    def _record_errors(self, batch: Batch, rows: np.ndarray, errors: _RowErrors) -> None:
        def make_error(index: int) -> PredictionError:
            return PredictionError(
                batch.format_location(rows[index]),
                batch.documents.select_rows(rows[index : index + 1]),
                errors.outputs.item(index),
                errors.predicted.item(index),
                errors.actual.item(index),
            )

        self.n_rows += len(rows)
        self.largest_errors.add_batch(errors.magnitudes, make_error)


class RegressionEvaluator(Evaluator):
    def __init__(self, model: TopicModel, sample_size: int) -> None:
        super().__init__(model)
        self.value_sample = ReservoirSampler(sample_size)  # rows by (actual, predicted) by targets

    def add_batch(self, batch: Batch, outputs: np.ndarray) -> None:
        assert batch.targets is not None
        actual = np.reshape(batch.targets, (len(outputs), -1))
        rows = np.flatnonzero(~np.isnan(actual).all(axis=1))
        if len(rows) == 0:
            return
        actual, predicted = actual[rows], outputs[rows]
        self.scores.add_batch(actual, predicted)
        plotted = np.stack(
            [array[:, :MAX_PLOTTED_TARGETS] for array in (actual, predicted)], axis=1
        )
        self.value_sample.add_batch(len(rows), plotted.__getitem__)
        with np.errstate(over="ignore"):
            errors = np.nan_to_num(np.abs(predicted - actual) / get_target_scales(self.model))
        errors = np.where(errors > 0, errors, -np.inf)
        self._record_errors(batch, rows, _select_largest_errors(errors, predicted, actual))


class ClassificationEvaluator(Evaluator):
    """Labels absent from the model are merged into ``unknown_label``, which bounds memory."""

    def __init__(self, model: TopicModel) -> None:
        super().__init__(model)
        self._indices = {name: index for index, name in enumerate(self.output_names)}
        self.unknown_label = "(other)"
        while self.unknown_label in self._indices:
            self.unknown_label = f"({self.unknown_label})"
        self.summary_output = model.find_summary_output()
        # For each bin: the count, the sum of probabilities and the sum of outcomes.
        self.calibration_bins = np.zeros((3, N_CALIBRATION_BINS))
        self._labels = np.array([*self.output_names, self.unknown_label], object)
        self._unknown_examples: set[str] = set()
        self._has_known_label = False

    def add_batch(self, batch: Batch, outputs: np.ndarray) -> None:
        assert batch.targets is not None
        rows = np.flatnonzero([label is not None for label in batch.targets])
        if len(rows):
            add = self._add_label_sets if self.model.task == Task.MULTILABEL else self._add_classes
            self._record_errors(batch, rows, add(batch.targets[rows], outputs[rows]))

    def check_targets(self) -> None:
        super().check_targets()
        if self._unknown_examples and not self._has_known_label:
            examples = format_list([repr(label[:40]) for label in sorted(self._unknown_examples)])
            raise ValueError(
                f"The labels include {examples}, but the model's classes are "
                f"{format_list(self.output_names)}."
            )

    def _encode_label(self, label: str) -> int:
        """Return the index of ``label``, or -1 if it is unknown, and record which it was."""
        if label in self._indices:
            self._has_known_label = True
        elif len(self._unknown_examples) < MAX_UNKNOWN_EXAMPLES:
            self._unknown_examples.add(label)
        return self._indices.get(label, -1)

    def _add_classes(self, targets: np.ndarray, probabilities: np.ndarray) -> _RowErrors:
        actual = np.array(list(map(self._encode_label, targets)))
        predicted, rows = probabilities.argmax(axis=1), np.arange(len(targets))
        self.scores.add_batch(self._labels[actual], self._labels[predicted])
        calibrated = predicted if self.summary_output is None else self.summary_output
        self._update_calibration(probabilities[rows, calibrated], actual == calibrated)
        logs = np.log(np.maximum(probabilities, 1e-300))
        is_error = (actual != predicted) & (actual >= 0)
        magnitudes = np.where(is_error, logs[rows, predicted] - logs[rows, actual], -np.inf)
        return _RowErrors(magnitudes, predicted, probabilities[rows, predicted], actual)

    def _add_label_sets(self, targets: np.ndarray, probabilities: np.ndarray) -> _RowErrors:
        assert isinstance(self.model.encoder, MultilabelEncoder)
        indicator = np.zeros((len(targets), len(self._labels)), bool)
        for row, labels in zip(indicator, targets, strict=True):
            row[list(map(self._encode_label, labels))] = True
        actual = indicator[:, :-1]
        predicted = select_labels(probabilities, self.model.encoder.always_labeled)
        self.scores.add_batch(
            [self._labels[row] for row in indicator], [self._labels[:-1][row] for row in predicted]
        )
        # Most labels have a probability near zero, so the first bin would dominate the mean error.
        is_calibrated = probabilities >= 1 / N_CALIBRATION_BINS
        self._update_calibration(probabilities[is_calibrated], actual[is_calibrated])
        errors = np.where(actual != predicted, np.abs(probabilities - actual), -np.inf)
        return _select_largest_errors(errors, probabilities, actual)

    def _update_calibration(self, probabilities: np.ndarray, outcomes: np.ndarray) -> None:
        n_bins = N_CALIBRATION_BINS
        bins = np.minimum((probabilities * n_bins).astype(np.int64), n_bins - 1)
        self.calibration_bins += [
            np.bincount(bins, weights, n_bins) for weights in (None, probabilities, outcomes)
        ]


def create_evaluator(model: TopicModel, sample_size: int) -> Evaluator:
    if model.task == Task.REGRESSION:
        return RegressionEvaluator(model, sample_size)
    return ClassificationEvaluator(model)


def get_target_scales(model: TopicModel) -> np.ndarray:
    """Return each target's standard deviation; one for a constant target or a class."""
    if isinstance(model.encoder, TargetScaler):
        return np.where(model.encoder.scales > 0, model.encoder.scales, 1)
    return np.ones(len(model.weights.coef))


def _select_largest_errors(
    errors: np.ndarray, predicted: np.ndarray, actual: np.ndarray
) -> _RowErrors:
    """Reduce three arrays of rows by outputs to the output with each row's largest error."""
    outputs = errors.argmax(axis=1)
    cells = np.arange(len(errors)), outputs
    return _RowErrors(errors[cells], outputs, predicted[cells], actual[cells])
