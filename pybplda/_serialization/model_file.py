"""The description that topic models and word vectors share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from pybplda import __version__, _core
from pybplda._serialization.container import ModelFileError, read_container, write_container
from pybplda._serialization.values import decode_fields, encode_fields
from pybplda._utils.files import FilePath

WORD_VECTOR_ESTIMATORS = ("SkipGram", "GloVe")


@dataclass(frozen=True, eq=False)
class ModelFile:
    """The contents of a model file. Decode them inside `report_inconsistency`."""

    path: FilePath
    description: dict[str, Any]
    arrays: dict[str, np.ndarray]

    @property
    def estimator_name(self) -> Any:
        return self.description.get("estimator")

    @property
    def holds_word_vectors(self) -> bool:
        return self.estimator_name in WORD_VECTOR_ESTIMATORS

    def decode_parameters(self, known_names: Iterable[str]) -> dict[str, Any]:
        """Return the parameters. Raise ValueError for one that is not in ``known_names``."""
        parameters = decode_fields(self.description["parameters"])
        if unknown := parameters.keys() - known_names:
            raise ValueError(f"{self.estimator_name} has no parameter {min(unknown)!r}")
        return parameters

    def decode_attributes(self) -> dict[str, Any]:
        """Return the fitted attributes, whose names are public and end in an underscore."""
        attributes = self.description["attributes"].items()
        return decode_fields({k: v for k, v in attributes if k.endswith("_") and k[0] != "_"})

    @contextmanager
    def report_inconsistency(self) -> Iterator[None]:
        """Convert any error that malformed contents can cause into a ModelFileError."""
        _core.get_instruction_set()  # an invalid PYBPLDA_ISA must not be blamed on the file
        try:
            yield
        except _core.UnknownTokenRule as error:
            raise ModelFileError(f"{self.path} {error} Upgrade pybplda.") from None
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            OverflowError,
            RecursionError,
        ) as error:
            cause = f"{type(error).__name__}: {str(error).partition('\n')[0]}"
            raise ModelFileError(f"{self.path} is inconsistent ({cause}).") from None


def read_model_file(path: FilePath) -> ModelFile:
    """Read and verify the file at ``path``, without decoding the model."""
    description, arrays = read_container(path)
    if "checkpoint" in description:
        raise ModelFileError(f"{path} is a checkpoint, not a model. Resume its fit to get one.")
    return ModelFile(path, description, arrays)


def write_model_file(
    path: FilePath,
    estimator_name: str,
    parameters: Mapping[str, Any],
    attributes: Mapping[str, Any],
    arrays: dict[str, np.ndarray],
    inference: Mapping[str, Any] | None = None,
    *,
    decode: Callable[[ModelFile], object],
) -> None:
    """Write a model file atomically, unless its reader, ``decode``, rejects the contents.

    Word vectors have no ``inference``.
    """
    description = {
        "written_by": __version__,
        "estimator": estimator_name,
        "parameters": encode_fields(parameters),
        "attributes": encode_fields(attributes),
    }
    if inference is not None:
        description["inference"] = inference
    try:
        decode(ModelFile("The model", description, arrays))
    except ModelFileError as error:
        raise ValueError(f"Cannot save {path}, because it would not load. {error}") from None
    write_container(path, description, arrays)
