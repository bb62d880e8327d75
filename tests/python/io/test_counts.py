import random

import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite

from pybplda.io import InputError, read
from pybplda.io._options import ReadLimits

BANNER = "%%MatrixMarket matrix coordinate real general\n"
FORMATS = ["ldac", "svmlight", "vw", "bigartm", "mallet-features", "uci", "mm"]


def format_counts(counts, format):
    rows = [[(j, row[j]) for j in np.flatnonzero(row)] for row in counts]
    if format in ("uci", "mm"):
        entries = [f"{i + 1} {j + 1} {n}\n" for i, row in enumerate(rows) for j, n in row]
        sizes = map(str, (*counts.shape, len(entries)))
        header = "\n".join(sizes) if format == "uci" else BANNER + " ".join(sizes)
        return header + "\n" + "".join(reversed(entries))
    start, pair = {
        "ldac": ("{} ", "{0}:{2}"),
        "svmlight": ("{} ", "{1}:{2}"),
        "vw": ("{} | ", "w{0}:{2}"),
        "bigartm": ("doc{} ", "w{0}:{2}"),
        "mallet-features": ("doc {} ", "w{0}={2}"),
    }[format]
    return "".join(
        start.format(len(row)) + " ".join(pair.format(j, j + 1, n) for j, n in row) + "\n"
        for row in rows
    )


def generate_counts(seed):
    return np.random.default_rng(seed).choice([0, 0, 0, 0, 1, 12, 0.25, 2e9, 1e-7], (12, 5))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("block_size", [16, 1 << 20])
def test_written_counts_round_trip(write_file, format, block_size):
    limits = ReadLimits(count_block_size=block_size)
    words = [f"w{j}" for j in range(5)]
    vocabulary = write_file("words", "\n".join(words))
    for seed in range(10):
        counts = generate_counts(seed)
        path = write_file("a", format_counts(counts, format) + "\n")
        data = read(path, format=format, vocabulary=vocabulary, _limits=limits)
        np.testing.assert_array_equal(data.documents.toarray(), counts)
        assert data.words == words


@pytest.mark.parametrize("format", FORMATS)
def test_corrupt_files_yield_valid_counts_or_a_one_line_error(write_file, format):
    rng = random.Random(0)
    clean = format_counts(generate_counts(0), format).encode()
    replacements = [bytes([b]) for b in b" \t\n\r\0\xff:|#%=.-e09'"] + [
        b"",
        b"9" * 25,
        b"nan",
        b"qid:",
    ]
    for _ in range(400):
        data = bytearray(clean)
        for _ in range(rng.randint(1, 3)):
            index = rng.randrange(len(data))
            data[index : index + rng.randrange(3)] = rng.choice(replacements)
        try:
            counts = read(write_file("a", bytes(data)), format=format).documents
        except InputError as error:
            assert "\n" not in str(error)
        else:
            counts.check_format()
            assert np.all(np.isfinite(counts.data) & (counts.data > 0))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ldac", "1 0:1\n2 0:1\n", "line 2: the line declares 2 pairs but has 1"),
        ("a.ldac", "1 99999999999:1\n", "word id 99999999999 is outside"),
        ("a.svm", "1 1:-2\n", "negative"),
        ("a.svm", "x 1:2\n", "label 'x' is not a number"),
        ("a.svm", "1 5:1 2:1\n", "out of order"),
        ("a.vw", "doc a || b\n", "not a bag of words"),
        ("a.vw", "My export\n1 | a\n", "line 1: no '.' before the words"),
        ("a.vw", "1 | a\n1 -2 | a\n", "line 2: the importance weight '-2' is negative"),
        ("a.vw", "1:0.5 | a\n", "has a cost"),
        ("a.vw", "1 | a:1,5\n", "expected a count"),
        ("a.vw", "1 | a:-.5\n", "negative"),
        ("a.vw", "1 | a:NaN\n", "finite count"),
        ("a.vw", "x | a\nx | a\nx y | a\n", "line 3: expected a label, a weight"),
        ("a.mm", BANNER.replace("general", "symmetric") + "1 2 0\n", "must be square"),
        ("a.mm", BANNER.replace("coordinate", "array") + "2 2\n1\n", "4 entries but there are 1"),
        ("a.uci", "2000000000\n1\n1\n1 1 1\n", "declares 2000000000 documents"),
        ("a.mm", BANNER + "1 1 99999999999\n1 1 1\n", "but there are 1"),
    ],
)
def test_invalid_counts_are_rejected_with_the_cause(write_file, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write_file(name, content))


def test_blank_lines_keep_their_rows_as_the_matrix_widens(write_file):
    limits = ReadLimits(count_block_size=1)
    data = read(write_file("a.ldac", "\n1 0:1\n\n\n\n2 1:2 1:1\n"), _limits=limits)
    assert data.documents.toarray().tolist() == [[0, 0], [1, 0], [0, 0], [0, 0], [0, 0], [0, 3]]


def test_vowpal_wabbit_namespaces_scale_and_prefix_words(write_file):
    data = read(write_file("a.vw", "1 2 tag|n:2 a:3 a| a\n"), keep=["id", "weight"])
    assert data.words == ["n^a", "a"]
    assert data.documents.toarray().tolist() == [[8, 1]]
    assert data.columns == {"id": ["tag"], "weight": ["2"]}


def test_svmlight_accepts_named_features_and_label_lists(write_file):
    assert read(write_file("a.svm", "art\tc#:1 a:b:2\n")).words == ["c#", "a:b"]
    assert read(write_file("a.svm", "# x\n1,2 qid:3 1:1 # y\n 2:1\n")).targets == [["1", "2"], []]


@pytest.mark.parametrize("ending", ["", "\r"])
def test_an_unterminated_last_line_counts_in_dialect_detection(write_file, ending):
    assert read(write_file("a.svm", "empty\nart a:1" + ending)).words == ["a"]


def test_vocabularies_are_ordered_by_id_and_validated(write_file):
    path = write_file("a.ldac", "1 1:1\n")
    assert read(path, vocabulary=write_file("v", "9\n1\tb\t2\n0\ta\t3\n")).words == ["a", "b"]
    for words, message in (("a\n\nb\n", "blank line"), ("a\na\n", "repeats"), ("a\n", "outside")):
        with pytest.raises(InputError, match=message):
            read(path, vocabulary=write_file("v", words))


def test_a_file_without_labels_has_no_targets(write_file):
    assert read(write_file("a.vw", "| a\n| b\n")).targets is None


@pytest.mark.parametrize("dtype", ["uint32", "int64", "float64"])
@pytest.mark.parametrize("convert", [np.array, sparse.coo_array])
@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_matrix_market_files_from_scipy_round_trip(tmp_path, dtype, convert, symmetry):
    counts = np.random.default_rng(0).choice([0, 0, 1, 7], (6, 6)).astype(dtype)
    counts = counts + counts.T if symmetry == "symmetric" else counts[:4]
    mmwrite(tmp_path / "a.mtx", convert(counts), symmetry=symmetry)
    data = read(tmp_path / "a.mtx", _limits=ReadLimits(count_block_size=16))
    np.testing.assert_array_equal(data.documents.toarray(), counts)


def test_an_svmlight_comment_may_follow_any_token(write_file):
    path = write_file("a.svm", "1 2:1#a:b c:d e:f 0:1\n2#x\n3 qid:4#y\n4 1:2.5#\n")
    data = read(path, keep="qid", vocabulary=write_file("v", "a\nb\n"))
    assert data.documents.toarray().tolist() == [[0, 1], [0, 0], [0, 0], [2.5, 0]]
    assert data.targets.tolist() == [1, 2, 3, 4]
    assert data.columns == {"qid": ["", "", "4", ""]}
    named = read(write_file("b.svm", "art c#:1 #tag:2 a:3#x y\nart a:1 #x y\n"))
    assert named.words == ["c#", "#tag", "a"]
    assert named.documents.toarray().tolist() == [[1, 2, 3], [0, 0, 1]]
