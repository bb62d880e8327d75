"""The inputs of breadth.py, in every format that a feature or a peer needs."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pybplda
from sklearn.datasets import dump_svmlight_file

import synthetic
from corpora import load_corpus
from formats import pretokenize_texts, write_fasttext_file, write_table
from harness import N_THREADS, RunConfig

TEST_WORDS = 50_000  # target size of the test texts, in tokens
SMOKE_TEST_LIMITS = {
    "n_documents": 300,
    "length": 200,
    "n_words": 1000,
    "n_topics": 24,
    "n_classes": 30,
}


@dataclass(frozen=True)
class Shape:
    """The dimensions of an input, and the space-separated names of the features it stresses."""

    features: str
    n_documents: int = 10_000
    length: int = 50
    n_words: int = 20_000
    n_topics: int = 20
    n_classes: int = 2
    alphabet: synthetic.Alphabet = synthetic.LATIN
    corpus: str = ""  # a real corpus, with low and high ratings as its classes
    reference_shape: str = ""  # a smaller shape, against which growth in time is reported

    def limit_for_smoke_test(self) -> Self:
        return replace(
            self,
            **{name: min(getattr(self, name), limit) for name, limit in SMOKE_TEST_LIMITS.items()},
        )

    def __str__(self) -> str:
        content = self.corpus or f"{self.length:,} words, {self.n_words:,} distinct"
        return (
            f"{self.n_documents:,} documents of {content}; "
            f"{self.n_topics:,} topics, {self.n_classes:,} classes"
        )


@dataclass
class Workload:
    """The documents of one shape. Derived files are cached in `directory` for later processes."""

    shape: Shape
    directory: Path
    texts: list[str]
    labels: np.ndarray
    test_texts: list[str]
    test_labels: np.ndarray
    parent: Workload | None = None  # if this is a prefix of another, whose columns it shares

    @classmethod
    def from_shape(cls, config: RunConfig, shape: Shape, directory: Path) -> Self:
        n_rows = shape.n_documents
        n_test = min(max(TEST_WORDS // shape.length, 10), 2000, 4 * n_rows)
        if shape.corpus:
            corpus = load_corpus(config, shape.corpus)
            (train, test), ratings = corpus.texts, corpus.get_targets("rating")
            y, test_y = ((split > ratings.train.mean()).astype(int) for split in ratings)
            return cls(shape, directory, train[:n_rows], y[:n_rows], test[:n_test], test_y[:n_test])
        sizes = shape.length, shape.n_words, shape.n_classes, shape.alphabet
        train, test = (
            synthetic.generate_texts(n_rows, *sizes),
            synthetic.generate_texts(n_test, *sizes, seed=1),
        )
        return cls(shape, directory, *train, *test)

    def select_first_rows(self, n_rows: int) -> Self:
        (directory := self.directory / f"first-{n_rows}").mkdir(exist_ok=True)
        texts, labels = self.texts[:n_rows], self.labels[:n_rows]
        return replace(self, directory=directory, texts=texts, labels=labels, parent=self)

    def ensure_file(self, name: str, write: Callable[[Path], Any]) -> Path:
        """Return the file `name`, which `write` creates atomically if it does not exist."""
        if not (path := self.directory / name).exists():
            write(temporary_path := self.directory / f"temporary-{name}")
            temporary_path.rename(path)
        return path

    def ensure_table(self, suffix: str = "csv") -> Path:
        return self.ensure_file(
            f"train.{suffix}", lambda path: write_table(path, self.texts, self.labels)
        )

    def ensure_token_file(self) -> Path:
        return self.ensure_file(
            "tokens.txt",
            lambda path: path.write_text("\n".join(self.pretokenize_texts(self.texts)), "utf-8"),
        )

    def ensure_fasttext_file(self) -> Path:
        def write_file(path: Path) -> None:
            write_fasttext_file(path, self.pretokenize_texts(self.texts), self.labels.tolist())

        return self.ensure_file("fasttext.txt", write_file)

    def ensure_svmlight_file(self) -> Path:
        def write_file(path: Path) -> None:
            dump_svmlight_file(self.load_counts()[0], self.labels, str(path), zero_based=False)

        return self.ensure_file("train.svmlight", write_file)

    def pretokenize_texts(self, texts: list[str]) -> list[str]:
        """Return `texts` as space-separated tokens, which synthetic texts already are."""
        return pretokenize_texts(texts) if self.shape.corpus else texts

    def load_counts(self) -> tuple[Any, Any]:
        """Return the counts of the training texts and of the test texts."""
        if self.parent is not None:
            train, test = self.parent.load_counts()
            return train[: len(self.texts)], test

        def write_file(path: Path) -> None:
            vectorizer = create_vectorizer()
            save_pickle(
                (vectorizer.fit_transform(self.texts), vectorizer.transform(self.test_texts)), path
            )

        return load_pickle(self.ensure_file("counts.pickle", write_file))


def create_vectorizer() -> Any:
    """Return a vectorizer that keeps every word, as the peers do."""
    return pybplda.TextVectorizer(
        min_df=1, max_features=None, stop_words=None, bigrams=False, n_jobs=N_THREADS
    )


def save_pickle(value: Any, path: Path) -> None:
    with path.open("wb") as file:
        pickle.dump(value, file)


def load_pickle(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)
