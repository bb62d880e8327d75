"""A mergeable summary of a numeric target, from which its outliers and its bounds are found.

A *candidate* outlier is separated from the other values by a gap of several times their range.
`outliers.py` decides from the documents whether the candidates are errors.
"""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from pybplda._data.target_statistics import Moments

N_EXTREME_VALUES = 64  # distinct values that are kept at each end
MIN_INLIER_ROWS = 10  # with fewer, no value is an outlier
MIN_GAP = 2.0  # times the range of the inliers; a long tail increases it
MAX_OUTLIER_FRACTION = 0.01  # of the rows, at each end
MAX_OUTLIER_ROWS = 5  # allowed in any case, up to SMALL_OUTLIER_FRACTION of the rows
SMALL_OUTLIER_FRACTION = 0.1
MAX_SENTINEL_FRACTION = 0.45  # of the rows, which may hold one missing-value code
SENTINEL_PATTERN = re.compile(r"-?9{2,}(\.9+)?")  # such as 99, -999 and 999.9
MIN_MAGNITUDE_RATIO = 150.0  # of a positive code to the smaller values; 0.99 and 99.99 are prices
MIN_RECURRING_ROWS = 8  # partial_fit accepts the candidates at one end from this many rows,
MIN_RECURRING_FRACTION = 0.001  # and this fraction of all rows

MIN_BOUND_ROWS = 3  # an extreme value is a bound if this many rows have it,
MIN_BOUND_FRACTION = 0.005  # and this fraction of all rows
MAX_STRAY_RATIO = 0.005  # rows beyond a bound, such as a rating of 6, relative to those at it
MAX_STRAY_FRACTION = 3e-4  # the same relative to all rows, if that exceeds MIN_BOUND_ROWS
SCALE_LIMITS = (1.0, 5.0, 10.0, 100.0)  # the maxima of conventional scales
MIN_SCALE_COVERAGE = 0.9  # of such a limit, which the largest value must reach
MAX_SCALE_Z_SCORE = 5.0  # of the limit; beyond it, the values are a long tail
UNBOUNDED = float(np.finfo(np.float64).max)  # an open end; a model file holds only finite numbers


class Interval(NamedTuple):
    """A closed interval."""

    low: float = -UNBOUNDED
    high: float = UNBOUNDED


@dataclass(frozen=True, eq=False)
class TargetDistribution:
    """The lowest and highest distinct values of one target, and the moments of the others."""

    values: np.ndarray  # ascending
    counts: np.ndarray  # rows with each value
    weights: np.ndarray  # their total sample weight
    interior: Moments  # of the values between the two ends
    interior_count: float = 0
    accepted: tuple[float, ...] = ()  # the lowest and highest candidates that are not errors

    @classmethod
    def from_column(cls, column: np.ndarray, weights: np.ndarray) -> Self:
        """Summarize ``column``, in which NaN is a missing value."""
        is_known = ~np.isnan(column)
        empty = Moments(1, *np.zeros((3, 1)))
        counts = np.ones(np.count_nonzero(is_known))
        return cls(column[is_known], counts, weights[is_known], empty)._compress_values()

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        """Invert `to_fields`."""
        arrays = np.array([fields[name] for name in ("values", "counts", "weights")], np.float64)
        count, *moments = map(float, fields["interior"])
        is_finite = np.isfinite(np.r_[arrays.ravel(), count, moments, fields["accepted"]]).all()
        is_ascending = arrays.ndim == 2 and (arrays[0, 1:] > arrays[0, :-1]).all()
        if not (is_finite and is_ascending and (arrays[1:] >= 0).all() and count >= 0):
            raise ValueError("a target distribution has invalid values, counts or weights")
        interior = Moments(1, *np.array(moments)[:, None])
        return cls(arrays[0], arrays[1], arrays[2], interior, count, tuple(fields["accepted"]))

    def to_fields(self) -> dict[str, Any]:
        """Return the summary as JSON data."""
        moments = self.interior.total_weights, self.interior.means, self.interior.deviations
        return {
            "values": self.values.tolist(),
            "counts": self.counts.tolist(),
            "weights": self.weights.tolist(),
            "interior": [float(self.interior_count), *(float(each[0]) for each in moments)],
            "accepted": list(self.accepted),
        }

    def __add__(self, other: TargetDistribution) -> TargetDistribution:
        return TargetDistribution(
            np.r_[self.values, other.values],
            np.r_[self.counts, other.counts],
            np.r_[self.weights, other.weights],
            self.interior + other.interior if other.interior_count else self.interior,
            self.interior_count + other.interior_count,
            self.accepted + other.accepted,
        )._compress_values()

    @property
    def row_count(self) -> float:
        return float(self.counts.sum() + self.interior_count)

    def normalize_weights(self, total_weight: float) -> Self:
        """Return a copy whose weights sum to ``total_weight``."""
        factor = total_weight / (self.weights.sum() + self.interior.total_weights[0] or 1)
        interior = replace(self.interior, total_weights=self.interior.total_weights * factor)
        return replace(self, weights=self.weights * factor, interior=interior)

    def accept_values(self, values: np.ndarray) -> Self:
        """Return a copy in which the median of the candidate ``values`` is an inlier.

        The inliers then grow from it over those near it, but not over an error far beyond them.
        """
        accepted = [*self.accepted, float(np.sort(values)[(len(values) - 1) // 2])]
        return replace(self, accepted=(min(accepted), max(accepted)))

    def list_new_outliers(self, previous: TargetDistribution) -> list[float]:
        """Return the values that were inliers of ``previous``, and are outliers now."""
        values, old, new = previous.values, previous.inlier_interval, self.inlier_interval
        was_inlier = (values >= old.low) & (values <= old.high)
        return [float(x) for x in values[was_inlier & ((values < new.low) | (values > new.high))]]

    def accept_recurring_values(self) -> Self:
        """Accept the candidates at an end that has many, unless they are missing-value codes.

        ``partial_fit`` keeps no words of earlier candidates, so it cannot test them together.
        """
        result, (low, high) = self, self.inlier_interval
        min_rows = max(MIN_RECURRING_ROWS, MIN_RECURRING_FRACTION * self.row_count)
        for is_outside in (self.values < low, self.values > high):
            indices = np.flatnonzero(is_outside)
            indices = indices[~self._is_sentinel[indices]]
            if self.counts[indices].sum() >= min_rows:
                result = result.accept_values(self.values[indices])
        return result

    @cached_property
    def inlier_moments(self) -> Moments:
        return self._compute_moments(self.inlier_interval)

    def _compute_moments(self, interval: Interval) -> Moments:
        """Return the moments of the values in ``interval``, which must contain the interior."""
        is_inside = (self.values >= interval.low) & (self.values <= interval.high)
        if not is_inside.any():
            return self.interior
        moments = Moments.from_labels(self.values[is_inside], self.weights[is_inside])
        return self.interior + moments if self.interior_count else moments

    @cached_property
    def inlier_interval(self) -> Interval:
        """The interval outside which a value is a candidate outlier.

        It starts from the values that are too frequent to be outliers, and grows over the others.
        """
        values, n_rows = self.values, self.row_count
        first = self._count_suspect_values(step=1)
        last = len(values) - 1 - self._count_suspect_values(step=-1)
        if first > last or len(values) < 2 or n_rows < MIN_INLIER_ROWS:
            return Interval()
        if self.accepted:
            first = min(first, int(np.searchsorted(values, min(self.accepted))))
            last = max(last, int(np.searchsorted(values, max(self.accepted), "right")) - 1)
        while True:
            interval = self._extend_range(first, last)
            new_first = int(np.searchsorted(values, interval.low))
            new_last = int(np.searchsorted(values, interval.high, "right")) - 1
            if (new_first, new_last) == (first, last):
                inlier_counts = self.counts[first : last + 1]
                outside = np.r_[:first, last + 1 : len(values)]
                # In a zero-inflated target, the nonzero values are not outliers of the zeros.
                n_varying = inlier_counts.sum() + self.interior_count - inlier_counts.max()
                n_outside = self.counts[outside[~self._is_sentinel[outside]]].sum()
                if n_varying > n_outside or (first == last and self._has_only_far_values(first)):
                    return interval
                if n_outside == 0:
                    return Interval()
                new_first, new_last = self._add_nearest_value(first, last)
            first, last = new_first, new_last

    def find_bounds(self) -> Interval:
        """Return the ends of the inliers' scale; either may be open."""
        inliers = self.inlier_interval
        is_inlier = (self.values >= inliers.low) & (self.values <= inliers.high)
        values, counts = self.values[is_inlier], self.counts[is_inlier]
        if len(values) < 2:
            return Interval()
        low = self._find_repeated_end(values, counts)
        high = self._find_repeated_end(values[::-1], counts[::-1])
        moments = self.inlier_moments
        reach = moments.means[0] + MAX_SCALE_Z_SCORE * moments.deviations[0]
        limit = next((limit for limit in SCALE_LIMITS if limit >= values[-1]), math.inf)
        is_on_scale = (
            MIN_SCALE_COVERAGE * limit <= values[-1] and limit <= reach and values[0] >= -limit
        )
        if high is None:
            high = limit if is_on_scale else UNBOUNDED
        if low is None:
            if values[0] == 1 and high in SCALE_LIMITS:
                low = 1.0
            elif values[0] >= 0:
                low = 0.0
            else:
                is_symmetric = is_on_scale and values[0] <= -MIN_SCALE_COVERAGE * limit
                low = -limit if is_symmetric else -UNBOUNDED
        return Interval(low, high) if low < moments.means[0] < high else Interval()

    @cached_property
    def _is_sentinel(self) -> np.ndarray:
        """A mask of the ``values`` that are missing-value codes rather than amounts such as 99.99.

        A code is negative in a target that has positive values, or lies beyond a jump in magnitude.
        """
        values = self.values
        is_nines = np.array([abs(x) >= 99 and is_sentinel_value(x) for x in values.tolist()], bool)
        order = np.argsort(np.abs(values))
        magnitudes = np.abs(values[order])
        is_jump = (magnitudes[1:] / MIN_MAGNITUDE_RATIO > magnitudes[:-1]) & (magnitudes[:-1] > 0)
        is_far = np.zeros(len(values), bool)
        is_far[order[1:]] = np.logical_or.accumulate(is_jump & (magnitudes[1:] >= 99))
        return np.asarray(is_nines & (is_far | ((values < 0) & (values > 0).any())))

    def _compress_values(self) -> Self:
        """Merge equal values, and move all but the extreme ones to the interior."""
        values, indices = np.unique(self.values, return_inverse=True)
        counts, weights = (
            np.bincount(indices, each).astype(np.float64) for each in (self.counts, self.weights)
        )
        is_interior = np.zeros(len(values), bool)
        is_interior[N_EXTREME_VALUES:-N_EXTREME_VALUES] = True
        interior = self.interior
        if is_interior.any():
            interior += Moments.from_labels(values[is_interior], weights[is_interior])
        return replace(
            self,
            values=values[~is_interior],
            counts=counts[~is_interior],
            weights=weights[~is_interior],
            interior=interior,
            interior_count=self.interior_count + counts[is_interior].sum(),
        )

    def _count_suspect_values(self, step: int) -> int:
        """Return how many of the lowest (``step=1``) or highest (-1) values may be outliers."""
        n_rows = self.row_count
        max_rows = max(
            MAX_OUTLIER_FRACTION * n_rows, min(MAX_OUTLIER_ROWS, SMALL_OUTLIER_FRACTION * n_rows)
        )
        counts = self.counts[::step][: N_EXTREME_VALUES - 1]
        is_sentinel = self._is_sentinel[::step][: N_EXTREME_VALUES - 1]
        is_suspect = np.cumsum(counts * ~is_sentinel) <= max_rows
        is_suspect &= np.cumsum(counts) <= MAX_SENTINEL_FRACTION * n_rows
        return int(is_suspect.sum())

    def _extend_range(self, first: int, last: int) -> Interval:
        """Return the range of ``values[first : last + 1]``, plus the allowed gap at each end."""
        low, high = float(self.values[first]), float(self.values[last])
        moments = self._compute_moments(Interval(low, high))
        mean, deviation = float(moments.means[0]), float(moments.deviations[0])
        if not deviation > 0:
            return Interval(low, high)
        low_gap, high_gap = (
            MIN_GAP * math.sqrt(max(distance / deviation, 1)) * (high - low)
            for distance in (mean - low, high - mean)
        )
        return Interval(max(low - low_gap, -UNBOUNDED), min(high + high_gap, UNBOUNDED))

    def _has_only_far_values(self, index: int) -> bool:
        """Return whether all other values are orders of magnitude above ``values[index]``."""
        magnitudes = np.abs(self.values)
        others = np.delete(magnitudes, index)
        return bool(0 < magnitudes[index] < others.min() / MIN_MAGNITUDE_RATIO)

    def _add_nearest_value(self, first: int, last: int) -> tuple[int, int]:
        gaps = np.r_[np.inf, np.diff(self.values / 2), np.inf]
        return (first - 1, last) if gaps[first] < gaps[last + 1] else (first, last + 1)

    def _find_repeated_end(self, values: np.ndarray, counts: np.ndarray) -> float | None:
        """Return the first of ``values`` that many rows have, if only stray rows precede it."""
        n_rows, preceding = self.row_count, np.cumsum(counts) - counts
        # Accepted candidates are predictable, so they are not stray.
        max_stray = 0 if self.accepted else max(MIN_BOUND_ROWS, MAX_STRAY_FRACTION * n_rows)
        is_end = counts >= max(MIN_BOUND_ROWS, MIN_BOUND_FRACTION * n_rows)
        is_end &= preceding <= np.minimum(MAX_STRAY_RATIO * counts, max_stray)
        is_end[-1] = False
        return float(values[is_end.argmax()]) if is_end.any() else None


@dataclass(frozen=True, eq=False)
class TargetDistributions:
    """The distribution of each numeric target."""

    ndim: int  # of y
    columns: tuple[TargetDistribution, ...]

    @classmethod
    def from_labels(cls, labels: np.ndarray, weights: np.ndarray) -> Self:
        columns = labels.reshape(len(labels), -1).T
        return cls(labels.ndim, tuple(TargetDistribution.from_column(x, weights) for x in columns))

    def __add__(self, other: TargetDistributions) -> TargetDistributions:
        if len(self.columns) != len(other.columns):
            raise ValueError(f"y has {len(other.columns)} targets; expected {len(self.columns)}.")
        pairs = zip(self.columns, other.columns, strict=True)
        return TargetDistributions(self.ndim, tuple(first + second for first, second in pairs))

    def normalize_weights(self, total_weights: np.ndarray) -> Self:
        """Return a copy in which each target's weights sum to its entry of ``total_weights``."""
        pairs = zip(self.columns, total_weights.tolist(), strict=True)
        return replace(self, columns=tuple(each.normalize_weights(total) for each, total in pairs))

    def accept_recurring_values(self) -> Self:
        """Apply `TargetDistribution.accept_recurring_values` to each target."""
        return replace(self, columns=tuple(each.accept_recurring_values() for each in self.columns))


def is_sentinel_value(value: float) -> bool:
    """Return whether ``value`` looks like a conventional code for a missing value."""
    return SENTINEL_PATTERN.fullmatch(f"{value:.15g}") is not None
