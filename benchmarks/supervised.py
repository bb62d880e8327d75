"""The classifier on count matrices: other supervised topic models, hardware and input size."""

import os
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import scipy.sparse as sp

import peers
from commands import compile_peak_program, run_command
from corpora import load_corpus, shuffle_indices
from harness import (
    N_THREADS,
    RunConfig,
    format_number,
    format_ratio,
    print_header,
    print_row,
    run_sections,
)
from internals import list_instruction_sets
from memory import call_in_new_process, read_memory_megabytes
from models import TOPIC_COUNTS, create_supervised_model, format_topic_quality
from synthetic import generate_zipf_counts

PEERS = {  # name: (fit function, number of sampled test documents)
    "tomotopy `SLDAModel`": (peers.fit_tomotopy_slda, 2000),
    "topica `DiscLDA`": (peers.fit_topica_disclda, 500),
}
N_SWEEPS = 200
TRUNCATED_SWEEPS = {("20news", "tomotopy `SLDAModel`"): 25, ("imdb", "topica `DiscLDA`"): 50}


def measure_peers(config: RunConfig) -> None:
    """The two slowest fits stop after TRUNCATED_SWEEPS."""
    columns = "accuracy", "NPMI", "diversity", "fit, s", "documents predicted per second"
    print_header("Supervised topic models", "corpus", "model", *columns)
    for name, n_topics in TOPIC_COUNTS.items():
        corpus = load_corpus(config, name)
        (train, test), (y, test_y) = corpus.counts, corpus.get_targets()
        results = {"pybplda": _fit_classifier(config, name)}
        for peer, (fit_peer, n_test_rows) in PEERS.items() if config.include_peers else ():
            n_sweeps = config.choose_size(TRUNCATED_SWEEPS.get((name, peer), N_SWEEPS), 5)
            rows = shuffle_indices(len(test_y))[: config.choose_size(n_test_rows, 20)]
            results[f"{peer}, {n_sweeps} sweeps"] = fit_peer(
                train, y, test[rows], test_y[rows], n_topics, n_sweeps
            )
        for model, fit in results.items():
            scores = format_number(fit.accuracy), *format_topic_quality(fit.topics, corpus)
            print_row(
                name,
                model,
                *scores,
                format_number(fit.seconds, 2),
                format_number(fit.documents_per_second, 0),
            )


def measure_hardware(config: RunConfig) -> None:
    """peak.cpp is the control: it shows how much a second thread can add on this machine."""
    columns = (f"{name} {operation}" for name in TOPIC_COUNTS for operation in ("fit", "predict"))
    print_header("Speedup from threads and instruction sets", "change", *columns)

    def time_operations(**parameters: Any) -> np.ndarray:
        fits = [_fit_classifier(config, name, **parameters) for name in TOPIC_COUNTS]
        return np.ravel([(fit.seconds, 1 / fit.documents_per_second) for fit in fits])

    speedups = time_operations(n_jobs=1) / time_operations()
    print_row(f"{N_THREADS} threads against one", *map(format_ratio, speedups))
    durations = {}
    for instruction_set in list_instruction_sets():
        with mock.patch.dict(os.environ, PYBPLDA_ISA=instruction_set):
            durations[instruction_set] = time_operations()
    baseline = durations.pop("baseline")
    for instruction_set, seconds in durations.items():
        print_row(f"{instruction_set} against baseline", *map(format_ratio, baseline / seconds))
    speedup = _measure_peak_gflops(config, N_THREADS) / _measure_peak_gflops(config, 1)
    print(f"\nIndependent multiply-adds, {N_THREADS} threads against one: {format_ratio(speedup)}.")


def measure_input_size(config: RunConfig) -> None:
    print_header(
        "Zipf counts, 20 topics", "documents", "words", "fit, s", "input, MB", "extra memory, MB"
    )
    n_rows, max_words = config.choose_size((25_000, 1_000_000), (300, 50_000))
    for shape in (n_rows, 20_000), (10 * n_rows, 20_000), (n_rows, max_words):
        counts, y = generate_zipf_counts(*shape)
        seconds, _ = config.time_median(_fit_zipf_counts, counts, y)
        input_bytes = counts.data.nbytes + counts.indices.nbytes + counts.indptr.nbytes
        with tempfile.TemporaryDirectory() as directory:
            sp.save_npz(path := Path(directory, "counts.npz"), counts, compressed=False)
            megabytes = call_in_new_process(_measure_fit_memory, path, y)
        sizes = format_number(input_bytes / 1e6, 0), format_number(megabytes * 2**20 / 1e6, 0)
        print_row(*(f"{size:,}" for size in shape), format_number(seconds, 2), *sizes)


def _fit_classifier(config: RunConfig, name: str, **parameters: Any) -> peers.FitResult:
    corpus = load_corpus(config, name)
    (train, test), (y, test_y) = corpus.counts, corpus.get_targets()
    seconds, model = config.time_median(create_supervised_model(name, **parameters).fit, train, y)
    rate = len(test_y) / config.time_median(model.predict_proba, test).seconds
    return peers.FitResult(seconds, model.components_, model.score(test, test_y), rate)


def _measure_peak_gflops(config: RunConfig, n_threads: int) -> float:
    command = [compile_peak_program(), n_threads, config.choose_size(10**8, 10**7)]
    return max(float(run_command(command)) for _ in range(config.n_repeats))


def _fit_zipf_counts(counts: Any, y: np.ndarray) -> None:
    create_supervised_model("imdb", batch_size=256).fit(counts, y)


def _measure_fit_memory(path: Path, y: np.ndarray) -> float:
    """Return the peak memory of a fit, in MiB above that of the process with its input loaded."""
    _fit_zipf_counts(*generate_zipf_counts(100, 200))  # resolves lazy imports
    counts = sp.load_npz(path)
    initial_megabytes = read_memory_megabytes("VmRSS")
    _fit_zipf_counts(counts, y)
    return read_memory_megabytes() - initial_megabytes


if __name__ == "__main__":
    run_sections(__doc__, measure_peers, measure_hardware, measure_input_size)
