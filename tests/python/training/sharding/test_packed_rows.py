"""The storage format of shards."""

import numpy as np
import pytest
import scipy.sparse as sp

from pybplda._training.sharding.packed_rows import PackedRows


@pytest.mark.parametrize(("n_words", "scale"), [(100, 1), (100_000, 300), (70_000, 0.1), (9, 1e9)])
def test_packing_rows_is_lossless(n_words, scale):
    random = np.random.default_rng(0)
    matrix = sp.random(50, n_words, min(20 / n_words, 1), "csr", np.float32, random)
    matrix.data = (np.ceil(9 * matrix.data) * scale).astype(np.float32)
    values = (random.integers(0, 5000, (50, 2)) * scale).astype(np.float32)
    values[3] = np.nan
    block = PackedRows(np.diff(matrix.indptr), values, np.ones(50), matrix.indices, matrix.data)
    restored = PackedRows.concatenate_blocks(block.split_rows([0, 7, 7, 50]))
    for actual, expected in zip(restored, block, strict=True):
        np.testing.assert_array_equal(actual, expected)
