"""`clew stack --core` beside gdb."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import OURS, PROGRAMS, Command, Row, Setup, Words, output_of, race, require
from stacks import eu_stack_pcs, gdb

IDLE = "import sys; print(flush=True); sys.stdin.read()"


def make_core(core: Path, words: Words) -> None:
    """By gcore, which works wherever the kernel sends its own cores."""
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe) as process:
        assert process.stdout
        process.stdout.readline()
        options = ["-nx", "-batch", "--readnever", "-p", str(process.pid)]
        output_of(Command(["gdb", *options, "-ex", f"gcore {core}"]))


def stacks_of(setup: Setup, python: Path, core: Path, rounds: int) -> Row:
    # As JSON, since the text would show equal stacks once.
    ours = Command([setup.clew, "stack", "--json", "--core", core])
    threads = json.loads(output_of(ours))["threads"]
    pcs = {t["id"]: [int(f["pc"], 16) for f in t["frames"] if "inlined" not in f] for t in threads}
    require(all(thread["end"] == "outermost" for thread in threads), "a stack is not whole")
    if eu_stack := setup.tool("eu-stack"):
        theirs = eu_stack_pcs(output_of(Command([eu_stack, "-q", "-n", "0", "--core", core])))
        require(pcs == theirs, "the pcs differ from eu-stack's")
    contenders = {OURS: ours, **gdb(setup, "-ex", "thread apply all bt", str(python), str(core))}
    size = f"{len(pcs)} threads, {sum(map(len, pcs.values()))} frames"
    return Row("stacks of a core", size, race(setup, contenders, rounds))


def rows(setup: Setup) -> Iterator[Row]:
    if not (python := setup.tool("python3.11d")):
        return
    core = setup.work / "threads.core"
    sleepers = (PROGRAMS / "sleepers.py").read_text()
    # Deeper, since gdb's time grows with the square of the number of threads.
    deeper = sleepers.replace("DEPTH = 6", "DEPTH = 70")
    # gcore writes out every page of every stack.
    small_stacks = "import threading; threading.stack_size(1 << 20)\n"
    for source, rounds in (IDLE, 5), (small_stacks + sleepers, 5), (small_stacks + deeper, 1):
        make_core(core, [python, "-c", source])
        yield stacks_of(setup, python, core, rounds)
        core.unlink()
