"""`clew debug` beside gdb and delve: conditions, the first breakpoint, and stepping."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from harness import OURS, Command, Measure, Row, Setup, output_of, race, require
from stacks import gdb

Contenders = Mapping[str, Command]
PYTHON_ARGUMENTS = ["-s", "-S", "-c", "divmod(17, 5)"]


def batch(commands: Sequence[str], *program: str | Path) -> list[str]:
    words = [word for command in commands for word in ("-ex", command)]
    return [*words, "--args", *map(str, program)]


def ours(setup: Setup, commands: Sequence[str], *program: str | Path) -> Contenders:
    return {OURS: Command([setup.clew, "debug", "--batch", *batch(commands, *program)])}


def with_gdb(setup: Setup, commands: Sequence[str], *program: str | Path) -> Contenders:
    return {**ours(setup, commands, *program), **gdb(setup, *batch(commands, *program))}


def require_same(contenders: Contenders, pattern: str) -> None:
    answers = {name: re.findall(pattern, output_of(c), re.M) for name, c in contenders.items()}
    for name, answer in answers.items():
        require(bool(answer) and answer == answers[OURS], f"{name}: {answer} != {answers[OURS]}")


def cost_of_each(setup: Setup, make: Callable[[int], Contenders], count: int) -> dict[str, Measure]:
    """In microseconds, less what a run with none of them takes."""
    some, none = race(setup, make(count), rounds=3), race(setup, make(0), rounds=3)
    return {
        name: Measure(1000 * (result.cost - none[name].cost) / count, result.peak_mb)
        for name, result in some.items()
    }


def false_conditions(setup: Setup, program: Path, hits: int) -> Row:
    def make(count: int) -> Contenders:
        commands = ["break visit if number == 0", "run", "print total"]
        return with_gdb(setup, commands, program, str(count))

    require_same(make(hits), r"^\$1 = \d+")
    return Row("a false condition, per hit", f"{hits} hits", cost_of_each(setup, make, hits), "µs")


def first_breakpoint(setup: Setup, function: str, *program: str | Path) -> Row:
    contenders = with_gdb(setup, [f"break {function}", "run", "bt"], *program)
    require_same(contenders, r"^#\d+ +(?:0x\w+ in )?(\w+) .*:(\d+)$")
    return Row("launch, break, print the stack", Path(program[0]).name, race(setup, contenders))


def steps(setup: Setup, verb: str, count: int, start: str, *program: str | Path) -> Row:
    def make(count: int) -> Contenders:
        # With a random seed, Python would take another path in each run.
        commands = ["set environment PYTHONHASHSEED 0", f"tbreak {start}", "run"]
        commands += [f"{verb} {count}", "bt 1"]
        return with_gdb(setup, commands, *program)

    # Releases of gdb differ among themselves at the edges of inlined calls.
    ends = {n: re.findall(r"^#0 .*:(\d+)$", output_of(c), re.M) for n, c in make(count).items()}
    end = ends.pop(OURS)
    require(bool(end) and (not ends or end in ends.values()), f"{ends} != {end}")
    name = f"{Path(program[0]).name}, {count} times"
    return Row(f"{verb}, per line", name, cost_of_each(setup, make, count), "µs")


def first_go_breakpoint(setup: Setup, program: Path, dlv: Path) -> Row:
    function = "cmd/compile/internal/base.ParseFlags"
    script = setup.work / "first-breakpoint.dlv"
    script.write_text(f"break {function}\ncontinue\nstack\nquit\n")
    options = ["--check-go-version=false", "--allow-non-terminal-interactive"]
    contenders = {
        **ours(setup, [f"break {function}", "run", "bt"], program),
        "delve": Command(
            [dlv, "exec", *options, "--init", script, program],
            environment={"XDG_CONFIG_HOME": str(setup.work), "TERM": "dumb"},
        ),
    }
    require_same(contenders, r"^(?: +|#.*) at \S*/(\w+\.(?:go|s):\d+)$")
    return Row("launch, break, print the stack", program.name, race(setup, contenders))


def rows(setup: Setup) -> Iterator[Row]:
    calls = setup.compile("hot_calls", "cc", "-g", "hot_calls.c")
    for hits in 1_000, 10_000:
        yield false_conditions(setup, calls, hits)
    yield first_breakpoint(setup, "visit", calls)
    yield steps(setup, "next", 1000, "main", calls, "1000")
    if python := setup.tool("python3.11d"):
        yield first_breakpoint(setup, "builtin_divmod", python, *PYTHON_ARGUMENTS)
        yield steps(setup, "step", 300, "_PyEval_EvalFrameDefault", python, *PYTHON_ARGUMENTS)
    compiler = setup.corpus / "go-compile.z"
    if compiler.exists() and (dlv := setup.tool("dlv")):
        yield first_go_breakpoint(setup, compiler, dlv)
