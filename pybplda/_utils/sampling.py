"""Top-k selection and smallest-key sampling."""

import numpy as np


def find_top_columns(scores: np.ndarray, n: int) -> np.ndarray:
    """Return the columns of each row's ``n`` largest scores, descending; ties by column index."""
    n = min(n, scores.shape[1])
    top_columns = np.empty((len(scores), n), np.int64)
    for row, output in zip(scores, top_columns, strict=True):
        candidates = np.flatnonzero(row >= np.partition(row, -n)[-n]) if n else output
        output[:] = candidates[np.argsort(-row[candidates], kind="stable")[:n]]
    return top_columns


def split_by_smallest_key(
    keys: np.ndarray,
    *,
    sizes: np.ndarray | None = None,
    max_size: int = 0,
    max_count: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the sampled and of the other items, both by ascending key.

    The sample is the longest prefix with at most ``max_count`` items whose ``sizes`` sum to at most
    ``max_size``. With random or hashed keys it is uniform, so samples of batches can be merged.
    """
    order = np.argsort(keys, kind="stable")
    n_sampled = len(order) if max_count is None else max_count
    if sizes is not None:
        n_sampled = min(n_sampled, int(np.searchsorted(np.cumsum(sizes[order]), max_size, "right")))
    return order[:n_sampled], order[n_sampled:]
