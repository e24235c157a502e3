"""What the tests of the two stand-in commands share."""

import os
import select
import shutil
import subprocess
from itertools import zip_longest

from support import CLEW, build, symbols

CALLS = ["dwarf/calls.c", "dwarf/helper.c"]
SHAPES = ["dwarf/shapes.cpp", "dwarf/shapes_other.cpp"]


def linker_options(linker, folder):
    """gcc knows a linker only by its plain name."""
    kind = linker.split("-")[0]
    (folder / f"ld.{kind}").symlink_to(shutil.which(f"ld.{linker}"))
    return [f"-B{folder}", f"-fuse-ld={kind}"]


def build_folded(folder, compiler, linker):
    """Three functions from two files, at one address."""
    flags = "-O1 -g -fno-pic -no-pie -ffunction-sections -Wl,--icf=all".split()
    flags += ["-fno-asynchronous-unwind-tables", *linker_options(linker, folder)]
    program = build(folder / "folded", compiler, *flags, "dwarf/folded.c", "dwarf/folded_other.c")
    table = symbols(program)
    assert table["first_twin"] == table["second_twin"] == table["third_twin"]
    return program


def source_line(place):
    file, line = place.split(":")
    with open(file, encoding="utf-8") as source:
        return source.readlines()[int(line) - 1]


def function_addresses(path, name):
    start, size = symbols(path)[name]
    return list(range(start, start + size))


def assert_same_text(ours, theirs):
    """Shows the first line that differs: pytest's own diff of long texts takes minutes."""
    lines = zip_longest(ours.splitlines(keepends=True), theirs.splitlines(keepends=True))
    for number, (mine, due) in enumerate(lines, 1):
        assert mine == due, f"line {number}: {mine!r} in place of {due!r}"


def clew_called(name, folder):
    (folder / name).symlink_to(CLEW)
    return folder / name


def converse(command, requests, ending):
    """Sends each request only once the answer to the one before has come, up to `ending`."""
    answers = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, **pipes) as tool:
        for request in requests:
            tool.stdin.write(request.encode())
            answer = ""
            while not answer.endswith(ending):
                assert select.select([tool.stdout], [], [], 20)[0], f"no answer to {request!r}"
                piece = os.read(tool.stdout.fileno(), 1 << 16)
                assert piece, f"it ended at {request!r}"
                answer += piece.decode()
            answers.append(answer)
    assert tool.returncode == 0
    return answers
