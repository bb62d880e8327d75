import io

import pytest
from sklearn.datasets import dump_svmlight_file

from pybplda.io import InputError, Stream, read
from pybplda.io._first_id import resolve_first_id
from pybplda.io._options import ReadLimits


def test_svmlight_ids_start_at_zero_or_one(write_file):
    vocabulary = write_file("v", "a\nb\n")
    for line in ("1 0:3 1:4\n", "1 1:3 2:4 # 0:1\n"):
        data = read(write_file("a.svm", line), vocabulary=vocabulary)
        assert data.documents.toarray().tolist() == [[3, 4]]


@pytest.mark.parametrize("zero_based", [True, False])
def test_the_scikit_learn_header_determines_the_first_id(write_file, tmp_path, zero_based):
    path = str(tmp_path / "a.svm")
    dump_svmlight_file([[0, 7, 0]], [1], path, zero_based=zero_based, comment="mine")
    assert read(path, vocabulary=write_file("v", "a\nb\nc\n")).documents.toarray().tolist() == [
        [0, 7, 0]
    ]


@pytest.mark.parametrize("is_piped", [False, True])
def test_the_first_id_is_detected_in_a_later_block_and_is_never_guessed(
    write_file, monkeypatch, is_piped
):
    limits = ReadLimits(count_block_size=16)
    vocabulary = write_file("v", "a\nb\nc\n")

    def read_first_row(content, **options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        path = "-" if is_piped else write_file("a", content)
        data = read(path, format="svmlight", vocabulary=vocabulary, _limits=limits, **options)
        assert len(data) == content.count("\n")
        return data.documents.toarray()[0].tolist()

    ambiguous = "0 1:7 2:3 # 0:1 3:1\n" * 9
    assert (
        read_first_row(ambiguous + "1 0:1\n") == read_first_row(ambiguous, first_id=0) == [0, 7, 3]
    )
    assert (
        read_first_row(ambiguous + "1 3:1\n") == read_first_row(ambiguous, first_id=1) == [7, 3, 0]
    )
    with pytest.raises(InputError, match=r"neither id 0 nor id 3.*set first_id"):
        read_first_row(ambiguous)


def test_one_file_of_a_stream_determines_the_first_id_for_all(write_file):
    paths = [write_file("a.svm", "1 1:7\n"), write_file("b.svm", "1 0:2\n")]
    stream = Stream(paths, vocabulary=write_file("v", "a\nb\n"))
    assert [batch.documents.toarray().tolist() for batch in stream] == [[[0, 7]], [[2, 0]]]


def test_first_id_precedence_is_option_then_corpus_then_file_then_model(write_file):
    options = {"vocabulary": write_file("v", "a\nb\n")}
    zero_based, ambiguous = str(write_file("a.svm", "1 0:1\n")), str(write_file("b.svm", "1 1:1\n"))
    assert resolve_first_id(zero_based, options | {"first_id": 1}, corpus_first_id=0) == 1
    assert resolve_first_id(zero_based, options, corpus_first_id=1) == 1
    assert resolve_first_id(zero_based, options, model_first_id=1) == 0
    assert resolve_first_id(ambiguous, options, model_first_id=0, model_corpus_first_id=1) == 0
    assert resolve_first_id(ambiguous, options, model_corpus_first_id=1) == 1
    assert resolve_first_id(ambiguous, {}, model_corpus_first_id=1) is None
    assert resolve_first_id("a", {"format": "csv"}, model_first_id=1) is None
