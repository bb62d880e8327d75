"""Metrics for any topics-by-words matrix, whichever library fitted it."""

# These imports are lazy because training uses `_prediction`, and must not import SciPy.
lazy from pybplda.metrics._coherence import c_v, npmi, umass
lazy from pybplda.metrics._comparison import TopicMatch, diversity, match_topics
lazy from pybplda.metrics._perplexity import perplexity

__all__ = ["TopicMatch", "c_v", "diversity", "match_topics", "npmi", "perplexity", "umass"]
