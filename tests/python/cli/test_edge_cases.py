"""Rounding, blank lines, SVMlight ids and interrupts."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import pybplda


def test_rounded_proportions_of_1000_topics_sum_to_one(run_cli, reviews):
    texts = [row["review"] for row in reviews]
    pybplda.BPLDA(1000, max_iter=1, random_state=0, n_jobs=1).fit(texts).save("m")
    Path("a.txt").write_text("\n".join(["", "unheard", "dull", *texts]), encoding="utf-8")
    proportions = np.array(
        [list(row.values())[2:] for row in run_cli("predict m a.txt").rows], float
    )
    assert proportions.shape == (63, 1000)
    np.testing.assert_allclose(proportions.sum(axis=1), 1, rtol=0, atol=1e-6)


def test_blank_lines_anywhere_shift_no_result(run_cli, training_result):
    Path("a.txt").write_text("\n\nawful dull\n \ngreat superb\n\n")
    rows = run_cli("predict m a.txt").rows
    assert [row["known_words"] != "0" for row in rows] == [0, 0, 1, 0, 1, 0]
    assert (rows[2]["prediction"], rows[4]["prediction"]) == ("bad", "good")
    assert run_cli("explain m a.txt --row 5").stdout.startswith("Row 5: great superb\ngood")


def test_svmlight_files_that_lack_id_zero_are_not_shifted(run_cli):
    Path("words").write_text("rare\ngood\nbad\nother\n")
    Path("a.svm").write_text("1 0:1 1:3\n" + "1 1:3 3:1\n0 2:3 3:1\n" * 20)
    Path("b.svm").write_text("1 1:3\n0 2:3\n" * 30)
    for files in ("a.svm --validation b.svm", "b.svm a.svm"):
        command_result = run_cli(f"train {files} --target label --vocabulary words -o m --json")
        assert command_result.json["validation"]["score"] == 1
        assert run_cli("evaluate m b.svm --vocabulary words").stdout.count("accuracy 1.000") == 1
        assert pybplda.load("m").predict([["good"], ["bad"]]).tolist() == ["1", "0"]


def test_detected_first_id_overrides_the_recorded_one(run_cli):
    Path("words").write_text("rare\ngood\nbad\nother\n")
    Path("a.svm").write_text("1 0:1 1:3\n" + "1 1:3 3:1\n0 2:3 3:1\n" * 20)
    run_cli("train a.svm --target label --vocabulary words -o m")
    for text in ("# Column indices are one-based\n1 2:3\n0 3:3\n", "1 2:3 4:1\n0 3:3\n"):
        Path("b.svm").write_text(text)
        rows = run_cli("predict m b.svm --vocabulary words").rows
        assert [row["prediction"] for row in rows] == ["1", "0"]


def test_ambiguous_first_id_requires_the_option(run_cli, run_failing_cli):
    Path("words").write_text("rare\ngood\nbad\nother\n")
    Path("b.svm").write_text("1 1:3\n0 2:3\n" * 30)
    line = "train b.svm --target label --vocabulary words -o m"
    assert "(--first-id)" in run_failing_cli(line)
    run_cli(line, "--first-id=0")
    assert pybplda.load("m").predict([["good"], ["bad"]]).tolist() == ["1", "0"]


def test_a_two_word_text_column_is_detected(run_cli, run_failing_cli, write_rows, reviews):
    rows = [{"Review ID": r["id"], "Review Text": r["review"], **r} for r in reviews]
    write_rows("a.csv", [{k: v for k, v in row.items() if k != "review"} for row in rows])
    run_cli("train a.csv --target mood -o m")
    assert [row["prediction"] for row in run_cli("predict m a.csv").rows[:3]] == [
        "bad",
        "fair",
        "good",
    ]
    assert "repeat the option" in run_failing_cli("predict m a.csv --keep id,mood")


# Raises SIGINT at the first call in the backpropagation module after the checkpoint exists.
INTERRUPT_SCRIPT = """
import os, signal, sys, time
from pybplda.cli import main

def interrupt_training(frame, event, argument):
    if frame.f_globals.get("__name__") != "pybplda._training.backprop":
        return
    if os.path.exists("state"):
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)
    time.sleep(0.02)  # or a fast machine finishes before the first checkpoint is due

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setprofile(interrupt_training)
sys.exit(main())
"""


def test_sigint_in_a_streamed_fit_keeps_the_output_and_checkpoint(run_cli, write_rows, reviews):
    write_rows("a.csv", reviews * 100)
    run_cli("train a.csv --target mood --passes 1 -o m")
    old_model = Path("m").read_bytes()
    Path("cache").mkdir()
    line = "train a.csv --stream --target mood --checkpoint state -o m --threads=1"
    process = subprocess.run(
        [sys.executable, "-c", INTERRUPT_SCRIPT, *line.split()],
        capture_output=True,
        env=os.environ | {"TMPDIR": "cache"},
        timeout=60,
    )
    assert process.returncode == 130 and b"Traceback" not in process.stderr
    assert Path("m").read_bytes() == old_model
    assert sorted(os.listdir()) == ["a.csv", "cache", "m", "state"] and not os.listdir("cache")
