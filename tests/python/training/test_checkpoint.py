"""Checkpoints: an interrupted fit resumes to the same model file."""

import contextlib
import errno
import os
import subprocess
import sys
import time

import pytest
from support.sharding import (
    ShardedClassifier,
    ShardedLDA,
    ShardedPLSA,
    ShardedRegressor,
    make_row_stream,
)

import pybplda
from pybplda._serialization.container import read_container
from pybplda._training.checkpoint import Checkpoint
from pybplda._training.step import TrainingStep


def make_eager_checkpoint(path):
    """Return a checkpoint that is written before every job."""
    return Checkpoint(path, interval_range=(0, 0), max_overhead=1e9)


@contextlib.contextmanager
def record_jobs(monkeypatch, stop_at=None):
    """Yield the results of the core's trainer, and interrupt the fit after job ``stop_at``."""
    results, create_trainer = [], TrainingStep.create_trainer

    def create_recording_trainer(*arguments):
        train_rows = create_trainer(*arguments)

        def train_and_record(rows, seed):
            results.append(train_rows(rows, seed))
            if len(results) == stop_at:
                raise KeyboardInterrupt
            return results[-1]

        return train_and_record

    with monkeypatch.context() as patch:
        patch.setattr(TrainingStep, "create_trainer", create_recording_trainer)
        patch.setattr(os, "fsync", lambda _: None)
        yield results


def serialize_model(model, directory):
    model.save(directory / "model.bplda")
    return (directory / "model.bplda").read_bytes()


ESTIMATOR_FACTORIES = {
    "classifier": lambda: ShardedClassifier(random_state=0),
    "regressor": lambda: ShardedRegressor(random_state=0),
    "lda": lambda: ShardedLDA(4, max_iter=3, random_state=0),
    "plsa": lambda: ShardedPLSA(4, max_iter=4, random_state=0),
    "published": lambda: ShardedClassifier(4, preset="published", max_iter=2, random_state=0),
}


@pytest.mark.parametrize(
    ("name", "is_streamed"),
    [(name, is_streamed) for name in ESTIMATOR_FACTORIES for is_streamed in (False, True)][:-1],
)
def test_an_interrupted_fit_resumes_to_the_same_bytes(
    name, is_streamed, sorted_corpus, tmp_path, monkeypatch
):
    data = sorted_corpus.texts, sorted_corpus.labels
    data = (make_row_stream(*data),) if is_streamed else data
    path = tmp_path / "fit.checkpoint"
    with record_jobs(monkeypatch) as jobs:
        expected = serialize_model(ESTIMATOR_FACTORIES[name]().fit(*data), tmp_path)
    for stop_at in {2, len(jobs) // 2, len(jobs) - 1, len(jobs)}:
        with record_jobs(monkeypatch, stop_at), pytest.raises(KeyboardInterrupt):
            ESTIMATOR_FACTORIES[name]().fit(*data, checkpoint=make_eager_checkpoint(path))
        with record_jobs(monkeypatch) as remaining_jobs:
            model = ESTIMATOR_FACTORIES[name]().set_params(n_jobs=1).fit(*data, checkpoint=path)
        assert serialize_model(model, tmp_path) == expected
        assert len(remaining_jobs) == len(jobs) - stop_at + 1
        assert os.listdir(tmp_path) == ["model.bplda"]


@pytest.fixture
def checkpoint_path(sorted_corpus, tmp_path, monkeypatch):
    """The checkpoint of a classifier's fit that was interrupted after seven jobs."""
    path = tmp_path / "fit.checkpoint"
    with record_jobs(monkeypatch, 7), pytest.raises(KeyboardInterrupt):
        ShardedClassifier().fit(
            sorted_corpus.texts, sorted_corpus.labels, checkpoint=make_eager_checkpoint(path)
        )
    return path


def test_an_unseeded_fit_resumes_with_the_saved_seed(checkpoint_path, sorted_corpus):
    original_bytes, results = checkpoint_path.read_bytes(), []
    for _ in range(2):
        checkpoint_path.write_bytes(original_bytes)
        model = ShardedClassifier().fit(
            sorted_corpus.texts, sorted_corpus.labels, checkpoint=checkpoint_path
        )
        results.append(model.components_.tobytes())
    assert results[0] == results[1]


def test_the_checkpoint_of_another_fit_is_rejected_and_unchanged(checkpoint_path, sorted_corpus):
    original_bytes = checkpoint_path.read_bytes()
    texts, labels = sorted_corpus.texts, sorted_corpus.labels
    with pytest.raises(ValueError, match="other settings"):
        ShardedClassifier(7).fit(texts, labels, checkpoint=checkpoint_path)
    with pytest.raises(ValueError, match="other data"):
        ShardedClassifier().fit(texts, labels[::-1], checkpoint=checkpoint_path)
    with pytest.raises(ValueError, match="other validation data"):
        ShardedClassifier().fit(
            texts, labels, validation_data=(texts, labels), checkpoint=checkpoint_path
        )
    with pytest.raises(pybplda.ModelFileError, match="checkpoint"):
        pybplda.load(checkpoint_path)
    assert checkpoint_path.read_bytes() == original_bytes


def test_a_file_that_is_not_a_checkpoint_is_never_replaced(sorted_corpus, tmp_path):
    model = ShardedLDA(2, max_iter=1).fit(sorted_corpus.texts)
    original_bytes = serialize_model(model, tmp_path)
    (tmp_path / "notes").write_text("my notes")
    for name in ("model.bplda", "notes"):
        with pytest.raises(ValueError, match="not a checkpoint"):
            model.fit(sorted_corpus.texts, checkpoint=tmp_path / name)
    assert (tmp_path / "model.bplda").read_bytes() == original_bytes
    assert (tmp_path / "notes").read_text() == "my notes"


def test_a_full_disk_is_reported_and_leaves_the_previous_checkpoint_intact(
    checkpoint_path, sorted_corpus, monkeypatch
):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    original_bytes = checkpoint_path.read_bytes()
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError, match=r"checkpoint.*No space left"):
        ShardedClassifier().fit(
            sorted_corpus.texts,
            sorted_corpus.labels,
            checkpoint=make_eager_checkpoint(checkpoint_path),
        )
    assert checkpoint_path.read_bytes() == original_bytes and read_container(checkpoint_path)
    assert os.listdir(checkpoint_path.parent) == [checkpoint_path.name]


# Runs ``pybplda train`` with small shards, and with a checkpoint before every job.
TRAIN_SCRIPT = """
import sys
from dataclasses import replace
from pybplda._training import train_model
from pybplda._training.checkpoint import Checkpoint
from pybplda._training.config import ShardingConfig
from pybplda.cli import main, train

def train_with_small_shards(config, data):
    return train_model(replace(config, sharding=ShardingConfig(shard_size=6000)), data)

train.train_model = train_with_small_shards
train.Checkpoint = lambda path: Checkpoint(path, interval_range=(0, 0), max_overhead=1e9)
sys.exit(main("train texts.txt --stream -k 5 --passes 25 -o".split() + sys.argv[1:]))
"""


def test_a_killed_command_resumes_to_the_same_bytes_and_removes_its_files(sorted_corpus, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(sorted_corpus.texts))
    options = {
        "cwd": tmp_path,
        "env": os.environ | {"TMPDIR": str(tmp_path)},
        "stdout": subprocess.DEVNULL,
    }
    subprocess.run([sys.executable, "-c", TRAIN_SCRIPT, "uninterrupted"], check=True, **options)
    command, path = (
        [sys.executable, "-c", TRAIN_SCRIPT, "resumed", "--checkpoint=state"],
        tmp_path / "state",
    )
    size = 0
    for _ in range(2):
        with subprocess.Popen(command, **options) as process:
            while process.poll() is None and not (
                path.exists() and path.stat().st_size > size + 500
            ):
                time.sleep(0.001)
            process.kill()
        assert process.returncode < 0
        size = path.stat().st_size
    subprocess.run(command, check=True, **options)
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "uninterrupted").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["resumed", "texts.txt", "uninterrupted"]
