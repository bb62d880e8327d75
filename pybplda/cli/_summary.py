"""The topic table and the scores that several commands print, as JSON values and as text."""

from collections.abc import Iterator
from typing import Any

from pybplda._analysis.evaluation import PRIMARY_METRICS
from pybplda._analysis.imbalance import BalancedScores, summarize_validation
from pybplda._model import TopicModel
from pybplda._utils.enums import Task
from pybplda._utils.formatting import format_count, format_number, format_table
from pybplda.cli._terminal import log_info, make_excerpt

MAX_EXCERPT_LENGTH = 160  # characters of a document under its topic


def describe_validation(model: TopicModel) -> dict[str, Any]:
    """Return the name of the metric, the validation score and the baseline's score."""
    return {
        "measure": PRIMARY_METRICS[model.task].key,
        "score": model.history.validation_score,
        "baseline": model.history.baseline_score,
    } | describe_imbalance(summarize_validation(model))


def describe_imbalance(balanced: BalancedScores | None) -> dict[str, Any]:
    """Return the JSON entry that only imbalanced classes have."""
    return {} if balanced is None else {"imbalance": balanced.to_json()}


def format_validation(model: TopicModel) -> list[str]:
    """Apply `format_scores` to the validation scores of ``model``."""
    score, baseline = model.history.validation_score, model.history.baseline_score
    return format_scores(model.task, score, baseline, summarize_validation(model))


def format_scores(
    task: Task, score: float | None, baseline: float | None, balanced: BalancedScores | None
) -> list[str]:
    """Return the leading score as a phrase, followed by any other scores as sentences."""
    primary = _format_primary_score(task, score, baseline)
    if balanced is None:
        return [primary]
    if balanced.balanced_accuracy is None:
        headline = "balanced accuracy unknown"
    else:
        headline = f"balanced accuracy {format_number(balanced.balanced_accuracy)}"
        if balanced.n_scored_classes < balanced.n_classes:
            headline += f" over {balanced.n_scored_classes:,} of {balanced.n_classes:,} classes"
        headline += f" (always guessing one class: {format_number(balanced.baseline)})"
    return [headline, format_rarest_recall(balanced), f"Plain {primary}."]


def format_rarest_recall(balanced: BalancedScores) -> str:
    """Return a sentence with the rarest class's recall, or the reason that it is unknown."""
    subject = f"Recall of the rarest class, {balanced.rarest_class!r},"
    if balanced.rarest_row_count is None:
        return f"{subject} is not recorded in this model; use pybplda evaluate."
    if balanced.rarest_row_count == 0:
        return f"{subject} cannot be measured: none of these rows has it."
    rows = format_count(balanced.rarest_row_count, "row")
    caveat = "" if balanced.is_reliable else ", too few to measure it reliably"
    return f"{subject} is {format_number(balanced.rarest_recall)} on {rows}{caveat}."


def _format_primary_score(task: Task, score: float | None, baseline: float | None) -> str:
    """Return the task's primary metric, followed by the baseline's in parentheses."""
    baseline_name = {
        Task.CLASSIFICATION: "always guessing the commonest training class",
        Task.TOPICS: "a single topic",
    }.get(task, "always guessing the training average")
    # Adding 0.0 converts -0.0 to 0.0.
    texts = [format_number(x if x is None else round(x, 3) + 0.0) for x in (score, baseline)]
    return f"{PRIMARY_METRICS[task].display_name} {texts[0]} ({baseline_name}: {texts[1]})"


def describe_topics(
    model: TopicModel, n_words: int = 8, relevance: float = 1.0
) -> list[dict[str, Any]]:
    """Return each topic's mean proportion, top words, custom name and effects."""
    proportions = model.weights.mean_proportions.tolist()
    words, names = model.list_top_words(n_words, relevance), model.list_custom_topic_names()
    topics: list[dict[str, Any]] = [
        {
            "topic": index,
            "share": proportions[index],
            "background": index == model.background_topic,
            "words": words[index],
            "name": names[index],
        }
        for index in range(model.n_topics)
    ]
    if model.task != Task.TOPICS:
        output_names = model.output_names
        for topic, effects in zip(topics, model.compute_topic_effects().T.tolist(), strict=True):
            topic["effects"] = dict(zip(output_names, effects, strict=True))
    return topics


def log_effect_unit(model: TopicModel) -> None:
    """Log how to read the effects in the topic table, if it has any."""
    if model.task != Task.TOPICS:
        unit = "the target's units" if model.task == Task.REGRESSION else "log-odds"
        log_info(
            f"An effect, in {unit}, compares a document of that topic alone with the average one. "
            "Real documents mix topics and differ less, so a report shows a tenth of the effect."
        )


def format_topics(model: TopicModel, topics: list[dict[str, Any]]) -> Iterator[str]:
    """Yield the lines of a table of ``topics``, which `describe_topics` returned."""
    outputs = [] if model.task == Task.TOPICS else model.output_names
    if outputs and (summary_output := model.find_summary_output()) is not None:
        outputs = [outputs[summary_output]]
    largest_only = model.task != Task.REGRESSION and len(outputs) > 1

    def format_effect(effect: float) -> str:
        if model.task == Task.REGRESSION:
            return "+" * (effect > 0) + format_number(effect)
        return f"{effect:+.1f}"

    def format_row(topic: dict[str, Any]) -> list[str]:
        effects = topic.get("effects", {})
        if largest_only:
            output = max(effects, key=effects.__getitem__)
            cells = [format_effect(effects[output]), output]
        else:
            cells = [format_effect(effects[output]) for output in outputs]
        words = "(background) " * topic["background"] + ", ".join(topic["words"])
        prefix = f"{topic['name']}: " if topic["name"] else ""
        return [topic["topic"], f"{topic['share']:.1%}", *cells, prefix + words]

    headings = ["effect", "on"] if largest_only else [f"effect on {name}" for name in outputs]
    alignments = ">>" + ("><" if largest_only else ">" * len(outputs)) + "<"
    header, *rows = format_table(
        [["topic", "share", *headings, "words"], *map(format_row, topics)], alignments
    )
    yield header
    for row, topic in zip(rows, topics, strict=True):
        yield row
        for document in topic.get("documents", ()):
            excerpt = make_excerpt(document["text"], MAX_EXCERPT_LENGTH)
            yield f"{'':7}{document['place']} ({document['share']:.0%})  {excerpt}".rstrip()
