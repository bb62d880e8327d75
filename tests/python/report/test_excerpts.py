"""Selection and highlighting of excerpts."""

import numpy as np
import pytest

from pybplda._report.excerpts import extract_excerpt, extract_keyword_excerpt


@pytest.mark.parametrize("seed", range(20))
def test_an_excerpt_is_a_bounded_window_around_the_largest_weight(seed):
    generator = np.random.default_rng(seed)
    before, after = ("ab " * generator.integers(300) for _ in range(2))
    segments = extract_excerpt([(before, 0.0), ("key", -2.0), (" " + after, 0.0)], 80)
    passage = "".join(text for text, _ in segments).strip("… ")
    assert ("key", -3) in segments and len(passage) <= 80 and passage in f"{before}key {after}"
    assert extract_keyword_excerpt(f"{before}Key keys {after}", ["key", "("], 80)[1::2] == ["Key"]
