"""Targets, weights and documents in NumPy, pandas, Polars and Arrow containers."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from numpy.dtypes import StringDType

import pybplda
from pybplda import BPLDA, BPsLDAClassifier, BPsLDARegressor
from pybplda._data.documents import to_documents
from pybplda._data.labels import to_label_array, to_number_array
from pybplda.io import Stream


def make_masked_array(values):
    fill_value = next(value for value in values if value is not None)
    filled = [fill_value if value is None else value for value in values]
    return np.ma.array(filled, mask=[value is None for value in values])


COLUMN_FACTORIES = {
    "masked": make_masked_array,
    "masked items": lambda values: list(make_masked_array(values)),
    "pandas nullable": lambda values: pd.Series(pd.array(values)),
    "pandas array": pd.array,
    "pandas index": lambda values: pd.Index(pd.array(values)),
    "pandas categorical": lambda values: pd.Series(pd.array(values)).astype("category"),
    "pandas arrow": lambda values: pa.array(values).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow items": lambda values: list(pa.array(values)),
    "arrow dictionary": lambda values: pa.chunked_array([pa.array(values).dictionary_encode()]),
    "arrow null in dictionary": lambda values: pa.array(values).dictionary_encode("encode"),
}
TABLE_FACTORIES = {
    "pandas": lambda columns: pd.DataFrame({k: pd.array(v) for k, v in columns.items()}),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "record batch": pa.record_batch,
}
CLASS_NAMES = {"strings": ["x", "y", "z"], "integers": [2**60 + 1, 2**60 + 2, 2**60 + 3]}


@pytest.fixture(params=COLUMN_FACTORIES)
def make_column(request):
    return COLUMN_FACTORIES[request.param]


@pytest.fixture(params=TABLE_FACTORIES)
def make_table(request):
    return TABLE_FACTORIES[request.param]


def list_labels(corpus, classes):
    """Return a label for each document, with None in every seventh row."""
    return [classes[label] if row % 7 else None for row, label in enumerate(corpus.labels)]


def fit_classifier(*arguments, **options):
    return BPsLDAClassifier(4, max_iter=1, random_state=0, n_jobs=1).fit(*arguments, **options)


@pytest.mark.parametrize("classes", CLASS_NAMES.values(), ids=CLASS_NAMES)
def test_nulls_are_missing_labels(corpus, make_column, classes):
    labels = list_labels(corpus, classes)
    assert to_label_array(make_column(labels)).tolist() == labels
    model = fit_classifier(corpus.texts, make_column(labels))
    assert model.classes_.tolist() == classes
    assert model.score(corpus.texts, make_column(labels)) == model.score(corpus.texts, labels)


@pytest.mark.filterwarnings("ignore:.*converting a masked element")
def test_nulls_are_missing_numbers(make_column):
    for numbers in ([1, None, 3], [1.5, None, 3.0]):
        expected = np.array(numbers, float)
        np.testing.assert_array_equal(to_number_array(make_column(numbers)), expected)


@pytest.mark.parametrize("name", ["masked", "arrow dictionary", "polars"])
def test_every_argument_with_labels_is_converted(corpus, name, tmp_path):
    make_column, texts = COLUMN_FACTORIES[name], corpus.texts
    labels = list_labels(corpus, [1, 2, 3])
    pages, models = [], []
    for y in (labels, make_column(labels)):
        stream = Stream.of_batches([(texts[:150], y[:150]), (texts[150:], y[150:])])
        models.append(fit_classifier(stream, validation_data=(texts, y)))
        models[-1].report(tmp_path / "report.html", texts, y)
        pages.append((tmp_path / "report.html").read_text())
    assert models[0].components_.tobytes() == models[1].components_.tobytes()
    assert pages[0] == pages[1]
    model = BPsLDAClassifier(4).partial_fit(texts, y, classes=make_column([1, 2, 3]))
    assert model.classes_.dtype.kind == "i"
    with pytest.raises(ValueError, match="no None or NaN"):
        BPsLDAClassifier().partial_fit(texts, y, classes=make_column([1, 2, 3, None]))


@pytest.mark.parametrize("name", [name for name in COLUMN_FACTORIES if "items" not in name])
def test_a_null_weight_is_rejected(name):
    weights = COLUMN_FACTORIES[name]([1, None, 2])
    with pytest.raises(ValueError, match="sample_weight contains NaN"):
        BPsLDARegressor().fit(["a b", "b c", "a c"], [1, 2, 3], weights)


def test_tables_of_targets_keep_their_nulls(make_table):
    table = make_table({"a": [1, None, 0], "b": [False, None, True]})
    for convert in (to_label_array, to_number_array):
        np.testing.assert_array_equal(convert(table), [[1, 0], [np.nan, np.nan], [0, 1]])


def test_a_masked_indicator_row_is_missing():
    indicator = np.ma.array([[1, 0], [1, 1]], mask=[[0, 0], [1, 1]])
    np.testing.assert_array_equal(to_label_array(indicator), [[1, 0], [np.nan, np.nan]])


@pytest.mark.parametrize("name", ["polars", "arrow", "pandas arrow"])
def test_list_columns_are_label_lists(name):
    lists = [[1, 2], None, [], [2]]
    assert to_label_array(COLUMN_FACTORIES[name](lists)).tolist() == lists


@pytest.mark.parametrize("na_object", [None, np.nan, pd.NA, "n/a"], ids=repr)
def test_string_dtype_nulls_are_missing(na_object):
    labels = np.array(["a", na_object, "b"], StringDType(na_object=na_object))
    assert to_label_array(labels).tolist() == ["a", None, "b"]


def test_string_dtype_labels_are_saved_and_loaded(corpus, tmp_path):
    model = fit_classifier(corpus.texts, np.array(["x", "y", "z"], StringDType())[corpus.labels])
    model.save(tmp_path / "model")
    loaded = pybplda.load(tmp_path / "model")
    assert loaded.predict(corpus.texts).tolist() == model.predict(corpus.texts).tolist()


def test_tables_are_counts_with_words(corpus, make_table):
    columns = dict(zip(corpus.words, corpus.counts.toarray().T.tolist(), strict=True))
    table = make_table(columns)
    expected = BPLDA(3, random_state=0).fit(corpus.counts, words=corpus.words)
    for X in (table, Stream.of_batches([table])):
        model = BPLDA(3, random_state=0).fit(X)
        assert model.vocabulary_ == expected.vocabulary_
    np.testing.assert_array_equal(model.transform(table), model.transform(pd.DataFrame(columns)))
    with pytest.raises(ValueError, match="feature names"):
        model.transform(make_table(dict(reversed(columns.items()))))


def test_null_documents_are_empty(make_table):
    for X in (make_table({"text": ["a b", None]}), make_masked_array(["a b", None])):
        assert to_documents(X).strings == ("a b", "")
    assert to_documents(pa.table({"tokens": [["a", "b"], None]})).strings == ("a\0b", "")


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
def test_a_sparse_frame_is_not_densified(dtype):
    rows = np.arange(50_000)
    matrix = sp.csr_matrix((np.ones(len(rows), dtype), (rows, rows % 200)))
    frame = pd.DataFrame.sparse.from_spmatrix(matrix, columns=[f"w{i}" for i in range(200)])
    frame["w0"] = matrix[:, 0].toarray().ravel()
    tracemalloc.start()
    counts = to_documents(frame)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (counts.matrix != matrix).nnz == 0
    assert peak_bytes < 10_000_000  # the dense matrix takes 80 MB
    assert list(BPLDA(2, max_iter=1).fit(frame[:400]).feature_names_in_) == list(frame.columns)
