"""A first symbolized trace beside libbacktrace, and what preloading the crash handler costs."""

import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from harness import OURS, ROOT, Command, Row, Setup, Words, note, output_of, race, require

PEER = "libbacktrace"
FLAGS = ["-O2", "-g", "first_trace.c"]


def libraries(setup: Setup) -> dict[str, Words]:
    """How to link each contender."""
    headers = ROOT / "include" / "clew-compat"
    rpath = f"-Wl,-rpath,{setup.build}"
    found: dict[str, Words] = {OURS: [f"-I{headers}", f"-L{setup.build}", rpath, "-lclew-compat"]}
    archive = subprocess.check_output(["gcc", "-print-file-name=libbacktrace.a"], text=True).strip()
    if Path(archive).is_absolute():
        found[PEER] = [archive]
    else:
        note(f"{PEER} is missing, and is left out")
    return found


def places(command: Command) -> list[str]:
    """Each frame's file name and line. The two join folders, and choose aliases, differently."""
    return [line.rsplit("/", 1)[-1] for line in output_of(command).splitlines()]


def first_trace(setup: Setup, name: str, contenders: Mapping[str, Command]) -> Row:
    ours = places(contenders[OURS])
    require(len(ours) >= 2, f"the trace of {name} has no lines")
    require(all(places(other) == ours for other in contenders.values()), f"{name}'s traces differ")
    return Row("first symbolized trace", f"{name}, {len(ours)} frames", race(setup, contenders))


def preloading(setup: Setup, program: Path, threads: int) -> Row:
    words: Words = [program, str(threads)]
    preload = {"LD_PRELOAD": str(setup.build / "libclew-crash.so")}
    contenders = {OURS: Command(words, environment=preload), "no handler": Command(words)}
    results = race(setup, contenders, rounds=20)
    return Row("run with the crash handler", f"start {threads} threads", results)


def rows(setup: Setup) -> Iterator[Row]:
    links = libraries(setup)
    programs = {n: setup.compile(f"trace-{n}", "gcc", *FLAGS, *link) for n, link in links.items()}
    yield first_trace(setup, "tiny", {n: Command([path]) for n, path in programs.items()})

    if python := setup.tool("python3.11d"):
        shared = ["-shared", "-fPIC", "-DTRACED_MALLOC=800"]
        contenders = {}
        for name, link in links.items():
            library = setup.compile(f"trace-{name}.so", "gcc", *shared, *FLAGS, *link)
            # Through env, so that the program that measures is not traced itself.
            contenders[name] = Command(["env", f"LD_PRELOAD={library}", python, "-Ic", "pass"])
        yield first_trace(setup, "python3.11d", contenders)

    program = setup.compile("start_threads", "cc", "-O2", "-pthread", "start_threads.c")
    for threads in 0, 2000:
        yield preloading(setup, program, threads)
