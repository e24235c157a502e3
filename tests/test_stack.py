"""`clew stack`: the right stacks, from a process that is left as it was."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from reports import (
    assert_whole, frame_of, functions, pcs, stacks, started, thread_states, wait_for_states,
    wait_until,
)
from support import CLEW, ROOT, build, clew, run

NOBODY = 65534


@pytest.fixture(scope="module")
def hangs(tmp_path_factory):
    return build(tmp_path_factory.mktemp("hangs") / "hangs", "gcc", "-O1", "-g", "hangs.c")


@pytest.fixture
def public_folder():
    """One that another user can reach, with a copy of clew."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chmod(folder, 0o755)
        shutil.copy(CLEW, folder)
        yield Path(folder)


def as_nobody(folder, *arguments, **options):
    environment = {"ASAN_OPTIONS": "detect_leaks=0"}
    return run(f"{folder}/clew", *arguments, user=NOBODY, group=NOBODY, env=environment, **options)


def assert_free(process):
    assert process.poll() is None
    assert all(state not in "tT" and not tracer for state, tracer in thread_states(process.pid))


def test_python_threads_have_the_pcs_that_eu_stack_finds():
    with started("python3.11d", ROOT / "bench/programs/sleepers.py", states="S" * 201) as python:
        ours = stacks(python.pid)
        wait_for_states(python.pid, "S" * 201)
        text = run("eu-stack", "-q", "-n", "0", "-p", python.pid).stdout
    theirs = re.findall(r"^TID (\d+):\n((?:#.*\n)*)", text, re.MULTILINE)
    assert {thread["id"]: pcs(thread) for thread in ours} == {
        int(tid): [int(line.split()[1], 16) for line in lines.splitlines()] for tid, lines in theirs
    }
    assert len(ours) == 201 and all(thread["end"] == "outermost" for thread in ours)


def test_state_and_system_call_and_grouping(hangs):
    with started(hangs, "threads", states="SSSSSS") as process:
        threads = stacks(process.pid)
        wait_for_states(process.pid, "SSSSSS")
        text = clew("stack", threads[3]["id"]).stdout
        assert_free(process)
    assert {(thread["state"], thread["syscall"]) for thread in threads} == {("sleeping", "pause")}
    assert threads[0]["id"] == process.pid and "main" in functions(threads[0])
    assert text.count(" in worker ") == 1 and "5 threads, sleeping in pause" in text
    assert all(str(thread["id"]) in text for thread in threads)


def test_main_thread_that_has_exited(hangs):
    with started(hangs, "main_exits", states="SSSSSZ") as process:
        threads = stacks(process.pid)
    assert len(threads) == 5
    for thread in threads:
        assert_whole(thread)
        assert frame_of(thread, "worker")["line"]


def test_threads_that_come_and_go(hangs):
    with started(hangs, "churn") as process:
        for _ in range(25):
            assert "main" in functions(stacks(process.pid)[0])
            assert_free(process)


def test_process_that_keeps_calling_exec(hangs):
    with started(hangs, "exec") as process:
        results = [clew("stack", process.pid, check=False, timeout=30) for _ in range(40)]
        assert_free(process)
    assert [done.stderr for done in results if done.returncode] == []


def test_stopped_process_stays_stopped(hangs):
    with started(hangs, "threads", states="SSSSSS") as process:
        process.send_signal(signal.SIGSTOP)
        wait_for_states(process.pid, "TTTTTT")
        assert {thread["state"] for thread in stacks(process.pid)} == {"stopped"}
        wait_for_states(process.pid, "TTTTTT")
        process.send_signal(signal.SIGCONT)
        wait_for_states(process.pid, "SSSSSS")


def test_no_signal_is_lost_under_a_storm_of_stops(hangs):
    with started(hangs, "count") as process:
        is_over = threading.Event()
        sent = []

        def pester():
            while not is_over.wait(0.0002):
                for number in signal.SIGSTOP, signal.SIGRTMIN, signal.SIGCONT, signal.SIGRTMIN:
                    os.kill(process.pid, number)
                sent.append(2)

        def received():
            process.stdin.write("\n")
            return int(process.stdout.readline())

        pesterer = threading.Thread(target=pester)
        pesterer.start()
        try:
            for _ in range(25):
                assert stacks(process.pid)
        finally:
            is_over.set()
            pesterer.join()
        wait_until(lambda: received() == sum(sent))
        assert_free(process)


def test_vfork_parent_is_unwound_and_left_free(hangs):
    with started(hangs, "vfork", states="D") as process:
        (thread,) = stacks(process.pid)
        assert_free(process)
        process.stdin.write("\n")
        assert process.stdout.readline() == "woke\n"
    assert (thread["state"], thread["syscall"]) == ("uninterruptible", "vfork")
    assert thread["not_stopped"] and functions(thread)[1:3] == ["wait_for_vfork_child", "main"]
    assert thread["end"] == "outermost"


def test_no_stop_causes_no_eintr(hangs):
    with started(hangs, "epoll", states="S") as process:
        (thread,) = stacks(process.pid, "--no-stop")
        process.kill()
        assert process.stdout.read() == ""
    assert_whole(thread, "epoll_wait", "main")


def calls_that_ended(process):
    """Of waits.c, which is killed."""
    wait_until(lambda: set(thread_states(process.pid)) == {("S", 0)})
    process.kill()
    return set(process.stdout.read().split())


def test_calls_that_a_stop_would_break_off_go_on(tmp_path):
    program = build(tmp_path / "waits", "gcc", "-O1", "-g", "-pthread", "waits.c")
    with started(program, "timed", states="SSSSSS") as process:
        threads = stacks(process.pid)
        assert calls_that_ended(process) == set()
    assert not threads[0].get("not_stopped") and threads[1]["not_stopped"]
    callers = "main", "poll_events", "await_signal", "receive", "await_completion", "overfill_pipe"
    for thread, caller in zip(threads, callers, strict=True):
        assert_whole(thread)
        assert caller in functions(thread)


def test_sleepers_that_need_a_frame_pointer_are_stopped_and_wait_on(tmp_path):
    program = build(tmp_path / "waits", "gcc", "-O0", "-g", "-pthread", "waits.c")
    with started(program, "endless", states="SSSSS") as process:
        threads = stacks(process.pid)
        assert calls_that_ended(process) == set()
    for thread in threads:
        assert_whole(thread)
    assert "poll_events" in functions(threads[1]) and not threads[1].get("not_stopped")


def test_sleeper_that_a_signal_has_stopped_is_not_called_unstopped(hangs):
    with started(hangs, "epoll", states="S") as process:
        process.send_signal(signal.SIGSTOP)
        wait_for_states(process.pid, "T")
        (thread,) = stacks(process.pid)
    assert thread["state"] == "stopped" and not thread.get("not_stopped")


def test_sleepers_that_keep_waking_have_whole_stacks(hangs):
    with started(hangs, "ticks") as process:
        for _ in range(25):
            (thread,) = stacks(process.pid)
            assert_whole(thread)
            assert "main" in functions(thread)
            assert_free(process)


@pytest.mark.parametrize("command", [[], [shutil.which("sleep"), "100"]], ids=["exit", "exec"])
def test_sleeper_that_ends_the_other_threads_leaves_no_stale_stack(tmp_path, command):
    program = build(tmp_path / "leaves", "gcc", "-O1", "-g", "-pthread", "leaves.c")
    with started(program, *command, states="SS") as process:
        done = clew("stack", "--json", process.pid, check=False)
    if done.returncode:
        assert not command and "has ended" in refusal(done)
    else:
        for thread in json.loads(done.stdout)["threads"]:
            assert "module" in thread["frames"][0]


def test_no_stop_finds_frames_that_need_the_frame_pointer(tmp_path):
    program = build(tmp_path / "hangs", "gcc", "-O0", "-g", "hangs.c")
    with started(program, "threads", states="SSSSSS") as process:
        unstopped, stopped = stacks(process.pid, "--no-stop"), stacks(process.pid)
    assert [pcs(thread) for thread in unstopped] == [pcs(thread) for thread in stopped]
    assert frame_of(unstopped[0], "main")["found_by"] == "scan"


def test_running_thread_is_unwound_from_the_vdso_but_only_if_stopped(hangs):
    with started(hangs, "spin") as process:
        assert stacks(process.pid, "--no-stop")[0]["end"] == "running"
        wait_until(lambda: stacks(process.pid)[0]["frames"][0]["module"] == "[vdso]")
        for _ in range(10):
            (thread,) = stacks(process.pid)
            assert thread["end"] == "outermost" and "main" in functions(thread)


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("fate", ["deleted", "replaced"])
def test_program_whose_file_is_gone(tmp_path, fate, build_id):
    link = f"-Wl,--build-id={build_id}"
    program = build(tmp_path / "hangs", "gcc", "-O1", "-g", link, "hangs.c")
    with started(program, states="S") as process:
        program.unlink()
        if fate == "replaced":
            build(program, "gcc", "-O1", "-g", link, "-Drest=other", "hangs.c")
        (thread,) = stacks(process.pid)
    assert functions(thread)[1:3] == ["rest", "main"] and frame_of(thread, "rest")["line"]


def library_and_user(folder, *options):
    options = ["-O1", "-g", "-shared", "-fPIC", *options]
    library = build(folder / "libhangs.so", "gcc", *options, "hangs.c")
    return library, build(folder / "user", "gcc", f"-L{folder}", f"-Wl,-rpath,{folder}", "-lhangs")


@pytest.mark.root
@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_replaced_library_is_read_from_memory_without_privileges(public_folder, linker):
    library, user = library_and_user(public_folder, f"-fuse-ld={linker}")
    with started(user, states="S", user=NOBODY, group=NOBODY) as process:
        library.unlink()
        build(library, "gcc", "-g", "-shared", "-fPIC", "-Drest=other", "hangs.c")
        text = as_nobody(public_folder, "stack", process.pid).stdout
        wait_for_states(process.pid, "S")
        privileged = stacks(process.pid)[0]
    assert re.search(r" in rest\+.*\n.* in main\+(.|\n)* in _start", text) and "guessed" not in text
    assert frame_of(privileged, "rest")["line"]


@pytest.mark.root
def test_files_are_read_in_the_targets_mount_namespace(tmp_path):
    (tmp_path / "host").mkdir()
    (tmp_path / "inside").mkdir()
    library_and_user(tmp_path / "host", "-Drest=other")
    library, _ = library_and_user(tmp_path / "inside")
    shutil.copy(tmp_path / "host/user", tmp_path / "inside/user")
    run("objcopy", "--only-keep-debug", library, tmp_path / "inside/hidden.debug")
    # The debug file is behind an absolute link, which only leads to it inside the namespace.
    (tmp_path / "inside/libhangs.debug").symlink_to(tmp_path / "host/hidden.debug")
    shutil.copy(tmp_path / "inside/hidden.debug", tmp_path / "libhangs.debug")
    run("objcopy", "-g", f"--add-gnu-debuglink={tmp_path}/libhangs.debug", library)
    script = f"mount --bind {tmp_path}/inside {tmp_path}/host && exec {tmp_path}/host/user"
    with started("unshare", "-m", "sh", "-c", script, states="S") as process:
        (thread,) = stacks(process.pid)
    assert_whole(thread)
    assert frame_of(thread, "rest")["line"]


@pytest.mark.root
def test_debug_file_of_a_chrooted_process_with_a_newline_in_its_path(tmp_path):
    folder = tmp_path / "odd\nfolder"
    folder.mkdir()
    program = build(folder / "hangs", "gcc", "-g", "-static", "hangs.c")
    run("objcopy", "--only-keep-debug", program, folder / "hangs.debug")
    run("objcopy", "-S", f"--add-gnu-debuglink={folder}/hangs.debug", program)
    with started("unshare", "-m", "-R", tmp_path, "/odd\nfolder/hangs", states="S") as process:
        frame = frame_of(stacks(process.pid)[0], "rest")
    assert frame["module"] == "/odd\nfolder/hangs" and frame["line"]


@pytest.mark.root
def test_root_is_not_shown_source_that_the_owner_could_not_read(public_folder):
    source = public_folder / "secret.c"
    shutil.copy(ROOT / "tests/programs/hangs.c", source)
    program = build(source.with_name("hangs"), "gcc", "-g", source)
    source.chmod(0o600)
    with started(program, states="S", user=NOBODY) as process:
        assert "pause();" not in clew("stack", process.pid).stdout
        os.chown(source, NOBODY, NOBODY)
        assert "pause();" in clew("stack", process.pid).stdout


def refusal(done):
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def test_process_that_has_vanished():
    with subprocess.Popen(["true"]) as process:
        wait_for_states(process.pid, "Z")
        assert "has ended" in refusal(clew("stack", process.pid, check=False))
    assert "no such process" in refusal(clew("stack", process.pid, check=False))


def test_process_that_is_already_traced(hangs):
    with started(CLEW, "run", "sh", "-c", 'echo; echo $$; exec "$0"', hangs) as tracer:
        pid = tracer.stdout.readline().strip()
        tracer.stdout.readline()
        wait_for_states(pid, "S")
        message = refusal(clew("stack", pid, check=False))
        assert f"already being traced by process {tracer.pid}" in message and "--no-stop" in message
        assert "main" in functions(stacks(pid, "--no-stop")[0])


@pytest.mark.root
@pytest.mark.parametrize("options", [[], ["--no-stop"]])
def test_process_of_another_user(hangs, public_folder, options):
    with started(hangs) as process:
        message = refusal(as_nobody(public_folder, "stack", *options, process.pid, check=False))
    assert "another user" in message and "sudo" in message


@pytest.mark.root
def test_refusal_names_ptrace_scope(hangs, public_folder):
    """Not every kernel has Yama, so its file is staged, and the refusal is for another reason."""
    target = shutil.copy(hangs, public_folder)
    os.chmod(target, 0o711)
    script = (
        "mount -t tmpfs none /proc/sys/kernel && mkdir /proc/sys/kernel/yama && "
        "echo 1 >/proc/sys/kernel/yama/ptrace_scope && ASAN_OPTIONS=detect_leaks=0 "
        f'exec setpriv --reuid {NOBODY} {public_folder}/clew stack "$0"'
    )
    with started("env", target, user=NOBODY) as process:
        message = refusal(run("unshare", "-m", "sh", "-c", script, process.pid, check=False))
    assert "ptrace_scope is 1" in message and "sysctl" in message


@pytest.mark.parametrize("arguments", [[], ["x"], ["0"], ["1", "2"], ["--nonsense", "1"]])
def test_wrong_usage(arguments):
    assert clew("stack", *arguments, check=False).returncode == 2
