"""Arguments and locals in reports, against gdb and against what the programs are known to hold."""

import re

import pytest
from core_files import allow_cores
from support import C_COMPILERS, CXX_COMPILERS, build, clew, run
from value_support import (
    LIBSTDCXX_PRINTERS,
    SOURCES,
    built,
    core_frames,
    crash_frames,
    die_under_gdb,
    differences,
    variables,
)

GONE = "<optimized out>"
LEVELS = ["-O0", "-O2"]


def as_one_if_gone(text):
    """gdb spells out each member of a struct that has none left."""
    rest = re.sub(r"<optimized out>|<synthetic pointer>|\w+ = |[{}, ]", "", text)
    return GONE if GONE in text and not rest else text


def differing_names(ours, theirs, normalize=as_one_if_gone):
    """gdb also lists lost variables twice, and those of blocks that the pc is not in."""
    found = differences(ours, theirs, normalize)
    return {name for _, name, mine, other in found if mine or other != GONE}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_c_values_equal_gdbs(tmp_path_factory, compiler, level):
    program = built(tmp_path_factory, "plain.c", compiler, level)
    theirs, core = die_under_gdb(program)
    ours = core_frames(core)
    assert len(variables(ours, "scalars")) >= 16
    # gdb 13 misreads a variable-length array outside the innermost frame.
    grid = variables(ours, "variable_length")["grid"]
    if (compiler, level) == ("clang-22", "-O2"):
        # Its locations name scratch registers during calls, and gdb shows whatever is in them.
        for _, _, mine, _ in differences(ours, theirs, as_one_if_gone):
            assert GONE in mine
        assert variables(ours, "aggregates") == variables(theirs, "aggregates")
    else:
        assert differing_names(ours, theirs) <= {"grid"}
        assert grid == "{{0, 1, 2}, {3, 4, 5}}"


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_a_dead_argument_is_what_was_passed_or_optimized_out(tmp_path_factory, compiler):
    frames = crash_frames(built(tmp_path_factory, "plain.c", compiler, "-O2"))
    passed = {"count": "17", "total": "-5000000000", "ratio": "2.25"}
    found = {name: variables(frames, "forgets")[name] for name in passed}
    assert all(found[name] in (passed[name], GONE) for name in passed)
    assert found == passed or compiler != "gcc"
    pieces = variables(frames, "in_pieces")
    assert re.fullmatch(r"\{x = (18|<optimized out>), y = 9\}", pieces["moved"])
    assert pieces["doubled"] in ("4.5", GONE)
    assert (pieces["constant"], pieces["half"]) == ("42", "0.5")
    inlined = next(frame for frame in frames if frame["function"] == "through")
    assert [name for name, _ in inlined["args"]] == ["at", "scale", "unused"]


def test_entry_values_pass_through_tail_calls_that_leave_no_doubt(tmp_path):
    frames = crash_frames(build(tmp_path / "tail", "gcc", "-g", "-O2", SOURCES / "tail_calls.c"))
    assert variables(frames, "called")["number"] == "30"
    assert variables(frames, "jumped_to")["number"] == str((20 + 1) * 2)
    assert variables(frames, "either_way")["number"] == GONE
    assert variables(frames, "reentered")["number"] == GONE


@pytest.mark.parametrize("tracking", ["-fvar-tracking", "-fno-var-tracking"])
def test_a_callers_scratch_register_is_not_the_callees(tmp_path, tracking):
    program = build(tmp_path / "clobbered", "gcc", "-g", "-O2", tracking, SOURCES / "clobbered.c")
    passed = ["1", "2", "3"] if tracking == "-fvar-tracking" else 3 * [GONE]
    found = variables(crash_frames(program), "check")
    assert [found[name] for name in ("first", "second", "third")] == passed


def test_a_stack_that_overflowed_has_values_at_its_ends(tmp_path):
    program = build(tmp_path / "endless", "gcc", "-g", "-w", SOURCES / "endless.c")
    text = clew("run", "--args", "--locals", "--", program, check=False).stderr
    depths = [int(depth) for depth in re.findall(r"depth = (\d+)", text)]
    assert 1000 < len(depths) < 1100 and depths[1] > 100_000 and depths[-1] == 7
    assert "start = 7" in text and "more times" in text and "values are left out" in text


def without_addresses(frames, functions):
    text = str([variables(frames, function) for function in functions])
    return re.sub(r"0x[0-9a-f]{6,}( \"[^}]*)?|'result': '-?\d+'", "", text)


FORMS = {
    "dwarf-2": ["-gdwarf-2"],
    "dwarf-4": ["-gdwarf-4"],
    "split-4": ["-gdwarf-4", "-gsplit-dwarf"],
    "split-5": ["-gsplit-dwarf"],
    "64-bit-no-pie": ["-gdwarf64", "-no-pie", "-fno-pie"],
}


@pytest.fixture(scope="module")
def usual_frames(tmp_path_factory):
    return crash_frames(built(tmp_path_factory, "plain.c", "gcc", "-O2"))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_dwarf_gives_the_same_values(tmp_path, usual_frames, form):
    program = build(tmp_path / "plain", "gcc", "-g", "-O2", *FORMS[form], SOURCES / "plain.c")
    functions = ["through", "in_pieces", "forgets", "variable_length", "scalars"]
    frames = crash_frames(program)
    assert without_addresses(frames, functions) == without_addresses(usual_frames, functions)
    assert variables(frames, "aggregates")["bits"] == variables(usual_frames, "aggregates")["bits"]


WITH_STRINGS = {"name", "brief", "lengthy", "with_nul", "names", "nested", "hashed", "either"}


def as_gdb_would(text):
    """Without what clew adds on purpose, and where libstdc++'s printers differ between releases."""
    text = re.sub(r" -> \d+| \(zoo::Otter\)$|^@0x\w+: (?=\")|<int, std::string>", "", text)
    return re.sub(r"\[\d\] = ", "", text) if "tuple" in text else text


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_cxx_values_equal_gdbs(tmp_path_factory, compiler, level):
    program = built(tmp_path_factory, "objects.cc", compiler, level)
    theirs, core = die_under_gdb(program, first=[LIBSTDCXX_PRINTERS])
    ours = core_frames(core)
    # Of a class with only static members gdb shows `{}`, and clang leaves `this` in rdi.
    allowed = {"swimmer", "census", "this"}
    # gdb cannot read a std::string that clang has left to the library's debug info.
    unread = set() if variables(theirs, "containers")["brief"] else WITH_STRINGS
    assert differing_names(ours, theirs, as_gdb_would) - unread <= allowed
    assert variables(ours, "containers")["names"].endswith('{"x", "y"}')
    assert len(variables(ours, "containers")) == 27
    otter = variables(theirs, "objects")["otter"]
    assert variables(ours, "polymorphic")["swimmer"].endswith(f": (zoo::Otter) {otter}")
    assert variables(ours, "containers")["unique"].endswith(" -> 10}")


@pytest.mark.parametrize("options", [["g++"], ["clang++-22"], ["g++", "-D_GLIBCXX_DEBUG"]])
def test_libstdcxxs_smaller_classes_equal_gdbs(tmp_path_factory, options):
    program = built(tmp_path_factory, "wrappers.cc", *options, "-std=c++20")
    theirs, core = die_under_gdb(program, first=[LIBSTDCXX_PRINTERS])
    ours = core_frames(core)

    def plainly(text):
        return re.sub(r"__debug::|<int, Unmakeable>| -> .*(?=}$)| (?=\*>)", "", text)

    # gdb cannot read a path whose parts clang has left to the library's debug info.
    assert differing_names(ours, theirs, plainly) <= ({"path"} if "clang" in options[0] else set())
    assert variables(ours, "main")["brief"] == '"short"'


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_namesake_classes_packs_and_pointers_to_members(tmp_path, compiler):
    source = SOURCES / "namesakes.cc"
    other = build(tmp_path / "other.o", compiler, "-g", "-c", "-DOTHER", source)
    frames = crash_frames(build(tmp_path / "namesakes", compiler, "-g", source, other))
    assert [value for _, value in frames[0]["args"]] == ["4", "2.5"]
    found = variables(frames, "look")
    assert found["own"].endswith("own = 1}") and found["other"].endswith("other = 2.5}")
    assert found["spelled"].endswith("items = {0, 0}}")
    assert (found["field"], found["method"]) == ("&Record::second", "&virtual table offset 1")
    assert found["no_field"] == found["no_method"] == "NULL"
    assert found["paired"] == 'u"\U0001F600"' and "->" not in found["several"]


def test_types_in_type_units_and_in_a_dwz_file(tmp_path_factory, tmp_path):
    typed = built(tmp_path_factory, "objects.cc", "g++", "-fdebug-types-section")
    shared, twin = tmp_path / "shared", tmp_path / "twin"
    for copy in shared, twin:
        run("cp", built(tmp_path_factory, "objects.cc", "g++", "-O0"), copy)
    run("dwz", "-m", tmp_path / "common", shared, twin)
    for program in typed, shared:
        frames = crash_frames(program)
        assert variables(frames, "containers")["nested"] == (
            'std::map with 2 elements = {["a"] = std::vector of length 0, capacity 0, '
            '["b"] = std::vector of length 1, capacity 1 = {2}}'
        )
        assert variables(frames, "objects")["size"] == "zoo::large"
        assert variables(frames, "polymorphic")["animal"].endswith(" (zoo::Otter)")


RUST_LIBRARY = {
    "string": '"héllo"',
    "numbers": "Vec(size=3) = {10, 20, 30}",
    "empty": "Vec(size=0)",
    "strings": 'Vec(size=2) = {"a", "b"}',
    "slice": "&[u32](size=2) = {20, 30}",
    "counted": "Rc(strong=1, weak=0) = {value = 4}",
    "shared": 'Arc(strong=1, weak=0) = {value = "arc"}',
    "text": 'Rc(strong=1, weak=0) = {value = "rc"}',
    "map": 'HashMap(size=1) = {["key"] = 1}',
    "tree": "BTreeMap(size=150) = {" + ", ".join(f"[{n}] = {2 * n}" for n in range(150)) + "}",
    "sorted": "BTreeSet(size=2) = {97 'a', 98 'b'}",
    "queue": "VecDeque(size=4) = {0, 1, 2, 3}",
}


@pytest.mark.parametrize("compiler, level", [("rustc", 0), ("/usr/bin/rustc", 2)])
def test_rust_values(tmp_path, compiler, level):
    options = ["-g", f"-Copt-level={level}"]
    program = build(tmp_path / "owned", compiler, *options, SOURCES / "owned.rs")
    # gdb 13 aborts on some of the library's types.
    only = ["set language c", 'set $only = "owned::language"', "set language auto"]
    theirs, core = die_under_gdb(program, first=only)
    ours = core_frames(core)
    mine, gdbs = (variables(frames, "owned::language") for frames in (ours, theirs))
    # For a reference gdb shows only the address.
    references = mine.pop("all")
    assert re.findall(r"0x\w+", references) == re.findall(r"0x\w+", gdbs.pop("all"))
    assert level or " -> owned::Point {x: -1, y: 2.5}, " in references
    assert mine == gdbs
    assert variables(ours, "owned::language")["some"] == "core::option::Option<i32>::Some(5)"
    library = variables(ours, "owned::library")
    wrong = {name: library[name] for name, text in RUST_LIBRARY.items() if library[name] != text}
    assert wrong.items() <= ({"counted": GONE, "shared": GONE} if level else {}).items()
    assert level or library["boxed"].endswith(" -> owned::Point {x: 3, y: 0.5}")
    assert sorted(map(int, re.findall(r"\d+(?=[,}])", library["set"]))) == list(range(40))


def test_a_large_program_has_gdbs_values(tmp_path):
    python = tmp_path / "python"
    python.symlink_to("/usr/bin/python3.11d")
    with_libc = ["set debug-file-directory /usr/lib/debug"]
    crash = "import ctypes; ctypes.string_at(0)"
    theirs, core = die_under_gdb(python, "-ISc", crash, first=with_libc)
    found = differences(core_frames(core), theirs, as_one_if_gone)
    assert sum(len(frame["args"] + frame["locals"]) for frame in theirs) > 150
    # gdb gives up on an entry value if any tail call leaves the module.
    assert [each for each in found if each[3] != GONE] == []


@pytest.mark.parametrize(
    "target, qemu", [("aarch64", "aarch64"), ("i386", "i386"), ("powerpc64", "ppc64")]
)
def test_other_cpus_and_byte_orders(tmp_path, target, qemu):
    options = [f"--target={target}-linux-gnu", "-g", "-O2", "-nostdlib", "-static", "-fuse-ld=lld"]
    options += ["-mabi=elfv2"] if qemu == "ppc64" else []
    program = build(tmp_path / "portable", "clang-22", *options, SOURCES / "portable.c")
    emulated = [f"qemu-{qemu}", "-s", "200000", program]
    run(*emulated, cwd=tmp_path, check=False, preexec_fn=lambda: allow_cores(0))
    frames = core_frames(next(tmp_path.glob("qemu_*.core")), "--exe", program)
    assert variables(frames, "stop") == {
        "narrow": "-4",
        "wide": str(0x500000001),
        "pieces": r"{first = -4, second = -7 '\371'}",
        "constant": "-300",
    }
    outer = variables(frames, "_start")
    assert outer.pop("text").endswith(' "text"')
    assert outer == {
        "bits": "{low = 5, negative = -9, wide = 1250999896491}",
        "single": "1.5",
        "extended": "-2.25",
        "units": "{1, 256}",
    }


def test_damaged_containers_give_bounded_output(tmp_path):
    program = build(tmp_path / "damaged", "g++", "-g", "-w", SOURCES / "damaged.cc")
    found = variables(crash_frames(program), "main")
    assert max(map(len, found.values())) < 10000
    assert found["ring"].count("<cycle>") == 2
    assert all("..." in found[name] for name in ["lattice", "tree", "endless", "knotted", "circle"])
    assert "Cannot access memory at address 0x10>" in found["wild"]
    assert "_M_finish = 0x8" in found["backwards"]
    assert found["absurd"].startswith('"text') and found["absurd"].endswith("...")
    assert found["astray"] == "0x18"
    assert re.search(r"'\\000' <repeats \d+ times>\.\.\.$", found["zeros"])
    assert found["steering"].endswith(r'"\033]0;title\a\342\200\256\302\233"')


def test_values_appear_only_when_asked_for(tmp_path):
    program = build(tmp_path / "plain", "gcc", "-g", SOURCES / "plain.c")

    def report(*options):
        return clew("run", *options, "--", program, check=False).stderr

    argument, local = "-5000000000", "negative = -9"
    assert argument not in report() and local not in report()
    assert argument in report("--args") and local not in report("--args")
    assert argument not in report("--locals") and local in report("--locals")
