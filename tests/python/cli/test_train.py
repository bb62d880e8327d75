from pathlib import Path

import pytest
from support.duplicates import make_random_texts

import pybplda


def test_output_ends_with_topics_score_and_baseline(training_result):
    assert "Task: classification" in training_result.stderr
    assert "(background)" in training_result.stdout
    last_line = training_result.stdout.splitlines()[-1]
    assert last_line.startswith("Validation accuracy 1.000") and "0.333" in last_line


def test_a_large_file_is_scored_on_held_out_rows(run_cli, write_rows, reviews):
    texts = zip(reviews * 12, make_random_texts(12 * len(reviews)), strict=True)
    rows = [row | {"review": f"{row['review'].split()[0]} {text}"} for row, text in texts]
    write_rows("r.csv", rows)
    validation = run_cli("train r.csv --target mood -o m --json").json["validation"]
    assert validation["method"] == "held-out rows"
    assert validation["score"] > 0.9 > 0.5 > validation["baseline"]


def test_missing_validation_score_is_explained(run_cli, write_rows, reviews):
    write_rows("r.csv", reviews[:6])
    assert "No validation score: no rows" in run_cli("train r.csv --target mood -o m").stdout


def test_training_is_deterministic_for_a_seed(run_cli, training_result):
    run_cli("train r.csv --target mood -o same")
    run_cli("train r.csv --target mood -o other --seed 1")
    assert Path("m").read_bytes() == Path("same").read_bytes() != Path("other").read_bytes()


@pytest.mark.parametrize(
    ("options", "task"),
    [
        ("--target stars", "classification"),
        ("--target stars --task regression", "regression"),
        ("--target price", "regression"),
        ("--target price --target stars", "regression"),
        ("", "topics"),
        ("--model plsa", "topics"),
    ],
)
def test_task_is_inferred_and_logged(run_cli, write_rows, reviews, options, task):
    write_rows("r.csv", reviews)
    command_result = run_cli(f"train r.csv -o m --json {options}")
    assert f"Task: {task}" in command_result.stderr
    assert command_result.json["task"] == run_cli("info m --json").json["task"] == task
    assert run_cli("evaluate m r.csv").stdout.startswith("On 60 documents")


@pytest.mark.parametrize(
    "labels", [("1", "2", "10"), ("007", "07", "7"), ("-1", "0", "+1"), ("NA", "EU", "none")]
)
def test_labels_keep_their_spelling(run_cli, write_rows, reviews, labels):
    write_rows("r.csv", [row | {"y": labels[i % 3]} for i, row in enumerate(reviews)])
    run_cli("train r.csv --target y -o m")
    assert [row["prediction"] for row in run_cli("predict m r.csv").rows] == list(labels) * 20
    assert run_cli("evaluate m r.csv --json").json["accuracy"] == 1


def test_similar_labels_are_rejected_merged_or_kept(run_cli, run_failing_cli, write_rows, reviews):
    reviews[2]["mood"] = "Good."
    write_rows("r.csv", reviews)
    assert "line 4: the label 'Good.' is similar to 'good'" in run_failing_cli(
        "train r.csv --target mood -o m"
    )
    for choice, n_classes in (("merge", 3), ("keep", 4)):
        run_cli(f"train r.csv --target mood -o m --similar-labels {choice}")
        assert len(pybplda.load("m").classes_) == n_classes


@pytest.mark.parametrize("missing_value", ["", "n/a"])
def test_rows_with_no_label_are_not_a_class(run_cli, write_rows, reviews, missing_value):
    write_rows("r.csv", reviews + [row | {"stars": missing_value} for row in reviews[:7]])
    assert "7 rows with no target" in run_cli("train r.csv --target stars -o m").stderr
    assert run_cli("info m --json").json["classes"] == ["1", "3", "10"]
    assert run_cli("evaluate m r.csv --json").json["documents"] == 60


@pytest.mark.parametrize("caption", ["", "Total", "Gesamt"])
@pytest.mark.parametrize("target", ["stars", "price"])
def test_rows_of_totals_and_units_give_the_clean_model(
    run_cli, write_rows, reviews, caption, target
):
    totals = {"review": caption, target: sum(row[target] for row in reviews)}
    write_rows("clean.csv", reviews)
    write_rows("sheet.csv", [dict.fromkeys(reviews[0], "") | {target: "EUR"}, *reviews, totals])
    run_cli(f"train clean.csv --target {target} -o clean")
    messages = run_cli(f"train sheet.csv --target {target} -o sheet").stderr
    assert "with no text (line 2" in messages and "63" in messages
    assert Path("sheet").read_bytes() == Path("clean").read_bytes()
    assert run_cli("evaluate clean sheet.csv").stdout == run_cli("evaluate clean clean.csv").stdout


def test_all_multilabel_formats_give_the_same_model(run_cli, run_failing_cli, write_rows, reviews):
    tags = {"bad": ["a"], "fair": ["a", "b"], "good": ["b"]}
    rows = [{"text": row["review"], "y": tags[row["mood"]]} for row in reviews]
    write_rows("lists.jsonl", rows)
    write_rows("pandas.csv", rows)
    write_rows("joined.csv", [row | {"y": "|".join(row["y"])} for row in rows])
    write_rows("flags.csv", [row | {tag: int(tag in row["y"]) for tag in "ab"} for row in rows])
    assert "--label-separator '|'" in run_failing_cli("train joined.csv --target y -o m")
    results = set()
    for file, options in {
        "lists.jsonl": "--target y",
        "pandas.csv": "--target y",
        "joined.csv": "--target y --label-separator |",
        "flags.csv": "--target a --target b",
    }.items():
        run_cli(f"train {file} -o m {options}")
        assert run_cli(f"evaluate m {file} --json").json["micro_f1"] == 1
        results.add(run_cli(f"predict m {file} --probabilities").stdout)
    assert len(results) == 1
    assert "\na|b," in results.pop()


def test_options_are_recorded_as_parameters(run_cli, training_result):
    Path("stop.txt").write_text("film\nplot\n")
    run_cli(
        "train r.csv --target mood -o m -k 6 --alpha 2 --passes 3 --seed-words superb,moving "
        "--class-weight bad=2 --min-df 2 --max-df 0.9 --no-bigrams --stop-words stop.txt"
    )
    assert run_cli("info m --json").json["parameters"] == {
        "n_components": 6,
        "alpha": 2,
        "max_iter": 3,
        "seed_words": [["superb", "moving"]],
        "class_weight": {"bad": 2},
        "random_state": 0,
        "vectorizer": {
            "min_df": 2,
            "max_df": 0.9,
            "bigrams": False,
            "stop_words": ["film", "plot"],
        },
    }


def test_a_row_of_weight_zero_has_no_effect(run_cli, run_failing_cli, write_rows, reviews):
    rows = [row | {"w": 1} for row in reviews]
    write_rows("clean.csv", rows)
    write_rows("more.csv", rows + [row | {"w": 0, "mood": "bad"} for row in reviews])
    write_rows("broken.csv", [*rows, rows[0] | {"w": -1}])
    for name in ("clean", "more"):
        run_cli(f"train {name}.csv --target mood --weight w -o {name}")
    assert Path("clean").read_bytes() == Path("more").read_bytes()
    assert "line 62: the weight '-1'" in run_failing_cli(
        "train broken.csv --target mood --weight w -o m"
    )


def test_a_validation_file_gives_the_score(run_cli, training_result, write_rows, reviews):
    write_rows("v.jsonl", [*reviews[:30], reviews[0] | {"mood": "new"}])
    command_result = run_cli("train r.csv --target mood --validation v.jsonl -o m --json")
    assert command_result.json["validation"]["method"] == "validation file"
    assert "Skipped 1 validation row" in command_result.stderr


@pytest.mark.parametrize(
    "options", ["--target mood --validation r.csv", "--target price --weight stars", ""]
)
def test_a_list_of_topic_counts_is_searched(run_cli, write_rows, reviews, options):
    write_rows("r.csv", reviews)
    result = run_cli(f"train r.csv -k 1,4 -o m --json {options}").json
    assert list(result["search"]) == ["1", "4"]
    assert len(result["topics"]) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target mod", "the columns are 'review', 'id', 'mood'"),
        ("--weight stars", "--weight needs a --target"),
        ("--target mood --model plsa", "--model is for topics"),
        ("--model plsa --alpha 2", "--alpha does not apply to PLSA"),
        ("--target price --class-weight balanced", "--class-weight does not apply"),
        ("--target mood --class-weight god=2", "the classes are bad, fair, good"),
        ("--target mood --task regression", "line 2: the target 'bad'"),
        ("--target mood --seed-words superbb", "Close to it: superb"),
        ("--task regression", "name a column with --target"),
        ("--relevance 2", "--relevance must be"),
    ],
)
def test_invalid_options_fail_without_writing(
    run_failing_cli, write_rows, reviews, options, message
):
    write_rows("r.csv", reviews)
    assert message in run_failing_cli(f"train r.csv -o m {options}")
    assert not Path("m").exists()


@pytest.mark.parametrize("output", ["missing/m", ".", "r.csv", "link", "-"])
def test_a_bad_output_fails_before_reading(run_cli, write_rows, reviews, output):
    write_rows("r.csv", reviews)
    Path("link").symlink_to("r.csv")
    before = Path("r.csv").read_bytes()
    assert run_cli(f"train r.csv --target mood -o {output}", status=1).stderr.count("\n") == 1
    assert Path("r.csv").read_bytes() == before


@pytest.mark.parametrize("options", ["", "--stream"])
def test_an_outlier_is_not_inferred_to_be_a_class(run_cli, write_rows, reviews, options):
    reviews[7]["stars"] = 77777
    write_rows("r.csv", reviews)
    result = run_cli(f"train r.csv --target stars -o m {options}", status=1)
    assert "line 9: the target 77777 is far outside" in result.stderr


@pytest.mark.parametrize("options", ["", "--stream"])
def test_an_outlier_is_named_by_its_line(run_cli, write_rows, reviews, options):
    reviews[7]["stars"] = 99999
    write_rows("r.csv", reviews)
    result = run_cli(f"train r.csv --target stars --task regression -o m {options}")
    assert result.stderr.count("99999 in r.csv, line 9.") == 1
