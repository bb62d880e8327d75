"""The command line, timers and Markdown tables that every benchmark uses."""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pybplda
from threadpoolctl import threadpool_limits

N_THREADS = 2  # for pybplda and for every peer
NOT_MEASURED = math.nan  # propagates through ratios, and is printed as "-"


class Timed[T](NamedTuple):
    """The duration and the return value of one call."""

    seconds: float
    result: T


def time_call(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Timed[Any]:
    """Time one call. A function that returns a `Timed` has timed itself, in another process."""
    start = time.perf_counter()
    result = function(*args, **kwargs)
    seconds = time.perf_counter() - start
    return result if isinstance(result, Timed) else Timed(seconds, result)


@dataclass(frozen=True)
class RunConfig:
    """The command-line options of one run."""

    corpus_directory: Path
    is_smoke_test: bool
    include_peers: bool
    n_repeats: int

    def choose_size[T](self, full: T, smoke_test: T) -> T:
        return smoke_test if self.is_smoke_test else full

    def time_median(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Timed[Any]:
        """Return the median duration of `n_repeats` calls, and the last call's result."""
        durations = []
        for _ in range(self.n_repeats):
            seconds, result = time_call(function, *args, **kwargs)
            durations.append(seconds)
        return Timed(statistics.median(durations), result)


def format_number(value: float, n_decimals: int = 3, unit: str = "") -> str:
    return "-" if math.isnan(value) else f"{value:,.{n_decimals}f}{unit}"


def format_ratio(value: float) -> str:
    return format_number(value, 2 if value < 10 else 1 if value < 100 else 0, "x")


def print_header(title: str, *columns: str) -> None:
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row("---", *["--:"] * (len(columns) - 1))


def print_row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def parse_arguments(
    description: str | None, section_names: Collection[str]
) -> tuple[RunConfig, list[str]]:
    """Return the options on the command line, and the sections that it selects."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus_directory", type=Path, help="see docs/benchmarks.md")
    parser.add_argument(
        "sections",
        nargs="*",
        choices=section_names,
        metavar="section",
        help=f"any of: {', '.join(section_names)} (default: all)",
    )
    parser.add_argument("--skip-peers", action="store_true", help="measure pybplda alone")
    parser.add_argument("--smoke-test", action="store_true", help="run on a few rows")
    parser.add_argument("--repeats", type=int, help="timed runs of a fast call (default: 5)")
    arguments = parser.parse_intermixed_args()
    if not arguments.corpus_directory.is_dir():
        parser.error(f"corpus_directory={str(arguments.corpus_directory)!r} is not a directory")
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error(f"--repeats must be at least 1, got {arguments.repeats}")
    if arguments.smoke_test:
        print("Smoke test: these figures are not measurements.")
    config = RunConfig(
        corpus_directory=arguments.corpus_directory.resolve(),
        is_smoke_test=arguments.smoke_test,
        include_peers=not arguments.skip_peers,
        n_repeats=arguments.repeats or (1 if arguments.smoke_test else 5),
    )
    return config, arguments.sections


def run_sections(description: str | None, *functions: Callable[[RunConfig], None]) -> None:
    """Run the selected sections. The function `measure_NAME` is the section NAME."""
    sections = {function.__name__.removeprefix("measure_"): function for function in functions}
    config, selected = parse_arguments(description, sections)
    # Resolve lazy imports before any timer starts.
    pybplda.BPsLDAClassifier(2).fit(["good film", "bad film"], [1, 0])
    with threadpool_limits(N_THREADS):
        for name in selected or sections:
            seconds, _ = time_call(sections[name], config)
            print(f"[{name} took {seconds:.0f} s]", file=sys.stderr, flush=True)
