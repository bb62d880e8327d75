"""The default supervised fit: split the rows, initialize topics, backpropagate and calibrate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from pybplda._data.duplicates import find_representatives
from pybplda._data.splitting import assign_folds
from pybplda._model.weights import ModelWeights
from pybplda._training.backprop import (
    PLANNED_EPOCHS,
    BackpropTrainer,
    ValidationSet,
    choose_batch_size,
    compute_schedule_scale,
)
from pybplda._training.checkpoint import ReplayLog
from pybplda._training.context import TrainingContext
from pybplda._training.holdout import split_holdout
from pybplda._training.hyperparameters import Hyperparameters
from pybplda._training.initialization import initialize_topics
from pybplda._training.targets import ClassTargets, Targets

MAX_VALIDATION_ROWS = 5000
N_FOLDS = 4  # of the cross-validation that replaces a holdout set on small data
SMALL_FOLD_GROUPS = (
    100  # with fewer distinct rows the score is so noisy that one fold fewer suffices
)
CROSS_VALIDATION_GROUP_RANGE = (12, 2000)  # outside it, cross-validation is skipped


def train_supervised(
    context: TrainingContext,
    params: Hyperparameters,
    targets: Targets,
    rows: np.ndarray,
    validation: ValidationSet | None,
) -> ModelWeights:
    """Train on the resident ``rows``, which all have words, and on the shards.

    Without the user's ``validation`` set, rows are held out for early stopping and then trained on.
    """
    train_rows = targets.filter_labeled(rows)
    holdout_rows = train_rows[:0]
    n_sharded = context.shards.statistics.n_labeled
    if validation is None and params.validation_fraction > 0 and len(train_rows):
        n_validation = params.validation_fraction * (len(train_rows) + n_sharded)
        train_rows, holdout_rows, validation_rows = split_holdout(
            context, train_rows, targets, n_validation, MAX_VALIDATION_ROWS
        )
        if len(validation_rows):
            validation = ValidationSet(
                context.corpus.select_rows(validation_rows), targets.select_rows(validation_rows)
            )

    n_rows = context.count_documents(rows)
    context.add_expected_documents(
        compute_schedule_scale(n_rows) * n_rows + PLANNED_EPOCHS * (len(train_rows) + n_sharded)
    )
    trainer = _create_trainer(context, params, targets, rows, holdout_rows)
    scale, context.validation_score = trainer.train_until_converged(validation)
    if validation is not None:
        context.baseline_score = _score_baseline(targets, train_rows, validation.targets)
        compute_outputs = partial(trainer.compute_outputs, validation.corpus)
        _record_recalls(context, validation.targets, compute_outputs)
    elif params.validation_fraction > 0 and context.shards.statistics.n_rows == 0:
        scale = _run_cross_validation(context, params, targets, rows)
    if len(holdout_rows):
        trainer.train_on_holdout_rows(holdout_rows, train_rows)
        scale *= targets.calibration_shrinkage
    weights = trainer.averager.weights
    weights.coef[:] *= scale
    return weights


def _create_trainer(
    context: TrainingContext,
    params: Hyperparameters,
    targets: Targets,
    rows: np.ndarray,
    holdout_rows: np.ndarray,
) -> BackpropTrainer:
    """Initialize the topics on all ``rows``, without the labels of ``holdout_rows``."""
    visible = targets.mask_labels(holdout_rows)
    n_rows = context.count_documents(rows)
    batch_size = choose_batch_size(context, params, n_rows)
    weights, column_sums = initialize_topics(
        context, params, visible, rows, batch_size, n_epochs=compute_schedule_scale(n_rows)
    )
    train_rows = visible.filter_labeled(rows)
    return BackpropTrainer(context, params, weights, column_sums, targets, train_rows)


def _run_cross_validation(
    context: TrainingContext, params: Hyperparameters, targets: Targets, rows: np.ndarray
) -> float:
    """Set the context's scores, for too few rows to hold out. Return the calibration scale."""
    labeled_rows = targets.filter_labeled(rows)
    rule = context.create_duplicate_rule(log_counts=True)
    groups = rule.group_rows(context.corpus.select_rows(labeled_rows), context.n_threads)
    representatives = find_representatives(groups)
    n_folds = N_FOLDS - (len(representatives) < SMALL_FOLD_GROUPS)
    folds = assign_folds(groups, targets.assign_strata(labeled_rows), n_folds, context.generator)
    min_groups, max_groups = CROSS_VALIDATION_GROUP_RANGE
    if not min_groups <= np.count_nonzero(folds[representatives] >= 0) <= max_groups:
        return 1.0
    fold_context = replace(context, replay_log=ReplayLog(), losses=[], validation_losses=[])
    fold_rows, fold_outputs = [labeled_rows[folds == fold] for fold in range(n_folds)], []
    for holdout_rows in fold_rows:
        trainer = _create_trainer(fold_context, params, targets, rows, holdout_rows)
        trainer.train_until_converged(None)
        fold_outputs.append(trainer.compute_outputs(context.corpus.select_rows(holdout_rows)))
    outputs, fold_targets = np.vstack(fold_outputs), targets.select_rows(np.concatenate(fold_rows))
    context.validation_score = fold_targets.score_outputs(outputs)
    context.baseline_score = _score_baseline(targets, labeled_rows, fold_targets)
    _record_recalls(context, fold_targets, lambda: outputs)
    return fold_targets.calibrate_outputs(outputs)[0]


def _record_recalls(
    context: TrainingContext, holdout: Targets, compute_outputs: Callable[[], np.ndarray]
) -> None:
    """Set the context's scores for each class, if ``holdout`` has one class per row."""
    if isinstance(holdout, ClassTargets):
        # A replay has no weights to score yet. Its log is JSON, which has no NaN.
        entry = context.replay_log.compute_or_replay(
            lambda: np.nan_to_num(holdout.score_classes(compute_outputs())).ravel().tolist()
        )
        recalls, supports = np.reshape(entry, (2, -1))
        context.validation_recalls = np.where(supports > 0, recalls, np.nan)
        context.validation_supports = supports.astype(np.int64)


def _score_baseline(targets: Targets, train_rows: np.ndarray, holdout: Targets) -> float:
    """Return the score on ``holdout`` of the constant prediction that fits ``train_rows``."""
    outputs = targets.select_rows(train_rows).compute_baseline_outputs()
    return holdout.score_outputs(np.broadcast_to(outputs, (len(holdout.values), holdout.n_outputs)))
