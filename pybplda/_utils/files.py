"""Atomic file replacement and temporary files."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
lazy import tempfile

from pybplda._utils.file_types import FileType, check_replaceable

type FilePath = str | os.PathLike[str]


def check_writable(path: FilePath, file_type: FileType) -> None:
    """Raise the error that `open_atomic` would raise for ``path``, without changing it."""
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a directory.")
    check_replaceable(path, file_type)
    if not target.exists() or target.is_file():
        temporary_path, file = _create_sibling_file(path)
        file.close()
        temporary_path.unlink()


@contextmanager
def open_atomic(
    path: FilePath, file_type: FileType, temporary_path: Path | None = None
) -> Iterator[IO[bytes]]:
    """Open a new file that replaces ``path`` only after it is completely written.

    An existing file must be empty or of ``file_type``. A symbolic link is followed, and the old
    file's permissions are kept. A device or pipe is written directly. The new file is created at
    ``temporary_path``, or under a random name.
    """
    check_replaceable(path, file_type)
    if Path(path).exists() and not Path(path).is_file():
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    temporary_path, file = _create_sibling_file(path, temporary_path)
    try:
        with file:
            if target.exists():
                temporary_path.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


def create_temporary_file() -> IO[bytes]:
    """Create an unnamed file that only this user can read, and that the process exit deletes.

    It is unbuffered, so that a write error is raised by `append_bytes` and not by ``close``.
    """
    return tempfile.TemporaryFile(buffering=0)


def append_bytes(file: IO[bytes], data: bytes | memoryview) -> None:
    """Write all of ``data`` to a file from `create_temporary_file`."""
    remaining = memoryview(data)
    try:
        while remaining:
            remaining = remaining[file.write(remaining) :]
    except OSError as error:
        message = (
            f"Cannot write training's temporary file: {error.strerror}. Free disk space, or set "
            "TMPDIR to a directory other than this one"
        )
        raise OSError(error.errno, message, tempfile.gettempdir()) from None


def _create_sibling_file(path: FilePath, sibling: Path | None = None) -> tuple[Path, IO[bytes]]:
    """Create a file in the directory of ``path``. An error names ``path``, not the new file."""
    sibling = sibling or Path(path).resolve().parent / f".pybplda-{os.urandom(8).hex()}.tmp"
    try:
        return sibling, sibling.open("xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
