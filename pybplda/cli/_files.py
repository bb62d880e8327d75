"""Reading of the files named on the command line, as documents in a model's feature space."""

import os
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from pybplda._data.documents import Counts, Documents, to_documents
from pybplda._model import FileOptions, TopicModel
from pybplda._utils.file_types import FileType
from pybplda._utils.files import check_writable
from pybplda._utils.formatting import format_count, format_list
from pybplda.cli._models import get_file_options
from pybplda.cli._options import get_reading_options
from pybplda.cli._terminal import log_info
from pybplda.io import Dataset, InputError, read, read_batches
from pybplda.io._errors import get_source_name, make_input_error
from pybplda.io._first_id import resolve_first_id
from pybplda.io._formats import resolve_format
from pybplda.io._options import SPREADSHEET_FORMATS
from pybplda.io._row_filter import RowFilter

# The arguments that may name an input file.
_INPUT_OPTIONS = ("file", "labels", "validation", "validation_labels", "vocabulary", "stop_words")


def check_output_path(path: str, file_type: FileType, args: Namespace, *other_inputs: str) -> None:
    """Raise if ``path`` cannot take ``file_type``, or is in ``args`` or ``other_inputs``."""
    output = Path(path)
    inputs = [*(getattr(args, name, None) for name in _INPUT_OPTIONS), *other_inputs]
    for source in filter(None, inputs):
        if os.path.isdir(source) and Path(source).resolve() in output.resolve().parents:
            raise ValueError(f"{output} is inside the input directory {source}; write it elsewhere")
        both_exist = output.is_file() and (source == "-" or os.path.exists(source))
        if both_exist and os.path.samestat(output.stat(), os.stat(0 if source == "-" else source)):
            raise ValueError(f"{output} is also an input; choose another name for the output")
    check_writable(path, file_type)


def make_read_options(
    path: str, args: Namespace, model: TopicModel | None = None
) -> dict[str, Any]:
    """Return keyword arguments for the readers. The defaults are those that ``model`` recorded."""
    recorded = get_file_options(model)
    _apply_recorded_layout(path, args, recorded)
    options = get_reading_options(args)
    if path == getattr(args, "validation", None) and resolve_format(path, args.format) != "xlsx":
        options["sheet"] = None  # It names a sheet of the training file.
    first_id = resolve_first_id(
        path,
        options,
        corpus_first_id=getattr(args, "svmlight_first_id", None),
        model_first_id=recorded.first_id,
        model_corpus_first_id=recorded.svmlight_first_id,
    )
    return options | {"first_id": first_id, "_preferred_text": recorded.text}


def _apply_recorded_layout(path: str, args: Namespace, recorded: FileOptions) -> None:
    """Set ``args.header`` and ``args.skip_rows`` for a model trained on a headerless table.

    An explicit ``--header`` or ``--no-header`` disables this, as does a name in ``--text``.
    """
    if recorded.header or args.header is not None or not all(map(str.isdecimal, args.text or ())):
        return
    if resolve_format(path, args.format) not in SPREADSHEET_FORMATS:
        return
    args.header, applied = False, "--no-header"
    if args.skip_rows is None and recorded.skip_rows:
        args.skip_rows = recorded.skip_rows
        applied += f" --skip-rows {args.skip_rows}"
    source = get_source_name(path)
    log_info(f"Reading {source} with {applied}, as in training; use --header if it has one.")


def read_dataset(
    path: str, args: Namespace, model: TopicModel | None = None, **columns: Any
) -> Dataset:
    """Read the rows that pass `RowFilter`, with raw targets, aligned to ``model`` if given."""
    dataset = read(path, target_type="raw", **make_read_options(path, args, model), **columns)
    row_filter = RowFilter()
    batches = list(row_filter.filter_batches([dataset]))
    if not batches:
        raise make_no_text_error([path])
    log_dropped_rows([path], [row_filter], dataset.unit)
    return batches[0] if model is None else align_to_model(batches[0], model, args)


def iter_aligned_batches(
    args: Namespace, model: TopicModel, keep: Sequence[str] = ()
) -> Iterator[Dataset]:
    """Yield every row of ``args.file``, including the empty ones."""
    for batch in read_batches(args.file, keep=keep, **make_read_options(args.file, args, model)):
        yield align_to_model(batch, model, args)


def make_no_text_error(paths: Sequence[str]) -> InputError:
    """Return the error for files of which `RowFilter` kept no row."""
    names = format_list([get_source_name(path) for path in paths])
    return make_input_error(names, None, "no row has any text")


def log_dropped_rows(paths: Sequence[str], row_filters: Sequence[RowFilter], unit: str) -> None:
    """Log what each file's filter dropped. Empty rows are listed only for a single file."""
    is_single = len(paths) == 1
    if count := sum(row_filter.empty_count for row_filter in row_filters):
        lines = f" ({unit} {row_filters[0].format_empty_lines()})" if is_single else ""
        log_info(f"Skipped {format_count(count, 'row')} with no text{lines}.")
    for path, row_filter in zip(paths, row_filters, strict=True):
        if message := row_filter.describe_totals():
            log_info(message if is_single else f"{path}: {message}")


def list_id_columns(args: Namespace) -> list[str]:
    """Return the columns that identify documents by default: the paths, for a directory."""
    return ["id"] if resolve_format(args.file, args.format) == "folder" else []


def has_texts(dataset: Dataset) -> bool:
    """Return whether the documents are texts rather than counts."""
    return isinstance(dataset.documents, list)


def describe_document_type(dataset: Dataset) -> str:
    """Return a name for messages. Files can be combined only if it is the same for all."""
    if has_texts(dataset):
        return "texts"
    return "counts by id" if dataset.words is None else "counts by word"


def wrap_documents(dataset: Dataset) -> Documents:
    """Convert aligned documents for `TopicModel`. Counts skip the check of column names."""
    return to_documents(dataset.documents) if has_texts(dataset) else Counts(dataset.documents)


def align_to_model(dataset: Dataset, model: TopicModel, args: Namespace) -> Dataset:
    """Move counts to the columns of ``model``, or raise if it cannot read these documents."""
    vocabulary, reads_text = model.vocabulary, model.features.reads_text
    if has_texts(dataset):
        if reads_text:
            return dataset
        cause = "this file has texts, but the model was trained on counts or tokens"
    elif dataset.words is not None:
        if vocabulary is not None:
            return align_columns(dataset, vocabulary.word_ids, model.n_words)
        cause = "this file names its words, but the model was trained on ids with no vocabulary"
    elif vocabulary is None or dataset.documents.nnz == 0:
        return align_columns(dataset, None, model.n_words)
    else:
        # The default first id of SVMlight depends on whether there is a vocabulary.
        may_be_shifted = (
            dataset.format == "svmlight"
            and make_read_options(args.file, args, model)["first_id"] is None
        )
        if not (reads_text or may_be_shifted or dataset.documents.shape[1] > model.n_words):
            return align_columns(dataset, None, model.n_words)
        cause = "the model has a vocabulary, but this file has only ids; give its --vocabulary"
    raise make_input_error(dataset.source, None, cause)


def align_columns(dataset: Dataset, word_ids: Mapping[str, int] | None, n_words: int) -> Dataset:
    """Renumber counts by ``word_ids`` if their words are known, and keep ids below ``n_words``."""
    entries = dataset.documents.tocoo()
    columns = entries.col
    if dataset.words is not None and word_ids is not None:
        columns = np.array([word_ids.get(word, n_words) for word in dataset.words])[columns]
    is_known = columns < n_words
    triples = (entries.data[is_known], (entries.row[is_known], columns[is_known]))
    return replace(dataset, documents=csr_array(triples, shape=(len(dataset), n_words)))
