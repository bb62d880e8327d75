"""Results depend on the seed, but not on thread count, system load or batching."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from support.estimators import ESTIMATOR_CLASSES, are_models_identical, collect_outputs


def test_a_seed_gives_the_same_model_for_any_thread_count(make_model, make_corpus):
    data = make_corpus(700, 5, n_own=60)
    model = make_model(n_components=17, max_iter=2)
    if "batch_size" in model.get_params():
        model.set_params(batch_size=150)  # enough documents for every thread
    reference, *others = (
        clone(model).set_params(n_jobs=n_jobs).fit(data.texts, data.labels) for n_jobs in (1, 2, 7)
    )
    for other in others:
        assert are_models_identical(reference, other, data.texts)
        assert np.array_equal(reference.loss_history_, other.loss_history_)
    reseeded = clone(reference).set_params(random_state=1).fit(data.texts, data.labels)
    assert not are_models_identical(reference, reseeded, data.texts)


def test_a_document_has_the_same_outputs_alone_and_in_any_batch(fitted_model, corpus):
    expected = collect_outputs(fitted_model, corpus.texts)
    rows = np.random.default_rng(0).integers(300, size=500)
    assert np.array_equal(
        collect_outputs(fitted_model, [corpus.texts[row] for row in rows]), expected[rows]
    )
    for row in rows[:10]:
        assert np.array_equal(collect_outputs(fitted_model, [corpus.texts[row]])[0], expected[row])


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
def test_a_seed_gives_the_same_model_under_cpu_contention(estimator_class, make_corpus):
    data = make_corpus(700, 5, n_own=60)

    def fit_components(n_jobs):
        model = estimator_class(17, max_iter=2, random_state=0, n_jobs=n_jobs)
        return model.fit(data.texts, data.labels).components_.tobytes()

    expected = fit_components(1)
    with ThreadPoolExecutor(3) as pool:  # concurrent fits compete for the cores
        assert list(pool.map(fit_components, [1, 2, 7])) == [expected] * 3
