"""BPLDA's training, prior and sampling."""

import numpy as np
import pytest
import scipy.sparse as sp
from support.corpora import sample_lda_corpus
from support.estimators import compute_max_topic_distance

from pybplda import BPLDA


def test_the_published_update_predicts_words_better_than_one_topic(make_corpus):
    train, test = make_corpus(1000, 5).counts, make_corpus(300, 5, seed=1).counts
    model = BPLDA(5, preset="published", max_iter=100, random_state=0).fit(train)
    assert model.perplexity(test) < 0.7 * BPLDA(1).fit(train).perplexity(test)


def test_topics_are_recovered_from_documents_of_four_words():
    X, topics = sample_lda_corpus(20_000, length=4, alpha=0.1)
    assert compute_max_topic_distance(BPLDA(5, random_state=0).fit(X).components_, topics) < 0.3


def test_one_topic_has_the_perplexity_of_word_frequencies():
    X, _ = sample_lda_corpus(500)
    frequencies = np.asarray(X.sum(axis=0)).ravel() / X.sum()
    entropy = -(frequencies * np.log(np.maximum(frequencies, 1e-300))).sum()
    assert BPLDA(1, random_state=0).fit(X).perplexity(X) == pytest.approx(np.exp(entropy), rel=0.03)


def test_early_stopping_ends_training_and_reports_the_validation_score():
    model = BPLDA(5, random_state=0).fit(sample_lda_corpus(2000)[0])
    assert model.n_iter_ < 50
    assert model.validation_score_ == pytest.approx(np.exp(model.validation_loss_history_[-1]))
    assert model.validation_score_ < 0.7 * model.baseline_score_
    assert BPLDA(5, early_stopping=False, max_iter=37).fit(sample_lda_corpus(100)[0]).n_iter_ == 37


def test_a_smaller_alpha_gives_sparser_proportions():
    X, _ = sample_lda_corpus(400, length=15)
    sparse, dense = (BPLDA(5, alpha=alpha, random_state=0).fit(X) for alpha in (0.05, 2))
    assert sparse.transform(X).max(axis=1).mean() > dense.transform(X).max(axis=1).mean() + 0.1


def test_published_inference_takes_small_constant_steps_when_alpha_is_below_one():
    X, _ = sample_lda_corpus(400)
    default_model, explicit_model = (
        BPLDA(5, preset="published", alpha=0.5, max_iter=2, random_state=0, **options).fit(X)
        for options in ({}, {"step_rule": "constant", "step_size": 0.01})
    )
    np.testing.assert_array_equal(default_model.transform(X), explicit_model.transform(X))


def test_each_topic_keeps_its_own_alpha():
    alpha = [0.05, 0.05, 8.0, 0.05]
    model = BPLDA(alpha=alpha, random_state=0).fit(sample_lda_corpus(400, length=20)[0])
    assert model.alpha_.tolist() == alpha
    assert model.topic_shares_.argmax() == 2


def test_samples_follow_the_model_and_are_reproducible():
    model = BPLDA(5, random_state=0).fit(sample_lda_corpus(500)[0])
    counts, proportions = model.sample(3000, 50, random_state=1)
    assert (counts.sum(axis=1) == 50).all()
    frequencies = np.asarray(counts.mean(axis=0)).ravel() / 50
    np.testing.assert_allclose(frequencies, proportions.mean(axis=0) @ model.components_, atol=3e-3)
    assert np.corrcoef(model.transform(counts).ravel(), proportions.ravel())[0, 1] > 0.9
    assert (model.sample(3000, 50, random_state=1)[0] != counts).nnz == 0


def test_a_thousand_topics_sum_to_one():
    X = sp.vstack([sample_lda_corpus(100)[0], sp.csr_matrix((2, 200))])
    model = BPLDA(1000, max_iter=2, random_state=0).fit(X)
    np.testing.assert_allclose(model.transform(X).sum(axis=1), 1, atol=1e-9)
    np.testing.assert_allclose(model.components_.sum(axis=1), 1, atol=1e-9)
