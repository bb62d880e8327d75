"""The geometry of the charts that templates/charts.html renders."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np

LEFT, RIGHT, TOP, BOTTOM = 62, 404, 12, 244  # the plot area, in a viewBox of 420 by 290
MAX_TICK_INTERVALS = 6  # across the range of the data

type SeriesStyle = Literal["line", "secondary", "reference", "scatter", "bars"]  # a CSS class


def _format_tick(value: float) -> str:
    text = f"{value + 0.0:,.6g}" if abs(value) < 1e6 else f"{value:.3g}"
    return text.replace("-", "−")


class Axis:
    """A range that contains ``values``, with ticks at 1, 2 or 5 times a power of ten."""

    def __init__(
        self, title: str, values: Any, format_tick: Callable[[float], str] = _format_tick
    ) -> None:
        low, high = float(np.min(values)), float(np.max(values))
        if high - low <= max(1e-9 * abs(high), 1e-290):
            low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
        min_step = (high - low) / MAX_TICK_INTERVALS
        power = 10.0 ** math.floor(math.log10(min_step))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= min_step)
        multiples = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
        self.title = title
        self.low, self.high = multiples[0] * step, multiples[-1] * step
        self.ticks = [(multiple * step, format_tick(multiple * step)) for multiple in multiples]

    def scale_values(self, values: Any, start: float, end: float) -> Any:
        """Map ``values`` from this range to the coordinates from ``start`` to ``end``."""
        fractions = (np.asarray(values) - self.low) / (self.high - self.low)
        return (start + fractions * (end - start)).round(1).tolist()


@dataclass
class Series:
    style: SeriesStyle
    name: str | None  # in the legend
    points: list[tuple[float, float]]


@dataclass
class Chart:
    title: str
    caption: str
    x: Axis
    y: Axis
    series: list[Series] = field(default_factory=list)
    bounds = (LEFT, RIGHT, TOP, BOTTOM)

    def scale_x(self, values: Any) -> Any:
        return self.x.scale_values(values, LEFT, RIGHT)

    def scale_y(self, values: Any) -> Any:
        return self.y.scale_values(values, BOTTOM, TOP)

    def add_series(self, style: SeriesStyle, name: str | None, x: Any, y: Any) -> Self:
        points = list(zip(self.scale_x(x), self.scale_y(y), strict=True))
        self.series.append(Series(style, name, points))
        return self

    def add_diagonal(self, name: str) -> Self:
        limits = [self.x.low, self.x.high]
        return self.add_series("reference", name, limits, limits)
