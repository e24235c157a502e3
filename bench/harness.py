"""What the benchmarks share: finding peers, racing whole processes, and the rows of the table."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "bench" / "programs"
OURS = "clew"

Words = Sequence[str | Path]


@dataclass(frozen=True)
class Setup:
    build: Path  # with clew and its libraries
    work: Path  # kept between runs, for inputs and the programs that benchmarks build
    corpus: Path
    peers: Path  # a conda prefix, which may not exist

    @property
    def clew(self) -> Path:
        return self.build / "clew"

    def tool(self, *names: str) -> Path | None:
        """The first of the names that exists, the newer peers before the system's."""
        search = f"{self.peers / 'bin'}:{os.environ['PATH']}"
        for name in names:
            if found := shutil.which(name, path=search):
                return Path(found)
        note(f"{names[-1]} is missing, and is left out")
        return None

    def compile(self, name: str, compiler: str | Path, *arguments: str | Path) -> Path:
        """Builds a program in the work folder. Sources are found in bench/programs."""
        output = self.work / name
        subprocess.run([compiler, *arguments, "-o", output], cwd=PROGRAMS, check=True)
        return output


@dataclass(frozen=True)
class Command:
    words: Words
    stdin: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    status: int = 0  # the exit status that means it worked


@dataclass(frozen=True, order=True)
class Measure:
    cost: float  # in the row's unit; less is better
    peak_mb: float | None = None


@dataclass(frozen=True)
class Row:
    job: str
    input: str
    results: Mapping[str, Measure]  # OURS, and each peer that was present
    unit: str = "ms"


def note(message: str) -> None:
    print(f"note: {message}", file=sys.stderr, flush=True)


def require(condition: bool, message: str) -> None:
    """Answers are compared before times: a fast wrong answer ends the benchmark."""
    if not condition:
        sys.exit(f"wrong answer: {message}")


def _run(words: Words, command: Command, output: int) -> str:
    with open(command.stdin or os.devnull, "rb") as stdin:
        done = subprocess.run(
            words,
            stdin=stdin,
            stdout=output,
            stderr=subprocess.STDOUT,
            env={**os.environ, "DEBUGINFOD_URLS": "", **command.environment},
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    require(done.returncode == command.status, f"{command.words} exited with {done.returncode}")
    return done.stdout or ""


def output_of(command: Command) -> str:
    """Its stdout and stderr."""
    return _run(command.words, command, subprocess.PIPE)


def measure(setup: Setup, command: Command) -> Measure:
    """One cold process, in milliseconds."""
    launcher = setup.work / "measure"
    if not launcher.exists():
        setup.compile("measure", "cc", "-O2", "-static", "measure.c")
    result = setup.work / "measured"
    _run([launcher, result, *command.words], command, subprocess.DEVNULL)
    seconds, kilobytes = result.read_text().split()
    return Measure(1000 * float(seconds), int(kilobytes) / 1024)


def race(setup: Setup, contenders: Mapping[str, Command], rounds: int = 5) -> dict[str, Measure]:
    """They take turns, and each keeps its best. A peer that is far behind another drops out."""
    best = {name: measure(setup, command) for name, command in contenders.items()}
    for _ in range(rounds - 1):
        leader = min((m.cost for name, m in best.items() if name != OURS), default=0.0)
        for name, command in contenders.items():
            if name == OURS or best[name].cost < 2 * leader:
                best[name] = min(best[name], measure(setup, command))
    return best
