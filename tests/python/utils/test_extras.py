"""The error for a missing optional dependency gives a command that installs it."""

import sys

import pytest

from pybplda._utils.extras import import_extra


@pytest.mark.parametrize(
    ("module", "extra", "expected_command"),
    [
        ("pandas", "plot", "pip install '.[plot]'"),
        ("pyLDAvis", "pyldavis", "pip install '.[pyldavis]' && pip install --no-deps pyLDAvis"),
    ],
)
def test_a_missing_module_names_its_install_command(monkeypatch, module, extra, expected_command):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"requires {module}") as raised:
        import_extra(module, extra)
    assert str(raised.value).endswith(expected_command)
