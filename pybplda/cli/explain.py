"""``pybplda explain``."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any
lazy import json

lazy import numpy as np

from pybplda._utils.enums import Task
from pybplda._utils.formatting import escape_control_characters, format_count, format_list
from pybplda.cli._options import FILE_HELP, POSITIVE_INT, add_reading_options
from pybplda.cli._terminal import make_excerpt
lazy from pybplda._model import TopicModel
lazy from pybplda.cli._files import iter_aligned_batches, wrap_documents
lazy from pybplda.cli._models import check_explainable, load_topic_model
lazy from pybplda.explanation._rendering import format_lines
lazy from pybplda.io._dataset import select_rows

SUMMARY = "Show the topics and words behind a prediction."
MAX_EXCERPT_LENGTH = 70  # characters of a document in its heading

type Location = dict[str, int]  # a document's 1-based "row" and, if the file has lines, "line"
type LocatedBatch = tuple[list[Location], Any]


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``explain``."""
    add = parser.add_argument
    add("model", help="a model file")
    add("file", nargs="?", help=f"{FILE_HELP}; or use --document")
    add("-d", "--document", action="append", metavar="TEXT", help="instead of a file; repeatable")
    add("--row", action="append", **POSITIVE_INT, help="the Nth document or sheet row; repeatable")
    add("--line", action="append", **POSITIVE_INT, help="the document on line N; repeatable")
    output_help = "a class or target; default: the most probable class, or the first target"
    add("--for", dest="output_name", metavar="NAME", help=output_help)
    add("--against", metavar="CLASS", help="the class to compare with; default: all the others")
    add("-n", "--words", **POSITIVE_INT, default=10, help="words to print; default: 10")
    add_reading_options(parser)


def run_command(args: Namespace) -> None:
    """Print an explanation for each selected document."""
    if (args.file is None) == (args.document is None):
        raise ValueError("give either a file, or a text with --document")
    model = load_topic_model(args.model)
    check_explainable(model)
    if args.against is not None and (
        args.output_name in (None, args.against) or model.task != Task.CLASSIFICATION
    ):
        raise ValueError("--against needs --for with another class, and a single-label classifier")
    output, against = _find_output(model, args.output_name), _find_output(model, args.against)
    target = model.output_names[output or 0] if model.task == Task.REGRESSION else None
    iter_batches = _iter_document_option if args.file is None else _iter_selected_rows
    separator = ""
    for locations, documents in iter_batches(args, model):
        explanations = model.explain(documents, output, against, args.threads)
        for location, explanation in zip(locations, explanations, strict=True):
            if args.json:
                names = {"output": target or str(explanation.output), "against": args.against}
                print(json.dumps(location | explanation.to_dict() | names))
            else:
                heading = _format_heading(location, explanation.text)
                print(separator + heading, *format_lines(explanation, args.words, target), sep="\n")
                separator = "\n\n"


def _find_output(model: TopicModel, name: str | None) -> Any:
    """Return the class label, or the index of the numeric target, that ``name`` denotes."""
    if name is None:
        return None
    names, classes = model.output_names, model.classes
    if name not in names:
        output_type = "target" if classes is None else "class"
        raise ValueError(f"the model has no {output_type} {name!r}; it has {format_list(names)}")
    return names.index(name) if classes is None else classes.tolist()[names.index(name)]


def _iter_document_option(args: Namespace, model: TopicModel) -> Iterator[LocatedBatch]:
    if args.row or args.line:
        option = "--row" if args.row else "--line"
        raise ValueError(f"{option} selects from a file, so it conflicts with --document")
    if not model.features.reads_text:
        raise ValueError("the model was trained on counts or tokens, so it cannot read a text")
    yield [{"row": index + 1} for index in range(len(args.document))], args.document


def _iter_selected_rows(args: Namespace, model: TopicModel) -> Iterator[LocatedBatch]:
    """Yield the documents that ``--row`` and ``--line`` select; by default, all of them.

    In a workbook both options take the sheet's row number, which other commands cite.
    """
    if " " in args.file and not os.path.exists(args.file):
        raise ValueError(
            f"there is no file {args.file!r}; to explain this text, put --document before it"
        )
    pending_rows, pending_lines = set(args.row or ()), set(args.line or ())
    selects_all, row, is_workbook = not (pending_rows or pending_lines), 0, False
    for batch in iter_aligned_batches(args, model):
        if is_workbook := batch.format == "xlsx":
            pending_rows, pending_lines = pending_rows | pending_lines, set()
        if pending_lines and batch.unit != "line":
            raise ValueError(f"{args.file} has rows, not lines; select one with --row")
        indices, locations = [], []
        for index, line in enumerate(batch.lines):
            row = line if is_workbook else row + 1
            if selects_all or row in pending_rows or line in pending_lines:
                indices.append(index)
                locations.append({"row": row} | ({"line": line} if batch.unit == "line" else {}))
                pending_rows.discard(row)
                pending_lines.discard(line)
        if indices:
            yield locations, wrap_documents(select_rows(batch, np.array(indices)))
        if not (selects_all or pending_rows or pending_lines):
            return
    if pending_rows and is_workbook:
        raise ValueError(f"no document of {args.file} is in row {min(pending_rows):,} of the sheet")
    if pending_rows:
        size = format_count(row, "row")
        raise ValueError(f"there is no row {max(pending_rows):,}: {args.file} has {size}")
    if pending_lines:
        raise ValueError(f"no document of {args.file} starts on line {min(pending_lines):,}")


def _format_heading(location: Location, text: str | None) -> str:
    heading = f"Row {location['row']}"
    if location.get("line", location["row"]) != location["row"]:
        heading += f" (line {location['line']})"
    excerpt = make_excerpt(text, MAX_EXCERPT_LENGTH)
    return escape_control_characters(f"{heading}: {excerpt}" if excerpt else heading)
