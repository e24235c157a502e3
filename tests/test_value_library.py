"""<clew/value.h>, through a client that is asked questions."""

import re

import pytest
from reports import started
from support import CXX_COMPILERS, build, build_client, run
from value_support import SOURCES, built, gdb


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    client = build_client(tmp_path_factory.mktemp("ask") / "ask", "gcc", "-g", SOURCES / "ask.c")

    def answers(target, questions):
        return dict(zip(questions, run(client, target, *questions).stdout.split("\0")))

    return answers


def core_of(tmp_path_factory, *recipe):
    program = built(tmp_path_factory, *recipe)
    core = program.with_name("core")
    gdb(program, commands=["run", f"gcore {core}"])
    return core


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return core_of(tmp_path_factory, "plain.c", "gcc", "-O2")


def test_names_and_parts_in_c(ask, plain):
    expected = {
        "origin": "{x = -1, y = 7}",
        "origin /pretty": "{\n  x = -1,\n  y = 7\n}",
        "global=table #2 integer": "3",
        "table count": "30",
        "table children=28": "[28]:0;[29]:0;",
        "mine": "12",
        "BLUE integer": "-2",
        "variable_length::calls": "7",
        "no_such_name": "none",
        "in=through at state": "4",
        "in=through at .y": "9",
        "in=through at .x state": "1",
        "in=forgets label string": "label",
        "in=variable_length grid type": "int [2][3]",
        "in=variable_length grid #1 #2": "5",
        "in=aggregates bits .negative integer": "-9",
        "in=aggregates node .next .next .whole": "16909060",
        "in=aggregates node .next children=1": ":...;inner:...;rest:...;",
        "in=aggregates node .no_such_member": "none",
        "in=aggregates lengthy string": "abcdefghij",
        "in=aggregates texts #3 * state": "2",
        "in=aggregates texts #2 count": "0",
        "in=scalars letter": "99",
        "in=scalars nothing *": "none",
        "in=scalars into_table #-1": "2",
        "register=rdi": "756",
        "register=pc type": "void (*)()",
        "in=forgets register=rdi": "<optimized out>",
    }
    assert ask(plain, expected) == expected


def test_formats_and_types_are_gdbs(ask, plain):
    names = ["negative", "largest", "colours", "function", "into_table", "truth", "origin", "stop"]
    pairs = [(name, letter) for name in names[:-1] for letter in "xotd"] + [(n, "") for n in names]
    pairs += [("byte", "z"), ("byte", "c"), ("negative", "u"), ("into_table", "a")]
    commands = [f"print{'/' if letter else ''}{letter} {name}" for name, letter in pairs]
    commands += [f"whatis {name}" for name in names]
    text = gdb(plain.with_name("program"), plain, commands=["frame function scalars", *commands])
    questions = [f"in=scalars {name} /{letter}" for name, letter in pairs]
    questions += [f"in=scalars {name} type" for name in names]
    theirs = re.findall(r"^(?:\$\d+|type) = (.*)", text, re.MULTILINE)
    assert ask(plain, questions) == dict(zip(questions, theirs, strict=True))


@pytest.mark.unsanitized
def test_released_values_do_not_pile_up(ask, plain):
    assert int(ask(plain, ["again"])["again"]) < 300


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_names_and_containers_in_cxx(ask, tmp_path_factory, compiler):
    expected = {
        "in=visit legs": "4",
        "in=visit keepers": "3",
        "in=visit ::keepers": "-1",
        "in=containers keepers": "-1",
        "global=zoo::keepers": "3",
        "global=zoo::Diet::meat": "zoo::Diet::meat",
        "in=visit Census::count": "8",
        "in=objects census .count": "8",
        "in=objects census .most": "12",
        "in=objects otter children=0": "zoo::Tagged:...;zoo::Swimmer:...;diet:zoo::Diet::meat;",
        "in=polymorphic animal * type": "zoo::Animal",
        "in=polymorphic animal * dynamic type": "zoo::Otter",
        "in=polymorphic animal .tag": "77",
        "in=objects moved integer": "6",
        "in=containers lengthy string": "long enoug",
        "in=containers names #1": '"y"',
        "in=containers numbers #3": "none",
        "in=containers flags children=1": "[1]:false;[2]:true;",
        "in=containers nested ?b #0": "2",
        "in=containers nested children=0": '["a"]:...;["b"]:...;',
        "in=containers hashed ?2": '"two"',
        "in=containers hashed ?3": "none",
        "in=containers squares count": "50",
        "in=containers squares children=48": "[48]:114;[49]:107;",
        "in=containers queue #149": "149",
        "in=containers linked count": "2",
        "in=containers shared *": "20",
        "in=containers unowned *": "none",
        "in=containers some *": "5",
        "in=containers nothing count": "0",
        "in=containers viewed ._M_len": "6",
    }
    core = core_of(tmp_path_factory, "objects.cc", compiler, "-O0")
    assert ask(core, expected) == expected
    assert "_M_len = 6" in ask(core, ["in=containers viewed /raw"]).popitem()[1]


@pytest.mark.parametrize(
    "compiler, options, untouched",
    [
        ("gcc", [], "<unavailable>"),
        ("gcc", ["-mtls-dialect=gnu2"], "5"),
        ("gcc", ["-ftls-model=initial-exec"], "5"),
        ("clang-22", ["-gsplit-dwarf"], "<unavailable>"),
        ("musl-gcc", [], "5"),
    ],
)
def test_thread_locals_and_globals_of_libraries(ask, tmp_path, compiler, options, untouched):
    library = ["-g", "-shared", "-fPIC", *options, SOURCES / "library.c"]
    linked = build(tmp_path / "linked.so", compiler, "-DNAME=linked", *library)
    opened = build(tmp_path / "opened.so", compiler, "-DNAME=opened", *library)
    source = SOURCES / "threads.c"
    program = build(tmp_path / "threads", compiler, "-g", "-pthread", source, linked)
    expected = {
        "thread=0 global=own": "98 'b'",
        "thread=1 global=own": "99 'c'",
        "thread=0 global=linked": "21",
        "thread=1 global=linked": "22",
        "thread=0 global=opened": untouched,
        "thread=1 global=opened": "32",
        "thread=1 global=opened_before": "-1",
        "global=copied": "2",
        "global=handle *": "{secret = 31}",
        "global=same_name string": "program",
    }
    with started(program, opened) as process:
        assert ask(process.pid, expected) == expected


RESULTS = {
    "short": "-5",
    "bool": "true",
    "wide": str(3 << 70),
    "float": "1.5",
    "double": "-2.25",
    "extended": "3.5",
    "ints": "{a = 1, b = 2, c = 3}",
    "reals": "{a = 0.5, b = 1.5, c = 2.5}",
    "mixed": "{a = 4.5, b = 109 'm'}",
    "shared": "{a = 7, b = 7.5}",
    "bits": "{a = 5, b = -6, c = 0.25}",
    "large": "{a = {1, 2, 3, 4, 5}}",
    "owner": "{a = 9}",
    "either": "{a = 2, b = 1073741824}",
    "nothing": "none",
}


RUST_RESULTS = {
    "number": "-5",
    "pair": "(1, 2.5)",
    "text": '"text"',
    "string": '"owned"',
    "array": "<unavailable>",
}


@pytest.mark.parametrize("compiler", [*CXX_COMPILERS, "rustc"])
def test_returned_values(ask, tmp_path, compiler):
    is_rust = "rust" in compiler
    source, results = ("results.rs", RUST_RESULTS) if is_rust else ("results.cc", RESULTS)
    scope = "results::" if is_rust else ""
    program = build(tmp_path / "results", compiler, "-g", SOURCES / source)
    to_return = ["up", "tbreak *$pc", "continue"]
    stops = [[*to_return, f"gcore {tmp_path / name}", "continue"] for name in results]
    gdb(program, commands=[*(f"break {scope}returns_{n}" for n in results), "run", *sum(stops, [])])
    found = {n: ask(tmp_path / n, [f"returned=returns_{n}"]).popitem()[1] for n in results}
    assert found == results
    assert not is_rust or ask(tmp_path / "pair", ["TOTAL"]) == {"TOTAL": "10"}


def test_assigning_to_registers_of_any_frame_and_to_bit_fields(tmp_path):
    program = build(tmp_path / "changed", "gcc", "-g", "-O2", SOURCES / "changed.c")
    done = run(build_client(tmp_path / "assign", "gcc", SOURCES / "assign.c"), program)
    assert done.stdout == "-33 130 -33 5 -2 300 -0.125\n"
    assert [line.split(":")[0] for line in done.stderr.splitlines()] == ["constant", "bits"]
