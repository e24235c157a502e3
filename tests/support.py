"""What the tests share: running tools, building programs, and reading addr2line's answers."""

import os
import random
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("CLEW_BUILD", ROOT / "build")).resolve()
CLEW = BUILD / "clew"
SAMPLES = Path(os.environ.get("CLEW_SAMPLES", "samples")).resolve()
NEWER = Path(os.environ.get("CLEW_NEWER", "newer")).resolve()
SANITIZERS = os.environ.get("CLEW_SANITIZE", "")

# gcc finds ld.lld only through PATH, and Debian's lld-22 does not put it there.
os.environ["PATH"] += ":/usr/lib/llvm-22/bin"

C_COMPILERS = ["gcc", "clang-22"]
CXX_COMPILERS = ["g++", "clang++-22"]


def run(*command, check=True, timeout=120, **options):
    """Runs a command and returns it completed, with its output as text."""
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=timeout,
        check=False,
        **options,
    )
    assert not check or done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stderr}"
    return done


def clew(*arguments, **options):
    return run(CLEW, *arguments, **options)


def build(output, compiler, *arguments):
    """Compiles in the output's folder. A bare source name is looked up in tests/programs."""
    words = [PROGRAMS / a if (PROGRAMS / a).is_file() else a for a in arguments]
    run(compiler, *words, "-o", output, cwd=output.parent)
    return output


def build_client(output, compiler, *arguments):
    """Compiles a program that uses the shared library under test."""
    sanitize = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []
    link = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lclew", "-pthread"]
    return build(output, compiler, f"-I{ROOT / 'include'}", *sanitize, *arguments, *link)


def symbols(path):
    """Each defined symbol's name, with its address and size."""
    rows = (line.split() for line in run("llvm-nm-22", "-SP", "-U", path).stdout.splitlines())
    return {row[0]: (int(row[2], 16), int(row[3], 16)) for row in rows if len(row) == 4}


def code_addresses(path, most=2000):
    """Every address inside the file's functions, or a seeded sample of them."""
    rows = (line.split() for line in run("llvm-nm-22", "-SP", "-U", path).stdout.splitlines())
    spans = [(int(r[2], 16), int(r[3], 16)) for r in rows if len(r) == 4 and r[1] in "tTW"]
    addresses = sorted({start + i for start, size in spans for i in range(size)})
    assert addresses, f"{path} has no functions"
    return addresses if len(addresses) <= most else random.Random(1).sample(addresses, most)


def parse_addr2line(text):
    """From the output of -afi: for each address, its (function, place) pairs, innermost first."""
    answers = []
    for line in text.splitlines():
        if re.fullmatch(r"0x[0-9a-f]+", line):
            answers.append([])
        else:
            answers[-1].append(re.sub(r" \(discriminator \d+\)$", "", line).replace(":?", ":0"))
    return [list(zip(lines[::2], lines[1::2])) for lines in answers]


def addr2line(tool, path, addresses, *options):
    text = "".join(f"{address:#x}\n" for address in addresses)
    answers = parse_addr2line(run(*tool, "-afi", *options, "-e", path, input=text).stdout)
    assert len(answers) == len(addresses)
    return answers


def our_frames(path, addresses, *options):
    return addr2line([CLEW, "addr2line"], path, addresses, *options)


def llvm_frames(path, addresses, *options):
    return addr2line(["llvm-addr2line-22"], path, addresses, *options)


def assert_agrees_with_llvm(path, oracle_path=None, addresses=None):
    """Compares every frame. Returns our answers, which hold at least one line."""
    oracle_path = oracle_path or path
    addresses = addresses or code_addresses(oracle_path)
    ours = our_frames(path, addresses)
    table = symbols(oracle_path)
    for address, mine, theirs in zip(addresses, ours, llvm_frames(oracle_path, addresses)):
        # LLVM names the outermost frame by its symbol, which may be a clone's or an alias.
        name, symbol = mine[-1][0], theirs[-1][0]
        if name == symbol.split(".")[0] or (name in table and table[name] == table.get(symbol)):
            theirs[-1] = (name, theirs[-1][1])
        assert mine == theirs, f"at {address:#x}"
    assert any(not frames[0][1].endswith(":0") for frames in ours)
    return ours
