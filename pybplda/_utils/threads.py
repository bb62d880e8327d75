"""Resolution of ``n_jobs`` to a thread count."""

import math
import os
from contextlib import suppress
from functools import cache
from numbers import Integral
from pathlib import Path

from pybplda import _core

MAX_THREADS = 256
# The files that hold the CPU quota and its period, in cgroup versions 2 and 1.
QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def resolve_thread_count(n_jobs: int | None, cgroup_root: str = "/sys/fs/cgroup") -> int:
    """Return the thread count for ``n_jobs``.

    None and -1 select every CPU that the affinity mask, the quota under ``cgroup_root`` and
    ``OMP_NUM_THREADS`` allow; -2 selects one fewer, and so on.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or an integer other than zero, not {n_jobs!r}.")
    if n_jobs is not None and n_jobs > 0:
        return min(int(n_jobs), MAX_THREADS)
    n_available = min(
        os.process_cpu_count() or 1,
        _read_cpu_quota(cgroup_root),
        _core.get_openmp_thread_limit(),
        MAX_THREADS,
    )
    return max(1, n_available + 1 + int(n_jobs or -1))


@cache
def _read_cpu_quota(cgroup_root: str) -> int:
    """Return the quota in CPUs. Importing joblib for this would take longer than a small fit."""
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # the other cgroup version, or a quota of "max"
            content = " ".join(Path(cgroup_root, name).read_text() for name in names)
            quota, period = map(int, content.split())
            if quota > 0:
                return math.ceil(quota / period)
    return MAX_THREADS
