"""Word vectors, to explore a corpus's vocabulary and to find seed words for topics."""

# These imports are lazy, so that the commands run without scikit-learn.
lazy from pybplda._estimators.embeddings import GloVe, SkipGram
lazy from pybplda.embeddings._evaluation import Score

__all__ = ["GloVe", "Score", "SkipGram"]
