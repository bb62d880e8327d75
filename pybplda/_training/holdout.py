"""The split of a fit's rows for early stopping, with no near-duplicate across it."""

from typing import NamedTuple

import numpy as np

from pybplda._data.duplicates import DuplicateFilter
from pybplda._data.splitting import sample_validation_groups
from pybplda._training.context import TrainingContext
from pybplda._training.targets import Targets

# Rows that are grouped, and from which the validation rows are drawn. The other rows, like those in
# shards, are only matched against the validation rows, which is faster.
MAX_GROUPED_ROWS = 50_000
MAX_FRACTION = 0.5  # of those rows are validation rows


class Holdout(NamedTuple):
    """Resident rows. ``validation_rows`` are the ``holdout_rows`` that are scored."""

    train_rows: np.ndarray
    holdout_rows: np.ndarray
    validation_rows: np.ndarray


def split_holdout(
    context: TrainingContext,
    rows: np.ndarray,
    targets: Targets | None,
    n_validation: float,
    max_validation: int,
) -> Holdout:
    """Select about ``n_validation`` of ``rows``, stratified by ``targets``; none if too few.

    Their near-duplicates are held out too or, if they are in a shard, removed from it.
    """
    corpus, n_threads = context.corpus, context.n_threads
    rule = context.create_duplicate_rule(log_counts=targets is not None)
    candidates = context.sample_rows(rows, MAX_GROUPED_ROWS)
    groups = rule.group_rows(corpus.select_rows(candidates), n_threads)
    strata = np.zeros_like(groups) if targets is None else targets.assign_strata(candidates)
    fraction = min(n_validation / len(candidates), MAX_FRACTION)
    is_validation = sample_validation_groups(
        groups, strata, fraction, max_validation, context.generator
    )
    validation_rows = candidates[is_validation]
    if len(validation_rows) == 0 or _is_constant_only_in_sample(
        targets, validation_rows, candidates
    ):
        return Holdout(rows, rows[:0], rows[:0])
    references = corpus.select_rows(validation_rows)
    is_holdout = np.isin(rows, validation_rows)
    if len(candidates) < len(rows):
        is_holdout |= rule.match_rows(corpus.select_rows(rows), references, n_threads)
    context.shards.remove_duplicates(DuplicateFilter.from_corpus(rule, references, n_threads))
    return Holdout(rows[~is_holdout], rows[is_holdout], validation_rows)


def _is_constant_only_in_sample(
    targets: Targets | None, sample_rows: np.ndarray, rows: np.ndarray
) -> bool:
    """Return whether numeric targets vary in ``rows``, but not in ``sample_rows``.

    Such a sample of a mostly zero target favors a constant model, and would stop training at once.
    """
    if targets is None or targets.head != "gaussian":
        return False
    sample_varies, varies = (
        (np.fmax.reduce(values) > np.fmin.reduce(values)).any()
        for values in (targets.values[sample_rows], targets.values[rows])
    )
    return bool(varies and not sample_varies)
