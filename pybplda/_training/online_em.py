"""Online EM: each batch's expected counts update its words' distributions over the topics."""

from dataclasses import replace

import numpy as np

from pybplda import _core
from pybplda._model.weights import ModelWeights
from pybplda._training.context import TrainingContext
from pybplda._training.optimizers import FROZEN, Objective, OnlineEMState, RowArrays
from pybplda._training.runner import MinibatchRunner
from pybplda._training.seed_words import concentrate_seed_row
from pybplda._training.step import RowSampler, TrainingStep, select_all_rows


class OnlineEM:
    """Initializes ``weights`` randomly, with each word's mass fixed by its part of ``word_counts``.

    ``noise`` is the relative size of the random perturbation of a uniform row.
    """

    def __init__(
        self,
        context: TrainingContext,
        weights: ModelWeights,
        document_counts: np.ndarray,
        word_counts: np.ndarray,
        *,
        noise: float,
        batch_size: int,
        seed_word_ids: list[list[int]] | None = None,
        objective: Objective | None = None,
        row_arrays: RowArrays | None = None,
        row_sampler: RowSampler = select_all_rows,
    ) -> None:
        self.weights = weights
        self.word_counts = word_counts
        self.document_counts = np.maximum(document_counts, 1)
        self.word_masses = (word_counts / word_counts.sum()).astype(np.float32)
        self.column_sums = _core.initialize_rows(
            weights.topic_word,
            weights.n_topics,
            noise,
            self.word_masses,
            context.draw_seed(),
            context.n_threads,
        )
        seed_word_ids = seed_word_ids or []
        self.frozen_word_ids = sorted({word_id for ids in seed_word_ids for word_id in ids})
        for word_id in self.frozen_word_ids:
            row = weights.topic_word[word_id]
            self.column_sums -= row
            concentrate_seed_row(row, word_id, self.word_masses[word_id], seed_word_ids)
            self.column_sums += row
        weights.set_column_sums(self.column_sums)
        self.state = OnlineEMState(self.column_sums, *np.zeros((2, weights.n_words), np.float32))
        objective = replace(objective or Objective(), learn_words=True)
        step = TrainingStep(weights, self.state, objective, batch_size, row_sampler)
        self.runner = MinibatchRunner(context, step, row_arrays or RowArrays())

    def set_rates(self, retained_epochs: float, retained_count: float, pseudocount: float) -> None:
        """Weight a word's old row as ``retained_epochs`` of its counts plus ``retained_count``.

        Over one epoch, each topic gains ``pseudocount`` counts of each word.
        """
        self.state.retained_counts[:] = retained_epochs * self.word_counts + retained_count
        self.state.retained_counts[self.frozen_word_ids] = FROZEN
        self.state.pseudocounts[:] = pseudocount / self.document_counts


def scale_initial_noise(noise: float, small_corpus_size: int, n_rows: int) -> float:
    """Increase ``noise`` for a small corpus, whose data could not separate near-equal topics."""
    return noise * max(small_corpus_size / n_rows, 1) ** 3
