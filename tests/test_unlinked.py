"""Objects and kernel modules. The oracle is LLVM's answer for the same code once it is linked."""

import re

import pytest
from file_support import (
    MAIN,
    NOTHING,
    SOURCES,
    TALLY,
    TEMPLATES,
    has_inlines,
    line_addresses,
    names,
    section_names,
)
from query_support import results
from support import build, build_client, clew, llvm_frames, our_frames, run, symbols

TARGETS = [
    "x86_64-linux-gnu",
    "i386-linux-gnu",
    "aarch64-linux-gnu",
    "armv7-linux-gnueabihf",
    "powerpc-linux-gnu",
    "powerpc64le-linux-gnu",
    "mips-linux-gnu",
    "mips64-linux-gnuabi64",
    "mips64el-linux-gnuabi64",
    "s390x-linux-gnu",
    "riscv32-linux-gnu",
    "riscv64-linux-gnu",
    "loongarch64-linux-gnu",
]


def functions_of(path):
    """The name, section, offset and size of each function in an ELF object."""
    table = run("objdump", "-t", path).stdout
    rows = re.findall(r"^(\w+) .{6}F (\S+)\s+(\w+) (?:.* )?(\S+)$", table, re.M)
    return [(name, section, int(at, 16), int(size, 16)) for at, section, size, name in rows]


def link(path):
    linked = path.with_suffix(".linked")
    flags = ["--no-relax", "--discard-locals", "-e0", "--unresolved-symbols=ignore-all"]
    run("ld.lld-22", *flags, path, "-o", linked)
    return linked


@pytest.fixture(scope="module")
def place_sections(tmp_path_factory):
    """Gives the address that the library has chosen for each of a file's sections."""
    output = tmp_path_factory.mktemp("client") / "section_addresses"
    client = build_client(output, "gcc", SOURCES / "section_addresses.c")

    def place(path, sections):
        return [int(row.split()[0]) for row in run(client, path, *sections).stdout.splitlines()]

    return place


@pytest.fixture(scope="module")
def assert_as_linked(place_sections):
    def check(path, linked=None):
        linked = linked or link(path)
        table, functions = symbols(linked), functions_of(path)
        bases = place_sections(path, [section for _, section, _, _ in functions])
        here, there = [], []
        for (name, _, offset, size), base in zip(functions, bases):
            here += range(base + offset, base + offset + size)
            there += range(table[name][0], table[name][0] + size)
        ours = our_frames(path, here)
        assert ours == llvm_frames(linked, there)
        assert has_inlines(ours)

    return check


def compile_object(folder, compiler, source, *flags):
    return build(folder / f"{source.stem}.o", compiler, "-c", "-g", "-O2", *flags, source)


@pytest.mark.parametrize("target", TARGETS)
def test_sections_that_all_start_at_zero_on_each_cpu(tmp_path, assert_as_linked, target):
    # The linker would trim a loop's padding, and the offsets would differ.
    flags = [f"--target={target}", "-ffunction-sections", "-falign-loops=1", "-falign-functions=4"]
    path = compile_object(tmp_path, "clang-22", TALLY, *flags)
    if target.startswith(("riscv", "loongarch")):
        assert "SUB_ULEB128" in run("llvm-readelf-22", "-r", path).stdout
    assert_as_linked(path)


@pytest.mark.parametrize(
    "flags",
    [
        "-gdwarf-4",
        "-gdwarf-5 -ffunction-sections",
        "-gdwarf64 -ffunction-sections",
        "-gz=zlib -ffunction-sections",
        "-gsplit-dwarf -ffunction-sections",
    ],
)
def test_objects_from_gcc(tmp_path, assert_as_linked, flags):
    flags = ["-fno-ipa-sra", *flags.split()]
    assert_as_linked(compile_object(tmp_path, "gcc", TALLY, *flags))


@pytest.mark.parametrize("method", ["zlib-gnu", "zstd"])
def test_relocations_apply_after_decompression(tmp_path, assert_as_linked, method):
    path = compile_object(tmp_path, "clang-22", TALLY, "-ffunction-sections")
    linked = link(path)
    run("objcopy", f"--compress-debug-sections={method}", path)
    assert_as_linked(path, linked)


@pytest.mark.parametrize("compiler, compression", [("g++", "zlib"), ("clang++-22", "none")])
def test_type_units_in_comdat_sections(tmp_path, assert_as_linked, compiler, compression):
    flags = ["-gdwarf-5", "-fdebug-types-section", f"-gz={compression}"]
    path = compile_object(tmp_path, compiler, TEMPLATES, *flags)
    assert section_names(path).count(".debug_info") > 2
    assert_as_linked(path)


@pytest.mark.parametrize("target", ["x86_64", "i386", "riscv64", "powerpc64le"])
def test_compact_relocations(tmp_path, target):
    answers = []
    for flags in [[], ["-Wa,--crel,--allow-experimental-crel"]]:
        flags += [f"--target={target}-linux-gnu", "-ffunction-sections"]
        path = compile_object(tmp_path, "clang-22", TALLY, *flags)
        answers.append(clew("dwarf", "dump", path).stdout + clew("dwarf", "lines", path).stdout)
    assert ".crel.debug_info" in section_names(path)
    assert answers[0] == answers[1] and "count_one" in answers[1]


@pytest.mark.parametrize("packer", ["xz --check=crc32", "zstd", "zstd --no-content-size", "gzip"])
def test_compressed_kernel_module(tmp_path, assert_as_linked, packer):
    plain = compile_object(tmp_path, "gcc", TALLY, "-fno-ipa-sra")
    assert_as_linked(plain)
    packed, offsets = tmp_path / "tally.ko.packed", range(100)
    run("sh", "-c", f"{packer} -c {plain} > {packed}")
    assert our_frames(packed, offsets) == our_frames(plain, offsets)
    assert results("type", packed, "tally") == results("type", plain, "tally")
    packed.write_bytes(packed.read_bytes()[:-100])
    done = clew("addr2line", "-e", packed, "0", check=False)
    assert done.returncode == 1 and f"{packed}: its compression is cut short" in done.stderr


def test_unwind_rule_at_an_offset_of_an_object(tmp_path):
    path = compile_object(tmp_path, "gcc", TALLY, "-O0")
    frames = run("readelf", "-wF", path).stdout
    rows = re.findall(r"^(\w{16}) (r\w+\+\d+) ", frames[frames.index("FDE"):], re.M)
    assert len(rows) > 9
    for address, cfa in rows:
        assert f"cfa={cfa}" in clew("dwarf", "cfi", "--address", address, path).stdout


def test_more_sections_than_the_header_can_count(tmp_path, assert_as_linked):
    text = build(tmp_path / "tally.s", "clang-22", "-S", "-g", "-O2", "-ffunction-sections", TALLY)
    linked = link(build(tmp_path / "plain.o", "clang-22", "-c", text))
    filler = "".join(f'.section .filler.{i},"a"\n' for i in range(66000))
    text.write_text(filler + text.read_text())
    assert_as_linked(build(tmp_path / "tally.o", "clang-22", "-c", text), linked)


def test_partly_linked_module_and_its_separate_debug_file(tmp_path, assert_as_linked):
    parts = [compile_object(tmp_path, "gcc", source, "-fno-ipa-sra") for source in (MAIN, TALLY)]
    module = tmp_path / "tally.ko"
    run("ld", "-r", "--build-id", *parts, "-o", module)
    linked = link(module)
    assert_as_linked(module, linked)
    run("objcopy", "--only-keep-debug", module, tmp_path / "tally.debug")
    run("objcopy", "--strip-debug", f"--add-gnu-debuglink={tmp_path / 'tally.debug'}", module)
    assert_as_linked(module, linked)


@pytest.mark.parametrize(
    "compiler, flags, machine",
    [
        ("x86_64-w64-mingw32-gcc", "-fno-ipa-sra", "i386pep"),
        ("x86_64-w64-mingw32-gcc", "-fno-ipa-sra -Wa,-mbig-obj", "i386pep"),
        ("clang-22", "--target=i686-w64-mingw32", "i386pe"),
        ("clang-22", "--target=aarch64-w64-mingw32", "arm64pe"),
    ],
)
def test_coff_object(tmp_path, place_sections, compiler, flags, machine):
    flags = ["-ffunction-sections", "-Dstatic=", *flags.split()]  # so that each keeps its symbol
    path = compile_object(tmp_path, compiler, TALLY, *flags)
    linked = tmp_path / "tally.dll"
    run("ld.lld-22", "-m", machine, "--shared", "-Xlink=-noentry", path, "-o", linked)
    addresses = line_addresses(linked)
    # On i386, LLVM shows the underscore that the symbol has and the source does not.
    answers = [[(n.lstrip("_"), place) for n, place in f] for f in llvm_frames(linked, addresses)]
    assert has_inlines(answers) and our_frames(linked, addresses) == answers
    starts = {name.lstrip("_"): start for name, (start, _) in symbols(linked).items()}
    bases = place_sections(path, [f".text${name}" for name in names(answers)])
    moved = [base + at - starts[name] for base, at, name in zip(bases, addresses, names(answers))]
    assert our_frames(path, moved) == answers


@pytest.mark.parametrize("debug_info", ["-g", "-g0"])
def test_bare_offset_is_in_the_first_section_long_enough(tmp_path, debug_info):
    path = compile_object(tmp_path, "gcc", TALLY, "-ffunction-sections", "-fno-ipa-sra", debug_info)
    offsets = range(max(size for *_, size in functions_of(path)))
    theirs = run("addr2line", "-fie", path, *map(hex, offsets), "-a").stdout
    outermost = [block.splitlines()[-2] for block in theirs.split("0x0")[1:]]
    assert names(our_frames(path, offsets)) == outermost
    assert len(set(outermost)) > 1
    assert our_frames(path, [len(offsets)]) == [NOTHING]


def test_unknown_cpu_is_reported_rather_than_answered_wrongly(tmp_path):
    path = compile_object(tmp_path, "clang-22", TALLY)
    contents = bytearray(path.read_bytes())
    contents[18:20] = (0x7777).to_bytes(2, "little")  # e_machine
    path.write_bytes(contents)
    done = clew("addr2line", "-e", path, "0")
    assert "relocations of this CPU" in done.stderr
    assert done.stdout.startswith("??:")


def test_archive_is_refused_with_advice(tmp_path):
    member = compile_object(tmp_path, "gcc", TALLY)
    run("ar", "rc", tmp_path / "libtally.a", member)
    done = clew("addr2line", "-e", tmp_path / "libtally.a", "0", check=False)
    assert done.returncode == 1 and "ar x" in done.stderr
