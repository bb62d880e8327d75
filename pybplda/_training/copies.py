"""Merging of copies, so that a repeated document counts as one document with more weight.

Otherwise copies would pass the thresholds of the vocabulary, outweigh the smoothing of rare words,
and make a small corpus get the topic count and the schedule of a large one.
"""

from dataclasses import replace

import numpy as np

from pybplda._data.duplicates import find_first_equal_rows, find_representatives
from pybplda._training.sharding.shards import Shard

# A document's weight is the square root of its copy count, up to this. Oversampling then still
# favors a class, but a few much-repeated documents do not dominate the loss.
MAX_DOCUMENT_WEIGHT = 4.0


def merge_copies(shard: Shard, originals: np.ndarray) -> Shard:
    """Keep one row per document and target. ``originals`` is a result of `group_copies`."""
    if (targets := shard.targets) is None:
        return shard.select_rows(find_representatives(originals))
    keys = np.c_[originals.astype(np.uint32), targets.values.view(np.uint32)]
    groups = find_first_equal_rows(keys.view(f"V{keys[0].nbytes}")[:, 0])
    rows = find_representatives(groups)
    merged = targets.select_rows(rows)
    # A document's targets share its weight in proportion to their rows.
    copy_counts = np.bincount(originals)[originals[rows]]
    scales = np.minimum(np.sqrt(copy_counts), MAX_DOCUMENT_WEIGHT) / copy_counts
    weights = np.bincount(groups, targets.weights)[rows] * scales
    score_weights = np.bincount(groups)[rows] * scales
    labeled_weights = weights[merged.is_labeled]
    weights /= labeled_weights.mean() if labeled_weights.any() else 1
    merged = replace(merged, weights=weights.astype(np.float32), score_weights=score_weights)
    return Shard(shard.corpus.select_rows(rows), merged)
