"""Co-occurrence counting in bounded memory.

The corpus is counted one segment at a time, and each segment one group of words at a time. Each
group of the last segment is merged with the earlier segments' counts and arranged for training.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from pybplda import _core
from pybplda.embeddings._context import TrainingContext
from pybplda.embeddings._storage import store_chunks

MAX_GROUPS = 2**13
FULL_SEGMENT_WINDOW = 16  # words; a larger window shortens the segments in proportion


def count_cooccurrences(
    context: TrainingContext, rows: np.ndarray, n_partitions: int
) -> list[tuple[np.ndarray, list[int]]]:
    """Return each group's entries, and the offset of each context partition in them.

    ``rows`` maps a word id to its row in the trainer's arrays.
    """
    tokens, on_disk, window = context.corpus.tokens, context.corpus.on_disk, context.window
    min_groups = min(2 * window * len(tokens) / context.sizes.group_pairs, MAX_GROUPS, len(rows))
    n_groups = n_partitions * math.ceil(min_groups / n_partitions)
    segment_size = (
        context.sizes.segment_tokens * FULL_SEGMENT_WINDOW // max(window, FULL_SEGMENT_WINDOW)
    )
    n_segments = -(-len(tokens) // segment_size)

    def create_counter(segment: int) -> _core.CooccurrenceCounter:
        start = segment * segment_size
        stop = min(start + segment_size, len(tokens))
        return _core.CooccurrenceCounter(tokens, start, stop, rows, window)

    def count_earlier_segments() -> Iterator[np.ndarray]:
        for segment in context.iter_steps(n_segments - 1, "Counting"):
            count_group = partial(create_counter(segment).count_group, n_groups=n_groups)
            yield from _map_in_threads(count_group, iter(range(n_groups)), context.n_threads)

    earlier_counts = store_chunks(count_earlier_segments(), on_disk) if n_segments > 1 else []
    last_counter = create_counter(n_segments - 1)
    seeds = [context.draw_seed() for _ in range(n_groups)]
    offsets: list[list[int]] = [[]] * n_groups

    def finalize_group(group: int) -> np.ndarray:
        entries, offsets[group] = last_counter.finalize_group(
            group, n_groups, earlier_counts[group::n_groups], n_partitions, seeds[group]
        )
        return entries

    groups = context.iter_steps(n_groups, "Merging" if earlier_counts else "Counting")
    entries = store_chunks(_map_in_threads(finalize_group, groups, context.n_threads), on_disk)
    return list(zip(entries, offsets, strict=True))


def _map_in_threads[T](
    function: Callable[[int], T], items: Iterator[int], n_threads: int
) -> Iterator[T]:
    """Yield the results in order, with at most two pending results per thread."""
    pool = ThreadPoolExecutor(n_threads)
    try:
        yield from pool.map(function, items, buffersize=2 * n_threads)
    finally:
        pool.shutdown(cancel_futures=True)
