"""Properties of the target encoders, on seeded random labels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pybplda._data.encoders import create_encoder, select_labels
from pybplda._data.labels import to_label_array, to_number_array
from pybplda._data.target_statistics import ClassCounts, Moments
from pybplda._utils.enums import Task

N_ROWS = 60
CLASS_SETS = [["b", "é", "a", "10"], [7, -1, 0, 2**40], [True, False]]


@pytest.fixture(params=range(5))
def random(request):
    return np.random.default_rng(request.param)


def create_label_encoder(y, weights=None, class_weight=None):
    weights = np.ones(len(y)) if weights is None else weights
    return create_encoder(ClassCounts.from_labels(to_label_array(y), weights), class_weight)


def encode_targets(encoder, y):
    values = encoder.encode_labels(encoder.convert_labels(y))
    assert values.dtype == np.float32 and values.flags.c_contiguous
    assert values.shape == (len(y), encoder.n_columns)
    return values


def draw_classes(random, classes):
    """Return labels in which every class occurs."""
    return [classes[index] for index in random.permutation(N_ROWS) % len(classes)]


def draw_label_lists(random):
    return [
        sorted(random.choice(list("abcd"), random.integers(4), replace=False).tolist())
        for _ in range(N_ROWS)
    ]


@pytest.mark.parametrize("classes", CLASS_SETS, ids=["str", "int", "bool"])
def test_classes_round_trip_and_missing_labels_become_nan(random, classes):
    is_missing = random.random(N_ROWS) < 0.2
    pairs = zip(draw_classes(random, classes), is_missing, strict=True)
    y = [None if missing else label for label, missing in pairs]
    encoder = create_label_encoder(y)
    assert encoder.task == Task.CLASSIFICATION and encoder.classes.tolist() == sorted(classes)
    indices = encode_targets(encoder, y)[:, 0]
    assert_array_equal(np.isnan(indices), is_missing)
    decoded = encoder.decode_outputs(np.eye(len(classes))[indices[~is_missing].astype(int)])
    assert decoded.tolist() == [label for label in y if label is not None]
    assert {type(label) for label in decoded.tolist()} == {type(classes[0])}


def test_label_lists_round_trip_and_none_differs_from_an_empty_list(random):
    y = [None, [], *draw_label_lists(random)]
    encoder = create_label_encoder(y)
    assert encoder.task == Task.MULTILABEL and not encoder.always_labeled
    values = encode_targets(encoder, y)
    assert np.isnan(values[0]).all()
    assert encoder.decode_outputs(values[1:]) == y[1:]
    assert_allclose(encoder.class_fractions, values[1:].mean(axis=0), rtol=1e-6)


def test_an_indicator_matrix_round_trips(random):
    y = random.integers(2, size=(N_ROWS, random.integers(2, 6)))
    encoder = create_label_encoder(y)
    assert encoder.always_labeled == y.any(axis=1).all()
    assert_array_equal(encoder.decode_outputs(encode_targets(encoder, y)), y, strict=True)


def test_encoding_in_batches_equals_encoding_all_rows(random):
    y = [None, None, "a", None, "b", *draw_label_lists(random)]
    encoder = create_label_encoder(y)
    batches = (y[:2], y[2:5], y[5:])  # unlabeled, scalar labels, label lists
    values = [encoder.encode_batch(to_label_array(batch)) for batch in batches]
    assert_array_equal(np.vstack(values), encode_targets(encoder, y))


def test_always_labeled_adds_only_the_best_label_of_an_empty_row(random):
    probabilities = random.random((N_ROWS, 3)) ** 2
    expected = probabilities > 0.5
    assert_array_equal(select_labels(probabilities, False), expected)
    empty_rows = np.flatnonzero(~expected.any(axis=1))
    expected[empty_rows, probabilities[empty_rows].argmax(axis=1)] = True
    assert len(empty_rows) > 0
    assert_array_equal(select_labels(probabilities, True), expected)


def test_balanced_weights_give_every_class_the_same_total(random):
    y, weights = random.choice(3, N_ROWS, p=[0.6, 0.25, 0.15]), random.uniform(0.1, 5, N_ROWS)
    encoder = create_label_encoder(y, weights, "balanced")
    balanced = encoder.apply_class_weights(encode_targets(encoder, y), weights)
    assert_allclose(np.bincount(y, balanced), weights.sum() / 3)


def test_a_label_list_takes_the_mean_of_its_class_weights(random):
    y, class_weight = draw_label_lists(random), {"a": 4, "b": 0.5}
    encoder = create_label_encoder(y, class_weight=class_weight)
    expected = [np.mean([class_weight.get(label, 1) for label in row] or 1) for row in y]
    actual = encoder.apply_class_weights(encode_targets(encoder, y), np.ones(N_ROWS))
    assert_allclose(actual, expected)


def test_an_unknown_label_is_rejected(random):
    encoder = create_label_encoder(draw_classes(random, ["a", "b"]))
    with pytest.raises(ValueError, match="'z' in y is not among"):
        encode_targets(encoder, ["a", "z"])


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize("shape", [(N_ROWS,), (N_ROWS, 3)])
def test_numbers_are_standardized_and_the_output_arrays_restore_them(random, shape, scale):
    y = np.where(random.random(shape) < 0.2, np.nan, scale * random.normal(1000, 2, shape))
    weights = random.uniform(0.1, 5, N_ROWS)
    encoder = create_encoder(Moments.from_labels(to_number_array(y), weights), None)
    values = encode_targets(encoder, y)
    for column in values.T:
        is_known = ~np.isnan(column)
        moments = [np.average(column[is_known] ** k, weights=weights[is_known]) for k in (1, 2)]
        assert_allclose(moments, [0, 1], atol=1e-6)
    arrays = encoder.get_output_arrays()
    decoded = encoder.decode_outputs(arrays["output_offsets"] + arrays["output_scales"] * values)
    assert_allclose(decoded, y, rtol=1e-8, strict=True)


def test_a_constant_target_is_encoded_as_zero(random):
    y = np.full(N_ROWS, random.normal())
    encoder = create_encoder(Moments.from_labels(y, np.ones(N_ROWS)), None)
    assert not encode_targets(encoder, y).any()
    assert encoder.means.tolist() == [y[0]] and encoder.scales.tolist() == [0]
