"""Repeated rows: their detection, and the decay of their steps."""

import numpy as np
from support.incremental import fit_in_batches, rename_words

from pybplda import BPsLDAClassifier, BPsLDARegressor
from pybplda._model import to_topic_model
from pybplda._model.state import IncrementalState
from pybplda._training.incremental.repeats import update_repeat_decay


def test_many_epochs_do_not_overfit_label_noise(make_corpus):
    data, test = (make_corpus(600, n_own=300, purity=0.4, seed=seed) for seed in (0, 1))
    noisy_targets = data.labels + np.random.default_rng(0).normal(size=600)
    model = fit_in_batches(BPsLDARegressor(6, random_state=0), data.texts, noisy_targets, 600)
    initial_score = model.score(test.texts, test.labels)
    for _ in range(15):
        model.partial_fit(data.texts, noisy_targets)
    assert model.score(test.texts, test.labels) > initial_score - 0.05


def test_new_rows_and_corrected_labels_are_learned_after_many_epochs(corpus):
    model, texts, y = BPsLDAClassifier(6, random_state=0), corpus.texts, corpus.labels
    for _ in range(6):
        fit_in_batches(model, texts, y, 300)
    assert fit_in_batches(model, rename_words(texts), y, 300).score(rename_words(texts), y) > 0.95
    fit_in_batches(model, texts, y, 300)
    assert to_topic_model(model).incremental_state.repeat_decay < 0.1
    fit_in_batches(model, texts, (y + 1) % 3, 300)
    assert to_topic_model(model).incremental_state.repeat_decay == 1


def test_a_full_sketch_keeps_the_smallest_keys_and_detects_repeats_of_single_rows():
    state, sketch = IncrementalState(0, supervised_sample_count=1000), np.zeros(0, np.uint32)
    keys = np.random.default_rng(0).permutation(200).astype(np.uint32)
    decays = np.zeros((3, 200))
    for epoch, row in np.ndindex(decays.shape):
        sketch = update_repeat_decay(sketch, keys[[row]], state, max_size=20)
        decays[epoch, row] = state.repeat_decay
    assert sketch.tolist() == [key << 8 | 3 for key in range(20)]
    assert (decays[0] == 1).all() and decays[2].max() < 0.1


def test_a_repeat_count_saturates():
    state, sketch = IncrementalState(0), np.zeros(0, np.uint32)
    for _ in range(300):
        sketch = update_repeat_decay(sketch, np.array([7], np.uint32), state)
    assert sketch.tolist() == [7 << 8 | 255]
