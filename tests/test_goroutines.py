"""Stacks of Go programs: goroutines against the runtime's own dump, and the switches of stacks."""

import os
import re
import resource

import pytest
from go_support import (SOURCES, TOOLCHAINS, UNOPTIMIZED, build_go, core_of, report,
                        with_names_changed)
from go_tables import TEXT, Program
from reports import assert_whole, crash, frame_of, functions, line_with, stacks, started
from support import SAMPLES, build, build_client, clew, run

GOROUTINES, MIXED = SOURCES / "goroutines.go", SOURCES / "mixed"
TOPS = {"runtime." + name for name in ["goexit", "mstart", "mcall", "morestack"]}
CALLS_BACK = ["main.go_inner", "c_inner", "main.go_outer", "c_outer"]


def environment(**variables):
    return {**os.environ, "GOTRACEBACK": "crash", **variables}


@pytest.fixture(scope="module", params=TOOLCHAINS)
def go(request):
    return request.param


@pytest.fixture(scope="module")
def program(go, tmp_path_factory):
    output = tmp_path_factory.mktemp("go") / "program"
    return build_go(output, go, GOROUTINES, "-ldflags=-compressdwarf=false")


@pytest.fixture(scope="module")
def mixed(go, tmp_path_factory):
    return build_go(tmp_path_factory.mktemp("go") / "mixed", go, MIXED)


def is_shown(function):
    """Which of its own functions and of the compiler's a runtime prints depends on its release."""
    return not re.search(r"^runtime\.|^panic$|\.func\d+$|\.gowrap\d+$|\.deferwrap\d+$", function)


def read_dump(path):
    """For each goroutine but the one that wrote it: status, frames, creator and parent."""
    found = {}
    for text in path.read_text().split("\n\n")[1:]:
        number, status = re.match(r"goroutine (\d+) [^[]*\[([^],]*)", text).groups()
        calls = re.findall(r"^(\S+)\(.*\)\n\t(\S+):(\d+)", text, re.MULTILINE)
        creator = re.search(r"^created by (\S+)(?: in goroutine (\d+))?\n\t(\S+):(\d+)", text, re.M)
        frames = [call for call in calls if is_shown(call[0])]
        if frames:
            found[int(number)] = status, frames, creator.group(1, 3, 4), int(creator[2] or 0)
    return found


def place(frame):
    return frame["function"], frame["file"], str(frame["line"])


def is_starting(thread):
    """On a busy machine, a thread from pthread_create may not have come to Go's code yet."""
    names = functions(thread)
    return names[-1] == "clone3" and not any(name.startswith("runtime.") for name in names)


def assert_agrees_with_dump(found, dump):
    ours = {}
    for each in found["goroutines"]:
        assert each["end"] == "outermost" and functions(each)[-1] == "runtime.goexit"
        if each["id"] != 1 and not each.get("system"):
            frames = [place(frame) for frame in each["frames"] if is_shown(frame["function"])]
            status = each.get("wait_reason", each["state"])
            ours[each["id"]] = status, frames, place(each["creator"][-1]), each.get("parent", 0)
    assert ours == read_dump(dump) and len(ours) == 9
    assert any(each.get("system") for each in found["goroutines"])
    for thread in found["threads"]:
        assert thread["end"] == "outermost"
        assert functions(thread)[-1] in TOPS or is_starting(thread)


def having(stacks_of, function):
    [found] = [each for each in stacks_of if function in functions(each)]
    return found


def assert_in_order(stack, *wanted):
    assert [name for name in functions(stack) if name in wanted] == list(wanted)
    assert_whole(stack)


def test_live_goroutines_and_a_core_equal_the_runtimes_dump(program, tmp_path):
    dump = tmp_path / "dump"
    with started(program, dump) as process, core_of(process.pid, tmp_path) as core:
        assert_agrees_with_dump(report(process.pid), dump)
        assert_agrees_with_dump(report("--core", core), dump)


@pytest.mark.parametrize("option", [UNOPTIMIZED, "-ldflags=-linkmode=external"])
def test_other_builds_equal_the_runtimes_dump(go, tmp_path, option):
    cgo = str(int("external" in option))
    mode = ["-buildmode=pie"] if "external" in option else []
    other = build_go(tmp_path / "other", go, GOROUTINES, option, *mode, CGO_ENABLED=cgo)
    with started(other, tmp_path / "dump") as process:
        assert_agrees_with_dump(report(process.pid), tmp_path / "dump")


def test_equal_stacks_are_written_once(program, tmp_path):
    with started(program, tmp_path / "dump", 3000) as process:
        assert len(report(process.pid)["goroutines"]) > 3000
        assert clew("stack", "--goroutines", process.pid).stdout.count("\n") < 500


def test_interrupted_and_unstarted_goroutines_have_exact_pcs(program, tmp_path):
    with started(program, tmp_path / "dump", "preempted") as process:
        goroutines = report(process.pid)["goroutines"]
    faulter, spinner = having(goroutines, "main.faulter"), having(goroutines, "main.spinner")
    assert_in_order(faulter, "runtime.sigpanic", "main.faulter")
    assert frame_of(faulter, "main.faulter")["line"] == line_with(GOROUTINES, "// faults")
    assert_in_order(spinner, "runtime.asyncPreempt", "main.spinner")
    assert ["main.sleeper", "runtime.goexit"] in [functions(each) for each in goroutines]


CRASHES = {
    "crash": ["runtime.sigtramp", "runtime.gopanic", "runtime.sigpanic", "main.vary", "main.main"],
    "fatal": ["runtime.systemstack", "runtime.fatalthrow", "main.vary", "main.main"],
    "overflow": ["runtime.newstack", "runtime.morestack", "main.vary", "main.main"],
}


@pytest.mark.parametrize("how", CRASHES)
def test_stripped_program_crosses_to_its_goroutine_as_a_whole_one_does(program, tmp_path, how):
    run("llvm-objcopy-22", "--strip-all", program, tmp_path / "stripped")
    for each in program, tmp_path / "stripped":
        assert_in_order(crash(each, tmp_path / "dump", how, env=environment())[0], *CRASHES[how])


def test_goroutines_that_cannot_be_listed_say_why(program, tmp_path):
    run("llvm-objcopy-22", "--strip-all", program, tmp_path / "stripped")
    reasons = {
        tmp_path / "stripped": "has no DWARF",
        with_names_changed(program, {b"atomicstatus": b"futurestatus"}): "runtime.g.atomicstatus",
    }
    for each, reason in reasons.items():
        with started(each, tmp_path / "dump") as process:
            found = report(process.pid)
        assert not found.get("goroutines") and reason in found["notes"][0]
        assert_in_order(having(found["threads"], "main.reader"), "main.reader", "runtime.goexit")
    with started("sh", "-c", "echo; read line") as process:
        assert "no module that can be read has Go code" in report(process.pid)["notes"][0]


def test_go_calls_c_that_calls_go_twice_over(mixed):
    with started(mixed, env=environment()) as process:
        found = report(process.pid)
    for each in found["threads"], found["goroutines"]:
        assert_in_order(having(each, "c_wait"), "c_wait", *CALLS_BACK, "main.main")


def test_callback_that_sleeps_and_has_left_its_thread(mixed):
    with started(mixed, env=environment(HOW="parked")) as process:
        found = report(process.pid)
    goroutine = having(found["goroutines"], "time.Sleep")
    assert_in_order(goroutine, *CALLS_BACK, "main.main")
    thread = having(found["threads"], "c_inner")
    assert_in_order(thread, "runtime.mcall", "c_inner", "c_outer", "main.main")
    assert "thread" not in goroutine


def test_thread_of_c_that_calls_go(mixed):
    with started(mixed, env=environment(HOW="thread")) as process:
        goroutine = having(report(process.pid)["goroutines"], "c_wait")
    assert_in_order(goroutine, *CALLS_BACK, "c_thread")
    assert not goroutine.get("system")


def test_fault_in_c_is_an_interrupted_frame(mixed):
    thread = crash(mixed, env=environment(HOW="fault"))[0]
    assert_in_order(thread, "c_fault", *CALLS_BACK, "main.main")
    assert frame_of(thread, "c_fault")["line"] == line_with(MIXED / "mixed.c", "/* faults */")


def test_go_in_a_shared_library(go, tmp_path):
    build_go(tmp_path / "libmixed.so", go, MIXED, "-buildmode=c-shared")
    (tmp_path / "host.c").write_text("void c_outer(void); int main(void) { c_outer(); }")
    host = build(tmp_path / "host", "gcc", "host.c", "-L.", "-lmixed", f"-Wl,-rpath,{tmp_path}")
    with started(host) as process:
        found = report(process.pid)
        assert_in_order(stacks(process.pid)[0], "c_wait", *CALLS_BACK, "main")
    assert_in_order(having(found["goroutines"], "c_wait"), "c_wait", *CALLS_BACK, "main")


def test_every_instruction_of_the_switches(mixed, tmp_path):
    tracer = build_client(tmp_path / "tracer", "gcc", "step_tracer.c")
    variables = environment(HOW="stepped", GOMAXPROCS="1", GODEBUG="asyncpreemptoff=1")
    lines = run(tracer, mixed, "stacks", env=variables).stdout.splitlines()
    steps = [line.split("\t") for line in lines]
    for end, _, *names in steps:
        # The first is between stacks, and the second moves one in several instructions.
        if names[0] in ("gogo", "runtime.copystack"):
            continue
        assert end == "outermost" and names[-1] in TOPS, names
        if any(re.search(r"cgo|^c_|go_(inn|out)er|^time.Since", name) for name in names):
            assert names[-4:-2] == ["main.stepped", "main.main"], names
    visited = {step[2].removesuffix(".abi0") for step in steps}
    switches = ["systemstack", "morestack", "mcall", "asmcgocall", "cgocallback", "nanotime1"]
    assert visited >= {"crosscall2", "time.now", *("runtime." + name for name in switches)}


def die_on_aarch64(program, *arguments, **variables):
    folder = program.parent
    (folder / "core").mkdir(exist_ok=True)  # keeps the kernel from dumping the emulator as well
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    run("qemu-aarch64", program, *arguments, check=False, cwd=folder, env=environment(**variables),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (most, most)))
    [core] = folder.glob("qemu_*.core")
    found = report("--core", core, "--exe", program)
    core.unlink()
    return found


def test_aarch64(go, tmp_path):
    port = {"GOARCH": "arm64", "CC": "aarch64-linux-gnu-gcc"}
    pure = build_go(tmp_path / "pure", go, GOROUTINES, **port)
    for how, wanted in CRASHES.items():
        found = die_on_aarch64(pure, "dump", how)
        assert_in_order(found["threads"][0], *wanted)
        assert_agrees_with_dump(found, tmp_path / "dump")
    with_c = build_go(tmp_path / "mixed", go, MIXED, "-ldflags=-extldflags=-static", **port)
    thread = die_on_aarch64(with_c, HOW="fault")["threads"][0]
    assert_in_order(thread, "c_fault", *CALLS_BACK, "main.main")


@pytest.mark.samples
def test_go_1_9_has_no_register_for_its_g_and_keeps_wait_reasons_as_strings():
    folder = SAMPLES / "debug" / "core-go"
    found = report("--core", folder / "core", "--exe", folder / "tmp" / "test")
    assert_in_order(found["threads"][0], "runtime.systemstack", "runtime.sigpanic", "main.main")
    assert all(functions(thread)[-1] in TOPS for thread in found["threads"])
    states = [(each["id"], each.get("wait_reason")) for each in found["goroutines"]]
    assert states == [(1, None), (2, "force gc (idle)"), (3, "GC sweep wait")]


# Each function takes 16 bytes. The program starts in a caller of the top, which must not be shown.
OLD_PROGRAM = """
.globl _start
.org 32
_start: call top
.org 48
top: sub $24, %rsp; call inner
.org 64
inner: sub $40, %rsp; ud2
.org 96
"""


@pytest.mark.parametrize(
    "release, top",
    [(2, "_rt0_go"), (3, "runtime.lessstack"), (16, "runtime.rt0_go"), (20, "runtime.mstart")],
)
def test_tops_and_frame_sizes_in_every_layout_of_the_table(tmp_path, release, top):
    sizes = {"main.below": 0, top: 24, "main.inner": 40}
    table = Program(release, functions=[
        (name, 16 * index, [(4, 0, 1, -1, 0), (12, 0, 2, -1, size)])
        for index, (name, size) in enumerate(sizes.items())
    ])
    source, places = OLD_PROGRAM, [f"-Wl,--section-start=.text={TEXT - 32:#x}"]
    for name, flags, address, contents in table.sections()[1:]:
        (tmp_path / name).write_bytes(contents)
        source += f'.section {name}, "a{"w" * (flags & 1)}"; .incbin "{name}"\n'
        places.append(f"-Wl,--section-start={name}={address:#x}")
    (tmp_path / "old.s").write_text(source)
    layout = "-Wl,--build-id=none"
    old = build(tmp_path / "old", "gcc", "-nostdlib", "-static", "-s", layout, *places, "old.s")
    [thread] = crash(old)
    assert functions(thread) == ["main.inner", top] and thread["end"] == "outermost"
