"""Programs that leave cores, and what the tests ask of those."""

import dataclasses
import re
import shutil
from pathlib import Path

import pytest

from core_files import dump, report
from file_support import put
from support import build, build_client, run

INNERMOST = ["fault", "inner", "call_back", "main"]
WRITERS = ["kernel", "gcore"]


@dataclasses.dataclass
class Crashed:
    program: Path
    library: Path
    core: Path
    places: dict

    def move_files(self, folder):
        """As if the core were from another machine. Returns where the two files now are."""
        moved = [put(file, folder / file.relative_to("/")) for file in (self.program, self.library)]
        self.program.unlink()
        self.library.unlink()
        return moved


def build_library(path, *flags):
    return build(path, "gcc", "-g", "-shared", "-fPIC", "cores/library.c", *flags)


def build_holder(folder, *flags, name="holder"):
    folder.mkdir(exist_ok=True)
    build_library(folder / "libback.so", *flags)
    link = [f"-L{folder}", "-lback", "-Wl,-rpath,$ORIGIN"]
    return build(folder / name, "gcc", "-g", "cores/holder.c", *flags, *link)


def crashed(program, *arguments, **options):
    core = program.parent.parent / "core"
    printed = dump(core, program, *arguments, **options)
    addresses = re.search(r"^(0x\w+) (0x\w+) (0x\w+) (0x\w+)$", printed, re.MULTILINE).groups()
    places = dict(zip(["constant", "changed", "relocated", "heap"], addresses))
    return Crashed(program, program.with_name("libback.so"), core, places)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return build_holder(tmp_path_factory.mktemp("holder") / "bin")


@pytest.fixture
def holder(built, tmp_path):
    """A copy of the program and its library, to move or spoil."""
    return shutil.copytree(built.parent, tmp_path / "bin") / built.name


@pytest.fixture(scope="session")
def usual(built):
    return crashed(built)


@pytest.fixture(scope="session")
def crashes(tmp_path_factory):
    return build(tmp_path_factory.mktemp("crashes") / "crashes", "gcc", "-O2", "-g", "crashes.c")


@pytest.fixture(scope="session")
def read_memory(tmp_path_factory):
    program = build_client(tmp_path_factory.mktemp("client") / "read", "gcc", "cores/read_memory.c")

    def read(made, exe="", sysroot=""):
        with open(made.core, "rb") as core:
            lines = run(program, exe, sysroot, *made.places.values(), stdin=core).stdout
        return dict(zip(made.places, map(bytes.fromhex, lines.splitlines())))

    return read


def first_thread(core, *options, **run_options):
    return report(core, *options, **run_options)["threads"][0]


def has_note(document, words):
    return any(words in note for note in document.get("notes", []))
