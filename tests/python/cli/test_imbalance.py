"""The scores that the commands and the report lead with for imbalanced classes."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, recall_score
from support.model_files import rewrite_model_file

import pybplda


def make_rows(n_common, n_rare, seed=0):
    """Only a third of the rare rows have a word that identifies them."""
    generator = np.random.default_rng(seed)
    texts = [" ".join(f"w{i}" for i in generator.integers(200, size=8)) for _ in range(n_common)]
    rows = [{"text": text, "label": "ham"} for text in texts]
    for row in range(n_rare):
        words = [f"w{i}" for i in generator.integers(200, size=8)] + ["prize"] * 8 * (row % 3 == 0)
        rows.append({"text": " ".join(words), "label": "spam"})
    return rows


def read_headline(path):
    return re.search('class="headline">(.*?)<', Path(path).read_text("utf-8"))[1]


def test_every_command_leads_with_balanced_accuracy(run_cli, write_rows):
    rows = make_rows(1000, 30, seed=1)
    write_rows("train.csv", make_rows(3000, 150))
    write_rows("test.csv", rows)
    command = "train train.csv --target label -o m --validation test.csv"
    training = run_cli(command).stdout
    model = pybplda.load("m")
    labels, predicted = [row["label"] for row in rows], model.predict([r["text"] for r in rows])
    expected = balanced_accuracy_score(labels, predicted)
    recalls = recall_score(labels, predicted, average=None)
    assert expected < 0.7 and model.validation_score_ > 0.95
    np.testing.assert_allclose(model.validation_recall_, recalls)
    assert model.validation_support_.tolist() == [1000, 30]

    for output in (training, run_cli("info m").stdout, run_cli("evaluate m test.csv").stdout):
        assert re.search(r"\w+ accuracy \S+", output)[0] == f"balanced accuracy {expected:.3f}"
        assert f"'spam', is {recalls[1]:.3f} on 30 rows." in output
    for arguments in ("", "test.csv --held-out"):
        run_cli(f"report m {arguments} -o r.html")
        assert read_headline("r.html") == f"{expected:.1%}"

    validation = json.loads(run_cli("info m --json").stdout)["validation"]
    evaluation = json.loads(run_cli("evaluate m test.csv --json").stdout)
    assert validation["measure"] == "accuracy"
    assert validation["score"] == pytest.approx(evaluation["accuracy"])
    assert validation["imbalance"] == evaluation["imbalance"]


def test_the_search_uses_balanced_accuracy(run_cli, write_rows):
    write_rows("train.csv", make_rows(2000, 100))
    output = run_cli("train train.csv --target label -o m -k 3,4").stdout
    scores = re.search(r"by held-out balanced accuracy \(3: (\S+), 4: (\S+)\)", output).groups()
    assert max(map(float, scores)) < 0.85


@pytest.mark.parametrize(
    ("n_rare", "expected"),
    [(3, "accuracy unknown.*\n.*cannot be measured"), (30, "on 3 rows, too few to measure")],
)
def test_too_few_held_out_rows_are_reported(run_cli, write_rows, n_rare, expected):
    write_rows("train.csv", make_rows(3000, n_rare))
    assert re.search(expected, run_cli("train train.csv --target label -o m").stdout)
    run_cli("report m -o r.html")
    assert (read_headline("r.html") == "Unknown") == (n_rare == 3)


def test_a_model_without_recalls_does_not_lead_with_accuracy(run_cli, write_rows, tmp_path):
    def remove_recalls(description, _):
        del description["attributes"]["validation_recall_"]
        del description["attributes"]["validation_support_"]

    write_rows("train.csv", make_rows(1000, 30))
    run_cli("train train.csv --target label -o m")
    rewrite_model_file(tmp_path / "m", remove_recalls)
    assert re.search("accuracy unknown\n.*not recorded", run_cli("info m").stdout)
    assert pybplda.load("m").validation_recall_ is None


def test_the_rule_also_applies_to_the_scored_rows(run_cli, write_rows):
    write_rows("train.csv", make_rows(100, 100))
    write_rows("test.csv", make_rows(200, 10))
    assert "balanced" not in run_cli("train train.csv --target label -o m").stdout
    assert pybplda.load("m").validation_support_.tolist() == [100, 100]  # cross-validated
    assert "balanced" not in run_cli("evaluate m train.csv").stdout
    assert "documents: balanced accuracy" in run_cli("evaluate m test.csv").stdout
