"""Finding, dumping and walking DIEs, and printing a type, beside LLVM, drgn and elfutils."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from harness import OURS, Command, Row, Setup, note, output_of, race, require
from sizes import with_clew

NAMES = {"vmlinux": "schedule", "ceph-common": "decode_json"}
# A search ends at the first definition: task_struct is in the first unit, maple_node in a late one.
TYPES = [
    ("vmlinux", "struct task_struct"),
    ("vmlinux", "struct maple_node"),
    ("ceph-common", "struct ceph_msg_header"),
]
DRGN_SCRIPT = """
import drgn, sys
program = drgn.Program(drgn.host_platform)
program.load_debug_info([sys.argv[1]])
found = program.type(sys.argv[2])
print(found, *(f"@{member.bit_offset}" for member in found.members))
"""


def offsets(command: Command, pattern: str) -> list[int]:
    return [int(found, 16) for found in re.findall(pattern, output_of(command), re.MULTILINE)]


def find_rows(setup: Setup) -> Iterator[Row]:
    dwarfdump = setup.tool("llvm-dwarfdump-22", "llvm-dwarfdump")
    for name, wanted in NAMES.items() if dwarfdump else []:
        ours = Command([setup.clew, "dwarf", "find", setup.corpus / name, wanted])
        theirs = Command([str(dwarfdump), "--name", wanted, setup.corpus / name])
        found = offsets(ours, r"^0x(\w+): ")
        require(found == offsets(theirs, r"^0x(\w+): "), f"{name}: other DIEs were found")
        yield Row("find DIEs by name", name, race(setup, {OURS: ours, "llvm-dwarfdump": theirs}, 2))


def type_rows(setup: Setup) -> Iterator[Row]:
    if not setup.tool("drgn"):
        return
    for name, wanted in TYPES:
        ours = Command([setup.clew, "dwarf", "type", setup.corpus / name, wanted])
        theirs = Command(["/usr/bin/python3", "-c", DRGN_SCRIPT, setup.corpus / name, wanted])
        members = json.loads(output_of(Command([*ours.words, "--json"])))["members"]
        bits = [str(8 * member["offset"] + member.get("bit_offset", 0)) for member in members]
        require(bits == re.findall(r"@(\d+)", output_of(theirs)), f"{name}: the layout differs")
        yield Row(f"print {wanted}", name, race(setup, {OURS: ours, "drgn": theirs}, 3))


def dumped_offsets(command: Command, pattern: str) -> list[int]:
    """A dump can be gigabytes, so grep picks the start of each DIE's line out of it."""
    picked = Command(
        ["sh", "-c", '"$@" | grep -aoE "$0"', pattern, *command.words], environment={"LC_ALL": "C"}
    )
    return offsets(picked, r"^[ \[]*(\w+)")


def dump_rows(setup: Setup) -> Iterator[Row]:
    readelf = setup.tool("eu-readelf")
    for name, rounds in {"python": 3, "ceph-common": 1}.items() if readelf else []:
        ours = Command([setup.clew, "dwarf", "dump", setup.corpus / name])
        theirs = Command([str(readelf), "-N", "--debug-dump=info", setup.corpus / name])
        dies = dumped_offsets(ours, r"^0x\w+:")
        require(dies == dumped_offsets(theirs, r"^ \[ *\w+\] +\w+ +abbrev"), f"{name}: other DIEs")
        yield Row("dump all DIEs", name, race(setup, {OURS: ours, "eu-readelf": theirs}, rounds))


def walk_rows(setup: Setup) -> Iterator[Row]:
    prefixes = [setup.peers, Path("/usr")]
    prefix = next((p for p in prefixes if (p / "include/elfutils/libdw.h").exists()), None)
    if not prefix:
        note("libdw is missing, and is left out")
        return
    libdw = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-ldw"]
    source = ["-g", "-O2", "walk_dies.c"]
    ours = setup.compile("walk-clew", "cc", *source, *with_clew(setup))
    theirs = setup.compile("walk-libdw", "cc", *source, "-DPEER", *libdw)
    for path in ours, setup.corpus / "python", setup.corpus / "vmlinux":
        contenders = {OURS: Command([ours, path]), "libdw": Command([theirs, path])}
        answers = {output_of(command) for command in contenders.values()}
        require(len(answers) == 1, f"{path.name}: the walks read other attributes")
        yield Row("walk all DIEs and attributes", path.name, race(setup, contenders, 3))


def rows(setup: Setup) -> Iterator[Row]:
    yield from type_rows(setup)
    yield from dump_rows(setup)
    yield from walk_rows(setup)
    yield from find_rows(setup)
