"""The options and the size limits that the readers receive."""

import sys
from dataclasses import dataclass

from ._errors import get_source_name

SPREADSHEET_FORMATS = ("csv", "tsv", "xlsx")  # the formats that `iter_table_chunks` reads
UNLIMITED_BATCH_SIZE = sys.maxsize  # a `batch_size` that also lifts `max_batch_length`


@dataclass(frozen=True, kw_only=True)
class ReadLimits:
    """Buffer sizes and size limits. Lengths are in characters."""

    count_block_size: int = 2**20  # bytes decoded at a time from a count format
    # The same for a text format: small, so that a block and its rows stay in the CPU cache.
    text_block_size: int = 2**15
    max_text_length: int = 100_000_000  # of a document or a CSV field; the tokenizer's limit
    max_line_length: int = 2**28  # also of a CSV record that spans lines
    max_json_line_length: int = 2**30  # larger, because an array is often written on one line
    max_batch_length: int = 2**25  # total length of the texts at which a batch ends early
    max_workbook_size: int = 2**30  # bytes of uncompressed XML
    max_sheet_cells: int = 2**25  # from A1 to the last row and column with content


DEFAULT_LIMITS = ReadLimits()


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The normalized arguments of `read_batches`."""

    path: str
    format: str
    texts: tuple[str, ...]
    preferred_texts: tuple[str, ...]
    targets: tuple[str, ...]
    keep: tuple[str, ...]
    vocabulary: str | None
    encoding: str
    separator: str | None
    quotes: bool | None
    header: bool
    skip_rows: int | None
    sheet: str | None
    first_id: int | None
    batch_size: int
    limits: ReadLimits

    @property
    def source(self) -> str:
        """The name of the input in messages."""
        return get_source_name(self.path)
