"""A model's weights and inference settings, in the layout that the core reads."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from pybplda import _core
from pybplda._utils.arrays import ALIGNMENT, copy_aligned, create_aligned_zeros, pad_size

STEP_RULES = ("power", "constant", "line_search_kl", "line_search_l1")


@dataclass(frozen=True)
class InferenceConfig:
    """How a document's topic proportions and outputs are computed; see docs/algorithm.md."""

    step_rule: str
    n_layers: int
    step_size: float
    log_counts: bool = False
    head: str = "none"
    gamma: float = 1.0


@dataclass(frozen=True, eq=False)
class ModelWeights:
    """Arrays over topics are float32 and zero-padded; the means and output scaling are float64.

    The core holds views of the arrays, and training updates them in place. Nothing writes to the
    weights of a `TopicModel`.
    """

    inference: InferenceConfig
    topic_word: np.ndarray  # words by topics
    column_scale: np.ndarray  # makes each column of topic_word sum to one
    word_weights: np.ndarray
    prior: np.ndarray
    coef: np.ndarray  # outputs by topics
    mean_proportions: np.ndarray
    mean_outputs: np.ndarray
    output_offsets: np.ndarray
    output_scales: np.ndarray
    word_history: np.ndarray | None = None  # per-word state of partial_fit; unused in prediction
    output_bounds: np.ndarray | None = None  # outputs by 2: predicted values are clipped to them
    short_prior: np.ndarray | None = None  # has weight 1 / n in the prior of a document of n terms

    @classmethod
    def create_zeros(
        cls, inference: InferenceConfig, n_words: int, n_topics: int, n_outputs: int
    ) -> Self:
        """Return zero topics and coefficients, with unit word weights and output scales."""
        stride = pad_size(n_topics)
        return cls(
            inference,
            topic_word=create_aligned_zeros(n_words, stride),
            column_scale=create_aligned_zeros(stride),
            word_weights=np.ones(n_words, np.float32),
            prior=create_aligned_zeros(stride),
            coef=create_aligned_zeros(n_outputs, stride),
            mean_proportions=np.full(n_topics, 1 / n_topics),
            mean_outputs=np.zeros(n_outputs),
            output_offsets=np.zeros(n_outputs),
            output_scales=np.ones(n_outputs),
        )

    @classmethod
    def from_arrays(cls, inference: InferenceConfig, arrays: dict[str, np.ndarray]) -> Self:
        """Invert `to_arrays`. ``topic_word`` is copied if it is misaligned."""
        topic_word = arrays["topic_word"]
        if topic_word.ctypes.data % ALIGNMENT and topic_word.dtype == np.float32:
            arrays = arrays | {"topic_word": copy_aligned(topic_word)}
        return cls(inference, **arrays)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that are present, keyed by field name."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {name: array for name, array in arrays.items() if array is not None}

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelWeights.from_arrays, (self.inference, self.to_arrays())

    @property
    def n_words(self) -> int:
        return len(self.topic_word)

    @property
    def n_topics(self) -> int:
        return len(self.mean_proportions)

    @cached_property
    def native(self) -> _core.Model:
        """The core's view of the weights. Creating it validates every type and shape."""
        arguments: dict[str, Any] = self.to_arrays() | vars(self.inference)
        arguments.pop("word_history", None)
        return _core.Model(**arguments)

    @cached_property
    def components(self) -> np.ndarray:
        """Normalized topics by words, read-only. It is cached, so read it only after training."""
        topics = np.ascontiguousarray(self.topic_word[:, : self.n_topics].T, dtype=np.float64)
        topics /= topics.sum(axis=1, keepdims=True)
        topics.flags.writeable = False
        return topics

    def set_column_sums(self, column_sums: np.ndarray) -> None:
        """Set ``column_scale`` from the column sums of ``topic_word``."""
        self.column_scale[: self.n_topics] = 1 / np.maximum(column_sums[: self.n_topics], 1e-30)

    def is_finite(self) -> bool:
        """Check the small arrays: a non-finite entry of ``topic_word`` shows in its scale."""
        arrays = (self.column_scale, self.word_weights, self.coef)
        has_scales = (self.column_scale[: self.n_topics] > 0).all()
        return bool(has_scales and all(np.isfinite(array).all() for array in arrays))
