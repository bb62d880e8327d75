"""Match the requested column names to the columns of a file."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from ._errors import InputError, format_value, make_input_error
from ._options import SPREADSHEET_FORMATS, ReadOptions

# The names by which the text column is recognized if `text` is not given.
TEXT_COLUMN_NAMES = frozenset(
    {"text", "review", "body", "content", "comment", "document", "message", "sentence", "tweet"}
)
# Two of them, as in "Review Text".
_COMPOUND_TEXT_NAME = re.compile("({0})[ _.-]?({0})".format("|".join(TEXT_COLUMN_NAMES)))
_TABLE_FORMATS = (*SPREADSHEET_FORMATS, "jsonl", "parquet")
# The longest name of a single column that is taken as a header without ending in "?" or ":".
_MAX_NAME_WORDS, _MAX_NAME_LENGTH = 3, 40
_MAX_LISTED_COLUMNS = 50  # in an error message


def normalize_name(name: str) -> str:
    """Return the form in which column names are compared: NFKC, stripped and case-folded."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def apply_default_target(options: ReadOptions) -> ReadOptions:
    """Request the column "label" unless `options` names other targets."""
    return replace(options, targets=options.targets or ("label",))


def select_columns(options: ReadOptions, names: Sequence[str]) -> list[int]:
    """Return the indices in `names` of the texts, the targets and the kept columns, in order."""
    indices = find_columns(options, names, options.targets + options.keep)
    return [*_find_text_columns(options, names, indices), *indices]


def match_names(names: Sequence[str], requested: Sequence[str]) -> list[list[int]]:
    """Return the indices of each requested name. An exact match precedes a normalized one."""
    indices_by_name: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        indices_by_name.setdefault(normalize_name(name), []).append(index)
    results = []
    for name in requested:
        matches = indices_by_name.get(normalize_name(name), [])
        results.append([index for index in matches if names[index] == name] or matches)
    return results


def find_columns(options: ReadOptions, names: Sequence[str], requested: Sequence[str]) -> list[int]:
    """Return the index of each requested name, which must match one column."""
    indices = []
    for name, matches in zip(requested, match_names(names, requested), strict=True):
        if len(matches) != 1:
            raise _make_column_error(options, names, name, len(matches))
        indices += matches
    return indices


def _find_text_columns(
    options: ReadOptions, names: Sequence[str], others: Sequence[int]
) -> list[int]:
    """Return the indices of the text columns, given those of the targets and kept columns."""
    requested = options.texts
    preferred = match_names(names, options.preferred_texts)
    # A table with only some of the preferred columns is an error; other formats have one text.
    if not requested and (any if options.format in _TABLE_FORMATS else all)(preferred):
        requested = options.preferred_texts
    indices: list[int] = []
    for name, matches in zip(requested, match_names(names, requested), strict=True):
        # Columns with one spelling are read together; different spellings are ambiguous.
        if len({names[index] for index in matches}) != 1:
            raise _make_column_error(options, names, name, len(matches))
        indices += matches
    return list(dict.fromkeys(indices)) or [_infer_text_column(options, names, others)]


def _infer_text_column(options: ReadOptions, names: Sequence[str], others: Sequence[int]) -> int:
    normalized = list(map(normalize_name, names))
    used, targets = set(others), set(others[: len(options.targets)])
    candidates = [index for index in range(len(names)) if index not in targets]
    matches = [index for index in candidates if normalized[index] in TEXT_COLUMN_NAMES] or [
        index for index in candidates if _COMPOUND_TEXT_NAME.fullmatch(normalized[index])
    ]
    has_header_row = options.header and options.format in SPREADSHEET_FORMATS
    may_be_data = has_header_row and not used and any(map(_is_sentence, names))
    if not matches and not may_be_data:
        matches = [index for index in candidates if index not in used and names[index].strip()]
    if len(matches) != 1:
        advice = "set text" + ", or disable header if that row is data" * may_be_data
        cause = f"cannot identify the text column; {_list_columns(names)}; {advice}"
        raise make_input_error(options.source, None, cause, parameter="text")
    return matches[0]


def _is_sentence(name: str) -> bool:
    """Return whether `name` is more likely a document than a column's name or a survey question."""
    name = name.strip()
    is_long = len(name.split()) > _MAX_NAME_WORDS or len(name) > _MAX_NAME_LENGTH
    return name.endswith((".", "!", "。")) or (is_long and not name.endswith(("?", ":")))


def _make_column_error(
    options: ReadOptions, names: Sequence[str], name: str, match_count: int
) -> InputError:
    parameter = "target" if name in options.targets else "keep" if name in options.keep else "text"
    parts = set(map(normalize_name, name.split(",")))
    is_joined = "," in name and parts <= set(map(normalize_name, names))
    if is_joined and not match_count:
        advice = f"pass each column to {parameter} separately"
    else:
        advice = f"{_list_columns(names)}; check {parameter}"
        if name.isdecimal() and options.header and options.format in SPREADSHEET_FORMATS:
            advice, parameter = f"{advice}, or disable header to number the columns", "header"
    cause = f"{'several columns are' if match_count else 'no column is'} named {name!r}; {advice}"
    return make_input_error(options.source, None, cause, parameter=parameter)


def _list_columns(names: Sequence[str]) -> str:
    if not names:
        return "this format has no columns"
    listed = ", ".join(map(format_value, names[:_MAX_LISTED_COLUMNS]))
    return f"the columns are {listed}{', ...' if len(names) > _MAX_LISTED_COLUMNS else ''}"
