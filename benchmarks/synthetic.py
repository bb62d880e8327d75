"""Seeded synthetic corpora whose word frequencies follow Zipf's law."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp

type Alphabet = tuple[str, str]  # consonants and vowels

LATIN = ("bcdfghjklmnpqrstvwxz", "aeiou")
CYRILLIC = ("бвгджзклмнпрстфхцчшщ", "аеиоу")
N_LATENT_TOPICS = 50  # topics that are independent of the class
CLASS_FRACTION = 0.1  # of a document's words; two latent topics each supply twice as many
WORDS_PER_CHUNK = 500_000  # bounds the generator's temporary arrays


def generate_texts(
    n_documents: int,
    length: int,
    n_words: int,
    n_classes: int,
    alphabet: Alphabet = LATIN,
    seed: int = 0,
) -> tuple[list[str], np.ndarray]:
    """Return texts of `length` words, and their classes.

    Each class and latent topic adds its own offset to the Zipf ranks. With `seed` 0, the last
    quarter of each document enumerates the vocabulary until all `n_words` words have occurred.
    """
    generator = np.random.default_rng(seed)
    offsets = np.random.default_rng(0).integers(n_words, size=n_classes + N_LATENT_TOPICS)
    encoded_words = _encode_words(n_words, *alphabet)
    classes = generator.permutation(n_documents) % n_classes
    unused_ids = generator.permutation(n_words if seed == 0 else 0)
    texts: list[str] = []
    chunk_size = max(WORDS_PER_CHUNK // length, 1)
    for start in range(0, n_documents, chunk_size):
        labels = classes[start : start + chunk_size]
        # Equally likely mixture components: the class, two topics twice each, then the background.
        mixture = np.zeros((len(labels), round(1 / CLASS_FRACTION)), int)
        mixture[:, 0] = offsets[labels]
        mixture[:, 1:5] = generator.choice(offsets[n_classes:], (len(labels), 2)).repeat(2, axis=1)
        components = generator.integers(mixture.shape[1], size=(len(labels), length))
        # A class draws from n_words / n_classes ranks, and other components from all of them.
        log_ranges = np.log([max(n_words / n_classes, 2), n_words], dtype=np.float32)
        log_ranges = np.where(components == 0, *log_ranges)
        ranks = np.exp(log_ranges * generator.random(components.shape, np.float32)).astype(int) - 1
        word_ids = (ranks + np.take_along_axis(mixture, components, axis=1)) % n_words
        tail = word_ids[:, length - length // 4 :]
        new_ids, unused_ids = unused_ids[: tail.size], unused_ids[tail.size :]
        tail.flat[: len(new_ids)] = new_ids
        characters = encoded_words.take(word_ids, axis=0)
        characters[:, -1, -1] = ord("\n")
        texts += characters[characters > 0].tobytes().decode("utf-16-le").split("\n")[:-1]
    return texts, classes


def _encode_words(n_words: int, consonants: str, vowels: str) -> np.ndarray:
    """Return one UTF-16 row per word: syllables, zero padding and a space. Low ids are short."""
    syllables = np.array([(ord(c), ord(v)) for c in consonants for v in vowels], "<u2")
    quotients = np.arange(n_words) + len(syllables)
    columns = []
    while quotients.any():
        columns.append(syllables[quotients % len(syllables)] * (quotients > 0)[:, None])
        quotients //= len(syllables)
    return np.hstack([*columns, np.full((n_words, 1), ord(" "), "<u2")])


def generate_zipf_counts(
    n_documents: int, n_words: int, length: int = 120
) -> tuple[Any, np.ndarray]:
    """Return counts with shuffled columns, and binary classes that shift the ranks of ten words."""
    generator = np.random.default_rng(0)
    y = generator.integers(2, size=n_documents)
    cumulative = np.cumsum(1 / np.arange(1, n_words + 1))
    ranks = np.searchsorted(cumulative, cumulative[-1] * generator.random((n_documents, length)))
    ranks[:, :10] = (ranks[:, :10] + 100 * y[:, None]) % n_words
    columns = generator.permutation(n_words).astype(np.int32)[ranks.ravel()]
    offsets = length * np.arange(n_documents + 1)
    values = np.ones(len(columns), np.float32)
    counts = sp.csr_matrix((values, columns, offsets), shape=(n_documents, n_words))
    counts.sum_duplicates()
    return counts, y


def iter_sorted_batches(
    n_documents: int, n_words: int, batch_size: int = 5000
) -> Iterator[tuple[list[str], np.ndarray]]:
    """Yield batches of 30-word texts, sorted by their ten classes."""
    words = np.array([f"w{index}" for index in range(n_words)], object)
    for start in range(0, n_documents, batch_size):
        generator = np.random.default_rng([0, start])
        label, n_rows = 10 * start // n_documents, min(batch_size, n_documents - start)
        ranks = (n_words ** generator.random((n_rows, 30))).astype(np.int64)
        ranks[:, :6] += (label - ranks[:, :6]) % 10  # six ranks end in the label's digit
        yield [*map(" ".join, words[ranks % n_words].tolist())], np.full(n_rows, label)
