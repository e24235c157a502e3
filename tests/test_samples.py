"""Files made by other people's toolchains, for many CPUs and systems."""

import re

import pytest
from file_support import complaints, line_addresses, names
from support import SAMPLES, addr2line, llvm_frames, our_frames, run, symbols

pytestmark = pytest.mark.samples

AGREE_WITH_LLVM = """
    debug/core-go/tmp/test
    elfutils/compressed/testfile-zgabi32be
    elfutils/core-aarch64/backtrace.aarch64.exec
    elfutils/core-inlines/testfiledwarfinlines
    elfutils/core-riscv64/testfile-riscv64
    elfutils/debug-sup/testfile-dwarf5-ref-sup
    elfutils/debuglink-ppc64/testfilebazdbgppc64.debug
    elfutils/dwp/testfile-dwp-5
    elfutils/ko/hello_aarch64.ko
    elfutils/ko/hello_ppc64.ko
    elfutils/ko/hello_x86_64.ko
    elfutils/misc/testfile-debug-types
    elfutils/misc/testfile-inlines-lto
    elfutils/misc/testfile-ppc64-min-instr
    elfutils/misc/testfilearm
    elfutils/misc/testfileppc32
    elfutils/misc/testfiles390x
    fix-stacks/tests/mac-fat.o
    fix-stacks/tests/mac-normal.o
    gofrontend/dwarf/line-clang-dwarf5.elf
    gofrontend/dwarf/line-gcc-win.bin
    gofrontend/dwarf/rnglistx.elf
    gofrontend/elf/gcc-386-freebsd-exec
    gofrontend/elf/go-relocation-test-clang-arm.obj
    gofrontend/elf/go-relocation-test-gcc441-x86.obj
    gofrontend/elf/go-relocation-test-gcc482-ppc64le.obj
    gofrontend/elf/go-relocation-test-gcc492-mips64.obj
    gofrontend/elf/go-relocation-test-gcc493-mips64le.obj
    gofrontend/elf/go-relocation-test-gcc5-ppc.obj
    gofrontend/elf/go-relocation-test-gcc540-mips.obj
    gofrontend/pe/gcc-386-mingw-obj
    pyelftools/aranges_partial.so.elf
    pyelftools/arm_with_form_indirect.elf
    pyelftools/cuv5_x86-64_gcc.so.elf
    pyelftools/dwarf_lineprog_data16.so.elf
    pyelftools/dwarf_test_versions_mix.so.elf
    pyelftools/simple_clang.elf.riscv
    pyelftools/simple_mipsel.elf
    symbolic/macos/helloworld
    symbolic/windows/hello-dwarf.exe
""".split()


def some_line_addresses(path):
    addresses = line_addresses(path)
    return addresses[:: len(addresses) // 1000 + 1]


def without_outermost_name(answers):
    """LLVM takes it from the symbol table, and in these files often from a label or from data."""
    return [frames[:-1] + [frames[-1][1]] for frames in answers]


@pytest.mark.parametrize("name", AGREE_WITH_LLVM)
def test_agrees_with_llvm(name):
    path = SAMPLES / name
    addresses = some_line_addresses(path)
    ours = our_frames(path, addresses)
    theirs = llvm_frames(path, addresses, "--default-arch=x86_64")
    assert addresses and without_outermost_name(ours) == without_outermost_name(theirs)
    disputed = {mine for mine, other in zip(names(ours), names(theirs)) if mine != other}
    dies = disputed and run("llvm-dwarfdump-22", "--debug-info", path).stdout
    for function in disputed:
        assert f'"{function}")' in dies or symbols(path)[function][1] > 0


@pytest.mark.parametrize(
    "name",
    [
        "elfutils/dwz/libtestfile_multi_shared.so",
        "elfutils/dwz/testfile-dwzstr",
        "elfutils/dwz/testfile_multi_main",
        "elfutils/compressed/testfile-zdebug",
        "elfutils/debuglink-ppc64/testfilebazdbgppc64",
        "pyelftools/pascalenum.o",
    ],
)
def test_agrees_with_gnu_where_llvm_falls_short(name):
    path = SAMPLES / name
    rows = run("readelf", "--debug-dump=decodedline,follow-links", path).stdout
    addresses = sorted({int(row, 16) for row in re.findall(r" \d+ +(0x\w+)", rows)})
    theirs = addr2line(["addr2line"], path, addresses)
    theirs = [[(name, place.replace("//", "/")) for name, place in frames] for frames in theirs]
    assert addresses and our_frames(path, addresses) == theirs


@pytest.mark.parametrize(
    "name, functions",
    [
        ("elfutils/ko/hello_riscv64.ko", {"init_module", "cleanup_module"}),
        ("gofrontend/dwarf/typedef.macho", {"main"}),
        ("pyelftools/loongarch64-relocs.o.elf", {"foo"}),
        ("pyelftools/debug-sup/test_debugsup1.debug", {"_init", "_start", "_fini"}),
    ],
)
def test_agrees_with_the_line_table_where_other_symbolizers_fail(name, functions):
    table = run("llvm-dwarfdump-22", "--debug-line", SAMPLES / name).stdout
    rows = re.findall(r"^(0x\w{16}) +(\d+) (?!.*end_sequence)", table, re.M)
    lines = {int(address, 16): line for address, line in rows}
    ours = our_frames(SAMPLES / name, lines)
    assert [frames[0][1].split(":")[-1] for frames in ours] == list(lines.values())
    assert set(names(ours)) == functions


@pytest.mark.parametrize("version", [4, 5])
def test_inlines_in_the_dwo_of_an_old_gcc_agree_with_gdb(version):
    """Version 5 has its range lists with the skeleton. The code is that of version 4."""
    oracle = SAMPLES / "elfutils/dwo4/testfile-splitdwarf-4"
    addresses = line_addresses(oracle)
    script = (
        "python\n"
        f"for block in map(gdb.block_for_pc, {addresses}):\n"
        "    while block:\n"
        "        print(block.function or '', end=' ')\n"
        "        block = block.superblock\n"
        "    print()\n"
    )
    blocks = run("gdb", "-nx", "-batch", "-ex", script.replace("\n", " ", 1), oracle).stdout
    path = SAMPLES / f"elfutils/dwo{version}/testfile-splitdwarf-{version}"
    ours = our_frames(path, addresses)
    assert [[name for name, _ in frames] for frames in ours] == [
        line.split() for line in blocks.splitlines()
    ]
    assert [frames[0][1] for frames in ours] == [f[0][1] for f in llvm_frames(path, addresses)]
    assert complaints(path, addresses) == ""


def test_debug_map_into_a_plain_object_a_universal_one_and_an_archive(tmp_path):
    folder = SAMPLES / "fix-stacks"
    bundle = tmp_path / "mac-multi.dSYM"
    run("dsymutil-22", "tests/mac-multi", "-o", bundle, cwd=folder)
    oracle = bundle / "Contents/Resources/DWARF/mac-multi"
    addresses = line_addresses(oracle)
    ours = our_frames(folder / "tests/mac-multi", addresses)
    assert ours == llvm_frames(oracle, addresses)
    assert len({frames[0][1].split(":")[0] for frames in ours}) == 4


def test_mini_debug_info_agrees_with_elfutils():
    path = SAMPLES / "elfutils/minidebuginfo/testfilebazmin"
    addresses = [0x7F0, 0x814, 0x828]
    theirs = run("eu-addr2line", "-fe", path, *map(hex, addresses), check=False).stdout.split()[::2]
    assert names(our_frames(path, addresses)) == theirs == ["main", "foo", "bar"]


@pytest.mark.parametrize("arch", ["i386", "x86_64"])
def test_symbols_of_a_universal_program(arch):
    path = SAMPLES / "gofrontend/macho/fat-gcc-386-amd64-darwin-exec"
    table = run("llvm-nm-22", f"--arch={arch}", path).stdout
    addresses = [int(address, 16) for address in re.findall(r"^(\w+) [tT] ", table, re.M)]
    option = f"--default-arch={arch}"
    ours = our_frames(path, addresses, option)
    assert ours == llvm_frames(path, addresses, option) and "main" in names(ours)
