"""``score`` against scikit-learn's metrics, and a single text against a batch."""

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, r2_score

from pybplda import BPsLDAClassifier, BPsLDARegressor

TEXTS = ["a fine film", "a dull film", "fine acting", "dull acting"] * 5


def fit_estimator(estimator_type, y, X=TEXTS):
    return estimator_type(random_state=0, n_jobs=1).fit(X, y)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", [(20,), (20, 3)])
def test_scores_agree_with_scikit_learn(seed, shape):
    random = np.random.default_rng(seed)
    weights = random.random(20)
    for estimator_type, metric, (y, y_true) in [
        (BPsLDAClassifier, accuracy_score, random.integers(2, size=(2, *shape))),
        (BPsLDARegressor, r2_score, random.normal(size=(2, *shape))),
    ]:
        model = fit_estimator(estimator_type, y)
        expected = metric(y_true, model.predict(TEXTS), sample_weight=weights)
        assert model.score(TEXTS, y_true, weights) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0, 1] * 10, "labels such as 0, but the model's are such as 'good'"),
        (["good", 1] * 10, "mixes labels"),
        ([0.5, 1.0] * 10, "continuous"),
        ([["good"], ["bad", "good"]] * 10, "one label per row"),
        (np.eye(2)[[0, 1] * 10], "one label per row"),
    ],
)
def test_labels_of_another_type_are_rejected(y, message):
    with pytest.raises(ValueError, match=message):
        fit_estimator(BPsLDAClassifier, ["good", "bad"] * 10).score(TEXTS, y)


def test_r2_of_one_row_is_undefined():
    with pytest.warns(UserWarning, match="fewer than two"):
        assert np.isnan(fit_estimator(BPsLDARegressor, [9, 1] * 10).score(TEXTS[:1], [9]))


def test_a_single_text_has_the_results_and_errors_of_a_batch():
    model, texts = fit_estimator(BPsLDAClassifier, [1, 0] * 10), ["Fine film", "", "zebra"]
    individual = [model.predict_proba([text])[0] for text in texts]
    np.testing.assert_array_equal(individual, model.predict_proba(texts))
    with pytest.raises(NotFittedError):
        BPsLDAClassifier().predict(["fine"])
    with pytest.raises(ValueError, match="not fitted on raw text"):
        fit_estimator(BPsLDAClassifier, [1, 0] * 10, [text.split() for text in TEXTS]).predict(
            ["fine"]
        )
