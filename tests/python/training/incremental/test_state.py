"""The state that `partial_fit` keeps between calls: persistence, atomicity and reset."""

import copy
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.exceptions import NotFittedError
from support.incremental import (
    add_filler_words,
    fit_in_batches,
    get_model_state,
    rename_words,
    train_with_method,
)

from pybplda import BPLDA, BPsLDAClassifier, load
from pybplda._model import to_topic_model
from pybplda._training.incremental.workspace import IncrementalWorkspace

MODEL_PATHS = sorted((Path(__file__).parents[2] / "models").glob("*.bplda"))


@pytest.mark.parametrize(("first_method", "seed"), [("fit", None), ("partial_fit", 0)])
def test_saving_or_pickling_between_calls_changes_nothing(
    make_model, corpus, tmp_path, first_method, seed
):
    texts, y = add_filler_words(corpus), corpus.labels
    model = make_model(random_state=seed)
    train_with_method(model, first_method, texts[:120], y[:120])
    saved, pickled = copy.deepcopy(model), copy.deepcopy(model)
    for X, labels in [(texts[120:121], y[120:121]), (rename_words(texts), y), (texts, y)]:
        saved.save(tmp_path / "model")
        saved, pickled = load(tmp_path / "model"), pickle.loads(pickle.dumps(pickled))
        for estimator in (model, saved, pickled):
            fit_in_batches(estimator, X, labels, 150)
        assert get_model_state(saved) == get_model_state(pickled) == get_model_state(model)


def test_the_thread_count_does_not_change_the_model(make_model, make_corpus):
    data = make_corpus(600, n_own=200, length=150)
    models = [
        fit_in_batches(make_model(n_jobs=n_jobs), data.texts, data.labels, 300)
        for n_jobs in (1, 2, 7)
    ]
    assert get_model_state(models[0]) == get_model_state(models[1]) == get_model_state(models[2])


def test_column_scales_normalize_the_topics_after_many_calls(make_model, corpus):
    weights = to_topic_model(fit_in_batches(make_model(), corpus.texts, corpus.labels, 5)).weights
    sums = weights.topic_word.sum(axis=0, dtype=np.float64) * weights.column_scale
    np.testing.assert_allclose(sums[:6], 1, rtol=1e-4)


def test_a_failed_or_interrupted_call_changes_nothing(make_model, corpus, monkeypatch):
    X, y = corpus.texts, corpus.labels
    model, control = (fit_in_batches(make_model(), X, y) for _ in range(2))
    before = get_model_state(model)

    def raise_interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(IncrementalWorkspace, "finalize_weights", raise_interrupt)
        with pytest.raises(KeyboardInterrupt):
            fit_in_batches(model, rename_words(X), y)
    with pytest.raises(ValueError, match="egative"):
        fit_in_batches(model, -sp.csr_matrix(np.ones((1, model.n_features_in_))), y[:1])
    assert get_model_state(model) == before
    assert get_model_state(fit_in_batches(model, rename_words(X), y)) == get_model_state(
        fit_in_batches(control, rename_words(X), y)
    )


def test_other_threads_may_predict_during_partial_fit(corpus):
    model = fit_in_batches(BPsLDAClassifier(random_state=0, n_jobs=1), corpus.texts, corpus.labels)
    scores, done = [], threading.Event()

    def predict_until_done():
        try:
            while not done.is_set():
                scores.append((model.predict(corpus.texts) == corpus.labels).mean())
                model.transform(corpus.texts)
        except ValueError:
            scores.append(0)

    thread = threading.Thread(target=predict_until_done)
    thread.start()
    try:
        texts = [f"{text} fresh{row}" for row, text in enumerate(corpus.texts)]
        fit_in_batches(model, texts, corpus.labels, 5)
    finally:
        done.set()
        thread.join()
    assert min(scores) > 0.9


def test_a_first_batch_with_no_words_leaves_the_model_unfitted(make_model, corpus):
    model = fit_in_batches(make_model(), ["", "..."], [0, 1])
    with pytest.raises(NotFittedError):
        model.transform(["a"])
    model.partial_fit(corpus.texts, corpus.labels)
    proportions = model.topic_shares_
    model.partial_fit(["", None], [0, 1])
    assert (model.topic_shares_ == proportions).all()


def test_n_components_and_preset_cannot_change(corpus):
    model = BPLDA(3).partial_fit(corpus.texts)
    with pytest.raises(ValueError, match="n_components is 4, but the model has 3"):
        model.set_params(n_components=4).partial_fit(corpus.texts)
    with pytest.raises(ValueError, match="preset"):
        model.set_params(n_components=3, preset="published").partial_fit(corpus.texts)


def test_fit_discards_the_incremental_state(make_model, corpus):
    model = fit_in_batches(make_model(), rename_words(corpus.texts), corpus.labels).fit(
        corpus.texts, corpus.labels
    )
    assert get_model_state(model) == get_model_state(make_model().fit(corpus.texts, corpus.labels))


def test_file_size_is_bounded_by_the_vocabulary_and_the_sketch(make_model, corpus, tmp_path):
    def measure_file_size(model):
        model.save(tmp_path / "model")
        return (tmp_path / "model").stat().st_size

    model = make_model().fit(corpus.counts, corpus.labels)
    initial_size = measure_file_size(model)
    for _ in range(5):
        fit_in_batches(model, corpus.counts, corpus.labels)
    sketch_size, max_counts_size = 4 * len(corpus.labels), 8 * 36 * 9
    assert measure_file_size(model) < initial_size + 12 * 36 + sketch_size + max_counts_size + 2000


@pytest.mark.parametrize("path", MODEL_PATHS, ids=lambda path: path.stem)
def test_files_without_incremental_state_can_be_updated(path):
    model = load(path)
    counts = sp.csr_matrix(np.eye(model.n_features_in_)[:2])
    before = model.transform(counts)
    labels = model.predict(counts) if hasattr(model, "predict") else None
    model.partial_fit(counts, labels)
    assert to_topic_model(model).incremental_state.n_calls == 1
    np.testing.assert_allclose(model.transform(counts), before, atol=0.1)
