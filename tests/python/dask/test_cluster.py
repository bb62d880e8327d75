"""Training and prediction on a local cluster of worker processes, over loopback."""

import os
import signal
from pathlib import Path

import dask
import dask.array as da
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from support.duplicates import make_random_texts, make_retweeted_rows
from support.reviews import EXTREME_TEXTS, make_reviews
from support.sharding import compute_fitted_perplexity

import pybplda
import pybplda.dask
from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor
from pybplda.cli import main
from pybplda.dask import _merging


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=3, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def frame(sorted_corpus):
    """Each partition holds one class."""
    table = {
        "text": sorted_corpus.texts,
        "label": sorted_corpus.labels,
        "proportion": sorted_corpus.proportions[:, 0],
    }
    return dd.from_pandas(pd.DataFrame(table), npartitions=6)


@pytest.fixture(scope="module")
def classifier(client, frame):
    return pybplda.dask.fit(BPsLDAClassifier(random_state=0), frame.text, frame.label)


def test_single_class_partitions_are_as_accurate_as_a_fit_in_memory(
    classifier, frame, sorted_corpus, holdout_corpus
):
    assert frame.label.map_partitions(pd.Series.nunique).compute().tolist() == [1] * 6
    in_memory = BPsLDAClassifier(random_state=0).fit(sorted_corpus.texts, sorted_corpus.labels)
    assert classifier.vocabulary_ == in_memory.vocabulary_
    scores = [
        model.score(holdout_corpus.texts, holdout_corpus.labels)
        for model in (in_memory, classifier)
    ]
    assert scores[1] > scores[0] - 0.02


def test_a_bag_of_pairs_trains_a_regressor(client, sorted_corpus, holdout_corpus):
    y, y_true = sorted_corpus.proportions[:, 0], holdout_corpus.proportions[:, 0]
    bag = db.from_sequence(list(zip(sorted_corpus.texts, y, strict=True)), npartitions=5)
    model = pybplda.dask.fit(BPsLDARegressor(random_state=0), bag)
    in_memory = BPsLDARegressor(random_state=0).fit(sorted_corpus.texts, y)
    assert (
        model.score(holdout_corpus.texts, y_true)
        > in_memory.score(holdout_corpus.texts, y_true) - 0.03
    )
    result = pybplda.dask.predict(model, bag.pluck(0))
    assert result.compute() == model.predict(sorted_corpus.texts).tolist()


@pytest.mark.parametrize("estimator_type", [BPLDA, PLSA])
def test_an_array_of_counts_trains_topics(estimator_type, client, sorted_corpus, holdout_corpus):
    counts = da.from_array(sorted_corpus.counts.toarray(), chunks=(700, 30))
    model = pybplda.dask.fit(
        estimator_type(6, max_iter=20, random_state=0), counts, words=sorted_corpus.words
    )
    in_memory = estimator_type(6, max_iter=20, random_state=0).fit(sorted_corpus.counts)
    expected = compute_fitted_perplexity(in_memory, holdout_corpus.counts)
    assert compute_fitted_perplexity(model, holdout_corpus.counts) < 1.03 * expected
    result = pybplda.dask.transform(model, counts)
    assert result.chunks == (counts.chunks[0], (6,))
    np.testing.assert_array_equal(result.compute(), model.transform(sorted_corpus.counts))


def test_results_are_lazy_and_keep_the_index(classifier, frame, sorted_corpus):
    def check_first_partition(partition):
        assert len(partition) == 0 or partition.index[0] == 0, "another partition was computed"
        return partition

    texts = frame.text.map_partitions(check_first_partition, meta=frame.text._meta)
    probabilities = pybplda.dask.predict_proba(classifier, texts).partitions[0].compute()
    assert list(probabilities.columns) == list(range(6))
    np.testing.assert_array_equal(
        probabilities, classifier.predict_proba(sorted_corpus.texts[:500])
    )
    predictions = pybplda.dask.predict(classifier, frame.text[frame.label == 4]).compute()
    assert predictions.index.tolist() == list(range(2000, 2500))
    assert predictions.tolist() == classifier.predict(sorted_corpus.texts[2000:2500]).tolist()


def test_invalid_input_is_rejected(client, frame, sorted_corpus):
    fit, model = pybplda.dask.fit, BPsLDAClassifier()
    with pytest.raises(TypeError, match="must be a Dask"):
        fit(model, sorted_corpus.texts, sorted_corpus.labels)
    with pytest.raises(ValueError, match="6 partitions, but y has 2"):
        fit(model, frame.text, frame.label.repartition(npartitions=2))
    with pytest.raises(ValueError, match="Partition them alike"):
        fit(model, frame.text, frame.label[frame.proportion > 0.1])
    with pytest.raises(ValueError, match=r"pybplda\.dask"):
        model.fit(frame.text, frame.label)


def test_the_command_trains_on_partitioned_parquet(
    client, frame, holdout_corpus, tmp_path, monkeypatch
):
    frame.to_parquet(tmp_path / "table", partition_on=["label"], write_index=False)
    monkeypatch.chdir(tmp_path)
    arguments = ["train", "table", "--text=text", "--target=label", "-o", "model"]
    assert main([*arguments, "--scheduler", client.scheduler.address]) == 0
    assert (
        pybplda.load("model").score(holdout_corpus.texts, holdout_corpus.labels.astype(str)) > 0.85
    )


def test_a_worker_killed_during_a_fit_does_not_change_the_model(
    client, classifier, frame, monkeypatch
):
    merges, apply_update = [], _merging.apply_update
    worker_pid = min(client.run(os.getpid).values())

    def apply_and_kill_worker(*arguments):
        merges.append(apply_update(*arguments))
        if len(merges) == 7:
            os.kill(worker_pid, signal.SIGKILL)

    monkeypatch.setattr(_merging, "apply_update", apply_and_kill_worker)
    model = pybplda.dask.fit(BPsLDAClassifier(random_state=0), frame.text, frame.label)
    assert len(merges) > 7 and worker_pid not in client.run(os.getpid).values()
    assert model.components_.tobytes() == classifier.components_.tobytes()


def test_this_directory_does_not_shadow_the_dask_package():
    assert Path(__file__).parents[1] not in Path(dask.__file__).parents


def test_an_outlier_is_named_and_predictions_are_bounded(client):
    texts, ratings = make_reviews(1800, filler_count=10)
    ratings[1234] = 99999
    table = dd.from_pandas(pd.DataFrame({"text": texts, "rating": ratings}), npartitions=6)
    with pytest.warns(UserWarning, match="99999 in row 1234"):
        model = pybplda.dask.fit(BPsLDARegressor(random_state=0), table.text, table.rating)
    assert model.score(*make_reviews(500, seed=1, filler_count=10)) > 0.5
    assert model.predict(EXTREME_TEXTS)[0] == 5
    assert model.predict(["bad1"]) < model.predict([""]) < model.predict(["good1"])


def test_near_duplicates_on_other_workers_do_not_raise_the_validation_score(client):
    rows = db.from_sequence(zip(*make_retweeted_rows(2000), strict=True), npartitions=3)
    model = pybplda.dask.fit(BPsLDAClassifier(random_state=0), rows)
    assert model.validation_score_ < 0.6


def test_copies_in_a_small_corpus_count_once(client):
    texts, labels = make_random_texts(300), [0, 1, 2] * 100
    rows = db.from_sequence(list(zip(texts, labels, strict=True)) * 5, npartitions=5)
    model = pybplda.dask.fit(BPsLDAClassifier(random_state=0), rows)
    expected = BPsLDAClassifier(random_state=0).fit(texts, labels)
    assert model.vocabulary_ == expected.vocabulary_
    assert model.n_components_ == expected.n_components_
