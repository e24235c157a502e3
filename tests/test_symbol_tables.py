"""Names for code that has no DWARF: MiniDebugInfo, dynamic symbols and PLT stubs."""

import lzma
import re

import pytest
from file_support import (
    CALLER,
    NOTHING,
    TALLY,
    build_once,
    build_tally,
    by_build_id,
    complaints,
    names,
    put,
)
from support import build, code_addresses, llvm_frames, our_frames, run, symbols

IMPORTS = {"add_squares", "add_cubes", "do_nothing"}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "libtally.so"
    return build(path, "gcc", "-g", "-O1", "-shared", "-fPIC", "-Wl,--build-id", TALLY)


def function_bytes(path, *functions):
    """Every address in the functions, and the name for each."""
    table = symbols(path)
    pairs = [(table[name][0] + i, name) for name in functions for i in range(table[name][1])]
    return [address for address, _ in pairs], [name for _, name in pairs]


def test_symbols_alone(tmp_path):
    path = build_tally(tmp_path / "app", "clang-22", "-g0")
    addresses = code_addresses(path)
    assert our_frames(path, addresses) == llvm_frames(path, addresses)


def with_mini_debug_info(library, folder, spoil=lambda packed: packed):
    """As Fedora makes it: only the functions that .dynsym lacks."""
    mini, stripped = folder / "mini", folder / "stripped"
    run("objcopy", "--only-keep-debug", library, mini)
    run("objcopy", "--strip-all", "--keep-symbol=hidden_square", mini)
    mini.write_bytes(spoil(lzma.compress(mini.read_bytes())))
    run("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={mini}", library, stripped)
    return stripped


def test_mini_debug_info_is_merged_with_dynamic_symbols(tmp_path, library):
    addresses, expected = function_bytes(library, "hidden_square", *IMPORTS)
    assert names(our_frames(with_mini_debug_info(library, tmp_path), addresses)) == expected


def test_damaged_mini_debug_info_costs_only_its_own_names(tmp_path, library):
    path = with_mini_debug_info(library, tmp_path, lambda packed: packed[: len(packed) // 2])
    addresses = [symbols(library)[name][0] for name in ("hidden_square", "add_cubes")]
    assert names(our_frames(path, addresses)) == ["??", "add_cubes"]
    assert ".gnu_debugdata at 0x0: its compression is" in complaints(path, addresses)


@pytest.mark.parametrize("hash_style", ["gnu", "sysv"])
def test_no_section_headers(tmp_path, hash_style):
    flags = ["-g", "-O1", "-shared", "-fPIC", f"-Wl,--build-id,--hash-style={hash_style}"]
    whole = build(tmp_path / "whole.so", "gcc", *flags, TALLY)
    bare = tmp_path / "bare.so"
    run("llvm-objcopy-22", "--strip-sections", whole, bare)
    addresses, expected = function_bytes(whole, *IMPORTS)
    assert names(our_frames(bare, addresses)) == expected
    assert our_frames(bare, [symbols(whole)["hidden_square"][0]]) == [NOTHING]
    put(whole, by_build_id(tmp_path, whole))
    option = f"--debug-file-directory={tmp_path}"
    assert our_frames(bare, addresses, option) == llvm_frames(whole, addresses)


def assert_calls_lead_to_named_stubs(folder, compiler, *flags):
    """The oracle is the source: `main` calls the three in a known order."""
    path = build(folder / "caller", compiler, "-O1", "-fno-optimize-sibling-calls", CALLER, *flags)
    code = run("llvm-objdump-22", "--disassemble-symbols=main", "--no-show-raw-insn", path).stdout
    calls = re.findall(r"\t(?:call[ql]?|bl|jal)\t0x(\w+) <(.*)>", code)
    targets = [int(a, 16) for a, name in calls if "get_pc_thunk" not in name and "main" not in name]
    expected = ["do_nothing@plt", "add_squares@plt", "add_cubes@plt"]
    assert names(our_frames(path, targets + [target + 7 for target in targets])) == 2 * expected
    return path


@pytest.mark.parametrize("flags", ["-pie", "-no-pie -fno-pic -Wl,-z,now"])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_plt_stubs_of_each_linker(tmp_path, library, linker, flags):
    assert_calls_lead_to_named_stubs(
        tmp_path, "gcc", f"-fuse-ld={linker}", *flags.split(), library
    )


@pytest.mark.parametrize("linker, flag", [("bfd", "ibtplt"), ("lld", "force-ibt")])
def test_plt_in_two_halves(tmp_path, library, linker, flag):
    flags = [f"-fuse-ld={linker}", f"-Wl,-z,{flag}", library]
    path = assert_calls_lead_to_named_stubs(tmp_path, "clang-22", *flags)
    headers = run("readelf", "-SW", path).stdout
    plt, second = (int(at, 16) for at in re.findall(r" \.plt(?:\.sec)? +\w+ +(\w+)", headers))
    assert our_frames(path, [plt]) == [NOTHING]
    assert our_frames(path, [plt + 16, plt + 32]) == our_frames(path, [second, second + 16])


@pytest.mark.parametrize(
    "cpu, flags",
    [
        ("i386", "-fuse-ld=bfd -pie"),
        ("i386", "-fuse-ld=bfd -no-pie -fno-pic"),
        ("i386", "-fuse-ld=bfd -pie -Wl,-z,ibtplt"),
        ("i386", "-fuse-ld=lld -pie"),
        ("i386", "-fuse-ld=mold -pie"),
        ("aarch64", "-fuse-ld=bfd -pie"),
        ("aarch64", "-fuse-ld=bfd -no-pie -Wl,-z,force-bti,-z,pac-plt"),
        ("aarch64", "-fuse-ld=lld -pie -Wl,-z,force-bti"),
        ("aarch64", "-fuse-ld=mold -pie"),
        ("riscv64", "-fuse-ld=lld -pie"),
    ],
)
def test_plt_stubs_of_other_cpus(tmp_path, cpu, flags):
    common = [f"--target={cpu}-linux-gnu", "-nostdlib"]
    shared = ["-shared", "-fPIC", "-fuse-ld=lld"]
    library = build_once(tmp_path / "libtally.so", "clang-22", *common, *shared, TALLY)
    assert_calls_lead_to_named_stubs(
        tmp_path, "clang-22", *common, "-Wl,-e,main", *flags.split(), library
    )


def test_stub_for_an_ifunc_is_named_by_its_symbol(tmp_path):
    source = tmp_path / "chosen.c"
    source.write_text(
        "static void plain(void) {}\n"
        "static void (*choose(void))(void) { return plain; }\n"
        'void chosen(void) __attribute__((ifunc("choose")));\n'
        "int main(void) { chosen(); }\n"
    )
    path = build(tmp_path / "app", "gcc", source)
    code = run("objdump", "--disassemble=main", path).stdout
    stub = int(re.search(r"call +(\w+) <\*ABS\*", code)[1], 16)
    assert names(our_frames(path, [stub])) == ["chosen@plt"]
