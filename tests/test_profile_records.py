"""`clew profile` on recordings made by hand: of other machines, newer perfs, and odd moments."""

import struct
import subprocess

import pytest
from recordings import (
    AARCH64_REGISTERS,
    ATTR,
    AUXTRACE,
    COMPRESSED,
    COMPRESSED2,
    EXIT,
    FORK,
    KERNEL_CONTEXT,
    LOST,
    LOST_SAMPLES,
    ROUND,
    SAMPLE,
    Recording,
    folded,
    profile,
    records_in,
)
from support import CLEW, build, clew, run, symbols

BASE = 0x10000000


def running(work, **options):
    """Process 7 has the program mapped. Also returns an address in its function `repeat`."""
    recording = Recording(**options)
    recording.comm(1, 7, "work")
    recording.mmap(2, 7, BASE, 0x3000, 0, work)
    return recording, BASE + symbols(work)["repeat"][0]


@pytest.mark.parametrize("order", "<>", ids=["little-endian", "big-endian"])
def test_records_are_taken_in_the_order_of_their_times(data, work, order):
    recording, address = running(work, order=order)
    recording.add(ROUND)
    for time in 40, 20, 60:  # one CPU's buffer
        recording.sample(time, 8, [address])
    recording.add(ROUND)
    recording.task(FORK, 10, 8, 7)  # and another's, that was emptied just before these came
    recording.comm(30, 8, "renamed")
    recording.comm(50, 8, "replaced", is_exec=True)
    recording.add(ROUND)
    assert folded(recording.save(data)) == {
        ("work", "repeat"): 1,
        ("renamed", "repeat"): 1,
        ("replaced", "[unknown]"): 1,
    }


def test_stray_frame_pointer_that_leads_to_the_kernels_mark(data, work):
    recording, address = running(work)
    recording.sample(3, 7, [address, KERNEL_CONTEXT, address + 1])
    assert folded(recording.save(data)) == {("work", "repeat", "[unknown]", "repeat"): 1}


def test_mapping_in_the_middle_of_another(data, work):
    recording, address = running(work)
    recording.mmap(3, 7, address - 8, 8, 0, "/gone")
    recording.mmap(4, 7, address + 1, 1, 0, "//anon", misc=2 | 1 << 13)
    for offset in range(-1, 3):
        recording.sample(5, 7, [address + offset])
    assert folded(recording.save(data), "--no-inline") == {
        ("work", "[gone]"): 1,
        ("work", "repeat"): 2,
        ("work", "[unknown]"): 1,
    }


def test_thousands_of_short_processes(data, work):
    recording, address = running(work)
    for pid in range(10, 3010):
        time, shift = 10 * pid, pid << 20
        recording.task(FORK, time, pid % 1000 + 10, 7)
        recording.mmap(time + 1, pid % 1000 + 10, BASE + shift, 0x3000, 0, work)
        recording.sample(time + 2, pid % 1000 + 10, [address + shift, address + 1])
        recording.task(EXIT, time + 3, pid % 1000 + 10, 7)
    assert folded(recording.save(data)) == {("work", "repeat", "repeat"): 3000}


@pytest.mark.parametrize("kind", [COMPRESSED, COMPRESSED2])
def test_compressed_records_that_split_others(data, work, kind):
    recording, address = running(work)
    head = recording.data
    for time in range(10, 10010):
        recording.sample(time, 7, [address])
    plain = recording.data[len(head):]
    packed = subprocess.run(["zstd"], input=plain, capture_output=True, check=True).stdout
    recording.data = head
    for piece in (packed[at:at + 1001] for at in range(0, len(packed), 1001)):
        if kind == COMPRESSED2:
            recording.add(kind, "Q", len(piece), tail=piece + bytes(-len(piece) % 8))
        else:
            recording.add(kind, tail=piece)
        recording.add(ROUND)
    assert folded(recording.save(data)) == {("work", "repeat"): 10000}


def test_records_that_are_unknown_or_have_bytes_after_them(data, work):
    recording, address = running(work)
    recording.add(AUXTRACE, "Q32x", 300000)
    recording.data += 300000 * b"\xff"
    recording.add(200, "Q", 1)
    recording.add(40, "Q", 1, time=3)
    recording.sample(4, 7, [address])
    assert folded(recording.save(data)) == {("work", "repeat"): 1}


def test_lost_samples_are_counted_once(data, work):
    recording, address = running(work)
    recording.sample(3, 7, [address])
    recording.add(LOST, "QQ", 0, 4, time=4)
    recording.add(LOST, "QQ", 0, 5, time=5)
    recording.add(LOST_SAMPLES, "Q", 9, time=0)
    assert "perf lost 9 samples (90.0%)" in profile(recording.save(data)).stderr


@pytest.mark.parametrize("is_inherited", [False, True])
def test_threads_that_inherit_a_group_each_have_their_own_counts(data, is_inherited):
    """Since Linux 6.12 a leader can sample for its group in a program's every thread."""
    recording = Recording()
    recording.data = recording.data[:16]
    ip_tid_read_id, group_with_ids = 0x53, 0xC
    for config in 0, 2:  # cpu-clock and page-faults, with counters 10 and 12
        attribute = 1, 64, config, 1, ip_tid_read_id, group_with_ids, is_inherited << 1
        recording.add(ATTR, "IIQQQQQ16xQ", *attribute, 10 + config)
    for tid, clock, faults in (7, 100, 1), (8, 150, 4), (7, 200, 5):
        recording.add(SAMPLE, "QIIQ5Q", 0x1000, 7, tid, 10, 2, clock, 10, faults, 12)
    weights = {stack[:2]: n for stack, n in folded(recording.save(data), "--by-period").items()}
    order = [(event, thread) for event in ("cpu-clock", "page-faults") for thread in (":7", ":8")]
    assert weights == dict(zip(order, [200, 150, 5, 4] if is_inherited else [150, 50, 2, 3]))


def test_chains_of_a_kernel_whose_limit_was_raised_are_not_marked(data, work):
    recording, address = running(work, arch="riscv64")
    for time, length in enumerate([300, 127], 3):
        recording.sample(time, 7, length * [address + 1])
    assert {stack[1] for stack in folded(recording.save(data))} == {"repeat"}


@pytest.fixture(scope="module")
def aarch64(tmp_path_factory):
    """A program, its registers at a moment, and its stack."""
    path = tmp_path_factory.mktemp("aarch64") / "program"
    flags = ["-O2", "-g", "-static", "-mbranch-protection=standard"]
    build(path, "aarch64-linux-gnu-gcc", *flags, "profile/one_sample.c")
    state = subprocess.check_output(["qemu-aarch64", "-cpu", "max,pauth-impdef=on", path])
    return path, struct.unpack_from("<33Q", state), state[8 * 33:]


@pytest.mark.parametrize("arch", ["aarch64", None], ids=["stated", "inferred"])
def test_aarch64_with_signed_return_addresses(data, aarch64, arch):
    program, registers, stack = aarch64
    recording = Recording(arch, AARCH64_REGISTERS)
    recording.mmap(1, 7, 0x400000, 0x100000, 0, program)
    recording.sample(2, 7, [registers[32]], registers, stack)
    recording.sample(3, 7, [registers[32]], registers, stack[:16])
    assert {(stack[1], *stack[-3:]) for stack in folded(recording.save(data))} == {
        ("_start", "main", "middle", "leaf"),
        ("[truncated]", "main", "middle", "leaf"),
    }


def test_aarch64_leaf_has_no_frame_record(data, aarch64):
    program, registers, stack = aarch64
    recording = Recording("aarch64", 1 << 30)
    recording.mmap(1, 7, 0x400000, 0x100000, 0, program)
    in_main = struct.unpack_from("<Q", stack, 8)[0]
    recording.sample(2, 7, [registers[32], in_main], [registers[30]])
    recording.sample(3, 7, [registers[30], in_main], [registers[30]])
    assert folded(recording.save(data)) == {
        (":7", "main", "middle", "leaf"): 1,
        (":7", "main", "middle"): 1,
    }


def test_damage_costs_only_what_follows_it(data, work):
    recording, address = running(work)
    recording.sample(3, 7, [address])
    sample = list(records_in(recording.data[16:]))[-1][1]
    recording.data += sample[:32] + 8 * b"\xff" + sample[40:]  # the length of its chain
    recording.data += sample + bytes(8) + sample
    done = profile(recording.save(data), "-f", "folded")
    assert done.stdout == "work;repeat 2\n"
    assert "some samples are damaged" in done.stderr and "a record is damaged" in done.stderr


@pytest.mark.parametrize(
    "contents, complaint",
    [
        (b"", "the recording is empty"),
        (100 * b"text", "not a recording of perf's"),
        (b"PERFILE2" + struct.pack("<Q", 104) + 200 * b"\xff", "header is damaged"),
        (None, "make one with: perf record"),
    ],
)
def test_not_a_recording(data, contents, complaint):
    if contents is not None:
        data.write_bytes(contents)
    done = clew("profile", cwd=data.parent, stdin=subprocess.DEVNULL, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("clew: perf.data: ") and complaint in done.stderr


@pytest.mark.unsanitized
@pytest.mark.parametrize("form", ["script", "folded"])
def test_memory_does_not_follow_the_size(work, form):
    recording, address = running(work, registers=AARCH64_REGISTERS)
    head, recording.data = recording.data, b""
    for _ in range(100):
        recording.sample(3, 7, [address], 33 * [address], bytes(8192))
    recording.add(ROUND)
    pipe = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([CLEW, "profile", "-f", form], **pipe) as reader:
        reader.stdin.write(head)
        for _ in range(300):
            reader.stdin.write(recording.data)
        peak = run("awk", "/VmHWM/ { print $2 }", f"/proc/{reader.pid}/status").stdout
        assert b" of 30000 stacks" in reader.communicate()[1]
    assert int(peak) < 20000
