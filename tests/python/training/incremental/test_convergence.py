"""The quality of the models that `partial_fit` trains."""

import numpy as np
import pytest
from support.incremental import fit_in_batches, rename_words

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor


def test_texts_token_lists_and_counts_all_train_a_classifier(make_corpus):
    data, test = make_corpus(900), make_corpus(seed=1)
    for get_documents in (
        lambda d: d.texts,
        lambda d: [t.split() for t in d.texts],
        lambda d: d.counts,
    ):
        model = fit_in_batches(BPsLDAClassifier(random_state=0), get_documents(data), data.labels)
        assert model.score(get_documents(test), test.labels) > 0.97


@pytest.mark.parametrize("batch_size", [1, 30, 600])
def test_any_batch_size_scores_close_to_fit(make_corpus, batch_size):
    data, test = make_corpus(600, purity=0.4), make_corpus(purity=0.4, seed=1)
    for estimator_class, tolerance in ((BPsLDAClassifier, 0.04), (BPsLDARegressor, 0.1)):
        full_fit_score = (
            estimator_class(random_state=0)
            .fit(data.counts, data.labels)
            .score(test.counts, test.labels)
        )
        model = fit_in_batches(
            estimator_class(random_state=0), data.counts, data.labels, batch_size
        )
        assert model.score(test.counts, test.labels) > full_fit_score - tolerance


@pytest.mark.parametrize("estimator_class", [BPLDA, PLSA])
@pytest.mark.parametrize("batch_size", [1, 100])
def test_true_topics_are_recovered(estimator_class, make_corpus, batch_size):
    data, test = make_corpus(900), make_corpus(seed=1)
    model = fit_in_batches(estimator_class(3, random_state=0), data.texts, data.labels, batch_size)
    themes = sorted(sorted({word[:2] for word in words}) for words in model.top_words(6))
    assert themes == [["t0"], ["t1"], ["t2"]]
    full_fit = estimator_class(3, random_state=0).fit(data.texts)
    assert model.perplexity(test.texts) < 1.05 * full_fit.perplexity(test.texts)


def test_the_published_preset_learns(make_corpus):
    data = make_corpus(3000)
    model = BPsLDAClassifier(6, preset="published", random_state=0)
    for _ in range(3):
        fit_in_batches(model, data.texts, data.labels)
    assert model.score(data.texts, data.labels) > 0.9
    lda = fit_in_batches(
        BPLDA(3, preset="published", random_state=0), data.texts[:100], data.labels[:100]
    )
    initial_perplexity = lda.perplexity(data.texts)
    assert (
        fit_in_batches(lda, data.texts, data.labels).perplexity(data.texts)
        < 0.9 * initial_perplexity
    )


@pytest.mark.parametrize("estimator_class", [BPLDA, PLSA, BPsLDAClassifier])
def test_topics_keep_their_indices_when_their_proportions_change(
    estimator_class, make_corpus, corpus
):
    model = estimator_class(3, random_state=0).fit(corpus.texts, corpus.labels)
    top_themes = [words[0][:2] for words in model.top_words(1)]
    batch = make_corpus(labels=[int(top_themes[-1][1])] * 600)
    fit_in_batches(model, batch.texts, batch.labels)
    assert [words[0][:2] for words in model.top_words(1)] == top_themes
    assert model.topic_shares_.argmax() == 2


def test_two_rows_are_learned_by_repetition():
    model = BPsLDAClassifier(random_state=0)
    for _ in range(200):
        model.partial_fit(["a fine film", "a dull film"], [1, 0], classes=[0, 1])
    assert model.predict_proba(["a fine film"])[0, 1] > 0.8


def test_a_first_batch_of_one_row_does_not_reduce_the_automatic_topic_count(make_corpus):
    data = make_corpus(1000, 20)
    model = BPsLDAClassifier(random_state=0).partial_fit(data.texts[:1], data.labels[:1], range(20))
    fit_in_batches(model, data.texts, data.labels, classes=None)
    assert model.n_components_ > 20 and model.score(data.texts, data.labels) > 0.97
    assert BPLDA().partial_fit(["rain"]).n_components_ == 20


def test_unlabeled_rows_train_new_words(make_corpus, corpus):
    model = fit_in_batches(BPsLDAClassifier(random_state=0), corpus.texts, corpus.labels)
    combined_texts = [
        f"{old} {new}" for old, new in zip(corpus.texts, rename_words(corpus.texts), strict=True)
    ]
    fit_in_batches(model, combined_texts, [None] * len(combined_texts))
    assert model.score(rename_words(corpus.texts), corpus.labels) > 0.9


@pytest.mark.parametrize("estimator_class", [BPLDA, BPsLDAClassifier])
def test_seed_words_need_not_be_in_the_first_batch(estimator_class, make_corpus):
    data = make_corpus(900)
    model = estimator_class(3, seed_words=[["T2W0", "t2w1"], ["t0w0"]], random_state=0)
    fit_in_batches(fit_in_batches(model, ["t1w0"], [1]), data.texts, data.labels)
    assert [{word[:2] for word in words} for words in model.top_words(3)[:2]] == [{"t2"}, {"t0"}]


@pytest.mark.parametrize("scale", [1e-30, 2e9])
def test_extreme_counts_give_a_finite_model(make_model, corpus, scale):
    model = fit_in_batches(make_model(), corpus.counts * scale, corpus.labels)
    fit_in_batches(model, corpus.counts, corpus.labels)
    assert np.isfinite(model.components_).all()
    np.testing.assert_allclose(model.transform(corpus.counts).sum(axis=1), 1, atol=1e-5)
