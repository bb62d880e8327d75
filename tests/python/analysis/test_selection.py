"""The search over the number of topics."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor, search_n_components


@pytest.mark.parametrize("estimator_type", [BPsLDAClassifier, BPsLDARegressor, BPLDA, PLSA])
@pytest.mark.parametrize("input_format", ["texts", "counts"])
def test_enough_topics_score_higher_than_too_few(make_corpus, estimator_type, input_format):
    data = make_corpus(400, 5)
    estimator = estimator_type(random_state=0, n_jobs=1)
    X = getattr(data, input_format)
    result = search_n_components(estimator, X, data.labels, candidates=np.array([5, 1, 5]))
    assert list(result.scores) == [1, 5] and result.scores[5] > result.scores[1]
    assert result.best == 5 and type(result.best) is int
    assert vars(estimator) == vars(estimator_type(random_state=0, n_jobs=1))
    assert search_n_components(estimator, X, data.labels, [1, 5]) == result


def test_scores_are_computed_on_holdout_rows(make_corpus):
    labels = np.random.default_rng(0).integers(2, size=300)
    texts = [f"word{row} " * 5 for row in range(300)]
    model = BPsLDAClassifier(4, random_state=0, n_jobs=1)
    assert search_n_components(model, texts, labels, [4]).scores[4] < 0.7
    assert model.fit(texts, labels).score(texts, labels) > 0.9


def test_rare_classes_and_unlabeled_rows_are_not_held_out(corpus):
    labels = [str(k) if row < 60 else None for row, k in enumerate(corpus.labels)]
    texts = [*corpus.texts, *(f"only{k}" for k in range(10))]
    labels += [f"rare{k}" for k in range(10)]
    model = BPsLDAClassifier(random_state=0, n_jobs=1)
    result = search_n_components(model, iter(texts), iter(labels), [32, 16])
    assert result.scores == {16: 1, 32: 1} and result.best == 16


def test_zero_weight_rows_are_excluded(corpus):
    model = BPsLDARegressor(random_state=0, n_jobs=1)
    weights = [1] * 300 + [0] * 300
    doubled = corpus.texts * 2, np.r_[corpus.labels, -corpus.labels]
    expected = search_n_components(model, corpus.texts, corpus.labels, [4])
    assert search_n_components(model, *doubled, [4], sample_weight=weights) == expected


def test_default_candidates_start_at_the_number_of_seeded_topics(corpus):
    model = BPsLDAClassifier(seed_words=[[f"T0W{k}"] for k in range(6)], random_state=0, n_jobs=1)
    label_lists = [["all", str(k)] for k in corpus.labels]
    result = search_n_components(model, corpus.texts, label_lists)
    assert list(result.scores) == [6, 10, 20, 50, 100] and result.scores[result.best] == 1


def test_seed_words_find_the_named_columns(corpus):
    model = BPsLDAClassifier(seed_words=[["t0w0"]], random_state=0, n_jobs=1)
    table = pd.DataFrame(corpus.counts.toarray(), columns=corpus.words)
    named = search_n_components(
        model, corpus.counts, corpus.labels, [4, 6], words=iter(corpus.words)
    )
    assert search_n_components(model, table, corpus.labels, [4, 6]) == named


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"candidates": []}, "empty"),
        ({"candidates": 5}, "list of integers"),
        ({"candidates": [2, 0]}, "candidate"),
        ({"y": None}, "requires y"),
        ({"y": list(range(10))}, "too few"),
        ({"y": [None] * 10}, "too few"),
        ({"X": [], "y": []}, "no documents"),
        ({"validation_fraction": 1}, "validation_fraction"),
        ({"estimator": Ridge()}, "topic model"),
        ({"estimator": BPLDA(), "sample_weight": [1] * 10}, "no sample_weight"),
    ],
    ids=str,
)
def test_invalid_arguments_are_rejected(arguments, message):
    valid_arguments = {"estimator": BPsLDAClassifier(), "X": ["a", "b"] * 5, "y": [0, 1] * 5}
    with pytest.raises(ValueError, match=message):
        search_n_components(**{**valid_arguments, **arguments})
