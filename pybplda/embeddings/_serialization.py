"""Conversion between `WordVectors` and a model file of format version 1.

The tables map a field to its key in the file. Fields may be renamed, but keys may not.
"""

import numpy as np

from pybplda._data.vocabulary import Vocabulary
from pybplda._serialization.model_file import ModelFile, write_model_file
from pybplda._serialization.schema import pop_fields, to_file_keys
from pybplda._utils.files import FilePath
from pybplda._utils.validation import check_integer
from pybplda.embeddings._config import PARAMETER_NAMES, Algorithm
from pybplda.embeddings._model import MAX_ABSOLUTE_WEIGHT, WordVectors, is_bounded

# Arrays of int64, with one count per word.
COUNT_KEYS = {"word_counts": "word_counts", "document_counts": "document_counts"}

# Arrays of float32, with one row per word.
_VECTOR_KEYS = {"vectors": "vectors", "context_vectors": "context_vectors"}
WEIGHT_KEYS = {
    Algorithm.SKIP_GRAM: _VECTOR_KEYS,
    Algorithm.GLOVE: _VECTOR_KEYS | {"biases": "biases"},
}

# The description's "attributes".
ATTRIBUTE_KEYS = {"n_epochs": "n_iter_"}


def save_word_vectors(model: WordVectors, path: FilePath) -> None:
    """Write ``model`` to ``path`` atomically."""
    arrays = to_file_keys(vars(model), WEIGHT_KEYS[model.algorithm] | COUNT_KEYS)
    arrays |= model.vocabulary.to_arrays()
    attributes = dict(model.extra_attributes) | to_file_keys(vars(model), ATTRIBUTE_KEYS)
    write_model_file(
        path, model.algorithm, model.parameters, attributes, arrays, decode=decode_word_vectors
    )


def decode_word_vectors(model_file: ModelFile) -> WordVectors:
    """Build the model of ``model_file``, and check that its parts are consistent."""
    with model_file.report_inconsistency():
        algorithm = Algorithm(model_file.estimator_name)
        parameters = model_file.decode_parameters(PARAMETER_NAMES[algorithm])
        attributes = model_file.decode_attributes()
        n_epochs = check_integer("n_iter_", pop_fields(attributes, ATTRIBUTE_KEYS)["n_epochs"], 1)
        vocabulary = Vocabulary.from_arrays(model_file.arrays)
        return WordVectors(
            algorithm=algorithm,
            parameters=parameters,
            vocabulary=vocabulary,
            n_epochs=n_epochs,
            extra_attributes=attributes,
            **_decode_counts(model_file.arrays, len(vocabulary)),
            **_decode_weights(model_file.arrays, len(vocabulary), algorithm),
        )


def _decode_counts(arrays: dict[str, np.ndarray], n_words: int) -> dict[str, np.ndarray]:
    for key in COUNT_KEYS.values():
        _check_layout(key, arrays[key], np.int64, (n_words,))
        if (min_count := arrays[key].min()) < 1:
            raise ValueError(f"{key} must be positive, but holds {min_count}")
    return {name: arrays[key] for name, key in COUNT_KEYS.items()}


def _decode_weights(
    arrays: dict[str, np.ndarray], n_words: int, algorithm: Algorithm
) -> dict[str, np.ndarray]:
    n_components = arrays["vectors"].shape[-1]
    for key in WEIGHT_KEYS[algorithm].values():
        n_columns = 2 if key == "biases" else n_components
        _check_layout(key, arrays[key], np.float32, (n_words, n_columns))
        if not is_bounded(arrays[key]):
            raise ValueError(f"{key} holds NaN or a magnitude of {MAX_ABSOLUTE_WEIGHT:g} or more")
    return {name: arrays[key] for name, key in WEIGHT_KEYS[algorithm].items()}


def _check_layout(key: str, array: np.ndarray, dtype: type, shape: tuple[int, ...]) -> None:
    if array.dtype != dtype or array.shape != shape:
        raise ValueError(
            f"{key} must be {np.dtype(dtype)} of shape {shape}, not {array.dtype} of {array.shape}"
        )
