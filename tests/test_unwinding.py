"""The unwinder, from outside the process, on frames and files of every kind."""

import re

import pytest

from reports import assert_whole, crash, frame_of, functions, line_with, pcs
from support import C_COMPILERS, build, build_client, clew, run

LLD = ["-fuse-ld=lld"]


def build_crashes(folder, *options, compiler="gcc"):
    return build(folder / "crashes", compiler, "-O2", "-g", "-D_GNU_SOURCE", *options, "crashes.c")


@pytest.fixture(scope="module", params=C_COMPILERS)
def crashes(request, tmp_path_factory):
    return build_crashes(tmp_path_factory.mktemp("crashes"), compiler=request.param)


@pytest.mark.parametrize("pages", [[], ["-Wl,-z,max-page-size=65536"]], ids=["4K", "64K"])
@pytest.mark.parametrize("kind", ["-pie", "-no-pie"])
@pytest.mark.parametrize("linker", [LLD, ["-fuse-ld=mold"]], ids=["lld", "mold"])
def test_segments_whose_offset_is_not_their_address(tmp_path, linker, kind, pages):
    (thread,) = crash(build_crashes(tmp_path, *linker, kind, *pages), "null_store")
    assert_whole(thread, "store", "null_store", "main")
    assert thread["frames"][0]["line"] == line_with("crashes.c", "/* the fault */")


@pytest.mark.parametrize("options", [["-Wl,--no-eh-frame-hdr"], ["-static"], ["-static-pie"]])
def test_eh_frame_with_no_search_table(tmp_path, options):
    (thread,) = crash(build_crashes(tmp_path, *options), "null_store")
    assert_whole(thread, "store", "null_store", "main")


@pytest.mark.parametrize("encoding", [b"\xff", b"\x01"], ids=["omitted", "uleb128"])
def test_search_table_that_cannot_be_searched(tmp_path, encoding):
    program = build_crashes(tmp_path)
    offset = re.search(r"GNU_EH_FRAME +(\w+)", run("readelf", "-lW", program).stdout)[1]
    with program.open("r+b") as file:
        file.seek(int(offset, 16) + 3)
        file.write(encoding)
    assert_whole(crash(program, "null_store")[0], "store", "null_store", "main")


@pytest.mark.parametrize(
    "options",
    [["-fno-dwarf2-cfi-asm", "-fno-pie", "-no-pie"], ["-fno-dwarf2-cfi-asm", "-mcmodel=large"]],
    ids=["absolute", "eight bytes"],
)
def test_other_pointer_encodings(tmp_path, options):
    (thread,) = crash(build_crashes(tmp_path, "-fexceptions", *options), "null_store")
    assert_whole(thread, "store", "null_store", "main")


def test_file_with_no_section_headers(tmp_path):
    program = build_crashes(tmp_path, "-rdynamic")
    run("llvm-objcopy-22", "--strip-sections", program)
    assert_whole(crash(program, "null_store")[0], "null_store", "main")


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("place", ["in the program", "compressed in a debug file"])
def test_debug_frame_alone(tmp_path, compiler, place):
    wide = ["-gdwarf64"] if compiler != "gcc" else []
    program = build_crashes(tmp_path, "-fno-asynchronous-unwind-tables", *wide, compiler=compiler)
    if place != "in the program":
        run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, tmp_path / "d")
        run("objcopy", "--strip-all", f"--add-gnu-debuglink={tmp_path}/d", program)
    (thread,) = crash(program, "deep")
    assert_whole(thread, "store", "null_store", "recurse")


def test_return_address_past_the_end_of_its_function(crashes):
    (thread,) = crash(crashes, "ends_in_abort")
    assert_whole(thread)
    assert frame_of(thread, "ends_in_abort")["line"] == line_with("crashes.c", "    abort();")
    assert "main" in functions(thread)


def test_recursion_is_not_taken_for_a_loop(crashes):
    (thread,) = crash(crashes, "deep")
    assert_whole(thread, "store", "null_store", *["recurse"] * 1001, "deep", "main")
    assert "repeats 999 more times" in clew("run", crashes, "deep", check=False).stderr


def test_signal_frame_on_an_alternate_stack_above_the_threads_own(crashes):
    thread = crash(crashes, "alternate_stack_above")[0]
    assert_whole(thread, "store", "null_store", "faulting_handler", "__restore_rt")
    assert thread["frames"][3]["signal_trampoline"] and thread["frames"][4]["found_by"] == "signal"
    assert "raise_on_alternate_stack" in functions(thread)


@pytest.mark.parametrize("way", ["call_null", "call_data"])
def test_call_through_a_wild_pointer_keeps_its_caller(crashes, way):
    (thread,) = crash(crashes, way)
    assert functions(thread)[1:3] == [way, "main"] and thread["end"] == "outermost"
    assert thread["frames"][1]["found_by"] == "leaf"


def test_crash_in_the_vdso(crashes):
    (thread,) = crash(crashes, "in_vdso")
    assert_whole(thread)
    assert thread["frames"][0]["module"] == "[vdso]" and "in_vdso" in functions(thread)


def test_overwritten_stack_is_not_called_whole(crashes):
    (thread,) = crash(crashes, "smash")
    assert functions(thread)[:3] == ["store", "null_store", "smash"]
    assert thread["end"] != "outermost" and len(thread["frames"]) == 4


def odd_frames(folder, first):
    sources = ["odd_frames.c", "odd_frames.S"]
    return build(folder / "odd", "gcc", "-g", "-O1", "-static", f"-DFIRST={first}", *sources)


def test_every_kind_of_rule_gives_what_libgcc_gives(tmp_path):
    program = odd_frames(tmp_path, "nested_states")
    (thread,) = crash(program)
    assert_whole(
        thread, "innermost", "signed_factors", "by_expressions", "register_in_register",
        "cfa_in_register", "nested_states", "main",
    )
    assert pcs(thread)[1:] == [int(pc, 16) for pc in run(program, "print").stdout.split()]


@pytest.mark.parametrize(
    "first, guess",
    [("bare_with_frame", "frame_pointer"), ("bare_leaf", "leaf"), ("bare_without_frame", "scan")],
)
def test_code_with_no_fde_is_guessed_and_labelled(tmp_path, first, guess):
    program = odd_frames(tmp_path, first)
    (thread,) = crash(program)
    assert functions(thread)[functions(thread).index(first) + 1] == "main"
    assert (frame_of(thread, "main")["found_by"], thread["end"]) == (guess, "outermost")
    assert "[guessed " in clew("run", program, check=False).stderr


def test_a_fibers_stack_does_not_go_on_into_its_creators(tmp_path):
    (thread,) = crash(build(tmp_path / "planted", "gcc", "-g", "planted_addresses.c"))
    assert functions(thread)[:2] == ["crash", "in_fiber"]
    assert (len(thread["frames"]), thread["end"]) == (3, "outermost")


def test_a_pointer_to_a_function_is_not_taken_for_a_return_address(tmp_path):
    options = ["-fno-asynchronous-unwind-tables", "planted_addresses.c"]
    (thread,) = crash(build(tmp_path / "planted", "gcc", *options), "pointer")
    assert functions(thread)[:2] == ["crash_under_a_pointer", "main"]
    assert "give_up" not in functions(thread) and thread["end"] == "outermost"


@pytest.mark.parametrize(
    "first, end",
    [
        ("own_caller", "no_progress"),
        ("endless_expression", "bad_unwind_info"),
    ],
)
def test_frame_with_no_way_on_ends_the_stack_with_its_reason(tmp_path, first, end):
    (thread,) = crash(odd_frames(tmp_path, first))
    assert (functions(thread), thread["end"]) == (["innermost", first], end)


@pytest.fixture(scope="module")
def step_tracer(tmp_path_factory):
    return build_client(tmp_path_factory.mktemp("tracer") / "tracer", "gcc", "step_tracer.c")


@pytest.mark.parametrize(
    "compiler, options",
    [
        ("gcc", ["-mstackrealign"]),
        ("gcc", ["-fcf-protection", "-Wl,-z,ibtplt"]),
        ("clang-22", LLD),
    ],
    ids=["realigned", "IBT stubs", "stubs with no CFI"],
)
def test_every_instruction_through_a_space_of_callbacks(step_tracer, tmp_path, compiler, options):
    program = build(tmp_path / "stepped", compiler, "-O2", "-Wl,-z,lazy", *options, "stepped.c")
    steps = run(step_tracer, program).stdout.splitlines()
    assert [step for step in steps if not step.startswith("right ")] == []
    for place in "realigned", "@plt", "_dl_runtime_resolve", "[vdso]":
        assert any(place in step for step in steps), place
