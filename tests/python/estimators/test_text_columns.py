"""Tables of several text columns as ``X``."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from distributed import Client

import pybplda
import pybplda.dask
from pybplda import BPsLDAClassifier, TextVectorizer
from pybplda.io import Stream

COLUMNS = {
    "title": ["very good", "very bad", None, "so bad"] * 5,
    "body": ["nice plot", "dull plot", "nice cast", None] * 5,
}
JOINED = ["very good | nice plot", "very bad | dull plot", "nice cast", "so bad"] * 5
Y = [1, 0, 1, 0] * 5


def make_model():
    return BPsLDAClassifier(n_components=2, random_state=0, n_jobs=1)


@pytest.mark.parametrize("make_table", [pd.DataFrame, pa.table])
@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit"])
def test_columns_are_read_together_and_selected_by_name(tmp_path, make_table, method):
    model, reference = make_model(), make_model()
    options = {"classes": [0, 1]} if method == "partial_fit" else {}
    getattr(model, method)(make_table(COLUMNS), Y, **options)
    getattr(reference, method)(JOINED, Y, **options)
    model.save(tmp_path / "m")
    reordered = make_table({"id": range(20), "body": COLUMNS["body"], "title": COLUMNS["title"]})
    for fitted in (model, pybplda.load(tmp_path / "m")):
        assert np.array_equal(fitted.predict_proba(reordered), reference.predict_proba(JOINED))
    assert model.explain(reordered)[0].text == JOINED[0]
    with pytest.raises(ValueError, match="no column 'title'"):
        model.predict(make_table({"body": ["nice"]}))


@pytest.mark.parametrize("names", [["body"], ["title", "body"], [0, 1]])
@pytest.mark.parametrize("source", ["table", "file", "batches"])
def test_other_columns_are_ignored(tmp_path, source, names):
    table = pd.DataFrame({**COLUMNS, 1: COLUMNS["body"], 0: COLUMNS["title"], "y": Y})
    table.to_csv(tmp_path / "a.csv", index=False)
    arguments = {
        "table": (table[names], Y),
        "file": (Stream(tmp_path / "a.csv", text=list(map(str, names)), target="y"),),
        "batches": (Stream.of_batches([(table[names], Y)]),),
    }[source]
    model = make_model().fit(*arguments)
    texts = JOINED if len(names) > 1 else COLUMNS["body"]
    assert np.array_equal(model.predict_proba(table), model.predict_proba(texts))
    vectorizer = TextVectorizer().fit(table[names])
    assert (vectorizer.transform(table) != vectorizer.transform(texts)).nnz == 0


@pytest.mark.parametrize("method", ["fit", "fit_transform"])
def test_columns_are_selected_from_validation_data(method):
    table, model = pd.DataFrame({**COLUMNS, "y": Y}), make_model()
    getattr(model, method)(table[list(COLUMNS)], Y, validation_data=(table, Y))
    expected = make_model().fit(JOINED, Y, validation_data=(JOINED, Y))
    assert np.array_equal(model.validation_loss_history_, expected.validation_loss_history_)


def test_several_columns_are_rejected_if_none_was_recorded():
    table, model = pd.DataFrame(COLUMNS), make_model().fit(JOINED, Y)
    for method in (
        model.predict,
        TextVectorizer().fit(JOINED).transform,
        lambda X: model.partial_fit(X, Y),
        lambda X: make_model().fit(JOINED, Y, validation_data=(X, Y)),
    ):
        with pytest.raises(ValueError, match="not fitted on named text columns"):
            method(table)
    assert len(model.predict(table[["body"]])) == len(Y)


def test_batches_with_different_columns_are_rejected():
    table = pd.DataFrame(COLUMNS)
    with pytest.raises(ValueError, match="One batch of the stream has the text columns"):
        make_model().fit(Stream.of_batches([(table, Y), (table[["body"]], Y)]))


def test_no_bigram_spans_two_columns():
    bodies = [f"nice plot, a{letter} b{letter} c{letter} d{letter}" for letter in "pqrstuvw"]
    model = make_model().fit(pd.DataFrame({"title": "very good", "body": bodies}), Y[:8])
    assert {"very good", "nice plot"} <= model.vocabulary_.keys()
    assert not any("good " in term or "|" in term for term in model.vocabulary_)
    missing = pd.DataFrame({"title": [np.nan], "body": [np.nan]})
    assert model.count_known_words(missing).tolist() == [0]


def test_a_numeric_column_beside_texts_is_rejected():
    with pytest.raises(ValueError, match="column 'id' has int"):
        make_model().fit(pd.DataFrame({**COLUMNS, "id": range(20)}), Y)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_text_column_that_equals_the_target_is_rejected(method):
    table = pd.DataFrame({**COLUMNS, "mood": ["glad", "sad"] * 10})
    with pytest.raises(ValueError, match="equals the target in every row, such as 'glad'"):
        getattr(make_model(), method)(table, table["mood"])


def test_dask_reads_several_columns():
    table = dd.from_pandas(pd.DataFrame({**COLUMNS, "y": Y}), npartitions=2)
    with Client(processes=False, n_workers=1, threads_per_worker=1, dashboard_address=None):
        model = pybplda.dask.fit(make_model(), table[["title", "body"]], table["y"])
        predicted = pybplda.dask.predict(model, table[["y", "body", "title"]]).compute()
    assert predicted.tolist() == model.predict(JOINED).tolist()
    assert {"good", "plot"} <= model.vocabulary_.keys()
