"""fastText's classifier, as an object and as a command.

fasttext_adapter.py train TRAIN_FILE MODEL N_THREADS
fasttext_adapter.py predict MODEL TEXT_FILE OUTPUT_FILE
"""

import sys
import time
from pathlib import Path
from typing import Any, Self

import fasttext


class Classifier:
    """Texts are set, and labels fetched, in calls of their own, to keep them out of timeouts."""

    def fit(self, path: Path, n_threads: int, **options: Any) -> Self:
        self.model = fasttext.train_supervised(str(path), thread=n_threads, verbose=0, **options)
        return self

    def save(self, path: Path) -> None:
        self.model.save_model(str(path))

    def load(self, path: Path) -> Self:
        self.model = fasttext.load_model(str(path))
        return self

    def set_texts(self, texts: list[str]) -> Self:
        self.texts = texts
        self.lines = [text + "\n" for text in texts]
        return self

    def predict_batch(self) -> Self:
        self.labels, _ = self.model.predict(self.texts)
        return self

    def get_labels(self) -> list[str]:
        return [labels[0].removeprefix("__label__") for labels in self.labels]

    def predict_each(self) -> None:
        """Predict one text per call, through the compiled binding, which is the fastest way."""
        for line in self.lines:
            self.model.f.predict(line, 1, 0.0, "strict")

    def measure_latencies(self, n_epochs: int) -> list[float]:
        """Return the seconds of each call that `predict_each` makes."""
        predict, latencies = self.model.f.predict, []
        for line in self.lines * n_epochs:
            start = time.perf_counter()
            predict(line, 1, 0.0, "strict")
            latencies.append(time.perf_counter() - start)
        return latencies


def main() -> None:
    match sys.argv[1:]:
        case ["train", train_path, model_path, n_threads]:
            Classifier().fit(Path(train_path), int(n_threads)).save(Path(model_path))
        case ["predict", model_path, text_path, output_path]:
            texts = Path(text_path).read_text("utf-8").split("\n")
            labels, _ = fasttext.load_model(model_path).predict(texts)
            Path(output_path).write_text("".join(row[0] + "\n" for row in labels), "utf-8")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
