"""The JSON encoding of parameters and attributes. An object's key names the type it stands for."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from pybplda._data.vocabulary_builder import VectorizerOptions

ARRAY_DTYPE_CODES = "biufOU"  # the values of `numpy.dtype.kind` that a JSON array may have
MAX_ITEM_SIZE = 16  # bytes; a wider dtype in a file could request unbounded memory


def encode_fields(values: Mapping[str, Any]) -> dict[str, Any]:
    """Encode each of ``values``, in order of name."""
    return {name: encode_value(values[name]) for name in sorted(values)}


def decode_fields(encoded: Mapping[str, Any]) -> dict[str, Any]:
    """Invert `encode_fields`."""
    return {name: decode_value(value) for name, value in encoded.items()}


def encode_value(value: Any) -> Any:
    """Return ``value`` as JSON data."""
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "mMV":
        raise _make_type_error(value)  # `item` would convert it to an integer or a tuple
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, np.random.RandomState):
        return None  # its state has advanced since the fit, so it would not reproduce it
    if isinstance(value, VectorizerOptions):
        options = encode_fields(vars(value))
        if options["mask_identifiers"] is True:  # a version 2 addition, omitted at its default
            del options["mask_identifiers"]
        return {"vectorizer": options}
    if isinstance(value, np.ndarray) and value.dtype.kind in ARRAY_DTYPE_CODES:
        dtype = "str" if value.dtype.kind == "U" else value.dtype.name
        return {"array": encode_value(value.tolist()), "dtype": dtype}
    if isinstance(value, Mapping):
        return {"mapping": [[encode_value(key), encode_value(item)] for key, item in value.items()]}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = sorted(value) if isinstance(value, (set, frozenset)) else value
        return [encode_value(item) for item in items]
    raise _make_type_error(value)


def _make_type_error(value: Any) -> ValueError:
    return ValueError(f"Cannot save {value!r}: labels and parameters must be strings or numbers.")


def decode_value(encoded: Any) -> Any:
    """Invert `encode_value`."""
    if isinstance(encoded, list):
        return [decode_value(item) for item in encoded]
    if not isinstance(encoded, dict):
        return encoded
    if "float" in encoded:
        return float(encoded["float"])
    if "vectorizer" in encoded:
        return VectorizerOptions(**decode_fields(encoded["vectorizer"]))
    if "array" in encoded:
        dtype = np.dtype(encoded["dtype"])
        if dtype.kind not in ARRAY_DTYPE_CODES or dtype.itemsize > MAX_ITEM_SIZE:
            raise ValueError(f"an array has the type {dtype}")
        return np.array(decode_value(encoded["array"]), dtype)
    return {decode_value(key): decode_value(item) for key, item in encoded["mapping"]}
