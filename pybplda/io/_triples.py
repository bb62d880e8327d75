"""Count formats with one entry per line: UCI bag of words and Matrix Market."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from ._columns import find_columns
from ._counts import MAX_WORDS, load_vocabulary, parse_block
from ._dataset import Dataset, split_dataset
from ._errors import format_value, make_input_error
from ._options import ReadOptions
from ._source import Block, read_blocks
lazy from ._parsers import CountParser

_MAX_DOCUMENTS = 2**31 - 2  # so that row indices fit in int32
_MAX_EMPTY_DOCUMENTS = 1_000_000  # by which a header's document count may exceed its entry count

_BANNER = re.compile(
    r"%%matrixmarket matrix (?P<layout>coordinate|array(?! pattern)) "
    r"(?P<field>real|double|integer|unsigned-integer|pattern) (?P<symmetry>general|symmetric)"
)

type _Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # counts, columns and rows


class _Storage(NamedTuple):
    """How a file stores its matrix. The defaults describe UCI."""

    is_dense: bool = False  # Every value is listed, column by column, without indices.
    is_pattern: bool = False  # Entries omit their counts.
    is_symmetric: bool = False  # Only one triangle is listed.


def read_triples(options: ReadOptions) -> Iterator[Dataset]:
    """Read the entire matrix, since entries may be in any order, and yield it in batches."""
    find_columns(options, [], options.targets + options.keep)
    blocks = read_blocks(options.path, options.encoding, options.limits)
    (document_count, width, *sizes), storage, remainder = _read_header(options, blocks)
    dense_count = width * (width + 1) // 2 if storage.is_symmetric else document_count * width
    entry_count = dense_count if storage.is_dense else sizes[0]
    make_header_error = partial(make_input_error, options.source, remainder[0] - 1)
    if document_count > min(_MAX_DOCUMENTS, entry_count + _MAX_EMPTY_DOCUMENTS):
        cause = f"the header declares {document_count} documents for {entry_count} entries"
        raise make_header_error(cause)
    if storage.is_symmetric and document_count != width:
        raise make_header_error(
            f"a symmetric matrix must be square, not {document_count} by {width}"
        )
    if width > MAX_WORDS:
        raise make_header_error(f"the header declares {width} words; the limit is {MAX_WORDS}")
    words = load_vocabulary(options)
    if words is not None and len(words) != width:
        cause = f"the header declares {width} words but the vocabulary has {len(words)}"
        raise make_header_error(cause, parameter="vocabulary")

    # Allocate by the entries found, never by the count that the header declares.
    blocks = chain([remainder], blocks)
    parse_entries = _parse_dense_entries if storage.is_dense else _parse_sparse_entries
    (counts, columns, rows), found_count = parse_entries(
        options, blocks, document_count, width, storage
    )
    if found_count != entry_count:
        cause = f"the header declares {entry_count} entries but there are {found_count}"
        raise make_header_error(cause)
    if storage.is_symmetric:
        is_mirrored = rows != columns
        counts = np.concatenate([counts, counts[is_mirrored]])
        rows, columns = np.append(rows, columns[is_mirrored]), np.append(columns, rows[is_mirrored])
    if (rows[1:] < rows[:-1]).any():
        order = np.argsort(rows, kind="stable")
        counts, columns, rows = counts[order], columns[order], rows[order]
    offsets = np.searchsorted(rows, np.arange(document_count + 1, dtype=rows.dtype))
    offsets = offsets.astype(np.int32 if len(rows) < 2**31 else np.int64)
    matrix = sparse.csr_array((counts, columns, offsets), shape=(document_count, width))
    matrix.sum_duplicates()
    lines = range(1, document_count + 1)
    dataset = Dataset(matrix, words=words, source=options.source, lines=lines, unit="row")
    yield from split_dataset(dataset, options.batch_size)


def _parse_sparse_entries(
    options: ReadOptions, blocks: Iterator[Block], height: int, width: int, storage: _Storage
) -> tuple[_Entries, int]:
    """Return the nonzero entries, and the number of entries listed."""
    parser = CountParser(1, width)
    parse = partial(parser.parse_triples, document_count=height, is_pattern=storage.is_pattern)
    parts = [parse_block(options, parser, parse, block) for block in blocks]
    counts, columns, rows = (np.concatenate([part[i] for part, _ in parts]) for i in range(3))
    return (counts, columns, rows), sum(count for _, count in parts)


def _parse_dense_entries(
    options: ReadOptions, blocks: Iterator[Block], height: int, width: int, storage: _Storage
) -> tuple[_Entries, int]:
    """Return the nonzero entries, and the number of values listed."""
    parser = CountParser(1, width)
    count_parts, index_parts, found_count = [], [], 0
    for block in blocks:
        values = parse_block(options, parser, parser.parse_values, block)
        count_parts.append(values[values != 0])
        index_parts.append(np.flatnonzero(values) + found_count)
        found_count += len(values)
    indices = np.concatenate(index_parts)
    if storage.is_symmetric:  # Each column starts at the diagonal.
        diagonal = np.arange(min(width, found_count))
        starts: np.ndarray = diagonal * height - diagonal * (diagonal - 1) // 2
        columns = np.searchsorted(starts[1:], indices, side="right")
        rows = indices - np.append(starts, 0)[columns] + columns
    else:
        columns = indices // max(height, 1)
        rows = indices - columns * height
    counts = np.concatenate(count_parts)
    return (counts, columns.astype(np.int32), rows.astype(np.int32)), found_count


def _read_header(
    options: ReadOptions, blocks: Iterator[Block]
) -> tuple[list[int], _Storage, Block]:
    """Return the sizes, of which a dense file has two, the storage and the rest of the block."""
    sizes: list[int] = []
    needs_banner, storage, size_count = options.format == "mm", _Storage(), 3
    for first_line, block in blocks:
        stream = io.StringIO(block)
        for line, text in enumerate(stream, first_line):
            tokens = text.lower().split()
            if tokens and needs_banner:
                if not (banner := _BANNER.fullmatch(" ".join(tokens))):
                    cause = (
                        "expected '%%MatrixMarket matrix coordinate real general' (or array; "
                        "integer, unsigned-integer or pattern; symmetric), "
                        f"found {' '.join(tokens)[:70]!r}"
                    )
                    raise make_input_error(options.source, line, cause)
                storage = _Storage(
                    is_dense=banner["layout"] == "array",
                    is_pattern=banner["field"] == "pattern",
                    is_symmetric=banner["symmetry"] == "symmetric",
                )
                needs_banner, size_count = False, 2 if storage.is_dense else 3
            elif tokens and not tokens[0].startswith("%"):
                are_integers = all(re.fullmatch("[0-9]{1,30}", token) for token in tokens)
                if not are_integers or len(tokens) != (size_count if options.format == "mm" else 1):
                    names = (
                        "documents and words"
                        if storage.is_dense
                        else "documents, words and entries"
                    )
                    cause = f"expected the numbers of {names}, found "
                    raise make_input_error(options.source, line, cause + format_value(text.strip()))
                sizes += map(int, tokens)
                if len(sizes) == size_count:
                    return sizes, storage, (line + 1, stream.read())
    raise make_input_error(options.source, None, "the file ends inside its header")
