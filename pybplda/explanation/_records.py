"""The items of an explanation's lists."""

from typing import NamedTuple

type Span = tuple[int, int]


class Topic(NamedTuple):
    """A topic's contribution to a score.

    Attributes
    ----------
    number : int
    name : str
    share, average_share : float
        Its proportion in this document, and in the training documents.
    contribution : float
        The change in the score due to the difference between the two.
    """

    number: int
    name: str
    share: float
    average_share: float
    contribution: float


class Word(NamedTuple):
    """A word's or bigram's contribution to a score.

    Attributes
    ----------
    word : str
        The normalized form, as in the vocabulary.
    occurrences : int or float
    contribution : float
        The sum over all its occurrences.
    topic : int or None
        Its most probable topic in this document; None for an unknown word.
    spans : list of (int, int)
        ``text[start:end]`` is an occurrence. Counts and token lists have no spans.
    """

    word: str
    occurrences: float
    contribution: float
    topic: int | None
    spans: list[Span]
