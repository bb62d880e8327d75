"""The rows whose numeric targets are candidate outliers: whether they are errors, and the warning.

Candidates that the words predict, such as the prices of a rare kind of item, are kept. The others
are treated as missing values.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from pybplda import _core
from pybplda._data.encoders import TargetEncoder, TargetScaler
from pybplda._data.labels import to_columns
from pybplda._data.target_distribution import is_sentinel_value
from pybplda._utils.formatting import format_count

MAX_EXAMPLES = 2000  # rows that are kept as evidence
MAX_NAMED_ROWS = 5  # in the warning
MAX_FALSE_POSITIVE_RATE = 0.001  # of the test that some word predicts unrelated candidates
MIN_PRECISION = 0.05  # the mean, over the candidates, of their best word's precision above chance


class RowLocations(NamedTuple):
    """Where rows were read: the fields of `Dataset` with the same names."""

    source: str
    lines: Sequence[int]
    unit: str

    @classmethod
    def from_dataset(cls, dataset: Any) -> Self | None:
        """Return the locations of a `Dataset`, or None if it was not read from a file."""
        return cls(dataset.source, dataset.lines, dataset.unit) if len(dataset.lines) else None

    def format_row(self, row: int) -> str:
        return f"{self.source}, {self.unit} {self.lines[row]}"


class Outlier(NamedTuple):
    """One target of one row."""

    row: int  # in the user's input
    location: str | None  # in a file
    column: int
    value: float
    is_high: bool
    word_ids: np.ndarray


@dataclass(frozen=True)
class OutlierSet:
    """The candidate outliers of consecutive rows. Those of the next rows can be added."""

    n_rows: int = 0  # in the user's input, including those with a weight of zero
    count: int = 0
    examples: tuple[Outlier, ...] = ()

    @classmethod
    def from_rows(
        cls,
        encoder: TargetEncoder | None,
        labels: np.ndarray,
        corpus: _core.Source,
        is_kept: np.ndarray | None = None,
        locations: RowLocations | None = None,
    ) -> Self:
        """``is_kept`` masks the input rows that ``labels`` and ``corpus`` hold; None is all."""
        input_rows = np.arange(len(corpus)) if is_kept is None else np.flatnonzero(is_kept)
        n_rows = len(corpus) if is_kept is None else len(is_kept)
        if not isinstance(encoder, TargetScaler):
            return cls(n_rows)
        table = to_columns(labels)
        rows, columns = np.nonzero(encoder.find_outliers(table))
        examples = []
        for row, column in zip(rows[:MAX_EXAMPLES], columns.tolist(), strict=False):
            input_row, value = int(input_rows[row]), float(table[row, column])
            location = locations and locations.format_row(input_row)
            word_ids = corpus.select_rows(np.array([row])).to_arrays(1)[1]
            is_high = bool(value > encoder.means[column])
            examples.append(Outlier(input_row, location, column, value, is_high, word_ids))
        return cls(n_rows, len(rows), tuple(examples))

    def __add__(self, other: OutlierSet) -> OutlierSet:
        added = other.examples[: MAX_EXAMPLES - len(self.examples)]
        shifted = tuple(each._replace(row=self.n_rows + each.row) for each in added)
        return OutlierSet(
            self.n_rows + other.n_rows, self.count + other.count, self.examples + shifted
        )

    def accept_predictable_values(
        self, scaler: TargetScaler, count_documents: Callable[[], np.ndarray], n_documents: int
    ) -> TargetScaler:
        """Return a scaler that accepts the candidates that the words predict, or ``scaler`` itself.

        ``count_documents`` returns each word's number of documents, among ``n_documents``.
        """
        groups: dict[tuple[int, bool, bool], list[Outlier]] = {}
        for each in self.examples:
            is_sentinel = is_sentinel_value(each.value)
            if not (is_sentinel and each.value < 0):  # 999 may be a price, but -999 is no amount
                groups.setdefault((each.column, each.is_high, is_sentinel), []).append(each)
        if all(len(group) < 2 for group in groups.values()):
            return scaler
        assert scaler.distributions is not None
        document_counts, columns = count_documents(), list(scaler.distributions.columns)
        is_changed = False
        for (column, _, _), group in groups.items():
            if _measure_precision(group, document_counts, n_documents) >= MIN_PRECISION:
                values = np.array([each.value for each in group])
                columns[column], is_changed = columns[column].accept_values(values), True
        if not is_changed:
            return scaler
        return TargetScaler.from_distributions(replace(scaler.distributions, columns=(*columns,)))

    def warn_ignored(self, encoder: TargetEncoder | None, argument: str = "y") -> None:
        """Name the rows, if there are any. ``argument`` is the parameter that held them."""
        if not self.count:
            return
        assert encoder is not None
        entries = [
            f"{each.value:.15g} in {each.location or f'row {each.row}'}"
            + (f" (target {each.column})" if encoder.n_outputs > 1 else "")
            for each in self.examples[:MAX_NAMED_ROWS]
        ]
        if self.count > len(entries):
            entries.append(f"and {self.count - len(entries):,} more")
        subject = format_count(self.count, "target value")
        if self.examples[0].location is None:
            subject += f" of {argument}"
        warnings.warn(
            f"Treated {subject} as missing, far outside the range of the others: "
            f"{'; '.join(entries)}.",
            stacklevel=2,
        )


def report_earlier_outliers(previous: TargetEncoder | None, scaler: TargetScaler) -> bool:
    """Warn of the outliers of ``scaler`` that ``previous`` accepted. Return whether there are any.

    An early batch of ``partial_fit`` may have too few distinct values to show an outlier.
    """
    if not (isinstance(previous, TargetScaler) and previous.distributions and scaler.distributions):
        return False
    pairs = zip(previous.distributions.columns, scaler.distributions.columns, strict=True)
    entries = [
        f"{value:.15g}" + (f" (target {column})" if scaler.n_outputs > 1 else "")
        for column, (old, new) in enumerate(pairs)
        for value in new.list_new_outliers(old)
    ]
    if entries:
        warnings.warn(
            f"Treated {format_count(len(entries), 'target value')} of earlier batches as missing, "
            f"far outside the range of the others: {'; '.join(entries[:MAX_NAMED_ROWS])}.",
            stacklevel=2,
        )
    return bool(entries)


def _measure_precision(
    group: list[Outlier], document_counts: np.ndarray, n_documents: int
) -> float:
    """Return the mean, over ``group``, of the best precision of a significant word."""
    documents = list({each.word_ids.tobytes(): each.word_ids for each in group}.values())
    word_ids, hits = np.unique(np.concatenate(documents), return_counts=True)
    if len(word_ids) == 0:
        return 0.0
    totals, base_rate = np.maximum(document_counts[word_ids], hits), len(documents) / n_documents
    rates = np.minimum(hits / totals, 1 - 1e-12)
    # Chernoff's bound on the log of the binomial tail, with a Bonferroni correction.
    evidence = totals * (
        rates * np.log(rates / base_rate) + (1 - rates) * np.log((1 - rates) / (1 - base_rate))
    )
    threshold = np.log(np.count_nonzero(document_counts) / MAX_FALSE_POSITIVE_RATE)
    is_significant = (rates > base_rate) & (evidence > threshold)
    precisions = is_significant * (hits - 1) / totals  # without the row that is being predicted
    best = [precisions[np.searchsorted(word_ids, each)].max(initial=0) for each in documents]
    return float((np.mean(best) - base_rate) / (1 - base_rate))
