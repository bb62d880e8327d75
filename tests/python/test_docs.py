"""The manual's examples run, its links resolve, and its references are complete.

A page's ``python`` blocks and the ``pybplda`` lines of its ``sh`` blocks run in order, in one
namespace and one directory, both initialized by the fixture ``example_namespace``. Other blocks,
such as ``py``, are not executed.
"""

import argparse
import csv
import gzip
import inspect
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy.io import mmwrite
from sklearn.feature_extraction.text import CountVectorizer

import pybplda
from pybplda.cli import main
from pybplda.cli._parser import make_parser

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES = [*MANUAL, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PUBLIC_MODULES = ("dask", "embeddings", "explanation", "io", "metrics", "plot")

COMMON_WORDS = "the a is and not film story acting"
SENTIMENT_WORDS = {
    "negative": "awful dull tired boring weak late",
    "positive": "fine moving good warm funny beautifully",
}
TOPIC_WORDS = [
    "zombie gore blood night scream",
    "king queen man woman castle",
    "soundtrack song music dance band",
    "price cheap delivery disc box",
]


def read_page(page):
    return page.read_text(encoding="utf-8")


def read_prose(page):
    return CODE_BLOCK.sub("", read_page(page))


def iter_examples(page):
    """Yield each block's code, or each command's arguments, with the block's line offset."""
    text = read_page(page)
    for block in CODE_BLOCK.finditer(text):
        line_offset = text.count("\n", 0, block.start(2))
        if block[1] == "python":
            yield line_offset, block[2]
        elif block[1] == "sh":
            for line in block[2].replace("\\\n", " ").splitlines():
                # Never connect to an example's address. The Dask tests start their own cluster.
                if line.startswith("pybplda ") and "--scheduler" not in line:
                    yield line_offset, shlex.split(line, comments=True)[1:]


def make_reviews(review_count, seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(list(SENTIMENT_WORDS), review_count).tolist()
    texts = []
    for label in labels:
        words = f"{COMMON_WORDS} {SENTIMENT_WORDS[label]} {rng.choice(TOPIC_WORDS)}".split()
        texts.append(" ".join(rng.choice(words, 20)))
    return texts, labels


def write_reviews(path, texts, labels):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "review", "stars", "sentiment"])
        for row, (text, label) in enumerate(zip(texts, labels, strict=True)):
            writer.writerow([row, text, 1 + row % 2 + 3 * (label == "positive"), label])


@pytest.fixture
def example_namespace(tmp_path, monkeypatch):
    """Create the files, and return the variables, that a page may use without defining them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    texts, labels = make_reviews(500, seed=0)
    test_texts, test_labels = make_reviews(120, seed=1)
    write_reviews("reviews.csv", texts, labels)
    write_reviews("test.csv", test_texts, test_labels)
    write_reviews("new.csv", test_texts[:20], test_labels[:20])
    lines = [f"__label__{label} {text}\n" for text, label in zip(texts, labels, strict=True)]
    Path("train.txt").write_text("".join(lines[:400]))
    Path("test.txt").write_text("".join(lines[400:]))
    vectorizer = CountVectorizer()
    with open("corpus.mm", "wb") as file:
        mmwrite(file, vectorizer.fit_transform(texts))
    # gensim's dictionary format: the document count, then lines of id, word and frequency.
    entries = [f"{index}\t{word}\t1\n" for word, index in vectorizer.vocabulary_.items()]
    Path("dictionary.txt").write_text("".join([f"{len(texts)}\n", *entries]))
    Path("articles").mkdir()
    with gzip.open("articles/1.jsonl.gz", "wt") as file:
        file.writelines(json.dumps({"body": text}) + "\n" for text in texts)
    model = pybplda.BPsLDAClassifier(6, random_state=0).fit(texts, labels)
    model.save("reviews.bplda")
    return {
        "model": model,
        "texts": texts,
        "labels": labels,
        "test_texts": test_texts,
        "test_labels": test_labels,
        "other_texts": test_texts,
    }


@pytest.mark.parametrize("page", [p for p in MANUAL if any(iter_examples(p))], ids=lambda p: p.name)
def test_examples_run(page, example_namespace):
    for line_offset, example in iter_examples(page):
        if isinstance(example, str):
            exec(compile("\n" * line_offset + example, str(page), "exec"), example_namespace)
        else:
            assert main(example) == 0, f"{page.name}:{line_offset}: pybplda {shlex.join(example)}"


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)$", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def iter_links(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", read_prose(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve_to_files_and_headings(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in iter_links(page)
        if not target.exists() or (anchor and anchor not in list_anchors(target))
    ]
    assert not broken


def test_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in iter_links(PAGES[0])}


def test_changelog_has_a_section_for_this_version():
    release = pybplda.__version__.partition(".dev")[0]
    assert re.search(rf"^## {re.escape(release)}\b", read_page(ROOT / "CHANGELOG.md"), re.MULTILINE)


def format_signature(name, function):
    """Format a signature as the reference does: with defaults, and without annotations."""
    parameters = inspect.signature(function).parameters.values()
    public = [p.replace(annotation=p.empty) for p in parameters if not re.match("_|self$", p.name)]
    return name + str(inspect.Signature(public)).replace("'", '"')


def iter_class_entries(name, cls):
    """Yield the constructor or the fields, pybplda's own members, and documented attributes."""
    fields = getattr(cls, "_fields", None) or getattr(cls, "__dataclass_fields__", ())
    yield name if fields or issubclass(cls, Exception) else format_signature(name, cls)
    own_bases = [base for base in cls.__mro__ if base.__module__.startswith("pybplda")]
    for member in {*fields, *(member for base in own_bases for member in vars(base))}:
        if not re.fullmatch(r"_.*|set_\w+_request", member):
            value = getattr(cls, member, None)
            yield format_signature(member, value) if callable(value) else member
    for attributes in re.findall(r"^(\w+_(?:, \w+_)*) :", inspect.getdoc(cls), re.MULTILINE):
        yield from attributes.split(", ")


def iter_public_entries(module):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.isclass(value):
            yield from iter_class_entries(name, value)
        else:
            yield format_signature(name, value) if callable(value) else name


def read_sections(page):
    parts = re.split(r"^## (.+)$", read_prose(page), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize("name", ["", *PUBLIC_MODULES])
def test_api_reference_has_every_public_name_and_signature(name):
    module = getattr(pybplda, name) if name else pybplda
    section = read_sections(ROOT / "docs/api.md")[module.__name__]
    listed = {" ".join(code.split()) for code in re.findall(r"`([^`]+)`", section)}
    assert sorted(set(iter_public_entries(module)) - listed) == []


def get_command_parsers():
    actions = make_parser()._actions
    return next(a for a in actions if isinstance(a, argparse._SubParsersAction)).choices


def find_options(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def list_parser_options(parser):
    return {option for action in parser._actions for option in action.option_strings}


@pytest.mark.parametrize("command", get_command_parsers())
def test_command_reference_has_every_option(command):
    page = read_sections(ROOT / "docs/command-line.md")
    listed = find_options(page[command] + page["Shared options"] + page["Reading files"])
    assert sorted(list_parser_options(get_command_parsers()[command]) - listed) == []


def test_command_reference_has_no_other_options():
    defined = list_parser_options(make_parser()).union(
        *map(list_parser_options, get_command_parsers().values())
    )
    listed = find_options(read_prose(ROOT / "docs/command-line.md").replace("python -m", ""))
    assert sorted(listed - defined) == []
