"""Trained word vectors and their queries. Similarity is the cosine of two rows of ``vectors``."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
lazy from difflib import get_close_matches

import numpy as np
lazy from scipy.special import softmax

from pybplda import _core
from pybplda._data.documents import to_matrix
from pybplda._data.vocabulary import Vocabulary
from pybplda._utils.sampling import find_top_columns
from pybplda._utils.threads import resolve_thread_count
from pybplda._utils.validation import check_integer
from pybplda.embeddings._config import Algorithm
from pybplda.embeddings._corpus import iter_text_batches, to_text_source

NOISE_POWER = 0.75  # skip-gram draws negatives in proportion to this power of the word counts
MAX_ABSOLUTE_WEIGHT = 1e4  # only a diverged fit reaches it
MIN_NORM = 1e-15  # the lower bound of a divisor, so that a zero vector has the cosine 0
SPELLING_CANDIDATES = 100_000  # the most frequent words, searched for an unknown word's matches

type Words = str | Iterable[str]
type ScoredWords = list[tuple[str, float]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WordVectors:
    """An immutable vocabulary, and arrays with one row per word id, by descending word count."""

    algorithm: Algorithm
    parameters: Mapping[str, Any]  # the constructor's, as saved in the file
    vocabulary: Vocabulary
    vectors: np.ndarray
    context_vectors: np.ndarray
    biases: np.ndarray | None = None  # GloVe's, as a word and as a context
    word_counts: np.ndarray
    document_counts: np.ndarray
    n_epochs: int
    extra_attributes: Mapping[str, Any] = field(default_factory=dict)  # saved, but not interpreted

    @property
    def n_words(self) -> int:
        return len(self.vectors)

    @property
    def n_components(self) -> int:
        return self.vectors.shape[1]

    @cached_property
    def inverse_norms(self) -> np.ndarray:
        """The factor that scales each row of ``vectors`` to unit length."""
        return 1 / np.maximum(np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors)), MIN_NORM)

    def find_word_ids(self, words: Words) -> list[int]:
        """Return the id of one word or of each of several. An unknown word raises ValueError."""
        is_collection = isinstance(words, Iterable) and not isinstance(words, str)
        word_ids = []
        for word in words if is_collection else [words]:
            if not isinstance(word, str):
                raise TypeError(f"A word must be a string, not {type(word).__name__}.")
            if (word_id := self.vocabulary.find_word_id(word)) is None:
                raise self._make_unknown_word_error(word)
            word_ids.append(word_id)
        return word_ids

    def compute_unit_vectors(self, word_ids: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return the vectors of ``word_ids``, scaled to unit length."""
        return self.vectors[word_ids] * self.inverse_norms[word_ids, None]

    def compute_similarity(self, first: str, second: str) -> float:
        """Return the cosine of two words' vectors."""
        first_vector, second_vector = self.compute_unit_vectors(self.find_word_ids([first, second]))
        return _clip_cosine(float(first_vector @ second_vector))

    def find_neighbors(self, words: Words, n: int = 10, unlike: Words = ()) -> ScoredWords:
        """Return the ``n`` other words nearest to the sum of ``words`` minus that of ``unlike``."""
        positive_ids, negative_ids = self.find_word_ids(words), self.find_word_ids(unlike)
        if not positive_ids:
            raise ValueError("words is empty, so there is no word to find the neighbors of.")
        cosines = self._compute_cosines(positive_ids, negative_ids)
        neighbors = self._select_top_words(cosines, positive_ids + negative_ids, n)
        return [(word, _clip_cosine(cosine)) for word, cosine in neighbors]

    def expand_seed_words(self, seed_words: Iterable[Iterable[str]], n: int) -> list[list[str]]:
        """Append to each list up to ``n`` words that are nearer to it than to any other list."""
        seed_lists = [words if isinstance(words, str) else list(words) for words in seed_words]
        if not all(isinstance(words, list) and words for words in seed_lists):
            raise ValueError(
                "seed_words must hold a list of words for each topic, such as "
                "[['price', 'cheap'], ['late']]."
            )
        if not seed_lists:
            return []
        id_lists = [self.find_word_ids(words) for words in seed_lists]
        cosines = np.array([self._compute_cosines(word_ids, []) for word_ids in id_lists])
        nearest_topics = cosines.argmax(axis=0)
        # A topic model's min_df would drop a word that is in only one document.
        nearest_topics[self.document_counts < min(2, self.document_counts.max())] = -1
        seed_ids = [word_id for word_ids in id_lists for word_id in word_ids]
        expanded = []
        for topic, words in enumerate(seed_lists):
            excluded_ids = [*seed_ids, *np.flatnonzero(nearest_topics != topic).tolist()]
            neighbors = self._select_top_words(cosines[topic], excluded_ids, n)
            expanded.append([*words, *(word for word, _ in neighbors)])
        return expanded

    def predict_words(self, context: Words, n: int) -> ScoredWords:
        """Return the ``n`` other words that skip-gram finds most probable near ``context``."""
        words = self._tokenize_text(context) if isinstance(context, str) else list(context)
        if not words:
            raise ValueError("context has no words.")
        find_word_id = self.vocabulary.find_word_id
        known = [x for x in words if not isinstance(x, str) or find_word_id(x) is not None]
        word_ids = self.find_word_ids(known or words)  # raises if no word is known
        logits = self.context_vectors @ self.vectors[word_ids].sum(axis=0)
        logits = logits + NOISE_POWER * np.log(self.word_counts)
        logits[word_ids] = logits.min() - 1000  # the exponential underflows to zero
        return self._select_top_words(softmax(logits), word_ids, n)

    def embed_documents(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        """Return the mean vector of each document's known words, or zeros if it has none."""
        n_threads = resolve_thread_count(n_jobs)
        means = [self.vectors[:0]]
        for texts in iter_text_batches(to_text_source(X)):
            counts = to_matrix(self.vocabulary.wrap_texts(texts).to_corpus(n_threads), n_threads)
            means.append(counts @ self.vectors / np.maximum(np.asarray(counts.sum(axis=1)), 1))
        return np.concatenate(means)

    def _tokenize_text(self, text: str) -> list[str]:
        tables = self.vocabulary.tables
        return _core.tokenize_text(text, tables.native) if tables else text.split()

    def _make_unknown_word_error(self, word: str) -> ValueError:
        tokens = self._tokenize_text(word)
        normalized = tokens[0] if len(tokens) == 1 else word
        matches = get_close_matches(normalized, self.vocabulary.words[:SPELLING_CANDIDATES], 3)
        hint = f" Close to it: {', '.join(matches)}." if matches else ""
        if len(tokens) > 1:
            hint += f" It is tokenized as {len(tokens)} words, and each word has its own vector."
        return ValueError(f"The word {word[:100]!r} is not in the vocabulary.{hint}")

    def _compute_cosines(self, positive_ids: list[int], negative_ids: list[int]) -> np.ndarray:
        """Return each word's cosine with the difference of two sums of unit vectors."""
        direction = self.inverse_norms[positive_ids] @ self.vectors[positive_ids]
        if negative_ids:
            direction -= self.compute_unit_vectors(negative_ids).sum(axis=0)
        cosines = self.vectors @ (direction / max(np.sqrt(direction @ direction), MIN_NORM))
        cosines *= self.inverse_norms
        return cosines

    def _select_top_words(self, scores: np.ndarray, excluded_ids: list[int], n: int) -> ScoredWords:
        """Return the ``n`` words with the highest scores. This modifies ``scores``."""
        scores[excluded_ids] = -np.inf
        n = min(check_integer("n", n, 0), len(scores) - len(set(excluded_ids)))
        word_ids = find_top_columns(scores[None], n)[0]
        words = map(self.vocabulary.words.__getitem__, word_ids.tolist())
        return list(zip(words, scores[word_ids].tolist(), strict=True))


def is_bounded(weights: np.ndarray) -> bool:
    """Return whether every weight is below MAX_ABSOLUTE_WEIGHT in magnitude, and none is NaN."""
    return bool(weights.min() > -MAX_ABSOLUTE_WEIGHT and weights.max() < MAX_ABSOLUTE_WEIGHT)


def _clip_cosine(cosine: float) -> float:
    return min(max(cosine, -1.0), 1.0)
