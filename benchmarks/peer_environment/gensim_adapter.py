"""gensim's skip-gram, coherence, count files and streamed LDA."""

from collections import deque
from pathlib import Path
from typing import Any, Self

import numpy as np
from gensim import corpora, matutils, models

CORPUS_CLASSES = {
    "ldac": corpora.BleiCorpus,
    "uci": corpora.UciCorpus,
    "mm": corpora.MmCorpus,
    "svmlight": corpora.SvmLightCorpus,
}


class SkipGram:
    def fit(self, path: Path, **options: Any) -> Self:
        """Train on a file with one line of space-separated tokens per document."""
        self.vectors = models.Word2Vec(corpus_file=str(path), sg=1, seed=0, **options).wv
        return self

    def save(self, path: Path) -> None:
        self.vectors.save(str(path), separately=[])

    def load(self, path: Path) -> Self:
        self.vectors = models.KeyedVectors.load(str(path))
        return self

    def get_words(self) -> list[str]:
        return self.vectors.index_to_key

    def get_vectors(self) -> np.ndarray:
        return self.vectors.vectors

    def transform(self, texts: list[str]) -> np.ndarray:
        return np.array([self.vectors.get_mean_vector(text.split() or [""]) for text in texts])

    def find_neighbors(self, words: list[str]) -> None:
        for word in words:
            self.vectors.most_similar(word)

    def solve_analogies(self, a: str, b: str, words: list[str]) -> None:
        for word in words:
            self.vectors.most_similar([b, word], [a])

    def export(self, path: Path, binary: bool) -> None:
        self.vectors.save_word2vec_format(str(path), binary=binary)


class Coherence:
    """The constructor builds the dictionary, so `compute_mean` excludes that time."""

    def __init__(
        self, top_words: list[list[str]], texts: list[list[str]], measure: str, n_processes: int
    ) -> None:
        dictionary = corpora.Dictionary(texts)
        reference: dict[str, Any] = {"texts": texts}
        if measure == "u_mass":
            reference = {"corpus": [dictionary.doc2bow(text) for text in texts]}
        self.model = models.CoherenceModel(
            topics=top_words,
            dictionary=dictionary,
            coherence=measure,
            processes=n_processes,
            **reference,
        )

    def compute_mean(self) -> float:
        return float(self.model.get_coherence())


class CountFile:
    """A count matrix on disk, in one of the formats of CORPUS_CLASSES."""

    def __init__(self, path: Path, file_format: str) -> None:
        self.path, self.corpus_class = str(path), CORPUS_CLASSES[file_format]

    def write_counts(self, counts: Any, words: list[str] | None = None) -> Self:
        self.words = words and dict(enumerate(words))
        corpus = matutils.Sparse2Corpus(counts, documents_columns=False)
        self.corpus_class.serialize(self.path, corpus, self.words)
        return self

    def iterate_documents(self) -> None:
        deque(self.corpus_class(self.path), maxlen=0)

    def fit_lda(self, class_name: str, n_topics: int, **options: Any) -> np.ndarray:
        """Stream the file through LdaModel or LdaMulticore, and return the topics."""
        corpus, model_class = self.corpus_class(self.path), getattr(models, class_name)
        return model_class(corpus, n_topics, self.words, random_state=0, **options).get_topics()
