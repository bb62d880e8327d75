"""BPsLDARegressor with scaled, skewed, multiple and missing targets."""

import numpy as np
import pandas as pd
import pytest

from pybplda import BPsLDARegressor
from pybplda._model import to_topic_model


def fit_regressor(X, y, sample_weight=None, *, validation_data=None, **parameters):
    model = BPsLDARegressor(random_state=0, n_jobs=1, **parameters)
    return model.fit(X, y, sample_weight, validation_data=validation_data)


@pytest.fixture(scope="module")
def targets(corpus):
    return corpus.proportions @ [-1, 0.3, 2]


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9), (-1e6, -1e12)])
def test_predictions_are_equivariant_to_target_scale_and_offset(corpus, targets, scale, offset):
    original = fit_regressor(corpus.counts, targets)
    rescaled = fit_regressor(corpus.counts, targets * scale + offset)
    predicted = rescaled.predict(corpus.counts)
    np.testing.assert_allclose(
        (predicted - offset) / scale, original.predict(corpus.counts), atol=0.3
    )
    assert rescaled.score(corpus.counts, targets * scale + offset) == pytest.approx(0.95, abs=0.045)


def test_predictions_are_linear_in_the_topic_proportions(corpus, targets):
    model = fit_regressor(corpus.texts, 50 + 10 * targets)
    expected = model.transform(corpus.texts) @ model.coef_[0]
    np.testing.assert_allclose(model.predict(corpus.texts), expected, rtol=1e-5)


@pytest.mark.parametrize("preset", ["default", "published"])
def test_a_constant_target_is_predicted_exactly(make_corpus, preset):
    model = fit_regressor(make_corpus(600).texts, [0.1] * 600, preset=preset)
    assert model.predict(["t0w0 t1w1", ""]).tolist() == [0.1, 0.1]
    assert model.score(["t0w0", "t1w1"], [0.1, 0.1]) == 1


def test_documents_with_no_known_word_get_the_weighted_mean(corpus, targets):
    weights = 1 + corpus.labels
    predicted = fit_regressor(corpus.texts, targets, weights).predict(["", "zzz"])
    np.testing.assert_allclose(predicted, [np.average(targets, weights=weights)] * 2)


def test_multiple_targets_may_have_missing_values(make_corpus):
    data = make_corpus(900, 4)
    truth = data.proportions @ [[1, 0, 0], [0, 1e6, 0], [-1, 0, 0], [0, -1e6, 0]] + 7
    observed = np.where(np.random.default_rng(0).random(truth.shape) < 0.5, np.nan, truth)
    model = fit_regressor(data.counts, observed)
    assert model.predict(data.counts).shape == truth.shape
    assert model.score(data.counts, truth) > 0.9 and model.score(data.counts, observed) > 0.9
    nullable = fit_regressor(data.counts, pd.DataFrame(observed).astype("Float64"))
    assert np.array_equal(nullable.coef_, model.coef_)
    observed[:, 2] = np.nan
    assert model.score(data.counts, observed) > 0.9


def test_a_single_column_target_is_predicted_as_a_column(corpus, targets):
    assert fit_regressor(corpus.counts, targets[:, None]).predict(corpus.counts).shape == (300, 1)


def test_rows_with_no_target_are_predicted(corpus, targets):
    model = fit_regressor(
        corpus.counts, (v if row % 4 == 0 else None for row, v in enumerate(targets))
    )
    assert model.score(corpus.counts, targets) > 0.85


def test_a_row_of_zero_weight_has_no_effect(corpus, targets):
    weighted = fit_regressor([*corpus.texts, "t0w0 new"], [*targets, 1e9], [1] * 300 + [0])
    assert np.array_equal(weighted.coef_, fit_regressor(corpus.texts, targets).coef_)


def test_a_skewed_target_is_predicted_without_bias(make_corpus):
    data = make_corpus(n_themes=2, labels=[0] * 1960 + [1] * 40)
    predicted = fit_regressor(data.counts, 100.0 * data.labels).predict(data.counts)
    assert predicted[-40:].mean() == pytest.approx(100, abs=20)
    assert predicted[:-40].mean() == pytest.approx(0, abs=2)


def test_twenty_rows_are_enough_to_fit():
    ratings = {"great": 5, "good": 4, "poor": 2, "awful": 1}
    nouns = ["film", "cast", "plot", "music", "ending"]
    texts = [f"The {noun} was {word}." for word in ratings for noun in nouns]
    targets = np.repeat([*ratings.values()], 5)
    assert fit_regressor(texts, targets).score(texts, targets) > 0.8


def test_validation_loss_is_computed_on_validation_data(make_corpus):
    train, validation = (make_corpus(600, purity=0.3, seed=seed) for seed in (0, 1))
    y, validation_y = (5 + 3 * data.proportions[:, 0] for data in (train, validation))
    model = fit_regressor(train.texts, y, validation_data=(validation.texts, validation_y))
    loss = np.mean((model.predict(validation.texts) - validation_y) ** 2) / y.var() / 2
    assert model.validation_loss_history_[-1] == pytest.approx(loss, rel=0.02)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["good", "bad"], "BPsLDAClassifier"),
        ([1, np.inf], "infinity"),
        ([1, 10**400], "too large"),
        ([None, None], "every row"),
        ([[1, None], [2, None]], "every row"),
        (np.zeros((2, 2, 2)), "dimensions"),
        (np.array(["2020-01-01", "2021-01-01"], "datetime64[D]"), "dates"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_describe_the_invalid_target(y, message):
    with pytest.raises(ValueError, match=message):
        fit_regressor(["apple", "pear"], y)


def test_a_refit_does_not_change_the_previous_topic_model(corpus):
    """Lazy Dask predictions hold the `TopicModel` that was current when they were created."""
    X, y = corpus.counts, corpus.proportions[:, 0]
    model = BPsLDARegressor(random_state=0).fit(X, y)
    snapshot, before = to_topic_model(model), model.predict(X)
    model.fit(X, -y)
    np.testing.assert_array_equal(snapshot.predict(X), before)
