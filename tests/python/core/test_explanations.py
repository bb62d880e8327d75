"""The core's word contributions against the reference."""

import numpy as np
import pytest
from support import reference
from support.core_cases import (
    EDGE_LENGTHS,
    EDGE_TOPIC_COUNTS,
    STEP_RULES,
    CoreCase,
    assert_close,
    iter_instruction_sets,
)

from pybplda import _core


def compute_contributions(case, output, against):
    """Return the contributions of each document's terms."""
    corpus = case.corpus
    term_contributions = _core.explain_documents(
        case.weights.native, corpus, None, output, against, 1
    )[4]
    return np.split(term_contributions, corpus.get_offsets()[1:-1])


@pytest.mark.parametrize("n_topics", EDGE_TOPIC_COUNTS)
@pytest.mark.parametrize("rule", STEP_RULES)
def test_word_contributions_match_the_reference(rule, n_topics):
    def make_case():
        return CoreCase(rule, "softmax", n_topics, EDGE_LENGTHS, log_counts=True)

    case = make_case()
    model = case.to_reference()
    direction = model.gamma * (model.u[2] - model.u[0])
    rows = np.flatnonzero(np.array(EDGE_LENGTHS) > 1)
    expected = [
        reference.compute_word_contributions(model, case.counts[row], direction) for row in rows
    ]
    for instruction_set in iter_instruction_sets():
        actual = compute_contributions(make_case(), 2, 0)
        for row, values in zip(rows, expected, strict=True):
            assert_close(actual[row], values, 5e-3, instruction_set)


def test_contributions_are_the_integral_of_finite_differences_along_the_path():
    case = CoreCase("power", "gaussian", 6, (12,), n_layers=2, log_counts=True)
    model, counts = case.to_reference(), case.counts[0]
    weights, word_ids = model.word_weights, np.flatnonzero(counts)
    weighted_counts = model.weight_counts(counts)

    def compute_score(interpolation_weights):
        model.word_weights = weights * interpolation_weights
        neutral = (np.ones(6), weighted_counts @ (1 - interpolation_weights))
        return model.u[1] @ reference.infer_proportions(model, counts, neutral)[0]

    steps = np.eye(len(counts))[word_ids] * 1e-5
    path = (np.arange(50) + 0.5) / 50
    derivatives = [
        [(compute_score(t + step) - compute_score(t - step)) / 2e-5 for step in steps] for t in path
    ]
    assert_close(compute_contributions(case, 1, -1)[0], np.mean(derivatives, axis=0), 2e-3)


def test_a_word_that_is_equally_likely_in_every_topic_contributes_nothing():
    case = CoreCase("power", "softmax", 5, (20,))
    word_id = np.flatnonzero(case.counts[0])[0]
    case.weights.topic_word[word_id, :5] = 0.05 / case.weights.column_scale[:5]
    (contributions,) = compute_contributions(case, 0, -1)
    assert abs(contributions[0]) < 1e-4 * np.abs(contributions).max()
