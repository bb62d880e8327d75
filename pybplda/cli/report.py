"""``pybplda report``."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from itertools import chain
lazy from contextlib import suppress

from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_list
from pybplda.cli._options import add_reading_options, add_target_options
from pybplda.cli._terminal import log_info, print_result
lazy from pybplda._model import TopicModel
lazy from pybplda._report import Batch, compute_batch_size, write_report
lazy from pybplda._utils.file_types import FileType
lazy from pybplda.cli._files import (
    align_to_model,
    check_output_path,
    log_dropped_rows,
    make_no_text_error,
    make_read_options,
    wrap_documents,
)
lazy from pybplda.cli._models import get_file_options, load_topic_model
lazy from pybplda.cli._targets import (
    find_rows_with_targets,
    parse_model_targets,
    resolve_target_columns,
)
lazy from pybplda.io import Dataset, InputError, read_batches
lazy from pybplda.io._row_filter import RowFilter

SUMMARY = "Write a report on a model as one HTML file."

# Tried in order for a classifier that did not record its target column.
DEFAULT_LABEL_COLUMNS = ("label", "labels", "target", "class", "category", "sentiment")


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``report``."""
    add = parser.add_argument
    add("model", help="a model file")
    add("file", nargs="?", help="documents, with or without their labels")
    add("-o", "--output", required=True, metavar="FILE", help="the HTML file to write")
    add("--title", help="the report's heading")
    add("--held-out", action="store_true", help="the model was trained on none of the documents")
    add("--excerpts", action=BooleanOptionalAction, help="quote documents (the default), or not")
    add_target_options(parser)("--no-labels", action="store_true", help="ignore the file's labels")
    add_reading_options(parser)


def run_command(args: Namespace) -> None:
    """Write the report, and print its size and whether it quotes documents."""
    has_target_option = args.target or args.labels
    if args.file is None and (has_target_option or args.held_out):
        raise ValueError("--target, --labels and --held-out need a file of documents")
    if has_target_option and args.no_labels:
        raise ValueError("--no-labels conflicts with --target and --labels")
    check_output_path(args.output, FileType.HTML, args, args.model)
    model = load_topic_model(args.model)
    result = write_report(
        model,
        args.output,
        () if args.file is None else _iter_batches(model, args),
        title=args.title,
        held_out=args.held_out,
        # --no-quotes is a CSV option, but a user who gives it here may mean --no-excerpts.
        excerpts=args.quotes is not False if args.excerpts is None else args.excerpts,
        n_jobs=args.threads,
    )
    if result["labelled"] and not args.held_out:
        log_info("If the model was trained on none of these rows, add --held-out.")
    quoted = "documents; --no-excerpts leaves them out" if result["quotes"] else "no documents"
    line = f"Wrote {args.output} ({result['bytes'] / 1000:,.0f} kB). It quotes {quoted}."
    print_result({"report": args.output, **result}, [line], args.json)


def _iter_batches(model: TopicModel, args: Namespace) -> Iterator[Batch]:
    """Yield the rows that ``evaluate`` would read, and then log what was dropped or detected."""
    columns, datasets = _open_file(model, args)
    uses_targets = model.task != Task.TOPICS and not args.no_labels
    row_filter, unit, has_labels = RowFilter(), None, False
    for dataset in row_filter.filter_batches(datasets):
        dataset, unit, targets = align_to_model(dataset, model, args), dataset.unit, None
        if uses_targets and dataset.targets is not None:
            targets = parse_model_targets(dataset, model, args, columns)
            if len(find_rows_with_targets(targets)):
                has_labels = True
            elif not (args.target or args.labels):
                targets = None
        yield Batch(wrap_documents(dataset), targets, dataset.lines, unit)
    if unit is None:
        raise make_no_text_error([args.file])
    log_dropped_rows([args.file], [row_filter], unit)
    if has_labels and columns and not args.target:
        log_info(f"Read the labels from {format_list([repr(column) for column in columns])}.")
    if uses_targets and not has_labels:
        log_info("Found no labels, so the rows are not scored; see --target and --labels.")


def _open_file(model: TopicModel, args: Namespace) -> tuple[list[str] | None, Iterator[Dataset]]:
    """Return the given or detected target columns, and the batches of ``args.file``."""

    def open_batches(columns: list[str] | None) -> Iterator[Dataset]:
        size, options = compute_batch_size(model), make_read_options(args.file, args, model)
        return read_batches(
            args.file, target=columns, labels=args.labels, batch_size=size, **options
        )

    if args.target or args.labels:
        columns = resolve_target_columns(model, args)
        return columns, open_batches(columns)
    if os.path.isfile(args.file) and not args.no_labels:  # a pipe can be read only once
        for columns in _list_candidate_columns(model):
            with suppress(InputError):  # any error but a missing column is raised again below
                first = next(batches := open_batches(columns))
                if get_file_options(model).target or _has_model_targets(first, model, args):
                    return columns, chain([first], batches)
    return None, open_batches(None)


def _list_candidate_columns(model: TopicModel) -> list[list[str]]:
    if model.task == Task.TOPICS:
        return []
    if recorded := get_file_options(model).target:
        return [recorded]
    if model.task == Task.REGRESSION:
        return [model.output_names]
    return [[column] for column in DEFAULT_LABEL_COLUMNS]


def _has_model_targets(dataset: Dataset, model: TopicModel, args: Namespace) -> bool:
    """Return whether a candidate column holds numbers, or mostly the classes of ``model``."""
    targets = parse_model_targets(dataset, model, args, None)  # raises unless they parse
    if model.task == Task.REGRESSION:
        return True
    cells, classes = targets[find_rows_with_targets(targets)], set(model.output_names)
    labels = [label for cell in cells for label in ([cell] if isinstance(cell, str) else cell)]
    return 2 * sum(label in classes for label in labels) > len(labels)
