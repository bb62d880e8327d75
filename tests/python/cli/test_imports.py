"""The libraries that each command imports, and the equality of its models with the estimators'."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas
import pytest
from sklearn.base import BaseEstimator

import pybplda
from pybplda._serialization import load_model, save_model

SLOW_MODULES = {
    "narwhals",
    "sklearn",
    "pandas",
    "scipy",
    "joblib",
    "tqdm",
    "jinja2",
    "matplotlib",
    "pyarrow",
}
LIST_MODULES_SCRIPT = """
import sys
from pybplda.cli import main
status = main(sys.argv[1:])
open("modules", "w").write(" ".join(sys.modules))
sys.exit(status)
"""


def find_slow_imports(line):
    """Run ``line`` in a new process with the default thread count; return its SLOW_MODULES."""
    process = subprocess.run(
        [sys.executable, "-c", LIST_MODULES_SCRIPT, *line.split()], capture_output=True
    )
    assert process.returncode == 0, process.stderr
    modules = set(Path("modules").read_text().split())
    assert "pybplda._estimators" not in modules
    assert not modules & {"scipy.special", "scipy.stats", "scipy.linalg"}
    return modules & SLOW_MODULES


@pytest.mark.parametrize(
    "line",
    [
        "predict m r.csv --probabilities --topic-shares --explain",
        "evaluate m r.csv",
        "explain m r.csv --row 1",
        "topics m r.csv",
        "info m",
        "name m 0=first",
    ],
)
def test_using_a_model_on_texts_needs_only_numpy(run_cli, write_rows, reviews, line):
    write_rows("r.csv", reviews)
    run_cli("train r.csv --target mood --min-df 2 -o m")
    assert find_slow_imports(line) == set()


@pytest.mark.parametrize(
    "options",
    [
        "--target mood --weight stars --min-df 2",
        "--target price --stream --checkpoint state",
        "--model plsa",
        "--model lda",
    ],
)
def test_training_on_texts_needs_only_numpy(run_cli, write_rows, reviews, options):
    write_rows("r.csv", reviews)
    assert find_slow_imports(f"train r.csv --text review -o m {options}") == set()
    assert find_slow_imports("evaluate m r.csv") == set()


@pytest.mark.parametrize("target", ["mood", "price"])
def test_a_search_needs_only_sparse_matrices(run_cli, write_rows, reviews, target):
    write_rows("r.csv", reviews)
    assert find_slow_imports(f"train r.csv --text review --target {target} -k 4,6 -o m") == {
        "scipy"
    }


@pytest.mark.parametrize("model", ["skipgram", "glove"])
def test_word_vectors_need_only_numpy(run_cli, write_rows, reviews, model):
    write_rows("r.csv", reviews)
    assert find_slow_imports(f"embed r.csv --text review --model {model} --passes 1 -o v") == set()
    assert find_slow_imports("similar v great") == set()


def test_a_command_and_an_estimator_write_the_same_file(run_cli, write_rows, reviews):
    write_rows("r.csv", reviews)
    run_cli("train r.csv --target mood --min-df 2 --seed 3 -o m")
    loaded = pybplda.load("m")
    assert type(loaded) is pybplda.BPsLDAClassifier and isinstance(loaded, BaseEstimator)
    assert type(loaded.vectorizer) is pybplda.TextVectorizer

    vectorizer = pybplda.TextVectorizer(min_df=2)
    model = pybplda.BPsLDAClassifier(vectorizer=vectorizer, random_state=3, n_jobs=1)
    model.fit([row["review"] for row in reviews], [row["mood"] for row in reviews])
    model.save("python")
    save_model(replace(load_model("m"), file_options=None), "m")
    assert Path("python").read_bytes() == Path("m").read_bytes()


def test_a_model_of_a_data_frame_reads_a_file_of_counts(run_cli):
    table = pandas.DataFrame({"great": [3, 0] * 20, "dull": [0, 3] * 20})
    pybplda.BPsLDAClassifier(random_state=0, n_jobs=1).fit(table, ["up", "down"] * 20).save("m")
    Path("new.ldac").write_text("1 0:2\n1 1:2\n")
    Path("words.txt").write_text("dull\ngreat\n")
    command_result = run_cli("predict m new.ldac --vocabulary words.txt")
    assert [row["prediction"] for row in command_result.rows] == ["down", "up"]
    assert command_result.stderr == ""
