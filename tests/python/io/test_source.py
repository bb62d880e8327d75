"""Decoding, and reading standard input."""

import io

import pytest

from pybplda.io import InputError, read, read_batches
from pybplda.io._options import ReadLimits


@pytest.mark.parametrize("block_size", [1, 5, 2**20])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "invalid_bytes"),
    [("utf-8", b"\xff"), ("utf-8-sig", b"\xed\xa0\x80"), ("utf-16", b"\xdc\xdca\0")],
)
def test_invalid_bytes_are_located(write_file, block_size, newline, encoding, invalid_bytes):
    content = f"text{newline}é😀{newline}".encode(encoding)
    options = {"encoding": encoding, "_limits": ReadLimits(text_block_size=block_size)}
    assert read(write_file("a.csv", content), **options).documents == ["é😀"]
    with pytest.raises(InputError, match=f"line 3: this is not {encoding} text"):
        read(write_file("a.csv", content + invalid_bytes), **options)


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"a\n\xc3", "utf-8", "line 2: this is not utf-8"),
        ("a\n".encode("utf-16-le"), "utf-8", "line 1: this is not utf-8"),
        (b"a\n\\ud800\n", "unicode_escape", "line 2: this is not unicode_escape"),
        (b"a\n", "hex", "unknown text encoding 'hex'"),
    ],
)
def test_a_wrong_encoding_is_rejected(write_file, content, encoding, message):
    with pytest.raises(InputError, match=message):
        read(write_file("a.txt", content), encoding=encoding)


def test_standard_input_is_read_incrementally(monkeypatch):
    stream = io.BytesIO(b"text\n" + b"some words\n" * 500_000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    batches = read_batches("-", format="csv", batch_size=2)
    assert next(batches).documents == ["some words"] * 2
    assert stream.tell() < 2_000_000
