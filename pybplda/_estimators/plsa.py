"""Probabilistic latent semantic analysis."""

from typing import Any

from pybplda._estimators.unsupervised import UnsupervisedEstimator
from pybplda._estimators.vectorizer import TextVectorizer
from pybplda._training.config import PLSA_MAX_ITER, PLSA_TOLERANCE
from pybplda._utils.enums import ModelType


class PLSA(UnsupervisedEstimator):
    """Topics by maximum likelihood, with no priors, fitted by EM.

    New documents are folded in with the topics fixed. `score` and `perplexity` smooth those
    proportions, so that a few words rule no topic out. `BPLDA` predicts unseen text better, above
    all on a small corpus.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The number of topics. "auto" is the cube root of the number of documents, up to 50.
    vectorizer : TextVectorizer, default=None
        Options for reading texts.
    max_iter : int, default=200
        The maximum number of iterations of EM.
    tol : float, default=2e-4
        Stop when an iteration raises the log likelihood by less than this for each word.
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
    topic_shares_ : ndarray of shape (n_components_,)
        Each topic's mean proportion in the training corpus. Topics are numbered by it.
    vocabulary_ : dict of str to int
        Each word's column, unless the model was fitted on counts with no words.
    loss_history_ : ndarray of shape (n_iter_,)
        The negative log likelihood for each training word. In memory, it never rises.

    Examples
    --------
    >>> texts = ["rain wind rain cloud", "cloud wind", "goal match goal team", "team match"]
    >>> sorted(PLSA(2, random_state=0).fit(texts).top_words(3)[0])[0] in ("cloud", "goal")
    True
    """

    _model_type = ModelType.PLSA

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        vectorizer: TextVectorizer | None = None,
        max_iter: int = PLSA_MAX_ITER,
        tol: float = PLSA_TOLERANCE,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.vectorizer = vectorizer
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
