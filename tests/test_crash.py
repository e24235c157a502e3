"""The crash handler, preloaded and linked. The programs' malloc exits if the handler calls it."""

import fcntl
import os
import re
import shutil
import signal
import subprocess

import pytest

import reports
from crash_support import (
    LINK_CLEW,
    PRELOAD,
    build_plain,
    environment,
    limit_stack_and_core,
    only_thread,
    preloaded,
    run_plain,
    without_pcs,
)
from reports import assert_whole, frame_of, functions, line_with
from support import BUILD, clew, run

FAULT = ["shop::Till<long>::read(int const*) const", "shop::Till<long>::total(int) const"]


@pytest.fixture(scope="module")
def dying(tmp_path_factory):
    return build_plain(tmp_path_factory.mktemp("dying") / "dying", "dying.cc")


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    return build_plain(tmp_path_factory.mktemp("linked") / "linked", "linked.c", *LINK_CLEW)


def death(*command, of=signal.SIGSEGV, **settings):
    done = preloaded(*command, CLEW_CRASH_FORMAT="json", **settings)
    assert done.returncode == -of, done.stderr
    return only_thread(done.stderr)


def assert_names_the_fault(thread):
    assert_whole(thread, *FAULT)
    assert thread["frames"][0]["line"] == line_with("crash/dying.cc", "// the fault")


@pytest.mark.parametrize(
    "way, number",
    [
        ("fault", signal.SIGSEGV),
        ("null-call", signal.SIGSEGV),
        ("thread-fault", signal.SIGSEGV),
        ("abort", signal.SIGABRT),
        ("assert", signal.SIGABRT),
        ("throw", signal.SIGABRT),
        ("trap", signal.SIGILL),
        ("divide", signal.SIGFPE),
    ],
)
def test_report_is_that_of_clew_run(dying, way, number):
    ours = death(dying, way, of=number)
    theirs = reports.crash(dying, way)[0]
    assert without_pcs(ours) == without_pcs(theirs)
    assert [ours[key] for key in ("signal", "cause", "name")] == [
        theirs[key] for key in ("signal", "cause", "name")
    ]
    assert ours["end"] == "outermost"
    assert ("fault(void*)" if way == "thread-fault" else "main") in functions(ours)


def test_text_has_the_source_line_and_no_colour_in_a_pipe(dying):
    text = preloaded(dying, "fault").stderr
    assert f"in {FAULT[0]} at " in text and "// the fault\n" in text and "\033" not in text


@pytest.mark.parametrize("form", ["zlib", "zstd", "separate", "split"])
def test_debug_info_is_unpacked_and_found_without_malloc(dying, tmp_path, form):
    program = tmp_path / "dying"
    if form == "split":
        build_plain(program, "dying.cc", "-gsplit-dwarf")
    elif form == "separate":
        run("objcopy", "--only-keep-debug", dying, tmp_path / "dying.dbg")
        run("objcopy", "-S", f"--add-gnu-debuglink={tmp_path}/dying.dbg", dying, program)
    else:
        run("llvm-objcopy-22", f"--compress-debug-sections={form}", dying, program)
    assert_names_the_fault(death(program, "fault"))


@pytest.mark.parametrize("way", ["overflow", "thread-overflow"])
def test_stack_overflow_is_folded(dying, way):
    done = preloaded(dying, way)
    assert done.returncode == -signal.SIGSEGV
    assert "SIGSEGV (stack overflow)" in done.stderr and " in overflow" in done.stderr
    assert re.search(r"repeats? \d{3,} more times", done.stderr)
    assert len(done.stderr.splitlines()) < 40


def test_threads_that_crash_at_once_give_one_whole_report(dying):
    for _ in range(5):
        assert_names_the_fault(death(dying, "many-threads"))


def test_exit_in_another_thread_does_not_cut_the_report_off(dying):
    assert_names_the_fault(death(dying, "exit-meanwhile"))


def test_signal_stacks_of_ended_threads_are_given_back(dying):
    done = preloaded(dying, "churn")
    assert done.returncode == 0 and 10 < len(done.stdout.splitlines()) < 200


def test_no_descriptor_free(dying, tmp_path):
    assert_names_the_fault(death(dying, "fault", "descriptors"))
    preloaded(dying, "fault", "descriptors", CLEW_CRASH_FILE=tmp_path / "report")
    assert FAULT[0] in (tmp_path / "report").read_text()


@pytest.mark.unsanitized
@pytest.mark.parametrize("lack", ["descriptor-limit", "memory"])
def test_what_cannot_be_symbolized_is_left_for_resolve(dying, lack):
    done = preloaded(dying, "fault", lack, CLEW_CRASH_FORMAT="json")
    assert done.returncode == -signal.SIGSEGV
    assert_names_the_fault(only_thread(clew("resolve", input=done.stderr).stdout))


@pytest.mark.unsanitized
def test_program_too_large_to_map_again_is_reported_from_memory(dying, tmp_path):
    program = shutil.copy(dying, tmp_path)
    os.truncate(program, 1 << 30)
    done = preloaded(program, "fault", "memory", CLEW_CRASH_FORMAT="json")
    assert "line" not in only_thread(done.stderr)["frames"][0]
    assert_names_the_fault(only_thread(clew("resolve", input=done.stderr).stdout))


@pytest.fixture(scope="module")
def heavy(tmp_path_factory):
    """A program whose debug info takes tens of milliseconds and of megabytes to inflate."""
    program = tmp_path_factory.mktemp("heavy") / "python"
    run("llvm-objcopy-22", "--compress-debug-sections=zstd", shutil.which("python3.11d"), program)
    return program


@pytest.mark.parametrize("limit", [{"CLEW_CRASH_TIMEOUT_MS": 1}, {"CLEW_CRASH_MEMORY_MB": 1}])
def test_frames_past_a_limit_are_raw(heavy, limit):
    crash = ["-SIc", "import faulthandler; faulthandler._read_null()"]
    done = preloaded(heavy, *crash, CLEW_CRASH_FORMAT="json", **limit)
    assert done.returncode == -signal.SIGSEGV
    raw = only_thread(done.stderr)
    assert any("cut short" in frame.get("missing", "") for frame in raw["frames"])
    resolved = only_thread(clew("resolve", input=done.stderr).stdout)
    assert without_pcs(resolved) == without_pcs(death(heavy, *crash))


@pytest.mark.parametrize("lack", ["nothing", "timers"])
def test_it_dies_with_stderr_a_full_pipe(dying, lack):
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    env = environment(LD_PRELOAD=PRELOAD, CLEW_CRASH_TIMEOUT_MS=200)
    done = subprocess.run(
        [dying, "fault", lack], stderr=writer, env=env, timeout=30, preexec_fn=limit_stack_and_core
    )
    assert done.returncode == -signal.SIGSEGV
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("way, number", [("fault", signal.SIGSEGV), ("abort", signal.SIGABRT)])
def test_a_closed_pipe_does_not_change_the_signal(dying, way, number):
    reader, writer = os.pipe()
    os.close(reader)
    env = environment(LD_PRELOAD=PRELOAD)
    done = subprocess.run([dying, way], stderr=writer, env=env, preexec_fn=limit_stack_and_core)
    assert done.returncode == -number
    os.close(writer)


@pytest.mark.root
@pytest.mark.unsanitized
@pytest.mark.parametrize("way, status", [("fault", -signal.SIGSEGV), ("abort", 134)])
def test_it_dies_as_pid_1(dying, way, status):
    preload = ["env", f"LD_PRELOAD={PRELOAD}"]
    done = run_plain("unshare", "--pid", "--fork", *preload, dying, way)
    assert done.returncode == status
    assert done.stderr.startswith("Process 1 ") and " in main at " in done.stderr


def test_the_fatal_signal_has_the_details_and_the_pc_of_the_fault(dying):
    """These are what a core dump records."""
    show = ["-ex", "p/x $pc", "-ex", "p $_siginfo.si_code"]
    gdb = ["gdb", "-nx", "-batch", "-ex", f"set exec-wrapper env LD_PRELOAD={PRELOAD}"]
    steps = ["-ex", "run", *show, "-ex", "continue", *show, "-ex", "continue"]
    done = run_plain(*gdb, *steps, "--args", dying, "fault")
    values = re.findall(r"^\$\d = (\w+)", done.stdout, re.MULTILINE)
    assert len(values) == 4 and values[:2] == values[2:]
    assert "terminated with signal SIGSEGV" in done.stdout and FAULT[0] in done.stderr


def test_report_goes_to_a_file_or_a_descriptor(dying, tmp_path):
    done = preloaded(dying, "fault", CLEW_CRASH_FILE=tmp_path / "crash.%p", CLEW_CRASH_FD=1)
    (report,) = tmp_path.iterdir()
    assert report.read_text().startswith(f"Process {report.suffix[1:]} ")
    assert done.stdout == done.stderr == ""
    done = preloaded(dying, "fault", CLEW_CRASH_FILE=tmp_path / "no" / "such", CLEW_CRASH_FD=1)
    assert FAULT[0] in done.stdout and done.stderr == ""


@pytest.mark.parametrize("way", ["mends", "mends-once", "jumps", "raise-returns"])
def test_silence_if_an_earlier_handler_recovers(linked, way):
    done = run_plain(linked, way)
    assert (done.returncode, done.stdout, done.stderr) == (0, "handler\n", "")


@pytest.mark.parametrize(
    "way", ["restores", "raises", "fails-once", "chains", "chains-in-a-circle"]
)
def test_report_if_another_handler_gives_up(linked, way):
    done = run_plain(linked, way)
    assert (done.returncode, done.stdout) == (-signal.SIGSEGV, "handler\n")
    thread = only_thread(done.stderr)
    assert_whole(thread, "fault", "main")
    assert thread["cause"] == "access not permitted"


def test_abort_is_reported_though_its_handler_returns(linked):
    done = run_plain(linked, "abort-returns")
    assert (done.returncode, done.stdout) == (-signal.SIGABRT, "handler\n")
    assert "main" in functions(only_thread(done.stderr))


@pytest.mark.parametrize(
    "way", ["prepared-thread", pytest.param("small-stack", marks=pytest.mark.unsanitized)]
)
def test_overflow_in_a_linked_program(linked, way):
    done = run_plain(linked, way)
    assert done.returncode == -signal.SIGSEGV
    thread = only_thread(done.stderr)
    assert thread["cause"] == "stack overflow" and thread["end"] == "outermost"


def test_linked_and_preloaded_is_one_report(linked):
    assert_whole(death(linked, "plain"), "fault", "main")


def test_report_goes_to_a_callback(linked):
    done = run_plain(linked, "sink")
    assert (done.returncode, done.stderr) == (-signal.SIGSEGV, "")
    assert_whole(only_thread(done.stdout), "fault", "main")


@pytest.mark.parametrize("way", ["sink-faults", "sink-overflows", "sink-hangs"])
def test_it_dies_though_the_callback_fails(linked, way):
    assert run_plain(linked, way).returncode == -signal.SIGSEGV


def test_a_fault_while_symbolizing_costs_only_that_module(tmp_path):
    options = ["crash/faulty_inflate.c", "-gz", *LINK_CLEW]
    done = run_plain(build_plain(tmp_path / "packed", "linked.c", *options), "plain")
    assert done.returncode == -signal.SIGSEGV
    thread = only_thread(done.stderr)
    assert "cut short" in thread["frames"][0]["missing"]
    assert any(name and name.startswith("__libc_start") for name in functions(thread))
    assert_whole(only_thread(clew("resolve", input=done.stderr).stdout), "fault", "main")


@pytest.mark.root
@pytest.mark.unsanitized
def test_without_proc(linked):
    script = f"mount -t tmpfs none /proc && exec {linked} plain"
    done = run_plain("unshare", "--mount", "sh", "-c", script)
    assert done.returncode == -signal.SIGSEGV
    assert_whole(only_thread(done.stderr), "fault", "main")


def test_report_from_the_programs_own_handler(linked):
    done = run_plain(linked, "own-handler")
    assert done.returncode == 3
    thread = only_thread(done.stderr)
    assert_whole(thread, "fault", "main")
    assert frame_of(thread, "fault")["line"] == line_with("crash/linked.c", "*guarded_page = 1")


def names_in(text):
    return re.findall(r"^  #\d+ +0x\w+ in (\w+)", text, re.MULTILINE)


def test_printing_the_stack_leaves_the_process_as_it_was(linked):
    done = run_plain(linked, "goes-on")
    assert done.returncode == 0
    assert names_in(done.stderr)[:2] == names_in(done.stdout)[:2] == ["report_and_go_on", "main"]


def test_printing_the_stack_from_a_handler(linked):
    done = run_plain(linked, "prints")
    names = names_in(done.stderr)
    assert done.returncode == 3 and [names[0], *names[2:4]] == ["handler", "fault", "main"]


GO_SOURCE = """package main
// int zero(void) { return 0; }
import "C"
func main() {
    done := make(chan bool)
    go func() { defer func() { done <- recover() != nil }(); var p *C.int; *p = C.zero() }()
    println(<-done)
}
"""


@pytest.mark.unsanitized
def test_go_recovers_from_its_faults_undisturbed(tmp_path):
    (tmp_path / "main.go").write_text(GO_SOURCE)
    run("go", "build", "-o", "recovers", "main.go", cwd=tmp_path)
    done = preloaded(tmp_path / "recovers")
    assert (done.returncode, done.stderr) == (0, "true\n")


@pytest.mark.parametrize("library, pattern", [
    ("crash", r"pthread_create|clew_crash_\w+"),
    ("compat", r"_UL?(x86_64|aarch64)_\w+|unw_backtrace2?|backtrace(_\w+)?"),
])
def test_drop_ins_export_only_their_interface(library, pattern):
    names = run("nm", "-Dj", "--defined-only", BUILD / f"libclew-{library}.so").stdout.split()
    assert [name for name in names if not re.fullmatch(pattern, name)] == ["clew_jit_registry_1"]
