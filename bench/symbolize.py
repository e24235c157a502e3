"""A cold `addr2line -afi` on each program of the corpus, beside every peer."""

import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import OURS, PROGRAMS, Command, Row, Setup, note, output_of, race, require

COUNTS = [1, 32, 100_000]
CHECKED = 20_000

Frames = list[tuple[str, str]]


def programs(setup: Setup) -> list[Path]:
    return sorted(path for path in setup.corpus.iterdir() if path.is_file())


def random_addresses(setup: Setup, program: Path, count: int) -> Path:
    """A file of addresses spread evenly over .text, the same on every run."""
    headers = output_of(Command(["readelf", "-SW", program]))
    text = re.search(r"\] \.text +\w+ +(\w+) \w+ (\w+)", headers)
    assert text, f"{program} has no .text"
    start, size = int(text[1], 16), int(text[2], 16)
    chance = random.Random(f"{program.name} {count}")
    path = setup.work / f"{program.name}.{count}.addresses"
    path.write_text("".join(f"{start + chance.randrange(size):#x}\n" for _ in range(count)))
    return path


def build_gimli(setup: Setup) -> Path | None:
    """Rust's addr2line crate, from the copy that its standard library is built with."""
    peer = setup.work / "gimli_peer"
    if not peer.exists() and (rustc := setup.tool("rustc")):
        options = "--edition 2021 -C opt-level=3 -C lto -C codegen-units=1".split()
        build = ["env", "RUSTC_BOOTSTRAP=1", str(rustc), *options, "gimli_peer.rs", "-o", str(peer)]
        if subprocess.run(build, cwd=PROGRAMS, capture_output=True, check=False).returncode:
            note("this rustc cannot build gimli's addr2line, which is left out")
    return peer if peer.exists() else None


def contenders(setup: Setup, program: Path, addresses: Path, slow_too: bool) -> dict[str, Command]:
    found = {OURS: Command([setup.clew, "addr2line", "-afi", "-e", program], addresses)}
    tools = {"llvm-addr2line": setup.tool("llvm-addr2line-22", "llvm-addr2line")}
    if slow_too:  # these two take minutes over a large batch
        tools["eu-addr2line"] = setup.tool("eu-addr2line")
        tools["GNU addr2line"] = setup.tool("x86_64-conda-linux-gnu-addr2line", "addr2line")
    for name, tool in tools.items():
        if tool:
            found[name] = Command([tool, "-afi", "-e", program], addresses)
    if gimli := build_gimli(setup):
        found["gimli"] = Command([gimli, program], addresses)
    return found


def answers(command: Command) -> list[Frames]:
    found: list[list[str]] = []
    for line in output_of(command).splitlines():
        if line.startswith("0x"):
            found.append([])
        elif found and not re.match(r"(clew|warning|error): ", line):
            found[-1].append(re.sub(r" \(discriminator \d+\)$", "", line).replace(":?", ":0"))
    return [list(zip(lines[::2], lines[1::2])) or [("??", "??:0")] for lines in found]


def agrees(ours: Frames, theirs: list[Frames]) -> bool:
    """The names are those of one peer, and so are the places. The peers differ on aliases."""
    return all(
        [frame[part] for frame in ours] in ([frame[part] for frame in peer] for peer in theirs)
        for part in (0, 1)
    )


def check_answers(setup: Setup, program: Path) -> None:
    tools = contenders(setup, program, random_addresses(setup, program, CHECKED), slow_too=False)
    ours = answers(tools.pop(OURS))
    peers = [answers(command) for command in tools.values()]
    require(len(ours) == CHECKED, f"{program.name}: answers are missing")
    differing = sum(not agrees(mine, theirs) for mine, *theirs in zip(ours, *peers) if theirs)
    if differing:
        note(f"{program.name}: {differing} of {CHECKED} answers are not a peer's")
    # A label inside an assembly function hides the function's name from LLVM, but not from us.
    require(differing <= CHECKED // 2000 or len(peers) < 2, f"{program.name}: too many differ")


def rows(setup: Setup) -> Iterator[Row]:
    for program in programs(setup):
        check_answers(setup, program)
        for count in COUNTS:
            addresses = random_addresses(setup, program, count)
            tools = contenders(setup, program, addresses, slow_too=count < 1000)
            results = race(setup, tools, rounds=5 if count < 1000 else 3)
            yield Row(f"symbolize {count:,}", program.name, results)
        peers = [name for name in results if name != OURS]
        fastest = min(peers, key=results.__getitem__, default=OURS)
        pinned = {n: Command(["taskset", "1", *tools[n].words], addresses) for n in (OURS, fastest)}
        yield Row(f"symbolize {count:,}, one core", program.name, race(setup, pinned, rounds=2))
