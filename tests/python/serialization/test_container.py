"""The container format: checksums, versions, dtypes and atomic writes."""

import json
import os
import stat
import subprocess
import zlib

import numpy as np
import pytest
import safetensors.numpy
from support.model_files import COUNTS, rewrite_model_file

import pybplda
from pybplda import PLSA
from pybplda._serialization.container import read_container, write_container


def test_the_checksum_and_padding_match_the_specification(model_path):
    data = model_path.read_bytes()
    arrays = safetensors.numpy.load(data)
    assert arrays["~checksum"].tobytes() == data[-4:] == zlib.crc32(data[:-4]).to_bytes(4, "little")
    assert arrays["topic_word"].shape == (4, 16)


def test_every_truncation_and_corrupted_byte_is_rejected(model_path):
    data = model_path.read_bytes()
    random = np.random.default_rng(0)
    for offset in range(len(data)):
        flipped = (
            data[:offset] + bytes([data[offset] ^ random.integers(1, 256)]) + data[offset + 1 :]
        )
        for damaged in (data[:offset], flipped):
            model_path.write_bytes(damaged)
            with pytest.raises(pybplda.ModelFileError, match=r"truncated|damaged|version"):
                pybplda.load(model_path)


def test_a_model_loads_from_a_pipe_and_other_input_is_rejected(model_path):
    with subprocess.Popen(["cat", model_path], stdout=subprocess.PIPE) as cat:
        assert pybplda.load(f"/dev/fd/{cat.stdout.fileno()}").n_components_ == 2
    endless_process = subprocess.Popen(["yes"], stdout=subprocess.PIPE)
    with endless_process, pytest.raises(pybplda.ModelFileError, match="not a pybplda model"):
        pybplda.load(f"/dev/fd/{endless_process.stdout.fileno()}")


def test_a_future_format_version_is_rejected(model_path):
    rewrite_model_file(model_path, lambda description, _: description.update(format_version=77))
    with pytest.raises(pybplda.ModelFileError, match="format version 77"):
        pybplda.load(model_path)


def test_a_failed_save_leaves_the_previous_file_intact(model_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError("No space left on device")

    before = model_path.read_bytes()
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        PLSA(2).fit(COUNTS).save(model_path)
    assert model_path.read_bytes() == before
    assert list(model_path.parent.iterdir()) == [model_path]


def test_saving_preserves_permissions_and_follows_symlinks(model_path):
    model_path.chmod(0o600)
    link = model_path.with_name("link")
    link.symlink_to(model_path)
    PLSA(2).fit(COUNTS).save(link)
    assert isinstance(pybplda.load(model_path), PLSA)
    assert stat.S_IMODE(model_path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "dtype", ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]
)
def test_arrays_of_any_layout_round_trip_and_open_as_safetensors(dtype, tmp_path):
    grid = np.arange(15).astype(dtype).reshape(3, 5)
    arrays = {"grid": grid, "transposed": grid.T, "column": grid[::-1, 1], "empty": grid[:0]}
    write_container(path := tmp_path / "arrays", {}, arrays)
    for loaded in (read_container(path)[1], safetensors.numpy.load_file(path)):
        for name, array in arrays.items():
            np.testing.assert_array_equal(loaded[name], array, strict=True)


@pytest.mark.parametrize("dtype", ["?", ">f4", "c8", "U1"])
def test_an_array_of_an_unsupported_dtype_is_not_written(dtype, model_path):
    before = model_path.read_bytes()
    with pytest.raises(TypeError, match="Cannot save unsupported"):
        write_container(model_path, {}, {"unsupported": np.ones(2, dtype)})
    assert model_path.read_bytes() == before


def test_a_header_too_long_to_read_is_not_written(model_path):
    before, (description, arrays) = model_path.read_bytes(), read_container(model_path)
    with pytest.raises(ValueError, match="above the limit of 100"):
        write_container(model_path, description, arrays, max_header_size=100)
    assert model_path.read_bytes() == before


@pytest.mark.parametrize(("dtype", "size"), [("BOOL", 1), ("BF16", 2), ("C64", 8)])
def test_an_array_of_an_unsupported_dtype_is_not_read(dtype, size, tmp_path):
    header = {
        "__metadata__": {"pybplda": '{"format_version": 1}'},
        "unsupported": {"dtype": dtype, "shape": [1], "data_offsets": [0, size]},
        "~checksum": {"dtype": "U8", "shape": [4], "data_offsets": [size, size + 4]},
    }
    text = json.dumps(header).encode()
    body = len(text).to_bytes(8, "little") + text + bytes(size)
    (tmp_path / "unsupported").write_bytes(body + zlib.crc32(body).to_bytes(4, "little"))
    with pytest.raises(pybplda.ModelFileError, match=f"of type {dtype}|unknown type"):
        pybplda.load(tmp_path / "unsupported")
