"""Evaluation of word vectors on files of similarity ratings and of analogies."""

import math
import os
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import spearmanr

from pybplda._data.vocabulary import Vocabulary
from pybplda._utils.files import FilePath
from pybplda.embeddings._model import WordVectors
from pybplda.embeddings._questions import read_analogies, read_ratings

MAX_BATCH_SCORES = 2**24  # analogies times words in one matrix product


class Score(NamedTuple):
    """A model's result on a file of questions.

    Attributes
    ----------
    value : float
        Spearman's correlation, or the fraction of correct answers. NaN if it is undefined.
    n_scored : int
        The number of questions whose words are all in the vocabulary. The others are skipped.
    n_questions : int
    """

    value: float
    n_scored: int
    n_questions: int


def score_similarities(model: WordVectors, path: FilePath, encoding: str = "utf-8") -> Score:
    """Return Spearman's correlation between the cosines and the ratings at ``path``."""
    questions, all_ratings = read_ratings(os.fspath(path), encoding)
    word_ids, is_known = _encode_questions(model.vocabulary, questions)
    first, second = map(model.compute_unit_vectors, word_ids.T)
    cosines = (first * second).sum(axis=1)
    ratings = np.array(all_ratings)[is_known]
    is_defined = len(word_ids) > 1 and np.ptp(cosines) > 0 and np.ptp(ratings) > 0
    correlation = float(spearmanr(cosines, ratings)[0]) if is_defined else math.nan
    return Score(correlation, len(word_ids), len(questions))


def score_analogies(model: WordVectors, path: FilePath, encoding: str = "utf-8") -> Score:
    """Return the fraction of the analogies at ``path`` whose fourth word ranks first."""
    questions = read_analogies(os.fspath(path), encoding)
    word_ids, _ = _encode_questions(model.vocabulary, questions)
    n_correct, batch_size = 0, max(MAX_BATCH_SCORES // model.n_words, 1)
    for start in range(0, len(word_ids), batch_size):
        batch = word_ids[start : start + batch_size].T
        query_ids, answer_ids = batch[:3], batch[3]
        a, b, c = map(model.compute_unit_vectors, query_ids)
        scores = (b - a + c) @ model.vectors.T
        scores *= model.inverse_norms
        scores[np.arange(len(scores)), query_ids] = -np.inf
        n_correct += int((scores.argmax(axis=1) == answer_ids).sum())
    accuracy = n_correct / len(word_ids) if len(word_ids) else math.nan
    return Score(accuracy, len(word_ids), len(questions))


def _encode_questions(
    vocabulary: Vocabulary, questions: list[list[str]]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the word ids of the questions whose words are all known, and a mask of those."""

    def find_word_id(word: str) -> int:
        word_id = vocabulary.find_word_id(word)
        return vocabulary.word_ids.get(word.lower(), -1) if word_id is None else word_id

    word_ids = np.array([[find_word_id(word) for word in words] for words in questions])
    is_known = word_ids.min(axis=1) >= 0
    return word_ids[is_known], is_known
