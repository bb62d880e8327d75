"""Spans index the original string, before Unicode normalization and case folding."""

import numpy as np
import pytest

from pybplda import BPsLDAClassifier, TextVectorizer, _core
from pybplda._data.vocabulary import load_default_tables
from pybplda.explanation._explanation import to_attribution

FRAGMENTS = [
    *("a", "B", "it", "'s", "’t", " ", " ", ". ", "-", "\n", "\0", "1", "é", "e\u0301", "\u0323"),
    *("ß", "İ", "ﬁ", "½", "™", "\u00ad", "\u200d"),
    *("😀", "❤\ufe0f", "𝐀", "\ud800", "中", "文", "𠀀"),
    *("ｶﾞ", "か", "\u3099", "ไ", "ม่", "ดี", "ทำ", "한", "국", "\u1112\u1161\u11ab", "हिं", "दी", "ﷺ"),
]


def tokenize_text(text):
    return _core.tokenize_text(text, load_default_tables().native)


def make_random_texts(n, seed):
    generator = np.random.default_rng(seed)
    return [
        "".join(FRAGMENTS[i] for i in generator.integers(len(FRAGMENTS), size=14)) for _ in range(n)
    ]


@pytest.fixture(scope="module")
def model():
    vectorizer = TextVectorizer(min_df=2)
    estimator = BPsLDAClassifier(3, vectorizer=vectorizer, random_state=0, n_jobs=1)
    return estimator.fit(make_random_texts(600, 0), np.arange(600) % 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It WASN’T l'homme", {"it": "It", "wasn't": "WASN’T", "l": "l", "homme": "homme"}),
        ("Straße İzmir ﬁn", {"strasse": "Straße", "izmir": "İzmir", "fin": "ﬁn"}),
        ("cafe\u0301, ok", {"café": "cafe\u0301", "ok": "ok"}),
        ("q\u0307\u0323 e\u0302\u0323", {"q\u0323\u0307": "q\u0307\u0323", "ệ": "e\u0302\u0323"}),
        ("𝐁𝐢𝐠😀❤\ufe0fend", {"big": "𝐁𝐢𝐠", "😀": "😀", "❤": "❤\ufe0f", "end": "end"}),
        ("\ufeffco\u00adop™ x", {"coop": "co\u00adop", "x": "x"}),
        ("a好看", {"a": "a", "好": "好", "好看": "好看", "看": "看"}),
        ("ｶﾞｽ", {"ガ": "ｶﾞ", "ガス": "ｶﾞｽ", "ス": "ｽ"}),
        ("ไม่ดี", {"ไม่": "ไม่", "ไม่ดี": "ไม่ดี", "ม่ดี": "ม่ดี"}),
        ("\u1112\u1161\u11ab국", {"한국": "\u1112\u1161\u11ab국"}),
        ("हिंदी भाषा", {"हिंदी": "हिंदी", "भाषा": "भाषा"}),
    ],
)
def test_spans_cover_the_original_characters(model, text, expected):
    explanation = model.explain(text)
    actual = {
        w.word: text[start:end]
        for w in explanation.words + explanation.unknown
        for start, end in w.spans
    }
    assert actual == expected


def test_every_occurrence_has_a_span_that_tokenizes_to_its_term(model):
    n_bigrams = 0
    for explanation in model.explain(make_random_texts(400, 1)):
        words = explanation.words + explanation.unknown
        assert sorted(w.word for w in words for _ in w.spans) == sorted(
            tokenize_text(explanation.text)
        )
        for word in words + explanation.pairs:
            assert len(word.spans) == word.occurrences
            for start, end in word.spans:
                assert set(word.word.split(" ")) <= set(
                    tokenize_text(explanation.text[start:end])
                ), explanation.text
        segments, values = zip(*to_attribution(explanation).list_segments(), strict=True)
        assert "".join(segments) == explanation.text
        assert sum(values) == pytest.approx(explanation.score - explanation.word_baseline, abs=1e-9)
        n_bigrams += len(explanation.pairs)
    assert n_bigrams > 20
