"""Quality against fit time. Redraws docs/images/quality-time.png.

Each of pybplda's points is a complete fit with one value of max_iter. With --smoke-test or
--skip-peers, the image goes to the temporary directory.
"""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import LatentDirichletAllocation

import peers
from corpora import load_corpus, shuffle_indices
from formats import pretokenize_texts, write_fasttext_file
from harness import RunConfig, format_number, print_header, print_row, run_sections, time_call
from models import compute_perplexity, create_lda, create_supervised_model

IMAGE_PATH = Path(__file__).parents[1] / "docs" / "images" / "quality-time.png"
N_TOPICS = 50
PEER_TIME_BUDGET = 15  # seconds; a peer's curve ends at its first point beyond this
# Okabe and Ito's colors. The markers distinguish the lines without color.
LINE_STYLES = [("#0072B2", "o"), ("#D55E00", "s"), ("#009E73", "^"), ("#CC79A7", "D")]


class Point(NamedTuple):
    model: str
    setting: str
    seconds: float
    score: float


def measure_curves(config: RunConfig) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    _draw_panel(left, "imdb, from raw text", "accuracy", _iter_classifier_points(config))
    _draw_panel(
        right,
        f"20news, {N_TOPICS} topics",
        "perplexity (lower is better)",
        _iter_lda_points(config),
    )
    is_complete = config.include_peers and not config.is_smoke_test
    path = IMAGE_PATH if is_complete else Path(tempfile.gettempdir(), IMAGE_PATH.name)
    figure.savefig(path, dpi=100, pil_kwargs={"optimize": True})
    print(f"\nWrote {path}.")


def _iter_classifier_points(config: RunConfig) -> Iterator[Point]:
    corpus = load_corpus(config, "imdb")
    (train, test), (y, expected) = corpus.texts, corpus.get_targets()
    for max_iter in (1, 2, None):
        model = create_supervised_model("imdb", max_iter=max_iter)
        seconds, _ = config.time_median(model.fit, train, y)
        yield Point("pybplda", f"{max_iter=}", seconds, model.score(test, expected))
    if not config.include_peers:
        return
    for ngram_range in (1, 1), (1, 2):
        seconds, model = time_call(
            peers.create_linear_pipeline(ngram_range=ngram_range).fit, train, y
        )
        yield Point("TF-IDF + LinearSVC", f"{ngram_range=}", seconds, model.score(test, expected))
    variants = {"fastText": {}, "fastText, bigrams": {"wordNgrams": 2, "lr": 0.5, "dim": 10}}
    with tempfile.TemporaryDirectory() as directory:
        path = write_fasttext_file(Path(directory, "train.txt"), pretokenize_texts(train), y)
        test = pretokenize_texts(test)
        for name, options in variants.items():
            for epoch in (2, 5, 15):
                seconds, model = peers.fit_fasttext(path, epoch=epoch, **options)
                accuracy = np.mean(peers.predict_fasttext(model, test).result == expected)
                yield Point(name, f"{epoch=}", seconds, accuracy)


def _iter_lda_points(config: RunConfig) -> Iterator[Point]:
    corpus = load_corpus(config, "20news")
    train = corpus.counts.train
    for max_iter in (1, 2, 4, 8, 16, None):
        seconds, model = time_call(create_lda(N_TOPICS, max_iter=max_iter).fit, train)
        yield Point(
            "pybplda", f"{max_iter=}", seconds, compute_perplexity(model.components_, corpus)
        )
    if not config.include_peers:
        return
    sweep_counts = config.choose_size((10, 20, 50, 100, 200, 300, 500, 1000), (2, 5))
    for n_sweeps, fit in peers.iter_tomotopy_fits(train, N_TOPICS, sweep_counts):
        yield Point(
            "tomotopy", f"{n_sweeps} sweeps", fit.seconds, compute_perplexity(fit.topics, corpus)
        )
        if fit.seconds > PEER_TIME_BUDGET:
            break
    model = LatentDirichletAllocation(N_TOPICS, total_samples=train.shape[0], random_state=0)
    shuffled, seconds = train[shuffle_indices(train.shape[0])], 0.0
    for n_epochs in range(1, config.choose_size(11, 3)):
        seconds += time_call(model.partial_fit, shuffled).seconds
        perplexity = compute_perplexity(model.components_, corpus)
        yield Point("scikit-learn, online", f"{n_epochs} epochs", seconds, perplexity)
        if seconds > PEER_TIME_BUDGET:
            break


def _draw_panel(axes: Any, title: str, metric: str, points: Iterable[Point]) -> None:
    """Print `points` as a table, and draw one line per model."""
    print_header(title, "model", "setting", "s", metric)
    lines: dict[str, list[tuple[float, float]]] = {}
    for model, setting, seconds, score in points:
        print_row(model, setting, format_number(seconds, 2), format_number(score))
        lines.setdefault(model, []).append((seconds, score))
    for (model, line), (color, marker) in zip(lines.items(), LINE_STYLES, strict=False):
        axes.plot(*np.transpose(line), color=color, marker=marker, markersize=5, label=model)
    axes.set(title=title, xscale="log", xlabel="seconds to fit", ylabel=metric)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(which="minor", labelbottom=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    axes.legend(frameon=False, fontsize=9)


if __name__ == "__main__":
    run_sections(__doc__, measure_curves)
