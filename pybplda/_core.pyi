"""The native core. Not a public interface; csrc/python holds the bindings."""

from collections.abc import Callable

import numpy as np

PADDING: int
COMPILER: str
OPENMP: bool

def get_instruction_set() -> str: ...
def list_instruction_sets() -> list[str]: ...
def get_openmp_thread_limit() -> int: ...

class Source:
    def __len__(self) -> int: ...
    @property
    def n_words(self) -> int: ...
    def to_corpus(self, n_threads: int) -> Source: ...
    # The remaining methods require the result of `to_corpus`.
    def select_rows(self, rows: np.ndarray) -> Source: ...
    def get_offsets(self) -> np.ndarray: ...
    def to_arrays(self, n_threads: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
    def compute_fingerprints(self, n_threads: int) -> np.ndarray: ...
    def compute_word_statistics(self, log_counts: bool, n_threads: int) -> np.ndarray: ...

def wrap_sparse_rows(
    offsets: np.ndarray, words: np.ndarray, counts: np.ndarray, n_words: int
) -> Source: ...
def group_near_duplicates(
    documents: Source,
    word_weights: np.ndarray,
    min_shared_weight: float,
    min_similarity: float,
    n_threads: int,
) -> np.ndarray: ...
def match_near_duplicates(
    documents: Source,
    references: Source,
    word_weights: np.ndarray,
    min_shared_weight: float,
    min_similarity: float,
    n_threads: int,
) -> np.ndarray: ...

class UnknownTokenRule(ValueError): ...

class CharacterTables:
    def __init__(
        self,
        blocks: np.ndarray,
        entries: np.ndarray,
        foldings: np.ndarray,
        compositions: np.ndarray,
        rules: bytes,
    ) -> None: ...

class Vocabulary:
    def __init__(
        self, bytes: np.ndarray, offsets: np.ndarray, tables: CharacterTables | None
    ) -> None: ...
    def __len__(self) -> int: ...
    def get_terms(self) -> tuple[np.ndarray, np.ndarray]: ...
    def find_terms(self, bytes: np.ndarray, offsets: np.ndarray) -> np.ndarray: ...
    def decode_word_ids(self, word_ids: np.ndarray) -> list[str]: ...
    def has_bigrams(self) -> bool: ...
    def append_terms(self, bytes: np.ndarray, offsets: np.ndarray) -> Vocabulary: ...
    def extend_from_texts(
        self,
        texts: tuple[str, ...],
        min_document_count: int,
        max_terms: int,
        bigrams: bool,
        stop_words: tuple[str, ...],
        n_threads: int,
    ) -> tuple[Vocabulary, Source]: ...
    def wrap_texts(self, texts: tuple[str, ...]) -> Source: ...

class WordFrequencyCounter:
    def __init__(self, tables: CharacterTables | None, capacity: int) -> None: ...
    def add_texts(self, texts: tuple[str, ...], n_threads: int) -> None: ...
    def merge_counts(
        self,
        bytes: np.ndarray,
        offsets: np.ndarray,
        document_counts: np.ndarray,
        occurrence_counts: np.ndarray,
        n_texts: int,
    ) -> None: ...
    def get_words(self) -> tuple[np.ndarray, np.ndarray]: ...
    def get_document_counts(self) -> np.ndarray: ...
    def get_occurrence_counts(self) -> np.ndarray: ...
    @property
    def n_texts(self) -> int: ...

def build_vocabulary(
    texts: tuple[str, ...],
    tables: CharacterTables | None,
    min_document_count: int,
    max_document_count: int,
    max_terms: int,
    bigrams: bool,
    drop_frequent: bool,
    stop_words: tuple[str, ...],
    protected_words: tuple[str, ...],
    n_threads: int,
    corpus_frequencies: WordFrequencyCounter | None = None,
) -> tuple[Vocabulary, Source]: ...
def compute_text_fingerprints(texts: tuple[str, ...]) -> np.ndarray: ...
def are_all_strings(items: tuple[object, ...]) -> bool: ...
def tokenize_text(text: str, tables: CharacterTables) -> list[str]: ...
def explain_documents(
    model: Model,
    documents: Source,
    vocabulary: Vocabulary | None,
    output: int,
    against: int,
    n_threads: int,
) -> tuple[np.ndarray, ...]: ...
def find_token_spans(
    vocabulary: Vocabulary, single_text: Source
) -> tuple[np.ndarray, list[bytes]]: ...
def initialize_rows(
    rows: np.ndarray,
    n_topics: int,
    noise: float,
    masses: np.ndarray | None,
    seed: int,
    n_threads: int,
) -> np.ndarray: ...
def add_sparse_product(
    base: tuple[np.ndarray, ...],
    left: tuple[np.ndarray, ...],
    right: tuple[np.ndarray, ...],
    n_columns: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def mix_rows(
    rows: np.ndarray,
    row_scales: np.ndarray,
    added_masses: np.ndarray,
    added_distribution: np.ndarray,
    n_threads: int,
) -> np.ndarray: ...
def interpolate_rows(
    rows: np.ndarray, scale: float, other: np.ndarray, other_scales: np.ndarray, n_threads: int
) -> np.ndarray: ...
def apply_row_deltas(
    rows: np.ndarray, deltas: np.ndarray, gains: np.ndarray, min_fraction: float, n_threads: int
) -> np.ndarray: ...
def reorder_columns(
    rows: np.ndarray, order: np.ndarray, scales: np.ndarray, n_threads: int
) -> None: ...

class Model:
    def __init__(
        self,
        topic_word: np.ndarray,
        column_scale: np.ndarray,
        word_weights: np.ndarray,
        prior: np.ndarray,
        coef: np.ndarray,
        mean_proportions: np.ndarray,
        mean_outputs: np.ndarray,
        output_offsets: np.ndarray,
        output_scales: np.ndarray,
        step_rule: str,
        n_layers: int,
        step_size: float,
        log_counts: bool,
        head: str,
        gamma: float,
        output_bounds: np.ndarray | None = None,
        short_prior: np.ndarray | None = None,
    ) -> None: ...
    def infer_proportions(self, documents: Source, n_threads: int) -> np.ndarray: ...
    def compute_outputs(self, documents: Source, n_threads: int) -> np.ndarray: ...
    def count_known_words(self, documents: Source, n_threads: int) -> np.ndarray: ...
    def compute_log_likelihoods(
        self, documents: Source, proportions: np.ndarray, n_threads: int
    ) -> np.ndarray: ...

class TopicOptimizer: ...

def create_mirror_descent_optimizer(
    model: Model,
    column_sums: np.ndarray,
    squared_gradients: np.ndarray,
    learning_rate: float,
    epsilon: float,
    prior: float,
) -> TopicOptimizer: ...
def create_adagrad_optimizer(
    model: Model,
    column_sums: np.ndarray,
    squared_gradients: np.ndarray,
    weight_squared_gradients: np.ndarray,
    initial_topic_word: np.ndarray,
    proximal_weight: float,
    learning_rate: float,
    weight_learning_rate: float,
) -> TopicOptimizer: ...
def create_online_em_optimizer(
    model: Model, column_sums: np.ndarray, retained_counts: np.ndarray, pseudocounts: np.ndarray
) -> TopicOptimizer: ...

class Trainer:
    def __init__(
        self,
        optimizer: TopicOptimizer,
        documents: Source,
        batch_size: int,
        n_threads: int,
        *,
        learn_words: bool = False,
        targets: np.ndarray | None = None,
        label_weights: np.ndarray | None = None,
        label_pseudocount: float = 0,
        error_limit: float = 0,
        dropout: float = 0,
        initial_proportions: np.ndarray | None = None,
        word_mask_rate: float = 0,
        unmasked_loss_weight: float = 0,
        coef_learning_rate: float = 0,
        coef_first_moments: np.ndarray | None = None,
        coef_second_moments: np.ndarray | None = None,
    ) -> None: ...
    def train_rows(self, rows: np.ndarray, n_completed_steps: int, seed: int) -> float: ...

def encode_texts(vocabulary: Vocabulary, texts: tuple[str, ...], n_threads: int) -> np.ndarray: ...

class SkipGramTrainer:
    def __init__(
        self,
        word_vectors: np.ndarray,
        context_vectors: np.ndarray,
        n_components: int,
        tokens: np.ndarray,
        rows: np.ndarray,
        keep_probabilities: np.ndarray,
        noise_weights: np.ndarray,
        window: int,
        n_negatives: int,
        n_partitions: int,
        chunk_size: int,
        seed: int,
    ) -> None: ...
    @property
    def n_chunks(self) -> int: ...
    def train_chunks(
        self, start: int, stop: int, start_rate: float, stop_rate: float, n_threads: int
    ) -> None: ...

class CooccurrenceCounter:
    def __init__(
        self, tokens: np.ndarray, start: int, stop: int, rows: np.ndarray, window: int
    ) -> None: ...
    def count_group(self, group: int, n_groups: int) -> np.ndarray: ...
    def finalize_group(
        self,
        group: int,
        n_groups: int,
        previous_counts: list[np.ndarray],
        n_partitions: int,
        seed: int,
    ) -> tuple[np.ndarray, list[int]]: ...

class GloveTrainer:
    def __init__(
        self,
        word_vectors: np.ndarray,
        context_vectors: np.ndarray,
        n_components: int,
        states: np.ndarray,
        learning_rate: float,
        max_count: float,
        power: float,
        n_partitions: int,
    ) -> None: ...
    def add_group(self, entries: np.ndarray, offsets: list[int]) -> None: ...
    def train_groups(self, n_threads: int) -> None: ...

class InvalidModelFile(Exception): ...

def read_arrays(
    file_name: str,
    read_into: Callable[[memoryview], int | None],
    size: int,
    parse_description: Callable[[str], None],
) -> dict[str, tuple[str, list[int], np.ndarray]]: ...
