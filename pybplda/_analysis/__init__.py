"""Functions of a `TopicModel`: scores, tables, document search, sampling and model selection."""
