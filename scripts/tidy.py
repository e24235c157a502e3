"""tidy.py BUILD FILE...: runs clang-tidy on each file that has not yet passed as it is now.

Nearly all of clang-tidy's time is the analyzer's walk along paths, so passes are remembered in the
user's cache folder, by a hash of everything that decides the outcome.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "clew" / "tidy"

# The programs of tests, benchmarks and examples are built by their scripts.
OTHER_FLAGS = [
    "-D_GNU_SOURCE", f"-I{ROOT}/include", f"-I{ROOT}/include/clew-compat", f"-I{ROOT}/src"
]

# It has assembly for other CPUs, and none for this one.
FOREIGN_FLAGS = {ROOT / "tests/programs/cores/bare.c": ["--target=powerpc64-linux-gnu"]}


def built_flags(build: Path) -> dict[Path, list[str]]:
    """CMake writes each command as: compiler, flags, -o OBJECT -c SOURCE."""
    entries = json.loads((build / "compile_commands.json").read_text())
    return {Path(entry["file"]): shlex.split(entry["command"])[1:-4] for entry in entries}


def fingerprint(source: Path, flags: list[str], setup: bytes) -> str:
    """It is the same in every checkout. A header that is missing is clang-tidy's to report."""
    rule = subprocess.run(["cc", *flags, "-M", "-MG", source], capture_output=True, check=False)
    inputs = [Path(word) for word in shlex.split(os.fsdecode(rule.stdout).replace("\\\n", ""))[1:]]
    digest = hashlib.sha256(setup + repr([source, flags]).replace(str(ROOT), "").encode())
    for path in [source, *inputs]:
        digest.update(hashlib.sha256(path.read_bytes() if path.exists() else b"").digest())
    return digest.hexdigest()


def passes(source: Path, flags: list[str], setup: bytes) -> bool:
    record = PASSES / fingerprint(source, flags, setup)
    if record.exists():
        return True
    command = ["clang-tidy", "--quiet", str(source), "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        record.touch()
    else:
        print(done.stdout + done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    flags = built_flags(Path(sys.argv[1])) | FOREIGN_FLAGS
    # The largest first, so that no core waits at the end.
    sources = sorted((ROOT / name for name in sys.argv[2:]), key=lambda path: -path.stat().st_size)
    setup = subprocess.check_output(["clang-tidy", "--version"]).split(b"Host CPU")[0]
    setup += b"".join(path.read_bytes() for path in sorted(ROOT.rglob(".clang-tidy")))
    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda s: passes(s, flags.get(s, OTHER_FLAGS), setup), sources))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
