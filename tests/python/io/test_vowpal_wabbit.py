import numpy as np
import pytest

from pybplda import BPsLDAClassifier, load
from pybplda.cli import main
from pybplda.io import InputError, Stream, read
from pybplda.io._options import ReadLimits


@pytest.mark.parametrize("block_size", [4, 2**20])
def test_importance_weights_stay_with_their_rows(write_file, block_size):
    path = write_file("a.vw", "1 | a\n1 2.5 | a\n1 3| a\n| a\n1 0 0.5 'x | a\n")
    limits = ReadLimits(count_block_size=block_size)
    assert read(path, _limits=limits).weights.tolist() == [1, 2.5, 1, 1, 0]
    batches = Stream(path, batch_size=1, _limits=limits)
    assert [1 if b.weights is None else b.weights[0] for b in batches] == [1, 2.5, 1, 1, 0]
    assert read(write_file("b.vw", "1 1 | a\n")).weights is None


@pytest.mark.parametrize("method", ["read", "Stream", "--no-stream", "--stream"])
def test_importance_weights_decide_between_conflicting_labels(write_file, tmp_path, method):
    lines = (
        "no 9 |\n" + "yes 20 | a b\nno | a b\nno | a b\nno 20 | c d\nyes | c d\nyes | c d\n" * 30
    )
    path = write_file("a.vw", lines)
    model = BPsLDAClassifier(2, random_state=0, n_jobs=1)
    if method == "read":
        data = read(path)
        model.fit(data.documents, data.targets, data.weights, words=data.words)
    elif method == "Stream":
        model.fit(Stream(path))
    else:
        output = str(tmp_path / "model.bplda")
        main(["train", str(path), "--target", "label", "-k", "2", method, "-o", output])
        model = load(output)
    assert model.predict(np.array([[1, 1, 0, 0], [0, 0, 1, 1]])).tolist() == ["yes", "no"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("cat | a\ndog | b\n", ["cat", "dog"]),
        ("c1 |text a\nc2 |text b\nc1 |text c\n", ["c1", "c2", "c1"]),
        ("c1 2 | a\nc2 'x | b\n", ["c1", "c2"]),
        ("cat | a\n| b\n3d x| c\n", ["cat", None, "3d"]),
        ("New\xa0York | a\n", ["New\xa0York"]),
        ("cat,dog | a\n", [["cat", "dog"]]),
    ],
)
def test_named_labels_are_targets(write_file, content, expected):
    assert list(read(write_file("a.vw", content)).targets) == expected


@pytest.mark.parametrize(
    "content",
    [
        "one a b |author x\ntwo |author y\n",
        "one |@default_class a\ntwo |@default_class b\n",
        "doc1 |text a\ndoc2 |text b\n",
        "".join(f"{title} |text a\n" for title in "abcdefghijklmnopqrstuvwxyz"),
    ],
)
def test_bigartm_titles_are_not_targets(write_file, content):
    path = write_file("a.vw", content)
    assert read(path).targets is None
    assert read(path, keep="id").columns["id"] == [line.split()[0] for line in content.splitlines()]


def test_requested_columns_resolve_ambiguous_first_tokens(write_file):
    assert list(read(write_file("a.vw", "c1 | a\nc2 | b\n"), target="label").targets) == [
        "c1",
        "c2",
    ]
    assert read(write_file("a.vw", "x | a\ny | b\n"), keep="id").columns == {"id": ["x", "y"]}


def test_string_values_and_unnamed_features_are_words(write_file):
    data = read(write_file("a.vw", "1 | city:paris city:nancy :-) :4 ||n:2 city:paris a :3 :5\n"))
    assert data.words == [
        "city:paris",
        "city:nancy",
        ":-)",
        "0",
        "n^city:paris",
        "n^a",
        "n^0",
        "n^1",
    ]
    assert data.documents.toarray().tolist() == [[1, 1, 1, 4, 1, 2, 6, 10]]


@pytest.mark.parametrize(
    ("features", "expected"),
    [("a 2:3", [3, 1, 0]), ("2:3", [3, 0, 0]), ("1 2:3", [0, 1, 3])],
)
def test_features_are_all_words_or_all_ids(write_file, features, expected):
    data = read(write_file("a.vw", f"| {features}\n"), vocabulary=write_file("v", "2\na\nb\n"))
    assert data.documents.toarray().tolist() == [expected]


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("vw", "1 | a\n1 | 1\n"),
        ("bigartm", "x a\ny 1\n"),
        ("mallet-features", "x p a\ny q 1\n"),
        ("svmlight", "p a:1 b:1\nq 1:1\n"),
    ],
)
def test_a_numeral_missing_from_the_vocabulary_is_rejected(write_file, format, content):
    with pytest.raises(InputError, match="line 2: expected a word of the vocabulary, found '1'"):
        read(write_file("a", content), format=format, vocabulary=write_file("v", "a\nb\n"))


def test_a_word_after_ids_is_rejected(write_file):
    path, vocabulary = write_file("a.vw", "| 0 1\n" * 5000 + "| a\n"), write_file("v", "a\nb\n")
    with pytest.raises(InputError, match="line 5001: the file starts with word ids"):
        read(path, vocabulary=vocabulary)
