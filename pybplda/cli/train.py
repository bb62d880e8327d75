"""``pybplda train``."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from typing import Any
lazy from contextlib import ExitStack
lazy from dataclasses import replace

from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_count, format_list, format_number
from pybplda.cli._options import (
    FILE_HELP,
    POSITIVE_INT,
    SEED,
    add_masking_option,
    add_reading_options,
    add_target_options,
    add_top_word_options,
    make_int_parser,
    parse_word_list,
)
from pybplda.cli._terminal import log_info, print_result
lazy from pybplda._analysis.selection import BalancedScorer, search_topic_counts
lazy from pybplda._model import FileOptions, TopicModel
lazy from pybplda._serialization import save_model
lazy from pybplda._training import train_model
lazy from pybplda._training.checkpoint import Checkpoint
lazy from pybplda._utils.file_types import FileType
lazy from pybplda.cli._files import check_output_path
lazy from pybplda.cli._streaming import StreamingLimits
lazy from pybplda.cli._summary import (
    describe_topics,
    describe_validation,
    format_rarest_recall,
    format_topics,
    format_validation,
    log_effect_unit,
)
lazy from pybplda.cli._training_config import check_options, create_config
lazy from pybplda.cli._training_data import read_training_input
lazy from pybplda.io._first_id import detect_corpus_first_id
lazy from pybplda.io._stream import expand_paths

SUMMARY = "Learn topics that predict a target or, with no --target, topics alone."

# The metric of `score_model`, by which a list after -k is searched unless classes are imbalanced.
_SEARCH_METRICS = {
    Task.CLASSIFICATION: "accuracy",
    Task.MULTILABEL: "share of rows with all labels right",
    Task.REGRESSION: "R²",
    Task.TOPICS: "log likelihood",
}


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``train``."""
    add: Any = parser.add_argument
    add("files", nargs="+", metavar="file", help=f"{FILE_HELP}; or several, or a pattern")
    add("-o", "--output", required=True, metavar="MODEL", help="the file to write")

    add = add_target_options(parser)
    tasks = (Task.CLASSIFICATION, Task.MULTILABEL, Task.REGRESSION)
    add("--task", choices=tasks, help="default: inferred from the targets")
    add("--similar-labels", choices=("merge", "keep"), help="whether 'Good' and 'good' are one")
    add("--weight", metavar="COLUMN", help="each row's weight")
    add("--class-weight", action="append", metavar="balanced|CLASS=WEIGHT", help="repeatable")
    add("--validation", metavar="FILE", help="rows for early stopping, instead of a holdout")
    add("--validation-labels", metavar="FILE", help="as --labels, for the validation file")

    add = parser.add_argument_group("model").add_argument
    add("--model", choices=("lda", "plsa"), help="for topics with no target; default: lda")
    add("-k", "--topics", type=_parse_topic_counts, metavar="K[,K...]", help="a list is searched")
    add(
        "--seed-words",
        action="append",
        type=parse_word_list,
        metavar="WORD[,WORD...]",
        help="seed a topic with these words; repeat it for more topics",
    )
    add("--preset", choices=("default", "published"), help="published: the paper's algorithm")
    add("--alpha", type=float, help="the Dirichlet prior on topic proportions")
    add("--beta", type=float, help="the Dirichlet prior on topics")
    add("--passes", **POSITIVE_INT, help="the maximum number of epochs")
    add("--seed", **SEED, help="the random seed; default: 0")

    add = parser.add_argument_group("vocabulary of texts").add_argument
    add("--min-df", type=_parse_frequency, metavar="N", help="minimum document count or fraction")
    add("--max-df", type=_parse_frequency, metavar="N", help="maximum document count or fraction")
    add("--max-features", **POSITIVE_INT, help="the maximum number of words and bigrams")
    add("--stop-words", metavar="english|frequent|none|FILE", help="words to exclude")
    add("--bigrams", action=BooleanOptionalAction, help="whether to count bigrams")
    add_masking_option(add)

    add = parser.add_argument_group("large corpora").add_argument
    add("--stream", action=BooleanOptionalAction, help="read in batches; default: above 256 MB")
    add("--checkpoint", metavar="FILE", help="save the training state here, and resume from it")
    add("--scheduler", metavar="ADDRESS", help="train on this Dask cluster, which reads the files")
    add_reading_options(parser)
    add_top_word_options(parser)


def _parse_topic_counts(text: str) -> list[int]:
    return [] if text == "auto" else sorted(set(map(make_int_parser(1), text.split(","))))


def _parse_frequency(text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither a count (5) nor a fraction (0.5)") from None


def run_command(args: Namespace) -> None:
    """Train and save a model, and print its topics and validation score."""
    is_supervised = bool(args.target or args.labels or args.task)
    check_options(args, is_supervised)
    first, *others = args.files
    args.files = expand_paths(args.files)
    # In memory, a partitioned Parquet table is read through its directory.
    args.file = first if os.path.isdir(first) and not others else args.files[0]
    check_output_path(args.output, FileType.MODEL, args, *args.files)
    checkpoint = _open_checkpoint(args)
    args.limits = args.limits or StreamingLimits()
    args.target = args.target and list(dict.fromkeys(args.target))
    args.svmlight_first_id = detect_corpus_first_id([*args.files, args.validation], vars(args))

    with ExitStack() as cleanup:
        training = read_training_input(args, is_supervised, cleanup)
        config = create_config(args, training)
        result = {"model": args.output, "task": training.task, "documents": training.row_count}
        scorer = BalancedScorer()
        if args.topics and len(args.topics) > 1:
            log_info(f"Trying {format_list([str(count) for count in args.topics])} topics.")
            search = search_topic_counts(config, training.data, args.topics, scorer=scorer)
            result["search"] = {str(count): score for count, score in search.scores.items()}
            if balanced := scorer.balanced_scores.get(search.best):
                result["search_imbalance"] = balanced.to_json()
            config = replace(config, n_components=search.best)
        config = replace(config, verbose=sys.stderr.isatty(), checkpoint=checkpoint)
        model = train_model(config, training.data)
    file_options = FileOptions(**{name: getattr(args, name) for name in vars(FileOptions())})
    if args.header is not False:
        file_options = replace(file_options, header=True, skip_rows=None)
    if args.text and len(args.text) == 1:
        file_options = replace(file_options, text=args.text[0])
    model = replace(model, file_options=file_options)
    save_model(model, args.output)
    if checkpoint is not None:
        checkpoint.remove_files()
    log_info(f"Saved {args.output}.")

    result["validation"] = describe_validation(model) | _describe_validation_method(model, args)
    result["topics"] = describe_topics(model, args.words, args.relevance)
    log_effect_unit(model)
    print_result(result, _format_result(model, result, scorer), args.json)


def _open_checkpoint(args: Namespace) -> Checkpoint | None:
    if args.checkpoint is None:
        return None
    if os.path.realpath(args.checkpoint) == os.path.realpath(args.output):
        raise ValueError("--checkpoint and --output must be different files")
    check_output_path(args.checkpoint, FileType.CHECKPOINT, args, *args.files)
    if os.path.isfile(args.checkpoint) and os.path.getsize(args.checkpoint):
        log_info(f"Resuming from {args.checkpoint}.")
    return Checkpoint(args.checkpoint)


def _describe_validation_method(model: TopicModel, args: Namespace) -> dict[str, str | None]:
    if model.history.validation_score is None:
        reason = "no rows were held out; use pybplda evaluate on other rows"
        return {"baseline": None, "method": None, "reason": reason}
    method = "held-out rows" if len(model.history.validation_losses) else "cross-validation"
    return {"method": "validation file" if args.validation else method}


def _format_result(
    model: TopicModel, result: dict[str, Any], scorer: BalancedScorer
) -> Iterator[str]:
    yield from format_topics(model, result["topics"])
    yield ""
    if "search" in result:
        scores = ", ".join(f"{k}: {format_number(score)}" for k, score in result["search"].items())
        metric, balanced = _SEARCH_METRICS[model.task], scorer.balanced_scores.get(model.n_topics)
        if balanced and balanced.balanced_accuracy is not None:
            metric = "balanced accuracy"
        yield f"Chose {format_count(model.n_topics, 'topic')} by held-out {metric} ({scores})."
        if balanced and not balanced.is_reliable:
            yield format_rarest_recall(balanced)
    validation = result["validation"]
    if validation["method"] is None:
        yield f"No validation score: {validation['reason']}."
    else:
        headline, *details = format_validation(model)
        yield from [f"Validation {headline}, from {validation['method']}.", *details]
