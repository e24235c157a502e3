"""Long random walks of step, next and finish end on the lines that gdb's and delve's do."""

import itertools
import re

import pytest
from go_support import NEWEST_GO, TOOLCHAINS, UNOPTIMIZED, build_go
from prompt_support import (
    OURS,
    PYTHON,
    SOURCES,
    ask,
    both,
    build_subject,
    first_difference,
    line_of,
    lines_of_walk,
    random_steps,
    talk,
)
from support import C_COMPILERS, CXX_COMPILERS, NEWER

SUBJECTS = [
    *((c, "walk.c", level) for c in C_COMPILERS for level in ("-O0", "-O2")),
    *((c, "walk.cc", level) for c in CXX_COMPILERS for level in ("-O0", "-O2")),
    *(("rustc", "walk.rs", f"-Copt-level={level}") for level in "02"),
]
CALLEES = {"walk.c": ["planted", "height", "classify"], "walk.cc": ["measure", "Box::area"]}


def assert_walks_as_gdb(program, start, steps, *arguments):
    ours, theirs = (lines_of_walk(t, program, start, steps, *arguments) for t in both(program))
    assert not first_difference(steps, ours, theirs)
    assert len(set(ours)) > 10


@pytest.mark.parametrize("compiler, source, level", SUBJECTS)
def test_walk(compiler, source, level, tmp_path):
    program = build_subject(tmp_path, compiler, source, level)
    start = "walk::round_of" if compiler == "rustc" else "round_of"
    steps = random_steps(1, 250)
    if "clang" in compiler and level == "-O2":
        # There gdb's step ends before the prologue, and ours where both put a breakpoint.
        callees = itertools.cycle(CALLEES[source])
        steps = [f"advance {next(callees)}" if step == "step" else step for step in steps]
        steps[1::2] = ["next"] * len(steps[1::2])
    assert_walks_as_gdb(program, start, steps)


def test_walk_through_python():
    arguments = ["-I", "-S", "-c", "sorted(range(500), key=str)"]
    assert_walks_as_gdb(PYTHON, "list_sort_impl", random_steps(1, 150), *arguments)


def go_line(name):
    return line_of("walk.go", name)


@pytest.mark.parametrize("go", TOOLCHAINS)
def test_go(go, tmp_path):
    program = build_go(tmp_path / "walk", go, SOURCES / "walk.go", UNOPTIMIZED)
    script = {
        "start": r"Goroutine 1 hit Temporary breakpoint 1, main\.main \(\) at \S*walk\.go",
        "break main.(*tally).add if amount == 4": rf"walk\.go, line {go_line('add') - 1}\.",
        "continue": r"Goroutine 1 hit Breakpoint 2, main\.\(\*tally\)\.add \(t=.*, amount=4\)",
        "print t.name": r'\$1 = "round"',
        "bt": r"#1 .* main\.roundOf \(seed=0\).*\n#2 .* main\.main \(\).*\n#3 .* runtime\.main",
        "goroutines": r"(?s)\* 1 +\d+ +running +main\.\(\*tally\)\.add.*main\.wait \(number=11",
        "goroutine all bt": r"(?s)Goroutine 1 \[running\]:.*runtime\.gopark.*main\.wait",
        "delete": "",
        f"advance {go_line('divide')}": r"main\.roundOf|main\.divide",
        "tbreak main.divide": "",
        "cont": r"main\.divide \(left=\d+, right=5\)",
        "finish": r"Value returned is \$2 = \d\nValue returned is \$3 = \d\n",
        "goroutine 1 print seed": r"\$4 = \d",
        "goroutine 999": "Unknown goroutine 999",
        "ptype main.tally": r"struct main\.tally {\n +name string\n +sum int\n}",
        "info functions ^main.divide$": r"func main\.divide\(int, int\) \(int, int\);",
        "break main.divide goroutine 999": "",
        "break main.roundOf goroutine 1 if seed == 0": "",
        "info breakpoints": "stop only in goroutine 999",
        "run": r"Goroutine 1 hit Breakpoint \d, main\.roundOf \(seed=0\)",
        "c": "exited normally",
        "delete 5": "",
        "run panic": "Goroutine 1 has met a panic",
    }
    for (command, pattern), answer in zip(script.items(), ask(program, *script)):
        assert re.search(pattern, answer), f"{command}: {answer}"


def lines_of_delves_walk(program, start, steps, folder):
    words = [step.replace("finish", "stepout") for step in steps]
    script = folder / "script"
    script.write_text("\n".join([f"break {start}", "continue", "clearall", *words, "quit\n"]))
    dlv = [NEWER / "bin" / "dlv", "exec", "--allow-non-terminal-interactive", "--init", script]
    text = talk(*dlv, program, env={"HOME": str(folder), "TERM": "dumb"})[1]
    stops = re.findall(r"^> (?:\[.*?\] )?(\S+)\(\) \S*?([^/\s]+):(\d+)", text, re.MULTILINE)
    return stops[1:]


@pytest.mark.newer
@pytest.mark.parametrize("options", [[UNOPTIMIZED], []], ids=["unoptimized", "optimized"])
def test_go_walks_as_delve(options, tmp_path):
    program = build_go(tmp_path / "walk", NEWEST_GO, SOURCES / "walk.go", *options)
    steps = random_steps(1, 250)
    # A step out of main.main would end the program.
    while True:
        ours = lines_of_walk(OURS, program, "main.roundOf", steps)
        last = next((i for i, at in enumerate(ours) if not at or at[1] != "walk.go"), None)
        if last is None:
            break
        assert steps[last] == "finish"
        steps[last] = "next"
    theirs = lines_of_delves_walk(program, "main.roundOf", steps, tmp_path)
    if not options:  # Delve's heading names the function that a call is inlined into.
        ours, theirs = ([at[1:] for at in walk] for walk in (ours, theirs))
    assert not first_difference(steps, ours, theirs)
    assert len(theirs) == len(steps)


@pytest.mark.newer
@pytest.mark.parametrize("options", [[UNOPTIMIZED], []], ids=["unoptimized", "optimized"])
def test_next_goes_through_the_body_of_a_loop_over_a_function(options, tmp_path):
    program = build_go(tmp_path / "ranges", NEWEST_GO, SOURCES / "ranges.go", *options)
    steps = ["next"] * (40 if options else 20)
    ours = lines_of_walk(OURS, program, "main.loops", steps)
    theirs = lines_of_delves_walk(program, "main.loops", steps, tmp_path)
    assert [at[1:] for at in ours] == [at[1:] for at in theirs]


def test_a_step_ends_where_a_handler_jumps_to(tmp_path):
    program = build_subject(tmp_path, "gcc", "escapes.c")
    start = f"break {line_of('escapes.c', 'faults')}"
    *_, step = ask(program, "handle SIGSEGV nostop", start, "run", "next")
    assert f"{line_of('escapes.c', 'lands')}\t" in step and "exited" not in step
