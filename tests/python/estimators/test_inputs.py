"""The document formats that every estimator accepts or rejects."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from support.estimators import are_models_identical, assert_valid_outputs, collect_outputs


def test_documents_with_no_known_word_keep_their_row(fitted_model, corpus):
    texts = ["", corpus.texts[0], " \n", "never seen", None, np.nan]
    assert (fitted_model.count_known_words(texts) > 0).tolist() == [0, 1, 0, 0, 0, 0]
    rows = fitted_model.transform(texts)
    np.testing.assert_allclose(rows[[0, 2, 3, 4, 5]], [fitted_model.topic_shares_] * 5)
    assert np.array_equal(rows[1], fitted_model.transform(corpus.texts)[0])
    assert np.array_equal(fitted_model.transform(pd.Series([np.nan])), rows[:1])
    assert fitted_model.transform([]).shape == (0, 3)


def test_empty_documents_may_be_among_the_training_rows(make_model, corpus):
    texts = ["", *corpus.texts, None]
    assert_valid_outputs(make_model().fit(texts, [0, *corpus.labels, 1]), texts)
    for empty_corpus in (["", " "], np.zeros((2, 5))):
        with pytest.raises(ValueError, match="empty"):
            make_model().fit(empty_corpus, [0, 1])


@pytest.mark.parametrize("container", [tuple, iter, np.array, pd.Series, pd.DataFrame])
def test_every_container_of_texts_gives_the_same_proportions(
    make_model, fitted_model, corpus, container
):
    expected = fitted_model.transform(corpus.texts)
    assert np.array_equal(
        make_model().fit_transform(container(corpus.texts), corpus.labels), expected
    )
    assert np.array_equal(fitted_model.transform(container(corpus.texts)), expected)


def test_a_single_string_is_rejected(make_model, fitted_model):
    for call in (fitted_model.transform, partial(make_model().fit, y=[0, 1])):
        with pytest.raises(ValueError, match="single str"):
            call("ab")


def test_every_matrix_format_gives_the_same_model(make_model, corpus):
    X, y = corpus.counts[:60], corpus.labels[:60]
    int64_indexed = X.copy()
    int64_indexed.indices, int64_indexed.indptr = (
        X.indices.astype(np.int64),
        X.indptr.astype(np.int64),
    )
    reversed_order = np.lexsort((-X.indices, X.tocoo().row))
    unsorted = sp.csr_matrix((X.data[reversed_order], X.indices[reversed_order], X.indptr), X.shape)
    with_duplicates = sp.csr_matrix(
        (X.data.repeat(2) / 2, X.indices.repeat(2), 2 * X.indptr), X.shape
    )
    matrices = [
        int64_indexed,
        unsorted,
        with_duplicates,
        sp.csr_array(X),
        X.toarray(),
        X.toarray().tolist(),
    ]
    matrices += [X.asformat(name) for name in ("csc", "coo", "lil", "dok", "bsr", "dia")]
    matrices += [X.astype(np.uint8), X.astype(np.float32), np.asfortranarray(X.toarray())]
    model = make_model(max_iter=2).fit(X, y)
    for matrix in matrices:
        assert np.array_equal(collect_outputs(model, matrix), collect_outputs(model, X))
        assert are_models_identical(make_model(max_iter=2).fit(matrix, y), model, X)


@pytest.mark.parametrize("matrix_type", [np.array, sp.csr_matrix])
@pytest.mark.parametrize(("count", "name"), [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "inf")])
def test_errors_name_the_invalid_count(make_model, matrix_type, count, name):
    model = make_model().fit(np.eye(2), [0, 1])
    for call in (model.transform, partial(model.fit, y=[0, 1])):
        with pytest.raises(ValueError, match=name):
            call(matrix_type([[1, 0], [2, count]]))


def test_input_incompatible_with_the_training_features_is_rejected(make_model, corpus):
    model = make_model(max_iter=1).fit(corpus.counts, corpus.labels)
    with pytest.raises(ValueError, match=r"35 features.*36 features"):
        model.transform(corpus.counts[:, 1:])
    with pytest.raises(ValueError, match="fitted on a count matrix"):
        model.transform(corpus.texts)


def test_a_model_fitted_on_counts_and_words_accepts_token_lists(make_model, corpus):
    model = make_model().fit(corpus.counts, corpus.labels, words=corpus.words)
    tokens = [text.split() for text in corpus.texts]
    np.testing.assert_allclose(model.transform(tokens), model.transform(corpus.counts), atol=1e-5)
    assert model.top_words(1)[0] == [corpus.words[model.components_[0].argmax()]]
    assert model.count_known_words([None]).tolist() == [0]
    with pytest.raises(ValueError, match="not fitted on raw text"):
        model.transform(corpus.texts)
