"""Latent Dirichlet allocation without labels."""

from typing import Any

import numpy as np

from pybplda._analysis.posterior import compute_credible_intervals, sample_documents
from pybplda._estimators.unsupervised import UnsupervisedEstimator
from pybplda._estimators.vectorizer import TextVectorizer
from pybplda._utils.enums import ModelType
from pybplda._utils.validation import draw_seed


class BPLDA(UnsupervisedEstimator):
    """Latent Dirichlet allocation on mirror-descent inference.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The number of topics. "auto" is the cube root of the number of documents, up to 50.
    preset : {"default", "published"}, default="default"
        The default is online EM that stops by itself. "published" is the algorithm of Chen et al.
        (2015): the gradient at the MAP proportions, and stochastic mirror descent. The preset
        supplies every parameter that is left as None.
    alpha : float or array of shape (n_components,), default=None
        The Dirichlet prior on proportions, scikit-learn's ``doc_topic_prior``: 5 / n_components,
        or 1.001 as published. With one for each topic, the topics keep that order.
    beta : float, default=None
        The Dirichlet prior on topics, scikit-learn's ``topic_word_prior``: 1.8 /
        n_components, or 1.0001 as published.
    seed_words : list of list of str, default=None
        Topic i is pinned to the words of list i. Column numbers may stand for words.
    vectorizer : TextVectorizer, default=None
        Options for reading texts.
    early_stopping : bool, default=True
        Hold out some documents to decide when to stop, then learn from them too. If False, make
        exactly ``max_iter`` epochs.
    validation_fraction : float, default=0.1
        The fraction to hold out, up to 500 documents. If that is under 40, the training documents
        are monitored instead.
    max_iter : int, default=None
        The maximum number of epochs: 100. The published preset makes exactly this many: 5 to 50,
        for about 1,200 steps.
    batch_size : int, default=None
        8 to 1,024 by the size of the corpus, or 100 as published.
    learning_rate : float, default=None
        A multiplier of the step size of online EM (1), or the published rate (0.01).
    n_layers : int, default=None
        Inference steps for new documents: 10.
    step_rule : {"power", "constant", "line_search_kl", "line_search_l1"}, default=None
        "power", or "line_search_kl" as published.
    step_size : float, default=None
        The power (1.5), the constant step (0.01), or where line search starts (1).
    random_state : int, RandomState or None, default=None
        One seed gives the same bytes for any number of threads.
    n_jobs : int or None, default=None
        Threads; None uses all that are available.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_words)
        Each topic's distribution over the words.
    alpha_ : ndarray of shape (n_components_,)
        The prior on proportions.
    topic_shares_ : ndarray of shape (n_components_,)
        Each topic's mean proportion in the training corpus. Topics are numbered by it, pinned ones
        first.
    vocabulary_ : dict of str to int
        Each word's column, unless the model was fitted on counts with no words.
    validation_score_, baseline_score_ : float or None
        Perplexity on the held-out documents before they were learned, and a single topic's.
    loss_history_, validation_loss_history_ : ndarray
        The negative log likelihood for each training word, some of them masked in inference,
        and for each held-out word, by epoch.

    Examples
    --------
    >>> texts = ["rain wind rain cloud", "cloud wind", "goal match goal team", "team match"] * 20
    >>> model = BPLDA(2, random_state=0).fit(texts)
    >>> sorted(sorted(words) for words in model.top_words(3))
    [['cloud', 'rain', 'wind'], ['goal', 'match', 'team']]
    """

    _model_type = ModelType.LDA

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        preset: str = "default",
        alpha: Any = None,
        beta: float | None = None,
        seed_words: list[list[str]] | None = None,
        vectorizer: TextVectorizer | None = None,
        early_stopping: bool = True,
        validation_fraction: float = 0.1,
        max_iter: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        n_layers: int | None = None,
        step_rule: str | None = None,
        step_size: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.preset = preset
        self.alpha = alpha
        self.beta = beta
        self.seed_words = seed_words
        self.vectorizer = vectorizer
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.n_layers = n_layers
        self.step_rule = step_rule
        self.step_size = step_size
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def alpha_(self) -> Any:
        """The Dirichlet prior on proportions."""
        return self.__topic_model__().alpha

    @property
    def validation_score_(self) -> float | None:
        """Perplexity on the held-out rows, before they were trained on."""
        return self.__topic_model__().history.validation_score

    @property
    def baseline_score_(self) -> float | None:
        """The same score for a single topic."""
        return self.__topic_model__().history.baseline_score

    def sample(
        self, n_documents: int = 1, length: int = 100, *, random_state: Any = None
    ) -> tuple[Any, np.ndarray]:
        """Draw new documents from the model.

        Parameters
        ----------
        n_documents : int, default=1
        length : int, default=100
            The number of words in each.
        random_state : int, RandomState or None, default=None

        Returns
        -------
        counts : sparse matrix of shape (n_documents, n_words)
            Its columns are those of ``components_`` and ``vocabulary_``.
        proportions : ndarray of shape (n_documents, n_components_)
            Each document's true topic proportions, drawn from Dirichlet(``alpha_``).
        """
        generator = np.random.default_rng(draw_seed(random_state))
        return sample_documents(self.__topic_model__(), n_documents, length, generator)

    def credible_intervals(self, X: Any, level: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """Bound each document's topic proportions.

        The bounds are central intervals of the posterior given the fitted topics and ``alpha_``,
        with each word's topic marginalized out. It is sampled, with the same draws on every call.

        Parameters
        ----------
        X : texts, token lists or a documents-by-words count matrix
        level : float, default=0.9
            The probability that an interval holds the true proportion.

        Returns
        -------
        lower, upper : ndarray of shape (n_documents, n_components_)
        """
        return compute_credible_intervals(self.__topic_model__(), X, level, self.n_jobs)
