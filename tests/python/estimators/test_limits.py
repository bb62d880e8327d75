"""Estimators reject input above the limits of docs/limits.md in bounded time and memory."""

import numpy as np
import pytest
import scipy.sparse as sp
from support.estimators import ESTIMATOR_CLASSES
from support.resources import STATM_PATH, assert_rejected

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor, load
from pybplda.embeddings import GloVe, SkipGram
from pybplda.io import Stream

pytestmark = [
    pytest.mark.skipif(not STATM_PATH.exists(), reason="requires /proc/self/statm"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


TEXTS, LABELS = ["fine moving film", "dull tired film"] * 5, [1, 0] * 5
MAX_TEXT_LENGTH = 100_000_000  # characters


def make_classifier(*arguments):
    return BPsLDAClassifier(*arguments, random_state=0, n_jobs=1)


def make_sparse_counts(n_rows, n_words):
    return sp.eye(n_rows, n_words, format="csr")


@pytest.fixture
def saved_model(tmp_path, monkeypatch):
    """Save a classifier as ``m`` in a temporary working directory."""
    monkeypatch.chdir(tmp_path)
    make_classifier().fit(TEXTS, LABELS).save("m")


@pytest.fixture(scope="module")
def oversized_texts():
    return ["fine", "dull " * (MAX_TEXT_LENGTH // 5) + "a"]


TEXT_OPERATIONS = {
    "fit": lambda X: make_classifier().fit(X, [0, 1]),
    "fit topics": lambda X: BPLDA(n_jobs=1).fit(X),
    "fit stream": lambda X: make_classifier().fit(Stream.of_batches([(X, [0, 1])])),
    "first partial_fit": lambda X: make_classifier().partial_fit(X, [0, 1], classes=[0, 1]),
    "later partial_fit": lambda X: load("m").partial_fit(X, [0, 1]),
    "predict": lambda X: load("m").predict(X),
    "explain": lambda X: load("m").explain(X),
    "report": lambda X: load("m").report("r.html", X, [0, 1]),
    "skip-gram": lambda X: SkipGram(n_jobs=1).fit(X),
    "glove stream": lambda X: GloVe(n_jobs=1).fit(Stream.of_rows(X)),
}


@pytest.mark.parametrize("operation", TEXT_OPERATIONS)
@pytest.mark.usefixtures("saved_model")
def test_an_oversized_text_is_rejected(oversized_texts, operation):
    assert_rejected(lambda: TEXT_OPERATIONS[operation](oversized_texts), "the limit is")


def train_estimator(model, method, X, y):
    if method == "stream":
        return model.fit(Stream.of_batches([(X, y)]))
    if method == "partial_fit" and isinstance(model, BPsLDAClassifier):
        return model.partial_fit(X, y, classes=np.unique(y))
    return getattr(model, method)(X, y)


for_each_training_method = pytest.mark.parametrize("method", ["fit", "partial_fit", "stream"])


@for_each_training_method
@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
@pytest.mark.parametrize(
    ("n_topics", "n_words", "message"),
    [
        (10_001, 2, "10,000"),
        (10_000, 107_375, "weights"),
        (17, 2**26, "weights"),
        (2, 2**26 + 1, "weights"),
    ],
)
def test_too_many_topics_or_words_are_rejected(estimator_class, method, n_topics, n_words, message):
    model = estimator_class(n_topics, n_jobs=1)
    assert_rejected(
        lambda: train_estimator(model, method, make_sparse_counts(2, n_words), [0, 1]), message
    )


@for_each_training_method
@pytest.mark.parametrize(
    ("n_topics", "n_classes", "message"), [(2, 100_001, "100,000"), (10_000, 6711, "coefficients")]
)
def test_too_many_classes_are_rejected(method, n_topics, n_classes, message):
    X, y = np.ones((n_classes, 2)), np.arange(n_classes)
    assert_rejected(lambda: train_estimator(make_classifier(n_topics), method, X, y), message)


@pytest.mark.parametrize("method", ["fit", "stream"])
def test_an_oversized_label_matrix_is_rejected(method):
    X, y = np.ones((40_000, 2)), [[f"c{i}"] for i in range(40_000)]
    assert_rejected(lambda: train_estimator(make_classifier(), method, X, y), "cells")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda: make_classifier().fit([[2e12, 0], [0, 1]], [0, 1]), "count"),
        (lambda: make_classifier().set_params(n_layers=10_001).fit(TEXTS, LABELS), "10,000"),
        (lambda: BPsLDARegressor().fit(TEXTS[:2], [0, 1e301]), "1e"),
        (lambda: PLSA(10_000, n_jobs=1).fit(np.ones((107_375, 2))), "above the limit"),
        (lambda: SkipGram(window=1001).fit(TEXTS), "1,000"),
        (lambda: GloVe(4097).fit(TEXTS), "4,096"),
    ],
    ids=["count", "layers", "target", "plsa", "window", "dimensions"],
)
def test_other_values_above_their_limits_are_rejected(function, message):
    assert_rejected(function, message)
