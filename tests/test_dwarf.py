"""The DWARF reader and the symbol look-up, on what real compilers and linkers make."""

import random
import re
import shutil
from pathlib import Path

import pytest
from support import (
    C_COMPILERS,
    CXX_COMPILERS,
    PROGRAMS,
    addr2line,
    assert_agrees_with_llvm,
    build,
    clew,
    code_addresses,
    llvm_frames,
    our_frames,
    parse_addr2line,
    run,
    symbols,
)
from tool_support import (
    CALLS,
    SHAPES,
    build_folded,
    function_addresses,
    linker_options,
    source_line,
)

SOURCES = PROGRAMS / "dwarf"
LINKERS = ["bfd", "gold", "lld-22"]


def link_calls(folder, first, second):
    """Links the two units, each compiled by its own command."""
    objects = [
        build(folder / f"{index}.o", *command, "-O2", "-c", source)
        for index, (command, source) in enumerate(zip([first, second], CALLS))
    ]
    return build(folder / "calls", "gcc", *objects)


def call_chains(answers):
    return {tuple(name for name, _ in frames) for frames in answers}


def names_in(answers):
    return {name for frames in answers for name, _ in frames}


def dump(path, *options):
    return run("llvm-dwarfdump-22", *options, path).stdout


def section_offset(path, name):
    pattern = re.escape(name) + r" +PROGBITS +\w+ (\w+) (\w+)"
    return [int(n, 16) for n in re.search(pattern, run("readelf", "-SW", path).stdout).groups()]


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build(tmp_path_factory.mktemp("calls") / "calls", "gcc", "-O2", "-g", *CALLS)


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("version", ["2", "3", "4", "5", "3 -gdwarf64", "5 -gdwarf64"])
def test_every_version_and_format(tmp_path, compiler, version):
    program = build(tmp_path / "calls", compiler, "-O2", *f"-gdwarf-{version}".split(), *CALLS)
    answers = assert_agrees_with_llvm(program)
    assert ("from_header", "from_main_file", "in_blocks") in call_chains(answers)


@pytest.mark.parametrize("version", [2, 4, 5])
def test_agrees_with_gnu_addr2line(tmp_path, version):
    program = build(tmp_path / "calls", "gcc", "-O2", f"-gdwarf-{version}", *CALLS)
    addresses = code_addresses(program)
    assert our_frames(program, addresses) == addr2line(["addr2line"], program, addresses)


@pytest.mark.parametrize(
    "first, second",
    [
        pytest.param("gcc -g", "clang-22 -g", id="aranges list only the first unit"),
        pytest.param("clang-22 -g", "gcc -g", id="aranges list only the second unit"),
        pytest.param("clang-22 -gdwarf-5", "clang-22 -gdwarf-4", id="files count from 0 and 1"),
        pytest.param("gcc -g -gdwarf64", "gcc -gdwarf-2", id="64-bit unit before 32-bit"),
        pytest.param("gcc -gdwarf-4", "clang-22 -g -gdwarf64", id="32-bit unit before 64-bit"),
        pytest.param("gcc -gdwarf-4 -Wa,--gdwarf-5", "gcc -g", id="lines newer than their unit"),
    ],
)
def test_mixed_link(tmp_path, first, second):
    answers = assert_agrees_with_llvm(link_calls(tmp_path, first.split(), second.split()))
    assert {("from_header", "helper"), ("from_main_file", "in_blocks")} <= call_chains(answers)
    callers = {Path(frames[-1][1]).name.split(":")[0] for frames in answers if len(frames) > 1}
    assert callers == {"calls.c", "helper.c"}


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cxx_functions_in_classes_and_in_two_units(tmp_path, compiler, level):
    program = build(tmp_path / "shapes", compiler, level, "-g", *SHAPES)
    addresses = code_addresses(program)
    mangled = assert_agrees_with_llvm(program, addresses=addresses)
    readable = our_frames(program, addresses, "-C")
    names = [[name for frames in answers for name, _ in frames] for answers in (mangled, readable)]
    assert run("c++filt", input="\n".join(names[0])).stdout.splitlines() == names[1]
    assert {
        "geometry::Box::area() const",
        "long geometry::scale<long>(geometry::Box const&, long)",
        "main::Local::member(int)",
        "in_both_units(int)",
    } <= {name.split(" [clone")[0] for name in names[1]}


@pytest.mark.parametrize("options", ["", "-Csymbol-mangling-version=v0", "-Clto=thin"])
def test_rust(tmp_path, options):
    flags = ["--crate-type=cdylib", "-Cpanic=abort", "-g", "-O", *options.split()]
    library = build(tmp_path / "generics.so", "rustc", *flags, "dwarf/generics.rs")
    assert max(map(len, assert_agrees_with_llvm(library))) >= 3
    names = names_in(our_frames(library, code_addresses(library), "-C"))
    assert any(re.fullmatch(r"<?generics::tally::Counter<\w+>>?::total", name) for name in names)
    assert not any(name.startswith(("_Z", "_R")) for name in names)
    assert "v0" not in options or "generics::tally::größe" in names


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_minimal_debug_info_takes_the_scope_from_the_symbol(tmp_path, compiler):
    program = build(tmp_path / "shapes", compiler, "-O2", "-g1", *SHAPES)
    answers = our_frames(program, function_addresses(program, "_ZN8geometry3BoxC2Ev"), "-C")
    assert call_chains(answers) == {("geometry::Box::Box()",)}
    assert all(re.search(r"shapes.cpp:[1-9]", frames[0][1]) for frames in answers)


@pytest.mark.parametrize("command", ["gcc -flto", "clang-22 -flto -fuse-ld=lld"])
def test_lto_refers_across_units(tmp_path, command):
    program = build(tmp_path / "calls", *command.split(), "-O2", "-g", *CALLS)
    assert "DW_FORM_ref_addr" in dump(program, "--debug-abbrev")
    assert ("from_header", "helper", "main") in call_chains(assert_agrees_with_llvm(program))


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("command", ["gcc -gdwarf-4", "gcc -gdwarf-5", "clang-22 -gdwarf-5"])
def test_dropped_code_does_not_cover_live_code(tmp_path, command, linker):
    flags = ["-O1", "-fPIE", "-pie", "-ffunction-sections", *linker_options(linker, tmp_path)]
    unit = build(tmp_path / "dropped.o", *command.split(), *flags, "-c", "dwarf/dropped.c")
    whole = build(tmp_path / "whole", "gcc", *flags, unit)
    pruned = build(tmp_path / "pruned", "gcc", *flags, "-Wl,--gc-sections", unit)
    assert "unused" not in symbols(pruned)
    # Other tools are misled by the pruned program, so the oracle reads the whole one.
    for name in ["used", "main", "_start"]:
        expected = llvm_frames(whole, function_addresses(whole, name))
        assert our_frames(pruned, function_addresses(pruned, name)) == expected
    assert our_frames(pruned, [0, 1, 8]) == [[("??", "??:0")]] * 3


@pytest.mark.parametrize("first", [".vectors", ".text.used"])
@pytest.mark.parametrize("linker", ["bfd", "lld-22"])
@pytest.mark.parametrize("command", ["gcc -gdwarf-4", "clang-22 -gdwarf-5"])
def test_dropped_code_does_not_cover_firmware_at_address_0(tmp_path, command, linker, first):
    (tmp_path / "start.c").write_text(
        "int main(void);\nvoid _start(void) { main(); }\n"
        '__attribute__((section(".vectors"))) void (*const vectors[16])(void) = {_start};\n'
    )
    flags = ["-O1", "-fno-pie", "-ffunction-sections", "-fno-asynchronous-unwind-tables", "-c"]
    units = [
        build(tmp_path / "start.o", "gcc", *flags, tmp_path / "start.c"),
        build(tmp_path / "dropped.o", *command.split(), *flags, "dwarf/dropped.c"),
    ]
    bare = [*linker_options(linker, tmp_path), "-static", "-nostdlib", "-Wl,--build-id=none"]
    layout = f"{{ KEEP(*({first})) KEEP(*(.vectors)) *(.text*) }}"

    def link(name, address, *options):
        script = tmp_path / f"{name}.ld"
        script.write_text(f"SECTIONS {{ .text {address} : {layout} }}")
        return build(tmp_path / name, "gcc", *bare, "-T", script, *options, *units)

    whole, pruned = link("whole", "0x100000"), link("pruned", "0", "-Wl,--gc-sections")
    assert "unused" not in symbols(pruned)
    clew("index", pruned, "-o", tmp_path / "index")
    for name in ["used", "main", "_start"]:
        expected = our_frames(whole, function_addresses(whole, name))
        assert {frames[-1][0] for frames in expected} == {name}
        assert expected == llvm_frames(whole, function_addresses(whole, name))
        for file in [pruned, tmp_path / "index"]:
            assert our_frames(file, function_addresses(pruned, name)) == expected


@pytest.mark.parametrize("linker", ["gold", "lld-22"])
@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_folded_functions_keep_name_and_line_together(tmp_path, compiler, linker):
    program = build_folded(tmp_path, compiler, linker)
    answers = our_frames(program, function_addresses(program, "first_twin"))
    [(name, place)] = {frame for frames in answers for frame in frames}
    assert f"int {name}(int value) {{" in source_line(place)
    address = function_addresses(program, "first_twin")[0]
    assert clew("symbolizer", "-e", program, address).stdout.startswith(f"{name}\n{place}:")


def edit_assembly(folder, edit):
    """Links the two units after `edit` has changed the first one's annotated assembly."""
    text = build(folder / "calls.s", "clang-22", "-O2", "-gdwarf-4", "-S", CALLS[0]).read_text()
    (folder / "edited.s").write_text(edit(text))
    return [
        build(folder / name, "clang-22", "-O2", "-gdwarf-4", folder / f"{name}.s", CALLS[1])
        for name in ["calls", "edited"]
    ]


def hide_attribute(text, tag, attribute):
    """Gives the attribute a vendor's number in the abbreviations of that tag."""
    pattern = rf"(# {tag}\n(?:(?!.*EOM).*\n)*?)\t.byte\t\d+ +# {attribute}\n"
    text, count = re.subn(pattern, r"\1\t.uleb128 0x3ffe\n", text)
    assert count, f"no {tag} has {attribute}"
    return text


def test_unit_that_states_no_ranges(tmp_path):
    original, edited = edit_assembly(
        tmp_path, lambda text: hide_attribute(text, "DW_TAG_compile_unit", "DW_AT_ranges")
    )
    assert_agrees_with_llvm(edited, original)


def test_version_4_ranges_of_a_unit_without_low_pc(tmp_path):
    original, edited = edit_assembly(
        tmp_path, lambda text: hide_attribute(text, "DW_TAG_compile_unit", "DW_AT_low_pc")
    )
    assert_agrees_with_llvm(edited, original)


def test_inlined_call_without_an_origin_keeps_its_place(tmp_path):
    tag = "DW_TAG_inlined_subroutine"
    original, edited = edit_assembly(
        tmp_path, lambda text: hide_attribute(text, tag, "DW_AT_abstract_origin")
    )
    addresses = function_addresses(original, "in_blocks")
    expected = [
        [("??", place) for _, place in frames[:-1]] + frames[-1:]
        for frames in llvm_frames(original, addresses)
    ]
    assert our_frames(edited, addresses) == expected


def test_origin_that_is_its_own_origin(tmp_path):
    def make_cycles(text):
        pattern = r"(0x(\w+):\w+ DW_TAG_inlined_subroutine\n\t.long\t)\d+"
        return re.sub(pattern, r"\g<1>0x\2", text)

    _, edited = edit_assembly(tmp_path, make_cycles)
    answers = our_frames(edited, function_addresses(edited, "in_blocks"))
    assert ("??", "??", "in_blocks") in call_chains(answers)


@pytest.mark.parametrize(
    "command", ["gcc -gdwarf-4", "gcc -gdwarf-5", "clang-22 -gdwarf-4 -fdebug-ranges-base-address"]
)
def test_both_ends_of_every_range(tmp_path, command):
    program = build(tmp_path / "calls", *command.split(), "-O2", *CALLS)
    ends = {int(n, 16) for pair in re.findall(r"\[(0x\w+), (0x\w+)\)", dump(program)) for n in pair}
    addresses = [a for a in code_addresses(program) if a in ends or a + 1 in ends]
    assert len(addresses) > 20
    assert_agrees_with_llvm(program, addresses=addresses)


@pytest.mark.parametrize("command", ["gcc -gdwarf-4", "gcc -gdwarf-5", "clang-22 -gdwarf-5"])
def test_relative_compilation_directory_is_not_doubled(tmp_path, command):
    flags = ["-O2", f"-fdebug-prefix-map={SOURCES}=./sub", "-o", tmp_path / "calls"]
    run(*command.split(), *flags, "calls.c", "helper.c", cwd=SOURCES)
    answers = our_frames(tmp_path / "calls", function_addresses(tmp_path / "calls", "in_blocks"))
    files = {place.split(":")[0] for frames in answers for _, place in frames}
    assert {file.replace("/./", "/") for file in files} == {"./sub/calls.c", "./sub/calls.h"}


def test_offsets_past_4_gb(tmp_path):
    """The strings move to the end of a sparse section, and 64-bit offsets follow them."""
    gap = 1 << 32
    flags = ["-O2", "-fPIC", "-gdwarf-4", "-gdwarf64"]
    text = build(tmp_path / "calls.s", "clang-22", *flags, "-S", CALLS[0]).read_text()
    (tmp_path / "far.s").write_text(re.sub(r"(\.quad\t\.Linfo_string\d+)", rf"\1+{gap}", text))
    near, far = [
        build(tmp_path / name, "clang-22", "-shared", "-nostdlib", "-fuse-ld=lld", source)
        for name, source in [("near", tmp_path / "calls.s"), ("far", tmp_path / "far.s")]
    ]
    image = far.read_bytes()
    offset, size = section_offset(far, ".debug_str")
    extent = [number.to_bytes(8, "little") for number in (offset, size, gap + size)]
    assert image.count(extent[0] + extent[1]) == 1
    with far.open("wb") as file:
        file.write(image.replace(extent[0] + extent[1], extent[0] + extent[2]))
        file.seek(offset + gap)
        file.write(image[offset:][:size])
    assert "from_header" in names_in(assert_agrees_with_llvm(far, near))
    far.unlink()


def test_units_that_share_one_abbreviation_table(tmp_path):
    twin = build(tmp_path / "twin.o", "gcc", "-O2", "-g", "-Dhelper=twin", "-c", CALLS[1])
    original = build(tmp_path / "original", "gcc", "-O2", "-g", *CALLS, twin)
    run("dwz", "-o", tmp_path / "shared", original)
    tables = re.findall(r"abbr_offset = (\w+)", dump(tmp_path / "shared"))
    assert len(set(tables)) < len(tables)
    assert_agrees_with_llvm(tmp_path / "shared", original)


@pytest.fixture(scope="module")
def odd_symbols(tmp_path_factory):
    """The library, and for each 16 bytes of its code the address and the name that is due."""
    path = tmp_path_factory.mktemp("symbols") / "odd.so"
    build(path, "gcc", "-shared", "-nostdlib", "dwarf/odd_symbols.s")
    names = "public_alias sized sized outer inner outer ?? resolved sizeless last_label ??".split()
    return path, {symbols(path)["public_alias"][0] + 16 * i: name for i, name in enumerate(names)}


def test_symbols_that_alias_nest_or_have_no_size(odd_symbols):
    path, pieces = odd_symbols
    expected = {start + i: name for start, name in pieces.items() for i in (0, 1, 15)}
    # One address is answered by a scan of the table, and many by an index.
    assert {a: our_frames(path, [a])[0][0][0] for a in expected} == expected
    answers = our_frames(path, [0, 1, 2, 3, 4, 5, *expected])[6:]
    assert [frames[0][0] for frames in answers] == list(expected.values())


def test_scan_and_index_agree_on_random_symbols(tmp_path):
    chance = random.Random(2)
    lines = ["base: .fill 160, 1, 0x90"]
    for i in range(60):
        lines.append(f".set s{i}, base + {chance.randrange(0, 128, 4)}; .type s{i}, @function")
        lines.append(f".size s{i}, {chance.choice([0, 0, 1, 2, 2, 6, 20])}")
    (tmp_path / "random.s").write_text("\n".join(lines) + "\n")
    path = build(tmp_path / "random.so", "gcc", "-shared", "-nostdlib", tmp_path / "random.s")
    base = symbols(path)["base"][0]
    addresses = [base + i for i in range(-6, 138)]
    scanned = [a for i in range(0, 144, 3) for a in our_frames(path, addresses[i:][:3])]
    assert scanned == our_frames(path, addresses)


DAMAGE = {
    "version": (".debug_info", 4, b"\x63"),
    "address size": (".debug_info", 7, b"\x00"),
    "abbreviation offset": (".debug_info", 8, b"\xff\xff\xff\x7f"),
    "first DIE": (".debug_info", 12, b"\x7f"),
    "later DIEs": (".debug_info", 60, b"\x7f" * 200),
    "unit length": (".debug_info", 0, b"\xf0\xff\xff\x7f"),
    "line version": (".debug_line", 4, b"\x63"),
    "line header length": (".debug_line", 8, b"\xff\xff\xff\x7f"),
    "range lists": (".debug_rnglists", 12, b"\x7f" * 120),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damaged_unit_spoils_only_itself(tmp_path, calls, kind):
    section, offset, garbage = DAMAGE[kind]
    shutil.copy(calls, tmp_path / "calls")
    with (tmp_path / "calls").open("r+b") as file:
        file.seek(section_offset(calls, section)[0] + offset)
        file.write(garbage)
    spoilt, whole = function_addresses(calls, "in_blocks"), function_addresses(calls, "helper")
    done = clew("addr2line", "-afie", tmp_path / "calls", *map(hex, whole + spoilt))
    answers = parse_addr2line(done.stdout)
    assert answers[: len(whole)] == llvm_frames(calls, whole)
    assert {frames[-1][0] for frames in answers} == {"helper", "in_blocks"}
    assert ".debug_" in done.stderr
