"""Detection of copies and near-duplicates."""

import numpy as np
import pytest
import scipy.sparse as sp
from support.duplicates import make_random_texts, make_retweeted_rows

from pybplda import TextVectorizer
from pybplda._data.documents import Counts
from pybplda._data.duplicates import MIN_SIMILARITY, DuplicateRule, group_copies


def count_texts(texts):
    counts = TextVectorizer(min_df=1, bigrams=True).fit_transform(texts)
    return Counts(counts).to_source().to_corpus(1)


def group_rows(corpus, n_threads=1):
    return DuplicateRule.from_corpus(corpus, 1).group_rows(corpus, n_threads)


@pytest.mark.parametrize("seed", range(3))
def test_retweets_and_tagged_copies_join_their_original_and_nothing_else(seed):
    corpus = count_texts(make_retweeted_rows(700, seed)[0])
    groups = group_rows(corpus)
    assert (groups == np.tile(np.arange(700), 3)).mean() > 0.99
    assert (groups % 700 == np.arange(2100) % 700).all()
    np.testing.assert_array_equal(group_rows(corpus, 3), groups)


def test_most_copies_that_are_truncated_by_a_third_join_their_original():
    texts = make_random_texts(300, length=30)
    texts += [" ".join(text.split()[:20]) for text in texts]
    assert (group_rows(count_texts(texts))[300:] == np.arange(300)).mean() > 0.85


def test_long_documents_with_an_added_signature_are_near_duplicates():
    texts = make_random_texts(300, length=400, n_words=20_000)
    texts += [f"{text} sent from my telephone, please excuse any typos" for text in texts[:50]]
    assert group_rows(count_texts(texts)).tolist() == [*range(300), *range(50)]


@pytest.mark.parametrize("seed", range(3))
def test_matches_agree_with_the_definition(seed):
    generator = np.random.default_rng(seed)
    references = generator.poisson(0.05, (60, 500))
    queries = references * (generator.random((60, 500)) > np.linspace(0, 0.7, 60)[:, None])
    weights = generator.uniform(1, 5, 500).astype(np.float32)
    rule = DuplicateRule(weights, min_shared_weight=10.0)
    corpora = [Counts(sp.csr_matrix(x)).to_source().to_corpus(1) for x in (queries, references)]
    is_match = rule.match_rows(*corpora, 1)
    similarity = queries @ weights / (references @ weights)
    assert not is_match[similarity < MIN_SIMILARITY - 1e-6].any()
    assert is_match[similarity > 0.8].all() and (similarity > 0.8).sum() > 10


def test_common_short_texts_and_empty_ones_are_not_duplicates():
    texts = make_random_texts(400) + ["very good"] * 60 + [""] * 40
    corpus = count_texts(texts)
    assert group_rows(corpus).tolist() == list(range(500))
    assert group_copies(corpus, 1) is None


def test_copies_are_grouped_only_if_there_are_enough():
    texts = make_random_texts(400)
    assert group_copies(count_texts(texts + texts[:5]), 1) is None
    copies = [text.upper() for text in texts[:100]]
    assert group_copies(count_texts(texts + copies), 1).tolist() == [*range(400), *range(100)]
