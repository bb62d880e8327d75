"""``pybplda topics``."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pybplda.cli._options import POSITIVE_INT, add_reading_options, add_top_word_options
from pybplda.cli._terminal import print_result
lazy from pybplda._analysis.documents import find_top_documents
lazy from pybplda._model import TopicModel
lazy from pybplda.cli._files import has_texts, list_id_columns, read_dataset, wrap_documents
lazy from pybplda.cli._models import load_topic_model
lazy from pybplda.cli._summary import describe_topics, format_topics, log_effect_unit
lazy from pybplda.io._dataset import select_rows
lazy from pybplda.io._errors import make_input_error

SUMMARY = "Show a model's topics, their effects and their representative documents."


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``topics``."""
    add = parser.add_argument
    add("model", help="a model file")
    add("file", nargs="?", help="documents among which to find each topic's most representative")
    add("--documents", **POSITIVE_INT, default=3, help="documents per topic; default: 3")
    add_top_word_options(parser)
    add_reading_options(parser)


def run_command(args: Namespace) -> None:
    """Print the topic table."""
    model = load_topic_model(args.model)
    topics = describe_topics(model, args.words, args.relevance)
    if args.file is not None:
        _add_top_documents(topics, model, args)
    log_effect_unit(model)
    print_result({"topics": topics}, format_topics(model, topics), args.json)


def _add_top_documents(topics: list[dict[str, Any]], model: TopicModel, args: Namespace) -> None:
    """Add to each topic the documents of ``args.file`` with the largest proportion of it."""
    dataset = read_dataset(args.file, args, model, keep=list_id_columns(args))
    known_word_counts = model.count_known_words(wrap_documents(dataset), args.threads)
    dataset = select_rows(dataset, known_word_counts.nonzero()[0])
    if len(dataset) == 0:
        cause = "no document has a word in the model's vocabulary"
        raise make_input_error(dataset.source, None, cause)
    top_rows = find_top_documents(model, wrap_documents(dataset), args.documents, args.threads)
    for topic, rows in zip(topics, top_rows, strict=True):
        top = select_rows(dataset, rows)
        proportions = model.infer_proportions(wrap_documents(top), args.threads)[:, topic["topic"]]
        texts = top.documents if has_texts(top) else [None] * len(rows)
        locations = top.columns.get("id") or [f"{top.unit} {line}" for line in top.lines]
        topic["documents"] = [
            {"place": location, "share": proportion, "text": text}
            for location, proportion, text in zip(
                locations, proportions.tolist(), texts, strict=True
            )
        ]
