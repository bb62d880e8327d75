"""Training on several workers from common initial weights, and the merging of their updates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pybplda import _core
from pybplda._training.sharding.shards import Shard, ShardSlice, train_slice
from pybplda._training.step import TRAINED_FIELDS, StepResult, TrainingStep
from pybplda._utils.arrays import copy_aligned

MIN_RETAINED_FRACTION = 0.1  # of its old value, that a weight keeps when deltas are added
MOMENT_FIELDS = ("coef_first_moments", "coef_second_moments")  # of Objective
AVERAGED_ARRAYS = ("coef", *MOMENT_FIELDS)


@dataclass
class WorkerUpdate:
    """Some workers' changes to a step's arrays. All but the step count are sums over workers."""

    result: StepResult
    n_workers: int
    decay: np.ndarray  # by word: its occurrences times its decay rate
    replaced_fraction: np.ndarray  # by word: of its initial row, 1 - exp(-decay) on each worker
    deltas: dict[str, np.ndarray]

    def __add__(self, other: WorkerUpdate) -> WorkerUpdate:
        a, b = self.result, other.result
        return WorkerUpdate(
            StepResult(a.loss + b.loss, a.n_rows + b.n_rows, max(a.n_steps, b.n_steps)),
            self.n_workers + other.n_workers,
            self.decay + other.decay,
            self.replaced_fraction + other.replaced_fraction,
            {name: delta + other.deltas[name] for name, delta in self.deltas.items()},
        )


def compute_update(
    initial: TrainingStep,
    epoch_seed: int,
    slices: Iterable[tuple[ShardSlice, Shard]],
    n_threads: int,
) -> WorkerUpdate:
    """Train a copy of ``initial``, which other tasks may share, on one worker's ``slices``."""
    step = _copy_step(initial)
    counts, loss, n_rows = np.zeros(step.weights.n_words), 0.0, 0
    for shard_slice, shard in slices:
        result, rows = train_slice(step, shard, shard_slice, epoch_seed, n_threads)
        step.n_steps += result.n_steps
        loss, n_rows = loss + result.loss, n_rows + result.n_rows
        documents = shard.corpus.select_rows(rows)
        counts += documents.compute_word_statistics(step.weights.inference.log_counts, n_threads)[1]
    decay = counts * step.optimizer.compute_decay_rates(step.weights)
    deltas, initial_arrays = _get_merged_arrays(step), _get_merged_arrays(initial)
    for name, array in deltas.items():
        array -= initial_arrays[name]
    total = StepResult(loss, n_rows, step.n_steps - initial.n_steps)
    return WorkerUpdate(total, 1, decay, -np.expm1(-decay), deltas)


def apply_update(update: WorkerUpdate, step: TrainingStep, n_threads: int) -> None:
    """Add ``update`` to ``step`` in place, as if one worker had seen every occurrence of each word.

    A word that is frequent on every worker gets the mean of their deltas, and a rare one gets the
    sum. In online EM, whose rows are running means of expected counts, this is the running mean of
    all the workers' counts.
    """
    pooled_fraction = -np.expm1(-update.decay)
    gains = (pooled_fraction / np.maximum(update.replaced_fraction, 1e-30)).astype(np.float32)
    for name, array in _get_merged_arrays(step).items():
        delta = update.deltas[name]
        if name in step.optimizer.accumulator_fields:
            array += delta
        elif name in AVERAGED_ARRAYS:
            array += delta / update.n_workers
        elif name == "word_weights":
            np.maximum(array + gains * delta, MIN_RETAINED_FRACTION * array, out=array)
        else:
            sums = _core.apply_row_deltas(array, delta, gains, MIN_RETAINED_FRACTION, n_threads)
            step.optimizer.column_sums[:] = sums
            step.weights.set_column_sums(sums)


def _get_merged_arrays(step: TrainingStep) -> dict[str, np.ndarray]:
    arrays = step.get_arrays()
    names = ("topic_word", "word_weights", *step.optimizer.accumulator_fields, *AVERAGED_ARRAYS)
    return {name: arrays[name] for name in names if name in arrays}


def _copy_step(step: TrainingStep) -> TrainingStep:
    """Copy the arrays that training writes, and share the others."""
    optimizer = _copy_fields(step.optimizer, step.optimizer.accumulator_fields)
    return replace(
        step,
        weights=_copy_fields(step.weights, TRAINED_FIELDS),
        optimizer=replace(optimizer, column_sums=optimizer.column_sums.copy()),
        objective=_copy_fields(step.objective, MOMENT_FIELDS),
    )


def _copy_fields(instance: Any, names: Iterable[str]) -> Any:
    arrays = {name: getattr(instance, name) for name in names}
    return replace(instance, **{k: copy_aligned(x) for k, x in arrays.items() if x is not None})
