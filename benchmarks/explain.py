"""Faithfulness and speed of explanations, against LIME with its default 5,000 samples.

Each method selects the five words that most support a test document's predicted class. All their
occurrences are deleted, and the decrease in that class's log-odds is measured.
"""

import re
from functools import cache, partial
from typing import Any

import numpy as np
lazy from lime.lime_text import LimeTextExplainer

from corpora import load_corpus
from harness import RunConfig, format_number, print_header, print_row, run_sections, time_call
from models import TOPIC_COUNTS, create_supervised_model

N_DELETED_WORDS = 5
# Matches pybplda's tokens in lowercase ASCII, so both methods select from the same words.
TOKEN_PATTERN = re.compile(r"[a-z0-9]+(?:(?<=[a-z])'[a-z]{1,2}(?![a-z0-9]))*")


def measure_faithfulness(config: RunConfig) -> None:
    n_documents = config.choose_size(50, 4)
    columns = "log-odds decrease", "difference ± standard error", "ms per document"
    print_header(f"Deleting the top words of {n_documents} documents", "corpus", "method", *columns)
    for name in TOPIC_COUNTS:
        model, test = _fit_classifier(config, name), load_corpus(config, name).texts.test
        rows = np.random.default_rng(0).choice(len(test), n_documents, replace=False)
        texts = [test[row].encode("ascii", "replace").decode().lower() for row in rows]
        cases = list(zip(texts, model.predict_proba(texts).argmax(axis=1).tolist(), strict=True))
        methods = {"pybplda": partial(_rank_by_explanation, model)}
        if config.include_peers:
            methods["LIME"] = partial(_rank_by_lime, model, config.choose_size(5000, 200))
        methods["random words"] = partial(_rank_randomly, np.random.default_rng(0))
        decreases = {}
        for method, rank_words in methods.items():
            rank_words(*cases[0])  # resolves lazy imports
            durations, rankings = zip(
                *(time_call(rank_words, *case) for case in cases), strict=True
            )
            decreases[method] = np.array(
                [
                    _compute_log_odds_decrease(model, *case, words[:N_DELETED_WORDS])
                    for case, words in zip(cases, rankings, strict=True)
                ]
            )
            differences = decreases[method] - decreases["pybplda"]
            error = differences.std(ddof=1) / np.sqrt(n_documents)
            difference = "" if method == "pybplda" else f"{differences.mean():+.2f} ± {error:.2f}"
            print_row(
                name,
                method,
                format_number(decreases[method].mean(), 2),
                difference,
                format_number(1000 * np.mean(durations), 2),
            )


def measure_throughput(config: RunConfig) -> None:
    print_header(
        "Documents per second, from raw text", "corpus", "`explain`", "reading `words` too"
    )
    for name in TOPIC_COUNTS:
        model, test = _fit_classifier(config, name), load_corpus(config, name).texts.test
        jobs = (model.explain, test), (partial(_count_explained_words, model), test[:2000])
        rates = (
            len(texts) / config.time_median(function, texts).seconds for function, texts in jobs
        )
        print_row(name, *(format_number(rate, 0) for rate in rates))


@cache
def _fit_classifier(config: RunConfig, name: str) -> Any:
    corpus = load_corpus(config, name)
    return create_supervised_model(name).fit(corpus.texts.train, corpus.get_targets().train)


def _count_explained_words(model: Any, texts: list[str]) -> int:
    return sum(len(explanation.words) for explanation in model.explain(texts))


def _rank_by_explanation(model: Any, text: str, class_index: int) -> list[str]:
    explanation = model.explain(text, model.classes_[class_index])
    return [word.word for word in explanation.words[:N_DELETED_WORDS]]


def _rank_by_lime(model: Any, n_samples: int, text: str, class_index: int) -> list[str]:
    # Without feature selection every word gets a weight, so the top five are all supporting words.
    explainer = LimeTextExplainer(
        split_expression=TOKEN_PATTERN.findall, feature_selection="none", random_state=0
    )
    explanation = explainer.explain_instance(
        text, model.predict_proba, labels=[class_index], num_samples=n_samples
    )
    return [word for word, _ in sorted(explanation.as_list(class_index), key=lambda x: -x[1])]


def _rank_randomly(generator: np.random.Generator, text: str, class_index: int) -> list[str]:
    return generator.permutation(sorted(set(TOKEN_PATTERN.findall(text)))).tolist()


def _compute_log_odds_decrease(
    model: Any, text: str, class_index: int, deleted_words: list[str]
) -> float:
    edited = TOKEN_PATTERN.sub(lambda match: "" if match[0] in deleted_words else match[0], text)
    probabilities = model.predict_proba([text, edited])
    complements = np.delete(probabilities, class_index, axis=1).sum(axis=1)
    before, after = np.log(probabilities[:, class_index] / complements)
    return before - after


if __name__ == "__main__":
    run_sections(__doc__, measure_faithfulness, measure_throughput)
