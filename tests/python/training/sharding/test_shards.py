"""The division of an epoch into intervals and shard slices."""

from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from pybplda._training.sharding.shards import EpochInterval, Shard, train_slice


@pytest.mark.parametrize("seed", range(5))
def test_the_intervals_of_an_epoch_visit_every_row_once(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(0, 40, random.integers(1, 9))
    bounds = [0, *np.sort(random.random(6)), 1]
    step = SimpleNamespace(
        batch_size=8,
        row_sampler=lambda rows, targets: (rows, None),
        create_trainer=lambda *arguments: lambda rows, seed: None,
    )
    visits = Counter()
    for start, stop in pairwise(bounds):
        for shard_slice in EpochInterval(seed, start, stop).list_slices(range(len(sizes))):
            shard = Shard(range(sizes[shard_slice.shard_index]), None)
            _, rows = train_slice(step, shard, shard_slice, seed, 1)
            visits.update((shard_slice.shard_index, row) for row in rows)
    assert len(visits) == sizes.sum() and set(visits.values()) == {1}
