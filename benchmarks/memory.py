"""Measure resident memory, on Linux."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any


def read_memory_megabytes(field: str = "VmHWM") -> float:
    """Return this process's peak ("VmHWM") or current ("VmRSS") resident memory, in MiB."""
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def call_in_new_process[T](function: Callable[..., T], *args: Any) -> T:
    """Call `function` in a new interpreter, whose peak memory starts from zero."""
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        return executor.submit(function, *args).result()
