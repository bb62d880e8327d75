"""The rule that decides whether two labels are spellings of one class."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pybplda._data.labels import LabelFormat, detect_label_format, is_collection, list_labels
from pybplda._utils.formatting import format_list
from pybplda._utils.validation import check_choice
from pybplda.io._columns import normalize_name

MAX_LISTED_SPELLINGS = 5  # groups in an error message, and labels in each group


def make_label_key(label: str) -> str:
    """Return a key that ignores how programs format values: 1 equals 1.0, and true equals TRUE."""
    if label.lower() in ("true", "false"):
        return label.lower()
    integer = re.fullmatch(r"(?:\+|(-))?(\d+)(?:\.0+)?", label)
    return (integer[1] or "") + integer[2] if integer else label


def make_similarity_key(label: str) -> str:
    """Return a key that also ignores case, character width, spacing and a final period."""
    return make_label_key(" ".join(normalize_name(label).split()).removesuffix("."))


def map_spellings(labels: Iterable[str], classes: Sequence[str], *, merge: bool) -> dict[str, str]:
    """Map each label to its first spelling in ``classes``, or else in ``labels``.

    Labels with one `make_label_key` are always merged. With ``merge``, so are similar ones.
    """
    first_equal: dict[str, str] = {}
    first_similar: dict[str, str] = {}
    spellings = {label: label for label in classes}
    for label in (*classes, *labels):
        equal = first_equal.setdefault(make_label_key(label), label)
        similar = first_similar.setdefault(make_similarity_key(label), equal)
        spellings.setdefault(equal, similar if merge else equal)
        spellings.setdefault(label, spellings[equal])
    return spellings


def find_similar_labels(labels: Iterable[Any]) -> list[list[str]]:
    """Return the groups of two or more similar strings among the distinct ``labels``, in order."""
    groups: dict[str, list[str]] = {}
    for label in labels:
        if isinstance(label, str):
            groups.setdefault(make_similarity_key(label), []).append(label)
    return [group for group in groups.values() if len(group) > 1]


def check_spellings(classes: np.ndarray, similar_labels: str) -> None:
    """Raise if any of ``classes`` are similar, unless ``similar_labels`` is "keep"."""
    if check_choice("similar_labels", similar_labels, ("error", "keep")) == "keep":
        return
    if groups := find_similar_labels(classes.tolist()):
        listed = "; ".join(
            format_list([repr(str(label)) for label in group], MAX_LISTED_SPELLINGS)
            for group in groups[:MAX_LISTED_SPELLINGS]
        )
        raise ValueError(
            "Some labels differ only in case, spacing, character width, number format or a final "
            f"period: {listed}. Give each class one spelling, or set similar_labels='keep' if they "
            "are different classes."
        )


def adopt_class_spellings(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return ``labels``, with each other spelling of one of ``classes`` replaced by that class."""
    known = classes.tolist()
    if labels.ndim != 1 or labels.dtype.kind not in "OU" or not isinstance(known[0], str):
        return labels
    rows, is_single = labels.tolist(), detect_label_format(labels) == LabelFormat.SINGLE
    items = rows if is_single else (label for row in rows for label in list_labels(row))
    known_set = set(known)
    unknown = {label for label in items if isinstance(label, str) and label not in known_set}
    if not unknown:
        return labels
    spellings = map_spellings(sorted(unknown), known, merge=True)

    def respell_label(label: Any) -> Any:
        is_similar = isinstance(label, str) and spellings[label] in known_set
        return spellings[label] if is_similar else label

    def respell_row(row: Any) -> Any:
        return list(map(respell_label, row)) if is_collection(row) else respell_label(row)

    return np.fromiter(map(respell_row, rows), object, len(rows))
