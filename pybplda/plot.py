"""Plots of a fitted model, drawn with matplotlib. Each function returns its figure."""

from collections.abc import Iterable
from numbers import Integral
from textwrap import fill
from typing import Any

import numpy as np

from pybplda._model import TopicModel, to_topic_model
from pybplda._model.topic_words import TopicWords
from pybplda._utils.enums import Task
from pybplda._utils.extras import import_extra
from pybplda._utils.formatting import format_list, truncate_label
from pybplda._utils.sampling import find_top_columns
from pybplda._utils.validation import check_integer

__all__ = ["topic_effects", "topic_words", "training_curve"]

_BLUE, _ORANGE = "#1d5fc2", "#b8500a"
_MAX_SUBPLOTS = 100
_N_DEFAULT_TOPICS = 12
_LITERAL_TEXT = {"parse_math": False, "usetex": False}  # "$" in a word or name is not math markup


def topic_words(
    model: Any, topics: Iterable[int] | None = None, *, n: int = 10, relevance: float = 1.0
) -> Any:
    """Draw each topic's top words and their probabilities, one subplot per topic.

    Parameters
    ----------
    model : a fitted topic model
    topics : list of int, default=None
        Up to 100 topics. By default, the 12 largest.
    n, relevance
        As in ``model.top_words``; ``n`` may be up to 100.

    Returns
    -------
    matplotlib.figure.Figure
    """
    model = to_topic_model(model)
    word_ids = model.find_top_word_ids(check_integer("n", n, 1, 100), relevance)
    if topics is None:
        proportions = model.weights.mean_proportions
        topics = np.sort(find_top_columns(proportions[None], _N_DEFAULT_TOPICS)[0])
    selected = [
        check_integer("Each index in topics", topic, 0, model.n_topics - 1)
        for topic in (topics if isinstance(topics, Iterable) else [topics])
    ]
    if not 0 < len(selected) <= _MAX_SUBPLOTS:
        raise ValueError(f"topics must list 1 to {_MAX_SUBPLOTS} topics, not {len(selected):,}.")
    n_columns = min(len(selected), 4)
    n_rows = -(-len(selected) // n_columns)
    figure = _create_figure(3.2 * n_columns, (0.9 + 0.2 * word_ids.shape[1]) * n_rows)
    names, distributions = model.list_topic_names(), TopicWords(model.weights)
    for index, topic in enumerate(selected, 1):
        axes = figure.add_subplot(n_rows, n_columns, index)
        words = model.features.decode_word_ids(word_ids[topic])
        labels = [truncate_label(word, 24) for word in words]
        _draw_bars(axes, labels, distributions.get_probabilities(word_ids[topic], topic))
        title = fill(f"{topic}: {truncate_label(names[topic], 44)}", 27)
        axes.set_title(title, size=10, **_LITERAL_TEXT)
        axes.locator_params(axis="x", nbins=3)
    figure.supxlabel("Probability of the word in its topic", size=10)
    return figure


def topic_effects(model: Any, output: Any = None, *, n: int = 20, ax: Any = None) -> Any:
    """Draw the topics that most raise and lower one class's log-odds, or one predicted value.

    An effect compares a document made of the topic alone with the average document.

    Parameters
    ----------
    model : a fitted BPsLDAClassifier or BPsLDARegressor
    output : class, or a target's name or index, default=None
        Required if there are more than two classes, or several labels or targets.
    n : int, default=20
        The maximum number of topics, up to 200.
    ax : matplotlib.axes.Axes, default=None
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    model = to_topic_model(model)
    output_index = _find_output_index(model, output)
    effects, names = model.compute_topic_effects()[output_index], model.list_topic_names()
    topics = find_top_columns(np.abs(effects)[None], check_integer("n", n, 1, 200))[0]
    topics = topics[np.argsort(-effects[topics], kind="stable")]
    axes = ax or _create_figure(8, 1 + 0.26 * len(topics)).add_subplot()
    labels = [f"{topic}: {truncate_label(names[topic], 45)}" for topic in topics]
    _draw_bars(axes, labels, effects[topics])
    axes.axvline(0, color="0.3", linewidth=0.8)
    scale = "" if model.task == Task.REGRESSION else "the log-odds of "
    output_name = truncate_label(model.output_names[output_index])
    axes.set_xlabel(f"Effect on {scale}{output_name}", **_LITERAL_TEXT)
    return axes.figure


def training_curve(model: Any, *, ax: Any = None) -> Any:
    """Draw the loss at each evaluation during training, and the validation loss if there is one.

    Parameters
    ----------
    model : a fitted topic model
    ax : matplotlib.axes.Axes, default=None
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.figure.Figure
    """
    history = to_topic_model(model).history
    axes = ax or _create_figure(6, 3.8).add_subplot()
    for losses, name, color, style in (
        (history.losses, "Training", _BLUE, ".-"),
        (history.validation_losses, "Held out", _ORANGE, ".--"),
    ):
        if len(losses):
            axes.plot(np.arange(1, len(losses) + 1), losses, style, color=color, label=name)
    axes.set(xlabel="Check", ylabel="Loss")
    axes.locator_params(axis="x", integer=True)
    axes.spines[["top", "right"]].set_visible(False)
    if axes.lines:
        axes.legend(frameon=False)
    return axes.figure


def _find_output_index(model: TopicModel, output: Any) -> int:
    if model.task == Task.TOPICS:
        raise ValueError(f"{model.model_type} predicts nothing, so its topics have no effects.")
    names = model.output_names
    if output is None and (summary_output := model.find_summary_output()) is not None:
        return summary_output
    if model.task == Task.REGRESSION and isinstance(output, Integral):
        return check_integer("output", output, 0, len(names) - 1)
    if output is None or str(output) not in names:
        raise ValueError(f"output must be one of {format_list(names)}, not {output!r}.")
    return names.index(str(output))


def _create_figure(width: float, height: float) -> Any:
    pyplot = import_extra("matplotlib.pyplot", "plot")
    return pyplot.figure(figsize=(width, height), layout="constrained")


def _draw_bars(axes: Any, labels: list[str], values: np.ndarray) -> None:
    positions = np.arange(len(labels))
    axes.barh(
        positions, values, color=[_ORANGE if value < 0 else _BLUE for value in values], height=0.7
    )
    axes.set_yticks(positions, labels, **_LITERAL_TEXT)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(labelsize=9, left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
