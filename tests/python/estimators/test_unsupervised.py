"""The behavior that BPLDA and PLSA share."""

from itertools import combinations

import numpy as np
import pytest
import scipy.sparse as sp
from support.corpora import sample_lda_corpus
from support.estimators import compute_max_topic_distance

from pybplda import BPLDA, PLSA, BPsLDAClassifier


@pytest.mark.parametrize("model", [BPLDA(5), PLSA(5)], ids=repr)
def test_true_topics_are_recovered(model):
    X, topics = sample_lda_corpus(2000)
    assert (
        compute_max_topic_distance(model.set_params(random_state=0).fit(X).components_, topics)
        < 0.15
    )


@pytest.mark.parametrize("estimator_class", [BPLDA, PLSA])
def test_held_out_perplexity_prefers_the_true_topic_count(estimator_class):
    train, test = sample_lda_corpus(1000)[0], sample_lda_corpus(300, seed=1)[0]
    two_topics, five_topics = (estimator_class(k, random_state=0).fit(train) for k in (2, 5))
    assert five_topics.perplexity(test) < 0.8 * two_topics.perplexity(test)
    assert five_topics.score(test) > two_topics.score(test)


@pytest.mark.parametrize("estimator_class", [BPLDA, PLSA])
def test_a_word_unseen_in_training_barely_changes_the_proportions(estimator_class):
    X = sp.hstack([sample_lda_corpus(500)[0], sp.csr_matrix((500, 1), dtype=int)]).tocsr()
    model = estimator_class(5, random_state=0).fit(X)
    with_word = X[:20].toarray()
    with_word[:, -1] = 1
    np.testing.assert_allclose(model.transform(with_word), model.transform(X[:20]), atol=0.02)
    assert np.isfinite(model.perplexity(with_word))


@pytest.mark.parametrize("is_supervised", [False, True])
def test_automatic_topics_of_a_few_short_documents_are_distinct(is_supervised):
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 2
    probabilities = np.tile(1 / np.arange(20, 1020), (2, 1))
    probabilities[0, 0:200:4] *= 3
    probabilities[1, 1:200:4] *= 3
    X = rng.multinomial(8, (probabilities / probabilities.sum(axis=1, keepdims=True))[labels])
    model = (BPsLDAClassifier if is_supervised else BPLDA)(random_state=0).fit(X, labels)
    top_word_ids = [set(np.argsort(-topic)[:10]) for topic in model.components_]
    assert len(top_word_ids) > 4
    assert max(len(first & second) for first, second in combinations(top_word_ids, 2)) <= 7


@pytest.mark.parametrize("estimator_class", [BPLDA, PLSA])
def test_fit_transform_reads_a_generator_once(estimator_class):
    texts = ["rain wind rain cloud", "cloud wind", "", "goal match goal team", "team match"] * 5
    model = estimator_class(2, random_state=0)
    np.testing.assert_array_equal(model.fit_transform(iter(texts)), model.transform(texts))
