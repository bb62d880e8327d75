"""Selection of the instruction set, and its report by `show_config`."""

import numpy as np
import pytest

from pybplda import BPsLDAClassifier, __version__, _core, show_config


def read_config(capsys):
    show_config()
    rows = (line.split(":", 1) for line in capsys.readouterr().out.splitlines())
    return {name: value.strip() for name, value in rows}


def test_the_widest_instruction_set_is_the_default(capsys, monkeypatch):
    monkeypatch.delenv("PYBPLDA_ISA", raising=False)
    rows = read_config(capsys)
    assert rows["pybplda"] == __version__ and int(rows["threads"]) >= 1
    assert rows["instruction set"] == rows["available"].split(", ")[-1]


@pytest.mark.parametrize("name", _core.list_instruction_sets())
def test_each_instruction_set_can_be_chosen_and_agrees(name, corpus, capsys, monkeypatch):
    def fit_and_predict():
        model = BPsLDAClassifier(random_state=0, n_jobs=1).fit(corpus.counts, corpus.labels)
        return model.predict_proba(corpus.counts)

    expected = fit_and_predict()
    monkeypatch.setenv("PYBPLDA_ISA", name.upper())
    assert read_config(capsys)["instruction set"] == name
    np.testing.assert_allclose(fit_and_predict(), expected, atol=0.01)


def test_an_unknown_instruction_set_is_rejected(monkeypatch):
    monkeypatch.setenv("PYBPLDA_ISA", "mmx")
    with pytest.raises(ValueError, match=r"PYBPLDA_ISA is 'mmx'.*baseline"):
        BPsLDAClassifier(n_jobs=1).fit(["a", "b"], [0, 1])
