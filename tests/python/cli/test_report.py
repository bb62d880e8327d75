import re
from pathlib import Path

import pytest

import pybplda
from pybplda.cli import demo


def read_page():
    return Path("r.html").read_text("utf-8")


def read_headline():
    return re.search('class="headline">(.*?)<', read_page())[1]


def test_the_trained_column_is_found_and_scored_as_evaluate_does(
    training_result, run_cli, write_rows, reviews
):
    mislabeled_rows = [row | {"mood": "GOOD"} for row in reviews[:9]]
    skipped_rows = [
        reviews[0] | {"review": " "},
        reviews[0] | {"mood": ""},
        reviews[0] | {"review": "Total"},
    ]
    write_rows("t.csv", mislabeled_rows + reviews + skipped_rows)
    command_result = run_cli("report m t.csv --text review -o r.html --held-out --json")
    scores = run_cli("evaluate m t.csv --json").json
    assert "labels from 'mood'" in command_result.stderr
    assert command_result.json["labelled"] == scores["documents"] == 69
    assert read_headline() == f"{scores['accuracy']:.1%}"


def test_rows_are_not_held_out_by_default(training_result, run_cli):
    assert "--held-out" in run_cli("report m r.csv -o r.html").stderr
    assert "may include some the model was trained on" in read_page()


def test_an_unlabeled_file_gives_representative_documents(
    training_result, run_cli, write_rows, reviews
):
    write_rows("t.jsonl", [{"review": row["review"]} for row in reviews])
    command_result = run_cli("report m t.jsonl -o r.html --json")
    assert command_result.json["documents"] == 60 and command_result.json["quotes"]
    assert "Found no labels" in command_result.stderr and 'id="performance"' not in read_page()
    assert run_cli("report m r.csv --no-labels -o r.html --json").json["labelled"] == 0
    assert run_cli("report m -o r.html --json").json["documents"] == 0


def test_a_default_column_is_used_only_if_it_holds_the_classes(run_cli, write_rows, reviews):
    texts, moods = ([row[key] for row in reviews] for key in ("review", "mood"))
    pybplda.BPsLDAClassifier(random_state=0, n_jobs=1).fit(texts, moods).save("m")
    write_rows("t.csv", [row | {"label": "x"} for row in reviews])
    assert run_cli("report m t.csv -o r.html --json").json["labelled"] == 0
    write_rows("t.csv", [row | {"label": "x", "Category": row["mood"]} for row in reviews])
    assert run_cli("report m t.csv -o r.html --json").json["labelled"] == 60


@pytest.mark.parametrize("options", ["--target price --target stars", ""])
def test_other_tasks_report(run_cli, write_rows, reviews, options):
    write_rows("r.csv", reviews)
    run_cli(f"train r.csv --text review -o m {options}")
    assert run_cli("report m r.csv -o r.html --json").json["labelled"] == 60 * bool(options)


@pytest.mark.parametrize("option", ["--no-excerpts", "--no-quotes"])
def test_excerpts_can_be_disabled(training_result, run_cli, write_rows, reviews, option):
    write_rows(
        "t.csv", [row | {"review": row["review"] + " Zebedee", "mood": "bad"} for row in reviews]
    )
    assert (
        "It quotes documents" in run_cli("report m t.csv -o r.html").stdout
        and "Zebedee" in read_page()
    )
    assert "quotes no documents" in run_cli("report m t.csv -o r.html", option).stdout
    assert "Zebedee" not in read_page()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report m r.csv -o r.csv", "also an input"),
        ("report m -o m", "also an input"),
        ("report m --target mood -o r.html", "need a file"),
        ("report m r.csv --target nothing -o r.html", "no column is named"),
        ("report m r.csv --target id -o r.html", "model's classes are"),
        ("report m missing.csv -o r.html", "No such file"),
        ("name m Acting", "is not N=NAME"),
        ("name m 99=Acting", "not 99"),
        ("name m 1=a 1=b", "twice"),
    ],
)
def test_bad_commands_write_nothing(training_result, run_failing_cli, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run_failing_cli(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_malformed_file_is_not_treated_as_unlabeled(training_result, run_failing_cli):
    Path("t.csv").write_text('review,mood\ngreat film,good\n"awful,bad\n')
    assert "t.csv" in run_failing_cli("report m t.csv -o r.html")


def test_names_appear_wherever_topics_do(training_result, run_cli):
    before = run_cli("predict m r.csv").stdout
    assert "Bad = dull: " in run_cli("name m", "1=Bad = dull").stdout
    for command in ("topics m", "info m"):
        assert "Bad = dull" in run_cli(command).stdout
    run_cli("report m -o r.html")
    assert "Bad = dull" in read_page()
    run_cli("name m 1= -o plain")
    assert run_cli("topics m --json").json["topics"][1]["name"] == "Bad = dull"
    assert run_cli("topics plain --json").json["topics"][1]["name"] is None
    assert run_cli("predict plain r.csv").stdout == before


def test_the_demo_writes_a_report(run_cli, write_rows, reviews, monkeypatch):
    rows = [{"text": r["review"], "label": int(r["stars"] > 5), "source": "imdb"} for r in reviews]
    write_rows("r.csv", rows)
    monkeypatch.setattr(demo, "find_reviews", lambda: Path("r.csv"))
    assert "Open pybplda-demo.html" in run_cli("demo").stdout
    accuracy = run_cli("demo --report r.html --json").json["accuracy"]
    assert read_headline() == f"{accuracy:.1%}" and "kept out of training" in read_page()
