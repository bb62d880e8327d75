"""Incremental training, for ``partial_fit``.

A model that is trained this way keeps expected counts in ``topic_word``, so a row's sum is its
word's count so far. The other saved state is ``word_history`` and `IncrementalState`.
"""
