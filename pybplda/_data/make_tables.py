"""Derives the tokenizer's character tables from Python's Unicode database. The build runs it.

``csrc/text/character_tables.h`` reads them, and ``docs/model-file.md`` gives their layout.
"""

import sys
import unicodedata

import numpy as np

BREAK, SPACE, LETTER, MARK, IDEOGRAPH, UNSPACED, HANGUL, SYMBOL = range(8)
BLOCK_SIZE = 64  # code points per block of the two-level table
HANGUL_SYLLABLES = range(0xAC00, 0xD7A4)
ZERO_WIDTH_SPACE = "\u200b"

SCRIPT_NAME_PREFIXES = {
    IDEOGRAPH: ("CJK ", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "BOPOMOFO", "YI ", "HENTAIGANA"),
    UNSPACED: ("THAI", "LAO ", "KHMER", "MYANMAR", "TAI ", "NEW TAI", "JAVANESE", "BALINESE"),
    HANGUL: ("HANGUL",),
}


def classify_character(character: str) -> int:
    """Return the tokenizer's class for ``character``."""
    category = unicodedata.category(character)
    if character in "\t\n\v\f\r'\u2010-_" + ZERO_WIDTH_SPACE or category[0] == "Z":
        return SPACE
    if category[0] == "M":
        return MARK
    if category[0] == "L" or category == "Nl":
        name = unicodedata.name(character, "")
        return next(
            (
                character_class
                for character_class, prefixes in SCRIPT_NAME_PREFIXES.items()
                if name.startswith(prefixes)
            ),
            LETTER,
        )
    if category[0] == "N":
        return LETTER
    return SYMBOL if category == "So" and character != "\ufffd" else BREAK


def fold_character(character: str) -> str:
    """Return the case-folded NFKD form of ``character``, or "" if it is invisible."""
    category = unicodedata.category(character)
    if ord(character) in HANGUL_SYLLABLES or character == ZERO_WIDTH_SPACE:
        return character
    if category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return ""
    if character == "\u0130":  # the Turkish capital I with a dot, which would keep the dot
        return "i"
    if character == "\u2019":  # the typeset apostrophe
        return "'"
    if character == "\u2122":  # the trade mark sign, which would add "tm" to its word
        return " "
    for _ in range(2):
        character = unicodedata.normalize("NFKD", character.casefold())
    return character


def make_tables() -> dict[str, np.ndarray]:
    """Return the four tables, keyed by their names in the model file."""
    entries = np.zeros(sys.maxunicode + 1, np.uint32)
    foldings = [0]
    compositions = []
    for code in range(len(entries)):
        character = chr(code)
        if unicodedata.category(character) in ("Cn", "Co", "Cs"):
            continue
        entry = classify_character(character) | unicodedata.combining(character) << 3
        if (folded := fold_character(character)) != character:
            entry |= len(foldings) << 11
            foldings += [len(folded), *map(ord, folded)]
        entries[code] = entry | (unicodedata.decimal(character, -1) + 1) << 28
        parts = unicodedata.decomposition(character).split()
        is_canonical_pair = len(parts) == 2 and not parts[0].startswith("<")
        if is_canonical_pair and unicodedata.is_normalized("NFC", character):
            compositions.append(int(parts[0], 16) << 42 | int(parts[1], 16) << 21 | code)
    distinct, blocks = np.unique(entries.reshape(-1, BLOCK_SIZE), axis=0, return_inverse=True)
    return {
        "blocks": blocks.ravel().astype(np.uint16),
        "entries": distinct.ravel(),
        "foldings": np.array(foldings, np.uint32),
        "compositions": np.array(sorted(compositions), np.uint64),
    }


if __name__ == "__main__":
    np.savez(sys.argv[1], **make_tables())  # type: ignore[arg-type]
