"""HTML character references and line-break tags do not become words."""

import html

import numpy as np
import pytest
from support.texts import tokenize_text

from pybplda import BPsLDAClassifier, TextVectorizer

REFERENCE_NAMES = (
    "quot amp lt gt apos nbsp ndash mdash lsquo rsquo ldquo rdquo hellip #39 #32 #233 #xE9 #x4e2d"
)
FRAGMENTS = [
    *(f"&{name};" for name in REFERENCE_NAMES.split()),
    "don",
    "t",
    " ",
    "é",
    "中",
    "😀",
    "& ",
    "x" * 40,
]


def test_character_references_are_decoded():
    random = np.random.default_rng(0)
    for _ in range(2000):
        text = "".join(random.choice(FRAGMENTS, random.integers(1, 12)))
        assert tokenize_text(text) == tokenize_text(html.unescape(text)), text


@pytest.mark.parametrize("tag", ["<br>", "<br/>", "<br />", "<BR /><br />", "</p><P>"])
@pytest.mark.parametrize("word", ["good", "très", "𐌰𐌱"])
def test_a_line_break_ends_a_word_and_a_bigram(tag, word):
    words = TextVectorizer(bigrams=True).fit([f"so {word}{tag}bad"] * 3).vocabulary_
    assert set(words) == {"so", word, "bad", f"so {word}"}


@pytest.mark.parametrize(
    "text", ["R&D", "a<b", "&quot", "&#", "&#;", "&#x;", "&#12", "&#1114112;", "<br", "<é>", "&"]
)
def test_malformed_markup_is_tokenized_as_text(text):
    assert tokenize_text(text) == tokenize_text(text.replace("&", ",").replace("<", ","))


def test_spans_cover_the_references_within_a_word():
    model = BPsLDAClassifier(random_state=0).fit(["don't go", "café"] * 10, [0, 1] * 10)
    text = "&quot;don&#39;t<br />caf&#233;&quot;"
    spans = {word.word: text[slice(*word.spans[0])] for word in model.explain(text).words}
    assert spans == {"don't": "don&#39;t", "café": "caf&#233;"}
