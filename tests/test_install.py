"""The installed tree, after it has been moved, and the rules of the source tree."""

import os
import re
import sys

import pytest

from reports import line_with
from support import BUILD, PROGRAMS, ROOT, SANITIZERS, build, our_frames, run

SANITIZE = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def assert_names_itself(program, **options):
    lines = run(program, **options).stdout.splitlines()
    assert lines[0] == f"inner:{line_with('where_am_i.c', '/* here */')}"
    assert [line.split(":")[0] for line in lines[1:3]] == ["middle", "main"]


def test_pkg_config(prefix, tmp_path):
    environment = {**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    flags = run("pkg-config", "--cflags", "--libs", "clew", env=environment).stdout.split()
    program = build(tmp_path / "p", "gcc", "-O2", "-g", *SANITIZE, "where_am_i.c", *flags)
    assert_names_itself(program, env={**os.environ, "LD_LIBRARY_PATH": f"{prefix}/lib"})


def test_cmake_package(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(user C)
        find_package(clew 0.1 REQUIRED)
        foreach(library clew static)
          add_executable(${{library}} "{PROGRAMS}/where_am_i.c")
          target_link_libraries(${{library}} clew::${{library}})
        endforeach()
    """)
    flags = " ".join(["-DCMAKE_C_FLAGS=-g", *SANITIZE])
    run("cmake", "-S", tmp_path, "-B", tmp_path / "b", f"-DCMAKE_PREFIX_PATH={prefix}", flags)
    run("cmake", "--build", tmp_path / "b")
    assert_names_itself(tmp_path / "b/clew")
    assert_names_itself(tmp_path / "b/static")


@pytest.mark.unsanitized
def test_static_program_unwinds_with_libc_alone(prefix, tmp_path):
    options = ["-O2", "-g", "-static", "-DUNWINDS_ONLY", f"-I{prefix}/include"]
    program = build(tmp_path / "p", "gcc", *options, "where_am_i.c", f"-L{prefix}/lib", "-lclew")
    frames = our_frames(program, [int(pc, 16) for pc in run(program).stdout.split()])
    names = [name for answer in frames for name, _ in answer]
    assert names[:3] == ["inner", "middle", "main"] and names[-1] == "_start"


def test_link_acts_as_addr2line(prefix):
    assert run(prefix / "libexec/clew/addr2line", "-e", "/bin/true", "0").stdout == "??:0\n"
    assert run(prefix / "bin/clew", "--version").stdout.startswith("clew 0.")


@pytest.mark.parametrize("options", [["-D", "lib/libclew.so"], ["-g", "lib/libclew.a"]])
def test_only_clew_names_are_exported(prefix, options):
    listing = run("nm", "--defined-only", *options, cwd=prefix).stdout
    names = re.findall(r"^\w+ \w (\w+)$", listing, re.MULTILINE)
    assert "clew_backtrace" in names
    assert [name for name in names if not name.startswith(("clew_", "__odr_asan"))] == []


@pytest.mark.parametrize("language", [["gcc", "-xc", "-std=c99"], ["g++", "-xc++", "-std=c++11"]])
def test_each_header_compiles_alone_and_is_in_clew_h(prefix, language):
    headers = sorted((prefix / "include/clew").glob("*.h"))
    strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", f"-I{prefix}/include"]
    run(*language, *strict, *headers)
    included = run(*language, "-M", f"-I{prefix}/include", prefix / "include/clew/clew.h").stdout
    assert [header.name for header in headers if str(header) not in included] == []


def test_layer_check_catches_an_upward_include(tmp_path):
    check = [sys.executable, ROOT / "scripts/check_layers.py"]
    run(*check)
    (tmp_path / "dwarf").mkdir()
    (tmp_path / "dwarf/a.c").write_text('#include "base/span.h"\n#include "object/elf.h"\n')
    assert "dwarf may not use object" in run(*check, tmp_path, check=False).stderr


def test_base_layer_against_brute_force(tmp_path):
    sources = [ROOT / f"src/base/{name}.c" for name in ("arena", "sort", "range_map", "table")]
    options = ["-O1", "-D_GNU_SOURCE", f"-I{ROOT}/src", *SANITIZE]
    run(build(tmp_path / "p", "gcc", *options, "base_properties.c", *sources))
