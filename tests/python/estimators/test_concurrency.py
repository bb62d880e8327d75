"""Estimators under threads, child processes and signals."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.base import clone
from support.forking import transform_in_fork_after_openmp

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor


@pytest.fixture(scope="module")
def models(corpus):
    estimator_classes = (BPsLDAClassifier, BPsLDARegressor, BPLDA)
    unfitted = [
        estimator_class(preset=preset, batch_size=100)
        for estimator_class in estimator_classes
        for preset in ("default", "published")
    ]
    return [
        model.set_params(max_iter=2, random_state=0, n_jobs=2).fit(corpus.texts, corpus.labels)
        for model in (*unfitted, PLSA())
    ]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"] if os.name == "posix" else ["spawn"])
def test_a_child_process_predicts_and_fits_like_its_multithreaded_parent(models, corpus, method):
    X, y = corpus.texts, corpus.labels
    expected = [model.transform(X) for model in models]
    with multiprocessing.get_context(method).Pool(1) as pool:
        for model, rows in zip(models, expected, strict=True):
            assert np.array_equal(pool.apply_async(model.transform, (X,)).get(60), rows)
            refitted = pool.apply_async(clone(model).fit, (X, y)).get(60)
            assert np.array_equal(refitted.transform(X), rows)


@pytest.mark.skipif(os.name != "posix", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_is_safe_while_another_thread_predicts(models, corpus):
    model, done = models[0], threading.Event()
    expected = model.transform(corpus.texts)

    def predict_until_done():
        while not done.is_set():
            assert np.array_equal(model.transform(corpus.texts), expected)

    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(predict_until_done)
        try:
            for _ in range(5):
                with multiprocessing.get_context("fork").Pool(1) as pool:
                    rows = pool.apply_async(model.transform, (corpus.texts,)).get(60)
                assert np.array_equal(rows, expected)
        finally:
            done.set()
        future.result()


@pytest.mark.skipif(os.name != "posix", reason="forks")
def test_a_fork_is_safe_after_another_library_used_the_same_openmp_runtime(models, corpus):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        rows = executor.submit(transform_in_fork_after_openmp, models[0], corpus.texts)
    assert np.array_equal(rows.result(), models[0].transform(corpus.texts))


def test_threads_may_share_one_model(models, corpus):
    batches = [corpus.texts[start : start + 1 + start % 40] for start in range(100)]
    with ThreadPoolExecutor(4) as pool:
        for shared in (pickle.loads(pickle.dumps(model)) for model in models):
            for batch, rows in zip(batches, list(pool.map(shared.transform, batches)), strict=True):
                assert np.array_equal(rows, shared.transform(batch))


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("model_index", range(7))
def test_sigint_interrupts_a_long_fit_and_keeps_the_previous_model(models, corpus, model_index):
    model = pickle.loads(pickle.dumps(models[model_index]))
    slow_parameters = {"n_components": 500, "n_layers": 3000, "max_iter": 10**6, "tol": 0}
    model.set_params(**{k: v for k, v in slow_parameters.items() if k in model.get_params()})
    X, y = sp.vstack([corpus.counts] * 30), np.tile(corpus.labels, 30)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    signal_times = []

    def send_sigint():
        signal_times.append(time.process_time())
        signal.raise_signal(signal.SIGINT)

    timer = threading.Timer(0.4, send_sigint)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            model.fit(X, y)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    # The limit is one CPU second per thread; CPU time does not depend on system load.
    assert time.process_time() - signal_times[0] < model.n_jobs
    assert np.array_equal(
        model.transform(corpus.texts), models[model_index].transform(corpus.texts)
    )
