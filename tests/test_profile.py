"""`clew profile` on what perf records of real programs, beside `perf script`."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from recordings import (
    DWARF,
    MARKS,
    at_home,
    folded,
    parse_script,
    perf_script,
    profile,
    record,
    record_command,
    share,
    work_program,
)
from support import CLEW, PROGRAMS, build, build_client, clew, llvm_frames, run, symbols

OUTERMOST = {"_start", "clone3", "__clone3", "__GI___clone3", "runtime.goexit.abi0"}


def compare_with_perf(data):
    """Every stack that perf has whole is the same in ours. Returns ours."""
    ours = parse_script(profile(data, "--no-inline").stdout)
    theirs = parse_script(perf_script(data, "--no-inline"))
    assert [heading for heading, _ in ours] == [heading for heading, _ in theirs]
    for (heading, mine), (_, frames) in zip(ours, theirs):
        # perf may go on past the end, by the frame pointer.
        ends = [i for i, frame in enumerate(frames) if frame.function in OUTERMOST]
        whole = frames[: ends[0] + 1] if ends else []
        if len(whole) < 2 or any(frame.file == "[unknown]" for frame in whole):
            continue
        # In some processes perf overlooks the loader's tables, and skips frames by frame pointers.
        if any("/ld-linux" in frame.file for frame in whole):
            seen = {(frame.address, frame.file) for frame in whole}
            mine = [f for f in mine if (f.address, f.file) in seen or "/ld-linux" not in f.file]
        assert [(f.address, f.file) for f in mine] == [(f.address, f.file) for f in whole], heading
        for frame, other in zip(mine, whole):
            assert frame.name == other.name or is_known_to_differ(frame, other), heading
    return [frames for _, frames in ours]


def is_known_to_differ(frame, perfs):
    """perf names fewer stubs and no stripped Go, and takes any version of a symbol."""
    stems = {name.split("@")[0] for name in (frame.name, perfs.name)}
    # perf stretches _init, which has no size, over the PLT's first entry.
    is_stub = "@plt" in frame.name + perfs.name or perfs.name.startswith("_init+")
    return len(stems) == 1 or perfs.name == "[unknown]" or is_stub


def whole_share(stacks):
    return sum(frames[-1].name not in MARKS for frames in stacks) / len(stacks)


def test_python(data):
    script = "import json, zlib; zlib.compress(json.dumps([*range(99999)]).encode())"
    record(data, ["--call-graph", "dwarf,32768"], "python3.11d", "-c", script)
    assert whole_share(compare_with_perf(data)) > 0.9


def test_parallel_build(data, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.cc").write_text("#include <utility>\nauto f() { return 1; }\n")
    record(data, ["--call-graph", "dwarf,32768"], "make", "-sj3", "a.o", "b.o", "c.o")
    stacks = compare_with_perf(data)
    assert whole_share(stacks) > 0.9
    assert any(frame.function == "toplev::main" for frames in stacks for frame in frames)


def test_rust(data, tmp_path):
    source = PROGRAMS / "profile" / "work.rs"
    run("rustc", "-O", "-g", source, "-o", tmp_path / "work")
    record(data, DWARF, tmp_path / "work", 200000)
    assert whole_share(compare_with_perf(data)) > 0.9
    assert share(folded(data), "work::tally") > 0.5


@pytest.mark.parametrize("flags", ["", "-s -w"])
def test_go(data, tmp_path, flags):
    source = PROGRAMS / "profile" / "work.go"
    run("go", "build", f"-ldflags={flags}", "-o", tmp_path / "work", source)
    record(data, DWARF, tmp_path / "work", 100000)
    compare_with_perf(data)
    stacks = folded(data, "--no-inline")
    in_sort = {stack for stack in stacks if "sort.Sort" in stack}
    assert in_sort and all("main.tally" in stack for stack in in_sort)
    assert any(stack[1].startswith("runtime.goexit") for stack in in_sort)


@pytest.mark.parametrize(
    "options",
    [DWARF, [*DWARF, "-z"], [*DWARF, "--buildid-mmap"], [*DWARF, "--sample-cpu", "-c", "500000"]],
    ids=["plain", "zstd", "buildid-mmap", "period"],
)
def test_threads_fork_and_exec(data, tmp_path, work, options):
    other = work_program(tmp_path / "other", "-DLEAF=other_leaf", "-fuse-ld=lld")
    record(data, options, work, "family", 30, other)
    compare_with_perf(data)
    stacks = folded(data)
    leaves = {(stack[0], name) for stack in stacks for name in stack if name.endswith("leaf")}
    assert leaves == {("named thread", "leaf"), ("work", "leaf"), ("other", "other_leaf")}
    assert not any(stack[1] in MARKS for stack in stacks if "repeat" in stack)


def test_32_bit_child(data, tmp_path, work):
    other = work_program(tmp_path / "other", "-DLEAF=other_leaf", "-m32")
    record(data, DWARF, work, "family", 30, other)
    stacks = [stack for stack in folded(data) if "other_leaf" in stack]
    assert {(stack[1], stack.count("recurse")) for stack in stacks} == {("_start", 4)}


def test_folder_of_threads(data, work):
    record(data, [*DWARF, "--threads=cpu", "-z"], work, "family", 30, work)
    assert (data / "data.0").exists()
    assert whole_share(compare_with_perf(data)) > 0.9


def lines_in(text, program):
    """All but the frames of other files, where perf's choice among aliases may differ."""
    return [line for line in text.split("\n") if not line.endswith(")") or str(program) in line]


@pytest.mark.parametrize("options", [[], ["-g"]], ids=["no-stacks", "frame-pointers"])
def test_script_is_perfs_to_the_byte(data, tmp_path, options):
    program = work_program(tmp_path / "work", "-O0", "-no-pie")
    record(data, options, program, "plain", 30)
    ours = lines_in(profile(data, "--no-inline").stdout, program)
    assert ours == lines_in(perf_script(data, "--no-inline"), program)
    assert sum("leaf+0x" in line for line in ours) > 10


@pytest.mark.parametrize("events", ["cpu-clock:u,page-faults:u", "{cpu-clock,task-clock}:Su"])
def test_several_events(data, work, events):
    record(data, [*DWARF, "--no-inherit"], work, "plain", 30, events=events)
    compare_with_perf(data)
    names = {stack[0] for stack in folded(data)}
    assert len(names) == 2
    for name in names:
        periods = re.findall(rf" (\d+) +{name}: ", perf_script(data))
        assert folded(data, "-e", name.split(":")[0]).total() == len(periods)
        assert folded(data, "-e", name, "--by-period").total() == sum(map(int, periods))
    done = profile(data, "-e", "cycles", check=False)
    assert done.returncode == 1 and "no event of that name; it has cpu-clock" in done.stderr


def test_inlined_calls_are_llvms(data, work):
    record(data, DWARF, work, "plain", 50)
    stacks = [frames for _, frames in parse_script(profile(data).stdout)]
    in_work = [s for s in stacks if next(f for f in s if f.file != "inlined").file == str(work)]
    for frames, places in zip(in_work, llvm_frames(work, [s[0].address for s in in_work])):
        assert [f.function for f in frames[: len(places) - 1]] == [name for name, _ in places[:-1]]
        assert frames[len(places) - 1].file == str(work)
    assert share(folded(data), "repeat", "leaf", "inlined_step") > 0.1
    assert share(folded(data, "--no-inline"), "inlined_step") == 0


def test_stack_deeper_than_its_copy_is_marked(data, work):
    record(data, ["--call-graph", "dwarf,1024"], work, "deep", 30)
    stacks = folded(data)
    assert {stack[1] for stack in stacks if "leaf" in stack} == {"[truncated]"}
    count = sum(n for stack, n in stacks.items() if stack[1] == "[truncated]")
    summary = profile(data).stderr
    assert f"{count} of {stacks.total()} stacks" in summary
    assert "only 1024 bytes of the stack; record with --call-graph dwarf,4096" in summary

    record(data, ["--call-graph", "dwarf,32768"], work, "deep", 30)
    deep = [stack for stack in folded(data) if "leaf" in stack]
    assert {(stack[1], stack.count("recurse")) for stack in deep} == {("_start", 201)}


def test_chain_longer_than_the_kernels_limit_is_marked(data, tmp_path):
    record(data, ["-g"], work_program(tmp_path / "work", "-O0"), "deep", 30)
    assert {stack[1] for stack in folded(data) if "leaf" in stack} == {"[truncated]"}
    assert "kernel.perf_event_max_stack" in profile(data).stderr


def test_register_that_an_epilogue_has_popped(data, work):
    record(data, DWARF, work, "epilogue", 100)
    assert {stack[1] for stack in folded(data) if "has_array" in stack} == {"_start"}


def test_signal_handler(data, work):
    record(data, ["--call-graph", "dwarf,32768"], work, "signal", 30)
    handled = [stack for stack in folded(data) if "handler" in stack]
    assert handled and all(stack[1] == "_start" and "raise" in stack for stack in handled)
    compare_with_perf(data)

    record(data, ["--call-graph", "dwarf,32768"], work, "signal", 30, "on its own stack")
    assert {stack[1] for stack in folded(data) if "handler" in stack} == {"[truncated]"}
    assert "they go on in another stack" in profile(data).stderr


@pytest.mark.parametrize("options", [[], ["--no-buildid-cache"], ["--no-buildid"]])
def test_vdso(data, work, options):
    record(data, [*DWARF, *options], work, "clock", 30)
    stacks = [frames for _, frames in parse_script(profile(data).stdout)]
    in_vdso = [frames for frames in stacks if frames[0].file == "[vdso]"]
    assert in_vdso and {frames[-1].function for frames in in_vdso} == {"_start"}


def test_library_in_the_place_of_another(data, tmp_path, work):
    libraries = [
        build(tmp_path / f"{name}.so", "gcc", "-O2", "-shared", "-fPIC", f"-DNAME={name}",
              f"-DFRAME={size}", "profile/library.c")
        for name, size in [("first", 1000), ("other", 2000)]
    ]  # fmt: skip
    record(data, DWARF, work, "libraries", 30, *libraries)
    inside = {stack for stack in folded(data, "--no-inline") if stack[-1] in ("first", "other")}
    assert {(stack[1], *stack[-3:]) for stack in inside} == {
        ("_start", "repeat", "in_library", name) for name in ("first", "other")
    }


def test_code_made_at_run_time(data, work):
    names = Path(record(data, DWARF, work, "jit", 30, "JS:*made up.js:1").strip())
    try:
        stacks = [stack for stack in folded(data, "--no-inline") if stack[-1] == "leaf"]
        assert {(stack[1], *stack[-3:-1]) for stack in stacks} == {
            ("_start", "repeat", "JS:*made up.js:1")
        }
    finally:
        names.unlink()
    assert share(folded(data), "[jit]", "leaf") > 0.5
    assert f"{names}: is missing" in profile(data).stderr


def test_neighbours_with_frame_pointers_and_no_tables(data, tmp_path):
    record(data, DWARF, build(tmp_path / "work", "gcc", "profile/builtins.c"))
    stacks = {(stack[1], *stack[-4:]) for stack in folded(data) if stack[-1] == "leaf"}
    assert stacks == {("_start", "main", "entry", "interpreter", "leaf")}


@pytest.mark.root
@pytest.mark.parametrize("options", [[], ["--no-buildid-cache"]], ids=["cached", "live"])
def test_kernel_frames(data, options):
    command = ["dd", "if=/dev/urandom", "of=/dev/null", "bs=64k", "count=200"]
    record(data, [*DWARF, *options], *command, events="cpu-clock")
    stacks = compare_with_perf(data)
    assert any("vfs_read" == frame.function for frames in stacks for frame in frames)
    assert whole_share(stacks) > 0.8


@pytest.mark.root
def test_user_callchains_leave_the_kernel_out(data):
    command = ["dd", "if=/dev/urandom", "of=/dev/null", "bs=64k", "count=200"]
    record(data, [*DWARF, "--user-callchains"], *command, events="cpu-clock")
    assert whole_share(compare_with_perf(data)) > 0.8


def test_clock_without_periods(data, work):
    record(data, [*DWARF, "--no-period"], work, "plain", 20)
    assert folded(data, "--by-period").total() == folded(data).total() * 10**9 // 2000


def through_pipe(path, *options):
    done = subprocess.run([CLEW, "profile", *options], input=path.read_bytes(), check=True,
                          capture_output=True, **at_home(path.parent))  # fmt: skip
    return done.stdout.decode()


@pytest.mark.parametrize("options", [[], ["-z"]], ids=["plain", "zstd"])
def test_pipe(data, work, options):
    with open(data, "wb") as output:
        command = record_command([*DWARF, *options, "-o", "-"], [work, "plain", "30"])
        subprocess.run(command, stdout=output, check=True, **at_home(data.parent))
    assert through_pipe(data) == profile(data).stdout
    assert share(folded(data), "_start") > 0.9 and share(folded(data), "leaf") > 0.5
    if not options:  # perf cannot always read its own compressed pipes
        compare_with_perf(data)


def test_file_on_stdin(data, work):
    record(data, DWARF, work, "plain", 30)
    with open(data, "rb") as file:
        assert clew("profile", stdin=file).stdout == profile(data).stdout
    assert clew("profile", input="", cwd=data.parent).stdout == profile(data).stdout
    assert through_pipe(data, "-f", "folded", "-") == profile(data, "-f", "folded").stdout


@pytest.mark.parametrize("was_killed", [False, True], ids=["truncated", "killed"])
def test_recording_that_was_cut_off(data, work, was_killed):
    record(data, DWARF, work, "plain", 50)
    whole = [frames for _, frames in parse_script(profile(data).stdout)]
    os.truncate(data, data.stat().st_size // 2)
    if was_killed:  # the size of the data is written last
        with open(data, "r+b") as file:
            file.seek(48)
            file.write(bytes(8))
    done = profile(data)
    part = [frames for _, frames in parse_script(done.stdout)]
    assert len(whole) // 3 < len(part) < len(whole) and all(frames in whole for frames in part)
    assert "the recording is cut off" in done.stderr


def test_samples_can_be_named_after_they_are_unwound(tmp_path, work):
    client = build_client(tmp_path / "client", "gcc", PROGRAMS / "profile" / "name_later.c")
    assert run(client, work, symbols(work)["repeat"][0]).stdout == "0 frames, then repeat\n"
