"""BPsLDAClassifier's class_weight and sample_weight."""

import numpy as np
import pytest
from sklearn.metrics import recall_score
from support.estimators import fit_classifier

from pybplda._model import to_topic_model


def test_balanced_class_weights_raise_minority_recall(make_corpus):
    train = make_corpus(n_themes=2, labels=[0] * 1980 + [1] * 20, purity=0.3, length=12)
    test = make_corpus(400, 2, purity=0.3, length=12, seed=1)
    unweighted, balanced = (
        recall_score(
            test.labels,
            fit_classifier(train.counts, train.labels, class_weight=class_weight).predict(
                test.counts
            ),
        )
        for class_weight in (None, "balanced")
    )
    assert balanced > unweighted + 0.2


def test_class_weights_are_equivalent_to_sample_weights(corpus):
    by_class = fit_classifier(corpus.counts, corpus.labels, class_weight={0: 4})
    by_row = fit_classifier(corpus.counts, corpus.labels, np.where(corpus.labels == 0, 4, 1))
    assert to_topic_model(by_class).encoder.get_class_weights().tolist() == [4, 1, 1]
    assert to_topic_model(by_row).encoder.get_class_weights().tolist() == [1, 1, 1]
    np.testing.assert_allclose(by_class.coef_, by_row.coef_, atol=1e-4)


def test_conflicting_duplicates_get_the_label_with_the_larger_weight(corpus):
    labels = np.r_[corpus.labels, (corpus.labels + 1) % 3]
    for weights, expected in (([9, 1], labels[:300]), ([1, 9], labels[300:])):
        model = fit_classifier(corpus.texts * 2, labels, np.repeat(weights, 300))
        assert model.score(corpus.texts, expected) > 0.95


def test_a_row_of_zero_weight_has_no_effect(corpus):
    unweighted = fit_classifier(corpus.texts, corpus.labels)
    weighted = fit_classifier(
        ["other words t0w0", *corpus.texts], [7, *corpus.labels], [0] + [1e-9] * 300
    )
    assert weighted.vocabulary_ == unweighted.vocabulary_
    assert np.array_equal(
        weighted.predict_proba(corpus.texts), unweighted.predict_proba(corpus.texts)
    )


def test_score_applies_sample_weights(corpus):
    model = fit_classifier(corpus.counts, corpus.labels)
    labels = [corpus.labels[0], 99, None]
    assert model.score(corpus.counts[:3], labels, [3, 1, 5]) == pytest.approx(0.75)
    with pytest.raises(ValueError, match="no label"):
        model.score(corpus.counts[:3], labels, [0, 0, 5])
