"""The gradients that the core applies are those of the loss, by finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from support import reference
from support.core_cases import HEADS, STEP_RULES, CoreCase, assert_close, iter_instruction_sets

# With this epsilon, or its square as the sum of squares, an adaptive step equals the gradient.
LARGE_DIVISOR = 1e9


def compute_finite_differences(function, point):
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        step = np.zeros_like(point)
        step[index] = 1e-6
        gradient[index] = (function(point + step) - function(point - step)) / 2e-6
    return gradient


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("rule", STEP_RULES)
def test_gradients_match_finite_differences(rule, head):
    def make_case():
        return CoreCase(rule, head, 5, (9,), n_layers=4, log_counts=True)

    case = make_case()
    model, counts, target = case.to_reference(), case.counts[0], case.targets[0]
    step_sizes = [layer[2] for layer in reference.infer_proportions(model, counts)[1]]

    def compute_loss(**changes):
        changed = replace(model, **changes)
        theta = reference.infer_proportions(changed, counts, step_sizes=step_sizes)[0]
        return reference.compute_head_loss(changed, theta, target)[0]

    phi_gradient = compute_finite_differences(lambda phi: compute_loss(phi=phi), model.phi)
    u_gradient = compute_finite_differences(lambda u: compute_loss(u=u), model.u)
    weight_gradient = compute_finite_differences(
        lambda log: compute_loss(word_weights=np.exp(log)), np.log(model.word_weights)
    )
    assert (
        min(np.abs(gradient).max() for gradient in (phi_gradient, u_gradient, weight_gradient))
        > 1e-3
    )

    for instruction_set in iter_instruction_sets():
        case = make_case()
        losses = case.train_epochs(
            case.create_mirror_descent(LARGE_DIVISOR, LARGE_DIVISOR, 0), 1, coef_learning_rate=1
        )
        assert_close(losses, compute_loss(), 1e-5, instruction_set)
        assert_close(
            np.log(model.phi / case.copy_topic_word()), phi_gradient, 1e-4, instruction_set
        )
        assert_close(model.u - case.to_reference().u, u_gradient, 1e-4, instruction_set)

        case = make_case()
        case.train_epochs(
            case.create_adagrad(0, 0, 10 * LARGE_DIVISOR, weight_squares=LARGE_DIVISOR**2), 1
        )
        log_change = np.log(model.word_weights / case.weights.word_weights)
        assert_close(log_change / 10, weight_gradient, 1e-4, instruction_set)


@pytest.mark.parametrize(("n_topics", "n_layers"), [(2, 10), (2, 50), (5, 200)])
@pytest.mark.parametrize("rule", ["line_search_kl", "line_search_l1"])
def test_layers_after_line_search_has_converged_keep_the_gradient(rule, n_topics, n_layers):
    """The line search must reject an excessive step even if rounding hides the change in theta."""
    for length in range(1, 30):
        case = CoreCase("power", "softmax", n_topics, (length,), n_layers=200, step_size=1)
        model = case.to_reference()
        *_, optimum_gradient = reference.compute_label_gradients(
            model, case.counts[0], case.targets[0]
        )
        for instruction_set in iter_instruction_sets():
            case = CoreCase(rule, "softmax", n_topics, (length,), n_layers)
            case.train_epochs(
                case.create_adagrad(0, 0, LARGE_DIVISOR, weight_squares=LARGE_DIVISOR**2), 1
            )
            log_change = np.log(model.word_weights / case.weights.word_weights)
            assert np.abs(log_change).max() < 2 * np.abs(optimum_gradient).max() + 0.01, (
                instruction_set,
                length,
            )
