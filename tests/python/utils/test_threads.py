"""Resolution of ``n_jobs`` to a thread count."""

import os

import pytest

from pybplda import _core
from pybplda._utils.threads import resolve_thread_count


@pytest.fixture
def eight_cpus(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    monkeypatch.setattr(_core, "get_openmp_thread_limit", lambda: 64)


@pytest.mark.parametrize(
    ("n_jobs", "expected"), [(None, 8), (-1, 8), (-2, 7), (-99, 1), (3, 3), (10**9, 256)]
)
def test_n_jobs_counts_as_in_scikit_learn(eight_cpus, tmp_path, n_jobs, expected):
    assert resolve_thread_count(n_jobs, str(tmp_path)) == expected


def test_the_default_follows_the_openmp_limit(eight_cpus, tmp_path, monkeypatch):
    monkeypatch.setattr(_core, "get_openmp_thread_limit", lambda: 3)
    assert resolve_thread_count(None, str(tmp_path)) == 3


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="requires os.sched_setaffinity")
def test_the_default_follows_a_change_of_affinity():
    allowed, expected = os.sched_getaffinity(0), resolve_thread_count(None)
    try:
        os.sched_setaffinity(0, {min(allowed)})
        assert resolve_thread_count(None) == 1
    finally:
        os.sched_setaffinity(0, allowed)
    assert resolve_thread_count(None) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "300\n", "cpu/cpu.cfs_period_us": "100\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100\n"}, 64),
        ({}, 64),
    ],
)
def test_the_default_follows_the_cgroup_cpu_quota(monkeypatch, tmp_path, files, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    monkeypatch.setattr(_core, "get_openmp_thread_limit", lambda: 64)
    assert resolve_thread_count(None, str(tmp_path)) == expected
