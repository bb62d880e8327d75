"""One call's working copy of the weights, and the division of its batch into chunks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pybplda import _core
from pybplda._data.documents import find_nonempty_rows
from pybplda._model.state import IncrementalState
from pybplda._model.weights import ModelWeights
from pybplda._training.context import TrainingContext
from pybplda._training.seed_words import concentrate_seed_row
from pybplda._utils.arrays import copy_aligned, create_aligned_zeros

# The columns of word_history: a word's documents, and its AdaGrad sums for its row and its weight.
DOCUMENT_COUNT, ROW_SQUARED_GRADIENT, WEIGHT_SQUARED_GRADIENT = range(3)
UNSEEN_WORD_COUNT = 0.01  # the pseudocount of a word that has not occurred yet
CHUNK_FRACTION = 0.1  # a chunk's size, as a fraction of the documents so far
CHUNK_SIZE_RANGE = (32, 1024)  # documents
PROPORTION_SAMPLE_SIZE = 256  # documents that represent a batch in the mean proportions
PROPORTION_RETENTION = 0.3  # the old mean's weight, as a fraction of the earlier documents
CALLS_PER_RESUM = 32  # the column sums are recomputed this often, to bound their rounding error


@dataclass
class CompactChunk:
    """Some documents, with columns only for the words that occur in them."""

    rows: np.ndarray  # in the batch
    word_ids: np.ndarray  # the model's id of each column
    context: TrainingContext  # whose corpus is these documents
    document_counts: np.ndarray  # by column
    new_counts: np.ndarray  # by column; zero if the documents were counted before
    seed_columns: np.ndarray


class IncrementalWorkspace:
    """A copy of ``weights`` as expected counts, with a row for every column of the batch.

    A new word starts with ``initial_count``, spread over the topics with relative ``noise``.
    """

    def __init__(
        self,
        context: TrainingContext,
        weights: ModelWeights,
        state: IncrementalState,
        initial_count: float,
        noise: float,
    ) -> None:
        self.context = context
        self.state = state
        self.rows = find_nonempty_rows(context.corpus)
        n_old, n_words = weights.n_words, context.corpus.n_words
        self.is_after_fit = n_old > 0 and weights.word_history is None
        self.history = np.zeros((n_words, 3), np.float32)
        self.column_sums = np.zeros(len(weights.prior))
        self.other_column_sums = self.column_sums.copy()  # of the words outside the latest chunk
        self._buffers: dict[str, np.ndarray] = {}
        topic_word = create_aligned_zeros(n_words, len(weights.prior))
        if n_old:
            self._copy_counts(weights, topic_word[:n_old])
        self.weights = replace(
            weights,
            topic_word=topic_word,
            column_scale=copy_aligned(weights.column_scale),
            word_weights=np.r_[weights.word_weights, np.ones(n_words - n_old, np.float32)],
            prior=copy_aligned(weights.prior),
            coef=copy_aligned(weights.coef),
            word_history=self.history,
        )
        if n_words > n_old:
            self._initialize_rows(topic_word[n_old:], initial_count, noise, is_first=n_old == 0)
        self.weights.set_column_sums(self.column_sums)

    def iter_chunks(self, *, is_repeat: bool = False) -> Iterator[CompactChunk]:
        """Yield the shuffled batch. Unless ``is_repeat``, each chunk is added to the totals."""
        state, remaining = self.state, self.context.generator.permutation(self.rows)
        while len(remaining):
            target_size = np.clip(CHUNK_FRACTION * state.n_documents, *CHUNK_SIZE_RANGE)
            size = len(remaining) // max(round(len(remaining) / target_size), 1)
            rows, remaining = remaining[:size], remaining[size:]
            chunk = self.compact_columns(self.context.corpus, rows)
            state.n_visits += size
            if is_repeat:
                chunk.new_counts[:] = 0
            else:
                self.history[chunk.word_ids, DOCUMENT_COUNT] += chunk.document_counts
                state.n_documents += size
                state.word_count += float(chunk.new_counts.sum())
            yield chunk

    def iter_repeated_chunks(self, max_epochs: int) -> Iterator[CompactChunk]:
        """Yield extra epochs: ``max_epochs`` times the batch's fraction of all documents so far."""
        for _ in range(int(max_epochs * len(self.rows) / max(self.state.n_documents, 1))):
            yield from self.iter_chunks(is_repeat=True)

    def compact_columns(self, corpus: _core.Source, rows: np.ndarray) -> CompactChunk:
        """Return the given ``rows`` of ``corpus`` as a chunk."""
        counts, entry_ids, offsets = corpus.select_rows(rows).to_arrays(1)
        is_present = np.zeros(self.context.corpus.n_words, bool)
        is_present[entry_ids] = True
        word_ids = np.flatnonzero(is_present)
        columns = np.empty(len(is_present), entry_ids.dtype)
        columns[word_ids] = np.arange(len(word_ids))
        source = _core.wrap_sparse_rows(offsets, columns[entry_ids], counts, len(word_ids))
        compact = source.to_corpus(1)
        log_counts = self.weights.inference.log_counts
        document_counts, word_counts = compact.compute_word_statistics(log_counts, 1)
        seeds = [columns[word] for word in self.state.all_seed_word_ids if is_present[word]]
        context = replace(self.context, corpus=compact)
        return CompactChunk(
            rows, word_ids, context, document_counts, word_counts, np.array(seeds, np.int64)
        )

    def gather_weights(self, chunk: CompactChunk) -> tuple[ModelWeights, np.ndarray]:
        """Return the weights of the chunk's words with its counts added, and their old counts."""
        rows = self.get_buffer("topic_word", len(chunk.word_ids))
        np.take(self.weights.topic_word, chunk.word_ids, axis=0, out=rows, mode="clip")
        old_counts = sum_rows(rows)
        growth = (chunk.new_counts / old_counts).astype(np.float32)
        if growth.any():
            self.column_sums += np.einsum("v,vk->k", growth, rows)
        self.other_column_sums = self.column_sums - scale_rows(rows, 1 + growth)
        self.weights.set_column_sums(self.column_sums)
        word_weights = self.weights.word_weights[chunk.word_ids]
        return replace(self.weights, topic_word=rows, word_weights=word_weights), old_counts

    def scatter_weights(self, chunk: CompactChunk, chunk_weights: ModelWeights) -> None:
        """Write back a result of `gather_weights`."""
        self.weights.topic_word[chunk.word_ids] = chunk_weights.topic_word
        self.weights.word_weights[chunk.word_ids] = chunk_weights.word_weights
        self.weights.set_column_sums(self.column_sums)

    def get_buffer(self, name: str, n_words: int) -> np.ndarray:
        """Return a reused words-by-topics array: allocating costs more than a pass over it."""
        if name not in self._buffers or len(self._buffers[name]) < n_words:
            capacity = n_words + n_words // 4
            self._buffers[name] = create_aligned_zeros(capacity, len(self.column_sums))
        return self._buffers[name][:n_words]

    def finalize_weights(self) -> ModelWeights:
        """Update the mean proportions, and return the weights. Topics keep their indices."""
        means, n_rows = self.weights.mean_proportions, len(self.rows)
        if n_rows:
            sample = self.context.sample_rows(self.rows, PROPORTION_SAMPLE_SIZE)
            batch_means = self.context.infer_proportions(self.weights, sample).mean(axis=0)
            old_weight = PROPORTION_RETENTION * max(self.state.n_documents - n_rows, 0)
            means = means + (batch_means - means) * n_rows / (n_rows + old_weight)
        if not (self.weights.is_finite() and np.isfinite([*means, self.history.max()]).all()):
            raise FloatingPointError("Training diverged. Lower learning_rate or the counts in X.")
        return replace(self.weights, mean_proportions=means)

    def _copy_counts(self, weights: ModelWeights, counts: np.ndarray) -> None:
        """Fill ``counts`` and the history. The probabilities of a `fit` are scaled to counts."""
        state, n_topics, n_old = self.state, weights.n_topics, weights.n_words
        if not self.is_after_fit and state.n_calls % CALLS_PER_RESUM:
            counts[:] = weights.topic_word
            self.column_sums[:n_topics] = 1 / weights.column_scale[:n_topics].astype(np.float64)
        else:
            scales = np.ones_like(weights.column_scale)
            if self.is_after_fit:
                proportions = np.maximum(weights.mean_proportions, 1e-3 / n_topics)
                scales[:n_topics] = weights.column_scale[:n_topics] * proportions * state.word_count
            self.column_sums += _core.interpolate_rows(
                counts, 0, weights.topic_word, scales, self.context.n_threads
            )
        if self.is_after_fit:
            rates = sum_rows(counts) / state.n_documents
            self.history[:n_old, DOCUMENT_COUNT] = state.n_documents * rates / (1 + rates)
        else:
            self.history[:n_old] = weights.word_history

    def _initialize_rows(
        self, rows: np.ndarray, initial_count: float, noise: float, is_first: bool
    ) -> None:
        """Initialize new rows near uniform, with ``noise`` to break symmetry between topics."""
        n_topics, sums, seeds = self.weights.n_topics, self.column_sums, self.state.seed_word_ids
        masses = np.full(len(rows), initial_count, np.float32)
        _core.initialize_rows(rows, n_topics, noise, masses, self.context.draw_seed(), 1)
        if is_first:
            for word_id in set(self.state.all_seed_word_ids):
                concentrate_seed_row(rows[word_id], word_id, initial_count, seeds)
        else:
            rows *= (sums * n_topics / sums.sum()).astype(np.float32)
        self.column_sums += rows.sum(axis=0, dtype=np.float64)


def choose_even_batch_size(n_rows: int, max_size: int) -> int:
    """Return a batch size up to ``max_size`` that divides ``n_rows`` into near-equal batches."""
    return -(-n_rows // -(-n_rows // max_size))


def sum_rows(rows: np.ndarray) -> np.ndarray:
    """Return each row's sum, with a positive floor."""
    return np.maximum(np.einsum("vk->v", rows), np.float32(1e-20))


def scale_rows(rows: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Multiply each row by its factor in place, and return the new column sums."""
    zeros = np.zeros(len(rows), np.float32), np.zeros(rows.shape[1], np.float32)
    return _core.mix_rows(rows, factors.astype(np.float32, copy=False), *zeros, 1)
