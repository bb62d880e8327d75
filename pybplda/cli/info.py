"""``pybplda info``."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_list, format_table, make_label_sort_key
from pybplda.cli._terminal import print_result
lazy from pybplda._data.vocabulary_builder import VectorizerOptions
lazy from pybplda._model import TopicModel
lazy from pybplda._serialization.topic_model import decode_topic_model
lazy from pybplda._training.config import TrainingConfig
lazy from pybplda.cli._models import read_topic_model_file
lazy from pybplda.cli._summary import describe_validation, format_validation

SUMMARY = "Describe a model file."
MAX_LISTED_ITEMS = 50  # classes or topic names in the text output


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``info``."""
    parser.add_argument("model", help="a model file")


def run_command(args: Namespace) -> None:
    """Print the model's type, sizes, outputs, validation score and non-default parameters."""
    model_file = read_topic_model_file(args.model)
    model = decode_topic_model(model_file)
    result: dict[str, Any] = {
        "estimator": model.model_type,
        "task": model.task,
        "reads": "texts" if model.features.reads_text else "counts",
        "topics": model.n_topics,
        "words": model.n_words,
    }
    if any(names := model.list_custom_topic_names()):
        result["topic_names"] = {str(index): name for index, name in enumerate(names) if name}
    if model.task == Task.REGRESSION:
        result["targets"] = model.output_names
    elif model.task != Task.TOPICS:
        result["classes"] = sorted(model.output_names, key=make_label_sort_key)
    if model.history.validation_score is not None:
        result["validation"] = describe_validation(model)
    defaults = TrainingConfig(model_type=model.model_type).get_parameters()
    result |= {
        "passes": model.history.n_epochs,
        "parameters": _select_changed_values(model.parameters, defaults),
        "format_version": model_file.description["format_version"],
        "bytes": os.path.getsize(args.model),
    }
    print_result(result, format_table(_format_rows(model, result), "<<"), args.json)


def _select_changed_values(values: Mapping[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    converted = {name: _to_json_value(values[name]) for name in sorted(values)}
    return {name: value for name, value in converted.items() if value != defaults[name]}


def _to_json_value(value: Any) -> Any:
    if isinstance(value, VectorizerOptions):
        return _select_changed_values(vars(value), vars(VectorizerOptions()))
    if isinstance(value, dict):
        return {str(key): _to_json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_to_json_value, value))
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if value is None or isinstance(value, str | int | float) else repr(value)


def _format_rows(model: TopicModel, result: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in result.items():
        if name == "validation":
            headline, *details = format_validation(model)
            yield from [(name, headline), *(("", line) for line in details)]
            continue
        if name == "parameters":
            value = ", ".join(f"{key}={item!r}" for key, item in value.items()) or "the defaults"
        elif name == "topic_names":
            value = [f"{topic}={topic_name!r}" for topic, topic_name in value.items()]
        if isinstance(value, list):
            value = format_list(value, MAX_LISTED_ITEMS)
        yield name.replace("_", " "), f"{value:,}" if isinstance(value, int) else value
