"""Step scaling for a supervised stream, which may be sorted by label.

Backpropagation on a run of one label would learn to predict it for everything. So such rows get
small steps, and a batch with the labels of the whole stream is replayed instead.
"""

import numpy as np

from pybplda._model.state import IncrementalState
from pybplda._training.targets import NumericTargets, Targets

TARGET_BIN_EDGES = (-0.84, -0.25, 0.25, 0.84)  # the quintiles of a standard normal distribution
SHORT_HORIZON = 20  # labels in the short moving average
LONG_HORIZON_FRACTION = 0.2  # of all labels, in the long moving average
SHIFT_SENSITIVITY = 20.0  # how fast typicality falls as the recent labels diverge from all labels
SAMPLING_MARGIN = 3.0  # multiples of its sampling error that the label distance must exceed
CERTAIN_SHIFT_TYPICALITY = 1e-4  # below it, the short average alone establishes a shift
LIKELY_SHIFT_TYPICALITY = 0.3  # the same, if the long average is also below it
SHORT_RUN_STEP_SCALE = 0.15  # for runs that even out over the long horizon
MIN_MINORITY_LABELS = 5  # labels other than the most frequent one, needed for full steps
REPLAYS_PER_LABEL = 4  # replayed rows, for each shifted row and each distinct label
MAX_REPLAYS_PER_ROW = 12
MAX_REPLAY_EPOCHS = 3  # replayed rows in one call, for each labeled row so far
MAX_REPLAYED_ROWS = 16_384  # in one call
REPLAY_STEP_SCALE = 0.5  # of replayed rows, relative to the rows of a shuffled stream


def compute_label_fractions(targets: Targets, rows: np.ndarray) -> np.ndarray:
    """Return the distribution of the labeled ``rows`` over the classes, or over target bins."""
    if not isinstance(targets, NumericTargets):
        fractions = targets.compute_group_sizes(rows) / max(len(rows), 1)
        return np.r_[fractions, max(1 - fractions.sum(), 0)]  # the last is the empty label set
    values = targets.values[rows]
    bins = np.digitize(values[~np.isnan(values)], TARGET_BIN_EDGES)
    return np.bincount(bins, minlength=len(TARGET_BIN_EDGES) + 1) / max(len(bins), 1)


class LabelShiftDetector:
    """Scales the steps of each chunk, and keeps the label statistics in ``state``."""

    def __init__(self, state: IncrementalState) -> None:
        self.state = state

    def compute_step_scale(self, targets: Targets) -> tuple[float, bool]:
        """Add a chunk's labels to the statistics. Return its step scale, and whether it is shifted.

        The scale is one if the recent labels are distributed like all labels, and zero in a run.
        """
        labeled_rows = np.flatnonzero(targets.is_labeled)
        state, n_labeled = self.state, len(labeled_rows)
        if n_labeled == 0:
            return 0.0, False
        profile = _compute_profile(targets, labeled_rows)
        counts = np.array(state.label_counts or 0 * profile[:-1]) + n_labeled * profile[:-1]
        long_horizon = max(LONG_HORIZON_FRACTION * counts.sum(), SHORT_HORIZON)
        horizons = np.array([SHORT_HORIZON, long_horizon])
        averages = np.array(state.recent_label_fractions or [counts / counts.sum()] * 2)
        averages = np.c_[averages, state.recent_target_means or [0.0, 0.0]]
        averages += (profile - averages) * -np.expm1(-n_labeled / horizons)[:, None]
        state.label_counts = counts.tolist()
        state.recent_label_fractions = averages[:, :-1].tolist()
        state.recent_target_means = averages[:, -1].tolist()
        short, long = (
            self._compute_typicality(average, horizon, n_labeled)
            for average, horizon in zip(averages, horizons, strict=True)
        )
        is_shifted = short < CERTAIN_SHIFT_TYPICALITY or max(short, long) < LIKELY_SHIFT_TYPICALITY
        return self._compute_diversity() * max(short, SHORT_RUN_STEP_SCALE * long), is_shifted

    def plan_replay(self, n_shifted: int, targets: Targets) -> tuple[int, float]:
        """Return the rows to replay for ``n_shifted`` rows of ``targets``, and their step scale."""
        state = self.state
        if n_shifted == 0 or (diversity := self._compute_diversity()) < SHORT_RUN_STEP_SCALE:
            return 0, 0.0
        n_labels = int(np.count_nonzero(state.label_counts))
        n_rows = n_shifted * min(REPLAYS_PER_LABEL * n_labels, MAX_REPLAYS_PER_ROW)
        if isinstance(targets, NumericTargets):
            # A tail holds more of the variance than of the rows. The median ignores a few values.
            n_rows = int(n_rows * max(float(np.nanmedian(targets.values**2)), 1))
        step_scale = REPLAY_STEP_SCALE * diversity
        return int(min(n_rows, MAX_REPLAY_EPOCHS * state.n_labeled, MAX_REPLAYED_ROWS)), step_scale

    def _compute_typicality(self, profile: np.ndarray, horizon: float, n_rows: int) -> float:
        """Return one if random rows could give the moving average ``profile``, else near zero."""
        overall = np.array(self.state.label_counts) / sum(self.state.label_counts)
        distance = ((profile[:-1] - overall) ** 2).sum()
        variance = (overall * (1 - overall)).sum() + 1e-9
        divergence = max(distance / variance, profile[-1] ** 2) - 1 / horizon
        # That is small for ten classes out of a hundred, so the distance is also compared with
        # the profile's own norm.
        excess = distance - SAMPLING_MARGIN / max(horizon, n_rows)
        relative = excess / ((profile[:-1] ** 2).sum() + 1e-9)
        return float(np.exp(-SHIFT_SENSITIVITY * max(divergence, relative, 0)))

    def _compute_diversity(self) -> float:
        """Return a scale that is zero while all labels have been equal."""
        counts = self.state.label_counts
        return min((sum(counts) - max(counts)) / MIN_MINORITY_LABELS, 1)


def _compute_profile(targets: Targets, rows: np.ndarray) -> np.ndarray:
    """Return the label fractions of ``rows``, followed by their mean if they are numeric."""
    mean = np.nanmean(targets.values[rows]) if isinstance(targets, NumericTargets) else 0
    return np.append(compute_label_fractions(targets, rows), mean)
