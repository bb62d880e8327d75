"""The HTML report, behind ``model.report`` and ``pybplda report``."""

from pybplda._report.batches import Batch, compute_batch_size, iter_batches
from pybplda._report.page import write_report

__all__ = ["Batch", "compute_batch_size", "iter_batches", "write_report"]
