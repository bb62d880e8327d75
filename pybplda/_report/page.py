"""Rendering of the templates into one self-contained HTML file."""

import base64
import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from pybplda import __version__
from pybplda._data.shared_terms import MIN_SHARING_DOCUMENTS
from pybplda._model import TopicModel
from pybplda._model.topic_words import TopicWords
from pybplda._report.batches import Batch
from pybplda._report.effects import TopicEffects
from pybplda._report.errors import explain_errors
from pybplda._report.evaluators import ClassificationEvaluator
from pybplda._report.explorer import build_explorer_data, compute_coherences
from pybplda._report.formatting import (
    format_percent,
    format_score,
    format_topic_names,
    format_value,
)
from pybplda._report.overview import TopicRanker, list_scores
from pybplda._report.performance import (
    build_charts,
    build_confusion_table,
    build_training_curve,
    list_output_metrics,
)
from pybplda._report.summary import SAMPLE_SIZE, CorpusSummary
from pybplda._utils.enums import Task
from pybplda._utils.file_types import FileType
from pybplda._utils.files import check_writable, open_atomic
from pybplda._utils.formatting import format_count, format_list, truncate_label
from pybplda.metrics._comparison import compute_diversity

N_SCORED_WORDS = 10  # of each topic, for coherence and diversity
MAX_TITLE_LENGTH = 200  # characters
STYLESHEETS = ("base.css", "overview.css", "topics.css", "performance.css")
SCRIPTS = ("common.js", "search.js", "list.js", "map.js", "detail.js", "main.js")


def write_report(
    model: TopicModel,
    path: str | os.PathLike[str],
    batches: Iterable[Batch],
    *,
    title: str | None,
    held_out: bool,
    excerpts: bool,
    n_jobs: int | None = None,
    sample_size: int = SAMPLE_SIZE,
) -> dict[str, Any]:
    """Write the report, and return the fields that ``pybplda report --json`` prints about it.

    Coherence, perplexity and the residual charts use ``sample_size`` rows of ``batches``.
    """
    check_writable(path, FileType.HTML)
    summary = CorpusSummary(model, excerpts, n_jobs, sample_size)
    for batch in batches:
        summary.add_batch(batch)
    summary.check_documents()
    model = replace(model, visible_mask=summary.find_visible_terms())
    context = _build_context(model, summary, held_out)
    style, script = _concatenate_assets(STYLESHEETS), _concatenate_assets(SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_hash_source(style)}; script-src {_hash_source(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    template = _create_environment().get_template("page.html")
    title = title and truncate_label(title, MAX_TITLE_LENGTH)
    page = template.render(context, title=title, style=style, script=script, policy=policy)
    with open_atomic(path, FileType.HTML) as file:
        n_bytes = file.write(page.encode())
    return {
        "documents": summary.n_documents,
        "labelled": context["n_labeled"],
        "quotes": context["has_excerpts"],
        "bytes": n_bytes,
    }


def _build_context(model: TopicModel, summary: CorpusSummary, held_out: bool) -> dict[str, Any]:
    """Return the template variables."""
    evaluator = summary.evaluator
    effects = None if model.task == Task.TOPICS else TopicEffects(model)
    metrics = evaluator.scores.compute_scores() if evaluator else None
    topic_words = TopicWords(model.weights, visible_mask=model.visible_mask)
    top_word_ids = TopicWords(model.weights).find_top_word_ids(N_SCORED_WORDS)
    coherences = compute_coherences(top_word_ids, summary)
    errors = explain_errors(evaluator, summary.excerpts, summary.n_jobs) if evaluator else []
    documents = (document for top in summary.top_documents for _, document in top.entries)
    target_columns = model.file_options.target if model.file_options else None
    return {
        "task": model.task,
        "model_type": model.model_type,
        "version": __version__,
        "n_words": model.n_words,
        "target": truncate_label(format_list(target_columns or [], 3)),
        "output_names": effects.output_names if effects else [],
        "effect_scale": effects and effects.scale,
        "majority_class": effects and effects.output_names[model.weights.mean_outputs.argmax()],
        "topic_names": format_topic_names(model),
        "n_documents": summary.n_documents,
        "n_empty": summary.n_empty,
        "n_labeled": evaluator.n_rows if evaluator else 0,
        "held_out": held_out,
        "unknown_label": (
            evaluator.unknown_label if isinstance(evaluator, ClassificationEvaluator) else None
        ),
        "has_excerpts": any(document.text for document in documents)
        or any(error.misleading_words or error.segments for error in errors),
        "n_visible_terms": None if model.visible_mask is None else int(model.visible_mask.sum()),
        "min_sharing_documents": MIN_SHARING_DOCUMENTS,
        "scores": list_scores(model, summary, metrics, held_out),
        "rankings": TopicRanker(model).rank_topics(effects),
        "n_coherent": None if coherences is None else int((coherences > 0).sum()),
        "diversity": compute_diversity(top_word_ids),
        "metrics": metrics,
        "confusion": metrics and build_confusion_table(metrics),
        "output_metrics": metrics and list_output_metrics(metrics),
        "charts": build_charts(evaluator) if evaluator else [],
        "training_curve": build_training_curve(model),
        "errors": errors,
        "explorer_data": build_explorer_data(model, topic_words, summary, effects, coherences),
    }


@cache
def _create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pybplda._report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "allow_nan": False,
        "separators": (",", ":"),
    }
    environment.filters.update(
        format_value=format_value,
        format_count=format_count,
        format_percent=format_percent,
        format_integer="{:,}".format,
    )
    environment.filters["truncate_label"] = truncate_label
    environment.globals["format_score"] = format_score
    return environment


def _concatenate_assets(names: Iterable[str]) -> str:
    directory = files("pybplda._report") / "assets"
    return "\n".join((directory / name).read_text("utf-8") for name in names)


def _hash_source(source: str) -> str:
    """Return the content security policy's hash expression for an inline script or stylesheet."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
