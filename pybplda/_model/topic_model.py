"""The fitted topic model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pybplda import _core
from pybplda._data.containers import list_table_columns
from pybplda._data.documents import CsrArrays, Documents, Texts, to_documents
from pybplda._data.encoders import CategoricalEncoder, TargetEncoder
from pybplda._data.features import FeatureSpace
from pybplda._data.vocabulary import Vocabulary
from pybplda._model.likelihood import DocumentCompletionScorer
from pybplda._model.state import FileOptions, IncrementalState, ReplayState, TrainingHistory
from pybplda._model.topic_names import (
    N_NAME_CANDIDATES,
    TopicNames,
    make_default_name,
    merge_custom_names,
)
from pybplda._model.topic_words import DISPLAY_RELEVANCE, TopicWords
from pybplda._model.weights import ModelWeights
from pybplda._utils.enums import ModelType, Task
from pybplda._utils.formatting import format_list, make_label_sort_key
from pybplda._utils.threads import resolve_thread_count
from pybplda._utils.validation import check_integer, check_number
lazy from pybplda.explanation import Explanation
lazy from pybplda.explanation._builder import build_explanations

MIN_PARALLEL_DOCUMENTS = 16  # fewer documents are read faster on one thread


@dataclass(frozen=True, eq=False, repr=False)
class TopicModel:
    """An immutable fitted model, which any number of threads may share.

    `train_model` and `update_model` create one, and each estimator holds one.
    """

    model_type: ModelType
    parameters: Mapping[str, Any]  # those of PARAMETER_NAMES[model_type]
    weights: ModelWeights
    features: FeatureSpace
    encoder: TargetEncoder | None  # None if unsupervised
    history: TrainingHistory
    incremental_state: IncrementalState | None = None
    alpha: np.ndarray | None = None  # BPLDA's Dirichlet prior on proportions
    background_topic: int | None = None
    custom_topic_names: tuple[str | None, ...] | None = None
    file_options: FileOptions | None = None
    # Attributes of a loaded file that no field covers, such as those of a user's subclass.
    extra_attributes: Mapping[str, Any] = field(default_factory=dict)
    replay_state: ReplayState | None = None
    # The terms that top words and default topic names may use; None for all. It is not saved.
    visible_mask: np.ndarray | None = None

    @property
    def task(self) -> Task:
        return Task.TOPICS if self.encoder is None else self.encoder.task

    @property
    def vocabulary(self) -> Vocabulary | None:
        return self.features.vocabulary

    @property
    def n_topics(self) -> int:
        return self.weights.n_topics

    @property
    def n_words(self) -> int:
        return self.features.n_words

    @property
    def classes(self) -> np.ndarray | None:
        """The sorted labels of a classifier."""
        return self.encoder.classes if isinstance(self.encoder, CategoricalEncoder) else None

    @property
    def coef(self) -> np.ndarray:
        """Outputs by topics: the logits or unclipped values are ``proportions @ coef.T``."""
        weights = self.weights
        coef = weights.coef[:, : self.n_topics].astype(np.float64)
        if self.task != Task.REGRESSION:
            return weights.inference.gamma * coef
        return weights.output_offsets[:, None] + weights.output_scales[:, None] * coef

    @property
    def output_names(self) -> list[str]:
        """The names of the classes or numeric targets, in the order of the outputs."""
        if self.classes is not None:
            return [str(label) for label in self.classes.tolist()]
        if self.file_options is not None and self.file_options.target:
            return self.file_options.target
        n_targets = len(self.weights.coef)
        return ["target"] if n_targets == 1 else [f"target{index}" for index in range(n_targets)]

    def record_text_columns(self, names: Sequence[str]) -> TopicModel:
        """Return a model that selects the text columns ``names`` from any table."""
        if not names or not self.features.reads_text:
            return self
        text = names[0] if len(names) == 1 else list(names)
        return replace(self, file_options=FileOptions(text=text))

    def convert_documents(self, X: Any) -> Documents:
        """Apply `to_documents` with the text columns that the model was trained on."""
        options = self.file_options or FileOptions()
        names = [options.text] if isinstance(options.text, str) else options.text or []
        if not options.header and 0 in (list_table_columns(X) or ()):
            # pandas numbers the columns of a headerless table from 0, and the readers from 1.
            names = [str(int(name) - 1) if name.isdecimal() else name for name in names]
        return to_documents(X, names)

    def read_documents(self, X: Any, n_jobs: int | None = None) -> tuple[_core.Source, int]:
        """Return a view of ``X`` in the model's columns, and the thread count for reading it."""
        source = self.features.wrap_documents(self.convert_documents(X), self.model_type)
        return source, 1 if len(source) < MIN_PARALLEL_DOCUMENTS else resolve_thread_count(n_jobs)

    def infer_proportions(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        """Return documents by topics; rows sum to one."""
        return self.weights.native.infer_proportions(*self.read_documents(X, n_jobs))

    def compute_outputs(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        """Return documents by outputs: probabilities, or predicted values."""
        return self.weights.native.compute_outputs(*self.read_documents(X, n_jobs))

    def count_known_words(self, X: Any, n_jobs: int | None = None) -> np.ndarray:
        """Return each document's number of terms that are in the vocabulary."""
        return self.weights.native.count_known_words(*self.read_documents(X, n_jobs))[:, 0]

    def predict(self, X: Any, n_jobs: int | None = None) -> Any:
        """Return a supervised model's predictions, in the format of the training targets."""
        assert self.encoder is not None
        return self.encoder.decode_outputs(self.compute_outputs(X, n_jobs))

    def predict_label_strings(self, X: Any, n_jobs: int | None = None) -> list[Any]:
        """Return each document's class as a string, or its labels as a list of strings."""
        assert self.classes is not None
        predicted = self.predict(X, n_jobs)
        if self.task == Task.CLASSIFICATION:
            return [str(label) for label in predicted.tolist()]
        if not isinstance(predicted, list):
            predicted = [self.classes[row > 0].tolist() for row in predicted]
        return [[str(label) for label in row] for row in predicted]

    def explain(
        self, X: Any, output: Any = None, against: Any = None, n_jobs: int | None = None
    ) -> list[Explanation]:
        """Attribute each document's score for ``output`` to its topics and words."""
        classes = None if self.classes is None else self.classes.tolist()
        output_index, against_index = self._find_output_indices(classes, output, against)
        documents = self.convert_documents(X)
        source, n_threads = self.read_documents(documents, n_jobs)
        return build_explanations(
            self.weights.native,
            source.to_corpus(n_threads),
            texts=documents if isinstance(documents, Texts) else None,
            features=self.features,
            classes=classes,
            output=output_index,
            against=against_index,
            get_topic_names=self.list_topic_names,
            mean_proportions=self.weights.mean_proportions,
            n_threads=n_threads,
        )

    def compute_log_likelihood(self, X: Any, n_jobs: int | None = None) -> float:
        """Return the log likelihood of half of each document, given the other half."""
        return self.create_completion_scorer(X, n_jobs).compute_log_likelihood(self.weights)

    def compute_perplexity(self, X: Any, n_jobs: int | None = None) -> float:
        """Return the perplexity that corresponds to `compute_log_likelihood`."""
        scorer = self.create_completion_scorer(X, n_jobs)
        if scorer.n_words == 0:
            raise ValueError("X has too few known words to measure perplexity.")
        return math.exp(scorer.compute_loss(self.weights))

    def create_completion_scorer(
        self, X: Any, n_jobs: int | None = None
    ) -> DocumentCompletionScorer:
        """Split the documents of ``X`` into halves, with the same seed on every call."""
        source, n_threads = self.read_documents(X, n_jobs)
        matrix = CsrArrays.from_corpus(source.to_corpus(n_threads), n_threads)
        return DocumentCompletionScorer(matrix, np.random.default_rng(0), n_threads)

    def find_top_word_ids(self, n: int, relevance: float) -> np.ndarray:
        """Return the ids of each topic's ``n`` most relevant words."""
        relevance = check_number("relevance", relevance, 0, 1)
        topic_words = TopicWords(self.weights, visible_mask=self.visible_mask)
        return topic_words.find_top_word_ids(check_integer("n", n, 1), relevance)

    def list_top_words(self, n: int = 10, relevance: float = 1.0) -> list[list[str]]:
        """Return each topic's ``n`` most relevant words."""
        word_ids = self.find_top_word_ids(n, relevance)
        words = self.features.decode_word_ids(word_ids.ravel())
        n = word_ids.shape[1]
        return [words[topic * n : (topic + 1) * n] for topic in range(self.n_topics)]

    def list_topic_names(self) -> list[str]:
        """Return each topic's custom name or, if it has none, its default name."""
        names = zip(self.list_custom_topic_names(), self._default_topic_names, strict=True)
        return [custom or default for custom, default in names]

    def list_custom_topic_names(self) -> list[str | None]:
        """Return each topic's custom name, or None."""
        return list(self.custom_topic_names or [None] * self.n_topics)

    def list_topic_columns(self) -> list[str]:
        """Return the column names of `infer_proportions`."""
        return [f"topic{topic}" for topic in range(self.n_topics)]

    def rename_topics(self, names: TopicNames) -> TopicModel:
        """Return a copy with the custom ``names``, given as a dict by topic or as a full list."""
        merged = merge_custom_names(self.list_custom_topic_names(), names)
        return replace(self, custom_topic_names=merged)

    def compute_topic_effects(self) -> np.ndarray:
        """Return outputs by topics: a single-topic document's score less the mean document's."""
        coef = self.coef
        effects = coef - (coef @ self.weights.mean_proportions)[:, None]
        if self.task == Task.CLASSIFICATION:  # each logit relative to the mean of the others
            effects = (effects - effects.mean(axis=0)) * len(effects) / (len(effects) - 1)
        return effects

    def find_summary_output(self) -> int | None:
        """Return the index of the only output, or of the later of two classes; otherwise None."""
        names = self.output_names
        if len(names) > (2 if self.task == Task.CLASSIFICATION else 1):
            return None
        return names.index(max(names, key=make_label_sort_key))

    @cached_property
    def _default_topic_names(self) -> list[str]:
        """Computed on first use, because ranking the words reads every weight."""
        top_words = self.list_top_words(N_NAME_CANDIDATES, DISPLAY_RELEVANCE)
        return [
            make_default_name(terms) if terms else f"topic {topic}"
            for topic, terms in enumerate(top_words)
        ]

    def _find_output_indices(
        self, classes: list[Any] | None, output: Any, against: Any
    ) -> tuple[int | None, int | None]:
        """Validate the arguments of `explain`, and return their indices among the outputs."""
        if against is not None and self.task != Task.CLASSIFICATION:
            raise ValueError(
                f"against={against!r} needs a model that gives each document exactly one class."
            )
        if classes is None:
            index = 0 if output is None else output
            return check_integer("output", index, 0, len(self.weights.coef) - 1), None
        output_index = _find_class_index(classes, "output", output)
        against_index = _find_class_index(classes, "against", against)
        if against_index is not None and output_index in (None, against_index):
            raise ValueError(f"With against={against!r}, output must name another class.")
        return output_index, against_index


def to_topic_model(model: Any) -> TopicModel:
    """Return ``model`` itself, or the model that a fitted estimator holds."""
    if isinstance(model, TopicModel):
        return model
    check_topic_estimator(model)
    return model.__topic_model__()


def check_topic_estimator(model: Any) -> None:
    """Raise unless ``model`` is an estimator that can hold a `TopicModel`."""
    if isinstance(model, type) or not hasattr(model, "__topic_model__"):
        raise TypeError(f"model must be one of pybplda's topic models, not {type(model).__name__}.")


def _find_class_index(classes: list[Any], parameter: str, label: Any) -> int | None:
    if label is None:
        return None
    if np.ndim(label) != 0 or label not in classes:
        choices = format_list([repr(label) for label in classes])
        raise ValueError(
            f"{parameter} must be one of the model's classes ({choices}), not {label!r}."
        )
    return classes.index(label)
