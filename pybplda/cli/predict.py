"""``pybplda predict``."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any
lazy from contextlib import nullcontext

lazy import numpy as np

from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_count, make_label_sort_key
from pybplda.cli._options import FILE_HELP, add_reading_options
from pybplda.cli._terminal import log_info
lazy from pybplda._data.documents import Documents
lazy from pybplda._model import TopicModel
lazy from pybplda._utils.file_types import FileType
lazy from pybplda._utils.files import open_atomic
lazy from pybplda.cli._files import (
    check_output_path,
    iter_aligned_batches,
    list_id_columns,
    wrap_documents,
)
lazy from pybplda.cli._models import check_explainable, get_file_options, load_topic_model
lazy from pybplda.cli._records import (
    Attribution,
    format_delimited,
    format_json_lines,
    resolve_output_format,
)
lazy from pybplda.explanation._explanation import to_attribution

SUMMARY = "Write a row of results for each document."
MAX_CELL_WORDS, MAX_CELL_TOPICS = 5, 3  # attributions in one cell of --explain
_ATTRIBUTION_COLUMNS = ("words_for", "words_against", "topics_for", "topics_against")

type Column = tuple[str, list[Any]]


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``predict``."""
    add = parser.add_argument
    add("model", help="a model file")
    add("file", help=FILE_HELP)
    add("-o", "--output", metavar="FILE", help="CSV, .tsv or .jsonl; default: standard output")
    add("--keep", "--id", action="append", metavar="COLUMN", help="copy a column; repeatable")
    add("--probabilities", action="store_true", help="add each class's probability")
    add("--topic-shares", action="store_true", help="add the document's topic proportions")
    add("--explain", action="store_true", help="add the words and topics for and against")
    add_reading_options(parser)


def run_command(args: Namespace) -> None:
    """Write the results of each batch before reading the next."""
    is_file = args.output not in (None, "-")
    format = resolve_output_format(args.output if is_file else "", args.json)
    if is_file:
        check_output_path(args.output, FileType.TABLE, args, args.model)
    model = load_topic_model(args.model)
    if args.probabilities and model.classes is None:
        raise ValueError(f"--probabilities needs a classifier, not {model.model_type}")
    if args.explain:
        check_explainable(model)
    keep = args.keep or list_id_columns(args)
    label_separator = get_file_options(model).label_separator or "|"
    n_rows = n_unknown = 0
    output = open_atomic(args.output, FileType.TABLE) if is_file else nullcontext(sys.stdout.buffer)
    with output as file:
        for batch in iter_aligned_batches(args, model, keep):
            results = _compute_columns(model, wrap_documents(batch), args)
            columns = _deduplicate_names([*batch.columns.items(), *results])
            if format == "jsonl":
                text = format_json_lines(columns)
            else:
                text = format_delimited(columns, format, label_separator, header=n_rows == 0)
            file.write(text.encode(errors="backslashreplace"))
            n_rows += len(batch)
            n_unknown += columns["known_words"].count(0)
        file.flush()
    if n_unknown:
        log_info(
            f"{n_unknown:,} of {format_count(n_rows, 'row')} had no known word and got the "
            "training average; known_words is 0 there."
        )
    if is_file:
        hint = "" if keep else " They are in the input's order; --keep COLUMN copies a column."
        log_info(f"Wrote {format_count(n_rows, 'row')} to {args.output}.{hint}")


def _compute_columns(model: TopicModel, documents: Documents, args: Namespace) -> list[Column]:
    """Return the result columns of one batch, in the order in which they are written."""
    n_jobs, proportions = args.threads, None
    columns: list[Column]
    if model.task == Task.TOPICS:
        proportions = model.infer_proportions(documents, n_jobs)
        columns = [("topic", proportions.argmax(axis=1).tolist())]
    elif model.task == Task.REGRESSION:
        values = model.predict(documents, n_jobs).reshape(len(documents), -1).T.tolist()
        names = [f"prediction_{name}" for name in model.output_names]
        columns = list(zip(names if len(names) > 1 else ["prediction"], values, strict=True))
    else:
        columns = [("prediction", model.predict_label_strings(documents, n_jobs))]
    known_word_counts = model.count_known_words(documents, n_jobs).astype(np.int64)
    columns.append(("known_words", known_word_counts.tolist()))
    if args.probabilities:
        probabilities = _round_columns(model.compute_outputs(documents, n_jobs))
        by_class = dict(zip(model.output_names, probabilities, strict=True))
        labels = sorted(by_class, key=make_label_sort_key)
        columns += [(f"probability_{label}", by_class[label]) for label in labels]
    if args.explain:
        columns += _compute_attribution_columns(model, documents, n_jobs)
    if args.topic_shares and proportions is None:
        proportions = model.infer_proportions(documents, n_jobs)
    if proportions is not None:
        columns += zip(model.list_topic_columns(), _round_columns(proportions), strict=True)
    return columns


def _compute_attribution_columns(
    model: TopicModel, documents: Documents, n_jobs: int | None
) -> list[Column]:
    """Return the top terms and topics for each row's most probable class, or for each target."""
    suffixes: dict[int | None, str] = {None: ""}
    if model.task == Task.REGRESSION and len(model.output_names) > 1:
        suffixes = {index: f"_{name}" for index, name in enumerate(model.output_names)}
    columns: list[Column] = []
    for output, suffix in suffixes.items():
        explanations = model.explain(documents, output, n_jobs=n_jobs)
        if model.task == Task.MULTILABEL:
            columns.append(("explained", [str(each.output) for each in explanations]))
        rows = [
            to_attribution(each).find_top_contributions(MAX_CELL_WORDS, MAX_CELL_TOPICS)
            for each in explanations
        ]
        for index, name in enumerate(_ATTRIBUTION_COLUMNS):
            cells = [list(map(Attribution._make, row[index])) for row in rows]
            columns.append((name + suffix, cells))
    return columns


def _round_columns(probabilities: np.ndarray) -> list[list[float]]:
    """Round to about single precision, with enough decimals that rows keep their sums."""
    decimals = max(8, 6 + len(str(probabilities.shape[1])))
    return probabilities.astype(np.float64).round(decimals).T.tolist()


def _deduplicate_names(columns: list[Column]) -> dict[str, list[Any]]:
    """Add the prefix ``input_`` to a kept column that has the name of a later column."""
    remaining = Counter(name for name, _ in columns)
    unique: dict[str, list[Any]] = {}
    for name, values in columns:
        remaining[name] -= 1
        while remaining[name] or name in unique:
            name = f"input_{name}"
        unique[name] = values
    return unique
