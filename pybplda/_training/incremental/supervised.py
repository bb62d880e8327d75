"""One more batch of the default supervised model.

`partial_fit` has no initialization phase. Each chunk gets one backpropagation pass and one
label-guided EM update, which keeps the topics interpretable and assigns new words to them.
`LabelShiftDetector` scales each chunk's step; at a scale of zero the chunk only updates the counts.
"""

from dataclasses import replace

import numpy as np

from pybplda._model.state import IncrementalState
from pybplda._model.weights import ModelWeights
from pybplda._training.background import BACKGROUND_PRIOR_FRACTION, has_background_topic
from pybplda._training.backprop import DROPOUT
from pybplda._training.context import TrainingContext
from pybplda._training.hyperparameters import SUPERVISED_PRESET, Hyperparameters
from pybplda._training.incremental.guided_em import GuidedEMUpdater
from pybplda._training.incremental.label_shift import LabelShiftDetector
from pybplda._training.incremental.replay import Replayer
from pybplda._training.incremental.workspace import (
    CHUNK_SIZE_RANGE,
    DOCUMENT_COUNT,
    ROW_SQUARED_GRADIENT,
    UNSEEN_WORD_COUNT,
    WEIGHT_SQUARED_GRADIENT,
    CompactChunk,
    IncrementalWorkspace,
    choose_even_batch_size,
    sum_rows,
)
from pybplda._training.initialization import (
    FINAL_TOTAL_PRIOR,
    IDF_POWER,
    assign_topics,
    compute_idf,
)
from pybplda._training.optimizers import FROZEN, AdaGradState, Objective
from pybplda._training.runner import MinibatchRunner
from pybplda._training.step import TrainingStep
from pybplda._training.targets import Targets

MAX_BATCH_SIZE = 32  # documents
MAX_EXTRA_EPOCHS = 2  # over the first batch; later ones get fewer
INITIAL_NOISE = 0.55  # the relative random perturbation of a new word's row
INITIAL_COEF_SCALE = 2.2  # multiplies the initial coefficients
TYPICAL_IDF = 3.0  # a new word with this IDF starts with weight one
LEARNING_RATE = 0.65  # of the rows of topic_word, at the default learning_rate
WEIGHT_LEARNING_RATE = 0.4  # of the word weights, likewise
# AdaGrad sums, in units of the inverse square of the mean document length.
MIN_SQUARED_GRADIENT = 0.18  # added to each row's sum
FIT_SQUARED_GRADIENTS = (2.0, 10.0)  # assumed from `fit` per document of a word: row, and weight
COEF_LEARNING_RATE = 0.009  # per row and topic
HEAD_RATE_SCALES = {"softmax": 1.0, "sigmoid": 4.0, "gaussian": 0.45}  # multiply that rate
MAX_COEF_STEP = 4.0  # the limit of that rate times the largest label weight
COEF_WARMUP_SAMPLES = 300.0  # trained samples at which the rate reaches half
COEF_DECAY_SAMPLES = 1800.0  # the scale of its inverse-square-root decay
REPLAY_CHUNK_FRACTION = 0.2  # a replayed chunk's size, as a fraction of the documents so far
ADAGRAD_SHIFT_DECAY = 0.1  # multiplies AdaGrad's sums after a run as long as the whole stream


def initialize_supervised_weights(
    context: TrainingContext,
    previous: ModelWeights | None,
    params: Hyperparameters,
    targets: Targets,
    is_published: bool,
) -> tuple[ModelWeights, int | None]:
    """Return weights for ``targets``, and their background topic.

    ``previous`` weights have seen no label; their topics are kept. Groups get equal numbers of
    topics, because one batch does not reliably estimate their sizes.
    """
    n_topics, n_groups, n_seeded = params.n_topics, targets.n_groups, len(params.seed_word_ids)
    inference = params.make_inference_config(targets.head, log_counts=not is_published)
    weights = ModelWeights.create_zeros(inference, 0, n_topics, targets.n_outputs)
    alpha = 1 + FINAL_TOTAL_PRIOR / n_topics if params.alpha is None else params.alpha
    weights.prior[:n_topics] = np.asarray(alpha) - 1
    if previous is not None:
        weights = replace(previous, inference=inference, coef=weights.coef)
    if is_published:
        return weights, None
    n_foreground = n_topics - has_background_topic(n_topics, n_groups, n_seeded)
    assignments = assign_topics(np.ones(n_groups), n_foreground, n_seeded, context.generator) + 1e-3
    offsets = np.zeros((n_groups, n_topics))
    foreground = offsets[:, :n_foreground]
    foreground[:] = assignments / assignments.sum(axis=0) - 1 / n_groups
    foreground -= foreground.mean(axis=1, keepdims=True)  # so that no group is favored
    proportions, means = np.full(n_topics, 1 / n_topics), np.full(n_groups, 1 / (n_groups + 1))
    weights.coef[:, :n_topics] = targets.initialize_coef(offsets, proportions, means)
    weights.coef[:] *= INITIAL_COEF_SCALE / (1 if targets.head == "gaussian" else params.gamma)
    return weights, n_foreground if n_foreground < n_topics else None


class IncrementalSupervisedTrainer:
    """Trains a copy of ``weights`` on the batch in ``context``."""

    def __init__(
        self,
        context: TrainingContext,
        weights: ModelWeights,
        state: IncrementalState,
        params: Hyperparameters,
        targets: Targets,
        background_topic: int | None,
        replayer: Replayer,
    ) -> None:
        self.workspace = workspace = IncrementalWorkspace(
            context, weights, state, UNSEEN_WORD_COUNT, INITIAL_NOISE
        )
        self.state = state
        self.targets = targets
        self.background_topic = background_topic
        self.has_default_prior = params.alpha is None
        self.learning_rate_scale = params.learning_rate / SUPERVISED_PRESET.learning_rate
        self.replayer = replayer
        self.detector = LabelShiftDetector(state)
        self.em = GuidedEMUpdater(workspace, background_topic, self.learning_rate_scale)
        if workspace.is_after_fit:
            per_word = workspace.history[:, [DOCUMENT_COUNT]] * self._squared_gradient_unit
            columns = [ROW_SQUARED_GRADIENT, WEIGHT_SQUARED_GRADIENT]
            workspace.history[:, columns] = per_word * FIT_SQUARED_GRADIENTS

    def train_batch(self) -> ModelWeights:
        """Train on every chunk, replay rows if the labels were shifted, and return the weights."""
        workspace, loss, n_shifted = self.workspace, 0.0, 0
        labeled_rows = self.targets.filter_labeled(workspace.rows)
        for chunk in workspace.iter_chunks():
            self._update_frequency_terms(chunk)
            targets = self.targets.select_rows(chunk.rows)
            step_scale, is_shifted = self.detector.compute_step_scale(targets)
            loss += self._train_chunk(chunk, targets, step_scale)
            n_shifted += is_shifted * int(targets.is_labeled.sum())
        for chunk in workspace.iter_repeated_chunks(MAX_EXTRA_EPOCHS):
            targets = self.targets.select_rows(chunk.rows)
            self._train_chunk(chunk, targets, self.detector.compute_step_scale(targets)[0])
        if len(labeled_rows):
            workspace.context.record_loss(loss / len(labeled_rows))
        self.replayer.count_batch(workspace, is_shifted=n_shifted > 0)
        self._replay_rows(n_shifted)
        return workspace.finalize_weights()

    @property
    def _squared_gradient_unit(self) -> float:
        return 1 / (self.state.mean_length + FINAL_TOTAL_PRIOR) ** 2

    def _train_chunk(self, chunk: CompactChunk, targets: Targets, step_scale: float) -> float:
        """Backpropagate, run the EM update, and return the sum of the supervised losses."""
        weights, old_counts = self.workspace.gather_weights(chunk)
        loss = self._backpropagate_chunk(chunk, weights, targets, old_counts, step_scale)
        repeat_decay = self.state.repeat_decay if targets.is_labeled.any() else 1.0
        self.em.update_topics(chunk, weights, targets, old_counts, step_scale, repeat_decay)
        self.workspace.scatter_weights(chunk, weights)
        return loss

    def _replay_rows(self, n_shifted: int) -> None:
        """Backpropagate on mixed rows, in place of ``n_shifted`` rows whose steps were reduced."""
        workspace, n_documents = self.workspace, self.state.n_documents
        n_rows, step_scale = self.detector.plan_replay(n_shifted, self.targets)
        if n_rows == 0 or (batch := self.replayer.sample_rows(workspace, n_rows)) is None:
            return
        corpus, targets = batch
        step_scale *= self.replayer.compute_step_scale()
        # AdaGrad's sums were accumulated on a stream that lacked the later labels.
        decay = ADAGRAD_SHIFT_DECAY ** (n_shifted / n_documents)
        workspace.history[:, ROW_SQUARED_GRADIENT:] *= decay
        size = int(np.clip(REPLAY_CHUNK_FRACTION * n_documents, *CHUNK_SIZE_RANGE))
        for rows in np.array_split(np.arange(n_rows), -(-n_rows // size)):
            chunk = workspace.compact_columns(corpus, rows)
            chunk.new_counts[:] = 0
            weights, counts = workspace.gather_weights(chunk)
            self._backpropagate_chunk(chunk, weights, targets.select_rows(rows), counts, step_scale)
            workspace.scatter_weights(chunk, weights)

    def _update_frequency_terms(self, chunk: CompactChunk) -> None:
        """Set the weights of new words and the background prior from the frequencies so far."""
        state, weights = self.state, self.workspace.weights
        document_counts = self.workspace.history[chunk.word_ids, DOCUMENT_COUNT]
        idf = compute_idf(document_counts, state.n_documents)
        is_new = document_counts <= chunk.document_counts
        weights.word_weights[chunk.word_ids[is_new]] = (idf[is_new] / TYPICAL_IDF) ** IDF_POWER
        if self.background_topic is not None and self.has_default_prior:
            extra = BACKGROUND_PRIOR_FRACTION * state.mean_length
            weights.prior[self.background_topic] = FINAL_TOTAL_PRIOR / weights.n_topics + extra

    def _backpropagate_chunk(
        self,
        chunk: CompactChunk,
        weights: ModelWeights,
        targets: Targets,
        old_counts: np.ndarray,
        step_scale: float,
    ) -> float:
        """Run AdaGrad with one saved sum per word, divided among its topics like its counts."""
        workspace, history, word_ids = self.workspace, self.workspace.history, chunk.word_ids
        labeled_rows = np.flatnonzero(targets.is_labeled)
        if len(labeled_rows) == 0:
            return 0.0
        self.state.supervised_sample_count += (
            step_scale * self.state.repeat_decay * len(labeled_rows)
        )
        rate_scale = self.learning_rate_scale * step_scale * self.state.repeat_decay
        floor = MIN_SQUARED_GRADIENT * self._squared_gradient_unit
        initial_sums = history[word_ids, ROW_SQUARED_GRADIENT] + floor
        squared_gradients = workspace.get_buffer("squared_gradients", len(word_ids))
        per_count = (initial_sums / (old_counts + chunk.new_counts)).astype(np.float32)
        np.einsum("vk,v->vk", weights.topic_word, per_count, out=squared_gradients)
        squared_gradients[chunk.seed_columns] = FROZEN
        optimizer = AdaGradState(
            workspace.column_sums,
            squared_gradients,
            weight_squared_gradients=history[word_ids, WEIGHT_SQUARED_GRADIENT],
            initial_topic_word=weights.topic_word,
            proximal_weight=0,
            learning_rate=LEARNING_RATE * rate_scale,
            weight_learning_rate=WEIGHT_LEARNING_RATE * rate_scale,
        )
        batch_size = choose_even_batch_size(len(labeled_rows), MAX_BATCH_SIZE)
        coef_rate = self._compute_coef_rate(weights, targets.weights[labeled_rows])
        objective = Objective(
            error_limit=targets.error_limit,
            dropout=DROPOUT,
            coef_learning_rate=coef_rate * batch_size * rate_scale,
        )
        step = TrainingStep(weights, optimizer, objective, batch_size)
        runner = MinibatchRunner(chunk.context, step, targets.to_row_arrays())
        loss = runner.train_rows(labeled_rows)
        squared_gradients[chunk.seed_columns] = 0
        increments = np.maximum(sum_rows(squared_gradients) - initial_sums, 0)
        history[word_ids, ROW_SQUARED_GRADIENT] += increments
        history[word_ids, WEIGHT_SQUARED_GRADIENT] = optimizer.weight_squared_gradients
        return loss

    def _compute_coef_rate(self, weights: ModelWeights, label_weights: np.ndarray) -> float:
        """Return the per-row learning rate of the coefficients, which use stateless SGD."""
        targets, n_samples = self.targets, self.state.supervised_sample_count
        head, gamma = targets.head, weights.inference.gamma
        rate = COEF_LEARNING_RATE * weights.n_topics * HEAD_RATE_SCALES[head]
        rate *= targets.coef_rate_scale
        warmup = n_samples / (n_samples + COEF_WARMUP_SAMPLES)
        rate *= warmup / (1 + n_samples / COEF_DECAY_SAMPLES) ** 0.5
        if head == "softmax":  # otherwise it would learn that the unseen classes never occur
            rate *= (np.count_nonzero(self.state.label_counts[:-1]) / targets.n_outputs) ** 2
        rate = min(rate, MAX_COEF_STEP / max(float(label_weights.max()), 1))
        return rate * (gamma if head == "gaussian" else gamma**-2)
