"""The commands and calls that no other suite times at three sizes: tiny, usual, and ten times."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import OURS, ROOT, Command, Row, Setup, Words, output_of, race, require
from stacks import gdb
from symbolize import answers, build_gimli, random_addresses

THREADS = [1, 200, 2000]
ADDRESSES = [10, 10_000, 100_000]


def with_clew(setup: Setup) -> Words:
    return [f"-I{ROOT / 'include'}", f"-L{setup.build}", f"-Wl,-rpath,{setup.build}", "-lclew"]


def count(pattern: str, command: Command) -> int:
    return len(re.findall(pattern, output_of(command), re.MULTILINE))


def thread_rows(setup: Setup, parked: Path) -> Iterator[Row]:
    options = ["-g", "-pthread", "-DWITH_CLEW", "parked.c"]
    own = setup.compile("parked-self", "cc", *options, *with_clew(setup))
    every_stack = ["-ex", "thread apply all bt"]
    for threads in THREADS:
        size, frames = f"{threads + 1} threads", 21 * threads
        crash = [str(parked), str(threads), "crash"]
        ours = Command([setup.clew, "run", "--json", "--", *crash], status=139)
        require(count('"descend"', ours) == frames, "clew run misses frames")
        peers = gdb(setup, "-ex", "run", *every_stack, "--args", *crash)
        yield Row("run, crash, print every stack", size, race(setup, {OURS: ours, **peers}, 2))

        pipe = subprocess.PIPE
        with subprocess.Popen([parked, str(threads), "wait"], stdin=pipe, stdout=pipe) as process:
            assert process.stdout
            process.stdout.readline()
            pid = str(process.pid)
            contenders = {OURS: Command([setup.clew, "stack", "--json", pid])}
            contenders.update(gdb(setup, "-p", pid, *every_stack))
            for name, command in contenders.items():
                require(count(r'"descend"|descend \(', command) == frames, f"{name} misses frames")
            results = race(setup, contenders, 2)
        yield Row("stacks of a live process", size, results)

        itself = {OURS: Command([own, str(threads), "self"])}
        require(count('"descend"', itself[OURS]) == frames, "clew_self_stacks misses frames")
        yield Row("start, and print its own stacks", size, race(setup, itself))


def as_report(setup: Setup, program: Path, addresses: Path) -> Path:
    notes = output_of(Command(["readelf", "-n", program]))
    build_id = re.findall(r"Build ID: (\w+)", notes)[0]
    lines = [
        f"  #0  {address} in ?? ({program}+{address}) (BuildId: {build_id})\n"
        for address in addresses.read_text().split()
    ]
    report = setup.work / "raw-report"
    report.write_text("".join(lines))
    return report


def address_rows(setup: Setup, programs: list[Path]) -> Iterator[Row]:
    one_by_one = setup.compile("one_by_one", "cc", "-O2", "one_by_one.c", *with_clew(setup))
    symbolizer, gimli = setup.tool("llvm-symbolizer-22", "llvm-symbolizer"), build_gimli(setup)
    for program, number in zip(programs, ADDRESSES):
        addresses = random_addresses(setup, program, number)
        size = f"{program.name}, {number:,}"
        for style in ("LLVM", "JSON") if symbolizer else ():
            options = [f"--output-style={style}", f"--obj={program}"]
            ours = Command([setup.clew, "symbolizer", *options], addresses)
            theirs = Command([str(symbolizer), *options], addresses)
            ends = "^$" if style == "LLVM" else '^{"Address"'
            require(count(ends, ours) == count(ends, theirs), f"{size}: answers are missing")
            results = race(setup, {OURS: ours, "llvm-symbolizer": theirs}, 2)
            yield Row(f"symbolizer, {style} style", size, results)

        peers = {"gimli": Command([gimli, program], addresses)} if gimli else {}
        batch = answers(Command([setup.clew, "addr2line", "-afi", "-e", program], addresses))
        for job, how in ("one by one", ()), ("from a cache", ("cached",)):
            ours = Command([one_by_one, program, *how], addresses)
            require(answers(ours) == batch, f"{size}: a single call differs from a batch")
            yield Row(f"clew_symbolize, {job}", size, race(setup, {OURS: ours, **peers}, 3))

        ours = Command([setup.clew, "resolve", as_report(setup, program, addresses)])
        require(count(r" at \S+:\d+", ours) >= number // 4, f"{size}: frames stay raw")
        yield Row("resolve a report", size, race(setup, {OURS: ours, **peers}, 2))


def dwarf_rows(setup: Setup, programs: list[Path]) -> Iterator[Row]:
    """The tests compare these outputs with the peers'."""
    readelf = setup.tool("eu-readelf")
    dwarfdump = setup.tool("llvm-dwarfdump-22", "llvm-dwarfdump")
    if not readelf or not dwarfdump:
        return
    for program in programs:
        jobs: dict[str, dict[str, Words]] = {
            "lines": {
                "eu-readelf": [readelf, "-N", "--debug-dump=decodedline"],
                "llvm-dwarfdump": [dwarfdump, "--debug-line"],
            },
            "cfi": {
                "GNU readelf": ["readelf", "--debug-dump=frames-interp,no-follow-links"],
                "llvm-dwarfdump": [dwarfdump, "--debug-frame"],
            },
            "dump": {"eu-readelf": [readelf, "-N", "--debug-dump=info"]},
            "verify": {},
        }
        for job, peers in jobs.items():
            own: Words = [setup.clew, "dwarf", job, program]
            # Compilers leave flaws in large programs, and `verify` then fails.
            status = subprocess.call(own, stdout=subprocess.DEVNULL) if job == "verify" else 0
            contenders = {name: Command([*words, program]) for name, words in peers.items()}
            contenders[OURS] = Command(own, status=status)
            rounds = 1 if program == programs[-1] else 3
            yield Row(f"dwarf {job}", program.name, race(setup, contenders, rounds))


def rows(setup: Setup) -> Iterator[Row]:
    parked = setup.compile("parked", "cc", "-g", "-pthread", "parked.c")
    programs = [parked, setup.corpus / "python", setup.corpus / "vmlinux"]
    yield from thread_rows(setup, parked)
    yield from address_rows(setup, programs)
    yield from dwarf_rows(setup, programs)
