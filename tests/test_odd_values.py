"""Values at the edges of DWARF and the psABI: each is right, or is said not to be known.

gdb misreads many of these, or dies of them, so the programs' own constants are the oracle.
"""

import re

import pytest
from prompt_support import ask
from support import CXX_COMPILERS, build, clew
from value_support import SOURCES, built


def printed(answers):
    return [re.sub(r"(?s).*\$\d+ = ", "", answer).strip() for answer in answers]


def assert_results_as_commented(program, source, pattern, function):
    expected = dict(re.findall(pattern + r".*?// (.*)", source.read_text()))
    commands = [f"break {function}{name}" for name in expected] + ["run"]
    answers = ask(program, *commands, *["finish", "continue"] * len(expected))[len(commands)::2]
    found = [re.sub(r"^core::.*>::", "", answer) for answer in printed(answers)]
    assert len(expected) > 8 and dict(zip(expected, found)) == expected


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_results_at_the_edges_of_the_psabis_classes(tmp_path, compiler):
    source = SOURCES / "odd_results.cc"
    program = build(tmp_path / "results", compiler, "-g", "-std=c++17", source)
    assert_results_as_commented(program, source, r"\nRESULT\((\w+)", "returns_")


@pytest.mark.parametrize("compiler", ["rustc", "/usr/bin/rustc"])
def test_enums_that_rust_returns(tmp_path, compiler):
    source = SOURCES / "odd_results.rs"
    program = build(tmp_path / "results", compiler, "-g", source)
    assert_results_as_commented(program, source, r"returns_(\w+)", "odd_results::returns_")


@pytest.mark.parametrize("compiler", ["rustc", "/usr/bin/rustc"])
@pytest.mark.parametrize("level, shown", [("0", "Three (7, 8, 9)"), ("3", "<unavailable>")])
def test_a_stale_address_is_not_taken_for_rusts_result(tmp_path, compiler, level, shown):
    source = SOURCES / "optimized_results.rs"
    program = build(tmp_path / "results", compiler, "-g", f"-Copt-level={level}", source)
    assert printed(ask(program, "break returns_stale", "run", "finish"))[2].endswith(shown)


def test_a_negative_tag_in_fewer_bytes_than_its_type(tmp_path, monkeypatch):
    (tmp_path / "tags.rs").write_text(
        "#![allow(warnings)] #![feature(arbitrary_enum_discriminant)]\n"
        "#[repr(i16)] enum Tag { Below(u8) = -1, Above(u8) = 255 }\n"
        "fn stop(tags: [Tag; 2]) {} fn main() { stop([Tag::Below(1), Tag::Above(2)]) }\n"
    )
    monkeypatch.setenv("RUSTC_BOOTSTRAP", "1")
    program = build(tmp_path / "tags", "rustc", "-g", tmp_path / "tags.rs")
    assert printed(ask(program, "break tags::stop", "run", "print tags")[2:]) == [
        "[tags::Tag::Below(1), tags::Tag::Above(2)]"
    ]


def assert_prints(program, first, expected):
    answers = ask(program, *first, *(f"print {expression}" for expression in expected))
    assert dict(zip(expected, printed(answers[len(first):]))) == expected


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_cxxs_wrappers_in_expressions(tmp_path_factory, compiler):
    assert_prints(built(tmp_path_factory, "wrappers.cc", compiler, "-std=c++20"), ["run"], {
        "lengthy": '"long enough to be on the heap"',
        "aligned.front().number": "7",
        "aligned.size()": "1",
        "aligned[1]": "Index 1 is out of range for a length of 1.",
        "spanned[1] + fixed.size() + listed.back()": "11",
        "stack.size()": "2",
        "!no && count && count == 4 && nowhere == nullptr": "true",
        "*count += 1": "5",
        "large.third + *small": "8",
        'path == "name"': "true",
        "several[1]": "20",
        "*shared.get()": "6",
        "nested->get()": "clew does not call functions in the program.",
        "unit": "97 'a'",
        "units": '"é"',
    })


@pytest.mark.parametrize("compiler", ["rustc", "/usr/bin/rustc"])
def test_rusts_wrappers(tmp_path, compiler):
    program = build(tmp_path / "wrappers", compiler, "-g", SOURCES / "wrappers.rs")
    assert_prints(program, ["run", "up"], {
        "no": "Cell = {value = false}",
        "!no": "true",
        "*shared": "RefCell(borrow=2) = {value = Vec(size=2) = {1, 2}}",
        "shared[1] + reader[0] + tail[0]": "5",
        "written": "RefCell(borrow_mut=1) = {value = (3, 4)}",
        "writer": "RefMut = {value = (3, 4)}",
        "writer.1": "4",
        "positive": "5",
        "owned": '"text"',
        "borrowed": '"text"',
        "*pinned + *pointer": "12",
        "path": 'Rc(strong=1, weak=0) = {value = "/a"}',
        "shared_text": 'Arc(strong=1, weak=0) = {value = "text"}',
        "*open": "RefCell(borrow=0) = {value = wrappers::Aligned (7)}",
        "**open_reference": "wrappers::Aligned (7)",
        "locked.data.value": "8",
        "*object": "wrappers::Aligned (9)",
        "ends_in_slice.ptr.pointer.length": "2",
    })


def test_gccs_odd_types(tmp_path):
    program = build(tmp_path / "types", "gcc", "-g", SOURCES / "odd_types.c")
    assert_prints(program, ["run"], {
        "swapped": "{whole = 1, pair = {-2, 3}, real = 1.5, low = 5, high = -600}",
        "swapped.whole += 1": "2",
        "*(unsigned *)&swapped == 2 << 24": "1",
        "swapped.low = 1": "Cannot assign: it is a bit field in another byte order.",
        "decimal": "<unknown type>",
        "gaussian": "<unknown type>",
        "third": "0.333333333333333333",
        "record": '{text = "ab", tail = 77}',
        "grid[1]": "{4, 5, 6}",
        "**(grid + 1)": "4",
    })


def test_clangs_odd_types(tmp_path):
    program = build(tmp_path / "types", "clang-22", "-g", SOURCES / "odd_types.c")
    assert_prints(program, ["run"], {
        "vectors": "{{1, 2, 3}, {4, 5, 6}}",
        "padded.narrow": "-3",
        # It states no length for the rows.
        "grid[0][1]": "2",
        "grid[1][0]": "<optimized out>",
        "sizeof(*grid)": "The size of int [] is not known.",
    })


def test_doubles_in_x87s_registers_and_a_result_that_gcc_dropped(tmp_path):
    program = build(tmp_path / "types", "gcc", "-g", "-O2", "-mfpmath=387", SOURCES / "odd_types.c")
    expected = {"product": "2.25", "tripled": "6.75", "$st0": "2.25"}
    assert_prints(program, ["run", "continue"], expected)
    answers = ask(program, "break unused_result", "run", "continue", "continue", "finish")
    assert printed(answers[-1:]) == ["<unavailable>"]


def test_conversions_to_widths_that_only_a_name_tells(tmp_path):
    program = build(tmp_path / "types", "clang-22", "-g", "-O2", SOURCES / "llvm_liberties.c")
    assert_prints(program, ["run"], {"widened": "6", "extended": "-2"})


def test_an_argument_that_clang_leaves_in_a_scratch_register(tmp_path):
    program = build(tmp_path / "types", "clang-22", "-g", "-O2", SOURCES / "llvm_liberties.c")
    expected = {"passed_on": "30", "changed": "<optimized out>", "left": "50"}
    assert_prints(program, ["run", "up"], expected)


@pytest.mark.parametrize(
    "level, three", [("-O0", "{a = 1, b = 2, c = 3}"), ("-O3", "<unavailable>")]
)
def test_results_that_clang_returns_in_its_own_way(tmp_path, level, three):
    program = build(tmp_path / "types", "clang-22", "-g", level, SOURCES / "llvm_liberties.c")
    commands = ["break returns_three", "break returns_as_on_windows", "run"]
    answers = ask(program, *commands, *["continue", "finish"] * 2)
    assert printed(answers[4::2]) == [three, "<unavailable>"]


@pytest.mark.parametrize("compiler", ["rustc", "/usr/bin/rustc"])
def test_half_of_a_result_that_rust_dropped(tmp_path, compiler):
    program = build(tmp_path / "results", compiler, "-g", "-O", SOURCES / "optimized_results.rs")
    assert printed(ask(program, "break returns_half", "run", "finish"))[2] == "<unavailable>"


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_enumerators_that_differ_past_64_bits(tmp_path, compiler):
    (tmp_path / "wide.cc").write_text(
        "enum Wide : __int128 { LOW = 1, HIGH = (__int128)1 << 64 | 1, BELOW = -1 };\n"
        "Wide all[] = {LOW, HIGH, BELOW, Wide((__int128)1 << 65 | 1)}; int main() {}\n"
    )
    program = build(tmp_path / "wide", compiler, "-g", tmp_path / "wide.cc")
    assert_prints(program, [], {"all": f"{{LOW, HIGH, BELOW, {1 << 65 | 1}}}"})
    assert "HIGH = 0x10000000000000001," in clew("dwarf", "type", program, "Wide").stdout


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_gccs_thread_locals_in_split_dwarf(tmp_path, linker):
    (tmp_path / "a.c").write_text("__thread int a = 7, b = 8; int main() { __builtin_trap(); }\n")
    options = ["-g", "-gsplit-dwarf", f"-fuse-ld={linker}"]
    program = build(tmp_path / "a", "gcc", *options, tmp_path / "a.c")
    assert_prints(program, ["run"], {"a": "7", "b": "8"})


def test_a_static_after_gccs_link_time_optimization(tmp_path):
    (tmp_path / "a.c").write_text(
        "int main() { static volatile int kept = 7; { static volatile int inner = 8;\n"
        "kept += inner; __builtin_trap(); } }\n"
    )
    program = build(tmp_path / "a", "gcc", "-g", "-O2", "-flto", tmp_path / "a.c")
    assert_prints(program, ["run"], {"kept": "15", "inner": "8"})


def test_a_template_named_without_its_arguments_is_not_taken_for_another(tmp_path):
    (tmp_path / "a.cc").write_text(
        "template <class T> struct Box { T held; Box(T); };\n"
        "template <class T> Box<T>::Box(T given) : held(given) {}\n"
        "Box<char> other(1); double real = 1.5; auto *box = (Box<double> *)&real; int main() {}\n"
    )
    options = ["-g", "-gsimple-template-names"]
    program = build(tmp_path / "a", "clang++-22", *options, tmp_path / "a.cc")
    assert_prints(program, ["break main", "run"], {"*box": "<incomplete type>"})
