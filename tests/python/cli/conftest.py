import csv
import io
import json
from dataclasses import dataclass

import numpy as np
import pytest

from pybplda.cli import main

MOOD_WORDS = {
    "bad": ["awful", "dull", "boring", "waste"],
    "fair": ["okay", "average", "middling", "passable"],
    "good": ["great", "superb", "moving", "café"],
}
COMMON_WORDS = ["the", "film", "was", "a", "and", "plot", "actor", "scene"]
STARS = {"bad": 1, "fair": 3, "good": 10}


@dataclass
class CommandResult:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.stdout, newline="")))


@pytest.fixture
def streaming_limits():
    """The limits that `run_cli` passes. A test module may override this fixture."""
    return None


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capsys, streaming_limits):
    """Run a command in an empty directory, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run_line(line, *extra_arguments, status=0, limits=None):
        arguments = [*line.split(), *extra_arguments]
        if arguments[0] != "info":
            arguments.append("--threads=1")
        try:
            actual_status = main(arguments, limits=limits or streaming_limits)
        except SystemExit as error:
            actual_status = error.code
        command_result = CommandResult(actual_status, *capsys.readouterr())
        assert actual_status == status, command_result.stderr
        return command_result

    return run_line


@pytest.fixture
def run_failing_cli(run_cli):
    """Run a command that must fail, and return its error line."""

    def run_line(line, *extra_arguments):
        command_result = run_cli(line, *extra_arguments, status=1)
        assert command_result.stdout == ""
        error_line = command_result.stderr.splitlines()[-1]
        assert error_line.startswith("pybplda: error: ")
        return error_line

    return run_line


@pytest.fixture
def reviews():
    rng = np.random.default_rng(0)
    moods = list(MOOD_WORDS) * 20
    return [
        {
            "review": " ".join([*rng.choice(MOOD_WORDS[mood], 4), *rng.choice(COMMON_WORDS, 4)]),
            "id": f"r{index}",
            "mood": mood,
            "stars": STARS[mood],
            "price": round(STARS[mood] - 5 + rng.random(), 3),
        }
        for index, mood in enumerate(moods)
    ]


@pytest.fixture
def write_rows(tmp_path):
    """Save rows as CSV or JSON Lines, by the extension."""

    def write_file(name, rows):
        with open(tmp_path / name, "w", newline="", encoding="utf-8") as file:
            if name.endswith(".jsonl"):
                file.writelines(json.dumps(row) + "\n" for row in rows)
            else:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)

    return write_file


@pytest.fixture
def training_result(run_cli, write_rows, reviews):
    """Write r.csv, and train the model m on its mood column."""
    write_rows("r.csv", reviews)
    return run_cli("train r.csv --target mood -o m")
