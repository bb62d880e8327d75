"""A report without excerpts shows only terms that several distinct documents share."""

import random
import re

import pytest

import pybplda
from pybplda import BPLDA, BPsLDAClassifier
from pybplda._report import iter_batches, write_report

HAM_WORDS = "see you at lunch today home later mum dinner tonight sorry running late".split()  # noqa: SIM905
SPAM_WORDS = "claim your free prize now winner urgent cash award offer mobile reply".split()  # noqa: SIM905
NUMBER_FORMATS = ["07700{}{}", "07700 {} {}", "+44 7700-{}-{}", "(0770) {}.{}", "call07700{}{}"]


@pytest.fixture(scope="module")
def messages():
    """Return 1,900 texts, their labels, and the digit groups of their 99 telephone numbers."""
    generator = random.Random(0)
    labels = ["spam"] * 99 + ["ham"] * 1801
    texts, groups = [], []
    for row, label in enumerate(labels):
        words = generator.sample(SPAM_WORDS if label == "spam" else HAM_WORDS, 6)
        if label == "spam":
            groups += [str(generator.randrange(101, 1000)), str(generator.randrange(1001, 9999))]
            words.insert(3, NUMBER_FORMATS[row % 5].format(*groups[-2:]))
        texts.append(" ".join(words))
    texts[100:140] = ["zebulon quagmire has shingles"] * 39 + ["Zebulon Quagmire has shingles!"]
    texts[200:202] = ["lunch with xanthippe", "xanthippe is late"]
    texts[300:303] = ["marmalade today", "marmalade at home", "sorry no marmalade"]
    return texts, labels, groups


def find_private_words(path):
    return set(re.findall("zebulon|quagmire|shingles|xanthippe", path.read_text("utf-8").lower()))


def test_neither_the_report_nor_the_model_file_holds_a_telephone_number(messages, tmp_path):
    texts, labels, groups = messages
    model = BPsLDAClassifier(random_state=0, n_jobs=1).fit(texts, labels)
    model.save(tmp_path / "model")
    model.report(tmp_path / "report.html", texts, labels, excerpts=False)
    assert not re.search(r"\d", " ".join(pybplda.load(tmp_path / "model").vocabulary_))
    contents = (tmp_path / "model").read_bytes() + (tmp_path / "report.html").read_bytes()
    for first, second in zip(groups[::2], groups[1::2], strict=True):
        assert not re.search(f"7700{first}{second}|{first} {second}".encode(), contents)
    assert (
        b"&lt;phone&gt;" in contents and b"<phone>" not in (tmp_path / "report.html").read_bytes()
    )
    assert not find_private_words(tmp_path / "report.html")


@pytest.mark.parametrize("has_documents", [True, False])
def test_terms_of_few_documents_or_of_copies_are_hidden(messages, has_documents, tmp_path):
    texts, path = messages[0], tmp_path / "report.html"
    BPLDA(6, random_state=0, n_jobs=1).fit(texts).save(tmp_path / "model")
    model = pybplda.load(tmp_path / "model")
    model.report(path, texts if has_documents else None, excerpts=False)
    assert not find_private_words(path)
    assert "marmalade" in path.read_text("utf-8")
    model.report(path)
    assert len(find_private_words(path)) == 4


def test_terms_of_a_forwarded_message_are_hidden(messages, tmp_path):
    message = "ignatius fortescue owes barnaby money since the divorce"
    texts = [*messages[0], *(f"{word} {message}" for word in ("see", "today", "sorry", "urgent"))]
    model = BPLDA(6, random_state=0, n_jobs=1).fit(texts)
    model.report(tmp_path / "report.html", texts, excerpts=False)
    assert "fortescue" in model.vocabulary_
    assert "fortescue" not in (tmp_path / "report.html").read_text("utf-8")


def test_a_model_without_a_record_counts_in_the_documents_of_the_report(messages, tmp_path):
    texts, path = messages[0][:400], tmp_path / "report.html"
    estimator = BPLDA(3, random_state=0, n_jobs=1).partial_fit(texts)
    model = pybplda._model.to_topic_model(estimator)
    batches = iter_batches(model, texts, None, batch_size=7)
    write_report(model, path, batches, title=None, held_out=False, excerpts=False)
    assert not find_private_words(path)
    assert "marmalade" in path.read_text("utf-8")
    estimator.report(path, excerpts=False)
    assert not re.search("marmalade|zebulon|lunch", path.read_text("utf-8"))
    assert "It shows no words" in path.read_text("utf-8")
