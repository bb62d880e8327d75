"""The ranking of each topic's words."""

import numpy as np
import pytest

from pybplda import BPLDA
from pybplda._model import to_topic_model
from pybplda._model.topic_words import TopicWords
from pybplda._model.weights import InferenceConfig, ModelWeights


@pytest.mark.parametrize("relevance", [0, 0.6, 1])
@pytest.mark.parametrize("n", [1, 5, 1000])
def test_ranking_in_blocks_equals_a_full_sort(corpus, n, relevance):
    model = BPLDA(3, max_iter=2, random_state=0).fit(corpus.counts)
    scores = model.components_ / (model.topic_shares_ @ model.components_) ** (1 - relevance)
    expected = np.argsort(-scores, axis=1, kind="stable")[:, :n]
    topic_words = TopicWords(to_topic_model(model).weights, block_size=20)
    assert topic_words.find_top_word_ids(n, relevance).tolist() == expected.tolist()
    assert model.top_words(n, relevance=relevance) == [[f"x{c}" for c in row] for row in expected]


@pytest.mark.parametrize("seed", range(5))
def test_tied_words_keep_their_order_across_blocks(seed):
    weights = ModelWeights.create_zeros(InferenceConfig("power", 1, 1.0), 200, 5, 0)
    topic_word = weights.topic_word[:, :5]
    topic_word[:] = np.random.default_rng(seed).integers(4, size=topic_word.shape)
    topic_word[:, 0], topic_word[:, 1] = 1, np.arange(200)
    expected = np.argsort(-topic_word.T, axis=1, kind="stable")[:, :7]
    assert TopicWords(weights, block_size=60).find_top_word_ids(7).tolist() == expected.tolist()
