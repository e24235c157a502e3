"""Finding the files that a core's process had mapped, and using only those that match."""

import json
import re

import pytest

from core_files import GDB, NT_FILE, Core, allow_cores, dump, kernel_leaves_cores_here, report
from core_support import (
    INNERMOST, WRITERS, build_holder, build_library, crashed, first_thread, has_note,
)
from file_support import build_id, by_build_id, put
from reports import assert_whole, frame_of, functions, line_with, pcs, started
from support import CLEW, build, clew, run

pytest_plugins = ["core_support"]

NO_HEADERS = 0x3  # a coredump_filter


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


def test_core_that_lists_no_files_has_the_loaders_list(holder, tmp_path):
    # gdb, standing in for the kernel, writes no segment for what it does not save.
    made = crashed(holder, coredump_filter=0x33 if kernel_leaves_cores_here() else 0x3F)
    core = Core.read(made.core)
    core.notes = [note for note in core.notes if note[1] != NT_FILE]
    for options in [], ["--exe", made.program]:
        thread = first_thread(core.write(tmp_path / "bare"), *options)
        assert_whole(thread, *INNERMOST)
        assert pcs(thread) == pcs(first_thread(made.core))
