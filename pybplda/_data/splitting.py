"""Stratified holdout sets and folds that keep each group of near-duplicates on one side.

``strata`` holds a small non-negative integer per row, and ``groups`` the first row of each row's
group. A group is in the stratum of its first row.
"""

import numpy as np

from pybplda._data.duplicates import find_representatives

MIN_HOLDOUT_GROUPS = 40  # a score on fewer distinct documents is too noisy for early stopping
# A group of more than this times the mean size would dominate the score, so it is never held out.
MAX_RELATIVE_GROUP_SIZE = 16


def select_holdout(order: np.ndarray, strata: np.ndarray, quotas: np.ndarray) -> np.ndarray:
    """Return a mask of the first ``quotas[s]`` rows of each stratum s in the permutation ``order``.

    ``quotas`` has an entry for each stratum.
    """
    sizes = np.bincount(strata, minlength=len(quotas))
    narrow = strata.astype(np.min_scalar_type(len(sizes)))  # NumPy radix-sorts narrow integers
    grouped = order[np.argsort(narrow[order], kind="stable")]
    ranks = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    is_holdout = np.zeros(len(order), bool)
    is_holdout[grouped] = ranks < np.repeat(quotas, sizes)
    return is_holdout


def sample_validation_groups(
    groups: np.ndarray,
    strata: np.ndarray,
    fraction: float,
    max_rows: int,
    generator: np.random.Generator,
) -> np.ndarray:
    """Return a mask of ``fraction`` of each stratum's groups, or of none if that is too few.

    Quotas are rounded down, so a rare class keeps all its rows for training. The mask has about
    ``max_rows`` rows at most.
    """
    candidates = find_representatives(groups)
    sizes = np.bincount(groups)[candidates]
    candidates = candidates[sizes <= MAX_RELATIVE_GROUP_SIZE * sizes.mean()]
    fraction = min(fraction, max(max_rows / len(groups), 2 * MIN_HOLDOUT_GROUPS / len(candidates)))
    quotas = np.floor(np.bincount(strata[candidates]) * fraction + 1e-9)
    is_selected = np.zeros(len(groups), bool)
    if quotas.sum() >= MIN_HOLDOUT_GROUPS:
        order = generator.permutation(len(candidates))
        is_selected[candidates] = select_holdout(order, strata[candidates], quotas)
    return is_selected[groups]


def assign_folds(
    groups: np.ndarray, strata: np.ndarray, n_folds: int, generator: np.random.Generator
) -> np.ndarray:
    """Return each row's fold, assigned round-robin. A stratum with one group gets the fold -1."""
    candidates = find_representatives(groups)
    candidates = candidates[np.bincount(strata[candidates])[strata[candidates]] > 1]
    shuffled = generator.permutation(candidates)
    folds = np.full(len(groups), -1)
    folds[shuffled[np.argsort(strata[shuffled], kind="stable")]] = (
        np.arange(len(shuffled)) % n_folds
    )
    return folds[groups]
