"""Prints one table: each job, ours beside the fastest peer. docs/speed.md has the method."""

import argparse
import importlib
import shutil
import subprocess
from pathlib import Path

from harness import OURS, ROOT, Measure, Row, Setup, note

SUITES = [
    "stacks", "cores", "values", "goroutines", "debug", "editors", "profiles", "symbolize", "index",
    "backtrace", "crash", "naming", "exceptions", "dwarf", "sizes",
]
NEWER_PEERS = [
    "libunwind", "elfutils", "gdb", "binutils_impl_linux-64", "gxx_impl_linux-64", "go-nocgo",
    "delve",
]
LAYOUT = "| {:<34} | {:<26} | {:>12} | {:<20} | {:>12} | {:>6} | {:>11} |"


def fetch_inputs(setup: Setup) -> None:
    setup.work.mkdir(parents=True, exist_ok=True)
    subprocess.run([ROOT / "bench" / "corpus", setup.corpus], check=True, stdout=subprocess.DEVNULL)
    if setup.peers.exists():
        return
    if not shutil.which("micromamba"):
        note("micromamba is missing, so the peers are the system's own")
        return
    create = ["micromamba", "create", "-y", "-q", "-p", str(setup.peers), "-c", "conda-forge"]
    subprocess.run(create + NEWER_PEERS, check=True)


def format_row(row: Row) -> str:
    def cost(measure: Measure) -> str:
        return f"{measure.cost:.{0 if measure.cost >= 100 else 1 if measure.cost >= 10 else 2}f}"

    ours = row.results[OURS]
    peers = {name: result for name, result in row.results.items() if name != OURS}
    if not peers:
        peak = f"{ours.peak_mb:.0f}" if ours.peak_mb else ""
        return LAYOUT.format(row.job, row.input, f"{cost(ours)} {row.unit}", "none", "", "", peak)
    name = min(peers, key=lambda peer: peers[peer].cost)
    peer = peers[name]
    return LAYOUT.format(
        row.job,
        row.input,
        f"{cost(ours)} {row.unit}",
        name,
        f"{cost(peer)} {row.unit}",
        f"{peer.cost / ours.cost:.1f}x",
        f"{ours.peak_mb:.0f} / {peer.peak_mb:.0f}" if ours.peak_mb and peer.peak_mb else "",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, metavar="SUITE", help=str(SUITES))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench")
    parser.add_argument("--corpus", type=Path, help="default: WORK/corpus")
    parser.add_argument("--peers", type=Path, help="default: WORK/peers")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    corpus, peers = arguments.corpus or work / "corpus", arguments.peers or work / "peers"
    setup = Setup(arguments.build.resolve(), work, corpus.resolve(), peers.resolve())
    fetch_inputs(setup)

    print(LAYOUT.format("job", "input", "clew", "fastest peer", "its figure", "ratio", "peak MB"))
    print(LAYOUT.format("---", "---", "--:", "---", "--:", "--:", "--:"))
    for suite in arguments.suites:
        for row in importlib.import_module(suite).rows(setup):
            print(format_row(row), flush=True)


if __name__ == "__main__":
    main()
