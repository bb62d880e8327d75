"""Fits on streams of many shards, against fits in memory."""

import numpy as np
import pandas as pd
import pytest
from support.sharding import (
    ShardedClassifier,
    ShardedLDA,
    ShardedPLSA,
    ShardedRegressor,
    compute_fitted_perplexity,
    make_row_stream,
)

from pybplda._model import to_topic_model
from pybplda.io import Stream


def test_a_stream_sorted_by_label_is_as_accurate_as_a_fit_in_memory(sorted_corpus, holdout_corpus):
    in_memory = ShardedClassifier(random_state=0).fit(sorted_corpus.texts, sorted_corpus.labels)
    streamed = ShardedClassifier(random_state=0).fit(
        make_row_stream(sorted_corpus.texts, sorted_corpus.labels)
    )
    scores = [
        model.score(holdout_corpus.texts, holdout_corpus.labels) for model in (in_memory, streamed)
    ]
    assert scores[1] > max(scores[0] - 0.02, 0.85)
    assert streamed.validation_score_ == pytest.approx(scores[1], abs=0.1)  # from 140 rows
    assert streamed.predict_proba([""])[0] == pytest.approx(np.full(6, 1 / 6))


@pytest.mark.parametrize("estimator_type", [ShardedLDA, ShardedPLSA])
def test_streamed_topics_reach_the_perplexity_of_a_fit_in_memory(
    estimator_type, sorted_corpus, holdout_corpus
):
    batches = Stream.of_batches([sorted_corpus.counts[i : i + 500] for i in range(0, 3000, 500)])
    in_memory, streamed = (
        estimator_type(6, random_state=0).fit(X) for X in (sorted_corpus.counts, batches)
    )
    expected = compute_fitted_perplexity(in_memory, holdout_corpus.counts)
    assert compute_fitted_perplexity(streamed, holdout_corpus.counts) < 1.03 * expected


def test_a_streamed_regressor_scales_targets_by_the_entire_stream(sorted_corpus, holdout_corpus):
    y, y_true = (1000 + 50 * data.proportions[:, :2] for data in (sorted_corpus, holdout_corpus))
    y[::7, 1] = np.nan
    in_memory = ShardedRegressor(random_state=0).fit(sorted_corpus.texts, y)
    streamed = ShardedRegressor(random_state=0).fit(make_row_stream(sorted_corpus.texts, y))
    actual, expected = (to_topic_model(model).encoder for model in (streamed, in_memory))
    assert actual.means == pytest.approx(expected.means)
    assert actual.scales == pytest.approx(expected.scales)
    assert (
        streamed.score(holdout_corpus.texts, y_true)
        > in_memory.score(holdout_corpus.texts, y_true) - 0.03
    )


def test_label_lists_may_be_scalars_or_missing_for_entire_batches(sorted_corpus):
    labels = [[f"c{c}", "even"] if c % 2 == 0 else f"c{c}" for c in sorted_corpus.labels]
    labels[:250] = [None] * 250
    model = ShardedClassifier(random_state=0).fit(make_row_stream(sorted_corpus.texts, labels))
    assert model.predict(["t0w0 t0w1 t0w2 " * 4, "t3w0 t3w1 " * 6]) == [["c0", "even"], ["c3"]]


def test_a_streamed_row_of_weight_zero_is_excluded(sorted_corpus):
    texts, labels = [*sorted_corpus.texts, "stray stray"], [*sorted_corpus.labels, 99]
    model = ShardedClassifier(random_state=0).fit(make_row_stream(texts, labels, [1] * 3000 + [0]))
    assert 99 not in model.classes_ and "stray" not in model.vocabulary_


def test_balanced_weights_span_the_stream(make_corpus):
    data = make_corpus(3000, 2, labels=[0] * 2940 + [1] * 60, length=4, purity=0.3)
    rare = make_corpus(300, 2, labels=[1] * 300, length=4, purity=0.3, seed=1)
    unweighted, balanced = (
        ShardedClassifier(class_weight=weight, random_state=0).fit(
            make_row_stream(data.texts, data.labels)
        )
        for weight in (None, "balanced")
    )
    assert balanced.predict(rare.texts).mean() > unweighted.predict(rare.texts).mean() + 0.1


def test_a_few_labels_in_a_long_stream_are_learned(sorted_corpus, holdout_corpus):
    labels = [
        label if row % 100 == 0 else None for row, label in enumerate(sorted_corpus.labels.tolist())
    ]
    model = ShardedClassifier(random_state=0).fit(make_row_stream(sorted_corpus.texts, labels))
    assert model.score(holdout_corpus.texts, holdout_corpus.labels) > 0.6


def test_threads_do_not_change_a_streamed_model(sorted_corpus):
    stream = make_row_stream(sorted_corpus.texts, sorted_corpus.labels)
    single_threaded, multithreaded = (
        ShardedClassifier(random_state=0, n_jobs=n).fit(stream) for n in (1, 3)
    )
    assert single_threaded.components_.tobytes() == multithreaded.components_.tobytes()


def test_files_and_patterns_are_streamed_with_their_targets(
    sorted_corpus, holdout_corpus, tmp_path
):
    table = pd.DataFrame(
        {"text": sorted_corpus.texts, "label": sorted_corpus.labels, "x": sorted_corpus.labels == 0}
    )
    for label, partition in table.astype({"x": float}).groupby("label"):
        partition.to_csv(tmp_path / f"part{label}.csv", index=False)
    classifier = ShardedClassifier(random_state=0).fit(
        Stream(tmp_path / "*.csv", target="label", text="text")
    )
    assert classifier.score(holdout_corpus.texts, holdout_corpus.labels.astype(str)) > 0.85
    regressor = ShardedRegressor(random_state=0).fit(
        Stream(tmp_path / "*.csv", target="x", text="text")
    )
    assert regressor.score(holdout_corpus.texts, holdout_corpus.labels == 0) > 0.6


def test_operations_that_do_not_support_streams_are_rejected():
    stream = make_row_stream(["a b", "c d"], [0, 1])
    with pytest.raises(ValueError, match="its own targets"):
        ShardedClassifier().fit(stream, [0, 1])
    with pytest.raises(ValueError, match="in memory"):
        ShardedClassifier(preset="published").fit(stream)
    with pytest.raises(ValueError, match="only fit accepts"):
        ShardedClassifier().fit(stream).predict(stream)


@pytest.mark.parametrize(
    ("n_documents", "is_streamed"), [(120, False), (1500, False), (1500, True)]
)
def test_duplicate_documents_do_not_inflate_the_validation_score(n_documents, is_streamed):
    random = np.random.default_rng(0)
    texts = 3 * [
        " ".join(f"w{w}" for w in random.integers(3000, size=12)) for _ in range(n_documents)
    ]
    random_labels = np.tile(random.integers(2, size=n_documents), 3)
    data = (make_row_stream(texts, random_labels),) if is_streamed else (texts, random_labels)
    assert ShardedClassifier(random_state=0).fit(*data).validation_score_ < 0.7
