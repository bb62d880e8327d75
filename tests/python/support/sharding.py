"""Estimators with small shards, and data for comparing a sharded fit with one in memory."""

from dataclasses import replace

import numpy as np
import pytest

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor
from pybplda._training.config import ShardingConfig
from pybplda.io import Stream
from support.corpora import make_synthetic_corpus

# A few thousand short documents fill about twelve of these shards.
SMALL_SHARDS = ShardingConfig(shard_size=6000, text_sample_size=100_000)


class SmallShardsMixin:
    """Trains streams in SMALL_SHARDS. A fit in memory is unaffected."""

    def _make_config(self):
        return replace(super()._make_config(), sharding=SMALL_SHARDS)


class ShardedClassifier(SmallShardsMixin, BPsLDAClassifier):
    pass


class ShardedRegressor(SmallShardsMixin, BPsLDARegressor):
    pass


class ShardedLDA(SmallShardsMixin, BPLDA):
    pass


class ShardedPLSA(SmallShardsMixin, PLSA):
    pass


def make_row_stream(*columns, batch_size=250):
    return Stream.of_rows(list(zip(*columns, strict=True)), batch_size)


def compute_fitted_perplexity(model, counts):
    """Return the perplexity of ``counts`` under the topics and the proportions inferred from it."""
    probabilities = model.transform(counts) @ model.components_
    return np.exp(-(counts.toarray() * np.log(probabilities)).sum() / counts.sum())


@pytest.fixture(scope="session")
def sorted_corpus():
    """3,000 documents on six topics, sorted by label."""
    return make_synthetic_corpus(3000, 6, labels=np.arange(6).repeat(500), length=12, purity=0.5)


@pytest.fixture(scope="session")
def holdout_corpus():
    """1,200 other documents on the topics of `sorted_corpus`."""
    return make_synthetic_corpus(1200, 6, length=12, purity=0.5, seed=1)
