"""Open a path or standard input, gzipped or not, and decode it in blocks of complete lines."""

import codecs
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any
lazy import gzip

from ._errors import InputError, get_source_name, make_input_error
from ._options import DEFAULT_LIMITS, ReadLimits

type Block = tuple[int, str]  # the number of the first line, and the text
type LineChunk = tuple[range, list[str]]  # line numbers and lines

# The codecs whose strict decoders can return surrogates, which are not valid text.
_ESCAPE_CODECS = ("unicode-escape", "raw-unicode-escape", "utf-7")
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_rereadable(path: str) -> bool:
    """Return False for a pipe. A missing file is reported when it is read."""
    return path != "-" and (os.path.isfile(path) or os.path.isdir(path) or not os.path.exists(path))


def peek_items[T](items: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """Return the first `count` items, and an iterator over all items."""
    head = list(islice(items, count))
    return head, chain(head, items)


@contextmanager
def open_binary(path: str) -> Iterator[Any]:
    """Open a file, or standard input for "-", and decompress it if it is gzipped."""
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            stack.callback(stream.detach)
        # Test only the first byte of gzip's magic number: a pipe may not have delivered more.
        if stream.peek(1)[:1] != b"\x1f":
            yield stream
            return
        try:
            yield stack.enter_context(gzip.GzipFile(fileobj=stream))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            cause = f"corrupt gzip data: {error}"
            raise make_input_error(get_source_name(path), None, cause) from None


def make_line_length_error(source: str, line: int, max_length: int) -> InputError:
    """Build the error for a line of more than `max_length` characters."""
    cause = f"this line is longer than the limit of {max_length:,} characters"
    return make_input_error(source, line, cause)


def read_blocks(path: str, encoding: str, limits: ReadLimits = DEFAULT_LIMITS) -> Iterator[Block]:
    """Yield blocks of complete lines, with CR and CRLF translated to LF."""
    decoder = _BlockDecoder(path, encoding, limits.count_block_size, limits.max_line_length)
    for block in decoder.iter_blocks(cr_ends_line=True):
        text = block.replace("\r\n", "\n").replace("\r", "\n") if "\r" in block else block
        yield decoder.line, text
        decoder.line += text.count("\n")


def read_line_chunks(
    path: str, encoding: str, limits: ReadLimits = DEFAULT_LIMITS, *, keep_ends: bool = False
) -> Iterator[LineChunk]:
    """Yield nonempty lists of lines.

    With `keep_ends`, lines end at LF, CR or CRLF and include the terminator, as the csv module
    expects. Otherwise CR ends a line only in a file that has no LF, so that a CR inside a text
    cannot shift the rows after it.
    """
    decoder = _BlockDecoder(path, encoding, limits.text_block_size, limits.max_line_length)
    for text in decoder.iter_blocks(cr_ends_line=keep_ends):
        if keep_ends:
            lines = io.StringIO(text, newline="").readlines()
        else:
            lines = text.split("\r" if decoder.line == 1 and "\n" not in text else "\n")
            if not lines[-1]:
                lines.pop()
            if "\r" in text:
                lines = list(map(str.rstrip, lines, repeat("\r")))
        yield range(decoder.line, decoder.line + len(lines)), lines
        decoder.line += len(lines)


def read_lines(path: str, encoding: str) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the terminator."""
    chunks = read_line_chunks(path, encoding)
    return chain.from_iterable(zip(numbers, lines, strict=True) for numbers, lines in chunks)


@dataclass
class _BlockDecoder:
    """Decodes a file strictly. The caller advances `line`, which locates errors, for each block."""

    path: str
    encoding: str
    block_size: int  # bytes
    max_line_length: int  # characters
    line: int = 1

    def iter_blocks(self, *, cr_ends_line: bool) -> Iterator[str]:
        """Yield nonempty blocks of complete lines."""
        source = get_source_name(self.path)
        terminators = "\n\r" if cr_ends_line else "\n"
        pending: list[str] = []  # the parts of an incomplete line
        pending_length = 0
        try:
            for text, is_last in self._decode_file(hold_final_cr=cr_ends_line):
                if pending_length + len(text) > self.max_line_length:
                    ends = [index for index in map(text.find, terminators) if index >= 0]
                    # One more character is allowed, for the CR of a CRLF.
                    if pending_length + min(ends, default=len(text)) > self.max_line_length + 1:
                        raise make_line_length_error(source, self.line, self.max_line_length)
                end = len(text) if is_last else max(map(text.rfind, terminators)) + 1
                if end or (is_last and pending_length):
                    block = "".join([*pending, text[:end]])
                    pending, pending_length = [], 0
                    yield block
                pending.append(text[end:])
                pending_length += len(text) - end
        except UnicodeError as error:
            cause = f"this is not {self.encoding} text; set encoding, such as cp1252 or utf-16"
            if isinstance(error, UnicodeDecodeError):
                cause = (
                    f"this is not {self.encoding} text at byte 0x{error.object[error.start]:02X}; "
                    "correct that byte, and set encoding only for a file that is wholly in "
                    "another encoding, such as cp1252 or utf-16"
                )
            raise make_input_error(source, self.line, cause, parameter="encoding") from None

    def _decode_file(self, *, hold_final_cr: bool) -> Iterator[tuple[str, bool]]:
        """Yield parts of the text, without its BOM, and whether each ends the file.

        At invalid input, yield the text before it and then raise UnicodeError. With
        `hold_final_cr`, a CRLF is never split between two parts.
        """
        with open_binary(self.path) as stream:
            codec = self._find_codec()
            decoder = codec.incrementaldecoder()
            is_first, is_last, is_valid, held = True, False, True, ""
            failure = UnicodeError()
            while is_valid and not is_last:
                data, state = stream.read(self.block_size), decoder.getstate()
                is_last = not stream.peek(1)
                try:
                    text = held + decoder.decode(data, is_last)
                except UnicodeDecodeError as error:
                    decoder.setstate(state)
                    failure = error
                    valid_size = max(0, len(data) - len(error.object) + error.start)
                    text, is_valid = held + decoder.decode(data[:valid_size]), False
                if codec.name in _ESCAPE_CODECS and (surrogate := _SURROGATE.search(text)):
                    text, is_valid = text[: surrogate.start()], False
                if is_first and text:
                    text, is_first = text.removeprefix("\ufeff"), False
                    if "\0" in text[:2]:  # UTF-16 or UTF-32 without a BOM
                        text, is_valid, failure = "", False, UnicodeError()
                may_split_crlf = hold_final_cr and is_valid and not is_last and text.endswith("\r")
                held = "\r" if may_split_crlf else ""
                yield text.removesuffix(held), is_last and is_valid
        if not is_valid:
            raise failure

    def _find_codec(self) -> codecs.CodecInfo:
        try:
            # Unlike codecs.lookup, TextIOWrapper rejects codecs that are not text encodings.
            return codecs.lookup(io.TextIOWrapper(io.BytesIO(), self.encoding).encoding)
        except LookupError:
            source, cause = get_source_name(self.path), f"unknown text encoding {self.encoding!r}"
            raise make_input_error(source, None, cause, parameter="encoding") from None
