"""Every estimator follows scikit-learn's conventions."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from support.estimators import ESTIMATOR_CLASSES, are_models_identical

from pybplda import TextVectorizer, load

REPEATED_ROWS_REASON = (
    "Repeating a row changes the random batches, so it equals a weight only on average."
)


EXPECTED_FAILED_CHECKS = {
    "check_sample_weight_equivalence_on_dense_data": REPEATED_ROWS_REASON,
    "check_sample_weight_equivalence_on_sparse_data": REPEATED_ROWS_REASON,
    "check_class_weight_classifiers": "It ignores the positive_only tag and fits negative counts.",
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator_passes(make_model):
    checks = check_estimator(
        make_model(n_components="auto"), expected_failed_checks=EXPECTED_FAILED_CHECKS, on_fail=None
    )
    failed = {
        check["check_name"]: check["exception"] for check in checks if check["status"] == "failed"
    }
    assert len(checks) > 40 and not failed


def test_estimators_work_in_pipelines_and_grid_searches(make_model, corpus):
    X, y = corpus.texts, corpus.labels
    search = GridSearchCV(make_model(vectorizer=TextVectorizer()), {}, cv=2, error_score="raise")
    search.param_grid = {"n_components": [1, 4], "vectorizer__bigrams": np.array([False])}
    assert search.fit(X, y).best_params_["n_components"] == 4
    for vectorizer in (CountVectorizer(), TextVectorizer()):
        pipeline = make_pipeline(
            vectorizer, make_model(n_components=6), LogisticRegression(alpha=0.01)
        )
        assert pipeline.fit(X, y).score(X, y) > 0.9
        assert pipeline[:2].get_feature_names_out().tolist() == [f"topic{k}" for k in range(6)]


def test_pandas_output_keeps_the_index(make_model, corpus):
    texts = pd.Series(corpus.texts, index=np.arange(300) + 7)
    model = make_model().set_output(transform="pandas")
    assert model.fit_transform(texts, corpus.labels).index.equals(texts.index)
    assert model.transform(texts).columns.tolist() == ["topic0", "topic1", "topic2"]
    assert model.top_documents(texts, 2).shape == (3, 2)


def test_pickles_copies_and_refitted_clones_are_identical(fitted_model, corpus):
    refitted = clone(fitted_model).fit(corpus.texts, corpus.labels)
    for other in (pickle.loads(pickle.dumps(fitted_model)), copy.deepcopy(fitted_model), refitted):
        assert are_models_identical(other, fitted_model, corpus.texts)


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
def test_subclasses_with_extra_parameters_fit_and_save_as_their_base_class(
    estimator_class, corpus, tmp_path
):
    class CustomVectorizer(TextVectorizer):
        def __init__(self, language="en"):
            super().__init__(max_features=20)
            self.language = language

    class CustomEstimator(estimator_class):
        def __init__(self, n_components=3, callback=len):
            super().__init__(
                n_components, vectorizer=CustomVectorizer(), max_iter=2, random_state=0
            )
            self.callback = callback

    data = corpus.texts, corpus.labels
    base = estimator_class(
        3, vectorizer=TextVectorizer(max_features=20), max_iter=2, random_state=0
    )
    clone(CustomEstimator()).fit(*data, checkpoint=tmp_path / "checkpoint").save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert type(loaded) is estimator_class and type(loaded.vectorizer) is TextVectorizer
    assert repr(loaded) == repr(base)
    assert np.array_equal(loaded.components_, base.fit(*data).components_)


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
def test_a_grid_search_sets_the_options_of_the_default_vectorizer(estimator_class, corpus):
    model, grid = estimator_class(3, max_iter=2, random_state=0), {"vectorizer__max_features": [10]}
    search = GridSearchCV(model, grid, cv=2, error_score="raise")
    assert len(search.fit(corpus.texts, corpus.labels).best_estimator_.vocabulary_) == 10
    assert model.vectorizer is None
