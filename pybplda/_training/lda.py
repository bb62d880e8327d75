"""The default fit of BP-LDA: online EM, until the likelihood of holdout words stops rising."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import numpy as np

from pybplda._data.documents import CsrArrays
from pybplda._model.likelihood import DocumentCompletionScorer
from pybplda._model.weights import InferenceConfig, ModelWeights
from pybplda._training.averaging import WeightAverager
from pybplda._training.context import TrainingContext
from pybplda._training.holdout import split_holdout
from pybplda._training.hyperparameters import Hyperparameters
from pybplda._training.online_em import OnlineEM, scale_initial_noise
from pybplda._training.optimizers import Objective

# Truncated inference keeps a document from overfitting its own words, and is faster.
TRAINING_INFERENCE = InferenceConfig("power", n_layers=3, step_size=1.5)
STEPS_PER_EPOCH = 36  # on each worker; sets the default batch size
BATCH_SIZE_RANGE = (8, 1024)  # documents
INITIAL_NOISE = 0.15  # the relative random perturbation of each word's uniform row
SMALL_CORPUS_SIZE = 1000  # documents; below it, the noise is increased
TOTAL_ALPHA = 5.0  # the prior on a document's proportions, summed over the topics
TOTAL_BETA = 1.8  # the prior on a word, summed over the topics
RETAINED_BATCHES = 1.1  # the initial weight of a word's old row, in batches of its counts
RETENTION_GROWTH = 0.25  # the fraction of that weight that each stage adds
RETAINED_COUNT = 4.0  # added to that weight, in counts
SEGMENTS_PER_STAGE = 2  # the average is updated after each segment, and validated after each stage
STEPS_PER_STAGE = 200  # a stage is one epoch or, in a large corpus, a part of about this length
AVERAGING_POWER = 2.0  # the nth segment has weight n to this power in the average
MAX_VALIDATION_ROWS = 500
TOLERANCE = 2e-4  # the smallest gain in log likelihood per word that counts as an improvement
N_ITER_NO_CHANGE = 2  # stages without an improvement, after which training stops
MIN_STEPS = 200  # before training may stop
WORD_MASK_RATE = 0.3  # the probability that a word is masked in inference, and scored
# Scoring only masked words predicts best, but blurs the topics. Scoring unmasked words is safe when
# a document has many words per topic, so their weight saturates with that number.
MAX_UNMASKED_LOSS_WEIGHT = 0.9
HALF_SATURATION_WORDS = 0.4  # words per topic at which the weight is half its maximum
SEED_LENGTH_FRACTION = 0.1  # in training, a seed word weighs this fraction of a mean document


def train_lda(context: TrainingContext, params: Hyperparameters, rows: np.ndarray) -> ModelWeights:
    """Train on the resident ``rows``, which all have words, and on the shards."""
    n_rows = context.count_documents(rows)
    trainer = OnlineEMTrainer(context, params, n_rows)
    weights = trainer.averager.weights
    context.add_expected_documents(min(params.max_iter, 10) * n_rows)
    if params.validation_fraction == 0:
        for loss in trainer.iter_stages(rows, params.max_iter):
            context.record_loss(loss)
        return weights

    train_rows, holdout_rows, scorer = _split_rows(context, params, rows)

    def compute_validation_loss() -> list[float]:
        return [scorer.compute_loss(weights) if scorer.n_words else 0.0]

    best_loss, n_no_change, min_steps = np.inf, 0, context.scale_min_steps(MIN_STEPS)
    for loss in trainer.iter_stages(train_rows, params.max_iter):
        (validation_loss,) = context.replay_log.compute_or_replay(compute_validation_loss)
        context.record_loss(loss, validation_loss)
        if validation_loss < best_loss - TOLERANCE:
            best_loss, n_no_change = validation_loss, 0
        else:
            n_no_change += 1
        can_stop = context.n_epochs >= 1 and trainer.em.runner.step.n_steps >= min_steps
        if n_no_change >= N_ITER_NO_CHANGE and can_stop:
            break
    if len(holdout_rows) and scorer.n_words:
        unigram_loss = -(scorer.holdout_word_counts * np.log(trainer.em.word_masses)).sum()
        context.validation_score = float(np.exp(validation_loss))
        context.baseline_score = float(np.exp(unigram_loss / scorer.n_words))
        trainer.train_on_holdout_rows(holdout_rows, train_rows)
    return weights


def create_masking_objective(word_mask_rate: float, mean_length: float, n_topics: int) -> Objective:
    """Return the loss on masked words, and on unmasked ones as far as ``mean_length`` allows."""
    words_per_topic = mean_length / n_topics
    weight = MAX_UNMASKED_LOSS_WEIGHT * words_per_topic / (words_per_topic + HALF_SATURATION_WORDS)
    return Objective(learn_words=True, word_mask_rate=word_mask_rate, unmasked_loss_weight=weight)


def compute_seed_weights(mean_length: float, counts_per_document: np.ndarray) -> np.ndarray:
    """Return the training weights of seed words, given their mean counts where they occur."""
    return np.maximum(SEED_LENGTH_FRACTION * mean_length / counts_per_document, 1)


def _split_rows(
    context: TrainingContext, params: Hyperparameters, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, DocumentCompletionScorer]:
    """Return the training rows, the holdout rows, and a scorer.

    If no rows can be held out, the scorer monitors a sample of the training rows.
    """
    n_validation = params.validation_fraction * context.count_documents(rows)
    train_rows, holdout_rows, validation_rows = split_holdout(
        context, rows, None, n_validation, MAX_VALIDATION_ROWS
    )
    if len(validation_rows) == 0:
        validation_rows = context.sample_rows(rows, MAX_VALIDATION_ROWS)
    matrix = CsrArrays.from_corpus(context.corpus.select_rows(validation_rows), context.n_threads)
    scorer = DocumentCompletionScorer(matrix, context.generator, context.n_threads)
    return train_rows, holdout_rows, scorer


class OnlineEMTrainer:
    """Online EM with a decaying step size, and a running average of the topics."""

    def __init__(self, context: TrainingContext, params: Hyperparameters, n_rows: int) -> None:
        self.context = context
        n_topics = params.n_topics
        inference = params.make_inference_config("none")
        weights = ModelWeights.create_zeros(inference, context.corpus.n_words, n_topics, 0)
        weights.prior[:n_topics] = TOTAL_ALPHA / n_topics if params.alpha is None else params.alpha
        self.beta = TOTAL_BETA / n_topics if params.beta is None else params.beta
        document_counts, word_counts = context.compute_word_statistics(False)
        self.mean_length = word_counts.sum() / n_rows

        rows_per_worker = n_rows / context.shards.worker_count
        default_batch_size = int(np.clip(rows_per_worker / STEPS_PER_EPOCH, *BATCH_SIZE_RANGE))
        batch_size = params.batch_size or default_batch_size
        steps_per_epoch = rows_per_worker / max(batch_size, BATCH_SIZE_RANGE[1])
        self.stages_per_epoch = max(int(steps_per_epoch / STEPS_PER_STAGE), 1)
        self.retained_epochs = RETAINED_BATCHES * batch_size / n_rows / params.learning_rate

        word_weights, seeds = weights.word_weights.copy(), params.all_seed_word_ids
        seed_counts = np.maximum(word_counts[seeds], 1) / np.maximum(document_counts[seeds], 1)
        word_weights[seeds] = compute_seed_weights(self.mean_length, seed_counts)
        self.em = OnlineEM(
            context,
            replace(weights, inference=TRAINING_INFERENCE, word_weights=word_weights),
            document_counts,
            word_counts + n_topics * self.beta,
            noise=scale_initial_noise(INITIAL_NOISE, SMALL_CORPUS_SIZE, n_rows),
            batch_size=batch_size,
            seed_word_ids=params.seed_word_ids,
            objective=create_masking_objective(WORD_MASK_RATE, self.mean_length, n_topics),
        )
        self.averager = WeightAverager(context, weights)
        self.n_segments = 0

    def iter_stages(self, rows: np.ndarray, n_epochs: int) -> Iterator[float]:
        """Train, and yield the loss per word after each stage."""
        segments = self.context.iter_segments(rows, SEGMENTS_PER_STAGE * self.stages_per_epoch)
        for stage in range(1, n_epochs * self.stages_per_epoch + 1):
            results = []
            for segment in islice(segments, SEGMENTS_PER_STAGE):
                with self._schedule_segment():
                    results.append(self.em.runner.train_segment(segment))
            self.context.n_epochs = stage / self.stages_per_epoch
            loss, n_rows = np.sum(results, axis=0)
            yield float(loss / (self.mean_length * n_rows))

    def train_on_holdout_rows(self, holdout_rows: np.ndarray, train_rows: np.ndarray) -> None:
        """Run one more stage on ``holdout_rows``, mixed with four times as many training rows."""
        for _ in range(SEGMENTS_PER_STAGE):
            rows = np.r_[holdout_rows, self.context.sample_rows(train_rows, 4 * len(holdout_rows))]
            with self._schedule_segment():
                self.em.runner.train_rows(self.context.generator.permutation(rows))

    @contextmanager
    def _schedule_segment(self) -> Iterator[None]:
        """Set the step size before a segment, and update the average after it."""
        growth = 1 + RETENTION_GROWTH * self.n_segments / SEGMENTS_PER_STAGE
        self.em.set_rates(self.retained_epochs * growth, RETAINED_COUNT, self.beta)
        yield
        self.n_segments += 1
        self.averager.add_current(self.n_segments**AVERAGING_POWER)
