"""One more batch of BP-LDA or pLSA: online EM, with a step size that decays over the stream."""

from dataclasses import replace

import numpy as np

from pybplda._model.state import IncrementalState
from pybplda._model.weights import ModelWeights
from pybplda._training.context import TrainingContext
from pybplda._training.incremental.workspace import (
    DOCUMENT_COUNT,
    CompactChunk,
    IncrementalWorkspace,
    choose_even_batch_size,
)
from pybplda._training.lda import TRAINING_INFERENCE, compute_seed_weights, create_masking_objective
from pybplda._training.optimizers import FROZEN, OnlineEMState, RowArrays
from pybplda._training.runner import MinibatchRunner
from pybplda._training.step import TrainingStep

INITIAL_NOISE = 3.0  # the relative random perturbation of a new word's row
RETAINED_DOCUMENTS = 60.0  # the initial weight of a word's old row, in documents of its counts
RETENTION_GROWTH = 0.05  # documents added to that weight for each document visited
RETAINED_COUNT = 1.2  # added to that weight, in counts
MAX_BATCH_SIZE = 64  # documents
MAX_EXTRA_EPOCHS = 8  # over the first batch; later ones get fewer
WORD_MASK_RATE = 0.2  # the probability that a word is masked in inference, and scored


def update_unsupervised(
    context: TrainingContext,
    weights: ModelWeights,
    state: IncrementalState,
    beta: float,
    learning_rate: float,
) -> ModelWeights:
    """Return ``weights`` after the batch. ``beta`` is the prior on topics."""
    initial_count = weights.n_topics * beta
    workspace = IncrementalWorkspace(context, weights, state, initial_count, INITIAL_NOISE)
    loss = n_words = 0.0
    for chunk in workspace.iter_chunks():
        loss += _train_chunk(workspace, chunk, beta, learning_rate)
        n_words += chunk.new_counts.sum()
    if n_words:
        context.record_loss(float(loss / n_words))
    for chunk in workspace.iter_repeated_chunks(MAX_EXTRA_EPOCHS):
        _train_chunk(workspace, chunk, beta, learning_rate)
    return workspace.finalize_weights()


def _train_chunk(
    workspace: IncrementalWorkspace, chunk: CompactChunk, beta: float, learning_rate: float
) -> float:
    """Run online EM on ``chunk``, and return the sum of its losses."""
    state, seeds = workspace.state, chunk.seed_columns
    weights, old_counts = workspace.gather_weights(chunk)
    document_counts = workspace.history[chunk.word_ids, DOCUMENT_COUNT]
    retained_documents = (RETAINED_DOCUMENTS + RETENTION_GROWTH * state.n_visits) / learning_rate
    retained_counts = old_counts * min(retained_documents / state.n_documents, 1) + RETAINED_COUNT
    retained_counts[seeds] = FROZEN
    word_weights = weights.word_weights.copy()
    seed_counts = (old_counts + chunk.new_counts)[seeds] / document_counts[seeds]
    word_weights[seeds] = compute_seed_weights(state.mean_length, seed_counts)
    optimizer = OnlineEMState(
        workspace.column_sums,
        retained_counts.astype(np.float32),
        pseudocounts=(beta / document_counts).astype(np.float32),
    )
    step = TrainingStep(
        replace(weights, inference=TRAINING_INFERENCE, word_weights=word_weights),
        optimizer,
        create_masking_objective(WORD_MASK_RATE, state.mean_length, weights.n_topics),
        choose_even_batch_size(len(chunk.rows), MAX_BATCH_SIZE),
    )
    loss = MinibatchRunner(chunk.context, step, RowArrays()).train_rows(np.arange(len(chunk.rows)))
    workspace.scatter_weights(chunk, weights)
    return loss
