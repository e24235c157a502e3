"""Making recordings, with perf and by hand, and reading what `perf script` and clew print."""

import os
import re
import struct
from collections import Counter
from dataclasses import dataclass

import pytest
from support import build, clew, run

DWARF = ["--call-graph", "dwarf"]
MARKS = ("[truncated]", "[incomplete]")


def work_program(path, *options):
    return build(path, "gcc", "-O2", "-g", "-pthread", *options, "profile/work.c")


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    return work_program(tmp_path_factory.mktemp("work") / "work")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "perf.data"


def at_home(folder):
    """perf's build-id cache is in the home folder, and each test has its own."""
    return {"cwd": folder, "env": {**os.environ, "HOME": str(folder), "DEBUGINFOD_URLS": ""}}


def record_command(options, command, events="cpu-clock:u"):
    rate = [] if "-c" in options else ["-F", "2000"]
    return ["perf", "record", "-q", "--no-bpf-event", "-e", events, *rate, *options, "--", *command]


def record(path, options, *command, events="cpu-clock:u"):
    """Returns what the command printed."""
    done = run(*record_command([*options, "-o", path], command, events), **at_home(path.parent))
    return done.stdout


def profile(path, *options, **more):
    return clew("profile", *options, path, **at_home(path.parent), **more)


def perf_script(path, *options):
    return run("perf", "script", "-i", path, *options, **at_home(path.parent)).stdout


def folded(path, *options):
    """The weight of each stack, as a tuple of names from the thread's on."""
    lines = profile(path, "-f", "folded", *options).stdout.split("\n")[:-1]
    stacks = Counter()
    for line in lines:
        stack, weight = line.rsplit(" ", 1)
        stacks[tuple(stack.split(";"))] += int(weight)
    assert len(stacks) == len(lines)
    return stacks


def share(stacks, *names):
    """Of the samples, those whose stacks have these names in a row."""
    wanted = ";".join(["", *names, ""])
    found = sum(n for stack, n in stacks.items() if wanted in ";".join(["", *stack, ""]))
    return found / stacks.total()


@dataclass
class Frame:
    address: int
    name: str  # with its offset
    file: str

    @property
    def function(self):
        return self.name.split("+0x")[0]


def parse_script(text):
    """Each sample's heading, with its frames."""
    samples = []
    for block in text.split("\n\n")[:-1]:
        heading, *lines = block.split("\n")
        rows = (re.fullmatch(r"\t *([0-9a-f]+) (.*) \((.*)\)", line).groups() for line in lines)
        samples.append((heading, [Frame(int(address, 16), *rest) for address, *rest in rows]))
    return samples


MMAP, LOST, COMM, EXIT, FORK, SAMPLE, MMAP2, LOST_SAMPLES, KSYMBOL = 1, 2, 3, 4, 7, 9, 10, 13, 17
ATTR, BUILD_ID, ROUND, AUXTRACE, FEATURE, COMPRESSED, COMPRESSED2 = 64, 67, 68, 71, 80, 81, 83
KERNEL, USER = 1, 2
KERNEL_CONTEXT, USER_CONTEXT = 2**64 - 128, 2**64 - 512
X86_64_REGISTERS, AARCH64_REGISTERS = 0xFF0FFF, 2**33 - 1


def records_in(data):
    """The type and the bytes of each."""
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from("<I2xH", data, at)
        yield kind, data[at:at + size]
        at += size


def padded(text):
    text = text if isinstance(text, bytes) else str(text).encode()
    return text + bytes(8 - len(text) % 8)


class Recording:
    """One event's recording in the form of a pipe. Its samples have an ip, ids, a time, a chain,
    and any `registers`; with more than one of those, a stack too."""

    def __init__(self, arch=None, registers=0, order="<"):
        self.order, self.registers = order, registers
        self.data = self.pack("QQ", int.from_bytes(b"PERFILE2", "little"), 16)
        fields = 0x27 | (0x1000 if registers else 0) | (0x2000 if registers.bit_count() > 1 else 0)
        stamps_all = 1 << (18 if order == "<" else 63 - 18)
        self.add(ATTR, "IIQQQQQ32xQI36x", 1, 128, 0, 1000, fields, 0, stamps_all, registers, 8192)
        if arch:
            self.add(FEATURE, "QI64s", 6, 64, arch.encode())

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def add(self, kind, layout="", *values, misc=USER, tail=b"", time=None):
        stamp = b"" if time is None else self.pack("IIQ", 0, 0, time)
        body = self.pack(layout, *values) + tail + stamp
        self.data += self.pack("IHH", kind, misc, 8 + len(body)) + body

    def comm(self, time, pid, name, is_exec=False):
        self.add(COMM, "II", pid, pid, misc=is_exec << 13, tail=padded(name), time=time)

    def task(self, kind, time, pid, parent):
        self.add(kind, "IIIIQ", pid, parent, pid, parent, time, time=time)

    def mmap(self, time, pid, start, size, offset, path, misc=USER):
        fields = pid, pid, start, size, offset
        self.add(MMAP, "IIQQQ", *fields, misc=misc, tail=padded(path), time=time)

    def sample(self, time, pid, chain, registers=(), stack=b"", mode=USER):
        words = [KERNEL_CONTEXT if mode == KERNEL else USER_CONTEXT, *chain]
        tail = self.pack(f"{1 + len(registers)}Q", 2, *registers) if registers else b""
        if stack:
            tail += self.pack("Q", len(stack)) + stack + self.pack("Q", len(stack))
        layout = f"QIIQQ{len(words)}Q"
        self.add(SAMPLE, layout, chain[0], pid, pid, time, len(words), *words, misc=mode, tail=tail)

    def save(self, path):
        path.write_bytes(self.data)
        return path
