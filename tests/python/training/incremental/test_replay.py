"""Generative replay: sorted streams that are saved between calls, and the saved counts."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from support.incremental import fit_in_batches, get_model_state

from pybplda import BPsLDAClassifier, BPsLDARegressor, ModelFileError, TextVectorizer, _core, load
from pybplda._data.documents import to_documents
from pybplda._data.rows import TrainingData
from pybplda._model import to_topic_model
from pybplda._serialization.container import read_container, write_container
from pybplda._training import TrainingConfig, update_model
from pybplda._training.incremental.strata import from_csr, to_csr
from pybplda._utils.enums import ModelType


def get_word_counts(estimator):
    model = to_topic_model(estimator)
    return to_csr(model.replay_state.counts.words, model.n_words).toarray()


def make_targets(task, labels):
    if task == "label sets":  # labels 0 and 1 imply label 8, and theme 7 has no label
        return np.c_[labels[:, None] == np.arange(7), labels < 2].astype(int)
    return np.c_[labels, labels % 2 * 100.0] if task == "numbers" else labels


@pytest.mark.parametrize("task", ["classes", "label sets", "numbers"])
@pytest.mark.parametrize(("input_type", "batch_size"), [("texts", 100), ("counts", 20)])
def test_a_sorted_stream_is_learned_and_reloading_changes_nothing(
    task, input_type, batch_size, make_corpus, tmp_path
):
    data = make_corpus(n_themes=8, labels=np.arange(8).repeat(100))
    test = make_corpus(n_themes=8, seed=1)
    X, y = getattr(data, input_type), make_targets(task, data.labels)
    estimator_class = BPsLDARegressor if task == "numbers" else BPsLDAClassifier
    kept, reloaded = (estimator_class(16, random_state=0, n_jobs=1) for _ in range(2))
    for start in range(0, 800, batch_size):
        rows = slice(start, start + batch_size)
        for model in (kept, reloaded):
            fit_in_batches(model, X[rows], y[rows], classes=range(8))
        reloaded.save(tmp_path / "model")
        reloaded = load(tmp_path / "model")
    assert get_model_state(reloaded) == get_model_state(kept)
    assert reloaded.score(getattr(test, input_type), make_targets(task, test.labels)) > 0.8


def test_batches_of_ten_classes_out_of_a_hundred_are_replayed(make_corpus):
    data = make_corpus(n_themes=100, labels=np.arange(100).repeat(20), length=8)
    test = make_corpus(n_themes=100, length=8, seed=1)
    model = BPsLDAClassifier(random_state=0, n_jobs=1)
    fit_in_batches(model, data.counts, data.labels, 200, range(100))
    assert model.score(test.counts, test.labels) > 0.9


@pytest.mark.parametrize("model_type", [ModelType.CLASSIFIER, ModelType.REGRESSOR])
def test_a_model_without_counts_continues_a_sorted_stream(model_type, make_corpus):
    data = make_corpus(n_themes=8, labels=np.arange(8).repeat(100))
    test = make_corpus(n_themes=8, seed=1)
    config = TrainingConfig(model_type=model_type, n_components=16, random_state=0, n_jobs=1)
    classes, model = np.arange(8) if model_type == ModelType.CLASSIFIER else None, None
    for start in range(0, 800, 100):
        rows = slice(start, start + 100)
        batch = TrainingData(data.counts[rows], data.labels[rows], classes=classes)
        model = update_model(model, config, batch)
        if start == 300:
            model = replace(model, replay_state=None)  # as in a format 1 file
    assert model.replay_state.counts.estimated_sizes.sum() == pytest.approx(400)
    proportions = model.weights.native.infer_proportions(
        model.features.wrap_documents(to_documents(test.counts), model_type), 1
    )
    scores = proportions @ model.weights.coef[:, :16].T
    if classes is None:
        assert np.corrcoef(scores[:, 0], test.labels)[0, 1] > 0.8
    else:
        assert (scores.argmax(axis=1) == test.labels).mean() > 0.9


def test_a_bigram_that_joins_late_is_counted_for_the_earlier_classes():
    model = BPsLDAClassifier(4, random_state=0)
    for row in range(60):  # single rows add no bigram
        model.partial_fit([f"thank you alpha{row % 9}"], [0], classes=[0, 1])
    assert "thank you" not in list(model.vocabulary_)
    model.partial_fit([f"thank you beta{row % 9}" for row in range(60)], [1] * 60)
    early, late = get_word_counts(model)[:, list(model.vocabulary_).index("thank you")]
    assert early == pytest.approx(late, rel=0.01)


def test_counts_are_weighted_sums_that_do_not_depend_on_the_order_of_rows(corpus):
    weights = np.linspace(1, 50, 300)
    expected = np.eye(3)[corpus.labels].T * weights / weights.mean() @ corpus.counts.log1p()
    for rows in (np.arange(300), np.argsort(corpus.labels)):
        model = BPsLDAClassifier(6, class_weight="balanced", random_state=0)
        for batch in np.split(rows, 6):
            model.partial_fit(corpus.counts[batch], corpus.labels[batch], [0, 1, 2], weights[batch])
        np.testing.assert_allclose(get_word_counts(model), expected, rtol=1e-4)
        words = to_topic_model(model).replay_state.counts.words
        assert all((np.diff(ids) > 0).all() for ids in np.split(words.columns, words.offsets))


def test_counts_follow_their_words_when_frequent_words_are_dropped(corpus):
    model = BPsLDAClassifier(6, vectorizer=TextVectorizer(max_df=0.9, bigrams=False))
    fit_in_batches(model, [f"the class{label}" for label in corpus.labels], corpus.labels, 40)
    order = np.argsort(list(model.vocabulary_))
    assert ((get_word_counts(model)[:, order] > 0) == np.eye(3)).all()


@pytest.mark.parametrize("estimator_class", [BPsLDAClassifier, BPsLDARegressor])
def test_no_document_is_kept(estimator_class, corpus, tmp_path):
    texts = [f"{text} !private!" for text in corpus.texts]
    model = fit_in_batches(estimator_class(6, random_state=0), texts, np.sort(corpus.labels))
    model.save(tmp_path / "model")
    assert b"!private!" not in pickle.dumps(model) + (tmp_path / "model").read_bytes()
    assert np.count_nonzero(to_topic_model(model).replay_state.counts.sizes) == 3
    assert to_topic_model(model.fit(corpus.texts, corpus.labels)).replay_state is None


def test_counts_are_bounded_with_many_classes():
    X = sp.random_array((1000, 2000), density=0.1, format="csr", rng=0).ceil()
    model = BPsLDAClassifier(8, random_state=0, n_jobs=1)
    counts = get_word_counts(fit_in_batches(model, X, np.arange(1000) // 2, 250, range(500)))
    assert np.count_nonzero(counts) <= 128 * 500
    np.testing.assert_allclose(counts.sum(axis=1), 400 * np.log(2), rtol=0.5)


@pytest.mark.parametrize(
    ("name", "corrupt"),
    [
        ("word_ids", lambda array: array + 1000),
        ("word_offsets", lambda array: array[::-1].copy()),
        ("word_counts", np.negative),
        ("sizes", lambda array: array[1:]),
        ("means", lambda array: array * np.nan),
        ("row_sketch", lambda array: array[::-1].copy()),
    ],
)
def test_inconsistent_replay_arrays_are_rejected(name, corrupt, corpus, tmp_path):
    path = tmp_path / "model"
    fit_in_batches(BPsLDAClassifier(6), corpus.counts, corpus.labels).save(path)
    description, arrays = read_container(path)
    write_container(
        path, description, arrays | {f"replay.{name}": corrupt(arrays[f"replay.{name}"])}
    )
    with pytest.raises(ModelFileError, match="inconsistent"):
        load(path)


def test_add_sparse_product_matches_scipy_and_checks_its_arguments():
    base, left, right = (
        sp.random_array(shape, density=0.1, format="csr", rng=seed)
        for seed, shape in enumerate([(9, 200), (9, 12), (12, 200)])
    )
    arrays = list(map(from_csr, (base, left, right)))
    result = sp.csr_array(_core.add_sparse_product(*arrays, 200)[::-1], (9, 200))
    assert result.has_canonical_format
    np.testing.assert_allclose(result.toarray(), (base + left @ right).toarray(), rtol=1e-5)
    with pytest.raises(ValueError, match=r"columns must be in \[0, 100\)"):
        _core.add_sparse_product(*arrays, 100)
    with pytest.raises(ValueError, match="left has 9 rows, but base has 12"):
        _core.add_sparse_product(arrays[2], *arrays[1:], 200)
