"""The largest prediction errors, each with the words and the topic that contributed most."""

from dataclasses import dataclass, field, replace

from pybplda._data.documents import Texts
from pybplda._model import TopicModel
from pybplda._report.evaluators import Evaluator, PredictionError
from pybplda._report.excerpts import Segment, extract_excerpt
from pybplda._report.formatting import MAX_WORD_LENGTH, format_percent, format_value
from pybplda._utils.enums import Task
from pybplda._utils.formatting import truncate_label
from pybplda.explanation._explanation import to_attribution

EXCERPT_LENGTH = 600  # characters
MAX_EXPLAINED_LENGTH = 200_000  # characters; an explanation's memory grows with the token count
N_MISLEADING_WORDS = 6


@dataclass
class ErrorExample:
    """Segments with a positive level, and ``misleading_words``, contributed to the error."""

    location: str
    predicted: str
    actual: str
    topic: int | None = None  # None if the document has no known word
    is_truncated: bool = False
    segments: list[Segment] = field(default_factory=list)
    misleading_words: list[str] = field(default_factory=list)


def explain_errors(evaluator: Evaluator, excerpts: bool, n_jobs: int | None) -> list[ErrorExample]:
    """Return the evaluator's largest errors; with words and text only if ``excerpts`` is true."""
    errors = (error for _, error in evaluator.largest_errors.entries)
    return [_explain_error(evaluator.model, error, excerpts, n_jobs) for error in errors]


def _explain_error(
    model: TopicModel, error: PredictionError, excerpts: bool, n_jobs: int | None
) -> ErrorExample:
    example = ErrorExample(error.location, *_format_outcomes(model, error))
    document = error.document
    if isinstance(document, Texts) and len(document.strings[0]) > MAX_EXPLAINED_LENGTH:
        document = replace(document, strings=(document.strings[0][:MAX_EXPLAINED_LENGTH],))
        example.is_truncated = True
    output = error.output if model.classes is None else model.classes.item(error.output)
    against = None
    if model.classes is not None and model.task == Task.CLASSIFICATION:
        against = model.classes.item(int(error.actual))
    (explanation,) = model.explain(document, output, against, n_jobs)
    sign = 1 if model.task == Task.CLASSIFICATION or error.predicted > error.actual else -1
    if explanation.words:
        example.topic = max(explanation.topics, key=lambda topic: sign * topic.contribution).number
    if excerpts and model.vocabulary is not None:
        attribution = to_attribution(explanation)
        top = attribution.find_top_contributions(N_MISLEADING_WORDS, 0)
        words = top.words_for if sign > 0 else top.words_against
        example.misleading_words = [truncate_label(word, MAX_WORD_LENGTH) for word, _ in words]
        if explanation.text:
            segments = [(text, sign * weight) for text, weight in attribution.list_segments()]
            example.segments = extract_excerpt(segments, EXCERPT_LENGTH)
    return example


def _format_outcomes(model: TopicModel, error: PredictionError) -> tuple[str, str]:
    """Return the predicted and the actual outcome, as the page displays them."""
    names = model.output_names
    name = truncate_label(names[error.output])
    if model.task == Task.REGRESSION:
        prefix = "" if len(names) == 1 else f"{name} "
        return prefix + format_value(error.predicted), format_value(error.actual)
    if model.task == Task.MULTILABEL and error.actual:
        return f"not {name} ({format_percent(1 - error.predicted)})", name
    predicted = f"{name} ({format_percent(error.predicted)})"
    if model.task == Task.MULTILABEL:
        return predicted, f"not {name}"
    return predicted, truncate_label(names[int(error.actual)])
