"""Files that earlier releases wrote keep their outputs, their training state and their format."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.core_cases import iter_instruction_sets

import pybplda
from pybplda._model import FileOptions, to_topic_model
from pybplda._serialization import load_model, save_model
from pybplda._serialization.container import FORMAT_VERSION, read_container
from pybplda._serialization.model_file import read_model_file
from pybplda._serialization.schema import (
    INCREMENTAL_STATE_DEFAULTS,
    INCREMENTAL_STATE_KEYS,
    to_file_keys,
)
from pybplda.embeddings._serialization import decode_word_vectors, save_word_vectors

MODEL_DIRECTORY = Path(__file__).parents[1] / "models"
RELEASE_DIRECTORY = MODEL_DIRECTORY / "release-0.1.0"  # written by generate_fixtures.py
FIXTURE_NAMES = ("classifier", "multilabel", "regressor", "lda", "published", "command")
TOLERANCE = 1e-4  # float32 rounding, which differs between instruction sets


def load_fixture(name):
    """Return the estimator, and the outputs that the release computed from its file."""
    expected = json.loads((RELEASE_DIRECTORY / f"{name}.json").read_text(encoding="utf-8"))
    return pybplda.load(RELEASE_DIRECTORY / f"{name}.bplda"), expected


def assert_outputs_match(model, documents, expected):
    assert model.n_features_in_ == expected["n_words"]
    np.testing.assert_allclose(model.transform(documents), expected["transform"], atol=TOLERANCE)
    if "labels" in expected:
        assert list(model.predict(documents)) == expected["labels"]
        probabilities = model.predict_proba(documents)
        np.testing.assert_allclose(probabilities, expected["outputs"], atol=TOLERANCE)
    elif "outputs" in expected:
        np.testing.assert_allclose(model.predict(documents), expected["outputs"], rtol=TOLERANCE)
    state = to_file_keys(vars(to_topic_model(model).incremental_state), INCREMENTAL_STATE_KEYS)
    assert state.keys() - INCREMENTAL_STATE_DEFAULTS.keys() == expected["seen"].keys()
    for key, value in expected["seen"].items():
        if key in ("seed", "dropped", "seeds"):
            assert state[key] == value
        else:
            np.testing.assert_allclose(state[key], value, TOLERANCE, atol=1e-9, err_msg=key)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_version_still_opens(version):
    expected = json.loads((MODEL_DIRECTORY / f"version-{version}.json").read_text(encoding="utf-8"))
    for name, results in expected["models"].items():
        model = pybplda.load(MODEL_DIRECTORY / f"version-{version}-{name}.bplda")
        documents = results["documents"]
        assert model.top_words(3) == results["top_words"]
        np.testing.assert_allclose(model.transform(documents), results["transform"], atol=1e-4)
        if name == "classifier":
            assert model.predict(documents).tolist() == results["predict"]
        if name == "regressor":
            np.testing.assert_allclose(model.predict(documents), results["predict"], rtol=1e-4)


@pytest.mark.parametrize("name", FIXTURE_NAMES)
def test_a_loaded_model_has_the_outputs_of_the_release(name):
    model, expected = load_fixture(name)
    assert model.topic_names_ == expected["topic_names"]
    assert_outputs_match(model, expected["documents"], expected["loaded"])


@pytest.mark.parametrize("name", FIXTURE_NAMES)
def test_partial_fit_continues_as_the_release_does(name):
    for _ in iter_instruction_sets():
        model, expected = load_fixture(name)
        model.partial_fit(**expected["batch"])
        assert_outputs_match(model, expected["documents"], expected["updated"])
    change = np.subtract(expected["updated"]["transform"], expected["loaded"]["transform"])
    assert np.abs(change).max() > 10 * TOLERANCE


def test_dropped_words_stay_out_of_the_vocabulary():
    model, expected = load_fixture("lda")
    assert "the" in to_topic_model(model).incremental_state.dropped_words
    assert "the" in expected["batch"]["X"][0]
    assert "the" not in model.partial_fit(**expected["batch"]).vocabulary_


def test_the_commands_file_options_and_topic_names_are_loaded():
    model = load_model(RELEASE_DIRECTORY / "command.bplda")
    assert model.file_options == FileOptions(text="body", target=["section"])
    assert model.custom_topic_names == ("Météo", None, "Third topic")
    assert load_fixture("command")[0].file_options_ == {
        "text": "body",
        "target": ["section"],
        "label_separator": None,
        "first_id": None,
        "svmlight_first_id": None,
    }
    assert not hasattr(load_fixture("classifier")[0], "file_options_")


@pytest.mark.parametrize("use_estimator", [False, True])
@pytest.mark.parametrize("path", sorted(MODEL_DIRECTORY.rglob("*.bplda")), ids=lambda x: x.stem)
def test_loading_and_saving_reproduces_the_description_and_arrays(path, use_estimator, tmp_path):
    if use_estimator:
        pybplda.load(path).save(tmp_path / "copy")
    elif (model_file := read_model_file(path)).holds_word_vectors:
        save_word_vectors(decode_word_vectors(model_file), tmp_path / "copy")
    else:
        save_model(load_model(path), tmp_path / "copy")
    expected_description, expected_arrays = read_container(path)
    description, arrays = read_container(tmp_path / "copy")
    assert description.pop("written_by") == pybplda.__version__
    assert description.pop("format_version") == 2
    del expected_description["written_by"], expected_description["format_version"]
    # The JSON text also distinguishes 1 from 1.0 and from true.
    assert json.dumps(description, indent=1, sort_keys=True) == json.dumps(
        expected_description, indent=1, sort_keys=True
    )
    assert arrays.keys() == expected_arrays.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, expected_arrays[name], err_msg=name, strict=True)
