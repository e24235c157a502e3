"""Building Go programs with Debian's Go and the newest, and asking clew about them."""

import contextlib
import json
import os

import pytest
from support import NEWER, PROGRAMS, clew, run

SOURCES = PROGRAMS / "go"
NEWEST_GO = NEWER / "bin" / "go"
TOOLCHAINS = [
    pytest.param("go", id="Debian's Go"),
    pytest.param(NEWEST_GO, id="newest Go", marks=pytest.mark.newer),
]
UNOPTIMIZED = "-gcflags=all=-N -l"


def build_go(output, go, source, *options, **variables):
    """A source that is a folder is a package with C in it."""
    environment = {name: value for name, value in os.environ.items() if name != "GOROOT"}
    environment.update(CC="gcc", CGO_ENABLED=str(int(source.is_dir())), GOFLAGS="")
    folder, what = (source, ".") if source.is_dir() else (source.parent, source.name)
    command = [go, "build", "-buildvcs=false", *options, "-o", output, what]
    run(*command, cwd=folder, env={**environment, **variables}, timeout=280)
    return output


def report(*arguments):
    return json.loads(clew("stack", "--json", "--goroutines", *arguments).stdout)


@contextlib.contextmanager
def core_of(pid, folder):
    """gcore writes out all that Go has reserved, so the file does not stay."""
    core = folder / "core"
    run("gdb", "-nx", "-batch", "-readnever", "-p", pid, "-ex", f"gcore {core}")
    yield core
    core.unlink()


def with_names_changed(program, changes):
    """A copy whose DWARF, which is not compressed, calls some fields by other names."""
    contents = program.read_bytes()
    for old, new in changes.items():
        assert old + b"\0" in contents
        contents = contents.replace(old + b"\0", new + b"\0")
    copy = program.with_name("changed")
    copy.write_bytes(contents)
    copy.chmod(0o755)
    return copy
