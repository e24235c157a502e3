"""Unwinding the calling thread: backtraces, the cursor and JIT code, on each kind of host."""

import functools
import re

import pytest

from hosts import AARCH64, CLANG, GLIBC, MUSL, OLD_GLIBC, STATIC, STATIC_MUSL
from support import BUILD, ROOT, build, run

HOSTS = [GLIBC, CLANG, STATIC, OLD_GLIBC, MUSL, STATIC_MUSL, AARCH64]
OPTIONS = {"hazards.c": ["-Wl,--wrap=malloc", "-Wl,-z,now"]}


def on(*hosts):
    """A sanitized library links only into dynamic programs that gcc builds for this machine."""
    unsanitized = pytest.mark.unsanitized
    marks = {host: [] if host in (GLIBC, OLD_GLIBC) else [unsanitized] for host in hosts}
    cases = [pytest.param(host, id=host.name, marks=marks[host]) for host in hosts]
    return pytest.mark.parametrize("host", cases)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    @functools.cache
    def built(host, source):
        output = tmp_path_factory.mktemp("client") / "client"
        return host.client(output, source, *OPTIONS.get(source, []))

    return built


@on(*HOSTS)
@pytest.mark.parametrize(
    "scenario",
    [
        "random_calls",
        "deep_recursion",
        "threads",
        "thread_on_the_top_of_an_earlier_stack",
        "nested_signals",
        "alternate_stack_above_and_below",
        "restorer_with_no_tables",
        "after_fork",
    ],
)
def test_pcs_are_the_compilers_and_glibcs(program, host, scenario):
    assert host.passes(program(host, "walks.c"), scenario)


@on(GLIBC, MUSL)
def test_loader_run_as_a_command(program, host):
    walks = program(host, "walks.c")
    loader = re.search(r"interpreter: (.*)\]", run("readelf", "-l", walks).stdout)[1]
    assert host.passes(loader, walks, "nested_signals")


@on(GLIBC, STATIC, AARCH64)
def test_makecontext_fibers(program, host):
    assert host.passes(program(host, "walks.c"), "fibers")


@on(AARCH64)
def test_return_addresses_really_are_signed_under_the_emulator(host, tmp_path):
    source = tmp_path / "signed.c"
    source.write_text("int main(void) { return ((long *)__builtin_frame_address(0))[1] >> 48; }")
    signer = host.compile(tmp_path / "signed", source, "-mbranch-protection=pac-ret+leaf")
    assert any(host.run(signer, check=False).returncode > 0 for _ in range(5))


@pytest.mark.unsanitized
@on(*HOSTS)
def test_first_call_in_a_handler_keeps_to_the_stack_budget(program, host):
    assert host.passes(program(host, "hazards.c"), "first_call_in_a_handler")


@pytest.mark.unsanitized
def test_first_call_in_a_handler_after_dlopen_of_the_library(program):
    library = BUILD / "libclew.so"
    assert GLIBC.passes(program(GLIBC, "hazards.c"), library, "first_call_after_dlopen_of_clew")
    assert "BIND_NOW" in run("readelf", "-d", library).stdout
    assert " TLS " not in run("readelf", "-lW", library).stdout


@on(*HOSTS)
@pytest.mark.parametrize(
    "scenario", ["stacks_of_garbage", "frame_pointer_to_unreadable_page", "keeps_no_descriptor"]
)
def test_walk_does_no_harm(program, host, scenario):
    assert host.passes(program(host, "hazards.c"), scenario)


@pytest.mark.unsanitized
@on(GLIBC, STATIC, OLD_GLIBC, MUSL, STATIC_MUSL)
def test_only_the_documented_system_calls_are_made(program, host):
    section = (ROOT / "docs/unwinding.md").read_text().split("## System calls")[1].split("\n## ")[0]
    rows = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    names = [*re.findall(r"`(\w+)`", " ".join(rows)), "write", "exit_group"]
    text = "#include <sys/syscall.h>\n" + " ".join(f"SYS_{name}" for name in names)
    numbers = run("gcc", "-E", "-P", "-", input=text).stdout.strip()
    assert host.passes(program(host, "hazards.c"), numbers, "under_seccomp")


@on(GLIBC, OLD_GLIBC, MUSL, AARCH64)
def test_library_opened_after_a_trace(program, host, tmp_path):
    plugin = host.plugins(tmp_path)[0]
    assert host.passes(program(host, "hazards.c"), plugin, "library_opened_after_a_trace")


@on(GLIBC, OLD_GLIBC)
@pytest.mark.parametrize(
    "options",
    [
        ["-Wl,--build-id"],
        ["-Wl,--build-id=none"],
        ["-Wl,--build-id=none", "-g", "-fno-asynchronous-unwind-tables"],
    ],
    ids=["build id", "none", "debug_frame"],
)
def test_another_library_at_the_same_address(program, host, tmp_path, options):
    pair = host.plugins(tmp_path, *options)
    assert host.passes(program(host, "hazards.c"), *pair, "another_library_at_the_same_address")


@on(GLIBC, STATIC_MUSL, AARCH64)
@pytest.mark.parametrize("scenario", ["registers", "resume", "resume_interrupted_frame"])
def test_cursor(program, host, scenario):
    assert host.passes(program(host, "cursors.c"), scenario)


@on(GLIBC, AARCH64)
def test_cursor_from_getcontext(program, host):
    assert host.passes(program(host, "cursors.c"), "from_getcontext")


@on(GLIBC, STATIC_MUSL, AARCH64)
@pytest.mark.parametrize(
    "scenario", ["address_reused", "code_far_from_its_tables", "whole_module", "damaged_tables"]
)
def test_jit_code(program, host, scenario):
    assert host.passes(program(host, "jits.c"), scenario)


def test_many_jit_functions_come_and_go_while_others_unwind(program):
    assert GLIBC.passes(program(GLIBC, "jits.c"), "many_come_and_go_while_others_unwind")


@pytest.mark.unsanitized
@pytest.mark.parametrize("protection", ["none", "full"])
@pytest.mark.parametrize(
    "compiler, linker, level",
    [
        ("gcc", "bfd", "-O2"),
        ("gcc", "lld", "-Os"),
        ("clang-22", "bfd", "-O3"),
        ("clang-22", "lld", "-O2"),
    ],
)
def test_every_instruction_against_a_shadow_stack(tmp_path, compiler, linker, level, protection):
    stubs = {"bfd": "-Wl,-z,ibtplt", "lld": "-Wl,-z,force-ibt"}
    linker_folder = run("llvm-config-22", "--bindir").stdout.strip()
    options = [level, f"-fcf-protection={protection}", f"-fuse-ld={linker}", f"-B{linker_folder}"]
    options += ["-Wl,-z,lazy", *([stubs[linker]] if protection == "full" else [])]
    source = ["-D_GNU_SOURCE", f"-I{ROOT / 'include'}", "inprocess/single_steps.c"]
    stepper = build(tmp_path / "stepper", compiler, *options, *source, BUILD / "libclew.a")
    steps = [line.split() for line in run(stepper).stdout.splitlines()]
    for module in "libc.so", "ld-linux", "vdso":
        assert any(module in path for path, _ in steps), module
    plt = re.search(r" \.plt +PROGBITS +(\w+) \w+ (\w+)", run("readelf", "-SW", stepper).stdout)
    own = [int(offset, 16) - int(plt[1], 16) for path, offset in steps if path == str(stepper)]
    assert any(0 <= offset < int(plt[2], 16) for offset in own)


@pytest.mark.unsanitized
@on(GLIBC, OLD_GLIBC)
@pytest.mark.parametrize("preload", [None, BUILD / "libclew-eh.so"], ids=["libgcc", "clew-eh"])
def test_soak_under_a_10_khz_timer(program, host, tmp_path, preload):
    done = host.run(program(host, "soak.cc"), *host.plugins(tmp_path), 10_000, preload=preload)
    samples, excused = map(int, done.stdout.split())
    assert excused < samples / 4
