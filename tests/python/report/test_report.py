"""The content of the report's file. test_browser.py covers its behavior in a browser."""

import html
import json
import re
import tracemalloc

import numpy as np
import pandas
import pytest
import scipy.sparse as sp
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score, mean_absolute_error, r2_score

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor, metrics
from pybplda._analysis.evaluation import ScoreAccumulator
from pybplda._model import to_topic_model
from pybplda._report import iter_batches, write_report

OPTIONS = {"random_state": 0, "n_jobs": 1}


class Page:
    def __init__(self, path):
        self.source = path.read_text("utf-8")
        self.size = path.stat().st_size
        self.data = json.loads(re.search(r'id="data">(.*?)</script>', self.source, re.S)[1])

    def get_text(self, section):
        match = re.search(rf'<section id="{section}">(.*?)</section>', self.source, re.S)
        return match and " ".join(html.unescape(re.sub("<.*?>", "", match[1])).split())

    @property
    def headline(self):
        return re.search('class="headline">(.*?)<', self.source)[1]


@pytest.fixture
def make_report(tmp_path):
    def write_page(model, *arguments, **options):
        model.report(tmp_path / "r.html", *arguments, **options)
        return Page(tmp_path / "r.html")

    return write_page


@pytest.fixture
def make_batched_report(tmp_path):
    def write_page(estimator, X, y=None, *, batch_size, **options):
        model, path = to_topic_model(estimator), tmp_path / "batched.html"
        batches = iter_batches(model, X, y, batch_size)
        options |= {"title": None, "held_out": False, "excerpts": True, "n_jobs": 1}
        write_report(model, path, batches, **options)
        return Page(path)

    return write_page


@pytest.fixture(scope="module")
def model(corpus):
    return BPsLDAClassifier(5, **OPTIONS).fit(corpus.texts, corpus.labels)


def corrupt_labels(labels, n=30):
    return np.r_[(labels[:n] + 1) % 3, labels[n:]]


def test_a_model_alone_reports_its_validation_score(model, make_report):
    page = make_report(model)
    assert page.headline == f"{model.validation_score_:.1%}"
    assert f"{model.baseline_score_:.1%}" in page.get_text("overview")
    assert "quotes no documents" in page.get_text("overview")
    assert page.get_text("performance") is None and "Training curve" in page.get_text("about")


def test_topic_data_matches_the_model(model, corpus, make_batched_report):
    topics = make_batched_report(model, corpus.texts, batch_size=7).data["topics"]
    assert [topic["name"] for topic in topics] == model.topic_names_
    for slider_index, relevance in ((5, 1), (3, 0.6), (0, 0)):
        words = [[topic["words"][i] for i in topic["rankings"][slider_index]] for topic in topics]
        assert words == model.top_words(15, relevance=relevance)
    locations = [[document[0] for document in topic["documents"]] for topic in topics]
    assert locations == [
        [f"row {r}" for r in rows] for rows in model.top_documents(corpus.texts, 3)
    ]


def test_coherence_is_the_metric_on_the_documents(corpus, make_report):
    model = BPLDA(3, **OPTIONS).fit(corpus.counts)
    actual = [topic["coherence"] for topic in make_report(model, corpus.counts).data["topics"]]
    expected = metrics.npmi(model.components_, corpus.counts, per_topic=True)
    assert actual == pytest.approx(expected, abs=1e-3)


def test_an_effect_is_the_change_when_a_tenth_goes_to_the_topic(corpus, make_report):
    model = BPsLDARegressor(4, **OPTIONS).fit(corpus.texts, 10 * corpus.proportions[:, 0])
    mixed = 0.9 * model.topic_shares_ + 0.1 * np.eye(4)
    expected = (mixed - model.topic_shares_) @ model.coef_[0]
    page = make_report(model)
    assert [s["0"] for s in page.data["effects"]["deltas"]] == pytest.approx(expected, rel=1e-3)
    raising, lowering = page.get_text("overview").split("Lowers")
    assert model.topic_names_[expected.argmax()] in raising
    assert model.topic_names_[expected.argmin()] in lowering


def test_training_rows_cannot_raise_the_headline(make_corpus, make_report):
    noisy = make_corpus(400, purity=0.1, length=15)
    model = BPsLDAClassifier(8, **OPTIONS).fit(noisy.texts, noisy.labels)
    assert model.score(noisy.texts, noisy.labels) > model.validation_score_
    page = make_report(model, noisy.texts, noisy.labels)
    assert page.headline == f"{model.validation_score_:.1%}"
    for section in ("overview", "performance"):
        assert "may include some the model was trained on" in page.get_text(section)


def test_a_worse_unverified_score_is_the_headline_with_a_warning(model, corpus, make_report):
    page = make_report(model, corpus.texts, corrupt_labels(corpus.labels))
    assert page.headline == "90.0%" and "may include" in page.get_text("overview")
    assert "kept out of training" not in page.source


def test_a_held_out_score_is_the_headline(model, make_corpus, make_report):
    new = make_corpus(60, seed=1)
    page = make_report(model, new.texts, corrupt_labels(new.labels, 15), held_out=True)
    assert page.headline == "75.0%" and "may include" not in page.source


def test_a_score_below_the_baseline_shows_a_warning(model, corpus, make_report):
    page = make_report(model, corpus.texts, corrupt_labels(corpus.labels, 300), held_out=True)
    assert "no better than this baseline" in page.get_text("overview")


def test_the_largest_errors_highlight_the_contributing_words(model, corpus, make_report):
    labels = corrupt_labels(corpus.labels, 1)
    page = make_report(model, corpus.texts, labels)
    assert re.findall(r"row \d+", page.get_text("mistakes")) == ["row 0"]
    highlighted = re.findall(r'<mark class="supports-error level3">(.*?)<', page.source)
    assert highlighted and all(word.startswith(f"t{corpus.labels[0]}w") for word in highlighted)


def test_a_long_misclassified_document_is_truncated(model, make_report):
    page = make_report(model, ["t0w0 " * 50_000], [1])
    assert "only its opening" in page.get_text("mistakes") and page.size < 100_000


def test_without_excerpts_no_text_of_a_document_is_in_the_file(model, corpus, make_report):
    texts = [f"Zebedee {text.upper()} Zebedee" for text in corpus.texts]
    labels = corrupt_labels(corpus.labels)
    with_excerpts = make_report(model, texts, labels)
    assert "Zebedee" in with_excerpts.source and "quotes documents" in with_excerpts.get_text(
        "overview"
    )
    page = make_report(model, texts, labels, excerpts=False)
    assert not re.search(r"(?i:zebedee)|T\dW\d", page.source)
    assert "by the words" not in page.source and "quotes no documents" in page.get_text("overview")
    assert "row " in page.get_text("mistakes")


def test_unknown_labels_count_as_errors_and_are_not_written(model, corpus, make_report):
    labels = [f"private {i}" if i < 30 else label for i, label in enumerate(corpus.labels)]
    page = make_report(model, corpus.texts, labels, held_out=True)
    assert page.headline == "90.0%" and "private" not in page.source
    assert "never saw" in page.get_text("performance")


def test_the_page_is_independent_of_batch_size_and_iterators(
    model, corpus, make_report, make_batched_report
):
    labels = corrupt_labels(corpus.labels)
    expected = make_report(model, corpus.texts, labels).source
    X, y = iter(corpus.texts), iter(labels.astype(float))
    assert make_batched_report(model, X, y, batch_size=11).source == expected


def test_memory_does_not_grow_with_a_stream(model, corpus, make_batched_report):
    sizes = {"batch_size": 200, "sample_size": 200}
    make_batched_report(model, corpus.texts, **sizes)
    peaks = []
    for n in (1000, 10_000):
        tracemalloc.start()
        texts = (corpus.texts[i % 300] + " " * 1000 for i in range(n))
        make_batched_report(model, texts, **sizes)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("label_format", ["lists", "indicator"])
def test_label_sets_are_scored_by_micro_f1(corpus, make_report, label_format):
    indicator = (corpus.proportions > 0.1).astype(int)
    y = (
        indicator
        if label_format == "indicator"
        else [["abc"[c] for c in np.flatnonzero(r)] for r in indicator]
    )
    model = BPsLDAClassifier(5, **OPTIONS).fit(corpus.texts, y)
    page = make_report(model, corpus.texts, y, held_out=True)
    predicted = model.predict_proba(corpus.texts) > 0.5
    assert page.headline == f"{f1_score(indicator, predicted, average='micro'):.1%}"
    assert "not " in page.get_text("mistakes")


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_several_targets_with_missing_values_at_any_scale(corpus, make_report, scale):
    y = np.c_[corpus.proportions[:, :2] * scale, np.full(300, 7.0)]
    y[::5, 0] = np.nan
    model = BPsLDARegressor(4, **OPTIONS).fit(corpus.counts, y)
    page = make_report(model, corpus.counts, y, held_out=True)
    assert float(page.headline[:-1]) > 80
    assert "Predicted and actual: target1" in page.get_text("performance")
    assert "quotes no documents" in page.get_text("overview")


@pytest.mark.parametrize("estimator_class", [BPLDA, PLSA])
@pytest.mark.parametrize("n_topics", [1, 3, 9])
def test_unsupervised_models_report_with_and_without_documents(
    corpus, make_report, estimator_class, n_topics
):
    model = estimator_class(n_topics, **OPTIONS).fit(corpus.counts)
    assert len(make_report(model).data["topics"]) == n_topics
    page = make_report(model, corpus.counts, held_out=True)
    actual = float(re.search(r"lower is better\)([\d.]+)", page.get_text("overview"))[1])
    assert actual == pytest.approx(model.perplexity(corpus.counts), abs=0.06)


def test_a_model_without_a_score_is_reported_as_untested(corpus, make_report):
    model = BPsLDAClassifier(3, preset="published", max_iter=2, **OPTIONS)
    assert make_report(model.fit(corpus.counts, corpus.labels)).headline == "Untested"


def test_token_lists_and_tables_of_counts_are_read(corpus, make_report):
    tokens = [text.split() for text in corpus.texts]
    for X in (tokens, pandas.DataFrame(corpus.counts.toarray(), columns=corpus.words)):
        model = BPsLDAClassifier(4, **OPTIONS).fit(X, corpus.labels)
        page = make_report(model, X, corrupt_labels(corpus.labels), held_out=True)
        assert page.headline == "90.0%" and "\ufffd" not in page.source


def test_many_classes_and_long_documents_stay_under_five_megabytes(make_report):
    generator = np.random.default_rng(0)
    words = [f"{i}" + "<𝕨>" * 30 for i in range(3000)]
    labels = [f"{i % 1000}" + "&" * 200 for i in range(2000)]
    tokens = [
        [words[(3 * i + j) % 3000] for j in generator.integers(8, size=30)] for i in range(2000)
    ]
    model = BPsLDAClassifier(200, max_iter=1, early_stopping=False, **OPTIONS).fit(tokens, labels)
    page = make_report(model, [row * 10 for row in tokens[:600]], labels[1:601])
    assert page.size < 5_000_000
    assert len(page.data["effects"]["outputNames"]) == 1000
    assert "commonest confusions" in page.get_text("performance")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None, [0]), "without its documents"),
        (([],), "no documents"),
        (("one text",), "single str"),
        ((["zebra"],), "word that the model knows"),
        ((["t0w0", "t1w0"], [0]), "2 documents, but y has 1"),
        ((iter(["t0w0"]), [0, 1]), "1 documents, but y has 2"),
        ((["t0w0"], ["yes"]), "model's classes are 0, 1, 2"),
        ((["t0w0"], [None]), "No document has a label"),
        ((["t0w0"], [[0, 1]]), "one label a row"),
        ((sp.csr_matrix((1, 2)),), "features"),
    ],
)
def test_invalid_input_raises_and_preserves_the_existing_file(model, tmp_path, arguments, message):
    (path := tmp_path / "r.html").write_text("<html>old")
    with pytest.raises(ValueError, match=message):
        model.report(path, *arguments)
    assert path.read_text() == "<html>old" and len(list(tmp_path.iterdir())) == 1


def test_invalid_arguments_raise(model, corpus, tmp_path):
    with pytest.raises(NotFittedError):
        BPLDA().report(tmp_path / "r.html")
    with pytest.raises(TypeError, match="file to write"):
        model.report(corpus.texts)
    with pytest.raises(ValueError, match="excerpts"):
        model.report(tmp_path / "r.html", excerpts="no")
    with pytest.raises(FileNotFoundError):
        model.report(tmp_path / "missing" / "r.html")


@pytest.mark.parametrize("seed", range(5))
def test_scores_accumulated_in_batches_match_scikit_learn(corpus, seed):
    generator = np.random.default_rng(seed)
    targets = 1e6 + np.sort(generator.normal(size=200))
    predicted = targets + generator.normal(size=200) / 2
    model = BPsLDARegressor(2, **OPTIONS).fit(corpus.counts[:20], targets[:20])
    scores = ScoreAccumulator(to_topic_model(model))
    for rows in np.array_split(np.arange(200), generator.integers(1, 30)):
        scores.add_batch(targets[rows], predicted[rows])
    actual = scores.compute_scores()["targets"]["target"]
    assert actual["r2"] == pytest.approx(r2_score(targets, predicted))
    assert actual["mae"] == pytest.approx(mean_absolute_error(targets, predicted))
