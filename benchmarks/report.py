"""Time and size of the HTML report, with 200 topics, against pyLDAvis."""

import tempfile
from itertools import cycle, islice
from pathlib import Path

import pybplda
lazy import pyLDAvis

from corpora import load_corpus
from harness import (
    N_THREADS,
    RunConfig,
    format_number,
    print_header,
    print_row,
    run_sections,
    time_call,
)
from models import COMMON_PARAMETERS


def measure_report(config: RunConfig) -> None:
    """The large report reads the test reviews repeatedly, from an iterator."""
    print_header("Reports on imdb", "report", "documents", "s", "MB")
    corpus = load_corpus(config, "imdb")
    (train, test), (y, test_y) = corpus.texts, corpus.get_targets()
    model = pybplda.BPsLDAClassifier(config.choose_size(200, 10), **COMMON_PARAMETERS).fit(train, y)

    def print_result(name: str, n_documents: int, seconds: float, n_bytes: int) -> None:
        print_row(
            name, f"{n_documents:,}", format_number(seconds, 1), format_number(n_bytes / 1e6, 2)
        )

    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "report.html")
        for n_documents in (len(test), config.choose_size(1_000_000, 4000)):
            texts, labels = (islice(cycle(rows), n_documents) for rows in (test, test_y.tolist()))
            seconds, _ = time_call(model.report, path, texts, list(labels))
            print_result("pybplda", n_documents, seconds, path.stat().st_size)
    if config.include_peers:
        to_html = pyLDAvis.prepared_data_to_html  # imports pyLDAvis before the timer starts
        seconds, prepared = time_call(model.to_pyldavis, test, n_jobs=N_THREADS)
        print_result(
            "pyLDAvis, without its scripts", len(test), seconds, len(to_html(prepared).encode())
        )


if __name__ == "__main__":
    run_sections(__doc__, measure_report)
