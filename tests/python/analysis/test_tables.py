"""The table of topics."""

import pytest

from pybplda import BPLDA, BPsLDARegressor


def test_the_table_has_names_words_and_effects(corpus):
    model = BPsLDARegressor(3, random_state=0, n_jobs=1).fit(corpus.texts, corpus.labels)
    table = model.name_topics({1: "One"}).topic_table(4)
    assert table.loc[1, "name"] == "One" and table["words"].tolist() == model.top_words(4)
    average = model.coef_[0] @ model.topic_shares_
    assert table["effect on target"].tolist() == pytest.approx(model.coef_[0] - average)
    unsupervised = BPLDA(2, n_jobs=1).fit(corpus.counts)
    assert list(unsupervised.topic_table()) == ["name", "share", "words"]
