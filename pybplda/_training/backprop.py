"""The second phase of a supervised fit: backpropagation, with early stopping."""

from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from pybplda import _core
from pybplda._model.weights import ModelWeights
from pybplda._training.averaging import WeightAverager
from pybplda._training.context import EpochSegment, TrainingContext
from pybplda._training.hyperparameters import SUPERVISED_PRESET, Hyperparameters
from pybplda._training.optimizers import FROZEN, AdaGradState, Objective, RowArrays
from pybplda._training.runner import MinibatchRunner
from pybplda._training.step import TrainingStep
from pybplda._training.targets import Targets
from pybplda._utils.arrays import copy_aligned, create_aligned_zeros

STEPS_PER_EPOCH = 55  # on each worker; sets the default batch size
BATCH_SIZE_RANGE = (8, 256)  # documents
DROPOUT = 0.05  # the dropout probability in training
PROXIMAL_WEIGHT = 0.005  # of the penalty on moving from the initial topics
WEIGHT_LEARNING_RATE = 0.3  # of the word weights, at the default learning_rate
COEF_LEARNING_RATE = 0.045  # of the coefficients, likewise
MAX_SEGMENTS_PER_EPOCH = 4  # the average is updated after each segment
MIN_SEGMENT_STEPS = 10  # unless an epoch has fewer
VALIDATIONS_PER_EPOCH = 2
PLANNED_EPOCHS = 2.5  # without a validation set, at a schedule scale of one
MIN_EPOCHS = 1.35  # with a validation set, likewise
MIN_STEPS = 40  # before training may stop
TOLERANCE = 0.005  # the smallest relative decrease in validation loss that continues training
HOLDOUT_EPOCHS = 2  # over the holdout rows, after early stopping
HOLDOUT_AVERAGE_DECAY = 0.7  # multiplies the weight of the average before those epochs


class ValidationSet(NamedTuple):
    """Documents that all have words and labels."""

    corpus: _core.Source
    targets: Targets


def compute_schedule_scale(n_rows: int) -> float:
    """Return the multiplier of the epoch counts and learning rates: above one for few rows."""
    return float((20_000 / n_rows) ** 0.1)


def choose_batch_size(context: TrainingContext, params: Hyperparameters, n_rows: int) -> int:
    default = n_rows / context.shards.worker_count / STEPS_PER_EPOCH
    return params.batch_size or int(np.clip(default, *BATCH_SIZE_RANGE))


class BackpropTrainer:
    """Trains ``weights`` on the labeled ``rows``, and keeps the result in ``averager``."""

    def __init__(
        self,
        context: TrainingContext,
        params: Hyperparameters,
        weights: ModelWeights,
        column_sums: np.ndarray,
        targets: Targets,
        rows: np.ndarray,
    ) -> None:
        self.context = context
        self.max_epochs = params.max_iter
        shard_statistics = context.shards.statistics
        group_sizes = targets.compute_group_sizes(rows) + shard_statistics.group_sizes
        row_sampler = partial(_oversample_rare_groups, group_sizes)
        self.rows, row_arrays = row_sampler(rows, targets)
        n_rows = len(rows) + shard_statistics.n_labeled
        self.schedule_scale = compute_schedule_scale(n_rows)
        learning_rate_scale = params.learning_rate / SUPERVISED_PRESET.learning_rate
        optimizer = AdaGradState(
            column_sums,
            squared_gradients=create_aligned_zeros(*weights.topic_word.shape),
            weight_squared_gradients=create_aligned_zeros(weights.n_words),
            initial_topic_word=copy_aligned(weights.topic_word),
            proximal_weight=PROXIMAL_WEIGHT,
            learning_rate=params.learning_rate * self.schedule_scale,
            weight_learning_rate=WEIGHT_LEARNING_RATE * learning_rate_scale * self.schedule_scale,
        )
        optimizer.squared_gradients[params.all_seed_word_ids] = FROZEN
        objective = Objective(
            error_limit=targets.error_limit,
            dropout=DROPOUT,
            coef_learning_rate=COEF_LEARNING_RATE * targets.coef_rate_scale * learning_rate_scale,
            coef_first_moments=create_aligned_zeros(*weights.coef.shape),
            coef_second_moments=create_aligned_zeros(*weights.coef.shape),
        )
        batch_size = choose_batch_size(context, params, n_rows)
        step = TrainingStep(weights, optimizer, objective, batch_size, row_sampler)
        self.runner = MinibatchRunner(context, step, row_arrays)
        self.averager = WeightAverager(context, weights)
        self.n_segments = 0
        self.segments_per_epoch = _choose_segment_count(
            context, context.count_documents(self.rows), batch_size
        )

    def train_until_converged(self, validation: ValidationSet | None) -> tuple[float, float | None]:
        """Return the scale that calibrates the coefficients, and the validation score."""
        context, per_epoch = self.context, self.segments_per_epoch
        min_epochs = self.schedule_scale * (MIN_EPOCHS if validation else PLANNED_EPOCHS)
        min_steps = context.scale_min_steps(MIN_STEPS)
        scale, score, best_loss = 1.0, None, np.inf
        segments = context.iter_segments(self.rows, per_epoch)
        per_validation = max(per_epoch // VALIDATIONS_PER_EPOCH, 1)
        while self.n_segments < self.max_epochs * per_epoch:
            results = [self._train_segment(each) for each in islice(segments, per_validation)]
            loss, n_rows = np.sum(results, axis=0)
            loss /= max(n_rows, 1)
            should_stop = (
                self.n_segments >= min_epochs * per_epoch and self.runner.step.n_steps >= min_steps
            )
            if validation is None:
                context.record_loss(loss)
            else:
                evaluate = partial(self._evaluate_average, validation)
                scale, validation_loss, score = context.replay_log.compute_or_replay(evaluate)
                context.record_loss(loss, validation_loss)
                should_stop = should_stop and validation_loss > best_loss * (1 - TOLERANCE) - 1e-4
                best_loss = min(best_loss, validation_loss)
            if should_stop:
                break
        context.n_epochs = self.n_segments / per_epoch
        return scale, score

    def compute_outputs(self, corpus: _core.Source) -> np.ndarray:
        """Return the outputs of the averaged weights."""
        return self.averager.weights.native.compute_outputs(corpus, self.context.n_threads)

    def train_on_holdout_rows(self, holdout_rows: np.ndarray, train_rows: np.ndarray) -> None:
        """Train on ``holdout_rows``, mixed with as many training rows to limit forgetting."""
        self.averager.total_weight *= HOLDOUT_AVERAGE_DECAY
        for _ in range(HOLDOUT_EPOCHS):
            rows = np.r_[holdout_rows, self.context.sample_rows(train_rows, len(holdout_rows))]
            self.runner.train_rows(self.context.generator.permutation(rows))
            self._update_average()

    def _evaluate_average(self, validation: ValidationSet) -> tuple[float, float, float]:
        """Return the calibration scale, the loss at that scale, and the score."""
        outputs, targets = self.compute_outputs(validation.corpus), validation.targets
        return *targets.calibrate_outputs(outputs), targets.score_outputs(outputs)

    def _train_segment(self, segment: EpochSegment) -> tuple[float, int]:
        result = self.runner.train_segment(segment)
        self._update_average()
        return result

    def _update_average(self) -> None:
        self.n_segments += 1
        self.averager.add_current(self.n_segments)


def _choose_segment_count(context: TrainingContext, n_rows: int, batch_size: int) -> int:
    """Averaging reads every word's row, so a segment must hold enough work to amortize it."""
    n_segments = MAX_SEGMENTS_PER_EPOCH
    if n_rows * context.mean_distinct_words < 2 * n_segments * context.corpus.n_words:
        n_segments //= 2
    while n_segments > 1 and n_rows < n_segments * MIN_SEGMENT_STEPS * batch_size:
        n_segments //= 2
    return n_segments


def _oversample_rare_groups(
    group_sizes: np.ndarray, rows: np.ndarray, targets: Targets
) -> tuple[np.ndarray, RowArrays]:
    """A `RowSampler` that repeats the labeled rows of rare groups.

    Their weights are divided by the repeat count, so the total loss is unchanged.
    """
    rows = targets.filter_labeled(rows)
    repeat_counts = np.maximum(targets.compute_rarity(rows, group_sizes), 1).astype(np.int64)
    label_weights = targets.weights.copy()
    label_weights[rows] /= repeat_counts
    return np.repeat(rows, repeat_counts), targets.to_row_arrays(label_weights)
