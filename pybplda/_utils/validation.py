"""Parameter checks and size limits. Each error names the parameter, the rule and the value."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
lazy from sklearn.exceptions import NotFittedError

MAX_TOPICS = 10_000
MAX_LAYERS = 10_000
MAX_WEIGHTS = 2**30  # words times topics
MAX_COEFFICIENTS = 2**26  # outputs times topics


def check_integer(name: str, value: Any, minimum: int, maximum: int = 2**31 - 1) -> int:
    """Return ``value`` as an int, or raise if it is not an integer in the closed range."""
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_integer and minimum <= int(value) <= maximum):
        raise ValueError(f"{name} must be an integer from {minimum} to {maximum:,}, not {value!r}.")
    return int(value)


def check_number(name: str, value: Any, minimum: float, maximum: float) -> float:
    """Return ``value`` as a float, or raise if it is not a real number in the closed range."""
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_real and minimum <= float(value) <= maximum):
        raise ValueError(f"{name} must be a number from {minimum:g} to {maximum:g}, not {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, choices: Collection[Any]) -> Any:
    """Return ``value`` if it is in ``choices``. Non-strings are compared by identity."""
    if isinstance(value, np.bool_):
        value = bool(value)
    if not any(
        value is choice or (isinstance(value, str) and value == choice) for choice in choices
    ):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def check_random_state(random_state: Any) -> Any:
    """Return a RandomState or, for None, the ``np.random`` module with its global state."""
    if random_state is None or random_state is np.random:
        return np.random
    if isinstance(random_state, np.random.RandomState):
        return random_state
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return np.random.RandomState(int(random_state))
    raise ValueError(
        "random_state must be None, a RandomState or an integer from 0 to 2**32 - 1, not "
        f"{random_state!r}."
    )


def draw_seed(random_state: Any) -> int:
    """Draw a 31-bit seed from ``random_state``."""
    return int(check_random_state(random_state).randint(2**31))


def check_model_size(n_words: int, n_topics: int) -> None:
    """Raise if the padded topic-word matrix would exceed MAX_WEIGHTS entries."""
    if n_words * max(n_topics, 16) > MAX_WEIGHTS:
        raise ValueError(
            f"{n_words:,} words by {n_topics:,} topics is above the limit of {MAX_WEIGHTS:,} "
            "weights (fewer than 16 topics count as 16). Lower max_features or n_components."
        )


def make_not_fitted_error(estimator: object) -> Exception:
    """Return scikit-learn's NotFittedError for ``estimator``."""
    name = type(estimator).__name__
    return NotFittedError(f"This {name} instance is not fitted yet. Call 'fit' first.")
