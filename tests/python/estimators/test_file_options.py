"""The `file_options_` attribute of a model that ``pybplda train`` saved."""

from pybplda import BPsLDAClassifier, load
from pybplda.cli import main


def test_file_options_are_those_given_to_train_until_a_refit(corpus, tmp_path):
    data_path, model_path = tmp_path / "data.csv", tmp_path / "model"
    rows = (f"{text},{label}\n" for text, label in zip(corpus.texts, corpus.labels, strict=True))
    data_path.write_text("body,theme\n" + "".join(rows))
    options = ["--text", "body", "--target", "theme", "-o", str(model_path)]
    assert main(["train", str(data_path), *options]) == 0
    model = load(model_path)
    assert model.file_options_ == {
        "text": "body",
        "target": ["theme"],
        "label_separator": None,
        "first_id": None,
        "svmlight_first_id": None,
    }
    assert not hasattr(model.fit(corpus.texts, corpus.labels), "file_options_")


def test_an_unfitted_estimator_has_no_file_options():
    assert not hasattr(BPsLDAClassifier(), "file_options_")
