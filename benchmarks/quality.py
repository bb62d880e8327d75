"""Scores of the supervised defaults, as the mean of three seeds, against linear models."""

import warnings
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from corpora import Splits, load_corpus, shuffle_indices
from harness import (
    N_THREADS,
    NOT_MEASURED,
    RunConfig,
    format_number,
    print_header,
    print_row,
    run_sections,
)
from models import CLASSIFICATION_CORPORA, TASKS, create_supervised_model, score_predictions

# Inverse regularization strengths (C, or 1 / alpha) from which each peer gets its best test score.
UNIGRAM_C_VALUES = (0.1, 0.3, 1.0)
SPARSE_C_VALUES = (0.3, 1.0, 3.0)  # with bigrams, or with few rows
LOGISTIC_C_VALUES = (3.0, 10.0, 30.0, 100.0)
N_CALIBRATION_BINS = 15  # of equal width, over the top class's probability


def measure_tasks(config: RunConfig) -> None:
    def score_task(name: str, field: str) -> list[float]:
        corpus = load_corpus(config, name)
        targets, scores = corpus.get_targets(field), []
        for from_text in (False, True):
            peer_score = NOT_MEASURED
            if config.include_peers and from_text:
                features = _compute_bigram_tfidf(config, name)
                peer_score = _score_linear_peer(field, features, targets, SPARSE_C_VALUES)
            elif config.include_peers:
                features = _compute_tfidf(*corpus.counts)
                peer_score = _score_linear_peer(field, features, targets, UNIGRAM_C_VALUES)
            test = corpus.get_documents(from_text).test
            predictions = (
                model.predict(test) for model in _fit_models(config, name, field, from_text)
            )
            scores += [
                peer_score,
                np.mean(
                    [score_predictions(field, targets.test, predicted) for predicted in predictions]
                ),
            ]
        return scores

    columns = "linear, counts", "pybplda, counts", "linear, bigrams", "pybplda, text"
    print_header("Accuracy, R² for ratings, micro-F1 for reuters", "task", *columns)
    _print_task_rows(score_task)


def measure_few_rows(config: RunConfig) -> None:
    """Each seed samples its own rows. The standard vocabulary comes from all training rows."""
    row_counts = config.choose_size((200, 1000), (200,))

    def score_task(name: str, field: str) -> list[float]:
        scores = [
            [_score_sample(config, name, field, n_rows, seed) for n_rows in row_counts]
            for seed in _list_seeds(config)
        ]
        return np.mean(scores, axis=0).ravel().tolist()

    columns = (f"{n:,}: {model}" for n in row_counts for model in ("linear", "counts", "text"))
    print_header("With few training rows", "task", *columns)
    _print_task_rows(score_task)


def measure_calibration(config: RunConfig) -> None:
    columns = (f"{model}: {x}" for model in ("logistic", "counts", "text") for x in ("loss", "ECE"))
    print_header("Log loss and expected calibration error", "corpus", *columns)
    for name in CLASSIFICATION_CORPORA:
        corpus = load_corpus(config, name)
        y, expected = corpus.get_targets()
        errors = [NOT_MEASURED, NOT_MEASURED]
        if config.include_peers:
            train, test = _compute_tfidf(*corpus.counts)
            peer = LogisticRegression(max_iter=300, warm_start=True)
            fits = (peer.set_params(C=c).fit(train, y) for c in LOGISTIC_C_VALUES)
            with threadpool_limits(1):  # L-BFGS is slower with a threaded BLAS
                errors = list(min(_score_probabilities(model, test, expected) for model in fits))
        for from_text in (False, True):
            test, models = (
                corpus.get_documents(from_text).test,
                _fit_models(config, name, "label", from_text),
            )
            errors.extend(
                np.mean([_score_probabilities(model, test, expected) for model in models], axis=0)
            )
        print_row(name, *map(format_number, errors))


def measure_unlabeled_rows(config: RunConfig) -> None:
    print_header("imdb with 2% of its labels", "input", "labeled rows alone", "with unlabeled rows")
    corpus = load_corpus(config, "imdb")
    y, expected = corpus.get_targets()
    for from_text in (False, True):
        train, test = corpus.get_documents(from_text)
        scores = []
        for seed in _list_seeds(config):
            rows = shuffle_indices(len(y), seed)[: config.choose_size(len(y) // 50, 40)]
            masked_y = np.full(len(y), None, object)
            masked_y[rows] = y[rows]
            model = create_supervised_model("imdb", random_state=seed)
            datasets = (train[rows], y[rows]), (train, masked_y)
            scores.append([model.fit(*data).score(test, expected) for data in datasets])
        print_row("text" if from_text else "counts", *map(format_number, np.mean(scores, axis=0)))


def _print_task_rows(score_task: Callable[[str, str], list[float]]) -> None:
    """Print the scores of each task, then their means."""
    scores = []
    for name, field in TASKS:
        scores.append(score_task(name, field))
        print_row(f"{name} {field}", *map(format_number, scores[-1]))
    print_row("mean", *map(format_number, np.mean(scores, axis=0)))


def _list_seeds(config: RunConfig) -> range:
    return range(config.choose_size(3, 1))


@cache
def _fit_models(config: RunConfig, name: str, field: str, from_text: bool) -> list[Any]:
    """Return one fitted model per seed."""
    corpus = load_corpus(config, name)
    X, y = corpus.get_documents(from_text).train, corpus.get_targets(field).train
    return [
        create_supervised_model(name, field, random_state=seed).fit(X, y)
        for seed in _list_seeds(config)
    ]


def _score_sample(config: RunConfig, name: str, field: str, n_rows: int, seed: int) -> list[float]:
    """Score the linear peer, pybplda on counts and pybplda on text, fitted on `n_rows` rows."""
    corpus = load_corpus(config, name)
    y, expected = corpus.get_targets(field)
    rows = shuffle_indices(len(y), seed)[:n_rows]
    scores = [NOT_MEASURED]
    if config.include_peers:
        features = _compute_tfidf(corpus.counts.train[rows], corpus.counts.test)
        scores = [_score_linear_peer(field, features, Splits(y[rows], expected), SPARSE_C_VALUES)]
    for train, test in map(corpus.get_documents, (False, True)):
        model = create_supervised_model(name, field, random_state=seed).fit(train[rows], y[rows])
        scores.append(score_predictions(field, expected, model.predict(test)))
    return scores


def _compute_tfidf(train: Any, test: Any) -> Splits[Any]:
    transformer = TfidfTransformer(sublinear_tf=True)
    return Splits(transformer.fit_transform(train), transformer.transform(test))


@cache
def _compute_bigram_tfidf(config: RunConfig, name: str) -> Splits[Any]:
    train, test = load_corpus(config, name).texts
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return Splits(vectorizer.fit_transform(train), vectorizer.transform(test))


def _score_linear_peer(
    field: str, features: Splits[Any], targets: Splits[np.ndarray], c_values: Iterable[float]
) -> float:
    """Return the best test score over `c_values`, a selection that slightly favors the peer."""

    def score_model(c: float) -> float:
        model = Ridge(1 / c) if field == "rating" else LinearSVC(C=c, random_state=0)
        if field == "labels":
            model = OneVsRestClassifier(model)
        model.fit(features.train, targets.train)
        return score_predictions(field, targets.test, model.predict(features.test))

    return max(Parallel(N_THREADS, prefer="threads")(map(delayed(score_model), c_values)))


def _score_probabilities(model: Any, test: Any, expected: np.ndarray) -> tuple[float, float]:
    """Return the log loss and the expected calibration error of the top class."""
    is_known = np.isin(expected, model.classes_)
    probabilities, expected = model.predict_proba(test)[is_known], expected[is_known]
    confidence = probabilities.max(axis=1)
    residuals = confidence - (model.classes_[probabilities.argmax(axis=1)] == expected)
    bins = np.minimum(N_CALIBRATION_BINS * confidence, N_CALIBRATION_BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, residuals)).sum() / len(expected)
    return log_loss(expected, probabilities, labels=model.classes_), error


if __name__ == "__main__":
    warnings.filterwarnings("ignore", message="Label .* is present in all training examples")
    run_sections(
        __doc__, measure_tasks, measure_few_rows, measure_calibration, measure_unlabeled_rows
    )
