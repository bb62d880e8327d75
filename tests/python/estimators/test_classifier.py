"""BPsLDAClassifier with one label per document."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from support.estimators import fit_classifier

from pybplda import BPsLDAClassifier


@pytest.mark.parametrize(
    "classes",
    [["x", "y", "z"], [-1, 0, 1], ["", "nan", "None"], [1.0, 2.0, 5.0], [2**62, 2**62 + 1, 0]],
    ids=str,
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical, iter])
def test_predictions_have_the_values_and_type_of_the_labels(corpus, classes, container):
    labels = [classes[k] for k in corpus.labels]
    model = fit_classifier(corpus.counts, container(labels))
    assert model.classes_.tolist() == sorted(classes)
    predicted = model.predict(corpus.counts).tolist()
    assert predicted == labels and type(predicted[0]) is type(labels[0])
    assert model.score(corpus.counts, container(labels)) == 1


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
@pytest.mark.parametrize("classes", [["x", "y", "z"], [-1, 0, 1], [2**62, 2**62 + 1, 0]], ids=str)
def test_unlabeled_rows_are_neither_a_class_nor_scored(corpus, classes, missing):
    labels = [classes[k] if row % 5 == 0 else missing for row, k in enumerate(corpus.labels)]
    model = fit_classifier(corpus.counts, labels)
    predicted = model.predict(corpus.counts).tolist()
    assert np.mean([p == classes[k] for p, k in zip(predicted, corpus.labels, strict=True)]) > 0.98
    assert type(predicted[0]) is type(classes[0])
    assert model.score(corpus.counts, labels) == 1


def test_unlabeled_rows_train_words_absent_from_labeled_rows(make_corpus):
    data = make_corpus(1000, 2, n_own=40, purity=0.95)
    is_labeled = np.arange(1000) < 40
    is_unlabeled_word = np.arange(80) % 40 >= 20
    counts = data.counts.toarray()
    counts[np.ix_(is_labeled, is_unlabeled_word)] = 0
    model = fit_classifier(counts, np.where(is_labeled, data.labels, np.nan), n_components=2)
    assert model.score(counts[~is_labeled] * is_unlabeled_word, data.labels[~is_labeled]) > 0.9


def test_probabilities_are_a_softmax_of_the_topic_proportions(corpus):
    model = fit_classifier(corpus.texts, corpus.labels, gamma=2.0)
    odds = np.exp(model.transform(corpus.texts) @ model.coef_.T)
    expected = odds / odds.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.predict_proba(corpus.texts), expected, atol=1e-5)


def test_documents_with_no_known_word_get_the_class_priors(make_corpus):
    data = make_corpus(labels=[0] * 150 + [1] * 30 + [2] * 20)
    model = fit_classifier(data.texts, data.labels)
    np.testing.assert_allclose(model.predict_proba(["", " \n", "zzz"]), [[0.75, 0.15, 0.1]] * 3)


@pytest.mark.parametrize("seed", range(3))
def test_twenty_classes_are_all_predicted_with_five_topics(make_corpus, seed):
    data = make_corpus(1000, 20, seed=seed)
    model = fit_classifier(data.counts, data.labels, n_components=5)
    assert len(set(model.predict(data.counts))) == 20
    assert model.score(data.counts, data.labels) > 0.9


def test_a_thousand_classes_are_learned(make_corpus):
    labels = np.arange(4000) % 1000
    rng = np.random.default_rng(0)
    texts = [" ".join(f"c{k}w{w}" for w in rng.integers(4, size=8)) for k in labels]
    model = fit_classifier(texts[:3000], labels[:3000])
    assert model.score(texts[3000:], labels[3000:]) > 0.9


def test_early_stopping_keeps_classes_with_one_member(make_corpus):
    data = make_corpus(n_themes=4, labels=[0] * 300 + [1] * 300 + [2, 3], purity=1)
    model = fit_classifier(data.counts, data.labels)
    assert len(model.validation_loss_history_) > 0
    assert model.predict(data.counts[-2:]).tolist() == [2, 3]


def test_every_row_may_be_its_own_class():
    texts = ["red apple", "green pear", "blue sky", "grey stone"]
    assert fit_classifier(texts, list("abcd")).predict(texts).tolist() == list("abcd")


def test_twenty_rows_are_enough_to_generalize():
    nouns = ["film", "cast", "plot", "music", "ending"]
    texts = [
        f"The {noun} was {adjective}."
        for adjective in ("great", "lovely", "awful", "dull")
        for noun in nouns
    ]
    model = fit_classifier(texts, [True] * 10 + [False] * 10)
    predicted = model.predict(["A great story", "lovely!", "An awful story", "so dull"])
    assert predicted.tolist() == [True, True, False, False]


@pytest.mark.parametrize("n_rows", [2, 20, 1000])
def test_a_vocabulary_of_two_words_is_learned(n_rows):
    model = fit_classifier(["yes", "no"] * (n_rows // 2), [1, 0] * (n_rows // 2))
    assert model.predict(["no", "yes"]).tolist() == [0, 1]


def test_labels_independent_of_the_words_get_the_class_priors():
    labels = np.arange(1000) % 5 == 0
    probability = fit_classifier(["same words"] * 1000, labels).predict_proba(["same words"])[0, 1]
    assert probability == pytest.approx(0.2, abs=0.05)


def test_random_labels_do_not_give_confident_predictions(make_corpus):
    data = make_corpus(2000, n_own=300)
    labels = np.random.default_rng(1).integers(2, size=2000)
    model = fit_classifier(data.counts[:1000], labels[:1000])
    assert log_loss(labels[1000:], model.predict_proba(data.counts[1000:])) < np.log(2) + 0.03


def test_too_many_coefficients_are_rejected():
    with pytest.raises(ValueError, match="10,000 outputs by 10,000 topics is above the limit"):
        fit_classifier(["a"] * 10_000, np.arange(10_000), n_components=10_000)


def test_validation_loss_is_computed_on_validation_data(make_corpus):
    train, validation = (make_corpus(600, purity=0.3, seed=seed) for seed in (0, 1))
    model = fit_classifier(
        train.texts, train.labels, validation_data=(validation.texts, validation.labels)
    )
    loss = log_loss(validation.labels, model.predict_proba(validation.texts))
    assert model.validation_loss_history_[-1] == pytest.approx(loss, rel=0.01)


def test_without_early_stopping_nothing_is_held_out(make_corpus):
    data = make_corpus(600)
    assert len(fit_classifier(data.counts, data.labels).validation_loss_history_) > 0
    assert (
        len(
            fit_classifier(
                data.counts, data.labels, early_stopping=np.False_
            ).validation_loss_history_
        )
        == 0
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": None}, "requires y"),
        ({"y": "abab"}, "label for each"),
        ({"y": {"a": 0, "b": 1, "c": 0, "d": 1}}, "label for each"),
        ({"y": {"a", "b", "c", "d"}}, "label for each"),
        ({"y": [0, 1]}, "4 documents, but y has 2"),
        ({"y": [1, 1, 1, None]}, "one class, 1;"),
        ({"y": [None] * 4}, "no label"),
        ({"y": [0.5, 1, 2, 3]}, "BPsLDARegressor"),
        ({"y": [1, "1", 2, "2"]}, "mixes labels of type int and str"),
        ({"y": [[["a"]], ["b"], [], []]}, "label"),
        ({"y": [["a", np.nan], ["b"], [], []]}, "None or NaN among"),
        ({"y": np.arange(8).reshape(4, 2)}, "indicator"),
        ({"y": np.array([[0, np.nan]] + [[1, 0]] * 3)}, "Row 0"),
        ({"y": [[], [], [], []]}, "0 classes"),
        ({"sample_weight": [1, -1, 1, 1]}, "negative in row 1"),
        ({"sample_weight": [1, np.nan, 1, 1]}, "sample_weight contains NaN"),
        ({"class_weight": {"0": 2}}, "not a class"),
        ({"class_weight": "even"}, "class_weight"),
        ({"seed_words": ["apple"]}, "list of words for each"),
        ({"seed_words": [["aple"]]}, "Close to it: apple"),
        ({"seed_words": [["apple"], ["pear"]], "n_components": 1}, "pins 2"),
        ({"seed_words": [["apple"]], "preset": "published"}, "not part of"),
        ({"validation_data": ["apple"]}, "pair"),
        ({"validation_data": (["apple"], [5])}, "label 5"),
        ({"validation_data": (["zzz"], [0])}, "no document"),
        ({"validation_data": (["apple"], [0]), "class_weight": {0: 0}}, "no document"),
        ({"validation_fraction": 0.9}, "validation_fraction"),
        ({"beta": 1.1}, "beta"),
    ],
    ids=str,
)
def test_errors_name_the_invalid_label_or_option(arguments, message):
    with pytest.raises(ValueError, match=message):
        fit_classifier(
            ["apple", "pear", "apple pie", "pear tart"], **{"y": [0, 1, 0, 1], **arguments}
        )


def test_twenty_string_classes_are_all_predicted_with_five_topics(make_corpus):
    data = make_corpus(1000, 20)
    names = [f"class {label}" for label in data.labels]
    predicted = BPsLDAClassifier(5, random_state=0).fit(data.texts, names).predict(data.texts)
    assert set(predicted.tolist()) == set(names)
