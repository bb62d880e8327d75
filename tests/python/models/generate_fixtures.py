"""Write model files and their expected outputs with the installed release of pybplda.

Usage: python generate_fixtures.py OUTPUT_DIRECTORY

Each release gets a directory of its own, which is never regenerated. All texts are synthetic.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import safetensors

import pybplda
from pybplda import BPLDA, BPsLDAClassifier, BPsLDARegressor, TextVectorizer

TOPIC_WORDS = {
    "food": "bread soup café cheese apple rice onion pepper honey salad lemon pasta",
    "sky": "rain wind cloud storm frost snow thunder fog breeze hail sunshine drizzle",
    "sport": "goal team match coach 進球 league keeper pitch referee trophy penalty striker",
}


def make_batch(seed, n_documents, n_words):
    """Return token lists and their topics. Each topic uses its first ``n_words`` words."""
    random = np.random.default_rng(seed)
    labels = random.choice(list(TOPIC_WORDS), n_documents).tolist()
    words = {label: text.split()[:n_words] for label, text in TOPIC_WORDS.items()}
    all_words = np.concatenate(list(words.values()))
    documents = [
        ["the", *random.choice(words[label], 5).tolist(), str(random.choice(all_words))]
        for label in labels
    ]
    return documents, labels


def make_dataset(name, seed, n_documents, n_words):
    """Return X and y in the format of the fixture ``name``."""
    documents, labels = make_batch(seed, n_documents, n_words)
    match name:
        case "classifier" | "command":
            return [" ".join(document) for document in documents], labels
        case "multilabel":
            return documents, [[x] if x == "food" else [x, "outdoors"] for x in labels]
        case "regressor":
            return documents, [100.0 + 10 * list(TOPIC_WORDS).index(x) for x in labels]
        case "lda":
            return documents, None
        case _:
            return documents, labels


def write_incremental_model(name, estimator, path):
    classes = [*TOPIC_WORDS, "outdoors"] if name == "multilabel" else list(TOPIC_WORDS)
    options = {"classes": classes} if isinstance(estimator, BPsLDAClassifier) else {}
    for seed in range(3):
        estimator.partial_fit(*make_dataset(name, seed, 60, 9 + seed), **options)
    estimator.save(path)


def write_command_model(path):
    rows = zip(*make_dataset("command", 0, 90, 11), strict=True)
    with tempfile.TemporaryDirectory() as directory:
        table = Path(directory, "table.csv")
        table.write_text("\n".join(["body,section", *map(",".join, rows)]), encoding="utf-8")
        for arguments in (
            ["train", table, "--text=body", "--target=section", "-k3", "-o", path],
            ["name", path, "0=Météo", "2=Third topic"],
        ):
            subprocess.run([sys.executable, "-m", "pybplda", *arguments], check=True)


def read_incremental_state(model):
    """Return the attribute "seen_" of the model's file."""
    with tempfile.TemporaryDirectory() as directory:
        model.save(path := Path(directory, "model.bplda"))
        with safetensors.safe_open(path, "numpy") as file:
            return dict(json.loads(file.metadata()["pybplda"])["attributes"]["seen_"]["mapping"])


def compute_outputs(model, documents):
    outputs = {"transform": model.transform(documents).tolist(), "n_words": model.n_features_in_}
    if hasattr(model, "predict_proba"):
        labels = model.predict(documents)
        outputs["labels"] = labels if isinstance(labels, list) else labels.tolist()
        outputs["outputs"] = model.predict_proba(documents).tolist()
    elif hasattr(model, "predict"):
        outputs["outputs"] = model.predict(documents).tolist()
    return outputs | {"seen": read_incremental_state(model)}


def write_expected_outputs(path):
    """Record the outputs of the file at ``path``, before and after one more batch."""
    model = pybplda.load(path)
    documents, _ = make_dataset(path.stem, 10, 4, 12)
    X, y = make_dataset(path.stem, 11, 20, 12)
    expected = {
        "documents": documents,
        "topic_names": model.topic_names_,
        "loaded": compute_outputs(model, documents),
        "batch": {"X": X, "y": y},
        "updated": compute_outputs(model.partial_fit(X, y), documents),
    }
    text = json.dumps(expected, ensure_ascii=False)
    path.with_suffix(".json").write_text(text + "\n", encoding="utf-8")


def main(output_directory):
    options = {"random_state": 0, "n_jobs": 1}
    estimators = {
        "classifier": BPsLDAClassifier(5, seed_words=[["rain"]], **options),
        "multilabel": BPsLDAClassifier(4, **options),
        "regressor": BPsLDARegressor(4, **options),
        "lda": BPLDA(3, vectorizer=TextVectorizer(max_df=0.9), **options),
        "published": BPsLDAClassifier(3, preset="published", **options),
    }
    output_directory.mkdir(exist_ok=True)
    for name, estimator in estimators.items():
        write_incremental_model(name, estimator, output_directory / f"{name}.bplda")
    write_command_model(output_directory / "command.bplda")
    for path in sorted(output_directory.glob("*.bplda")):
        write_expected_outputs(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
