"""The report in Chromium, opened as a file. `pytest -m browser` selects these tests."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from playwright import sync_api as playwright

from pybplda import BPLDA, BPsLDAClassifier, BPsLDARegressor

pytestmark = pytest.mark.browser

OPTIONS = {"random_state": 0, "n_jobs": 1}
MARKUP = """</script><img src=x onerror="window.ran=1"><!--{{7*7}}'&amp;"""


@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium")
    assert executable, "The browser tests require chromium on PATH."
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=executable, args=["--disable-background-networking"]
        )


@pytest.fixture
def open_report(browser, tmp_path):
    """Open a model's report. It must make no other request, and log nothing."""

    @contextmanager
    def open_page(model, *arguments, width=1280, scripts=True, **options):
        path, events = tmp_path / "r.html", []
        model.report(path, *arguments, **options)
        size = {"width": width, "height": 800}
        with browser.new_context(
            viewport=size, offline=True, java_script_enabled=scripts
        ) as context:
            page = context.new_page()
            page.on("request", lambda request: events.append(request.url))
            page.on("console", lambda message: events.append(message.text))
            page.on("pageerror", lambda error: events.append(str(error)))
            page.goto(path.as_uri())
            yield page
        assert events == [path.as_uri()]

    return open_page


@pytest.fixture(scope="module")
def models(corpus):
    names = np.array(["alpha", "beta", "gamma " * 20])
    values = corpus.proportions[:, :2] * [1, 1e7]
    cases = {
        "two classes": (BPsLDAClassifier, corpus.labels == 0),
        "classes": (BPsLDAClassifier, names[corpus.labels]),
        "label sets": (BPsLDAClassifier, (corpus.proportions > 0.1).astype(int)),
        "value": (BPsLDARegressor, values[:, 0]),
        "values": (BPsLDARegressor, values),
        "topics": (BPLDA, None),
    }
    return {
        name: (
            estimator_class(6, **OPTIONS).fit(corpus.texts, y),
            corpus.texts,
            y if y is None else y[::-1],
        )
        for name, (estimator_class, y) in cases.items()
    }


def get_listed_topics(page):
    return page.eval_on_selector_all("#list > *", "rows => rows.map(row => +row.dataset.topic)")


def get_selected_topic(page):
    return int(page.inner_text("#topic-index").split()[1])


@pytest.mark.parametrize(
    "name", ["two classes", "classes", "label sets", "value", "values", "topics"]
)
def test_every_task_fits_a_narrow_viewport_and_shows_every_topic(open_report, models, name):
    with open_report(*models[name], width=375) as page:
        page.focus("#list")
        for topic in get_listed_topics(page):
            assert page.inner_text("#topic-name") == models[name][0].topic_names_[topic]
            assert not {"NaN", "undefined", "null"} & set(page.inner_text("#topics").split())
            page.keyboard.press("ArrowDown")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert page.locator("#map circle").count() == 6


def test_the_overview_fits_the_viewport_without_javascript(open_report, models):
    with open_report(*models["two classes"], scripts=False) as page:
        for selector in ("#quality", "#top-topics", "#privacy"):
            box = page.locator(selector).bounding_box()
            assert box["y"] + box["height"] <= 800
        assert "Baseline" in page.inner_text("#quality")
        assert "Towards True" in page.inner_text("#top-topics")


def test_every_control_is_keyboard_accessible(open_report, models):
    model = models["two classes"][0]
    with open_report(*models["two classes"]) as page:
        page.locator("#top-topics a").last.focus()
        topic = int(page.locator("#top-topics a").last.get_attribute("data-topic"))
        page.keyboard.press("Enter")
        assert (
            get_selected_topic(page) == topic
            and page.evaluate("document.activeElement.id") == "list"
        )
        page.keyboard.press("Home")
        assert get_selected_topic(page) == np.argmax(model.coef_[1] - model.coef_[0])

        page.keyboard.press("Tab")
        for key, relevance in (("Home", 1), ("End", 0)):
            page.keyboard.press(key)
            words = page.locator("#topic-words .name").all_inner_texts()
            assert words == model.top_words(15, relevance=relevance)[get_selected_topic(page)]

        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("ArrowDown")
        assert get_listed_topics(page) == np.argsort(-model.topic_shares_).tolist()
        page.keyboard.press("ArrowDown")
        cells = page.locator("#list .coherence").all_inner_texts()
        coherence = [float(cell.replace("−", "-")) for cell in cells]
        assert coherence == sorted(coherence, reverse=True)

        page.keyboard.press("Shift+Tab")
        page.keyboard.type("T2W0")
        joint_probabilities = model.components_[:, model.vocabulary_["t2w0"]] * model.topic_shares_
        assert (
            get_selected_topic(page) == joint_probabilities.argmax()
            and 0 < len(get_listed_topics(page)) < 6
        )
        page.keyboard.type("zz")
        assert get_listed_topics(page) == [] and "No match" in page.inner_text("#search-status")


@pytest.mark.parametrize("name", ["two classes", "classes", "value"])
def test_the_overview_and_the_list_show_the_same_effects(open_report, models, name):
    with open_report(*models[name]) as page:
        if name == "classes":
            page.select_option("#output", label="alpha")
        link = page.locator("#top-topics a").first
        row = f"#option-{link.get_attribute('data-topic')}"
        assert link.locator(".value").inner_text().split()[0] == page.inner_text(f"{row} .effect")
        page.click("#map g[data-topic='4']")
        assert get_selected_topic(page) == 4


def test_markup_in_documents_labels_words_names_and_title_is_escaped(open_report, corpus):
    replacements = {"t0w0": MARKUP[:38]}
    tokens = [[replacements.get(word, word) for word in text.split()] for text in corpus.texts]
    labels = np.array([MARKUP, "<b>", "\ud800\x00"], object)[corpus.labels]
    model = BPsLDAClassifier(4, **OPTIONS).fit(tokens, labels).name_topics([MARKUP] * 4)
    with open_report(model, tokens, labels[::-1], title=MARKUP) as page:
        assert page.title() == page.inner_text("h1") == page.inner_text("#topic-name") == MARKUP
        page.fill("#search", "</script>")
        for selector in ("#topic-words", "#topic-documents", "#mistakes", ".matrix", "#top-topics"):
            assert MARKUP[:38] in page.inner_text(selector)
        assert page.locator("img").count() == 0 and page.locator("script").count() == 2
        assert page.evaluate("window.ran") is None

    model = BPsLDAClassifier(4, **OPTIONS).fit(corpus.texts, corpus.labels)
    texts = [f"{MARKUP} \udc80 {text}" for text in corpus.texts]
    with open_report(model, texts, corpus.labels[::-1]) as page:
        assert MARKUP in page.locator(".error-example blockquote").first.inner_text()
        assert MARKUP in page.inner_text("#topic-documents")
        assert page.locator("img").count() == 0


def test_the_content_security_policy_blocks_an_added_script(browser, models, tmp_path):
    models["topics"][0].report(path := tmp_path / "r.html")
    modified_source = path.read_text("utf-8").replace("<main", "<script>window.ran=1</script><main")
    path.write_text(modified_source, "utf-8")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        assert page.evaluate("window.ran") is None and len(get_listed_topics(page)) == 6
