"""Documents and their targets, in batches of bounded size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np

from pybplda._data.documents import Documents, to_documents
from pybplda._data.labels import LabelFormat, detect_label_format, find_labeled_rows, list_labels
from pybplda._model import TopicModel
from pybplda._utils.enums import Task

MAX_BATCH_ROWS = 4096
MAX_BATCH_CELLS = 2**21  # rows times topics or outputs


@dataclass
class Batch:
    documents: Documents
    # Numbers with NaN where missing, or else strings or lists of strings with None where missing.
    targets: np.ndarray | None
    positions: Sequence[int]  # of each document in its file or collection
    unit: str = "row"  # of the positions: "row" or "line"

    def format_location(self, row: int) -> str:
        return f"{self.unit} {self.positions[row]}"


def compute_batch_size(model: TopicModel) -> int:
    """Return the rows per batch that keep its proportions and outputs within MAX_BATCH_CELLS."""
    n_columns = max(model.n_topics, len(model.weights.coef))
    return int(np.clip(MAX_BATCH_CELLS // n_columns, 1, MAX_BATCH_ROWS))


def iter_batches(
    model: TopicModel, X: Any, y: Any, batch_size: int | None = None
) -> Iterator[Batch]:
    """Validate and split the arguments of ``report``. An iterator ``X`` is consumed lazily."""
    labels = None
    if y is not None:
        if X is None:
            raise ValueError("y was given without its documents, X.")
        if model.encoder is None:
            raise ValueError(f"{model.model_type} predicts nothing, so its report takes no y.")
        labels = model.encoder.convert_labels(y)
    if X is None:
        return
    start = 0
    for documents in _split_documents(model, X, batch_size or compute_batch_size(model)):
        end = start + len(documents)
        if labels is None or end <= len(labels):
            targets = None if labels is None else _to_targets(model, labels[start:end])
            yield Batch(documents, targets, range(start, end))
        start = end
    if start == 0:
        raise ValueError("X has no documents. Omit X to report on the model alone.")
    if labels is not None and len(labels) != start:
        raise ValueError(f"X has {start:,} documents, but y has {len(labels):,} rows.")


def _split_documents(model: TopicModel, X: Any, batch_size: int) -> Iterator[Documents]:
    if isinstance(X, Iterator):
        for items in batched(X, batch_size, strict=False):
            yield to_documents(list(items))
        return
    documents = model.convert_documents(X)
    for start in range(0, len(documents), batch_size):
        yield documents.select_rows(np.arange(start, min(start + batch_size, len(documents))))


def _to_targets(model: TopicModel, labels: np.ndarray) -> np.ndarray:
    """Convert ``labels`` to the format of `Batch.targets`."""
    if model.classes is None:
        return labels
    classes, label_format = model.classes.tolist(), detect_label_format(labels)
    if model.task == Task.CLASSIFICATION and label_format != LabelFormat.SINGLE:
        raise ValueError("y must have one label a row, as in fit.")
    if label_format == LabelFormat.INDICATOR and labels.shape[1] != len(classes):
        raise ValueError(f"y has {labels.shape[1]} columns; the model has {len(classes)} labels.")
    names = {label: str(label) for label in classes}  # so that the label 1.0 matches the class 1

    def get_name(label: Any) -> str:
        return names.get(label) or str(label)

    targets = np.full(len(labels), None, object)
    for row in np.flatnonzero(find_labeled_rows(labels)).tolist():
        if label_format == LabelFormat.INDICATOR:
            targets[row] = [get_name(classes[column]) for column in np.flatnonzero(labels[row])]
        elif model.task == Task.CLASSIFICATION:
            targets[row] = get_name(labels[row])
        else:
            targets[row] = list(map(get_name, list_labels(labels[row])))
    return targets
