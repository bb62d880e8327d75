"""Importing `pybplda`: its lazy names, its submodules, and the error in an unbuilt clone."""

import shutil
import subprocess
import sys

import pytest

import pybplda

SUBMODULES = ("dask", "embeddings", "explanation", "io", "metrics", "plot")


def run_python(code):
    """Run ``code`` in a new interpreter, where no earlier import has resolved a lazy name."""
    command = [sys.executable, "-c", code]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_every_public_name_resolves():
    code = "import pybplda; print(*(getattr(pybplda, name).__name__ for name in pybplda.__all__))"
    assert run_python(code) == pybplda.__all__


def test_a_star_import_binds_every_public_name():
    code = f"from pybplda import *; print(*(x.__name__ for x in [{', '.join(pybplda.__all__)}]))"
    assert run_python(code) == pybplda.__all__


@pytest.mark.parametrize("name", SUBMODULES)
def test_a_submodule_resolves_as_an_attribute(name):
    assert run_python(f"import pybplda; print(pybplda.{name}.__name__)") == [f"pybplda.{name}"]


def test_dir_lists_the_public_names_and_submodules():
    assert {*pybplda.__all__, *SUBMODULES} <= set(
        run_python("import pybplda; print(*dir(pybplda))")
    )


def test_an_unknown_name_raises_attribute_error():
    with pytest.raises(AttributeError, match="missing_name"):
        _ = pybplda.missing_name


def test_importing_the_package_imports_no_dependency():
    modules = run_python("import sys, pybplda; print(*sys.modules)")
    assert {"numpy", "scipy", "sklearn"}.isdisjoint(modules)


def test_importing_an_unbuilt_clone_explains_how_to_install(tmp_path):
    (tmp_path / "pybplda").mkdir()
    shutil.copy(pybplda.__file__, tmp_path / "pybplda")
    command = [sys.executable, "-S", "-E", "-c", "from pybplda import BPLDA"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "source directory" in result.stderr and "pip install -e ." in result.stderr
