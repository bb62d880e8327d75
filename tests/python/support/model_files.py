"""Small training sets, and a saved model, for the tests of model files."""

import numpy as np
import pytest

from pybplda import BPsLDAClassifier
from pybplda._serialization.container import read_container, write_container

TEXTS = [
    "Rain and wind today",
    "cloud, wind, café",
    "a late goal 進球",
    "the team won the match",
] * 15
LABELS = ["sky", "sky", "sport", "sport"] * 15
COUNTS = np.random.default_rng(0).poisson(1.0, (60, 9))
TOKENS = [["new york", "Rain"], ["Rain"], ["Goal"], ["Goal", "team"]] * 15


@pytest.fixture
def model_path(tmp_path):
    path = tmp_path / "model.bplda"
    BPsLDAClassifier(2, random_state=0).fit(TOKENS, LABELS).save(path)
    return path


def rewrite_model_file(path, mutate):
    """Change a model's description or arrays, and give it a matching checksum."""
    description, arrays = read_container(path)
    arrays = {name: array.copy() for name, array in arrays.items()}
    mutate(description, arrays)
    write_container(path, description, arrays)
