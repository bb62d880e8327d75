"""The C library frees everything that loading and prediction allocate."""

import ctypes

import numpy as np
import pytest
from support.resources import STATM_PATH, read_resident_bytes

from pybplda import BPsLDAClassifier, get_library


@pytest.mark.skipif(not STATM_PATH.exists(), reason="requires /proc/self/statm")
def test_resident_memory_is_constant_over_many_loads_and_predictions(corpus, tmp_path):
    BPsLDAClassifier(random_state=0).fit(corpus.texts, corpus.labels).save(tmp_path / "m")
    library, path, handle = ctypes.CDLL(get_library()), bytes(tmp_path / "m"), ctypes.c_void_p()
    texts = [(text.encode(), ctypes.c_size_t(len(text))) for text in corpus.texts[:200]]
    outputs = np.zeros(64)
    results = (ctypes.c_void_p * 5)(None, None, outputs.ctypes.data)

    def measure_resident_bytes(n_iterations):
        for _ in range(n_iterations):
            assert library.bplda_load(path, ctypes.byref(handle), None) == 0
            assert not any(
                library.bplda_predict_text(handle, *text, results, None) for text in texts
            )
            library.bplda_free(handle)
        return read_resident_bytes()

    baseline = measure_resident_bytes(20)
    assert measure_resident_bytes(1000) - baseline < 1e6 and outputs.any()
