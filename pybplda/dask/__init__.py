"""Fit and apply topic models on a Dask cluster. ``docs/scaling.md`` describes the method."""

from typing import Any

lazy from distributed import Client, get_client

from pybplda._model.topic_model import check_topic_estimator, to_topic_model
from pybplda._utils.extras import import_extra
lazy from pybplda.dask._cluster import ClusterLoader
lazy from pybplda.dask._collections import to_partition_streams
lazy from pybplda.dask._prediction import map_model

import_extra("distributed", "dask")
import_extra("dask.dataframe", "dask")

__all__ = ["fit", "predict", "predict_proba", "transform"]


def fit(
    model: Any,
    X: Any,
    y: Any = None,
    sample_weight: Any = None,
    *,
    client: Client | None = None,
    **fit_params: Any,
) -> Any:
    """Fit a model on data that stays on the cluster.

    Parameters
    ----------
    model : BPsLDAClassifier, BPsLDARegressor, BPLDA or PLSA
    X : Dask Series, DataFrame, Bag or Array
        Texts, token lists or counts. A Bag may hold tuples ``(document, target)``. For Parquet,
        pass the text columns of ``dask.dataframe.read_parquet``.
    y, sample_weight : Dask collections, default=None
        Partitioned like ``X``.
    client : distributed.Client, default=None
        By default, the current one.
    **fit_params
        ``words``, ``validation_data`` (in memory) or ``checkpoint``, as for the model's ``fit``.

    Returns
    -------
    model
        Fitted, and independent of the cluster.
    """
    check_topic_estimator(model)
    loader = ClusterLoader(client or get_client(), to_partition_streams(X, y, sample_weight))
    return model.fit(loader, **fit_params)


def predict(model: Any, X: Any) -> Any:
    """Predict lazily, partition by partition.

    Returns
    -------
    Dask collection
        A Series or DataFrame with the index of a Series or DataFrame, a Bag for a Bag, and an
        Array for an Array.
    """
    fitted = to_topic_model(model)
    if fitted.encoder is None:
        raise TypeError(f"model is a {fitted.model_type}, which does not predict. Use transform.")
    return map_model(fitted.predict, model.n_jobs, X, range(fitted.encoder.n_outputs))


def predict_proba(model: Any, X: Any) -> Any:
    """Estimate each class's probability lazily, in a collection like that of `predict`."""
    fitted = to_topic_model(model)
    if fitted.classes is None:
        raise TypeError(f"model must be a BPsLDAClassifier, not a {fitted.model_type}.")
    return map_model(fitted.compute_outputs, model.n_jobs, X, fitted.classes)


def transform(model: Any, X: Any) -> Any:
    """Infer topic proportions lazily, in a collection like that of `predict`.

    The type of ``X`` determines the container, regardless of the model's ``set_output``. A
    DataFrame has the columns of ``get_feature_names_out``.
    """
    fitted = to_topic_model(model)
    return map_model(fitted.infer_proportions, model.n_jobs, X, fitted.list_topic_columns())
