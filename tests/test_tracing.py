"""Joining, leaving and killing a program, which is never left stopped, patched or unsignalled."""

import contextlib
import os
import select
import signal
from pathlib import Path

import pytest

from control_support import INSTRUCTION, PASSED, STOPS, THREADS
from reports import started, thread_states, wait_for_states, wait_until
from support import CLEW, build, clew, run

pytest_plugins = ["control_support"]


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


@pytest.fixture(scope="module")
def ordeals(tmp_path_factory):
    program = tmp_path_factory.mktemp("ordeals") / "ordeals"
    return build(program, "gcc", "-g", "-D_GNU_SOURCE", "-pthread", "control/ordeals.c")


@pytest.fixture
def ordeal(debugger, ordeals):
    @contextlib.contextmanager
    def start(way):
        with started(ordeals, way, states="S") as process:
            try:
                yield process
            except BaseException:
                debugger.process.kill()  # what it holds cannot be waited for
                raise

    return start


def prod(process):
    process.stdin.write("\n")


def run_until(debugger, condition):
    wait_until(lambda: debugger("wait", 1)["reason"] == "none" and condition())


def is_asleep(process):
    return {state for state, _ in thread_states(process.pid)} == {"S"}


def attach_and_resume(debugger, process):
    debugger("attach", process.pid)
    debugger("resume")
    run_until(debugger, lambda: is_asleep(process))


def is_readable(stream):
    return select.select([stream], [], [], 0)[0]


def children_of(pid):
    return [int(id) for id in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def rank(*ids):
    """Where that is allowed, a thread then runs only while those before it cannot."""
    for place, id in enumerate(ids):
        os.sched_setaffinity(id, [min(os.sched_getaffinity(0))])
        with contextlib.suppress(PermissionError):
            policy = os.SCHED_FIFO | os.SCHED_RESET_ON_FORK
            os.sched_setscheduler(id, policy, os.sched_param(len(ids) - place))


@pytest.mark.parametrize("way", ["fork", "vfork"])
@pytest.mark.parametrize("ending", [("wait", -1), ("detach",), ("kill",)], ids=str)
def test_the_child_of_a_parent_that_is_killed_in_mid_fork(debugger, ordeal, way, ending):
    with ordeal(way) as process:
        debugger("break", "hit")
        attach_and_resume(debugger, process)
        prod(process)
        wait_until(lambda: children_of(process.pid))
        (child,) = children_of(process.pid)
        wait_for_states(process.pid, "t")
        process.kill()
        debugger(*ending)
        assert [tracer for _, tracer in thread_states(child)] == [0]
        process.stdin.close()
        assert process.stdout.read() == "born\nunharmed\n"


@pytest.mark.parametrize("detaches", [False, True])
def test_an_interrupt_does_not_wait_for_a_vfork_child(debugger, ordeal, detaches):
    with ordeal("vfork") as process:
        first = debugger("break", "hit")["id"]
        debugger("attach", process.pid)
        debugger("resume")
        prod(process)
        run_until(debugger, lambda: is_readable(process.stdout))
        debugger("interrupt")
        stop = debugger("wait", -1)
        assert stop["reason"] == "interrupted" and "vfork" in stop["function"]
        debugger("delete", first)
        debugger("break", "hit")
        debugger("detach" if detaches else "resume")
        process.stdin.close()
        if not detaches:
            assert debugger("wait", -1)["function"] == "hit"
            debugger.finish()
        assert process.wait(timeout=20) == 0


def test_a_leader_that_ends_under_us_does_not_hide_the_end_from_its_parent(debugger, ordeal):
    with ordeal("abdicate") as process:
        debugger("attach", process.pid)
        debugger("resume")
        prod(process)
        run_until(debugger, lambda: "Z" in dict(thread_states(process.pid)))
        debugger("detach")
        process.stdin.close()
        assert process.wait(timeout=20) == 7


def test_an_exec_that_kills_the_leader_of_a_joined_program_is_followed(debugger, ordeal):
    with ordeal("usurp") as process:
        debugger("break", "save_flags")
        debugger("attach", process.pid)
        prod(process)
        process.stdin.close()
        assert debugger("go")["thread"] == process.pid
        debugger.finish()
        assert process.wait(timeout=20) == 0


def test_threads_that_are_killed_while_we_detach_are_not_held(debugger, ordeal):
    with ordeal("crowd") as process:
        prod(process)
        wait_for_states(process.pid, 101 * "S")
        attach_and_resume(debugger, process)
        _, first, *others = sorted(map(int, os.listdir(f"/proc/{process.pid}/task")))
        os.kill(first, signal.SIGUSR1)
        assert debugger("wait", -1)["signal"] == signal.SIGUSR1
        for id in others:
            os.sched_setaffinity(id, [min(os.sched_getaffinity(0))])
        rank(first, debugger.process.pid)
        debugger("detach")
        assert process.wait(timeout=20) == -signal.SIGUSR1


def test_a_program_that_has_died_unseen_is_given_back_to_its_parent(debugger, ordeal):
    with ordeal("rest") as process:
        attach_and_resume(debugger, process)
        process.stdin.close()
        wait_for_states(process.pid, "t")
        debugger("detach")
        assert process.wait(timeout=20) == 7


def test_a_signal_that_suspends_and_is_passed_holds_until_sigcont(debugger, ordeal):
    with ordeal("flags") as process:
        debugger("handle", signal.SIGSTOP, PASSED)
        debugger("break", "save_flags")
        debugger("attach", process.pid)
        process.send_signal(signal.SIGSTOP)
        prod(process)
        debugger("resume")
        assert debugger("wait", 300)["reason"] == "none"
        process.send_signal(signal.SIGCONT)
        assert debugger("wait", -1)["reason"] == "breakpoint"
        debugger.finish()


def test_waits_with_no_timeout_are_ended_only_by_a_handler(debugger, ordeal):
    with ordeal("wait") as process:
        prod(process)
        wait_for_states(process.pid, "SS")
        clew("stack", process.pid)
        attach_and_resume(debugger, process)
        process.send_signal(signal.SIGWINCH)
        run_until(debugger, lambda: is_asleep(process))
        debugger("detach")
        wait_for_states(process.pid, "SS")
        process.send_signal(signal.SIGUSR1)
        assert (process.wait(timeout=20), process.stdout.read()) == (0, "")


def test_clew_run_does_not_end_a_wait_for_a_signal_that_is_ignored(ordeals):
    with started(CLEW, "run", "--", ordeals, "wait") as process:
        prod(process)
        pid = children_of(process.pid)[-1]
        for number in signal.SIGWINCH, signal.SIGUSR1:
            wait_until(lambda: "ShdPnd:\t" + 16 * "0" in Path(f"/proc/{pid}/status").read_text())
            wait_for_states(pid, "SS")
            os.kill(pid, number)
        assert (process.wait(timeout=20), process.stdout.read()) == (0, "")


def test_clew_run_does_not_take_a_cloned_process_with_it(ordeals):
    with started(CLEW, "run", "--", ordeals, "clone") as process:
        rank(children_of(process.pid)[-1], process.pid)
        prod(process)
        assert process.wait(timeout=60) == 0
        process.stdin.close()
        assert process.stdout.read() == "unharmed\n"


@pytest.mark.parametrize("count", [2, 6], ids=["pushf", "popf"])
def test_steps_leave_no_trap_flag_behind(debugger, ordeal, count):
    with ordeal("flags") as process:
        debugger("break", "save_flags")
        debugger("attach", process.pid)
        prod(process)
        debugger("go")
        for _ in range(count):
            debugger("step", INSTRUCTION)
        debugger.finish()


def test_a_programs_own_trap_is_not_lost_behind_a_signal_that_was_put_off(debugger, ordeal):
    with ordeal("trap") as process:
        for number in signal.SIGUSR1, signal.SIGTRAP:
            debugger("handle", number, PASSED)
        debugger("break", "before_trap")
        debugger("attach", process.pid)
        prod(process)
        debugger("go")
        debugger("step", INSTRUCTION)
        process.send_signal(signal.SIGUSR1)
        debugger("step", INSTRUCTION)
        debugger.finish()


def test_a_system_call_that_is_stepped_is_seen_to_rename_its_thread(debugger, ordeal):
    with ordeal("rename") as process:
        debugger("break", "prctl")
        debugger("attach", process.pid)
        prod(process)
        assert debugger("go")["name"] == "ordeals"
        names = [debugger("step", INSTRUCTION)["name"] for _ in range(30)]
        assert names[-1] == "fifteen letters"
        debugger.finish()
