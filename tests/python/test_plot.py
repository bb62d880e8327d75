"""The Matplotlib figures of `pybplda.plot`."""

import io
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from pybplda import BPLDA, BPsLDAClassifier, plot
from pybplda._model import to_topic_model


@pytest.fixture
def model(corpus):
    labels = np.array(["a", "b", "$c_{$"])[corpus.labels]
    return BPsLDAClassifier(4, random_state=0, n_jobs=1).fit(corpus.texts, labels)


@pytest.fixture
def pyplot():
    plt.switch_backend("agg")
    yield plt
    plt.close("all")


def get_tick_labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def test_plots_show_the_model_values_and_render_dollar_signs_literally(model, pyplot):
    model.name_topics({2: r"$\nonsense{$"})
    words = plot.topic_words(model, [2, 0], n=5)
    assert words.axes[0].get_title() == r"2: $\nonsense{$"
    assert get_tick_labels(words.axes[1]) == model.top_words(5)[0]
    widths = [bar.get_width() for bar in words.axes[1].patches]
    assert widths == pytest.approx(np.sort(model.components_[0])[::-1][:5])

    effects = plot.topic_effects(model, "$c_{$")
    top_topic = np.argmax([2, -1, -1] @ model.coef_)
    assert get_tick_labels(effects.axes[0])[0].startswith(f"{top_topic}:")

    curve = plot.training_curve(model, ax=pyplot.subplots()[1])
    assert curve.axes[0].lines[0].get_ydata().tolist() == model.loss_history_.tolist()
    for figure in (words, effects, curve):
        figure.savefig(io.BytesIO(), dpi=30)


def test_invalid_arguments_raise_before_a_figure_is_created(model, corpus, pyplot):
    with pytest.raises(ValueError, match="output must be one of"):
        plot.topic_effects(model)
    with pytest.raises(ValueError, match="predicts nothing"):
        plot.topic_effects(BPLDA(2, n_jobs=1).fit(corpus.counts))
    with pytest.raises(ValueError, match="not 9"):
        plot.topic_words(model, [9])
    for draw in (plot.topic_words, plot.topic_effects, plot.training_curve):
        with pytest.raises(NotFittedError):
            draw(BPsLDAClassifier())
    assert pyplot.get_fignums() == []


def test_the_import_error_names_the_extra(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r"\.\[plot\]"):
        plot.training_curve(model)


def test_a_plot_and_a_report_do_not_copy_the_topic_matrix(model, corpus, pyplot, tmp_path):
    figure = plot.topic_words(model, [1], n=3)
    model.report(tmp_path / "report.html", corpus.texts)
    cached_attributes = vars(to_topic_model(model).weights)
    assert "components" not in cached_attributes
    widths = [bar.get_width() for bar in figure.axes[0].patches]
    assert widths == pytest.approx(np.sort(model.components_[1])[:-4:-1])
    assert "components" in cached_attributes
