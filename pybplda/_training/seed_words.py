"""Validation of the ``seed_words`` parameter, and its conversion to word ids."""

from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any
lazy from difflib import get_close_matches

import numpy as np

from pybplda._data.features import FeatureSpace
from pybplda._utils.validation import check_integer

MAX_SUGGESTION_WORDS = 50_000  # leading words that are searched for a close match
SEED_MASS_FRACTION = 0.98  # of a seed word's initial mass, that goes to its own topics


def find_seed_word_ids(seed_words: Any, features: FeatureSpace) -> list[list[int]]:
    """Return the word ids of each seeded topic."""
    if seed_words is None:
        return []
    if not _is_list(seed_words) or not all(_is_list(x) and len(x) > 0 for x in seed_words):
        raise ValueError(
            "seed_words must hold a list of words for each pinned topic, such as "
            f"[['price', 'cheap'], ['late']], not {seed_words!r}."
        )
    return [[_find_word_id(word, features) for word in words] for words in seed_words]


def list_seed_strings(seed_words: Any) -> tuple[str, ...]:
    """Return the strings in ``seed_words``, whose structure `find_seed_word_ids` checks later."""
    lists = filter(_is_reiterable, seed_words) if _is_reiterable(seed_words) else ()
    return tuple(word for words in lists for word in words if isinstance(word, str))


def concentrate_seed_row(
    row: np.ndarray, word_id: int, mass: Any, seed_word_ids: list[list[int]]
) -> None:
    """Move most of a seed word's ``row``, which sums to ``mass``, to its topics, in place."""
    topics = [topic for topic, word_ids in enumerate(seed_word_ids) if word_id in word_ids]
    row *= 1 - SEED_MASS_FRACTION
    row[topics] += SEED_MASS_FRACTION * mass / len(topics)


def _is_list(items: Any) -> bool:
    return isinstance(items, Collection) and not isinstance(items, (str, bytes, Mapping))


def _is_reiterable(items: Any) -> bool:
    return bool(np.iterable(items)) and iter(items) is not items


def _find_word_id(word: Any, features: FeatureSpace) -> int:
    if isinstance(word, Integral):
        return check_integer("A column in seed_words", word, 0, features.n_words - 1)
    if (vocabulary := features.vocabulary) is None:
        raise ValueError("seed_words has words, but X is a bare count matrix. Pass words= to fit.")
    if (word_id := vocabulary.find_word_id(str(word))) is None:
        matches = get_close_matches(str(word), vocabulary.words[:MAX_SUGGESTION_WORDS], 3)
        hint = f" Close to it: {', '.join(matches)}." if matches else ""
        raise ValueError(f"The seed word {word!r} is not in the vocabulary.{hint}")
    return word_id
