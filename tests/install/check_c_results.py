"""Check that score.c matches Python's probabilities, and rejects a file that is not a model.

Usage: python check_c_results.py MODEL COMMAND...
"""

import subprocess
import sys

import numpy as np

import pybplda

path, *command = sys.argv[1:]
texts = ["A warm, funny film, and not too long.", "Dull, and a waste of time."]
for text, expected in zip(texts, pybplda.load(path).predict_proba(texts), strict=True):
    output = subprocess.check_output([*command, path, text], text=True)
    np.testing.assert_allclose(np.array(output.split(), float), expected, atol=1e-5)

result = subprocess.run([*command, __file__, "text"], capture_output=True, text=True)
assert result.returncode == 1 and "model" in result.stdout, result
