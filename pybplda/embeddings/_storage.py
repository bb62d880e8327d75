"""Write-once int32 arrays, in memory or mapped from a temporary file."""

from collections.abc import Iterable

import numpy as np

from pybplda._utils.files import append_bytes, create_temporary_file


def store_chunks(chunks: Iterable[np.ndarray], on_disk: bool) -> list[np.ndarray]:
    """Return ``chunks`` as a list. Their shapes may differ only in the first dimension."""
    if not on_disk:
        return list(chunks)
    array, lengths = _spill_chunks(chunks)
    return np.split(array, np.cumsum(lengths[:-1], dtype=np.int64))


def store_concatenated(chunks: Iterable[np.ndarray], on_disk: bool) -> np.ndarray:
    """Return the concatenation of ``chunks``, of which there must be at least one."""
    return _spill_chunks(chunks)[0] if on_disk else np.concatenate(list(chunks))


def _spill_chunks(chunks: Iterable[np.ndarray]) -> tuple[np.ndarray, list[int]]:
    """Return the mapped concatenation and each chunk's length. Unmapping deletes the file."""
    lengths: list[int] = []
    row_shape: tuple[int, ...] = ()
    with create_temporary_file() as file:
        for chunk in chunks:
            lengths.append(len(chunk))
            row_shape = chunk.shape[1:]
            append_bytes(file, chunk.reshape(-1).view(np.uint8).data)
        shape = (sum(lengths), *row_shape)
        if shape[0] == 0:
            return np.empty(shape, np.int32), lengths
        return np.asarray(np.memmap(file, np.int32, "r", shape=shape)), lengths
