"""One-word documents and their explanations follow the direction of the data."""

import numpy as np
import pytest
from support.reviews import BAD_WORDS, GOOD_WORDS, make_reviews
from support.sharding import ShardedClassifier, ShardedRegressor, make_row_stream

from pybplda._model import to_topic_model


def make_companion_reviews(top_fraction, other_fraction):
    """Add "companion" to those fractions of the most positive texts, by whether they are rated 5.

    It goes with high ratings, but lowers the rating given the other words.
    """
    texts, ratings = make_reviews(3000)
    fractions = np.where(ratings == 5, top_fraction, other_fraction)
    is_positive = np.array([text.count("good") >= 7 for text in texts])
    has_companion = is_positive & ((np.arange(len(texts)) % 12 + 0.5) / 12 < fractions)
    assert ratings[has_companion].mean() > ratings.mean() + 0.3
    pairs = zip(texts, has_companion.tolist(), strict=True)
    return [text + " companion" * flag for text, flag in pairs], ratings


@pytest.fixture(scope="module")
def reviews():
    return make_companion_reviews(0.5, 0.5)


def test_a_word_with_a_reversed_conditional_effect_is_tilted():
    model = ShardedRegressor(random_state=0).fit(*make_companion_reviews(1 / 6, 0.5))
    assert model.predict(["companion"]) > model.predict([""])


def test_a_tilt_that_would_cost_accuracy_is_reverted():
    model = ShardedRegressor(random_state=0).fit(*make_companion_reviews(0.25, 1))
    assert model.predict(["companion"]) < model.predict([""])


@pytest.mark.parametrize("is_streamed", [False, True])
@pytest.mark.parametrize("estimator_type", [ShardedRegressor, ShardedClassifier])
def test_one_word_moves_the_output_in_the_direction_of_the_data(
    reviews, estimator_type, is_streamed
):
    texts, ratings = reviews
    is_regressor = estimator_type is ShardedRegressor
    y = ratings if is_regressor else (ratings > 3).astype(int)
    data = (make_row_stream(texts, y),) if is_streamed else (texts, y)
    model = estimator_type(random_state=0).fit(*data)
    words, expected = ["companion", *GOOD_WORDS, *BAD_WORDS], [1] * 13 + [-1] * 12
    outputs = to_topic_model(model).compute_outputs(["", *words])[:, -1]
    assert np.sign(outputs[1:] - outputs[0]).tolist() == expected
    explanations = model.explain(words, 0 if is_regressor else 1)
    assert [np.sign(each.words[0].contribution) for each in explanations] == expected


def test_one_word_follows_the_data_after_partial_fit(reviews):
    model = ShardedRegressor(random_state=0).partial_fit(*reviews)
    assert model.predict(BAD_WORDS).max() < model.predict([""])[0] < model.predict(GOOD_WORDS).min()


def test_a_custom_alpha_applies_to_short_documents_too(reviews):
    model = ShardedRegressor(alpha=1.5, max_iter=1).fit(*reviews)
    assert to_topic_model(model).weights.short_prior is None
