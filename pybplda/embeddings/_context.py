"""The state that both trainers use. No random draw or size may depend on the thread count."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
lazy from tqdm.auto import tqdm

from pybplda._utils.arrays import create_aligned_zeros, pad_size
from pybplda.embeddings._config import WorkSizes
from pybplda.embeddings._corpus import EncodedCorpus

MAX_PARTITIONS = 32  # and therefore the maximum number of threads that train
INITIALIZATION_ROWS = 4096  # drawn at once, which bounds the temporary array


@dataclass(frozen=True, eq=False)
class TrainingContext:
    """The corpus, resolved parameters and random generator of one training run."""

    corpus: EncodedCorpus
    n_components: int
    window: int
    learning_rate: float
    n_epochs: int
    sizes: WorkSizes
    random: np.random.Generator
    n_threads: int
    verbose: bool

    def draw_seed(self) -> int:
        """Draw a 63-bit seed for the core."""
        return int(self.random.integers(2**63))

    def create_vectors(self, scale: float) -> np.ndarray:
        """Return one padded row per word, uniform within ``scale / n_components`` of zero."""
        vectors = create_aligned_zeros(self.corpus.n_words, pad_size(self.n_components))
        for start in range(0, len(vectors) if scale else 0, INITIALIZATION_ROWS):
            rows = vectors[start : start + INITIALIZATION_ROWS, : self.n_components]
            rows[...] = self.random.random(rows.shape, np.float32) * 2 - 1
            rows *= scale / self.n_components
        return vectors

    def choose_partition_count(self, n_pairs: float, limit: float) -> int:
        """Return the number P of word partitions: a power of two, at most ``limit``.

        The ``n_pairs`` word-context pairs form P by P blocks, and up to P threads train them.
        """
        n_partitions = min(math.sqrt(n_pairs / self.sizes.min_block_pairs), limit, MAX_PARTITIONS)
        return 2 ** int(math.log2(max(n_partitions, 1)))

    def iter_steps(self, n_steps: int, description: str) -> Iterator[int]:
        """Yield ``range(n_steps)``, with a progress bar if ``verbose``."""
        steps: Iterable[int] = range(n_steps)
        if self.verbose:
            steps = tqdm(steps, description, bar_format="{l_bar}{bar}| {elapsed}<{remaining}")
        yield from steps
