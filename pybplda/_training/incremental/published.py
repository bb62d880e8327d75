"""One more batch of the published Algorithm 2. The latest weights are used, with no averaging."""

import numpy as np

from pybplda._model.state import IncrementalState
from pybplda._model.weights import ModelWeights
from pybplda._training.context import TrainingContext
from pybplda._training.hyperparameters import Hyperparameters
from pybplda._training.incremental.workspace import IncrementalWorkspace, choose_even_batch_size
from pybplda._training.published import create_published_runner
from pybplda._training.targets import Targets


def update_published(
    context: TrainingContext,
    weights: ModelWeights,
    state: IncrementalState,
    params: Hyperparameters,
    targets: Targets | None,
) -> ModelWeights:
    """Return ``weights`` after one epoch over the batch."""
    assert params.batch_size is not None
    # A new word is as probable as one seen once. The optimizer keeps each column's sum near one.
    is_normalized = weights.word_history is not None
    initial_count = weights.n_topics / max(state.word_count, 1) if is_normalized else 1.0
    workspace = IncrementalWorkspace(context, weights, state, initial_count, noise=1.0)
    rows = np.concatenate([workspace.rows[:0], *(chunk.rows for chunk in workspace.iter_chunks())])
    weights, column_sums = workspace.weights, workspace.column_sums
    weights.topic_word[:] *= weights.column_scale
    column_sums *= weights.column_scale
    weights.set_column_sums(column_sums)
    if targets:
        rows = targets.filter_labeled(rows)
    if len(rows) == 0:
        return workspace.finalize_weights()

    squared_gradients = np.array(state.squared_gradients or np.zeros_like(column_sums))
    runner = create_published_runner(
        context,
        weights,
        params,
        targets,
        column_sums=column_sums,
        squared_gradients=squared_gradients,
        n_documents=max(state.n_documents, params.batch_size),
        batch_size=choose_even_batch_size(len(rows), params.batch_size),
    )
    runner.step.n_steps = state.n_steps
    context.record_loss(runner.train_rows(rows) / len(rows))
    state.n_steps, state.squared_gradients = runner.step.n_steps, squared_gradients.tolist()
    return workspace.finalize_weights()
