"""Commands reject input above the limits of docs/limits.md in bounded time and memory."""

import gzip
import io
import itertools
import string
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from support.resources import STATM_PATH, assert_rejected, run_with_limits

from pybplda import BPsLDAClassifier
from pybplda.cli import main

pytestmark = [
    pytest.mark.skipif(not STATM_PATH.exists(), reason="requires /proc/self/statm"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


def make_command_runner(command_line):
    """Return a function that runs the command and returns its stdout, or raises ValueError."""

    def run_command():
        stderr = io.StringIO()
        with open("out", "w") as stdout, redirect_stdout(stdout), redirect_stderr(stderr):
            status = main([*command_line.split(), "--threads=1"])
        if status:
            raise ValueError(stderr.getvalue()[-500:])
        return Path("out").read_text()

    return run_command


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """A directory with a model, and small files that decompress to or declare oversized input."""
    path = tmp_path_factory.mktemp("limits")
    texts, labels = ["fine moving film", "dull tired film"] * 5, [1, 0] * 5
    BPsLDAClassifier(random_state=0, n_jobs=1).fit(texts, labels).save(path / "m")
    gzipped_megabyte = gzip.compress(b"dull " * 200_000)
    (path / "long.txt.gz").write_bytes(
        gzip.compress(b"__label__0 a\n__label__1 ") + gzipped_megabyte * 101
    )
    (path / "oversized.txt.gz").write_bytes(gzipped_megabyte * 4000)
    gzipped_lines = gzip.compress((b"dull " * 199 + b"film\n") * 1000)
    (path / "unclosed.csv.gz").write_bytes(gzip.compress(b'text\n"') + gzipped_lines * 4000)
    (path / "texts").mkdir()
    (path / "texts" / "oversized").write_bytes(gzipped_lines * 4000)
    (path / "few.txt").write_text("__label__1 fine film\n__label__0 dull film\n" * 5)
    (path / "wide.svm").write_text("0 1:1\n1 9000000:1\n")
    (path / "wider.svm").write_text("0 1:1\n1 90000000:1\n")
    (path / "widest.svm").write_text("0 1:1\n1 9000000000:1\n")
    (path / "oversized_header.uci").write_text("2000000000\n5\n1\n1 1 1\n")
    for name, n_classes in (("many.txt", 100_001), ("classes.txt", 7000)):
        (path / name).write_text("".join(f"__label__c{i} a b\n" for i in range(n_classes)) * 2)
    words = map("".join, itertools.product(string.ascii_lowercase, repeat=4))
    (path / "words.txt").write_text(" ".join(itertools.islice(words, 270_000)))
    return path


@pytest.fixture(autouse=True)
def change_directory(input_directory, monkeypatch):
    monkeypatch.chdir(input_directory)


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("train long.txt.gz --target label -o o", "line 2: a text of"),
        ("train long.txt.gz --target label --stream -o o", "line 2: a text of"),
        ("predict m long.txt.gz", "line 2: a text of"),
        ("explain m long.txt.gz", "line 2: a text of"),
        ("evaluate m long.txt.gz", "line 2: a text of"),
        ("topics m long.txt.gz", "line 2: a text of"),
        ("report m long.txt.gz -o o.html", "line 2: a text of"),
        ("embed long.txt.gz -o o", "line 2: a text of"),
        ("predict m oversized.txt.gz", "line 1: this line is longer"),
        ("predict m unclosed.csv.gz", "line 2: a field of"),
        ("predict m texts", "oversized: a text of"),
        ("train few.txt -k 10001 -o o", "10,000"),
        ("train few.txt -k 2,10001 -o o", "10,000"),
        ("train wide.svm -k 200 -o o", "weights"),
        ("train wide.svm -k 200 --stream -o o", "weights"),
        ("train wider.svm -o o", "weights"),
        ("train wider.svm --stream -o o", "weights"),
        ("train widest.svm -o o", "line 2"),
        ("train oversized_header.uci -o o", "oversized_header.uci"),
        ("train many.txt --target label -o o", "100,000"),
        ("train many.txt --target label --stream -o o", "100,000"),
        ("train classes.txt --target label -k 10000 -o o", "coefficients"),
        ("embed few.txt -d 4097 -o o", "4,096"),
        ("embed words.txt -d 4096 --min-count 1 -o o", "weights"),
    ],
)
def test_a_command_rejects_input_above_a_limit(command_line, message):
    assert_rejected(make_command_runner(command_line), message, 800)
    assert not list(Path().glob("o")) + list(Path().glob("o.html"))


@pytest.mark.parametrize(
    "command_line",
    [
        "explain m book.txt",
        "predict m book.txt --explain",
        "report m book.txt -o book.html",
    ],
)
def test_an_eleven_megabyte_text_stays_within_the_memory_limit(command_line):
    Path("book.txt").write_text("__label__1 " + "dull film of no use " * 550_000)
    assert not run_with_limits(make_command_runner(command_line)).startswith("ValueError")
