"""Conversion of documents to counts, against `collections.Counter`."""

import pickle
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from support.texts import MIXED_ALPHABET, make_random_texts, tokenize_text

from pybplda import TextVectorizer


def to_word_counts(vectorizer, matrix):
    words = vectorizer.get_feature_names_out()
    return [dict(zip(words[row.indices], row.data.tolist(), strict=True)) for row in matrix]


@pytest.mark.parametrize("min_df", [1, 3])
def test_word_counts_match_a_python_counter(min_df):
    texts = make_random_texts(MIXED_ALPHABET, 600, 80) + make_random_texts("ab", 300, 40)
    expected = [Counter(tokenize_text(text)) for text in texts]
    document_counts = Counter(word for row in expected for word in row)
    expected_words = sorted(
        (w for w in document_counts if document_counts[w] >= min_df),
        key=lambda w: (-document_counts[w], w),
    )
    vectorizer = TextVectorizer(min_df=min_df, mask_identifiers=False)
    rows = to_word_counts(vectorizer, vectorizer.fit_transform(texts))
    assert vectorizer.get_feature_names_out().tolist() == expected_words
    assert rows == [
        {w: count for w, count in row.items() if document_counts[w] >= min_df} for row in expected
    ]


def test_bigram_counts_match_a_python_counter_and_stop_at_punctuation():
    texts = make_random_texts("abcdef   .", 150, 200)
    clauses = [[clause.split() for clause in text.split(".")] for text in texts]
    expected = [
        Counter(" ".join(bigram) for words in row for bigram in pairwise(words)) for row in clauses
    ]
    document_counts = Counter(bigram for row in expected for bigram in row)
    vectorizer = TextVectorizer(bigrams=True)
    rows = to_word_counts(vectorizer, vectorizer.fit_transform(texts))
    bigram_counts = [{term: count for term, count in row.items() if " " in term} for row in rows]
    assert any(bigram_counts)
    assert bigram_counts == [
        {bigram: count for bigram, count in row.items() if document_counts[bigram] >= 2}
        for row in expected
    ]


@pytest.mark.parametrize(
    "options",
    [{}, {"max_features": 40}, {"stop_words": ["a"]}, {"stop_words": "frequent"}, {"max_df": 0.2}],
    ids=str,
)
def test_counts_do_not_depend_on_the_thread_count_or_the_method(options):
    texts = make_random_texts("aabcé中文  .", 2500, 100)
    first = TextVectorizer(bigrams=True, n_jobs=1, **options)
    counts = first.fit_transform(texts)
    for n_jobs in (2, 7):
        other = TextVectorizer(bigrams=True, n_jobs=n_jobs, **options)
        for matrix in (
            other.fit_transform(texts),
            pickle.loads(pickle.dumps(other)).transform(texts),
        ):
            assert other.vocabulary_ == first.vocabulary_
            assert np.array_equal(matrix.indices, counts.indices) and (matrix != counts).nnz == 0


@pytest.mark.parametrize("container", [list, iter, pd.Series])
def test_token_lists_are_not_normalized(container):
    documents = [
        [],
        ["New York", "É", "é", "É"],
        None,
        ("\ud800", "中文字", "a-b"),
        np.array(["é"]),
    ]
    vectorizer = TextVectorizer(bigrams=True, stop_words=["a-b"])
    rows = to_word_counts(vectorizer, vectorizer.fit_transform(container(documents)))
    assert rows == [{}, {"New York": 1, "É": 2, "é": 1}, {}, {"\ud800": 1, "中文字": 1}, {"é": 1}]
    assert (
        to_word_counts(vectorizer, pickle.loads(pickle.dumps(vectorizer)).transform(documents))
        == rows
    )


def test_a_vocabulary_with_bigrams_rejects_token_lists():
    texts = ["not good"] * 5
    assert TextVectorizer().fit(texts).transform([["Not", "good"]]).sum() == 2
    with pytest.raises(ValueError, match="fitted on raw text"):
        TextVectorizer(bigrams=True).fit(texts).transform([["not", "good"]])


def test_blank_rows_do_not_shift_the_others():
    vectorizer = TextVectorizer()
    rows = to_word_counts(
        vectorizer, vectorizer.fit_transform(["", "a", None, "\n", "b\nb", pd.NA])
    )
    assert rows == [{}, {"a": 1}, {}, {}, {"b": 2}, {}]


@pytest.mark.parametrize("unit", ["x", "é", "\u0301\u0323", "ﷺ", "中", "한", "😀"], ids=ascii)
def test_a_very_long_token_is_counted(unit):
    texts = ["a" + unit * 200_000, "short"]
    vectorizer = TextVectorizer()
    counts = vectorizer.fit_transform(texts)
    assert to_word_counts(vectorizer, counts)[0] == Counter(tokenize_text(texts[0]))
    assert (vectorizer.transform(texts) != counts).nnz == 0


def test_a_text_above_the_length_limit_is_rejected():
    with pytest.raises(ValueError, match="the limit is"):
        TextVectorizer().fit(["a" * 100_000_001])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", "single str"),
        ([], "no documents"),
        (["", "..."], "may be empty"),
        (["a", b"b"], "Document 1 is bytes.*Decode"),
        (["a", 5], "Document 1 is int"),
        ([["a"], "b"], "others are token lists"),
        ([["a", 1]], "not a string"),
        ([["a\0b"]], "control character"),
        ([[(0, 1)]], "pairs"),
        (np.eye(2), "holds numbers"),
        (pd.DataFrame({"text": ["a"], "label": [1]}), "only its text column"),
    ],
    ids=None,
)
def test_invalid_documents_are_rejected(X, message):
    with pytest.raises(ValueError, match=message):
        TextVectorizer().fit(X)


def test_transform_before_fit_raises():
    with pytest.raises(NotFittedError):
        TextVectorizer().transform(["a"])


@pytest.mark.parametrize("bigrams", [False, True])
def test_counts_of_short_texts_with_repeats_match_a_python_counter(bigrams):
    generator = random.Random(0)
    words = [f"w{index}" for index in range(90)]
    documents = [
        generator.choices(words[:count], k=length)
        for length in range(71)
        for count in (1, 3, 12, 90)
    ]
    texts = [" ".join(document) for document in documents]
    vectorizer = TextVectorizer(min_df=25, bigrams=bigrams)
    counts = vectorizer.fit_transform(texts)
    terms = vectorizer.get_feature_names_out()
    assert not set(terms) >= set(words) and any(" " in term for term in terms) == bigrams
    counters = [Counter([*document, *map(" ".join, pairwise(document))]) for document in documents]
    expected = [[counter[term] for term in terms] for counter in counters]
    for matrix in (counts, vectorizer.transform(texts)):
        assert matrix.has_canonical_format and matrix.data.all()
        assert matrix.toarray().tolist() == expected
