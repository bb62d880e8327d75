"""Word vectors: training time and scores against gensim and glove-python.

Every library trains on the same tokens of the English corpora. pybplda's time includes tokenizing;
the peers' does not. Every third line of each evaluation file was used to choose pybplda's defaults,
so the scores are on the other lines.
"""

import tempfile
from pathlib import Path
from typing import Any

from pybplda.embeddings import GloVe, SkipGram

import peers
from corpora import load_corpus
from formats import read_lines
from harness import (
    N_THREADS,
    RunConfig,
    format_number,
    print_header,
    print_row,
    run_sections,
    time_call,
)
from internals import tokenize_texts, wrap_vectors
from models import COMMON_PARAMETERS
from peer_process import RemoteObject

CORPUS_NAMES = "20news 20news_clean ap imdb mds ohsumed reuters scale stackoverflow"
SCORING_METHODS = {
    "wordsim353.tsv": "score_similarities",
    "simlex999.txt": "score_similarities",
    "questions-words.txt": "score_analogies",
}
COLUMNS = ("model", "fit, s", "WordSim-353", "SimLex-999", "analogies")
MIN_COUNT = 5  # occurrences that a word needs to get a vector
GLOVE_PEER_STRIDE = 8  # glove-python needs over nine minutes for all documents
PARAMETERS = {"n_components": 100, "min_count": MIN_COUNT, **COMMON_PARAMETERS}


def measure_skip_gram(config: RunConfig) -> None:
    print_header("Skip-gram: window 5, 5 negatives, subsampling at 0.001, 5 epochs", *COLUMNS)
    texts = _load_texts(config)
    _print_scores(config, "`SkipGram`", *time_call(SkipGram(max_iter=5, **PARAMETERS).fit, texts))
    if config.include_peers:
        with tempfile.TemporaryDirectory() as directory:
            path, peer = _write_tokens(directory, texts), peers.create_gensim_skip_gram()
            seconds, _ = peer.fit(path, min_count=MIN_COUNT, epochs=5, workers=N_THREADS)
        _print_scores(config, "gensim's skip-gram", seconds, _fetch_vectors(peer))


def measure_glove(config: RunConfig) -> None:
    n_epochs = config.choose_size(15, 2)
    print_header(f"GloVe: window 10, max_count 10, {n_epochs} epochs", *COLUMNS)
    texts, model = _load_texts(config), GloVe(max_iter=n_epochs, **PARAMETERS)
    _print_scores(config, "`GloVe`", *time_call(model.fit, texts))
    texts, suffix = texts[::GLOVE_PEER_STRIDE], f"one document in {GLOVE_PEER_STRIDE}"
    _print_scores(config, f"`GloVe`, {suffix}", *time_call(model.fit, texts))
    if config.include_peers:
        with tempfile.TemporaryDirectory() as directory:
            peer = RemoteObject("glove_adapter.GloVe", _write_tokens(directory, texts))
        seconds, _ = peer.fit(MIN_COUNT, n_epochs, N_THREADS)
        _print_scores(config, f"glove-python, {suffix}", seconds, _fetch_vectors(peer))


def _load_texts(config: RunConfig) -> list[str]:
    splits = (split for name in CORPUS_NAMES.split() for split in load_corpus(config, name).texts)
    return [text for split in splits for text in split][:: config.choose_size(1, 10)]


def _write_tokens(directory: str, texts: list[str]) -> Path:
    path = Path(directory, "tokens.txt")
    with path.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(tokens) + "\n" for tokens in tokenize_texts(texts))
    return path


def _fetch_vectors(peer: RemoteObject) -> Any:
    return wrap_vectors(peer.get_words().result, peer.get_vectors().result)


def _print_scores(config: RunConfig, name: str, seconds: float, model: Any) -> None:
    scores = []
    with tempfile.TemporaryDirectory() as directory:
        for file_name, method in SCORING_METHODS.items():
            lines = read_lines(config.corpus_directory.parent / "word_similarity" / file_name)
            del lines[::3]
            (path := Path(directory, file_name)).write_text("\n".join(lines), "utf-8")
            scores.append(getattr(model, method)(path).value)
    print_row(name, format_number(seconds, 1), *map(format_number, scores))


if __name__ == "__main__":
    run_sections(__doc__, measure_skip_gram, measure_glove)
