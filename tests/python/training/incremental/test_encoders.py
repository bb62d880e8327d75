"""Classes, target statistics and weights that accumulate over batches."""

import numpy as np
import pytest
from support.incremental import CLASSES, fit_in_batches, get_model_state

from pybplda import BPsLDAClassifier, BPsLDARegressor
from pybplda._model import to_topic_model


def test_classes_are_declared_once_and_kept():
    model = BPsLDAClassifier()
    with pytest.raises(ValueError, match="classes must be passed"):
        model.partial_fit(["good"], ["yes"])
    model.partial_fit(["good"], ["yes"], classes=["yes", "no"]).partial_fit(["bad"], ["no"])
    assert model.predict(["bad", "good"]).tolist() == ["no", "yes"]
    with pytest.raises(ValueError, match="'maybe' in y is not among"):
        model.partial_fit(["so so"], ["maybe"])
    with pytest.raises(ValueError, match="cannot add a class"):
        model.partial_fit(["so so"], ["no"], classes=["yes", "no", "maybe"])
    for classes in ("yes", ["yes"], ["yes", None], [["yes", "no"]], 2):
        with pytest.raises(ValueError, match="classes"):
            BPsLDAClassifier().partial_fit(["good"], ["yes"], classes=classes)


def test_multilabel_predictions_have_the_format_of_the_labels(make_corpus):
    data = make_corpus(900)
    lists = [[label, (label + 1) % 3] for label in data.labels.tolist()]
    model = BPsLDAClassifier(random_state=0).partial_fit(["t0w0"], [None], CLASSES)
    model.partial_fit(["t0w0"], [[0, 1]])  # a label list that resembles an indicator row
    assert fit_in_batches(model, data.texts, lists).score(data.texts, lists) > 0.9
    indicator = 1 - np.eye(3, dtype=int)[data.labels]
    model = fit_in_batches(BPsLDAClassifier(random_state=0), data.texts, indicator, classes=None)
    assert (model.predict(data.texts) == indicator).mean() > 0.95
    with pytest.raises(ValueError, match="2 columns, but there are 3"):
        model.partial_fit(data.texts, indicator[:, :2])
    with pytest.raises(ValueError, match="column numbers"):
        BPsLDAClassifier().partial_fit(data.texts, indicator, classes=["c", "b", "a"])


@pytest.mark.parametrize("first_targets", [[5e6], [0.0] * 3, [4e6, 4e6 + 1e-6], [np.nan]])
def test_the_target_scale_recovers_from_an_unrepresentative_first_batch(make_corpus, first_targets):
    data = make_corpus(1500)
    y = 4e6 + 1e6 * data.labels
    model = BPsLDARegressor(random_state=0).partial_fit(
        ["t1w0"] * len(first_targets), first_targets
    )
    assert fit_in_batches(model, data.texts, y).score(data.texts, y) > 0.9
    observed = np.r_[first_targets, y][~np.isnan(np.r_[first_targets, y])]
    np.testing.assert_allclose(model.predict([""]), observed.mean())
    np.testing.assert_allclose(to_topic_model(model).encoder.means, observed.mean())
    np.testing.assert_allclose(to_topic_model(model).encoder.scales, observed.std())


def test_targets_with_missing_values_keep_separate_means(make_corpus):
    data = make_corpus(900)
    y = np.c_[data.labels, 100 - 10 * data.labels].astype(float)
    y[:200, 1] = y[500::2, 0] = np.nan
    model = fit_in_batches(BPsLDARegressor(random_state=0), data.texts, y)
    np.testing.assert_allclose(model.predict([""])[0], np.nanmean(y, axis=0))
    assert model.score(data.texts, y) > 0.85
    with pytest.raises(ValueError, match="1 targets; expected 2"):
        model.partial_fit(data.texts, data.labels)


def test_sample_weights_are_comparable_across_batches_and_zero_has_no_effect(corpus):
    model = fit_in_batches(BPsLDAClassifier(random_state=0), corpus.texts, corpus.labels)
    before = get_model_state(model)
    model.partial_fit(["unheard of"], [0], sample_weight=[0])
    assert get_model_state(model) == before
    model.partial_fit(corpus.texts[:1], [2], sample_weight=[300])
    np.testing.assert_allclose(model.predict_proba([""])[0], [1 / 6, 1 / 6, 2 / 3])


def test_balanced_class_weights_raise_minority_recall(make_corpus):
    labels = np.random.default_rng(0).permutation(np.arange(5000) < 50).astype(int)
    data, test = (make_corpus(n_themes=2, labels=y, purity=0.3) for y in (labels, [1] * 200))
    unweighted, balanced = (
        fit_in_batches(
            BPsLDAClassifier(class_weight=class_weight, random_state=0),
            data.counts,
            labels,
            classes=[0, 1],
        )
        for class_weight in (None, "balanced")
    )
    assert balanced.predict(test.counts).mean() > unweighted.predict(test.counts).mean() + 0.2
    assert balanced.score(data.counts, labels) > 0.6
