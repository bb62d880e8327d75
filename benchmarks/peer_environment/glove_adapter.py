"""glove-python, with the window, dimension and weighting of pybplda's defaults."""

import sys
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Self

import glove
import numpy as np


class GloVe:
    def __init__(self, path: Path) -> None:
        """Read a file with one line of space-separated tokens per document."""
        with path.open(encoding="utf-8") as file:
            self.documents = [list(map(sys.intern, line.split())) for line in file]

    def fit(self, min_count: int, n_epochs: int, n_threads: int) -> Self:
        counts = Counter(chain.from_iterable(self.documents))
        self.words = [word for word, count in counts.most_common() if count >= min_count]
        corpus = glove.Corpus({word: index for index, word in enumerate(self.words)})
        corpus.fit(self.documents, window=10, ignore_missing=True)
        self.model = glove.Glove(no_components=100, max_count=10, random_state=0)
        self.model.fit(corpus.matrix, epochs=n_epochs, no_threads=n_threads)
        return self

    def get_words(self) -> list[str]:
        return self.words

    def get_vectors(self) -> np.ndarray:
        return self.model.word_vectors.astype(np.float32)
