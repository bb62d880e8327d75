"""The parameters and resource limits of word vector training."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar

from pybplda._utils.validation import check_choice, check_integer, check_number

MAX_COMPONENTS = 4096
MAX_WINDOW = 1000  # words on each side
MAX_EPOCHS = 10**6


class Algorithm(StrEnum):
    """A training algorithm. Each value is the name of its estimator."""

    SKIP_GRAM = "SkipGram"
    GLOVE = "GloVe"


_COMMON = (
    "n_components",
    "window",
    "min_count",
    "max_features",
    "mask_identifiers",
    "learning_rate",
    "max_iter",
    "random_state",
)

# The constructor parameters that a model records.
PARAMETER_NAMES = {
    Algorithm.SKIP_GRAM: (*_COMMON, "n_negatives", "subsample"),
    Algorithm.GLOVE: (*_COMMON, "max_count", "power"),
}


@dataclass(frozen=True, kw_only=True)
class WorkSizes:
    """The sizes of the units of work. All but ``batch_characters`` can change the vectors."""

    batch_characters: int = 2**25  # of in-memory texts, tokenized in one call
    min_block_pairs: int = 8192  # a smaller block spends most of its time on cache misses
    min_rounds: int = 128  # skip-gram; each round partitions the contexts again
    min_partition_words: int = 64  # GloVe
    segment_tokens: int = 2**25  # GloVe; indexed at once, and fewer if window exceeds 16
    group_pairs: int = 2**22  # GloVe; word-context pairs per counting task


@dataclass(frozen=True, kw_only=True, eq=False)
class EmbeddingConfig:
    """The parameters that both algorithms have, as the estimators' docstrings define them."""

    algorithm: ClassVar[Algorithm]
    auto_epoch_range: ClassVar[tuple[int, int]]  # the bounds of max_iter="auto"

    n_components: int = 100
    window: int
    min_count: int | str = "auto"
    max_features: int = 1_000_000
    mask_identifiers: bool = True
    learning_rate: float
    max_iter: int | str = "auto"
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False
    sizes: WorkSizes = WorkSizes()

    def check_parameters(self) -> None:
        """Raise ValueError for the first invalid parameter."""
        check_integer("n_components", self.n_components, 1, MAX_COMPONENTS)
        check_integer("window", self.window, 1, MAX_WINDOW)
        check_number("learning_rate", self.learning_rate, 1e-30, 1e9)
        _check_integer_or_auto("max_iter", self.max_iter, MAX_EPOCHS)
        _check_integer_or_auto("min_count", self.min_count, 2**31 - 1)
        check_integer("max_features", self.max_features, 1)
        check_choice("mask_identifiers", self.mask_identifiers, (True, False))

    def get_parameters(self) -> dict[str, Any]:
        """Return the parameters that the model records."""
        parameters = {name: getattr(self, name) for name in PARAMETER_NAMES[self.algorithm]}
        if self.mask_identifiers:  # a version 2 addition, omitted at its default
            del parameters["mask_identifiers"]
        return parameters


@dataclass(frozen=True, kw_only=True, eq=False)
class SkipGramConfig(EmbeddingConfig):
    """The parameters of `SkipGram`."""

    algorithm = Algorithm.SKIP_GRAM
    auto_epoch_range = (5, 50)

    window: int = 5
    learning_rate: float = 0.025
    n_negatives: int = 5
    subsample: float = 1e-3

    def check_parameters(self) -> None:
        super().check_parameters()
        check_integer("n_negatives", self.n_negatives, 1, 1000)
        if check_number("subsample", self.subsample, 0, 1) != 0:
            check_number("subsample, if not 0,", self.subsample, 1e-8, 1)


@dataclass(frozen=True, kw_only=True, eq=False)
class GloVeConfig(EmbeddingConfig):
    """The parameters of `GloVe`."""

    algorithm = Algorithm.GLOVE
    auto_epoch_range = (15, 100)

    window: int = 10
    learning_rate: float = 0.1
    max_count: float = 10
    power: float = 0.75

    def check_parameters(self) -> None:
        super().check_parameters()
        check_number("max_count", self.max_count, 1e-3, 1e12)
        check_number("power", self.power, 0, 10)


def _check_integer_or_auto(name: str, value: Any, maximum: int) -> None:
    if isinstance(value, str):
        check_choice(f"{name}, if not an integer,", value, ("auto",))
    else:
        check_integer(name, value, 1, maximum)
