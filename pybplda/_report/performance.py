"""The charts and tables of the performance section, and the training curve."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pybplda._model import TopicModel
from pybplda._report.charts import Axis, Chart, SeriesStyle
from pybplda._report.evaluators import ClassificationEvaluator, Evaluator, RegressionEvaluator
from pybplda._report.formatting import format_percent
from pybplda._utils.enums import Task
from pybplda._utils.formatting import truncate_label

MAX_MATRIX_CLASSES = 25  # with more, only the most frequent confusions are listed
N_LISTED_CONFUSIONS = 12
MAX_TABLE_ROWS = 500
MIN_BIN_COUNT = 5  # predictions in a plotted calibration bin
MAX_SCATTER_POINTS = 800
MAX_CURVE_POINTS = 200
N_HISTOGRAM_BINS = 31  # odd, so that one is centered on zero
N_SHADES = 8  # of a confusion matrix cell; performance.css has a class for each


def build_charts(evaluator: Evaluator) -> list[Chart]:
    """Return the residual charts of a regressor, or the calibration chart of a classifier."""
    if isinstance(evaluator, RegressionEvaluator):
        return list(_iter_residual_charts(evaluator))
    assert isinstance(evaluator, ClassificationEvaluator)
    return _build_calibration_charts(evaluator)


def _build_calibration_charts(evaluator: ClassificationEvaluator) -> list[Chart]:
    """Return one chart, or none if no bin has MIN_BIN_COUNT predictions."""
    bins = evaluator.calibration_bins
    counts, probability_sums, outcome_sums = bins[:, bins[0] >= MIN_BIN_COUNT]
    if len(counts) == 0:
        return []
    if evaluator.summary_output is not None:
        name = truncate_label(evaluator.output_names[evaluator.summary_output], 24)
        x_title, y_title = f"chance of {name}", "How often it was so"
    elif evaluator.model.task == Task.MULTILABEL:
        x_title, y_title = "chance of a label, if 10% or more", "How often it applied"
    else:
        x_title, y_title = "confidence in its answer", "How often it was right"
    mean_error = np.abs(probability_sums - outcome_sums).sum() / counts.sum()
    caption = (
        "When the model says 80%, that should come true 80% of the time, which puts the points on "
        f"the dashed line. On average they are {100 * mean_error:.1f} percentage points from it."
    )
    x, y = (Axis(title, [0, 1], "{:.0%}".format) for title in (f"The model’s {x_title}", y_title))
    chart = Chart("Can its probabilities be trusted?", caption, x, y)
    chart.add_diagonal("Perfect calibration")
    return [chart.add_series("line", "Model", probability_sums / counts, outcome_sums / counts)]


def _iter_residual_charts(evaluator: RegressionEvaluator) -> Iterator[Chart]:
    names = evaluator.output_names
    for name, values in zip(names, evaluator.value_sample.rows.T, strict=False):
        actual, predicted = values[:, ~np.isnan(values[0])]
        if len(actual):
            suffix = "" if len(names) == 1 else f": {truncate_label(name)}"
            yield _build_scatter_chart(actual, predicted, suffix)
            yield _build_error_histogram(predicted - actual, suffix)


def _build_scatter_chart(actual: np.ndarray, predicted: np.ndarray, title_suffix: str) -> Chart:
    plotted = np.random.default_rng(0).permutation(len(actual))[:MAX_SCATTER_POINTS]
    bins = np.array_split(np.argsort(predicted), np.clip(len(actual) // 20, 1, 10))
    means = np.array([(predicted[rows].mean(), actual[rows].mean()) for rows in bins]).T
    values = np.r_[actual[plotted], predicted, means[1]]
    caption = (
        f"Each dot is one of {len(plotted):,} documents. If predictions can be "
        "taken at face value, the solid line follows the dashed one."
    )
    title = f"Predicted and actual{title_suffix}"
    return (
        Chart(title, caption, Axis("Predicted", values), Axis("Actual", values))
        .add_series("scatter", None, predicted[plotted], actual[plotted])
        .add_diagonal("Perfect prediction")
        .add_series("line", "Average actual value", *means)
    )


def _build_error_histogram(errors: np.ndarray, title_suffix: str) -> Chart:
    x = Axis("Predicted minus actual", np.r_[errors, -errors])
    counts, edges = np.histogram(errors.clip(x.low, x.high), N_HISTOGRAM_BINS, (x.low, x.high))
    fractions = counts / len(errors)
    y = Axis("Share of documents", np.r_[0, fractions], lambda fraction: f"{100 * fraction:g}%")
    caption = (
        "Bars to the right of zero are predictions that were too high, as "
        f"{format_percent(float((errors > 0).mean()), 0)} were."
    )
    chart = Chart(f"How large are the errors{title_suffix}?", caption, x, y)
    return chart.add_series("bars", None, edges[:-1] + np.diff(edges) / 2, fractions)


def build_training_curve(model: TopicModel) -> Chart | None:
    """Return the chart of the losses, or None if there are fewer than two or any is not finite."""
    history = model.history
    curves: list[tuple[SeriesStyle, str, np.ndarray]] = [
        ("line", "Training documents", history.losses),
        ("secondary", "Documents set aside", history.validation_losses),
    ]
    all_losses = np.r_[history.losses, history.validation_losses]
    n_points = max(len(history.losses), len(history.validation_losses))
    if n_points < 2 or not np.isfinite(all_losses).all():
        return None
    caption = "The model’s error at each check during training; lower is better."
    if len(all_losses) > n_points:
        caption += " The error on documents set aside decides when to stop."
    x, y = Axis("Check", [0, max(n_points, 4)]), Axis("Error (loss)", all_losses)
    chart = Chart("Training curve", caption, x, y)
    for style, name, losses in curves:
        if len(losses):
            indices = np.unique(
                np.linspace(0, len(losses) - 1, MAX_CURVE_POINTS).round().astype(int)
            )
            chart.add_series(style, name, indices + 1, losses[indices])
    return chart


def build_confusion_table(metrics: dict[str, Any]) -> dict[str, Any] | None:
    """Return the matrix as "rows" or, if it is too large, its largest off-diagonal "errors"."""
    if (matrix := metrics.get("confusion")) is None:
        return None
    if len(matrix) > MAX_MATRIX_CLASSES:
        errors = [
            (actual, predicted, count, count / metrics["classes"][actual]["rows"])
            for actual, row in matrix.items()
            for predicted, count in row.items()
            if actual != predicted
        ]
        errors.sort(key=lambda error: -error[2])
        return {
            "errors": [
                (truncate_label(actual), truncate_label(predicted), count, fraction)
                for actual, predicted, count, fraction in errors[:N_LISTED_CONFUSIONS]
            ]
        }
    rows = []
    for actual, row in matrix.items():
        total = max(sum(row.values()), 1)
        counts = [row.get(predicted, 0) for predicted in matrix]
        cells = [(n, n / total, math.ceil(N_SHADES * math.sqrt(n / total))) for n in counts]
        rows.append((truncate_label(actual), cells))
    return {"rows": rows}


def list_output_metrics(metrics: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Return the name and metrics of the MAX_TABLE_ROWS most frequent classes or targets."""
    by_name = metrics.get("classes", metrics.get("targets", {}))
    selected = set(sorted(by_name, key=lambda name: -by_name[name]["rows"])[:MAX_TABLE_ROWS])
    return [(truncate_label(name), values) for name, values in by_name.items() if name in selected]
