"""Computation of the explanations of a batch of documents."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

import numpy as np

from pybplda import _core
from pybplda._data.documents import Texts
from pybplda._data.features import FeatureSpace
from pybplda.explanation._batch import AttributionBatch, Terms
from pybplda.explanation._explanation import Explanation

DEFAULT_OUTPUT = -1  # for the core: the most probable class, or all the other classes


def build_explanations(
    native: _core.Model,
    corpus: _core.Source,
    *,
    texts: Texts | None,
    features: FeatureSpace,
    classes: list[Any] | None,
    output: int | None,
    against: int | None,
    get_topic_names: Callable[[], list[str]],
    mean_proportions: np.ndarray,
    n_threads: int,
) -> list[Explanation]:
    """Explain ``output`` versus ``against``, which are indices, for each document of ``corpus``."""
    counts, word_ids, offsets = corpus.to_arrays(n_threads)
    outputs, summaries, proportions, by_topic, *by_term = _core.explain_documents(
        native,
        corpus,
        None if features.vocabulary is None else features.vocabulary.native,
        DEFAULT_OUTPUT if output is None else output,
        DEFAULT_OUTPUT if against is None else against,
        n_threads,
    )
    batch = AttributionBatch(
        texts,
        features,
        get_topic_names,
        mean_proportions,
        proportions,
        by_topic,
        offsets,
        Terms(word_ids, counts, *by_term),
    )
    indices = outputs.tolist()
    probabilities, *scores = summaries.T.tolist()
    return list(
        map(
            Explanation,
            indices if classes is None else [classes[index] for index in indices],
            repeat(None if classes is None or against is None else classes[against]),
            repeat(None) if classes is None else probabilities,
            *scores,
            repeat(batch),
            range(len(indices)),
            strict=False,
        )
    )
