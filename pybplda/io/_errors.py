"""The exceptions of the readers, and the functions that format their messages."""

import reprlib


class InputError(ValueError):
    """A file cannot be read as requested. The one-line message names file, line and cause.

    Attributes
    ----------
    parameter : str or None
        The parameter of `read_batches` that the message tells the caller to set, if any.
    """

    def __init__(self, *args: object, parameter: str | None = None) -> None:
        super().__init__(*args)
        self.parameter = parameter


class NoDocumentsError(InputError):
    """A file is well formed, but has no rows."""


def make_input_error(
    source: str, line: int | None, cause: str, unit: str = "line", *, parameter: str | None = None
) -> InputError:
    """Build the error for `line` of `source`, or for the entire file if `line` is None."""
    location = source if line is None else f"{source}, {unit} {line}"
    return InputError(" ".join(f"{location}: {cause}".splitlines()), parameter=parameter)


def format_value(value: object) -> str:
    """Quote a value from a file, truncated and with control characters escaped."""
    return reprlib.repr(value)


def get_source_name(path: str) -> str:
    """Return the name of `path` in messages."""
    return "standard input" if path == "-" else path
