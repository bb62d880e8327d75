"""A measurement for a spawned process, which cannot import a test module."""

import ctypes
import re
import tracemalloc
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from pybplda import BPsLDAClassifier, TextVectorizer
from pybplda._model import to_topic_model

CLEAR_REFS_PATH = Path("/proc/self/clear_refs")


def measure_prediction_memory(n_words):
    """Return the bytes that a prediction references and allocates, and that a scan references."""
    ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # PR_SET_THP_DISABLE: count in small pages
    words = [f"w{index}" for index in range(n_words)]
    texts = [" ".join(words[start::100]) for start in range(100)]
    vectorizer = TextVectorizer(
        min_df=1, max_features=n_words, bigrams=False, mask_identifiers=False
    )
    model = BPsLDAClassifier(2, vectorizer=vectorizer, max_iter=1, random_state=0, n_jobs=1)
    model.fit(texts, np.arange(100) % 2)
    assert model.n_features_in_ == n_words
    text = " ".join(words[:: n_words // 10])
    matrix = sp.csr_matrix(([1] * 10, range(0, n_words, n_words // 10), [0, 10]), (1, n_words))

    def run_predictions():
        return model.predict([text]), model.predict(matrix), model.transform([text])

    def measure_referenced_bytes(call):
        call()
        CLEAR_REFS_PATH.write_text("2")  # clear the referenced bits of anonymous pages
        CLEAR_REFS_PATH.write_text("4")  # flush the TLB, so that the CPU sets them again
        call()
        mappings = re.findall(
            r"Referenced: +(\d+) kB\nAnonymous: +(\d+)", Path("/proc/self/smaps").read_text()
        )
        return 1024 * sum(min(map(int, mapping)) for mapping in mappings)

    referenced, scanned = (
        measure_referenced_bytes(run_predictions),
        measure_referenced_bytes(to_topic_model(model).weights.word_weights.sum),
    )
    tracemalloc.start()
    run_predictions()
    _, allocated = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return referenced, allocated, scanned
