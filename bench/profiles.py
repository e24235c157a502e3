"""`clew profile` beside `perf script`, and the sampler, on recordings that are made once."""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness import OURS, PROGRAMS, Command, Row, Setup, Words, note, output_of, race, require
from sampler import sampler_rows

SOURCES = ["compiled.cc", "templates.cc", "throws.cc"]


def at_home(setup: Setup) -> dict[str, str]:
    """perf keeps its build-id cache there."""
    return {"HOME": str(setup.work)}


def record(setup: Setup, perf: Path, name: str, options: Words, command: Words) -> Path:
    path = setup.work / f"{name}.data"
    if not path.exists():
        words: Words = [perf, "record", "-e", "cpu-clock", "--call-graph", "dwarf", "-o", path]
        output_of(Command([*words, *options, "--", *command], environment=at_home(setup)))
    return path


def stacks_of(command: Command) -> list[list[tuple[str, str]]]:
    """For each sample, the address of each frame and the rest of its line."""
    environment = {**command.environment, "PATH": "/usr/bin"}
    text = subprocess.run(command.words, env=environment, capture_output=True, check=True).stdout
    samples = text.decode(errors="replace").split("\n\n")[:-1]
    return [re.findall(r"^\t *(\w+) (.*)", sample, re.MULTILINE) for sample in samples]


def compare(ours: Command, theirs: Command) -> int:
    """Returns the number of samples."""
    mine, others = stacks_of(ours), stacks_of(theirs)
    require(len(mine) == len(others), "the number of samples differs from perf's")
    whole = [(a, b) for a, b in zip(mine, others) if b and b[-1][1].startswith("_start+")]
    # In some processes perf overlooks the loader's tables, and skips frames.
    whole = [(a, b) for a, b in whole if not any("/ld-linux" in rest for _, rest in b)]
    require(len(whole) > len(mine) / 4, "perf unwound too few stacks to compare")
    same = all([address for address, _ in a] == [address for address, _ in b] for a, b in whole)
    require(same, "a stack differs from perf's")
    return len(mine)


def peak_with_helpers(command: Command) -> float:
    """In MB. perf keeps an addr2line running for each file, and their memory is not in its own."""
    peaks: dict[str, int] = {}
    environment, quiet = {**command.environment, "PATH": "/usr/bin"}, subprocess.DEVNULL
    with subprocess.Popen(command.words, env=environment, stdout=quiet, stderr=quiet) as perf:
        children = Path(f"/proc/{perf.pid}/task/{perf.pid}/children")
        while perf.poll() is None:
            with suppress(OSError, IndexError):  # one has just ended
                for pid in str(perf.pid), *children.read_text().split():
                    status = Path(f"/proc/{pid}/status").read_text()
                    peaks[pid] = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
            time.sleep(0.01)
    return sum(peaks.values()) / 1024


def rows_for(setup: Setup, perf: Path, title: str, path: Path, formats: list[str]) -> Iterator[Row]:
    def ours(*options: str) -> Command:
        return Command([setup.clew, "profile", *options, path], environment=at_home(setup))

    def theirs(*options: str) -> Command:
        return Command([perf, "script", *options, "-i", path], environment=at_home(setup))

    title += f", {compare(ours('--no-inline'), theirs('--no-inline'))}"
    plain = {OURS: ours("--no-inline"), "perf script": theirs("--no-inline")}
    yield Row("samples to script, no inlines", title, race(setup, plain, rounds=3))
    # perf takes minutes to look for inlined calls in a C++ compiler.
    peer = {"perf script": theirs()}
    if title.startswith("c++"):
        peer = {"perf, no inlines": theirs("--no-inline")}
    inlined = race(setup, {OURS: ours(), **peer}, rounds=3)
    for name, command in peer.items():
        inlined[name] = replace(inlined[name], peak_mb=peak_with_helpers(command))
    yield Row("samples to script", title, inlined)
    # Other tools start from perf's script, so its time is the least that they can take.
    for name in formats:
        best = race(setup, {OURS: ours("--format", name)}, rounds=3)
        yield Row(f"samples to {name}", title, {**inlined, **best})


def rows(setup: Setup) -> Iterator[Row]:
    perf, python = setup.tool("perf"), setup.tool("python3.11d")
    if not perf or not python:
        return
    if subprocess.run([perf, "stat", "-e", "cpu-clock", "true"], capture_output=True).returncode:
        note("perf may not record here, and is left out")
        return
    busy: Words = [python, PROGRAMS / "busy.py"]
    build = f"printf '%s\\n' {' '.join(SOURCES)} | xargs -P3 -I% g++ -c {PROGRAMS}/% -o /dev/null"
    all_formats = ["folded", "pprof", "svg"]
    recordings: list[tuple[str, Words, Words, list[str]]] = [
        ("python-tiny", ["-F", "1000"], [*busy, "0.1"], []),
        ("python", ["-F", "2500"], [*busy, "2"], all_formats),
        ("python-zstd", ["-F", "2500", "-z"], [*busy, "2"], []),
        ("python-long", ["-F", "10000"], [*busy, "5"], all_formats),
        ("c++-build", ["-F", "1000"], ["sh", "-c", build], all_formats),
    ]
    for name, options, command, formats in recordings:
        yield from rows_for(setup, perf, name, record(setup, perf, name, options, command), formats)
    sizes = ["python-tiny", "python", "python-long"]
    yield from sampler_rows(setup, [setup.work / f"{name}.data" for name in sizes])
