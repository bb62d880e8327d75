"""One type of mini-batch step, as plain data that can be saved or sent to a worker."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pybplda import _core
from pybplda._model.weights import ModelWeights
from pybplda._training.optimizers import Objective, OptimizerState, RowArrays

TRAINED_FIELDS = ("topic_word", "column_scale", "word_weights", "coef")  # of ModelWeights

# Maps candidate rows and the Targets of their corpus, if any, to the rows to train on, which may
# repeat, and the trainer's per-row arrays.
type RowSampler = Callable[[np.ndarray, Any], tuple[np.ndarray, RowArrays]]


def select_all_rows(rows: np.ndarray, targets: None) -> tuple[np.ndarray, RowArrays]:
    """The `RowSampler` of unsupervised training."""
    return rows, RowArrays()


class StepResult(NamedTuple):
    """Totals over some mini-batches."""

    loss: float
    n_rows: int
    n_steps: int


@dataclass
class TrainingStep:
    """All the arguments of the core's trainer but the documents."""

    weights: ModelWeights
    optimizer: OptimizerState
    objective: Objective
    batch_size: int
    row_sampler: RowSampler = select_all_rows
    n_steps: int = 0  # completed so far

    def get_arrays(self) -> dict[str, np.ndarray]:
        """Return every array that a step reads or writes, apart from the per-row ones."""
        values = vars(self.optimizer) | vars(self.objective) | self.weights.to_arrays()
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def split_constants(self) -> tuple[TrainingStep, dict[str, np.ndarray]]:
        """Return this step without the optimizer's constant arrays, and those arrays."""
        constants = {name: getattr(self.optimizer, name) for name in self.optimizer.constant_fields}
        return self.attach_constants(dict.fromkeys(constants)), constants

    def attach_constants(self, constants: dict[str, Any]) -> TrainingStep:
        """Invert `split_constants`."""
        return replace(self, optimizer=replace(self.optimizer, **constants))

    def create_trainer(
        self, corpus: _core.Source, row_arrays: RowArrays, n_threads: int, batch_size: int
    ) -> Callable[[np.ndarray, int], StepResult]:
        """Return a function of rows of ``corpus`` and a seed, which trains on the rows in order."""
        batch_size = max(min(batch_size, len(corpus)), 1)
        optimizer = self.optimizer.create_native(self.weights.native)
        options = vars(self.objective) | vars(row_arrays)
        native = _core.Trainer(optimizer, corpus, batch_size, n_threads, **options)

        def train_rows(rows: np.ndarray, seed: int) -> StepResult:
            loss = native.train_rows(rows, self.n_steps, seed)
            return StepResult(loss, len(rows), -(-len(rows) // batch_size))

        return train_rows
