"""Default topic names, and validation of the names that users give."""

import reprlib
import unicodedata
from collections.abc import Iterable, Mapping, Set
from typing import Any

from pybplda._utils.validation import check_integer

MAX_NAME_LENGTH = 100  # characters of a custom name
N_NAME_TERMS = 3  # terms in a default name
N_NAME_CANDIDATES = 15  # top terms from which they are chosen

type TopicNames = Mapping[int, str | None] | Iterable[str | None]


def make_default_name(terms: list[str]) -> str:
    """Join the first terms that share no word, so that "bad movie" does not follow "bad"."""
    selected, used_words = [], set[str]()
    for term in terms:
        words = term.split(" ")
        if used_words.isdisjoint(words):
            selected.append(term)
            used_words.update(words)
    return ", ".join(selected[:N_NAME_TERMS])


def merge_custom_names(current: list[str | None], names: TopicNames) -> tuple[str | None, ...]:
    """Return ``current`` updated with the ``names`` argument of ``name_topics``."""
    if isinstance(names, (str, bytes, Set)) or not isinstance(names, Iterable):
        raise ValueError(
            "names must be a dict from topic numbers to names, or a list, not "
            f"{reprlib.repr(names)}."
        )
    if hasattr(names, "items"):
        items = list(names.items())
    elif len(items := list(enumerate(names))) != len(current):
        raise ValueError(
            f"names has {len(items):,} entries, but the model has {len(current):,} topics. "
            "To name only some, pass a dict."
        )
    merged = current.copy()
    for topic, name in items:
        merged[check_integer("A topic's number", topic, 0, len(merged) - 1)] = _check_name(name)
    return tuple(merged)


def _check_name(name: Any) -> str | None:
    if name is None:
        return None
    if not isinstance(name, str):
        raise ValueError(f"A topic's name must be a string or None, not {name!r}.")
    name = " ".join(name.split())
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(
            f"A topic's name may have {MAX_NAME_LENGTH} characters, not {len(name):,}."
        )
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ValueError(f"The name {name!r} has a control character or is not valid Unicode.")
    return name or None
