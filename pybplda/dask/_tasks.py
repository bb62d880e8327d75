"""Submission of tasks to Dask."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import dask
from distributed import Client, Future

REDUCTION_FAN_IN = 4  # results that one task merges
WORKER_TIMEOUT = 60  # seconds to wait for the first worker


class TaskSubmitter:
    """Targets the workers that the cluster has now. Any other worker may replace a lost one."""

    def __init__(self, client: Client) -> None:
        self.client = client
        client.wait_for_workers(1, timeout=WORKER_TIMEOUT)
        self.workers = sorted(client.nthreads())

    def submit_task(
        self, function: Callable[..., Any], *arguments: Any, worker_index: int | None = None
    ) -> Future:
        """Start a task, preferably on the worker with ``worker_index`` modulo their number."""
        options: dict[str, Any] = {}
        if worker_index is not None:
            worker = self.workers[worker_index % len(self.workers)]
            options = {"workers": worker, "allow_other_workers": True}
        return self.client.submit(function, *arguments, pure=False, **options)

    def broadcast_value(self, value: Any) -> Future:
        """Store ``value`` in the scheduler: a scattered value would be lost with its worker."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.submit_task(_Constant(value))

    def map_partitions(
        self, function: Callable[..., Any], partitions: Sequence[Any], *arguments: Any
    ) -> list[Future]:
        """Start ``function(partition, index, *arguments)`` for each delayed partition."""
        call = dask.delayed(function, pure=False)
        return self.client.compute([call(x, i, *arguments) for i, x in enumerate(partitions)])

    def reduce_futures(self, futures: list[Future], merge: Callable[..., Any]) -> Any:
        """Merge in a tree of fixed order, so that the client receives only a few results.

        ``futures`` is overwritten, which lets Dask free each result once it is merged.
        """
        while len(futures) > REDUCTION_FAN_IN:
            futures[:] = [
                self.submit_task(merge, *futures[start : start + REDUCTION_FAN_IN])
                for start in range(0, len(futures), REDUCTION_FAN_IN)
            ]
        return merge(*self.client.gather(futures))


class _Constant:
    """A callable that returns ``value``. It keeps Dask from searching the value for other tasks."""

    __name__ = "broadcast"

    def __init__(self, value: Any) -> None:
        self.value = value

    def __call__(self) -> Any:
        return self.value
