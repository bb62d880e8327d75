"""Forwards setup.py commands to pip. pyproject.toml defines the build."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    project_root = str(Path(__file__).resolve().parent)
    pip_arguments = {
        "install": ["install", project_root],
        "develop": ["install", "--editable", project_root],
        "bdist_wheel": ["wheel", "--no-deps", "--wheel-dir", "dist", project_root],
    }
    if len(sys.argv) != 2 or sys.argv[1] not in pip_arguments:
        sys.exit(f"usage: python setup.py {{{','.join(pip_arguments)}}}, or pip install .")
    sys.exit(subprocess.call([sys.executable, "-m", "pip", *pip_arguments[sys.argv[1]]]))
