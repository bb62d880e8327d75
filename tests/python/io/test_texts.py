import random
import re

import pytest

from pybplda.io import InputError, Stream, read
from pybplda.io._options import ReadLimits


def test_blank_lines_and_carriage_returns_do_not_shift_rows(write_file):
    assert read(write_file("a.txt", "\na\rb\r\n\nc\n\n")).documents == ["", "a\rb", "", "c", ""]


def test_fasttext_labels_are_removed_from_the_text(write_file):
    data = read(write_file("a.txt", "__label__x __label__y a b\n\n__label__x c\n"))
    assert data.documents == ["a b", "", "c"]
    assert data.targets == [["x", "y"], [], ["x"]]


@pytest.mark.parametrize("block_size", [8, 2**20])
def test_fasttext_labels_are_tokens_anywhere_in_a_line(write_file, block_size):
    rng = random.Random(0)
    alphabet = ["__label__", "__label__x ", "_", " ", "\t", "\xa0", "a", "é", "я", "😀"]
    lines = ["".join(rng.choices(alphabet, k=rng.randrange(8))) for _ in range(3000)]
    path, limits = (
        write_file("a.ft", "\n".join(lines) + "\n"),
        ReadLimits(text_block_size=block_size),
    )
    data = read(path, target_type="label-lists", _limits=limits)
    rows = [re.split(r"(?a)(?<!\S)__label__(\S*)\s*", line) for line in lines]
    assert data.documents == ["".join(row[::2]) for row in rows]
    assert data.targets == [list(filter(None, map(str.strip, row[1::2]))) for row in rows]


def test_fasttext_labels_end_only_at_ascii_whitespace(write_file):
    content = "__label__New\xa0York a\n__label__x __label__1,5\0b\n__label__東\u3000京\tc\n"
    data = read(write_file("a.ft", content))
    assert data.documents == ["a", "b", "c"]
    assert data.targets == [["New\xa0York"], ["x", "1,5"], ["東\u3000京"]]


@pytest.mark.parametrize(
    ("rows", "separators"),
    [
        ([("01", "en", "a\tb\tc")], "  "),
        ([("01", "en", "a b"), ("02", "de", "a\tb\tc"), ("03", "en", "a\tb")], "  "),
        ([("01", "en", "a b"), ("02", "de", "a\tb")], "\t "),
        ([(f"d{i}", "xy"[i % 2], "a\tb\tc") for i in range(9)], " \t"),
        ([("my\xa0doc", "New\xa0York", "a b")], "  "),
        ([("01", "en", "a b"), ("my doc", "New York", "c\td")], "\t\t"),
        ([("my doc 1", "x", "a"), ("my doc 2", "y", "b")], "\t\t"),
        ([(f"A{i} B{i}", "xy"[i % 2], "a") for i in range(9)], "\t\t"),
    ],
)
@pytest.mark.parametrize("block_size", [8, 2**20])
def test_mallet_fields_are_split_by_the_layout_of_the_file(
    write_file, rows, separators, block_size
):
    first, second = separators
    path = write_file("a.mallet", "".join(f"{a}{first}{b}{second}{c}\n" for a, b, c in rows))
    data = read(path, keep="id", _limits=ReadLimits(text_block_size=block_size))
    assert list(zip(data.columns["id"], data.targets, data.documents, strict=True)) == rows
    counts = read(path, format="mallet-features")
    assert list(counts.targets) == list(data.targets)
    assert set(counts.words) == set(" ".join(data.documents).split())


def test_directories_and_patterns_are_read_in_natural_order(write_file, tmp_path):
    names = ["c2/a.txt", "c2/a1.txt", "c2/a02.txt", "c2/a10.txt", "c2-b/1.txt", "c10/1.txt"]
    for name in names:
        write_file(name, name)
    assert read(tmp_path).documents == names
    assert [batch.documents[0] for batch in Stream(tmp_path / "*/*.txt")] == names


def test_subdirectory_names_are_the_labels(write_file, tmp_path):
    for name in ("pos/b.txt", "neg/deep/a.txt", "neg/.hidden"):
        write_file(name, name)
    data = read(tmp_path)
    assert data.documents == ["neg/deep/a.txt", "pos/b.txt"]
    assert list(data.targets) == ["neg", "pos"]


def test_a_label_file_must_match_the_documents(write_file):
    path = write_file("a.txt", "a\nb\n")
    assert list(read(path, labels=write_file("y", "1\r\n2\r\n\r\n")).targets) == [1, 2]
    for labels in ("1\n", "1\n2\n3\n"):
        with pytest.raises(InputError, match="labels"):
            read(path, labels=write_file("y", labels))
