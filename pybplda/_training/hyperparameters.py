"""The presets, and the resolution of a `TrainingConfig` to validated hyperparameters."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pybplda._model.weights import STEP_RULES, InferenceConfig
from pybplda._training.config import TrainingConfig
from pybplda._utils.arrays import pad_size
from pybplda._utils.validation import (
    MAX_COEFFICIENTS,
    MAX_LAYERS,
    MAX_TOPICS,
    check_choice,
    check_integer,
    check_model_size,
    check_number,
)

# The upper limit of each numeric parameter.
INTEGER_LIMITS = {"n_layers": MAX_LAYERS, "max_iter": 10**6, "batch_size": 10**7}
NUMBER_LIMITS = {"step_size": 1e6, "learning_rate": 1e9, "gamma": 1e6, "beta": 1e6}
# The step size of each rule, if step_rule is given without step_size.
DEFAULT_STEP_SIZES = {"power": 1.5, "constant": 0.01, "line_search_kl": 1.0, "line_search_l1": 1.0}


@dataclass(frozen=True)
class Hyperparameters:
    """Validated settings of one fit. The algorithm derives each None from the data."""

    step_rule: str
    n_layers: int
    step_size: float
    learning_rate: float
    max_iter: int
    gamma: float = 1.0
    alpha: float | tuple[float, ...] | None = None
    beta: float | None = None
    batch_size: int | None = None
    validation_fraction: float = 0.0  # zero disables the internal split
    n_topics: int = 0
    seed_word_ids: list[list[int]] = field(default_factory=list)  # for each seeded topic

    @property
    def all_seed_word_ids(self) -> list[int]:
        return [word_id for word_ids in self.seed_word_ids for word_id in word_ids]

    def make_inference_config(self, head: str, log_counts: bool = False) -> InferenceConfig:
        return InferenceConfig(
            self.step_rule, self.n_layers, self.step_size, log_counts, head, self.gamma
        )


SUPERVISED_PRESET = Hyperparameters(
    "power", n_layers=2, step_size=1.5, learning_rate=0.7, max_iter=50
)
UNSUPERVISED_PRESET = Hyperparameters(
    "power", n_layers=10, step_size=1.5, learning_rate=1.0, max_iter=100
)
PUBLISHED_PRESET = Hyperparameters(
    "line_search_kl",
    n_layers=10,
    step_size=1.0,
    learning_rate=0.01,
    max_iter=0,  # derived from the size of the corpus
    alpha=1.001,
    beta=1.0001,
    batch_size=100,
)


def resolve_hyperparameters(
    config: TrainingConfig, n_topics: int, seed_word_ids: list[list[int]], n_outputs: int = 0
) -> Hyperparameters:
    """Return the preset of ``config``, overridden by each parameter that is not None."""
    if n_outputs * n_topics > MAX_COEFFICIENTS:
        raise ValueError(
            f"{n_outputs:,} outputs by {n_topics:,} topics is above the limit of "
            f"{MAX_COEFFICIENTS:,} coefficients. Lower n_components."
        )
    check_choice("preset", config.preset, ("default", "published"))
    is_supervised = config.model_type.is_supervised
    preset = SUPERVISED_PRESET if is_supervised else UNSUPERVISED_PRESET
    resolved = replace(
        PUBLISHED_PRESET if config.is_published else preset,
        n_topics=n_topics,
        seed_word_ids=seed_word_ids,
        **_check_overrides(config, n_topics),
    )
    if is_supervised or config.is_published:
        resolved = _adjust_for_sparse_prior(resolved, config)
    if is_supervised and config.beta is not None and not config.is_published:
        raise ValueError(f"beta={config.beta!r} applies only to preset='published'.")
    return resolved


def resolve_topic_count(n_components: Any, default: int, n_words: int, n_seeded: int) -> int:
    """Validate ``n_components``. "auto" is ``default``, raised to leave some unseeded topics."""
    if isinstance(n_components, str):
        check_choice("n_components, if not an integer,", n_components, ("auto",))
        n_components = max(default, n_seeded + default // 2)
    n_topics = check_integer("n_components", n_components, 1, MAX_TOPICS)
    if n_seeded > n_topics:
        raise ValueError(f"seed_words pins {n_seeded} topics, but n_components is {n_topics}.")
    check_model_size(n_words, n_topics)
    return n_topics


def choose_supervised_topic_count(n_groups: int, n_documents: int, n_words: int) -> int:
    """Return a topic per group and some spare ones, padded to SIMD width; fewer for few rows.

    Groups that share topics are separated much less accurately, so only cost sets the upper limit.
    """
    cost_limit = int(np.clip(2**27 // max(n_words, 32 * n_groups), 256, 2048))
    preferred = min(pad_size(n_groups + min(n_groups, 24) + 4), cost_limit)
    return min(preferred, max(n_groups + 2, n_documents // 10), n_groups + 3 + n_documents // 100)


def choose_unsupervised_topic_count(config: TrainingConfig, n_documents: int) -> int:
    """Return the length of a per-topic ``alpha``, or the cube root of the corpus size up to 50."""
    if np.ndim(config.alpha) == 1:
        return len(config.alpha)
    return int(np.clip(round(n_documents ** (1 / 3)), 2, 50))


def _check_overrides(config: TrainingConfig, n_topics: int) -> dict[str, Any]:
    """Return the validated fields of `Hyperparameters` that ``config`` sets."""
    overrides: dict[str, Any] = {}
    if config.step_rule is not None:
        rule = check_choice("step_rule", config.step_rule, STEP_RULES)
        overrides = {"step_rule": rule, "step_size": DEFAULT_STEP_SIZES[rule]}
    for name, integer_limit in INTEGER_LIMITS.items():
        if (value := getattr(config, name)) is not None:
            overrides[name] = check_integer(name, value, 1, integer_limit)
    for name, limit in NUMBER_LIMITS.items():
        if (value := getattr(config, name)) is not None:
            overrides[name] = check_number(name, value, 1e-30, limit)
    if config.alpha is not None:
        overrides["alpha"] = _check_alpha(config.alpha, n_topics)
    if config.is_published:
        if config.seed_words is not None and len(config.seed_words) > 0:
            raise ValueError("seed_words is not part of preset='published'.")
    elif check_choice("early_stopping", config.early_stopping, (True, False)):
        fraction = check_number("validation_fraction", config.validation_fraction, 0, 0.5)
        overrides["validation_fraction"] = fraction
    return overrides


def _check_alpha(alpha: Any, n_topics: int) -> float | tuple[float, ...]:
    if np.ndim(alpha) == 0:
        return check_number("alpha", alpha, 1e-30, 1e6)
    if np.shape(alpha) != (n_topics,):
        raise ValueError(f"alpha has shape {np.shape(alpha)}, but there are {n_topics} topics.")
    return tuple(check_number("alpha", value, 1e-30, 1e6) for value in alpha)


def _adjust_for_sparse_prior(resolved: Hyperparameters, config: TrainingConfig) -> Hyperparameters:
    """With alpha below one the MAP objective is not convex, and needs small constant steps."""
    if resolved.alpha is None or np.min(resolved.alpha) >= 1 or resolved.step_rule == "constant":
        return resolved
    if config.step_rule is not None:
        raise ValueError(f"alpha below 1 needs step_rule='constant', not {resolved.step_rule!r}.")
    step_size = config.step_size or DEFAULT_STEP_SIZES["constant"]
    return replace(resolved, step_rule="constant", step_size=step_size)
