"""The background topic of supervised models, which absorbs frequent words."""

import numpy as np

from pybplda import _core
from pybplda._training.targets import EPSILON

HALF_BACKGROUND_FREQUENCY = 0.04  # a word in this fraction of the documents has commonness 0.5
MAX_BACKGROUND_FRACTION = 0.97  # of a word's mass, at commonness one
MIN_BACKGROUND_FRACTION = 1e-3  # added for every word
# A word whose documents' groups diverge from the corpus's by this fraction of the labels' entropy
# has its commonness halved.
HALF_COMMONNESS_DIVERGENCE = 0.08
BACKGROUND_PRIOR_FRACTION = 0.035  # the topic's extra prior, as a fraction of the mean length


def has_background_topic(n_topics: int, n_groups: int, n_seeded: int) -> bool:
    """Return whether there are enough topics to use the last one as the background."""
    return n_topics >= min(8, n_groups + 2) and n_topics > n_seeded + 1


def compute_commonness(
    document_counts: np.ndarray, n_documents: int, reference_counts: np.ndarray | None = None
) -> np.ndarray:
    """Map each word's document count to [0, 1). At most 5% of the words exceed 0.5.

    That quantile is taken from ``reference_counts``, by default ``document_counts``.
    """
    reference_counts = document_counts if reference_counts is None else reference_counts
    nonzero = reference_counts[reference_counts > 0]
    rank = len(nonzero) - 1 - len(nonzero) // 20
    midpoint = max(HALF_BACKGROUND_FREQUENCY * n_documents, 5, np.partition(nonzero, rank)[rank])
    return document_counts**2 / (document_counts**2 + midpoint**2)


def compute_background_fractions(commonness: np.ndarray) -> np.ndarray:
    """Return the fraction of each word's mass that belongs to the background topic."""
    return MAX_BACKGROUND_FRACTION * commonness + MIN_BACKGROUND_FRACTION


def reduce_discriminative_commonness(
    commonness: np.ndarray, corpus: _core.Source, members: list[tuple[np.ndarray, np.ndarray]]
) -> None:
    """Lower, in place, the commonness of words that separate the groups: "great", but not "the".

    ``members`` holds each group's row indices in ``corpus``, and their membership fractions.
    """
    common_ids = np.flatnonzero(commonness > 0.05)
    n_common = len(common_ids)
    columns = np.full(len(commonness), n_common)  # all other words share a column that is dropped
    columns[common_ids] = np.arange(n_common)
    joint = np.zeros((len(members), n_common))
    for group_counts, (rows, fractions) in zip(joint, members, strict=True):
        _, word_ids, offsets = corpus.select_rows(rows).to_arrays(1)
        entry_weights = fractions.repeat(offsets[1:] - offsets[:-1])
        group_counts[:] = np.bincount(columns.take(word_ids), entry_weights, n_common + 1)[:-1]
    marginal, totals = joint.sum(axis=1) / max(joint.sum(), 1), np.maximum(joint.sum(axis=0), 1)
    # The KL divergence of p(group | word) from the marginal, less its expected value by chance.
    information = -np.log(marginal + EPSILON)
    nats = (joint * (np.log(joint / totals + EPSILON) + information[:, None])).sum(axis=0)
    divergence = (nats - np.count_nonzero(marginal)) / totals
    relative = np.maximum(divergence, 0) / max((marginal * information).sum(), 0.1)
    commonness[common_ids] /= 1 + (relative / HALF_COMMONNESS_DIVERGENCE) ** 2
