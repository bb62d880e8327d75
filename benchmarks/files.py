"""Reading text files and count files, and saving and loading models, from the page cache."""

import pickle
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

import pybplda
from sklearn.feature_extraction.text import CountVectorizer

import peers
from commands import run_c_driver
from corpora import load_corpus
from formats import (
    pretokenize_texts,
    read_lines,
    read_with_pandas,
    write_fasttext_file,
    write_table,
)
from harness import (
    NOT_MEASURED,
    RunConfig,
    format_number,
    format_ratio,
    print_header,
    print_row,
    run_sections,
)
from models import create_supervised_model
from peer_process import RemoteObject

READ_COLUMNS = ("file", "MB", "pybplda, s", "peer", "peer, s", "speedup")
MODEL_FEATURES = 20_000  # vocabulary size of the saved model and of the peer's pipeline


def measure_text_files(config: RunConfig) -> None:
    """Read long documents (imdb) and short ones (nsmc_ko) into Python strings."""
    print_header("Reading text files", *READ_COLUMNS)
    for name, field in (("imdb", "label"), ("nsmc_ko", "rating")):
        corpus = load_corpus(config, name)
        texts, labels = corpus.texts.train, corpus.get_targets(field).train
        with tempfile.TemporaryDirectory() as directory:
            for file_format in ("csv", "jsonl", "fasttext"):
                path = Path(directory, f"train.{file_format}")
                if file_format == "fasttext":
                    write_fasttext_file(path, pretokenize_texts(texts), labels)
                    options, peer, read_peer = (
                        {"format": file_format},
                        "`str.splitlines`",
                        read_lines,
                    )
                else:
                    write_table(path, texts, labels)
                    options, peer, read_peer = (
                        {"text": "text", "target": "label"},
                        "pandas",
                        read_with_pandas,
                    )
                seconds, _ = config.time_median(pybplda.io.read, path, **options)
                peer_seconds = NOT_MEASURED
                if config.include_peers:
                    peer_seconds, _ = config.time_median(read_peer, path)
                _print_read_row(f"{name}, {file_format}", path, seconds, peer, peer_seconds)


def measure_count_files(config: RunConfig) -> None:
    """gensim only iterates over each file, while pybplda also builds the matrix."""
    if not config.include_peers:
        return  # gensim writes the files
    print_header("Reading count files", *READ_COLUMNS)
    counts = CountVectorizer().fit_transform(load_corpus(config, "imdb").texts.train)
    counts.sort_indices()
    with tempfile.TemporaryDirectory() as directory:
        for file_format in ("ldac", "uci", "mm", "svmlight"):
            path = Path(directory, f"imdb.{file_format}")
            peer = RemoteObject("gensim_adapter.CountFile", path, file_format)
            peer.write_counts(counts)
            first_id = 1 if file_format == "svmlight" else None
            seconds, dataset = config.time_median(pybplda.io.read, path, first_id=first_id)
            if dataset.documents.shape != counts.shape or (dataset.documents != counts).nnz:
                raise SystemExit(f"The counts read from {path.name} differ from those written.")
            _print_read_row(
                f"imdb, {file_format}", path, seconds, "gensim", peer.iterate_documents().seconds
            )


def measure_model_files(config: RunConfig) -> None:
    print_header(f"A model of {MODEL_FEATURES:,} terms", "model", "MB", "save, ms", "load, ms")
    corpus = load_corpus(config, "imdb")
    training_data = corpus.texts.train, corpus.get_targets().train
    config = replace(config, n_repeats=10 * config.n_repeats)
    vectorizer = pybplda.TextVectorizer(max_features=MODEL_FEATURES)
    model = create_supervised_model("imdb", vectorizer=vectorizer).fit(*training_data)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "model")

        def print_result(name: str, *durations: float) -> None:
            milliseconds = (format_number(1000 * seconds, 2) for seconds in durations)
            print_row(name, format_number(path.stat().st_size / 1e6, 1), *milliseconds)

        save_seconds, _ = config.time_median(model.save, path)
        print_result(
            "pybplda, Python", save_seconds, config.time_median(pybplda.load, path).seconds
        )
        durations = run_c_driver("load", path, config.n_repeats)
        print_result("pybplda, C", NOT_MEASURED, statistics.median(durations))
        durations = [run_c_driver("load", path, 1)[0] for _ in range(config.n_repeats)]
        print_result(
            "pybplda, C, first load of a process", NOT_MEASURED, statistics.median(durations)
        )
        if config.include_peers:
            pipeline = peers.create_linear_pipeline(max_features=MODEL_FEATURES).fit(*training_data)
            save_seconds, _ = config.time_median(lambda: path.write_bytes(pickle.dumps(pipeline)))
            load_seconds, _ = config.time_median(lambda: pickle.loads(path.read_bytes()))
            print_result("TF-IDF + `LinearSVC`, pickle", save_seconds, load_seconds)


def _print_read_row(name: str, path: Path, seconds: float, peer: str, peer_seconds: float) -> None:
    size, speedup = (
        format_number(path.stat().st_size / 1e6, 1),
        format_ratio(peer_seconds / seconds),
    )
    print_row(name, size, format_number(seconds), peer, format_number(peer_seconds), speedup)


if __name__ == "__main__":
    run_sections(__doc__, measure_text_files, measure_count_files, measure_model_files)
