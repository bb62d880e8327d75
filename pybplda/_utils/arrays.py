"""Float32 arrays with the alignment and padding that the kernel requires."""

import math

import numpy as np

from pybplda import _core

ALIGNMENT = 64  # bytes: one cache line


def pad_size(size: int) -> int:
    """Round ``size`` up to a multiple of the widest SIMD vector."""
    return -(-size // _core.PADDING) * _core.PADDING


def create_aligned_zeros(*shape: int) -> np.ndarray:
    """Return float32 zeros whose address is a multiple of ALIGNMENT."""
    size = math.prod(shape)
    buffer = np.zeros(size + _core.PADDING, np.float32)
    start = -buffer.ctypes.data % ALIGNMENT // buffer.itemsize
    return buffer[start : start + size].reshape(shape)


def copy_aligned(array: np.ndarray) -> np.ndarray:
    """Return an aligned float32 copy of ``array``."""
    copy = create_aligned_zeros(*array.shape)
    copy[...] = array
    return copy
