"""The overview section: the model's scores, their baselines, and the most influential topics."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

import numpy as np

from pybplda._analysis.evaluation import PRIMARY_METRICS
from pybplda._analysis.imbalance import BalancedScores, summarize_metrics, summarize_validation
from pybplda._model import TopicModel
from pybplda._model.likelihood import DocumentCompletionScorer
from pybplda._model.topic_words import DISPLAY_RELEVANCE, TopicWords
from pybplda._report.effects import EffectScale, TopicEffects
from pybplda._report.formatting import MAX_WORD_LENGTH, format_percent, format_topic_names
from pybplda._report.summary import CorpusSummary
from pybplda._utils.enums import Task
from pybplda._utils.formatting import make_label_sort_key, truncate_label
from pybplda._utils.sampling import find_top_columns
from pybplda._utils.threads import resolve_thread_count

N_TOP_TOPICS = 10  # rows of a ranking by proportion or by class
N_TOPICS_PER_SIGN = 6  # rows of positive, and of negative, effects over all outputs
MAX_RANKED_TARGETS = 3
N_PREVIEW_WORDS = 9  # of a topic, before those in its name are removed
MIN_HEADLINE_DOCUMENTS = 100  # for a score on unverified documents to replace the validation score


class ScoreSource(StrEnum):
    VALIDATION = "validation"
    HELD_OUT = "held_out"
    UNVERIFIED = "unverified"  # the documents may include training rows


@dataclass
class Score:
    source: ScoreSource
    value: float
    baseline: float
    n_documents: int = 0  # unknown for validation
    balanced: BalancedScores | None = None  # for imbalanced classes; precedes `value`

    def is_worse_than(self, other: Score, task: Task) -> bool:
        """Compare the leading measures. An unknown one is neither better nor worse."""
        own, others = (
            each.value if each.balanced is None else each.balanced.balanced_accuracy
            for each in (self, other)
        )
        if own is None or others is None:
            return False
        return (own > others) == (task == Task.TOPICS)


@dataclass
class RankedTopic:
    topic: int
    name: str
    preview_words: str
    bar_length: float  # from 0 to 1
    value: str
    output_name: str | None = None  # in a ranking by class


@dataclass
class TopicRanking:
    criterion: Literal["positive", "negative", "by-class", "proportion"]  # also a CSS class
    output_name: str | None
    rows: list[RankedTopic]


def list_scores(
    model: TopicModel, summary: CorpusSummary, metrics: dict[str, Any] | None, held_out: bool
) -> list[Score]:
    """Return the finite scores, headline first. Unverified documents can only worsen it."""
    scores, source = [], ScoreSource.HELD_OUT if held_out else ScoreSource.UNVERIFIED
    if model.task == Task.TOPICS:
        scores += _compute_perplexity(model, summary, source)
    elif summary.evaluator is not None and metrics is not None:
        value = metrics[PRIMARY_METRICS[model.task].key]
        n_rows, balanced = summary.evaluator.n_rows, summarize_metrics(model, metrics)
        scores += _make_score(source, value, metrics["baseline"], n_rows, balanced)
    history = model.history
    scores += _make_score(
        ScoreSource.VALIDATION,
        history.validation_score,
        history.baseline_score,
        balanced=summarize_validation(model),
    )
    if len(scores) == 2 and not held_out:
        unverified, validation = scores
        is_worse = unverified.is_worse_than(validation, model.task)
        if not is_worse or unverified.n_documents < MIN_HEADLINE_DOCUMENTS:
            scores.reverse()
    return scores


def _make_score(
    source: ScoreSource,
    value: float | None,
    baseline: float | None,
    n_documents: int = 0,
    balanced: BalancedScores | None = None,
) -> list[Score]:
    """Return one score, or none if ``value`` or ``baseline`` is missing or not finite."""
    if value is None or baseline is None or not (math.isfinite(value) and math.isfinite(baseline)):
        return []
    return [Score(source, value, baseline, n_documents, balanced)]


def _compute_perplexity(
    model: TopicModel, summary: CorpusSummary, source: ScoreSource
) -> list[Score]:
    """Return the sampled documents' perplexity, with that of a unigram model as the baseline."""
    if (counts := summary.count_sample.rows) is None:
        return []
    n_threads = resolve_thread_count(summary.n_jobs)
    scorer = DocumentCompletionScorer(counts, np.random.default_rng(0), n_threads)
    if scorer.n_words == 0:
        return []
    log_probabilities = np.log(TopicWords(model.weights).word_probabilities)
    baseline_loss = -scorer.holdout_word_counts @ log_probabilities / scorer.n_words
    loss = scorer.compute_loss(model.weights)
    return _make_score(source, math.exp(loss), math.exp(baseline_loss), counts.shape[0])


class TopicRanker:
    """Ranks topics by their effects or, for an unsupervised model, by their mean proportions."""

    def __init__(self, model: TopicModel) -> None:
        self._model = model
        self._names = format_topic_names(model)
        self._top_words = model.list_top_words(N_PREVIEW_WORDS, DISPLAY_RELEVANCE)

    def rank_topics(self, effects: TopicEffects | None) -> list[TopicRanking]:
        if effects is None:
            return [self._rank_by_proportion()]
        if effects.scale == EffectScale.ODDS:
            return [self._rank_by_class(effects)]
        return self._rank_by_sign(effects)

    def _rank_by_proportion(self) -> TopicRanking:
        proportions = self._model.weights.mean_proportions
        rows = [
            self._make_row(k, proportions[k] / proportions.max(), format_percent(proportions[k]))
            for k in find_top_columns(proportions[None], N_TOP_TOPICS)[0].tolist()
        ]
        return TopicRanking("proportion", None, rows)

    def _rank_by_class(self, effects: TopicEffects) -> TopicRanking:
        """Return the topics that most increase the odds of each of the most frequent classes."""
        weights, deltas, names = self._model.weights, effects.deltas, effects.output_names
        outputs = find_top_columns(weights.mean_outputs[None], N_TOP_TOPICS)[0].tolist()
        outputs.sort(key=lambda output: make_label_sort_key(names[output]))
        # The largest effect often belongs to a rare topic, so the proportion counts too.
        importances = deltas[outputs] * np.sqrt(weights.mean_proportions)
        top_topics = find_top_columns(importances, N_TOP_TOPICS // len(outputs)).tolist()
        cells = [
            (output, k)
            for output, topics in zip(outputs, top_topics, strict=True)
            for k in topics
            if deltas[output, k] > 0
        ]
        max_delta = max((deltas[cell] for cell in cells), default=1)
        rows = [
            self._make_row(
                k, deltas[output, k] / max_delta, effects.format_effect(output, k), names[output]
            )
            for output, k in cells
        ]
        return TopicRanking("by-class", None, rows)

    def _rank_by_sign(self, effects: TopicEffects) -> list[TopicRanking]:
        """Return a ranking of positive and one of negative effects, for each output displayed."""
        n_outputs, summary_output = len(effects.deltas), self._model.find_summary_output()
        outputs = list(range(min(n_outputs, MAX_RANKED_TARGETS)))
        if summary_output is not None:
            outputs = [summary_output]
        is_binary = effects.scale == EffectScale.POINTS and n_outputs == 2
        rankings = []
        for output in outputs:
            max_magnitude = np.abs(effects.deltas[output]).max() or 1
            for sign in (1, -1):
                deltas = sign * effects.deltas[output]
                topics = find_top_columns(deltas[None], N_TOPICS_PER_SIGN // len(outputs))[0]
                rows = [
                    self._make_row(k, deltas[k] / max_magnitude, effects.format_effect(output, k))
                    for k in topics.tolist()
                    if deltas[k] > 0
                ]
                name = effects.output_names[1 - output if is_binary and sign < 0 else output]
                rankings.append(TopicRanking("positive" if sign > 0 else "negative", name, rows))
        return rankings

    def _make_row(
        self, topic: int, bar_length: float, value: str, output_name: str | None = None
    ) -> RankedTopic:
        name = self._names[topic]
        words = [word for word in self._top_words[topic] if word not in name.split(", ")]
        preview = ", ".join(truncate_label(word, MAX_WORD_LENGTH) for word in words)
        return RankedTopic(topic, name, preview, bar_length, value, output_name)
