"""The export to pyLDAvis."""

import json

from pybplda import BPsLDAClassifier


def test_pyldavis_preserves_the_topic_indices(corpus):
    model = BPsLDAClassifier(4, random_state=0, n_jobs=1).fit(corpus.texts, corpus.labels)
    prepared = model.to_pyldavis(corpus.texts, lambda_step=0.5)
    for topic, words in enumerate(model.top_words(3)):
        assert prepared.sorted_terms(topic).Term.tolist()[:3] == words
    assert json.loads(prepared.to_json())["mdsDat"]["topics"] == [1, 2, 3, 0]
