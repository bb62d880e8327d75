"""Write the input files of the benchmarks."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

lazy import pandas as pd

from corpora import shuffle_indices


def write_table(path: Path, texts: Sequence[str], labels: Sequence[Any]) -> Path:
    """Write the columns "text" and "label" as .csv, .jsonl or .parquet, by the suffix of `path`."""
    frame = pd.DataFrame({"text": texts, "label": labels})
    match path.suffix:
        case ".csv":
            frame.to_csv(path, index=False, lineterminator="\r\n")
        case ".jsonl":
            frame.to_json(path, orient="records", lines=True, force_ascii=False)
        case _:
            frame.to_parquet(path)
    return path


def read_with_pandas(path: Path) -> list[str]:
    """Read a file of `write_table`, and return its texts as Python strings."""
    if path.suffix == ".jsonl":
        return pd.read_json(path, lines=True)["text"].tolist()
    return (pd.read_csv if path.suffix == ".csv" else pd.read_parquet)(path)["text"].tolist()


def read_lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def pretokenize_texts(texts: Iterable[str]) -> list[str]:
    """Lowercase each text and put spaces around punctuation, as fastText expects."""
    return [" ".join(re.findall(r"\w+|[^\w\s]", text.lower())) for text in texts]


def write_fasttext_file(path: Path, texts: Sequence[str], labels: Sequence[Any]) -> Path:
    """Write pretokenized `texts` in random order, because fastText does not shuffle."""
    order = shuffle_indices(len(texts)).tolist()
    path.write_text("".join(f"__label__{labels[i]} {texts[i]}\n" for i in order), "utf-8")
    return path
