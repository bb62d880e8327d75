"""A fork inside a spawned process, which cannot import a test module."""

import ctypes
import multiprocessing

from threadpoolctl import threadpool_info


def transform_in_fork_after_openmp(model, texts):
    """Start libgomp's thread pool as another library would, then transform in a forked child."""
    no_op = ctypes.CDLL(None).getpid
    for runtime in threadpool_info():
        if runtime["prefix"] == "libgomp":  # as `#pragma omp parallel num_threads(2)` compiles
            ctypes.CDLL(runtime["filepath"]).GOMP_parallel(no_op, None, 2, 0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(model.transform, (texts,)).get(30)
