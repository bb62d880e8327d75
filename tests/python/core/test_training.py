"""Complete training steps of the core against the reference."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import reference
from support.core_cases import (
    EDGE_LENGTHS,
    EDGE_TOPIC_COUNTS,
    HEADS,
    STEP_RULES,
    CoreCase,
    assert_close,
    iter_instruction_sets,
)

BATCH_SIZE = 4  # an epoch is one full batch and one partial batch
N_EPOCHS = 2

parametrize_topic_count = pytest.mark.parametrize("n_topics", EDGE_TOPIC_COUNTS)
parametrize_head = pytest.mark.parametrize("head", HEADS)
parametrize_rule = pytest.mark.parametrize("rule", STEP_RULES)


def assert_same_training(make_case, train_core, make_reference_step):
    """``make_reference_step(case, model)`` returns a function that trains on a slice of rows."""
    case = make_case()
    expected = case.to_reference()
    step = make_reference_step(case, expected)
    losses = [sum(map(step, case.list_batches(BATCH_SIZE))) for _ in range(N_EPOCHS)]
    if case.n_topics > 1:
        assert np.abs(expected.phi / case.to_reference().phi - 1).max() > 0.05
    for instruction_set in iter_instruction_sets():
        case = make_case()
        assert_allclose(train_core(case), losses, rtol=1e-4, err_msg=instruction_set)
        actual = case.to_reference()
        assert_allclose(actual.phi, expected.phi, rtol=5e-4, err_msg=instruction_set)
        assert_allclose(
            actual.word_weights, expected.word_weights, rtol=1e-4, err_msg=instruction_set
        )
        assert_close(actual.u, expected.u, 1e-4, instruction_set)
        assert not case.weights.topic_word[:, case.n_topics :].any()
        assert not case.weights.coef[:, case.n_topics :].any()


@parametrize_topic_count
@pytest.mark.parametrize("head", [*HEADS, "words"])
@parametrize_rule
def test_mirror_descent_matches_the_reference(rule, head, n_topics):
    is_unsupervised = head == "words"
    hyperparameters = (0.01, 0.01, 1e-6)

    def train_core(case):
        optimizer = case.create_mirror_descent(*hyperparameters)
        return case.train_epochs(
            optimizer, BATCH_SIZE, N_EPOCHS, coef_learning_rate=1, learn_words=is_unsupervised
        )

    def make_reference_step(case, model):
        optimizer = reference.MirrorDescentOptimizer(model, *hyperparameters, coef_learning_rate=1)
        return lambda rows: optimizer.train_batch(
            case.counts[rows], None if is_unsupervised else case.targets[rows]
        )

    assert_same_training(
        lambda: CoreCase(rule, "softmax" if is_unsupervised else head, n_topics, EDGE_LENGTHS),
        train_core,
        make_reference_step,
    )


@parametrize_topic_count
@parametrize_head
@parametrize_rule
def test_sparse_adagrad_matches_the_dense_reference(rule, head, n_topics):
    hyperparameters, coef_learning_rate, error_limit = (0.003, 0.3, 0.3), 0.05, 0.8

    def make_case():
        case = CoreCase(rule, head, n_topics, EDGE_LENGTHS, log_counts=True)
        case.label_weights[:] = np.linspace(0.5, 2, len(case.counts))
        return case

    def train_core(case):
        optimizer = case.create_adagrad(*hyperparameters)
        return case.train_epochs(
            optimizer,
            BATCH_SIZE,
            N_EPOCHS,
            error_limit=error_limit,
            **case.make_adam_options(coef_learning_rate),
        )

    def make_reference_step(case, model):
        optimizer = reference.AdagradOptimizer(
            model, case.copy_topic_word(), *hyperparameters, coef_learning_rate
        )
        arrays = (case.counts, case.targets, case.label_weights.astype(float))
        return lambda rows: optimizer.train_batch(*(array[rows] for array in arrays), error_limit)

    assert_same_training(make_case, train_core, make_reference_step)


@parametrize_topic_count
@pytest.mark.parametrize(
    ("rule", "head", "label_pseudocount"),
    [(rule, "softmax", 0) for rule in STEP_RULES]
    + [(rule, head, 5) for rule in ("power", "constant") for head in HEADS],
)
def test_online_em_with_label_pseudocounts_matches_the_reference(
    rule, head, label_pseudocount, n_topics
):
    memory, prior = 2.0, 0.01

    def make_case():
        case = CoreCase(rule, head, n_topics, EDGE_LENGTHS, log_counts=True)
        np.abs(case.weights.coef, out=case.weights.coef)
        case.targets[4] = np.nan
        return case

    def train_core(case):
        optimizer = case.create_online_em(memory, prior)
        return case.train_epochs(
            optimizer, BATCH_SIZE, N_EPOCHS, learn_words=True, label_pseudocount=label_pseudocount
        )

    def make_reference_step(case, model):
        optimizer = reference.OnlineEMOptimizer(model, case.copy_topic_word())
        label_priors = [
            (reference.compute_topic_likelihoods(model, y), label_pseudocount)
            if label_pseudocount and not np.isnan(y).all()
            else None
            for y in case.targets
        ]
        return lambda rows: optimizer.train_batch(
            case.counts[rows], label_priors[rows], memory, prior
        )

    assert_same_training(make_case, train_core, make_reference_step)


def test_inference_resumes_from_stored_proportions():
    case = CoreCase("power", "softmax", 17, (1, 15, 300), n_layers=2)
    initial_proportions = np.zeros((3, len(case.column_sums)), np.float32)
    initial_proportions[:, :17] = 1 / 17
    case.train_epochs(
        case.create_mirror_descent(0, 1, 0),
        3,
        n_epochs=3,
        learn_words=True,
        initial_proportions=initial_proportions,
    )
    deeper = CoreCase("power", "softmax", 17, (1, 15, 300), n_layers=6)
    assert_allclose(initial_proportions[:, :17], deeper.infer_proportions(), rtol=1e-4)


def test_dropout_removes_its_fraction_of_words_and_rescales_the_others():
    def find_retained_words(seed):
        case = CoreCase("power", "softmax", 17, (5000,))
        model, before = case.to_reference(), case.copy_topic_word()
        [loss] = case.train_epochs(
            case.create_online_em(1, 1), 1, seed=seed, learn_words=True, dropout=0.3
        )
        is_retained = (case.copy_topic_word() != before).any(axis=1)
        assert_close(
            loss,
            reference.compute_word_gradients(model, is_retained * case.counts[0] / 0.7)[0],
            1e-5,
        )
        return is_retained

    first, second = find_retained_words(0), find_retained_words(1)
    assert first.mean() == pytest.approx(0.7, abs=0.03)
    assert (first & second).mean() == pytest.approx(0.49, abs=0.03)


@pytest.mark.parametrize("method", ["mirror_descent", "adagrad", "online_em"])
@pytest.mark.parametrize("lengths", [EDGE_LENGTHS, (900, 0, 1400, 3) * 40], ids=["small", "large"])
def test_any_number_of_threads_gives_the_same_bytes(lengths, method):
    """A batch of 150 long documents spans micro-batches whose bounds depend on the thread count."""

    def train_and_serialize(n_threads):
        case = CoreCase("power", "softmax", 40, lengths)
        if method == "mirror_descent":
            optimizer, objective = (
                case.create_mirror_descent(0.01, 0.01, 1e-6),
                {"coef_learning_rate": 1},
            )
        elif method == "adagrad":
            optimizer, objective = (
                case.create_adagrad(0.003, 0.3, 0.3),
                case.make_adam_options(0.05),
            )
        else:
            optimizer, objective = case.create_online_em(2, 0.01), {"learn_words": True}
        losses = case.train_epochs(optimizer, 150, 2, n_threads, dropout=0.1, **objective)
        outputs = case.weights.native.compute_outputs(case.corpus, n_threads)
        assert np.isfinite(outputs).all()
        return [losses, *(a.tobytes() for a in (outputs, *case.weights.to_arrays().values()))]

    for instruction_set in iter_instruction_sets():
        assert train_and_serialize(1) == train_and_serialize(2) == train_and_serialize(7), (
            instruction_set
        )
