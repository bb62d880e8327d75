"""The core's Algorithm 1 against the reference and against a numerical optimizer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import softmax
from support import reference
from support.core_cases import (
    EDGE_LENGTHS,
    EDGE_TOPIC_COUNTS,
    HEADS,
    STEP_RULES,
    CoreCase,
    iter_instruction_sets,
)


@pytest.mark.parametrize("n_topics", EDGE_TOPIC_COUNTS)
@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("rule", STEP_RULES)
def test_proportions_and_outputs_match_the_reference(rule, head, n_topics):
    for instruction_set in iter_instruction_sets():
        case = CoreCase(rule, head, n_topics, EDGE_LENGTHS, n_layers=5)
        model, is_nonempty = case.to_reference(), case.counts.any(axis=1)
        expected = [
            reference.infer_proportions(model, counts)[0] for counts in case.counts[is_nonempty]
        ]
        assert_allclose(
            case.infer_proportions()[is_nonempty], expected, rtol=1e-4, err_msg=instruction_set
        )
        outputs = case.weights.native.compute_outputs(case.corpus, 1)[is_nonempty]
        assert_allclose(outputs, [reference.compute_outputs(model, t) for t in expected], atol=1e-5)


@pytest.mark.parametrize("log_counts", [False, True])
@pytest.mark.parametrize("power", [0.7, 1, 1.5, 1.6, 2])
def test_every_power_and_count_scale_matches_the_reference(power, log_counts):
    for instruction_set in iter_instruction_sets():
        case = CoreCase("power", "softmax", 17, (1, 15, 300), 6, power, log_counts)
        expected = [
            reference.infer_proportions(case.to_reference(), counts)[0] for counts in case.counts
        ]
        assert_allclose(case.infer_proportions(), expected, rtol=1e-4, err_msg=instruction_set)


def test_an_empty_document_gets_the_stored_means():
    case = CoreCase("power", "gaussian", 3, (0,))
    case.weights.mean_proportions[:] = [0.5, 0.3, 0.2]
    case.weights.mean_outputs[:] = [7, 8, 9]
    assert case.infer_proportions().tolist() == [[0.5, 0.3, 0.2]]
    assert case.weights.native.compute_outputs(case.corpus, 1).tolist() == [[7, 8, 9]]


@pytest.mark.parametrize("scale", [1, 1000, 30_000])
@pytest.mark.parametrize("prior", [0, 0.001, 1])
@pytest.mark.parametrize("rule", ["line_search_kl", "line_search_l1"])
def test_line_search_never_increases_the_objective(rule, prior, scale):
    for instruction_set in iter_instruction_sets():
        history = []
        for n_layers in range(25):
            case = CoreCase(rule, "softmax", 17, (1, 2, 15, 100), max(n_layers, 1))
            case.weights.prior[:17] = prior
            case.counts *= scale
            model = case.to_reference()
            thetas = case.infer_proportions() if n_layers else np.full((4, 17), 1 / 17)
            pairs = zip(model.weight_counts(case.counts), thetas, strict=True)
            history.append(
                [reference.compute_objective(model.phi, model.a, *pair) for pair in pairs]
            )
        assert (np.diff(history, axis=0) <= 1e-7 * np.abs(history[0])).all(), instruction_set
        assert np.less(history[-1], history[0]).all(), instruction_set


def compute_map_estimate(model, x):
    def compute_objective(logits):
        theta = softmax(logits)
        negative_gradient = model.phi.T @ (x / (model.phi @ theta)) + model.a / theta
        return reference.compute_objective(model.phi, model.a, x, theta), theta * (
            theta @ negative_gradient - negative_gradient
        )

    return softmax(minimize(compute_objective, np.zeros(len(model.a)), jac=True, tol=1e-9).x)


@pytest.mark.parametrize("rule", STEP_RULES)
def test_many_layers_reach_the_map_estimate(rule):
    for instruction_set in iter_instruction_sets():
        case = CoreCase(rule, "softmax", 17, (1, 15, 300), n_layers=1000)
        model = case.to_reference()
        expected = [compute_map_estimate(model, x) for x in model.weight_counts(case.counts)]
        assert_allclose(case.infer_proportions(), expected, atol=1e-4, err_msg=instruction_set)


@pytest.mark.parametrize("scale", [1e-30, 3e11])
@pytest.mark.parametrize("rule", STEP_RULES)
def test_extreme_counts_and_sparse_topics_give_proportions(rule, scale):
    for instruction_set in iter_instruction_sets():
        case = CoreCase(rule, "softmax", 17, (1, 15, 5000), n_layers=30)
        case.counts = np.ceil(case.counts) * scale
        case.weights.prior[:] = 0
        case.weights.topic_word[case.weights.topic_word < 2] = 0
        proportions = case.infer_proportions()
        assert (proportions > 0).all(), instruction_set
        assert_allclose(proportions.sum(axis=1), 1)
