"""`clew run` and `clew stack` beside gdb and eu-stack."""

import json
import re
import subprocess
from collections.abc import Iterator

from harness import OURS, PROGRAMS, Command, Row, Setup, output_of, race, require

CRASH = ["-c", "import ctypes; ctypes.string_at(0)"]


def gdb(setup: Setup, *arguments: str) -> dict[str, Command]:
    """Debian's gdb and the newer one, where they differ."""
    paths = {setup.tool("gdb"), setup.tool("/usr/bin/gdb")}
    options = ["-nx", "-batch", "-iex", "set debug-file-directory /usr/lib/debug"]
    return {
        "gdb " + output_of(Command([path, "--version"])).splitlines()[0].split()[-1]: Command(
            [path, *options, *arguments]
        )
        for path in paths
        if path
    }


def crash(setup: Setup, python: str) -> Row:
    ours = Command([setup.clew, "run", "--", python, *CRASH], status=139)
    contenders = {OURS: ours, **gdb(setup, "-ex", "run", "-ex", "bt", "--args", python, *CRASH)}
    for name, command in contenders.items():
        require("ceval.c:" in output_of(command), f"{name} printed no stack")
    return Row("run, crash, print the stack", "python3.11d", race(setup, contenders))


def eu_stack_pcs(text: str) -> dict[int, list[int]]:
    threads = re.findall(r"^TID (\d+):\n((?:#.*\n)*)", text, re.MULTILINE)
    return {int(id): [int(line.split()[1], 16) for line in s.splitlines()] for id, s in threads}


def live_threads(setup: Setup, pid: str) -> Row:
    threads = json.loads(output_of(Command([setup.clew, "stack", "--json", pid])))["threads"]
    pcs = {t["id"]: [int(f["pc"], 16) for f in t["frames"] if "inlined" not in f] for t in threads}
    require(all(thread["end"] == "outermost" for thread in threads), "a stack is not whole")
    if eu_stack := setup.tool("eu-stack"):
        theirs = eu_stack_pcs(output_of(Command([eu_stack, "-q", "-n", "0", "-p", pid])))
        require(pcs == theirs, "the pcs differ from eu-stack's")
    # As JSON, since the text would show the 200 equal stacks once.
    ours = Command([setup.clew, "stack", "--json", pid])
    contenders = {OURS: ours, **gdb(setup, "-p", pid, "-ex", "thread apply all bt")}
    size = f"{len(pcs)} threads, {sum(map(len, pcs.values()))} frames"
    return Row("stacks of a live process", size, race(setup, contenders))


def rows(setup: Setup) -> Iterator[Row]:
    if not (python := setup.tool("python3.11d")):
        return
    yield crash(setup, str(python))
    pipe = subprocess.PIPE
    with subprocess.Popen([python, PROGRAMS / "sleepers.py"], stdin=pipe, stdout=pipe) as sleepers:
        assert sleepers.stdout
        sleepers.stdout.readline()
        yield live_threads(setup, str(sleepers.pid))
