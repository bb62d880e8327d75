"""The effect of removing each part of the supervised defaults, on validation rows."""

from contextlib import ExitStack
from typing import Any
from unittest import mock

import numpy as np
import pybplda

from corpora import load_corpus, shuffle_indices
from harness import NOT_MEASURED, RunConfig, format_number, print_header, print_row, run_sections
from models import TASKS, TOPIC_COUNTS, create_supervised_model, score_predictions

# A dotted key is a constant under pybplda._training; any other is a parameter of the estimator.
VARIANTS: dict[str, dict[str, Any]] = {
    "the defaults": {},
    "no EM initialization": {"initialization.RETAINED_COUNT": 1e15},
    "no label pseudocounts": {"initialization.LABEL_PSEUDOCOUNT_RATIO": 0},
    "no background for frequent words": {"background.HALF_BACKGROUND_FREQUENCY": 1e3},
    "no smoothing of rare words": {"initialization.SMOOTHING_PSEUDOCOUNT": 0.01},
    "no learned word weights": {"backprop.WEIGHT_LEARNING_RATE": 0},
    "no proximal term": {"backprop.PROXIMAL_WEIGHT": 0},
    "no dropout": {"backprop.DROPOUT": 0},
    "no early stopping or calibration": {"early_stopping": False},
    "five layers": {"n_layers": 5},
    "the published preset": {"preset": "published"},
}


def measure_variants(config: RunConfig) -> None:
    columns = "mean score", "change, points", *(f"{name} NPMI" for name in TOPIC_COUNTS)
    print_header("Ten tasks on validation rows", "variant", *columns)
    mean_scores = []
    for variant, overrides in VARIANTS.items():
        parameters = {key: value for key, value in overrides.items() if "." not in key}
        seeds = range(1 if "preset" in parameters else config.choose_size(3, 1))
        with ExitStack() as stack:
            for key in overrides.keys() - parameters:
                stack.enter_context(mock.patch(f"pybplda._training.{key}", overrides[key]))
            results = [
                [_score_task(config, *task, random_state=seed, **parameters) for task in TASKS]
                for seed in seeds
            ]
        scores, npmis = np.mean(results, axis=0).T
        mean_scores.append(scores.mean())
        change = f"{100 * (mean_scores[-1] - mean_scores[0]):+.1f}"
        npmi_cells = (format_number(npmis[TASKS.index((name, "label"))]) for name in TOPIC_COUNTS)
        print_row(variant, format_number(mean_scores[-1]), change, *npmi_cells)


def _score_task(config: RunConfig, name: str, field: str, **parameters: Any) -> tuple[float, float]:
    """Fit on three quarters of the training rows. Return the score on the rest, and the NPMI."""
    corpus = load_corpus(config, name)
    counts, y = corpus.counts.train, corpus.get_targets(field).train
    validation_rows, train_rows = np.split(shuffle_indices(len(y)), [len(y) // 4])
    model = create_supervised_model(name, field, **parameters).fit(
        counts[train_rows], y[train_rows]
    )
    score = score_predictions(field, y[validation_rows], model.predict(counts[validation_rows]))
    needs_npmi = name in TOPIC_COUNTS and field == "label"
    return score, pybplda.metrics.npmi(model.components_, counts) if needs_npmi else NOT_MEASURED


if __name__ == "__main__":
    run_sections(__doc__, measure_variants)
