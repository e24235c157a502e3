"""Finding separate debug files, and reading them however they are packed or split."""

import random
import re

import pytest
from file_support import (
    MAIN,
    NOTHING,
    TALLY,
    TEMPLATES,
    Stripped,
    build_id,
    build_tally,
    by_build_id,
    complaints,
    has_inlines,
    has_lines,
    put,
)
from support import (
    C_COMPILERS,
    CXX_COMPILERS,
    assert_agrees_with_llvm,
    build,
    code_addresses,
    llvm_frames,
    our_frames,
    run,
    symbols,
)

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@pytest.fixture(scope="module", params=["--build-id", "--build-id=none"])
def builds(request, tmp_path_factory):
    """Two builds that go by the same name."""
    folder = tmp_path_factory.mktemp("builds")
    flag = f"-Wl,{request.param}"
    return [Stripped(build_tally(folder / o / "app", "gcc", flag, f"-{o}")) for o in ("O2", "O1")]


@pytest.mark.parametrize("place", ["bin", "bin/.debug", "debug", "debug/{bin}"])
def test_debug_link_is_followed(tmp_path, builds, place):
    wanted = builds[0]
    program = put(wanted.program, tmp_path / "bin" / "app")
    put(wanted.debug, tmp_path / place.format(bin=program.parent) / "app.debug")
    option = f"--debug-file-directory={tmp_path / 'debug'}"
    assert our_frames(program, wanted.addresses, option) == wanted.answers


def test_debug_link_is_followed_from_behind_a_symbolic_link(tmp_path, builds):
    (tmp_path / "app").symlink_to(builds[0].program)
    assert our_frames(tmp_path / "app", builds[0].addresses) == builds[0].answers


def test_debug_link_that_names_the_program_itself(tmp_path, builds):
    program = put(builds[0].program, tmp_path / "app.debug")
    put(builds[0].debug, tmp_path / ".debug" / "app.debug")
    assert our_frames(program, builds[0].addresses) == builds[0].answers


def test_stale_debug_file_is_passed_over(tmp_path, builds):
    wanted, stale = builds
    program = put(wanted.program, tmp_path / "app")
    put(stale.debug, tmp_path / "app.debug")
    assert not has_lines(our_frames(program, wanted.addresses))
    assert "app.debug: belongs to another build" in complaints(program, wanted.addresses[:1])
    put(wanted.debug, tmp_path / ".debug" / "app.debug")
    assert our_frames(program, wanted.addresses) == wanted.answers
    assert complaints(program, wanted.addresses[:1]) == ""


def section_offset(path, name):
    headers = run("readelf", "-SW", path).stdout
    return int(re.search(rf" {re.escape(name)} +\w+ +\w+ (\w+)", headers)[1], 16)


def test_debug_link_in_an_unaligned_section(tmp_path, builds):
    program, link, padding = tmp_path / "app", tmp_path / "link", tmp_path / "padding"
    run("objcopy", f"--dump-section=.gnu_debuglink={link}", builds[0].program, program)
    padding.write_bytes(b"x")
    additions = [f"--add-section=.padding={padding}", f"--add-section=.link={link}"]
    run("objcopy", "-R.gnu_debuglink", "-R.comment", *reversed(additions), program)
    run("objcopy", "--rename-section=.link=.gnu_debuglink", program)
    assert section_offset(program, ".gnu_debuglink") % 4
    put(builds[0].debug, tmp_path / "app.debug")
    assert our_frames(program, builds[0].addresses) == builds[0].answers


def test_file_with_only_symbols_does_not_hide_one_with_lines(tmp_path):
    wanted = Stripped(build_tally(tmp_path / "build" / "app", "gcc", "-Wl,--build-id"))
    program = put(wanted.program, tmp_path / "app")
    lesser = put(wanted.debug, by_build_id(tmp_path / "debug", program))
    run("objcopy", "--strip-debug", lesser)
    option = f"--debug-file-directory={tmp_path / 'debug'}"
    main = symbols(wanted.debug)["main"][0]
    assert our_frames(program, [main], option) == [[("main", "??:0")]]
    put(wanted.debug, tmp_path / "app.debug")
    assert our_frames(program, wanted.addresses, option) == wanted.answers


@pytest.mark.parametrize("cpu", ["i386", "x86_64", "powerpc", "s390x"])
def test_build_id_in_each_class_and_byte_order(tmp_path, cpu):
    flags = [f"--target={cpu}-linux-gnu", "-nostdlib", "-fuse-ld=lld", "-Wl,-emain,--build-id"]
    whole = build_tally(tmp_path / "build" / "app", "clang-22", *flags)
    assert_agrees_with_llvm(whole)
    wanted = Stripped(whole, "llvm-objcopy-22")
    program = put(wanted.program, tmp_path / "app")
    assert our_frames(program, wanted.addresses[:1]) == [NOTHING]
    filed = put(wanted.debug, by_build_id(tmp_path / "second", whole))
    run("llvm-objcopy-22", "--compress-debug-sections=zlib", filed)
    options = [f"--debug-file-directory={tmp_path / name}" for name in ("first", "second")]
    assert our_frames(program, wanted.addresses, *options) == wanted.answers


def test_debians_debug_package_for_libc():
    libc = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    exported = run("llvm-nm-22", "-DUP", libc).stdout
    starts = re.findall(r"^(?:malloc|qsort|getenv|fopen)@\S* T (\w+)", exported, re.M)
    addresses = [int(start, 16) + offset for start in starts for offset in range(0, 40, 4)]

    def places(answers):
        """LLVM doubles a relative compilation folder."""
        return [[place.split("/")[-1] for _, place in frames] for frames in answers]

    ours = our_frames(libc, addresses)
    assert has_lines(ours)
    assert places(ours) == places(llvm_frames(libc, addresses))


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(tmp_path, method):
    whole = build_tally(tmp_path / "app")
    packed = tmp_path / "packed"
    run("objcopy", f"--compress-debug-sections={method}", whole, packed)
    assert packed.stat().st_size < whole.stat().st_size
    assert_agrees_with_llvm(packed, whole)


def test_zstd_with_several_frames_and_blocks_that_do_not_compress(tmp_path):
    noise = random.Random(1).randbytes(3 << 20)
    (tmp_path / "noise").write_bytes(noise.replace(b"\0", b"x") + b"\0")
    (tmp_path / "noise.s").write_text('.section .debug_str,"MS",@progbits,1\n.incbin "noise"\n')
    flags = ["-fuse-ld=lld", "-Wl,-O0,--compress-debug-sections=zstd", "noise.s"]
    path = build_tally(tmp_path / "app", "clang-22", *flags)
    start, end = (section_offset(path, name) for name in (".debug_str", ".symtab"))
    assert path.read_bytes().count(ZSTD_MAGIC, start + 100, end - 10000) >= 2
    assert has_inlines(assert_agrees_with_llvm(path))


@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_damaged_compression_is_reported(tmp_path, method):
    path = build_tally(tmp_path / "app")
    run("objcopy", f"--compress-debug-sections={method}", path)
    stream = section_offset(path, ".debug_info") + 24  # past the Elf64_Chdr
    contents = bytearray(path.read_bytes())
    contents[stream:stream + 16] = b"\xff" * 16
    path.write_bytes(contents)
    main = symbols(path)["main"][0]
    assert f"the {method} stream is damaged" in complaints(path, [main])
    assert our_frames(path, [main]) == [[("main", "??:0")]]


@pytest.mark.parametrize("flags", [["--dwarf-5"], []], ids=["debug_sup", "gnu_debugaltlink"])
def test_shared_file_of_dwz(tmp_path, flags):
    program = build_tally(tmp_path / "bin" / "app")
    addresses = code_addresses(program)
    answers = assert_agrees_with_llvm(program)
    shared = tmp_path / "shared.debug"
    sibling = put(program, tmp_path / "bin" / "sibling")
    run("dwz", *flags, "-r", "-m", shared, program, sibling)
    assert b"count_one" not in program.read_bytes()
    assert our_frames(program, addresses) == answers

    moved = shared.rename(tmp_path / "moved")
    assert "shared debug info was not found" in complaints(program, addresses)
    alone = our_frames(program, addresses)
    assert [len(frames) for frames in alone] == [len(frames) for frames in answers]
    assert has_lines(alone)

    folder = tmp_path / "debug"
    put(moved, folder / shared.name if flags else by_build_id(folder, moved))
    assert our_frames(program, addresses, f"--debug-file-directory={folder}") == answers


def test_shared_file_of_another_build_is_not_used(tmp_path):
    for level in ("O1", "O2"):
        program = build_tally(tmp_path / level / "app", "gcc", f"-{level}")
        sibling = put(program, program.with_name("sibling"))
        run("dwz", "-r", "-m", program.with_name("shared"), program, sibling)
    assert build_id(tmp_path / "O1" / "shared") != build_id(tmp_path / "O2" / "shared")
    put(tmp_path / "O1" / "shared", tmp_path / "O2" / "shared")
    assert "shared: belongs to another build" in complaints(program, code_addresses(program))


def build_split(folder, compiler, sources, *flags):
    """Returns a program with split DWARF, and the same code with its DWARF in place."""
    programs = []
    for name, extra in (("split", ["-gsplit-dwarf"]), ("whole", [])):
        (folder / name).mkdir()
        options = ["-c", "-g", "-O2", *flags, *extra]
        objects = [build(folder / name / f"{s.stem}.o", compiler, *options, s) for s in sources]
        programs.append(build(folder / name / "app", compiler, *objects))
    return programs


def pack(program, compiler, version):
    tool = "dwp" if version == 4 and "clang" not in compiler else "llvm-dwp-22"
    files = sorted(program.parent.glob("*.dwo"))
    run(tool, *files, "-o", f"{program}.dwp")
    for file in files:
        file.unlink()


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_split_dwarf(tmp_path, compiler, version):
    split, whole = build_split(tmp_path, compiler, [MAIN, TALLY], f"-gdwarf-{version}")
    addresses = code_addresses(whole)
    answers = assert_agrees_with_llvm(split, whole, addresses)
    assert has_inlines(answers)
    split = split.parent.rename(tmp_path / "moved") / split.name
    assert our_frames(split, addresses) == answers
    pack(split, compiler, version)
    assert our_frames(split, addresses) == answers


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_type_units(tmp_path, compiler, version):
    flags = [f"-gdwarf-{version}", "-fdebug-types-section"]
    split, whole = build_split(tmp_path, compiler, [TEMPLATES], *flags)
    addresses = code_addresses(whole)
    answers = assert_agrees_with_llvm(whole, addresses=addresses)
    assert has_inlines(answers) and our_frames(split, addresses) == answers
    pack(split, compiler, version)
    assert our_frames(split, addresses) == answers


def test_split_dwarf_that_stays_in_the_object(tmp_path):
    part = build(tmp_path / "tally.o", "clang-22", "-c", "-g", "-O2", "-gsplit-dwarf=single", TALLY)
    assert has_inlines(assert_agrees_with_llvm(build(tmp_path / "app", "clang-22", MAIN, part)))


@pytest.mark.parametrize("version", [4, 5])
def test_lines_outlast_a_missing_or_stale_dwo(tmp_path, version):
    split, whole = build_split(tmp_path, "gcc", [MAIN, TALLY], f"-gdwarf-{version}")
    start, size = symbols(whole)["add_cubes"]
    addresses = range(start, start + size)
    lines = [[("add_cubes", frames[0][1])] for frames in llvm_frames(whole, addresses)]
    build(split.parent / "tally.o", "gcc", "-c", f"-gdwarf-{version}", "-gsplit-dwarf", TALLY)
    assert our_frames(split, addresses) == lines
    assert "tally.dwo: belongs to another build" in complaints(split, addresses)
    (split.parent / "tally.dwo").unlink()
    assert our_frames(split, addresses) == lines
    assert "tally.dwo: the file of split debug info was not found" in complaints(split, addresses)
