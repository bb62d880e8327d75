"""The word2vec formats: a line with the matrix shape, then each word, a space and its vector."""

from pybplda._utils.file_types import FileType
from pybplda._utils.files import FilePath, open_atomic
from pybplda.embeddings._model import WordVectors


def write_word2vec(model: WordVectors, path: FilePath, *, binary: bool) -> None:
    """Write the vectors of ``model`` to ``path`` atomically, without loss of precision."""
    words = [word.encode() for word in model.vocabulary.words]
    for word in words:
        if word.split() != [word]:
            raise ValueError(
                f"The word2vec formats cannot hold the word {word.decode()!r}, because whitespace "
                "is their delimiter. Join its parts, as with '_', in the token lists."
            )
    row_format = b" ".join([b"%.9g"] * model.n_components)  # nine digits round-trip a float32
    with open_atomic(path, FileType.WORD2VEC) as file:
        file.write(b"%d %d\n" % model.vectors.shape)
        for word, vector in zip(words, model.vectors.astype("<f4", copy=False), strict=True):
            values = vector.tobytes() if binary else row_format % tuple(vector.tolist())
            file.write(b"%s %s\n" % (word, values))
