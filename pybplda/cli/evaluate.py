"""``pybplda evaluate``."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_count, format_list, format_number, format_table
from pybplda.cli._options import FILE_HELP, add_reading_options, add_target_options
from pybplda.cli._terminal import log_info, print_result
lazy from pybplda._analysis.evaluation import PRIMARY_METRICS, ScoreAccumulator, predict_for_scoring
lazy from pybplda._analysis.imbalance import BalancedScores, summarize_metrics
lazy from pybplda._model import TopicModel
lazy from pybplda.cli._files import read_dataset, wrap_documents
lazy from pybplda.cli._models import load_topic_model
lazy from pybplda.cli._summary import describe_imbalance, format_scores
lazy from pybplda.cli._targets import (
    find_rows_with_targets,
    parse_model_targets,
    resolve_target_columns,
)
lazy from pybplda.io import Dataset
lazy from pybplda.io._dataset import select_rows
lazy from pybplda.io._errors import make_input_error

SUMMARY = "Score a model on held-out documents."
MAX_MATRIX_CLASSES = 25  # with more classes, this many confusions are listed instead of a matrix
MAX_HEADER_LENGTH = 60  # characters of all class names; above it, matrix columns are numbered


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``evaluate``."""
    parser.add_argument("model", help="a model file")
    parser.add_argument("file", help=FILE_HELP)
    add_target_options(parser)
    add_reading_options(parser)


def run_command(args: Namespace) -> None:
    """Print the metrics of the model's task."""
    model = load_topic_model(args.model)
    columns = resolve_target_columns(model, args)
    dataset = read_dataset(args.file, args, model, target=columns, labels=args.labels)
    if model.task == Task.TOPICS:
        perplexity = model.compute_perplexity(wrap_documents(dataset), args.threads)
        scores = {"documents": len(dataset), "perplexity": perplexity}
    else:
        scores = _score_predictions(dataset, model, args, columns)
    balanced = summarize_metrics(model, scores)
    result = {"task": model.task} | scores | describe_imbalance(balanced)
    print_result(result, _format_result(result, balanced), args.json)


def _score_predictions(
    dataset: Dataset, model: TopicModel, args: Namespace, columns: list[str] | None
) -> dict[str, Any]:
    source = dataset.source
    if dataset.targets is None:
        raise make_input_error(source, None, "there are no labels; give --target or --labels")
    y = parse_model_targets(dataset, model, args, columns)
    rows = find_rows_with_targets(y)
    if len(rows) == 0:
        raise make_input_error(source, None, "no row has both a text and a target")
    if len(rows) < len(y):
        log_info(f"Skipped {format_count(len(y) - len(rows), 'row')} with no target.")
    documents = wrap_documents(select_rows(dataset, rows))
    accumulator = ScoreAccumulator(model)
    accumulator.add_batch(y[rows], predict_for_scoring(model, documents, args.threads))
    scores = accumulator.compute_scores()
    if model.task != Task.REGRESSION:
        labels = [label for label, metrics in scores["classes"].items() if metrics["rows"]]
        _check_labels(labels, model.output_names, source)
    return {"documents": len(rows), **scores}


def _check_labels(labels: list[str], classes: list[str], source: str) -> None:
    """Raise if none of ``labels`` is in ``classes``, and log those that are not."""
    known = set(classes)
    unknown = [label for label in labels if label not in known]
    if unknown and unknown == labels:
        actual, expected = format_list(labels), format_list(classes)
        cause = f"the labels are {actual}, but the model's classes are {expected}"
        raise make_input_error(source, None, cause)
    if unknown:
        log_info(
            f"Labels that are not classes of the model count as errors: {format_list(unknown)}."
        )


def _format_result(result: dict[str, Any], balanced: BalancedScores | None) -> Iterator[str]:
    task, prefix = result["task"], f"On {format_count(result['documents'], 'document')}:"
    if task == Task.TOPICS:
        yield f"{prefix} perplexity {format_number(result['perplexity'])}"
        return
    score = result[PRIMARY_METRICS[task].key]
    headline, *details = format_scores(task, score, result["baseline"], balanced)
    yield from [f"{prefix} {headline}", *details]
    if task == Task.REGRESSION:
        header, outputs = ["target", "R²", "RMSE", "MAE", "rows"], result["targets"]
    else:
        suffix = f", all labels right {format_number(result['accuracy'])}"
        yield f"Macro-F1 {format_number(result['macro_f1'])}{suffix * (task == Task.MULTILABEL)}"
        header, outputs = ["class", "precision", "recall", "F1", "rows"], result["classes"]
    rows = [
        [name, *(value if key == "rows" else format_number(value) for key, value in each.items())]
        for name, each in outputs.items()
    ]
    yield from ["", *format_table([header, *rows], "<>>>>")]
    if task == Task.CLASSIFICATION:
        yield from ["", *_format_confusion_matrix(result["confusion"])]


def _format_confusion_matrix(confusion: dict[str, dict[str, int]]) -> list[str]:
    if len(confusion) > MAX_MATRIX_CLASSES:
        errors = [(a, b, n) for a, row in confusion.items() for b, n in row.items() if a != b]
        errors.sort(key=lambda error: -error[2])
        table = [("true", "predicted", "rows"), *errors[:MAX_MATRIX_CLASSES]]
        return ["The commonest confusions:", *format_table(table, "<<>")]
    names = headings = list(confusion)
    if sum(map(len, names)) > MAX_HEADER_LENGTH:
        headings = [f"[{index + 1}]" for index in range(len(names))]
        names = [f"{heading} {name}" for heading, name in zip(headings, names, strict=True)]
    rows = [
        [name, *(row.get(label, 0) for label in confusion)]
        for name, row in zip(names, confusion.values(), strict=True)
    ]
    return format_table([["true \\ predicted", *headings], *rows], "<" + ">" * len(headings))
