"""`clew stack --core`, on cores from the kernel, gcore and qemu, and from other machines."""

import os
import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from core_files import (
    GDB, NT_ARM_PAC_MASK, NT_ARM_SVE, NT_AUXV, NT_PRSTATUS, Core, Segment, allow_cores, dump,
    eu_stack_pcs, report,
)
from core_support import WRITERS, crashed, first_thread
from file_support import put
from reports import assert_whole, crash, frame_of, functions, pcs, started
from support import PROGRAMS, SAMPLES, build, clew, run

pytest_plugins = ["core_support"]

NOBODY = 65534


def all_pcs(document):
    return {thread["id"]: pcs(thread) for thread in document["threads"]}


@pytest.mark.samples
@pytest.mark.parametrize("core, program, signal, function", [
    ("core-x86_64/backtrace.x86_64.core", "backtrace.x86_64.exec", "SIGABRT", "raise"),
    ("core-aarch64/backtrace.aarch64.core", "backtrace.aarch64.exec", "SIGABRT", "raise"),
    ("core-i386/backtrace.i386.core", "backtrace.i386.exec", "SIGABRT", "__kernel_vsyscall"),
    ("core-inlines/testfiledwarfinlines.core", "testfiledwarfinlines", "SIGFPE", "fubar"),
    ("core-riscv64/testfile-riscv64-core", "testfile-riscv64", "SIGSEGV", "main"),
    ("core-ppc64/testfile66.core", "testfile66", "SIGTRAP", "_start"),
    ("core-shlib/test-core.core", "test-core.exec", "SIGSEGV", "libfunc"),
])
def test_sample_has_the_pcs_that_eu_stack_finds(core, program, signal, function):
    core = SAMPLES / "elfutils" / core
    document = report(core, "--exe", core.with_name(program))
    # Past AArch64's entry point, eu-stack gives the last frame again.
    theirs = eu_stack_pcs(core, core.with_name(program))
    assert all_pcs(document) == {id: list(dict.fromkeys(found)) for id, found in theirs.items()}
    assert (document["threads"][0]["signal"], functions(document["threads"][0])[0]) == (
        signal, function)
    if core.name.startswith("backtrace"):  # these are static, so nothing of them is absent
        assert {thread["end"] for thread in document["threads"]} == {"outermost"}


@pytest.mark.samples
def test_go_sample_agrees_with_eu_stack_until_the_runtime_switches_stacks():
    folder = SAMPLES / "debug/core-go"
    ours = report(folder / "core", "--sysroot", folder)
    theirs = eu_stack_pcs(folder / "core", folder / "tmp/test")
    assert ours["program"] == "/tmp/test" and len(ours["threads"]) == len(theirs) == 5
    for thread in ours["threads"]:
        assert pcs(thread)[: len(theirs[thread["id"]]) - 1] == theirs[thread["id"]][:-1]
        assert not any("module_unchecked" in frame for frame in thread["frames"])


@pytest.mark.samples
def test_sample_with_no_headers_is_checked_only_where_data_shares_their_page():
    folder = SAMPLES / "elfutils/core-shlib"
    frames = first_thread(folder / "test-core.core", "--exe", folder / "test-core.exec")["frames"]
    marks = [(frame["function"], "module_unchecked" in frame) for frame in frames[:2]]
    assert marks == [("libfunc", False), ("main", True)]


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("way", ["one_of_many", "in_vdso", "alternate_stack_above"])
def test_pcs_equal_eu_stacks(crashes, tmp_path, writer, way):
    dump(tmp_path / "core", crashes, way, writer=writer)
    guilty, *others = report(tmp_path / "core")["threads"]
    theirs = eu_stack_pcs(tmp_path / "core", crashes)
    assert_whole(guilty)
    assert pcs(guilty) == theirs.pop(guilty["id"]) and guilty["signal"] == "SIGSEGV"
    assert {thread["id"] for thread in others} == set(theirs)
    for thread in others:
        # One may still be in clone, where there are no tables and eu-stack stops.
        if len(theirs[thread["id"]]) > 1:
            assert pcs(thread) == theirs[thread["id"]] and thread["end"] == "outermost"
        assert "signal" not in thread


@pytest.mark.parametrize(
    "way", ["divide", "ends_in_abort", "call_null", "past_end_of_file", "overflow"])
def test_core_tells_what_the_live_crash_does(crashes, tmp_path, way):
    command = ["prlimit", "--stack=200000", crashes, way]
    dump(tmp_path / "core", *command)
    dead, live = first_thread(tmp_path / "core"), crash(*command)[0]
    for key in "signal", "cause", "end":
        assert dead[key] == live[key]
    assert ("fault_address" in dead) == ("fault_address" in live)
    assert functions(dead)[-8:] == functions(live)[-8:]


@pytest.mark.parametrize("flags", ["SA_ONSTACK", "SA_SIGINFO"])
def test_i386_program_in_either_kind_of_signal_frame(tmp_path, flags):
    source = tmp_path / "either.c"
    source.write_text((PROGRAMS / "crashes.c").read_text().replace("SA_ONSTACK", flags))
    headers = f"-idirafter/usr/include/{run('gcc', '-print-multiarch').stdout.strip()}"
    program = build(tmp_path / "crashes", "gcc", "-m32", "-O2", "-g", "-w", headers, source)
    dump(tmp_path / "core", program, "alternate_stack_above")
    document = report(tmp_path / "core")
    assert_whole(document["threads"][0], "store", "null_store", "faulting_handler")
    assert "raise_on_alternate_stack" in functions(document["threads"][0])
    # eu-stack stops at a trampoline whose tables do not cover the byte before it.
    theirs = eu_stack_pcs(tmp_path / "core", program)[document["threads"][0]["id"]]
    assert len(theirs) > 2 and pcs(document["threads"][0])[: len(theirs)] == theirs


@pytest.mark.parametrize("writer", WRITERS)
def test_values_come_from_the_core(holder, writer):
    made = crashed(holder, 3, 0, writer=writer, text="x")
    main = frame_of(first_thread(made.core, "--args", "--locals"), "main")
    values = {value["name"]: value["value"] for value in main["args"] + main["locals"]}
    assert (values["argc"], values["size"]) == ("3", str(3 << 20)) and "hhhhhhhh" in values["heap"]
    assert "args" not in frame_of(first_thread(made.core), "main")


def test_gcore_of_a_process_that_goes_on_is_no_crash(built, tmp_path):
    with started(built, states="S") as process:
        run(*GDB, "-p", process.pid, "-ex", f"gcore {tmp_path}/core")
    document = report(tmp_path / "core")
    assert document["pid"] == process.pid and "signal" not in document["threads"][0]
    assert_whole(document["threads"][0])
    assert "crashed" not in clew("stack", "--core", tmp_path / "core").stdout


def core_from_qemu(folder, source, argument, *flags):
    """An AArch64 core, and the options that find its files."""
    root = "/usr/aarch64-linux-gnu"
    program = build(folder / "program", "aarch64-linux-gnu-gcc", "-O2", "-g", *flags, source)
    run("qemu-aarch64", "-L", root, "-s", "200000", program, argument, cwd=folder, check=False,
        preexec_fn=lambda: allow_cores(0))
    (path,) = folder.glob("qemu_*.core")
    return path, ["--exe", program, "--sysroot", root]


@pytest.mark.parametrize("length", [16, 48])
def test_aarch64_frame_that_is_measured_in_vectors(tmp_path, length):
    source = "cores/scalable_vectors.c"
    path, options = core_from_qemu(tmp_path, source, length, "-march=armv8.2-a+sve")
    assert first_thread(path, *options)["end"] == "unknown_register"
    core = Core.read(path)  # qemu leaves out the note that the kernel writes
    core.notes.append((b"LINUX", NT_ARM_SVE, struct.pack("<IIHHHH", 16, 16, length, 256, 0, 0)))
    assert_whole(first_thread(core.write(path), *options), "fault", "hold", "main")


def test_fiber_ends_where_it_was_started(holder):
    thread = first_thread(crashed(holder, text="h").core)
    assert_whole(thread, "fault")
    assert functions(thread)[-2:] == ["on_heap", "__start_context"]


def test_aarch64_core_from_qemu_with_signed_return_addresses(tmp_path):
    path, options = core_from_qemu(tmp_path, "crashes.c", "deep")
    thread = first_thread(path, *options)
    assert_whole(thread, "store", "null_store", *1001 * ["recurse"], "deep", "main")

    # With 39 bits of address, a signature takes bits that are otherwise the address's.
    core = Core.read(path)
    plain, signed = (struct.pack("<Q", pcs(thread)[5] | bits) for bits in (0, 0x55AA << 39))
    for segment in core.segments:
        segment.saved = segment.saved.replace(plain, signed)
    assert pcs(first_thread(core.write(path), *options)) != pcs(thread)
    core.notes.append((b"LINUX", NT_ARM_PAC_MASK, struct.pack("<QQ", *2 * [0xFFFF << 39])))
    assert pcs(first_thread(core.write(path), *options)) == pcs(thread)


@pytest.mark.parametrize("tables", ["-fasynchronous-unwind-tables", "-fno-unwind-tables"])
@pytest.mark.parametrize("cpu, machine, order, sp", [
    ("riscv64", 243, "<", 2), ("ppc64le", 21, "<", 1), ("ppc64", 21, ">", 1)])
def test_other_cpus_by_tables_and_by_frame_chain(tmp_path, cpu, machine, order, sp, tables):
    """qemu writes no cores for some, so the program prints its registers and its stack."""
    abi = ["-mabi=elfv2"] if machine == 21 else []
    program = build(
        tmp_path / "bare", "clang-22", f"--target={cpu}-linux-gnu", *abi, "-O1", "-nostdlib",
        "-static", "-fuse-ld=lld", "-fno-asynchronous-unwind-tables", tables,
        "-fno-omit-frame-pointer", "cores/bare.c")
    printed = subprocess.run([shutil.which(f"qemu-{cpu}"), program], env={"A": 5000 * "a"},
                             capture_output=True, check=True).stdout
    registers, stack = struct.unpack(order + "48Q", printed[:384]), printed[384:]
    table = run("readelf", "-lW", program).stdout
    segments = [
        Segment(int(address, 16), int(size, 16), 5 if "E" in flags else 4)
        for address, size, flags in re.findall(r"LOAD +\w+ (\w+) \w+ \w+ (\w+) (...)", table)
    ]
    segments.append(Segment(registers[sp], len(stack), saved=stack))
    if cpu == "riscv64":  # the handler returns to "li a7, 139; ecall"
        trampoline = struct.pack("<16xII8x", 0x08B00893, 0x73)
        segments.append(Segment(registers[46] - 16, 32, 5, trampoline))
    notes = [(b"CORE", NT_PRSTATUS, bytes(112) + printed[:384]),
             (b"CORE", NT_AUXV, struct.pack(order + "4Q", 3, segments[0].address + 64, 0, 0))]
    core = Core(machine, order, notes, segments).write(tmp_path / "core")
    thread = first_thread(core, "--exe", program)
    names = [name for name in functions(thread) if name]
    assert names == ["dump", "inner", "interrupted", "outer", "_start"]
    guesses = {frame["found_by"] for frame in thread["frames"]} - {"registers", "cfi", "signal"}
    assert bool(guesses) == tables.startswith("-fno")


@pytest.mark.root
def test_root_is_not_shown_source_that_the_cores_owner_could_not_read():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        source = put(PROGRAMS / "crashes.c", folder / "secret.c")
        program = build(folder / "crashes", "gcc", "-g", source)
        source.chmod(0o600)

        def shows_source(core):
            return "/* the fault */" in clew("stack", "--core", core).stdout

        dump(folder / "core", program, "null_store")
        assert shows_source(folder / "core")
        os.chown(folder / "core", NOBODY, NOBODY)  # whose notes could be forged
        assert not shows_source(folder / "core")
        as_nobody = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        dump(folder / "stored", *as_nobody, program, "null_store")
        os.chown(folder / "stored", 0, 0)  # as systemd keeps it
        assert not shows_source(folder / "stored")
