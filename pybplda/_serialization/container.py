"""The container format: a safetensors file with a versioned JSON description and a checksum."""

import io
import json
import os
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from pybplda import _core
from pybplda._utils.file_types import FileType
from pybplda._utils.files import FilePath, open_atomic

FORMAT_VERSION = 2  # the version that is written; every earlier one is read too
METADATA_KEY = "pybplda"
CHECKSUM_NAME = "~checksum"  # sorts last: arrays are ordered by descending item size, then by name
MAX_HEADER_SIZE = 100_000_000  # bytes: the limit of safetensors, and so of the reader

_DTYPES = {
    f"{code.upper()}{8 * size}": np.dtype(f"<{code}{size}")
    for code, sizes in {"u": (1, 2, 4, 8), "i": (1, 2, 4, 8), "f": (2, 4, 8)}.items()
    for size in sizes
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


class ModelFileError(ValueError):
    """A file is not a model that this release can load."""


def write_container(
    path: FilePath,
    description: dict[str, Any],
    arrays: dict[str, np.ndarray],
    temporary_path: Path | None = None,
    max_header_size: int = MAX_HEADER_SIZE,
) -> None:
    """Write the file atomically. Unlike the safetensors package, this does not copy the arrays."""
    text = json.dumps({"format_version": FORMAT_VERSION, **description}, allow_nan=False)
    header: dict[str, Any] = {"__metadata__": {METADATA_KEY: text}}
    arrays = arrays | {CHECKSUM_NAME: np.zeros(4, np.uint8)}
    buffers, end = [], 0
    for name, array in sorted(arrays.items(), key=lambda item: (-item[1].itemsize, item[0])):
        start, end = end, end + array.nbytes
        if (dtype_name := _DTYPE_NAMES.get(array.dtype)) is None:
            raise TypeError(f"Cannot save {name}: model files hold no arrays of {array.dtype}.")
        header[name] = {"dtype": dtype_name, "shape": array.shape, "data_offsets": [start, end]}
        buffers.append(array.ravel().view(np.uint8).data)
    encoded = json.dumps(header, separators=(",", ":")).encode()
    encoded += b" " * (-len(encoded) % 8)
    if len(encoded) > max_header_size:
        raise ValueError(
            f"Cannot save {path}: its labels, names and parameters take {len(encoded):,} bytes, "
            f"above the limit of {max_header_size:,}."
        )
    checksum = 0
    file_type = FileType.CHECKPOINT if "checkpoint" in description else FileType.MODEL
    with open_atomic(path, file_type, temporary_path) as file:
        for buffer in (memoryview(len(encoded).to_bytes(8, "little") + encoded), *buffers[:-1]):
            checksum = zlib.crc32(buffer, checksum)
            file.write(buffer)
        file.write(checksum.to_bytes(4, "little"))


def read_container(path: FilePath) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return the description and the arrays. Another type of file is rejected by its header."""
    description: dict[str, Any] = {}
    with open(path, "rb") as file:
        source = file if file.seekable() else _buffer_pipe(file)
        size = source.seek(0, os.SEEK_END)
        source.seek(0)
        try:
            entries = _core.read_arrays(
                str(path),
                source.readinto,
                size,
                lambda text: description.update(_parse_description(path, text)),
            )
        except _core.InvalidModelFile as error:
            raise ModelFileError(str(error)) from None
    if unknown := {dtype_name for dtype_name, _, _ in entries.values()} - _DTYPES.keys():
        raise ModelFileError(f"{path} has an array of type {min(unknown)}, which no model has.")
    try:
        return description, {
            name: data.view(_DTYPES[dtype_name]).reshape(shape)
            for name, (dtype_name, shape, data) in entries.items()
        }
    except ValueError as error:
        raise ModelFileError(f"{path} is damaged: its arrays are malformed ({error}).") from None


def _buffer_pipe(pipe: IO[bytes]) -> io.BytesIO:
    """Read ``pipe`` into memory, unless its first bytes show that it is not a safetensors file."""
    prefix = pipe.read(9)
    return io.BytesIO(prefix + pipe.read() if prefix[8:] == b"{" else prefix)


def _parse_description(path: FilePath, text: str) -> Any:
    try:
        description = json.loads(text)
        version = description["format_version"]
    except ValueError, LookupError, TypeError, RecursionError:
        raise ModelFileError(f"{path} is not a pybplda model, or its header is damaged.") from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise ModelFileError(
            f"{path} has model format version {version!r}, but this release reads only versions "
            f"1 to {FORMAT_VERSION}. Upgrade pybplda."
        )
    return description
