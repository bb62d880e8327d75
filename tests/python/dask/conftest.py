from support.sharding import holdout_corpus, sorted_corpus  # noqa: F401 (fixtures)
