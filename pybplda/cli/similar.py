"""``pybplda similar``."""

from argparse import ArgumentParser, Namespace

lazy from threadpoolctl import threadpool_limits

from pybplda._utils.formatting import format_table
from pybplda.cli._options import POSITIVE_INT, parse_word_list
from pybplda.cli._terminal import print_result
lazy from pybplda._serialization.model_file import read_model_file
lazy from pybplda.embeddings._serialization import decode_word_vectors

SUMMARY = "List the nearest neighbors of words, by cosine similarity."


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``similar``."""
    add = parser.add_argument
    add("model", help="a file that `pybplda embed` wrote")
    add("words", nargs="+", metavar="word", help="the directions of several words are averaged")
    add(
        "--unlike",
        action="extend",
        type=parse_word_list,
        default=[],
        metavar="WORD[,WORD...]",
        help="words to subtract, as in: king woman --unlike man",
    )
    add("-n", "--neighbours", **POSITIVE_INT, default=10, help="default: 10")


def run_command(args: Namespace) -> None:
    """Print the neighbors and their cosine similarities."""
    model_file = read_model_file(args.model)
    if not model_file.holds_word_vectors:
        raise ValueError(
            f"{args.model} is a topic model, which has no word vectors; train them with "
            "`pybplda embed`"
        )
    model = decode_word_vectors(model_file)
    with threadpool_limits(args.threads):
        neighbors = model.find_neighbors(args.words, args.neighbours, unlike=args.unlike)
    result = {"similar": [{"word": word, "cosine": cosine} for word, cosine in neighbors]}
    rows = ((word, f"{cosine:.3f}") for word, cosine in neighbors)
    print_result(result, format_table(rows, "<>"), args.json)
