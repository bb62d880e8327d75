"""Model files and pickles of word vectors."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import pybplda
from pybplda._serialization.container import read_container, write_container

# These were saved by release 0.1.0, and the JSON file holds that release's outputs.
FIXTURES = Path(__file__).parents[1] / "models" / "word-vectors"


def assert_scored_words_equal(actual, expected):
    assert actual == [(word, pytest.approx(score, abs=1e-5)) for word, score in expected.items()]


@pytest.mark.parametrize("name", ["skipgram", "glove"])
def test_a_version_1_file_gives_the_recorded_outputs(name):
    expected = json.loads((FIXTURES / "version-1.json").read_bytes())[name]
    model = pybplda.load(FIXTURES / f"version-1-{name}.bplda")
    assert type(model).__name__ == expected["estimator"]
    assert model.get_params() == expected["parameters"] | {"mask_identifiers": True}
    assert list(model.vocabulary_) == expected["words"]
    assert model.word_counts_.tolist() == expected["word_counts"]
    assert model.document_counts_.tolist() == expected["document_counts"]
    assert model.n_iter_ == expected["n_iter"]
    document_vectors = model.transform(expected["documents"])
    np.testing.assert_allclose(document_vectors, expected["transform"], atol=1e-5)
    context_vector = model.context_vectors_[model.vocabulary_["wind"]]
    np.testing.assert_allclose(context_vector, expected["wind_context_vector"], atol=1e-6)
    assert_scored_words_equal(model.most_similar("wind", 4), expected["most_similar"])
    assert model.widen_seed_words([["wind"], ["team"]], 2) == expected["widen_seed_words"]
    if name == "glove":
        np.testing.assert_allclose(model.biases_, expected["biases"], atol=1e-6)
    else:
        assert_scored_words_equal(model.predict_words("goal", 3), expected["predict_words"])


@pytest.mark.parametrize("name", ["skipgram", "glove"])
def test_saving_a_version_1_file_again_changes_only_the_versions(name, tmp_path):
    path = FIXTURES / f"version-1-{name}.bplda"
    pybplda.load(path).save(tmp_path / "model")
    description, arrays = read_container(tmp_path / "model")
    versions = {"format_version": 1, "written_by": "0.1.0"}
    write_container(tmp_path / "model", description | versions, arrays)
    assert (tmp_path / "model").read_bytes() == path.read_bytes()


def test_save_records_current_parameters_and_extra_attributes(model, tmp_path):
    estimator = pickle.loads(pickle.dumps(model)).set_params(window=3)
    estimator.source_ = "reviews"
    estimator.save(tmp_path / "model")
    loaded = pybplda.load(tmp_path / "model")
    assert (loaded.window, loaded.source_) == (3, "reviews")


def test_save_and_pickle_round_trip(model, corpus, tmp_path):
    model.save(tmp_path / "model")
    for copy in (pybplda.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model)
        assert copy.set_params(n_jobs=1).get_params() == model.get_params()
        assert vars(copy).keys() == vars(model).keys()
        assert copy.most_similar("CAFÉ") == model.most_similar("café")
        np.testing.assert_array_equal(copy.context_vectors_, model.context_vectors_)
        np.testing.assert_array_equal(copy.transform(corpus.texts), model.transform(corpus.texts))


@pytest.mark.parametrize("name", ["vectors", "context_vectors", "word_counts"])
@pytest.mark.parametrize("corrupt_array", [lambda a: a[1:], lambda a: a * np.float32("nan")])
def test_an_inconsistent_array_raises(model, tmp_path, name, corrupt_array):
    model.save(tmp_path / "model")
    description, arrays = read_container(tmp_path / "model")
    write_container(tmp_path / "model", description, arrays | {name: corrupt_array(arrays[name])})
    with pytest.raises(pybplda.ModelFileError, match="inconsistent"):
        pybplda.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"parameters": {"preset": "default"}}, "'preset'"),
        ({"attributes": {"n_iter_": 0}}, "n_iter_"),
    ],
)
def test_an_inconsistent_description_raises(model, tmp_path, changes, message):
    model.save(tmp_path / "model")
    description, arrays = read_container(tmp_path / "model")
    write_container(tmp_path / "model", description | changes, arrays)
    with pytest.raises(pybplda.ModelFileError, match=message):
        pybplda.load(tmp_path / "model")
