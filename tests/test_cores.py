"""`clew stack --core`, on cores from the kernel, gcore and qemu, and from other machines."""

import dataclasses
import json
import os
import re
import resource
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from core_files import (
    GDB, NT_ARM_PAC_MASK, NT_AUXV, NT_FILE, NT_PRSTATUS, Core, Segment, allow_cores, dump,
    eu_stack_pcs, kernel_leaves_cores_here, piped_report, report,
)
from file_support import build_id, by_build_id, put
from reports import assert_whole, crash, frame_of, functions, line_with, pcs, started
from support import CLEW, PROGRAMS, SAMPLES, build, build_client, clew, run

NOBODY = 65534
INNERMOST = ["fault", "inner", "call_back", "main"]
WRITERS = ["kernel", "gcore"]
NO_HEADERS = 0x3  # a coredump_filter


@dataclasses.dataclass
class Crashed:
    program: Path
    library: Path
    core: Path
    places: dict

    def move_files(self, folder):
        """As if the core were from another machine. Returns where the two files now are."""
        moved = [put(file, folder / file.relative_to("/")) for file in (self.program, self.library)]
        self.program.unlink()
        self.library.unlink()
        return moved


def build_library(path, *flags):
    return build(path, "gcc", "-g", "-shared", "-fPIC", "cores/library.c", *flags)


def build_holder(folder, *flags, name="holder"):
    folder.mkdir(exist_ok=True)
    build_library(folder / "libback.so", *flags)
    link = [f"-L{folder}", "-lback", "-Wl,-rpath,$ORIGIN"]
    return build(folder / name, "gcc", "-g", "cores/holder.c", *flags, *link)


def crashed(program, *arguments, **options):
    core = program.parent.parent / "core"
    printed = dump(core, program, *arguments, **options)
    addresses = re.search(r"^(0x\w+) (0x\w+) (0x\w+) (0x\w+)$", printed, re.MULTILINE).groups()
    places = dict(zip(["constant", "changed", "relocated", "heap"], addresses))
    return Crashed(program, program.with_name("libback.so"), core, places)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_holder(tmp_path_factory.mktemp("holder") / "bin")


@pytest.fixture
def holder(built, tmp_path):
    """A copy of the program and its library, to move or spoil."""
    return shutil.copytree(built.parent, tmp_path / "bin") / built.name


@pytest.fixture(scope="module")
def usual(built):
    return crashed(built)


@pytest.fixture(scope="module")
def crashes(tmp_path_factory):
    return build(tmp_path_factory.mktemp("crashes") / "crashes", "gcc", "-O2", "-g", "crashes.c")


@pytest.fixture(scope="module")
def read_memory(tmp_path_factory):
    program = build_client(tmp_path_factory.mktemp("client") / "read", "gcc", "cores/read_memory.c")

    def read(made, exe="", sysroot=""):
        with open(made.core, "rb") as core:
            lines = run(program, exe, sysroot, *made.places.values(), stdin=core).stdout
        return dict(zip(made.places, map(bytes.fromhex, lines.splitlines())))

    return read


def first_thread(core, *options, **run_options):
    return report(core, *options, **run_options)["threads"][0]


def all_pcs(document):
    return {thread["id"]: pcs(thread) for thread in document["threads"]}


def has_note(document, words):
    return any(words in note for note in document.get("notes", []))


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
def test_program_with_a_long_name_is_found_by_its_mappings(tmp_path, writer):
    program = build_holder(tmp_path / "bin", name="a name that is longer than sixteen bytes")
    document = report(crashed(program, writer=writer).core)
    assert document["program"] == str(program)
    assert_whole(document["threads"][0], *INNERMOST)
    assert document["threads"][0]["frames"][0]["line"] == line_with("cores/holder.c", "the fault")


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    "flag", ["-fuse-ld=lld", "-fuse-ld=mold", "-Wl,-z,noseparate-code", "-Wl,--build-id=none"])
def test_linkers_layouts(tmp_path, writer, flag):
    made = crashed(build_holder(tmp_path / "bin", flag), writer=writer)
    assert_whole(first_thread(made.core), *INNERMOST)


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


def test_program_that_the_loader_was_asked_to_run(holder, tmp_path):
    loader = re.search(r"interpreter: (.*)]", run("readelf", "-l", holder).stdout)[1]
    dump(tmp_path / "core", loader, holder)
    document = report(tmp_path / "core", "--exe", holder.rename(tmp_path / "moved"))
    assert_whole(document["threads"][0], *INNERMOST)
    assert "notes" not in document


@pytest.mark.parametrize("writer", WRITERS)
def test_memory_is_from_the_core_or_else_from_the_file(holder, read_memory, writer):
    made = crashed(holder, writer=writer)
    address = int(made.places["constant"], 16).to_bytes(8, "little")
    whole = dict(constant=b"constant", changed=b"replaced", relocated=address, heap=8 * b"h")
    assert read_memory(made) == whole
    holder.unlink()
    assert read_memory(made) == {**whole, "constant": b""}


def test_memory_that_may_have_changed_and_was_not_saved_is_unavailable(holder, read_memory):
    made = crashed(holder, coredump_filter=0x10)
    assert read_memory(made) == dict(constant=b"constant", changed=b"", relocated=b"", heap=b"")
    thread = first_thread(made.core)
    assert (functions(thread), thread["end"]) == (["fault"], "unreadable_memory")
    assert has_note(report(made.core), "coredump_filter")


def test_core_that_holds_its_files_needs_none(holder, tmp_path):
    made = crashed(holder, coredump_filter=0x3F)
    made.move_files(tmp_path / "elsewhere")
    thread = first_thread(made.core)
    assert_whole(thread)
    assert functions(thread)[2] == "call_back"


def test_file_that_cannot_be_checked_is_used_only_if_named(holder, read_memory):
    made = crashed(holder, coredump_filter=NO_HEADERS)
    document = report(made.core)
    assert not any(functions(document["threads"][0])) and has_note(document, "cannot be checked")
    assert read_memory(made)["constant"] == b""
    assert read_memory(made, exe=holder)["constant"] == b"constant"
    thread = first_thread(made.core, "--sysroot", "/")
    assert_whole(thread, *INNERMOST)
    assert all(frame["module_unchecked"] for frame in thread["frames"])
    assert f"{holder}: unchecked" in clew("stack", "--core", made.core, "--exe", holder).stdout


def test_other_program_is_refused_even_with_no_headers(holder, crashes):
    document = report(crashed(holder, coredump_filter=NO_HEADERS).core, "--exe", crashes)
    assert not any(functions(document["threads"][0]))
    assert has_note(document, f"{crashes}: does not match")


@pytest.mark.parametrize("flag", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_library_that_was_rebuilt_is_not_used(tmp_path, flag):
    made = crashed(build_holder(tmp_path / "bin", flag))
    before = first_thread(made.core)
    build_library(made.library, flag, "-DINNER=other", *(["-O1"] if "none" in flag else []))
    for options in [], ["--sysroot", "/"]:
        document = report(made.core, *options)
        thread = document["threads"][0]
        assert functions(thread)[:4] == ["fault", None, None, "main"] and pcs(thread) == pcs(before)
        assert thread["frames"][1].get("build_id") == before["frames"][1].get("build_id")
        assert has_note(document, "libback.so: does not match")


def test_exe_of_another_build_is_not_used(usual, crashes):
    document = report(usual.core, "--exe", crashes)
    assert has_note(document, f"{crashes}: does not match")
    assert_whole(document["threads"][0], *INNERMOST)


def test_stripped_program_with_no_build_id_takes_the_whole_one_unchecked(tmp_path):
    program = build_holder(tmp_path / "bin", "-Wl,--build-id=none")
    whole = put(program, tmp_path / "whole")
    run("strip", program)
    frame = first_thread(crashed(program).core, "--exe", whole)["frames"][0]
    assert frame["function"] == "fault" and frame["module_unchecked"]


def test_program_that_was_deleted_before_it_crashed(holder, tmp_path):
    kept = put(holder, tmp_path / "kept")
    with started(holder, states="S", preexec_fn=allow_cores) as process:
        holder.unlink()
        run(*GDB, "-p", process.pid, "-ex", f"gcore {tmp_path}/core")
    document = report(tmp_path / "core", "--exe", kept)
    assert document["program"] == str(holder) and frame_of(document["threads"][0], "main")["line"]


def test_files_are_found_beside_the_exe_and_by_build_id(holder, tmp_path):
    made = crashed(holder)
    program, library = made.move_files(tmp_path / "copies")
    assert_whole(first_thread(made.core, "--exe", program), *INNERMOST)
    for file in program, library:
        put(file, by_build_id(tmp_path / "store", file).with_suffix(""))
    assert_whole(first_thread(made.core, "--debug-file-directory", tmp_path / "store"), *INNERMOST)


def test_files_come_from_debuginfod_only_when_asked(holder, tmp_path):
    made = crashed(holder)
    for file in made.move_files(tmp_path / "copies"):
        put(file, tmp_path / "server/buildid" / build_id(file) / "executable")
    environment = {"HOME": str(tmp_path), "DEBUGINFOD_URLS": f"file://{tmp_path}/server"}
    assert functions(first_thread(made.core, env=environment))[0] is None
    assert_whole(first_thread(made.core, "--debuginfod", env=environment), *INNERMOST)


@pytest.mark.parametrize("style", [[], ["--json"]])
def test_report_made_without_the_files_can_be_resolved(holder, tmp_path, style):
    made = crashed(holder)
    program, _ = made.move_files(tmp_path / "copies")
    raw = clew("stack", *style, "--core", made.core).stdout
    assert build_id(program) in raw and "library.c" not in raw and "file cannot be read" in raw
    resolved = clew("resolve", "--debug-file-directory", program.parent, input=raw).stdout
    assert re.search(".*".join(INNERMOST), resolved, re.DOTALL) and "library.c" in resolved


@pytest.mark.parametrize("has_openat2", [True, False])
def test_links_under_the_sysroot_resolve_inside_it(holder, tmp_path, has_openat2):
    made = crashed(holder)
    root = tmp_path / "root"
    program, library = made.move_files(root)
    launcher = [] if has_openat2 else [build(tmp_path / "old", "gcc", "cores/without_openat2.c")]

    def names():
        done = run(*launcher, CLEW, "stack", "--json", "--core", made.core, "--sysroot", root)
        return functions(json.loads(done.stdout)["threads"][0])[:4]

    (root / "store").mkdir()
    program.rename(root / "store/program")
    library.rename(root / "store/library")
    (root / "folder").symlink_to("/store/./")
    program.symlink_to("/folder/program")
    library.symlink_to(30 * "../" + "folder/../store/library")
    assert names() == INNERMOST
    for link in root / "store/library", library:  # out of the root, and in a circle
        library.unlink()
        library.symlink_to(link if link != library else library.name)
        assert names() == ["fault", None, None, "main"]


def test_truncated_core_gives_all_that_it_holds(usual, tmp_path):
    data = usual.core.read_bytes()
    whole = pcs(first_thread(usual.core))
    core = Core.read(usual.core)
    stack = next(s.saved for s in reversed(core.segments) if struct.pack("<Q", whole[1]) in s.saved)
    in_stack = data.index(stack) + stack.rindex(struct.pack("<Q", whole[3]))
    in_notes = data.index(next(note for _, kind, note in core.notes if kind == NT_FILE))
    for size, count in (in_stack, 3), (len(data) // 2, 1), (in_notes + 8, 1):
        (tmp_path / "cut").write_bytes(data[:size])
        for document in report(tmp_path / "cut"), piped_report(tmp_path / "cut"):
            thread = document["threads"][0]
            assert pcs(thread) == whole[:count] and thread["end"] != "outermost"
            assert has_note(document, "cut short") and thread["signal"] == "SIGSEGV"
            assert size < len(data) // 2 or functions(thread) == INNERMOST[:count]


def compress(tool, core, path):
    with open(core, "rb") as plain, open(path, "ab") as packed:
        subprocess.run([tool, "-1", "-c"], stdin=plain, stdout=packed, check=True)
    return path


@pytest.mark.parametrize("tool", ["zstd", "xz", "lz4", "gzip"])
def test_compressed_core(usual, tmp_path, tool):
    expected = report(usual.core)
    packed = compress(tool, usual.core, tmp_path / "packed")
    assert report(packed) == piped_report(packed) == expected

    data = usual.core.read_bytes()
    for part in data[:70001], data[70001:]:
        (tmp_path / "part").write_bytes(part)
        compress(tool, tmp_path / "part", tmp_path / "joined")
    assert report(tmp_path / "joined") == expected

    packed.write_bytes((tmp_path / "joined").read_bytes()[:-2000])
    document = report(packed)
    assert has_note(document, "cut short") and functions(document["threads"][0])[0] == "fault"


@pytest.mark.parametrize("writer", WRITERS)
def test_core_on_standard_input(holder, writer):
    core = crashed(holder, writer=writer).core
    with open(core, "rb") as file:
        assert report("-", stdin=file) == piped_report(core) == report(core)


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


@pytest.mark.unsanitized
def test_heap_larger_than_the_address_space_is_not_read(usual, tmp_path):
    core = Core.read(usual.core)
    core.segments.append(Segment(1 << 32, 1 << 40, saved=b"x"))
    data = bytearray(core.write(tmp_path / "core").read_bytes())
    struct.pack_into("<Q", data, 64 + 56 * len(core.segments) + 32, 1 << 40)
    with open(tmp_path / "core", "wb") as file:
        file.write(data)
        file.truncate(len(data) + (1 << 40))
    document = report(tmp_path / "core", preexec_fn=limit(resource.RLIMIT_AS, 1 << 30), timeout=30)
    (tmp_path / "core").unlink()
    assert document == report(usual.core)


@pytest.mark.parametrize("way", ["", "h"], ids=["heap is passed over", "stack is in the heap"])
def test_compressed_heap_is_copied_only_if_it_is_needed(holder, tmp_path, way):
    made = crashed(holder, 24, 23, text=way)
    packed = compress("zstd", made.core, tmp_path / "packed")
    strace = ["strace", "-e", "pwrite64", "-o", tmp_path / "calls"]
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    done = run(*strace, CLEW, "stack", "--json", "--core", packed, env=environment)
    assert json.loads(done.stdout) == report(made.core)
    assert functions(report(made.core)["threads"][0])[:3] == INNERMOST[:3]
    written = sum(map(int, re.findall(r"= (\d+)$", (tmp_path / "calls").read_text(), re.MULTILINE)))
    assert written > 20 << 20 if way else 0 < written < 2 << 20


def test_more_segments_than_the_header_can_count(usual, tmp_path):
    core = Core.read(usual.core)
    core.segments[:0] = [Segment((1 << 32) + 8192 * i, 4096) for i in range(70000)]
    path = core.write(tmp_path / "core")
    assert "(70" in run("readelf", "-h", path).stdout
    assert report(path) == piped_report(path) == report(usual.core)


def test_core_that_lists_no_files_has_the_loaders_list(holder, tmp_path):
    # gdb, standing in for the kernel, writes no segment for what it does not save.
    made = crashed(holder, coredump_filter=0x33 if kernel_leaves_cores_here() else 0x3F)
    core = Core.read(made.core)
    core.notes = [note for note in core.notes if note[1] != NT_FILE]
    for options in [], ["--exe", made.program]:
        thread = first_thread(core.write(tmp_path / "bare"), *options)
        assert_whole(thread, *INNERMOST)
        assert pcs(thread) == pcs(first_thread(made.core))


def test_aarch64_core_from_qemu_with_signed_return_addresses(tmp_path):
    root = "/usr/aarch64-linux-gnu"
    program = build(tmp_path / "crashes", "aarch64-linux-gnu-gcc", "-O2", "-g", "crashes.c")
    run("qemu-aarch64", "-L", root, "-s", "200000", program, "deep", cwd=tmp_path, check=False,
        preexec_fn=lambda: allow_cores(0))
    (path,) = tmp_path.glob("qemu_*.core")
    options = ["--exe", program, "--sysroot", root]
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


def test_what_is_not_a_core_is_refused(usual, tmp_path):
    data = usual.core.read_bytes()
    for contents, complaint in [
        (b"", "is empty"),
        (b"some text\n", "not a core"),
        (usual.program.read_bytes(), "an ELF file, but not a core"),
        (data[:40], "header is damaged"),
        (data[:100], "cut short before its first thread"),
        (data[:300], "cut short before its first thread"),
        (data[:18] + b"\x08\0" + data[20:], "CPU that clew cannot unwind"),
        (b"\x28\xb5\x2f\xfd" + 99 * b"\xff", "compression is damaged"),
    ]:
        (tmp_path / "bad").write_bytes(contents)
        done = clew("stack", "--core", tmp_path / "bad", check=False)
        assert (done.returncode, done.stdout) == (1, "")
        assert complaint in done.stderr and str(tmp_path / "bad") in done.stderr


def test_wrong_paths_and_wrong_usage(usual):
    for option in "--core", "--exe", "--sysroot":
        done = clew("stack", "--core", usual.core, option, "/absent", check=False)
        assert done.returncode == 1 and "/absent: cannot open" in done.stderr
    for words in ["--core", usual.core, 1], ["--exe", usual.program, 1], ["--core"]:
        assert clew("stack", *words, check=False).returncode == 2
