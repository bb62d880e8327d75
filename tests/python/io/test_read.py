import gzip
import pickle
import sys

import numpy as np
import pytest

from pybplda.io import InputError, read, read_batches
from pybplda.io._options import ReadLimits

CLEAN = 'id,review,stars\n007,"good, café",4.5\n008,,\n'
JSON = '{"id": "007", "review": "good, café", "stars": 4.5}\n{"ID": "008", "stars": null}\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("A.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", "Report\n\n" + CLEAN + " \n,,\n"),
        ("a.csv", "ID; Review ;Stars\n007; good, café; 4.5\n008;;n/a"),
        ("a.tsv", "id\treview\tstars\n007\tgood, café\t4.5\n008\t\t\n"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())),
        ("a.jsonl", JSON),
        ("a.json", "[" + JSON.replace("}\n{", "},\n{") + "]"),
    ],
)
def test_export_variants_of_a_table_yield_the_same_dataset(write_file, name, content):
    data = read(write_file(name, content), target="stars", keep="id")
    assert data.documents == ["good, café", ""]
    np.testing.assert_equal(data.targets, [4.5, np.nan])
    assert data.columns == {"id": ["007", "008"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,y\n"a\nb",1\nc,d,2\n', "a.csv, line 4: 3 fields"),
        ("a.csv", 'text,y\na,1\n"b,2\nc,3\n', "line 3: invalid quoting"),
        ("a.csv", "text,y\na,1\nb\n", "line 3: 1 field where the header has 2"),
        ("a.tsv", 'y\ttext\n1\t"a\n2\tb"\n', "line 2: a quote opens"),
        ("a.csv", b"text,y\na,1\ncaf\xe9,2\n", "line 3: this is not utf-8"),
        ("a.csv", 'text,y\na,1\nb,"4,5"\n', "line 3: the target '4,5'"),
        ("a.csv", "text,z\na,y\n", "the columns are 'text', 'z'"),
        ("a.csv", "text,y\n", "no documents"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "corrupt gzip"),
        ("a.jsonl", '{"text": "a", "y": 1}\n{"text"\n', "line 2: not valid JSON"),
        ("a.dat", "a", "csv, tsv, xlsx"),
    ],
)
def test_an_invalid_table_is_rejected_with_line_and_cause(write_file, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write_file(name, content), target="y")


@pytest.mark.parametrize(
    ("name", "content", "options", "parameter"),
    [
        ("a.csv", "a,b\n1,2\n", {}, "text"),
        ("a.csv", "a,b\n1,2\n", {"text": "c"}, "text"),
        ("a.csv", "text,b\n1,2\n", {"target": "c"}, "target"),
        ("a.csv", "text,a,b\n1,2,3\n", {"keep": "a,b"}, "keep"),
        ("a.csv", 'text\n"a"b\n', {}, "quotes"),
        ("a.tsv", 'y\ttext\n1\t"a\n2\tb"\n', {}, "quotes"),
        ("a.csv", b"text\n\xe9\n", {}, "encoding"),
        ("a.csv", "text\na\n", {"separator": "ab"}, "separator"),
        ("a.csv", "text\na\n", {"first_id": 1}, "first_id"),
        ("a.csv", "text,y\na,1\nb,x\n", {"target": "y"}, "target_type"),
        ("a.dat", "a", {}, "format"),
    ],
)
def test_an_error_names_the_parameter_and_survives_pickling(
    write_file, name, content, options, parameter
):
    with pytest.raises(InputError, match=rf"\b{parameter}\b") as caught:
        read(write_file(name, content), **options)
    restored = pickle.loads(pickle.dumps(caught.value))
    assert (restored.parameter, str(restored)) == (parameter, str(caught.value))


def count_python_calls(function):
    """Return the result of `function`, and the number of Python frames that it entered."""
    frames, previous_trace = [], sys.gettrace()
    sys.settrace(lambda frame, event, argument: frames.append(event))
    try:
        return function(), len(frames)
    finally:
        sys.settrace(previous_trace)


def test_column_lookup_is_linear_in_the_number_of_targets(write_file):
    names = [f"c{i}" for i in range(500)]
    content = f"text,{','.join(names).upper()}\na,{','.join(map(str, range(500)))}\n"
    path = write_file("a.csv", content)
    data, call_count = count_python_calls(lambda: read(path, target=names[::-1]))
    assert data.targets.tolist() == [list(range(500))[::-1]]
    assert call_count < 50 * len(names)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.csv", "text,label\n", '"a, b",x\n'),
        ("a.jsonl", "", '{"text": "a\\nb", "label": 1}\n'),
        ("a.txt", "", "__label__x a b\n"),
    ],
)
def test_no_python_function_is_called_for_each_row(write_file, name, header, row):
    path = write_file(name, header + row * 100_000)
    batches = read_batches(path, target="label", target_type="labels")
    row_count, call_count = count_python_calls(lambda: sum(map(len, batches)))
    assert row_count == 100_000
    assert call_count < row_count / 2


def test_long_texts_end_a_batch_early(write_file):
    path = write_file("a.txt", ("a" * 40 + "\n") * 7)
    batches = read_batches(path, _limits=ReadLimits(max_batch_length=100))
    assert [list(batch.lines) for batch in batches] == [[1, 2, 3], [4, 5, 6], [7]]


def test_an_oversized_text_is_located(write_file):
    with pytest.raises(InputError, match="line 2: a text of over 3 characters"):
        read(write_file("a.txt", "abc\nabcd\n"), _limits=ReadLimits(max_text_length=3))
