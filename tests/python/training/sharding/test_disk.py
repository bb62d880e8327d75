"""Shards in a temporary file."""

import errno
import os
import resource
import signal
import tempfile

import pytest
from support.sharding import ShardedClassifier, ShardedLDA, make_row_stream

from pybplda._training.sharding.disk import DiskLoader
from pybplda._training.sharding.shards import CorpusStatistics
from pybplda.io import Stream


def test_statistics_from_partitioning_equal_those_of_the_stored_shards(sorted_corpus, monkeypatch):
    partition_rows, statistics = DiskLoader.partition_rows, []

    def partition_and_read(*arguments):
        resident, shards = partition_rows(*arguments)
        assert len(shards) > 5
        loaded = map(shards._load_shard, range(len(shards)))
        shard_statistics = (CorpusStatistics.from_shard(shard, 1) for shard in loaded)
        statistics.extend([shards.statistics, sum(shard_statistics, CorpusStatistics())])
        return resident, shards

    monkeypatch.setattr(DiskLoader, "partition_rows", partition_and_read)
    labels = [None if row % 3 == 0 else label for row, label in enumerate(sorted_corpus.labels)]
    ShardedClassifier(max_iter=1, random_state=0).fit(make_row_stream(sorted_corpus.texts, labels))
    actual, expected = statistics
    assert actual.n_rows > actual.n_labeled > 0
    for name in ("n_rows", "n_labeled", "word_statistics", "group_sizes"):
        assert getattr(actual, name) == pytest.approx(getattr(expected, name))


def test_the_shard_file_is_private_unlinked_and_closed(sorted_corpus, tmp_path, monkeypatch):
    files, create_file = [], tempfile.TemporaryFile

    def create_and_check_file(**options):
        files.append(create_file(**options))
        status = os.fstat(files[0].fileno())
        assert status.st_mode & 0o077 == 0 and status.st_nlink == 0
        return files[0]

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(tempfile, "TemporaryFile", create_and_check_file)
    ShardedLDA(3, max_iter=1).fit(Stream.of_rows(sorted_corpus.texts))
    assert files[0].closed and not os.listdir(tmp_path)


def test_a_failed_shard_write_names_tmpdir_and_keeps_the_previous_model(sorted_corpus):
    model = ShardedLDA(3, max_iter=1).fit(sorted_corpus.texts[:50])
    before = model.components_
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError, match="TMPDIR") as raised:
            model.fit(Stream.of_rows(sorted_corpus.texts))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert raised.value.errno == errno.EFBIG and model.components_ is before
