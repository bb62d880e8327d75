"""``pybplda embed``."""

import sys
from argparse import ArgumentParser, Namespace

from pybplda._utils.formatting import format_count
from pybplda.cli._options import (
    POSITIVE_INT,
    SEED,
    add_masking_option,
    add_reading_options,
    get_reading_options,
)
from pybplda.cli._terminal import print_result
lazy from pybplda._utils.file_types import FileType
lazy from pybplda.cli._files import check_output_path
lazy from pybplda.embeddings._config import GloVeConfig, SkipGramConfig
lazy from pybplda.embeddings._corpus import to_texts
lazy from pybplda.embeddings._export import write_word2vec
lazy from pybplda.embeddings._serialization import save_word_vectors
lazy from pybplda.embeddings._train import train_word_vectors
lazy from pybplda.io import Stream, read
lazy from pybplda.io._source import is_rereadable
lazy from pybplda.io._stream import expand_paths

SUMMARY = "Learn word vectors from texts."

_PARAMETERS_BY_OPTION = {
    "dimensions": "n_components",
    "window": "window",
    "min_count": "min_count",
    "max_features": "max_features",
    "mask_identifiers": "mask_identifiers",
    "passes": "max_iter",
    "seed": "random_state",
    "threads": "n_jobs",
}


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``embed``."""
    add = parser.add_argument
    add("files", nargs="+", metavar="file", help="a table, text file, directory or pattern, or -")
    add("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    add("--export", choices=("text", "binary"), help="write a word2vec file instead of a model")
    add = parser.add_argument_group("model").add_argument
    add("--model", choices=("skipgram", "glove"), default="skipgram", help="default: skipgram")
    add("-d", "--dimensions", **POSITIVE_INT, help="the vector size; default: 100")
    add("--window", **POSITIVE_INT, help="context words on each side; default: 5, or 10 for glove")
    add("--min-count", **POSITIVE_INT, help="the minimum count of a word")
    add("--max-features", **POSITIVE_INT, help="the maximum number of words")
    add_masking_option(add)
    add("--passes", **POSITIVE_INT, help="the number of epochs; default: more for a smaller corpus")
    add("--seed", **SEED, help="the random seed; default: 0")
    add_reading_options(parser)


def run_command(args: Namespace) -> None:
    """Train and save word vectors, and print their sizes."""
    paths = expand_paths(args.files)
    file_type = FileType.WORD2VEC if args.export else FileType.MODEL
    check_output_path(args.output, file_type, args, *paths)
    values = {name: getattr(args, option) for option, name in _PARAMETERS_BY_OPTION.items()}
    parameters = {name: value for name, value in values.items() if value is not None}
    config_type = GloVeConfig if args.model == "glove" else SkipGramConfig
    config = config_type(**parameters, verbose=sys.stderr.isatty())
    model = train_word_vectors(config, _open_corpus(paths, args))
    if args.export:
        write_word2vec(model, args.output, binary=args.export == "binary")
    else:
        save_word_vectors(model, args.output)

    n_words, n_components = model.vectors.shape
    n_tokens = int(model.word_counts.sum())
    result = {
        "model": args.output,
        "words": n_words,
        "dimensions": n_components,
        "tokens": n_tokens,
        "passes": model.n_epochs,
    }
    line = (
        f"Saved {args.output}: {format_count(n_words, 'word')} in "
        f"{format_count(n_components, 'dimension')}, from {format_count(n_tokens, 'token')}."
    )
    print_result(result, [line], args.json)


def _open_corpus(paths: list[str], args: Namespace) -> Stream | list[str]:
    """Stream the files or, if one is a pipe and so cannot be reread, read all into memory."""
    options = get_reading_options(args)
    if all(map(is_rereadable, paths)):
        return Stream(paths, **options)
    datasets = (read(path, target_type="raw", **options) for path in paths)
    return [text for dataset in datasets for text in to_texts(dataset.documents).strings]
