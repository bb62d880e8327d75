"""Outliers and bounded scales, in each way of training a regressor."""

import warnings

import numpy as np
import pytest
from support.reviews import EXTREME_TEXTS, make_reviews
from support.sharding import ShardedRegressor, make_row_stream

import pybplda
from pybplda import BPsLDARegressor

TEXTS, RATINGS = make_reviews(2500, filler_count=15)
HOLDOUT = make_reviews(1000, seed=1, filler_count=15)


def fit_in_memory(texts, y):
    return BPsLDARegressor(random_state=0).fit(texts, y)


def fit_stream(texts, y):
    return ShardedRegressor(random_state=0).fit(make_row_stream(texts, y))


def fit_batches(texts, y):
    model = BPsLDARegressor(random_state=0)
    for start in range(0, len(y), 500):
        model.partial_fit(texts[start : start + 500], y[start : start + 500])
    return model


each_fit = pytest.mark.parametrize("fit_model", [fit_in_memory, fit_stream, fit_batches])


@each_fit
@pytest.mark.parametrize("outliers", [[99999], [-999] * 150, [1e9, -700, 4321]])
def test_outliers_are_named_and_cost_no_accuracy(fit_model, outliers):
    y = RATINGS.copy()
    y[417 : 417 + len(outliers)] = outliers
    with pytest.warns(UserWarning, match="far outside") as caught:
        model = fit_model(TEXTS, y)
    assert f"{outliers[0]:.0f} in row 417" in str(caught[0].message)
    assert model.score(*HOLDOUT) > fit_model(TEXTS, RATINGS).score(*HOLDOUT) - 0.02
    assert 1 <= model.predict(EXTREME_TEXTS).min() < model.predict(EXTREME_TEXTS).max() == 5


def test_the_warning_counts_rows_of_weight_zero_and_names_the_target():
    y, weights = np.c_[RATINGS, RATINGS], np.arange(len(RATINGS)) % 3.0
    y[[99, 100], 1] = 99999  # row 99 has weight zero
    with pytest.warns(UserWarning, match=r"1 target value of y .* row 100 \(target 1\)\.$"):
        model = BPsLDARegressor(random_state=0).fit(TEXTS, y, weights)
    assert model.validation_score_ > 0.4


def test_an_outlier_in_validation_data_is_not_scored():
    y = np.r_[HOLDOUT[1][:-1], 99999]
    with pytest.warns(UserWarning, match="of validation_data .* row 999"):
        model = BPsLDARegressor(random_state=0).fit(TEXTS, RATINGS, validation_data=(HOLDOUT[0], y))
    assert model.validation_score_ == pytest.approx(model.score(*HOLDOUT), abs=0.01)


@each_fit
def test_rare_large_values_that_a_word_predicts_are_kept(fit_model):
    is_large = np.arange(len(TEXTS)) % 125 == 0
    texts = [text + " yacht" * flag for text, flag in zip(TEXTS, is_large.tolist(), strict=True)]
    with warnings.catch_warnings(action="error"):
        model = fit_model(texts, RATINGS + 500 * is_large)
    assert model.predict([TEXTS[0] + " yacht"])[0] > 25


def test_an_error_beyond_predictable_large_values_is_still_an_outlier():
    is_large = np.arange(len(TEXTS)) % 125 == 0
    texts = [text + " yacht" * flag for text, flag in zip(TEXTS, is_large.tolist(), strict=True)]
    y = np.where(is_large, 999, RATINGS)
    y[7] = 12_345_678
    with pytest.warns(UserWarning, match="1 target value .* row 7"):
        assert fit_in_memory(texts, y).predict([TEXTS[0] + " yacht"])[0] > 25


@each_fit
def test_predictions_are_clipped_to_the_scale_also_after_loading(fit_model, tmp_path):
    model, texts = fit_model(TEXTS, RATINGS), [*EXTREME_TEXTS, *HOLDOUT[0]]
    unclipped = model.transform(texts) @ model.coef_[0]
    assert unclipped.max() > 5
    np.testing.assert_allclose(model.predict(texts), np.clip(unclipped, 1, 5), atol=1e-4)
    model.save(tmp_path / "m")
    loaded = pybplda.load(tmp_path / "m")
    np.testing.assert_array_equal(loaded.predict(texts), model.predict(texts))
    with pytest.warns(UserWarning, match="99999 in row 0"):
        assert loaded.partial_fit(TEXTS[:1], [99999]).predict(texts).max() == 5


def test_explanations_add_up_to_the_clipped_prediction():
    model, texts = fit_in_memory(TEXTS, RATINGS), [*EXTREME_TEXTS, "good1", *HOLDOUT[0][:40]]
    for each, prediction in zip(model.explain(texts), model.predict(texts), strict=True):
        assert each.score == pytest.approx(prediction, abs=1e-5)
        for baseline, parts in ((each.baseline, each.topics), (each.word_baseline, each.words)):
            assert baseline + sum(x.contribution for x in parts) == pytest.approx(each.score)


def test_the_published_preset_is_unbounded():
    model = BPsLDARegressor(preset="published", max_iter=1).fit(TEXTS[:200], RATINGS[:200])
    assert model.__topic_model__().weights.output_bounds is None


def fit_descending(y, batch_size):
    """Train on the reviews from the highest rating to the lowest. ``y`` is in that order."""
    texts = [TEXTS[row] for row in np.argsort(-RATINGS, kind="stable")]
    model = BPsLDARegressor(random_state=0, n_jobs=1)
    for start in range(0, len(y), batch_size):
        model.partial_fit(texts[start : start + batch_size], y[start : start + batch_size])
    return model


def test_a_descending_stream_scores_like_a_shuffled_one():
    model = fit_descending(np.sort(RATINGS)[::-1], 100)
    assert model.score(*HOLDOUT) > fit_batches(TEXTS, RATINGS).score(*HOLDOUT) - 0.02


@pytest.mark.parametrize(
    ("row", "value", "message"),
    [(0, 99999, "99999 in row 0"), (301, 88888, "88888 in row 1"), (0, 77, "earlier .* 77")],
)
def test_an_outlier_among_constant_first_batches_is_reported_once(row, value, message):
    y = np.sort(RATINGS)[::-1].copy()
    expected = fit_descending(y, 100).score(*HOLDOUT)
    y[row] = value
    with pytest.warns(UserWarning, match=message) as caught:
        model = fit_descending(y, 100)
    assert len(caught) == 1
    assert model.score(*HOLDOUT) > expected - 0.02


def test_an_outlier_in_a_first_batch_of_five_rows_is_reported_later():
    model = BPsLDARegressor(random_state=0).partial_fit(TEXTS[:5], [99999, *RATINGS[1:5]])
    with pytest.warns(UserWarning, match="1 target value of earlier batches .* 99999"):
        model.partial_fit(TEXTS[5:], RATINGS[5:])
    assert model.score(*HOLDOUT) > 0.4
