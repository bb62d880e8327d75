"""The word vector estimators."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from pybplda._model.parameters import RUNTIME_PARAMETERS
from pybplda._utils.files import FilePath
from pybplda._utils.validation import make_not_fitted_error
from pybplda.embeddings._config import PARAMETER_NAMES, Algorithm, GloVeConfig, SkipGramConfig
from pybplda.embeddings._corpus import to_text_source
from pybplda.embeddings._evaluation import Score, score_analogies, score_similarities
from pybplda.embeddings._export import write_word2vec
from pybplda.embeddings._model import WordVectors
from pybplda.embeddings._plot import plot_words
from pybplda.embeddings._serialization import save_word_vectors
from pybplda.embeddings._train import train_word_vectors


class EmbeddingEstimator(TransformerMixin, BaseEstimator):
    """Holds an immutable `WordVectors`, which training replaces in one assignment."""

    _config_type: ClassVar[type[SkipGramConfig | GloVeConfig]]
    _model: WordVectors | None = None

    n_jobs: int | None

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    @property
    def vectors_(self) -> np.ndarray:
        """Words by components."""
        return self._get_model().vectors

    @property
    def context_vectors_(self) -> np.ndarray:
        """Each word's vector as a context."""
        return self._get_model().context_vectors

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each word's row, in order of descending count."""
        return self._get_model().vocabulary.word_ids

    @property
    def word_counts_(self) -> np.ndarray:
        """Each word's number of occurrences in training."""
        return self._get_model().word_counts

    @property
    def document_counts_(self) -> np.ndarray:
        """The number of training documents that contain each word."""
        return self._get_model().document_counts

    @property
    def n_iter_(self) -> int:
        """The number of epochs."""
        return self._get_model().n_epochs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Select the vocabulary and train its vectors. A failed fit leaves the previous model.

        Parameters
        ----------
        X : texts, token lists or pybplda.io.Stream
            Windows do not cross document boundaries. A stream is read twice, and may be larger
            than memory.
        y : ignored
        """
        self._model = train_word_vectors(self._make_config(), X)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Average the vectors of each document's words.

        Parameters
        ----------
        X : texts, token lists or pybplda.io.Stream

        Returns
        -------
        ndarray of shape (n_documents, n_components)
            Unknown words are ignored. A document with no known word gets zeros.
        """
        return self._get_model().embed_documents(X, self.n_jobs)

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit the model, and return the training documents' vectors."""
        documents = to_text_source(X)  # X may be an iterator, which can be read only once
        return self.fit(documents).transform(documents)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns of `transform`, such as ``skipgram0`` and ``skipgram1``."""
        prefix, n_components = type(self).__name__.lower(), self._get_model().n_components
        return np.array([f"{prefix}{i}" for i in range(n_components)], dtype=object)

    def most_similar(
        self, words: str | Iterable[str], n: int = 10, *, unlike: str | Iterable[str] = ()
    ) -> list[tuple[str, float]]:
        """Find the nearest neighbors of a word, or of several words' mean direction.

        Parameters
        ----------
        words : str or list of str
        n : int, default=10
        unlike : str or list of str, optional
            Words whose directions are subtracted.

        Returns
        -------
        list of (word, cosine)
            By descending cosine, excluding ``words`` and ``unlike``.

        Raises
        ------
        ValueError
            For a word that is not in the vocabulary. The message suggests similar spellings.
        """
        return self._get_model().find_neighbors(words, n, unlike)

    def similarity(self, first: str, second: str) -> float:
        """Return the cosine of two words' vectors, from -1 to 1."""
        return self._get_model().compute_similarity(first, second)

    def analogy(self, a: str, b: str, c: str, n: int = 10) -> list[tuple[str, float]]:
        """Complete "``a`` is to ``b`` as ``c`` is to what?", as (word, cosine) with the best first.

        The answers are the neighbors of b - a + c, excluding those three words.
        """
        return self.most_similar([b, c], n, unlike=[a])

    def widen_seed_words(self, seed_words: Iterable[Iterable[str]], n: int = 5) -> list[list[str]]:
        """Add neighbors to each topic's seed words, for a topic model's ``seed_words``.

        Parameters
        ----------
        seed_words : list of lists of str
        n : int, default=5
            The maximum number of words to add to a list. A word is added only to its nearest list,
            and to none if it is in a single document, since a topic model would drop it.

        Returns
        -------
        list of lists of str
            Each list's own words, followed by the new ones.
        """
        return self._get_model().expand_seed_words(seed_words, n)

    def score_similarities(self, path: FilePath, encoding: str = "utf-8") -> Score:
        """Correlate cosines with ratings, such as those of WordSim-353 or SimLex-999.

        Parameters
        ----------
        path : str or path
            Each line has two words and a rating, delimited by tabs, commas, semicolons or spaces.
            Other columns are ignored; if several hold numbers, a header must name the rating.
            Lines that start with ``#`` are skipped.
        encoding : str, default="utf-8"

        Returns
        -------
        Score
            Its ``value`` is Spearman's rank correlation.
        """
        return score_similarities(self._get_model(), path, encoding)

    def score_analogies(self, path: FilePath, encoding: str = "utf-8") -> Score:
        """Measure how often `analogy` ranks the expected word first.

        Parameters
        ----------
        path : str or path
            Each line has four words, as in "man king woman queen". Lines that start with ``:`` or
            ``#`` are skipped.
        encoding : str, default="utf-8"

        Returns
        -------
        Score
            Its ``value`` is the fraction of correct answers.
        """
        return score_analogies(self._get_model(), path, encoding)

    def plot(self, words: Iterable[str] | int = 50, *, dimensions: int = 2, ax: Any = None) -> Any:
        """Plot words on their first principal components. Requires matplotlib.

        Parameters
        ----------
        words : list of str or int, default=50
            The words, or the number of most frequent words.
        dimensions : {2, 3}, default=2
        ax : matplotlib.axes.Axes, optional
            By default, those of a new figure.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return plot_words(self._get_model(), words, dimensions, ax)

    def export(self, path: FilePath, *, binary: bool = False) -> None:
        """Write ``vectors_`` in a word2vec format, for other programs.

        Parameters
        ----------
        path : str or path
        binary : bool, default=False
            The binary format is smaller than the text format. Both are lossless.
        """
        write_word2vec(self._get_model(), path, binary=binary)

    def save(self, path: FilePath) -> None:
        """Write the model and the current parameters to one file, which `pybplda.load` reads.

        If writing fails, an existing file at ``path`` is unchanged.
        """
        model, parameters = self._get_model(), self._make_config().get_parameters()
        extra = {k: v for k, v in vars(self).items() if k.endswith("_") and not k.startswith("_")}
        save_word_vectors(replace(model, parameters=parameters, extra_attributes=extra), path)

    def _get_model(self) -> WordVectors:
        if (model := self._model) is None:
            raise make_not_fitted_error(self)
        return model

    def _make_config(self) -> SkipGramConfig | GloVeConfig:
        """Collect the parameters. Those that a user's subclass adds are not included."""
        names = (*PARAMETER_NAMES[self._config_type.algorithm], *RUNTIME_PARAMETERS)
        return self._config_type(**{name: getattr(self, name) for name in names})


class SkipGram(EmbeddingEstimator):
    """Word vectors by skip-gram with negative sampling (word2vec).

    Parameters
    ----------
    n_components : int, default=100
        The dimension of a vector.
    window : int, default=5
        A word's context is a random number of words on each side, from 1 to this.
    n_negatives : int, default=5
        Negative samples per pair, drawn in proportion to the word counts to the power 0.75.
    subsample : float, default=1e-3
        Words whose relative frequency is well above this are downsampled. 0 disables that.
    min_count : int or "auto", default="auto"
        Keep words that occur at least this often. "auto" is 5, or less below a million tokens.
    max_features : int, default=1_000_000
        Keep at most this many words: the most frequent.
    mask_identifiers : bool, default=True
        Replace URLs, e-mail addresses, long numbers and codes in texts with type tokens.
    learning_rate : float, default=0.025
        The initial step size. It decays linearly almost to zero.
    max_iter : int or "auto", default="auto"
        The number of epochs. "auto" is 5 from 20 million tokens on, and up to 50 for fewer.
    random_state : int, RandomState or None, default=None
        An integer gives the same vectors each time, for any ``n_jobs``.
    n_jobs : int or None, default=None
        Threads; None uses all that are available.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    vectors_ : ndarray of shape (n_words, n_components)
    context_vectors_ : ndarray of shape (n_words, n_components)
    vocabulary_ : dict of str to int
        Each word's row, in order of descending count.
    word_counts_, document_counts_ : ndarray of shape (n_words,)
        Each word's numbers of occurrences and of documents.
    n_iter_ : int

    Examples
    --------
    >>> texts = ["the cat purrs softly", "the kitten purrs softly", "my car needs petrol"] * 100
    >>> model = SkipGram(16, subsample=0, random_state=0).fit(texts)
    >>> [word for word, cosine in model.most_similar("cat", 1)]
    ['kitten']
    """

    _config_type = SkipGramConfig

    def __init__(
        self,
        n_components: int = 100,
        *,
        window: int = 5,
        n_negatives: int = 5,
        subsample: float = 1e-3,
        min_count: int | str = "auto",
        max_features: int = 1_000_000,
        mask_identifiers: bool = True,
        learning_rate: float = 0.025,
        max_iter: int | str = "auto",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.window = window
        self.n_negatives = n_negatives
        self.subsample = subsample
        self.min_count = min_count
        self.max_features = max_features
        self.mask_identifiers = mask_identifiers
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def predict_words(self, context: str | Iterable[str], n: int = 10) -> list[tuple[str, float]]:
        """Find the words that are most likely to occur near the words of ``context``.

        Parameters
        ----------
        context : str or list of str
            A text or its tokens. Unknown words are ignored, unless all are unknown.
        n : int, default=10

        Returns
        -------
        list of (word, probability)
            Over the words that are not in ``context``, after downsampling as in training.
        """
        return self._get_model().predict_words(context, n)


class GloVe(EmbeddingEstimator):
    """Word vectors whose dot products, with two biases, fit the log co-occurrence counts.

    Parameters
    ----------
    n_components : int, default=100
        The dimension of a vector.
    window : int, default=10
        The maximum distance of co-occurring words. At a distance d they count 1/d.
    max_count : float, default=10
        A pair with count n has the weight ``min(1, n / max_count) ** power``.
    power : float, default=0.75
        0 weights all pairs equally, which is unweighted matrix completion.
    min_count : int or "auto", default="auto"
        Keep words that occur at least this often. "auto" is 5, or less below a million tokens.
    max_features : int, default=1_000_000
        Keep at most this many words: the most frequent.
    mask_identifiers : bool, default=True
        Replace URLs, e-mail addresses, long numbers and codes in texts with type tokens.
    learning_rate : float, default=0.1
        AdaGrad's step size.
    max_iter : int or "auto", default="auto"
        The number of epochs. "auto" is 15 from 20 million tokens on, and up to 100 for fewer.
    random_state : int, RandomState or None, default=None
        An integer gives the same vectors each time, for any ``n_jobs``.
    n_jobs : int or None, default=None
        Threads; None uses all that are available.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    vectors_ : ndarray of shape (n_words, n_components)
        The sum of each word's two vectors: as a word, and as a context.
    context_vectors_ : ndarray of shape (n_words, n_components)
    biases_ : ndarray of shape (n_words, 2)
        As a word, and as a context.
    vocabulary_ : dict of str to int
        Each word's row, in order of descending count.
    word_counts_, document_counts_ : ndarray of shape (n_words,)
        Each word's numbers of occurrences and of documents.
    n_iter_ : int

    Examples
    --------
    >>> model = GloVe(16, random_state=0).fit(["the cat purrs", "the dog barks"])
    >>> model.vectors_.shape, model.vocabulary_["the"]
    ((5, 16), 0)
    """

    _config_type = GloVeConfig

    def __init__(
        self,
        n_components: int = 100,
        *,
        window: int = 10,
        max_count: float = 10,
        power: float = 0.75,
        min_count: int | str = "auto",
        max_features: int = 1_000_000,
        mask_identifiers: bool = True,
        learning_rate: float = 0.1,
        max_iter: int | str = "auto",
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.window = window
        self.max_count = max_count
        self.power = power
        self.min_count = min_count
        self.max_features = max_features
        self.mask_identifiers = mask_identifiers
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def biases_(self) -> np.ndarray:
        """Each word's two biases: as a word, and as a context."""
        return cast(np.ndarray, self._get_model().biases)


def wrap_word_vectors(model: WordVectors) -> EmbeddingEstimator:
    """Return a fitted estimator with the parameters and extra attributes of ``model``."""
    estimator = (GloVe if model.algorithm == Algorithm.GLOVE else SkipGram)(**model.parameters)
    estimator._model = model
    estimator.__dict__.update(model.extra_attributes)
    return estimator
