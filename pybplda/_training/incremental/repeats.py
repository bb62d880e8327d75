"""Detection of repeated rows, whose steps decay so that many epochs do not overfit.

``row_sketch`` holds the smallest hashes of the labeled rows so far, sorted. Each entry is a key
with 16 significant bits, which is far too few to recover a document, and then an 8-bit count.
"""

import numpy as np

from pybplda import _core
from pybplda._data.documents import Documents, Texts
from pybplda._model.state import IncrementalState
from pybplda._training.context import TrainingContext

SKETCH_SIZE = 4096  # keys
COUNT_BITS = 8
MAX_COUNT = 2**COUNT_BITS - 1
DISCARDED_MANTISSA_BITS = 7  # of the 23 in a float32
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
SECOND_EPOCH_ROWS = 2000  # this many distinct rows get a second epoch before their steps decay
REPEAT_DECAY_POWER = 4  # a row's step falls with its repeat count to this power
FULL_STEP_NEW_FRACTION = 0.2  # a batch with this fraction of new rows gets full steps
MIN_SAMPLES_FOR_DECAY = 500  # trained samples before steps may decay: few rows need many epochs
MIN_REPEAT_DECAY = 0.005  # the smallest step scale of a repeated batch


def compute_row_keys(
    context: TrainingContext, documents: Documents, labels: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Return the distinct keys of ``rows``. A key depends on the document and on its ``labels``."""
    if isinstance(documents, Texts):  # their counts change when the vocabulary grows
        hashes = _core.compute_text_fingerprints(documents.strings)[rows]
    else:
        hashes = context.corpus.select_rows(rows).compute_fingerprints(context.n_threads)
    label_bits = np.nan_to_num(labels[rows].astype(np.float32), nan=np.inf).view(np.uint32)
    multipliers = np.full(labels.shape[1], HASH_MULTIPLIER).cumprod()
    hashes = (hashes ^ (label_bits * multipliers).sum(axis=1)) * HASH_MULTIPLIER
    # Floating-point keys are ordered like the hashes, and keep their precision when they are small.
    return np.unique(hashes.astype(np.float32).view(np.uint32) >> DISCARDED_MANTISSA_BITS)


def update_repeat_decay(
    sketch: np.ndarray, keys: np.ndarray, state: IncrementalState, max_size: int = SKETCH_SIZE
) -> np.ndarray:
    """Return ``sketch`` with the sorted ``keys`` counted, and set ``state.repeat_decay`` by them.

    If the sketch samples none of the keys, the previous batch's decay is kept.
    """
    known_keys = sketch >> COUNT_BITS
    if len(sketch) >= max_size:
        keys = keys[keys <= known_keys[-1]]
    if len(keys) == 0:
        return sketch
    indices = np.searchsorted(known_keys, keys)
    is_new = indices == np.searchsorted(known_keys, keys, side="right")
    sketch = np.insert(sketch, indices[is_new], keys[is_new] << COUNT_BITS)[:max_size]
    indices = np.searchsorted(sketch, keys << COUNT_BITS)
    indices = indices[indices < len(sketch)]
    sketch[indices] += (sketch[indices] & MAX_COUNT) < MAX_COUNT
    if state.supervised_sample_count >= MIN_SAMPLES_FOR_DECAY:
        counts = sketch[indices] & MAX_COUNT
        full_epochs = 1 + min(len(sketch) / SECOND_EPOCH_ROWS, 1)
        decayed = (full_epochs / counts) ** REPEAT_DECAY_POWER
        scales = np.where(counts == 1, 1 / FULL_STEP_NEW_FRACTION, decayed)
        state.repeat_decay = float(np.clip(scales.mean(), MIN_REPEAT_DECAY, 1))
    return sketch
