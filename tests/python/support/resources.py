"""Helpers that measure and limit a process's memory and CPU time on Linux."""

import multiprocessing
import os
from pathlib import Path
lazy import resource

STATM_PATH = Path("/proc/self/statm")
CPU_LIMIT_SECONDS = 20


def read_resident_bytes():
    return int(STATM_PATH.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def read_virtual_bytes():
    return int(STATM_PATH.read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")


def run_with_limits(function, megabytes=400):
    """Call ``function`` in a forked child whose address space may grow by ``megabytes``.

    Return the end of its result as a string, or "ValueError: " and the error's message.
    """

    def run_child():
        limit = read_virtual_bytes() + megabytes * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS))
        try:
            sender.send(str(function())[-1000:])
        except ValueError as error:
            sender.send(f"ValueError: {error}")

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=run_child)
    process.start()
    process.join()
    assert process.exitcode == 0, f"the child exceeded a limit or crashed: {process.exitcode=}"
    return receiver.recv()


def assert_rejected(function, message, megabytes=400):
    """Assert that ``function`` raises a ValueError containing ``message`` within the limits."""
    result = run_with_limits(function, megabytes)
    assert result.startswith("ValueError: ") and message in result, result
