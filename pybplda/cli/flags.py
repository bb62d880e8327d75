"""``pybplda flags``."""

from argparse import ArgumentParser, Namespace
lazy import shlex
lazy from pathlib import Path

from pybplda.cli._terminal import print_result
lazy from pybplda._installation import get_include, get_library

SUMMARY = "Print the flags that build a C or C++ program with libbplda."


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``flags``."""
    add = parser.add_argument
    add("--cflags", action="store_true", help="the compiler's flags")
    add("--libs", action="store_true", help="the linker's flags")
    add("--cmake-dir", action="store_true", help="instead, the directory for CMake's bplda_DIR")
    add("--static", action="store_true", help="link the static library")


def run_command(args: Namespace) -> None:
    """Print the flags, quoted for a shell."""
    directory = Path(get_library()).parent
    if args.cmake_dir:
        cmake_directory = str(directory / "cmake" / "bplda")
        print_result({"cmake_dir": cmake_directory}, [cmake_directory], args.json)
        return
    flags = {}
    if args.cflags or not args.libs:
        flags["cflags"] = [f"-I{get_include()}"]
    if args.libs or not args.cflags:
        flags["libs"] = _list_linker_flags(directory, args.static)
    print_result(flags, [shlex.join(flag for group in flags.values() for flag in group)], args.json)


def _list_linker_flags(directory: Path, is_static: bool) -> list[str]:
    """Static linking also needs the runtime libraries of the compiler that built libbplda."""
    if not is_static:
        return [f"-L{directory}", f"-Wl,-rpath,{directory}", "-lbplda"]
    pkg_config = (directory / "pkgconfig" / "bplda.pc").read_text("utf-8")
    return [str(directory / "libbplda.a"), *pkg_config.partition("Libs.private:")[2].split()]
