"""Reading options, repeated options, and the files that an output may replace."""

import os
from pathlib import Path

import pandas as pd
import pytest

import pybplda
from pybplda._utils.file_types import FileType, detect_file_type


def test_the_model_records_several_text_columns(run_cli, run_failing_cli, write_rows, reviews):
    write_rows("r.csv", [{"title": f"t{row['stars']}", **row} for row in reviews])
    run_cli("train r.csv --text title --text review --target mood -o m")
    assert pybplda.load("m").file_options_["text"] == ["title", "review"]
    write_rows("q.csv", [{"review": "superb", "title": "t10"}, {"review": "", "title": "t1"}])
    rows = run_cli("predict m q.csv").rows
    assert [(row["prediction"], row["known_words"]) for row in rows] == [
        ("good", "2"),
        ("bad", "1"),
    ]
    write_rows("q.csv", [{"review": "superb"}])
    assert "no column is named 'title'" in run_failing_cli("predict m q.csv")


def test_a_table_without_a_header_is_read_by_each_command(run_cli, reviews):
    rows = "".join(f"{row['mood']}\t{row['review']}\n" for row in reviews)
    Path("r.tsv").write_text("Export\n" + rows, "utf-8")
    options = "r.tsv --no-header --skip-rows 1"
    result = run_cli(f"train {options} --text 2 --target 1 --stream -o m --json")
    assert result.json["documents"] == len(run_cli(f"predict m {options}").rows) == 60
    for command in ("evaluate m", "topics m", "explain m", "report -o r.html m"):
        run_cli(f"{command} {options}")
    run_cli(f"embed {options} --text 2 --passes 1 -o v")


@pytest.mark.parametrize("skip_rows", [0, 1])
def test_the_model_records_a_headerless_layout(run_cli, write_rows, reviews, skip_rows):
    rows = "".join(f"{row['review']},{row['mood']}\n" for row in reviews)
    Path("n.csv").write_text("Export,2024\n" * skip_rows + rows, "utf-8")
    run_cli(f"train n.csv --no-header --skip-rows {skip_rows} --text 1 --target 2 -o m")
    for name in ("r.csv", "r.jsonl"):
        write_rows(name, reviews)
    Path("plain.csv").write_text(rows, "utf-8")
    expected = [row["mood"] for row in reviews]
    for arguments in (
        *("n.csv", "n.csv --text 1", "plain.csv --no-header", "plain.csv --skip-rows 0"),
        *("r.csv --text review", "r.csv --header", "r.jsonl"),
    ):
        assert [row["prediction"] for row in run_cli(f"predict m {arguments}").rows] == expected
    run_cli("evaluate m n.csv")
    assert pybplda.load("m").predict(pd.read_csv("plain.csv", header=None)).tolist() == expected


@pytest.mark.parametrize(
    "options", ["-o a --output b", "-o a -k 2 -k 3", "-o a --stream --no-stream"]
)
def test_a_repeated_option_may_not_replace_a_value(run_cli, options):
    assert "given twice" in run_cli(f"train r.csv {options}", status=2).stderr


def test_a_class_has_one_weight(run_failing_cli, write_rows, reviews):
    write_rows("r.csv", reviews)
    line = "train r.csv --target mood -o m -o m --class-weight bad=1 --class-weight bad=2"
    assert "two different weights" in run_failing_cli(line)


@pytest.mark.parametrize("separator", [",", "/", " + ", "::", "#", "\n", " ", " and "])
def test_joined_labels_name_their_separator(run_cli, run_failing_cli, write_rows, separator):
    labels = [["p"], ["q"], ["r"], ["p", "q"], ["q", "r"]] * 4
    write_rows("r.csv", [{"text": " ".join(row), "y": separator.join(row)} for row in labels])
    expected = separator.strip() if separator in (" + ",) else separator
    assert f"--label-separator {expected!r}" in run_failing_cli("train r.csv --target y -o m")
    run_cli("train r.csv --target y -o m --label-separator", repr(expected)[1:-1])
    assert list(pybplda.load("m").classes_) == ["p", "q", "r"]


@pytest.mark.parametrize(
    "labels",
    [
        ["art", "history", "art history"],
        ["a/x", "a/y", "b/x", "b/y"],
        ["1/2", "2/3", "3/1"],
        ["en->fr", "fr->en", "de->en", "en->de"],
        ["low/low", "low/high", "high/low", "high/high"],
        ["Home & Garden", "Garden & Tools", "Tools & Home"],
        ["C", "C++", "C#", "C/C++"],
        ["Sports", "Other", "Sports/Other"],
    ],
)
def test_compound_class_names_are_not_joined_labels(run_cli, write_rows, labels):
    write_rows("r.csv", [{"text": f"about {label}", "y": label} for label in labels * 4])
    assert run_cli("train r.csv --target y -o m --json").json["task"] == "classification"


@pytest.mark.parametrize(
    "labels", ["p q p;q", "p|q q|r r|p", "p q r p/q/r", "p&q q&r r&p&q", "p p/q q/r r/p"]
)
def test_joined_labels_are_detected_in_few_cells(run_failing_cli, write_rows, labels):
    write_rows("r.csv", [{"text": f"about {label}", "y": label} for label in labels.split() * 4])
    assert "several labels" in run_failing_cli("train r.csv --target y -o m")


def test_an_output_replaces_only_its_own_type(run_cli, run_failing_cli, training_result):
    commands = {
        "train r.csv --target mood --passes 1 -o": FileType.MODEL,
        "name m 0=first -o": FileType.MODEL,
        "embed r.csv --passes 1 -o": FileType.MODEL,
        "embed r.csv --passes 1 --export text -o": FileType.WORD2VEC,
        "embed r.csv --passes 1 --export binary -o": FileType.WORD2VEC,
        "report m -o": FileType.HTML,
        "predict m r.csv -o": FileType.TABLE,
    }
    output = Path("out")
    contents = {FileType.BINARY: b"\x1f\x8b\x08\0"}
    for command, file_type in commands.items():
        output.write_bytes(contents.get(file_type, b""))
        run_cli(command, "out")
        assert detect_file_type(output) == file_type
        contents[file_type] = output.read_bytes()
    run_cli("report m -o", os.devnull)
    commands["train r.csv -o other --checkpoint"] = FileType.CHECKPOINT
    for command, file_type in commands.items():
        for other_type in contents.keys() - {file_type}:
            output.write_bytes(contents[other_type])
            assert f"out is {other_type.value}, not" in run_failing_cli(command, "out")
            assert output.read_bytes() == contents[other_type]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_text_with_a_byte_order_mark_has_the_type_of_its_content(tmp_path, encoding):
    for text, expected in {"a,b\n": FileType.TABLE, "<html>": FileType.HTML}.items():
        (tmp_path / "out").write_text("\ufeff" + text, encoding)
        assert detect_file_type(tmp_path / "out") == expected


def test_python_methods_keep_a_file_of_another_type(training_result):
    model, content = pybplda.load("m"), Path("r.csv").read_bytes()
    for write in (
        model.save,
        model.report,
        lambda path: model.fit(["a", "b"], [0, 1], checkpoint=path),
    ):
        with pytest.raises(FileExistsError, match="is a table or other text"):
            write("r.csv")
    assert Path("r.csv").read_bytes() == content
