"""`read` and `read_batches`: validate the options and dispatch to the format's reader."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from ._counts import read_ldac, read_named_words, read_svmlight
from ._dataset import Dataset, concatenate_datasets
from ._delimited import read_delimited
from ._errors import InputError, NoDocumentsError, make_input_error
from ._formats import COUNT_FORMATS, FIRST_ID_FORMATS, TEXT_FORMATS, resolve_format
from ._json import read_json
from ._options import (
    DEFAULT_LIMITS,
    SPREADSHEET_FORMATS,
    UNLIMITED_BATCH_SIZE,
    ReadLimits,
    ReadOptions,
)
from ._parquet import read_parquet
from ._row_filter import RowFilter
from ._sidecar_files import attach_labels
from ._targets import convert_targets
from ._texts import read_directory, read_mallet, read_text_lines
from ._triples import read_triples
from ._workbook import read_workbook

_READERS: dict[str, Callable[[ReadOptions], Iterator[Dataset]]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "xlsx": read_workbook,
    "jsonl": read_json,
    "parquet": read_parquet,
    "txt": read_text_lines,
    "lines": read_text_lines,
    "fasttext": read_text_lines,
    "mallet": read_mallet,
    "folder": read_directory,
    "ldac": read_ldac,
    "uci": read_triples,
    "mm": read_triples,
    "svmlight": read_svmlight,
    "vw": read_named_words,
    "bigartm": read_named_words,
    "mallet-features": read_named_words,
}


def _drop_totals_row(batches: Iterator[Dataset], source: str) -> Iterator[Dataset]:
    row_filter = RowFilter(drop_empty=False)
    yield from row_filter.filter_batches(batches)
    if message := row_filter.describe_totals():
        warnings.warn(f"{source}: {message}", stacklevel=1)


def _to_name_tuple(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str | int) else tuple(dict.fromkeys(names or ()))


def _validate_options(options: ReadOptions, labels: object) -> None:
    separator = options.separator
    if options.batch_size < 1:
        raise InputError(f"batch_size must be at least 1, not {options.batch_size!r}")
    if options.first_id not in (None, 0, 1):
        raise InputError(f"first_id must be 0 or 1, not {options.first_id!r}")
    if options.header not in (False, True):
        raise InputError(f"header must be True or False, not {options.header!r}")
    skip_rows = options.skip_rows
    if skip_rows is not None and not (isinstance(skip_rows, Integral) and skip_rows >= 0):
        raise InputError(f"skip_rows must be a non-negative integer, not {skip_rows!r}")
    if not isinstance(options.sheet, str | None):
        raise InputError(f"sheet must be the name of a sheet, not {options.sheet!r}")
    for name in (*options.texts, *options.targets, *options.keep):
        if not isinstance(name, str):
            raise InputError(f"a column name must be a string, such as '1', not {name!r}")
    if separator is not None and (len(separator) != 1 or separator in '"\r\n\0 '):
        raise InputError(
            f"separator must be a tab or one visible character, not {separator!r}",
            parameter="separator",
        )
    if labels is not None and options.targets:
        raise InputError("set either target or labels, not both", parameter="labels")
    for parameter, is_set, formats in (
        ("text", bool(options.texts), tuple(TEXT_FORMATS)),
        ("vocabulary", options.vocabulary is not None, tuple(COUNT_FORMATS)),
        ("first_id", options.first_id is not None, FIRST_ID_FORMATS),
        ("header", not options.header, SPREADSHEET_FORMATS),
        ("skip_rows", skip_rows is not None, SPREADSHEET_FORMATS),
        ("sheet", options.sheet is not None, ("xlsx",)),
    ):
        if is_set and options.format not in formats:
            cause = f"{parameter} does not apply to {options.format}, only to {', '.join(formats)}"
            raise make_input_error(options.source, None, cause, parameter=parameter)


def read_batches(
    path: str | os.PathLike[str],
    *,
    text: str | Sequence[str] | None = None,
    target: str | Sequence[str] | None = None,
    keep: str | Sequence[str] = (),
    format: str | None = None,
    vocabulary: str | os.PathLike[str] | None = None,
    labels: str | os.PathLike[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    quotes: bool | None = None,
    header: bool = True,
    skip_rows: int | None = None,
    sheet: str | None = None,
    first_id: int | None = None,
    target_type: str = "raw",
    batch_size: int = 10_000,
    _preferred_text: str | Sequence[str] | None = None,  # the default of `text`, if in the file
    _drop_totals: bool = False,  # whether to skip a final row of totals, with a warning
    _limits: ReadLimits = DEFAULT_LIMITS,
) -> Iterator[Dataset]:
    """Read a file in batches, in order.

    Memory does not grow with the file, except for UCI, Matrix Market, JSON arrays, workbooks, and
    Parquet that is piped or gzipped. Without a vocabulary, a batch of counts may be wider than the
    one before it; a column index denotes the same word in both.

    Parameters
    ----------
    path : str or path-like
        A file, gzipped or not, a directory, or "-" for standard input. A directory of
        Parquet files is one table.
    text : str or sequence of str, optional
        The column of texts, or several whose cells are joined by " | ". By default one is
        inferred from the column names.
    target : str or sequence of str, optional
        The column or columns of targets. Formats with a label field return it by default.
    keep : str or sequence of str, optional
        Further columns to return, unchanged, in `Dataset.columns`.
    format : str, optional
        Such as "csv", "jsonl" or "svmlight". By default it is inferred from the file name.
    vocabulary : str or path-like, optional
        For count formats, a file of the words.
    labels : str or path-like, optional
        A file with one target per line.
    encoding : str, default="utf-8"
        The encoding of all the files.
    separator : str, optional
        For CSV and TSV. By default, the comma, tab, semicolon or bar that the header uses.
    quotes : bool, optional
        For CSV and TSV: whether double quotes enclose fields, or are plain text.
    header : bool, default=True
        For CSV, TSV and workbooks. If False, the columns are named "1", "2" and so on.
    skip_rows : int, optional
        For CSV, TSV and workbooks: the number of leading rows to skip, not counting the header,
        which may be above, among or below them. By default such rows are detected.
    sheet : str, optional
        The name of a workbook's sheet. By default, the only one that has the columns.
    first_id : {0, 1}, optional
        For LDA-C and SVMlight, the id of the first word. An SVMlight file with a vocabulary
        needs it only if the file does not determine it.
    target_type : {"raw", "numbers", "labels", "label-lists"}, default="raw"
        The type of the targets; see `read`. A raw target is a str, a list of str or None.
    batch_size : int, default=10000
        The maximum number of rows in a batch. Batches of long texts have fewer.

    Yields
    ------
    Dataset
        The next rows, at least one.

    Raises
    ------
    InputError
        If the input is malformed, lacks a named column or holds no documents.
    OSError
        If a file cannot be opened.
    """
    if target_type == "auto":
        raise InputError("target_type='auto' requires the entire file; use read, or another type")
    path = os.fspath(path)
    options = ReadOptions(
        path=path,
        format=resolve_format(path, format),
        texts=_to_name_tuple(text),
        preferred_texts=_to_name_tuple(_preferred_text),
        targets=_to_name_tuple(target),
        keep=_to_name_tuple(keep),
        vocabulary=None if vocabulary is None else os.fspath(vocabulary),
        encoding=encoding,
        separator="\t" if separator == "\\t" else separator,
        quotes=quotes,
        header=header,
        skip_rows=skip_rows,
        sheet=sheet,
        first_id=first_id,
        batch_size=batch_size,
        limits=_limits,
    )
    _validate_options(options, labels)
    reader = _READERS[options.format]
    batches: Iterator[Dataset] = (
        replace(batch, format=options.format) for batch in reader(options)
    )
    if labels is not None:
        batches = attach_labels(batches, os.fspath(labels), encoding)
    if _drop_totals and options.targets:
        batches = _drop_totals_row(batches, options.source)
    is_empty = True
    for batch in batches:
        is_empty = False
        yield replace(batch, targets=convert_targets(batch, target_type))
    if is_empty:
        raise NoDocumentsError(
            *make_input_error(options.source, None, "there are no documents").args
        )


def read(path: str | os.PathLike[str], *, target_type: str = "auto", **options: Any) -> Dataset:
    """Read an entire file.

    Parameters
    ----------
    path : str or path-like
        A file, gzipped or not, a directory, or "-" for standard input.
    target_type : {"auto", "numbers", "labels", "label-lists", "raw"}, default="auto"
        Numbers are float64, with NaN where missing; labels are str, with None where missing.
        "auto" gives lists if any row has a list, numbers if there are several target columns
        or at least half of the values are numbers, and otherwise labels.
    **options
        Those of `read_batches`, other than ``batch_size``.

    Returns
    -------
    Dataset
        Every row of the file, in order. With a ``target``, a table's last row of totals is
        skipped with a warning, unless ``target_type`` is "raw".

    Raises
    ------
    InputError
        If the input is malformed, lacks a named column or holds no documents.
    OSError
        If a file cannot be opened.
    """
    options["_drop_totals"] = target_type != "raw"
    dataset = concatenate_datasets(
        list(read_batches(path, batch_size=UNLIMITED_BATCH_SIZE, **options))
    )
    is_implicit = not options.get("target") and options.get("labels") is None
    if is_implicit and dataset.targets is not None and not any(dataset.targets):
        dataset.targets = None  # The format has a label field, and every row leaves it empty.
    return replace(dataset, targets=convert_targets(dataset, target_type))
