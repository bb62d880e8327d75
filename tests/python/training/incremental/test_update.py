"""`update_model` returns a new model and does not mutate its argument."""

import pytest
from support.incremental import add_filler_words, get_model_state, rename_words, train_with_method

from pybplda._data.rows import TrainingData
from pybplda._estimators.base import make_training_config
from pybplda._model import to_topic_model
from pybplda._serialization import save_model
from pybplda._training import update_model


def serialize_model(model, path):
    """Return the bytes of the model's file, which holds all of its state."""
    save_model(model, path)
    return path.read_bytes()


@pytest.mark.parametrize("first_method", ["fit", "partial_fit"])
@pytest.mark.parametrize("has_new_words", [False, True])
def test_the_argument_is_not_mutated(make_model, corpus, tmp_path, first_method, has_new_words):
    texts, y, estimator = add_filler_words(corpus), corpus.labels, make_model()
    train_with_method(estimator, first_method, texts[:80], y[:80])
    model, config = to_topic_model(estimator), make_training_config(estimator)
    expected = serialize_model(model, tmp_path / "model")
    batch = TrainingData(texts + rename_words(texts) if has_new_words else texts * 2, [*y, *y])

    first, second = (update_model(model, config, batch) for _ in range(2))

    assert serialize_model(model, tmp_path / "model") == expected
    assert get_model_state(first) == get_model_state(second) != get_model_state(model)
