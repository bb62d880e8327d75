"""Random texts in several scripts, and access to the tokenizer."""

import random

from pybplda import _core
from pybplda._data.vocabulary import load_default_tables

ALPHABETS = {
    "latin": "aAeEiIoOsSnNßẞſﬁǆÅÅéÉñøłỆệĲ²９Ａ𝐀\u0301\u0323\u0302\u0308\u0327\u030a",
    "greek and cyrillic": "αΑσςΣάΐΰϐµΩЙйёЁиИеӝ\u0301\u0306\u0308\u0313",
    "indic": "कखड़ढ़नऩिीु़्ेोాిైైకష్কোৌো",
    "arabic and hebrew": "اآأبﻻﺑيئשבוﬠשׁ\u0653\u0654\u064e\u0651\u05c1\u05bc",
}
MIXED_ALPHABET = (
    "".join(ALPHABETS.values()) + "中文かがｶﾞกำน้한국어😀\u200d\ud800\0\1" + " " * 30 + ".,'-"
)


def tokenize_text(text):
    return _core.tokenize_text(text, load_default_tables(mask_identifiers=False).native)


def make_random_texts(alphabet, count, max_length, seed=0):
    generator = random.Random(seed)
    return [
        "".join(generator.choices(alphabet, k=generator.randrange(max_length)))
        for _ in range(count)
    ]
