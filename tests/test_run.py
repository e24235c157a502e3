"""`clew run`: the program behaves as it would alone, and a crash is reported."""

import fcntl
import os
import pty
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from reports import (
    assert_whole, crash, frame_of, functions, line_with, started, wait_for_states, wait_until,
)
from support import CLEW, build, clew, run

# LeakSanitizer cannot run in a clew that is itself traced, or has changed its user.
NO_LEAK_CHECK = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture(scope="module")
def crashes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space")
    return build(folder / "crashes", "gcc", "-O2", "-g", "-D_GNU_SOURCE", "crashes.c")


def test_python_crash_is_followed_from_strlen_through_libffi_to_start():
    command = ["python3.11d", "-c", "import ctypes; ctypes.string_at(0)"]
    (thread,) = crash(*command)
    assert_whole(thread)
    assert "strlen" in functions(thread)[0] and thread["frames"][0]["line"] > 0
    assert "libffi" in frame_of(thread, "ffi_call")["module"]
    assert functions(thread)[-1] == "_start"

    gdb = run("gdb", "-nx", "-batch", "-ex", "run", "-ex", "bt", "--args", *command).stdout
    theirs = re.findall(r"^#\d+ .* at \S*?([^/\s]+):(\d+)$", gdb, re.MULTILINE)
    ours = [(Path(f["file"]).name, str(f["line"])) for f in thread["frames"] if "line" in f]
    assert len(theirs) > 15 and ours[: len(theirs)] == theirs


@pytest.mark.parametrize(
    "way, name, cause",
    [
        ("null_store", "SIGSEGV", "null pointer"),
        ("divide", "SIGFPE", "division by zero"),
        ("trap", "SIGILL", "illegal instruction"),
        ("fail_assertion", "SIGABRT", "aborted"),
        ("past_end_of_file", "SIGBUS", "end of a mapped file"),
        ("overflow", "SIGSEGV", "stack overflow"),
        ("overflow_with_handler", "SIGSEGV", "stack overflow"),
        ("forbidden_call", "SIGSYS", "seccomp"),
        ("ignored", "SIGSEGV", "null pointer"),
    ],
)
def test_signal_and_cause(crashes, way, name, cause):
    done = clew("run", "--", crashes, way, check=False)
    assert done.returncode == 128 + getattr(signal, name)
    assert re.search(f"crashed: {name} \\(.*{cause}", done.stderr)
    assert f" in {way}" in done.stderr and " in _start" in done.stderr
    assert done.stdout == "" and len(done.stderr.splitlines()) < 40


def test_inlined_frame_has_line_column_and_caret(crashes):
    line = line_with("crashes.c", "/* the fault */")
    (thread,) = crash(crashes, "null_store")
    inlined, outer = thread["frames"][:2]
    assert (thread["signal"], thread["fault_address"]) == ("SIGSEGV", "0x0")
    assert (inlined["function"], inlined["line"], inlined["inlined"]) == ("store", line, True)
    assert (outer["function"], outer["pc"]) == ("null_store", inlined["pc"])
    assert inlined["build_id"] in run("readelf", "-n", crashes).stdout

    text = clew("run", "--", crashes, "null_store", check=False).stderr.splitlines()
    at = next(i for i, shown in enumerate(text) if f"crashes.c:{line}:{inlined['column']}" in shown)
    assert "/* the fault */" in text[at + 1]
    assert text[at + 1][text[at + 2].index("^")] == "="


def test_caret_with_tabs_crlf_and_wide_bytes(tmp_path):
    source = "int main(void) {\r\n\t/* é\033 */ int *volatile p = 0;\treturn *p;\r\n}\r\n"
    (tmp_path / "odd.c").write_bytes(source.encode())
    program = build(tmp_path / "odd", "clang-22", "-g", tmp_path / "odd.c")
    text = subprocess.run([CLEW, "run", program], capture_output=True).stderr.decode()
    code, caret = [line for line in text.split("\n") if " | " in line]
    assert code[caret.index("^"):] == "*p;" and "\033" not in text
    os.utime(program, (0, 0))
    assert "newer than the program" in clew("run", program, check=False).stderr


@pytest.mark.unsanitized
def test_report_is_raw_where_memory_is_too_short_for_names(crashes):
    results = [
        run("prlimit", f"--as={megabytes << 20}", CLEW, "run", crashes, "divide", check=False)
        for megabytes in range(12, 30, 2)
    ]
    assert {done.returncode for done in results} == {136}
    assert any("cut short" in done.stderr and "#0" in done.stderr for done in results)


@pytest.mark.parametrize("way, count", [("one_of_many", 5), ("after_main_exits", 4)])
def test_every_thread_is_reported_the_guilty_one_first(crashes, way, count):
    threads = crash(crashes, way)
    assert len(threads) == count
    assert_whole(threads[0], "store", "null_store", "guilty")
    assert threads[0]["name"] == 'bad\033[2J"'
    assert [thread for thread in threads if "signal" in thread] == threads[:1]
    assert sum("idle" in functions(thread) for thread in threads) == 3
    text = clew("run", crashes, way, check=False).stderr
    assert "3 threads, sleeping in pause" in text and "\033" not in text


def test_crash_in_the_constructor_of_a_library_has_a_whole_stack(tmp_path):
    source = tmp_path / "early.c"
    source.write_text("__attribute__((constructor)) void early(void) { __builtin_trap(); }")
    library = build(tmp_path / "early.so", "gcc", "-shared", "-fPIC", source)
    (thread,) = crash("env", f"LD_PRELOAD={library}", "true")
    assert_whole(thread, "early")


def test_threads_that_have_not_run_yet_have_whole_stacks(crashes):
    for _ in range(3):
        assert [thread["end"] for thread in crash(crashes, "among_newborns")] == 51 * ["outermost"]


def test_threads_that_crash_together_give_one_report(crashes):
    done = clew("run", crashes, "all_at_once", check=False)
    assert (done.returncode, done.stderr.count("crashed: SIGSEGV")) == (139, 1)


@pytest.mark.parametrize("way, status", [("handled", 41), ("in_child", 0), ("none", 0)])
def test_no_report_unless_the_program_itself_dies(crashes, way, status):
    done = clew("run", crashes, way, check=False)
    assert (done.returncode, done.stderr) == (status, "")


def test_streams_status_and_children():
    script = "cat; echo err >&2; grep TracerPid /proc/self/status; exit 7"
    done = clew("run", "--", "sh", "-c", script, input="in\n", check=False)
    assert (done.returncode, done.stdout, done.stderr) == (7, "in\nTracerPid:\t0\n", "err\n")


def test_signal_settings_and_descriptors_are_inherited_as_they_are():
    def settings(*prefix):
        def prepare():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGBUS, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

        options = {"preexec_fn": prepare, "env": {**os.environ, "ASAN_OPTIONS": "handle_sigbus=0"}}
        status = run(*prefix, "grep", "^Sig[BI]", "/proc/self/status", **options)
        return status.stdout + run(*prefix, "ls", "/proc/self/fd").stdout

    assert settings(CLEW, "run", "--") == settings()


def test_closing_a_stream_is_seen_at_its_other_end():
    with started(CLEW, "run", "sh", "-c", "echo; exec >&-; read x; exit 5") as process:
        assert select.select([process.stdout], [], [], 20)[0] and process.stdout.read() == ""
        process.stdin.write("\n")
        assert process.wait(20) == 5


def test_crash_after_exec(crashes):
    (thread,) = crash("sh", "-c", 'exec "$0" null_store', crashes)
    assert_whole(thread, "store", "null_store", "main")


@pytest.mark.parametrize("command, status", [("/nonexistent", 127), ("/etc/passwd", 126)])
def test_program_that_cannot_run(command, status):
    done = clew("run", command, check=False)
    assert done.returncode == status and f"{command}: cannot run" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_request_to_end_is_passed_on_and_not_reported(number):
    with started(CLEW, "run", "sh", "-c", "echo; exec sleep 60", stderr=subprocess.PIPE) as process:
        process.send_signal(number)
        assert (process.wait(20), process.stderr.read()) == (-number, "")


def test_sigquit_shows_where_a_program_hangs():
    with started(CLEW, "run", "sh", "-c", "echo; read x", stderr=subprocess.PIPE) as process:
        process.send_signal(signal.SIGQUIT)
        assert process.wait(20) == 131 and "crashed: SIGQUIT" in process.stderr.read()


COUNTER = """
import os, select, signal, sys
for number in signal.SIGINT, signal.SIGTERM:
    signal.signal(number, lambda number, _: os.write(1, b"<%d>" % number))
print("ready", os.getpid(), flush=True)
while not select.select([0], [], [], 0.01)[0]:  # Python may not run a handler until a call returns
    pass
print("read", sys.stdin.readline(), flush=True)
"""


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_handled_signal_arrives_once(send):
    with started(CLEW, "run", sys.executable, "-c", COUNTER, start_new_session=True) as process:
        send(process.pid, signal.SIGTERM)
        assert process.stdout.read(4) == "<15>"
        time.sleep(0.2)
        assert process.communicate("x\n")[0].split() == ["read", "x"]


WAITER = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
print(flush=True)
signal.sigwait([signal.SIGTERM])
print("again" if signal.sigtimedwait([signal.SIGTERM], 0.3) else "once")
"""


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_awaited_signal_arrives_once(send):
    with started(CLEW, "run", sys.executable, "-c", WAITER, start_new_session=True) as process:
        send(process.pid, signal.SIGTERM)
        assert process.stdout.read() == "once\n"


def test_signal_to_the_parent_reaches_ours():
    script = f'trap "echo told" USR1; {CLEW} run sh -c "kill -USR1 \\$PPID; sleep 0.2"; echo $?'
    assert run("sh", "-c", script).stdout == "told\n0\n"


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_fault_that_is_sent_is_the_programs(send):
    options = {"stderr": subprocess.PIPE, "start_new_session": True}
    with started(CLEW, "run", "sh", "-c", "echo; read x", **options) as process:
        send(process.pid, signal.SIGBUS)
        assert process.wait(20) == 135 and "crashed: SIGBUS" in process.stderr.read()


def test_stop_and_continue_of_the_program_alone():
    with started(CLEW, "run", "sh", "-c", "echo; echo $$; read x; exit 4") as process:
        program = int(process.stdout.readline())
        os.kill(program, signal.SIGSTOP)
        wait_for_states(process.pid, "T")
        os.kill(program, signal.SIGCONT)
        process.stdin.write("\n")
        assert process.wait(20) == 4


def test_kill_that_gives_no_warning_is_named():
    done = clew("run", "sh", "-c", "kill -KILL $$", check=False)
    assert done.returncode == 137 and "died of signal 9" in done.stderr


def test_blocked_report_can_be_ended(crashes):
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    with subprocess.Popen([CLEW, "run", crashes, "null_store"], stderr=writer) as process:
        wait_until(lambda: Path(f"/proc/{process.pid}/syscall").read_text().startswith("1 0x2 "))
        process.terminate()
        assert process.wait(20) == -signal.SIGTERM
    os.close(reader)
    os.close(writer)


def test_program_dies_with_a_killed_clew():
    with started(CLEW, "run", "sh", "-c", "echo; exec sleep 60") as process:
        process.kill()
        assert select.select([process.stdout], [], [], 20)[0] and process.stdout.read() == ""


class Terminal:
    def __init__(self, *command, **environment):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            os.execvpe(command[0], command, {**os.environ, "TERM": "xterm", **environment})
        self.seen = ""

    def expect(self, pattern):
        while not (found := re.search(pattern, self.seen)):
            assert select.select([self.fd], [], [], 20)[0], self.seen
            self.seen += os.read(self.fd, 65536).decode()
        return found

    def type(self, text):
        os.write(self.fd, text.encode())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.fd)


def test_ctrl_c_and_ctrl_z_under_a_shell():
    with Terminal("bash", "--norc", "-i", COUNTER=COUNTER, HISTFILE="") as terminal:
        terminal.type(f'{CLEW} run {sys.executable} -c "$COUNTER"\n')
        program = terminal.expect(r"ready (\d+)\s")[1]
        terminal.type("\x03")
        terminal.expect("<2>")
        terminal.type("\x1a")
        terminal.expect("Stopped")
        wait_for_states(program, "t")
        terminal.type("fg; echo status $?\n")
        wait_for_states(program, "S")
        terminal.type("words\n")
        terminal.expect(r"read words(.|\n)*status 0")
        assert terminal.seen.count("<2>") == 1


def test_program_that_suspends_itself_under_a_shell():
    with Terminal("bash", "--norc", "-i", HISTFILE="") as terminal:
        terminal.type(f"{CLEW} run sh -c 'kill -TSTP $$; exit 6'\n")
        terminal.expect("Stopped")
        terminal.type("fg; echo status $?\n")
        terminal.expect("status 6")


def test_program_that_makes_its_own_group_keeps_the_terminal():
    with Terminal("bash", "--norc", "-i", HISTFILE="") as terminal:
        terminal.type(f"{CLEW} run timeout 60 sh -c 'echo $((6 * 7)); exec sleep 60'\n")
        terminal.expect("42")
        terminal.type("\x03")
        terminal.expect(r"42(.|\n)*[$#] $")
        script = "import os; os.setpgrp(); print(input().upper())"
        terminal.type(f"{CLEW} run {sys.executable} -c '{script}'\nwords\n")
        terminal.expect("WORDS")


@pytest.mark.parametrize("no_color, has_color", [("", True), ("1", False)])
def test_colour_on_a_terminal_unless_forbidden(crashes, no_color, has_color):
    with Terminal(str(CLEW), "run", str(crashes), "null_store", NO_COLOR=no_color) as terminal:
        terminal.expect("_start")
        assert ("\033[" in terminal.seen) == has_color


@pytest.mark.parametrize(
    "compiler, kind", [("gcc", "address"), ("gcc", "leak"), ("clang-22", "address")]
)
def test_leak_sanitizer_runs_untraced(tmp_path, compiler, kind):
    source = "#include <stdlib.h>\nint main(void) { for (int i = 0; i < 9; i++) (void)!malloc(9); }"
    (tmp_path / "leak.c").write_text(source)
    program = build(tmp_path / "leak", compiler, f"-fsanitize={kind}", tmp_path / "leak.c")
    done = clew("run", "env", program, check=False)
    assert done.returncode == run(program, check=False).returncode != 0
    assert done.stderr.count("running untraced") == 1 and "detected memory leaks" in done.stderr


def test_refused_tracing_runs_untraced(tmp_path):
    inner = [CLEW, "run", "sh", "-c", "exit 3"]
    done = run("strace", "-f", "-o", tmp_path / "log", *inner, check=False, env=NO_LEAK_CHECK)
    assert done.returncode == 3 and done.stderr.count("running untraced") == 1


@pytest.mark.root
@pytest.mark.parametrize("prefix", [[], ["env"]], ids=["at once", "after exec"])
def test_set_uid_program_keeps_its_privileges(prefix):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chmod(folder, 0o755)
        ours, identity = shutil.copy(CLEW, folder), shutil.copy("/usr/bin/id", folder)
        os.chown(identity, 1, 1)
        os.chmod(identity, 0o4755)
        script = Path(folder, "1")  # which id takes for a user
        script.write_text(f"#!{identity} -u\n")
        script.chmod(0o755)
        done = run(ours, "run", *prefix, identity, "-u", user=65534, env=NO_LEAK_CHECK)
        environment = {**NO_LEAK_CHECK, "PATH": ":/usr/bin"}
        by_script = run(ours, "run", *prefix, "1", user=65534, env=environment, cwd=folder)
    assert done.stdout == "1\n" and done.stderr.count("running untraced") == 1
    assert by_script.stdout == "1\n" and "running untraced" in by_script.stderr
