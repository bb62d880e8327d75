"""An immutable vocabulary, with the character tables of its tokenizer."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from pybplda import _core
from pybplda._data.documents import Texts

TABLE_NAMES = ("blocks", "entries", "foldings", "compositions")
MASK_IDENTIFIERS_RULE = b"mask_identifiers"  # as in csrc/text/token_rules.h


def pack_terms(terms: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the concatenated UTF-8 bytes of ``terms``, and the offset of each."""
    encoded = [term.encode("utf-8", "surrogatepass") for term in terms]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return np.frombuffer(b"".join(encoded), np.uint8), offsets


class CharacterTables:
    """The Unicode data and the rules of the tokenizer. Each model file holds its own copy.

    ``arrays["rules"]`` holds the names of the optional rules. Format version 1 has none.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = {name: arrays[name] for name in TABLE_NAMES}
        rules = arrays["rules"].tobytes() if "rules" in arrays else b""
        self.native = _core.CharacterTables(**self.arrays, rules=rules)
        if rules:
            self.arrays["rules"] = np.frombuffer(rules, np.uint8)


@cache
def load_default_tables(mask_identifiers: bool = True) -> CharacterTables:
    """Return the tables for new models."""
    with np.load(Path(_core.__file__).with_name("characters.npz")) as arrays:
        rules = np.frombuffer(MASK_IDENTIFIERS_RULE if mask_identifiers else b"", np.uint8)
        return CharacterTables({**arrays, "rules": rules})


class Vocabulary:
    """Maps terms, which are words or bigrams, to word ids. Without tables it reads only tokens.

    ``shared_mask`` marks the terms that several distinct documents of ``fit`` shared. It does not
    extend to terms that were appended later.
    """

    def __init__(
        self,
        native: _core.Vocabulary,
        tables: CharacterTables | None,
        shared_mask: np.ndarray | None = None,
    ) -> None:
        self.native = native
        self.tables = tables
        self.shared_mask = np.zeros(0, bool) if shared_mask is None else shared_mask
        if self.shared_mask.ndim != 1 or len(self.shared_mask) > len(native):
            raise ValueError(
                f"shared_mask has shape {self.shared_mask.shape}, for {len(native):,} terms."
            )

    @classmethod
    def from_packed(
        cls,
        data: np.ndarray,
        offsets: np.ndarray,
        tables: CharacterTables | None,
        shared_mask: np.ndarray | None = None,
    ) -> Self:
        """Create a vocabulary from a result of `pack_terms`."""
        native = _core.Vocabulary(data, offsets, tables.native if tables else None)
        return cls(native, tables, shared_mask)

    @classmethod
    def from_words(cls, words: Iterable[str]) -> Self:
        """Create a vocabulary from the ``words`` argument of ``fit``: a list, or a dict to ids."""
        terms = [] if isinstance(words, str) else list(words)
        if isinstance(words, Mapping):
            terms.sort(key=words.__getitem__)
        if not terms or not all(isinstance(term, str) for term in terms):
            raise ValueError("words must be a list of strings, one for each column of X.")
        if len(set(terms)) < len(terms):
            raise ValueError(f"words lists {Counter(terms).most_common(1)[0][0]!r} more than once.")
        return cls.from_packed(*pack_terms(terms), None)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Invert `to_arrays`."""
        table_arrays = {
            name.removeprefix("characters."): array
            for name, array in arrays.items()
            if name.startswith("characters.")
        }
        tables = CharacterTables(table_arrays) if table_arrays else None
        shared_mask = arrays["words.shared"] != 0 if "words.shared" in arrays else None
        return cls.from_packed(arrays["words.bytes"], arrays["words.offsets"], tables, shared_mask)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the terms and tables, keyed by their names in the model file."""
        arrays = dict(zip(("words.bytes", "words.offsets"), self.native.get_terms(), strict=True))
        if self.shared_mask.any():
            arrays["words.shared"] = self.shared_mask.view(np.uint8)
        if self.tables:
            arrays |= {f"characters.{name}": array for name, array in self.tables.arrays.items()}
        return arrays

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary.from_arrays, (self.to_arrays(),)

    def __len__(self) -> int:
        return len(self.native)

    @cached_property
    def words(self) -> list[str]:
        """Every term, in order of word id."""
        return self.decode_word_ids(np.arange(len(self)))

    @cached_property
    def word_ids(self) -> dict[str, int]:
        """The word id of every term."""
        return {word: word_id for word_id, word in enumerate(self.words)}

    @property
    def has_bigrams(self) -> bool:
        return self.native.has_bigrams()

    def decode_word_ids(self, word_ids: np.ndarray) -> list[str]:
        """Return the terms with these ids, without decoding all the others."""
        return self.native.decode_word_ids(word_ids)

    def find_word_id(self, term: str) -> int | None:
        """Return the id of ``term``, as given or after normalization by the tokenizer."""
        if term not in self.word_ids and self.tables:
            term = " ".join(_core.tokenize_text(term, self.tables.native))
        return self.word_ids.get(term)

    def find_unknown_terms(self, terms: Iterable[str]) -> list[str]:
        """Return those of ``terms`` that have no id."""
        terms = list(terms)
        return list(compress(terms, self.native.find_terms(*pack_terms(terms)) < 0))

    def append_terms(self, terms: list[str]) -> Vocabulary:
        """Return a vocabulary in which the new ``terms`` have the next ids."""
        if not terms:
            return self
        return Vocabulary(
            self.native.append_terms(*pack_terms(terms)), self.tables, self.shared_mask
        )

    def remove_terms(self, word_ids: np.ndarray) -> tuple[Vocabulary, np.ndarray]:
        """Return a vocabulary without these terms or their bigrams, and a mask of the kept ids."""
        is_kept = np.ones(len(self), bool)
        is_kept[word_ids] = False
        if self.has_bigrams:
            removed = {self.words[word_id] for word_id in word_ids}
            is_kept &= [removed.isdisjoint(term.split(" ")) for term in self.words]
        data, offsets = self.native.get_terms()
        lengths = np.diff(offsets)
        kept_offsets = np.r_[0, np.cumsum(lengths[is_kept])]
        kept_data = data[np.repeat(is_kept, lengths)]
        shared_mask = self.shared_mask[is_kept[: len(self.shared_mask)]]
        return Vocabulary.from_packed(kept_data, kept_offsets, self.tables, shared_mask), is_kept

    def wrap_texts(self, texts: Texts) -> _core.Source:
        """Return a view that counts the terms of ``texts`` as the core reads them."""
        if texts.is_tokenized:
            if any(texts.strings) and self.has_bigrams:
                raise ValueError(
                    "X holds token lists, but this model was fitted on raw text and counts "
                    "bigrams, which token lists would miss. Pass texts, as in fit."
                )
        elif self.tables is None and any(texts.strings):
            raise ValueError(
                "X holds texts, but this model was not fitted on raw text, so it has no tokenizer. "
                "Pass token lists or counts, as in fit."
            )
        return self.native.wrap_texts(texts.strings)
