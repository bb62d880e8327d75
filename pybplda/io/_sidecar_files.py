"""The vocabulary and label files that accompany a corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from operator import itemgetter

from ._dataset import Dataset
from ._errors import format_value, get_source_name, make_input_error
from ._source import read_lines
from ._targets import make_raw_targets

_MAX_ID_DIGITS = 18  # so that an id fits in int64


def read_vocabulary(path: str, encoding: str) -> list[str]:
    """Read one word per line, or gensim's lines of id, word and frequency."""
    source = get_source_name(path)
    lines = [(line, text.strip(" \t")) for line, text in read_lines(path, encoding)]
    while lines and not lines[-1][1]:
        lines.pop()
    if not lines:
        raise make_input_error(source, None, "the vocabulary is empty")
    # gensim writes the number of documents on the first line.
    body = lines[1:] if _is_integer(lines[0][1]) else lines
    if body and all("\t" in text and _is_integer(text.split("\t")[0]) for _, text in body):
        lines = _sort_gensim_entries(source, body)
    word_lines: dict[str, int] = {}
    for line, word in lines:
        if not word:
            raise make_input_error(source, line, "a blank line in the vocabulary")
        if word_lines.setdefault(word, line) != line:
            cause = f"the word {format_value(word)} repeats line {word_lines[word]}"
            raise make_input_error(source, line, cause)
    return list(word_lines)


def attach_labels(batches: Iterable[Dataset], path: str, encoding: str) -> Iterator[Dataset]:
    """Set each document's target to the corresponding line of the label file at `path`."""
    source = get_source_name(path)
    label_lines = read_lines(path, encoding)
    count = 0
    for batch in batches:
        labels = list(map(itemgetter(1), islice(label_lines, len(batch))))
        count += len(labels)
        if len(labels) < len(batch):
            raise make_input_error(source, None, f"{count} labels, but there are more documents")
        lines = range(count - len(labels) + 1, count + 1)
        labeled = replace(batch, source=source, lines=lines, unit="line")
        labeled.targets = make_raw_targets(labeled, [labels])
        yield labeled
    for line, text in label_lines:
        if text.strip():
            raise make_input_error(source, line, f"more labels than the {count} documents")


def _is_integer(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= _MAX_ID_DIGITS


def _sort_gensim_entries(source: str, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Return the line and the word of each entry, ordered by id. Ids must be consecutive."""
    entries = sorted((int(text.split("\t")[0]), line, text.split("\t")[1]) for line, text in lines)
    for expected, (word_id, line, _) in enumerate(entries, min(entries[0][0], 1)):
        if word_id != expected:
            raise make_input_error(source, line, f"expected word id {expected}, found {word_id}")
    return [(line, word) for _, line, word in entries]
