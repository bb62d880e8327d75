"""Selection of the number of topics on a holdout set."""

from collections.abc import Callable, Iterable, Iterator, Sized
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pybplda._analysis.imbalance import BalancedScores, compute_balanced_scores
from pybplda._analysis.scoring import score_model
from pybplda._data.documents import Counts, Documents, Texts, to_documents, to_matrix
from pybplda._data.duplicates import DuplicateRule
from pybplda._data.labels import LabelFormat, detect_label_format, find_labeled_rows, to_columns
from pybplda._data.rows import TrainingData, check_labels, normalize_sample_weight
from pybplda._data.splitting import select_holdout
from pybplda._training import TrainingConfig, train_model
from pybplda._training.corpus import build_distinct_features, build_features
from pybplda._training.seed_words import find_seed_word_ids
from pybplda._utils.enums import ModelType, Task
from pybplda._utils.threads import resolve_thread_count
from pybplda._utils.validation import MAX_TOPICS, check_integer, check_number, check_random_state
from pybplda.metrics._prediction import compute_recalls

DEFAULT_CANDIDATES = (5, 10, 20, 50, 100)

# Fits a model on the first data, and returns its score on the second.
type CandidateScorer = Callable[[TrainingConfig, TrainingData, TrainingData], float]


@dataclass(frozen=True)
class SearchResult:
    """The result of `search_n_components`.

    Attributes
    ----------
    scores : dict of int to float
        The held-out ``score`` for each number of topics, in ascending order of that number.
    best : int
        The number with the highest score; the smallest, if several tie.
    """

    scores: dict[int, float]
    best: int


class BalancedScorer:
    """A `CandidateScorer`: balanced accuracy if the classes are imbalanced, or else `score_model`.

    The choice depends only on the split, so it is the same for all candidates.
    """

    def __init__(self) -> None:
        self.balanced_scores: dict[int, BalancedScores | None] = {}  # by number of topics

    def __call__(self, config: TrainingConfig, train: TrainingData, holdout: TrainingData) -> float:
        model = train_model(config, train)
        if model.task == Task.CLASSIFICATION:
            assert model.encoder is not None
            actual = model.encoder.encode_labels(holdout.y)[:, 0].astype(np.int64)
            outputs = model.compute_outputs(holdout.X, config.n_jobs)
            class_scores = compute_recalls(
                actual, outputs.argmax(axis=1), outputs.shape[1], holdout.sample_weight
            )
            balanced = compute_balanced_scores(model, *class_scores)
            self.balanced_scores[model.n_topics] = balanced
            if balanced is not None and balanced.balanced_accuracy is not None:
                return balanced.balanced_accuracy
        return score_model(model, holdout.X, holdout.y, holdout.sample_weight, config.n_jobs)


def search_topic_counts(
    config: TrainingConfig,
    data: TrainingData,
    candidates: Iterable[int] | None,
    validation_fraction: float = 0.2,
    scorer: CandidateScorer | None = None,
) -> SearchResult:
    """Score ``config`` with each of ``candidates`` as ``n_components``, on one split."""
    scorer = scorer or BalancedScorer()
    topic_counts = _check_candidates(candidates, config.seed_words)
    fraction = check_number("validation_fraction", validation_fraction, 1e-6, 0.5)
    config = replace(config, random_state=deepcopy(config.random_state), checkpoint=None)
    documents, labels = to_documents(data.X), None
    if len(documents) == 0:
        raise ValueError("X has no documents.")
    weights = normalize_sample_weight(data.sample_weight, len(documents))
    if config.model_type.is_supervised:
        labels = check_labels(config.model_type, data.y, len(documents))
    elif data.sample_weight is not None:
        raise ValueError(f"{config.model_type} takes no sample_weight.")

    rows = np.flatnonzero(weights)
    splits = _split_rows(config, rows, _group_rows(config, documents, rows), labels, fraction)
    parts = [documents.select_rows(rows) for rows in splits]
    if isinstance(documents, Texts) and data.words is None:
        config, parts = _vectorize_once(config, parts)
    words = list(data.words) if isinstance(data.words, Iterator) else data.words
    train, holdout = (
        TrainingData(X, words=words)
        if labels is None
        else TrainingData(X, labels[rows], weights[rows], words)
        for X, rows in zip(parts, splits, strict=True)
    )
    scores = {
        k: float(scorer(replace(config, n_components=k), train, holdout)) for k in topic_counts
    }
    return SearchResult(scores, max(scores, key=scores.__getitem__))


def _check_candidates(candidates: Iterable[int] | None, seed_words: Any) -> list[int]:
    if candidates is None:
        n_seeded = len(seed_words) if isinstance(seed_words, Sized) else 0
        candidates = [max(n_topics, n_seeded) for n_topics in DEFAULT_CANDIDATES]
    if not np.iterable(candidates):
        raise ValueError(f"candidates must be a list of integers, not {candidates!r}.")
    topic_counts = sorted({check_integer("A candidate", k, 1, MAX_TOPICS) for k in candidates})
    if not topic_counts:
        raise ValueError("candidates is empty.")
    return topic_counts


def _group_rows(config: TrainingConfig, documents: Documents, rows: np.ndarray) -> np.ndarray:
    """Return the group of near-duplicates of each of ``rows``."""
    n_threads = resolve_thread_count(config.n_jobs)
    corpus = build_features(config, documents, None, n_threads)[1].select_rows(rows)
    return DuplicateRule.from_corpus(corpus, n_threads).group_rows(corpus, n_threads)


def _split_rows(
    config: TrainingConfig,
    rows: np.ndarray,
    groups: np.ndarray,
    labels: np.ndarray | None,
    fraction: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return training and holdout rows. Unlabeled rows and one row per class are for training."""
    order = check_random_state(config.random_state).permutation(len(rows))
    labeled, reserved = order, None
    if labels is not None and config.model_type == ModelType.CLASSIFIER:
        labeled = order[find_labeled_rows(labels)[rows[order]]]
        if detect_label_format(labels) == LabelFormat.SINGLE:
            last_by_class = dict(zip(labels[rows[labeled]].tolist(), labeled.tolist(), strict=True))
            reserved = list(last_by_class.values())
    elif labels is not None:
        labeled = order[~np.isnan(to_columns(labels)[rows[order]]).all(axis=1)]
    is_eligible = np.zeros(len(rows), np.int64)  # set in each group's first row
    is_eligible[groups[labeled]] = 1
    n_holdout = max(2, round(fraction * is_eligible.sum()))
    is_eligible[groups[labeled[-2:] if reserved is None else reserved]] = 0
    if is_eligible.sum() < 2:
        raise ValueError("X has too few distinct documents, or labeled ones, to hold out two.")
    is_holdout = np.zeros(len(rows), bool)
    is_holdout[labeled] = select_holdout(order, is_eligible, np.array([0, n_holdout]))[
        groups[labeled]
    ]
    return rows[~is_holdout], rows[is_holdout]


def _vectorize_once(
    config: TrainingConfig, parts: list[Documents]
) -> tuple[TrainingConfig, list[Documents]]:
    """Count the training and holdout texts in the training vocabulary. Seed words become ids."""
    n_threads = resolve_thread_count(config.n_jobs)
    features, train, _ = build_distinct_features(config, parts[0], None, n_threads)
    holdout = features.wrap_documents(parts[1], config.model_type).to_corpus(n_threads)
    if config.seed_words is not None:
        config = replace(config, seed_words=find_seed_word_ids(config.seed_words, features))
    return config, [Counts(to_matrix(corpus, n_threads)) for corpus in (train, holdout)]
