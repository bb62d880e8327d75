"""Check, on an emulated CPU without AVX, that a CSV file is read and each estimator fits."""

import tempfile
from pathlib import Path

import numpy as np

import pybplda
from pybplda import _core

assert _core.list_instruction_sets() == ["baseline"], "this CPU has AVX2"

ESTIMATOR_CLASSES = (pybplda.BPsLDAClassifier, pybplda.BPsLDARegressor, pybplda.BPLDA, pybplda.PLSA)

labels = np.arange(200) % 2
rng = np.random.default_rng(0)
rows = [" ".join(f"t{c}w{w}" for w in rng.integers(20, size=30)) + f",{c}" for c in labels]
with tempfile.TemporaryDirectory() as directory:
    csv_path, model_path = Path(directory, "texts.csv"), Path(directory, "model.bplda")
    csv_path.write_text("\n".join(["text,label", *rows]))
    texts = pybplda.io.read(csv_path, text="text", target="label").documents
    for estimator_class in ESTIMATOR_CLASSES:
        estimator_class(2, random_state=0, n_jobs=2).fit(texts, labels).save(model_path)
        proportions = pybplda.load(model_path).transform(texts)
        correlation = max(abs(np.corrcoef(column, labels)[0, 1]) for column in proportions.T)
        assert correlation > 0.9, estimator_class
