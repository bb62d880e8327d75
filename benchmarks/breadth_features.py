"""The features that breadth.py times, each with its peers or baselines.

To add a feature, add an entry to FEATURES, and its name to the shapes in breadth.py that stress it.
"""

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import pybplda
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer
lazy from lime.lime_text import LimeTextExplainer

import breadth_models as specs
import peers
from breadth_data import Workload, create_vectorizer
from breadth_models import (
    CLASSIFIER,
    FASTTEXT,
    GENSIM_SKIP_GRAM,
    LDA,
    LINEAR_SVC,
    ONLINE_LDA,
    SKIP_GRAM,
    JobFactory,
    ModelSpec,
    OperationFactory,
)
from breadth_process import Job, Operation
from commands import build_pybplda_command, run_c_driver, run_command, write_c_driver_texts
from formats import read_lines, read_with_pandas
from harness import N_THREADS, Timed
from models import COMMON_PARAMETERS
from peer_process import RemoteObject

N_QUERIES = 20  # per call of a similarity feature
READ_CSV_SCRIPT = (
    "import csv, sys; csv.field_size_limit(2**30); list(csv.reader(open(sys.argv[1])))"
)


@dataclass(frozen=True)
class Feature:
    """A feature that no peer has gets `baselines`: minimal operations on the same input."""

    create_job: JobFactory
    peers: dict[str, JobFactory] = field(default_factory=dict)
    baselines: dict[str, JobFactory] = field(default_factory=dict)
    input_type: Literal["texts", "test texts", "one text", "model"] = "texts"
    needs_c_driver: bool = False


def _compare_fits(spec: ModelSpec, *peer_specs: ModelSpec) -> Feature:
    return Feature(spec.create_fit_job, {peer.name: peer.create_fit_job for peer in peer_specs})


def _compare_operation(
    spec: ModelSpec, prepare: OperationFactory, *peer_specs: ModelSpec, **fields: Any
) -> Feature:
    """Apply the same operation to pybplda's fitted model and to each peer's."""
    peer_jobs = {peer.name: peer.bind_operation(prepare) for peer in peer_specs}
    return Feature(spec.bind_operation(prepare), peer_jobs, **fields)


def _prepare_predict(data: Workload, model: Any) -> Operation:
    if isinstance(model, RemoteObject):
        model.set_texts(data.pretokenize_texts(data.texts))
        return model.predict_batch
    return partial(model.predict, data.texts)


def _prepare_predict_each(data: Workload, model: Any) -> Operation:
    if isinstance(model, RemoteObject):
        model.set_texts(data.pretokenize_texts(data.test_texts))
        return model.predict_each
    return lambda: [model.predict([text]) for text in data.test_texts]


def _prepare_lime(data: Workload, model: Any) -> Operation:
    explainer = LimeTextExplainer(random_state=0)
    return partial(explainer.explain_instance, data.test_texts[0], model.predict_proba)


def _compare_coherence(function_name: str, gensim_measure: str) -> Feature:
    """Score the classifier's topics on token lists."""

    def prepare_pybplda(data: Workload, model: Any) -> Operation:
        token_lists, function = (
            [text.split() for text in data.texts],
            getattr(pybplda.metrics, function_name),
        )
        return partial(function, model.components_, token_lists, words=list(model.vocabulary_))

    def prepare_gensim(data: Workload, model: Any) -> Operation:
        unigrams = [[word for word in words if " " not in word] for words in model.top_words()]
        token_lists = [text.split() for text in data.texts]
        return peers.create_gensim_coherence(unigrams, token_lists, gensim_measure).compute_mean

    return Feature(
        CLASSIFIER.bind_operation(prepare_pybplda),
        {"gensim": CLASSIFIER.bind_operation(prepare_gensim)},
    )


def _compare_table_readers(suffix: str) -> Feature:
    read_table = partial(pybplda.io.read, text="text", target="label")
    return Feature(
        lambda data: Job(partial(read_table, data.ensure_table(suffix))),
        {"pandas": lambda data: Job(partial(read_with_pandas, data.ensure_table(suffix)))},
    )


def _prepare_neighbors(data: Workload, model: Any) -> Operation:
    if isinstance(model, RemoteObject):
        return partial(model.find_neighbors, model.get_words().result[:N_QUERIES])
    words = list(model.vocabulary_)[:N_QUERIES]
    return lambda: [model.most_similar(word) for word in words]


def _prepare_analogies(data: Workload, model: Any) -> Operation:
    if isinstance(model, RemoteObject):
        a, b, *words = model.get_words().result[: N_QUERIES + 2]
        return partial(model.solve_analogies, a, b, words)
    a, b, *words = list(model.vocabulary_)[: N_QUERIES + 2]
    return lambda: [model.analogy(a, b, word) for word in words]


def _create_process_job(data: Workload, command: list[Any], note: str = "") -> Job:
    return Job(partial(run_command, command, data.directory), note=note)


def _compare_command(
    template: str, spec: ModelSpec = CLASSIFIER, fasttext: JobFactory | None = None
) -> Feature:
    """In `template`, MODEL, CSV, TOPICS and WORD are placeholders for the workload's values."""

    def create_job(data: Workload) -> Job:
        placeholders: dict[str, Callable[[], Any]] = {
            "MODEL": lambda: spec.ensure_model_file(data)[0],
            "CSV": data.ensure_table,
            "TOPICS": lambda: data.shape.n_topics,
            "WORD": lambda: data.texts[0].split()[0],
        }
        arguments = [placeholders[x]() if x in placeholders else x for x in template.split()]
        arguments += ["-j", N_THREADS] if "CSV" in template else []
        return _create_process_job(data, build_pybplda_command(*arguments))

    if fasttext:
        return Feature(create_job, {"fastText": fasttext})
    if "CSV" in template:
        return Feature(create_job, baselines=CSV_READER_BASELINE)
    return Feature(create_job, baselines=IMPORT_NUMPY_BASELINE, input_type="model")


def _create_fasttext_train_job(data: Workload) -> Job:
    arguments = "train", data.ensure_fasttext_file(), "out.bin", N_THREADS
    return _create_process_job(data, peers.build_fasttext_command(*arguments))


def _create_fasttext_predict_job(data: Workload) -> Job:
    path, note = FASTTEXT.ensure_model_file(data)
    command = peers.build_fasttext_command("predict", path, data.ensure_token_file(), "out.txt")
    return _create_process_job(data, command, note)


def _create_c_job(data: Workload, mode: str, *arguments: Any) -> Job:
    path, _ = CLASSIFIER.ensure_model_file(data)
    return Job(lambda: Timed(run_c_driver(mode, path, *arguments)[0], None))


def _create_c_predict_job(data: Workload) -> Job:
    text_path = write_c_driver_texts(data.directory / "texts", data.test_texts)
    return _create_c_job(data, "threads", text_path, 1, 1)


def _create_search_job(data: Workload) -> Job:
    model = pybplda.BPsLDAClassifier(**COMMON_PARAMETERS)
    return Job(partial(pybplda.search_n_components, model, data.texts, data.labels))


def _split_texts(texts: list[str]) -> None:
    deque(map(str.split, texts), maxlen=0)


SPLIT_BASELINE = {"`str.split`": lambda data: Job(partial(_split_texts, data.texts))}
CSV_READER_BASELINE = {
    "`csv.reader`": lambda data: _create_process_job(
        data, [sys.executable, "-c", READ_CSV_SCRIPT, data.ensure_table()]
    )
}
IMPORT_NUMPY_BASELINE = {
    "`import numpy`": lambda data: _create_process_job(data, [sys.executable, "-c", "import numpy"])
}
# Fields of a Feature without peers, by its input.
TEST_TEXT_FIELDS = {
    "baselines": {"`str.split`": lambda data: Job(partial(_split_texts, data.test_texts))},
    "input_type": "test texts",
}
MODEL_FIELDS = {
    "baselines": {
        "`read_bytes`": lambda data: Job(CLASSIFIER.ensure_model_file(data)[0].read_bytes)
    },
    "input_type": "model",
}

# A fit precedes the features that use its model.
FEATURES = {
    "fit_classifier": _compare_fits(CLASSIFIER, FASTTEXT, LINEAR_SVC),
    "fit_regressor": _compare_fits(specs.REGRESSOR, specs.RIDGE),
    "fit_published": _compare_fits(specs.PUBLISHED_CLASSIFIER, FASTTEXT),
    "fit_lda": _compare_fits(LDA, specs.TOMOTOPY),
    "fit_plsa": _compare_fits(specs.PLSA, specs.TOMOTOPY),
    "fit_streamed": _compare_fits(specs.STREAMED_CLASSIFIER, FASTTEXT),
    "partial_fit": _compare_fits(specs.INCREMENTAL_CLASSIFIER, specs.HASHED_SGD),
    "partial_fit_lda": _compare_fits(specs.INCREMENTAL_LDA, ONLINE_LDA),
    "search": Feature(_create_search_job, baselines={"one fit": CLASSIFIER.create_fit_job}),
    "predict": _compare_operation(CLASSIFIER, _prepare_predict, FASTTEXT),
    "predict_one": _compare_operation(
        CLASSIFIER, _prepare_predict_each, FASTTEXT, input_type="test texts"
    ),
    "predict_proba": _compare_operation(
        CLASSIFIER,
        lambda data, model: partial(model.predict_proba, data.texts),
        baselines=SPLIT_BASELINE,
    ),
    "transform": _compare_operation(
        LDA, lambda data, model: partial(model.transform, data.load_counts()[0]), ONLINE_LDA
    ),
    "perplexity": _compare_operation(
        LDA, lambda data, model: partial(model.perplexity, data.load_counts()[0]), ONLINE_LDA
    ),
    "intervals": _compare_operation(
        LDA,
        lambda data, model: partial(model.credible_intervals, data.load_counts()[1]),
        **TEST_TEXT_FIELDS,
    ),
    "explain_one": Feature(
        CLASSIFIER.bind_operation(
            lambda data, model: lambda: model.explain(data.test_texts[0]).words
        ),
        {"LIME": CLASSIFIER.bind_operation(_prepare_lime)},
        input_type="one text",
    ),
    "explain": _compare_operation(
        CLASSIFIER,
        lambda data, model: lambda: [x.words for x in model.explain(data.test_texts)],
        **TEST_TEXT_FIELDS,
    ),
    "report": _compare_operation(
        CLASSIFIER,
        lambda data, model: partial(
            model.report, data.directory / "report.html", data.texts, data.labels
        ),
        baselines=SPLIT_BASELINE,
    ),
    "top_words": _compare_operation(CLASSIFIER, lambda _, model: model.top_words, **MODEL_FIELDS),
    "topic_table": _compare_operation(
        CLASSIFIER, lambda _, model: model.topic_table, **MODEL_FIELDS
    ),
    "top_documents": _compare_operation(
        CLASSIFIER,
        lambda data, model: partial(model.top_documents, data.texts),
        baselines=SPLIT_BASELINE,
    ),
    "similar_documents": _compare_operation(
        CLASSIFIER,
        lambda data, model: partial(
            model.similar_documents, data.test_texts[:N_QUERIES], data.texts
        ),
        baselines=SPLIT_BASELINE,
    ),
    "umass": _compare_coherence("umass", "u_mass"),
    "c_v": _compare_coherence("c_v", "c_v"),
    "save": Feature(
        CLASSIFIER.create_save_job,
        {peer.name: peer.create_save_job for peer in (FASTTEXT, LINEAR_SVC)},
        input_type="model",
    ),
    "load": Feature(
        CLASSIFIER.create_load_job,
        {peer.name: peer.create_load_job for peer in (FASTTEXT, LINEAR_SVC)},
        input_type="model",
    ),
    "vectorize": Feature(
        lambda data: Job(partial(create_vectorizer().fit_transform, data.texts)),
        {"CountVectorizer": lambda data: Job(partial(CountVectorizer().fit_transform, data.texts))},
    ),
    "read_csv": _compare_table_readers("csv"),
    "read_jsonl": _compare_table_readers("jsonl"),
    "read_parquet": _compare_table_readers("parquet"),
    "read_fasttext": Feature(
        lambda data: Job(partial(pybplda.io.read, data.ensure_fasttext_file(), format="fasttext")),
        baselines={
            "`str.splitlines`": lambda data: Job(partial(read_lines, data.ensure_fasttext_file()))
        },
    ),
    "read_svmlight": Feature(
        lambda data: Job(partial(pybplda.io.read, data.ensure_svmlight_file(), first_id=1)),
        {
            "scikit-learn": lambda data: Job(
                partial(load_svmlight_file, data.ensure_svmlight_file())
            )
        },
    ),
    "fit_skip_gram": _compare_fits(SKIP_GRAM, GENSIM_SKIP_GRAM),
    "fit_glove": _compare_fits(specs.GLOVE, GENSIM_SKIP_GRAM),
    "most_similar": _compare_operation(
        SKIP_GRAM, _prepare_neighbors, GENSIM_SKIP_GRAM, input_type="model"
    ),
    "analogy": _compare_operation(
        SKIP_GRAM, _prepare_analogies, GENSIM_SKIP_GRAM, input_type="model"
    ),
    "export_vectors": _compare_operation(
        SKIP_GRAM,
        lambda data, model: partial(model.export, data.directory / "vectors.bin", binary=True),
        GENSIM_SKIP_GRAM,
        input_type="model",
    ),
    "embed_documents": _compare_operation(
        SKIP_GRAM,
        lambda data, model: partial(model.transform, data.texts),
        baselines=SPLIT_BASELINE,
    ),
    "cli_train": _compare_command(
        "train CSV --text text --target label --task classification -k TOPICS -o out.bplda",
        fasttext=_create_fasttext_train_job,
    ),
    "cli_predict": _compare_command(
        "predict MODEL CSV --text text -o out.csv", fasttext=_create_fasttext_predict_job
    ),
    "cli_evaluate": _compare_command("evaluate MODEL CSV --text text --target label"),
    "cli_explain": _compare_command("explain MODEL -d WORD"),
    "cli_report": _compare_command("report MODEL CSV --text text --target label -o out.html"),
    "cli_topics": _compare_command("topics MODEL"),
    "cli_info": _compare_command("info MODEL"),
    "cli_embed": _compare_command("embed CSV --text text --passes 2 -o out.vectors"),
    "cli_similar": _compare_command("similar MODEL WORD", SKIP_GRAM),
    "c_predict": Feature(
        _create_c_predict_job,
        {"fastText": FASTTEXT.bind_operation(_prepare_predict_each)},
        input_type="test texts",
        needs_c_driver=True,
    ),
    "c_load": Feature(
        lambda data: _create_c_job(data, "load", 1),
        {"fastText": FASTTEXT.create_load_job},
        input_type="model",
        needs_c_driver=True,
    ),
}
