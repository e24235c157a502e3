"""Which files `clew profile` takes names from: programs, the kernel's listing and JIT maps."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from recordings import (
    BUILD_ID,
    DWARF,
    KERNEL,
    KSYMBOL,
    Recording,
    folded,
    padded,
    perf_script,
    profile,
    record,
    share,
    work_program,
)
from support import run, symbols

TEXT = 0xFFFF800010000000


@pytest.mark.parametrize("options", [["--no-buildid-cache"], ["--no-buildid"]])
@pytest.mark.parametrize("is_in_place", [False, True], ids=["linked", "overwritten"])
def test_rebuilt_program_is_not_trusted(data, tmp_path, work, options, is_in_place):
    program = Path(shutil.copy(work, tmp_path))
    record(data, [*DWARF, *options], program, "plain", 20)
    assert share(folded(data), "leaf") > 0.5
    if is_in_place:
        shutil.copyfile(work_program(tmp_path / "new", "-DLEAF=impostor"), program)
    else:
        work_program(program, "-DLEAF=impostor")
    done = profile(data, "-f", "folded")
    assert "impostor" not in done.stdout and ";[incomplete];[work] " in done.stdout
    assert f"{program}: is not the file that was recorded" in done.stderr
    assert "a file that is missing or has changed" in done.stderr


def test_program_from_the_cache_or_a_sysroot(data, tmp_path, work):
    program = Path(shutil.copy(work, tmp_path))
    record(data, DWARF, program, "plain", 20)
    before = folded(data)
    work_program(program, "-DLEAF=impostor")
    assert folded(data) == before
    (tmp_path / ".debug").rename(tmp_path / "cache")
    assert folded(data) != before
    assert folded(data, "--buildid-dir", "cache") == before
    copy = tmp_path / "root" / program.relative_to("/")
    copy.parent.mkdir(parents=True)
    shutil.copy(work, copy)
    assert folded(data, "--sysroot", "root") == before


def build_id_of(program):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1])


REPLACED = "/program: was replaced during the recording"
RUN = "./program plain 20"


def old_and_next(folder, work):
    shutil.copy(work, folder / "program")
    work_program(folder / "next", "-DLEAF=impostor")
    (folder / ".debug").mkdir()


def leaves(data, *options):
    """For each thread's name, which of the two builds' functions its samples are put down to."""
    found = {}
    for stack in folded(data, *options):
        found.setdefault(stack[0], set()).update({"leaf", "impostor"} & {*stack})
    return {thread: names for thread, names in found.items() if names}


@pytest.mark.parametrize(
    "change",
    ["mv next program", "rm program; cp next program", "sleep 1.5; cp next program"],
    ids=["renamed", "linked", "overwritten"],
)
@pytest.mark.parametrize("options", [[], ["--no-buildid"], ["--buildid-mmap"]], ids=str)
def test_program_that_is_replaced_between_two_runs(data, tmp_path, work, change, options):
    old_and_next(tmp_path, work)
    (tmp_path / "later").symlink_to("program")
    record(data, ["-g", *options], "sh", "-c", f"{RUN}; {change}; ./later plain 20")
    assert leaves(data) == {"later": {"impostor"}}
    warning = "/program: is not the file that" if "--buildid-mmap" in options else REPLACED
    assert profile(data).stderr.count(warning) == 1


def test_program_that_is_replaced_while_it_runs_and_again_later(data, tmp_path, work):
    old_and_next(tmp_path, work)
    script = "./program plain 900 & sleep 0.2; rm program; cp next program; wait"
    record(data, ["-g"], "sh", "-c", script)
    assert "impostor" in perf_script(data)
    assert leaves(data) == {} and REPLACED in profile(data).stderr
    work_program(tmp_path / "program", "-O0")
    assert leaves(data) == {} and REPLACED in profile(data).stderr


def test_program_that_is_made_during_the_recording_and_rebuilt_later(data, tmp_path, work):
    record(data, ["-g"], "sh", "-c", f"cp {work} program; {RUN}")
    assert leaves(data) == {"program": {"leaf"}}
    work_program(tmp_path / "program", "-DLEAF=impostor")
    assert leaves(data) == {"program": {"leaf"}} and "/program" not in profile(data).stderr


@pytest.mark.parametrize("copy", [shutil.copy, shutil.copy2])
def test_recording_that_travels_with_its_program(data, tmp_path, work, copy):
    program = shutil.copy(work, tmp_path / "program")
    record(tmp_path / "first", ["-g", "--no-buildid-cache"], program, "plain", 20)
    os.replace(copy(program, tmp_path / "copy"), program)
    copy(tmp_path / "first", data)
    assert leaves(data) == {"program": {"leaf"}} and "/program" not in profile(data).stderr


@contextmanager
def started(folder, script, name):
    """Gives its pid once it has that name."""
    with subprocess.Popen(["sh", "-c", script], cwd=folder) as process:
        try:
            while Path(f"/proc/{process.pid}/comm").read_text() != f"{name}\n":
                assert process.poll() is None
            yield process.pid
        finally:
            process.kill()


# It waits for the command that perf runs, and so for the recording to begin.
AWAIT = "mkfifo go; printf waiting >/proc/self/comm; read line <go"


def test_flight_recording_of_a_program_that_is_made_meanwhile(data, tmp_path, work):
    script = f"{AWAIT}; sleep 0.5; cp {work} program; exec ./program plain 60000"
    with started(tmp_path, script, "waiting") as pid:
        record(data, ["-g", "--overwrite", "-m", "2", "-p", pid], "sh", "-c", "echo >go; sleep 1.5")
    assert leaves(data) == {"program": {"leaf"}}


def test_file_that_is_mapped_before_and_after_perf_begins_is_one(data, tmp_path, work):
    count = "for i in $(seq 30000); do :; done"
    script = f"mkfifo over; {AWAIT}; {count}; sh -c '{count}'; echo >over; read line <go"
    with started(tmp_path, script, "waiting") as pid:
        record(data, ["-g", "-c", "20000", "-p", pid], "sh", "-c", "echo >go; read line <over")
    table = profile(data, "-f", "table").stdout
    assert re.search(r"(?m)^.*(malloc|free|strcmp).* libc\.so\.6$", table)
    assert not re.search(r"(?m)^.*(_int_malloc|_int_free).* several$", table)


def in_container(mount, command):
    return f"exec unshare --mount sh -c 'mount {mount} && exec {command}'"


@pytest.mark.root
@pytest.mark.parametrize("order", [1, -1])
def test_host_and_container_have_other_builds_at_one_path(data, tmp_path, work, order):
    old_and_next(tmp_path, work)
    (tmp_path / "inside").symlink_to("program")
    host = "exec ./program plain 60000", "program"
    container = in_container("--bind next program", "./inside plain 60000"), "inside"
    first, second = [host, container][::order]
    with started(tmp_path, *first) as one, started(tmp_path, *second) as other:
        record(data, ["-g", "-p", f"{one},{other}"], "sleep", 0.3)
    assert leaves(data) == {"program": {"leaf"}, "inside": {"impostor"}}


@pytest.mark.root
def test_container_that_is_gone_before_perf_looks_at_its_files(data, tmp_path, work):
    old_and_next(tmp_path, work)
    record(data, ["-g"], "sh", "-c", in_container("--bind next program", RUN))
    assert "/program: more than one file has had this path" in profile(data).stderr


def test_program_in_a_memfd(data, tmp_path, work):
    record(data, [*DWARF, "--buildid-mmap"], work, "memfd", 30)
    digits = build_id_of(work).hex()
    cache = tmp_path / "cache" / ".build-id" / digits[:2] / digits[2:]
    cache.mkdir(parents=True)
    shutil.copy(work, cache / "elf")
    assert share(folded(data, "--buildid-dir", "cache"), "recurse", "repeat", "leaf") > 0.5


def test_deleted_program_is_sought_under_its_own_name(data, work):
    recording, path = Recording(), f"{work} (deleted)"
    recording.mmap(1, 7, 0x10000, 0x3000, 0, path)
    recording.sample(2, 7, [0x10000 + symbols(work)["repeat"][0]])
    assert folded(recording.save(data)) == {(":7", "[work (deleted)]"): 1}
    assert folded(data, "--sysroot", "/") == {(":7", "repeat"): 1}
    recording.add(BUILD_ID, "i24s", -1, build_id_of(work), tail=padded(path))
    assert folded(recording.save(data)) == {(":7", "repeat"): 1}


def other_kernel(home, lines):
    """A recording of a kernel at TEXT, whose listing in the cache is from another boot."""
    recording, name = Recording("riscv64"), "[kernel.kallsyms]"
    recording.add(BUILD_ID, "i24s", -1, 20 * b"\xab", misc=KERNEL, tail=padded(name))
    recording.mmap(0, 2**32 - 1, TEXT, 0x100000, TEXT, name + "_text", misc=KERNEL)
    cache = home / ".debug" / ".build-id" / "ab" / (19 * "ab")
    cache.mkdir(parents=True)
    (cache / "kallsyms").write_text("".join(f"{TEXT + 2**28 + at:016x} {s}\n" for at, s in lines))
    return recording


def test_kernel_of_another_boot_and_bpf(data, tmp_path):
    lines = [(0x200, "T after"), (0, "T _text"), (0x100, "t caller"), (0x180, "t $x")]
    recording, bpf = other_kernel(tmp_path, lines), 0xFFFF800000001000
    recording.add(KSYMBOL, "QIHH", bpf, 64, 1, 0, tail=padded("bpf_prog_1_filter"), time=1)
    recording.sample(2, 0, [bpf + 4, TEXT + 0x200], mode=KERNEL)
    assert folded(recording.save(data)) == {("swapper", "caller", "bpf_prog_1_filter"): 1}
    assert "it is another kernel" in profile(data, "--buildid-dir", "none").stderr


def test_long_listing_in_no_order(data, tmp_path):
    shuffled = (1 + n * 7 % 9000 for n in range(9000))
    lines = [(16 * i, "d data" if i == 500 else f"t f{i}") for i in shuffled]
    recording = other_kernel(tmp_path, [(0, "T _text"), *lines])
    wanted = range(100, 9000, 100)
    for i in wanted:
        recording.sample(2, 0, [TEXT + 16 * i, TEXT + 16 * i + 16], mode=KERNEL)
    names = ["[kernel.kallsyms]" if i == 500 else f"f{i}" for i in wanted]
    assert folded(recording.save(data)) == {("swapper", name, name): 1 for name in names}


@pytest.mark.root
def test_live_listing_serves_every_batch_of_a_long_script(data):
    listed = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    recording, names = Recording(), ["vfs_read", "vfs_write", "vfs_readlink", "vfs_unlink"]
    for name in names:
        start = len(recording.data)
        address = next(int(line[0], 16) for line in listed if line[2] == name)
        recording.sample(2, 0, [address], mode=KERNEL)
        recording.data += 30000 * recording.data[start:]
    shown = re.findall(r"^\t\w+ (\S+)", profile(recording.save(data)).stdout, re.MULTILINE)
    assert shown == [f"{name}+0x0" for name in names for _ in range(30001)]


def in_jit(pid):
    recording = Recording()
    recording.comm(1, pid, "vm")
    recording.mmap(1, pid, 0xA000, 0x1000, 0, "//anon")
    recording.sample(2, pid, [0xAB04, 0xAC04])
    return recording


@pytest.mark.parametrize(
    "text",
    [
        "ab00 1f inner one\r\nac00 1f outer\r\n",
        "\ufeffab00 1f inner one\n\n \nac00 1f outer\n",
        "0XAB00 0X1F inner one\n0x000000000000ac00 0x1f outer\n",
        "  ab00  1f  inner one\nac00\t1f\touter\nac00 1f \r",
    ],
    ids=["crlf", "bom-and-blank-lines", "capitals-and-prefixes", "columns"],
)
def test_spellings_of_a_jit_map(data, tmp_path, text):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp" / "perf-7.map").write_bytes(text.encode())
    stacks = folded(in_jit(7).save(data), "--sysroot", tmp_path)
    assert stacks == {("vm", "outer", "inner one"): 1}


@pytest.mark.root
def test_jit_map_of_another_user_is_read_if_the_process_is_theirs(data):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=4242) as process:
        names = Path(f"/tmp/perf-{process.pid}.map")
        names.write_text("ab00 1f inner\nac00 1f outer\n")
        try:
            os.chown(names, 4242, -1)
            assert folded(in_jit(process.pid).save(data)) == {("vm", "outer", "inner"): 1}
            os.chown(names, 4243, -1)
            assert folded(data) == {("vm", "[jit]", "[jit]"): 1}
        finally:
            names.unlink()
