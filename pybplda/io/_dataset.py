"""The batch of documents that the readers return, and operations on its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
lazy from scipy import sparse


@dataclass
class Dataset:
    """Documents with their targets and other columns, in file order.

    Attributes
    ----------
    documents : list of str, or scipy.sparse.csr_array
        Texts, or a documents-by-words matrix of float64 counts.
    targets : ndarray, list of list of str, or None
        One entry for each document; see ``target_type`` in `read`.
    words : list of str or None
        The word of each column of the counts, if known.
    columns : dict of str to list
        The values of the columns named in ``keep``, unconverted.
    source : str
        The file that `lines` refers to: the label file if there is one, otherwise the input.
    lines : sequence of int
        The 1-based line on which each row starts in `source`.
    unit : {"line", "row"}
        What `lines` counts: Parquet files, JSON arrays and directories have rows.
    format : str
        The format that the file was read as.
    weights : array-like or None
        Each row's weight: Vowpal Wabbit's importance weights, or those given to a `Stream`. None
        means that every weight is 1.
    """

    documents: Any
    targets: Any = None
    words: list[str] | None = None
    columns: dict[str, list[Any]] = field(default_factory=dict)
    source: str = ""
    lines: Sequence[int] = field(default_factory=list, repr=False)
    unit: str = "line"
    format: str = ""
    weights: Any = None

    def __len__(self) -> int:
        """Return the number of documents."""
        documents = self.documents
        return int(documents.shape[0]) if hasattr(documents, "shape") else len(documents)


def select_rows(dataset: Dataset, rows: np.ndarray) -> Dataset:
    """Return the rows at the indices `rows` of a dataset that was read from a file."""

    def select_values(values: Any) -> Any:
        if isinstance(values, list | range):
            return [values[row] for row in rows.tolist()]
        return None if values is None else values[rows]

    return replace(
        dataset,
        documents=select_values(dataset.documents),
        targets=select_values(dataset.targets),
        columns={name: select_values(values) for name, values in dataset.columns.items()},
        lines=select_values(dataset.lines),
        weights=select_values(dataset.weights),
    )


def split_dataset(dataset: Dataset, size: int) -> list[Dataset]:
    """Split `dataset` into batches of at most `size` rows."""
    if 0 < len(dataset) <= size:
        return [dataset]
    return [
        replace(
            dataset,
            documents=dataset.documents[rows],
            targets=None if dataset.targets is None else dataset.targets[rows],
            columns={name: values[rows] for name, values in dataset.columns.items()},
            lines=dataset.lines[rows],
            weights=None if dataset.weights is None else dataset.weights[rows],
        )
        for rows in (slice(start, start + size) for start in range(0, len(dataset), size))
    ]


def concatenate_lines(parts: Sequence[Sequence[int]]) -> Sequence[int]:
    """Concatenate nonempty runs of line numbers. Adjacent ranges are merged, to save memory."""
    are_ranges = all(isinstance(part, range) for part in parts)
    if are_ranges and all(first[-1] + 1 == second[0] for first, second in pairwise(parts)):
        return range(parts[0][0], parts[-1][-1] + 1)
    return list(chain.from_iterable(parts))


def concatenate_datasets(batches: Sequence[Dataset]) -> Dataset:
    """Concatenate batches with raw targets. Count matrices are widened in place."""
    last = batches[-1]
    if len(batches) == 1:
        return last
    if isinstance(last.documents, list):
        documents = list(chain.from_iterable(batch.documents for batch in batches))
    else:
        for batch in batches:
            batch.documents.resize(len(batch), last.documents.shape[1])
        documents = sparse.vstack([batch.documents for batch in batches], format="csr")
    weights = None
    if any(batch.weights is not None for batch in batches):
        parts = [np.ones(len(b)) if b.weights is None else b.weights for b in batches]
        weights = np.concatenate(parts)
    return replace(
        last,
        documents=documents,
        targets=None if last.targets is None else np.concatenate([b.targets for b in batches]),
        columns={name: [v for b in batches for v in b.columns[name]] for name in last.columns},
        lines=concatenate_lines([batch.lines for batch in batches]),
        weights=weights,
    )
