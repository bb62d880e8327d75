"""Options that several commands share, and the parsers of their values."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any

FILE_HELP = "a table, a text or count file, a directory, or - for standard input"
MAX_INTEGER = 2**31 - 1  # the largest value of any integer option

# The options of `add_reading_options`, which are also keyword arguments of `pybplda.io.read`.
READING_OPTIONS = (
    *("text", "format", "encoding", "separator", "quotes"),
    *("header", "skip_rows", "sheet", "vocabulary", "first_id"),
)


def make_int_parser(minimum: int) -> Callable[[str], int]:
    """Return an argparse ``type`` for integers from ``minimum`` to MAX_INTEGER."""

    def parse_int(text: str) -> int:
        if not (text.strip().isdecimal() and minimum <= int(text) <= MAX_INTEGER):
            raise ArgumentTypeError(f"{text!r} is not an integer from {minimum} to {MAX_INTEGER:,}")
        return int(text)

    return parse_int


# Keyword arguments of ``add_argument``.
POSITIVE_INT: dict[str, Any] = {"type": make_int_parser(1), "metavar": "N"}
SEED: dict[str, Any] = {"type": make_int_parser(0), "default": 0, "metavar": "N"}


def parse_word_list(text: str) -> list[str]:
    """Split ``text`` at commas."""
    words = [word.strip() for word in text.split(",") if word.strip()]
    if not words:
        raise ArgumentTypeError(f"{text!r} is not a comma-separated list of words")
    return words


def _unescape_separator(text: str) -> str:
    return {"\\n": "\n", "\\t": "\t"}.get(text, text)


def add_reading_options(parser: ArgumentParser) -> None:
    """Add READING_OPTIONS."""
    add = parser.add_argument_group("reading files").add_argument
    add("--text", action="append", metavar="COLUMN", help="repeatable; default: one is detected")
    add("--format", help="csv, tsv, xlsx, jsonl, parquet, lines, ldac, ...; default: by name")
    add("--encoding", default="utf-8", help="default: utf-8")
    add("--separator", metavar="CHARACTER", help="between fields; default: the header's")
    add("--quotes", action=BooleanOptionalAction, help="whether double quotes enclose fields")
    add("--header", action=BooleanOptionalAction, help="without one, the columns are 1, 2, ...")
    skip_help = "skip N leading rows besides the header; default: detected"
    add("--skip-rows", type=make_int_parser(0), metavar="N", help=skip_help)
    add("--sheet", metavar="NAME", help="of a workbook; default: the one with the columns")
    add("--vocabulary", metavar="FILE", help="the words of a count file, one per line")
    add("--first-id", type=int, choices=(0, 1), help="the first word's id, in LDA-C and SVMlight")


def get_reading_options(args: Namespace) -> dict[str, Any]:
    """Return READING_OPTIONS as keyword arguments of the readers."""
    options = {name: getattr(args, name) for name in READING_OPTIONS}
    return options | {"header": args.header is not False}


def add_target_options(parser: ArgumentParser) -> Callable[..., object]:
    """Add the options that locate the targets, and return ``add_argument`` of their group."""
    add = parser.add_argument_group("targets").add_argument
    add("--target", action="append", metavar="COLUMN", help="repeat it for several columns")
    add("--labels", metavar="FILE", help="a file with one target per line, instead of a column")
    separator_help = "what separates several labels in one cell"
    add("--label-separator", type=_unescape_separator, metavar="TEXT", help=separator_help)
    return add


def add_masking_option(add: Callable[..., object]) -> None:
    """Add ``--mask-identifiers`` with ``add``, the ``add_argument`` method of a group."""
    add(
        "--mask-identifiers",
        action=BooleanOptionalAction,
        help="replace URLs, e-mail addresses and long numbers with type tokens (the default)",
    )


def add_top_word_options(parser: ArgumentParser) -> None:
    """Add the options that select the words of the topic table."""
    add = parser.add_argument
    add("-n", "--words", **POSITIVE_INT, default=10, help="words per topic; default: 10")
    relevance_help = "1 ranks words by probability (the default), 0 by distinctiveness"
    add("--relevance", type=float, default=1.0, metavar="R", help=relevance_help)
