"""Predicting one imdb review per call, from C and from Python. Needs a C++ compiler."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pybplda

import peers
from commands import run_c_driver, write_c_driver_texts
from corpora import load_corpus
from formats import pretokenize_texts, write_fasttext_file
from harness import RunConfig, format_number, print_header, print_row, run_sections, time_call
from models import create_supervised_model

N_TEXTS = 5000  # leading test reviews


def measure_latency(config: RunConfig) -> None:
    """Each caller predicts every text once before it is timed."""
    print_header("One review from raw text", "caller", "median, µs", "99th percentile, µs")
    with _prepare_files(config) as (model_path, text_path, texts):
        latencies = {"C": run_c_driver("latency", model_path, text_path, config.n_repeats)}
        model, batches = pybplda.load(model_path), [[text] for text in texts]
        durations = [
            time_call(model.predict, batch).seconds for batch in batches * (1 + config.n_repeats)
        ]
        latencies["Python"] = durations[len(texts) :]
        if config.include_peers:
            corpus = load_corpus(config, "imdb")
            training_data = pretokenize_texts(corpus.texts.train), corpus.get_targets().train
            _, peer = peers.fit_fasttext(
                write_fasttext_file(text_path.with_name("train.txt"), *training_data)
            )
            peer.set_texts(pretokenize_texts(texts))
            peer.predict_each()
            latencies["fastText"] = peer.measure_latencies(config.n_repeats).result
    for name, durations in latencies.items():
        print_row(name, *(format_number(1e6 * x, 1) for x in np.percentile(durations, [50, 99])))


def measure_throughput(config: RunConfig) -> None:
    print_header("Reviews per second, one per call", "caller", "one thread", "two threads")
    n_epochs = config.choose_size(10, 1)
    with _prepare_files(config) as (model_path, text_path, texts):
        model = pybplda.load(model_path)

        def predict_each(_: Any) -> None:
            for text in texts:
                model.predict([text])

        def time_c(n_threads: int) -> float:
            return run_c_driver("threads", model_path, text_path, n_epochs, n_threads)[0] / n_epochs

        def time_python(n_threads: int) -> float:
            with ThreadPoolExecutor(n_threads) as executor:
                return time_call(lambda: list(executor.map(predict_each, range(n_threads)))).seconds

        for name, time_epoch in (("C", time_c), ("Python", time_python)):
            rates = [
                [n * len(texts) / time_epoch(n) for n in (1, 2)] for _ in range(config.n_repeats)
            ]
            print_row(name, *(format_number(rate, 0) for rate in np.median(rates, axis=0)))


@contextmanager
def _prepare_files(config: RunConfig) -> Iterator[tuple[Path, Path, list[str]]]:
    """Yield a saved model, the C driver's text file, and the texts in that file."""
    corpus = load_corpus(config, "imdb")
    model = create_supervised_model("imdb").fit(corpus.texts.train, corpus.get_targets().train)
    texts = corpus.texts.test[:N_TEXTS]
    with tempfile.TemporaryDirectory() as directory:
        model.save(model_path := Path(directory, "model.bplda"))
        yield model_path, write_c_driver_texts(Path(directory, "texts"), texts), texts


if __name__ == "__main__":
    run_sections(__doc__, measure_latency, measure_throughput)
