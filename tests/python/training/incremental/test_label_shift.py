"""Streams whose label distribution changes, such as those sorted by label."""

import numpy as np
import pytest
from support.incremental import CLASSES, fit_in_batches

from pybplda import BPsLDAClassifier, BPsLDARegressor, TextVectorizer


@pytest.mark.parametrize("estimator_class", [BPsLDAClassifier, BPsLDARegressor])
@pytest.mark.parametrize("batch_size", [1, 100])
def test_batches_sorted_by_label_do_not_degrade_a_fitted_model(
    estimator_class, make_corpus, batch_size
):
    train, test = make_corpus(600, purity=0.4), make_corpus(purity=0.4, seed=1)
    sorted_data = make_corpus(labels=np.repeat(CLASSES, 200), purity=0.4, seed=2)
    model = estimator_class(random_state=0).fit(train.counts, train.labels)
    before = model.score(test.counts, test.labels)
    fit_in_batches(model, sorted_data.counts, sorted_data.labels, batch_size)
    assert model.score(test.counts, test.labels) > before - 0.05


def test_a_new_model_learns_from_batches_of_one_class_each(make_corpus):
    data, test = (
        make_corpus(n_themes=8, labels=np.tile(np.arange(8).repeat(30), 4)),
        make_corpus(n_themes=8),
    )
    model = fit_in_batches(BPsLDAClassifier(random_state=0), data.counts, data.labels, 30, range(8))
    assert model.score(test.counts, test.labels) > 0.95


@pytest.mark.parametrize("estimator_class", [BPsLDAClassifier, BPsLDARegressor])
@pytest.mark.parametrize("input_type", ["texts", "counts"])
def test_a_new_model_learns_from_a_stream_sorted_by_label(estimator_class, input_type, make_corpus):
    data, test = (make_corpus(1200, 8, n_own=60, purity=0.3, seed=seed) for seed in (0, 1))
    X = np.array(data.texts, object) if input_type == "texts" else data.counts
    shuffled_model, sorted_model = (
        fit_in_batches(
            estimator_class(16, random_state=0), X[rows], data.labels[rows], 200, range(8)
        )
        for rows in (np.arange(1200), np.argsort(data.labels))
    )
    test_data = getattr(test, input_type), test.labels
    assert sorted_model.score(*test_data) > shuffled_model.score(*test_data) - (
        0.05 if estimator_class is BPsLDAClassifier else 0.12
    )


def test_a_monotonically_increasing_target_is_learned(make_corpus):
    data, test = make_corpus(1200, purity=0.3), make_corpus(purity=0.3, seed=1)
    rows = np.argsort(y := data.proportions[:, 0])
    model = fit_in_batches(BPsLDARegressor(6, random_state=0), data.counts[rows], y[rows], 200)
    assert model.score(test.counts, test.proportions[:, 0]) > 0.75


def test_a_sorted_stream_may_change_input_type_and_contain_degenerate_rows(corpus):
    rows = np.argsort(corpus.labels)
    X, y = np.array(corpus.texts, object)[rows], corpus.labels[rows]
    model = BPsLDAClassifier(6, vectorizer=TextVectorizer(bigrams=False), random_state=0)
    fit_in_batches(model, X[:100], y[:100])
    fit_in_batches(model, ["t1w0 \ud800", "", "t1w0 " * 300_000], [1, 1, 1])
    fit_in_batches(model, [text.split() for text in X[100:200]], y[100:200])
    fit_in_batches(model, corpus.counts[rows[200:]], y[200:], words=corpus.words)
    assert model.score(corpus.texts, corpus.labels) > 0.9
