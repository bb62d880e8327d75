"""The behavior of `fit` that all estimators share."""

import copy
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from support.estimators import ESTIMATOR_CLASSES, are_models_identical, assert_valid_outputs

from pybplda import PLSA, BPsLDAClassifier, BPsLDARegressor
from pybplda.io import Stream


@pytest.mark.parametrize("seed", range(3))
def test_true_topics_are_recovered(make_model, make_corpus, seed):
    data = make_corpus(900, seed=seed)
    y = data.proportions if isinstance(make_model(), BPsLDARegressor) else data.labels
    model = make_model(random_state=seed).fit(data.counts, y)
    proportions = model.transform(data.counts)
    assert (
        LinearRegression().fit(proportions, data.proportions).score(proportions, data.proportions)
        > 0.8
    )
    if getattr(model, "preset", None) != "published":  # its topics remain near uniform
        mass = model.components_ @ (data.topics > 0).T
        assert mass[linear_sum_assignment(mass, maximize=True)].min() > 0.75


def test_training_loss_decreases(make_model, make_corpus):
    data = make_corpus(600, n_own=100)
    losses = make_model().fit(data.counts, data.labels).loss_history_
    assert len(losses) > 1 and np.isfinite(losses).all() and losses[-1] < losses[0]


def test_only_verbose_writes_a_progress_bar_to_stderr(make_model, corpus, capsys):
    quiet_model = make_model().fit(corpus.texts, corpus.labels)
    assert capsys.readouterr() == ("", "")
    verbose_model = make_model(verbose=True).fit(corpus.texts, corpus.labels)
    stdout, stderr = capsys.readouterr()
    assert stdout == "" and "Training: 100%" in stderr
    assert are_models_identical(quiet_model, verbose_model, corpus.texts)


@pytest.mark.parametrize(
    "parameters",
    [
        {"n_components": 1},
        {"n_components": 500},
        {"alpha": 1e-20},
        {"alpha": 1e6},
        {"beta": 1e-20},
        {"gamma": 1e-20},
        {"gamma": 1e6},
        {"learning_rate": 1e6},
        {"step_size": 1e6},
        {"step_rule": "constant", "step_size": 1e6},
        {"step_rule": "line_search_l1"},
        {"batch_size": 10**7},
        {"batch_size": 1},
    ],
    ids=str,
)
def test_extreme_parameters_give_a_valid_model_or_an_error(make_model, corpus, parameters):
    X, y = sp.hstack([corpus.counts[:40], sp.csr_matrix((40, 5))]).tolil(), corpus.labels[:40]
    X[0, 0] = 2e9
    model = make_model(max_iter=2)
    model.set_params(**{k: v for k, v in parameters.items() if k in model.get_params()})
    try:
        model.fit(X, y)
    except (ValueError, FloatingPointError) as error:
        assert "diverged" in str(error) or any(name in str(error) for name in parameters)
        model.set_params(**make_model(max_iter=2).get_params()).fit(X, y)
    assert_valid_outputs(model, sp.vstack([X, np.ones(X.shape[1]), np.eye(X.shape[1])[-1]]))


def test_methods_raise_not_fitted_error_before_fit(make_model, tmp_path):
    model = make_model()
    for name in ("transform", "predict", "predict_proba", "count_known_words", "top_documents"):
        if hasattr(model, name):
            with pytest.raises(NotFittedError):
                getattr(model, name)(["text"])
    for call in (
        model.top_words,
        partial(model.save, tmp_path / "m"),
        partial(model.score, [], []),
    ):
        with pytest.raises(NotFittedError):
            call()


def test_fit_writes_no_file_and_does_not_mutate_its_input(
    make_model, corpus, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    X, y = corpus.counts[:, ::-1].astype(np.float32), corpus.labels.astype(np.float32)
    arrays = X.data, X.indices, X.indptr, y
    before = [array.tobytes() for array in arrays]
    make_model().fit(X, y).transform(X)
    assert [array.tobytes() for array in arrays] == before and not list(tmp_path.iterdir())


def test_a_failed_refit_keeps_the_previous_model(fitted_model, corpus):
    model = copy.deepcopy(fitted_model)
    with pytest.raises(ValueError, match="max_iter"):
        model.set_params(max_iter=0).fit(["other", "words"], [5, 6])
    assert (
        are_models_identical(model, fitted_model, corpus.texts)
        and model.vocabulary_ == fitted_model.vocabulary_
    )


def test_a_refit_discards_the_previous_model(make_model, fitted_model, corpus):
    model = copy.deepcopy(fitted_model).fit(corpus.counts, corpus.labels)
    assert not hasattr(model, "vocabulary_")
    assert are_models_identical(
        model, make_model().fit(corpus.counts, corpus.labels), corpus.counts
    )


def test_errors_name_the_invalid_parameter(make_model):
    names = make_model().get_params().keys() - {"verbose"}
    if getattr(make_model(), "preset", None) == "published":
        names -= {"early_stopping", "validation_fraction"}  # it has no early stopping
    for name in sorted(names):
        for value in ("nonsense", -1.5, np.nan, object()):
            with pytest.raises(ValueError, match=name):
                make_model(**{name: value}).fit(["apple", "pear"], [0, 1])


def test_an_oversized_model_is_rejected_before_allocation(make_model):
    with pytest.raises(ValueError, match="above the limit"):
        make_model(n_components=10_000).fit(sp.eye(2, 200_000), [0, 1])
    with pytest.raises(ValueError, match="above the limit"):
        make_model().fit(sp.eye(2, 2**29), [0, 1])


def test_top_and_similar_documents_match_the_proportions(fitted_model, corpus):
    proportions = fitted_model.transform(corpus.texts)
    top_rows = fitted_model.top_documents(corpus.texts, 4)
    assert np.array_equal(proportions[top_rows[:, 0], range(3)], proportions.max(axis=0))
    rows, distances = fitted_model.similar_documents(corpus.texts[:5], corpus.texts, 3)
    differences = np.sqrt(proportions[:5, None]) - np.sqrt(proportions[rows])
    np.testing.assert_allclose(distances, np.sqrt((differences**2).sum(axis=2) / 2), atol=1e-6)
    assert (distances[:, 0] < 1e-6).all()


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
def test_an_invalid_checkpoint_path_fails_before_the_stream_is_read(estimator_class, tmp_path):
    stream = Stream.of_rows(lambda: pytest.fail("the stream was read"))
    with pytest.raises(OSError, match="missing"):
        estimator_class().fit(stream, checkpoint=tmp_path / "missing" / "state")


@pytest.mark.parametrize("estimator_class", [BPsLDAClassifier, BPsLDARegressor, PLSA])
def test_a_thousand_topics_sum_to_one_with_empty_documents(estimator_class, corpus):
    texts, labels = ["", *corpus.texts[:60]], corpus.labels[:61]
    model = estimator_class(1000, max_iter=1, random_state=0).fit(texts, labels)
    for rows in (model.transform(texts), model.components_):
        np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=0, atol=1e-6)
