"""The parts of their docstrings that the classifier and the regressor share."""

PARAMETERS = """
    n_components : int or "auto", default="auto"
        The number of topics. "auto" follows the number of outputs and of documents.
    preset : {"default", "published"}, default="default"
        "published" is the algorithm of Chen et al. (2015) with its settings, a fixed number of
        epochs and no early stopping. The preset supplies every parameter that is left as None.
    seed_words : list of list of str, default=None
        Topic i is pinned to the words of list i. Column numbers may stand for words.
    vectorizer : TextVectorizer, default=None
        Options for reading texts.
    early_stopping : bool, default=True
        Hold out some rows to decide when to stop and to calibrate, then learn from them too.
    validation_fraction : float, default=0.1
        The fraction to hold out, up to 5,000 rows. If that is under 40, none are, and
        cross-validation calibrates instead.
    max_iter : int, default=None
        The maximum number of backpropagation epochs: 50. The published preset makes exactly this
        many: 5 to 50, for about 1,200 steps.
    batch_size : int, default=None
        8 to 256 by the size of the corpus, or 100 as published.
    learning_rate : float, default=None
        The learning rate of the topics: 0.7, scaled by the size of the corpus, or 0.01 as
        published.
    n_layers : int, default=None
        Inference steps: 2, or 10 as published.
    step_rule : {"power", "constant", "line_search_kl", "line_search_l1"}, default=None
        "power", or "line_search_kl" as published.
    step_size : float, default=None
        The power (1.5), the constant step (0.01), or where line search starts (1).
    alpha : float or array of shape (n_components,), default=None
        The Dirichlet prior on proportions: 1 + 7 / n_components, or 1.001 as published.
    beta : float, default=None
        The Dirichlet prior on topics, for the published preset only: 1.0001.
    gamma : float, default=None
        The softmax's inverse temperature, or the Gaussian's variance: 1.
    random_state : int, RandomState or None, default=None
        One seed gives the same bytes for any number of threads.
    n_jobs : int or None, default=None
        Threads; None uses all that are available.
    verbose : bool, default=False
        Show a progress bar."""

ATTRIBUTES = """
    components_ : ndarray of shape (n_components_, n_words)
        Each topic's distribution over the words.
    coef_ : ndarray of shape (n_outputs, n_components_)
        The logits or predicted values are ``transform(X) @ coef_.T``. If a numeric target lies on
        a bounded scale, such as ratings, its values are then clipped to that scale.
    word_weights_ : ndarray of shape (n_words,)
        How much each word counts in inference.
    background_topic_ : int or None
        The topic that holds the common words.
    topic_shares_ : ndarray of shape (n_components_,)
        Each topic's mean proportion in the training corpus. Topics are numbered by it, pinned ones
        first.
    vocabulary_ : dict of str to int
        Each word's column, unless the model was fitted on counts with no words.
    loss_history_, validation_loss_history_ : ndarray
        The mean loss on the training rows and on the held-out ones, after each half epoch (after
        each epoch, as published).
    validation_score_, baseline_score_ : float or None
        Accuracy, micro-F1 or R² on the held-out rows before they were learned, and the same for
        always predicting the training average. Small data is cross-validated; None if too small.
    n_iter_ : int
        Backpropagation epochs, rounded up."""
