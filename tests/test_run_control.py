"""Breakpoints and steps, on programs with threads, signals, children and plug-ins."""

import re
import signal
from pathlib import Path

import pytest

from control_support import INTO, OUT, OVER, PASSED, THREADS, build_subject, line
from support import CXX_COMPILERS, ROOT, build, run, symbols

pytest_plugins = ["control_support"]


@pytest.mark.parametrize("way, repeats", [("threads", 1), ("churn", 25), ("timer", 1)])
def test_no_hit_is_lost_or_counted_twice(debugger, subject, way, repeats):
    rounds = 1000 // repeats
    number = debugger.counter("break", "hit")
    debugger("launch", subject, way, rounds)
    debugger.finish()
    assert debugger.hits(number) == THREADS * rounds * repeats
    counts = debugger("counts")
    assert counts["started"] == counts["ended"] == 1 + THREADS * repeats


def test_each_hit_of_many_threads_is_one_stop(debugger, subject):
    debugger("break", "hit")
    debugger("launch", subject, "timer", 40)
    values = {}
    while (stop := debugger("go"))["reason"] == "breakpoint":
        values.setdefault(stop["thread"], []).append(debugger("print", "value")["value"])
    assert stop["status"] == 0
    assert list(values.values()) == [list(range(40))] * THREADS


def test_conditions_periods_and_messages(debugger, subject):
    debugger("launch", subject, "threads", 100)
    chosen, logged, sparse = (debugger("break", "hit")["id"] for _ in range(3))
    debugger("if", chosen, "value % 50 == 49")
    debugger("ignore", chosen, 100)
    debugger("if", logged, "value == 7")
    debugger("log", logged, "{{{value * 2}}} and {nothing}")
    debugger("period", sparse, 300)
    debugger("log", sparse, "another")
    logs = debugger.finish()["logs"]
    message = '{14} and <No symbol "nothing" in current context.>'
    assert sorted(logs) == ["another"] * 2 + [message] * THREADS
    assert debugger.hits(chosen) == 2 * THREADS


def test_a_condition_that_fails_stops_and_says_why(debugger, subject):
    number = debugger("break", "hit")["id"]
    assert "error" in debugger.ask("if", number, "value +")
    debugger("if", number, "*(int *)value == 1")
    debugger("launch", subject, "threads", 1)
    assert "0x0" in debugger("go")["problem"]


def test_queued_signals_keep_their_order_and_values(debugger, subject):
    number = debugger.counter("break", "hit")
    debugger("handle", signal.SIGRTMIN + 2, PASSED)
    debugger("launch", subject, "queued", 1000)
    debugger.finish()
    assert debugger.hits(number) == int(debugger.printed())


def test_a_fault_under_a_breakpoint_reaches_its_handler_at_the_true_pc(debugger, subject):
    number = debugger.counter("break", "store")
    debugger("handle", signal.SIGSEGV, PASSED)
    debugger("launch", subject, "fault", 20)
    debugger.finish()
    assert debugger.hits(number) == 40


def test_a_fault_elsewhere_keeps_its_address(debugger, subject):
    debugger("handle", signal.SIGSEGV, PASSED)
    debugger("launch", subject, "fault", 2)
    debugger.finish()


def test_a_fault_under_a_breakpoint_is_a_stop_at_the_same_pc(debugger, subject):
    debugger("break", "store")
    debugger("launch", subject, "fault", 1)
    first, second = debugger("go"), debugger("go")
    assert (second["signal"], second["pc"]) == (signal.SIGSEGV, first["pc"])


@pytest.mark.parametrize("options", [[], ["-static"], ["-fuse-ld=lld", "-O2"]], ids=str)
def test_every_kind_of_instruction_can_be_passed(debugger, tmp_path, options):
    program = build_subject(tmp_path / "subject", *options)
    kinds = [name for name in symbols(program) if name.startswith("kind_")]
    numbers = {kind: debugger.counter("break", kind) for kind in kinds}
    debugger("launch", program, "kinds", 50)
    debugger.finish()
    assert len(kinds) == 13
    assert {kind: debugger.hits(numbers[kind]) for kind in kinds} == dict.fromkeys(kinds, 100)


def test_more_breakpoints_than_there_is_room_for_detours(debugger, subject):
    debugger("launch", subject, "threads", 20)
    first = debugger("break", "main")["id"]
    debugger("go")
    debugger("delete", first)
    start = int(debugger("print", "(long)main")["value"]) - symbols(subject)["main"][0]
    listing = run("objdump", "-d", "-j", ".text", "--no-show-raw-insn", subject).stdout
    addresses = [start + int(a, 16) for a in re.findall(r"^ +([0-9a-f]+):", listing, re.M)]
    assert len(addresses) > 500
    numbers = {address: debugger.counter("address", address) for address in addresses}
    debugger.finish()
    assert debugger.hits(numbers[start + symbols(subject)["hit"][0]]) == THREADS * 20


def test_children_have_no_breakpoints_and_their_parent_keeps_them(debugger, subject):
    number = debugger.counter("break", "hit")
    debugger.counter("break", "execve")
    debugger("launch", subject, "children", 500)
    debugger.finish()
    assert debugger.hits(number) == 500


def test_breakpoints_follow_an_exec_from_another_thread(debugger, subject):
    number = debugger.counter("break", "hit")
    debugger("launch", subject, "exec", 10)
    debugger.finish()
    assert (debugger.hits(number), debugger("counts")["executions"]) == (1 + THREADS * 10, 1)


def test_a_pending_breakpoint_comes_and_goes_with_its_libraries(debugger, subject, tmp_path):
    options = ["gcc", "-g", "-shared", "-fPIC", "control/plugged.c"]
    libraries = [build(tmp_path / f"{n}.so", *options, f"-DADDED={n}") for n in (1, 2)]
    debugger("launch", subject, "load", 6, *libraries)
    assert debugger("break", "plugged")["lines"] == ""
    assert [debugger("go")["line"] for _ in range(6)] == [6, 4] * 3
    debugger.finish()


def test_breakpoints_are_kept_across_runs_and_counted_afresh(debugger, subject):
    number = debugger.counter("line", "subject.c", line("total += value"))
    once = debugger("break", "main")["id"]
    debugger("temporary", once)
    debugger("launch", subject, "threads", 3)
    assert debugger("go")["function"] == "main"
    for _ in range(2):
        debugger.finish()
        assert debugger.hits(number) == THREADS * 3
        debugger("launch", subject, "threads", 3)


def test_steps_get_on_under_a_fast_timer_and_let_its_handler_run(debugger, subject):
    lines = [line(f"walk {n}") for n in (1, 2, 3)]
    number = debugger.counter("line", "subject.c", lines[1])
    debugger("temporary", debugger("line", "subject.c", lines[0])["id"])
    debugger("launch", subject, "walk", 20)
    walked = [debugger("go")["line"]] + [debugger("step", OVER)["line"] for _ in range(4 * 15 - 1)]
    assert walked == (lines + [lines[0] - 1]) * 15
    debugger.finish()
    assert debugger.hits(number) == 20


def test_steps_run_through_loops_that_would_take_hours_by_the_instruction(debugger, subject):
    debugger("line", "subject.c", line("spin 1"))
    debugger("launch", subject, "spin", 100_000_000)
    debugger("go")
    assert debugger("step", INTO)["function"] == "hit"
    assert debugger("print", "total")["value"] == 0
    debugger("step", OUT)
    assert [debugger("step", OVER)["line"] for _ in range(2)] == [line("spin 2"), line("spin 3")]
    debugger.finish()


def test_a_function_that_is_chosen_at_load_time(debugger, subject):
    debugger("break", "spin")
    debugger("launch", subject, "spin", 1)
    debugger("go")
    debugger("break", "strlen")
    assert "strlen" in debugger("go")["function"]
    assert debugger("step", OUT)["function"] == "spin"


def test_a_step_over_a_call_ends_where_its_long_jump_lands(debugger, subject):
    debugger("line", "subject.c", line("/* leaps */"))
    debugger("launch", subject, "jump")
    debugger("go")
    assert debugger("step", OVER)["line"] == line("/* lands */")


@pytest.fixture(scope="module")
def thrower(tmp_path_factory):
    return build(tmp_path_factory.mktemp("throws") / "throws", "g++", "-g", "control/throws.cc")


def test_a_step_over_a_call_ends_where_its_exception_is_caught(debugger, thrower):
    debugger("line", "throws.cc", line("// throws", "throws.cc"))
    debugger("launch", thrower)
    debugger("go")
    stop = debugger("step", OVER)
    assert (stop["function"], stop["line"]) == ("main", line("// catches", "throws.cc") + 1)


@pytest.mark.parametrize("compiler", CXX_COMPILERS)
def test_a_step_passes_through_the_thunk_of_a_second_base(debugger, tmp_path, compiler):
    debugger("line", "throws.cc", line("// asks", "throws.cc"))
    debugger("launch", build(tmp_path / "throws", compiler, "-g", "control/throws.cc"))
    debugger("go")
    assert debugger("step", INTO)["line"] == line("// answers", "throws.cc")
    assert debugger("step", OUT)["returned"] == 3


@pytest.mark.parametrize(
    "name, count",
    [
        ("larger", 2), ("shapes::larger<int>", 1), ("::larger", 0), ("arger", 0), ("area", 2),
        ("Square::area(double)", 1), ("shapes::Square::area( int ) const", 1), ("Circle::area", 0),
        ("Square::operator()", 1), ("fail()", 1), ("main", 1), ("_ZNK6shapes6Square4areaEi", 1),
    ],
)  # fmt: skip
def test_functions_as_people_name_them(debugger, thrower, name, count):
    debugger("launch", thrower)
    # The last of them are found through an index.
    for _ in range(10):
        found = debugger("break", name)["functions"]
        assert len([function for function in found.split(";") if function]) == count


@pytest.mark.parametrize("name", ["./throws.cc", "control/throws.cc", "../control/./throws.cc"])
def test_files_as_people_name_them(debugger, thrower, name):
    debugger("launch", thrower)
    wanted = line("// throws", "throws.cc")
    assert debugger("line", name, wanted)["lines"] == wanted
    assert debugger("line", "other/throws.cc", wanted)["lines"] == ""


def test_signals_stop_and_then_reach_the_program(debugger, subject):
    debugger("launch", subject, "raise")
    expected = [signal.SIGUSR1, signal.SIGTSTP, signal.SIGTRAP]
    assert [debugger("go")["signal"] for _ in expected] == expected
    debugger.finish()


def test_a_system_call_that_our_stops_break_off_is_one_hit(debugger, subject):
    number = debugger.counter("break", "reading_call")
    debugger("break", "hit")
    debugger("launch", subject, "sleep", 10)
    assert [debugger("go")["function"] for _ in range(10)] == ["hit"] * 10
    debugger.finish()
    assert debugger.hits(number) == 2


@pytest.mark.unsanitized
def test_memory_does_not_grow_with_libraries_that_come_and_go(debugger, subject, tmp_path):
    options = ["gcc", "-g", "-shared", "-fPIC", "control/plugged.c"]
    libraries = [build(tmp_path / f"{n}.so", *options, f"-DADDED={n}") for n in (1, 2)]
    debugger("launch", subject, "load", 1000, *libraries)
    debugger("period", debugger("break", "plugged")["id"], 500)
    pages = []
    for _ in range(2):
        assert debugger("go")["reason"] == "breakpoint"
        pages.append(int(Path(f"/proc/{debugger.process.pid}/statm").read_text().split()[1]))
    assert pages[1] - pages[0] < 50


def test_memory_shows_no_patches_and_can_be_written_under_them(debugger, subject):
    debugger("break", "kind_push")
    debugger("launch", subject, "kinds", 1)
    debugger("go")
    push_rbx = 0x53
    assert debugger("print", "+*(unsigned char *)$pc")["value"] == push_rbx
    debugger("print", f"*(unsigned char *)$pc = {push_rbx}")
    assert debugger("go")["reason"] == "breakpoint"
    debugger.finish()


def test_go_is_preempted_freely_and_no_hit_is_counted_twice(debugger, busy):
    number = debugger.counter("break", "hit")
    grown = debugger.counter("line", "busy.go", line("work 2", "busy.go"))
    debugger("launch", busy)
    debugger.finish()
    assert (debugger.hits(number), debugger.hits(grown)) == (80, 80)


def test_steps_follow_a_goroutine_between_threads_and_stacks(debugger, busy):
    lines = [line(f"work {n}", "busy.go") for n in (1, 2, 3)]
    debugger("temporary", debugger("line", "busy.go", lines[0])["id"])
    debugger("launch", busy)
    stops = [debugger("go")] + [debugger("step", OVER) for _ in range(4 * 8 - 1)]
    assert [stop["line"] for stop in stops] == (lines + [lines[0] - 1]) * 8
    assert len({stop["goroutine"] for stop in stops}) == 1


def test_a_recovered_panic_ends_a_step_and_a_fatal_one_is_a_stop(debugger, busy):
    debugger("temporary", debugger("line", "busy.go", line("// falls", "busy.go"))["id"])
    debugger("launch", busy, "fall")
    debugger("go")
    stop = debugger("step", OVER)
    assert (stop["reason"], stop["function"] in ("main.survive", "main.main")) == ("step", True)
    assert debugger("go")["reason"] == "panic"


@pytest.mark.unsanitized
def test_instruction_sizes_are_objdumps(tmp_path):
    source = ROOT / "src" / "arch" / "x86_64_instructions.c"
    options = ["-O1", f"-I{ROOT / 'src'}", f"-I{ROOT / 'include'}", "control/decode.c", source]
    decode = build(tmp_path / "decode", "gcc", *options)
    rows = {}
    for name in ("libc.so.6", "libmvec.so.1"):
        library = run("gcc", f"-print-file-name={name}").stdout.strip()
        listing = run("objdump", "-d", "-j", ".text", "--insn-width=16", library).stdout
        rows.update(re.findall(r"^ +[0-9a-f]+:\t([0-9a-f ]+?) *\t(.*)", listing, re.M))
    # objdump shows a `wait` and the instruction after it as one.
    rows = {code: text for code, text in rows.items() if not code.startswith("9b ")}
    answers = run(decode, input="".join(f"{code}\n" for code in rows)).stdout.splitlines()
    unknown = set()
    for (code, text), answer in zip(rows.items(), answers, strict=True):
        size, calls = map(int, answer.split())
        assert size in (0, len(code.split())) and calls == ("call" in text.split()[:4]), text
        unknown |= set() if size else {text.split()[0]}
    assert len(rows) > 50000
    amds_own = {name for name in unknown if name.startswith("vf")}
    assert unknown - amds_own <= {"int3", "jrcxz", "xbegin"}
