import json
import re
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from sklearn import metrics

import pybplda
from pybplda.cli._records import escape_csv_cell


def test_predictions_keep_rows_and_agree_with_the_library(
    run_cli, training_result, write_rows, reviews
):
    reviews[1]["review"], reviews[4]["review"] = "", "zzz"
    write_rows("new.csv", reviews)
    command_result = run_cli("predict m new.csv --keep id --probabilities --topic-shares")
    rows, model = command_result.rows, pybplda.load("m")
    texts = [row["review"] for row in reviews]
    assert [row["id"] for row in rows] == [row["id"] for row in reviews]
    assert [row["prediction"] for row in rows] == model.predict(texts).tolist()
    assert [i for i, row in enumerate(rows) if row["known_words"] == "0"] == [1, 4]
    assert "2 of 60 rows had no known word" in command_result.stderr
    numbers = np.array([list(row.values())[3:] for row in rows], float)
    expected = np.hstack([model.predict_proba(texts), model.transform(texts)])
    np.testing.assert_allclose(numbers, expected, atol=1e-7)


def test_many_batches_have_one_header_and_keep_blank_lines(run_cli, training_result):
    Path("many.txt").write_text("superb\n\nawful\n" * 4000)
    rows = run_cli("predict m many.txt").rows
    assert [row["known_words"] for row in rows] == ["1", "0", "1"] * 4000


def test_the_output_extension_selects_the_format(run_cli, run_failing_cli, training_result):
    run_cli("predict m r.csv --keep id -o p.tsv")
    run_cli("predict m r.csv --keep id -o p.jsonl")
    assert Path("p.tsv").read_text().startswith("id\tprediction\tknown_words\nr0\tbad\t")
    assert Path("p.jsonl").read_text() == run_cli("predict m r.csv --keep id --json").stdout
    assert json.loads(Path("p.jsonl").read_text().splitlines()[2])["prediction"] == "good"
    assert "written as .csv" in run_failing_cli("predict m r.csv -o p.xlsx")


def test_a_failed_prediction_keeps_the_existing_output(run_failing_cli, training_result):
    Path("p.csv").write_text("old")
    Path("bad.csv").write_text("id,text\n" + "1,fine\n" * 10_001 + "1,2,3\n")
    assert "line 10003" in run_failing_cli("predict m bad.csv -o p.csv")
    assert Path("p.csv").read_text() == "old"
    for name in ("m", "r.csv"):
        assert "also an input" in run_failing_cli(f"predict m r.csv -o {name}")


def test_formulas_are_escaped_in_csv(run_cli, write_rows, reviews):
    ids = ["=1+1", "@x", "-2+3", " +a", "\t=1", "-2.5"] * 10
    pairs = zip(reviews, ids, strict=True)
    write_rows("r.csv", [row | {"=id": id, "y": "=" + row["mood"]} for row, id in pairs])
    run_cli("train r.csv --target y -o m")
    rows = run_cli("predict m r.csv --keep", "=id").rows
    assert [row["'=id"] for row in rows[:6]] == [*("'" + id for id in ids[:5]), "-2.5"]
    assert rows[0]["prediction"] == "'=bad"
    run_cli("train r.csv --target price -o m")
    assert float(run_cli("predict m r.csv").rows[0]["prediction"]) < 0


def test_escaped_cells_have_no_formula_or_control_character():
    rng = np.random.default_rng(0)
    for _ in range(3000):
        cell = escape_csv_cell(
            "".join(rng.choice(list('=+-@1.e \t\r\n\x1b\x9b",a'), rng.integers(1, 6)))
        )
        assert not re.search("[\x1b\x9b]|\r(?!\n)", cell)
        if cell.lstrip().startswith(tuple("=+-@")):
            assert not np.isnan(float(cell))


def test_a_kept_column_is_renamed_on_collision(run_cli, training_result, write_rows):
    write_rows("new.csv", [{"text": "superb", "prediction": "old"}])
    (row,) = run_cli("predict m new.csv --keep prediction").rows
    assert (row["input_prediction"], row["prediction"]) == ("old", "good")


def test_control_characters_never_reach_the_terminal(run_cli, write_rows, reviews):
    control_characters = "\x1b[2J\x07\x9b"
    write_rows(
        "r.csv", [{k: f"{v}{control_characters}" for k, v in row.items()} for row in reviews]
    )
    for line in (
        "train r.csv --target mood -o m",
        "predict m r.csv --keep id --probabilities",
        "evaluate m r.csv",
        "topics m r.csv",
        "info m",
    ):
        for command_result in (run_cli(line), run_cli(line, "--json")):
            assert not re.search("[\x1b\x07\x9b]", command_result.stdout + command_result.stderr)


def test_classification_metrics_match_scikit_learn(run_cli, training_result, write_rows, reviews):
    actual_labels = np.random.default_rng(0).choice(["bad", "fair", "good", "new"], 60).tolist()
    write_rows(
        "t.csv", [row | {"mood": label} for row, label in zip(reviews, actual_labels, strict=True)]
    )
    predicted = [row["prediction"] for row in run_cli("predict m t.csv").rows]
    command_result = run_cli("evaluate m t.csv --target mood --json")
    result = command_result.json
    assert "not classes of the model count as errors: new" in command_result.stderr
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(actual_labels, predicted))
    expected = metrics.precision_recall_fscore_support(
        actual_labels, predicted, average=None, zero_division=0
    )
    actual = [list(class_metrics.values()) for class_metrics in result["classes"].values()]
    np.testing.assert_allclose(actual, np.transpose(expected))
    confusion = result["confusion"]
    matrix = [[row.get(label, 0) for label in confusion] for row in confusion.values()]
    assert matrix == metrics.confusion_matrix(actual_labels, predicted).tolist()
    assert "true \\ predicted" in run_cli("evaluate m t.csv").stdout


def test_regression_metrics_match_scikit_learn(run_cli, training_result, reviews):
    run_cli("train r.csv --target price --target stars -o m")
    result = run_cli("evaluate m r.csv --target stars --target price --json").json
    actual_labels = [row["price"] for row in reviews]
    predicted = [float(row["prediction_price"]) for row in run_cli("predict m r.csv").rows]
    assert result["targets"]["price"] == pytest.approx(
        {
            "r2": metrics.r2_score(actual_labels, predicted),
            "rmse": metrics.root_mean_squared_error(actual_labels, predicted),
            "mae": metrics.mean_absolute_error(actual_labels, predicted),
            "rows": 60,
        }
    )
    assert result["baseline"] == pytest.approx(0, abs=1e-6)


def test_a_model_from_python_is_scored_on_numbers_saved_as_floats(
    run_cli, run_failing_cli, write_rows, reviews
):
    texts, stars = ([row[name] for row in reviews] for name in ("review", "stars"))
    pybplda.BPsLDAClassifier(random_state=0, n_jobs=1).fit(texts, stars).save("m")
    write_rows("r.csv", [row | {"stars": float(row["stars"])} for row in reviews])
    assert run_cli("evaluate m r.csv --target stars --json").json["accuracy"] == 1
    assert "the model's classes are 1, 3, 10" in run_failing_cli("evaluate m r.csv --target mood")


def test_topics_match_the_library_and_their_top_documents_class(run_cli, training_result, reviews):
    model = pybplda.load("m")
    topics = run_cli("topics m r.csv --json -n 3 --relevance 0.5 --documents 2").json["topics"]
    assert [topic["words"] for topic in topics] == model.top_words(3, relevance=0.5)
    assert [topic["topic"] for topic in topics if topic["background"]] == [model.background_topic_]
    for mood in ("bad", "fair", "good"):
        top_topic = max(topics[:3], key=lambda topic: topic["effects"][mood])
        for document in top_topic["documents"]:
            row = reviews[int(document["place"].split()[1]) - 2]
            assert (row["review"], row["mood"]) == (document["text"], mood)


def test_parquet_and_a_directory_match_csv(run_cli, run_failing_cli, training_result, reviews):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(reviews), "r.pq")
    run_cli("train r.pq --target mood -o from_parquet")
    assert Path("from_parquet").read_bytes() == Path("m").read_bytes()
    for row in reviews:
        Path("docs", row["mood"]).mkdir(parents=True, exist_ok=True)
        Path("docs", row["mood"], row["id"]).write_text(row["review"], encoding="utf-8")
    assert run_cli("evaluate m docs --target label").stdout == run_cli("evaluate m r.csv").stdout
    assert all(row["id"].startswith(row["prediction"]) for row in run_cli("predict m docs").rows)
    assert "add --target label" in run_cli("train docs -o m").stderr
    assert "inside the input directory" in run_failing_cli(
        "train docs --target label -o docs/good/m"
    )


def test_count_files_are_aligned_by_word(run_cli, run_failing_cli):
    Path("a.vw").write_text("1 | good:2 fine\n-1 | bad:2 poor\n" * 10)
    Path("b.vw").write_text("-1 | new poor bad\n1 | fine good\n1 | other\n")
    run_cli("train a.vw --target label --validation b.vw -o m")
    actual = [tuple(row.values()) for row in run_cli("predict m b.vw").rows]
    assert actual[:2] == [("-1", "2"), ("1", "2")] and actual[2][1] == "0"
    Path("c.svm").write_text("1 1:1\n")
    assert "give its --vocabulary" in run_failing_cli("predict m c.svm")
    Path("c.txt").write_text("good\n")
    assert "trained on counts" in run_failing_cli("predict m c.txt")


@pytest.mark.parametrize("options", ["", "--first-id 1"])
def test_ids_beyond_the_models_columns_are_unknown(run_cli, options):
    Path("a.svm").write_text("1 1:2 2:1\n2 3:2 4:1\n" * 10)
    run_cli(f"train a.svm --target label -o m {options}")
    for line, expected in (("0 2:1", "1"), ("0 3:1 99:5", "2")):
        Path("b.svm").write_text(line + "\n")
        assert run_cli("predict m b.svm").rows == [{"prediction": expected, "known_words": "1"}]


def test_an_invalid_model_path_is_in_the_error(run_failing_cli, write_rows, reviews):
    write_rows("r.csv", reviews)
    assert "r.csv" in run_failing_cli("info r.csv")
    assert "nothing" in run_failing_cli("topics nothing")


def test_the_text_column_defaults_to_the_one_trained_on(
    run_cli, run_failing_cli, write_rows, reviews
):
    write_rows(
        "r.csv", [{"story": r["review"], "comment": "none", "y": r["mood"]} for r in reviews]
    )
    run_cli("train r.csv --text story --target y -o m")
    assert run_cli("predict m r.csv").stdout == run_cli("predict m r.csv --text story").stdout
    assert run_cli("evaluate m r.csv --json").json["accuracy"] == 1
    write_rows("other.csv", reviews)
    assert run_cli("predict m other.csv").stdout == run_cli("predict m r.csv").stdout
    write_rows("unclear.csv", [{"a": "superb", "b": "awful"}])
    assert "the columns are 'a', 'b'; set text (--text)" in run_failing_cli("predict m unclear.csv")
