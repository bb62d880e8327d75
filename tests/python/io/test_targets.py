import numpy as np

from pybplda.io import read
from pybplda.io._targets import factorize_values


def test_equal_targets_of_different_types_stay_distinct(write_file):
    rows = "".join(f'{{"text": "a", "y": {y}}}\n' for y in ["1", "true", "1.0", '"1 "', "null"])
    data = read(write_file("a.jsonl", rows), target="y", target_type="labels")
    assert data.targets.tolist() == ["1", "true", "1.0", "1", None]


def test_factorization_distinguishes_types_signed_zeros_and_lists():
    for values, expected in [
        ([1, True, 1.0, "1", None, 1], [0, 1, 2, 3, 4, 0]),
        ([1, True], [0, 1]),
        ([0.0, -0.0, 0.0], [0, 1, 0]),
        ([["a"], "a", ["a"], "a"], [0, 1, 2, 1]),
    ]:
        uniques, codes = factorize_values(values)
        assert codes.tolist() == expected
        assert repr([uniques[code] for code in codes]) == repr(values)


def test_many_distinct_numbers_round_trip_exactly(write_file):
    numbers = np.random.default_rng(0).normal(size=20_000).round(4)
    path = write_file("a.csv", "text,y\n" + "".join(f"a,{y}\n" for y in numbers))
    np.testing.assert_array_equal(read(path, target="y").targets, numbers)
