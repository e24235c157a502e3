"""Finding DIEs, printing a type and dumping, beside llvm-dwarfdump, drgn and eu-readelf."""

import json
import re
from collections.abc import Iterator

from harness import OURS, Command, Row, Setup, output_of, race, require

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


def dump_rows(setup: Setup) -> Iterator[Row]:
    if readelf := setup.tool("eu-readelf"):
        ours = Command([setup.clew, "dwarf", "dump", setup.corpus / "python"])
        theirs = Command([readelf, "-N", "--debug-dump=info", setup.corpus / "python"])
        dies = offsets(ours, r"^0x(\w+): ")
        require(dies == offsets(theirs, r"^ \[ *(\w+)\] +\w+ +abbrev"), "other DIEs were dumped")
        yield Row("dump all DIEs", "python", race(setup, {OURS: ours, "eu-readelf": theirs}, 3))


def rows(setup: Setup) -> Iterator[Row]:
    yield from type_rows(setup)
    yield from dump_rows(setup)
    yield from find_rows(setup)
