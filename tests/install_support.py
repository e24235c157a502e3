"""The jobs that every kind of install must do."""

import re

from reports import line_with
from support import BUILD, ROOT, build, run

CRASH = ROOT / "examples" / "crash.c"

# It depends on the system and the prefix: lib, lib64 or lib/x86_64-linux-gnu.
LIB = re.search(r"CMAKE_INSTALL_LIBDIR:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]


def install_and_move(folder):
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def crashing_program(folder):
    """Its debug info is compressed, so that reading it takes the one shared dependency."""
    return build(folder / "crash", "gcc", "-O2", "-g", "-gz", "-pthread", CRASH)


def assert_reports_crash(*command):
    done = run(*command, check=False, cwd="/")
    assert done.returncode in (139, -11), done.stderr
    place = rf"crash\.c:{line_with(CRASH, '*setting->value')}\b"
    assert re.search(rf"SIGSEGV.*is_on.*{place}.*count_on.*main", done.stderr, re.S), done.stderr


def assert_names_itself(*command, **options):
    """For where_am_i.c."""
    lines = run(*command, **options).stdout.splitlines()
    assert lines[0] == f"inner:{line_with('where_am_i.c', '/* here */')}", lines
    assert [line.split(":")[0] for line in lines[1:3]] == ["middle", "main"], lines
