"""The label-guided EM update of one chunk, and the update of the background topic."""

from dataclasses import replace

import numpy as np

from pybplda._model.weights import ModelWeights
from pybplda._training.background import compute_background_fractions, compute_commonness
from pybplda._training.incremental.workspace import (
    DOCUMENT_COUNT,
    CompactChunk,
    IncrementalWorkspace,
    scale_rows,
    sum_rows,
)
from pybplda._training.initialization import EM_INFERENCE, EM_TOTAL_PRIOR, SEED_WORD_WEIGHT
from pybplda._training.optimizers import FROZEN, Objective, OnlineEMState
from pybplda._training.runner import MinibatchRunner
from pybplda._training.step import TrainingStep
from pybplda._training.targets import Targets
from pybplda._utils.arrays import create_aligned_zeros

BATCH_SIZE = 128  # documents
RETAINED_DOCUMENTS = 140.0  # the initial weight of a word's old row, in documents of its counts
RETENTION_GROWTH = 0.1  # documents added to that weight for each trained sample
RETAINED_COUNT = 4.0  # added to that weight, in counts
BACKGROUND_RETENTION = 0.5  # that weight in the background topic, relative to the other topics
TOTAL_WORD_PRIOR = 0.13  # pseudocounts of each word over the stream, summed over the topics
LABEL_PSEUDOCOUNT_RATIO = 0.24  # a label's weight in inference, as a fraction of the mean length
SHIFTED_LABEL_PSEUDOCOUNT_RATIO = 1.0  # the same, at a step scale of zero
QUANTILE_SAMPLE_SIZE = 4096  # evenly spaced words that represent the vocabulary's frequencies
MASKED_COLUMN_SUM = 1e20  # a column sum that excludes its topic from inference


class GuidedEMUpdater:
    """Runs online EM on the foreground topics of ``workspace``."""

    def __init__(
        self,
        workspace: IncrementalWorkspace,
        background_topic: int | None,
        learning_rate_scale: float,
    ) -> None:
        self.workspace = workspace
        self.background_topic = background_topic
        self.learning_rate_scale = learning_rate_scale
        topics = range(workspace.weights.n_topics)
        self.foreground_topics = np.array([k for k in topics if k != background_topic])

    def update_topics(
        self,
        chunk: CompactChunk,
        weights: ModelWeights,
        targets: Targets,
        old_counts: np.ndarray,
        step_scale: float,
        repeat_decay: float,
    ) -> None:
        """Update, in place, the chunk's ``weights`` and the workspace's column sums."""
        workspace, state, background = self.workspace, self.workspace.state, self.background_topic
        rows, n_rows = weights.topic_word, len(chunk.rows)
        document_counts = workspace.history[chunk.word_ids, DOCUMENT_COUNT]
        commonness = self._compute_commonness(document_counts)
        commonness[chunk.seed_columns] = 0
        foreground = self._create_foreground_weights(chunk, weights, targets, commonness)
        column_sums = workspace.column_sums.copy()
        if background is not None:
            column = rows[:, background].copy()
            rows[:, background], column_sums[background] = 0, MASKED_COLUMN_SUM
        foreground.set_column_sums(column_sums)

        growth = RETENTION_GROWTH * state.supervised_sample_count
        retained_documents = (RETAINED_DOCUMENTS + growth) / self.learning_rate_scale
        retained_fraction = min(retained_documents / state.n_documents, 1)
        retained = old_counts * (step_scale * retained_fraction + 1 - step_scale)
        weighted = (retained + RETAINED_COUNT) * foreground.word_weights / repeat_decay
        pseudocounts = TOTAL_WORD_PRIOR / len(self.foreground_topics) / document_counts
        optimizer = OnlineEMState(column_sums, weighted.astype(np.float32), pseudocounts)
        optimizer.retained_counts[chunk.seed_columns] = FROZEN
        shifted_ratio = (1 - step_scale) * SHIFTED_LABEL_PSEUDOCOUNT_RATIO
        ratio = step_scale * LABEL_PSEUDOCOUNT_RATIO + shifted_ratio
        objective = Objective(learn_words=True, label_pseudocount=ratio * state.mean_length)
        step = TrainingStep(foreground, optimizer, objective, BATCH_SIZE)
        row_arrays = targets.to_row_arrays(np.ones(n_rows, np.float32))
        MinibatchRunner(chunk.context, step, row_arrays).train_rows(np.arange(n_rows))

        if background is not None:
            # Move the column toward its target, and scale the foreground to the remaining count.
            counts, increments = old_counts + chunk.new_counts, repeat_decay * chunk.new_counts
            error = counts * compute_background_fractions(commonness) - column
            column += error * increments / (BACKGROUND_RETENTION * retained + increments)
            foreground_counts = np.maximum(counts - column, 1e-6 * counts)
            rows[:, background] = 0
            column_sums = scale_rows(rows, foreground_counts / sum_rows(rows))
            rows[:, background], column_sums[background] = column, column.sum(dtype=np.float64)
            column_sums += np.maximum(workspace.other_column_sums, 0)
        workspace.column_sums[:] = column_sums

    def _create_foreground_weights(
        self, chunk: CompactChunk, weights: ModelWeights, targets: Targets, commonness: np.ndarray
    ) -> ModelWeights:
        """Return the weights for EM's inference. They share ``topic_word`` with ``weights``."""
        topics = self.foreground_topics
        foreground = replace(
            weights,
            inference=replace(EM_INFERENCE, head=targets.head),
            word_weights=(1 - commonness).astype(np.float32),
            prior=np.zeros_like(weights.prior),
            coef=create_aligned_zeros(*weights.coef.shape),
        )
        foreground.word_weights[chunk.seed_columns] = SEED_WORD_WEIGHT
        foreground.prior[topics] = EM_TOTAL_PRIOR / len(topics)
        foreground.coef[:, topics] = self._derive_topic_assignments(weights, targets.head)
        return foreground

    def _compute_commonness(self, document_counts: np.ndarray) -> np.ndarray:
        all_counts = self.workspace.history[:, DOCUMENT_COUNT]
        sample = all_counts[:: -(-len(all_counts) // QUANTILE_SAMPLE_SIZE)]
        n_documents = int(self.workspace.state.n_documents)
        return compute_commonness(document_counts, n_documents, sample if sample.any() else None)

    def _derive_topic_assignments(self, weights: ModelWeights, head: str) -> np.ndarray:
        """Return outputs by foreground topics: those that each label's coefficients favor."""
        coef = weights.coef[:, self.foreground_topics].astype(np.float64)
        offsets = coef - coef.mean(axis=1, keepdims=True)
        if head == "gaussian":
            return np.clip(offsets / (np.abs(offsets).mean(axis=1, keepdims=True) + 1e-30), -1, 1)
        assignments = np.maximum(offsets / (offsets.max(axis=1, keepdims=True) + 1e-30), 0) ** 2
        assignments[:, self.foreground_topics < len(self.workspace.state.seed_word_ids)] = 1
        return assignments
