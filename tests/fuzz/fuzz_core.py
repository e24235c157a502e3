import struct
import subprocess

from core_files import NT_AUXV, NT_FILE, NT_PRSTATUS, Core, Segment
from inputs import TALLY, compile_small, other_file
from support import symbols

NT_PRPSINFO, NT_SIGINFO = 3, 0x53494749
BASE, STACK = 0x10000, 0x70000
# Each CPU's machine, its byte order, and the places of its pc and its stack pointer.
CPUS = {"x86_64": (62, "<", 16, 19), "aarch64": (183, "<", 32, 31), "riscv64": (243, "<", 0, 2),
        "ppc64le": (21, "<", 32, 1)}


def made_up_core(program, machine, order, pc, sp):
    """Its memory is the same from run to run, unlike that of a real one."""
    def words(*numbers):
        return struct.pack(f"{order}{len(numbers)}Q", *numbers)

    image = program.read_bytes()
    main = BASE + symbols(program)["main"][0]
    registers = 48 * [STACK + 64]
    registers[pc], registers[sp] = main + 8, STACK
    segments, files = [], []
    table = image[64: 64 + 56 * image[56]]
    for kind, flags, offset, address, size in struct.iter_unpack(order + "IIQQ8xQ16x", table):
        start, end = offset & ~4095, offset + size + 4095 & ~4095
        if kind == 1 and size:
            saved = bytearray(image[start:end].ljust(end - start, b"\0")[:4096])
            segments.append(Segment(BASE + address & ~4095, end - start, flags, saved))
            files += [segments[-1].address, segments[-1].address + end - start, start // 4096]
    # The stack also holds the loader's r_debug and one link_map, where DT_DEBUG says.
    loader = words(1, STACK + 272, BASE, STACK + 304, BASE + 4096, 0) + b"/a\0"
    for segment in segments:
        segment.saved = segment.saved.replace(words(21, 0), words(21, STACK + 256))
    segments.append(Segment(STACK, 4096, saved=16 * words(STACK + 96, main + 12) + loader))
    count = len(files) // 3
    notes = [
        (NT_PRSTATUS, bytes(12) + b"\x0b" + bytes(99) + words(*registers)),
        (NT_PRPSINFO, bytes(40) + b"a".ljust(96, b"\0")),
        (NT_SIGINFO, words(11, 1, 8)),
        (NT_AUXV, words(3, BASE + 64, 9, main, 31, STACK + 304, 33, STACK, 0, 0)),
        (NT_FILE, words(count, 4096, *files) + count * b"/a\0"),
    ]
    return Core(machine, order, [(b"CORE", *note) for note in notes], segments)


def seeds(folder):
    for cpu, description in CPUS.items():
        flags = [f"--target={cpu}-linux-gnu", "-fuse-ld=lld", "-g0", "-pie", "-fPIE",
                 "-Wl,-z,max-page-size=4096"]
        program = compile_small(folder / "a", "clang-22", TALLY, *flags)
        core = made_up_core(program, *description)
        file = other_file("/a", program.read_bytes())
        yield core.write(folder / "core").read_bytes() + file
        if cpu == "x86_64":
            for tool in "zstd", "xz", "lz4", "gzip":
                with open(folder / "core", "rb") as plain:
                    yield subprocess.check_output([tool, "-c"], stdin=plain)
            core.segments[0].saved = core.segments[1].saved = b""
            yield core.write(folder / "core").read_bytes() + file
        core.notes.pop()
        yield core.write(folder / "core").read_bytes() + file
