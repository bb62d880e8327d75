"""Formatting of result columns as CSV, TSV or JSON Lines."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from pybplda._utils.formatting import escape_control_characters

_FORMATS = {".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_UNSUPPORTED_EXTENSIONS = (".gz", ".zip", ".parquet", ".pq", ".xlsx", ".xls", ".bplda")

_FORMULA_PREFIX = re.compile(r"\s*[-+=@＝＋－＠]|[\t\n\r]")
_SIGNED_NUMBER = re.compile(r"[-+](?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


class Attribution(NamedTuple):
    """A term or a topic, and its contribution to a score. In JSON it is a two-item list."""

    name: str
    contribution: float

    def __str__(self) -> str:
        return f"{self.name} ({self.contribution:+.3g})"


def resolve_output_format(path: str, as_json: bool) -> str:
    """Return "csv", "tsv" or "jsonl", by the extension of ``path`` unless ``as_json``."""
    extension = os.path.splitext(path)[1].lower()
    if extension in _UNSUPPORTED_EXTENSIONS:
        raise ValueError(f"{path}: predictions are written as .csv, .tsv or .jsonl")
    return "jsonl" if as_json else _FORMATS.get(extension, "csv")


def format_json_lines(columns: dict[str, list[Any]]) -> str:
    """Return one JSON object per row, with null for a non-finite number."""
    encode = json.JSONEncoder(default=str).encode
    rows = zip(*(map(_replace_nonfinite, values) for values in columns.values()), strict=True)
    return "".join(encode(dict(zip(columns, row, strict=True))) + "\n" for row in rows)


def format_delimited(
    columns: dict[str, list[Any]], format: str, label_separator: str, *, header: bool
) -> str:
    """Return CSV or TSV lines, in which ``label_separator`` joins the labels of a list."""

    def format_cell(value: Any) -> Any:
        if isinstance(value, list):
            has_attributions = value and isinstance(value[0], Attribution)
            value = ("; " if has_attributions else label_separator).join(map(str, value))
        elif value is None or isinstance(value, int | float):
            return _replace_nonfinite(value)
        return escape_csv_cell(str(value))

    def format_column(values: list[Any]) -> Iterable[Any]:
        types = set(map(type, values))
        if types == {str}:  # cached, because labels repeat
            return map(cache(escape_csv_cell), values)
        is_finite = types == {int} or (types == {float} and math.isfinite(sum(values)))
        return values if is_finite else map(format_cell, values)

    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter="\t" if format == "tsv" else ",", lineterminator="\n")
    if header:
        writer.writerow(map(escape_csv_cell, columns))
    writer.writerows(zip(*map(format_column, columns.values()), strict=True))
    return buffer.getvalue()


def escape_csv_cell(text: str) -> str:
    """Prevent formula injection in spreadsheets and escape sequences in terminals."""
    if _FORMULA_PREFIX.match(text) and not _SIGNED_NUMBER.fullmatch(text):
        text = "'" + text
    return escape_control_characters(text, _CONTROL_CHARACTER)


def _replace_nonfinite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value
