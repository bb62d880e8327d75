"""Helpers for the tests of `partial_fit` and `update_model`."""

import numpy as np

from pybplda import BPsLDAClassifier
from pybplda._model import to_topic_model

CLASSES = [0, 1, 2]  # the labels of the default synthetic corpus


def fit_in_batches(model, X, y, batch_size=100, classes=CLASSES, **options):
    """Call ``model.partial_fit`` on consecutive batches of ``X`` and ``y``; return ``model``."""
    if isinstance(model, BPsLDAClassifier):
        options["classes"] = classes
    for start in range(0, len(y), batch_size):
        model.partial_fit(X[start : start + batch_size], y[start : start + batch_size], **options)
    return model


def train_with_method(model, method, X, y, batch_size=100):
    """Train ``model`` with one call of `fit`, or in batches if ``method`` is "partial_fit"."""
    return model.fit(X, y) if method == "fit" else fit_in_batches(model, X, y, batch_size)


def get_model_state(estimator):
    """Return the weights, vocabulary and incremental state, in a form that compares exactly."""
    model = to_topic_model(estimator)
    arrays = model.weights.to_arrays()
    if model.vocabulary is not None:
        arrays |= model.vocabulary.to_arrays()
    if model.replay_state is not None:
        arrays |= {f"replay.{name}": x for name, x in model.replay_state.to_arrays().items()}
    return {name: array.tobytes() for name, array in arrays.items()}, repr(model.incremental_state)


def rename_words(texts):
    """Map the synthetic texts to a disjoint vocabulary: ``t2w5`` becomes ``n2w5``."""
    return [text.replace("t", "n") for text in texts]


def add_filler_words(corpus, seed=0):
    """Return the texts with "the" added, and enough rare words for "the" to count as frequent."""
    rng = np.random.default_rng(seed)
    return [f"the {text} rare{rng.integers(60)}" for text in corpus.texts]
