"""The first read of a stream."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

import numpy as np

from pybplda import _core
from pybplda._data.containers import list_table_columns
from pybplda._data.documents import Counts, Texts
from pybplda._data.rows import TrainingRows, check_rows, compute_target_statistics
from pybplda._data.vocabulary import load_default_tables
from pybplda._training.config import TrainingConfig
from pybplda._utils.enums import ModelType
from pybplda._utils.sampling import split_by_smallest_key
from pybplda.io import Dataset, InputError
from pybplda.io._targets import convert_targets

MAX_COUNTED_WORDS = 2**21  # distinct words whose frequencies are kept
TEXT_OVERHEAD = 64  # the memory of a sampled text beyond its characters, in characters
SAMPLE_SLACK = 1.5  # the text sample is trimmed when it exceeds its size by this factor


class DocumentType(StrEnum):
    COUNTS = "counts"
    TEXTS = "texts"
    TOKENS = "token lists"


def iter_training_rows(
    model_type: ModelType, batches: Iterable[Dataset], keep_empty: bool = False
) -> Iterator[tuple[Dataset, TrainingRows]]:
    """Yield each batch, with its rows validated as ``fit`` would; by default only if it has any."""
    for number, batch in enumerate(batches, 1):
        try:
            y = batch.targets
            is_raw = batch.format and getattr(y, "dtype", None) == np.dtype(object)
            if is_raw and model_type == ModelType.REGRESSOR:
                y = convert_targets(batch, "numbers")
            rows = check_rows(model_type, batch.documents, y, batch.weights)
        except InputError:
            raise
        except ValueError as error:
            raise ValueError(f"In batch {number:,} of the stream: {error}") from None
        if keep_empty or len(rows.documents):
            yield batch, rows


@dataclass
class StreamStatistics:
    """Statistics of some batches. They can be pickled, and merged with those of other batches."""

    max_sample_size: int  # characters
    n_rows: int = 0
    total_weight: float = 0
    target_statistics: Any = None
    document_type: DocumentType | None = None  # None until a document has words

    # For count matrices.
    n_entries: int = 0
    n_columns: int = 0
    can_add_columns: bool = True  # the later batches of a count file may have new words
    words: list[str] | None = None
    has_column_names: bool = False  # the words are the column names of a DataFrame

    # For texts. The sample holds those whose random keys are at most `max_key`.
    frequencies: _core.WordFrequencyCounter | None = None
    sample: list[str] = field(default_factory=list)
    sample_keys: np.ndarray = field(default_factory=lambda: np.zeros(0))
    sample_size: int = 0
    text_columns: tuple[str, ...] = ()  # if the batches are tables
    mask_identifiers: bool = True
    max_key: float = 1.0

    @classmethod
    def from_batches(
        cls, config: TrainingConfig, batches: Iterable[Dataset], seed: Any, n_threads: int
    ) -> Self:
        """Read ``batches`` once. ``seed`` determines the text sample."""
        total, generator = cls(config.sharding.text_sample_size), np.random.default_rng(seed)
        total.mask_identifiers = config.vectorizer is None or bool(
            config.vectorizer.mask_identifiers
        )
        for batch, rows in iter_training_rows(config.model_type, batches):
            documents = rows.documents
            target_statistics = compute_target_statistics(config.model_type, rows)
            part = cls(total.max_sample_size, len(documents), rows.weights.sum(), target_statistics)
            if isinstance(documents, Counts):
                part._describe_counts(documents, batch)
            elif any(documents.strings):
                is_tokenized = documents.is_tokenized
                part.document_type = DocumentType.TOKENS if is_tokenized else DocumentType.TEXTS
                part._set_sample(documents.strings, generator.random(len(documents)), total.max_key)
            if isinstance(documents, Texts):
                part.text_columns = documents.column_names
            total.merge_statistics(part)
            if isinstance(documents, Texts) and part.document_type:
                total._ensure_frequencies().add_texts(documents.strings, n_threads)
        total._trim_sample()
        return total

    def merge_statistics(self, other: StreamStatistics) -> None:
        """Add ``other`` in place."""
        if self.document_type and other.document_type and self.document_type != other.document_type:
            raise ValueError(f"The stream has both {self.document_type} and {other.document_type}.")
        self.document_type = self.document_type or other.document_type
        self._merge_text_columns(other.text_columns)
        self.n_rows += other.n_rows
        self.n_entries += other.n_entries
        self.total_weight += other.total_weight
        if self.target_statistics is None:
            self.target_statistics = other.target_statistics
        elif other.target_statistics is not None:
            self.target_statistics += other.target_statistics
        if other.n_columns:
            self._merge_columns(other)
        if other.frequencies is not None:
            self._ensure_frequencies().merge_counts(*_export_counts(other.frequencies))
        self.sample += other.sample
        self.sample_size += other.sample_size
        self.sample_keys = np.r_[self.sample_keys, other.sample_keys]
        self.max_key = min(self.max_key, other.max_key)
        if self.sample_size > SAMPLE_SLACK * self.max_sample_size:
            self._trim_sample()

    def estimate_entry_count(self) -> int:
        """Return about how many nonzero counts the rows will have."""
        if self.frequencies is None:
            return self.n_entries
        return int(self.frequencies.get_occurrence_counts().sum())

    def get_text_sample(self) -> Texts:
        """Return a uniform sample of the texts."""
        self._trim_sample()
        return Texts(
            tuple(self.sample), self.document_type == DocumentType.TOKENS, self.text_columns
        )

    def __getstate__(self) -> dict[str, Any]:
        counts = None if self.frequencies is None else _export_counts(self.frequencies)
        return vars(self) | {"frequencies": counts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, frequencies=None)
        if state["frequencies"] is not None:
            self._ensure_frequencies().merge_counts(*state["frequencies"])

    def _ensure_frequencies(self) -> _core.WordFrequencyCounter:
        if self.frequencies is None:
            is_raw = self.document_type == DocumentType.TEXTS
            tables = load_default_tables(self.mask_identifiers).native if is_raw else None
            self.frequencies = _core.WordFrequencyCounter(tables, MAX_COUNTED_WORDS)
        return self.frequencies

    def _describe_counts(self, counts: Counts, batch: Dataset) -> None:
        self.document_type, self.n_columns = DocumentType.COUNTS, counts.matrix.shape[1]
        self.n_entries, self.words = counts.matrix.nnz, batch.words
        names = list_table_columns(counts.original)
        if names and all(isinstance(name, str) for name in names):
            self.words, self.has_column_names = names, True
        self.can_add_columns = bool(batch.format) or batch.words is not None

    def _merge_text_columns(self, names: tuple[str, ...]) -> None:
        self.text_columns = self.text_columns or names
        if (
            names
            and max(len(names), len(self.text_columns)) > 1
            and {*names} != {*self.text_columns}
        ):
            raise ValueError(
                f"One batch of the stream has the text columns {list(self.text_columns)}, and "
                f"another {list(names)}."
            )

    def _merge_columns(self, other: StreamStatistics) -> None:
        self.can_add_columns &= other.can_add_columns
        if self.n_columns not in (0, other.n_columns) and not self.can_add_columns:
            raise ValueError(
                f"One batch of the stream has {self.n_columns:,} columns, and another "
                f"{other.n_columns:,}."
            )
        if self.n_columns and self.words is not other.words:
            n_shared = min(self.n_columns, other.n_columns)
            if (self.words and self.words[:n_shared]) != (other.words and other.words[:n_shared]):
                raise ValueError("The batches of the stream name their columns differently.")
        if other.n_columns >= self.n_columns:
            self.n_columns, self.words = other.n_columns, other.words
            self.has_column_names = other.has_column_names

    def _set_sample(self, texts: Sequence[str], keys: np.ndarray, max_key: float) -> None:
        rows = np.flatnonzero(keys <= max_key)
        self.sample, self.sample_keys = [texts[row] for row in rows.tolist()], keys[rows]
        self.sample_size = sum(map(len, self.sample)) + TEXT_OVERHEAD * len(rows)

    def _trim_sample(self) -> None:
        """Keep texts by ascending key, up to and including the one that fills the sample."""
        if self.sample_size > self.max_sample_size:
            sizes = np.array(list(map(len, self.sample))) + TEXT_OVERHEAD
            _, excess = split_by_smallest_key(
                self.sample_keys, sizes=sizes, max_size=self.max_sample_size - 1
            )
            self.max_key = min(self.max_key, self.sample_keys[excess[0]])
        self._set_sample(self.sample, self.sample_keys, self.max_key)


def _export_counts(frequencies: _core.WordFrequencyCounter) -> tuple[Any, ...]:
    """Return the arguments of ``merge_counts`` that reproduce ``frequencies``."""
    return (
        *frequencies.get_words(),
        frequencies.get_document_counts(),
        frequencies.get_occurrence_counts(),
        frequencies.n_texts,
    )
