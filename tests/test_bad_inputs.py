"""Every command, given what is no file, is empty, was cut short, or shrinks while it is read."""

import itertools
import os
import re
import subprocess

import pytest
from command_support import COMMANDS, editor_requests, make_inputs
from recordings import at_home
from support import build, clew

# A command, with @ for its input, and a sound file to put there.
READS_A_FILE = {
    "addr2line -e @ main": "crash",
    "symbolizer -e @ main": "crash",
    "index @ -o out": "crash",
    "dwarf find @ main": "crash",
    "dwarf type @ setting": "crash",
    **{f"dwarf {action} @": "crash" for action in ["dump", "lines", "cfi", "verify"]},
    "stack --core core --exe @": "crash",
    "debug --batch -ex bt --core core --exe @": "crash",
}
READS_A_STREAM = {
    "stack --core @": "core",
    "debug --batch -ex bt --core @": "core",
    "profile @ -o out": "perf.data",
}
READS_TEXT = {"resolve @": "report", "debug --batch -x @": "script"}
READS_FOR_AN_EDITOR = {"dap attach coreFile @": "core"}
RUNS_A_PROGRAM = {
    "run -- @": "crash",
    "debug --batch -ex run -- @": "crash",
    "dap launch program @": "crash",
}
READS_BINARY = READS_A_FILE | READS_A_STREAM | READS_FOR_AN_EDITOR
ALL = READS_BINARY | READS_TEXT | RUNS_A_PROGRAM


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return make_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture
def folder(inputs, tmp_path):
    (tmp_path / "core").symlink_to(inputs / "core")
    return tmp_path


def attempt(line, folder, path="./bad", **variables):
    words, text = line.replace("@", path).split(), ""
    if words[0] == "dap":
        words, text = ["dap"], editor_requests(words[1], **{words[2]: words[3]})
    options = at_home(folder)
    options["env"].update(variables)
    return clew(*words, input=text, check=False, timeout=30, **options)


def assert_refused(line, folder, reason):
    done = attempt(line, folder)
    if line.startswith("dap"):
        assert re.search(rf'"success":false,"message":"\./bad: [^"]*({reason})', done.stdout)
    else:
        assert done.returncode == (126 if line.startswith("run") else 1)
        assert re.search(rf"/bad: .*({reason})", done.stderr), done.stderr
    assert not (folder / "out").exists()


def write_start_of(path, folder, size):
    (folder / "bad").write_bytes(path.read_bytes()[:size])
    (folder / "bad").chmod(0o755)


def test_the_tables_have_every_command():
    assert {line.split()[0] for line in ALL} == set(COMMANDS)


@pytest.mark.parametrize("line", ALL)
def test_folder(line, folder):
    (folder / "bad").mkdir()
    assert_refused(line, folder, "directory|folder|not a regular file|denied|Not a program")


@pytest.mark.parametrize("line", READS_A_FILE | READS_FOR_AN_EDITOR | RUNS_A_PROGRAM)
def test_fifo_is_not_waited_for(line, folder):
    os.mkfifo(folder / "bad", 0o755)
    assert_refused(line, folder, "not a regular file|denied|Not a program")


@pytest.mark.parametrize("line", READS_A_STREAM | READS_TEXT)
def test_fifo_is_read_where_a_stream_will_do(line, inputs, folder):
    os.mkfifo(folder / "bad")
    with subprocess.Popen(["cp", inputs / ALL[line], folder / "bad"]) as writer:
        done = attempt(line, folder)
        writer.kill()
    shown = (folder / "out").read_text() if "-o" in line.split() else done.stdout
    assert done.returncode == 0 and re.search(r"\b(main|sourced)\b", shown)


@pytest.mark.parametrize("line", READS_BINARY)
def test_empty_file(line, folder):
    (folder / "bad").touch()
    assert_refused(line, folder, "empty")


@pytest.mark.parametrize("line", READS_BINARY | RUNS_A_PROGRAM)
def test_file_cut_inside_its_header(line, inputs, folder):
    write_start_of(inputs / ALL[line], folder, 40)
    assert_refused(line, folder, "header is damaged|Exec format error")


@pytest.mark.parametrize("line", READS_BINARY)
def test_file_cut_in_half_is_said_to_be(line, inputs, folder):
    sound = inputs / ALL[line]
    write_start_of(sound, folder, sound.stat().st_size // 2)
    done = attempt(line, folder)
    assert done.returncode in (0, 1) and re.search("cut (short|off)", done.stdout + done.stderr)


@pytest.fixture(scope="module")
def shrinker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shrinker")
    return build(folder / "shrink.so", "gcc", "-shared", "-fPIC", "damage/shrink.c")


def runs_while_shrinking(line, path, shrinker):
    """The file loses all but 100 bytes after the first call on it; then after the second..."""
    sound = path.read_bytes()
    for call in itertools.count(1):
        (path.parent / "out").unlink(missing_ok=True)
        settings = {"SHRINK_FILE": str(path), "SHRINK_AT": str(call), "SHRINK_TO": "100"}
        try:
            done = attempt(line, path.parent, path.name, LD_PRELOAD=str(shrinker), **settings)
            has_shrunk = path.read_bytes() != sound
        finally:
            path.write_bytes(sound)
        assert has_shrunk or call > 1
        if not has_shrunk:
            return
        yield done


@pytest.mark.unsanitized
@pytest.mark.parametrize("line, name", [
    *READS_A_FILE.items(),
    ("run -- ./stripped", "crash.debug"),
    ("resolve report", "crash.debug"),
    ("debug --batch -ex run -- ./stripped", "crash.debug"),
    ("dap attach coreFile core", "crash"),
])
def test_mapped_file_that_shrinks_fails_the_command(line, name, inputs, shrinker):
    for done in runs_while_shrinking(line, inputs / name, shrinker):
        assert done.returncode != 0 and re.search(f"{name}: .*it shrank", done.stderr)
        assert not (inputs / "out").exists()


@pytest.mark.unsanitized
def test_sampled_program_that_shrinks_fails_the_profile_once_it_is_mapped(inputs, shrinker):
    """Before that it is only looked at, and is then like any file that has changed."""
    has_failed = False
    for done in runs_while_shrinking("profile -o out", inputs / "work", shrinker):
        has_failed |= done.returncode != 0
        assert re.search("work: .*it shrank" if has_failed else "/work: ", done.stderr)
        assert (done.returncode != 0, (inputs / "out").exists()) == (has_failed, not has_failed)
    assert has_failed


@pytest.mark.unsanitized
@pytest.mark.parametrize("line", ["stack --core @", "profile @ -f folded"])
def test_stream_that_shrinks_gives_the_whole_answer_or_says_why_not(line, inputs, shrinker):
    name = "core" if "core" in line else "perf.data"
    whole = attempt(line, inputs, name).stdout
    for done in runs_while_shrinking(line, inputs / name, shrinker):
        assert done.returncode in (0, 1)
        assert done.stdout == whole or re.search("cut (short|off)", done.stdout + done.stderr)
