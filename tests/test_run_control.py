"""The debugger's library on programs with threads, signals, children and plug-ins."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from reports import line_with, started, thread_states, wait_until
from support import CXX_COMPILERS, ROOT, build, build_client, clew, run, symbols

INSTRUCTION, OVER_INSTRUCTION, INTO, OVER, ONWARD, OUT = range(6)
STOPS, PASSED = 1, 2
THREADS = 8


class Driver:
    def __init__(self, process, output):
        self.process, self.output = process, output

    def ask(self, *words):
        self.process.stdin.write("\t".join(map(str, words)) + "\n")
        line = self.process.stdout.readline()
        assert line, self.printed()
        pairs = [item.split("=", 1) for item in line.split("\t")[:-1]]
        answer = {key: int(value) if value.isdigit() else value for key, value in pairs}
        return {**answer, "logs": [value for key, value in pairs if key == "log"]}

    def __call__(self, *words):
        answer = self.ask(*words)
        assert "error" not in answer
        return answer

    def printed(self):
        return Path(self.output.name).read_text()

    def counter(self, *place):
        """A breakpoint that only counts."""
        number = self(*place)["id"]
        self("ignore", number, 1 << 30)
        return number

    def hits(self, number):
        return self("show", number)["hits"]

    def finish(self):
        stop = self("go")
        assert (stop["reason"], stop["status"]) == ("ended", 0), self.printed()
        return stop


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("control")


@pytest.fixture(scope="module")
def driver_program(folder):
    return build_client(folder / "driver", "gcc", "-g", "control/driver.c")


def build_subject(output, *options):
    sources = ["control/subject.c", "control/kinds.S"]
    return build(output, "gcc", "-g", "-D_GNU_SOURCE", "-pthread", *sources, *options)


@pytest.fixture(scope="module")
def subject(folder):
    return build_subject(folder / "subject")


@pytest.fixture(scope="module")
def busy(folder):
    source = ROOT / "tests" / "programs" / "control" / "busy.go"
    run("go", "build", "-gcflags=-N -l", "-o", folder / "busy", source, timeout=300)
    return folder / "busy"


@pytest.fixture
def debugger(driver_program):
    with tempfile.NamedTemporaryFile("a") as output:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": output}
        with subprocess.Popen([driver_program], text=True, bufsize=1, **pipes) as process:
            try:
                yield Driver(process, output)
                process.stdin.close()
                assert process.wait(timeout=60) == 0, Path(output.name).read_text()
            finally:
                process.kill()


def line(text, source="subject.c"):
    return line_with(f"control/{source}", text)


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
def thrower(folder):
    return build(folder / "throws", "g++", "-g", "control/throws.cc")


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


def test_watchpoints_see_changes_in_every_thread_and_run(debugger, subject):
    debugger("break", "change_things")
    debugger("launch", subject, "change")
    debugger("go")
    debugger("watch", "watched.count", 0)
    debugger("watch", "watched.high", 0)
    for _ in range(2):
        stops = [debugger("go") for _ in range(3)]
        assert [(stop["old"], stop["new"]) for stop in stops] == [(0, 1), (0, 9), (1, 5)]
        assert stops[2]["function"] == "change_watched"
        debugger.finish()
        debugger("launch", subject, "change")
        debugger("go")


def test_a_watchpoint_on_a_local_ends_with_its_frame(debugger, subject):
    debugger("temporary", debugger("line", "subject.c", line("counts down"))["id"])
    debugger("launch", subject, "change")
    debugger("go")
    debugger("watch", "left", 0)
    assert "error" in debugger.ask("watch", "recovery", 0)
    assert [debugger("go")["new"] for _ in range(2)] == [1, 0]
    stop = debugger("go")
    assert (stop["reason"], stop["function"]) == ("out of scope", "change_things")
    debugger.finish()


def test_a_watchpoint_that_is_deleted_while_running_has_no_end(debugger, subject):
    debugger("temporary", debugger("line", "subject.c", line("spin 3"))["id"])
    debugger("launch", subject, "spin", 1)
    debugger("go")
    number = debugger("watch", "left", 0)["id"]
    debugger("resume")
    debugger("delete", number)
    assert debugger("wait", -1)["reason"] == "ended"


def test_a_watched_local_whose_frame_is_left_by_a_jump(debugger, subject):
    debugger("line", "subject.c", line("/* abandons */"))
    debugger("launch", subject, "abandon")
    debugger("go")
    debugger("watch", "doomed", 0)
    assert debugger("go")["reason"] == "out of scope"
    debugger.finish()


def test_a_watched_address_on_the_stack_outlasts_its_frame(debugger, subject):
    debugger("temporary", debugger("line", "subject.c", line("counts down"))["id"])
    debugger("launch", subject, "change")
    debugger("go")
    debugger("watch", f"*(int *){debugger('print', '(long)&left')['value']}", 0)
    assert [debugger("go")["new"] for _ in range(2)] == [1, 0]
    assert debugger("go")["reason"] != "out of scope"


def test_a_watched_local_is_followed_when_go_moves_its_stack(debugger, busy):
    debugger("line", "busy.go", line("// tallies", "busy.go"))
    debugger("launch", busy)
    debugger("go")
    before = debugger("print", "&sum")["value"]
    debugger("watch", "sum", 0)
    assert [debugger("go").get("new") for _ in range(2)] == [2, 5003]
    assert debugger("print", "&sum")["value"] != before
    assert debugger("go")["reason"] == "out of scope"


def test_a_system_call_that_our_stops_break_off_is_one_hit(debugger, subject):
    number = debugger.counter("break", "reading_call")
    debugger("break", "hit")
    debugger("launch", subject, "sleep", 10)
    assert [debugger("go")["function"] for _ in range(10)] == ["hit"] * 10
    debugger.finish()
    assert debugger.hits(number) == 2


def test_a_pc_that_is_set_in_a_system_call_is_not_moved_back(debugger, subject):
    with started(subject, "succeed", 1) as process:
        wait_until(lambda: sorted(thread_states(process.pid)) == [("S", 0), ("Z", 0)])
        debugger("attach", process.pid)
        address = debugger("print", "(long)hit")["value"]
        debugger("print", f"$pc = {address}")
        debugger("break", "hit")
        assert debugger("step", INSTRUCTION)["pc"] == address + 1
        debugger("kill")


def test_an_exec_in_a_process_whose_leader_had_ended(debugger, subject):
    with started(subject, "succeed", 3) as process:
        wait_until(lambda: ("Z", 0) in thread_states(process.pid))
        number = debugger.counter("break", "hit")
        debugger("attach", process.pid)
        process.stdin.close()
        debugger.finish()
        assert debugger.hits(number) == 1 + THREADS * 3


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


def code_of(pid):
    with contextlib.ExitStack() as stack:
        tasks = sorted(Path(f"/proc/{pid}/task").iterdir())
        task = next(task for task in tasks if (task / "maps").read_text())
        memory = stack.enter_context(open(task / "mem", "rb", buffering=0))
        found = []
        for row in (task / "maps").read_text().splitlines():
            if "r-xp" in row and "/" in row:
                start, end = (int(part, 16) for part in row.split()[0].split("-"))
                found.append(os.pread(memory.fileno(), end - start, start))
        return found


@pytest.mark.parametrize("way", ["serve", "leaderless"])
def test_detaching_at_any_moment_leaves_the_program_as_it_was(debugger, subject, way):
    with started(subject, way) as process:
        if way == "leaderless":
            wait_until(lambda: ("Z", 0) in thread_states(process.pid))
        code = code_of(process.pid)
        number = debugger("break", "hit")["id"]
        for turn in range(30):
            debugger("if", number, "value == 0" if turn % 2 else "")
            debugger("attach", process.pid)
            if turn % 3 == 0:
                watch = debugger("watch", "total", 0)["id"]
                assert debugger("go")["reason"] in ("watchpoint", "breakpoint")
            debugger("resume")
            debugger("wait", turn % 4)
            debugger("detach")
            if turn % 3 == 0:
                debugger("delete", watch)
            assert all(state != "t" and not tracer for state, tracer in thread_states(process.pid))
        assert code_of(process.pid) == code
        process.stdin.close()
        assert process.wait(timeout=60) == 0


def test_interrupting_and_the_end_of_a_program_that_was_joined(debugger, subject):
    with started(subject, "serve") as process:
        debugger("attach", process.pid)
        debugger("resume")
        assert debugger("wait", 0)["reason"] == "none"
        debugger("interrupt")
        assert debugger("wait", -1)["reason"] == "interrupted"
        assert {state for state, _ in thread_states(process.pid)} == {"t"}
        process.stdin.close()
        debugger.finish()
        assert process.wait(timeout=60) == 0


def test_a_signal_that_is_not_passed_is_not_given_at_a_detach(debugger, subject):
    with started(subject, "serve") as process:
        debugger("attach", process.pid)
        debugger("handle", signal.SIGUSR2, STOPS)
        process.send_signal(signal.SIGUSR2)
        assert debugger("go")["signal"] == signal.SIGUSR2
        debugger("detach")
        process.stdin.close()
        assert process.wait(timeout=60) == 0


def test_a_suspended_program_is_suspended_again(debugger, subject):
    with started(subject, "serve") as process:
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: set(thread_states(process.pid)) == {("T", 0)})
        debugger("break", "hit")
        debugger("attach", process.pid)
        assert debugger("go")["function"] == "hit"
        debugger("detach")
        wait_until(lambda: set(thread_states(process.pid)) == {("T", 0)})
        process.send_signal(signal.SIGCONT)
        process.stdin.close()
        assert process.wait(timeout=60) == 0


def test_a_program_that_is_killed_at_a_stop(debugger, subject):
    debugger("break", "hit")
    pid = debugger("launch", subject, "threads", 100)["pid"]
    debugger("go")
    os.kill(pid, signal.SIGKILL)
    while (stop := debugger("go"))["reason"] != "ended":
        continue
    assert stop["status"] == signal.SIGKILL


def test_the_callers_other_children_are_left_to_it(debugger, subject):
    debugger("spawn")
    number = debugger.counter("break", "hit")
    debugger("launch", subject, "churn", 2)
    debugger.finish()
    assert (debugger.hits(number), debugger("reap")["status"]) == (THREADS * 2 * 25, 7)


def test_killing_leaves_nothing_behind(debugger, subject):
    debugger("break", "hit")
    pid = debugger("launch", subject, "threads", 100)["pid"]
    debugger("go")
    debugger("kill")
    wait_until(lambda: not Path(f"/proc/{pid}").exists())
    assert "No such file" in debugger.ask("launch", "/no/such/program")["error"]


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


def test_the_example_counts_calls(subject, tmp_path):
    example = build_client(tmp_path / "example", "gcc", ROOT / "examples" / "count_calls.c")
    printed = run(example, "hit", subject, "walk", 5).stdout
    assert printed == "hit(0)\nhit(1)\nhit(2)\n5 calls\n"


def test_a_debug_file_that_shrinks_leaves_the_program_unpatched(subject, tmp_path):
    program, debug_file = tmp_path / "subject", tmp_path / "subject.debug"
    run("objcopy", "--only-keep-debug", subject, debug_file)
    run("objcopy", "--strip-debug", f"--add-gnu-debuglink={debug_file}", subject, program)
    with started(program, "serve") as process:
        code = code_of(process.pid)
        commands = ["break hit", f"shell : > {debug_file}", "break churn", "continue"]
        options = [word for command in commands for word in ("-ex", command)]
        done = clew("debug", "--batch", *options, "-p", process.pid, check=False)
        assert done.returncode and "subject.debug" in done.stderr
        assert code_of(process.pid) == code
        process.stdin.close()
        assert process.wait(timeout=60) == 0
