"""Read documents and their targets from tables, text files and count formats."""

from ._dataset import Dataset
from ._errors import InputError
from ._read import read, read_batches
from ._stream import Stream

__all__ = ["Dataset", "InputError", "Stream", "read", "read_batches"]
