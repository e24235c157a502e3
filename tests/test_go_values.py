"""Go's values, with bucket maps from Debian's Go and Swiss tables from the newest."""

import os
import re
from itertools import product

import pytest
from go_support import (NEWEST_GO, SOURCES, TOOLCHAINS, UNOPTIMIZED, build_go, core_of, report,
                        with_names_changed)
from reports import started
from support import NEWER, SAMPLES, build_client, clew, run, symbols

VALUES = SOURCES / "values.go"

# Innermost first, from the caller of main.wait on.
EXPECTED = {
    "scopes": r"""
        depth = 1
        shadowed = "inner"
        (shadowed) = "outer"
        escaped = main.point {X: 10, Y: 20}""",
    "generic": """
        item = main.point {X: 7, Y: 8}
        items = []string len: 1, cap: 1, ["g"]""",
    "interfaces": """
        number = 9
        nothing = interface {} nil
        noError = error nil
        boxed = interface {}(int) 42
        word = interface {}(string) "word"
        lonely = interface {}(main.remark) "alone"
        figure = main.shape(main.point) {X: 2, Y: 3}
        indirect = main.shape(*main.point) *{X: 4, Y: 5}
        typedNil = main.shape(*main.point) nil
        direct = interface {}(main.single) {only: *9}
        table = interface {}(map[string]int) ["a": 1, ]
        failure = error(*errors.errorString) *{s: "broken"}
        several = []interface {} len: 4, cap: 4, [1,"two",nil,main.point {X: 3, Y: 4}]
        raw = unsafe.Pointer(0x0)
        plain = main.use
        label = "captured"
        closure = main.interfaces.func1""",
    "containers": """
        noSlice = []int len: 0, cap: 0, nil
        noMap = map[string]int nil
        noChannel = chan int nil
        noPointer = *main.point nil
        noFunction = nil
        roomy = []int16 len: 2, cap: 10, [0,0]
        none = []string len: 0, cap: 0, []
        octets = []uint8 len: 2, cap: 2, [97,98]
        array = [3]string ["a","b","c"]
        grid = [][]int len: 2, cap: 2, [[1],[2,3]]
        points = []main.point len: 2, cap: 2, [{X: 1, Y: 2},{X: 3, Y: 4}]
        pointers = []*main.point len: 2, cap: 2, [*{X: 5, Y: 6},*nil]
        named = main.names len: 1, cap: 1, ["x"]
        age = main.ages ["ann": 30, ]
        hollow = map[int]bool []
        set = map[main.point]struct {} [{X: 1, Y: 2}: {}, ]
        nested = map[string][]int ["k": [7], ]
        list = *main.node {name: "first", next: *main.node {name: "second", next: *main.node nil}}
        outer = main.embedding {point: main.point {X: 1, Y: 2}, node: *main.node nil, \
tags: []string len: 1, cap: 1, ["t"]}
        queue = chan string 3/3""",
    "scalars": r'''
        text = "text"
        numbers = []int len: 3, cap: 3, [1,2,3]
        corner = main.point {X: 4, Y: 5}
        ratio = 2.5
        yes = true
        small = -5
        octet = 97
        letter = 233
        huge = 18446744073709551615
        third = 0.33333334
        million = 1000000000000000000000
        tiny = -0.000000125
        wave = (1.5 + -2i)
        hue = green (1)
        odd = 7
        mode = readable|executable (5)
        empty = ""
        moment = time.Time(2001-09-09T01:46:40Z){wall: 0, ext: 63135596800, loc: *time.Location nil}
        quoted = "tab\t\"é\"\x00\xff\x1b"''',
}


def pairs(text):
    return dict(line.strip().split(" = ", 1) for line in text.strip().splitlines())


WANTED = {function: pairs(text) for function, text in EXPECTED.items()}


@pytest.fixture(scope="module", params=TOOLCHAINS)
def go(request):
    return request.param


@pytest.fixture(scope="module")
def program(go, tmp_path_factory):
    output = tmp_path_factory.mktemp("go") / "values"
    return build_go(output, go, VALUES, UNOPTIMIZED, "-ldflags=-compressdwarf=false")


@pytest.fixture(scope="module")
def optimized(go, tmp_path_factory):
    return build_go(tmp_path_factory.mktemp("go") / "values", go, VALUES)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return build_client(tmp_path_factory.mktemp("go") / "client", "gcc", SOURCES / "client.c")


def variables(*target):
    """Those of the main goroutine, by the function's own name."""
    found = {}
    for frame in report("--args", "--locals", *target)["goroutines"][0]["frames"]:
        if name := re.match(r"main\.(\w+)", frame["function"]):
            listed = frame.get("args", []) + frame.get("locals", [])
            found[name[1]] = {each["name"]: each["value"] for each in listed}
    return found


def live_variables(program):
    with started(program) as process:
        return variables(process.pid)


def ask(client, program, *requests, at="main.wait"):
    answers = {request: [] for request in requests}
    for line in run(client, program, at, *requests).stdout.splitlines():
        request, name, value = line.split("\t")
        answers[request].append((name, value))
    return answers


def test_values_of_a_live_process_and_of_a_core(program, tmp_path):
    with started(program) as process, core_of(process.pid, tmp_path) as core:
        for found in variables(process.pid), variables("--core", core):
            assert {function: found[function] for function in WANTED} == WANTED
            assert list(found["containers"]) == list(WANTED["containers"])


def test_optimized_values_are_right_or_said_to_be_gone(optimized):
    found = live_variables(optimized)
    shown = [(value, WANTED[function][name])
             for function in WANTED for name, value in found[function].items()
             if "<optimized out>" not in value and "go.shape" not in value]
    assert [pair for pair in shown if pair[0] != pair[1]] == [] and len(shown) >= 4


def test_a_time_that_has_a_monotonic_reading(go, tmp_path):
    (tmp_path / "now.go").write_text(
        'package main\nimport "time"\nvar now = time.Now()\n'
        "func main() { println(now.UTC().Format(time.RFC3339)); panic(0) }\n"
    )
    program = build_go(tmp_path / "now", go, tmp_path / "now.go")
    done = clew("debug", "--batch", "-ex", "run", "-ex", "print main.now", "--", program)
    assert f"time.Time({done.stderr.split()[0]}){{wall: " in done.stdout


def one_line(text):
    return re.sub(r",(?=[]}])", "", re.sub(r"\s", "", text))


@pytest.mark.newer
def test_delve_prints_the_same(tmp_path):
    program = build_go(tmp_path / "values", NEWEST_GO, VALUES, UNOPTIMIZED)
    commands = ["break main.wait", "continue"]
    for number, kind, form in product(range(len(WANTED)), ["args", "locals"], ["", " -v"]):
        commands.append(f"frame {number + 1} {kind}{form}")
    (tmp_path / "commands").write_text("\n".join([*commands, "quit"]))
    options = ["--init", tmp_path / "commands", "--allow-non-terminal-interactive"]
    environment = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path)}
    text = run(NEWER / "bin" / "dlv", "exec", program, *options, env=environment, input="").stdout
    # Its long form has a pointer's address on a line of its own, and spells channels out.
    text = re.sub(r" = \(\*\S+\)\(0x\w+\)\n(?=\*)", " = ", text)
    theirs = {one_line(each) for each in re.split(r"\n(?=\S+ = |\(no )", text)}
    ours = {one_line(" = ".join(pair)) for each in WANTED.values() for pair in each.items()}
    assert ours - theirs == set()


def test_entries_of_large_growing_and_indirect_maps(client, program):
    found = ask(client, program, "squares", "main.growing", "texts", "larges", "mixed")
    assert sorted(found["squares"]) == sorted((f"[{i}]", f"{i * i}") for i in range(3000) if i % 3)
    assert sorted(found["main.growing"]) == sorted((f"[{i}]", f"{-i}") for i in range(835))
    assert dict(found["texts"])['["key2999"]'] == "main.point {X: 2999, Y: -2999}"
    [(key, value)] = found["larges"]
    assert "[1,0,0," in key and "[2,0,0," in value
    assert dict(found["mixed"])['[interface {}(string) "one"]'] == "1"


def test_look_up_by_key(client, program):
    wanted = {"squares=2999": "8994001", "squares=3": "absent", "mixed=one": "1", "mixed=2": "2",
              "texts=key7": "main.point {X: 7, Y: -7}", "texts=key": "absent", "noMap=a": "absent"}
    answers = ask(client, program, *wanted)
    assert {request: found[0][1] for request, found in answers.items()} == wanted


def test_children_of_channels_closures_and_another_packages_global(go, client, program):
    found = ask(client, program, "queue", "closure", "poll.ErrNoDeadline")
    assert [value for _, value in found["queue"]] == ['"b"', '"c"', '"d"']
    captured = [("number", "9"), ("label", '"captured"')]
    assert found["closure"] == (captured if go == NEWEST_GO else [])
    assert "file type does not support deadline" in found["poll.ErrNoDeadline"][0][1]


def test_map_of_an_unknown_layout_says_so_and_costs_nothing_else(go, program):
    changes = {b"dirPtr": b"future"} if go == NEWEST_GO else {b"buckets": b"futures"}
    found = live_variables(with_names_changed(program, changes))["containers"]
    assert "layout that is not known" in found["age"]
    assert found["grid"] == WANTED["containers"]["grid"]


def test_arguments_in_registers_before_and_after_the_prologue(client, program, optimized):
    wanted = list(WANTED["scalars"].items())[:4]
    for each in program, optimized:
        for place in hex(symbols(each)["main.scalars"][0]), "main.scalars":
            assert ask(client, each, "(args)", at=place)["(args)"] == wanted


@pytest.mark.parametrize(
    "function, wanted",
    [
        ("main.results", ["3", '"three"', "0.5", "main.point {X: 1, Y: 2}", "error nil"]),
        ("main.spilled", ["-1", "[2]int [8,9]", "true"]),
    ],
    ids=["in registers", "partly on the stack"],
)
def test_results_of_a_function_that_has_just_returned(optimized, client, function, wanted):
    found = ask(client, optimized, "(finish)", at=function)
    assert [value for _, value in found["(finish)"]] == wanted


@pytest.mark.samples
def test_go_1_9_has_only_names_for_dynamic_types():
    folder = SAMPLES / "debug" / "core-go"
    found = report("--args", "--core", folder / "core", "--exe", folder / "tmp" / "test")
    [frame] = [each for each in found["threads"][0]["frames"] if "gopanic" in each["function"]]
    message = '"invalid memory address or nil pointer dereference"'
    assert frame["args"][0]["value"] == "interface {}(runtime.errorString) " + message
