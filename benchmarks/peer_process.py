"""Run the peers that have no build for this Python in a second environment.

The environment variable PEER_PYTHON names that environment's interpreter. One subprocess runs
peer_environment/server.py and holds the objects. It times each method call itself, so process
start-up, imports and the transfer of arguments and results are excluded.
"""

import os
import pickle
import subprocess
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from harness import N_THREADS, Timed

PEER_DIRECTORY = Path(__file__).with_name("peer_environment")


def get_peer_python() -> str:
    """Return the absolute path of the second environment's interpreter."""
    path = os.environ.get("PEER_PYTHON", "")
    if not os.path.isfile(path):
        raise RuntimeError(
            f"PEER_PYTHON={path!r} is not a file. Set it to the interpreter of the peer "
            "environment (see docs/benchmarks.md), or pass --skip-peers."
        )
    return os.path.abspath(path)  # resolving the symbolic link would leave the environment


class _Connection:
    """Pipes to one server, which exits when its standard input closes."""

    def __init__(self) -> None:
        command = [get_peer_python(), "-E", PEER_DIRECTORY / "server.py"]
        environment = os.environ | {"OMP_NUM_THREADS": str(N_THREADS)}
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.released_ids: list[int] = []  # objects for the server to delete at the next request

    def send_request(self, object_id: int | None, name: str, args: Any, kwargs: Any) -> Any:
        released_ids, self.released_ids = self.released_ids, []
        pickle.dump((released_ids, object_id, name, args, kwargs), self._process.stdin, protocol=5)
        self._process.stdin.flush()
        try:
            error, response = pickle.load(self._process.stdout)
        except EOFError:
            status = self._process.wait()
            raise RuntimeError(f"The peer process exited with status {status} in {name}.") from None
        if error:
            raise RuntimeError(f"{name} failed in the peer process:\n{error}")
        return response


@cache
def _open_connection(process_id: int) -> _Connection:
    """Return the connection of the process `process_id`. A forked child must not share one."""
    return _Connection()


class RemoteObject:
    """A proxy for an instance of `class_name` ("module.Class" in peer_environment/).

    Each method returns a `Timed`. If the remote method returns its own object, the result is this
    proxy; any other result, like the arguments, is pickled.
    """

    _object_id: int | None = None

    def __init__(self, class_name: str, *args: Any, **kwargs: Any) -> None:
        self._connection = _open_connection(os.getpid())
        self._object_id = self._connection.send_request(None, class_name, args, kwargs)

    def __getattr__(self, name: str) -> Callable[..., Timed[Any]]:
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(self._call_method, name)

    def __del__(self) -> None:
        if self._object_id is not None:
            self._connection.released_ids.append(self._object_id)

    def _call_method(self, name: str, /, *args: Any, **kwargs: Any) -> Timed[Any]:
        seconds, is_self, result = self._connection.send_request(
            self._object_id, name, args, kwargs
        )
        return Timed(seconds, self if is_self else result)
