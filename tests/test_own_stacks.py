"""A process that captures its own threads or records its pcs, and code made at run time."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

import reports
from crash_support import (
    LINK_CLEW,
    SOURCES,
    build_plain,
    environment,
    only_thread,
    preloaded,
    run_plain,
)
from reports import assert_whole, frame_of, functions, line_with, started
from support import build, build_client, run


@pytest.fixture(scope="module")
def own_threads(tmp_path_factory):
    output = tmp_path_factory.mktemp("threads") / "own_threads"
    return build_client(output, "gcc", "-O2", "-g", "-D_GNU_SOURCE", SOURCES / "own_threads.c")


def threads_by_name(program, way):
    return {t.get("name"): t for t in json.loads(run(program, way).stdout)["threads"]}


def test_all_threads_in_order(own_threads):
    threads = threads_by_name(own_threads, "all")
    assert list(threads) == ["own_threads", "sleeper", "allocator"]
    assert_whole(threads["own_threads"], "capture", "main")
    assert "sleep_in_read" in functions(threads["sleeper"])
    assert "allocate" in functions(threads["allocator"])
    assert all(t["end"] == "outermost" and "not_stopped" not in t for t in threads.values())


def test_one_thread(own_threads):
    assert list(threads_by_name(own_threads, "one")) == ["sleeper"]


def test_threads_that_block_the_signal_cost_only_the_timeout(own_threads):
    threads = threads_by_name(own_threads, "deaf")
    assert threads["deaf allocator"]["not_stopped"] and threads["deaf sleeper"]["not_stopped"]
    assert "sleep_in_read" in functions(threads["deaf sleeper"])
    assert threads["allocator"]["end"] == "outermost"


def test_threads_that_end_meanwhile_are_not_waited_for(own_threads):
    assert "churner" in threads_by_name(own_threads, "churn")


def test_refusals(own_threads):
    taken, unusable, foreign = run(own_threads, "refusals").stdout.splitlines()
    assert "another handler" in taken and "cannot be used" in unusable and "no such" in foreign


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_recorded_pcs_outlast_dlclose_but_not_a_rebuild(tmp_path, build_id):
    def plugin(file, name):
        flags = ["-O0", "-shared", "-fPIC", f"-DNAME={name}", f"-Wl,--build-id={build_id}"]
        return build_plain(tmp_path / file, "plugin.c", *flags)

    plugins = [plugin(f"{name}.so", name) for name in ("first", "other", "third")]
    recorder = build_plain(tmp_path / "recorder", "recorder.c", *LINK_CLEW)
    relative = [f"./{path.name}" for path in plugins]
    with started(recorder, *relative, cwd=tmp_path, env=environment()) as process:
        plugin("third.so", "again")
        lines = process.communicate("\n")[0].splitlines()
    assert process.returncode == 0
    assert lines[0] == f"{recorder} record"
    assert lines[1::3] == [f"{p} {name}" for p, name in zip(plugins, ["first", "other", "?"])]


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_stacks_that_are_named_again_follow_dlclose_and_their_flags(tmp_path, build_id):
    flags = ["-O0", "-fomit-frame-pointer", "-shared", "-fPIC", f"-Wl,--build-id={build_id}"]
    names = ["first", "other"]
    # Their code has the same addresses, and frames of different sizes.
    plugins = [
        build_plain(tmp_path / f"{name}.so", "plugin.c", f"-DNAME={name}", f"-DROOM={room}", *flags)
        for name, room in zip(names, [16, 64])
    ]
    program = build_plain(tmp_path / "again", "stacks_again.c", "-O0", *LINK_CLEW)
    done = run_plain(program, *plugins)
    stacks = [line.split() for line in done.stdout.splitlines()]
    line = line_with(SOURCES / "plugin.c", "    callback();")
    assert [stack[1] for stack in stacks[:4]] == [f"{n}:{at}" for at in (line, 0) for n in names]
    assert stacks == 6 * stacks[:4]
    assert re.findall(r"#1 .* in (\w+)", done.stderr) == 12 * names
    assert re.findall(r"#3 .* in (\w+)", done.stderr) == 24 * ["main"]


@pytest.fixture(scope="module")
def jitted(tmp_path_factory):
    flags = ["-fno-omit-frame-pointer", *LINK_CLEW]
    return build_plain(tmp_path_factory.mktemp("jit") / "jitted", "jitted.c", *flags)


PERF_NAME = "LazyCompile:*fib \033[2Japp.js:3"


def test_registered_code_in_a_crash_report(jitted):
    for done in run_plain(jitted, "registered"), preloaded(jitted, "registered"):
        assert_whole(only_thread(done.stderr), "callback", "made at run time", "main")


def test_stacks_that_are_printed_again_follow_code_that_is_replaced(jitted):
    done = run_plain(jitted, "replaced")
    assert re.findall(r"#2 .* in (\w+) .*\d$", done.stdout, re.M) == 5 * ["main"]


def test_interpreter_that_pushes_its_return_addresses(jitted):
    inside = only_thread(run_plain(jitted, "interpreter").stderr)
    with started(jitted, "interpreter", "wait", states="S", env=environment()) as process:
        (outside,) = reports.stacks(process.pid)
    for thread in inside, outside:
        names = functions(thread)
        assert names[names.index("callback"):][:6] == ["callback", *4 * [None], "main"]
        assert thread["end"] == "outermost"


def test_perf_map_in_a_crash_report(jitted):
    thread = only_thread(run_plain(jitted, "perf").stderr)
    Path(f"/tmp/perf-{thread['id']}.map").unlink()
    assert functions(thread)[:3] == ["callback", PERF_NAME, "main"]


@pytest.mark.parametrize(
    "owner, name", [(-1, PERF_NAME), pytest.param(12345, None, marks=pytest.mark.root)]
)
def test_perf_map_from_outside_unless_a_stranger_wrote_it(jitted, owner, name):
    with started(jitted, "perf", "wait", states="S", env=environment()) as process:
        path = Path(f"/tmp/perf-{process.pid}.map")
        os.chown(path, owner, -1)
        names = functions(reports.stacks(process.pid)[0])
        path.unlink()
    assert names[names.index("callback") + 1] == name


@pytest.fixture(scope="module")
def bitcode(tmp_path_factory):
    output = tmp_path_factory.mktemp("lli") / "interpreted.bc"
    return build(output, "clang-22", "-O2", "-g", "-c", "-emit-llvm", SOURCES / "interpreted.c")


@pytest.mark.parametrize("engine", ["--jit-kind=mcjit", "--jit-linker=jitlink"])
def test_gdb_interface_from_outside(bitcode, engine):
    with started("lli-22", engine, bitcode, "wait") as process:
        reports.wait_until(lambda: {s for s, _ in reports.thread_states(process.pid)} == {"S"})
        thread = reports.stacks(process.pid)[0]
    assert_whole(thread)
    assert frame_of(thread, "compiled_late")["line"] == line_with("crash/interpreted.c", "read(")


@pytest.mark.unsanitized
def test_gdb_interface_in_a_crash_report(bitcode):
    """LLVM's own handler goes first, restores ours, and raises the signal again."""
    done = preloaded("lli-22", "--jit-kind=mcjit", bitcode, CLEW_CRASH_FORMAT="json")
    assert done.returncode == -signal.SIGSEGV
    thread = only_thread(done.stderr)
    assert_whole(thread)
    names = functions(thread)
    assert names[names.index("load"):][:3] == ["load", "compiled_late", "main"]
    assert frame_of(thread, "load")["line"] == line_with("crash/interpreted.c", "the fault")
