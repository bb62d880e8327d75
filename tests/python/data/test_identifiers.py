"""Identifiers become type tokens, and ordinary numbers stay words."""

import pickle
import random
import time
from pathlib import Path

import numpy as np
import pytest

import pybplda
from pybplda import BPLDA, BPsLDAClassifier, TextVectorizer, _core
from pybplda._data.vocabulary import load_default_tables
from pybplda._serialization.container import read_container, write_container
from pybplda.embeddings import SkipGram
from pybplda.io import Stream

MODEL_DIRECTORY = Path(__file__).parents[1] / "models"
ZERO_CODE_POINTS = (0x660, 0x6F0, 0x966, 0xE50, 0xFF10, 0x1D7CE)


def translate_digits(text, zero):
    return text.translate({ord("0") + i: zero + i for i in range(10)})


IDENTIFIERS = {
    "<phone>": [
        *["5550104477", "555-010-4477", "555.010.4477", "555 010 4477", "(555) 010-4477"],
        *["(555)010-4477", "555-0144", "555 1234", "+1 (555) 010-4477", "+15550104477"],
        *["+44 (0)20 7946 0958", "020 7946 0958", "07700 900123", "0044 20 7946 0958"],
        *["06 12 34 56 78", "06.12.34.56.78", "+33 6 12 34 56 78", "030/1234567", "612 345 678"],
        *["0171 / 123 45 67", "+7 (495) 123-45-67", "8 800 555-35-35", "(11) 91234-5678"],
        *["+91 98765 43210", "98765-43210", "555 - 010 - 4477", "555-010-4477 x12", "32 12 34 56"],
        *["555-010-4477x123", "555-010-4477, ext. 12", "1-800-FLOWERS", "1-800-555-0199"],
        *["555\u2013010\u20134477", "555\xa0010\xa04477", "555\u200b010\u200b4477", "+(33) 123456"],
        *["555&nbsp;010&#45;4477", "555 010\n4477", "5 5 5 0 1 0 4 4 7 7", "800 555 1000"],
        *[translate_digits("0912 345 6789", z) for z in ZERO_CODE_POINTS],
    ],
    "<card>": [
        *["4111111111111111", "4111 1111 1111 1111", "5500-0000-0000-0004", "3782 822463 10005"],
        *["4000 0000 0000 0002", "6011.1111.1111.1117"],
    ],
    "<account>": [
        *["GB29 NWBK 6016 1331 9268 19", "DE89370400440532013000", "nl91 abna 0417 1643 00"],
        *["FR14 2004 1010 0505 0001 3M02 606", "MT84 MALT 0110 0001 2345 MTLC AST0 01S"],
    ],
    "<id>": [
        *["48291375", "482913", "00123", "ORD-2024-00123", "INV-48213", "AB1234567", "A12345"],
        *["X7K9QP", "1Z999AA10123456784", "1Z 999 AA1 01 2345 6784", "ead601d83e", "04-34-56"],
        *["123e4567-e89b-12d3-a456-426614174000", "112-1234567-1234567", "XK7-9QP-2LM"],
        *["RR123456785GB", "NffrFeUfNV2Hib", "cea513fe", "SQW47RDO", "ULQP-2JJL-O2T6"],
    ],
    "<email>": [
        *["jane@mail.example", "Jane.O'Neil+news@a.b-c.co.uk", "5550104477@sms.example"],
        *["mailto:jane@mail.example?subject=hi", "jane&#64;mail.example", "иван@почта.рф"],
        *["jane\uff20mail.example", "jane(at)mail.example", "jane[at]mail[dot]co.uk"],
        "张三@例子.公司",
    ],
    "<url>": [
        *["https://t.example/ead601d83e", "HTTP://A.EXAMPLE", "ftp://jane:secret@host/file.txt"],
        *["www.shop.example", "shop.example/jane-doe", "bit.ly/abc", "shop.example?user=jane"],
        *["https://a.example/x?q=1&amp;name=jane#top", "localhost:8080/jane", "10.0.0.1/admin"],
        *["https://zh.example/wiki/北京", "пример.рф/иван", "a.example:81/~jane", "http://t.co/a_(b"],
    ],
}  # fmt: skip
ORDINARY_TEXTS = [
    *["in 1999", "1990-1995", "2019/2020", "2018 2019 2020", "the 1990s-2000s", "in 2019 300 came"],
    *["2024-01-15", "15.01.2024", "1/15/2024", "2024-01-15 10:30:45", "2024-01-15T10:30:00Z"],
    *["1/5/2020-1/9/2020", "15-JAN-2024", "5 Apr 1993 12:30:11", "10:30-11:45", "9am-5pm", "1h30m"],
    *["$1,299.99", "19.99 24.99", "19.99-24.99", "$1234567", "1 250 000", "12.345.678 €", "15000"],
    *["1500000", "1,234,567", "149999 USD", "3.14159265", "4.5/5", "10/10 10/10", "500-1000"],
    *["1920x1080", "10x20x30cm", "36 38 40 42", "128gb 256gb", "10000mAh", "250 500 1000"],
    *["B12", "mp3", "mp3 128 320", "RTX4090", "i7-12700K", "WH-1000XM4", "COVID-19", "H1N1"],
    *["iPhone 15 128GB", "windows2000", "#oscars2015", "v1.2.3", "Boeing 737-800", "2024年1月15日"],
    *["booking.com", "node.js/react", "and/or", "U.S./Canada", "@united", "2@4.99", "me@work"],
    *["awww.so.cute", "the end.Next", "a<b", "order 2 now", "1 2 3 4 5 6 7", "149800円"],
    *["34-26-37", "pages 1031-1038", "100%", "1080p60", "x86_64", "GTX1080TI"],
    *["CYP2D6", "SLC6A4", "log4j2"],
]  # fmt: skip


def tokenize_text(text, mask_identifiers=True):
    return _core.tokenize_text(text, load_default_tables(mask_identifiers).native)


def make_messages(n=300):
    """Return texts and labels. Every digit and every "jane" is part of an identifier."""
    generator = random.Random(0)
    items = ["+44 20 7946 0958", "jane@mail.example", "https://t.example/jane", "ORD-2024-00123"]
    topics = {"ham": "see you at lunch today mum", "spam": "claim your free prize now winner"}
    labels = ["ham", "spam"] * (n // 2)
    texts = [" ".join(generator.choices(topics[label].split(), k=5)) for label in labels]
    texts[1::2] = [f"{text} call {generator.choice(items)}" for text in texts[1::2]]
    return texts, labels


def assert_is_masked(terms):
    assert {"<phone>", "<email>", "<url>", "<id>"} <= set(terms)
    assert not [x for x in terms if "jane" in x or "example" in x or any(map(str.isdigit, x))]


@pytest.mark.parametrize("token", IDENTIFIERS)
@pytest.mark.parametrize("template", ["{}", "see {} in time", "é, {}. Yes", "😀 see:<br>{}\tyes"])
def test_an_identifier_becomes_its_type_token(token, template):
    before, after = map(tokenize_text, template.split("{}"))
    actual = {item: tokenize_text(template.format(item)) for item in IDENTIFIERS[token]}
    assert {k: v for k, v in actual.items() if v != [*before, token, *after]} == {}


@pytest.mark.parametrize(
    "pattern",
    [
        *["2## ### ####", "(2##) ###-####", "07### ######", "0# ## ## ## ##", "0#.##.##.##.##"],
        *["+## # ## ## ## ##", "+## ## ####-####", "+# (###) ###-##-##", "0## / ### ## ##"],
        *["4### #### #### ####", "DE## #### #### #### #### ##", "ORD-####-#####", "9#########"],
    ],
)
def test_no_digit_of_a_random_number_is_kept(pattern):
    generator = random.Random(0)
    for _ in range(1000):
        item = "".join(generator.choice("0123456789") if c == "#" else c for c in pattern)
        assert len(tokenize_text(f"use {item} today")) == 3, item


def test_ordinary_numbers_stay_words():
    texts = [form.format(text) for text in ORDINARY_TEXTS for form in ("{}", "it is {} here")]
    assert [text for text in texts if tokenize_text(text) != tokenize_text(text, False)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call5550104477now", "call <phone> now"),
        ("Tel:555-010-4477,thanks", "tel <phone> thanks"),
        ("звоните89123456789", "звоните <phone>"),
        ("打13812345678吧", "打 <phone> 吧"),
        ("看https://t.example/x1好", "看 <url> 好"),
        ("seehttps://t.example/x1", "see <url>"),
        ("wait...jane@mail.example", "wait <email>"),
        ("order 48213 and #48213", "order <id> and <id>"),
        ("sort code 12-34-56", "sort code <id>"),
        ("booking ABC123", "booking <id>"),
        ("card **** **** **** 1234 lost", "card <card> lost"),
        ("B12 555 010 4477 10am", "b12 <phone> 10am"),
        ("2024-01-15 555 010 4477", "2024 01 15 <phone>"),
        ("555 010 4477@sms.example", "<email>"),
        ("5550104477/5550104478, 555-0144", "<id> <phone>"),
        ("<PHONE> phone <phones>", "<phone> phone phones"),
    ],
)
def test_the_surrounding_words_are_kept(text, expected):
    assert tokenize_text(text) == expected.split()


@pytest.mark.parametrize(
    "pattern",
    [
        "1 ",
        "1-",
        "a1-",
        "a.",
        "a@",
        "a.b?",
        "1\xa0",
        "ab12 ",
        "0",
        "wwww.",
        "12345\xa0a\xa0",
        "www.1-",
        "1.1/",
    ],
)
def test_time_is_linear_on_repetitive_text(pattern):
    start = time.process_time()
    tokenize_text(pattern * 100_000)
    assert time.process_time() - start < 2  # quadratic time would be minutes


@pytest.mark.parametrize("method", ["fit", "partial_fit", "stream"])
@pytest.mark.parametrize("mask_identifiers", [True, False])
def test_every_training_path_follows_mask_identifiers(method, mask_identifiers, tmp_path):
    texts, labels = make_messages()
    vectorizer = TextVectorizer(mask_identifiers=mask_identifiers)
    model = BPsLDAClassifier(2, vectorizer=vectorizer, random_state=0, n_jobs=1)
    if method == "stream":
        rows = map(",".join, zip(["text", *texts], ["label", *labels], strict=True))
        (tmp_path / "rows.csv").write_text("\n".join(rows))
        model.fit(Stream(tmp_path / "rows.csv", text="text", target="label"))
    elif method == "partial_fit":
        model.partial_fit(texts, labels, classes=["ham", "spam"])
    else:
        model.fit(texts, labels)
    model.save(tmp_path / "model")
    loaded = pybplda.load(tmp_path / "model")
    assert loaded.count_known_words(["555 010 4477"]).tolist() == [int(mask_identifiers)]
    if mask_identifiers:
        assert_is_masked(loaded.vocabulary_)
        assert "call <phone>" in loaded.vocabulary_
    else:
        assert {"7946", "jane"} <= loaded.vocabulary_.keys()


def test_dropped_words_hold_no_identifier(tmp_path):
    vectorizer = TextVectorizer(max_df=0.05)
    texts = [f"{text} x{i % 50}" for i, text in enumerate(make_messages()[0])]
    model = BPLDA(2, vectorizer=vectorizer, random_state=0, n_jobs=1)
    model.partial_fit(texts).partial_fit(texts).save(tmp_path / "model")
    state = str(read_container(tmp_path / "model")[0]["attributes"]["seen_"])
    assert "<email>" in state and "jane" not in state
    assert "<email>" not in model.vocabulary_


def test_the_vectorizer_and_word_vectors_mask_identifiers():
    texts, _ = make_messages()
    assert_is_masked(TextVectorizer().fit(texts).vocabulary_)
    assert_is_masked(SkipGram(4, random_state=0, n_jobs=1).fit(texts).vocabulary_)
    assert "jane" in SkipGram(4, mask_identifiers=False, n_jobs=1).fit(texts).vocabulary_


def test_token_lists_are_counted_as_they_are():
    assert set(TextVectorizer().fit([["4829137", "a@b.example"]]).vocabulary_) == {
        "4829137",
        "a@b.example",
    }


def test_type_tokens_are_stop_words_and_seed_words():
    vectorizer = TextVectorizer(stop_words=["<phone>", "url"]).fit(
        ["phone 555-0144 url www.a.example"]
    )
    assert set(vectorizer.vocabulary_) == {"phone", "<url>"}
    model = BPLDA(2, seed_words=[["<URL>"]], random_state=0, n_jobs=1).fit(make_messages()[0])
    assert model.components_[:, model.vocabulary_["<url>"]].argmax() == 0


def test_an_explanation_covers_the_whole_identifier():
    model = BPsLDAClassifier(2, random_state=0, n_jobs=1).fit(*make_messages())
    text = "é (+1 555 010 4477), https://a.example/x?y=1."
    (explanation,) = model.explain([text])
    covered = {word.word: [text[a:b] for a, b in word.spans] for word in explanation.words}
    assert covered == {"<phone>": ["+1 555 010 4477"], "<url>": ["https://a.example/x?y=1"]}


def test_a_version_1_model_keeps_its_token_rules(tmp_path):
    model = pybplda.load(MODEL_DIRECTORY / "version-1-classifier.bplda")
    model.save(tmp_path / "model")
    assert read_container(tmp_path / "model")[0]["format_version"] == 2
    for copy in (pybplda.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)), model):
        np.testing.assert_array_equal(
            copy.transform(["wind@a.example"]), model.transform(["wind, a, example"])
        )
    model.partial_fit(["call 5550104477"] * 2, ["sky", "sport"])
    assert "5550104477" in model.vocabulary_


def test_an_unknown_token_rule_asks_for_an_upgrade(tmp_path):
    BPLDA(2, random_state=0, n_jobs=1).fit(make_messages()[0]).save(tmp_path / "model")
    description, arrays = read_container(tmp_path / "model")
    arrays["characters.rules"] = np.frombuffer(b"mask_identifiers later", np.uint8)
    write_container(tmp_path / "model", description, arrays)
    with pytest.raises(pybplda.ModelFileError, match=r"rule 'later'.* Upgrade pybplda"):
        pybplda.load(tmp_path / "model")
