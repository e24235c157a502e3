"""Arguments and locals from a core, beside gdb's `bt full`."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import OURS, PROGRAMS, Command, Row, Setup, output_of, race, require
from stacks import CRASH, gdb

QUIET = ["-iex", "set auto-load off", "-iex", "set print entry-values no"]


def gcore(core: Path, *arguments: str | Path, first: Sequence[str] = ()) -> Path:
    commands = [word for command in [*first, f"gcore {core}"] for word in ("-ex", command)]
    output_of(Command(["/usr/bin/gdb", "-nx", "-batch", *QUIET, *commands, *arguments]))
    return core


def our_values(report: str) -> tuple[set[tuple[str, str]], int]:
    """Each variable's name and text, and how many variables there are."""
    frames = [frame for thread in json.loads(report)["threads"] for frame in thread["frames"]]
    values = [value for f in frames for value in f.get("args", []) + f.get("locals", [])]
    known = {(v["name"], re.sub(r"^(0x\w+) .*", r"\1", v["value"])) for v in values}
    return known, len(values)


def compare(setup: Setup, name: str, program: Path, core: Path) -> Row:
    ours = Command([setup.clew, "stack", "--json", "--args", "--locals", "--core", core])
    peers = gdb(setup, *QUIET, "-ex", "thread apply all bt full", str(program), str(core))
    known, count = our_values(output_of(ours))
    for peer, command in peers.items():
        text = output_of(command)
        theirs = set(re.findall(r"^ {8}(\w+) = (-?\d+|0x\w+)$", text, re.MULTILINE))
        theirs |= set(re.findall(r"[( ](\w+)=(-?\d+|0x\w+)[,)]", text))
        # gdb shows what a scratch register now holds, where clew says that the value is gone.
        wrong = {pair for pair in theirs - known if (pair[0], "<optimized out>") not in known}
        require(bool(theirs) and not wrong, f"{peer} has other values in {name}: {wrong}")
    size = f"{name}, {count} variables"
    return Row("arguments and locals from a core", size, race(setup, {OURS: ours, **peers}))


def stopped_at(setup: Setup, name: str, function: str, program: Path, *arguments: str) -> Row:
    first = ["set breakpoint pending on", f"rbreak {function}", "run"]
    core = gcore(setup.work / f"{program.name}.core", "--args", program, *arguments, first=first)
    return compare(setup, name, program, core)


def rows(setup: Setup) -> Iterator[Row]:
    tiny = setup.compile("start_threads-g", "cc", "-g", "-pthread", "start_threads.c")
    yield stopped_at(setup, "tiny", "^main$", tiny, "1")
    words = setup.compile("count_words", "g++", "-g", "-O2", "compiled.cc", "count_words.cc")
    yield stopped_at(setup, "C++ regex", "::_M_ready", words)

    if not (python := setup.tool("python3.11d")):
        return
    core = gcore(setup.work / "crash.core", "--args", python, *CRASH, first=["run"])
    yield compare(setup, "python3.11d", python, core)
    pipe = subprocess.PIPE
    with subprocess.Popen([python, PROGRAMS / "sleepers.py"], stdin=pipe, stdout=pipe) as sleepers:
        assert sleepers.stdout
        sleepers.stdout.readline()
        core = gcore(setup.work / "sleepers.core", "-p", str(sleepers.pid))
    yield compare(setup, "python3.11d, 201 threads", python, core)
    core.unlink()
