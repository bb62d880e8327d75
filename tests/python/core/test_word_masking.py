"""Masked-word training, in the core and in the reference."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import reference
from support.core_cases import CoreCase, iter_instruction_sets

MASK_RATE = 0.4


def find_masked_words(case):
    """With no unmasked loss and no prior, only the masked words' rows change."""
    before = case.copy_topic_word()
    case.train_epochs(case.create_online_em(1e-3, 0), 1, learn_words=True, word_mask_rate=MASK_RATE)
    return np.abs(case.copy_topic_word() / before - 1).max(axis=1) > 1e-3


@pytest.mark.parametrize("length", [15, 600])
@pytest.mark.parametrize("n_topics", [17, 100])
def test_the_masked_word_update_matches_the_reference(n_topics, length):
    def make_case():
        return CoreCase("power", "softmax", n_topics, (length,), log_counts=True)

    is_masked = find_masked_words(make_case())
    assert is_masked.sum() == pytest.approx(MASK_RATE * length, abs=1.5 * np.sqrt(length))
    case = make_case()
    expected = case.to_reference()
    gradients = reference.compute_masked_word_gradients(
        expected, case.counts[0], is_masked, MASK_RATE, 0.3
    )
    loss = reference.OnlineEMOptimizer(expected, case.copy_topic_word()).apply_gradient(
        case.counts, *gradients, 0.5, 0.01
    )
    for instruction_set in iter_instruction_sets():
        case = make_case()
        objective = {"learn_words": True, "word_mask_rate": MASK_RATE, "unmasked_loss_weight": 0.3}
        assert_allclose(
            case.train_epochs(case.create_online_em(0.5, 0.01), 1, **objective), [loss], rtol=1e-4
        )
        assert_allclose(case.to_reference().phi, expected.phi, rtol=1e-4, err_msg=instruction_set)
