import json

import pytest
import xlsxwriter

import pybplda


def parse_json_lines(command_result):
    return [json.loads(line) for line in command_result.stdout.splitlines()]


def test_a_text_is_explained_as_in_python(training_result, run_cli):
    text = "A superb\x1b[2J film, Watson"
    explanation = pybplda.load("m").explain(text)
    printed = run_cli("explain m --document", text).stdout
    assert str(explanation) in printed
    assert "\x1b" not in printed
    assert run_cli("explain m --json -d", text).json == {"row": 1} | explanation.to_dict()


def test_rows_can_be_selected(training_result, run_cli, reviews):
    assert [record["row"] for record in parse_json_lines(run_cli("explain m r.csv --json"))] == [
        *range(1, 61)
    ]
    selected = parse_json_lines(run_cli("explain m r.csv --row 3 --row 1 --json"))
    assert [(record["row"], record["output"]) for record in selected] == [(1, "bad"), (3, "good")]
    assert f"Row 2 (line 3): {reviews[1]['review']}" in run_cli("explain m --row 2 r.csv").stdout


def test_line_numbers_match_those_of_topics(training_result, run_cli, write_rows, reviews):
    write_rows("long.csv", [{"review": row["review"].replace(" ", "\n", 1)} for row in reviews])
    cited = run_cli("topics m long.csv --json").json["topics"][0]["documents"][0]
    unit, line = cited["place"].split()
    record = run_cli(f"explain m long.csv --{unit} {line} --json").json
    assert (record["line"], record["row"]) == (int(line), int(line) // 2)
    assert reviews[record["row"] - 1]["review"].split() == cited["text"].split()
    both = parse_json_lines(run_cli("explain m long.csv --line 4 --row 1 --row 2 --json"))
    assert [(each["row"], each["line"]) for each in both] == [(1, 2), (2, 4)]


def test_workbook_rows_match_those_of_topics(training_result, run_cli, run_failing_cli, reviews):
    with xlsxwriter.Workbook("r.xlsx") as workbook:
        workbook.add_worksheet().write_column(2, 0, ["review", *(row["review"] for row in reviews)])
    cited = run_cli("topics m r.xlsx --json").json["topics"][0]["documents"][0]
    unit, row = cited["place"].split()
    for option in (unit, "line"):
        heading = run_cli(f"explain m r.xlsx --{option} {row}").stdout.splitlines()[0]
        assert heading == f"Row {row}: {cited['text']}"
    assert "in row 3 of the sheet" in run_failing_cli("explain m r.xlsx --row 3")


def test_a_file_without_lines_requires_row(
    training_result, run_cli, run_failing_cli, reviews, tmp_path
):
    (tmp_path / "r.json").write_text(json.dumps(reviews))
    assert "select one with --row" in run_failing_cli("explain m r.json --line 2")
    assert "line" not in run_cli("explain m r.json --row 2 --json").json


def test_numbered_classes_are_named_as_in_the_file(training_result, run_cli):
    run_cli("train r.csv --text review --target stars --task classification -o stars")
    record = run_cli("explain stars --for 10 --against 1 --json -d", "superb but dull").json
    assert (record["output"], record["against"]) == ("10", "1")
    assert (record["words"][0]["word"], record["words"][-1]["word"]) == ("superb", "dull")


def test_predict_adds_attributions_for_the_predicted_class(training_result, run_cli, write_rows):
    write_rows("new.csv", [{"review": "superb, moving, but dull"}, {"review": "zebra"}])
    mixed, unknown = run_cli("predict m new.csv --explain").rows
    explanation = pybplda.load("m").explain("superb, moving, but dull")
    first, last = explanation.words[0], explanation.words[-1]
    assert mixed["words_for"].startswith(f"{first.word} ({first.contribution:+.3g})")
    assert mixed["words_against"].startswith(f"{last.word} ({last.contribution:+.3g})")
    assert (mixed["words_for"] + mixed["words_against"]).count("; ") == 1
    assert mixed["topics_for"].startswith(explanation.topics[0].name)
    assert unknown["words_for"] == unknown["topics_against"] == ""
    as_json = parse_json_lines(run_cli("predict m new.csv --explain --json"))[0]
    assert as_json["words_for"][0] == [first.word, first.contribution]


def test_each_target_is_explained_by_its_name(training_result, run_cli):
    run_cli("train r.csv --text review --target stars --target price --task regression -o two")
    assert "price: prediction" in run_cli("explain two --for price -d superb").stdout
    row = run_cli("predict two r.csv --explain").rows[2]
    assert row["words_for_stars"]
    assert row["words_for_price"]


def test_multilabel_predict_names_the_explained_label(run_cli, write_rows, reviews):
    write_rows(
        "r.jsonl",
        [
            {"review": r["review"], "tags": [r["mood"], "any"][: 1 + n % 2]}
            for n, r in enumerate(reviews)
        ],
    )
    run_cli("train r.jsonl --target tags -o m")
    for row in parse_json_lines(run_cli("predict m r.jsonl --explain --json")):
        assert row["explained"] in row["prediction"]


def test_formulas_are_escaped_in_attributions(training_result, run_cli):
    model = pybplda.load("m")
    model.name_topics(["=1+1"] * model.n_components_).save("m")
    assert run_cli("predict m r.csv --explain").rows[0]["topics_for"].startswith("'=1+1 (+")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a file, or a text"),
        (["r.csv", "-d", "fine"], "either a file, or a text"),
        (["a fine film"], "put --document before it"),
        (["r.csv", "--row", "61"], "has 60 rows"),
        (["-d", "fine", "--row", "1"], "--row selects from a file"),
        (["r.csv", "--line", "1"], "no document of r.csv starts on line 1"),
        (["-d", "fine", "--line", "1"], "--line selects from a file"),
        (["r.csv", "--for", "great"], "no class 'great'; it has bad, fair, good"),
        (["r.csv", "--against", "bad"], "--against needs --for"),
    ],
)
def test_invalid_arguments_are_rejected(training_result, run_failing_cli, arguments, message):
    assert message in run_failing_cli("explain m", *arguments)


def test_a_model_with_no_target_has_nothing_to_explain(training_result, run_cli, run_failing_cli):
    run_cli("train r.csv --text review -o topics")
    assert "no prediction to explain" in run_failing_cli("explain topics r.csv")
    assert "no prediction to explain" in run_failing_cli("predict topics r.csv --explain")
