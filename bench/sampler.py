"""clew_sampler_stacks beside libunwind's remote interface, on the samples of a recording."""

import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from backtrace import libraries, take_turns, totals
from harness import OURS, Command, Row, Setup, output_of, require

SAMPLE, MMAP2 = 9, 10
# What perf 6.1 records for --call-graph dwarf: ip, tid, time, address, chain, period, registers,
# stack, and the data's source.
FIELDS = 0xB12F
COPY_SIZE = 8192
# Where perf has each of DWARF's registers, and the pc.
REGISTER_ORDER = [0, 3, 2, 1, 4, 5, 6, 7, *range(12, 20), 8]


def records_of(recording: Path) -> Iterator[tuple[int, bytes]]:
    with open(recording, "rb") as file:
        attributes, start, size = struct.unpack("<24xQ8xQQ", file.read(56))
        file.seek(attributes + 24)
        require(file.read(8) == FIELDS.to_bytes(8, "little"), "perf's samples have other fields")
        file.seek(start)
        while file.tell() < start + size:
            kind, length = struct.unpack("<I2xH", file.read(8))
            yield kind, file.read(length - 8)


def plain_sample(body: bytes) -> bytes:
    """As unwind_samples.c reads it; nothing for one that has no stack."""
    (chain_length,) = struct.unpack_from("<Q", body, 40)
    state = body[48 + 8 * chain_length:]
    if len(state) < COPY_SIZE:
        return b""
    *registers, stack, size = struct.unpack_from(f"<8x20Q8x{COPY_SIZE}sQ", state)
    return struct.pack(f"<18Q{COPY_SIZE}s", *(registers[i] for i in REGISTER_ORDER), size, stack)


def extract(recording: Path) -> list[Path]:
    """The mappings and samples of a recording of one process."""
    mappings, samples = recording.with_suffix(".mappings"), recording.with_suffix(".samples")
    if not mappings.exists():
        lines = []
        with open(samples, "wb") as file:
            for kind, body in records_of(recording):
                if kind == SAMPLE:
                    file.write(plain_sample(body))
                elif kind == MMAP2:
                    start, size, offset = struct.unpack_from("<8xQQQ", body)
                    path = body[64:].split(b"\0")[0].decode()
                    lines.append(f"{start:x} {start + size:x} {offset:x} {path}\n")
        mappings.write_text("".join(lines))
    return [mappings, samples]


def compare(programs: dict[str, Path], inputs: list[Path]) -> int:
    """Returns the number of samples."""
    stacks = {
        name: [line.split() for line in output_of(Command([program, *inputs, "show"])).split("\n")]
        for name, program in programs.items()
    }
    ours = stacks[OURS][1:]
    outermost = Counter(stack[-1] for stack in ours).most_common(1)[0][0]
    for name, theirs in stacks.items():
        whole = [(a, b) for a, b in zip(ours, theirs[1:], strict=True) if b[-1] == outermost]
        require(len(whole) > len(ours) / 4, f"{name} unwound too few stacks to compare")
        require(all(a == b for a, b in whole), f"a stack differs from {name}'s")
    return len(ours)


def milliseconds(output: str) -> float:
    return totals(output)["nanoseconds"] / 1e6


def sampler_rows(setup: Setup, recordings: list[Path]) -> Iterator[Row]:
    programs = {}
    for i, (name, flags) in enumerate(libraries(setup).items()):
        remote = [] if name == OURS else ["-lunwind-generic"]
        options = ["-O2", "unwind_samples.c", *remote, *flags]
        programs[name] = setup.compile(f"unwind_samples.{i}", "cc", *options)
    for recording in recordings:
        inputs = extract(recording)
        title = f"{recording.stem}, {compare(programs, inputs)}"
        commands = {name: Command([path, *inputs, "time"]) for name, path in programs.items()}
        yield Row("sampler, pcs", title, take_turns(setup, commands, milliseconds, rounds=3))
        # libunwind names nothing in a sample, so this row has no peer.
        named = {OURS: Command([programs[OURS], *inputs, "name"])}
        yield Row("sampler, with lines", title, take_turns(setup, named, milliseconds, rounds=3))
