"""Rendering of an explanation as lines for a terminal, and as HTML for a notebook."""

import math
from html import escape
from typing import NamedTuple

from pybplda._utils.formatting import (
    escape_control_characters,
    format_count,
    format_list,
    format_table,
)
from pybplda.explanation._explanation import Explanation, to_attribution
from pybplda.explanation._records import Topic, Word

N_TOPICS, N_WORDS, N_BIGRAMS = 5, 10, 5  # rows of each table
BAR_WIDTH = 12  # characters
MAX_HIGHLIGHTED_LENGTH = 20_000  # characters of a text that a notebook displays
MAX_SCANNED_LENGTH = 1_000_000  # characters of a text that are scanned for unknown words
MAX_UNKNOWN_WORD_LENGTH = 40  # characters
POSITIVE_RGB, NEGATIVE_RGB = "0,114,178", "230,130,0"  # blue and orange: colorblind-safe
NO_WORDS_NOTE = "The model knows no word of this document, so it gives the training average."
BIGRAMS_NOTE = (
    "A pair of words counts as a term too. Its effect is added to one of its words, after a +."
)


class _Row(NamedTuple):
    name: str
    value: float
    details: tuple[str, str] = ("", "")  # empty unless the row is a single topic or term
    is_contribution: bool = True  # False for a baseline or a total


class _Table(NamedTuple):
    header: tuple[str, str, str]
    rows: list[_Row]


def format_headline(explanation: Explanation, target_name: str | None = None) -> str:
    """Return the output and its score. ``target_name`` replaces a regression target's index."""
    if explanation.probability is None:
        name = target_name or f"target {explanation.output}"
        headline = f"{name}: prediction {_format_value(explanation, explanation.score)}"
    else:
        against = "" if explanation.against is None else f" against {explanation.against}"
        headline = (
            f"{explanation.output}: probability {explanation.probability:.3f}, "
            f"log-odds{against} {explanation.score:+.3f}"
        )
    return escape_control_characters(headline)


def format_lines(
    explanation: Explanation, n_words: int = N_WORDS, target_name: str | None = None
) -> list[str]:
    """Return the headline, tables and notes as terminal lines, with up to ``n_words`` words."""
    lines = [format_headline(explanation, target_name)]
    tables, notes = _build_content(explanation, n_words)
    for table in tables:
        cells = [(table.header[0], "adds", "", *table.header[1:])]
        for row, strength in zip(table.rows, _normalize_values(table), strict=True):
            bar = ("+" if strength > 0 else "-") * round(BAR_WIDTH * abs(strength))
            value = _format_value(explanation, row.value, row.is_contribution)
            cells.append((row.name, value, bar, *row.details))
        lines += ["", *format_table(cells, "<><><")]
    return lines + [line for note in notes for line in ("", escape_control_characters(note))]


def render_html(explanation: Explanation) -> str:
    """Return the headline, highlighted text, tables and notes as an HTML fragment."""
    tables, notes = _build_content(explanation, N_WORDS)
    parts = [f"<p><b>{escape(format_headline(explanation))}</b></p>", _highlight_text(explanation)]
    parts += [_render_table(explanation, table) for table in tables]
    parts += [f"<p>{escape(escape_control_characters(note))}</p>" for note in notes]
    # These classes stop MathJax from typesetting text between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _render_table(explanation: Explanation, table: _Table) -> str:
    def render_cells(tag: str, cells: tuple[str, ...], strength: float) -> str:
        styles = ("left", f"right;{_format_background(strength)}", "right", "left")
        return "".join(
            f'<{tag} style="padding:.1em .5em;text-align:{style}">'
            f"{escape(escape_control_characters(cell))}</{tag}>"
            for cell, style in zip(cells, styles, strict=True)
        )

    rows = [render_cells("th", (table.header[0], "adds", *table.header[1:]), 0)]
    for row, strength in zip(table.rows, _normalize_values(table), strict=True):
        value = _format_value(explanation, row.value, row.is_contribution)
        rows.append(render_cells("td", (row.name, value, *row.details), strength))
    return (
        '<table style="display:inline-table;vertical-align:top;margin:0 2em 1em 0">'
        f"<tr>{'</tr><tr>'.join(rows)}</tr></table>"
    )


def _highlight_text(explanation: Explanation) -> str:
    if not (segments := to_attribution(explanation).list_segments()):
        return ""
    max_magnitude = max(abs(value) for _, value in segments)
    fragments, remaining_length = [], MAX_HIGHLIGHTED_LENGTH
    for text, value in segments:
        fragment = escape(text[:remaining_length].encode(errors="replace").decode())
        if value:
            title = _format_value(explanation, value, True)
            style = _format_background(value / max_magnitude)
            fragment = f'<span title="{title}" style="{style}">{fragment}</span>'
        fragments.append(fragment)
        remaining_length -= len(text)
        if remaining_length < 0:
            fragments.append(" […]")
            break
    return (
        f'<p dir="auto" style="white-space:pre-wrap;overflow-wrap:anywhere;'
        f'max-height:24em;overflow:auto">{"".join(fragments)}</p>'
        f'<p><span style="{_format_background(1)}">raises the score</span> '
        f'<span style="{_format_background(-1)}">lowers it</span></p>'
    )


def _format_background(strength: float) -> str:
    """Return CSS for a ``strength`` in [-1, 1]. The exponent keeps small values visible."""
    color = POSITIVE_RGB if strength > 0 else NEGATIVE_RGB
    return f"background:rgba({color},{0.55 * abs(strength) ** 0.7:.2f})"


def _build_content(explanation: Explanation, n_words: int) -> tuple[list[_Table], list[str]]:
    """Return the tables and the notes below them, without creating a span for every token."""
    attribution = to_attribution(explanation)
    words = attribution.list_words(with_spans=False)
    bigrams = attribution.list_bigrams(with_spans=False)
    tables = _build_tables(explanation, words, bigrams, n_words) if words else []
    notes = [] if words else [NO_WORDS_NOTE]
    if bigrams:
        notes.append(BIGRAMS_NOTE)
    unknown_words, is_complete = attribution.scan_unknown_words(MAX_SCANNED_LENGTH)
    if unknown_words:
        scope = "" if is_complete else f" in the first {MAX_SCANNED_LENGTH:,} characters"
        truncated = [word[:MAX_UNKNOWN_WORD_LENGTH] for word in unknown_words]
        notes.append(f"Unknown words{scope}: {format_list(truncated)}")
    return tables, notes


def _build_tables(
    explanation: Explanation, words: list[Word], bigrams: list[Word], n_words: int
) -> list[_Table]:
    topics, score = explanation.topics, explanation.score
    topic_labels = {topic.number: f"{topic.number}: {topic.name}" for topic in topics}
    bigrams_by_word = to_attribution(explanation).group_bigrams_by_word()

    def build_term_rows(terms: list[Word], n_rows: int) -> list[_Row]:
        return [
            _Row(
                _format_word(term.word, bigrams_by_word.get(term.word, [])),
                term.contribution,
                (f"{term.occurrences:,g}", topic_labels[term.topic or 0]),
            )
            for term in _select_largest(terms, n_rows)
        ]

    def add_totals(baseline: _Row, rows: list[_Row], n_items: int, noun: str) -> list[_Row]:
        if n_items > len(rows):
            remainder = score - baseline.value - math.fsum(row.value for row in rows)
            name = f"({format_count(n_items - len(rows), f'other {noun}')})"
            rows = [*rows, _Row(name, remainder)]
        return [baseline, *rows, _Row("(score)", score, is_contribution=False)]

    topic_rows = [
        _Row(
            topic_labels[topic.number],
            topic.contribution,
            (f"{topic.share:.1%}", f"{topic.average_share:.1%}"),
        )
        for topic in _select_largest(topics, N_TOPICS)
    ]
    word_rows = build_term_rows(words, n_words)
    baseline = _Row("(average document)", explanation.baseline, is_contribution=False)
    word_baseline = _Row("(neutral text)", explanation.word_baseline, is_contribution=False)
    tables = [
        _Table(
            ("topic", "share", "average"), add_totals(baseline, topic_rows, len(topics), "topic")
        ),
        _Table(
            ("word", "times", "topic"), add_totals(word_baseline, word_rows, len(words), "word")
        ),
    ]
    if bigrams:
        header = ("pair, already counted", "times", "topic")
        tables.append(_Table(header, build_term_rows(bigrams, min(N_BIGRAMS, n_words))))
    return tables


def _format_word(word: str, bigrams: list[str]) -> str:
    """Return ``word``, the first of the ``bigrams`` credited to it, and the count of the others."""
    if not bigrams:
        return word
    others = f" + {format_count(len(bigrams) - 1, 'pair')}" if len(bigrams) > 1 else ""
    return f'{word} + "{bigrams[0]}"{others}'


def _select_largest[Item: (Topic, Word)](items: list[Item], n: int) -> list[Item]:
    """Return the ``n`` items with the largest absolute contributions, in their original order."""
    indices = sorted(range(len(items)), key=lambda index: -abs(items[index].contribution))
    return [items[index] for index in sorted(indices[:n])]


def _normalize_values(table: _Table) -> list[float]:
    """Return each row's value over the largest magnitude; zero for baselines and sums."""
    values = [row.value * (row.details != ("", "")) for row in table.rows]
    max_magnitude = max(map(abs, values)) or 1
    return [value / max_magnitude for value in values]


def _format_value(explanation: Explanation, value: float, with_sign: bool = False) -> str:
    """Format ``value`` with enough decimals for the score's distance from its baselines."""
    decimals = 3
    if explanation.probability is None:
        score = explanation.score
        distance = max(abs(score - explanation.baseline), abs(score - explanation.word_baseline))
        decimals = max(3 - math.floor(math.log10(distance or abs(score) or 1)), 0)
    sign = "+" if with_sign else ""
    if decimals < 10 and abs(value) < 1e15:
        return f"{value:{sign},.{decimals}f}"
    return f"{value:{sign}.4g}"
