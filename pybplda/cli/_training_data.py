"""Ingestion for ``train``: from its files to a task, the classes and `TrainingData`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pybplda._data.labels import check_class_count
from pybplda._data.outliers import RowLocations
from pybplda._data.rows import TrainingData
from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_count, format_list, make_label_sort_key
from pybplda.cli._files import align_columns, describe_document_type, has_texts, read_dataset
from pybplda.cli._streaming import StreamedCorpus, TargetSample, should_stream
from pybplda.cli._targets import (
    find_rows_with_targets,
    infer_task,
    parse_targets,
    parse_weights,
    split_label_cells,
)
from pybplda.cli._terminal import log_info
from pybplda.io import Dataset
from pybplda.io._dataset import select_rows
from pybplda.io._errors import make_input_error

MAX_UNIQUE_LABEL_ROWS = 100  # above this many labeled rows, mostly unique labels are an error


class TrainingInput(NamedTuple):
    """The data of ``train``, and what its `TrainingConfig` depends on."""

    data: TrainingData
    task: Task
    classes: list[str]
    row_count: int
    has_texts: bool


class InMemoryCorpus:
    """One file or pipe, read once. ``examples`` holds a `Dataset` per nonempty file."""

    def __init__(self, args: Namespace) -> None:
        self._dataset = read_dataset(
            args.file, args, target=args.target, labels=args.labels, keep=args.weight
        )
        self._weight_column = args.weight
        self.examples, self.row_count = [self._dataset], len(self._dataset)
        log_info(f"Read {format_count(self.row_count, 'document')}.")

    def sample_targets(self) -> TargetSample:
        """Return every row."""
        return TargetSample(self._dataset, np.ones(self.row_count))

    def create_training_data(self, task: Task, classes: Sequence[str], y: Any) -> TrainingData:
        """Return the documents with ``y``, the parsed targets of the sample."""
        weights = None if task == Task.TOPICS else parse_weights(self._dataset, self._weight_column)
        dataset, locations = self._dataset, RowLocations.from_dataset(self._dataset)
        return TrainingData(dataset.documents, y, weights, dataset.words, locations=locations)


def read_training_input(args: Namespace, is_supervised: bool, cleanup: ExitStack) -> TrainingInput:
    """Read or scan the files, and log what was found so that a wrong column is noticed early."""
    corpus = StreamedCorpus(args, cleanup) if should_stream(args) else InMemoryCorpus(args)
    example = corpus.examples[0]
    for dataset in corpus.examples:
        _check_document_type(dataset, example)
    if is_supervised:
        for dataset in corpus.examples:
            _check_has_targets(dataset, "name a column with --target")
        sample = corpus.sample_targets()
        task, y = _resolve_task(sample.dataset, args)
        classes = _summarize_targets(task, y, sample)
    else:
        task, y, classes = Task.TOPICS, None, []
        hint = " To predict this file's labels, add --target label." * (example.targets is not None)
        log_info(f"Task: topics alone, because there is no --target.{hint}")
    data = corpus.create_training_data(task, classes, y)
    if args.validation:
        dataset, y = _read_validation_data(args, task, classes, example)
        locations = RowLocations.from_dataset(dataset)
        data = replace(data, validation_data=(dataset.documents, y), validation_locations=locations)
    return TrainingInput(data, task, classes, corpus.row_count, has_texts(example))


def _check_document_type(dataset: Dataset, reference: Dataset) -> None:
    actual, expected = map(describe_document_type, (dataset, reference))
    if actual != expected:
        cause = f"this file has {actual}, but {reference.source} has {expected}"
        raise make_input_error(dataset.source, None, cause)


def _check_has_targets(dataset: Dataset, hint: str) -> None:
    if dataset.targets is None:
        raise make_input_error(dataset.source, None, f"there are no labels; {hint}")


def _resolve_task(dataset: Dataset, args: Namespace) -> tuple[Task, np.ndarray]:
    """Return the given or inferred task, and the targets of ``dataset`` parsed for it."""
    dataset = split_label_cells(dataset, args.label_separator)
    if all(cell is None for cell in dataset.targets.flat):
        raise make_input_error(dataset.source, None, "no row has both a text and a target")
    task, reason = (Task(args.task), "") if args.task else infer_task(dataset)
    y = parse_targets(dataset, task, args.target, similar_labels=args.similar_labels)
    log_info(f"Task: {task}, because {reason}." if reason else f"Task: {task}.")
    return task, y


def _summarize_targets(task: Task, y: np.ndarray, sample: TargetSample) -> list[str]:
    """Return the sorted classes. Log the class counts or target ranges, if they are exact."""
    log_if_exact = log_info if sample.is_exact else lambda message: None
    rows = find_rows_with_targets(y)
    targets, row_counts = y[rows], sample.row_counts[rows]
    n_labeled = round(row_counts.sum())
    if n_unlabeled := round(sample.row_counts.sum()) - n_labeled:
        unlabeled = format_count(n_unlabeled, "row")
        log_if_exact(f"Found {unlabeled} with no target, used for topics only.")
    if task == Task.REGRESSION:
        columns = [column for column in np.atleast_2d(targets.T) if not np.isnan(column).all()]
        ranges = [f"from {np.nanmin(column):g} to {np.nanmax(column):g}" for column in columns]
        if ranges:
            log_if_exact(f"Targets range {format_list(ranges)}.")
        return []
    counts: Counter[str] = Counter()
    for cell, row_count in zip(targets, row_counts.tolist(), strict=True):
        for label in (cell,) if task == Task.CLASSIFICATION else set(cell):
            counts[label] += row_count
    if task == Task.CLASSIFICATION and MAX_UNIQUE_LABEL_ROWS < n_labeled < 2 * len(counts):
        raise ValueError(
            f"the target has {len(counts):,} distinct values in {n_labeled:,} rows, so they look "
            "like ids or texts, not classes; check --target"
        )
    check_class_count(len(counts), minimum=0)
    classes = sorted(counts, key=make_label_sort_key)
    log_if_exact(f"Classes: {format_list([f'{name} ({counts[name]:,.0f})' for name in classes])}.")
    return classes


def _read_validation_data(
    args: Namespace, task: Task, classes: list[str], training: Dataset
) -> tuple[Dataset, np.ndarray]:
    """Return the rows, in the columns of ``training``, and ``y``. Unknown classes are skipped."""
    if len(args.files) > 1 and not has_texts(training):
        raise ValueError(f"--validation requires texts or one count file, not {len(args.files)}")
    dataset = read_dataset(args.validation, args, target=args.target, labels=args.validation_labels)
    _check_has_targets(dataset, "give --validation-labels")
    _check_document_type(dataset, training)
    if not has_texts(dataset):
        word_ids = {word: word_id for word_id, word in enumerate(training.words or ())}
        dataset = align_columns(dataset, word_ids, training.documents.shape[1])
    y = parse_targets(split_label_cells(dataset, args.label_separator), task, args.target, classes)
    if task != Task.REGRESSION:
        allowed = {None, *classes}
        is_valid = [allowed.issuperset(row if isinstance(row, list) else [row]) for row in y]
        if not all(is_valid):
            skipped = format_count(is_valid.count(False), "validation row")
            log_info(f"Skipped {skipped} with a label that the training file lacks.")
            dataset, y = select_rows(dataset, np.flatnonzero(is_valid)), y[is_valid]
    return dataset, y
