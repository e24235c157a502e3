"""C++ throws with libclew-eh preloaded, beside the newest libgcc present."""

from collections.abc import Iterator
from pathlib import Path

from harness import OURS, Command, Measure, Row, Setup, output_of, require

ROUNDS = 7


def unwinders(setup: Setup) -> dict[str, dict[str, str]]:
    """Both run over the same libstdc++, so that only the unwinder differs."""
    is_newer = (setup.peers / "lib" / "libgcc_s.so.1").exists()
    runtime = {"LD_LIBRARY_PATH": str(setup.peers / "lib")} if is_newer else {}
    ours = {**runtime, "LD_PRELOAD": str(setup.build / "libclew-eh.so")}
    return {OURS: ours, "newest libgcc" if is_newer else "libgcc": runtime}


def race_throws(setup: Setup, program: Path, *arguments: str | int) -> dict[str, Measure]:
    """The program times itself. Returns microseconds for each throw."""
    best: dict[str, Measure] = {}
    destructors = set()
    for _ in range(ROUNDS):
        for name, environment in unwinders(setup).items():
            command = Command([program, *map(str, arguments)], environment=environment)
            nanoseconds, destroyed = output_of(command).split()
            destructors.add(destroyed)
            result = Measure(int(nanoseconds) / 1000)
            best[name] = min(best.get(name, result), result)
    require(len(destructors) == 1, "the unwinders ran different numbers of destructors")
    return best


def rows(setup: Setup) -> Iterator[Row]:
    program = setup.compile("throws", "g++", "-std=c++17", "-O2", "-pthread", "throws.cc")
    for threads in 1, 2:
        for depth in 1, 10, 50:
            results = race_throws(setup, program, depth, threads, 100_000 // (depth + 3))
            job = "throw" if threads == 1 else "throw, on two threads at once"
            yield Row(job, f"depth {depth}", results, "µs")
    for count, job in (30_000, "throw, ten times from each"), (3000, "throw, once from each"):
        results = race_throws(setup, program, "places", 1, count)
        yield Row(job, "3,000 places, depth 3", results, "µs")
    for depth in 1, 10:
        yield Row("first throw", f"depth {depth}", race_throws(setup, program, depth, 1, 1), "µs")
