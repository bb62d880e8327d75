"""``pybplda name``."""

from argparse import ArgumentParser, Namespace

from pybplda.cli._terminal import log_info, print_result
lazy from pybplda._serialization import save_model
lazy from pybplda.cli._models import load_topic_model
lazy from pybplda.cli._summary import describe_topics, format_topics

SUMMARY = "Give topics names, which are saved with the model."


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``name``."""
    add = parser.add_argument
    add("model", help="a model file")
    add("names", nargs="+", metavar="N=NAME", help='such as 3="Bad acting"; 3= removes a name')
    add("-o", "--output", metavar="MODEL", help="save a copy, and leave the model unchanged")


def run_command(args: Namespace) -> None:
    """Save the model with the new names, and print the renamed topics."""
    names: dict[int, str] = {}
    for assignment in args.names:
        index, separator, name = assignment.partition("=")
        if not (separator and index.strip().isdecimal()):
            raise ValueError(f'{assignment!r} is not N=NAME, such as 3="Bad acting"')
        if int(index) in names:
            raise ValueError(f"topic {int(index)} is named twice")
        names[int(index)] = name
    model = load_topic_model(args.model).rename_topics(names)
    output_path = args.output or args.model
    save_model(model, output_path)
    log_info(f"Saved {output_path}.")
    topics = [topic for topic in describe_topics(model) if topic["topic"] in names]
    print_result({"topics": topics}, format_topics(model, topics), args.json)
