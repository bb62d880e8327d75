"""Selection of a vocabulary from texts, token lists or a stream, and their encoding as word ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from pybplda import _core
from pybplda._data.documents import Texts, to_documents
from pybplda._data.vocabulary import CharacterTables, Vocabulary, load_default_tables
from pybplda.embeddings._config import EmbeddingConfig, WorkSizes
from pybplda.embeddings._storage import store_concatenated
from pybplda.io import Stream

MIN_COUNTER_CAPACITY = 2**23  # distinct words that are counted exactly
# For min_count="auto": a minimum corpus size in tokens, and the min_count that applies from it.
AUTO_MIN_COUNTS = ((1_000_000, 5), (100_000, 3), (10_000, 2), (0, 1))

type TextSource = Texts | Stream


@dataclass(frozen=True, eq=False)
class EncodedCorpus:
    """A corpus as word ids, which are in order of descending count."""

    vocabulary: Vocabulary
    word_counts: np.ndarray
    document_counts: np.ndarray
    tokens: np.ndarray  # in the layout of csrc/embeddings/token_ids.h
    on_disk: bool  # whether arrays that grow with the corpus are stored in temporary files

    @property
    def n_words(self) -> int:
        return len(self.word_counts)


def to_texts(X: Any) -> Texts:
    """Convert texts or token lists. An iterator is consumed."""
    documents = to_documents(X)
    if not isinstance(documents, Texts):
        raise ValueError(
            "Word vectors need the words in order, as texts or token lists, but these are counts."
        )
    return documents


def to_text_source(X: Any) -> TextSource:
    """Return ``X`` in a form that can be read more than once."""
    return X if isinstance(X, Stream) else to_texts(X)


def iter_text_batches(
    source: TextSource, batch_characters: int = WorkSizes.batch_characters
) -> Iterator[Texts]:
    """Yield a stream's own batches, or slices of about ``batch_characters`` characters."""
    if isinstance(source, Stream):
        yield from (to_texts(batch.documents) for batch in source)
        return
    ends = np.cumsum(np.fromiter(map(len, source.strings), np.int64, len(source)))
    boundaries = (np.flatnonzero(np.diff(ends // batch_characters)) + 1).tolist()
    for start, stop in pairwise([0, *boundaries, len(source)]):
        yield Texts(source.strings[start:stop], source.is_tokenized)


def encode_corpus(config: EmbeddingConfig, X: Any, n_threads: int) -> EncodedCorpus:
    """Read ``X`` once to select the vocabulary, and once more to encode it."""
    source = to_text_source(X)
    counter, tables, n_documents = _count_words(config, source, n_threads)
    vocabulary, word_counts, document_counts = _select_words(config, counter, tables)
    del counter  # free it before the tokens are allocated

    def iter_encoded_batches() -> Iterator[np.ndarray]:
        n_encoded = 0
        for texts in iter_text_batches(source, config.sizes.batch_characters):
            n_encoded += len(texts)
            yield _core.encode_texts(vocabulary.native, texts.strings, n_threads)
        if n_encoded != n_documents:
            raise ValueError(
                f"The stream yielded {n_documents:,} documents, and then {n_encoded:,}. It must "
                "yield the same documents each time that it is read."
            )

    on_disk = isinstance(source, Stream)
    tokens = store_concatenated(iter_encoded_batches(), on_disk)
    if len(tokens) == 0:
        raise ValueError(
            "No document has two words of the vocabulary, so no word has a context. Pass complete "
            f"sentences or texts, or lower min_count, which is {config.min_count!r}."
        )
    return EncodedCorpus(vocabulary, word_counts, document_counts, tokens, on_disk)


def _count_words(
    config: EmbeddingConfig, source: TextSource, n_threads: int
) -> tuple[_core.WordFrequencyCounter, CharacterTables | None, int]:
    """Return the word frequencies, the tokenizer's tables and the number of documents."""
    counter, tables, n_documents = None, None, 0
    for texts in iter_text_batches(source, config.sizes.batch_characters):
        n_documents += len(texts)
        if not any(texts.strings):
            continue
        if counter is None:
            tables = None if texts.is_tokenized else load_default_tables(config.mask_identifiers)
            capacity = max(MIN_COUNTER_CAPACITY, 4 * int(config.max_features))
            counter = _core.WordFrequencyCounter(tables.native if tables else None, capacity)
        if texts.is_tokenized != (tables is None):
            raise ValueError("The stream mixes texts with token lists.")
        counter.add_texts(texts.strings, n_threads)
    if n_documents == 0:
        raise ValueError("There are no documents.")
    if counter is None or len(counter.get_occurrence_counts()) == 0:
        raise ValueError("The documents have no words.")
    return counter, tables, n_documents


def _select_words(
    config: EmbeddingConfig, counter: _core.WordFrequencyCounter, tables: CharacterTables | None
) -> tuple[Vocabulary, np.ndarray, np.ndarray]:
    """Return the vocabulary, and each word's numbers of occurrences and of documents."""
    counts = counter.get_occurrence_counts()
    if config.min_count == "auto":
        min_count = next(count for size, count in AUTO_MIN_COUNTS if counts.sum() >= size)
        min_count = min(min_count, int(counts.max()))
    else:
        min_count = int(config.min_count)
    selected = np.flatnonzero(counts >= min_count)
    if len(selected) == 0:
        raise ValueError(
            f"No word occurs {min_count:,} times; the maximum is {counts.max():,}. Lower min_count."
        )
    selected = selected[np.argsort(-counts[selected], kind="stable")[: config.max_features]]
    data, offsets = counter.get_words()
    lengths = np.diff(offsets)[selected]
    new_offsets = np.r_[0, np.cumsum(lengths)]
    shifts = np.repeat(offsets[selected] - new_offsets[:-1], lengths)
    vocabulary = Vocabulary.from_packed(data[np.arange(len(shifts)) + shifts], new_offsets, tables)
    return vocabulary, counts[selected], counter.get_document_counts()[selected]
