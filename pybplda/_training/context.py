"""The state that every training loop shares: randomness, threads, progress and history."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pybplda import _core
from pybplda._data.duplicates import DuplicateRule
from pybplda._model.weights import ModelWeights
from pybplda._training.checkpoint import ReplayLog
from pybplda._training.sharding.shards import EmptyShardSet, EpochInterval, ShardSet

SAMPLE_SIZE = 8192  # documents that represent a larger corpus in an average
LONG_DOCUMENT_LENGTH = 2000  # distinct words, above which the minimum step count is reduced


class EpochSegment(NamedTuple):
    """A part of one epoch: some resident rows, and the same fraction of the shards."""

    rows: np.ndarray
    interval: EpochInterval


@dataclass
class TrainingContext:
    """One training call. If there are ``shards``, ``corpus`` is a random sample of all the rows."""

    corpus: _core.Source
    generator: np.random.Generator
    n_threads: int
    progress_bar: Any = None  # a tqdm bar that counts documents
    shards: ShardSet = field(default_factory=EmptyShardSet)
    replay_log: ReplayLog = field(default_factory=ReplayLog)
    losses: list[float] = field(default_factory=list)
    validation_losses: list[float] = field(default_factory=list)
    n_epochs: float = 0.0
    validation_score: float | None = None
    baseline_score: float | None = None
    validation_recalls: np.ndarray | None = None
    validation_supports: np.ndarray | None = None
    # A cache, by log_counts. `dataclasses.replace` does not copy it.
    word_statistics: dict[bool, np.ndarray] = field(default_factory=dict, init=False)

    @property
    def mean_distinct_words(self) -> float:
        """The mean number of distinct words in a resident document."""
        return float(self.corpus.get_offsets()[-1] / len(self.corpus))

    def draw_seed(self) -> int:
        return int(self.generator.integers(2**63))

    def count_documents(self, rows: np.ndarray) -> int:
        """Return the number of the resident ``rows`` plus the rows in the shards."""
        return len(rows) + self.shards.statistics.n_rows

    def scale_min_steps(self, min_steps: int) -> float:
        """Reduce ``min_steps`` for very long documents, on which each step learns more."""
        return float(min_steps * np.clip(LONG_DOCUMENT_LENGTH / self.mean_distinct_words, 0.2, 1))

    def compute_word_statistics(self, log_counts: bool) -> np.ndarray:
        """Return each word's document count and total count, including the shards. Read-only."""
        if log_counts not in self.word_statistics:
            resident = self.corpus.compute_word_statistics(log_counts, self.n_threads)
            self.word_statistics[log_counts] = resident + self.shards.statistics.word_statistics
        return self.word_statistics[log_counts]

    def create_duplicate_rule(self, log_counts: bool) -> DuplicateRule:
        """``log_counts`` only selects the cached statistics that the algorithm also uses."""
        n_documents = len(self.corpus) + self.shards.statistics.n_rows
        document_counts = self.compute_word_statistics(log_counts)[0]
        return DuplicateRule.from_document_counts(document_counts, n_documents)

    def iter_segments(self, rows: np.ndarray, n_segments: int) -> Iterator[EpochSegment]:
        """Yield shuffled epochs over ``rows`` and the shards forever, each in ``n_segments``."""
        while True:
            segments = np.array_split(self.generator.permutation(rows), n_segments)
            seed = self.draw_seed() // 2 if self.shards.statistics.n_rows else 0
            for index, segment in enumerate(segments):
                interval = EpochInterval(seed, index / n_segments, (index + 1) / n_segments)
                yield EpochSegment(segment, interval)

    def sample_rows(self, rows: np.ndarray, size: int = SAMPLE_SIZE) -> np.ndarray:
        """Return at most ``size`` of ``rows``, drawn without replacement."""
        if len(rows) <= size:
            return rows
        return np.sort(self.generator.choice(rows, size, replace=False, shuffle=False))

    def infer_proportions(self, weights: ModelWeights, rows: np.ndarray) -> np.ndarray:
        return weights.native.infer_proportions(self.corpus.select_rows(rows), self.n_threads)

    def add_expected_documents(self, n_documents: float) -> None:
        """Increase the total of the progress bar."""
        if (bar := self.progress_bar) is not None:
            bar.total = (bar.total or 0) + int(n_documents)

    def advance_progress(self, n_documents: int) -> None:
        if (bar := self.progress_bar) is not None:
            bar.total = max(bar.total or 0, bar.n + n_documents)
            bar.update(n_documents)

    def record_loss(self, loss: float, validation_loss: float | None = None) -> None:
        self.losses.append(loss)
        if validation_loss is not None:
            self.validation_losses.append(validation_loss)
        if self.progress_bar is not None:
            self.progress_bar.set_postfix(loss=f"{loss:.4g}", refresh=False)
