"""Changes to the vocabulary and count columns between batches."""

import numpy as np
import pandas as pd
import pytest
from support.incremental import (
    add_filler_words,
    fit_in_batches,
    get_model_state,
    rename_words,
    train_with_method,
)

from pybplda import BPLDA, BPsLDAClassifier, TextVectorizer


def test_new_words_are_appended_to_the_vocabulary(make_model, corpus):
    model = make_model().fit(corpus.texts, corpus.labels)
    before = dict(model.vocabulary_)
    previous_vocabulary = model.vocabulary_
    assert not model.count_known_words(rename_words(corpus.texts)).any()
    fit_in_batches(model, rename_words(corpus.texts), corpus.labels)
    assert previous_vocabulary == before and before.items() < model.vocabulary_.items()
    assert model.count_known_words(rename_words(corpus.texts)).all()
    assert model.components_.shape == (6, model.n_features_in_) == (6, len(model.vocabulary_))
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)


@pytest.mark.parametrize("first_method", ["fit", "partial_fit"])
def test_new_words_become_predictive(corpus, first_method):
    model, y = BPsLDAClassifier(random_state=0), corpus.labels
    train_with_method(model, first_method, corpus.texts, y)
    fit_in_batches(model, rename_words(corpus.texts), y)
    assert model.score(rename_words(corpus.texts), y) > 0.95 and model.score(corpus.texts, y) > 0.95


def test_words_stop_at_max_features_and_bigrams_at_half_of_it(corpus):
    model = BPsLDAClassifier(vectorizer=TextVectorizer(max_features=100), random_state=0)
    fit_in_batches(model, corpus.texts, corpus.labels)
    assert len(model.vocabulary_) == 50 and sum(" " in term for term in model.vocabulary_) == 14
    fit_in_batches(model, rename_words(corpus.texts), corpus.labels)
    assert len(model.vocabulary_) == 86
    fit_in_batches(model, [text.replace("t", "x") for text in corpus.texts], corpus.labels)
    assert len(model.vocabulary_) == 100


@pytest.mark.parametrize("first_method", ["fit", "partial_fit"])
@pytest.mark.parametrize("options", [{}, {"stop_words": None, "max_df": 0.9}])
def test_frequent_words_are_dropped_permanently(corpus, first_method, options):
    texts = add_filler_words(corpus)
    model = BPLDA(3, vectorizer=TextVectorizer(**options), random_state=0)
    train_with_method(model, first_method, texts, corpus.labels, 7)
    assert "the" not in model.vocabulary_
    model.partial_fit(["the zebra t0w0"])
    assert "the" not in model.vocabulary_ and "zebra" in model.vocabulary_
    assert all(len({word[:2] for word in words}) == 1 for words in model.top_words(4))


def test_dropping_a_word_drops_its_bigrams(corpus):
    model = BPsLDAClassifier(vectorizer=TextVectorizer(max_df=0.9), random_state=0)
    fit_in_batches(model, add_filler_words(corpus), corpus.labels, 50)
    assert not any("the" in term.split() for term in model.vocabulary_)
    assert model.score(corpus.texts, corpus.labels) > 0.95


def test_stop_words_and_min_df_apply_to_each_batch():
    model = BPLDA(2, vectorizer=TextVectorizer(stop_words=["Of"], min_df=2))
    model.partial_fit(["rain of wind", "rain of hail"]).partial_fit(["of snow", "snow of sleet"])
    assert list(model.vocabulary_) == ["rain", "snow"]


def test_input_incompatible_with_the_features_is_rejected(make_model, corpus):
    model = fit_in_batches(make_model(), corpus.counts, corpus.labels)
    with pytest.raises(ValueError, match=r"35 features.*36 features"):
        fit_in_batches(model, corpus.counts[:, 1:], corpus.labels)
    with pytest.raises(ValueError, match="cannot read texts"):
        fit_in_batches(model, corpus.texts, corpus.labels)
    with pytest.raises(ValueError, match="bare counts"):
        fit_in_batches(model, corpus.counts, corpus.labels, words=corpus.words)


def test_counts_with_words_are_matched_by_word(make_model, corpus):
    X, y, words = corpus.counts, corpus.labels, corpus.words
    models = [fit_in_batches(make_model(), X[:, :24], y, words=words[:24]) for _ in range(2)]
    order = np.r_[23:-1:-1, 24:36]
    fit_in_batches(models[0], X, y, words=words)
    fit_in_batches(models[1], X[:, order], y, words=[words[column] for column in order])
    assert (
        get_model_state(models[0]) == get_model_state(models[1])
        and list(models[1].vocabulary_) == words
    )


def test_dataframe_column_names_are_checked(corpus):
    frame = pd.DataFrame(corpus.counts.toarray(), columns=corpus.words)
    model = BPLDA(3).partial_fit(frame).partial_fit(frame)
    with pytest.raises(ValueError, match="feature names"):
        model.partial_fit(frame[frame.columns[::-1]])
