"""Checkpoints, and resumption by replay.

A fit is a deterministic function of its seed, its data and the few numbers that it reads from the
weights, such as losses. A checkpoint holds those numbers and every array in use. To resume, the fit
runs again from the start, reading the numbers back and taking no step; after the last one, the
arrays are restored. The training loops therefore need no saved state of their own.
"""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pybplda._serialization.container import read_container, write_container
from pybplda._utils.file_types import FileType, check_replaceable
from pybplda._utils.files import FilePath, check_writable

INTERVAL_FRACTION = 0.02  # the interval between checkpoints, as a fraction of the elapsed time


class ReplayLog:
    """The interface that training calls. This base class records nothing."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}  # everything that later steps depend on

    def check_fingerprint(self, name: str, compute: Callable[[], Any]) -> None:
        """Record a value that a resumed fit must share with this one."""

    def compute_or_replay(self, compute: Callable[[], Sequence[float]]) -> Sequence[float]:
        """Return numbers that depend on the weights and affect the control flow."""
        return compute()

    def save_or_restore(self) -> None:
        """Write a checkpoint if one is due, or restore ``arrays`` when replay has finished."""

    def check_replay_complete(self) -> None:
        """Raise if training ended before the end of the recorded steps."""


class Checkpoint(ReplayLog):
    """Keeps a fit's state in ``path``, and resumes from that file if it exists.

    The interval between writes is clipped to ``interval_range``, in seconds, and then lengthened so
    that writing takes at most the fraction ``max_overhead`` of the time.
    """

    def __init__(
        self,
        path: FilePath,
        interval_range: tuple[float, float] = (1.0, 600.0),
        max_overhead: float = 0.05,
    ) -> None:
        super().__init__()
        self.path = Path(path)
        self.temporary_path = Path(f"{self.path.resolve()}.partial")
        self.interval_range = interval_range
        self.max_overhead = max_overhead
        self.fingerprints: dict[str, Any] = {}
        self.entries: list[Sequence[float]] = []
        self.n_replayed = 0
        self.saved_arrays: dict[str, np.ndarray] | None = None  # not None during replay
        self.start_time = time.monotonic()
        self.next_write_time = self.start_time + interval_range[0]

    def open_file(self, settings_hash: int, seed: int) -> int:
        """Read the file if it exists. Return its fit's seed, or otherwise ``seed``."""
        check_writable(self.path, FileType.CHECKPOINT)
        check_replaceable(self.temporary_path, FileType.CHECKPOINT)
        self.fingerprints = {"seed": seed}
        if self.path.exists() and not self.path.is_file():
            raise ValueError(f"checkpoint={str(self.path)!r} must be a regular file.")
        if self.path.exists() and self.path.stat().st_size:
            description, self.saved_arrays = read_container(self.path)
            self.fingerprints = description["checkpoint"]
            self.entries = description["journal"]
        self.check_fingerprint("settings or another release", lambda: settings_hash)
        return self.fingerprints["seed"]

    def check_fingerprint(self, name: str, compute: Callable[[], Any]) -> None:
        value = compute()
        if self.fingerprints.setdefault(name, value) != value:
            raise self._make_resume_error(f"it is from a fit with other {name}")

    def compute_or_replay(self, compute: Callable[[], Sequence[float]]) -> Sequence[float]:
        if self.n_replayed == len(self.entries):
            self.entries.append([float(number) for number in compute()])
        self.n_replayed += 1
        return self.entries[self.n_replayed - 1]

    def save_or_restore(self) -> None:
        if self.saved_arrays is None:
            if time.monotonic() >= self.next_write_time:
                self._write_file()
        elif self.n_replayed == len(self.entries):
            for name, array in self.arrays.items():
                array[...] = self.saved_arrays[name]
            self.saved_arrays = None

    def check_replay_complete(self) -> None:
        if self.saved_arrays is not None:
            raise self._make_resume_error(
                f"training ended after {self.n_replayed} of {len(self.entries)} recorded steps"
            )

    def remove_files(self) -> None:
        self.path.unlink(missing_ok=True)
        self.temporary_path.unlink(missing_ok=True)

    def _make_resume_error(self, cause: str) -> ValueError:
        return ValueError(
            f"Cannot resume from checkpoint={str(self.path)!r}: {cause}. Repeat that fit, or "
            "delete the file to restart."
        )

    def _write_file(self) -> None:
        write_start = time.monotonic()
        self.temporary_path.unlink(missing_ok=True)  # left by a process killed while writing
        description = {"checkpoint": self.fingerprints, "journal": self.entries}
        try:
            write_container(self.path, description, self.arrays, self.temporary_path)
        except OSError as error:
            message = f"Cannot write the checkpoint, so the previous one remains: {error.strerror}"
            raise OSError(error.errno, message, os.fspath(self.path)) from None
        now = time.monotonic()
        interval = np.clip((now - self.start_time) * INTERVAL_FRACTION, *self.interval_range)
        self.next_write_time = now + max(interval, (now - write_start) / self.max_overhead)
