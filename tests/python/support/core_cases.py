"""Seeded problems for comparing the core with the NumPy reference."""

from dataclasses import asdict

import numpy as np
import pytest
import scipy.sparse as sp

from pybplda import _core
from pybplda._model.weights import InferenceConfig, ModelWeights
from support import reference

# Each step rule's step size, which suits documents whose counts sum to about 30.
STEP_SIZES = {"power": 1.5, "constant": 0.01, "line_search_kl": 1.0, "line_search_l1": 1.0}
STEP_RULES = tuple(STEP_SIZES)
HEADS = ("softmax", "gaussian", "sigmoid")
N_OUTPUTS = 3
EDGE_TOPIC_COUNTS = (1, 17, 100)  # not multiples of any SIMD width
EDGE_LENGTHS = (15, 0, 5000, 1, 15, 40, 1)  # distinct words in each document


def iter_instruction_sets():
    """Models built in the body of a loop over this use each supported set in turn."""
    for name in _core.list_instruction_sets():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYBPLDA_ISA", name)
            assert _core.get_instruction_set() == name
            yield name


def assert_close(actual, expected, tolerance, message=""):
    """Compare with a ``tolerance`` that is relative to the largest entry of ``expected``."""
    scale = max(np.abs(expected).max(), 1e-3)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale, err_msg=message)


class CoreCase:
    """Random documents, targets and weights. Equal arguments give equal cases."""

    def __init__(self, rule, head, n_topics, lengths, n_layers=3, step_size=None, log_counts=False):
        random = np.random.default_rng(n_topics)
        self.n_topics, n_words = n_topics, max(lengths) + 10
        self.counts = np.zeros((len(lengths), n_words))
        for row, length in zip(self.counts, lengths, strict=True):
            values = random.integers(1, 4, length) * min(1, 15 / max(length, 1))
            row[random.choice(n_words, length, replace=False)] = values.astype(np.float32)
        self.targets = _draw_targets(head, len(lengths), random).astype(np.float32)
        self.label_weights = np.ones(len(lengths), np.float32)

        step_size = step_size or STEP_SIZES[rule]
        inference = InferenceConfig(rule, n_layers, step_size, log_counts, head, 1.7)
        self.weights = weights = ModelWeights.create_zeros(inference, n_words, n_topics, N_OUTPUTS)
        weights.topic_word[:, :n_topics] = random.gamma(1, size=(n_words, n_topics)) + 0.05
        weights.word_weights[:] = random.uniform(0.5, 1.5, n_words)
        weights.prior[:n_topics] = random.uniform(1, 3, n_topics) / n_topics
        weights.coef[:, :n_topics] = random.normal(size=(N_OUTPUTS, n_topics))
        self.column_sums = weights.topic_word.sum(axis=0, dtype=np.float64)
        weights.set_column_sums(self.column_sums)

    @property
    def corpus(self):
        matrix = sp.csr_matrix(self.counts)
        source = _core.wrap_sparse_rows(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])
        return source.to_corpus(1)

    def copy_topic_word(self):
        """Return the unnormalized words-by-topics weights as float64, without padding."""
        return self.weights.topic_word[:, : self.n_topics].astype(np.float64)

    def to_reference(self):
        """Return a float64 copy of the current weights, scaled by the core's column sums."""
        weights, n_topics = self.weights, self.n_topics
        arrays = (weights.coef[:, :n_topics], weights.prior[:n_topics], weights.word_weights)
        return reference.Model(
            self.copy_topic_word() * weights.column_scale[:n_topics],
            *(array.astype(np.float64) for array in arrays),
            **asdict(weights.inference),
        )

    def infer_proportions(self):
        return self.weights.native.infer_proportions(self.corpus, 1)

    def create_mirror_descent(self, learning_rate, epsilon, prior):
        squared_gradients = np.zeros_like(self.column_sums)
        return _core.create_mirror_descent_optimizer(
            self.weights.native, self.column_sums, squared_gradients, learning_rate, epsilon, prior
        )

    def create_adagrad(self, proximal_weight, learning_rate, weight_rate, weight_squares=0.0):
        topic_word = self.weights.topic_word
        return _core.create_adagrad_optimizer(
            self.weights.native,
            self.column_sums,
            np.zeros_like(topic_word),
            np.full(len(topic_word), weight_squares, np.float32),
            topic_word.copy(),
            proximal_weight,
            learning_rate,
            weight_rate,
        )

    def create_online_em(self, memory, prior):
        arrays = (np.full(self.weights.n_words, value, np.float32) for value in (memory, prior))
        return _core.create_online_em_optimizer(self.weights.native, self.column_sums, *arrays)

    def make_adam_options(self, learning_rate):
        first_moments, second_moments = np.zeros((2, *self.weights.coef.shape), np.float32)
        return {
            "coef_learning_rate": learning_rate,
            "coef_first_moments": first_moments,
            "coef_second_moments": second_moments,
        }

    def train_epochs(self, optimizer, batch_size, n_epochs=1, n_threads=1, seed=0, **objective):
        """Train on the documents in order, and return each epoch's loss."""
        labels = {"targets": self.targets, "label_weights": self.label_weights}
        trainer = _core.Trainer(
            optimizer, self.corpus, batch_size, n_threads, **labels, **objective
        )
        rows, n_steps = np.arange(len(self.counts)), len(self.list_batches(batch_size))
        return [
            trainer.train_rows(rows, epoch * n_steps, seed + epoch) for epoch in range(n_epochs)
        ]

    def list_batches(self, size):
        return [slice(start, start + size) for start in range(0, len(self.counts), size)]


def _draw_targets(head, n_rows, random):
    if head == "softmax":
        return random.integers(N_OUTPUTS, size=(n_rows, 1))
    if head == "sigmoid":
        return np.eye(N_OUTPUTS)[random.integers(N_OUTPUTS, size=(2, n_rows))].max(axis=0)
    values = random.normal(size=(n_rows, N_OUTPUTS))
    values[::2, 1] = np.nan
    return values
