"""Every public feature, through Python, the command line and C, on inputs of many shapes.

Select shapes, features or both. A shape alone runs the features that it stresses; a feature alone
runs on the shapes that stress it; with both, each feature runs on each shape. Needs a C++ compiler
and Linux.

Each time is compared with the fastest peer or, in parentheses, with a minimal operation on the same
input. A peer that is far behind times out, and its time is then a lower bound (>). Peers have their
defaults, and converting their input is not timed. MiB is the increase in the process's peak memory,
with the model and the converted input; it excludes commands and C.
"""

import math
import pkgutil
import signal
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

import pybplda
from threadpoolctl import threadpool_limits

import synthetic
from breadth_data import Shape, Workload
from breadth_features import FEATURES
from breadth_models import JobFactory
from breadth_process import Job, Measurement, measure_job
from commands import compile_c_driver
from harness import (
    N_THREADS,
    NOT_MEASURED,
    RunConfig,
    format_number,
    format_ratio,
    parse_arguments,
    print_header,
    print_row,
)
from peer_process import get_peer_python

PYBPLDA_TIMEOUT = 40  # seconds
MIN_PEER_TIMEOUT = 4  # seconds
PEER_TIMEOUT_FACTOR = 2.1  # a peer's timeout, as a multiple of pybplda's time
N_WORST_ROWS = 12  # in each table of lowest speedups
FIT_PREDICT = "fit_classifier predict"
MODEL_FEATURES = "top_words save load c_load"
SHAPES = {
    "typical": Shape(" ".join(FEATURES)),
    "few_documents": Shape(
        f"{FIT_PREDICT} fit_regressor fit_lda fit_plsa fit_streamed partial_fit transform report "
        "vectorize read_csv fit_skip_gram cli_train",
        n_documents=50,
        n_words=500,
    ),
    "short_documents": Shape(
        f"{FIT_PREDICT} fit_lda fit_streamed predict_one report vectorize read_csv read_jsonl "
        "cli_predict c_predict",
        n_documents=100_000,
        length=5,
    ),
    "many_documents": Shape(
        f"{FIT_PREDICT} fit_streamed vectorize read_csv",
        n_documents=5_000_000,
        length=5,
        reference_shape="short_documents",
    ),
    "long_documents": Shape(
        f"{FIT_PREDICT} fit_lda transform explain_one explain report c_v "
        "vectorize read_csv c_predict",
        n_documents=20,
        length=50_000,
        reference_shape="typical",
    ),
    "two_topics": Shape(f"{FIT_PREDICT} fit_lda transform c_predict", n_documents=2000, n_topics=2),
    "many_topics": Shape(
        f"{FIT_PREDICT} {MODEL_FEATURES} fit_lda partial_fit "
        "transform explain report umass c_predict",
        n_documents=2000,
        n_topics=1000,
        reference_shape="typical",
    ),
    "many_classes": Shape(
        f"{FIT_PREDICT} partial_fit predict_proba explain report cli_evaluate c_predict",
        n_topics=200,
        n_classes=1000,
        reference_shape="typical",
    ),
    "many_words": Shape(
        f"{FIT_PREDICT} {MODEL_FEATURES} fit_lda partial_fit "
        "explain_one report vectorize cli_topics c_predict",
        n_documents=20_000,
        length=200,
        n_words=1_000_000,
        reference_shape="typical",
    ),
    "cyrillic": Shape(
        f"{FIT_PREDICT} explain vectorize read_csv c_predict",
        alphabet=synthetic.CYRILLIC,
        reference_shape="typical",
    ),
    "nsmc_ko": Shape(
        f"{FIT_PREDICT} partial_fit explain report vectorize read_jsonl cli_train c_predict",
        n_documents=50_000,
        length=8,
        corpus="nsmc_ko",
    ),
}
PRELOADED_MODULES = ("pandas", "pyarrow.parquet", "sklearn.neighbors")
PRELOADED_PEER_MODULES = ("lime.lime_text", "tomotopy")
UNUSED_PYBPLDA_MODULES = ("pybplda.__main__", "pybplda.cli", "pybplda.dask", "pybplda.plot")


@dataclass
class Result:
    """One feature on one shape, and its fastest peer or baseline."""

    shape: str
    feature: str
    measurement: Measurement
    n_documents: int  # that the feature reads
    competitor: str = ""
    speedup: float = NOT_MEASURED  # the competitor's time over pybplda's
    speedup_cell: str = ""


def _format_milliseconds(measurement: Measurement) -> str:
    if measurement.failed:
        return "failed"
    return "> " * measurement.timed_out + format_number(1000 * measurement.seconds, 2)


def _compute_speedup(measurement: Measurement, competitor: Measurement) -> tuple[float, str]:
    """Return the speedup and its table cell, which shows a bound if either side timed out."""
    speedup = competitor.seconds / measurement.seconds
    if math.isnan(speedup) or (measurement.timed_out and competitor.timed_out):
        return NOT_MEASURED, "-"
    bound = "< " * measurement.timed_out + "> " * competitor.timed_out
    return speedup, bound + (f"1/{1 / speedup:,.0f}" if speedup < 0.1 else format_ratio(speedup))


def _prepare_job(create_job: JobFactory, data: Workload) -> Job:
    data.texts[:]  # updates reference counts, so that copy-on-write faults precede the timer
    return create_job(data)


def _run_feature(
    config: RunConfig,
    shape_name: str,
    data: Workload,
    name: str,
    cache: dict[JobFactory, Measurement],
) -> Result:
    """Measure and print one feature. `cache` holds the competitors already run on `data`."""

    def measure_factory(create_job: JobFactory, timeout: float) -> Measurement:
        return measure_job(partial(_prepare_job, create_job, data), timeout, config.n_repeats)

    feature = FEATURES[name]
    measurement = measure_factory(feature.create_job, PYBPLDA_TIMEOUT)
    row_counts = {"texts": len(data.texts), "test texts": len(data.test_texts), "one text": 1}
    result = Result(shape_name, name, measurement, row_counts.get(feature.input_type, 0))
    timeout = max(
        MIN_PEER_TIMEOUT, 0 if measurement.failed else PEER_TIMEOUT_FACTOR * measurement.seconds
    )
    competitors = []
    for label, factory in (
        (feature.peers if config.include_peers else {}) or feature.baselines
    ).items():
        if factory not in cache or (cache[factory].timed_out and cache[factory].seconds < timeout):
            cache[factory] = measure_factory(factory, timeout)
        competitors.append((label if feature.peers else f"({label})", cache[factory]))
        if not cache[factory].failed:  # a later peer matters only if it is faster
            timeout = max(MIN_PEER_TIMEOUT, min(timeout, cache[factory].seconds))
    competitors.sort(key=lambda pair: (pair[1].failed, pair[1].timed_out, pair[1].seconds))
    cells = [
        name,
        _format_milliseconds(measurement),
        format_number(measurement.megabytes, 0),
        measurement.note,
    ]
    for index, (label, competitor) in enumerate(competitors):
        speedup, speedup_cell = _compute_speedup(measurement, competitor)
        print_row(*cells, label, _format_milliseconds(competitor), competitor.note, speedup_cell)
        if index == 0:
            result.competitor, result.speedup, result.speedup_cell = label, speedup, speedup_cell
        cells = [""] * len(cells)
    if not competitors:
        print_row(*cells, "", "", "", "")
    return result


def _run_shape(config: RunConfig, name: str, shape: Shape, features: list[str]) -> list[Result]:
    columns = "ms", "MiB", "quality", "competitor", "its ms", "its quality", "pybplda's speedup"
    print_header(f"{name}: {shape}", "feature", *columns)
    start = time.perf_counter()
    cache: dict[JobFactory, Measurement] = {}
    with tempfile.TemporaryDirectory() as directory:
        data = Workload.from_shape(config, shape, Path(directory))
        results = [_run_feature(config, name, data, feature, cache) for feature in features]
    print(f"[{name} took {time.perf_counter() - start:.0f} s]", file=sys.stderr, flush=True)
    return results


def _print_lowest_speedups(results: list[Result]) -> None:
    for against, has_peers in (("a peer", True), ("a baseline", False)):
        selected = [
            x for x in results if bool(FEATURES[x.feature].peers) == has_peers and x.speedup > 0
        ]
        print_header(
            f"Lowest speedups against {against}", "shape", "feature", "ms", "competitor", "speedup"
        )
        for x in sorted(selected, key=lambda x: x.speedup)[:N_WORST_ROWS]:
            print_row(
                x.shape,
                x.feature,
                _format_milliseconds(x.measurement),
                x.competitor,
                x.speedup_cell,
            )


def _count_work_units(result: Result, shape: Shape) -> float:
    """Return the topics times the words and classes of each document, or else of the model."""
    n_entries = result.n_documents * (shape.length + shape.n_classes)
    return (n_entries or shape.n_words + shape.n_classes) * shape.n_topics


def _print_growth(results: list[Result], shapes: dict[str, Shape]) -> None:
    """Print how each feature's time per unit of work grows from a shape's reference shape."""
    measured = {(x.shape, x.feature): x for x in results if not x.measurement.failed}
    rows = []
    for (name, feature), large in measured.items():
        if small := measured.get((shapes[name].reference_shape, feature)):
            unit_ratio = _count_work_units(large, shapes[name]) / _count_work_units(
                small, shapes[small.shape]
            )
            time_ratio = large.measurement.seconds / small.measurement.seconds
            bound = "> " * large.measurement.timed_out
            time_cells = (bound + format_ratio(x) for x in (time_ratio, time_ratio / unit_ratio))
            rows.append(
                (
                    time_ratio / unit_ratio,
                    name,
                    small.shape,
                    feature,
                    format_ratio(unit_ratio),
                    *time_cells,
                )
            )
    title = "Growth: units are documents x (length + classes) x topics, or the model's weights"
    print_header(title, "shape", "reference", "feature", "units", "time", "time per unit")
    for _, *cells in sorted(rows, reverse=True):
        print_row(*cells)


def _import_modules(config: RunConfig) -> None:
    """Import in the parent whatever a child would import lazily, while it is being timed."""
    names = [module.name for module in pkgutil.walk_packages(pybplda.__path__, "pybplda.")]
    names = [name for name in names if not name.startswith(UNUSED_PYBPLDA_MODULES)]
    for name in (
        *names,
        *PRELOADED_MODULES,
        *(PRELOADED_PEER_MODULES if config.include_peers else ()),
    ):
        import_module(name)


def main() -> int:
    config, selected = parse_arguments(__doc__, [*SHAPES, *FEATURES])
    shapes = {name: config.choose_size(x, x.limit_for_smoke_test()) for name, x in SHAPES.items()}
    shape_names = [name for name in SHAPES if name in selected]
    feature_names = [name for name in FEATURES if name in selected]
    plan = {}
    for name in shape_names or SHAPES:
        candidates = FEATURES if shape_names and feature_names else shapes[name].features.split()
        plan[name] = [feature for feature in feature_names or FEATURES if feature in candidates]
    if config.include_peers:
        get_peer_python()  # fails once here, instead of in every child
    _import_modules(config)
    if any(FEATURES[feature].needs_c_driver for features in plan.values() for feature in features):
        compile_c_driver()
    results = []
    with threadpool_limits(N_THREADS, "blas"):
        for name, features in plan.items():
            results += _run_shape(config, name, shapes[name], features) if features else []
    _print_lowest_speedups(results)
    _print_growth(results, shapes)
    failures = [x for x in results if x.measurement.failed or x.measurement.timed_out]
    if failures:
        print("\nFailed or timed out:", ", ".join(f"{x.shape} {x.feature}" for x in failures))
    return bool(failures)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # also ends the running child
    sys.exit(main())
