"""``python -m pybplda``."""

import sys

from pybplda.cli import main

if __name__ == "__main__":
    sys.exit(main())
