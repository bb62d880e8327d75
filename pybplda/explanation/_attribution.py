"""Queries on one document's attributions, for `Explanation`, the commands and the report."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pybplda import _core
from pybplda.explanation._batch import AttributionBatch
from pybplda.explanation._records import Span, Topic, Word

BELOW_AVERAGE_PREFIX = "little of: "  # marks a topic whose proportion is below the training mean

type Contribution = tuple[str, float]  # a term, topic name or text segment, and its contribution


class TopContributions(NamedTuple):
    """The largest positive and negative contributions, each by descending magnitude."""

    words_for: list[Contribution]
    words_against: list[Contribution]
    topics_for: list[Contribution]
    topics_against: list[Contribution]


class _Tokens(NamedTuple):
    """Arrays with an entry for each token of a text. An id of -1 is out of vocabulary."""

    starts: np.ndarray
    ends: np.ndarray
    word_ids: np.ndarray
    bigram_ids: np.ndarray  # of the bigram that ends at this token
    unknown_words: list[str]  # one for each token whose word id is -1


class DocumentAttribution:
    """A view of one row of an `AttributionBatch`. `to_attribution` returns an explanation's."""

    def __init__(self, batch: AttributionBatch, row: int) -> None:
        self._batch = batch
        self._row = row

    def list_topics(self) -> list[Topic]:
        """Return every topic, by descending contribution."""
        batch, row = self._batch, self._row
        order = _argsort_descending(batch.topic_contributions[row]).tolist()
        arrays = (batch.proportions[row], batch.mean_proportions, batch.topic_contributions[row])
        names = [batch.topic_names[topic] for topic in order]
        columns = (array[order].tolist() for array in arrays)
        return list(map(Topic, order, names, *columns, strict=True))

    def list_words(self, *, with_spans: bool = True) -> list[Word]:
        """Return every known word, by descending contribution including its bigrams'."""
        spans: dict[Any, list[Span]] = defaultdict(list)
        if with_spans:
            tokens = self._tokens
            spans = self._group_spans(tokens.word_ids.tolist(), tokens.starts, tokens.ends)
        return self._rank_terms(*self._batch.get_terms(self._row).sum_by_word(), spans)

    def list_bigrams(self, *, with_spans: bool = True) -> list[Word]:
        """Return every known bigram, by descending contribution."""
        spans: dict[Any, list[Span]] = defaultdict(list)
        if with_spans:
            tokens = self._tokens
            bigram_ids = tokens.bigram_ids[1:].tolist()
            spans = self._group_spans(bigram_ids, tokens.starts[:-1], tokens.ends[1:])
        return self._rank_terms(*self._batch.get_terms(self._row).select_bigrams(), spans)

    def list_unknown_words(self) -> list[Word]:
        """Return the out-of-vocabulary words, in order of first occurrence."""
        tokens = self._tokens
        words, is_unknown = tokens.unknown_words, tokens.word_ids < 0
        spans = self._group_spans(words, tokens.starts[is_unknown], tokens.ends[is_unknown])
        return [Word(word, count, 0.0, None, spans[word]) for word, count in Counter(words).items()]

    def scan_unknown_words(self, max_length: int) -> tuple[list[str], bool]:
        """Return the distinct unknown words in the first ``max_length`` characters.

        The second value is whether those characters are the entire document.
        """
        if len(self._batch.get_text(self._row) or "") <= max_length:
            return list(dict.fromkeys(self._tokens.unknown_words)), True
        words = self._tokenize(max_length).unknown_words
        return list(dict.fromkeys(words[:-1])), False  # the last may be truncated

    def list_segments(self) -> list[Contribution]:
        """Return the text as consecutive segments for highlighting, each with its contribution.

        Each occurrence of a word gets an equal fraction of the word's own contribution, and half
        of that of each adjacent bigram occurrence. The segments have the same sum as the words.
        """
        if not (text := self._batch.get_text(self._row)):
            return []
        tokens, terms = self._tokens, self._batch.get_terms(self._row)

        def divide_by_count(word_ids: np.ndarray) -> np.ndarray:
            is_known, values = word_ids >= 0, np.zeros(len(word_ids))
            indices = np.searchsorted(terms.word_ids, word_ids[is_known])
            values[is_known] = terms.contributions[indices] / terms.counts[indices]
            return values

        halves = divide_by_count(tokens.bigram_ids) / 2
        values = divide_by_count(tokens.word_ids) + halves + np.roll(halves, -1)
        is_known = tokens.word_ids >= 0
        return _split_text(text, tokens.starts[is_known], tokens.ends[is_known], values[is_known])

    def group_bigrams_by_word(self) -> dict[str, list[str]]:
        """Return the bigrams credited to each word, by descending magnitude."""
        terms, decode = self._batch.get_terms(self._row), self._batch.features.decode_word_ids
        indices, contributions = terms.select_bigrams()
        indices = indices[_argsort_descending(np.abs(contributions))]
        words = decode(terms.word_ids[terms.owner_indices[indices]])
        bigrams = defaultdict(list)
        for word, bigram in zip(words, decode(terms.word_ids[indices]), strict=True):
            bigrams[word].append(bigram)
        return bigrams

    def find_top_contributions(self, n_terms: int, n_topics: int) -> TopContributions:
        """Return up to ``n_terms`` terms and ``n_topics`` topics of each sign.

        Bigrams are listed as terms, because the frequent word credited with one is uninformative.
        """
        batch = self._batch
        terms, by_topic = batch.get_terms(self._row), batch.topic_contributions[self._row]
        is_below_average = batch.proportions[self._row] < batch.mean_proportions
        lists: list[list[Contribution]] = []
        for indices in _find_extremes(terms.contributions, n_terms):
            words = batch.features.decode_word_ids(terms.word_ids[indices])
            lists.append(list(zip(words, terms.contributions[indices].tolist(), strict=True)))
        for indices in _find_extremes(by_topic, n_topics):
            names = [
                BELOW_AVERAGE_PREFIX * bool(is_below_average[topic]) + batch.topic_names[topic]
                for topic in indices.tolist()
            ]
            lists.append(list(zip(names, by_topic[indices].tolist(), strict=True)))
        return TopContributions(*lists)

    @cached_property
    def _tokens(self) -> _Tokens:
        return self._tokenize()

    def _tokenize(self, max_length: int | None = None) -> _Tokens:
        """Return the tokens in the first ``max_length`` characters. Counts have none."""
        texts, vocabulary = self._batch.texts, self._batch.features.vocabulary
        table, unknown = np.zeros((0, 4), np.int32), list[bytes]()
        if texts is not None and vocabulary is not None:
            native, text = vocabulary.native, texts.strings[self._row][:max_length]
            table, unknown = _core.find_token_spans(native, native.wrap_texts((text,)))
        starts, ends, word_ids, bigram_ids = table.T
        decoded = {word: word.decode("utf-8", "surrogatepass") for word in set(unknown)}
        return _Tokens(starts, ends, word_ids, bigram_ids, list(map(decoded.__getitem__, unknown)))

    def _group_spans(
        self, keys: list[Any], starts: np.ndarray, ends: np.ndarray
    ) -> dict[Any, list[Span]]:
        spans = defaultdict(list)
        if self._batch.get_text(self._row) is not None:
            for key, start, end in zip(keys, starts.tolist(), ends.tolist(), strict=True):
                spans[key].append((start, end))
        return spans

    def _rank_terms(
        self, indices: np.ndarray, contributions: np.ndarray, spans: dict[Any, list[Span]]
    ) -> list[Word]:
        """Return the terms at ``indices``, by descending ``contributions``."""
        terms, order = self._batch.get_terms(self._row), _argsort_descending(contributions)
        indices = indices[order]
        word_ids = terms.word_ids[indices]
        return list(
            map(
                Word,
                self._batch.features.decode_word_ids(word_ids),
                [int(n) if n.is_integer() else n for n in terms.counts[indices].tolist()],
                contributions[order].tolist(),
                terms.topics[indices].tolist(),
                [spans[word_id] for word_id in word_ids.tolist()],
                strict=True,
            )
        )


def _argsort_descending(values: np.ndarray) -> np.ndarray:
    return np.argsort(-values, kind="stable")


def _find_extremes(values: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the ``n`` largest positive and the ``n`` most negative values."""
    order = _argsort_descending(values)
    highest, lowest = order[:n], order[::-1][:n]
    return highest[values[highest] > 0], lowest[values[lowest] < 0]


def _split_text(
    text: str, starts: np.ndarray, ends: np.ndarray, values: np.ndarray
) -> list[Contribution]:
    """Split ``text`` at every span boundary, and divide each span's value by segment length."""
    boundaries = np.unique(np.r_[0, starts, ends, len(text)])
    first_segments = np.searchsorted(boundaries, starts)
    counts = np.searchsorted(boundaries, ends) - first_segments  # segments per span
    segments = np.arange(counts.sum()) + (first_segments - counts.cumsum() + counts).repeat(counts)
    fractions = np.diff(boundaries)[segments] / (ends - starts).repeat(counts)
    totals = np.bincount(segments, fractions * values.repeat(counts), len(boundaries) - 1)
    texts = [text[start:end] for start, end in pairwise(boundaries)]
    return list(zip(texts, totals.astype(np.float64).tolist(), strict=True))
