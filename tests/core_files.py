"""Making cores, taking them apart, and reading clew's reports of them."""

import dataclasses
import json
import re
import resource
import struct
import subprocess
import tempfile
from pathlib import Path

from support import clew, run

PT_LOAD, PT_NOTE = 1, 4
NT_PRSTATUS, NT_AUXV, NT_FILE, NT_ARM_PAC_MASK = 1, 6, 0x46494C45, 0x406
NT_ARM_SVE = 0x405
PN_XNUM = 0xFFFF
GDB = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set auto-load off",
       "--readnever"]


@dataclasses.dataclass
class Segment:
    address: int
    size: int
    flags: int = 6
    saved: bytes = b""


@dataclasses.dataclass
class Core:
    """A 64-bit core. It is written as the kernel writes them, with the notes first."""

    machine: int
    order: str
    notes: list  # of (owner, type, contents)
    segments: list

    @classmethod
    def read(cls, path):
        data = path.read_bytes()
        machine, table, count = struct.unpack_from("<18xH12xQ16xH", data)
        core = cls(machine, "<", [], [])
        for kind, flags, offset, address, saved, size in struct.iter_unpack(
            "<IIQQ8xQQ8x", data[table: table + 56 * count]
        ):
            contents = data[offset: offset + saved]
            if kind == PT_LOAD:
                core.segments.append(Segment(address, size, flags, contents))
            while kind == PT_NOTE and contents:
                owner_size, size, note_type = struct.unpack_from("<III", contents)
                start = 12 + (owner_size + 3 & ~3)
                owner = contents[12: 11 + owner_size]
                core.notes.append((owner, note_type, contents[start: start + size]))
                contents = contents[start + (size + 3 & ~3):]
        return core

    def write(self, path):
        def padded(data):
            return data + bytes(-len(data) % 4)

        notes = b"".join(
            struct.pack(self.order + "III", len(owner) + 1, len(contents), note_type)
            + padded(owner + b"\0") + padded(contents)
            for owner, note_type, contents in self.notes
        )
        parts = [(PT_NOTE, Segment(0, 0, 0, notes))] + [(PT_LOAD, s) for s in self.segments]
        offset = 64 + 56 * len(parts)
        table = []
        for kind, part in parts:
            fields = (kind, part.flags, offset, part.address, len(part.saved), part.size)
            table.append(struct.pack(self.order + "IIQQ8xQQ8x", *fields))
            offset += len(part.saved)
        header = b"\x7fELF\2" + (b"\1" if self.order == "<" else b"\2") + b"\1" + bytes(9)
        is_large = len(parts) >= PN_XNUM
        header += struct.pack(
            self.order + "HHI8xQQ4xHHHHH2x", 4, self.machine, 1, 64, offset * is_large, 64, 56,
            min(len(parts), PN_XNUM), 64, is_large,
        )
        section = struct.pack(self.order + "32xQ4xI16x", 1, len(parts)) if is_large else b""
        path.write_bytes(b"".join([header, *table, *(part.saved for _, part in parts), section]))
        return path


def allow_cores(coredump_filter=0x33):
    Path("/proc/self/coredump_filter").write_text(hex(coredump_filter))
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    resource.setrlimit(resource.RLIMIT_CORE, (most, most))


def kernel_leaves_cores_here():
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    is_allowed = resource.getrlimit(resource.RLIMIT_CORE)[1] == resource.RLIM_INFINITY
    return is_allowed and "/" not in pattern and pattern[0] not in "|@\n"


def dump(path, *command, writer="kernel", coredump_filter=0x33, text="", **options):
    """Runs a program to its crash, and returns what it printed.

    Where the kernel sends its cores elsewhere gdb stands in, and its notes are moved to the front.
    """
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o777)
        is_direct = writer == "kernel" and kernel_leaves_cores_here()
        if not is_direct:
            steps = ["-ex", "handle SIGUSR1 nostop", "-ex", "run", "-ex", "gcore core"]
            command = [*GDB, *steps, "--args", *command]
        done = run(*command, cwd=folder, input=text, check=False,
                   preexec_fn=lambda: allow_cores(coredump_filter), **options)
        (made,) = folder.iterdir()
        run("mv", made, path)
    if writer == "kernel" and not is_direct and path.read_bytes()[4] == 2:
        Core.read(path).write(path)
    return done.stdout


def report(core, *options, **run_options):
    return json.loads(clew("stack", "--json", "--core", core, *options, **run_options).stdout)


def piped_report(core, *options):
    with subprocess.Popen(["cat", core], stdout=subprocess.PIPE) as source:
        return report("-", *options, stdin=source.stdout)


def eu_stack_pcs(core, program):
    text = run("eu-stack", "-q", "-n", "0", "--core", core, "-e", program, check=False).stdout
    threads = re.findall(r"^TID (\d+):\n((?:#.*\n)*)", text, re.MULTILINE)
    return {int(id): [int(line.split()[1], 16) for line in s.splitlines()] for id, s in threads}
