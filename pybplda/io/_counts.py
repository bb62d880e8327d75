"""Count formats with one document per line: LDA-C, SVMlight, Vowpal Wabbit and their dialects."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
lazy from scipy import sparse

from pybplda._utils.formatting import parse_number

from ._batching import make_dataset
from ._columns import apply_default_target, find_columns
from ._dataset import Dataset, split_dataset
from ._errors import format_value, make_input_error
from ._first_id import remove_comments, require_first_id
from ._mallet import LAYOUT_SAMPLE_LINES, LineSplitter, select_line_splitter
from ._options import ReadOptions
from ._sidecar_files import read_vocabulary
from ._source import Block, peek_items, read_blocks
from ._vowpal_wabbit import LinePrefix, has_bigartm_titles, parse_bigartm_prefix, parse_vw_prefix
lazy from ._parsers import CountParser

MAX_WORDS = 100_000_000  # columns of a count matrix
_MAX_BLOCK_SIZE = 2**30  # bytes of UTF-8, so that entry offsets fit in int32
_DIALECT_SAMPLE_TOKENS = 1000  # leading tokens from which SVMlight's dialect is detected
_ID_SAMPLE_LENGTH = 2**14  # leading characters from which numerals are recognized as word ids


def read_ldac(options: ReadOptions) -> Iterator[Dataset]:
    """Read Blei's LDA-C format."""
    parser = CountParser(options.first_id or 0, MAX_WORDS, load_vocabulary(options))
    return _iter_batches(options, _read_trimmed_blocks(options), parser, parser.parse_ldac, [])


def read_svmlight(options: ReadOptions) -> Iterator[Dataset]:
    """Read SVMlight, or MALLET's dialect of it if most of the leading features are words."""
    head, blocks = peek_items(_read_trimmed_blocks(options), 1)
    is_named = bool(head) and _has_named_features(remove_comments(head[0][1]))
    words = load_vocabulary(options)
    # Without a vocabulary, an id is its own column index, so that training and test files agree
    # whichever ids they contain.
    first_id = 0 if is_named else options.first_id
    if first_id is None and words is not None and head:
        first_id, blocks = require_first_id(options, blocks, len(words))
    parser = CountParser(first_id or 0, MAX_WORDS, words)

    def parse_prefix(label: str, query_id: str) -> tuple[Any, ...]:
        return label if is_named else _split_numeric_labels(label), query_id

    parse = partial(parser.parse_svmlight, parse_prefix=parse_prefix, has_named_features=is_named)
    return _iter_batches(options, blocks, parser, parse, ["label", "qid"])


def read_named_words(options: ReadOptions) -> Iterator[Dataset]:
    """Read Vowpal Wabbit, BigARTM's dialect of it, or MALLET's lines of features."""
    head, blocks = peek_items(_read_trimmed_blocks(options), 1)
    line, text = head[0] if head else (1, "")
    dialect = options.format
    if dialect == "vw" and has_bigartm_titles(options, text):
        dialect = "bigartm"
    parse_prefix: Callable[[str], LinePrefix]
    if dialect == "mallet-features":
        split_line = select_line_splitter(text.split("\n", LAYOUT_SAMPLE_LINES))
        parse_prefix, names = partial(_parse_mallet_prefix, split_line), ["id", "label"]
    elif dialect == "bigartm":
        parse_prefix, names = parse_bigartm_prefix, ["id"]
    else:
        parse_prefix, names = parse_vw_prefix, ["label", "weight", "id"]

    def bind_parser(parser: CountParser) -> Callable[..., Any]:
        return partial(parser.parse_named_words, parse_prefix=parse_prefix, dialect=dialect)

    words = load_vocabulary(options)
    parser = CountParser(0, MAX_WORDS, words)
    if words is not None:
        probe = CountParser(0, MAX_WORDS)
        sample = text[: text.find("\n", _ID_SAMPLE_LENGTH) + 1] or text
        parse_block(options, probe, bind_parser(probe), (line, sample))
        parser.has_numeric_ids = _are_word_ids(probe.words, words)
    return _iter_batches(options, blocks, parser, bind_parser(parser), names)


def _are_word_ids(features: list[str], words: list[str]) -> bool:
    """Return whether `features` are numerals of one namespace, and not all among `words`."""
    parts = [feature.rpartition("^") for feature in features]
    return (
        all(name.isascii() and name.isdigit() for _, _, name in parts)
        and len({namespace for namespace, _, _ in parts}) == 1
        and not set(features).issubset(words)
    )


def load_vocabulary(options: ReadOptions) -> list[str] | None:
    """Read the file `options.vocabulary`, if there is one."""
    path = options.vocabulary
    return None if path is None else read_vocabulary(path, options.encoding)


def parse_block(
    options: ReadOptions, parser: CountParser, parse: Callable[..., Any], block: Block
) -> Any:
    """Call `parse`, a method of `parser`, on `block`, and add the location to its errors."""
    line, text = block
    data = (text if text.endswith("\n") else text + "\n").encode()
    if len(data) > _MAX_BLOCK_SIZE:
        raise make_input_error(options.source, line, "this or a later line is longer than 1 GiB")
    try:
        return parse(data, line)
    except ValueError as error:
        raise make_input_error(options.source, parser.line, str(error)) from None


def _read_trimmed_blocks(options: ReadOptions) -> Iterator[Block]:
    """Yield the file without its trailing blank lines."""
    next_line = 1
    for line, text in read_blocks(options.path, options.encoding, options.limits):
        if text := text.rstrip(" \t\n"):
            yield next_line, "\n" * (line - next_line) + text + "\n"
            next_line = line + text.count("\n") + 1


def _iter_batches(
    options: ReadOptions,
    blocks: Iterable[Block],
    parser: CountParser,
    parse: Callable[..., Any],
    field_names: Sequence[str],
) -> Iterator[Dataset]:
    if "label" in field_names:
        options = apply_default_target(options)
    indices = find_columns(options, field_names, options.targets + options.keep)
    for block in blocks:
        arrays, lines, fields = parse_block(options, parser, parse, block)
        counts = sparse.csr_array(arrays, shape=(len(lines), parser.width))
        counts.sum_duplicates()
        columns = [[row[index] for row in fields] for index in indices]
        dataset = make_dataset(options, counts, lines, columns)
        dataset.words = parser.words.copy() or None
        if "weight" in field_names:  # Its numeric value follows the named fields.
            weights = np.array([row[-1] for row in fields])
            dataset.weights = weights if (weights != 1).any() else None
        yield from split_dataset(dataset, options.batch_size)


def _has_named_features(text: str) -> bool:
    tokens = text.split(None, _DIALECT_SAMPLE_TOKENS)[:_DIALECT_SAMPLE_TOKENS]
    features = [token.rpartition(":")[0] for token in tokens if ":" in token]
    features = [name for name in features if name != "qid"]
    return 2 * sum(parse_number(name) is None for name in features) > len(features)


def _split_numeric_labels(label: str) -> str | list[str]:
    labels = label.split(",")
    if label and any(parse_number(part) is None for part in labels):
        raise ValueError(f"the label {format_value(label)} is not a number")
    return labels if len(labels) > 1 else label


def _parse_mallet_prefix(split_line: LineSplitter, line: str) -> LinePrefix:
    name, label, remainder = split_line(line)
    return (name, label), remainder
