"""BPsLDAClassifier with label lists and indicator matrices."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import f1_score
from support.estimators import fit_classifier


@pytest.fixture(scope="module")
def multilabel_data(make_corpus):
    """Return counts, an indicator matrix, and the same labels as lists."""
    rng = np.random.default_rng(0)
    indicator = (rng.random((400, 4)) < 0.35).astype(int)
    theme_corpora = [
        make_corpus(n_themes=5, labels=[k] * 400, length=10, purity=1, seed=k) for k in range(5)
    ]
    has_theme = np.c_[indicator, np.ones(400)]
    counts = sum(sp.diags(has_theme[:, k]) @ theme.counts for k, theme in enumerate(theme_corpora))
    return (
        counts,
        indicator,
        [[label for label, is_set in zip("abcd", row, strict=True) if is_set] for row in indicator],
    )


def test_label_lists_and_indicator_matrices_agree(multilabel_data):
    counts, indicator, lists = multilabel_data
    list_model = fit_classifier(counts, lists)
    assert list_model.classes_.tolist() == list("abcd")
    assert list_model.score(counts, lists) == list_model.score(counts, indicator) > 0.9
    assert np.mean([a == b for a, b in zip(list_model.predict(counts), lists, strict=True)]) > 0.9
    label_formats = [
        indicator,
        indicator.tolist(),
        sp.csr_matrix(indicator),
        pd.DataFrame(indicator > 0),
    ]
    label_formats += [
        pd.DataFrame(indicator).astype("boolean"),
        pd.Series(lists),
        [*map(set, lists)],
    ]
    for labels in label_formats:
        model = fit_classifier(counts, labels)
        assert np.array_equal(model.predict_proba(counts), list_model.predict_proba(counts))
        assert model.score(counts, labels) == list_model.score(counts, lists)
    assert (
        f1_score(indicator, fit_classifier(counts, indicator).predict(counts), average="micro")
        > 0.95
    )


def test_an_empty_label_list_is_a_label_but_none_is_not(multilabel_data):
    counts, indicator, lists = multilabel_data
    is_unlabeled = np.arange(400) % 2 == 0
    list_model = fit_classifier(
        counts,
        [None if is_missing else row for is_missing, row in zip(is_unlabeled, lists, strict=True)],
    )
    indicator_with_nan = np.where(is_unlabeled[:, None], np.nan, indicator)
    rows = [
        None if is_missing else row
        for is_missing, row in zip(is_unlabeled, indicator.tolist(), strict=True)
    ]
    for labels in (indicator_with_nan, indicator_with_nan.tolist(), rows):
        model = fit_classifier(counts, labels)
        assert np.array_equal(model.predict_proba(counts), list_model.predict_proba(counts))
    assert list_model.predict(counts[lists.index([])]) == [[]]


def test_label_lists_of_equal_length_are_not_read_as_a_matrix(multilabel_data):
    counts, indicator, _ = multilabel_data
    lists = [np.flatnonzero(row).tolist() for row in indicator]
    model = fit_classifier(counts, lists)
    for expected in ([1], [0, 1], []):
        rows = [row for row, labels in enumerate(lists) if labels == expected]
        subset = counts[rows], [expected] * len(rows)
        assert model.score(*subset) > 0.8
        assert (
            len(fit_classifier(counts, lists, validation_data=subset).validation_loss_history_) > 0
        )


def test_single_label_lists_are_predicted_as_lists(corpus):
    lists = [["xyz"[k]] for k in corpus.labels]
    assert fit_classifier(corpus.counts, lists).predict(corpus.counts) == lists


def test_a_label_that_no_row_has_is_never_predicted(multilabel_data):
    counts, indicator, _ = multilabel_data
    predicted = fit_classifier(counts, np.c_[indicator, np.zeros(400), np.ones(400)]).predict(
        counts
    )
    assert not predicted[:, 4].any() and predicted[:, 5].all()


def test_an_oversized_label_matrix_is_rejected_before_allocation():
    with pytest.raises(ValueError, match="above the limit"):
        fit_classifier(["a"] * 60_000, sp.eye(60_000))
    with pytest.raises(ValueError, match="above the limit"):
        fit_classifier(["a"] * 60_000, [[k, k + 1] for k in range(60_000)])
