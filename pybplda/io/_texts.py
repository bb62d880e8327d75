"""Texts outside tables: plain lines, fastText's and MALLET's lines, and directories."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from ._batching import ColumnChunk, check_text_length, select_batches
from ._columns import apply_default_target
from ._dataset import Dataset
from ._directories import iter_files
from ._errors import make_input_error
from ._mallet import LAYOUT_SAMPLE_LINES, select_line_splitter
from ._options import ReadOptions
from ._source import LineChunk, read_blocks, read_line_chunks

_LABEL_SEARCH_LINES = 100  # leading lines of a "txt" file in which a label makes it fastText
# A token with this prefix. The lookbehind comes second, so that `re` searches for a literal.
# fastText separates tokens only at ASCII whitespace and NUL.
_FASTTEXT_LABEL = re.compile(r"__label__(?<![^\0\t-\r ]__label__)([^\0\t-\r ]*)[\0\t-\r ]*")
_LABEL_SEPARATOR = re.compile(r"[,;|]+(?:__label__|$)")


def read_text_lines(options: ReadOptions) -> Iterator[Dataset]:
    """Read one document per line, with fastText's labels if the format has them."""
    chunks = read_line_chunks(options.path, options.encoding, options.limits)
    leading_chunks: list[LineChunk] = []
    has_labels = options.format == "fasttext"
    for numbers, lines in chunks if options.format == "txt" else ():
        leading_chunks.append((numbers, lines))
        has_labels = any(map(_FASTTEXT_LABEL.search, lines[: _LABEL_SEARCH_LINES + 1 - numbers[0]]))
        if has_labels or numbers[-1] >= _LABEL_SEARCH_LINES:
            break
    chunks = chain(leading_chunks, chunks)
    if has_labels:
        columns = ((numbers, _split_fasttext_lines(lines)) for numbers, lines in chunks)
        return select_batches(apply_default_target(options), ["text", "label"], columns)
    return select_batches(options, ["text"], ((numbers, [lines]) for numbers, lines in chunks))


def _split_fasttext_lines(lines: list[str]) -> list[list[Any]]:
    """Return the texts and their labels: a list if a line has several, and "" if it has none."""
    rows = list(map(_FASTTEXT_LABEL.split, lines))  # text and labels alternate
    if set(map(len, rows)) == {3}:
        parts = list(chain.from_iterable(rows))
        # Each line starts with its only label.
        if not any(parts[::3]) and not any(map(_LABEL_SEPARATOR.search, set(parts[1::3]))):
            return [parts[2::3], parts[1::3]]
    texts = ["".join(row[::2]) for row in rows]
    split_token = cache(_split_label_token)
    labels = [[label for token in row[1::2] for label in split_token(token)] for row in rows]
    return [texts, [row if len(row) > 1 else "".join(row) for row in labels]]


def _split_label_token(token: str) -> list[str]:
    """Remove the separators from "a," or "a,__label__b". A label of punctuation alone is kept."""
    return list(filter(None, _LABEL_SEPARATOR.split(token))) or [token]


def read_mallet(options: ReadOptions) -> Iterator[Dataset]:
    """Read a name, a label and a text from each line."""
    names = ["id", "label", "text"]
    return select_batches(apply_default_target(options), names, _iter_mallet_chunks(options))


def _iter_mallet_chunks(options: ReadOptions) -> Iterator[ColumnChunk]:
    chunks = read_line_chunks(options.path, options.encoding, options.limits)
    leading_chunks: list[LineChunk] = []
    for numbers, lines in chunks:
        leading_chunks.append((numbers, lines))
        if numbers[-1] >= LAYOUT_SAMPLE_LINES:
            break
    split_line = select_line_splitter([line for _, lines in leading_chunks for line in lines])
    for numbers, lines in chain(leading_chunks, chunks):
        fields: list[str] = []
        try:
            for line in lines:
                fields += split_line(line)
        except ValueError as error:
            raise make_input_error(options.source, numbers[len(fields) // 3], str(error)) from None
        yield numbers, [fields[index::3] for index in range(3)]


def read_directory(options: ReadOptions) -> Iterator[Dataset]:
    """Read one document per file, labeled with the name of its top-level subdirectory."""
    names, chunks = ["id", "label", "text"], _iter_directory_chunks(options)
    return select_batches(apply_default_target(options), names, chunks, "row")


def _iter_directory_chunks(options: ReadOptions) -> Iterator[ColumnChunk]:
    root = Path(options.path)
    for row, path in enumerate(map(Path, iter_files(options.path)), 1):
        name = path.relative_to(root)
        label = name.parts[0] if len(name.parts) > 1 else None
        text = _read_document(options, str(path))
        yield range(row, row + 1), [[name.as_posix()], [label], [text]]


def _read_document(options: ReadOptions, path: str) -> str:
    blocks, length = [], 0
    for _, text in read_blocks(path, options.encoding, options.limits):
        length += len(text)
        check_text_length(options, path, None, length)
        blocks.append(text)
    return "".join(blocks)
