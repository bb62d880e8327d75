"""Synthetic reviews with skewed ratings from 1 to 5."""

import numpy as np

N_SENTIMENT_WORDS = 12  # of each sign
GOOD_WORDS = [f"good{index}" for index in range(N_SENTIMENT_WORDS)]
BAD_WORDS = [f"bad{index}" for index in range(N_SENTIMENT_WORDS)]
EXTREME_TEXTS = [" ".join(GOOD_WORDS * 9), " ".join(BAD_WORDS * 9)]


def make_reviews(n_rows, seed=0, filler_count=60):
    """Return texts and ratings. Higher ratings have more good words, and fewer bad ones."""
    generator = np.random.default_rng(seed)
    ratings = generator.choice(5, n_rows, p=[0.06, 0.08, 0.13, 0.23, 0.5]) + 1.0
    filler_words, frequencies = np.array([f"filler{i}" for i in range(400)]), 1 / np.arange(5, 405)
    fillers = generator.choice(
        filler_words, (n_rows, filler_count), p=frequencies / frequencies.sum()
    )
    is_good = generator.random((n_rows, 8)) < (ratings[:, None] - 0.5) / 5
    sentiments = np.where(
        is_good, *(generator.choice(words, is_good.shape) for words in (GOOD_WORDS, BAD_WORDS))
    )
    return [" ".join(row) for row in np.hstack([sentiments, fillers]).tolist()], ratings
