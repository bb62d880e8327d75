"""The topic metrics, against closed forms and brute-force references."""

from itertools import combinations, permutations

import numpy as np
import pytest
import scipy.sparse as sp

from pybplda import metrics
from pybplda.metrics._cooccurrence import compute_document_cooccurrence

# a is in three of four documents, b in two, both in two; c is alone in one; d is in none.
COUNTS = np.array([[1, 2, 0, 0], [3, 1, 0, 0], [1, 0, 0, 0], [0, 0, 4, 0]])
TOPICS = np.array([[5, 4, 0, 0], [4, 5, 0, 0], [5, 0, 4, 0], [4, 0, 0, 5]])
WORDS = list("abcd")
COHERENCES = [metrics.npmi, metrics.umass, lambda *a, **k: metrics.c_v(*a, window=None, **k)]


def make_random_corpus(seed, n_words=12):
    random = np.random.default_rng(seed)
    words = [f"w{i}" for i in range(n_words)]
    token_pool = [*words[1:], "other"]
    texts = [random.choice(token_pool, random.integers(25)).tolist() for _ in range(30)]
    counts = np.array([[text.count(word) for word in words] for text in texts])
    return random.dirichlet(np.ones(n_words), 5), texts, counts, words


def compute_reference_coherences(topic, texts, words, window_size, n_top):
    """Return the NPMI, UMass and C_v of one topic, from a set for each window."""
    windows = [
        set(t[i : i + window_size]) for t in texts for i in range(max(len(t) - window_size + 1, 1))
    ]
    top_words = [words[i] for i in np.argsort(-topic)[:n_top]]

    def compute_probability(*required_words):
        return np.mean([window.issuperset(required_words) for window in windows])

    def compute_npmi(a, b, epsilon):
        joint = compute_probability(a, b) + epsilon
        return (
            np.log(joint / compute_probability(a) / compute_probability(b)) / -np.log(joint)
            if compute_probability(a) * compute_probability(b)
            else 0
        )

    pairs = list(combinations(top_words, 2))
    npmi = np.mean([compute_npmi(a, b, 0) if compute_probability(a, b) else -1 for a, b in pairs])
    umass = np.mean(
        [
            np.log((compute_probability(a, b) + 1e-12) / (compute_probability(a) or 1))
            for a, b in pairs
        ]
    )
    vectors = np.array([[compute_npmi(a, b, 1e-12) for b in top_words] for a in top_words])
    unit_sum = vectors.sum(axis=0) / np.linalg.norm(vectors.sum(axis=0))
    return npmi, umass, np.mean([v @ unit_sum / (np.linalg.norm(v) or 1) for v in vectors])


def compute_reference_perplexity(topics, counts, seed):
    topics = np.maximum(topics / topics.sum(axis=1, keepdims=True), 1e-30)
    random = np.random.default_rng(seed)
    total = n_scored = 0
    for row in counts:
        phi, row = topics[:, row > 0], row[row > 0]
        observed = random.binomial(row, 0.5)
        theta = np.full(len(topics), 1 / len(topics))
        for _ in range(50):
            theta = theta * (phi @ (observed / (theta @ phi))) + 5 / len(topics)
            theta /= theta.sum()
        total += (row - observed) @ np.log(theta @ phi)
        n_scored += (row - observed).sum()
    return np.exp(-total / n_scored)


def test_npmi_matches_the_closed_form():
    pair_npmi = np.log(4 / 3) / np.log(2)
    assert metrics.npmi(TOPICS, COUNTS, n_top=2, per_topic=True) == pytest.approx(
        [pair_npmi, pair_npmi, -1, -1]
    )
    assert metrics.npmi(TOPICS, COUNTS, n_top=2) == pytest.approx((pair_npmi - 1) / 2)


def test_umass_conditions_on_the_higher_ranked_word():
    expected = np.log([2 / 3, 1, 1e-12 / 0.75, 1e-12])
    actual = metrics.umass(TOPICS, COUNTS, n_top=2, per_topic=True)
    assert actual == pytest.approx(expected, abs=1e-9)


def test_c_v_matches_the_closed_form():
    pair_npmi = np.log(4 / 3) / np.log(2)
    actual = metrics.c_v(TOPICS, COUNTS, window=None, n_top=2, per_topic=True)
    assert actual[0] == pytest.approx((1 + pair_npmi) / np.sqrt(2 * (1 + pair_npmi**2)))
    assert actual[3] == pytest.approx(0.5)  # the missing word scores zero


def test_a_window_contains_a_repeated_word_until_its_last_occurrence_exits():
    # The windows are "a a", "a b", "b c" and "c c".
    assert metrics.npmi([[2, 1, 0, 0]], [list("aabcc")], words=WORDS, window=2, n_top=2) == 0


def test_words_in_every_document_have_maximum_coherence():
    assert [metric([[1, 2]], [[1, 1]]) for metric in COHERENCES] == pytest.approx(
        [1, 0, 1], abs=1e-9
    )


@pytest.mark.parametrize("metric", COHERENCES)
def test_a_topic_absent_from_the_reference_has_a_finite_lower_score(metric):
    absent, present = metric([[0, 0, 2, 1], [2, 1, 0, 0]], [[1, 1, 0, 0]], n_top=2, per_topic=True)
    assert -np.inf < absent < present


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("window", [2, 3, 10, 110])
def test_sliding_windows_match_brute_force(seed, window):
    topics, texts, _, words = make_random_corpus(seed)
    npmi, _, c_v = np.transpose(
        [compute_reference_coherences(t, texts, words, window, 4) for t in topics]
    )
    options = {"words": words, "window": window, "n_top": 4, "per_topic": True}
    assert metrics.npmi(topics, texts, **options) == pytest.approx(npmi)
    assert metrics.c_v(topics, iter(texts), **options) == pytest.approx(c_v)


@pytest.mark.parametrize("seed", range(3))
def test_document_coherence_matches_brute_force_for_counts_and_tokens(seed):
    topics, texts, counts, words = make_random_corpus(seed)
    expected = np.transpose([compute_reference_coherences(t, texts, words, 100, 5) for t in topics])
    for metric, values in zip(COHERENCES, expected, strict=True):
        for documents in (counts, sp.coo_array(counts), sp.csc_matrix(counts.astype(np.float32))):
            assert metric(topics, documents, n_top=5, per_topic=True) == pytest.approx(values)
        assert metric(topics, texts, words=words, n_top=5, per_topic=True) == pytest.approx(values)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("block_bits", [1, 90, 2**24])
def test_document_cooccurrence_is_independent_of_the_block_size(seed, block_bits):
    topics, _, counts, _ = make_random_corpus(seed)
    top_word_ids = np.argsort(-topics)[:, :5]
    presence = (counts > 0).astype(float)[:, top_word_ids]
    expected = np.einsum("dti,dtj->tij", presence, presence) / len(counts)
    actual = compute_document_cooccurrence(sp.csr_matrix(counts), top_word_ids, block_bits)
    np.testing.assert_array_equal(actual, expected)


def test_duplicate_entries_are_summed_without_modifying_the_input():
    noncanonical = sp.csr_matrix(([1, 1, 0, 2, 1], [1, 0, 1, 0, 0], [0, 2, 5, 5]), shape=(3, 2))
    assert metrics.umass([[2, 1]], noncanonical) == pytest.approx(np.log(0.5))
    assert metrics.perplexity([[1, 1]], noncanonical) == pytest.approx(2)
    assert (noncanonical.data.tolist(), noncanonical.indices.tolist()) == (
        [1, 1, 0, 2, 1],
        [1, 0, 1, 0, 0],
    )


@pytest.mark.parametrize("n_topics", [1, 5, 17])
@pytest.mark.parametrize("seed", range(3))
def test_perplexity_matches_a_float64_reference(n_topics, seed):
    _, _, counts, _ = make_random_corpus(seed)
    topics = 7 * np.random.default_rng(seed).dirichlet(np.full(12, 0.5), n_topics)
    expected = compute_reference_perplexity(topics, counts, seed)
    actual = {metrics.perplexity(topics, counts, random_state=seed, n_jobs=n) for n in (1, 2)}
    assert list(actual) == pytest.approx([expected], rel=1e-5)


def test_perplexity_is_finite_for_a_word_that_no_topic_has():
    topics, _, counts, _ = make_random_corpus(0)
    topics[:, 3] = 0
    expected = compute_reference_perplexity(topics, counts, 0)
    assert metrics.perplexity(topics, counts) == pytest.approx(expected, rel=1e-4)


def test_uniform_topics_of_any_scale_have_the_vocabulary_size_as_perplexity():
    for weight in (1e-320, 1, 1e308):
        assert metrics.perplexity(np.full((3, 4), weight), COUNTS) == pytest.approx(4)


def test_diversity_matches_the_closed_form():
    assert metrics.diversity(TOPICS, n_top=2) == 0.5
    per_topic = metrics.diversity(sp.csr_matrix(TOPICS), n_top=2, per_topic=True)
    assert per_topic == pytest.approx([3 / 8, 3 / 8, 5 / 8, 5 / 8])


def test_matching_inverts_a_permutation_and_omits_extra_topics():
    topics = make_random_corpus(0)[0]
    match = metrics.match_topics(topics, 3 * topics[[4, 0, 2]])
    assert (match.first.tolist(), match.second.tolist()) == ([0, 2, 4], [1, 2, 0])
    assert match.distances == pytest.approx([0, 0, 0], abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_matching_minimizes_the_total_hellinger_distance(seed):
    first, second = make_random_corpus(seed)[0], make_random_corpus(seed + 10)[0]
    totals = (
        np.linalg.norm(np.sqrt(first) - np.sqrt(second[[*order]]), axis=1).sum() / np.sqrt(2)
        for order in permutations(range(5))
    )
    assert metrics.match_topics(first, second).distances.sum() == pytest.approx(min(totals))


@pytest.mark.parametrize("metric", [*COHERENCES, metrics.perplexity])
@pytest.mark.parametrize(
    ("topics", "documents", "message"),
    [
        (TOPICS[0], COUNTS, "topics by words"),
        (-TOPICS, COUNTS, "negative"),
        (TOPICS * np.nan, COUNTS, "NaN"),
        (TOPICS * [[1], [0], [1], [1]], COUNTS, "Row 1 of topics is all zeros"),
        (TOPICS, COUNTS[:, :3], "4 columns, but documents has 3"),
        (TOPICS, -COUNTS, "negative"),
        (TOPICS, sp.csr_matrix(COUNTS * np.nan), "NaN"),
        (TOPICS, 0 * COUNTS, "no count above zero"),
        (TOPICS, COUNTS[:0], "no count above zero"),
        (TOPICS, ["a b", "c"], "count matrix"),
    ],
)
def test_invalid_matrices_raise_with_the_cause(metric, topics, documents, message):
    with pytest.raises(ValueError, match=message):
        metric(topics, documents)


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (COUNTS, {}, "Sliding windows need token lists"),
        (COUNTS, {"words": WORDS}, "list of strings"),
        (sp.csr_matrix(COUNTS), {"words": WORDS}, "list of strings"),
        ([["a"], "a b"], {"words": WORDS}, "document 1"),
        ([[], []], {"words": WORDS}, "no tokens"),
        ([["a"]], {"words": WORDS[:3]}, "words lists 3"),
        ([["a"]], {"words": list("abca")}, "'a' more than once"),
        ([["a"]], {"words": dict.fromkeys(WORDS)}, "column order"),
        ([["a"]], {"words": WORDS, "window": 1}, "window must be"),
        ([["a"]], {"words": WORDS, "n_top": 1}, "n_top must be"),
    ],
)
def test_invalid_token_lists_raise_with_the_cause(documents, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        metrics.c_v(TOPICS, documents, **options)


def test_matching_rejects_different_vocabulary_sizes():
    with pytest.raises(ValueError, match="first has 4 columns, but second has 3"):
        metrics.match_topics(TOPICS, TOPICS[:, :3])


def test_single_precision_topics_score_as_their_double_precision_copy():
    topics, _, counts, _ = make_random_corpus(0)
    single = np.asarray(topics, np.float32)
    for metric in (metrics.umass, metrics.perplexity):
        assert metric(single, counts) == metric(single.astype(np.float64), counts)


@pytest.mark.parametrize("n_documents", [63, 64, 65, 300])
def test_document_counts_are_exact_at_bitset_boundaries(n_documents):
    counts = np.random.default_rng(0).integers(2, size=(n_documents, 2))
    expected = np.log(counts.all(axis=1).sum() / counts[:, 0].sum())
    assert metrics.umass([[2, 1]], counts) == pytest.approx(expected)
