"""BPLDA: perplexity, the time to match each peer, inference, coherence and credible intervals."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pybplda
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

import peers
from corpora import load_corpus
from harness import (
    N_THREADS,
    NOT_MEASURED,
    RunConfig,
    format_number,
    format_ratio,
    print_header,
    print_row,
    run_sections,
    time_call,
)
from models import compute_perplexity, create_lda, format_topic_quality

N_TOPICS = 50
TOMOTOPY_SWEEPS = {  # (corpus, topic count): sweep counts at which tomotopy is scored
    ("20news", N_TOPICS): (200, 1000),
    ("imdb", N_TOPICS): (1000,),
    ("ap", N_TOPICS): (1000,),
    ("stackoverflow", N_TOPICS): (1000,),
    ("20news", 500): (100,),
}
CVB0_SWEEPS = 200  # topica runs on the first entry of TOMOTOPY_SWEEPS only
MAX_REPEATED_SECONDS = 5  # a longer fit is timed once


def measure_perplexity(config: RunConfig) -> None:
    columns = "perplexity", "NPMI", "diversity", "fit, s", "pybplda matches it in, s"
    print_header("Topics without labels", "corpus, topics", "model", *columns)
    for name, n_topics in TOMOTOPY_SWEEPS:
        corpus, time_fit = load_corpus(config, name), partial(_time_fit, config, name, n_topics)
        model, _ = _fit_lda(config, name, n_topics, None)
        results = [("pybplda", peers.FitResult(time_fit(None), model.components_))]
        results += _iter_peer_fits(config, name, n_topics) if config.include_peers else []
        for label, fit in results:
            perplexity, match_cell = compute_perplexity(fit.topics, corpus), ""
            if label != "pybplda":
                match_cell = format_number(
                    _time_matching_fit(config, name, n_topics, perplexity), 2
                )
            scores = format_number(perplexity, 0), *format_topic_quality(fit.topics, corpus)
            print_row(
                f"{name}, {n_topics}", label, *scores, format_number(fit.seconds, 2), match_cell
            )


def measure_transform(config: RunConfig) -> None:
    """scikit-learn is fitted on 3,000 documents, which also starts its workers."""
    print_header("`transform`, 20news", "model", "documents per second")
    train, test = load_corpus(config, "20news").counts
    model, _ = _fit_lda(config, "20news", N_TOPICS, None)
    durations = {"pybplda": config.time_median(model.transform, test).seconds}
    if config.include_peers:
        peer = LatentDirichletAllocation(
            N_TOPICS, max_iter=config.choose_size(5, 1), n_jobs=N_THREADS, random_state=0
        )
        durations["scikit-learn"] = time_call(peer.fit(train[:3000]).transform, test).seconds
    for name, seconds in durations.items():
        print_row(name, format_number(test.shape[0] / seconds, 0))


def measure_coherence(config: RunConfig) -> None:
    """Both libraries start from the same token lists or counts."""
    print_header("Coherence, 20news", "measure", "pybplda", "gensim", "speedup")
    corpus, metrics = load_corpus(config, "20news"), pybplda.metrics
    words, topics = corpus.words, _fit_lda(config, "20news", N_TOPICS, None)[0].components_
    top_words = np.array(words)[np.argsort(-topics, axis=1, kind="stable")[:, :10]].tolist()
    tokenize, vocabulary = CountVectorizer().build_analyzer(), set(words)
    token_lists = [
        [word for word in tokenize(text) if word in vocabulary] for text in corpus.texts.train
    ]
    for measure, compute_coherence in {
        "u_mass": partial(metrics.umass, topics, corpus.counts.train),
        "c_npmi": partial(metrics.npmi, topics, token_lists, words=words, window=10),
        "c_v": partial(metrics.c_v, topics, token_lists, words=words),
    }.items():
        seconds, value = config.time_median(compute_coherence)
        peer_seconds = peer_value = NOT_MEASURED
        if config.include_peers:
            peer = peers.create_gensim_coherence(top_words, token_lists, measure)
            peer_seconds, peer_value = peer.compute_mean()
        print_row(
            measure,
            format_number(value, 4),
            format_number(peer_value, 4),
            format_ratio(peer_seconds / seconds),
        )


def measure_intervals(config: RunConfig) -> None:
    columns = "corpus", "words per document", "all topics", "upper bound above 5%"
    print_header("Coverage of 90% credible intervals on sampled documents", *columns)
    for name in ("20news", "imdb"):
        model, _ = _fit_lda(config, name, N_TOPICS, None)
        for length in (20, 100, 1000):
            counts, proportions = model.sample(config.choose_size(1000, 20), length, random_state=0)
            lower, upper = model.credible_intervals(counts, 0.9)
            is_covered = (lower <= proportions) & (proportions <= upper)
            coverages = is_covered.mean(), is_covered[upper > 0.05].mean()
            print_row(name, length, *(format_number(coverage, 2) for coverage in coverages))


def _iter_peer_fits(
    config: RunConfig, name: str, n_topics: int
) -> Iterator[tuple[str, peers.FitResult]]:
    train = load_corpus(config, name).counts.train
    sweep_counts = config.choose_size(TOMOTOPY_SWEEPS[name, n_topics], (2,))
    for n_sweeps, fit in peers.iter_tomotopy_fits(train, n_topics, sweep_counts):
        yield f"tomotopy, {n_sweeps:,} sweeps", fit
    if (name, n_topics) == next(iter(TOMOTOPY_SWEEPS)):
        n_sweeps = config.choose_size(CVB0_SWEEPS, 3)
        yield f"topica CVB0, {n_sweeps} sweeps", peers.fit_topica_cvb0(train, n_topics, n_sweeps)


@cache
def _fit_lda(
    config: RunConfig, name: str, n_topics: int, max_iter: int | None
) -> tuple[Any, float]:
    """Return a fitted model and the seconds that its fit took."""
    train = load_corpus(config, name).counts.train
    seconds, model = time_call(create_lda(n_topics, max_iter=max_iter).fit, train)
    return model, seconds


def _time_fit(config: RunConfig, name: str, n_topics: int, max_iter: int | None) -> float:
    model, seconds = _fit_lda(config, name, n_topics, max_iter)
    if seconds > MAX_REPEATED_SECONDS:
        return seconds
    train = load_corpus(config, name).counts.train
    return replace(config, n_repeats=min(config.n_repeats, 3)).time_median(model.fit, train).seconds


def _time_matching_fit(
    config: RunConfig, name: str, n_topics: int, target_perplexity: float
) -> float:
    """Time the smallest max_iter that reaches `target_perplexity`, found by exponential search."""

    def is_sufficient(max_iter: int | None) -> bool:
        model, _ = _fit_lda(config, name, n_topics, max_iter)
        return compute_perplexity(model.components_, load_corpus(config, name)) <= target_perplexity

    if not is_sufficient(None):
        return NOT_MEASURED
    candidates = [*range(1, _fit_lda(config, name, n_topics, None)[0].n_iter_ + 1), None]
    end = 1
    while end < len(candidates) and not is_sufficient(candidates[end - 1]):
        end *= 2
    index = bisect_left(
        candidates, True, end // 2, min(end, len(candidates)) - 1, key=is_sufficient
    )
    return _time_fit(config, name, n_topics, candidates[index])


if __name__ == "__main__":
    run_sections(
        __doc__, measure_perplexity, measure_transform, measure_coherence, measure_intervals
    )
