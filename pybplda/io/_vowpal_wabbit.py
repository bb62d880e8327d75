"""The fields before the words in Vowpal Wabbit's lines, and in BigARTM's dialect of them."""

import re
from typing import Any

from pybplda._utils.formatting import parse_number

from ._columns import normalize_name
from ._errors import format_value
from ._options import ReadOptions

type LinePrefix = tuple[tuple[Any, ...], str]  # the fields before the words, and the remainder

_SAMPLE_LINES = 1000  # leading lines from which the dialect is detected
_MIN_DISTINCT_TITLE_FRACTION = 0.95  # of the first tokens; if fewer are distinct, they are labels
_SMALL_SAMPLE_LINES = 20  # up to this many lines, labels may all be distinct by chance

_TOKEN = re.compile(r"\S+", re.ASCII)
_TITLE = re.compile(r"\s*([^\s|]*)", re.ASCII)
# A first token that cannot be a numeric label, a tag or a namespace.
_NAMED_FIRST_TOKEN = re.compile(r"\s*[^-+.\d\s'|][^\s|]*(\s|$)", re.ASCII)


def parse_vw_prefix(line: str) -> LinePrefix:
    """Return the label, the weight as written, the tag and the weight as a number."""
    prefix, bar, remainder = line.partition("|")
    tokens = prefix.split() if prefix.isascii() else _TOKEN.findall(prefix)
    if not tokens:
        return ("", "1", "", 1.0), bar + remainder
    if not bar:
        raise ValueError("no '|' before the words; if lines start with a title, use format bigartm")
    # In Vowpal Wabbit, a token adjacent to the bar is a tag, even if it is the only number.
    has_tag = tokens[-1].startswith("'") or prefix.endswith(tokens[-1])
    tag = tokens.pop().removeprefix("'") if has_tag else ""
    label: Any = tokens[0] if tokens else ""
    if ":" in label:
        raise ValueError(f"the label {format_value(label)} has a cost, which is not supported")
    if "," in label:
        label = label.split(",")
    if len(tokens) < 2:
        return (label, "1", tag, 1.0), bar + remainder
    weight = parse_number(tokens[1])
    # A third number is the initial prediction, which does not apply to a topic model.
    if weight is None or (len(tokens) > 2 and (len(tokens) > 3 or parse_number(tokens[2]) is None)):
        raise ValueError(
            f"expected a label, a weight and a tag before '|', found {format_value(prefix)}; if "
            "lines start with a title, use format bigartm"
        )
    if weight < 0:
        raise ValueError(f"the importance weight {format_value(tokens[1])} is negative")
    return (label, tokens[1], tag, weight), bar + remainder


def parse_bigartm_prefix(line: str) -> LinePrefix:
    """Return the title."""
    title: Any = _TITLE.match(line)
    return (title[1],), line[title.end() :]


def has_bigartm_titles(options: ReadOptions, text: str) -> bool:
    """Return whether the lines of `text` start with BigARTM's titles rather than labels."""
    lines = list(filter(str.strip, text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]))
    # Every line must have a title, since a single one may be a heading.
    if not (lines and all(map(_NAMED_FIRST_TOKEN.match, lines))):
        return False
    valid_count = sum(map(_has_vw_prefix, lines))
    if 2 * valid_count <= len(lines):
        return True
    # Lines such as "sports |text goal" are valid in both formats.
    requested = set(map(normalize_name, options.targets + options.keep))
    if requested & {"label", "weight"}:
        return False
    titles = {parse_bigartm_prefix(line)[0][0] for line in lines}
    if len(lines) > _SMALL_SAMPLE_LINES or len(titles) < len(lines):
        return len(titles) > _MIN_DISTINCT_TITLE_FRACTION * len(lines)
    # A few distinct tokens may be either, so other evidence decides.
    if valid_count < len(lines) or any("|@" in line or "||" in line for line in lines):
        return True
    has_weight_or_tag = any(len(_TOKEN.findall(line.partition("|")[0])) > 1 for line in lines)
    are_numbered = all(re.search("[0-9]", title) for title in titles)
    return not has_weight_or_tag and ("id" in requested or are_numbered)


def _has_vw_prefix(line: str) -> bool:
    try:
        parse_vw_prefix(line)
    except ValueError:
        return False
    return True
