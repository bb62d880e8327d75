"""Results for standard output and messages for standard error, with control characters escaped."""

import sys
from collections.abc import Iterable
from typing import Any
lazy import json

from pybplda._utils.formatting import escape_control_characters


def log_info(message: str) -> None:
    """Print one line to standard error."""
    print(escape_control_characters(message), file=sys.stderr)


def print_result(result: dict[str, Any], lines: Iterable[str], as_json: bool) -> None:
    """Print ``result`` as JSON, or else its human-readable ``lines``."""
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        print("\n".join(map(escape_control_characters, lines)))


def make_excerpt(text: str | None, max_length: int) -> str:
    """Collapse whitespace, and truncate to ``max_length`` characters and an ellipsis."""
    text = " ".join((text or "").split(maxsplit=max_length)[:max_length])
    return text if len(text) <= max_length else f"{text[:max_length]}..."
