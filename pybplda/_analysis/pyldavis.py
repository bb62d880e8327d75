"""Conversion of a model to pyLDAvis's prepared data."""

from typing import Any

import numpy as np

from pybplda._data.documents import to_matrix
from pybplda._model import TopicModel
from pybplda._utils.extras import import_extra

MIN_PROBABILITY = 1e-15  # pyLDAvis takes logarithms


def prepare_pyldavis(
    model: TopicModel, X: Any, options: dict[str, Any], n_jobs: int | None = None
) -> Any:
    """pyLDAvis's page finds topic n in row n - 1, so topic 0 goes last and is then renumbered."""
    pyldavis = import_extra("pyLDAvis", "pyldavis")
    n_topics = model.n_topics
    if n_topics < 2:
        raise ValueError(f"pyLDAvis needs at least two topics, but the model has {n_topics}.")
    if fixed := options.keys() & {"sort_topics", "start_index"}:
        raise ValueError(f"{fixed.pop()} cannot be set, because the topics keep their numbers.")
    source, n_threads = model.read_documents(X, n_jobs)
    corpus = source.to_corpus(n_threads)
    counts = to_matrix(corpus, n_threads).astype(np.float64)
    if counts.nnz == 0:
        raise ValueError("No document of X has a word that the model knows.")
    order = np.roll(np.arange(n_topics), -1)
    proportions = model.weights.native.infer_proportions(corpus, n_threads)
    prepared = pyldavis.prepare(
        topic_term_dists=np.maximum(model.weights.components[order], MIN_PROBABILITY),
        doc_topic_dists=proportions[:, order],
        doc_lengths=np.asarray(counts.sum(axis=1)).ravel(),
        vocab=model.features.decode_word_ids(np.arange(model.n_words)),
        term_frequency=np.asarray(counts.sum(axis=0)).ravel(),
        sort_topics=False,
        **{"n_jobs": 1, **options},
    )
    points, terms = prepared.topic_coordinates, prepared.topic_info
    points = points.assign(topics=order, x=np.real(points.x), y=np.real(points.y))
    terms = terms.assign(Category=terms.Category.replace(f"Topic{n_topics}", "Topic0"))
    return prepared._replace(
        topic_coordinates=points.set_axis(order).rename_axis("topic"),
        topic_info=terms,
        topic_order=order.tolist(),
    )
