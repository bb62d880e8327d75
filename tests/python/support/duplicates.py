"""Texts with a large vocabulary and unpredictable labels, for tests of duplicates."""

import numpy as np


def make_random_texts(n_texts, seed=0, length=10, n_words=3000):
    """Return texts of Zipf-distributed words."""
    generator = np.random.default_rng(seed)
    probabilities = 1 / np.arange(10, n_words + 10)
    word_ids = generator.choice(n_words, (n_texts, length), p=probabilities / probabilities.sum())
    return [" ".join(f"w{word_id}" for word_id in row) for row in word_ids]


def make_retweeted_rows(n_texts, seed=0):
    """Return texts and random labels. Each text also occurs with a prefix, and with an id."""
    texts = make_random_texts(n_texts, seed)
    labels = np.random.default_rng(seed).integers(2, size=n_texts).tolist()
    retweets = [f"RT {text}" for text in texts]
    tagged = [f"{text} tag{chr(97 + row % 26)}{row // 26}" for row, text in enumerate(texts)]
    return texts + retweets + tagged, labels * 3
