"""What a model records about its training, beside the weights."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

N_BINS = 9  # the strata of each numeric target


@dataclass(frozen=True, eq=False)
class TrainingHistory:
    """The losses and scores of the latest ``fit`` or ``partial_fit``."""

    losses: np.ndarray
    validation_losses: np.ndarray
    n_epochs: int
    validation_score: float | None = None
    baseline_score: float | None = None  # of a constant prediction, or of a single topic
    # For one class per row: each class's recall, or NaN, and its number of validation rows.
    validation_recalls: np.ndarray | None = None
    validation_supports: np.ndarray | None = None


@dataclass(frozen=True)
class FileOptions:
    """The reading options of ``pybplda train``, which later commands use as defaults."""

    text: str | list[str] | None = None  # a list only for several columns
    target: list[str] | None = None
    label_separator: str | None = None
    first_id: int | None = None  # as given on the command line
    svmlight_first_id: int | None = None  # as detected in the training files
    header: bool = True
    skip_rows: int | None = None  # only without a header; otherwise it is detected in each file

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, with ``header`` and ``skip_rows`` only for a headerless table."""
        options = asdict(self)
        if self.header:
            del options["header"], options["skip_rows"]
        return options


@dataclass
class IncrementalState:
    """The running totals from which ``partial_fit`` continues.

    `update_model` changes a shallow copy, and replaces lists instead of mutating them.
    """

    seed: int
    n_calls: int = 0
    n_documents: float = 0.0
    word_count: float = 0.0  # the sum of all counts, after the model's log transform if any
    n_visits: float = 0.0  # documents, counted once per epoch
    n_labeled: float = 0.0
    supervised_sample_count: float = 0.0  # rows in backpropagation, counted once per epoch
    mean_sample_weight: float = 0.0  # of the labeled rows
    # For each numeric target, the fraction of the labeled weight in which it was not missing.
    target_weights: list[float] = field(default_factory=list)
    is_published: bool = False  # whether the preset is "published"
    dropped_words: list[str] | None = None  # as too frequent; None if the columns were given
    checked_column_count: int = 0  # leading columns that passed the check for frequent words
    seed_word_ids: list[list[int]] = field(default_factory=list)  # for each seeded topic
    label_counts: list[float] = field(default_factory=list)  # per class, or per bin of a number
    # Exponential moving averages over a short and a long horizon.
    recent_label_fractions: list[list[float]] = field(default_factory=list)
    recent_target_means: list[float] = field(default_factory=list)  # standardized
    repeat_decay: float = 1.0  # the step scale of the latest batch, below one if its rows repeat
    n_uncounted: float = 0.0  # labeled rows that `StratumCounts` lacks, such as those of a fit
    n_steps: int = 0  # of the published optimizer
    squared_gradients: list[float] = field(default_factory=list)  # its sum for each topic

    @property
    def mean_length(self) -> float:
        return self.word_count / max(self.n_documents, 1)

    @property
    def all_seed_word_ids(self) -> list[int]:
        return [word_id for word_ids in self.seed_word_ids for word_id in word_ids]


class SparseRows(NamedTuple):
    """A CSR matrix, as plain arrays so that loading a model does not import SciPy."""

    offsets: np.ndarray  # int32
    columns: np.ndarray  # int32, ascending in each row
    values: np.ndarray  # float32

    def validate_arrays(self, n_rows: int, n_columns: int) -> None:
        """Raise ValueError unless this is a nonnegative matrix of the given shape."""
        offsets, columns, values = self
        if not (
            [array.dtype.name for array in self] == ["int32", "int32", "float32"]
            and offsets.shape == (n_rows + 1,)
            and columns.shape == values.shape == (offsets[-1],)
            and offsets[0] == 0
            and (offsets[:-1] <= offsets[1:]).all()
            and ((columns >= 0) & (columns < n_columns) & (values >= 0) & (values < np.inf)).all()
        ):
            raise ValueError(f"its replay counts are not a {n_rows} by {n_columns} sparse matrix")


@dataclass(frozen=True, eq=False)
class StratumCounts:
    """Weighted sums over the rows of ``partial_fit``, for each class, label or target bin."""

    words: SparseRows  # strata by words, sums of log(1 + count)
    labels: SparseRows  # strata by labels; empty unless the targets are label sets
    sizes: np.ndarray  # rows
    lengths: np.ndarray  # the distinct words of each row, summed
    means: np.ndarray  # of a bin's target, on its original scale; zero for classes and labels
    estimated_sizes: np.ndarray  # the part of `sizes` whose words were drawn from the topics


@dataclass(frozen=True, eq=False)
class ReplayState:
    """What supervised ``partial_fit`` needs for sorted and repeated rows. It holds no document."""

    counts: StratumCounts
    row_sketch: np.ndarray  # uint32: short hashes of a sample of the rows, with repeat counts

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return all arrays, keyed by field name. A matrix's are named like ``words.offsets``."""
        arrays: dict[str, Any] = {"row_sketch": self.row_sketch} | vars(self.counts)
        for name in ("words", "labels"):
            arrays |= {f"{name}.{part}": x for part, x in arrays.pop(name)._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: dict[str, np.ndarray], head: str, n_words: int, n_outputs: int
    ) -> Self:
        """Invert `to_arrays`, and check the result against the model's shape."""
        words, labels = (
            SparseRows(*(arrays[f"{name}.{part}"] for part in SparseRows._fields))
            for name in ("words", "labels")
        )
        n_strata, sketch = count_strata(head, n_outputs), arrays["row_sketch"]
        words.validate_arrays(n_strata, n_words)
        labels.validate_arrays(n_strata, n_outputs)
        totals = {name: arrays[name] for name in ("means", "sizes", "lengths", "estimated_sizes")}
        vectors = list(totals.values())
        if any(array.shape != (n_strata,) or array.dtype != np.float64 for array in vectors):
            raise ValueError(f"its replay totals are not {n_strata} float64 values")
        if not np.isfinite(np.stack(vectors)).all() or np.min(vectors[1:]) < 0:
            raise ValueError("a replay total is negative or not finite")
        if sketch.dtype != np.uint32 or sketch.ndim != 1 or (sketch[:-1] > sketch[1:]).any():
            raise ValueError("its row sketch is not a sorted uint32 vector")
        return cls(StratumCounts(words, labels, **totals), sketch)


def count_strata(head: str, n_outputs: int) -> int:
    """Return the number of classes, of labels plus one for the empty set, or of target bins."""
    return {"softmax": n_outputs, "sigmoid": n_outputs + 1, "gaussian": n_outputs * N_BINS}[head]
