"""The names of the file formats, and their detection from a path."""

import os

from ._directories import PARQUET_SUFFIXES, is_parquet_directory, is_parquet_file
from ._errors import get_source_name, make_input_error

# The file name extensions of each format.
TEXT_FORMATS = {
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "xlsx": (".xlsx", ".xlsm"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "parquet": PARQUET_SUFFIXES,
    "txt": (".txt", ".text"),
    "lines": (),
    "fasttext": (".fasttext", ".ft"),
    "mallet": (".mallet",),
    "folder": (),
}
COUNT_FORMATS = {
    "ldac": (".ldac", ".lda-c", ".blei"),
    "uci": (".uci",),
    "mm": (".mm", ".mtx"),
    "svmlight": (".svmlight", ".libsvm", ".svm"),
    "vw": (".vw",),
    "bigartm": (),
    "mallet-features": (),
}
FORMATS = TEXT_FORMATS | COUNT_FORMATS
FIRST_ID_FORMATS = ("ldac", "svmlight")  # those whose word ids may start at 0 or at 1


def resolve_format(path: str, format: str | None) -> str:
    """Validate `format`, or infer it from `path` if it is None."""
    if format is None:
        resolved, cause = _infer_format(path), "cannot infer the format from the file name"
    else:
        resolved, cause = format.lower(), f"unknown format {format!r}"
    if resolved is None or resolved not in FORMATS:
        cause += f"; set format to one of {', '.join(FORMATS)}"
        raise make_input_error(get_source_name(path), None, cause, parameter="format")
    return resolved


def _infer_format(path: str) -> str | None:
    if path != "-":
        if os.path.isdir(path):
            return "parquet" if is_parquet_directory(path) else "folder"
        os.stat(path)  # Report a missing file before an unknown extension.
    name = os.path.basename(path).lower().removesuffix(".gz")
    if name.startswith("docword.") and name.endswith(".txt"):
        return "uci"
    for format, suffixes in FORMATS.items():
        if name.endswith(suffixes):
            return format
    return "parquet" if path != "-" and is_parquet_file(path) else None
