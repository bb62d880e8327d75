"""Generative replay: a mixed batch with the labels of the whole stream, for a shifted batch."""

from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.sparse import csr_array, vstack

from pybplda import _core
from pybplda._data.encoders import CategoricalEncoder, TargetEncoder
from pybplda._data.vocabulary import Vocabulary
from pybplda._model import TopicModel
from pybplda._model.state import StratumCounts
from pybplda._training.incremental import strata, synthesis
from pybplda._training.incremental.encoders import compute_row_weights
from pybplda._training.incremental.workspace import DOCUMENT_COUNT, IncrementalWorkspace
from pybplda._training.targets import Targets

TOPIC_SAMPLE_SIZE = 16_384  # documents from which the counts of uncounted rows are estimated
TOPIC_BLOCK_SIZE = 2048  # of those documents, labeled at once
MAX_REAL_COPIES = 3  # of each row of the batch in a replay
FRACTION_PER_COPY = 1 / 30  # a batch gets a copy for each such fraction of the stream that it holds
MIN_ESTIMATED_STEP_SCALE = 0.3  # of a replay whose strata have only estimated counts


@dataclass
class Replayer:
    """Adds one call's batch to ``counts``, and samples from the result."""

    counts: StratumCounts
    targets: Targets  # of the batch, with sample weights but no class weights
    encoder: TargetEncoder
    vocabulary: Vocabulary | None
    previous: TopicModel | None  # the model before the call

    def count_batch(self, workspace: IncrementalWorkspace, is_shifted: bool) -> None:
        """Count the batch. If it ``is_shifted``, first estimate the counts that are missing."""
        context, state, previous = workspace.context, workspace.state, self.previous
        if is_shifted and previous is not None:
            if state.n_uncounted:
                self._estimate_counts(workspace, previous)
                state.n_uncounted = 0.0
            if self.vocabulary is not None and self.vocabulary.has_bigrams:
                self.counts = strata.impute_bigrams(
                    self.counts, context.corpus, self.vocabulary, previous.n_words
                )
        counts = strata.add_rows(self.counts, context.corpus, self.targets, workspace.weights)
        self.counts = strata.prune_counts(counts, workspace.weights, context.generator)

    def compute_step_scale(self) -> float:
        """Return a scale below one if the batch's strata have mostly estimated counts.

        The model has then learned those strata from real rows, which synthetic ones would blur.
        """
        rows = np.flatnonzero(self.targets.is_labeled)
        indices = strata.assign_strata(self.targets, rows)[1]
        sizes = np.maximum(self.counts.sizes[indices], 1e-30)
        estimated_fraction = float((self.counts.estimated_sizes[indices] / sizes).mean())
        return max((1 - estimated_fraction) ** 2, MIN_ESTIMATED_STEP_SCALE)

    def sample_rows(
        self, workspace: IncrementalWorkspace, n_rows: int
    ) -> tuple[_core.Source, Targets] | None:
        """Return ``n_rows`` in random order, or None if no word has been counted.

        Each stratum's quota is filled with rows of the batch first, and then with synthetic ones.
        """
        counts, weights, context = self.counts, workspace.weights, workspace.context
        sizes, generator = counts.sizes * (np.diff(counts.words.offsets) > 0), context.generator
        if not sizes.any():
            return None
        quotas = np.bincount(synthesis.sample_indices(sizes, n_rows, generator), None, len(sizes))
        rows, row_strata = self._select_real_rows(workspace.rows, quotas, generator)
        n_real = np.bincount(row_strata, None, len(sizes))
        synthetic = np.arange(len(sizes)).repeat(quotas - n_real)
        real = csr_array(
            context.corpus.select_rows(rows).to_arrays(1), (len(rows), weights.n_words)
        )
        documents = synthesis.sample_stratum_documents(counts, synthetic, weights, generator)
        values = synthesis.sample_stratum_targets(counts, synthetic, weights, generator)
        # The quotas already follow the sample weights, so each stratum's mean weight is one.
        real_weights = self.targets.weights[rows].astype(np.float64)
        real_weights *= n_real[row_strata] / np.bincount(row_strata, real_weights)[row_strata]

        order = generator.permutation(n_rows)
        values = np.r_[self.targets.values[rows], values][order]
        row_weights = np.r_[real_weights, np.ones(len(synthetic))][order]
        if isinstance(self.encoder, CategoricalEncoder):
            row_weights = compute_row_weights(self.encoder, values, row_weights)
        corpus = synthesis.to_corpus(vstack([real, documents], "csr")[order])
        return corpus, replace(self.targets, values=values, weights=row_weights.astype(np.float32))

    def _select_real_rows(
        self, rows: np.ndarray, quotas: np.ndarray, generator: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return at most ``quotas`` random labeled ``rows`` of each stratum, and their strata."""
        rows = self.targets.filter_labeled(rows[self.targets.weights[rows] > 0])
        rows, row_strata, _ = strata.assign_strata(self.targets, rows)
        fraction = len(rows) / max(self.counts.sizes.sum(), 1)
        n_copies = int(np.clip(round(fraction / FRACTION_PER_COPY), 1, MAX_REAL_COPIES))
        keys = np.arange(n_copies).repeat(len(rows)) + generator.random(n_copies * len(rows))
        rows, row_strata = np.tile(rows, n_copies), np.tile(row_strata, n_copies)
        order = np.lexsort((keys, row_strata))
        rows, row_strata = rows[order], row_strata[order]
        ranks = np.arange(len(rows)) - np.searchsorted(row_strata, row_strata)
        is_selected = ranks < quotas[row_strata]
        return rows[is_selected], row_strata[is_selected]

    def _estimate_counts(self, workspace: IncrementalWorkspace, previous: TopicModel) -> None:
        """Count documents drawn from the topics, in place of the rows that were never counted."""
        context, state, weights = workspace.context, workspace.state, previous.weights
        documents = synthesis.sample_topic_documents(
            weights,
            TOPIC_SAMPLE_SIZE,
            state.mean_length,
            previous.background_topic,
            workspace.history[: weights.n_words, DOCUMENT_COUNT] > 0,
            context.generator,
        )
        for start in range(0, TOPIC_SAMPLE_SIZE, TOPIC_BLOCK_SIZE):
            corpus = synthesis.to_corpus(documents[start : start + TOPIC_BLOCK_SIZE])
            proportions = weights.native.infer_proportions(corpus, context.n_threads)
            values = synthesis.sample_model_targets(
                weights, proportions, weights.mean_outputs > 0, context.generator
            )
            row_weights = np.full(len(values), state.n_uncounted / TOPIC_SAMPLE_SIZE, np.float32)
            targets = replace(self.targets, values=values, weights=row_weights)
            self.counts = strata.add_rows(self.counts, corpus, targets, weights, is_estimate=True)
