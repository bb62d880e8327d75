"""Labels that differ only in spelling."""

import numpy as np
import pytest

import pybplda
from pybplda import BPsLDAClassifier
from pybplda.io import Stream

TEXTS = ["fine film", "dull plot", "long night"] * 4


@pytest.mark.parametrize(
    "pair", [("HAM", "ham"), ("ham", "ham "), ("ham", "ham."), ("1", "1.0"), ("a", "\uff41")]
)
def test_every_training_path_rejects_similar_labels(pair):
    labels, model = [*pair, "spam"] * 4, BPsLDAClassifier()
    for train in (
        lambda: model.fit(TEXTS, labels),
        lambda: model.fit(TEXTS, np.array(labels)),
        lambda: model.fit(TEXTS, [[label] for label in labels]),
        lambda: model.fit(Stream.of_rows(list(zip(TEXTS, labels, strict=True)), batch_size=1)),
        lambda: model.partial_fit(TEXTS, labels, classes=labels),
    ):
        with pytest.raises(ValueError, match="similar_labels='keep'") as error:
            train()
        assert f"{pair[0]!r}, {pair[1]!r}." in str(error.value)


def test_kept_labels_are_classes_through_saving_and_updates(tmp_path):
    labels = ["a", "A", "b"] * 4
    BPsLDAClassifier(similar_labels="keep", random_state=0).fit(TEXTS, labels).save(tmp_path / "m")
    model = pybplda.load(tmp_path / "m")
    assert model.similar_labels == "keep"
    assert model.score(TEXTS, labels) == 1
    assert model.score(TEXTS, ["A", "a", "b"] * 4) == pytest.approx(1 / 3)
    model.set_params(similar_labels="error").partial_fit(TEXTS, labels, classes=labels)
    assert model.classes_.tolist() == ["A", "a", "b"]


@pytest.mark.parametrize("make_row", [str, lambda label: [label]], ids=["single", "lists"])
def test_scoring_reads_another_spelling_as_the_class(make_row):
    labels = list(map(make_row, ["ham", "spam", "eggs"] * 4))
    variants = list(map(make_row, ["HAM", "spam ", "eggs"] * 4))
    model = BPsLDAClassifier(random_state=0).fit(TEXTS, labels, validation_data=(TEXTS, variants))
    assert model.score(TEXTS, variants) == model.validation_score_ == 1


def test_an_invalid_choice_is_rejected():
    with pytest.raises(ValueError, match="similar_labels"):
        BPsLDAClassifier(similar_labels="merge").fit(TEXTS, ["a", "b", "c"] * 4)
