"""Scores on files of similarity ratings and of analogies."""

import gzip
import math

import pytest
from scipy.stats import spearmanr


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("# a comment\n", "{}\t{}\t{}\n"),
        ("\ufeffWord 1,Word 2,Human (mean)\r\n", '"{}", {},{}\r\n'),
        ("\n", "{}  {} {} \n"),
        ("", "{}\t\t{}\t{}\n"),
        ("word1\tword2\tPOS\tSimLex999\tconc(w1)\tSD(SimLex)\n", "{}\t{}\t\t{}\t2.7\t0.4\n"),
        ("Word 1,Word 2,Human (mean),1,2\n", "{},{},{},3,4\n"),
        (",a,b,raters,rating,note\n", '7,{},{},12,{},"near; or not"\n'),
        ("", "{} {} verb {} synonyms\n"),
    ],
)
def test_the_similarity_score_is_independent_of_the_file_layout(model, tmp_path, header, line):
    pairs = [("T0w1", "t0w2", 9), ("t0w1", "t1w2", 2), ("t1w1", "t2w2", 3), ("t2w0", "t2w5", 7.5)]
    text = header + "".join(line.format(*pair) for pair in [*pairs, ("t0w1", "unknown", 1)])
    (tmp_path / "pairs").write_bytes(text.encode())
    expected = spearmanr([model.similarity(a, b) for a, b, _ in pairs], [p[2] for p in pairs])[0]
    assert model.score_similarities(tmp_path / "pairs") == (pytest.approx(expected), 4, 5)


def test_the_analogy_score_is_top_1_accuracy(model, tmp_path):
    (first, _), (second, _) = model.analogy("t0w0", "t1w0", "t0w1", 2)
    lines = [": a section", *(f"t0w0 T1W0 t0w1 {d}" for d in (first, first, second, "unknown"))]
    (tmp_path / "questions").write_text("\n".join(lines), "utf-8")
    assert model.score_analogies(tmp_path / "questions") == (pytest.approx(2 / 3), 3, 4)
    (tmp_path / "questions").write_text("w x y z")
    assert math.isnan(model.score_analogies(tmp_path / "questions").value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no questions"),
        (b"a b 1\na b\n", "line 2.*3 fields"),
        (b"a b 1\nnew york city 5\n", "line 2.*not a number"),
        (b"a b 12 1\n", 'line 1.*several columns.*"rating"'),
        (b"a,b,score,raters\na,b,,12\n", "line 2.*not a number"),
        (b"a b 1\na b high\n", "line 2.*not a number"),
        (b"caf\xe9 b 1\n", "line 1.*set encoding"),
    ],
)
def test_an_invalid_ratings_file_raises_with_the_cause(model, tmp_path, data, message):
    (tmp_path / "pairs").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        model.score_similarities(tmp_path / "pairs")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_gzipped_file_is_read_in_the_given_encoding(model, tmp_path, encoding, newline):
    text = newline.join(["café t0w0 9", "t0w1 t1w1 1", "t2w0 t2w1 5"])
    (tmp_path / "pairs.gz").write_bytes(gzip.compress(text.encode(encoding)))
    assert model.score_similarities(tmp_path / "pairs.gz", encoding)[1:] == (3, 3)


def test_an_analogy_requires_four_fields(model, tmp_path):
    (tmp_path / "questions").write_text(": section\na b c d\na b c\n")
    with pytest.raises(ValueError, match="line 3: expected 4 fields, not 3"):
        model.score_analogies(tmp_path / "questions")
