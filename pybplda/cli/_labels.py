"""Normalization of the spellings of a file's labels."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from pybplda._data.spelling import find_similar_labels, map_spellings
from pybplda.io import Dataset
from pybplda.io._errors import format_value
from pybplda.io._targets import make_row_error


def normalize_labels(
    dataset: Dataset, cells: list[Any], classes: Sequence[str], similar_labels: str | None
) -> np.ndarray:
    """Give each label in ``cells`` its spelling in ``classes``, or else its most frequent one.

    ``similar_labels`` applies to labels such as "Good" and "good": "merge", "keep", or None to
    raise an error that names the line in ``dataset``.
    """
    rows = [[cell] if isinstance(cell, str) else cell or [] for cell in cells]
    by_frequency = [label for label, _ in Counter(chain.from_iterable(rows)).most_common()]
    spellings = map_spellings(by_frequency, classes, merge=similar_labels == "merge")
    if similar_labels is None:
        for first, second, *_ in find_similar_labels(dict.fromkeys(spellings.values())):
            index, label = next(
                (index, label)
                for index, row in enumerate(rows)
                for label in row
                if spellings[label] == second
            )
            cause = (
                f"the label {format_value(label)} is similar to {format_value(first)}; "
                "correct it, or use --similar-labels merge or --similar-labels keep"
            )
            raise make_row_error(dataset, index, cause)
    normalized = (
        [spellings[label] for label in cell] if isinstance(cell, list) else spellings.get(cell)
        for cell in cells
    )
    return np.fromiter(normalized, object, len(cells))
