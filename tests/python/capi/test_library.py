"""The C library that comes with the package, called through ctypes."""

import ctypes as ct
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from support.reviews import EXTREME_TEXTS, make_reviews

import pybplda
from pybplda._installation import get_library
from pybplda._serialization.container import read_container, write_container

STATUS_OK, ERROR_ARGUMENT, ERROR_FILE, ERROR_MODEL, ERROR_VERSION = range(5)
MODEL_DIRECTORY = Path(__file__).parents[1] / "models"
lib = ct.CDLL(get_library())
for function in (lib.bplda_version, lib.bplda_word, lib.bplda_topic_name, lib.bplda_class_name):
    function.restype = ct.c_char_p


def call_function(name, *arguments):
    """Call ``bplda_<name>``, and return its status and error message."""
    error = ct.create_string_buffer(512)
    converted = [a.ctypes if isinstance(a, np.ndarray) else a for a in arguments]
    return getattr(lib, f"bplda_{name}")(*converted, error), error.value.decode(errors="replace")


@contextmanager
def open_model(path):
    handle = ct.c_void_p()
    assert call_function("load", bytes(path), ct.byref(handle)) == (STATUS_OK, "")
    yield handle
    lib.bplda_free(handle)


def load_invalid_model(data):
    """Check that loading ``data`` fails, and return the status and the error message."""
    handle = ct.c_void_p(1)
    status, message = call_function(
        "load_memory", bytes(data), ct.c_size_t(len(data)), ct.byref(handle)
    )
    assert status != STATUS_OK and not handle
    return status, message


def make_results(*arrays):
    """Return a struct of output pointers, with NULL for each None or omitted array."""
    return (ct.c_void_p * 5)(*(None if a is None else a.ctypes.data for a in arrays))


def pack_texts(texts):
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return b"".join(encoded), offsets, ct.c_size_t(len(texts))


@pytest.mark.parametrize("version", [1, 2])
def test_each_format_version_has_the_token_rules_of_python(version):
    path = MODEL_DIRECTORY / f"version-{version}-classifier.bplda"
    texts = ["wind@rain.example", "goal +44 20 7946 0958", "進球 \u0660\u0669\u0661\u0662 345 678"]
    texts.append("5\xa0010\xa044774477reod3-26")  # overlapping matches, with multi-byte spaces
    expected = pybplda.load(path).predict_proba(texts)
    actual = np.empty_like(expected)
    with open_model(path) as handle:
        results = make_results(None, None, actual)
        call_function("predict_text_batch", handle, *pack_texts(texts), results)
    np.testing.assert_array_equal(actual, expected)


def test_batches_on_several_threads_equal_python(model, model_path, corpus):
    texts = ["", *corpus.texts, "unheard of"]
    expected = [
        model.predict(texts).astype(np.int32),
        np.eye(3, dtype=np.uint8)[model.predict(texts)],
        model.predict_proba(texts),
        model.transform(texts),
        model.count_known_words(texts),
    ]

    def check_output_array(output_index):
        outputs = [np.empty_like(a) if i == output_index else None for i, a in enumerate(expected)]
        assert call_function(
            "predict_text_batch", handle, *pack_texts(texts), make_results(*outputs)
        ) == (STATUS_OK, "")
        np.testing.assert_array_equal(outputs[output_index], expected[output_index])

    with open_model(model_path) as handle, ThreadPoolExecutor(3) as pool:
        list(pool.map(check_output_array, [*range(5)] * 4))


def test_bounded_values_and_short_texts_equal_python(tmp_path):
    texts, ratings = make_reviews(1500)
    model = pybplda.BPsLDARegressor(random_state=0).fit(texts, ratings)
    model.save(tmp_path / "m")
    texts = [*EXTREME_TEXTS, "good0", "bad0 filler1", *texts[:50]]
    outputs = np.empty(len(texts))
    with open_model(tmp_path / "m") as handle:
        assert call_function(
            "predict_text_batch", handle, *pack_texts(texts), make_results(None, None, outputs)
        ) == (STATUS_OK, "")
    np.testing.assert_array_equal(outputs, model.predict(texts))
    assert outputs[:2].tolist() == [5, 1]


def test_batches_of_counts_and_tokens_equal_python(corpus, tmp_path):
    model = pybplda.PLSA(3, random_state=0, n_jobs=1).fit(corpus.counts, words=corpus.words)
    model.save(tmp_path / "m")
    rows = corpus.counts
    counts = rows.indices.astype(np.int32), rows.data.astype(np.float32)
    counts += (rows.indptr[7:].astype(np.int64), ct.c_size_t(293))
    tokens = pack_texts([text.replace(" ", "\0") for text in corpus.texts[7:]])
    with open_model(tmp_path / "m") as handle:
        for name, batch in (("counts", counts), ("tokens", tokens)):
            proportions = np.empty((293, 3))
            results = make_results(None, None, None, proportions)
            assert call_function(f"predict_{name}_batch", handle, *batch, results) == (
                STATUS_OK,
                "",
            )
            np.testing.assert_array_equal(proportions, model.transform(rows[7:]))
        assert "raw text" in call_function("predict_text_batch", handle, *tokens, results)[1]
        classifier_results = make_results(np.empty(293, np.int32))
        assert (
            "not a classifier"
            in call_function("predict_tokens_batch", handle, *tokens, classifier_results)[1]
        )


@pytest.mark.parametrize("relevance", [1.0, 0.6, 0.0])
def test_top_words_equal_python(model, model_path, relevance):
    word_ids = np.empty(8, np.int32)
    with open_model(model_path) as handle:
        for topic, words in enumerate(model.top_words(8, relevance=relevance)):
            assert call_function(
                "top_words", handle, topic, ct.c_double(relevance), 8, word_ids
            ) == (STATUS_OK, "")
            assert [lib.bplda_word(handle, i, None).decode() for i in word_ids.tolist()] == words


def test_names_and_version(model_path):
    assert lib.bplda_version().decode() == pybplda.__version__
    with open_model(model_path) as handle:
        topics = [lib.bplda_topic_name(handle, i, None) for i in (-1, 0, 1, 5)]
        assert topics == [None, None, "météo".encode(), None]
        assert [lib.bplda_class_name(handle, i, None) for i in (-1, 2, 3)] == [None, b"2", None]
        assert lib.bplda_word(handle, lib.bplda_n_words(handle), None) is None


def test_invalid_documents_are_rejected_with_the_cause(model, model_path):
    one, results = ct.c_size_t(1), make_results()
    word_ids, counts = np.zeros(1, np.int32), np.ones(1, np.float32)
    cases = [
        ("word id -1", "counts", word_ids - 1, counts, one),
        ("outside the vocabulary", "counts", word_ids + model.n_features_in_, counts, one),
        ("NaN", "counts", word_ids, counts * np.nan, one),
        ("Negative", "counts", word_ids, -counts, one),
        ("NULL", "counts", word_ids, None, one),
        ("NULL", "text", None, one),
        ("too large", "text", b"a", ct.c_size_t(-1)),
        ("limit", "text", b"a" * 100_000_001, ct.c_size_t(100_000_001)),
        ("not UTF-8 at byte 43", "text", b" " * 40 + b"caf\xe9", ct.c_size_t(44)),
        ("Row 1: its offsets", "text_batch", b"ab", np.array([0, 2, 1]), ct.c_size_t(2)),
        ("bigrams", "tokens", b"a", one),
    ]
    with open_model(model_path) as handle:
        for expected_message, name, *arguments in cases:
            status, message = call_function(f"predict_{name}", handle, *arguments, results)
            assert status == ERROR_ARGUMENT and expected_message in message
        assert call_function("predict_text", handle, b"a", one, None)[0] == ERROR_ARGUMENT
    assert call_function("predict_text", None, b"a", one, results)[0] == ERROR_ARGUMENT


def test_every_truncation_and_flipped_bit_is_rejected():
    data = (MODEL_DIRECTORY / "version-1-plsa.bplda").read_bytes()
    for offset in range(len(data)):
        assert "truncated" in load_invalid_model(data[:offset])[1]
        changed = bytearray(data)
        changed[offset] ^= 1 << offset % 8
        assert load_invalid_model(changed)[0] in (ERROR_MODEL, ERROR_VERSION)


def test_the_error_for_an_unreadable_file_includes_its_path(tmp_path):
    for path, expected_message in ((tmp_path / "absent", "No such file"), (tmp_path, "directory")):
        status, message = call_function("load", bytes(path), ct.byref(ct.c_void_p()))
        assert status == ERROR_FILE and expected_message in message and str(path) in message


@pytest.mark.parametrize(
    ("description_changes", "array_changes", "expected_message"),
    [
        ({"format_version": 3}, {}, "format version 3"),
        ({}, {"characters.rules": np.frombuffer(b"later", np.uint8)}, "Upgrade libbplda"),
        ({"estimator": "SkipGram"}, {}, "not a topic model"),
        ({"estimator": "PLSA"}, {}, "head"),
        ({}, {"prior": np.full(16, np.inf, np.float32)}, "not finite"),
        ({}, {"prior": np.zeros(16)}, "wrong type"),
        ({}, {"coef": np.zeros((2, 16), np.float32)}, "wrong shape"),
        ({}, {"words.bytes": np.zeros(3, np.uint8)}, "offsets"),
    ],
)
def test_invalid_contents_with_a_valid_checksum_are_rejected(
    model_path, tmp_path, description_changes, array_changes, expected_message
):
    description, arrays = read_container(model_path)
    write_container(tmp_path / "m", description | description_changes, arrays | array_changes)
    assert expected_message in load_invalid_model((tmp_path / "m").read_bytes())[1]


@pytest.mark.parametrize("size", [0, 1, 127, 128, 129, 1000, 600_001])
def test_unknown_arrays_are_ignored(model_path, tmp_path, size):
    description, arrays = read_container(model_path)
    unknown_array = np.random.default_rng(size).integers(256, size=size, dtype=np.uint8)
    write_container(tmp_path / "m", description, arrays | {"unknown": unknown_array})
    with open_model(tmp_path / "m") as handle:
        assert lib.bplda_n_topics(handle) == 5
