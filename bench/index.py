"""Writing GSYM, and looking addresses up in it, beside llvm-gsymutil."""

import re
from collections.abc import Iterator

from harness import OURS, Command, Row, Setup, output_of, race, require
from symbolize import answers, random_addresses

INPUTS = ["python", "vmlinux", "ceph-common"]
LOOKUPS = 100_000


def rows(setup: Setup) -> Iterator[Row]:
    gsymutil = setup.tool("llvm-gsymutil-22", "llvm-gsymutil")
    if not gsymutil:
        return
    for name in INPUTS:
        program = setup.corpus / name
        ours, theirs = setup.work / "ours.gsym", setup.work / "theirs.gsym"
        writers = {
            OURS: Command([setup.clew, "index", program, "-o", ours]),
            "llvm-gsymutil": Command([gsymutil, "--quiet", "--convert", program, "-o", theirs]),
        }
        written = race(setup, writers, rounds=2)

        addresses = random_addresses(setup, program, LOOKUPS)
        requests = setup.work / "gsym.requests"
        requests.write_text(re.sub("\n", f" {ours}\n", addresses.read_text()))
        readers = {
            OURS: Command([setup.clew, "addr2line", "-afiC", "-e", ours], addresses),
            "llvm-gsymutil": Command([gsymutil, "--addresses-from-stdin"], requests),
        }
        from_dwarf = Command([setup.clew, "addr2line", "-afiC", "-e", program], addresses)
        require(answers(readers[OURS]) == answers(from_dwarf), f"{name}: the index differs")
        read_by_llvm = output_of(readers["llvm-gsymutil"]).count(" @ ")
        require(read_by_llvm > LOOKUPS // 2, f"{name}: llvm-gsymutil cannot read the index")
        yield Row("write GSYM", name, written)
        yield Row(f"look up {LOOKUPS:,} in GSYM", name, race(setup, readers, rounds=2))
