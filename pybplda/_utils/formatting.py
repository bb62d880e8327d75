"""Formatting of numbers, lists and tables. The command line imports it before NumPy."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

MAX_LABEL_LENGTH = 60  # characters of a label in a report or plot

# Control characters, line separators and bidirectional overrides.
_TERMINAL_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# The same for HTML and plots, where whitespace is collapsed first and surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WHITESPACE = re.compile(r"\s+")


def escape_control_characters(text: str, pattern: re.Pattern[str] = _TERMINAL_CONTROL) -> str:
    """Replace each match of ``pattern`` with its backslash escape, for terminal output."""
    return pattern.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def sanitize_text(text: str) -> str:
    """Collapse whitespace and replace unprintable characters with U+FFFD."""
    return _UNPRINTABLE.sub("\ufffd", _WHITESPACE.sub(" ", text))


def truncate_label(text: str, max_length: int = MAX_LABEL_LENGTH) -> str:
    """Elide the middle of ``text``, because labels often differ only in a prefix or suffix."""
    if len(text) > max_length:
        text = f"{text[: max_length * 2 // 3]}…{text[-(max_length // 3) + 1 :]}"
    return sanitize_text(text)


def format_count(count: int, noun: str) -> str:
    """Return ``count`` with thousands separators, followed by ``noun`` or its plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(items: Sequence[str], max_items: int = 12) -> str:
    """Join up to ``max_items`` items with commas, and append the number omitted."""
    n_omitted = len(items) - max_items
    return ", ".join(items[:max_items]) + (f" and {n_omitted:,} more" if n_omitted > 0 else "")


def format_number(value: float | None) -> str:
    """Format a score with about three significant digits; None is "undefined"."""
    if value is None:
        return "undefined"
    if 100 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.3f}" if value == 0 or 1e-2 <= abs(value) < 100 else f"{value:.3g}"


def format_table(rows: Iterable[Sequence[object]], alignments: str) -> list[str]:
    """Return one aligned line per row. ``alignments`` holds "<" or ">" for each column."""
    cells = [[escape_control_characters(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_measure_width, column)) for column in zip(*cells, strict=True)]

    def pad_cell(cell: str, width: int, alignment: str) -> str:
        padding = " " * (width - _measure_width(cell))
        return cell + padding if alignment == "<" else padding + cell

    return [
        "  ".join(map(pad_cell, row, widths, alignments, strict=False)).rstrip() for row in cells
    ]


def parse_number(text: str) -> float | None:
    """Return the finite number that ``text`` represents, or None."""
    try:
        number = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def make_label_sort_key(label: str) -> tuple[bool, float, str]:
    """Return a key that sorts numeric labels by value, before all other labels."""
    number = parse_number(label)
    return number is None, number or 0, label


def _measure_width(text: str) -> int:
    """Return the number of terminal cells that ``text`` occupies."""
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)
