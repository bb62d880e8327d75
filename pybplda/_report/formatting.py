"""Formatting of numbers and names for the page."""

from pybplda._model import TopicModel
from pybplda._model.topic_names import MAX_NAME_LENGTH
from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_number, truncate_label

MAX_WORD_LENGTH = 40  # characters


def format_percent(fraction: float, decimals: int = 1) -> str:
    """Format ``fraction`` as a percentage, without rounding it to 0% or 100%."""
    step = 10.0 ** -(decimals + 2)
    if 0 < fraction < step / 2:
        return f"<{step:.{decimals}%}"
    if 1 - step / 2 <= fraction < 1:
        return f">{1 - step:.{decimals}%}"
    return f"{fraction:.{decimals}%}"


def format_value(value: float | None) -> str:
    """Format ``value`` with three significant digits, or with all its integer digits."""
    text = format_number(value) if value is None or abs(value) >= 100 else f"{value + 0.0:.3g}"
    return text.replace("-", "−")


def format_score(task: Task, value: float) -> str:
    """Format a value of the primary metric of ``task``."""
    if task == Task.TOPICS:
        return format_value(value)
    if task == Task.REGRESSION and not value > 0:  # R² has no lower bound
        return f"{format_value(round(100 * value, 1))}%"
    return format_percent(value)


def format_topic_names(model: TopicModel) -> list[str]:
    """Return the sanitized topic names. Only default names can be long enough to be truncated."""
    return [truncate_label(name, MAX_NAME_LENGTH + 2) for name in model.list_topic_names()]


def round_significant(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")
