"""Conversion of the options of ``train`` to a `TrainingConfig`."""

from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from pybplda._data.spelling import make_label_key
from pybplda._data.vocabulary_builder import VectorizerOptions
from pybplda._model.parameters import PARAMETER_NAMES
from pybplda._training import TrainingConfig
from pybplda._utils.enums import ModelType, Task
from pybplda._utils.formatting import format_list, parse_number
from pybplda._utils.validation import MAX_TOPICS, check_integer, check_number
from pybplda.cli._training_data import TrainingInput
from pybplda.io._source import read_lines

_SUPERVISED_OPTIONS = ("weight", "class_weight", "validation", "label_separator")
_MODEL_OPTIONS = ("preset", "alpha", "beta", "seed_words", "class_weight")
_VECTORIZER_OPTIONS = (
    "min_df",
    "max_df",
    "max_features",
    "stop_words",
    "bigrams",
    "mask_identifiers",
)


def check_options(args: Namespace, is_supervised: bool) -> None:
    """Raise the errors that do not depend on the contents of the files."""
    check_number("--relevance", args.relevance, 0, 1)
    for n_topics in args.topics or ():
        check_integer("--topics", n_topics, 1, MAX_TOPICS)
    if args.output == "-":
        raise ValueError("--output must be a file, not standard output")
    if is_supervised:
        _reject_options(_get_given_options(args, ["model"]), "is for topics with no target")
    else:
        _reject_options(_get_given_options(args, _SUPERVISED_OPTIONS), "needs a --target")
    if args.validation is None:
        _reject_options(_get_given_options(args, ["validation_labels"]), "needs --validation")


def create_config(args: Namespace, training: TrainingInput) -> TrainingConfig:
    """Return the config for ``training.task``, with the first of the ``--topics`` values."""
    if training.task == Task.TOPICS:
        model_type = ModelType.PLSA if args.model == "plsa" else ModelType.LDA
    elif training.task == Task.REGRESSION:
        model_type = ModelType.REGRESSOR
    else:
        model_type = ModelType.CLASSIFIER
    parameters = _get_given_options(args, _MODEL_OPTIONS)
    unsupported = sorted(parameters.keys() - PARAMETER_NAMES[model_type])
    _reject_options(unsupported, f"does not apply to {model_type}")
    if args.class_weight:
        parameters["class_weight"] = _parse_class_weight(args.class_weight, training.classes)
    if args.similar_labels == "keep" and model_type == ModelType.CLASSIFIER:
        parameters["similar_labels"] = "keep"
    if options := _get_given_options(args, _VECTORIZER_OPTIONS):
        if not training.has_texts:
            _reject_options(options, "applies to texts, but this file has counts")
        if args.stop_words is not None:
            options["stop_words"] = _resolve_stop_words(args.stop_words, args.encoding)
        parameters["vectorizer"] = VectorizerOptions(**options)
    return TrainingConfig(
        model_type=model_type,
        n_components=args.topics[0] if args.topics else "auto",
        max_iter=args.passes,
        random_state=args.seed,
        n_jobs=args.threads,
        **parameters,
    )


def _get_given_options(args: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _reject_options(names: Iterable[str], reason: str) -> None:
    """Raise an error about the first of ``names``, if there is one."""
    for name in names:
        raise ValueError(f"--{name.replace('_', '-')} {reason}")


def _resolve_stop_words(name_or_path: str, encoding: str) -> str | list[str] | None:
    if name_or_path in ("auto", "english", "frequent", "none"):
        return None if name_or_path == "none" else name_or_path
    return [word for _, line in read_lines(name_or_path, encoding) for word in line.split()]


def _parse_class_weight(items: list[str], classes: list[str]) -> str | dict[str, float]:
    if items == ["balanced"]:
        return "balanced"
    classes_by_key = {make_label_key(label): label for label in classes}
    weights: dict[str, float] = {}
    for item in items:
        name, _, value = item.rpartition("=")
        label, weight = classes_by_key.get(make_label_key(name.strip())), parse_number(value)
        if label is None or weight is None:
            raise ValueError(
                f"--class-weight takes 'balanced' or CLASS=WEIGHT, not {item!r}; the classes are "
                + format_list(classes)
            )
        if weights.setdefault(label, weight) != weight:
            raise ValueError(f"--class-weight gives the class {label!r} two different weights")
    return weights
