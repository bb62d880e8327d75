import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pybplda
from pybplda.embeddings import GloVe, SkipGram


@pytest.fixture
def text_files(run_cli, corpus):
    Path("a.txt").write_text("\n".join(corpus.texts[:100]))
    Path("b.txt").write_text("\n".join(corpus.texts[100:]))


@pytest.mark.parametrize("estimator_type", [SkipGram, GloVe])
def test_embed_and_similar_match_the_library(run_cli, text_files, corpus, estimator_type):
    result = run_cli(
        f"embed *.txt -o v --model {estimator_type.__name__.lower()} -d 8 --passes 3 --json"
    ).json
    assert result == {"model": "v", "words": 36, "dimensions": 8, "tokens": 9000, "passes": 3}
    model = estimator_type(8, max_iter=3, random_state=0).fit(corpus.texts)
    np.testing.assert_array_equal(pybplda.load("v").vectors_, model.vectors_)
    neighbors = run_cli("similar v t1w0 t0w1 --unlike t0w0 -n 3 --json").json["similar"]
    assert [(x["word"], x["cosine"]) for x in neighbors] == model.analogy("t0w0", "t1w0", "t0w1", 3)
    assert run_cli("similar v T0W0").stdout.split()[0] == model.most_similar("t0w0")[0][0]


def test_embed_exports_and_reads_a_pipe_like_a_file(run_cli, text_files):
    run_cli("embed a.txt -o file.vec --export text -d 4")
    command = [sys.executable, "-m", "pybplda", "embed", "-", "--format", "lines"]
    command += ["-o", "pipe.vec", "--export", "text", "-d", "4"]
    subprocess.run(command, input=Path("a.txt").read_bytes(), capture_output=True, check=True)
    assert Path("file.vec").read_text().startswith("36 4\n")
    assert Path("pipe.vec").read_bytes() == Path("file.vec").read_bytes()


def test_invalid_input_gives_a_single_line_error(run_cli, run_failing_cli, text_files):
    assert "also an input" in run_failing_cli("embed *.txt -o b.txt")
    assert "No such file" in run_failing_cli("embed missing.txt -o v")
    Path("counts.ldac").write_text("2 0:1 1:2\n")
    assert "these are counts" in run_failing_cli("embed counts.ldac -o v")
    run_cli("embed a.txt -o v --passes 1")
    assert "Close to it: t0w1" in run_failing_cli("similar v t0w1x")
    run_cli("train a.txt -o topics -k 2")
    assert "is a topic model" in run_failing_cli("similar topics t0w0")


@pytest.mark.parametrize(
    "line",
    [
        "predict v a.txt",
        "evaluate v a.txt",
        "explain v a.txt",
        "topics v",
        "report v -o r.html",
        "name v 0=first",
    ],
)
def test_topic_commands_reject_word_vectors(run_cli, run_failing_cli, text_files, line):
    run_cli("embed a.txt -o v --passes 1")
    before = Path("v").read_bytes()
    assert "v holds word vectors, not a topic model" in run_failing_cli(line)
    assert Path("v").read_bytes() == before and not Path("r.html").exists()
