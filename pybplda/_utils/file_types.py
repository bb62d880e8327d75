"""The types of output files, and their detection from a file's content."""

import os
import re
from enum import Enum

_PREFIX_SIZE = 2**16  # bytes from which the type is detected


class FileType(Enum):
    """Each value is the type's name in messages."""

    CHECKPOINT = "a checkpoint"
    MODEL = "a model"
    HTML = "an HTML page"
    WORD2VEC = "a word2vec file"
    BINARY = "a binary file"
    TABLE = "a table or other text"


class FileTypeError(FileExistsError, ValueError):
    """An output would replace a file of another type."""


_CONTAINER = rb'(?s).{8}\{.*?"pybplda": ?"\{'
# The first pattern that matches at the start of a file gives its type.
_SIGNATURES = {
    FileType.CHECKPOINT: _CONTAINER + rb'\\"format_version\\": \d+, \\"checkpoint\\"',
    FileType.MODEL: _CONTAINER,
    FileType.HTML: rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)",
    # The shape, then a word and its vector: float32 bytes, or decimal numbers.
    FileType.WORD2VEC: rb"\d+ \d+\r?\n\S+ ((?s:.*?)[\0-\x08\x80-\xff]|[-+.\de ]+\r?\n)",
    FileType.BINARY: rb"%PDF-|[^\0-\x08]*+[\0-\x08]",
}


def detect_file_type(path: str | os.PathLike[str]) -> FileType | None:
    """Return None if there is no content to lose: for a missing or empty file, device or pipe."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        prefix = file.read(_PREFIX_SIZE)
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        # A model starts with its header's length, whose bytes may equal a byte order mark.
        if prefix.startswith("\ufeff".encode(encoding)) and not re.match(_CONTAINER, prefix):
            prefix = prefix.decode(encoding, "replace").encode()
    matches = (file_type for file_type, pattern in _SIGNATURES.items() if re.match(pattern, prefix))
    return next(matches, FileType.TABLE) if prefix else None


def check_replaceable(path: str | os.PathLike[str], file_type: FileType) -> None:
    """Raise FileTypeError if ``path`` has content of a type other than ``file_type``."""
    if (existing_type := detect_file_type(path)) not in (None, file_type):
        raise FileTypeError(
            f"{os.fspath(path)} is {existing_type.value}, not {file_type.value}, so it is not "
            "replaced. Name another file, or delete this one."
        )
