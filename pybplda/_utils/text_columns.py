"""Joining of several text columns into one document per row."""

from collections.abc import Sequence

# The bar ends a bigram and is not a token. The spaces keep it out of adjacent tokens.
COLUMN_SEPARATOR = " | "


def join_text_columns(columns: Sequence[list[str]]) -> list[str]:
    """Join each row's nonblank cells, so that a row of blank cells is an empty document."""
    if len(columns) == 1:
        return columns[0]
    return [COLUMN_SEPARATOR.join(filter(str.strip, row)) for row in zip(*columns, strict=True)]
