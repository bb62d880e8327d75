"""Algorithm 2 as published: SGD on U, stochastic mirror descent on Phi, and a running average."""

import numpy as np

from pybplda import _core
from pybplda._model.weights import ModelWeights
from pybplda._training.averaging import WeightAverager
from pybplda._training.context import TrainingContext
from pybplda._training.hyperparameters import Hyperparameters
from pybplda._training.optimizers import MirrorDescentState, Objective, RowArrays
from pybplda._training.runner import MinibatchRunner
from pybplda._training.step import TrainingStep
from pybplda._training.targets import Targets

STEP_SIZE_EPSILON = 0.01  # added to the denominator of the adaptive step size
COEF_LEARNING_RATE = 1.0
TARGET_STEP_COUNT = 1200  # the paper does not specify the length of training
EPOCH_RANGE = (5, 50)  # clips the number of epochs that gives that step count


def train_published(
    context: TrainingContext, params: Hyperparameters, rows: np.ndarray, targets: Targets | None
) -> ModelWeights:
    """Train BP-sLDA on the ``targets`` of ``rows`` or, without targets, BP-LDA on their words."""
    assert params.alpha is not None and params.batch_size is not None
    n_topics, batch_size = params.n_topics, params.batch_size
    weights = ModelWeights.create_zeros(
        params.make_inference_config(targets.head if targets else "none"),
        context.corpus.n_words,
        n_topics,
        targets.n_outputs if targets else 0,
    )
    weights.prior[:n_topics] = np.asarray(params.alpha) - 1
    column_sums = _core.initialize_rows(
        weights.topic_word, n_topics, 1.0, None, context.draw_seed(), context.n_threads
    )
    weights.set_column_sums(column_sums)
    runner = create_published_runner(
        context,
        weights,
        params,
        targets,
        column_sums=column_sums,
        squared_gradients=np.zeros_like(column_sums),
        n_documents=len(rows),
        batch_size=batch_size,
    )

    default_epochs = int(np.clip(TARGET_STEP_COUNT * batch_size / len(rows), *EPOCH_RANGE))
    n_epochs = params.max_iter or default_epochs
    averager = WeightAverager(context, weights)
    context.add_expected_documents(n_epochs * len(rows))
    for epoch in range(n_epochs):
        order = context.generator.permutation(rows)
        loss = 0.0
        for start in range(0, len(rows), batch_size):
            loss += runner.train_rows(order[start : start + batch_size])
            if epoch >= n_epochs // 2:
                averager.add_current()
        context.record_loss(loss / len(rows))
    context.n_epochs = n_epochs
    return averager.weights


def create_published_runner(
    context: TrainingContext,
    weights: ModelWeights,
    params: Hyperparameters,
    targets: Targets | None,
    *,
    column_sums: np.ndarray,
    squared_gradients: np.ndarray,
    n_documents: float,
    batch_size: int,
) -> MinibatchRunner:
    """The prior is divided among ``n_documents``. A smaller ``batch_size`` takes shorter steps."""
    assert params.beta is not None and params.batch_size is not None
    fraction = batch_size / params.batch_size
    optimizer = MirrorDescentState(
        column_sums,
        squared_gradients,
        learning_rate=params.learning_rate * fraction**0.5,
        epsilon=STEP_SIZE_EPSILON,
        prior=(params.beta - 1) / n_documents,
    )
    objective = Objective(
        learn_words=targets is None, coef_learning_rate=COEF_LEARNING_RATE * fraction
    )
    step = TrainingStep(weights, optimizer, objective, batch_size)
    return MinibatchRunner(context, step, targets.to_row_arrays() if targets else RowArrays())
