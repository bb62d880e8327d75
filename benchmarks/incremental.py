"""partial_fit against fit, and against scikit-learn's incremental estimators."""

import copy
from functools import partial
from typing import Any

import numpy as np
import pybplda
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import SGDClassifier, SGDRegressor

from corpora import Splits, load_corpus, shuffle_indices
from harness import (
    NOT_MEASURED,
    RunConfig,
    format_number,
    print_header,
    print_row,
    run_sections,
    time_call,
)
from models import (
    COMMON_PARAMETERS,
    compute_perplexity,
    create_lda,
    create_supervised_model,
    fit_in_batches,
    format_topic_quality,
)

TASKS = [
    *((name, "label") for name in ("imdb", "20news", "ohsumed", "stackoverflow")),
    ("mds", "rating"),
]
N_EPOCHS = 3  # of the columns with repeated data


def measure_from_scratch(config: RunConfig) -> None:
    columns = "`fit`", "1 epoch", f"{N_EPOCHS} epochs", "1 epoch, sorted by label"
    peer_columns = "hashed SGD, 1 epoch", f"hashed SGD, {N_EPOCHS} epochs"
    print_header("Accuracy or R², batches of 1,000 texts", "task", *columns, *peer_columns)
    for name, field in TASKS:
        texts, targets = _shuffle_training_rows(config, name, field)
        X, y, order = texts.train, targets.train, np.argsort(targets.train, kind="stable")
        create_model = partial(create_supervised_model, name, field)
        models = [
            create_model().fit(X, y),
            fit_in_batches(create_model(), X, y),
            fit_in_batches(create_model(), X, y, n_epochs=N_EPOCHS),
            fit_in_batches(create_model(), X[order], y[order]),
        ]
        scores = [model.score(texts.test, targets.test) for model in models]
        scores += (
            _score_hashed_sgd(field, texts, targets) if config.include_peers else [NOT_MEASURED] * 2
        )
        print_row(f"{name} {field}", *map(format_number, scores))


def measure_after_fit(config: RunConfig) -> None:
    title = "`fit` on one half, then `partial_fit` on the other in batches of 100"
    print_header(
        title, "task", "first half", "second half, shuffled", "second half, sorted by label"
    )
    for name, field in TASKS:
        (X, test), (y, test_y) = _shuffle_training_rows(config, name, field)
        first, second = np.array_split(np.arange(len(y)), 2)
        second = second[np.isin(y[second], y[first])]
        models = [create_supervised_model(name, field).fit(X[first], y[first])]
        for rows in second, second[np.argsort(y[second], kind="stable")]:
            models.append(fit_in_batches(copy.deepcopy(models[0]), X[rows], y[rows], 100))
        print_row(
            f"{name} {field}", *(format_number(model.score(test, test_y)) for model in models)
        )


def measure_topics(config: RunConfig) -> None:
    print_header(
        "20news, 50 topics, batches of 1,000", "model", "perplexity", "NPMI", "diversity", "s"
    )
    corpus = load_corpus(config, "20news")
    X = corpus.counts.train[shuffle_indices(corpus.counts.train.shape[0])]
    runs = {  # name: (model, epochs)
        "`BPLDA`, 1 epoch": (create_lda(), 1),
        f"`BPLDA`, {N_EPOCHS} epochs": (create_lda(), N_EPOCHS),
        "`PLSA`, 1 epoch": (pybplda.PLSA(50, **COMMON_PARAMETERS), 1),
    }
    if config.include_peers:
        peer = LatentDirichletAllocation(50, total_samples=X.shape[0], random_state=0)
        runs["scikit-learn's online LDA, 1 epoch"] = peer, 1
    for name, (model, n_epochs) in runs.items():
        seconds, _ = time_call(fit_in_batches, model, X, n_epochs=n_epochs)
        perplexity = format_number(compute_perplexity(model.components_, corpus), 0)
        print_row(
            name,
            perplexity,
            *format_topic_quality(model.components_, corpus),
            format_number(seconds, 2),
        )


def measure_latency(config: RunConfig) -> None:
    print_header("One call on imdb texts, after a fit on half of them", "rows", "ms")
    (X, _), (y, _) = _shuffle_training_rows(config, "imdb", "label")
    half = len(y) // 2
    model = create_supervised_model("imdb").fit(X[:half], y[:half])
    for batch_size in (1, 100, config.choose_size(10_000, 150)):
        n_calls = max(min(half // batch_size, 100), 1)
        rows = slice(half, half + n_calls * batch_size)
        seconds, _ = time_call(fit_in_batches, copy.deepcopy(model), X[rows], y[rows], batch_size)
        print_row(f"{batch_size:,}", format_number(1000 * seconds / n_calls, 1))


def _shuffle_training_rows(
    config: RunConfig, name: str, field: str
) -> tuple[Splits[Any], Splits[np.ndarray]]:
    """Return the texts and the targets, with the training rows in random order."""
    corpus = load_corpus(config, name)
    (X, test), (y, test_y) = corpus.get_documents(from_text=True), corpus.get_targets(field)
    order = shuffle_indices(len(y))
    return Splits(X[order], test), Splits(y[order], test_y)


def _score_hashed_sgd(field: str, texts: Splits[Any], targets: Splits[np.ndarray]) -> list[float]:
    """Return the best test score of a few settings, after one epoch and after N_EPOCHS."""
    vectorizer = HashingVectorizer(n_features=2**18, binary=True, alternate_sign=False)
    train, test = map(vectorizer.transform, texts)
    factories = [partial(SGDClassifier, alpha=alpha) for alpha in (1e-5, 1e-4)]
    if field == "rating":
        factories = [partial(SGDRegressor, alpha=1e-5, eta0=rate) for rate in (0.3, 1.0, 3.0)]
    scores = []
    for n_epochs in (1, N_EPOCHS):
        models = (
            fit_in_batches(factory(random_state=0), train, targets.train, n_epochs=n_epochs)
            for factory in factories
        )
        scores.append(max(model.score(test, targets.test) for model in models))
    return scores


if __name__ == "__main__":
    run_sections(__doc__, measure_from_scratch, measure_after_fit, measure_topics, measure_latency)
