"""The tokenizer against Python's Unicode database."""

import re
import sys
import unicodedata
from itertools import groupby

import pytest
from support.texts import ALPHABETS, MIXED_ALPHABET, make_random_texts, tokenize_text

from pybplda import BPsLDAClassifier, TextVectorizer


def fold_case(text):
    """Return Unicode's compatibility caseless form (definition D146), composed."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFD", text).casefold())
    return unicodedata.normalize("NFKC", folded.casefold())


def tokenize_in_python(text):
    """Return the runs of letters, digits and marks, without marks that lack a base character."""
    runs = groupby(fold_case(text), lambda c: unicodedata.category(c)[0] in "LNM")
    words = ["".join(run) for in_word, run in runs if in_word]
    marks = "".join(c for word in words for c in word if unicodedata.category(c)[0] == "M")
    return [stripped for word in words if (stripped := word.lstrip(marks))]


@pytest.mark.parametrize("script", ALPHABETS)
def test_case_folding_and_normalization_match_python(script):
    for text in make_random_texts(ALPHABETS[script] + "   .", 1500, 40):
        assert tokenize_text(text) == tokenize_in_python(text), ascii(text)


def test_every_character_agrees_with_its_other_cases_and_forms():
    # Not the Turkish dotted I, the trade mark sign, or the Greek mark that folds to a letter.
    special = {"\u0130", "\u2122", "\u0345"}
    for character in map(chr, range(min(sys.maxunicode, 0x30000))):
        if character not in special and fold_case(character) != character:
            assert tokenize_text(f"x{character}x") == tokenize_text(fold_case(f"x{character}x")), (
                ascii(character)
            )


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_every_normal_form_gives_the_same_tokens(form):
    for text in make_random_texts(MIXED_ALPHABET, 1500, 30):
        assert tokenize_text(unicodedata.normalize(form, text)) == tokenize_text(text), ascii(text)


def test_the_ascii_path_agrees_with_the_tables():
    texts = make_random_texts([*map(chr, range(128)), *"ab " * 60], 1000, 150)
    vectorizer = TextVectorizer(bigrams=True, mask_identifiers=False)
    ascii_counts = vectorizer.fit_transform(texts)
    assert any(" " in word for word in vectorizer.vocabulary_)
    for invisible in ("\xad", "\u2060", "\U000e0001"):  # one for each width of Python's strings
        assert (
            vectorizer.transform([invisible.join(text) for text in texts]) != ascii_counts
        ).nnz == 0
    for text in texts:
        assert tokenize_text(text) == re.findall(
            "(?:[a-z0-9]|(?<=[a-z])'(?=[a-z]{1,2}(?![a-z0-9])))+", text.lower()
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't e-mail snake_case 3.5", "don't e mail snake case 3 5"),
        ("We\u2019ll see l'homme 'as' o'clock", "we'll see l homme as o clock"),
        ("Cafe\u0301 CAFÉ Straße İstanbul Acme™", "café café strasse istanbul acme"),
        ("\ufeffhy\xadphen zero\u200bwidth no\xa0break", "hyphen zero width no break"),
        ("हिन्दी भाषा। किताबें", "हिन्दी भाषा किताबें"),
        ("తెలుగు పుస్తకం", "తెలుగు పుస్తకం"),
        ("ที่นี่ดี", "ที่นี่ ที่นี่ดี นี่ดี"),
        ("我喜欢。好", "我 我喜 喜 喜欢 欢 好"),
        ("ｶﾞｽの火iPhone", "ガ ガス ス スの の の火 火 iphone"),
        ("영화가 좋다", "영화가 영화 화가 좋다"),
        ("good👍🏽👍❤️", "good 👍 👍 ❤"),
        ("a\ud800b\udfff\ufffdc\0d\1e", "a b c d e"),
        ("\u0301 ... \u200d", ""),
    ],
    ids=None,
)
def test_token_boundaries(text, expected):
    assert tokenize_text(text) == expected.split()


@pytest.mark.parametrize(
    ("positive", "negative", "prefix", "suffix"),
    [
        ("很好看", "太无聊", "这部电影", "我觉得"),
        ("面白い", "つまらない", "この映画は", "と思う"),
        ("สนุกมาก", "น่าเบื่อ", "หนังเรื่องนี้", "จริงๆ"),
        ("재미있", "지루하", "영화가 ", "네요"),
    ],
    ids=["chinese", "japanese", "thai", "korean"],
)
def test_words_without_spaces_are_recognized_in_new_sentences(positive, negative, prefix, suffix):
    model = BPsLDAClassifier(random_state=0, n_jobs=1).fit(
        [prefix + positive, prefix + negative] * 5, [1, 0] * 5
    )
    assert model.predict([positive + suffix, negative + suffix]).tolist() == [1, 0]
