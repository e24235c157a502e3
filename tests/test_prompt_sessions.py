"""`clew debug` and its surroundings: command lines, streams, ends, and a real terminal."""

import contextlib
import fcntl
import os
import re
import select
import signal
import stat
import subprocess
import termios
from pathlib import Path

import pytest
from prompt_support import OURS, answers, ask, batch, build_subject, talk
from reports import started, thread_states, wait_until
from support import build


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    return build_subject(tmp_path_factory.mktemp("console"), "gcc", "console.c")


def test_gdbs_command_lines(console):
    for words in (
        ["--batch", "-ex", "run", "--", console, "-x", "it's $HOME", ""],
        ["-q", "-nx", "-batch", "--ex=run", "--args", console, "-x", "it's $HOME", ""],
    ):
        status, text = talk(*OURS, *words)
        assert status == 0 and text.startswith("<-x>\n<it's $HOME>\n<>\n")
    assert "<a>" in talk(*OURS, console.name, "-batch", "-ex", "r a", cwd=console.parent)[1]
    assert talk(*OURS, console, "a", "b")[0] == 2
    assert talk(*OURS, "-batch", "missing") == (1, "missing: No such file or directory.\n")


def test_batch_exits_as_its_last_command(console):
    assert talk(*OURS, *batch(["bt", "print 1"]), console) == (0, "No stack.\n$1 = 1\n")
    assert talk(*OURS, *batch(["print 1", "bt"]), console)[0] == 1
    assert talk(*OURS, *batch(["quit 2 + 5", "bt"]), console) == (7, "")
    assert talk(*OURS, "-return-child-result", *batch(["run -c 'exit 9'"]), "sh")[0] == 9


def test_a_run_gets_what_was_set_after_symbols_were_read(console, tmp_path):
    (tmp_path / "in").write_text("a line\n")
    (tmp_path / "kept").write_text("kept")
    found = ask(
        console,
        "set args > kept",
        "break tick",
        "delete",
        "set environment GREETING = good day",
        f"cd {tmp_path}",
        'run "$GREETING" i? \'a  b\' {} > out 2>&1',
        "run converse <in >>out",
        "run <missing",
        "run a | b",
        "run 'a",
        cwd=tmp_path,
    )
    assert (tmp_path / "kept").read_text() == "kept"
    assert (tmp_path / "out").read_text() == (
        f"<good day>\n<in>\n<a  b>\n<{{}}>\ngood day in {tmp_path}\n"
        "listening\nheard a line\necho is off\n"
    )
    assert found[7] == "missing: No such file or directory.\n"
    assert "no pipes" in found[8] and "not complete" in found[9]


def test_a_program_rebuilt_before_the_run(tmp_path):
    for name, status in ("old", 1), ("new", 2):
        (tmp_path / f"{name}.c").write_text(f"int main(void) {{ return {status}; }}")
        build(tmp_path / name, "gcc", "-g", f"{name}.c")
    found = ask("old", "info line main", "shell mv new old", "run", cwd=tmp_path)
    assert "exited with code 02" in found[2]


def test_files_with_crlf_and_an_error(console, tmp_path):
    script = tmp_path / "script"
    script.write_bytes(b"# comment\r\n\r\nset pagination off\r\n  print 1\r\n\r\nbt\r\nprint 2\r\n")
    assert talk(*OURS, "-batch", "-x", script, console) == (
        1,
        f"$1 = 1\nNo stack.\n{script}:6: Error in sourced command file.\n",
    )
    script.write_text(f"source {script}\n")
    assert "nested too deeply" in talk(*OURS, "-batch", "-x", script)[1]


def test_a_byte_order_mark_and_a_last_space(console, tmp_path):
    script = tmp_path / "script"
    script.write_bytes(b"\xef\xbb\xbfif 1\r\n\r\necho a\\ \r\necho b\r\nend\r\n")
    assert talk(*OURS, "-batch", "-x", script, console) == (0, "a b")
    assert "a b" in talk(*OURS, console, input=script.read_bytes().decode())[1]


def test_a_command_that_only_gdb_has_is_not_called_undefined(console):
    assert ask(console, "jump 3") == ['clew does not have gdb\'s "jump".  Try "help".\n']


def test_piped_commands_repeat_and_leave_the_program_its_input(console):
    status, text = talk(*OURS, console, input="p 5\r\n\nbt\nstart\nx/2c hostile\n\np 6")
    assert status == 0 and "$1 = 5\n(clew) $2 = 5\n" in text and "$3 = 6" in text
    assert "50 '2'\t74 'J'" in text
    assert "heard a line\n" in talk(*OURS, console, input="run converse\na line\n")[1]


def test_abbreviations_help_and_settings(console):
    found = ask(console, "tb main", "r", "i loc", "outp/x 10", "de", "wh", "help n", "inf sh libc")
    assert "Temporary breakpoint 1, main" in found[1] and found[2].startswith("mode = ")
    assert found[3] == "0xa"
    assert found[4] == 'Ambiguous command "de": detach, delete, define.\n'
    assert "go to the next line" in found[6] and "libc.so.6" in found[7]
    habits = ["pagination off", "confirm off", "width 0", "height unlimited", "p pretty"]
    assert ask(console, *(f"set {habit}" for habit in habits)) == [""] * len(habits)
    assert "can only be: parent" in ask(console, "set follow-fork-mode child")[0]
    # Every command that help lists can be run, bare, with and without a program.
    names = [line.split()[0] for line in ask(console, "help")[0].splitlines()]
    topics = ["info " + line.split()[1] for line in ask(console, "help info")[0].splitlines()]
    skipped = {"quit", "shell", "if", "while", "define", "document", "commands", "detach"}
    bare = [name for name in names + topics if name not in skipped]
    answers(OURS, bare)
    slow = {"rbreak", "info functions", "info variables", "info types", "file"}
    ask(console, *(c for name in bare if name not in slow for c in ("start", name)))


def test_a_breakpoint_waits_for_its_library(console):
    found = ask(console, "break getcwd", "break console.c:999", "run", "info breakpoints")
    assert re.search(r"Breakpoint 1\S*, .*getcwd", found[2])
    assert found[1] == 'No line 999 in file "console.c".\n'
    found = ask(console, "break nothing", "set breakpoint pending off", "break nil", "info b")
    assert found[0] == 'Function "nothing" not defined.\nBreakpoint 1 (nothing) pending.\n'
    assert "<PENDING>" in found[3] and "nil" not in found[3]


def test_text_from_the_target_stays_text(tmp_path):
    source = tmp_path / "evil\033[2J\n.c"
    source.write_text(
        'char *text = "\\033[2J";\nint main(void)\n{\n\treturn !text; /* \033[2J */\n}\n'
    )
    program = build(tmp_path / "evil\033[1m", "gcc", "-g", source)
    script = ["start", "bt", "list", "info source", 'printf "%s", text', "x/s text", "p text"]
    found = ask(program, *script, "info threads", "info functions ^main$", "info line", "break")
    assert not any("\033" in answer for answer in found)
    assert found[1].count("\n") == 1 and "4\t\treturn !text; /* \\x1b[2J */" in found[2]


@pytest.mark.parametrize("options", [[], ["-Wl,-z,pack-relative-relocs"], ["-static-pie"]], ids=str)
def test_pointers_can_be_followed_before_the_run(tmp_path, options):
    program = build_subject(tmp_path, "gcc", "console.c", *options)
    before, _, after = ask(program, "output hostile", "start", "output hostile")
    assert before == after and "title" in before


def test_a_step_that_meets_a_breakpoint_has_switched_no_thread(console):
    found = ask(console, "break converse", "break echoes", f"run converse < {__file__}", "next 99")
    assert "Breakpoint 2, echoes" in found[3] and "Switching" not in found[3]


def test_a_dprintf_does_not_end_a_step(console):
    script = ['dprintf tick,"tick %ld\\n", ticks', "tbreak usleep", "run spin", "finish", "next 4"]
    assert re.fullmatch(r"tick 1\n\d+\t +\S.*\n", ask(console, *script)[4])


def code_of(pid):
    """The program's code as it is in memory."""
    line = next(line for line in Path(f"/proc/{pid}/maps").open() if " r-xp " in line)
    start, end = (int(number, 16) for number in line.split()[0].split("-"))
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), end - start, start)


def end_prompt(prompt, how):
    if how == "closed output":
        prompt.stdout.close()
    elif how == "end of input":
        prompt.stdin.close()
    elif how == "quit":
        prompt.stdin.write("quit\n")
    else:
        prompt.send_signal(signal.Signals[how])
    status = prompt.wait(20)
    if how != "closed output":
        assert status == (-signal.Signals[how] if "SIG" in how else 0)


@contextlib.contextmanager
def piped_prompt(*words, typed, until):
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
    with subprocess.Popen([*OURS, *map(str, words)], **pipes) as prompt:
        try:
            prompt.stdin.write(typed)
            assert any(until in line for line in prompt.stdout)
            yield prompt
        finally:
            prompt.kill()


MOMENTS = {
    "stopped": ("break tick\ncontinue\n", "ticks++"),
    "running": ("break tick if ticks < 0\ncontinue\n", "Continuing"),
    "printing": ("break tick\ncontinue\nwhile 1\nbt\nend\n", "#1"),
}
ENDS = [
    *((moment, how) for moment in MOMENTS for how in ("SIGTERM", "SIGHUP", "closed output")),
    ("stopped", "end of input"),
    ("stopped", "quit"),
    ("running", "SIGPWR"),
]


@pytest.mark.parametrize("moment, how", ENDS)
def test_an_attached_program_outlives_the_prompt(console, moment, how):
    typed, until = MOMENTS[moment]
    with started(console, "spin") as process:
        code = code_of(process.pid)
        with piped_prompt("-p", process.pid, typed=typed, until=until) as prompt:
            end_prompt(prompt, how)
        assert code_of(process.pid) == code
        wait_until(lambda: thread_states(process.pid) in ([("S", 0)], [("R", 0)]))
        talk(*OURS, *batch(["set var goes_on = 0"]), console, process.pid)
        assert process.wait(20) == 0


@pytest.mark.parametrize("how", ["SIGTERM", "closed output"])
def test_a_launched_program_ends_with_the_prompt(console, how):
    with piped_prompt(console, typed="run spin\n", until="spinning") as prompt:
        child = Path(f"/proc/{prompt.pid}/task/{prompt.pid}/children").read_text().strip()
        assert thread_states(child)
        end_prompt(prompt, how)
    assert not thread_states(child)


class Terminal:
    """The prompt on a pseudo-terminal of its own."""

    def __init__(self, state, *words):
        self.master, self.slave = os.openpty()
        self.unread = ""
        self.prompt = subprocess.Popen(
            [*OURS, *map(str, words)],
            **dict.fromkeys(["stdin", "stdout", "stderr"], self.slave),
            env={**os.environ, "XDG_STATE_HOME": str(state), "HOME": str(state), "TERM": "xterm"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        self.expect("(clew) ")
        return self

    def __exit__(self, *_):
        self.prompt.kill()
        self.prompt.wait()
        os.close(self.master)
        os.close(self.slave)

    def expect(self, text):
        """Returns what came before it."""
        while text not in self.unread:
            assert select.select([self.master], [], [], 20)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.master, 4096).decode(errors="replace")
        before, _, self.unread = self.unread.partition(text)
        if text == "(clew) ":
            # libedit shows the prompt before it takes the keyboard.
            wait_until(lambda: not self.is_cooked())
        return before

    def type(self, keys, *expected):
        os.write(self.master, keys.encode())
        return "".join(self.expect(text) for text in expected)

    def command(self, keys, expected):
        return self.type(keys + "\r", expected, "(clew) ")

    def is_cooked(self):
        wanted = termios.ECHO | termios.ICANON
        return termios.tcgetattr(self.slave)[3] & wanted == wanted


def test_editing_and_history(console, tmp_path):
    with Terminal(tmp_path, console) as terminal:
        terminal.command("rint 2 * 3\x01p\x05\x7f4", "$1 = 8")
        terminal.command("print 10 + 1\033[D\033[D\033[D\033[D0", "$2 = 101")
        terminal.command("\033[A\033[A", "$3 = 8")
        terminal.command("", "$4 = 8")
        terminal.type("print 666", "666")
        terminal.type("\x03", "Quit", "(clew) ")
        terminal.type("\x04", "quit")
        assert terminal.prompt.wait(20) == 0 and terminal.is_cooked()
    history = tmp_path / "clew" / "history"
    assert stat.S_IMODE(history.stat().st_mode) == 0o600 and "666" not in history.read_text()
    with Terminal(tmp_path, console) as terminal:
        terminal.command("\033[A\033[A", "$1 = 101")
        terminal.prompt.terminate()
        assert terminal.prompt.wait(20) == -signal.SIGTERM and terminal.is_cooked()


def test_completion(console, tmp_path):
    with Terminal(tmp_path, console) as terminal:
        terminal.command("tbr\thea\t", "Temporary breakpoint 1 at")
        terminal.command("info bre\t", "in heard at")
        terminal.command("print 1 + goes_\t", "$1 = 2")
        assert "stepi" in terminal.type("st\t", "(clew) ")
        terminal.command("art", "main (argc=1")
        terminal.command("print *arg\tv", "/console")


def test_ctrl_c_stops_the_program_and_spares_it_at_the_prompt(console, tmp_path):
    with Terminal(tmp_path, console) as terminal:
        terminal.type("run spin\r", "spinning")
        terminal.type("\x03", "Program received signal SIGINT, Interrupt.", "(clew) ")
        terminal.type("\x03", "Quit", "(clew) ")
        terminal.type("quit\r", "Quit anyway? (y or n) ")
        terminal.command("n", "Not confirmed.")
        terminal.command("print goes_on = 0", "$1 = 0")
        assert "SIGINT" not in terminal.command("continue", "exited normally")


def test_ctrl_c_stops_an_attached_program_and_a_loop(console, tmp_path):
    with started(console, "spin") as process, Terminal(tmp_path, "-p", process.pid) as terminal:
        terminal.type("continue\r", "Continuing.")
        terminal.type("\x03", "received signal SIGINT", "(clew) ")
        terminal.type("while 1\r", ">")
        terminal.type("print 1\r", ">")
        terminal.type("end\r", "$20 = 1")
        terminal.type("\x03", "Quit", "(clew) ")
        terminal.command("detach", "detached]")
        assert process.poll() is None


def test_a_program_that_reads_the_terminal_keeps_its_modes(console, tmp_path):
    with Terminal(tmp_path, console) as terminal:
        terminal.command("tbreak tick", "Temporary breakpoint 1")
        terminal.type("run converse\r", "listening")
        assert "secret" not in terminal.command("secret", "Temporary breakpoint 1, tick")
        terminal.command("shell stty -a", " echo ")
        terminal.type("continue\r", "heard secret", "echo is off")
        terminal.type("\x04", "exited normally", "(clew) ")
        terminal.type("quit\r")
        assert terminal.prompt.wait(20) == 0 and terminal.is_cooked()


def test_a_watched_global_goes_and_comes_with_its_library(tmp_path):
    program = build_subject(tmp_path, "gcc", "escapes.c")
    libraries = {}
    for name in "ours", "other":
        source = tmp_path / f"{name}.c"
        source.write_text(f"int {name} = 5; void count(void) {{ {name}++; }}")
        libraries[name] = build(tmp_path / f"{name}.so", "gcc", "-g", "-shared", "-fPIC", source)
    start = "run {ours} {other} {ours}".format(**libraries)
    *_, first, second, end = ask(program, "tbreak count", start, "watch ours", "c", "c", "c")
    for stop in first, second:
        assert "Old value = 5\nNew value = 6\ncount () at " in stop and "ours.c" in stop
    assert "exited normally" in end


def test_a_frame_that_is_guessed_is_marked(tmp_path):
    options = "-g0", "-fno-asynchronous-unwind-tables"
    program = build_subject(tmp_path, "gcc", "escapes.c", *options)
    *_, stack = ask(program, "set backtrace past-main on", "run", "bt")
    assert [line.endswith(" [guessed]") for line in stack.splitlines()[:2]] == [False, True]


def test_an_enumerator_of_128_bits(tmp_path):
    source = tmp_path / "wide.cc"
    source.write_text("enum wide : __int128 { far = (__int128)3 << 64 | 1 } one; int main() {}")
    (shown,) = ask(build(tmp_path / "wide", "g++", "-g", source), "ptype one")
    assert f"far = {3 << 64 | 1:#x}" in shown
