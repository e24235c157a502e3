"""`clew stack --goroutines` beside delve."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import OURS, PROGRAMS, Command, Row, Setup, output_of, race, require

COUNTS = [10, 10_000, 100_000]
MOST_FOR_DELVE = 10_000  # beyond which it takes minutes


def waiting_depths(text: str) -> dict[int, int]:
    """From delve's list: how often each goroutine that has called `descend` has done so."""
    parts = re.split(r"^[* ] Goroutine (\d+) - .*", text, flags=re.MULTILINE)[1:]
    depths = {int(id): stack.count("main.descend") for id, stack in zip(parts[::2], parts[1::2])}
    return {id: depth for id, depth in depths.items() if depth}


def goroutines(setup: Setup, delve: Path | None, pid: str, count: int) -> Row:
    # As JSON, since the text would show equal stacks once.
    ours = Command([setup.clew, "stack", "--goroutines", "--json", pid])
    found = json.loads(output_of(ours))["goroutines"]
    require(all(each["end"] == "outermost" for each in found), "a stack is not whole")
    calls = {g["id"]: [f["function"] for f in g["frames"]].count("main.descend") for g in found}
    depths = {id: depth for id, depth in calls.items() if depth}
    require(len(depths) == count, "goroutines are missing")
    contenders = {OURS: ours}
    if delve and count <= MOST_FOR_DELVE:
        script, answer = setup.work / "goroutines.dlv", setup.work / "goroutines.answer"
        script.write_text("goroutines -t\nquit\n")
        answer.write_text("n\n")  # whether to kill the process
        words = ["attach", pid, "--init", str(script), "--allow-non-terminal-interactive"]
        environment = {"XDG_CONFIG_HOME": str(setup.work), "TERM": "dumb"}
        contenders["delve"] = Command([delve, *words], answer, environment)
        theirs = waiting_depths(output_of(contenders["delve"]))
        require(depths == theirs, "the stacks differ from delve's")
    size = f"{count:,} goroutines"
    return Row("goroutines of a live process", size, race(setup, contenders, rounds=3))


def rows(setup: Setup) -> Iterator[Row]:
    if not (go := setup.tool("go")):
        return
    program, delve = setup.work / "goroutines", setup.tool("dlv")
    subprocess.run([go, "build", "-o", program, "goroutines.go"], cwd=PROGRAMS, check=True)
    pipe = subprocess.PIPE
    for count in COUNTS:
        with subprocess.Popen([program, str(count)], stdin=pipe, stdout=pipe) as waiting:
            assert waiting.stdout
            waiting.stdout.readline()
            yield goroutines(setup, delve, str(waiting.pid), count)
