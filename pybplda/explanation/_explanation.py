"""The result of ``model.explain``."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pybplda.explanation._attribution import DocumentAttribution
from pybplda.explanation._batch import AttributionBatch
from pybplda.explanation._records import Topic, Word
lazy from pybplda.explanation._rendering import format_headline, format_lines, render_html


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """One document's score, attributed to its topics and to its words.

    Print it, display it in a notebook, or call `to_dict`. The lists are ordered by descending
    contribution, and are built on first access.

    Attributes
    ----------
    output : class label or int
        The class that is explained, or the index of the target.
    against : class label or None
        The class that it is compared with; None for all the others.
    probability : float or None
        The class's probability; None for regression.
    score : float
        The class's log-odds, or the predicted value.
    baseline : float
        The score of the mean topic proportions. With the topics' contributions it sums to
        ``score``.
    word_baseline : float
        The score of a text of the same length whose words are equally probable in every topic.
        With the words' contributions it sums to ``score``.
    """

    output: Any
    against: Any
    probability: float | None
    score: float
    baseline: float
    word_baseline: float
    _batch: AttributionBatch
    _row: int

    @property
    def text(self) -> str | None:
        """The document, unless it was given as counts or as a token list."""
        return self._batch.get_text(self._row)

    @cached_property
    def topics(self) -> list[Topic]:
        """Every topic."""
        return self._attribution.list_topics()

    @cached_property
    def words(self) -> list[Word]:
        """Every known word. A bigram's contribution is counted in one of its two words."""
        return self._attribution.list_words()

    @cached_property
    def pairs(self) -> list[Word]:
        """Every known bigram, with the contribution that `words` includes."""
        return self._attribution.list_bigrams()

    @cached_property
    def unknown(self) -> list[Word]:
        """The out-of-vocabulary words, in order of first occurrence."""
        return self._attribution.list_unknown_words()

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the text as dicts, lists, strings and numbers."""
        scalars = ("output", "against", "probability", "score", "baseline", "word_baseline")
        result = {name: getattr(self, name) for name in scalars}
        result["topics"] = [topic._asdict() for topic in self.topics]
        for name in ("words", "pairs", "unknown"):
            result[name] = [
                word._asdict() | {"spans": list(map(list, word.spans))}
                for word in getattr(self, name)
            ]
        return result

    def __repr__(self) -> str:
        return f"<Explanation of {format_headline(self)}>"

    def __str__(self) -> str:
        return "\n".join(format_lines(self))

    def _repr_html_(self) -> str:
        return render_html(self)

    def __getstate__(self) -> dict[str, Any]:
        """Exclude the batch's other documents from a pickle."""
        return vars(replace(self, _batch=self._batch.extract_row(self._row), _row=0))

    def __attribution__(self) -> DocumentAttribution:
        """The protocol behind `to_attribution`."""
        return self._attribution

    @cached_property
    def _attribution(self) -> DocumentAttribution:
        return DocumentAttribution(self._batch, self._row)


def to_attribution(explanation: Explanation) -> DocumentAttribution:
    """Return the internal interface of ``explanation``, for rendering it."""
    return explanation.__attribution__()
