"""Raw text: vectorizing, fitting and predicting, and the `train` command."""

import tempfile
from pathlib import Path

import numpy as np
import pybplda
from sklearn.feature_extraction.text import CountVectorizer

import peers
from commands import build_pybplda_command, run_command
from corpora import load_corpus
from formats import pretokenize_texts, write_fasttext_file, write_table
from harness import (
    N_THREADS,
    NOT_MEASURED,
    RunConfig,
    Timed,
    format_number,
    format_ratio,
    print_header,
    print_row,
    run_sections,
    time_call,
)
from models import COMMON_PARAMETERS


def measure_classifiers(config: RunConfig) -> None:
    """Compare the default classifier with the peers, whose fits are timed once."""
    print_header(
        "Fit and predict, imdb", "model", "accuracy", "fit, s", "documents predicted per second"
    )
    corpus = load_corpus(config, "imdb")
    (train, test), (y, expected) = corpus.texts, corpus.get_targets()

    def print_result(name: str, fit_seconds: float, prediction: Timed[np.ndarray]) -> None:
        accuracy, rate = np.mean(prediction.result == expected), len(test) / prediction.seconds
        print_row(
            name, format_number(accuracy), format_number(fit_seconds, 2), format_number(rate, 0)
        )

    seconds, model = config.time_median(pybplda.BPsLDAClassifier(**COMMON_PARAMETERS).fit, train, y)
    print_result("pybplda", seconds, config.time_median(model.predict, test))
    if not config.include_peers:
        return
    seconds, model = time_call(peers.create_linear_pipeline().fit, train, y)
    print_result("TF-IDF + `LinearSVC`", seconds, time_call(model.predict, test))
    with tempfile.TemporaryDirectory() as directory:
        path = write_fasttext_file(Path(directory, "train.txt"), pretokenize_texts(train), y)
        pretokenized = pretokenize_texts(test)
        for name, options in (("fastText", {}), ("fastText, tuned", peers.FASTTEXT_BIGRAM_OPTIONS)):
            seconds, model = peers.fit_fasttext(path, **options)
            print_result(
                name, seconds, config.time_median(peers.predict_fasttext, model, pretokenized)
            )


def measure_train_command(config: RunConfig) -> None:
    """Time whole processes, which read a file, fit and save. fastText has its defaults."""
    print_header("Training from a file, imdb", "process", "s")
    corpus = load_corpus(config, "imdb")
    texts, labels = corpus.texts.train, corpus.get_targets().train
    with tempfile.TemporaryDirectory() as directory:
        path = write_table(Path(directory, "train.csv"), texts, labels)
        options = "--text", "text", "--target", "label", "-j", N_THREADS, "-o", "model.bplda"
        commands = {"`pybplda train`, from CSV": build_pybplda_command("train", path, *options)}
        if config.include_peers:
            path = write_fasttext_file(
                Path(directory, "train.txt"), pretokenize_texts(texts), labels
            )
            command = peers.build_fasttext_command("train", path, "model.bin", N_THREADS)
            commands["fastText, from pretokenized text"] = command
        for name, command in commands.items():
            seconds, _ = config.time_median(run_command, command, directory)
            print_row(name, format_number(seconds, 2))


def measure_vectorizer(config: RunConfig) -> None:
    """Both vectorizers keep every word."""
    print_header(
        "Texts to counts", "corpus", "`TextVectorizer`, s", "`CountVectorizer`, s", "speedup"
    )
    for name in ("imdb", "nsmc_ko"):
        texts = load_corpus(config, name).texts.train
        vectorizer = pybplda.TextVectorizer(min_df=1, max_features=None, n_jobs=N_THREADS)
        seconds, _ = config.time_median(vectorizer.fit_transform, texts)
        peer_seconds = NOT_MEASURED
        if config.include_peers:
            peer_seconds, _ = time_call(CountVectorizer().fit_transform, texts)
        print_row(
            name, *map(format_number, (seconds, peer_seconds)), format_ratio(peer_seconds / seconds)
        )


if __name__ == "__main__":
    run_sections(__doc__, measure_classifiers, measure_train_command, measure_vectorizer)
