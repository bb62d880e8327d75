"""How breadth.py fits, evaluates, saves and loads each model, pybplda's and the peers'."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pybplda
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import Ridge, SGDClassifier
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline

import peers
from breadth_data import Workload, create_vectorizer, load_pickle, save_pickle
from breadth_process import Job, Operation
from harness import N_THREADS, time_call
from models import COMMON_PARAMETERS, create_lda, fit_in_batches
from peer_process import RemoteObject

TOMOTOPY_SWEEPS = 100
WORD_VECTOR_EPOCHS = 2
PEER_SUBSET_WORDS = 50_000  # tokens on which a peer is refitted if its full fit timed out

type JobFactory = Callable[[Workload], Job]
type OperationFactory = Callable[[Workload, Any], Operation]  # takes a fitted model too


def _save_model(model: Any, path: Path) -> Any:
    return model.save(path)


def _prepare_pybplda_load(path: Path) -> Operation:
    return lambda: pybplda.load(path).set_params(n_jobs=N_THREADS)


@dataclass(frozen=True)
class ModelSpec:
    """Each `prepare_*` does the untimed part of an operation, and returns the timed part."""

    name: str
    prepare_fit: Callable[[Workload], Operation]
    evaluate: Callable[[Workload, Any], str]
    save: Callable[[Any, Path], Any] = _save_model
    prepare_load: Callable[[Path], Operation] = _prepare_pybplda_load
    is_peer: bool = False

    def create_fit_job(self, data: Workload) -> Job:
        def save_and_evaluate(model: Any) -> str:
            data.ensure_file(self.name, partial(self.save, model))
            return self.evaluate(data, model)

        return Job(self.prepare_fit(data), save_and_evaluate)

    def ensure_model_file(self, data: Workload, allow_subset: bool = True) -> tuple[Path, str]:
        """Return a saved model, and a note if it is a peer that was fitted on a subset."""
        note, n_rows = "", max(PEER_SUBSET_WORDS // data.shape.length, 4)
        is_missing = not (data.directory / self.name).exists()
        if self.is_peer and is_missing and allow_subset and n_rows < len(data.texts):
            data, note = data.select_first_rows(n_rows), f"fitted on {n_rows:,} documents"

        def fit_and_save(path: Path) -> None:
            self.save(time_call(self.prepare_fit(data)).result, path)

        return data.ensure_file(self.name, fit_and_save), note

    def load_model(self, path: Path) -> Any:
        return time_call(self.prepare_load(path)).result

    def bind_operation(self, prepare_operation: OperationFactory) -> JobFactory:
        """Return a factory of jobs that apply an operation to the fitted model."""

        def create_job(data: Workload) -> Job:
            path, note = self.ensure_model_file(data)
            return Job(prepare_operation(data, self.load_model(path)), note=note)

        return create_job

    def create_save_job(self, data: Workload) -> Job:
        path, _ = self.ensure_model_file(data, allow_subset=False)
        operation = partial(self.save, self.load_model(path), data.directory / "saved")
        return Job(operation, note=_format_file_size(path))

    def create_load_job(self, data: Workload) -> Job:
        path, _ = self.ensure_model_file(data, allow_subset=False)
        return Job(self.prepare_load(path), note=_format_file_size(path))


def _format_file_size(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:,.1f} MB"


def _evaluate_classifier(data: Workload, model: Any) -> str:
    if isinstance(model, RemoteObject):
        _, predicted = peers.predict_fasttext(model, data.pretokenize_texts(data.test_texts))
    else:
        predicted = model.predict(data.test_texts)
    return f"accuracy {np.mean(predicted.astype(int) == data.test_labels):.3f}"


def _add_noise(labels: np.ndarray) -> np.ndarray:
    """Turn class indices into regression targets."""
    return labels + np.random.default_rng(0).normal(0, 0.2, len(labels))


def _evaluate_regressor(data: Workload, model: Any) -> str:
    return f"R² {r2_score(_add_noise(data.test_labels), model.predict(data.test_texts)):.3f}"


def _evaluate_topics(data: Workload, model: Any) -> str:
    _, test = data.load_counts()
    is_tomotopy = hasattr(model, "used_vocabs")
    topics = peers.get_tomotopy_topics(model, test.shape[1]) if is_tomotopy else model.components_
    return f"perplexity {pybplda.metrics.perplexity(topics, test, n_jobs=N_THREADS):,.0f}"


def _evaluate_word_vectors(data: Workload, model: Any) -> str:
    """Classify each document's mean word vector by the nearest class centroid."""
    n_rows = len(data.test_texts)
    train, test = (
        time_call(model.transform, data.pretokenize_texts(texts)).result
        for texts in (data.texts[:n_rows], data.test_texts)
    )
    classes = np.unique(labels := data.labels[:n_rows])
    centroids = np.array([train[labels == label].mean(axis=0) for label in classes])
    nearest = np.linalg.norm(test[:, None] - centroids, axis=2).argmin(axis=1)
    return f"centroid accuracy {np.mean(classes[nearest] == data.test_labels):.3f}"


def _create_supervised(
    data: Workload, class_name: str = "BPsLDAClassifier", **parameters: Any
) -> Any:
    """Use the default vectorizer, unless the shape has more words than that would keep."""
    if data.shape.n_words > pybplda.TextVectorizer().max_features:
        parameters["vectorizer"] = create_vectorizer()
    return getattr(pybplda, class_name)(data.shape.n_topics, **COMMON_PARAMETERS, **parameters)


def _prepare_classifier(data: Workload, **parameters: Any) -> Operation:
    return partial(_create_supervised(data, **parameters).fit, data.texts, data.labels)


def _prepare_streamed_classifier(data: Workload) -> Operation:
    stream = pybplda.io.Stream(data.ensure_table(), text="text", target="label")
    return partial(_create_supervised(data).fit, stream)


def _prepare_topic_model(class_name: str, data: Workload) -> Operation:
    model = getattr(pybplda, class_name)(data.shape.n_topics, **COMMON_PARAMETERS)
    return partial(model.fit, data.load_counts()[0])


def _choose_min_count(data: Workload) -> int:
    return 5 if data.shape.corpus else 1


def _prepare_word_vectors(class_name: str, data: Workload) -> Operation:
    parameters = {"min_count": _choose_min_count(data), "max_iter": WORD_VECTOR_EPOCHS}
    model = getattr(pybplda.embeddings, class_name)(**parameters, **COMMON_PARAMETERS)
    return partial(model.fit, data.texts)


def _prepare_gensim_skip_gram(data: Workload) -> Operation:
    options = {
        "min_count": _choose_min_count(data),
        "epochs": WORD_VECTOR_EPOCHS,
        "workers": N_THREADS,
    }
    return partial(peers.create_gensim_skip_gram().fit, data.ensure_token_file(), **options)


def _fit_hashed_sgd(data: Workload) -> Any:
    vectorizer = HashingVectorizer(n_features=2**16, binary=True, alternate_sign=False)
    model = SGDClassifier(alpha=1e-5, **COMMON_PARAMETERS)
    fit_in_batches(model, data.texts, data.labels, transform=vectorizer.transform)
    return make_pipeline(vectorizer, model)


def _prepare_tomotopy(data: Workload) -> Operation:
    model = peers.create_tomotopy_lda(data.load_counts()[0], data.shape.n_topics)

    def train_model() -> Any:
        model.train(TOMOTOPY_SWEEPS, workers=N_THREADS)
        return model

    return train_model


def _prepare_online_lda(data: Workload) -> Operation:
    model = LatentDirichletAllocation(
        data.shape.n_topics, total_samples=len(data.texts), random_state=0
    )
    return partial(fit_in_batches, model, data.load_counts()[0])


CLASSIFIER = ModelSpec("classifier", _prepare_classifier, _evaluate_classifier)
PUBLISHED_CLASSIFIER = ModelSpec(
    "published", partial(_prepare_classifier, preset="published"), _evaluate_classifier
)
STREAMED_CLASSIFIER = ModelSpec("streamed", _prepare_streamed_classifier, _evaluate_classifier)
INCREMENTAL_CLASSIFIER = ModelSpec(
    "incremental",
    lambda data: partial(fit_in_batches, _create_supervised(data), data.texts, data.labels),
    _evaluate_classifier,
)
REGRESSOR = ModelSpec(
    "regressor",
    lambda data: partial(
        _create_supervised(data, "BPsLDARegressor").fit, data.texts, _add_noise(data.labels)
    ),
    _evaluate_regressor,
)
LDA, PLSA = (
    ModelSpec(name, partial(_prepare_topic_model, name), _evaluate_topics)
    for name in ("BPLDA", "PLSA")
)
INCREMENTAL_LDA = ModelSpec(
    "incremental BPLDA",
    lambda data: partial(fit_in_batches, create_lda(data.shape.n_topics), data.load_counts()[0]),
    _evaluate_topics,
)
SKIP_GRAM, GLOVE = (
    ModelSpec(name, partial(_prepare_word_vectors, name), _evaluate_word_vectors)
    for name in ("SkipGram", "GloVe")
)

_specify_sklearn_peer = partial(
    ModelSpec, save=save_pickle, prepare_load=lambda path: partial(load_pickle, path), is_peer=True
)
LINEAR_SVC = _specify_sklearn_peer(
    "TF-IDF + LinearSVC",
    lambda data: partial(peers.create_linear_pipeline().fit, data.texts, data.labels),
    _evaluate_classifier,
)
RIDGE = _specify_sklearn_peer(
    "TF-IDF + Ridge",
    lambda data: partial(
        peers.create_linear_pipeline(Ridge()).fit, data.texts, _add_noise(data.labels)
    ),
    _evaluate_regressor,
)
HASHED_SGD = _specify_sklearn_peer(
    "hashed SGD", lambda data: partial(_fit_hashed_sgd, data), _evaluate_classifier
)
ONLINE_LDA = _specify_sklearn_peer(
    "scikit-learn's online LDA", _prepare_online_lda, _evaluate_topics
)
TOMOTOPY = ModelSpec(
    f"tomotopy, {TOMOTOPY_SWEEPS} sweeps",
    _prepare_tomotopy,
    _evaluate_topics,
    save=lambda model, path: path.touch(),  # no feature loads it
    is_peer=True,
)
FASTTEXT = ModelSpec(
    "fastText",
    lambda data: partial(peers.create_fasttext().fit, data.ensure_fasttext_file(), N_THREADS),
    _evaluate_classifier,
    prepare_load=lambda path: partial(peers.create_fasttext().load, path),
    is_peer=True,
)
GENSIM_SKIP_GRAM = ModelSpec(
    "gensim's skip-gram",
    _prepare_gensim_skip_gram,
    _evaluate_word_vectors,
    prepare_load=lambda path: partial(peers.create_gensim_skip_gram().load, path),
    is_peer=True,
)
