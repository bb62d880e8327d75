"""Check that pybplda's and scikit-learn's OpenMP runtimes coexist, and that a forked child fits.

Usage: python check_openmp.py FIRST_MODULE SECOND_MODULE
"""

import multiprocessing
import sys
from importlib import import_module

for name in sys.argv[1:]:
    import_module(name)

import numpy as np  # noqa: E402
from sklearn.base import clone  # noqa: E402
from sklearn.cluster import KMeans  # noqa: E402
from sklearn.metrics import adjusted_rand_score  # noqa: E402

from pybplda import BPsLDAClassifier  # noqa: E402

labels = np.arange(4000) % 2
counts = np.random.default_rng(0).poisson(np.repeat(np.eye(2), 20, axis=1)[labels])
model = BPsLDAClassifier(4, random_state=0, n_jobs=2)
expected = clone(model).set_params(n_jobs=1).fit(counts, labels).transform(counts)

for _ in range(2):
    assert adjusted_rand_score(labels, KMeans(2, random_state=0).fit_predict(counts)) > 0.99
    assert np.array_equal(model.fit(counts, labels).transform(counts), expected)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        fitted_in_child = pool.apply_async(clone(model).fit, (counts, labels)).get(120)
        assert np.array_equal(
            pool.apply_async(fitted_in_child.transform, (counts,)).get(120), expected
        )

# A C++ exception must reach Python while other packages' C++ runtimes are loaded.
counts[-1, 0] = -1
try:
    model.predict(counts)
except ValueError as error:
    assert "egative" in str(error), error
else:
    raise AssertionError("predict accepted a count of -1")
