"""Topic models that predict: LDA trained end to end by mirror-descent back propagation."""

from importlib.util import find_spec

# Every import is lazy, so that the command line starts without scikit-learn or NumPy.
lazy from pybplda import dask as dask
lazy from pybplda import embeddings as embeddings
lazy from pybplda import explanation as explanation
lazy from pybplda import io as io
lazy from pybplda import metrics as metrics
lazy from pybplda import plot as plot
lazy from pybplda._estimators.classifier import BPsLDAClassifier
lazy from pybplda._estimators.lda import BPLDA
lazy from pybplda._estimators.loading import load
lazy from pybplda._estimators.plsa import PLSA
lazy from pybplda._estimators.regressor import BPsLDARegressor
lazy from pybplda._estimators.selection import search_n_components
lazy from pybplda._estimators.vectorizer import TextVectorizer
lazy from pybplda._installation import get_include, get_library, show_config
lazy from pybplda._serialization import ModelFileError

__version__ = "0.2.0.dev0"

__all__ = [
    "BPLDA",
    "PLSA",
    "BPsLDAClassifier",
    "BPsLDARegressor",
    "ModelFileError",
    "TextVectorizer",
    "get_include",
    "get_library",
    "load",
    "search_n_components",
    "show_config",
]

if find_spec("pybplda._core") is None:
    raise ImportError(
        f"{__path__[0]} is pybplda's source directory, which has no compiled core. Start Python "
        "outside the clone, or install it with `pip install -e .`."
    )
del find_spec
