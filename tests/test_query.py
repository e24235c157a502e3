"""`clew dwarf` and the library under it, against llvm-dwarfdump, readelf and gdb."""

import json
import random
import re
import shutil
import struct

import pytest

from query_support import assert_same_dies, results
from support import CLEW, CXX_COMPILERS, SAMPLES, build, build_client, clew, run, symbols

C = ["query/records.c", "query/hidden.c"]
CXX = ["query/classes.cpp"]
BUILDS = {
    "gcc": ["gcc", "-O2", *C],
    "gcc-v2": ["gcc", "-O2", "-gdwarf-2", "-gstrict-dwarf", *C],
    "gcc-lto": ["gcc", "-O2", "-flto", *C],
    "gcc-O0": ["gcc", *C],
    "clang": ["clang-22", "-O2", *C],
    "g++": ["g++", *CXX],
    "g++-types-v4": ["g++", "-gdwarf-4", "-fdebug-types-section", *CXX],
    "clang++-types": ["clang++-22", "-fdebug-types-section", *CXX],
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("query")

    def built(name):
        if not (folder / name).exists():
            build(folder / name, BUILDS[name][0], "-g", *BUILDS[name][1:])
        return folder / name

    return built


def assert_dump_agrees(path):
    ours = clew("dwarf", "dump", "--forms", path).stdout
    theirs = run("llvm-dwarfdump-22", "--debug-info", "--debug-types", "-F", path).stdout
    assert_same_dies(ours, theirs)
    return ours, theirs


@pytest.mark.parametrize("name", BUILDS)
def test_dies_lists_and_expressions_equal_llvms(program, name):
    ours, theirs = assert_dump_agrees(program(name))
    ranges = [re.findall(r"[\[(]0x0*(\w+), 0x0*(\w+)\)", text) for text in (ours, theirs)]
    assert [r for r in ranges[0] if r[0] != r[1]] == [r for r in ranges[1] if r[0] != r[1]]
    assert re.findall(r"DW_OP_\w+", ours) == re.findall(r"DW_OP_\w+", theirs)
    assert clew("dwarf", "verify", program(name)).stdout == ""


def test_rustc_output_equals_llvms(tmp_path):
    flags = ["--crate-type=cdylib", "-Cpanic=abort", "-g"]
    assert_dump_agrees(build(tmp_path / "generics.so", "rustc", *flags, "dwarf/generics.rs"))


def test_go_output_equals_llvms(tmp_path):
    (tmp_path / "m.go").write_text("package main\nfunc main() {}\n")
    run("go", "build", "-o", "m", "m.go", cwd=tmp_path)
    assert_dump_agrees(tmp_path / "m")
    assert [m["offset"] for m in results("type", tmp_path / "m", "string")[0]["members"]] == [0, 8]


@pytest.mark.samples
@pytest.mark.parametrize(
    "name",
    [
        "dwo4/testfile-splitdwarf-4",
        "dwo4/testfile-world4.dwo",
        "dwo5/testfile-splitdwarf-5",
        "dwo5/testfile-world5.dwo",
        "dwp/testfile-dwp-5",
        "dwp/testfile-dwp-5.dwp",
        "debug-sup/testfile-dwarf5-ref-sup",
    ],
)
def test_sound_samples_in_several_files_have_no_flaws(name):
    assert clew("dwarf", "verify", SAMPLES / "elfutils" / name).stdout == ""


@pytest.mark.samples
def test_a_sibling_may_be_the_end_of_its_list():
    done = clew("dwarf", "dump", SAMPLES / "pyelftools/arm_with_form_indirect.elf")
    assert "DW_AT_sibling" in done.stdout and "unresolved" not in done.stdout + done.stderr


@pytest.mark.parametrize("name", ["gcc", "gcc-lto", "clang", "g++"])
def test_find_follows_origins_as_llvm_does(program, name):
    for wanted in ["size", "_ZNK5outer2v16Widget4sizeEv"] if "+" in name else ["scale", "value"]:
        theirs = run("llvm-dwarfdump-22", "--name", wanted, program(name)).stdout
        ours = [int(die["offset"], 16) for die in results("find", program(name), wanted)]
        assert ours == [int(o, 16) for o in re.findall(r"^(0x\w+):", theirs, re.MULTILINE)]
        assert len(ours) > 1


def test_find_by_tag_regex_and_scope(program):
    path = program("g++")
    assert len(results("find", path, "Widget", "-t", "structure_type")) == 2
    for name in ["outer::Widget", "v1::Widget", "::outer::v1::Widget"]:
        (found,) = results("find", path, name, "--parents", "--children")
        assert [p["tag"][7:] for p in found["parents"]] == ["namespace"] * 2 + ["compile_unit"]
        assert found["children"][0]["tag"] == "DW_TAG_inheritance"
    assert len(results("find", path, "^(fl|we)", "-x", "-t", "member")) == 2
    assert len(results("find", path, ".", "-x", "--limit", "3")) == 3
    for absent in [["::Widget"], ["uter::Widget"], ["(", "-x"]]:
        assert clew("dwarf", "find", path, *absent, check=False).returncode == 1


@pytest.mark.parametrize("name", ["gcc", "gcc-v2", "clang"])
def test_layout_equals_gdbs(program, name):
    theirs = run("gdb", "-nx", "-batch", "-ex", "ptype /o struct record", program(name)).stdout
    rows = re.findall(r"/\* +(\d+)(?:: *(\d+))? +\| +(\d+) \*/ +(.*);", theirs)
    members = results("type", program(name), "struct record")[0]["members"]
    assert [(int(o), int(bit or 0), int(size)) for o, bit, size, _ in rows] == [
        (m["offset"], m.get("bit_offset", 0), m["size"]) for m in members if "name" in m
    ]
    ours = clew("dwarf", "type", program(name), "record", "--json").stdout
    assert json.loads(ours)["size"] == int(re.findall(r"total size \(bytes\): +(\d+)", theirs)[-1])
    text = clew("dwarf", "type", program(name), "record").stdout
    for line in [
        "int (*compare)(const void *, const char *const *);",
        "grid[2][3];",
        "char (*row)[4];",
        "/* hole of 7 bytes */",
        "/* hole of 6 bytes and 6 bits */",
        "/* padding of 7 bytes */",
    ]:
        assert line in text
    enumeration = clew("dwarf", "type", program(name), "sign").stdout
    assert "NEGATIVE = -1,\n    POSITIVE = 200," in enumeration


BASES = ["Empty", "Left", "Right"]
CLASSES = "Bases ReusesPadding OnlyEmptyBase Up Diamond Bits Packed Pointers Overlaps".split()
TEMPLATES = ["Array<double, 3>", "All<Left, Right>"]


def gdb_layout(text):
    """Of the outermost type: each member's offset, bit and size, and the bits of each gap."""
    members, gaps, depth = [], [0], 0
    for line in text.splitlines()[1:]:
        member = re.match(r"/\* +(\d+)(?:: *(\d+))? +\| +(\d+) \*/", line)
        gap = re.match(r"/\* XXX +(\d+)-(bit|byte)", line)
        if member and depth == 0:
            # gdb gives nullptr_t no size, and so takes its room for a hole.
            missed = 8 * ("nullptr" in line)
            members.append((int(member[1]), int(member[2] or 0), int(member[3]) + missed))
            gaps.append(-8 * missed)
        elif gap and depth == 0:
            gaps[-1] += int(gap[1]) * (8 if gap[2] == "byte" else 1)
        depth += line.count("{") - line.count("}")
    return members, gaps[1:], int(re.findall(r"total size \(bytes\): +(\d+)", text)[-1])


def our_layout(text):
    """The same. gdb has no line for a base or for a vtable's pointer."""
    members, gaps = [], [0]
    for line in re.findall(r"^    (\S.*)", text, re.MULTILINE):
        member = re.search(r"offset (\d+)(?::(\d+))?, size (\d+)", line)
        if member and "base */" not in line and "_vptr" not in line:
            members.append(tuple(int(number or 0) for number in member.groups()))
            gaps.append(0)
        for count, unit in re.findall(r"(\d+) (bit|byte)", line):
            gaps[-1] += int(count) * (8 if unit == "byte" else 1)
    return members, gaps[1:], int(re.search(r"^}; /\* size (\d+)", text, re.MULTILINE)[1])


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
@pytest.mark.parametrize("version", [3, 5])
def test_class_layouts_equal_gdbs(tmp_path, compiler, version):
    path = build(tmp_path / "p", compiler, f"-gdwarf-{version}", "query/layouts.cpp")
    names = CLASSES + TEMPLATES
    commands = [f"-ex=ptype /o {name}" for name in names]
    commands += [f"-ex=print (char *)({base} *)&bases - (char *)&bases" for base in BASES]
    theirs = run("gdb", "-nx", "-batch", *commands, path).stdout
    ours = {name: clew("dwarf", "type", path, name).stdout for name in names}
    for name, layout in zip(names, theirs.split("/* offset  ")[1:], strict=True):
        assert our_layout(ours[name]) == gdb_layout(layout), name
    offsets = dict(re.findall(r"base \*/ (\w+); +/\* offset (\d+)", ours["Bases"]))
    assert [offsets[base] for base in BASES] == re.findall(r"\$\d = (\d+)", theirs)
    assert re.search(r"virtual base \*/ Left; +/\* offset \?, size 8", ours["Up"])
    # A base that was moved to the front leaves no hole, and one's padding is no member's room.
    assert "hole" not in ours["All<Left, Right>"]
    assert "hole of 5 bytes" in ours["ReusesPadding"]


def test_near_matches_for_a_misspelled_type(program):
    done = clew("dwarf", "type", program("gcc"), "Recrd", check=False)
    assert done.returncode == 1 and "struct record" in done.stderr


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("packed", [False, True])
def test_type_units_in_split_files(tmp_path, version, packed):
    flags = [f"-gdwarf-{version}", "-gsplit-dwarf", "-fdebug-types-section"]
    path = build(tmp_path / "p", "clang++-22", *flags, *CXX)
    if packed:
        run("llvm-dwp-22", "-e", path, "-o", f"{path}.dwp", cwd=tmp_path)
        for dwo in tmp_path.glob("*.dwo"):
            dwo.unlink()
    (widget,) = results("type", path, "outer::Widget")
    assert [(m["offset"], m["size"]) for m in widget["members"]] == [(0, 4), (4, 1), (8, 8)]
    assert clew("dwarf", "verify", path).stdout == ""
    for split in tmp_path.glob("*.dw[op]"):
        assert results("type", split, "outer::Widget")[0]["size"] == 16
        split.unlink()
    assert "not found" in clew("dwarf", "verify", path, check=False).stdout


def test_types_that_dwz_moved_to_a_shared_file(program, tmp_path):
    for copy in "ab":
        shutil.copy(program("gcc"), tmp_path / copy)
    run("dwz", "-m", "common", "a", "b", cwd=tmp_path)
    assert (
        clew("dwarf", "type", tmp_path / "a", "record").stdout
        == clew("dwarf", "type", program("gcc"), "record").stdout
    )
    assert len(results("find", tmp_path / "a", "scale")) == 3


@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_line_rows_equal_llvms(program, name):
    theirs = run("llvm-dwarfdump-22", "--debug-line", program(name)).stdout
    rows = re.findall(r"^0x(\w{16}) +(\d+) +(\d+)(?: +\d+){4} *(.*)", theirs, re.MULTILINE)
    assert rows
    assert [(int(a, 16), int(line), int(col), set(f.split())) for a, line, col, f in rows] == [
        (int(r["address"], 16), r["line"], r["column"], {k for k in r if r[k] is True})
        for r in results("lines", program(name))
    ]


def test_cfi_rows_equal_readelfs():
    libc = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    ours = {int(row["start"], 16): row for row in results("cfi", libc)}
    theirs = run("readelf", "-wNF", libc).stdout
    compared = 0
    for entry in (entry for entry in theirs.split("\n\n") if " FDE " in entry):
        rows = [re.sub(r" \(\w+\)", "", line).split() for line in entry.strip().splitlines()[1:]]
        end = int(re.search(r"\.\.(\w+)", entry)[1], 16)
        for address, (cfa, *rules) in {int(r[0], 16): r[1:] for r in rows[1:]}.items():
            if address < end:
                mine = ours[address]
                assert ("exp" if "(" in mine["cfa"] else mine["cfa"]) == cfa.removesuffix("+0")
                saved = [r["rule"][4:-1] or "+0" for r in mine["rules"] if r["rule"][:4] == "[cfa"]
                assert saved == [rule[1:] for rule in rules if rule[0] == "c"]
                compared += 1
    assert compared > 10000
    assert results("cfi", libc, "-a", mine["start"]) == [mine]


def test_archives_with_long_names_and_bare_members(tmp_path):
    members = [
        build(tmp_path / "a_member_with_a_long_name.o", "gcc", "-g", "-c", C[0]),
        build(tmp_path / "bare.o", "gcc", "-c", C[1]),
        build(tmp_path / "another_with_a_long_name.o", "gcc", "-g", "-c", C[1]),
    ]
    run("ar", "rcs", tmp_path / "lib.a", *members)
    found = results("find", tmp_path / "lib.a", "hidden", "-t", "structure_type")
    assert [d["member"] for d in found] == [f"{tmp_path}/lib.a({m.name})" for m in members[::2]]


@pytest.mark.parametrize("archiver", ["ar", "llvm-ar-22"])
def test_thin_archive_with_folders_a_nested_archive_and_a_lost_member(tmp_path, archiver):
    (tmp_path / "sub").mkdir()
    for name in ["sub/first.o", "packed.o", "lost.o", "last.o"]:
        build(tmp_path / name, "gcc", "-g", "-c", C[1])
    run("ar", "rc", "inner.a", "packed.o", cwd=tmp_path)
    nested = ["inner.a"] if archiver == "ar" else ["packed.o"]
    run(archiver, "rcsT", "thin.a", "sub/first.o", *nested, "lost.o", "last.o", cwd=tmp_path)
    (tmp_path / "lost.o").unlink()
    arguments = ["find", tmp_path / "thin.a", "hidden", "-t", "structure_type"]
    found = [die["member"] for die in results(*arguments, check=False)]
    assert found == [f"{tmp_path}/thin.a({name})" for name in ["sub/first.o", *nested, "last.o"]]
    done = clew("dwarf", *arguments, check=False)
    assert done.returncode == 1 and re.search(r"member at 0x\w+: cannot open", done.stderr)


def test_dump_without_offsets_is_the_same_at_another_address(program):
    moved = build(program("gcc").parent / "moved", "gcc", "-g", "-O2", *C, "-Wl,-Ttext=0x80000")
    for form in [[], ["--json"]]:
        dumps = [clew("dwarf", "dump", "-n", *form, p).stdout for p in (program("gcc"), moved)]
        assert dumps[0] == dumps[1] and "DW_OP_addr" in dumps[0]


def test_a_closed_pipe_is_no_error_to_report():
    assert run("sh", "-c", f"{CLEW} dwarf cfi {CLEW} | head -1").stderr == ""


def section_place(path, name):
    row = re.search(rf" {name} +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", path).stdout)
    return int(row[1], 16), int(row[2], 16)


def test_verify_lists_each_flaw(program, tmp_path):
    path = program("gcc")
    data = bytearray(path.read_bytes())
    start, _ = section_place(path, ".debug_info")
    dump = run("readelf", "-wi", path).stdout
    for attribute, value in [("DW_AT_type", 0xFFFFFF), ("DW_AT_producer", 0xFFFFFF)]:
        at = start + int(re.search(rf"<(\w+)> +{attribute}", dump)[1], 16)
        struct.pack_into("<I", data, at, value)
    data[start + int(re.search(r"<(\w+)> +DW_AT_sibling", dump)[1], 16)] += 1
    (tmp_path / "bad").write_bytes(data)
    assert clew("dwarf", "verify", tmp_path / "bad", check=False).returncode == 1
    kinds = " ".join(flaw["kind"] for flaw in results("verify", tmp_path / "bad", check=False))
    assert "no DIE starts" in kinds and "a string runs" in kinds and "DW_AT_sibling" in kinds


def test_damage_never_crashes(program, tmp_path):
    chance = random.Random(1)
    for name in ["gcc", "g++-types-v4", "clang"]:
        names = [".debug_info", ".debug_info", ".debug_abbrev", ".debug_line", ".eh_frame"]
        places = [section_place(program(name), section) for section in names]
        for _ in range(12):
            data = bytearray(program(name).read_bytes())
            for start, size in chance.choices(places, k=6):
                data[start + chance.randrange(size)] = chance.randrange(256)
            (tmp_path / "bad").write_bytes(data)
            for action, *rest in [["dump"], ["verify"], ["type", "record"], ["find", "Widget::id"]]:
                done = clew("dwarf", action, tmp_path / "bad", *rest, check=False, timeout=20)
                assert done.returncode in (0, 1), done.stderr
                assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr


def test_library_addresses_scopes_definitions_and_index(program, tmp_path):
    client = build_client(tmp_path / "client", "gcc", "query/client.c")
    table = symbols(program("gcc-O0"))
    answers = f"{table['main'][0]} {table['record'][0]} 16 3"
    scope = "scale in main: factor value product"
    lines = run(client, program("gcc-O0")).stdout.splitlines()
    assert lines[:2] == [answers] * 2
    assert [sorted(line.split()) for line in lines[2:]] == [sorted(scope.split())] * 2
