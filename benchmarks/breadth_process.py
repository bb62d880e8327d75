"""Take one measurement in a child process, so that it can fail or time out.

The child is forked, to share the input. The parent never fits or predicts, so every measurement
starts from the same state.
"""

import gc
import multiprocessing
import os
import signal
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from harness import NOT_MEASURED, time_call
from memory import read_memory_megabytes

UNTIMED_TIMEOUT = 60  # seconds to prepare a job, or to evaluate its result
REPEAT_BUDGET = 0.25  # timed seconds after which a job is not repeated
MAX_ERROR_LENGTH = 160  # trailing characters of an error message that the table shows

type Operation = Callable[[], Any]


@dataclass
class Job:
    """Only `operation` is timed. `evaluate` describes the quality of its result."""

    operation: Operation
    evaluate: Callable[[Any], str] | None = None
    note: str = ""


@dataclass
class Measurement:
    seconds: float = NOT_MEASURED  # a lower bound if `timed_out`
    megabytes: float = NOT_MEASURED  # increase of the child's peak memory
    note: str = ""
    timed_out: bool = False
    failed: bool = False


def measure_job(prepare_job: Callable[[], Job], timeout: float, max_repeats: int) -> Measurement:
    """Return the fastest of up to `max_repeats` runs, each of which gets a new job."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_run_child, args=(prepare_job, max_repeats, writer))
    gc.freeze()  # otherwise the child's garbage collector would copy every page
    process.start()
    writer.close()
    try:
        is_timing = False
        while reader.poll(timeout if is_timing else UNTIMED_TIMEOUT):
            if isinstance(message := reader.recv(), Measurement):
                return message
            is_timing = message
        if is_timing:
            return Measurement(timeout, timed_out=True)
        return Measurement(note=f"an untimed step exceeded {UNTIMED_TIMEOUT} s", failed=True)
    except EOFError:
        process.join()
        return Measurement(note=f"the process exited with status {process.exitcode}", failed=True)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # includes its commands and its peer process
        process.kill()
        process.join()
        reader.close()


def _run_child(prepare_job: Callable[[], Job], max_repeats: int, parent: Connection) -> None:
    os.setpgid(0, 0)
    warnings.simplefilter("ignore")
    try:
        parent.send(_repeat_job(prepare_job, max_repeats, parent))
    except Exception as error:
        message = " ".join(f"{type(error).__name__}: {error}".split())
        parent.send(Measurement(note=message[-MAX_ERROR_LENGTH:].replace("|", "/"), failed=True))


def _repeat_job(
    prepare_job: Callable[[], Job], max_repeats: int, parent: Connection
) -> Measurement:
    """Send True to `parent` when the timer starts, and False when it stops."""
    initial_megabytes = read_memory_megabytes()
    durations: list[float] = []
    while len(durations) < max_repeats and sum(durations) < REPEAT_BUDGET:
        job = prepare_job()
        parent.send(True)
        seconds, result = time_call(job.operation)
        parent.send(False)
        if not durations:
            megabytes = read_memory_megabytes() - initial_megabytes
        durations.append(seconds)
    notes = job.note, job.evaluate(result) if job.evaluate else ""
    return Measurement(min(durations), megabytes, "; ".join(filter(None, notes)))
