"""Create, update and score the models that the benchmarks share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pybplda
import scipy.sparse as sp
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, f1_score, r2_score

from corpora import Corpus
from harness import N_THREADS, format_number

TOPIC_COUNTS = {"imdb": 20, "20news": 50}  # other corpora use n_components="auto"
COMMON_PARAMETERS: dict[str, Any] = {"random_state": 0, "n_jobs": N_THREADS}
PERPLEXITY_ROWS = 2000  # leading test documents on which perplexity is computed
CLASSIFICATION_CORPORA = ("imdb", "20news", "20news_clean", "mds", "ohsumed", "stackoverflow")
TASKS = [  # (corpus, target field)
    *((name, "label") for name in CLASSIFICATION_CORPORA),
    *((name, "rating") for name in ("imdb", "mds", "scale")),
    ("reuters", "labels"),
]


def create_supervised_model(corpus_name: str, field: str = "label", **parameters: Any) -> Any:
    """Return an unfitted estimator for the target `field`, with the corpus's topic count."""
    estimator = pybplda.BPsLDARegressor if field == "rating" else pybplda.BPsLDAClassifier
    return estimator(TOPIC_COUNTS.get(corpus_name, "auto"), **COMMON_PARAMETERS | parameters)


def create_lda(n_topics: int = 50, **parameters: Any) -> Any:
    return pybplda.BPLDA(n_topics, **COMMON_PARAMETERS | parameters)


def fit_in_batches(
    model: Any,
    X: Any,
    y: Any = None,
    batch_size: int = 1000,
    n_epochs: int = 1,
    transform: Callable[[Any], Any] = lambda X: X,
) -> Any:
    """Call `model.partial_fit` on consecutive batches, each passed through `transform`."""
    needs_classes = is_classifier(model) and not hasattr(model, "classes_")
    options = {"classes": np.unique(y)} if needs_classes else {}
    n_rows = X.shape[0] if sp.issparse(X) else len(X)
    for start in list(range(0, n_rows, batch_size)) * n_epochs:
        batch = slice(start, start + batch_size)
        model.partial_fit(transform(X[batch]), None if y is None else y[batch], **options)
    return model


def score_predictions(field: str, expected: np.ndarray, predicted: np.ndarray) -> float:
    """Return accuracy for the field "label", R² for "rating" and micro-F1 for "labels"."""
    if field == "labels":
        return f1_score(expected, predicted, average="micro")
    return (r2_score if field == "rating" else accuracy_score)(expected, predicted)


def compute_perplexity(topics: np.ndarray, corpus: Corpus) -> float:
    documents = corpus.counts.test[:PERPLEXITY_ROWS]
    return pybplda.metrics.perplexity(topics, documents, n_jobs=N_THREADS)


def format_topic_quality(topics: np.ndarray, corpus: Corpus) -> list[str]:
    """Return the table cells for NPMI, on the training counts, and diversity."""
    npmi = pybplda.metrics.npmi(topics, corpus.counts.train)
    return [format_number(npmi), format_number(pybplda.metrics.diversity(topics), 2)]
