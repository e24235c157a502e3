"""Reading a core that is compressed, piped, huge, cut short or no core at all."""

import json
import os
import re
import resource
import struct
import subprocess

import pytest

from core_files import NT_FILE, NT_PRSTATUS, Core, Segment, piped_report, report
from core_support import INNERMOST, WRITERS, crashed, first_thread, has_note
from reports import functions, pcs
from support import CLEW, clew, run

pytest_plugins = ["core_support"]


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


@pytest.mark.unsanitized
@pytest.mark.parametrize("kind", [NT_PRSTATUS, NT_FILE])
def test_notes_that_are_mostly_padding_take_no_memory(usual, tmp_path, kind):
    core = Core.read(usual.core)
    note = next(contents for _, its_kind, contents in core.notes if its_kind == kind)
    core.notes += 25 * [(b"CORE", kind, note + bytes(4 << 20))]
    packed = compress("zstd", core.write(tmp_path / "core"), tmp_path / "packed")
    (tmp_path / "core").unlink()
    thread = first_thread(packed, preexec_fn=limit(resource.RLIMIT_DATA, 80 << 20))
    assert functions(thread)[:4] == INNERMOST


def test_more_segments_than_the_header_can_count(usual, tmp_path):
    core = Core.read(usual.core)
    core.segments[:0] = [Segment((1 << 32) + 8192 * i, 4096) for i in range(70000)]
    path = core.write(tmp_path / "core")
    assert "(70" in run("readelf", "-h", path).stdout
    assert report(path) == piped_report(path) == report(usual.core)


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
