"""A fitted estimator of each algorithm."""

import pytest

from pybplda.embeddings import GloVe, SkipGram


@pytest.fixture(scope="module", params=[SkipGram, GloVe])
def model(request, corpus):
    texts = [*corpus.texts, "Café 猫 t0w0"]
    return request.param(12, min_count=1, random_state=0, n_jobs=1).fit(texts)
