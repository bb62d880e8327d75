"""Serve the requests of peer_process.py. This directory runs on Python 3.12, without pybplda."""

import os
import pickle
import pkgutil
import sys
import time
import traceback
from typing import Any


def handle_request(
    objects: dict[int, Any], object_id: int | None, name: str, args: Any, kwargs: Any
) -> Any:
    """Create an instance of the class `name` if `object_id` is None, else time its method."""
    if object_id is None:
        instance = pkgutil.resolve_name(name)(*args, **kwargs)
        objects[id(instance)] = instance
        return id(instance)
    method = getattr(objects[object_id], name)
    start = time.perf_counter()
    result = method(*args, **kwargs)
    seconds = time.perf_counter() - start
    is_self = result is objects[object_id]
    return seconds, is_self, None if is_self else result


def main() -> None:
    # Responses use a duplicate of standard output; whatever a peer prints goes to standard error.
    responses = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    objects: dict[int, Any] = {}
    while sys.stdin.buffer.peek(1):
        released_ids, *request = pickle.load(sys.stdin.buffer)
        for object_id in released_ids:
            del objects[object_id]
        try:
            response = pickle.dumps((None, handle_request(objects, *request)), protocol=5)
        except Exception:
            response = pickle.dumps((traceback.format_exc(), None))
        responses.write(response)
        responses.flush()


if __name__ == "__main__":
    main()
