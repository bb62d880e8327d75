"""Appending terms to a vocabulary."""

from itertools import pairwise

import numpy as np
import pytest

from pybplda._data.vocabulary import Vocabulary, load_default_tables, pack_terms


def test_a_vocabulary_extended_in_steps_equals_one_built_at_once():
    rng = np.random.default_rng(0)
    words = [f"w{index}{'x' * (index % 20)}" for index in range(400)]
    texts = tuple(" ".join(rng.choice(words, 40)) for _ in range(50))
    tables, terms = load_default_tables(), []
    vocabularies = [Vocabulary.from_packed(*pack_terms([]), tables)]
    for start in range(0, len(words), 10):
        known = set(words[: start + 10])
        bigrams = {" ".join(p) for t in texts for p in pairwise(t.split()) if known.issuperset(p)}
        new_terms = words[start : start + 10] + sorted(bigrams.difference(terms))[:5]
        vocabularies.append(vocabularies[-1].append_terms(new_terms))
        terms += new_terms
    for vocabulary in vocabularies[1:]:
        rebuilt = Vocabulary.from_arrays(vocabulary.to_arrays())
        assert vocabulary.words == terms[: len(vocabulary)]
        term_ids = vocabulary.native.find_terms(*pack_terms(terms))
        assert term_ids.tolist() == [
            *range(len(vocabulary)),
            *[-1] * (len(terms) - len(vocabulary)),
        ]
        counts = (
            instance.native.wrap_texts(texts).to_corpus(1).to_arrays(1)
            for instance in (vocabulary, rebuilt)
        )
        assert all(map(np.array_equal, *counts, strict=True))
    for duplicate in (terms[0], terms[-1], next(term for term in terms if " " in term)):
        with pytest.raises(ValueError, match="is a duplicate"):
            vocabularies[-1].append_terms([duplicate])
