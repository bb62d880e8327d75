"""Read the corpus directory, whose layout is in docs/benchmarks.md."""

import gzip
import json
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import MultiLabelBinarizer

from harness import RunConfig

SMOKE_TEST_ROWS = 400  # per split


class Splits[T](NamedTuple):
    train: T
    test: T


class Corpus:
    """The texts, targets and standard counts of one corpus."""

    def __init__(self, config: RunConfig, name: str) -> None:
        max_rows = config.choose_size(None, SMOKE_TEST_ROWS)
        self._records = []
        for split in Splits._fields:
            path = config.corpus_directory / name / f"{split}.jsonl.gz"
            with gzip.open(path, "rt", encoding="utf-8") as file:
                self._records.append(list(map(json.loads, islice(file, max_rows))))
        self.texts: Splits[list[str]] = self._get_field("text")
        self._vectorizer = CountVectorizer(stop_words="english", min_df=5, max_features=20_000)

    def _get_field(self, field: str) -> Splits[list[Any]]:
        return Splits(*([record[field] for record in records] for records in self._records))

    def get_targets(self, field: str = "label") -> Splits[np.ndarray]:
        """Return the values of `field`; for "labels", as indicators of the training labels."""
        splits = self._get_field(field)
        if field != "labels":
            return Splits(*map(np.array, splits))
        return Splits(*map(MultiLabelBinarizer().fit(splits.train).transform, splits))

    def get_documents(self, from_text: bool) -> Splits[Any]:
        """Return the texts or the standard counts, in a form that an index array can select."""
        if from_text:
            return Splits(*(np.array(texts, object) for texts in self.texts))
        return self.counts

    @cached_property
    def counts(self) -> Splits[Any]:
        """The standard counts, which every library receives."""
        train = self._vectorizer.fit_transform(self.texts.train).sorted_indices()
        return Splits(train, self._vectorizer.transform(self.texts.test))

    @property
    def words(self) -> list[str]:
        """The word of each column of `counts`."""
        _ = self.counts  # fits the vectorizer
        return self._vectorizer.get_feature_names_out().tolist()


@cache
def load_corpus(config: RunConfig, name: str) -> Corpus:
    return Corpus(config, name)


def shuffle_indices(n_rows: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).permutation(n_rows)
