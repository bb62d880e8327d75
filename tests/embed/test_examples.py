"""The examples, built against an installed libbplda, match Python's results.

The library is the one under ``$BPLDA_PREFIX``, or else the one that is bundled with pybplda.
"""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor, get_include

EXAMPLES = Path(__file__).parents[2] / "examples"
PREFIX = Path(os.environ.get("BPLDA_PREFIX") or Path(get_include()).parent)
TOPIC_WORDS = [
    ["wind", "Rain", "café", "cloud", "बारिश", "storm"],
    ["goal", "team", "進球", "wasn't", "match", "🙂"],
    ["vote", "law", "선거구", "ÉTAT", "poll", "tax"],
]
RNG = np.random.default_rng(0)
TOPIC_IDS = np.arange(150) % 3
TOKENS = [
    [*RNG.choice(TOPIC_WORDS[t], 8), *RNG.choice(np.ravel(TOPIC_WORDS), 5)] for t in TOPIC_IDS
]
TEST_TOKENS = [
    *(row[::-1][: i + 1] for i, row in enumerate(TOKENS[:12])),
    [],
    ["unknown"],
    TOKENS[0] * 99,
]
MODELS = {
    "classes": (BPsLDAClassifier(), np.array(["météo", "sport", "law"])[TOPIC_IDS], "text"),
    "integer classes": (BPsLDAClassifier(), TOPIC_IDS - 1, "counts"),
    "boolean classes": (BPsLDAClassifier(), TOPIC_IDS == 0, "tokens"),
    "label sets": (BPsLDAClassifier(), [[["a"], ["b", "c"], ["d"]][t] for t in TOPIC_IDS], "text"),
    "empty label sets": (
        BPsLDAClassifier(),
        [[["a", "b"], [], ["c"]][t] for t in TOPIC_IDS],
        "text",
    ),
    "published": (BPsLDAClassifier(preset="published", max_iter=3), TOPIC_IDS, "text"),
    "regression": (BPsLDARegressor(), TOPIC_IDS * 1e3 - 7, "text"),
    "several targets": (BPsLDARegressor(), np.c_[TOPIC_IDS, TOPIC_IDS**2 / 9], "tokens"),
    "lda": (BPLDA(20), None, "text"),
    "published lda": (BPLDA(3, preset="published", max_iter=3), None, "counts"),
    "plsa": (PLSA(3), None, "counts"),
}


def run_command(*command, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_outputs_match(actual, expected):
    """Require equal bits, unless the library was built separately, possibly by another compiler."""
    tolerance = 1e-4 if os.environ.get("BPLDA_PREFIX") else 0
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def find_program(name):
    return shutil.which(name) or pytest.fail(f"These tests require {name} on PATH.")


def encode_documents(input_format, rows):
    """Return the documents as the estimator's input, and as the examples' input lines."""
    lines = [" ".join(row) for row in rows]
    if input_format != "counts":
        return lines if input_format == "text" else rows, lines
    counts = np.array([[row.count(word) for word in np.ravel(TOPIC_WORDS)] for row in rows])
    count_lines = [" ".join(f"{i}:{row[i]}" for i in np.flatnonzero(row)[::-1]) for row in counts]
    return sp.csr_matrix(counts), count_lines


@pytest.fixture(scope="module", params=["c", "c static", "c++", "rust"])
def program(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("example")
    program = directory / "predict"
    libdir = next(PREFIX.rglob("libbplda.a")).parent
    rpath = f"-Wl,-rpath,{libdir}"
    if request.param == "c++":
        prefix_option = f"-DCMAKE_PREFIX_PATH={PREFIX}"
        run_command(find_program("cmake"), "-S", EXAMPLES / "cpp", "-B", directory, prefix_option)
        run_command("cmake", "--build", directory)
    elif request.param == "rust":
        link = ["-L", libdir, "-lbplda", f"-Clink-arg={rpath}"]
        run_command(
            find_program("rustc"),
            "--edition=2021",
            EXAMPLES / "rust/predict.rs",
            *link,
            "-o",
            program,
        )
    else:
        static = ["--static"] if request.param == "c static" else []
        environment = os.environ | {"PKG_CONFIG_PATH": str(libdir / "pkgconfig")}
        flags = run_command(
            find_program("pkg-config"), *static, "--cflags", "--libs", "bplda", env=environment
        )
        flags = shlex.split(flags)
        if static:
            flags[flags.index("-lbplda")] = libdir / "libbplda.a"
        strict_flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
        run_command(
            find_program("cc"),
            *strict_flags,
            EXAMPLES / "c/predict.c",
            *flags,
            rpath,
            "-o",
            program,
        )
    return program


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("modèles")
    for name, (model, y, input_format) in MODELS.items():
        model.set_params(random_state=0, n_jobs=1).fit(encode_documents(input_format, TOKENS)[0], y)
        model.save(directory / name)
    return directory


@pytest.mark.parametrize("name", MODELS)
def test_example_matches_python(program, model_directory, name):
    model, _, input_format = MODELS[name]
    X, lines = encode_documents(input_format, TEST_TOKENS)
    output = run_command(program, model_directory / name, input="\n".join(lines) + "\n")
    labels, outputs, proportions = zip(
        *(row.split("\t") for row in output.splitlines()), strict=True
    )
    assert_outputs_match(np.loadtxt(proportions), model.transform(X))
    if isinstance(model, BPsLDAClassifier):
        assert_outputs_match(np.loadtxt(outputs), model.predict_proba(X))
        assert list(labels) == [",".join(map(str, np.ravel(row))) for row in model.predict(X)]
    elif isinstance(model, BPsLDARegressor):
        assert_outputs_match(np.loadtxt(outputs), model.predict(X))


def test_example_rejects_a_file_that_is_not_a_model(program):
    result = subprocess.run([program, __file__], capture_output=True, text=True, input="")
    assert result.returncode == 1
    assert "not a pybplda model" in result.stderr
