"""Training files that are read one batch at a time, in this process or on a Dask cluster."""

import math
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pybplda._data.labels import MAX_CLASSES
from pybplda._data.rows import TrainingData
from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_count, parse_number
from pybplda.cli._files import log_dropped_rows, make_no_text_error, make_read_options
from pybplda.cli._targets import parse_targets, parse_weights, split_label_cells
from pybplda.cli._terminal import log_info
from pybplda.io import Dataset, Stream
from pybplda.io._dataset import select_rows
from pybplda.io._directories import is_parquet_file
from pybplda.io._errors import NoDocumentsError
from pybplda.io._row_filter import RowFilter
from pybplda.io._source import is_rereadable
from pybplda.io._stream import BATCH_SIZE
lazy from pybplda.dask._cluster import ClusterLoader, connect_client

COMPRESSION_RATIO = 4  # assumed for gzip, Parquet and workbooks
TARGET_SAMPLE_SIZE = 20_000  # rows; rounding up adds at most one per distinct target


@dataclass(frozen=True)
class StreamingLimits:
    """When ``train`` streams, and what it then holds in memory."""

    max_in_memory_size: int = 2**28  # bytes of uncompressed input; larger input is streamed
    max_distinct_targets: int = 50_000  # counted per file; later ones only if they add a label
    batch_size: int = BATCH_SIZE  # rows


class TargetSample(NamedTuple):
    """The rows from which ``train`` infers the task and the classes."""

    dataset: Dataset
    row_counts: np.ndarray  # the number of corpus rows that each row represents
    is_exact: bool = True  # whether `row_counts` covers the entire corpus


def should_stream(args: Namespace) -> bool:
    """Choose between streaming and reading into memory; raise if the options require both."""
    memory_reason = stream_reason = None
    if args.topics and len(args.topics) > 1:
        memory_reason = "a list after -k"
    elif args.preset == "published":
        memory_reason = "--preset published"
    elif not all(map(is_rereadable, args.files)):
        memory_reason = "a pipe or standard input"
    elif args.stream is False:
        memory_reason = "--no-stream"
    if args.scheduler or args.stream:
        stream_reason = "--scheduler" if args.scheduler else "--stream"
    elif len(args.files) > 1 and not os.path.isdir(args.file):
        stream_reason = "several files"
    if memory_reason and stream_reason:
        raise ValueError(
            f"{memory_reason} holds one file in memory, so it conflicts with {stream_reason}"
        )
    if memory_reason or stream_reason:
        return bool(stream_reason)
    return bool(sum(map(_estimate_size, args.files)) > args.limits.max_in_memory_size)


def _estimate_size(path: str) -> int:
    if os.path.isdir(path):
        return sum(file.stat().st_size for file in Path(path).rglob("*") if file.is_file())
    is_compressed = path.lower().endswith((".gz", ".xlsx", ".xlsm")) or is_parquet_file(path)
    return os.path.getsize(path) * (COMPRESSION_RATIO if is_compressed else 1)


@dataclass(slots=True)
class _DistinctTarget:
    cell: Any
    source: str
    first_line: int
    row_count: int = 1


@dataclass
class _FileSummary:
    """The result of the first pass over a file."""

    example: Dataset | None = None  # one row
    row_count: int = 0
    row_filter: RowFilter = field(default_factory=RowFilter)
    targets: dict[Any, _DistinctTarget] = field(default_factory=dict)
    overflow_labels: set[str] = field(default_factory=set)  # seen after `targets` was full

    def add_batch(self, batch: Dataset, args: Namespace) -> None:
        """Count the rows of ``batch``, and their distinct targets."""
        self.example = select_rows(batch, np.arange(1))
        self.row_count += len(batch)
        if batch.targets is None:
            return
        cells = split_label_cells(batch, args.label_separator).targets
        targets, max_count = self.targets, args.limits.max_distinct_targets
        for cell, line in zip(cells, batch.lines, strict=True):
            key = cell if cell is None or isinstance(cell, str) else repr(list(cell))
            if key in targets:
                targets[key].row_count += 1
            elif len(targets) < max_count or self._add_overflow_labels(cell, args.task):
                copied = cell.copy() if isinstance(cell, np.ndarray) else cell
                targets[key] = _DistinctTarget(copied, batch.source, line)

    def _add_overflow_labels(self, cell: Any, task: str | None) -> bool:
        """Return whether ``cell`` has a new label, so that the sample includes every class."""
        is_categorical = task in (Task.CLASSIFICATION, Task.MULTILABEL)
        if isinstance(cell, str) and (is_categorical or parse_number(cell) is None):
            cell = [cell]
        if not isinstance(cell, list) or len(self.overflow_labels) > MAX_CLASSES:
            return False
        is_new = not self.overflow_labels.issuperset(cell)
        self.overflow_labels.update(cell)
        return is_new


@dataclass
class _TrainingFile:
    """A picklable iterable of the batches that pass `RowFilter`, with targets for ``task``."""

    path: str
    args: Namespace
    task: Task = Task.TOPICS
    classes: Sequence[str] = ()

    def __iter__(self) -> Iterator[Dataset]:
        args = self.args
        for batch in RowFilter().filter_batches(self._iter_raw_batches()):
            if self.task != Task.TOPICS:
                cells = split_label_cells(batch, args.label_separator)
                y = parse_targets(cells, self.task, args.target, self.classes, args.similar_labels)
                batch = replace(batch, targets=y, weights=parse_weights(batch, args.weight))
            yield batch

    def compute_summary(self) -> _FileSummary:
        summary = _FileSummary()
        for batch in summary.row_filter.filter_batches(self._iter_raw_batches()):
            summary.add_batch(batch, self.args)
        return summary

    def _iter_raw_batches(self) -> Iterator[Dataset]:
        args = self.args
        options = make_read_options(self.path, args)
        # The caller's RowFilter drops the totals row, after the empty documents.
        options |= {"_drop_totals": False, "batch_size": args.limits.batch_size}
        with suppress(NoDocumentsError):  # another file may have documents
            yield from Stream(
                self.path, target=args.target, labels=args.labels, keep=args.weight, **options
            )


class StreamedCorpus:
    """The streamed counterpart of `InMemoryCorpus`. The constructor reads each file once."""

    def __init__(self, args: Namespace, cleanup: ExitStack) -> None:
        if len(args.files) > 1 and args.labels:
            raise ValueError(f"--labels requires one file of documents, not {len(args.files)}")
        self._max_distinct_targets = args.limits.max_distinct_targets
        client = cleanup.enter_context(connect_client(args.scheduler)) if args.scheduler else None
        file_args = args if client is None else _make_paths_absolute(args)
        files = [_TrainingFile(path, file_args) for path in file_args.files]
        if client is None:
            summaries = [file.compute_summary() for file in files]
        else:
            summaries = client.gather(client.map(_TrainingFile.compute_summary, files, pure=False))
        self._client, self._files, self._summaries = client, files, summaries
        self.examples = [summary.example for summary in summaries if summary.example is not None]
        self.row_count = sum(summary.row_count for summary in summaries)
        if not self.examples:
            raise make_no_text_error(args.files)
        row_filters = [summary.row_filter for summary in summaries]
        log_dropped_rows(args.files, row_filters, self.examples[0].unit)
        documents = format_count(self.row_count, "document")
        log_info(f"Streaming {documents} from {format_count(len(files), 'file')}.")

    def sample_targets(self) -> TargetSample:
        """Repeat each distinct target in proportion to its frequency, the most frequent first."""
        targets = [target for summary in self._summaries for target in summary.targets.values()]
        targets.sort(key=lambda target: -target.row_count)
        counts = [target.row_count for target in targets]
        fraction = min(TARGET_SAMPLE_SIZE / sum(counts), 1)
        repeats = [math.ceil(fraction * count) for count in counts]
        rows = [target for target, n in zip(targets, repeats, strict=True) for _ in range(n)]
        example, is_single = self.examples[0], len(self._files) == 1
        cells = np.empty((len(rows), *example.targets.shape[1:]), object)
        for index, row in enumerate(rows):
            cells[index] = row.cell
        lines: list[Any] = [
            row.first_line if is_single else f"{row.first_line} of {row.source}" for row in rows
        ]
        source = example.source if is_single else "the files"
        return TargetSample(
            Dataset([""] * len(rows), cells, source=source, lines=lines, unit=example.unit),
            np.repeat(np.divide(counts, repeats), repeats),
            all(len(each.targets) < self._max_distinct_targets for each in self._summaries),
        )

    def create_training_data(self, task: Task, classes: Sequence[str], y: Any) -> TrainingData:
        """Return a stream that parses each batch's own targets; ``y`` is only the sample's."""
        files = [replace(file, task=task, classes=classes) for file in self._files]
        if self._client is None:
            return TrainingData(Stream.of_batches(lambda: chain.from_iterable(files)))
        streams = [Stream.of_batches(file) for file in files]
        return TrainingData(ClusterLoader.from_streams(self._client, streams))


def _make_paths_absolute(args: Namespace) -> Namespace:
    """Return a copy of ``args`` for Dask workers, which have their own working directories."""
    paths = {name: getattr(args, name) for name in ("labels", "vocabulary")}
    absolute = {name: os.path.abspath(path) for name, path in paths.items() if path}
    return Namespace(**vars(args) | absolute | {"files": [*map(os.path.abspath, args.files)]})
