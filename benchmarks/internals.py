"""The benchmarks' uses of pybplda's private modules, apart from the constants in ablation.py."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from pybplda import _core
from pybplda._data.rows import TrainingData
from pybplda._data.vocabulary import Vocabulary, load_default_tables
from pybplda._training import TrainingConfig, train_model
from pybplda._training.config import ShardingConfig
from pybplda._utils.enums import ModelType
lazy from pybplda._estimators.embeddings import wrap_word_vectors
lazy from pybplda.embeddings._config import Algorithm
lazy from pybplda.embeddings._model import WordVectors


def list_instruction_sets() -> list[str]:
    """Return the values of PYBPLDA_ISA that this CPU supports."""
    return _core.list_instruction_sets()


def tokenize_texts(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield pybplda's tokens of each text, so that a peer can train on the same ones."""
    tables = load_default_tables().native
    return (_core.tokenize_text(text, tables) for text in texts)


def wrap_vectors(words: list[str], vectors: np.ndarray) -> Any:
    """Return a fitted model that holds a peer's vectors, so that the same code scores them."""
    counts = np.ones(len(words), np.int64)
    model = WordVectors(
        algorithm=Algorithm.SKIP_GRAM,
        parameters={},
        vocabulary=Vocabulary.from_words(words),
        vectors=vectors,
        context_vectors=vectors,
        word_counts=counts,
        document_counts=counts,
        n_epochs=1,
    )
    return wrap_word_vectors(model)


def fit_streamed_topics(stream: Any, shard_size: int, **parameters: Any) -> np.ndarray:
    """Return the topics of `BPLDA(**parameters)`, with `shard_size` nonzero counts per shard."""
    sharding = ShardingConfig(shard_size=shard_size)
    config = TrainingConfig(model_type=ModelType.LDA, sharding=sharding, **parameters)
    return train_model(config, TrainingData(stream)).weights.components
