"""Properties of smallest-key sampling, on seeded random inputs."""

import numpy as np
import pytest

from pybplda._utils.sampling import split_by_smallest_key

pytestmark = pytest.mark.parametrize("seed", range(5))


def iter_cases(seed):
    """Yield keys with ties, sizes with zeros, and limits that are absent, zero or large."""
    random = np.random.default_rng(seed)
    for _ in range(200):
        n_items = random.integers(30)
        keys = np.uint64(2**64 - 1) - random.integers(20, size=n_items, dtype=np.uint64)
        sizes = random.integers(6, size=n_items) if random.random() < 0.7 else None
        max_count = int(random.integers(35)) if random.random() < 0.7 else None
        yield keys, sizes, {"max_size": int(random.integers(80)), "max_count": max_count}


def is_within_limits(indices, sizes, max_size, max_count):
    is_count_valid = max_count is None or len(indices) <= max_count
    return is_count_valid and (sizes is None or sizes[indices].sum() <= max_size)


def test_the_two_parts_list_every_item_by_key_and_then_by_index(seed):
    for keys, sizes, limits in iter_cases(seed):
        sampled, others = split_by_smallest_key(keys, sizes=sizes, **limits)
        assert [*sampled, *others] == sorted(range(len(keys)), key=lambda index: keys[index])


def test_the_sample_is_the_longest_prefix_within_the_limits(seed):
    for keys, sizes, limits in iter_cases(seed):
        sampled, others = split_by_smallest_key(keys, sizes=sizes, **limits)
        assert is_within_limits(sampled, sizes, **limits)
        assert len(others) == 0 or not is_within_limits([*sampled, others[0]], sizes, **limits)


@pytest.mark.parametrize("limit_name", ["max_count", "max_size"])
def test_a_sample_of_merged_samples_extends_the_sample_of_all_items(seed, limit_name):
    """The two are equal under a count limit. A size limit may leave room for further items."""
    random = np.random.default_rng(seed)

    def select_sample(indices, keys, sizes, limit):
        sizes = sizes[indices] if limit_name == "max_size" else None
        return indices[split_by_smallest_key(keys[indices], sizes=sizes, **{limit_name: limit})[0]]

    for _ in range(200):
        arguments = random.permutation(40), random.integers(1, 6, 40), int(random.integers(50))
        batches = np.split(np.arange(40), np.sort(random.integers(41, size=3)))
        merged = np.concatenate([select_sample(batch, *arguments) for batch in batches])
        actual = select_sample(merged, *arguments).tolist()
        expected = select_sample(np.arange(40), *arguments).tolist()
        assert (actual if limit_name == "max_count" else actual[: len(expected)]) == expected
