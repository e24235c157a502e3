"""Mach-O files, with their DWARF in a dSYM bundle or in the objects that a debug map names."""

import os
import re
import shutil

import pytest
from file_support import (
    CALLER,
    MAIN,
    TALLY,
    TEMPLATES,
    build_once,
    complaints,
    has_inlines,
    has_lines,
    line_addresses,
    names,
    put,
)
from support import clew, llvm_frames, our_frames, run, symbols

ARCHES = ["x86_64", "arm64"]


def compile_object(folder, source, arch="arm64", *flags):
    options = [f"--target={arch}-apple-macos11", "-c", "-g", "-O2", *flags]
    return build_once(folder / f"{source.stem}.o", "clang-22", *options, source)


def link(output, arch, *inputs, keeps_times=False):
    environment = {**os.environ, "ZERO_AR_DATE": "0" if keeps_times else "1"}
    platform = ["-arch", arch, "-platform_version", "macos", "11", "11"]
    flags = [*platform, "-undefined", "dynamic_lookup"]
    run("ld64.lld-22", *flags, *inputs, "-o", output, env=environment)
    return output


def build_program(folder, arch="arm64", *flags, **options):
    objects = [compile_object(folder, source, arch, *flags) for source in (MAIN, TALLY)]
    return link(folder / "app", arch, *objects, **options)


def make_bundle(program):
    """Returns the bundle, the addresses of its lines, and LLVM's answers for them."""
    bundle = program.with_name(program.name + ".dSYM")
    run("dsymutil-22", program, "-o", bundle)
    addresses = line_addresses(bundle)
    answers = llvm_frames(program, addresses)
    assert has_inlines(answers)
    return bundle, addresses, answers


def answers_without_bundle(program):
    bundle, addresses, answers = make_bundle(program)
    shutil.rmtree(bundle)
    return addresses, answers


def remove_objects(folder):
    for path in folder.glob("*.o"):
        path.unlink()


@pytest.mark.parametrize("arch, version", [("x86_64", 4), ("arm64", 5)])
def test_debug_map_and_bundle_agree_with_llvm(tmp_path, arch, version):
    program = build_program(tmp_path, arch, f"-gdwarf-{version}")
    bundle, addresses, answers = make_bundle(program)
    hidden = bundle.rename(tmp_path / "hidden")
    assert our_frames(program, addresses) == answers
    remove_objects(tmp_path)
    assert "main.o: the object that has the debug info" in complaints(program, addresses[:1])
    assert names(our_frames(program, addresses)) == names(answers)
    hidden.rename(bundle)
    assert our_frames(program, addresses) == answers
    assert our_frames(bundle, addresses) == answers


@pytest.mark.parametrize("arch", [*ARCHES, "i386"])
def test_object(tmp_path, arch):
    path = compile_object(tmp_path, TALLY, arch)
    addresses = line_addresses(path)
    ours = our_frames(path, addresses)
    assert ours == llvm_frames(path, addresses) and has_inlines(ours)


def test_debug_map_follows_reordered_and_dropped_functions(tmp_path):
    objects = [compile_object(tmp_path, TEMPLATES), compile_object(tmp_path, TALLY)]
    (tmp_path / "order").write_text("_add_cubes\n__ZN6shapes7PolygonILi5EE9perimeterEi\n")
    flags = ["-dead_strip", "-u", "_add_cubes", "-order_file", tmp_path / "order"]
    program = link(tmp_path / "app", "arm64", *objects, *flags)
    addresses, answers = answers_without_bundle(program)
    assert names(answers)[0] == "add_cubes" and "add_squares" not in names(answers)
    assert our_frames(program, addresses) == answers


@pytest.mark.parametrize("kind", ["darwin", "gnu", "universal"])
def test_debug_map_into_an_archive_with_two_members_of_one_name(tmp_path, kind):
    name = "a_name_too_long_for_the_header.o"
    sources = {"first": MAIN, "second": TALLY}
    members = [put(compile_object(tmp_path, s), tmp_path / d / name) for d, s in sources.items()]
    archive = tmp_path / "libapp.a"
    run("llvm-ar-22", f"--format={kind.replace('universal', 'darwin')}", "qc", archive, *members)
    if kind == "universal":
        run("llvm-ar-22", "qc", tmp_path / "other.a", compile_object(tmp_path, MAIN, "x86_64"))
        run("llvm-lipo-22", "-create", tmp_path / "other.a", archive, "-output", archive)
    program = link(tmp_path / "app", "arm64", "-all_load", archive)
    # dsymutil cannot tell the two members apart.
    addresses, answers = answers_without_bundle(link(tmp_path / "twin", "arm64", *members))
    shutil.rmtree(tmp_path / "first")
    shutil.rmtree(tmp_path / "second")
    assert our_frames(program, addresses) == answers


def test_objects_that_moved_with_the_program(tmp_path):
    program = build_program(tmp_path / "build", keeps_times=True)
    addresses, answers = answers_without_bundle(program)
    moved = program.parent.rename(tmp_path / "moved")
    os.utime(moved / "tally.o", (1, 1))
    assert our_frames(moved / "app", addresses) == answers


@pytest.mark.parametrize("change", ["code", "time"])
def test_object_that_was_rebuilt_is_not_used(tmp_path, change):
    program = build_program(tmp_path, keeps_times=change == "time")
    addresses, answers = answers_without_bundle(program)
    if change == "code":
        compile_object(tmp_path, TALLY, "arm64", "-O0")
    else:
        os.utime(tmp_path / "tally.o", (1, 1))
    for ours, theirs in zip(our_frames(program, addresses), answers):
        name = theirs[-1][0]
        assert ours == (theirs if name == "main" else [(name, "??:0")])
    assert "tally.o: belongs to another build" in complaints(program, addresses)


def test_stale_bundle_gives_way_to_the_debug_map(tmp_path):
    stale, _, _ = make_bundle(build_program(tmp_path / "old", "arm64", "-O1"))
    program = build_program(tmp_path / "new")
    addresses, answers = answers_without_bundle(program)
    stale.rename(program.with_name("app.dSYM"))
    assert our_frames(program, addresses) == answers
    remove_objects(program.parent)
    assert not has_lines(our_frames(program, addresses))
    assert "belongs to another build" in complaints(program, addresses)


@pytest.fixture(scope="module")
def stripped(tmp_path_factory):
    program = build_program(tmp_path_factory.mktemp("stripped"))
    bundled = make_bundle(program)
    run("llvm-strip-22", program)
    return program, *bundled


@pytest.mark.parametrize(
    "program_place, bundle_place, folder",
    [
        ("bin/renamed", "bin/app.dSYM", "none"),
        ("Tally.app/Contents/MacOS/app", "Tally.app.dSYM", "none"),
        ("bin/app", "symbols/any.dSYM", "symbols"),
        ("bin/app", "symbols/any.dSYM", "symbols/any.dSYM"),
    ],
)
def test_bundle_is_found_by_uuid(tmp_path, stripped, program_place, bundle_place, folder):
    program, bundle, addresses, answers = stripped
    shutil.copytree(bundle, tmp_path / bundle_place)
    program = put(program, tmp_path / program_place)
    assert our_frames(program, addresses, f"--debug-file-directory={tmp_path / folder}") == answers


def test_universal_program_and_bundle(tmp_path):
    programs = [build_program(tmp_path / arch, arch) for arch in ARCHES]
    bundles = [make_bundle(program) for program in programs]
    universal = tmp_path / "app"
    run("llvm-lipo-22", "-create", *programs, "-output", universal)
    files = [bundle / "Contents/Resources/DWARF/app" for bundle, _, _ in bundles]
    joined = put(files[0], tmp_path / "app.dSYM/Contents/Resources/DWARF/app")
    run("llvm-lipo-22", "-create", *files, "-output", joined)
    for arch, (_, addresses, answers) in zip(ARCHES, bundles):
        shutil.rmtree(tmp_path / arch)
        assert our_frames(universal, addresses, f"--default-arch={arch}") == answers
    done = clew("addr2line", "--default-arch=ppc", "-e", universal, "0", check=False)
    assert done.returncode == 1 and "no slice" in done.stderr


@pytest.mark.parametrize("arch", ARCHES)
def test_stub_is_not_credited_to_the_function_before_it(tmp_path, arch):
    program = link(tmp_path / "app", arch, compile_object(tmp_path, CALLER, arch))
    table = run("llvm-objdump-22", "--macho", "--indirect-symbols", program).stdout
    stubs = re.findall(r"^0x(\w+) +\d+ _(\w+)", table.split("Indirect symbols")[1], re.M)
    assert len(stubs) == 3
    ours = our_frames(program, [int(address, 16) + 5 for address, _ in stubs])
    assert names(ours) == [f"{name}@plt" for _, name in stubs]


def test_stripped_function_is_not_credited_to_the_one_before_it(tmp_path):
    program = build_program(tmp_path)
    table = symbols(program)
    run("llvm-strip-22", "-x", program)
    assert min(table["_main"], table["_add_squares"]) < table["_hidden_square"]
    addresses = [table[name][0] + 4 for name in ("_add_squares", "_hidden_square")]
    assert names(our_frames(program, addresses)) == ["add_squares", "??"]
