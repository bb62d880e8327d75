"""The ``pybplda`` command.

Each public module is one command, with a ``SUMMARY``, ``add_arguments`` and ``run_command``.
``--help`` imports all of them, so they import everything slow lazily.
"""

import io
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from pybplda.cli._parser import COMMANDS, make_parser
from pybplda.cli._terminal import log_info
lazy from pybplda.cli._streaming import StreamingLimits

# The exit statuses that a shell reports for these signals.
SIGINT_STATUS, SIGPIPE_STATUS = 130, 141

# The option that sets each value of `InputError.parameter`.
_PARAMETER_OPTIONS = {
    "encoding": "--encoding",
    "first_id": "--first-id",
    "format": "--format",
    "header": "--no-header",
    "keep": "--keep; repeat the option for several columns",
    "labels": "--labels",
    "quotes": "--quotes, --no-quotes",
    "separator": "--separator",
    "sheet": "--sheet",
    "skip_rows": "--skip-rows",
    "target": "--target; repeat the option for several columns",
    "target_type": "--task classification",
    "text": "--text",
    "vocabulary": "--vocabulary",
}


def main(argv: Sequence[str] | None = None, *, limits: StreamingLimits | None = None) -> int:
    """Run a command.

    Parameters
    ----------
    argv : sequence of str, optional
        The arguments after the program's name; by default, those of the process.
    limits : StreamingLimits, optional
        Replaces the default size limits of ``train``.

    Returns
    -------
    int
        The exit status.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = Namespace(command=None, limits=limits)
    try:
        make_parser().parse_args(argv, args)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: log_info(f"Warning: {message}")
            COMMANDS[args.command].run_command(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return SIGINT_STATUS
    except BrokenPipeError:
        # Python flushes standard output again at exit, which would raise a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return SIGPIPE_STATUS
    except (ValueError, OSError, MemoryError, ImportError, FloatingPointError) as error:
        log_info(f"pybplda: error: {_format_error(error, args.command)}")
        return 1
    return 0


def _format_error(error: Exception, command: str | None) -> str:
    """Return one line, which ends with the option that corresponds to the error's parameter."""
    if isinstance(error, MemoryError):
        return "out of memory; use fewer topics, a smaller vocabulary or fewer rows"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    message = " ".join(str(error).splitlines())
    options = _PARAMETER_OPTIONS | ({"keep": "--weight"} if command == "train" else {})
    option = options.get(getattr(error, "parameter", ""))
    return f"{message} ({option})" if option else message
