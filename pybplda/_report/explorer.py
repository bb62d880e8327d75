"""The JSON data of the topic explorer. Every list has a limit, which bounds the file size."""

from typing import Any

import numpy as np

from pybplda._model import TopicModel
from pybplda._model.topic_words import TopicWords
from pybplda._report.effects import TopicEffects
from pybplda._report.evaluators import get_target_scales
from pybplda._report.excerpts import extract_keyword_excerpt
from pybplda._report.formatting import MAX_WORD_LENGTH, format_topic_names, round_significant
from pybplda._report.summary import MAX_DETAILED_TOPICS, CorpusSummary
from pybplda._report.topic_map import compute_topic_layout
from pybplda._utils.formatting import truncate_label
from pybplda._utils.sampling import find_top_columns
from pybplda.metrics._coherence import compute_topic_npmi
from pybplda.metrics._cooccurrence import compute_document_cooccurrence

RELEVANCES = np.arange(6) / 5  # the slider's values
KEYWORD_RELEVANCE_INDEX = 3  # the ranking whose words are highlighted in excerpts
MAX_EXCERPT_LENGTH = 320  # characters
MAX_TOTAL_EXCERPT_LENGTH = 160_000  # characters, over all topics
MAX_DENSE_EFFECTS = 20_000  # outputs times topics; above it, only the largest effects are stored
MAX_OUTPUTS = 1000  # whose effects are stored
MAX_INDEX_WORDS = 20_000
MAX_INDEX_BYTES = 500_000
MAX_INDEX_TOPICS = 4  # per word
MIN_INDEX_PERCENT = 8  # of a word's occurrences, for any topic but its first


def compute_coherences(top_word_ids: np.ndarray, summary: CorpusSummary) -> np.ndarray | None:
    """Return each topic's NPMI in the sampled documents, or None if it is undefined."""
    if summary.count_sample.rows is None or top_word_ids.shape[1] < 2:
        return None
    return compute_topic_npmi(
        compute_document_cooccurrence(summary.count_sample.rows, top_word_ids)
    )


def build_explorer_data(
    model: TopicModel,
    topic_words: TopicWords,
    summary: CorpusSummary,
    effects: TopicEffects | None,
    coherences: np.ndarray | None,
) -> dict[str, Any]:
    """Return the object that common.js parses. Word rates are per 1,000 words."""
    circles, custom_names = compute_topic_layout(topic_words), model.list_custom_topic_names()
    n_words = 15 if model.n_topics <= MAX_DETAILED_TOPICS else 8
    rankings = [topic_words.find_top_word_ids(n_words, relevance) for relevance in RELEVANCES]
    n_excerpts = model.n_topics * summary.top_documents[0].capacity
    length = min(MAX_EXCERPT_LENGTH, MAX_TOTAL_EXCERPT_LENGTH // n_excerpts)
    decode = model.features.decode_word_ids
    topics = []
    for topic, name in enumerate(format_topic_names(model)):
        ranked_ids = np.stack([ranking[topic] for ranking in rankings])
        word_ids, indices = np.unique(ranked_ids, return_inverse=True)
        topic_rates = 1000 * topic_words.get_probabilities(word_ids, topic)
        corpus_rates = 1000 * topic_words.word_probabilities[word_ids]
        keywords = decode(ranked_ids[KEYWORD_RELEVANCE_INDEX])
        topics.append(
            {
                "name": name,
                "hasCustomName": custom_names[topic] is not None,
                "proportion": round_significant(model.weights.mean_proportions[topic]),
                "coherence": None if coherences is None else round(float(coherences[topic]), 3),
                "circle": circles.get(topic),
                "words": [truncate_label(word, MAX_WORD_LENGTH) for word in decode(word_ids)],
                "topicRates": [round_significant(rate) for rate in topic_rates],
                "corpusRates": [round_significant(rate, 2) for rate in corpus_rates],
                "rankings": indices.reshape(ranked_ids.shape).tolist(),
                "documents": [
                    [
                        document.location,
                        round(proportion, 2),
                        document.text and extract_keyword_excerpt(document.text, keywords, length),
                    ]
                    for proportion, document in summary.top_documents[topic].entries
                ],
            }
        )
    return {
        "topics": topics,
        "backgroundTopic": model.background_topic,
        "wordIndex": _build_word_index(model, topic_words),
        "effects": effects and _build_effect_data(model, effects),
    }


def _build_word_index(model: TopicModel, topic_words: TopicWords) -> list[list[Any]]:
    """Return ``[word, topic, percent, topic, percent, ...]`` for the most frequent words."""
    marginals = topic_words.word_probabilities
    is_visible = model.visible_mask
    visible_ids = np.arange(model.n_words) if is_visible is None else np.flatnonzero(is_visible)
    if len(visible_ids) == 0:
        return []
    word_ids = visible_ids[find_top_columns(marginals[None, visible_ids], MAX_INDEX_WORDS)[0]]
    index, n_bytes = [], 0
    for block in np.array_split(word_ids, -(-len(word_ids) // 1000)):
        joint = 100 * topic_words.get_probabilities(block) * topic_words.mean_proportions
        percents = joint / marginals[block, None]
        words = model.features.decode_word_ids(block)
        top_topics = find_top_columns(percents, MAX_INDEX_TOPICS).tolist()
        for word, row, topics in zip(words, percents, top_topics, strict=True):
            entry: list[Any] = [text := truncate_label(word, MAX_WORD_LENGTH)]
            for rank, topic in enumerate(topics):
                if rank == 0 or row[topic] >= MIN_INDEX_PERCENT:
                    entry += [topic, round(row[topic])]
            index.append(entry)
            # Jinja's tojson writes each of <>&' as a six-character escape.
            n_bytes += len(text.encode()) + 5 * sum(map(text.count, "<>&'")) + 4 * len(entry)
            if n_bytes > MAX_INDEX_BYTES:
                return index
    return index


def _build_effect_data(model: TopicModel, effects: TopicEffects) -> dict[str, Any]:
    """Return the effects, with "deltas" as a sparse mapping from output index for each topic."""
    if (summary_output := model.find_summary_output()) is None:
        outputs = np.sort(find_top_columns(effects.mean_predictions[None], MAX_OUTPUTS)[0])
    else:
        outputs = np.array([summary_output])
    deltas = effects.deltas[outputs]
    is_stored = np.full(deltas.shape, deltas.size <= MAX_DENSE_EFFECTS)
    if not is_stored.all():
        n_per_topic = max(1, MAX_DENSE_EFFECTS // (3 * model.n_topics))
        for sign in (1, -1):
            top_outputs = find_top_columns(sign * deltas.T, n_per_topic)
            np.put_along_axis(is_stored.T, top_outputs, True, axis=1)
            np.put_along_axis(is_stored, find_top_columns(sign * deltas, 3), True, axis=1)
    return {
        "scale": effects.scale,
        "isComplete": bool(is_stored.all()) and len(effects.output_names) <= MAX_OUTPUTS,
        "outputNames": [effects.output_names[output] for output in outputs],
        "meanPredictions": [round_significant(x, 4) for x in effects.mean_predictions[outputs]],
        "targetScales": [round_significant(x) for x in get_target_scales(model)[outputs]],
        "deltas": [
            {int(output): round_significant(column[output], 4) for output in np.flatnonzero(mask)}
            for column, mask in zip(deltas.T, is_stored.T, strict=True)
        ],
    }
