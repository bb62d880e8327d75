"""The top-level argument parser."""

from argparse import Action, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace
from importlib import import_module
from typing import Any, NoReturn

from pybplda import __version__
from pybplda._utils.formatting import escape_control_characters
from pybplda.cli._options import make_int_parser

_COMMAND_NAMES = "train predict explain evaluate topics name report info demo embed similar flags"
COMMANDS = {name: import_module(f"pybplda.cli.{name}") for name in _COMMAND_NAMES.split()}


class _StoreOnce(Action):
    """Stores a value like argparse's default action, but rejects a second, different value."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None
    ) -> None:
        given_values = vars(namespace).setdefault("given_values", {})
        if given_values.setdefault(self.dest, values) != values:
            raise ArgumentError(self, "given twice with different values, but takes only one")
        setattr(namespace, self.dest, values)


class _StoreBooleanOnce(_StoreOnce, BooleanOptionalAction):
    """Rejects ``--name`` together with ``--no-name``."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None
    ) -> None:
        super().__call__(parser, namespace, not str(option).startswith("--no-"), option)


class _StrictParser(ArgumentParser):
    """Reports errors on one line, and never lets a repeated option replace an earlier value."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for action in (None, "store"):
            self.register("action", action, _StoreOnce)
        self.register("action", BooleanOptionalAction, _StoreBooleanOnce)

    def error(self, message: str) -> NoReturn:
        message = escape_control_characters(message)
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def make_parser() -> ArgumentParser:
    """Return the parser of ``pybplda``, with one subparser per command."""
    parser = _StrictParser(
        prog="pybplda", description="Topic models that predict.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"pybplda {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=module.SUMMARY, description=module.SUMMARY, allow_abbrev=False
        )
        module.add_arguments(subparser)
        add = subparser.add_argument
        add("--json", action="store_true", help="write the result as JSON")
        if name not in ("info", "flags"):
            add("-j", "--threads", type=make_int_parser(1), metavar="N", help="default: all cores")
    return parser
