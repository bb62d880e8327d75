"""The scatter plot of word vectors."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from pybplda.embeddings import GloVe


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_plot_labels_each_word_as_plain_text(dimensions):
    figure = Figure()
    words = ["$\\nonsense{$", "b", "c"]
    model = GloVe(2, random_state=0).fit([words])
    ax = figure.add_subplot(projection="3d" if dimensions == 3 else None)
    assert model.plot(dimensions=dimensions, ax=ax) is ax
    figure.draw_without_rendering()
    assert [text.get_text().strip() for text in ax.texts] == words
    if dimensions == 2:
        a, b, _ = ax.collections[0].get_offsets()
        assert np.sum((a - b) ** 2) == pytest.approx(2 - 2 * model.similarity(*words[:2]), abs=1e-5)
