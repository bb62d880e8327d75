"""Facts about this installation: its configuration, and the location of the C library."""

import platform
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from pybplda import __version__, _core
from pybplda._utils.threads import resolve_thread_count

_SHARED_LIBRARY_NAMES = {"darwin": "libbplda.dylib", "win32": "libbplda.dll"}


def show_config() -> None:
    """Print the versions, the instruction set in use and the default number of threads.

    The environment variable ``PYBPLDA_ISA`` overrides the instruction set.
    """
    rows = {
        "pybplda": __version__,
        "instruction set": _core.get_instruction_set(),
        "available": ", ".join(_core.list_instruction_sets()),
        "threads": resolve_thread_count(None),
        "OpenMP": "yes" if _core.OPENMP else "no",
        "compiler": _core.COMPILER,
        "platform": platform.platform(),
        "Python": platform.python_version(),
        **{name: version(name) for name in ("numpy", "scipy", "scikit-learn")},
    }
    for name, value in rows.items():
        print(f"{name + ':':17}{value}")


def get_include() -> str:
    """Find the directory that holds ``bplda/bplda.h`` and ``bplda/bplda.hpp``.

    Returns
    -------
    str

    Examples
    --------
    >>> Path(get_include(), "bplda", "bplda.h").is_file()
    True
    """
    return str(_find_installed_directory("include"))


def get_library() -> str:
    """Find the shared C library. The static one is in the same directory.

    Returns
    -------
    str
    """
    return str(
        _find_installed_directory("lib") / _SHARED_LIBRARY_NAMES.get(sys.platform, "libbplda.so")
    )


def _find_installed_directory(name: str) -> Path:
    """Search beside the extension: an editable install keeps build outputs apart from sources."""
    spec = find_spec("pybplda._core")
    if spec and spec.origin and (path := Path(spec.origin).with_name(name)).is_dir():
        return path
    raise FileNotFoundError(
        "This copy of pybplda has no C library. Run `pip install .` in its clone, and use it from "
        "another directory."
    )
