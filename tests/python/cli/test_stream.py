import csv

import pytest

import pybplda
from pybplda._serialization import load_model
from pybplda.cli._streaming import StreamingLimits

WORDS = {"Good": "great superb moving", "bad": "awful dull boring"}


def write_csv(name, rows):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([["text", "mood", "amount"], *rows])


def make_rows(mood, n):
    return [
        [f"{WORDS[mood]} w{i % 7}", mood, i % 30 + 0.5 + 40 * (mood == "bad")] for i in range(n)
    ]


@pytest.fixture
def streaming_limits():
    return StreamingLimits(batch_size=16)


def test_several_files_and_patterns_are_one_corpus(run_cli):
    write_csv("a.csv", make_rows("Good", 50))
    write_csv("b.csv", [*make_rows("bad", 40), ["", "bad", 1]])
    command_result = run_cli("train *.csv --text text --target mood -o m --json")
    assert command_result.json["documents"] == 90
    assert (
        "Good (50), bad (40)" in command_result.stderr
        and "1 row with no text" in command_result.stderr
    )
    run_cli("train a.csv b.csv --text text --target mood -o same")
    assert pybplda.load("m").components_.tobytes() == pybplda.load("same").components_.tobytes()
    assert pybplda.load("m").predict(["dull", "superb"]).tolist() == ["bad", "Good"]


def test_a_large_file_is_streamed_by_default(run_cli):
    write_csv("a.csv", make_rows("Good", 50))
    assert "Streaming" not in run_cli("train a.csv --text text -o m").stderr
    limits = StreamingLimits(max_in_memory_size=100)
    assert "Streaming 50 documents" in run_cli("train a.csv --text text -o m", limits=limits).stderr
    assert (
        "Streaming" not in run_cli("train a.csv --text text -o m --no-stream", limits=limits).stderr
    )


@pytest.mark.parametrize("n", [47, 48])
def test_a_streamed_totals_row_is_skipped(run_cli, n):
    rows = make_rows("Good", n) + make_rows("bad", 32)
    write_csv("a.csv", [*rows, ["Gesamt", "", sum(row[2] for row in rows)]])
    assert (
        "row of totals" in run_cli("train a.csv --stream --text text --target amount -o m").stderr
    )
    assert load_model("m").encoder.means[0] == pytest.approx(
        sum(row[2] for row in rows) / len(rows)
    )


def test_labels_are_normalized_across_files(run_cli, run_failing_cli):
    write_csv("a.csv", make_rows("Good", 50) + make_rows("bad", 40))
    write_csv("b.csv", [["great", "good", 1]])
    command = "train a.csv b.csv --text text --target mood -o m"
    assert "line 2 of b.csv" in run_failing_cli(command)
    run_cli(command, "--similar-labels=merge")
    assert pybplda.load("m").classes_.tolist() == ["Good", "bad"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("a.csv --stream -k 2,3", "list after -k"),
        ("a.csv a.csv --preset published", "several files"),
        ("- --stream --format csv", "standard input"),
        ("a.csv --checkpoint m", "different files"),
        ("a.csv --checkpoint a.csv", "also an input"),
        ("z*.csv", "no file matches"),
    ],
)
def test_conflicting_streaming_options_are_rejected(run_failing_cli, options, message):
    write_csv("a.csv", make_rows("Good", 5))
    assert message in run_failing_cli(f"train {options} --text text -o m")
