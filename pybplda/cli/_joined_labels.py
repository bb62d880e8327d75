"""Detection of cells that join several labels with an undeclared separator."""

import re
from collections import Counter, defaultdict
from collections.abc import Set as AbstractSet

from pybplda.io import Dataset
from pybplda.io._errors import format_value
from pybplda.io._targets import make_row_error

_SEPARATOR = re.compile(r" and |[^\w\s]+|[\n\t _]")
# These also occur inside names, such as "science fiction" beside "science" and "fiction".
_WORD_SEPARATORS = (" ", " and ", "-", "_", ".")
# These also form the name of one class from a pair, as in "C/C++", "Home & Garden" and "en->fr".
_PAIR_SEPARATOR = re.compile(r"[/\\&:\u2013\u2014→↔]|<?[-=]*>+")


def reject_joined_labels(dataset: Dataset) -> None:
    """Raise if cells consist of several labels, and name their separator."""
    labels = dict.fromkeys(filter(None, dataset.targets))
    parts_by_separator: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
    for label in labels:
        for separator in dict.fromkeys(_SEPARATOR.findall(label)):
            parts = [part for part in map(str.strip, label.split(separator)) if part]
            if len(parts) > 1:
                parts_by_separator[separator][label] = parts
    for separator in sorted(parts_by_separator, key=_WORD_SEPARATORS.__contains__):
        if joined := _find_joined_cells(parts_by_separator[separator], labels.keys(), separator):
            cause = (
                f"{format_value(joined[0])} looks like several labels; use "
                f"--label-separator {separator!r}, or --task classification if it is one"
            )
            raise make_row_error(dataset, dataset.targets.tolist().index(joined[0]), cause)


def _find_joined_cells(
    parts_by_cell: dict[str, list[str]], labels: AbstractSet[str], separator: str
) -> list[str]:
    """Return the cells that consist of other `labels`, or all if they combine recurring parts.

    If `separator` also occurs in names, one pair of labels is no evidence. Neither are cells that
    are all pairs: the number of labels in a row varies.
    """
    joined = [cell for cell, parts in parts_by_cell.items() if labels >= set(parts)]
    occurs_in_names = separator in _WORD_SEPARATORS or bool(_PAIR_SEPARATOR.fullmatch(separator))
    if sum(len(parts_by_cell[cell]) for cell in joined) > (2 if occurs_in_names else 0):
        return joined
    cells = list(parts_by_cell.values())
    has_varying_size = any(len(parts) > 2 or not labels.isdisjoint(parts) for parts in cells)
    if separator in _WORD_SEPARATORS or (occurs_in_names and not has_varying_size):
        return []
    return list(parts_by_cell) if _are_combinations(cells) else []


def _are_combinations(cells: list[list[str]]) -> bool:
    """Return whether most parts recur and one changes position, unlike in paths or ranges."""
    counts = Counter(part for parts in cells for part in set(parts))
    recurring = {part for part, count in counts.items() if count > 1 and not part[0].isdigit()}
    first_parts, last_parts = ({parts[index] for parts in cells} for index in (0, -1))
    return 2 * len(recurring) > len(counts) and bool(recurring & first_parts & last_parts)
