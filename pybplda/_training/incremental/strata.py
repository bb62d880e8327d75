"""The word counts of each stratum of a stream's labeled rows.

A *stratum* is a class, a label of a label set (the last one is the empty set), or a bin of a
numeric target. Only sums over its rows are kept, as sparse matrices of bounded size.
"""

from dataclasses import replace

import numpy as np
lazy from scipy.sparse import csr_array

from pybplda import _core
from pybplda._data.vocabulary import Vocabulary, pack_terms
from pybplda._model.state import N_BINS, SparseRows, StratumCounts
from pybplda._model.weights import ModelWeights
from pybplda._training.targets import MultilabelTargets, NumericTargets, Targets

# The edges between the N_BINS bins of a target.
BIN_EDGES = (-2.2, -1.5, -0.9, -0.3, 0.3, 0.9, 1.5, 2.2)  # standard deviations from the mean
MIN_ENTRIES_PER_STRATUM = 128  # a lower bound of the size limit
PRUNED_FRACTION = 0.8  # of the size limit, to which a larger matrix is reduced


def to_csr(rows: SparseRows, n_columns: int) -> csr_array:
    """Return a view of ``rows``."""
    return csr_array((rows.values, rows.columns, rows.offsets), (len(rows.offsets) - 1, n_columns))


def from_csr(matrix: csr_array) -> SparseRows:
    """Return the arrays of ``matrix``, sorted: the order of insertion would reveal documents."""
    matrix.sort_indices()
    offsets, columns = (a.astype(np.int32, copy=False) for a in (matrix.indptr, matrix.indices))
    return SparseRows(offsets, columns, matrix.data.astype(np.float32, copy=False))


def create_empty_counts(n_strata: int) -> StratumCounts:
    empty = SparseRows(np.zeros(n_strata + 1, np.int32), np.zeros(0, np.int32), np.zeros(0, "f4"))
    return StratumCounts(empty, empty, *np.zeros((4, n_strata)))


def scale_counts(counts: StratumCounts, factor: float) -> StratumCounts:
    """Multiply the weight of every counted row by ``factor``."""
    if factor == 1:
        return counts
    words, labels = (x._replace(values=x.values * factor) for x in (counts.words, counts.labels))
    sizes, lengths = counts.sizes * factor, counts.lengths * factor
    estimated_sizes = counts.estimated_sizes * factor
    return StratumCounts(words, labels, sizes, lengths, counts.means, estimated_sizes)


def add_rows(
    counts: StratumCounts,
    corpus: _core.Source,
    targets: Targets,
    weights: ModelWeights,
    *,
    is_estimate: bool = False,
) -> StratumCounts:
    """Return ``counts`` plus the labeled rows of ``corpus``, weighted by ``targets.weights``."""
    values, word_ids, offsets = corpus.to_arrays(1)
    lengths, n_strata = np.diff(offsets), len(counts.sizes)
    rows, strata, fractions = assign_strata(
        targets, np.flatnonzero(targets.is_labeled & (lengths > 0))
    )
    if len(rows) == 0:
        return counts
    fractions = fractions * targets.weights[rows]
    sizes = np.bincount(strata, fractions, n_strata)
    if isinstance(targets, NumericTargets):
        sums = np.bincount(strata, fractions * targets.values[rows, strata // N_BINS], n_strata)
        counts = _update_bins(counts, sizes, sums, weights)
    membership = _build_matrix(strata, rows, fractions, n_strata)
    documents = SparseRows(offsets.astype(np.int32), word_ids, np.log1p(values))
    labels = counts.labels
    if isinstance(targets, MultilabelTargets):
        entries = np.divmod(np.flatnonzero(targets.values > 0), targets.n_outputs)
        indicator = _build_matrix(*entries, np.ones(len(entries[0])), len(corpus))
        labels = _add_product(labels, membership, indicator, targets.n_outputs)
    return StratumCounts(
        _add_product(counts.words, membership, documents, corpus.n_words),
        labels,
        counts.sizes + sizes,
        counts.lengths + np.bincount(strata, fractions * lengths[rows], n_strata),
        counts.means,
        counts.estimated_sizes + is_estimate * sizes,
    )


def impute_bigrams(
    counts: StratumCounts, corpus: _core.Source, vocabulary: Vocabulary, first_id: int
) -> StratumCounts:
    """Estimate the earlier counts of the bigrams from ``first_id`` on, which ``corpus`` added.

    With counts of zero they would appear to predict the labels of ``corpus``. The estimate assumes
    that a bigram accounts for the same fraction of its words' occurrences in every stratum. It
    is discounted by the number of earlier batches, since the bigram was too rare in each of them.
    """
    terms = vocabulary.decode_word_ids(np.arange(first_id, len(vocabulary)))
    pairs = {
        i: words for i, term in enumerate(terms, first_id) if len(words := term.split(" ")) == 2
    }
    if not pairs:
        return counts
    packed = pack_terms(word for words in pairs.values() for word in words)
    parts = vocabulary.native.find_terms(*packed).reshape(-1, 2)
    totals = corpus.compute_word_statistics(True, 1)[1]
    bigram_ids, n_words = np.array(list(pairs)), len(vocabulary)
    is_valid = ((parts >= 0) & (totals[parts] > 0)).all(axis=1)
    bigram_ids, parts = bigram_ids[is_valid], parts[is_valid]
    discount = (len(corpus) / max(counts.sizes.sum(), len(corpus))) ** 0.5
    matrix = to_csr(counts.words, n_words)
    first, second = (
        matrix
        @ csr_array(
            (discount * totals[bigram_ids] / totals[ids], (ids, bigram_ids)), (n_words,) * 2
        )
        for ids in parts.T
    )
    imputed = first.minimum(second)
    growth = imputed.sum(axis=1) / np.maximum(matrix.sum(axis=1), 1e-30)
    return replace(counts, words=from_csr(matrix + imputed), lengths=counts.lengths * (1 + growth))


def select_words(counts: StratumCounts, is_kept: np.ndarray) -> StratumCounts:
    """Return the counts of the words that the mask ``is_kept`` selects, renumbered."""
    matrix = to_csr(counts.words, len(is_kept))
    kept = matrix[:, np.flatnonzero(is_kept)]
    fractions = kept.sum(axis=1) / np.maximum(matrix.sum(axis=1), 1e-30)
    return replace(counts, words=from_csr(kept), lengths=counts.lengths * fractions)


def clear_strata(counts: StratumCounts, is_cleared: np.ndarray, n_words: int) -> StratumCounts:
    """Return ``counts`` without the rows of the bins that the mask ``is_cleared`` selects."""
    matrix = to_csr(counts.words, n_words).copy()
    matrix.data[is_cleared.repeat(np.diff(matrix.indptr))] = 0
    matrix.eliminate_zeros()
    arrays = counts.sizes, counts.lengths, counts.means, counts.estimated_sizes
    return StratumCounts(from_csr(matrix), counts.labels, *np.where(is_cleared, 0, arrays))


def prune_counts(
    counts: StratumCounts, weights: ModelWeights, generator: np.random.Generator
) -> StratumCounts:
    """Limit the word counts to the bytes of ``topic_word``, and the label counts likewise."""
    limit = max(weights.topic_word.size // 2, MIN_ENTRIES_PER_STRATUM * len(counts.sizes))
    words = _sample_entries(counts.words, weights.n_words, limit, generator)
    labels = _sample_entries(counts.labels, len(weights.coef), limit, generator)
    return replace(counts, words=words, labels=labels)


def _sample_entries(
    rows: SparseRows, n_columns: int, limit: int, generator: np.random.Generator
) -> SparseRows:
    """Apply priority sampling, which keeps each entry's expected value. Rows get equal priority."""
    if len(rows.values) <= limit:
        return rows
    matrix = to_csr(rows, n_columns).copy()
    totals = matrix.sum(axis=1).repeat(np.diff(rows.offsets))
    priorities = rows.values / np.maximum(totals, 1e-30) / (1 - generator.random(len(totals)))
    rank = len(totals) - int(PRUNED_FRACTION * limit)
    threshold = np.partition(priorities, rank)[rank]
    matrix.data[:] = np.maximum(rows.values, threshold * totals) * (priorities > threshold)
    matrix.eliminate_zeros()
    return from_csr(matrix.copy())


def _build_matrix(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, n_rows: int
) -> SparseRows:
    """Convert coordinates, whose columns ascend within each row, to a CSR matrix."""
    order = rows.argsort(kind="stable")
    offsets = rows[order].searchsorted(np.arange(n_rows + 1)).astype(np.int32)
    return SparseRows(offsets, columns[order].astype(np.int32), values[order].astype(np.float32))


def _add_product(
    base: SparseRows, left: SparseRows, right: SparseRows, n_columns: int
) -> SparseRows:
    """Return ``base + left @ right``, where ``right`` has ``n_columns``."""
    return SparseRows(*_core.add_sparse_product(base, left, right, n_columns))


def assign_strata(targets: Targets, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows, strata and fractions of the entries of a sparse membership matrix."""
    if isinstance(targets, NumericTargets):
        indices, outputs = np.nonzero(~np.isnan(targets.values[rows]))
        bins = np.digitize(targets.values[rows[indices], outputs], BIN_EDGES)
        return rows[indices], outputs * N_BINS + bins, 1 / np.bincount(indices)[indices]
    indices, strata, fractions = targets.compute_membership(rows)
    if not isinstance(targets, MultilabelTargets):
        return rows, strata, fractions
    empty = np.delete(rows, indices)  # label sets without a label
    last = np.full(len(empty), targets.n_outputs)
    return np.r_[rows[indices], empty], np.r_[strata, last], np.r_[fractions, np.ones(len(empty))]


def standardize_means(counts: StratumCounts, weights: ModelWeights) -> np.ndarray:
    """Return the mean target of each bin, in the current units of the model's outputs."""
    scales = np.where(weights.output_scales > 0, weights.output_scales, 1).repeat(N_BINS)
    means = (counts.means - weights.output_offsets.repeat(N_BINS)) / scales
    return np.where(counts.sizes > 0, means, 0)


def _update_bins(
    counts: StratumCounts, new_sizes: np.ndarray, new_sums: np.ndarray, weights: ModelWeights
) -> StratumCounts:
    """Move each bin to where its mean now belongs, and add a batch's targets to the means.

    The edges follow the target's mean and scale, so bins merge as a sorted stream widens its range.
    """
    n_strata, means = len(counts.sizes), standardize_means(counts, weights)
    sources = np.flatnonzero(counts.sizes)
    destinations = sources - sources % N_BINS + np.digitize(means[sources], BIN_EDGES)
    sizes, lengths, estimated_sizes, sums = (
        np.bincount(destinations, array[sources], n_strata).astype(np.float64)
        for array in (counts.sizes, counts.lengths, counts.estimated_sizes, counts.sizes * means)
    )
    words = counts.words
    if (sources != destinations).any():
        moves = _build_matrix(destinations, sources, np.ones(len(sources)), n_strata)
        n_columns = 1 + int(words.columns.max(initial=0))
        words = _add_product(create_empty_counts(n_strata).words, moves, words, n_columns)
    means = (sums + new_sums) / np.maximum(sizes + new_sizes, 1e-300)
    means = means * weights.output_scales.repeat(N_BINS) + weights.output_offsets.repeat(N_BINS)
    return StratumCounts(words, counts.labels, sizes, lengths, means, estimated_sizes)
