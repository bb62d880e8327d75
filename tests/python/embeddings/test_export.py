"""The word2vec text and binary formats."""

import numpy as np
import pytest

from pybplda.embeddings import GloVe


@pytest.mark.parametrize("binary", [False, True])
def test_an_export_has_the_word2vec_layout_and_exact_values(model, tmp_path, binary):
    model.export(tmp_path / "vectors", binary=binary)
    header, _, body = (tmp_path / "vectors").read_bytes().partition(b"\n")
    assert header == b"%d %d" % model.vectors_.shape
    for expected_word, expected_vector in zip(model.vocabulary_, model.vectors_, strict=True):
        word, _, body = body.partition(b" ")
        size = expected_vector.nbytes if binary else body.index(b"\n")
        values, terminator, body = body[:size], body[size : size + 1], body[size + 1 :]
        vector = np.frombuffer(values, "<f4") if binary else np.float32(values.split(b" "))
        assert (word.decode(), terminator) == (expected_word, b"\n")
        np.testing.assert_array_equal(vector, expected_vector)
    assert body == b""


def test_a_word_with_a_space_is_not_exported(tmp_path):
    with pytest.raises(ValueError, match="'New York'"):
        GloVe(2).fit([["New York", "city"]]).export(tmp_path / "vectors")
    assert list(tmp_path.iterdir()) == []
