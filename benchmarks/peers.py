"""Fit the peers. Converting data to a peer's input format is never timed."""

import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
lazy import tomotopy
lazy import topica

from harness import N_THREADS, NOT_MEASURED, Timed, time_call
from peer_process import PEER_DIRECTORY, RemoteObject, get_peer_python

warnings.filterwarnings("ignore", message="The training result may differ")  # tomotopy's threads

FASTTEXT_BIGRAM_OPTIONS = {"wordNgrams": 2, "epoch": 10, "lr": 0.5, "dim": 20}  # tuned for imdb


@dataclass
class FitResult:
    """One fit of a topic model. `topics` has the columns of the training counts."""

    seconds: float
    topics: np.ndarray
    accuracy: float = NOT_MEASURED
    documents_per_second: float = NOT_MEASURED


def create_linear_pipeline(estimator: Any = None, **tfidf_options: Any) -> Any:
    """Return sublinear TF-IDF followed by `estimator`, by default a linear SVM."""
    vectorizer = TfidfVectorizer(sublinear_tf=True, **tfidf_options)
    return make_pipeline(vectorizer, LinearSVC(C=0.3) if estimator is None else estimator)


def create_fasttext() -> RemoteObject:
    return RemoteObject("fasttext_adapter.Classifier")


def fit_fasttext(path: Path, **options: Any) -> Timed[RemoteObject]:
    return create_fasttext().fit(path, N_THREADS, **options)


def predict_fasttext(model: RemoteObject, pretokenized_texts: list[str]) -> Timed[np.ndarray]:
    """Return the time of one batch prediction, and the labels as strings."""
    model.set_texts(pretokenized_texts)
    return Timed(model.predict_batch().seconds, np.array(model.get_labels().result))


def build_fasttext_command(*arguments: Any) -> list[Any]:
    return [get_peer_python(), "-E", PEER_DIRECTORY / "fasttext_adapter.py", *arguments]


def create_gensim_skip_gram() -> RemoteObject:
    return RemoteObject("gensim_adapter.SkipGram")


def create_gensim_coherence(
    top_words: list[list[str]], token_lists: list[list[str]], measure: str
) -> RemoteObject:
    return RemoteObject("gensim_adapter.Coherence", top_words, token_lists, measure, N_THREADS)


def _to_token_lists(counts: Any) -> list[list[str]]:
    """Return each nonempty row as a list of tokens, which are column indices as strings."""
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    tokens = names[np.repeat(counts.indices, counts.data.astype(int))]
    ends = np.cumsum(np.asarray(counts.sum(axis=1), int).ravel())
    return [row.tolist() for row in np.split(tokens, ends[:-1]) if len(row)]


def _to_labeled_token_lists(counts: Any, labels: np.ndarray) -> tuple[list[list[str]], np.ndarray]:
    return _to_token_lists(counts), labels[np.diff(counts.indptr) > 0]


def _reorder_columns(topics: Any, tokens: Iterable[str], n_words: int) -> np.ndarray:
    """Move each column of `topics` to the index that its token names."""
    reordered = np.zeros((len(topics), n_words))
    reordered[:, [int(token) for token in tokens]] = topics
    return reordered


def get_tomotopy_topics(model: Any, n_words: int) -> np.ndarray:
    topics = [model.get_topic_word_dist(topic) for topic in range(model.k)]
    return _reorder_columns(topics, model.used_vocabs, n_words)


def fit_tomotopy_slda(
    train: Any, y: np.ndarray, test: Any, test_y: np.ndarray, n_topics: int, n_sweeps: int
) -> FitResult:
    """Fit sLDA with one binary response for two classes, else one linear response per class."""
    classes = np.unique(y)
    is_binary = len(classes) == 2
    responses = classes[1:] if is_binary else classes
    model = tomotopy.SLDAModel(k=n_topics, vars="b" if is_binary else "l" * len(classes), seed=0)
    for tokens, label in zip(*_to_labeled_token_lists(train, y), strict=True):
        model.add_doc(tokens, (responses == label).astype(float).tolist())
    fit_seconds, _ = time_call(model.train, n_sweeps, workers=N_THREADS)
    token_lists, expected = _to_labeled_token_lists(test, test_y)
    documents = [model.make_doc(tokens) for tokens in token_lists]
    predict_seconds, _ = time_call(model.infer, documents, workers=N_THREADS)
    scores = np.array([model.estimate(document) for document in documents])
    predicted = classes[(scores[:, 0] > 0.5).astype(int) if is_binary else scores.argmax(axis=1)]
    topics = get_tomotopy_topics(model, train.shape[1])
    accuracy = np.mean(predicted == expected)
    return FitResult(fit_seconds, topics, accuracy, len(documents) / predict_seconds)


def fit_topica_disclda(
    train: Any, y: np.ndarray, test: Any, test_y: np.ndarray, n_topics: int, n_sweeps: int
) -> FitResult:
    """Fit DiscLDA with at least half of the topics class-specific. It has no thread option."""
    n_classes = len(np.unique(y))
    n_per_class = math.ceil(n_topics / 2 / n_classes)
    model = topica.DiscLDA(n_per_class, n_topics - n_per_class * n_classes, iters=n_sweeps)
    token_lists, labels = _to_labeled_token_lists(train, y)
    corpus = topica.Corpus.from_documents(token_lists)
    fit_seconds, _ = time_call(model.fit, corpus, labels.tolist(), progress=False)
    token_lists, expected = _to_labeled_token_lists(test, test_y)
    predict_seconds, predicted = time_call(model.predict, token_lists)
    topics = _reorder_columns(model.topic_word, model.vocabulary, train.shape[1])
    accuracy = np.mean(np.array(predicted) == expected)
    return FitResult(fit_seconds, topics, accuracy, len(token_lists) / predict_seconds)


def create_tomotopy_lda(counts: Any, n_topics: int) -> Any:
    """Return an untrained LDAModel that holds the documents."""
    model = tomotopy.LDAModel(k=n_topics, seed=0)
    for tokens in _to_token_lists(counts):
        model.add_doc(tokens)
    return model


def iter_tomotopy_fits(
    counts: Any, n_topics: int, sweep_counts: Iterable[int]
) -> Iterator[tuple[int, FitResult]]:
    """Yield the state of one LDA run, and its cumulative time, after each of `sweep_counts`."""
    model = create_tomotopy_lda(counts, n_topics)
    seconds = 0.0
    for n_sweeps in sweep_counts:
        seconds += time_call(model.train, n_sweeps - model.global_step, workers=N_THREADS).seconds
        yield n_sweeps, FitResult(seconds, get_tomotopy_topics(model, counts.shape[1]))


def fit_topica_cvb0(counts: Any, n_topics: int, n_sweeps: int) -> FitResult:
    model = topica.LDA(n_topics, sampler="cvb0", num_threads=N_THREADS)
    corpus = topica.Corpus.from_documents(_to_token_lists(counts))
    seconds, _ = time_call(
        model.fit, corpus, iters=n_sweeps, keep_theta_draws=False, progress=False
    )
    return FitResult(seconds, _reorder_columns(model.topic_word, model.vocabulary, counts.shape[1]))
