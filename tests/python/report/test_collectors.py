"""Top-k selection and reservoir sampling over batches."""

import numpy as np
import pytest

from pybplda._report.collectors import ReservoirSampler, TopKCollector


@pytest.mark.parametrize("seed", range(5))
def test_collectors_hold_the_top_rows_and_a_uniform_sample(seed):
    scores = np.random.default_rng(seed).integers(50, size=5000).astype(float)
    top, sample = TopKCollector(7), ReservoirSampler(500)
    for rows in np.array_split(np.arange(5000), 1 + 9 * seed):
        top.add_batch(scores[rows], rows.__getitem__)
        sample.add_batch(len(rows), rows[:, None].__getitem__)
    assert [row for _, row in top.entries] == np.argsort(-scores, kind="stable")[:7].tolist()
    assert len(np.unique(sample.rows)) == 500 and abs(sample.rows.mean() - 2500) < 200
