"""Execution of mini-batch steps over resident rows and shards."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pybplda._training.context import EpochSegment, TrainingContext
from pybplda._training.optimizers import RowArrays
from pybplda._training.step import StepResult, TrainingStep


class MinibatchRunner:
    """Runs ``step``, with checkpoints, progress and a check for divergence.

    ``row_arrays`` holds the trainer's arrays for the resident documents.
    """

    def __init__(self, context: TrainingContext, step: TrainingStep, row_arrays: RowArrays) -> None:
        self.context = context
        self.step = step
        self.trainer = step.create_trainer(
            context.corpus, row_arrays, context.n_threads, step.batch_size
        )
        context.replay_log.arrays = step.get_arrays()
        if row_arrays.initial_proportions is not None:
            context.replay_log.arrays["initial_proportions"] = row_arrays.initial_proportions

    def train_rows(self, rows: np.ndarray) -> float:
        """Train on the resident ``rows`` in order, and return the sum of their losses."""
        return self._run_job(partial(self.trainer, rows, self.context.draw_seed())).loss

    def train_segment(self, segment: EpochSegment) -> tuple[float, int]:
        """Train on ``segment``, and return the sum of the losses and the number of rows."""
        loss, n_rows = self.train_rows(segment.rows), len(segment.rows)
        for job in self.context.shards.iter_jobs(self.step, segment.interval):
            result = self._run_job(job)
            loss, n_rows = loss + result.loss, n_rows + result.n_rows
        return loss, n_rows

    def _run_job(self, job: Callable[[], StepResult]) -> StepResult:
        def run_and_check() -> StepResult:
            result = job()
            if not (np.isfinite(result.loss) and self.step.weights.is_finite()):
                raise FloatingPointError(
                    f"Training diverged by step {self.step.n_steps + result.n_steps}. Lower "
                    "learning_rate or step_size."
                )
            return result

        self.context.replay_log.save_or_restore()
        loss, n_rows, n_steps = self.context.replay_log.compute_or_replay(run_and_check)
        self.step.n_steps += int(n_steps)
        self.context.advance_progress(int(n_rows))
        return StepResult(loss, int(n_rows), int(n_steps))
