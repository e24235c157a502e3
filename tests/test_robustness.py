"""Sound files in hard surroundings: threads, full disks, closed pipes, terminals, other users."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from command_support import COMMANDS, editor_requests, make_inputs
from file_support import MAIN, TALLY, Stripped, build_tally
from recordings import at_home
from reports import started, thread_states
from support import CLEW, build, build_client, clew, our_frames, run, symbols

STRANGER = 12345


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """One for each way in which a module comes by more files or memory."""
    folder = tmp_path_factory.mktemp("programs")
    linked = Stripped(build_tally(folder / "linked", "gcc", "-gz=zlib")).program
    flags = ["-g", "-O2", "-gsplit-dwarf", "-fdebug-types-section"]
    split = build(folder / "split", "gcc", *flags, MAIN, TALLY)
    shared = [build_tally(folder / name) for name in ("one", "two")]
    run("dwz", "-m", folder / "common", *shared)
    run("xz", build(folder / "a.ko", "gcc", "-g", "-O2", "-c", TALLY))
    return [linked, split, shared[0], folder / "a.ko.xz"]


def test_threads_that_share_handles_answer_as_one_does(tmp_path, programs):
    client = build_client(tmp_path / "client", "gcc", "-g", "damage/shared_handles.c")
    done = run(client, *programs, check=False)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.unsanitized
def test_a_thousand_modules_leave_nothing_behind(tmp_path, programs):
    client = build_client(tmp_path / "client", "gcc", "damage/many_modules.c")
    _, before, after = run(client, *programs).stdout.splitlines()
    assert after == before


def commands(program):
    address = hex(symbols(program)["main"][0])
    report = f"#0  0x0 in ?? ({program}+{address}) (BuildId: abcdef01)\n"
    yield ["addr2line", "-fie", program], address
    yield ["resolve"], report
    place = {"module": str(program), "build_id": "abcdef01", "module_address": address}
    yield ["resolve"], json.dumps({"pc": "0x0", **place, "found_by": "registers"})
    requests = f"{address}\nFRAME {address}\nDATA {symbols(program)['global_QQQQQQ'][0]}\n"
    for options in ["--verbose", "--print-source-context-lines=3", "--output-style=JSON"]:
        yield ["symbolizer", options, "-e", program], requests
    markup = ["module:0:a:elf:abcdef01", "mmap:0:0x9000:load:0:rx:0", f"bt:0:{address}:pc"]
    folder = f"--debug-file-directory={program.parent}"
    yield ["symbolizer", "--filter-markup", folder], "".join("{{{%s}}}\n" % m for m in markup)
    for action, *name in map(str.split, ["dump", "lines", "type holder", "find -xp _"]):
        for form in [[], ["--json"]]:
            yield ["dwarf", action, program, *name, *form], ""


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Every name and path has a mark that can be overwritten."""
    folder = tmp_path_factory.mktemp("marked")
    (folder / "file_QQQQQQ.c").write_text(
        "struct holder { enum { value_QQQQQQ } m_QQQQQQ; struct type_QQQQQQ *p; } global_QQQQQQ;\n"
        "static inline __attribute__((always_inline)) int inner_QQQQQQ(volatile int v_QQQQQQ)\n"
        "{ return v_QQQQQQ; }\n"
        "int main(int count) { return inner_QQQQQQ(count); }\n"
    )
    flags = ["-g", "-O2", "-w", "-Wl,--build-id=0xabcdef01"]
    program = build(folder / "a", "gcc", *flags, folder / "file_QQQQQQ.c")
    (folder / ".build-id" / "ab").mkdir(parents=True)
    (folder / ".build-id" / "ab" / "cdef01.debug").symlink_to(program)
    return program


def test_escapes_and_invalid_utf8_stay_text_in_every_output(marked):
    sound, all_commands = marked.read_bytes(), list(commands(marked))
    marked.write_bytes(sound.replace(b"QQQQQQ", b"\033[\n\xff\xc2\x9b"))
    try:
        results = [(words, clew(*words, input=text)) for words, text in all_commands]
    finally:
        marked.write_bytes(sound)
    for words, done in results:
        shown = done.stdout + done.stderr
        assert not re.search("[\033\x9b\udc80-\udcff]|_.{0,6}\\[\n", shown), words
        assert r"\x1b[\x0a\xff\xc2\x9b" in shown or r"\u001b[\u000a\ufffd\u009b" in shown, words


def test_name_of_a_damaged_section_stays_text(tmp_path, marked):
    (tmp_path / "big").write_bytes(bytes(0x1234))
    run("objcopy", f"--add-section=\033[2J={tmp_path}/big", marked, tmp_path / "a")
    size = (0x1234).to_bytes(8, "little")
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes().replace(size, b"\x7f" * 8))
    assert r": \x1b[2J at 0x" in clew("addr2line", "-e", tmp_path / "a", "0").stderr


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return os.fdopen(writer, "w")


FATES = ["full", "closed", "closed, with the signal ignored"]


def assert_fails_without_output(fate, words, text="", says_why=True, **options):
    def prepare():
        signal.signal(signal.SIGPIPE, signal.SIG_IGN if "ignored" in fate else signal.SIG_DFL)

    with open("/dev/full", "w") if fate == "full" else closed_pipe() as output:
        options.update(input=text.encode(), stdout=output, stderr=subprocess.PIPE)
        done = subprocess.run([CLEW, *words], **options, preexec_fn=prepare, check=False)
    assert done.returncode in (1, -signal.SIGPIPE), words
    assert fate != "full" or not says_why or b"No space left" in done.stderr, words


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return make_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.mark.parametrize("fate", FATES)
def test_output_that_is_lost_gives_a_failing_status(marked, inputs, fate):
    for words, text in commands(marked):
        assert_fails_without_output(fate, words, text)
    for line in [
        "dwarf cfi crash",
        "index crash -o /dev/stdout",
        "stack --core core",
        "stack --core core --json",
        "debug --batch -ex bt --core core",
        "debug --batch -ex run -- ./crash",
        *(f"profile -f {form}" for form in ["script", "folded", "pprof", "svg", "table"]),
    ]:
        assert_fails_without_output(fate, line.split(), **at_home(inputs))
    assert_fails_without_output(fate, ["dap"], editor_requests("launch", program="true"))
    helps = [f"{command} --help" for command in COMMANDS]
    for line in ["--version", "--help", "addr2line -v", "symbolizer -v", *helps]:
        assert_fails_without_output(fate, line.split(), says_why=False)


@pytest.mark.parametrize("fate", FATES)
def test_process_is_let_go_when_the_output_is_lost(tmp_path, fate):
    program = build(tmp_path / "hangs", "gcc", "-g", "-pthread", "hangs.c")
    with started(program, "threads") as process:
        pid = str(process.pid)
        assert_fails_without_output(fate, ["stack", pid])
        assert_fails_without_output(fate, ["debug", "--batch", "-ex", "bt", "-p", pid])
        assert_fails_without_output(fate, ["dap"], editor_requests("attach", pid=process.pid))
        assert not any(tracer for _, tracer in thread_states(process.pid))


def test_run_keeps_the_status_of_a_crash_whose_report_is_lost(inputs):
    for output in open("/dev/full", "w"), closed_pipe():
        with output:
            done = subprocess.run([CLEW, "run", "--", inputs / "crash"], stderr=output, check=False)
        assert done.returncode == 128 + signal.SIGSEGV


@pytest.mark.root
@pytest.mark.parametrize("line", [
    "index crash -o $TMPDIR/old",
    "index crash -o $TMPDIR/new",
    "profile -o $TMPDIR/old",
    "profile -o $TMPDIR/new.svg",
    "stack --core core.zst",
    "debug --batch --core core.zst",
])
def test_full_disk_is_left_as_it_was(inputs, tmp_path, line):
    script = f"""
        export TMPDIR={tmp_path}
        mount -t tmpfs -o size=1 none $TMPDIR && echo kept >$TMPDIR/old || exit
        {CLEW} {line}
        echo $? $(ls -A $TMPDIR) $(cat $TMPDIR/old)
    """
    done = run("unshare", "--mount", "sh", "-c", script, **at_home(inputs))
    assert done.stdout == "1 old kept\n" and "No space left" in done.stderr


def test_command_that_is_killed_while_it_writes_leaves_no_file(tmp_path, marked):
    kill = ["strace", "-o", os.devnull, "-e", "inject=fsync:signal=KILL"]
    done = run(*kill, CLEW, "index", marked, "-o", tmp_path / "a.gsym", check=False)
    assert done.returncode == -signal.SIGKILL and os.listdir(tmp_path) == []


@pytest.mark.unsanitized
def test_short_of_address_space_the_answer_is_whole_or_says_why_not(programs):
    words = [CLEW, "addr2line", "-fie", programs[0], "0x1060"]
    whole, outcomes = run(*words).stdout, set()
    for kilobytes in [*range(64 << 10, 8 << 10, -1 << 10), *range(8 << 10, 0, -64)]:
        done = run("prlimit", f"--as={kilobytes << 10}", *words, check=False)
        if done.returncode == 127:  # the loader's
            break
        outcomes.add(done.stdout == whole)
        assert done.returncode in (0, 1) and (done.stdout == whole or "memory" in done.stderr)
    assert outcomes == {True, False}


@pytest.fixture
def open_folder():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.mark.root
@pytest.mark.parametrize("style", ["LLVM", "JSON"])
def test_root_is_shown_only_source_that_the_owner_of_the_program_could_read(open_folder, style):
    source = open_folder / "inner" / "a.c"
    source.parent.mkdir()
    source.write_text("int main(void) { return 0; } /* secret */\n")
    (open_folder / "link.c").symlink_to(source)
    program = build(open_folder / "a", "gcc", "-g", open_folder / "link.c")

    def is_shown(folder_mode, file_mode):
        source.parent.chmod(folder_mode)
        source.chmod(file_mode)
        options = [f"--output-style={style}", "--print-source-context-lines=1"]
        done = clew("symbolizer", *options, "-e", program, hex(symbols(program)["main"][0]))
        assert ("secret" in done.stdout) != ("owner could not read" in done.stderr)
        return "secret" in done.stdout

    assert is_shown(0o700, 0o600)
    os.chown(program, STRANGER, STRANGER)
    assert is_shown(0o711, 0o644) and not is_shown(0o755, 0o640) and not is_shown(0o700, 0o644)
    os.chown(source, STRANGER, STRANGER)
    assert is_shown(0o755, 0o600)


@pytest.mark.root
def test_thin_archive_cannot_have_root_dump_a_private_object(open_folder):
    member = build(open_folder / "private.o", "gcc", "-g", "-c", TALLY)
    run("ar", "rcT", open_folder / "thin.a", member)
    os.chown(open_folder / "thin.a", STRANGER, STRANGER)
    member.chmod(0o644)
    assert "hidden_square" in clew("dwarf", "dump", open_folder / "thin.a").stdout
    member.chmod(0o600)
    done = clew("dwarf", "dump", open_folder / "thin.a", check=False)
    assert (done.returncode, done.stdout) == (1, "") and "could not read" in done.stderr


def test_link_without_an_id_cannot_borrow_the_strings_of_any_file(tmp_path):
    program = build_tally(tmp_path / "a")
    address, common = [symbols(program)["add_cubes"][0]], tmp_path / "common"
    run("dwz", "-m", common, program, shutil.copy(program, tmp_path / "b"))
    assert "count_one" in clew("dwarf", "dump", program).stdout
    (tmp_path / "link").write_bytes(bytes(common) + b"\0")
    run("objcopy", f"--update-section=.gnu_debugaltlink={tmp_path}/link", program)
    run("objcopy", "--remove-section=.note.gnu.build-id", common)
    assert "count_one" not in clew("dwarf", "dump", program).stdout
    assert our_frames(program, address)[0][-1][0] == "add_cubes"
