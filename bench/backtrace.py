"""clew_backtrace and the cursor beside libunwind, with a trace at each malloc of real programs."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import exceptions
from harness import (
    OURS,
    PROGRAMS,
    ROOT,
    Command,
    Measure,
    Row,
    Setup,
    measure,
    note,
    output_of,
    require,
)


def libraries(setup: Setup) -> dict[str, list[str]]:
    """How to compile against each unwinder."""
    ours = [f"-I{ROOT / 'include'}", f"-L{setup.build}", f"-Wl,-rpath,{setup.build}", "-lclew"]
    for prefix in setup.peers, Path("/usr"):
        if headers := [*prefix.glob("include/**/libunwind-common.h")]:
            version = re.findall(r"define UNW_VERSION_M..OR\s+(\d+)", headers[0].read_text())
            place = [f"-I{headers[0].parent}", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
            return {OURS: ours, f"libunwind {'.'.join(version)}": ["-DPEER", *place, "-lunwind"]}
    note("libunwind is missing, and is left out")
    return {OURS: ours}


def build_each(setup: Setup, source: str, *options: str) -> dict[str, Path]:
    return {
        name: setup.compile(f"{Path(source).stem}.{i}", "cc", "-O2", *options, source, *flags)
        for i, (name, flags) in enumerate(libraries(setup).items())
    }


def take_turns(
    setup: Setup, commands: Mapping[str, Command], cost: Callable[[str], float], rounds: int
) -> dict[str, Measure]:
    """The programs time themselves; `cost` reads the figure from their output."""
    costs: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            costs[name].append(cost(output_of(command)))
    peaks = {name: measure(setup, command).peak_mb for name, command in commands.items()}
    return {name: Measure(min(costs[name]), peaks[name]) for name in commands}


def totals(output: str) -> dict[str, int]:
    return {word: int(number) for word, number in re.findall(r"(\w+) (-?\d+)", output)}


def time_for_each_frame(output: str) -> float:
    counts = totals(output)
    return counts["nanoseconds"] / counts["frames"]


def with_variables(command: Command, **variables: str) -> Command:
    return replace(command, environment={**command.environment, **variables})


def workloads(setup: Setup) -> dict[str, Command]:
    source = setup.compile("compiled.ii", "g++", "-E", "compiled.cc")
    cc1plus = output_of(Command(["g++", "-print-prog-name=cc1plus"])).strip()
    python = Command([sys.executable, PROGRAMS / "allocating.py"])
    return {
        "cc1plus": Command([cc1plus, "-quiet", "-fpreprocessed", source, "-o", "/dev/null"]),
        "python3": with_variables(python, PYTHONMALLOC="malloc"),
    }


def check_against_glibc(command: Command) -> None:
    checked = totals(output_of(with_variables(command, TRACE_CHECK="1")))
    require(checked["traces"] > 0, "no trace was taken")
    require(checked["differences"] == 0, "the pcs differ from glibc's")


def exception_abi_row(setup: Setup, tracer: Path, workload: Command) -> Row:
    commands = {}
    for name, variables in exceptions.unwinders(setup).items():
        preload = f"{tracer} {variables.pop('LD_PRELOAD', '')}"
        commands[name] = with_variables(workload, **variables, LD_PRELOAD=preload, TRACER="abi")
    check_against_glibc(commands[OURS])
    results = take_turns(setup, commands, time_for_each_frame, 1)
    return Row("the same, by _Unwind_Backtrace", "python3", results, "ns/frame")


def malloc_rows(setup: Setup) -> Iterator[Row]:
    preloads = build_each(setup, "trace_mallocs.c", "-shared", "-fPIC")
    jobs = {"once": "backtrace at each malloc", "steps": "the same, frame by frame"}
    programs = workloads(setup)
    for program, workload in programs.items():
        for tracer, job in jobs.items():
            if (tracer, program) == ("steps", "cc1plus"):
                continue  # libunwind would take minutes
            commands = {
                name: with_variables(workload, LD_PRELOAD=str(path), TRACER=tracer)
                for name, path in preloads.items()
            }
            check_against_glibc(commands[OURS])
            results = take_turns(setup, commands, time_for_each_frame, 3 if tracer == "once" else 1)
            yield Row(job, program, results, "ns/frame")
    yield exception_abi_row(setup, preloads[OURS], programs["python3"])


def loop_rows(setup: Setup) -> Iterator[Row]:
    programs = build_each(setup, "trace_loop.c", "-pthread")
    depths = {output_of(Command([program, "1", "1"])).split()[1] for program in programs.values()}
    require(len(depths) == 1, "the unwinders found different numbers of frames")
    size = f"{depths.pop()} frames"
    for job, threads, count, unit, scale in [
        ("backtrace in a loop", 1, 500_000, "ns", 1),
        ("the same, on two threads at once", 2, 500_000, "ns", 1),
        ("first backtrace", 1, 1, "µs", 1000),
    ]:
        commands = {n: Command([path, str(threads), str(count)]) for n, path in programs.items()}
        results = take_turns(setup, commands, lambda text: float(text.split()[0]) / scale, 7)
        yield Row(job, size, results, unit)


def rows(setup: Setup) -> Iterator[Row]:
    yield from malloc_rows(setup)
    yield from loop_rows(setup)
