"""Convergence, determinism and input validation of skip-gram and GloVe training."""

import signal
import sys
import tempfile
import threading
import time
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp

from pybplda import _core
from pybplda.embeddings import GloVe, SkipGram
from pybplda.embeddings._config import GloVeConfig, SkipGramConfig, WorkSizes
from pybplda.embeddings._train import train_word_vectors
from pybplda.io import Stream

for_each_estimator = pytest.mark.parametrize("estimator_type", [SkipGram, GloVe])

# These split even a small corpus into several blocks, segments, groups and batches.
SMALL_SIZES = WorkSizes(
    batch_characters=5000,
    min_block_pairs=8,
    min_partition_words=2,
    segment_tokens=1000,
    group_pairs=10_000,
)


def sample_markov_chain(n_words, length, seed=0):
    """Return one token list from a Markov chain with random transition probabilities."""
    random = np.random.default_rng(seed)
    transition_weights = random.uniform(0.2, 1, (n_words, n_words)) ** 2 / np.arange(2, n_words + 2)
    successors = [
        random.choice(n_words, length, p=row / row.sum()).tolist() for row in transition_weights
    ]
    ids = [0]
    for step in range(length - 1):
        ids.append(successors[ids[-1]][step])
    return [f"w{i}" for i in ids]


def count_pairs(word_ids, documents, weights):
    """Return the symmetric co-occurrence counts, with ``weights[d - 1]`` at the distance d."""
    counts = np.zeros((len(word_ids),) * 2)
    for tokens in documents:
        ids = np.array([word_ids[token] for token in tokens])
        for distance, weight in enumerate(weights, 1):
            np.add.at(counts, (ids[:-distance], ids[distance:]), weight)
    return counts + counts.T


def compute_neighbor_purity(model):
    """Return the fraction of the five nearest neighbors that belong to a word's own topic."""
    words = list(model.vocabulary_)
    return np.mean(
        [w[:2] == neighbor[:2] for w in words for neighbor, _ in model.most_similar(w, 5)]
    )


@pytest.mark.parametrize("min_block_pairs", [8, 10**9], ids=["many blocks", "one block"])
def test_skip_gram_scores_approach_the_shifted_pmi(min_block_pairs):
    documents = [sample_markov_chain(10, 20_000)]
    config = SkipGramConfig(
        n_components=16,
        window=2,
        n_negatives=3,
        subsample=0,
        learning_rate=0.01,
        max_iter=60,
        random_state=0,
        n_jobs=1,
        sizes=WorkSizes(min_block_pairs=min_block_pairs, min_rounds=4000),
    )
    model = train_word_vectors(config, documents)
    counts = count_pairs(model.vocabulary.word_ids, documents, [1, 0.5])
    noise = model.word_counts**0.75 / np.sum(model.word_counts**0.75)
    expected = np.log(counts / counts.sum(axis=1, keepdims=True) / noise / 3)
    assert np.ptp(expected) > 1
    assert np.abs(model.vectors @ model.context_vectors.T - expected).mean() < 0.07

    word, probability = model.predict_words(["w3"], 1)[0]
    others = np.delete(counts[row := model.vocabulary.word_ids["w3"]], row)
    assert counts[row, model.vocabulary.word_ids[word]] == others.max()
    assert probability == pytest.approx(others.max() / others.sum(), abs=0.02)


@pytest.mark.parametrize("power", [0, 0.75])
def test_glove_scores_approach_the_log_counts(power):
    tokens = sample_markov_chain(10, 6000)
    documents = [tokens[start : start + 50] for start in range(0, len(tokens), 50)]
    config = GloVeConfig(
        n_components=16,
        window=3,
        power=power,
        max_count=100,
        max_iter=5000,
        random_state=0,
        n_jobs=1,
        sizes=SMALL_SIZES,
    )
    model = train_word_vectors(config, documents)
    products = (model.vectors - model.context_vectors) @ model.context_vectors.T
    scores = products + model.biases[:, :1] + model.biases[:, 1]
    expected = np.log(count_pairs(model.vocabulary.word_ids, documents, [1, 1 / 2, 1 / 3]))
    np.testing.assert_allclose(scores, expected, atol=0.02)


@for_each_estimator
@pytest.mark.parametrize("isa", _core.list_instruction_sets())
def test_default_neighbors_belong_to_the_same_topic(estimator_type, isa, corpus, monkeypatch):
    monkeypatch.setenv("PYBPLDA_ISA", isa)
    assert (
        compute_neighbor_purity(estimator_type(random_state=0, n_jobs=1).fit(corpus.texts)) > 0.95
    )


@for_each_estimator
@pytest.mark.parametrize("shape", ["sorted", "one document", "two words each"])
def test_neighbors_are_robust_to_document_order_and_length(estimator_type, shape, make_corpus):
    texts = make_corpus(labels=np.arange(600) // 200).texts
    if shape == "one document":
        texts = [" ".join(texts)]
    if shape == "two words each":
        texts = [" ".join(t.split()[i : i + 2]) for t in texts for i in range(29)]
    assert compute_neighbor_purity(estimator_type(16, random_state=0, n_jobs=1).fit(texts)) > 0.9


@pytest.mark.parametrize(
    ("estimator_type", "config_type"), [(SkipGram, SkipGramConfig), (GloVe, GloVeConfig)]
)
def test_the_estimator_and_its_config_have_the_same_defaults(estimator_type, config_type):
    defaults = vars(config_type()).copy()
    del defaults["sizes"]
    assert estimator_type().get_params() == defaults


@pytest.mark.parametrize("config_type", [SkipGramConfig, GloVeConfig])
def test_vectors_are_identical_for_any_thread_count_and_input_type(config_type, corpus):
    def train_bytes(X, n_jobs, seed=0):
        config = config_type(
            n_components=20, max_iter=2, random_state=seed, n_jobs=n_jobs, sizes=SMALL_SIZES
        )
        return train_word_vectors(config, X).vectors.tobytes()

    expected = train_bytes(corpus.texts, 1)
    assert train_bytes(corpus.texts, 2) == train_bytes(iter(corpus.texts), 3) == expected
    assert train_bytes([text.split() for text in corpus.texts], 1) == expected
    assert train_bytes(Stream.of_rows(["", None, *corpus.texts], batch_size=2), 1) == expected
    assert train_bytes(corpus.texts, 1, seed=1) != expected


def test_a_repeated_word_does_not_inflate_the_vectors():
    random = np.random.default_rng(0)
    texts = [[f"w{i}" for i in random.zipf(1.3, 100) % 2000] for _ in range(1000)]
    model = SkipGram(32, subsample=0, learning_rate=0.05, max_iter=5, random_state=0, n_jobs=1)
    baseline = np.abs(model.fit(texts).vectors_).max()
    assert np.abs(model.fit([*texts, ["ax"] * 5000]).vectors_).max() < 4 * baseline < 15


def test_repeated_phrases_do_not_diverge_with_a_large_window(corpus):
    texts = [*corpus.texts, "ax " * 5000, "bx cx " * 2500, "dx ex fx gx " * 1250]
    model = SkipGram(window=15, subsample=0, max_iter=2, random_state=0, n_jobs=1).fit(texts)
    assert np.abs(model.vectors_).max() < 5


def test_the_vocabulary_is_sorted_by_descending_count():
    texts = ["b a a c", "a B d c b a"]
    model = SkipGram(2, min_count=2).fit(texts)
    assert model.vocabulary_ == {"a": 0, "b": 1, "c": 2}
    assert model.word_counts_.tolist() == [4, 3, 2]
    assert list(GloVe(2, max_features=2).fit(texts).vocabulary_) == ["a", "b"]


@for_each_estimator
@pytest.mark.parametrize("texts", [["a b"], ["a " * 5000], ["a b " * 2000]])
@pytest.mark.parametrize("options", [{}, {"n_components": 1, "window": 200, "max_iter": 1}])
def test_degenerate_corpora_give_finite_vectors(estimator_type, texts, options):
    assert np.isfinite(estimator_type(random_state=0, **options).fit(texts).vectors_).all()


@for_each_estimator
@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", "single str"),
        ([], "no documents"),
        (["", " ", None], "no words"),
        (["one", "word", "each"], "No document has two words"),
        (sp.eye(3, format="csr"), "these are counts"),
        (Stream.of_batches([["a b"], [["a", "b"]]]), "mixes texts with token lists"),
    ],
)
def test_invalid_documents_raise_with_the_cause(estimator_type, X, message):
    with pytest.raises(ValueError, match=message):
        estimator_type().fit(X)


@pytest.mark.parametrize(
    "model",
    [
        SkipGram(0),
        SkipGram(window=0),
        SkipGram(n_negatives=0),
        SkipGram(subsample=1e-20),
        SkipGram(min_count=9),
        GloVe(max_iter="many"),
        GloVe(power=-1),
        GloVe(max_count=float("nan")),
        GloVe(learning_rate=0),
    ],
    ids=str,
)
def test_the_error_names_an_invalid_parameter(model):
    defaults = type(model)().get_params()
    (name,) = (key for key, value in model.get_params().items() if value != defaults[key])
    with pytest.raises(ValueError, match=name):
        model.fit(["a b c"])


def test_an_exhausted_stream_raises():
    rows = iter(["a b", "b c"])
    with pytest.raises(ValueError, match="2 documents, and then 0"):
        SkipGram().fit(Stream.of_rows(lambda: rows))


@for_each_estimator
def test_divergence_raises_and_keeps_the_previous_model(estimator_type, corpus):
    model = estimator_type(8, max_iter=2, random_state=0).fit(corpus.texts)
    before = model.vectors_
    with pytest.raises(FloatingPointError, match="Lower learning_rate"):
        model.set_params(learning_rate=1e6).fit(corpus.texts)
    assert model.vectors_ is before


@for_each_estimator
@pytest.mark.skipif(sys.platform != "linux", reason="requires /dev/full")
def test_only_a_stream_writes_temporary_files_and_reports_a_full_disk(
    estimator_type, corpus, monkeypatch
):
    monkeypatch.setattr(tempfile, "TemporaryFile", partial(open, "/dev/full", "wb"))
    estimator_type(4, max_iter=1).fit(corpus.texts)
    with pytest.raises(OSError, match=r"No space left.*TMPDIR"):
        estimator_type(4, max_iter=1).fit(Stream.of_rows(corpus.texts))


@for_each_estimator
def test_sigint_stops_a_streamed_fit_whose_files_are_unnamed(estimator_type, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    texts = [" ".join(f"w{i * j % 997}" for j in range(200)) for i in range(500)]
    at_interrupt = []

    def send_interrupt():
        at_interrupt.extend([list(tmp_path.iterdir()), time.process_time()])
        signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.6, send_interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            estimator_type(4000, max_iter=10**6, n_jobs=2).fit(Stream.of_rows(texts))
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert time.process_time() - at_interrupt[1] < 2  # one second of CPU time per thread
    assert at_interrupt[0] == []


def test_the_core_rejects_ids_outside_the_vocabulary():
    rows = np.arange(3, dtype=np.int32)
    for invalid_id in (-2, 3):
        with pytest.raises(ValueError, match="outside the vocabulary"):
            _core.CooccurrenceCounter(np.int32([0, 1, invalid_id]), 0, 2, rows, 1)
