"""Streamed fits and fits on a Dask cluster, against the same fits in memory."""

import logging
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pybplda
from pybplda.io import Stream
lazy import dask
lazy import dask.array as da
lazy import dask.bag as db
lazy import dask.dataframe as dd
lazy from distributed import Client

from corpora import load_corpus, shuffle_indices
from formats import write_table
from harness import (
    N_THREADS,
    RunConfig,
    format_number,
    format_ratio,
    print_header,
    print_row,
    run_sections,
    time_call,
)
from internals import fit_streamed_topics
from memory import call_in_new_process, read_memory_megabytes
from models import (
    COMMON_PARAMETERS,
    TOPIC_COUNTS,
    compute_perplexity,
    create_lda,
    create_supervised_model,
)
from peer_process import RemoteObject
from synthetic import iter_sorted_batches

N_TOPICS = 50
MAX_FEATURES = 100_000  # vocabulary size in the memory and Dask speed sections
SMALL_SHARD_SIZE = 2**19  # nonzero counts; an eighth of the default, so a corpus has several shards
N_PARTITIONS = 8  # of the Dask collections in the quality section


def measure_memory(config: RunConfig) -> None:
    row_counts = config.choose_size((10**6, 10**7), (10**4,))
    print_header(
        "Peak memory of a streamed fit, MiB", "model", *(f"{n:,} documents" for n in row_counts)
    )
    for model in create_supervised_model("20news"), create_lda(N_TOPICS):
        peaks = (call_in_new_process(_measure_peak_memory, model, n_rows) for n_rows in row_counts)
        print_row(type(model).__name__, *(format_number(peak, 0) for peak in peaks))


def measure_stream_quality(config: RunConfig) -> None:
    print_header(
        "Mean test accuracy", "corpus", "in memory", "streamed", "streamed, sorted by label"
    )
    for name in TOPIC_COUNTS:
        cells = [_format_mean_accuracy(config, name, _fit_locally, *_shuffle_rows(config, name))]
        for sort_by_label in (False, True):
            with tempfile.TemporaryDirectory() as directory:
                path = write_table(
                    Path(directory, "rows.csv"), *_shuffle_rows(config, name, sort_by_label)
                )
                stream = Stream(path, text="text", target="label")
                cells.append(_format_mean_accuracy(config, name, _fit_locally, stream))
        print_row(name, *cells)


def measure_stream_speed(config: RunConfig) -> None:
    print_header(
        "Fit on a corpus repeated 8 times", "corpus", "model", "in memory, s", "streamed, s"
    )
    for name, n_topics in TOPIC_COUNTS.items():
        texts, labels = (8 * column for column in _shuffle_rows(config, name))
        # A distinct word in each repetition keeps the fit in memory from merging the copies.
        texts = [f"{text} copy{8 * row // len(texts)}" for row, text in enumerate(texts)]
        stream = Stream.of_rows(list(zip(texts, labels, strict=True)))
        for model in create_supervised_model(name), create_lda(n_topics, max_iter=2):
            fits = (
                config.time_median(model.fit, texts, labels),
                config.time_median(model.fit, stream),
            )
            print_row(name, type(model).__name__, *(format_number(fit.seconds, 1) for fit in fits))


def measure_gensim(config: RunConfig) -> None:
    """Find the fewest epochs that match the better of gensim's two streamed LDAs."""
    if not config.include_peers:
        return
    columns = "gensim, s", "gensim's perplexity", "pybplda, s", "pybplda's perplexity"
    print_header("From a count file", "corpus", *columns)
    for name in TOPIC_COUNTS:
        corpus = load_corpus(config, name)
        with tempfile.TemporaryDirectory() as directory:
            # Each library reads the format that is fastest for it to stream.
            paths = {suffix: Path(directory, f"counts.{suffix}") for suffix in ("mm", "ldac")}
            files = {
                suffix: RemoteObject("gensim_adapter.CountFile", path, suffix)
                for suffix, path in paths.items()
            }
            for file in files.values():
                file.write_counts(corpus.counts.train, corpus.words)
            fit_peer = partial(
                files["mm"].fit_lda, n_topics=N_TOPICS, passes=config.choose_size(5, 1)
            )
            fits = fit_peer("LdaModel"), fit_peer("LdaMulticore", workers=N_THREADS)
            peer_seconds = min(fit.seconds for fit in fits)
            peer_perplexity = min(compute_perplexity(fit.result, corpus) for fit in fits)
            stream = Stream(paths["ldac"], vocabulary=f"{paths['ldac']}.vocab")
            for max_iter in range(1, 30):
                parameters = {"n_components": N_TOPICS, "max_iter": max_iter, **COMMON_PARAMETERS}
                seconds, topics = time_call(
                    fit_streamed_topics, stream, SMALL_SHARD_SIZE, **parameters
                )
                if (perplexity := compute_perplexity(topics, corpus)) <= peer_perplexity:
                    break
        print_row(
            name,
            *map(
                format_number,
                (peer_seconds, peer_perplexity, seconds, perplexity),
                (1, 0, 2, 0),
                strict=True,
            ),
        )


def measure_dask_quality(config: RunConfig) -> None:
    def print_scores(title: Any, is_distributed: bool) -> None:
        fit, cells = pybplda.dask.fit if is_distributed else _fit_locally, []
        for name in TOPIC_COUNTS:
            data: Any = _shuffle_rows(config, name, sort_by_label=True)
            if is_distributed:
                data = [db.from_sequence(zip(*data, strict=True), npartitions=N_PARTITIONS)]
            cells.append(_format_mean_accuracy(config, name, fit, *data))
        for name in TOPIC_COUNTS:
            corpus = load_corpus(config, name)
            X = _to_dask_array(corpus.counts.train) if is_distributed else corpus.counts.train
            models = (
                fit(create_lda(N_TOPICS, random_state=seed), X)
                for seed in range(config.choose_size(2, 1))
            )
            perplexities = [compute_perplexity(model.components_, corpus) for model in models]
            cells.append(format_number(np.mean(perplexities), 0))
        print_row(title, *cells)

    columns = (f"{name} {metric}" for metric in ("accuracy", "perplexity") for name in TOPIC_COUNTS)
    print_header("Eight partitions; those of raw text are sorted by label", "workers", *columns)
    print_scores("in memory", is_distributed=False)
    for n_workers in config.choose_size((2, 4, 8), (2,)):
        with _start_cluster(n_workers):
            print_scores(n_workers, is_distributed=True)


def measure_dask_speed(config: RunConfig) -> None:
    n_files = config.choose_size(24, 2)
    title = f"imdb repeated {2 * n_files} times, from Parquet"
    print_header(title, "model", "one worker, s", "two workers, s", "speedup")
    texts, labels = _shuffle_rows(config, "imdb")
    vectorizer = pybplda.TextVectorizer(max_features=MAX_FEATURES)
    with tempfile.TemporaryDirectory() as directory:
        for index in range(n_files):
            write_table(Path(directory, f"part{index}.parquet"), 2 * texts, 2 * labels)
        for estimator, options in (
            (pybplda.BPsLDAClassifier, {}),
            (pybplda.BPLDA, {"max_iter": 2}),
        ):
            durations = []
            for n_workers in (1, 2):
                with _start_cluster(n_workers):
                    frame = dd.read_parquet(directory)
                    model = estimator(
                        N_TOPICS, vectorizer=vectorizer, random_state=0, n_jobs=1, **options
                    )
                    durations.append(
                        time_call(pybplda.dask.fit, model, frame.text, frame.label).seconds
                    )
            speedup = format_ratio(durations[0] / durations[1])
            print_row(estimator.__name__, *(format_number(x, 1) for x in durations), speedup)


def _measure_peak_memory(model: Any, n_rows: int) -> float:
    vectorizer = pybplda.TextVectorizer(max_features=MAX_FEATURES, bigrams=False, stop_words=None)
    stream = Stream.of_batches(partial(iter_sorted_batches, n_rows, MAX_FEATURES))
    model.set_params(vectorizer=vectorizer).fit(stream)
    return read_memory_megabytes()


def _shuffle_rows(
    config: RunConfig, name: str, sort_by_label: bool = False
) -> tuple[list[str], list[str]]:
    """Return the training texts and labels in random order, or in random order within a label."""
    corpus = load_corpus(config, name)
    labels = corpus.get_targets().train.astype(str)
    order = shuffle_indices(len(labels))
    if sort_by_label:
        order = order[np.argsort(labels[order], kind="stable")]
    return [corpus.texts.train[row] for row in order], labels[order].tolist()


def _fit_locally(model: Any, *data: Any) -> Any:
    return model.fit(*data)


def _format_mean_accuracy(config: RunConfig, name: str, fit: Callable[..., Any], *data: Any) -> str:
    """Return the mean test accuracy of `fit(model, *data)` over three seeds."""
    corpus = load_corpus(config, name)
    texts, labels = corpus.texts.test, corpus.get_targets().test.astype(str)
    seeds = range(config.choose_size(3, 1))
    models = (fit(create_supervised_model(name, random_state=seed), *data) for seed in seeds)
    return format_number(np.mean([model.score(texts, labels) for model in models]))


def _to_dask_array(counts: Any) -> Any:
    blocks = [counts[rows] for rows in np.array_split(np.arange(counts.shape[0]), N_PARTITIONS)]
    return da.concatenate([da.from_delayed(dask.delayed(x), x.shape, meta=x[:0]) for x in blocks])


@contextmanager
def _start_cluster(n_workers: int) -> Iterator[None]:
    """Run single-threaded worker processes on loopback, with pybplda already imported."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with Client(n_workers=n_workers, threads_per_worker=1, memory_limit=0, **options) as client:
        client.run(__import__, "pybplda.dask")
        yield


if __name__ == "__main__":
    run_sections(
        __doc__,
        measure_memory,
        measure_stream_quality,
        measure_stream_speed,
        measure_gensim,
        measure_dask_quality,
        measure_dask_speed,
    )
