"""Validation scores on corpora with duplicates."""

import numpy as np
import pytest
from support.duplicates import make_random_texts, make_retweeted_rows
from support.sharding import ShardedClassifier, ShardedLDA, make_row_stream

from pybplda import BPsLDAClassifier, BPsLDARegressor, search_n_components
from pybplda.io import Stream

OPTIONS = {"random_state": 0, "n_jobs": 1}


# Cross-validation, a holdout set, and a corpus of which only a sample is grouped.
@pytest.mark.parametrize("n_texts", [300, 3000, 20_000])
def test_near_duplicates_do_not_make_random_labels_predictable(n_texts):
    model = BPsLDAClassifier(**OPTIONS).fit(*make_retweeted_rows(n_texts))
    assert model.validation_score_ < 0.6


def test_near_duplicates_in_shards_do_not_make_random_labels_predictable():
    model = ShardedClassifier(**OPTIONS).fit(make_row_stream(*make_retweeted_rows(1000)))
    assert model.validation_score_ < 0.6


def test_near_duplicates_do_not_make_random_numbers_predictable():
    assert BPsLDARegressor(**OPTIONS).fit(*make_retweeted_rows(1000)).validation_score_ < 0.05


@pytest.mark.parametrize("is_streamed", [False, True])
def test_near_duplicates_do_not_make_random_words_predictable(is_streamed):
    texts = make_retweeted_rows(1000)[0]
    model = ShardedLDA(30, **OPTIONS).fit(Stream.of_rows(texts) if is_streamed else texts)
    assert model.validation_score_ > 0.95 * model.baseline_score_


def test_near_duplicates_do_not_raise_the_scores_of_a_search():
    result = search_n_components(BPsLDAClassifier(**OPTIONS), *make_retweeted_rows(1000), [8])
    assert result.scores[8] < 0.6


@pytest.mark.parametrize("n_texts", [100, 1000])
@pytest.mark.parametrize(("n_first", "expected"), [(1, 0.5), (3, 0.75)])
def test_every_label_of_an_identical_text_is_scored(n_texts, n_first, expected):
    labels = np.repeat(["a"] * n_first + ["b"], n_texts)
    model = BPsLDAClassifier(**OPTIONS).fit(make_random_texts(n_texts) * (n_first + 1), labels)
    assert model.baseline_score_ == pytest.approx(expected)
    assert model.validation_score_ <= expected + 1e-9
