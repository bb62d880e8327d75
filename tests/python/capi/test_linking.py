"""The C library's symbols, and the build flags that ``pybplda flags`` prints."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from pybplda._installation import get_library
from pybplda.cli import main


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbols")
def test_only_the_api_is_exported_and_no_thread_can_start():
    def list_symbols(option):
        output = subprocess.check_output(["nm", "-D", option, get_library()], text=True)
        return [line.split()[-1] for line in output.splitlines()]

    assert {name.partition("_")[0] for name in list_symbols("--defined-only")} == {"bplda"}
    thread_prefixes = ("GOMP_", "omp_", "__kmp", "pthread_create")
    assert not [
        name for name in list_symbols("--undefined-only") if name.startswith(thread_prefixes)
    ]


@pytest.mark.parametrize("options", [[], ["--static", "--cflags", "--libs"]])
def test_flags_build_a_program(options, model_path, tmp_path, capsys):
    assert main(["flags", *options]) == 0
    source = Path(__file__).parents[3] / "examples/c/predict.c"
    flags = shlex.split(capsys.readouterr().out)
    subprocess.run(["cc", source, *flags, "-o", tmp_path / "p"], check=True)
    output = subprocess.check_output(
        [tmp_path / "p", model_path], input="t2w0 t2w1 t2w2\n", text=True
    )
    assert output.startswith("2\t")


def test_flags_find_the_cmake_package(capsys):
    assert main(["flags", "--cmake-dir", "--json"]) == 0
    assert Path(json.loads(capsys.readouterr().out)["cmake_dir"], "bplda-config.cmake").is_file()
