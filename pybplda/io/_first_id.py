"""Decide whether the word ids of a count file start at 0 or at 1.

An SVMlight file with a vocabulary determines its first id if it contains id 0, the id equal to the
vocabulary's size, or scikit-learn's header comment. The first id is never guessed.

In this module, `options` holds keyword arguments of `read_batches`.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ._errors import make_input_error
from ._formats import FIRST_ID_FORMATS, resolve_format
from ._options import ReadOptions
from ._sidecar_files import read_vocabulary
from ._source import Block, peek_items, read_blocks

_MAX_BUFFERED_BLOCKS = 64  # blocks of a pipe that are held in memory and searched for the first id
_SKLEARN_HEADER = re.compile(r"(?:#.*\n)*?# Column indices are (zero|one)-based")


def resolve_first_id(
    path: str,
    options: Mapping[str, Any],
    *,
    corpus_first_id: int | None = None,
    model_first_id: int | None = None,
    model_corpus_first_id: int | None = None,
) -> int | None:
    """Return the `first_id` with which to read `path`, or None to leave it to the reader.

    The first of these that is not None applies: ``options["first_id"]``, `corpus_first_id`, the
    file's own content, `model_first_id`, `model_corpus_first_id`. Detected ids apply only to
    SVMlight files with a vocabulary.

    Parameters
    ----------
    corpus_first_id : int, optional
        The result of `detect_corpus_first_id` for the files that are read together with `path`.
    model_first_id, model_corpus_first_id : int, optional
        The `first_id` and the `corpus_first_id` of a model's training files.
    """
    if (first_id := options.get("first_id")) is not None:
        return first_id
    format = resolve_format(path, options.get("format"))
    if format != "svmlight" or not options.get("vocabulary"):
        return model_first_id if format in FIRST_ID_FORMATS else None
    if corpus_first_id is not None:
        return corpus_first_id
    candidates = (detect_corpus_first_id([path], options), model_first_id, model_corpus_first_id)
    return next((candidate for candidate in candidates if candidate is not None), None)


def detect_corpus_first_id(paths: Iterable[str | None], options: Mapping[str, Any]) -> int | None:
    """Return the first id of SVMlight files that share a vocabulary, if any of them determines it.

    Other formats are skipped. So are pipes, which can be read only once.
    """
    vocabulary, encoding = options.get("vocabulary"), options.get("encoding", "utf-8")
    if not (vocabulary and os.path.isfile(vocabulary)):
        return None
    files = filter(os.path.isfile, filter(None, paths))
    svmlight = [path for path in files if resolve_format(path, options.get("format")) == "svmlight"]
    word_count = len(read_vocabulary(os.fspath(vocabulary), encoding)) if svmlight else 0
    detected = (_search_blocks(read_blocks(path, encoding), word_count) for path in svmlight)
    return next((first_id for first_id in detected if first_id is not None), None)


def require_first_id(
    options: ReadOptions, blocks: Iterator[Block], word_count: int
) -> tuple[int, Iterator[Block]]:
    """Return the first id of an open SVMlight file and all its blocks, or raise InputError."""
    is_pipe = options.path == "-" or not os.path.isfile(options.path)
    searched: Iterable[Block]
    if is_pipe:
        searched, blocks = peek_items(blocks, _MAX_BUFFERED_BLOCKS)
    else:
        searched = read_blocks(options.path, options.encoding, options.limits)
    first_id = _search_blocks(searched, word_count)
    if first_id is None:
        cause = (
            "cannot determine whether word ids start at 0 or 1: "
            f"{'the start of the input' if is_pipe else 'the file'} has neither id 0 nor id "
            f"{word_count}, the size of the vocabulary; set first_id"
        )
        raise make_input_error(options.source, None, cause, parameter="first_id")
    return first_id, blocks


def remove_comments(text: str) -> str:
    """Remove the comments from lines of SVMlight. One may directly follow a number."""
    return re.sub(r"#(?<![^\s\d.]#).*", "", text)


def _search_blocks(blocks: Iterable[Block], word_count: int) -> int | None:
    for line, text in blocks:
        if line == 1 and (header := _SKLEARN_HEADER.match(text)):
            return int(header[1] == "one")
        entries = remove_comments(text)
        for first_id, boundary_id in enumerate((0, word_count)):
            if re.search(rf"{boundary_id}:(?<!\S{boundary_id}:)", entries):
                return first_id
    return None
