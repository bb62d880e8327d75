"""Run the `pybplda` command and the C++ programs of this directory."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

_BUILD_DIRECTORY = tempfile.TemporaryDirectory()  # removed when the interpreter exits


def run_command(command: Iterable[Any], working_directory: Path | str | None = None) -> str:
    """Return the standard output of `command`, or raise RuntimeError with its standard error."""
    arguments = list(map(str, command))
    process = subprocess.run(arguments, cwd=working_directory, capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(f"{arguments} exited with status {process.returncode}: {process.stderr}")
    return process.stdout


def build_pybplda_command(*arguments: Any) -> list[Any]:
    """Return a command line. -P keeps a source tree in the working directory off sys.path."""
    return [sys.executable, "-P", "-m", "pybplda", *arguments]


def _compile_program(name: str, *flags: str) -> Path:
    source, program = Path(__file__).with_name(f"{name}.cpp"), Path(_BUILD_DIRECTORY.name, name)
    compiler = os.environ.get("CXX", "c++")
    run_command([compiler, "-std=c++17", "-pthread", source, *flags, "-o", program])
    return program


@cache
def compile_c_driver() -> Path:
    """Compile serving.cpp against the installed C library."""
    flags = json.loads(run_command(build_pybplda_command("flags", "--json")))
    return _compile_program("serving", "-O2", *flags["cflags"], *flags["libs"])


@cache
def compile_peak_program() -> Path:
    return _compile_program("peak", "-O3", "-march=native", "-ffp-contract=fast")


def run_c_driver(*arguments: Any) -> list[float]:
    """Return the durations, in seconds, that serving.cpp prints for `arguments`."""
    return list(map(float, run_command([compile_c_driver(), *arguments]).split()))


def write_c_driver_texts(path: Path, texts: Iterable[str]) -> Path:
    path.write_bytes("".join(f"{text}\0" for text in texts).encode())
    return path
