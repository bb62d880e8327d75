"""Training on corpora with copies."""

import numpy as np
import pytest
from support.duplicates import make_random_texts
from support.sharding import make_row_stream

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor

OPTIONS = {"random_state": 0, "n_jobs": 1}
TEXTS, LABELS = make_random_texts(300), [0] * 240 + [1] * 60


@pytest.mark.parametrize("estimator_type", [BPsLDAClassifier, BPsLDARegressor, BPLDA])
def test_repeating_every_row_does_not_change_the_model(estimator_type):
    once = estimator_type(**OPTIONS).fit(TEXTS, LABELS)
    repeated = estimator_type(**OPTIONS).fit(TEXTS * 8, LABELS * 8)
    assert repeated.vocabulary_ == once.vocabulary_
    np.testing.assert_allclose(repeated.components_, once.components_, atol=1e-5)


def test_repeating_every_row_of_a_stream_does_not_change_the_model():
    once = BPsLDAClassifier(**OPTIONS).fit(TEXTS, LABELS)
    repeated = BPsLDAClassifier(**OPTIONS).fit(make_row_stream(TEXTS * 8, LABELS * 8))
    np.testing.assert_allclose(repeated.components_, once.components_, atol=1e-5)


def test_oversampling_favors_a_class_without_changing_the_vocabulary_or_the_topic_count():
    once = BPsLDAClassifier(**OPTIONS).fit(TEXTS, LABELS)
    oversampled = BPsLDAClassifier(**OPTIONS).fit(TEXTS + TEXTS[240:] * 3, LABELS + [1] * 180)
    assert oversampled.vocabulary_ == once.vocabulary_
    assert oversampled.n_components_ == once.n_components_
    unseen = make_random_texts(500, seed=1)
    assert oversampled.predict_proba(unseen)[:, 1].mean() > once.predict_proba(unseen)[:, 1].mean()


def test_plsa_maximizes_the_likelihood_of_every_given_row():
    model = PLSA(1, **OPTIONS).fit([*TEXTS, *["alpha beta gamma delta"] * 30])
    probabilities = dict(zip(model.vocabulary_, model.components_[0], strict=True))
    assert probabilities["alpha"] > 20 * min(probabilities.values())
