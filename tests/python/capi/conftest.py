"""A saved classifier for the tests of the C library."""

import pytest

import pybplda


@pytest.fixture(scope="module")
def model(corpus):
    model = pybplda.BPsLDAClassifier(5, random_state=0, n_jobs=1).fit(corpus.texts, corpus.labels)
    return model.name_topics({1: "météo"})


@pytest.fixture(scope="module")
def model_path(model, tmp_path_factory):
    model_path = tmp_path_factory.mktemp("library") / "model.bplda"
    model.save(model_path)
    return model_path
