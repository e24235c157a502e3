import struct
import subprocess

import recordings as r
from inputs import TALLY, compile_small, other_file
from support import symbols

BASE, STACK, TEXT = 0x10000, 0x70000, 0xFFFFFFFF81000000
# The registers that perf asks for on each CPU, and the places of its pc and its stack pointer.
CPUS = {"x86_64": (r.X86_64_REGISTERS, 8, 7), "aarch64": (r.AARCH64_REGISTERS, 32, 31)}
KALLSYMS = b"%016x T _text\n%016x t inner\t[module]\n" % (TEXT, TEXT + 64)


def made_up(cpu, main, order="<"):
    """It is the same from run to run, unlike a real one."""
    mask, pc, sp = CPUS[cpu]
    recording = r.Recording(cpu, mask, order)
    recording.add(r.FEATURE, "QIIII16s", 12, 1, 0, 0, 16, b"cpu-clock:u")
    recording.add(r.BUILD_ID, "i24s", -1, b"kernel", misc=r.KERNEL, tail=b"[kernel.kallsyms]\0")
    recording.mmap(0, 0, TEXT, 4096, TEXT, "[kernel.kallsyms]_text", misc=r.KERNEL)
    recording.add(r.KSYMBOL, "QIHH", TEXT - 64, 64, 1, 0, tail=r.padded("bpf"), time=1)
    recording.comm(1, 7, "a", is_exec=True)
    recording.mmap(2, 7, BASE, 0x2000, 0, "/a")
    recording.mmap(2, 7, BASE + 0x2000, 0x1000, 0, "//anon")
    identity = (7, 7, 2 * BASE, 0x2000, 0, 4, b"\xab\xcd\xef\x01")
    recording.add(r.MMAP2, "IIQQQB3x28s", *identity, misc=2 | 1 << 14, tail=b"/a\0", time=2)
    recording.task(r.FORK, 3, 8, 7)
    recording.add(r.ROUND)
    registers = mask.bit_count() * [STACK + 16]
    for time in range(4, 8):
        registers[pc], registers[sp] = BASE * (1 + time % 2) + main + 4 * time, STACK
        stack = recording.pack("8Q", *4 * [STACK + 32, BASE + main + 12])
        recording.sample(time, 8, [TEXT + 70, TEXT - 8], registers, stack, mode=r.KERNEL)
    recording.task(r.EXIT, 8, 8, 7)
    recording.add(r.LOST, "QQ", 0, 1, time=9)
    return recording


def as_file(recording):
    """The attribute moves to the header, and the features behind the data."""
    (_, attribute), *records = r.records_in(recording.data[16:])
    features = [body[16:] for kind, body in records if kind == r.FEATURE]
    data = b"".join(body for kind, body in records if kind != r.FEATURE)
    header = struct.pack("<8s6Q16xQ24x", b"PERFILE2", 104, 144, 112, 144, 256, len(data), 0x1040)
    place, table = 256 + len(data) + 32, b""
    for feature in features:
        table += struct.pack("<QQ", place, len(feature))
        place += len(feature)
    event = struct.pack("<Q128sQQ", 1, attribute[8:], 104, 8)  # its id, and where that is
    return header + event + data + table + b"".join(features)


def compressed(recording):
    plain, recording.data = recording.data[16:], recording.data[:16]
    packed = subprocess.check_output(["zstd", "--no-check"], input=plain)
    recording.add(r.COMPRESSED, tail=packed[:100])
    recording.add(r.COMPRESSED2, "Q", len(packed) - 100, tail=packed[100:])
    return recording.data


def group_of_two(main):
    """Samples with ids, a CPU, the counters of a group, a chain, raw bytes and branches."""
    recording = r.Recording()
    recording.data = recording.data[:16]
    for number in 1, 2:
        recording.add(r.ATTR, "IIQQQQQ80xQ", 1, 128, number - 1, 1, 0x10DB7, 0xF, 1 << 18, number)
    recording.add(r.MMAP, "IIQQQ8s4Q", 7, 7, BASE, 0x2000, 0, b"/a", 0, 1, 0, 1)
    for time in 2, 3:
        words = [1, BASE + main, 7, time, 0, 1, 2, 0, 0, time, 1, time, 2, 1, BASE + main, 4, 0]
        recording.add(r.SAMPLE, f"{len(words)}Q", *words)
    return recording.data


def seeds(folder):
    for cpu in CPUS:
        flags = [f"--target={cpu}-linux-gnu", "-fuse-ld=lld", "-g1", "-pie", "-fPIE", "-Wl,-N"]
        program = compile_small(folder / "a", "clang-22", TALLY, *flags)
        main = symbols(program)["main"][0]
        files = other_file("/a", program.read_bytes()) + other_file("kallsyms", KALLSYMS)
        for padding in range(5):  # the size chooses the format
            yield made_up(cpu, main).data + files + bytes(padding)
        yield as_file(made_up(cpu, main)) + files
        yield compressed(made_up(cpu, main)) + files
        yield made_up(cpu, main, ">").data
        yield group_of_two(main) + files
