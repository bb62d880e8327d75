"""Saving and loading topic models."""

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from support.model_files import COUNTS, LABELS, TEXTS, TOKENS, rewrite_model_file

import pybplda
from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor, TextVectorizer

CASES = {
    "classes": (BPsLDAClassifier(class_weight={"sky": 2}, seed_words=[["rain"]]), TEXTS, LABELS),
    "integer classes": (BPsLDAClassifier(class_weight={-1: 2}), COUNTS, np.arange(60) % 3 - 1),
    "boolean classes": (BPsLDAClassifier(preset="published"), COUNTS, np.arange(60) % 2 == 0),
    "label lists": (BPsLDAClassifier(), TEXTS, [["a"], ["a", "b"], ["c"], None] * 15),
    "indicator": (BPsLDAClassifier(), TOKENS, np.eye(4, dtype=int)[np.arange(60) % 4]),
    "values": (BPsLDARegressor(3, alpha=np.full(3, 1.5)), TEXTS, 1e9 + np.arange(60) % 4),
    "several values": (BPsLDARegressor(), COUNTS, COUNTS[:, :2] * 1e-9),
    "lda": (BPLDA(3, vectorizer=TextVectorizer(stop_words={"and", "the"})), TEXTS, None),
    "plsa": (PLSA(3), TOKENS, None),
}


@pytest.mark.parametrize("case", CASES)
def test_saving_and_loading_preserves_the_model(case, tmp_path):
    model, X, y = CASES[case]
    model.set_params(random_state=0).fit(X, y).save(tmp_path / "first")
    loaded = pybplda.load(tmp_path / "first")
    assert type(loaded) is type(model)
    assert loaded.transform(X).tobytes() == model.transform(X).tobytes()
    assert loaded.top_words() == model.top_words()
    assert loaded.score(X, y) == model.score(X, y)
    if y is not None:
        np.testing.assert_equal(loaded.predict(X), model.predict(X))
        assert getattr(loaded.predict(X), "dtype", 0) == getattr(model.predict(X), "dtype", 0)
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    assert loaded.fit(X, y).components_.tobytes() == model.components_.tobytes()


def test_mutated_contents_with_a_valid_checksum_are_rejected_or_usable(tmp_path):
    original, path = tmp_path / "original", tmp_path / "changed"
    BPsLDAClassifier(3, random_state=0).fit(TEXTS, LABELS).save(original)
    random = np.random.default_rng(1)
    invalid_values = [None, -1, 10**30, "x", [], {}, {"array": [1], "dtype": "U999999999"}]

    def mutate_contents(description, arrays):
        name = random.choice(sorted(arrays.keys() - {"~checksum"}))
        section = description[random.choice(["inference", "attributes"])]
        match random.integers(5):
            case 0:
                raw = arrays[name].reshape(-1).view(np.uint8)
                raw[random.integers(len(raw), size=8)] = random.integers(256, size=8)
            case 1:
                arrays[name] = arrays[name][: random.integers(len(arrays[name]))]
            case 2:
                arrays[name] = np.zeros(arrays[name].shape, random.choice(["i1", "f8", "u4"]))
            case 3:
                del arrays[name]
            case 4:
                section[random.choice(sorted(section))] = invalid_values[
                    random.integers(len(invalid_values))
                ]

    n_rejected = 0
    for _ in range(300):
        path.write_bytes(original.read_bytes())
        rewrite_model_file(path, mutate_contents)
        try:
            model = pybplda.load(path)
        except pybplda.ModelFileError:
            n_rejected += 1
        else:
            assert model.predict_proba(TEXTS).shape == (60, 2)
    assert n_rejected > 150


def test_size_does_not_grow_with_the_documents(tmp_path):
    for n_copies in (10, 200):
        model = BPsLDAClassifier(4, random_state=0)
        model.fit(TOKENS * n_copies, LABELS * n_copies).save(tmp_path / str(n_copies))
    assert (tmp_path / "200").stat().st_size < (tmp_path / "10").stat().st_size + 500


def test_a_missing_directory_or_an_unfitted_model_raises(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        PLSA(2).fit(COUNTS).save(tmp_path / "missing" / "model")
    with pytest.raises(NotFittedError):
        BPLDA().save(tmp_path / "model")


def test_string_dtype_classes_of_the_first_release_are_loaded(tmp_path):
    def write_classes_as_list(description, _):
        attributes = description["attributes"]
        attributes["classes_"] = attributes["classes_"]["array"]

    model = BPsLDAClassifier(random_state=0).fit(["a b", "c d"] * 3, ["x", "y"] * 3)
    model.save(tmp_path / "model")
    rewrite_model_file(tmp_path / "model", write_classes_as_list)
    assert pybplda.load(tmp_path / "model").predict(["a b", "c d"]).tolist() == ["x", "y"]


@pytest.mark.parametrize(
    ("labels", "parameters"),
    [
        (np.array([1, 2], "datetime64[ns]"), {}),
        (np.array([1, 2], "timedelta64[ns]"), {}),
        (np.array([1, 2]), {"class_weight": {(1, 2): 1}}),
    ],
)
def test_a_model_that_would_not_load_is_not_saved(labels, parameters, tmp_path):
    model = BPsLDAClassifier(random_state=0).fit(["a b", "c d"] * 3, np.tile(labels, 3))
    with pytest.raises(ValueError, match="Cannot save"):
        model.set_params(**parameters).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
