"""The additivity of explanations, and their values on synthetic documents."""

import json
import pickle
from html.parser import HTMLParser

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn.exceptions import NotFittedError

from pybplda import BPsLDAClassifier, BPsLDARegressor
from pybplda._model import to_topic_model
from pybplda.explanation import Explanation
from pybplda.explanation._explanation import to_attribution

NAMES = np.array(["ant", "bee", "cow"])
SETTINGS = {
    "default": {},
    "constant": {"step_rule": "constant", "gamma": 2.0},
    "line search": {"step_rule": "line_search_l1", "n_layers": 4},
    "published": {"preset": "published", "max_iter": 5},
    "sparse prior": {"preset": "published", "max_iter": 5, "alpha": 0.5},
}


def sum_contributions(items):
    return sum(item.contribution for item in items)


def assert_additive(explanation, tolerance=1e-9):
    assert explanation.baseline + sum_contributions(explanation.topics) == pytest.approx(
        explanation.score, abs=tolerance
    )
    assert explanation.word_baseline + sum_contributions(explanation.words) == pytest.approx(
        explanation.score, abs=tolerance
    )
    if explanation.text:
        segments, values = zip(*to_attribution(explanation).list_segments(), strict=True)
        assert "".join(segments) == explanation.text
        assert sum(values) == pytest.approx(sum_contributions(explanation.words), abs=tolerance)


def fit_classifier(X, y, words=None, **settings):
    return BPsLDAClassifier(5, random_state=0, n_jobs=1, **settings).fit(X, y, words=words)


@pytest.fixture(scope="module")
def model(corpus):
    return fit_classifier(corpus.texts, NAMES[corpus.labels])


@pytest.fixture(scope="module")
def bigram_model():
    """Only bigrams distinguish "not good" from "not bad"."""
    phrases = {"very good": 1, "not bad": 1, "very bad": 0, "not good": 0}
    texts = [f"the {subject} is {phrase}" for subject in "abcdefghijkl" * 4 for phrase in phrases]
    return fit_classifier(texts, list(phrases.values()) * 48)


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
@pytest.mark.parametrize("task", ["two classes", "classes", "label sets"])
def test_topics_and_words_each_sum_to_the_log_odds(corpus, task, settings):
    y = {
        "two classes": corpus.labels == 0,
        "classes": corpus.labels,
        "label sets": (corpus.proportions > 0.08).astype(int),
    }[task]
    model = fit_classifier(corpus.texts, y, **settings)
    texts = [*corpus.texts[:8], "t0w0", "", "nothing known"]
    for label, probabilities in zip(model.classes_, model.predict_proba(texts).T, strict=True):
        explanations = model.explain(texts, label)
        assert [explanation.probability for explanation in explanations] == probabilities.tolist()
        assert_allclose(
            expit([explanation.score for explanation in explanations]), probabilities, atol=1e-5
        )
        for explanation in explanations:
            assert explanation.output == label
            assert_additive(explanation)


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_topics_and_words_each_sum_to_every_target_in_its_units(corpus, settings):
    y = np.c_[corpus.proportions[:, :2] * [1000, -0.01] + [1e5, 3], np.full(300, 7)]
    model = BPsLDARegressor(4, random_state=0, n_jobs=1, **settings).fit(corpus.texts, y)
    texts = [*corpus.texts[:8], ""]
    for target, values in enumerate(model.predict(texts).T):
        explanations = model.explain(texts, target)
        assert_allclose([explanation.score for explanation in explanations], values, rtol=1e-7)
        assert explanations[0].baseline == pytest.approx(model.coef_[target] @ model.topic_shares_)
        for explanation in explanations:
            assert explanation.probability is None
            assert_additive(explanation, 1e-7)
            assert f"target {target}" in str(explanation)


def test_the_most_probable_class_is_explained_by_default(model, corpus):
    explanations = model.explain(corpus.texts)
    assert [explanation.output for explanation in explanations] == model.predict(
        corpus.texts
    ).tolist()
    proportions = [
        [topic.share for topic in sorted(explanation.topics)] for explanation in explanations
    ]
    assert proportions == model.transform(corpus.texts).tolist()
    assert [topic.name for topic in sorted(explanations[0].topics)] == model.topic_names_


def test_one_class_against_another_explains_their_ratio(model):
    text = "t0w0 t1w1 t1w2 t2w3"
    explanation, reverse = (
        model.explain(text, "ant", against="bee"),
        model.explain(text, "bee", against="ant"),
    )
    ant, bee, _ = model.predict_proba([text])[0]
    assert explanation.score == pytest.approx(np.log(ant / bee), abs=1e-5)
    assert explanation.words[0].word == reverse.words[-1].word == "t0w0"
    assert explanation.words[0].contribution == pytest.approx(-reverse.words[-1].contribution)
    assert_additive(explanation)


def test_adding_to_every_logit_changes_no_explanation(model, corpus):
    shifted = pickle.loads(pickle.dumps(model))
    to_topic_model(shifted).weights.coef[:, :5] += np.float32([3, -2, 0, 1, 5])
    before, after = (estimator.explain(corpus.texts[0]) for estimator in (model, shifted))
    for name in ("topics", "words"):
        first, second = (
            [p.contribution for p in sorted(getattr(e, name))] for e in (before, after)
        )
        assert_allclose(first, second, atol=1e-4)


@pytest.mark.parametrize("preset", ["default", "published"])
def test_a_predictive_keyword_ranks_first_and_removing_it_lowers_the_score(preset):
    generator = np.random.default_rng(0)
    fillers = [". ".join(f"w{n}" for n in generator.integers(40, size=8)) for _ in range(400)]
    texts = [f"{text}. {('plain', 'magic')[row % 2]}" for row, text in enumerate(fillers)]
    model = fit_classifier(texts, np.arange(400) % 2, preset=preset)
    for text in texts[1:20:2]:
        explanation = model.explain(text, 1)
        assert explanation.words[0].word == "magic"
        assert model.explain(text.replace("magic", ""), 1).score < explanation.score - 1


def test_a_word_is_assigned_its_most_probable_topic(model, corpus):
    text = corpus.texts[0]
    joint = model.components_ * model.transform([text]).T
    words = model.explain(text).words
    assert [w.topic for w in words] == [joint[:, model.vocabulary_[w.word]].argmax() for w in words]


def test_a_bigram_is_listed_with_its_span_and_highlighted(bigram_model):
    text = "The c is NOT  good. Not, good"
    explanation = bigram_model.explain(text)
    bigram = explanation.pairs[0]
    assert (explanation.output, bigram.word, bigram.occurrences) == (0, "not good", 1)
    assert [text[start:end] for start, end in bigram.spans] == ["NOT  good"]
    assert explanation.words[0].word in ("not", "good")
    values = dict(reversed(to_attribution(explanation).list_segments()))
    assert values["NOT"] - values["Not"] > bigram.contribution / 4
    assert_additive(explanation)


def test_counts_of_a_bigram_without_its_words_are_additive(bigram_model):
    counts = np.zeros((1, bigram_model.n_features_in_))
    counts[0, [bigram_model.vocabulary_["not good"], bigram_model.vocabulary_["good"]]] = 2.5, 1
    (explanation,) = bigram_model.explain(counts)
    assert {word.word: word.occurrences for word in explanation.words} == {
        "not good": 2.5,
        "good": 1,
    }
    assert_additive(explanation)


def test_unknown_words_are_listed_and_change_nothing(model):
    explanation = model.explain("t0w0 Zebra, quux; ZEBRA")
    assert [(w.word, w.occurrences, w.spans) for w in explanation.unknown] == [
        ("zebra", 2, [(5, 10), (18, 23)]),
        ("quux", 1, [(12, 16)]),
    ]
    assert explanation.words == model.explain("t0w0").words


@pytest.mark.parametrize("text", ["", " \n", "zebra", None])
def test_a_document_with_no_known_word_gets_the_training_average(model, text):
    (explanation,) = model.explain([text])
    assert (
        explanation.score
        == explanation.baseline
        == explanation.word_baseline
        == pytest.approx(logit(1 / 3))
    )
    assert explanation.words == []
    assert not any(topic.contribution for topic in explanation.topics)
    assert "knows no word" in str(explanation)
    assert "knows no word" in explanation._repr_html_()


def test_counts_and_token_lists_are_explained_without_spans(corpus):
    with_words = fit_classifier(corpus.counts, corpus.labels, words=corpus.words)
    without_words = fit_classifier(corpus.counts, corpus.labels)
    (by_tokens,) = with_words.explain([[*corpus.texts[0].split(), "New York\ud800"]])
    (by_counts,) = with_words.explain(corpus.counts[0])
    (by_columns,) = without_words.explain(corpus.counts[0].toarray())
    assert by_tokens.words == by_counts.words
    assert [(word.word, word.spans) for word in by_tokens.unknown] == [("New York\ud800", [])]
    assert by_columns.words[0].word == f"x{corpus.words.index(by_counts.words[0].word)}"
    for explanation in (by_tokens, by_counts, by_columns):
        assert (
            explanation.text,
            to_attribution(explanation).list_segments(),
            explanation.words[0].spans,
        ) == (None, [], [])
        assert explanation.words[0].word in str(explanation)
        assert_additive(explanation)


def test_explanations_are_independent_of_batching_and_threads(model, corpus):
    threaded = pickle.loads(pickle.dumps(model)).set_params(n_jobs=3)
    batched = threaded.explain(iter(corpus.texts[:60]))
    individual = [model.explain(text) for text in corpus.texts[:60]]
    assert isinstance(individual[0], Explanation)
    assert [explanation.to_dict() for explanation in batched] == [
        explanation.to_dict() for explanation in individual
    ]
    assert model.explain([]) == []


def test_to_dict_round_trips_through_json(bigram_model):
    result = bigram_model.explain("the a is not good, Zoë").to_dict()
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert result["unknown"][0]["spans"] == [[19, 22]]


def test_a_pickled_explanation_holds_no_other_document(model):
    _, explanation = model.explain(["a secret", "t1w1 t1w2"])
    data = pickle.dumps(explanation)
    assert b"secret" not in data
    assert pickle.loads(data).to_dict() == explanation.to_dict()


def test_an_explanation_is_unchanged_by_a_refit(model, corpus):
    refitted = pickle.loads(pickle.dumps(model))
    explanation = refitted.explain(corpus.texts[0])
    refitted.fit(["a b", "c d"] * 2, [0, 1] * 2)
    assert explanation.to_dict() == model.explain(corpus.texts[0]).to_dict()


def test_long_documents_and_extreme_counts_are_additive(model, corpus):
    text = " ".join(corpus.texts * 6)
    explanation = model.explain(text)
    assert sum(len(word.spans) for word in explanation.words) == 54_000
    assert_additive(explanation)
    assert len(explanation._repr_html_()) < 1_000_000
    for settings in SETTINGS.values():
        count_model = fit_classifier(corpus.counts, corpus.labels, **settings)
        for scale in (2e8, 1e-30):
            for explanation in count_model.explain(corpus.counts[:5] * scale):
                assert_additive(explanation, 1e-6)


class ParsedHtml(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_user_text_is_escaped_in_html_and_terminal_output(corpus):
    markup = '"><script>\x1b[2J</script>'
    labels = [markup + str(label) for label in corpus.labels]
    texts = fit_classifier(corpus.texts, labels)
    tokens = fit_classifier([text.replace("t0w0", markup).split() for text in corpus.texts], labels)
    document = f"t0w0 <img src=x> {markup} &amp; t0w1"
    for explanation in (texts.explain(document), *tokens.explain([[markup, markup + "?"]])):
        assert ParsedHtml(explanation._repr_html_()).tags.isdisjoint({"script", "img"})
        assert "<script>" in str(explanation)
        assert "\x1b" not in str(explanation) + repr(explanation)
    assert document in ParsedHtml(texts.explain(document)._repr_html_()).text


def test_invalid_arguments_raise_with_their_cause(model, corpus):
    regressor = BPsLDARegressor(3, random_state=0).fit(corpus.counts, corpus.labels)
    for explain, message in [
        (lambda: model.explain("t0w0", "dog"), "'ant', 'bee', 'cow'.*not 'dog'"),
        (lambda: model.explain("t0w0", 0), "one of the model's classes"),
        (lambda: model.explain("t0w0", NAMES), "one of the model's classes"),
        (lambda: model.explain("t0w0", against="ant"), "output must name another class"),
        (lambda: model.explain("t0w0", "ant", against="ant"), "output must name another class"),
        (lambda: model.explain(b"t0w0"), "single bytes"),
        (lambda: model.explain(np.ones((1, 2))), "2 features"),
        (lambda: regressor.explain(corpus.counts, 1), "from 0 to 0"),
        (lambda: regressor.explain(corpus.counts, against=0), "exactly one class"),
        (lambda: regressor.explain("t0w0"), "cannot read texts"),
        (lambda: regressor.explain(-corpus.counts), "[Nn]egative"),
    ]:
        with pytest.raises(ValueError, match=message):
            explain()
    with pytest.raises(NotFittedError):
        BPsLDAClassifier().explain("t0w0")


def test_top_contributions_list_bigrams_and_mark_below_average_topics(bigram_model):
    explanation = bigram_model.explain("the a is not good")
    words_for, _, topics_for, topics_against = to_attribution(explanation).find_top_contributions(
        5, 5
    )
    assert words_for[0] == ("not good", explanation.pairs[0].contribution)
    names = {topic.contribution: topic for topic in explanation.topics}
    for name, contribution in topics_for + topics_against:
        topic = names[contribution]
        assert name == "little of: " * (topic.share < topic.average_share) + topic.name


def test_a_printed_word_shows_the_bigrams_credited_to_it(bigram_model):
    explanation = bigram_model.explain("not good")
    owner = max(explanation.words, key=lambda word: abs(word.contribution))
    (line,) = (line for line in str(explanation).splitlines() if '+ "not good"' in line)
    assert line.startswith(f"{owner.word} + ")
    assert f"{owner.contribution:+.3f}" in line
    assert "added to one of its words" in str(explanation)
    assert "pair" not in str(bigram_model.explain("good"))


def test_topic_names_are_lazy_and_unaffected_by_later_changes(corpus):
    model = fit_classifier(corpus.texts, corpus.labels)
    explanation = model.explain(corpus.texts[0])
    assert explanation.words
    assert "_default_topic_names" not in vars(to_topic_model(model))
    assert "words" not in vars(to_topic_model(model).vocabulary)
    copy = pickle.loads(pickle.dumps(model))
    names = copy.topic_names_
    assert "_default_topic_names" in vars(to_topic_model(copy))
    model.name_topics({0: "Later"}).partial_fit(corpus.texts, corpus.labels[::-1])
    assert [topic.name for topic in sorted(explanation.topics)] == names


def test_only_a_prefix_of_a_long_text_is_scanned_for_unknown_words(model):
    output = str(model.explain("t0w0 zebra " * 100_000 + "yak"))
    assert output.endswith("Unknown words in the first 1,000,000 characters: zebra")


def test_the_public_attributes_are_the_documented_ones(model):
    names = {name for name in dir(model.explain("t0w0")) if not name.startswith("_")}
    assert names == {
        *("output", "against", "probability", "score", "baseline", "word_baseline"),
        *("text", "topics", "words", "pairs", "unknown", "to_dict"),
    }
