"""``preset="published"``, from ``fit`` to predictions, is Algorithm 2 with its running average."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import reference
from support.core_cases import assert_close

from pybplda import BPsLDAClassifier, BPsLDARegressor, _core
from pybplda._training.runner import MinibatchRunner

N_DOCUMENTS, N_WORDS, N_TOPICS, N_EPOCHS = 130, 60, 4, 4
TIE_MARGIN = 1e-4  # relative error of the float32 acceptance test in the line search


@pytest.fixture
def random_draws(monkeypatch):
    """Records what a fit draws at random: its initial topics and its batches."""
    record = {"batches": []}
    initialize_rows, train_rows = _core.initialize_rows, MinibatchRunner.train_rows

    def record_initial_weights(rows, *arguments):
        column_sums = initialize_rows(rows, *arguments)
        record["initial_weights"] = rows[:, :N_TOPICS].astype(np.float64)
        return column_sums

    def record_batch(runner, rows):
        record["batches"].append(rows.copy())
        return train_rows(runner, rows)

    monkeypatch.setattr(_core, "initialize_rows", record_initial_weights)
    monkeypatch.setattr(MinibatchRunner, "train_rows", record_batch)
    return record


@pytest.mark.parametrize("head", ["softmax", "gaussian"])
def test_the_published_preset_is_algorithm_2(head, random_draws):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=N_DOCUMENTS)
    counts = random.poisson(random.gamma(1, 1, (3, N_WORDS))[labels]).astype(float)
    y = labels if head == "softmax" else (labels - labels.mean()) / labels.std()
    estimator_type = BPsLDAClassifier if head == "softmax" else BPsLDARegressor
    fitted = estimator_type(
        N_TOPICS, preset="published", max_iter=N_EPOCHS, random_state=0, n_jobs=1
    )
    fitted.fit(counts, y)

    initial_weights, batches = random_draws["initial_weights"], random_draws["batches"]
    assert 1 <= initial_weights.min() < 1.05 and 1.95 < initial_weights.max() <= 2
    assert [len(rows) for rows in batches] == [100, 30] * N_EPOCHS
    epochs = np.concatenate(batches).reshape(N_EPOCHS, -1)
    assert (np.sort(epochs) == np.arange(N_DOCUMENTS)).all() and (epochs[0] != epochs[1]).any()

    u, a = np.zeros((len(fitted.coef_), N_TOPICS)), np.full(N_TOPICS, 0.001)
    model = reference.Model(
        initial_weights / initial_weights.sum(axis=0), u, a, 1, "line_search_kl", 10, 1, head=head
    )
    optimizer = reference.MirrorDescentOptimizer(
        model, 0.01, 0.01, 0.0001 / N_DOCUMENTS, coef_learning_rate=1
    )
    history = [
        (optimizer.train_batch(counts[rows], y[rows, None]), model.phi, model.u) for rows in batches
    ]
    losses, phis, us = map(np.array, zip(*history, strict=True))
    model.phi, model.u = phis[len(phis) // 2 :].mean(axis=0), us[len(us) // 2 :].mean(axis=0)
    thetas = np.array([reference.infer_proportions(model, row)[0] for row in counts])
    order = np.argsort(-thetas.mean(axis=0))

    assert np.abs(phis[-1] / model.phi - 1).max() > 0.01  # the average differs from the last step
    assert_allclose(fitted.components_, model.phi.T[order], rtol=1e-3)
    assert_close(fitted.coef_, model.u[:, order], 1e-3)
    assert_close(fitted.loss_history_, losses.reshape(N_EPOCHS, -1).sum(1) / N_DOCUMENTS, 1e-4)

    # The line search is discontinuous in phi, so inference is compared at the fitted phi. A step
    # within TIE_MARGIN of the acceptance bound may be accepted or halved in float32.
    model.phi = fitted.components_.T.astype(np.float64)
    for row, actual in zip(counts, fitted.transform(counts), strict=True):
        margins = (0, -TIE_MARGIN, TIE_MARGIN)
        candidates = [
            reference.infer_proportions(model, row, margin=margin)[0] for margin in margins
        ]
        assert np.abs(actual - candidates).max(axis=1).min() < 3e-4
