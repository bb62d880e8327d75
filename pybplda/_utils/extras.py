"""Imports of optional dependencies."""

from importlib import import_module
from typing import Any

# Packages that an extra cannot list, because a dependency that they declare does not install.
# pyLDAvis declares gensim, which does not build on Python 3.15 and which `prepare` never imports.
_INSTALLED_WITHOUT_DEPENDENCIES = {"pyldavis": "pyLDAvis"}


def import_extra(module: str, extra: str) -> Any:
    """Import ``module``, or raise an ImportError that names the ``extra`` that installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        command = f"pip install '.[{extra}]'"
        if package := _INSTALLED_WITHOUT_DEPENDENCIES.get(extra):
            command += f" && pip install --no-deps {package}"
        raise ImportError(
            f"This feature requires {module.partition('.')[0]}. In a clone of pybplda, run: "
            f"{command}"
        ) from error
