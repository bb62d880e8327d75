"""Split MALLET's lines into name, label and data, for both texts and features."""

import re
from collections.abc import Callable, Sequence

LAYOUT_SAMPLE_LINES = 100  # leading lines from which a file's separator is detected

# As in MALLET's line pattern, only ASCII whitespace separates fields.
_FIELDS = re.compile(r"\s*+(\S++)\s++(\S++)\s*+(.*)", re.ASCII | re.DOTALL)

type LineSplitter = Callable[[str], Sequence[str]]


def select_line_splitter(lines: Sequence[str]) -> LineSplitter:
    """Return the function that splits every line of the file that starts with `lines`.

    MALLET splits at the first two runs of whitespace. A tab-separated file may also have spaces in
    its names and labels. One line cannot distinguish that from tabs in a text, so the file decides.
    """
    sample = list(filter(str.strip, lines[:LAYOUT_SAMPLE_LINES]))
    tabular = [line for line in sample if line.count("\t") >= 2]
    if 2 * len(tabular) <= len(sample):
        return _split_at_whitespace
    tab_names, tab_labels, _ = zip(*map(_split_at_tabs, tabular), strict=True)
    if any(" " not in name.strip() for name in tab_names):
        return _split_at_tabs
    # Every tab-separated name has a space. Choose the layout whose names are distinct, or else the
    # one whose labels repeat.
    names, labels, _ = zip(*map(_split_at_whitespace, tabular), strict=True)
    if len(set(labels)) > len(tabular) / 2 > len(set(tab_labels)):
        return _split_at_tabs
    has_repeated_names = 2 * len(set(names)) <= len(set(tab_names))
    return _split_at_tabs if has_repeated_names else _split_at_whitespace


def _split_at_whitespace(line: str) -> Sequence[str]:
    if fields := _FIELDS.match(line):
        return fields.groups()
    if line.strip():
        raise ValueError("expected a name, a label and then the text")
    return "", "", ""


def _split_at_tabs(line: str) -> Sequence[str]:
    fields = line.split("\t", 2)
    return fields if len(fields) == 3 else _split_at_whitespace(line)
