"""Prediction leaks no memory, and its cost is independent of the vocabulary size."""

import multiprocessing

import numpy as np
import pytest
from support.prediction_memory import CLEAR_REFS_PATH, measure_prediction_memory
from support.resources import STATM_PATH, read_resident_bytes

from pybplda import BPsLDAClassifier, load


@pytest.mark.skipif(not STATM_PATH.exists(), reason="requires /proc/self/statm")
def test_resident_memory_is_constant_over_many_loads_and_predictions(corpus, tmp_path):
    estimator = BPsLDAClassifier(batch_size=100, max_iter=2, random_state=0, n_jobs=2)
    estimator.fit(corpus.texts, corpus.labels).save(tmp_path / "model.bplda")

    def measure_resident_bytes(n_iterations):
        for _ in range(n_iterations):
            model = load(tmp_path / "model.bplda")
            model.predict_proba(corpus.texts[:10])
            for text in corpus.texts[:190]:
                model.predict([text])
        return read_resident_bytes()

    baseline = measure_resident_bytes(20)
    assert measure_resident_bytes(1000) - baseline < 5e6


@pytest.mark.skipif(not CLEAR_REFS_PATH.exists(), reason="requires /proc/self/clear_refs")
def test_prediction_memory_does_not_grow_with_the_vocabulary():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        small, large = pool.map_async(measure_prediction_memory, [1_000, 500_000]).get(300)
    referenced, allocated, scanned = np.subtract(large, small)
    assert scanned > 1.5e6  # control: a scan of four bytes per word is detected
    assert referenced < 1e6 and allocated < 1e3
