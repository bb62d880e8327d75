"""Selection of an estimator's number of topics."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from pybplda._analysis.selection import SearchResult, search_topic_counts
from pybplda._data.rows import TrainingData
from pybplda._estimators.base import TopicEstimator, make_training_config
from pybplda._training import TrainingConfig


def search_n_components(
    estimator: TopicEstimator,
    X: Any,
    y: Any = None,
    candidates: Iterable[int] | None = None,
    *,
    sample_weight: Any = None,
    words: Iterable[str] | None = None,
    validation_fraction: float = 0.2,
) -> SearchResult:
    """Fit a copy of the estimator with each number of topics, and score it on held-out rows.

    Parameters
    ----------
    estimator : BPsLDAClassifier, BPsLDARegressor, BPLDA or PLSA
        It is not changed. Its ``random_state`` also determines the split.
    X : texts, token lists or a documents-by-words count matrix
    y : array-like, default=None
        As in ``fit``. Unlabeled rows, and one row of each class, are never held out.
    candidates : list of int, default=None
        5, 10, 20, 50 and 100, or the number of seeded topics where that is more.
    sample_weight, words : default=None
        As in ``fit``.
    validation_fraction : float, default=0.2
        The fraction of the rows to hold out, up to 0.5.

    Returns
    -------
    SearchResult

    Examples
    --------
    >>> from pybplda import BPsLDAClassifier
    >>> texts, labels = ["a fine film", "a dull film"] * 20, ["good", "bad"] * 20
    >>> search_n_components(BPsLDAClassifier(random_state=0), texts, labels, [4, 8])
    SearchResult(scores={4: 1.0, 8: 1.0}, best=4)
    """
    if not isinstance(estimator, TopicEstimator):
        raise ValueError(f"estimator must be a pybplda topic model, not {estimator!r}.")

    def score_copy(config: TrainingConfig, train: TrainingData, holdout: TrainingData) -> float:
        """Call the estimator's own ``fit`` and ``score``, which a subclass may override."""
        candidate: Any = copy(estimator)
        candidate.n_components, candidate.random_state = config.n_components, config.random_state
        if config.seed_words is not None:
            candidate.seed_words = config.seed_words
        candidate.fit(*_list_arguments(train), words=train.words)
        return candidate.score(*_list_arguments(holdout))

    data = TrainingData(X, y, sample_weight, words)
    config = make_training_config(estimator)
    return search_topic_counts(config, data, candidates, validation_fraction, score_copy)


def _list_arguments(data: TrainingData) -> list[Any]:
    return [data.X] if data.y is None else [data.X, data.y, data.sample_weight]
