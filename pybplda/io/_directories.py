"""List the files of a directory in natural order, and find the parts of a Parquet table."""

import os
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pybplda._utils.formatting import format_list

from ._errors import make_input_error

PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")

_PARQUET_MAGIC = b"PAR1"  # the first and the last bytes of a file
# A codec may follow the extension, as in "df.parquet.gzip".
_PARQUET_NAME = re.compile(r"\.(parquet|pq|parq)(\.(gz|gzip|snappy|zstd?|lz4|br|brotli))?$", re.I)
# The job markers and summary files of Hadoop, Spark, Dask and Databricks.
_TABLE_METADATA_NAME = re.compile(r"_(SUCCESS|(common_)?metadata|(started|committed)_\w+)")
_SYSTEM_FILE_NAMES = ("thumbs.db", "desktop.ini")
_MAX_PROBED_FILES = 16  # files of a directory whose content is read to infer its format


def make_path_sort_key(path: str) -> tuple[list[str], str]:
    """Return a key that orders each component of `path` by name, and numbers in it by value."""

    def add_length_prefix(number: re.Match[str]) -> str:
        digits = number[0].lstrip("0")
        return f"{len(digits):03}{digits}"

    return re.sub("[0-9]+", add_length_prefix, path).split(os.sep), path


def iter_files(directory: str, ancestors: frozenset[str] = frozenset()) -> Iterator[str]:
    """Yield the files under `directory` in natural order, except hidden and system files.

    `ancestors` holds the real paths of the directories above it.
    """
    real_path = os.path.realpath(directory)
    if real_path in ancestors:
        cause = "this symbolic link points to a directory that contains it"
        raise make_input_error(directory, None, cause)
    with os.scandir(directory) as scanner:
        entries = sorted(scanner, key=lambda entry: make_path_sort_key(entry.name))
    for entry in entries:
        if entry.name.startswith(".") or entry.name.lower() in _SYSTEM_FILE_NAMES:
            continue
        if entry.is_dir():
            yield from iter_files(entry.path, ancestors | {real_path})
        elif entry.is_file():
            yield entry.path
        else:
            raise make_input_error(entry.path, None, "not a regular file")


def is_table_metadata(path: str) -> bool:
    """Return whether `path` is a file that a table's writer adds, such as ``_SUCCESS``."""
    return bool(_TABLE_METADATA_NAME.fullmatch(os.path.basename(path)))


def is_parquet_file(path: str) -> bool:
    """Return whether `path` has the extension of Parquet, or is a regular file with its content."""
    if _PARQUET_NAME.search(path):
        return True
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        # A Thrift header follows the magic number, and distinguishes it from a text such as "PAR1
        # is a receptor". The footer is not tested, so that a truncated part is an error.
        header = file.read(64)
    return header.startswith(_PARQUET_MAGIC) and b"\x15" in header


def is_parquet_directory(path: str) -> bool:
    """Return whether `path` is a directory that holds a partitioned table."""
    if not os.path.isdir(path):
        return False
    files = [file for file in iter_files(path) if not _is_excluded(path, file)]
    if any(map(_PARQUET_NAME.search, files)):
        return True
    return any(map(is_parquet_file, islice(filter(os.path.getsize, files), _MAX_PROBED_FILES)))


def list_parquet_parts(directory: str) -> list[str]:
    """List the parts of a partitioned table. Warn of any other file that may hold rows."""
    parts, skipped = [], []
    for file in iter_files(directory):
        if is_table_metadata(file):
            continue
        if not _is_excluded(directory, file) and is_parquet_file(file):
            parts.append(file)
        elif os.path.getsize(file):  # Hive writes an empty file for a task without rows.
            skipped.append(file)
    if not parts:
        raise make_input_error(directory, None, "this directory has no Parquet files")
    skipped += _list_hidden_parts({directory, *map(os.path.dirname, parts)})
    if skipped:
        names = format_list([os.path.relpath(file, directory) for file in skipped])
        warnings.warn(
            f"{directory}: Skipped {names}: a Parquet table includes only Parquet files, and no "
            "name that starts with '_' or '.'.",
            stacklevel=1,
        )
    return parts


def _is_excluded(directory: str, file: str) -> bool:
    """Apply Spark's rule: a leading "_" excludes a path, except in a partition such as ``_a=1``."""
    relative = file.removeprefix(directory)
    return file.endswith("._COPYING_") or (
        "_" in relative
        and any(name.startswith("_") and "=" not in name for name in relative.split(os.sep))
    )


def _list_hidden_parts(directories: set[str]) -> list[str]:
    """List the hidden files with a Parquet extension, except macOS's ``._`` metadata."""
    paths = (path for directory in sorted(directories) for path in Path(directory).glob(".[!_]*"))
    return [str(path) for path in paths if _PARQUET_NAME.search(path.name)]
