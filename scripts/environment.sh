# Functions that the other scripts source to create a Python environment.
# shellcheck shell=sh

minimum_python=3.15

# Usage: is_supported_python INTERPRETER
is_supported_python() {
  "$1" -c "import sys; sys.exit(sys.version_info < (${minimum_python%.*}, ${minimum_python#*.}))" \
    2>/dev/null
}

# Prints the interpreter's version, or that it does not run. Usage: describe_python INTERPRETER
describe_python() {
  if version=$("$1" --version 2>&1); then echo "is $version"; else echo "does not run"; fi
}

# Prints $PYTHON, or else python3, or else python3.15. Fails if that is older than the minimum.
find_python() {
  for candidate in "${PYTHON:-python3}" "${PYTHON:-python$minimum_python}"; do
    if is_supported_python "$candidate"; then
      echo "$candidate"
      return
    fi
  done
  echo "pybplda requires Python $minimum_python or later, but ${PYTHON:-python3}" \
    "$(describe_python "${PYTHON:-python3}"). Set PYTHON to a supported interpreter." >&2
  return 1
}

# Creates a virtual environment unless it exists. Fails if an existing one is too old or broken.
# Usage: ensure_environment DIRECTORY
ensure_environment() {
  if [ -e "$1/pyvenv.cfg" ] && ! is_supported_python "$1/bin/python"; then
    echo "pybplda requires Python $minimum_python or later, but $1/bin/python" \
      "$(describe_python "$1/bin/python"). Delete $1 and run this command again." >&2
    return 1
  fi
  if ! "$1/bin/python" -m pip --version >/dev/null 2>&1; then
    interpreter=$(find_python) || return
    "$interpreter" -m venv "$1"
  fi
}
