"""The statistics of the report's documents, accumulated in one pass and in bounded memory."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from pybplda._data.documents import TOKEN_SEPARATOR, Texts, count_distinct_words, to_matrix
from pybplda._data.shared_terms import SharedTermCounter
from pybplda._model import TopicModel
from pybplda._report.batches import Batch
from pybplda._report.collectors import ReservoirSampler, TopKCollector
from pybplda._report.evaluators import Evaluator, create_evaluator

SAMPLE_SIZE = 10_000  # documents, for coherence, perplexity and the residual charts
MAX_STORED_LENGTH = 20_000  # characters of a representative document, searched for its excerpt
N_TOP_DOCUMENTS = 3  # per topic
MAX_DETAILED_TOPICS = 300  # with more topics, each gets one document and fewer words


@dataclass
class RepresentativeDocument:
    location: str
    text: str | None


class CorpusSummary:
    """Holds each topic's top documents, a sample of the counts, and an evaluator if labeled."""

    def __init__(
        self, model: TopicModel, excerpts: bool, n_jobs: int | None, sample_size: int
    ) -> None:
        self.model = model
        self.excerpts = excerpts  # whether to store document text
        self.n_jobs = n_jobs
        self.n_documents = 0
        self.n_empty = 0  # documents with no known word
        capacity = 1 if model.n_topics > MAX_DETAILED_TOPICS else N_TOP_DOCUMENTS
        self.top_documents = [
            TopKCollector[RepresentativeDocument](capacity) for _ in range(model.n_topics)
        ]
        self.count_sample = ReservoirSampler(sample_size)
        self.evaluator: Evaluator | None = None
        has_words = model.vocabulary is not None
        self.shared_terms = SharedTermCounter(model.n_words) if has_words and not excerpts else None

    def add_batch(self, batch: Batch) -> None:
        native = self.model.weights.native
        source, n_threads = self.model.read_documents(batch.documents, self.n_jobs)
        corpus = source.to_corpus(n_threads)
        nonempty_rows = np.flatnonzero(count_distinct_words(corpus))
        if self.shared_terms is not None:
            self.shared_terms.add_documents(corpus, n_threads)
        self.n_documents += len(corpus)
        self.n_empty += len(corpus) - len(nonempty_rows)
        self.count_sample.add_batch(
            len(nonempty_rows),
            lambda indices: to_matrix(corpus.select_rows(nonempty_rows[indices]), n_threads),
        )
        proportions = native.infer_proportions(corpus, n_threads)[nonempty_rows]
        make_document = partial(self._make_document, batch, nonempty_rows)
        for collector, column in zip(self.top_documents, proportions.T, strict=True):
            collector.add_batch(column, make_document)
        if batch.targets is not None:
            if self.evaluator is None:
                self.evaluator = create_evaluator(self.model, self.count_sample.capacity)
            self.evaluator.add_batch(batch, native.compute_outputs(corpus, n_threads))

    def find_visible_terms(self) -> np.ndarray | None:
        """Return a mask of the terms that the report may show, or None if it may show all."""
        if self.shared_terms is None:
            return None
        is_visible = self.shared_terms.is_shared
        if (vocabulary := self.model.vocabulary) is not None:
            is_visible[: len(vocabulary.shared_mask)] |= vocabulary.shared_mask
        return is_visible

    def check_documents(self) -> None:
        """Raise if documents or targets were added, but none was usable."""
        if self.n_documents and self.n_empty == self.n_documents:
            raise ValueError("No document has a word that the model knows.")
        if self.evaluator is not None:
            self.evaluator.check_targets()

    def _make_document(self, batch: Batch, rows: np.ndarray, index: int) -> RepresentativeDocument:
        row, text = int(rows[index]), None
        if self.excerpts and isinstance(batch.documents, Texts):
            text = batch.documents.strings[row][:MAX_STORED_LENGTH].replace(TOKEN_SEPARATOR, " ")
        return RepresentativeDocument(batch.format_location(row), text)
