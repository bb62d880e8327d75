import numpy as np
import pytest

from pybplda._streaming import dealer, survey
from pybplda._training import checkpoint


@pytest.fixture
def small_shards(monkeypatch):
    """A few thousand short documents then make a dozen shards."""
    monkeypatch.setattr(dealer, "SHARD_SIZE", 6000)
    monkeypatch.setattr(survey, "SAMPLE_SIZE", 100_000)


@pytest.fixture
def eager_checkpoints(monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS", (0, 0))
    monkeypatch.setattr(checkpoint, "MOST_OVERHEAD", 1e9)


@pytest.fixture(scope="session")
def ordered(make_corpus):
    """3,000 documents on six themes, sorted by theme."""
    return make_corpus(n_themes=6, labels=sorted(list(range(6)) * 500), length=12, purity=0.5)


@pytest.fixture(scope="session")
def unseen(make_corpus):
    return make_corpus(1200, 6, length=12, purity=0.5, seed=1)


@pytest.fixture(scope="session")
def misfit(unseen):
    """The perplexity of unseen documents under a model's topics and their fitted proportions."""

    def measure(model):
        chances = model.transform(unseen.counts) @ model.components_
        return np.exp(-(unseen.counts.toarray() * np.log(chances)).sum() / unseen.counts.sum())

    return measure
