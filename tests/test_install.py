"""The installed tree, after it has been moved, and the rules of the source tree."""

import os
import re
import sys

import pytest

from install_support import (
    LIB, assert_names_itself, assert_reports_crash, crashing_program, install_and_move,
)
from support import PROGRAMS, ROOT, SANITIZERS, build, our_frames, run

SANITIZE = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
LANGUAGES = [
    ["gcc", "-xc", "-std=c99"],
    ["g++", "-xc++", "-std=c++11"],
    ["clang-22", "-xc", "-std=c99"],
    ["clang++-22", "-xc++", "-std=c++11"],
]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_and_move(tmp_path_factory.mktemp("installed"))


@pytest.mark.unsanitized
def test_installed_command_reports_a_crash(prefix, tmp_path):
    assert_reports_crash(prefix / "bin/clew", "run", "--", crashing_program(tmp_path))


def test_pkg_config(prefix, tmp_path):
    environment = {**os.environ, "PKG_CONFIG_PATH": f"{prefix}/{LIB}/pkgconfig"}
    flags = run("pkg-config", "--cflags", "--libs", "clew", env=environment).stdout.split()
    program = build(tmp_path / "p", "gcc", "-O2", "-g", *SANITIZE, "where_am_i.c", *flags)
    assert_names_itself(program, env={**os.environ, "LD_LIBRARY_PATH": f"{prefix}/{LIB}"})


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
    program = build(tmp_path / "p", "gcc", *options, "where_am_i.c", f"-L{prefix / LIB}", "-lclew")
    frames = our_frames(program, [int(pc, 16) for pc in run(program).stdout.split()])
    names = [name for answer in frames for name, _ in answer]
    assert names[:3] == ["inner", "middle", "main"] and names[-1] == "_start"


def test_link_acts_as_addr2line(prefix):
    assert run(prefix / "libexec/clew/addr2line", "-e", "/bin/true", "0").stdout == "??:0\n"
    assert run(prefix / "bin/clew", "--version").stdout.startswith("clew 0.")


def defined_names(*arguments):
    rows = (line.split() for line in run("nm", "--defined-only", *arguments).stdout.splitlines())
    return {row[2] for row in rows if len(row) == 3 and not row[2].startswith("__odr_asan")}


def test_exports_are_what_the_headers_declare(prefix):
    text = run("gcc", "-E", f"-I{prefix}/include", prefix / "include/clew/clew.h").stdout
    declared = set(re.findall(r'visibility\("default"\)\)\)[^;]*?\b(clew_\w+)\(', text))
    # libclew-throw has the first. Through the second, copies of clew in a process share JIT code.
    intended = declared - {"clew_throw_stack"} | {"clew_jit_registry_1"}
    assert "clew_backtrace" in intended
    versioned = {f"{name}@@CLEW_0" for name in intended} | {"CLEW_0"}
    assert defined_names("-D", prefix / LIB / "libclew.so") == versioned
    in_archive = defined_names("-g", prefix / LIB / "libclew.a")
    assert intended <= in_archive
    assert [name for name in in_archive if not name.startswith("clew_")] == []


@pytest.mark.parametrize("name", ["", "-crash", "-compat", "-eh", "-throw"])
def test_soname_and_hardening(prefix, name):
    headers = run("readelf", "-dlW", prefix / LIB / f"libclew{name}.so.0").stdout
    assert f"Library soname: [libclew{name}.so.0]" in headers
    assert "BIND_NOW" in headers and re.search(r"GNU_STACK.* RW ", headers)
    assert not re.search("RPATH|RUNPATH|TEXTREL", headers)


@pytest.mark.parametrize("language", LANGUAGES, ids=" ".join)
def test_each_header_compiles_alone_and_is_in_clew_h(prefix, language):
    headers = sorted((prefix / "include/clew").glob("*.h"))
    run(*language, *STRICT, f"-I{prefix}/include", *headers)
    included = run(*language, "-M", f"-I{prefix}/include", prefix / "include/clew/clew.h").stdout
    assert [header.name for header in headers if str(header) not in included] == []


@pytest.mark.parametrize("language", LANGUAGES, ids=" ".join)
def test_each_compat_header_compiles_alone(prefix, language):
    for header in (prefix / "include/clew-compat").glob("*.h"):
        run(*language, *STRICT, "-include", header, "-", input="int not_empty;")


def test_links_in_the_installed_docs_lead_somewhere(prefix):
    def anchors(page):
        titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    pages = list((prefix / "share/doc/clew").rglob("*.md"))
    for page in pages:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, name)
    contents = (ROOT / "README.md").read_text()
    assert [p.name for p in pages if p.parent.name == "docs" and p.name not in contents] == []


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
