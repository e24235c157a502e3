"""libclew-eh beside libgcc, which is the oracle, and the stacks that libclew-throw records."""

import functools
import os
import random

import pytest

from hosts import AARCH64, CLANG, GLIBC, INPROCESS, QEMU, STATIC, Host
from support import BUILD, run

# A sanitizer's runtime has an _Unwind_RaiseException of its own, and must be loaded first.
pytestmark = pytest.mark.unsanitized

LINKED_IN = ["-Wl,-u,_Unwind_RaiseException", BUILD / "libclew-eh.a"]
AARCH64_CLANG = Host(
    "clang", AARCH64.cc, "clang++-22", ("--target=aarch64-linux-gnu", "-fomit-frame-pointer"), QEMU
)
on_both_cpus = pytest.mark.parametrize("host", [GLIBC, AARCH64], ids=lambda host: host.name)


def with_clew(host, *command, **options):
    return host.run(*command, preload=host.libraries / "libclew-eh.so", **options)


def same_under_both(host, *command, **options):
    ours, theirs = with_clew(host, *command, **options), host.run(*command, **options)
    assert (ours.stdout, ours.returncode) == (theirs.stdout, theirs.returncode)
    return ours.stdout


@pytest.fixture(scope="module")
def throws(tmp_path_factory):
    @functools.cache
    def built(host, *options):
        output = tmp_path_factory.mktemp("throws") / "throws"
        return host.compile(output, "throws.cc", "-fnon-call-exceptions", *options)

    return built


@on_both_cpus
def test_exports_are_libgccs_with_its_versions(host):
    def exports(library):
        return set(run("llvm-nm-22", "-DUj", library).stdout.split())

    libgcc = run(host.cc, "-print-file-name=libgcc_s.so.1").stdout.strip()
    wanted = {name for name in exports(libgcc) if "_Unwind_" in name or "register_frame" in name}
    ours = {name for name in exports(host.libraries / "libclew-eh.so") if name.startswith("_")}
    assert ours == wanted


def test_runtime_binds_to_the_preloaded_library(throws):
    environment = {**os.environ, "LD_DEBUG": "bindings"}
    log = with_clew(GLIBC, throws(GLIBC), "state_at_the_landing_pad", env=environment).stderr
    bindings = [line for line in log.splitlines() if "symbol `_Unwind_" in line]
    assert bindings and all("libclew-eh.so" in line.split(" to ")[1] for line in bindings)


SCENARIOS = [
    "state_at_the_landing_pad",
    "uncaught_with_stack_intact",
    "threads_exit_and_are_cancelled",
    "out_of_a_signal_handler",
    "forced_to_the_outermost_frame",
    "forced_to_a_frame_with_no_tables",
    "threads_end_through_jit_code",
]


@on_both_cpus
@pytest.mark.parametrize("scenario", [*SCENARIOS, "frames_as_the_accessors_show_them"])
def test_same_as_under_libgcc(throws, host, scenario):
    assert same_under_both(host, throws(host), scenario).endswith("ok\n")


def test_landing_pad_has_pushed_arguments_to_pop(throws):
    assert "DW_CFA_GNU_args_size: 32" in run("readelf", "-wf", throws(GLIBC)).stdout


@pytest.mark.parametrize("host", [GLIBC, STATIC], ids=lambda host: host.name)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_static_library(throws, host, scenario):
    program = throws(host, *LINKED_IN)
    assert " clew__frame_step" in run("nm", program).stdout
    assert run(program, scenario).stdout == run(throws(GLIBC), scenario).stdout


def test_static_program_that_cannot_open_itself(throws):
    program = throws(STATIC, *LINKED_IN)
    assert STATIC.passes("prlimit", "--nofile=3", program, "out_of_a_signal_handler")


def test_program_with_a_static_libgcc(throws):
    same_under_both(GLIBC, throws(GLIBC, "-static-libgcc"), "state_at_the_landing_pad")


@on_both_cpus
def test_frames_registered_as_libgcc_and_as_llvm_mean_it(throws, host):
    assert with_clew(host, throws(host), "registered_in_each_way").stdout == "ok\n"


def test_throw_through_code_registered_with_libclew(throws):
    done = with_clew(GLIBC, throws(GLIBC), BUILD / "libclew.so", "registry_is_shared_with_libclew")
    assert done.stdout == "ok\n"


def test_warm_throw_writes_nothing_shared(throws):
    assert with_clew(GLIBC, throws(GLIBC), "warm_throw_writes_nothing_shared").stdout == "ok\n"


@on_both_cpus
@pytest.mark.parametrize(
    "options",
    [["-fexceptions"], ["-fexceptions", "-static-libgcc"], ["-xc++", "-static-libgcc"]],
    ids=["C cleanup", "private libgcc and personality", "private libgcc"],
)
def test_through_a_library_with_a_cleanup(throws, host, tmp_path, options):
    source = INPROCESS / "cleanup_plugin.c"
    plugin = tmp_path / "plugin.so"
    run(host.cc, "-O2", "-shared", "-fPIC", *options, source, "-o", plugin)
    cleaned = with_clew(host, throws(host), plugin, "through_plugin").stdout
    assert cleaned == "plugin cleaned up\nok\n"


def test_threads_end_under_code_with_no_tables(throws, tmp_path):
    bare = ["-shared", "-fPIC", "-fno-asynchronous-unwind-tables"]
    plugin = GLIBC.compile(tmp_path / "bare.so", "plugin.c", *bare)
    output = same_under_both(GLIBC, throws(GLIBC), plugin, "threads_end_through_plugin")
    assert output == "11 destroyed\n12 destroyed\nok\n"


def test_frame_with_no_tables_is_never_guessed(throws, tmp_path):
    bare = ["-shared", "-fPIC", "-fno-asynchronous-unwind-tables", "-fno-omit-frame-pointer"]
    plugin = GLIBC.compile(tmp_path / "bare.so", "plugin.c", *bare)
    done = with_clew(GLIBC, throws(GLIBC), plugin, "through_plugin", check=False)
    assert "terminate called after throwing an instance of 'int'" in done.stderr


def test_another_library_at_the_same_address(throws, tmp_path):
    plugins = GLIBC.plugins(tmp_path)
    same_under_both(GLIBC, throws(GLIBC), *plugins, "another_library_at_the_same_address")


def random_program(seed, functions=40):
    """Needs no C++ header, so that it links with either runtime."""
    chance = random.Random(seed)
    lines = [
        'extern "C" int printf(const char *, ...);',
        'struct Noisy { long n; ~Noisy() { printf("~%ld\\n", n); } };',
        "template <int> struct Error { long n; };",
        "volatile long sink;",
    ]
    parameters = ", ".join(f"long {name}" for name in "abcdefghij") + ", double x"
    for number in range(functions):
        if number < 3:
            body = f"if (a % 5) throw Error<{number}>{{b}};"
        else:
            arguments = ", ".join(f"{name} + {chance.randrange(9)}" for name in "bcdefghija")
            body = f"b += f{chance.randrange(max(0, number - 4), number)}({arguments}, x * 1.5);"
        for _ in range(chance.randrange(4)):
            state = f'printf("{number} %ld %ld %ld %ld %g\\n", a, c, e, j, x);'
            body = chance.choice(
                [
                    f"Noisy noisy{{c}}; {body}",
                    f"volatile char *v = (char *)__builtin_alloca(a % 99 + 1); *v = 1; {body}",
                    f"alignas(64) volatile char v[{chance.randrange(1, 70000)}]; *v = 1; {body}",
                    f"try {{ {body} }} catch (Error<{chance.randrange(3)}> &) {{ {state} }}",
                    f"try {{ {body} }} catch (...) {{ {state} throw; }}",
                    f"try {{ {body} }} catch (Error<0> &) {{ {state} throw Error<1>{{d}}; }}",
                ]
            )
            body = f"{{ {body} }}"
        head = f"__attribute__((noinline)) long f{number}({parameters})"
        lines.append(f"{head} {{ {body} sink = (long)x; return a + b + d + f + g + h + i; }}")
    table = ", ".join(f"f{number}" for number in range(functions))
    call = "f(n, n + 1, 2, 3, 4, 5, 6, 7, 8, n, n)"
    lines.append(
        f"decltype(&f0) all[] = {{{table}}};"
        "int main() { for (auto f : all) for (long n = 0; n < 6; n++)"
        f'try {{ printf("=%ld\\n", {call}); }} catch (...) {{ printf("caught\\n"); }} }}'
    )
    return "\n".join(lines)


@pytest.mark.parametrize(
    "seed, host, options",
    [
        (1, GLIBC, ["-O0"]),
        (2, GLIBC, ["-O2"]),
        (3, GLIBC, ["-Os"]),
        (4, CLANG, ["-O0"]),
        (5, CLANG, ["-O3", "-fomit-frame-pointer"]),
        (6, CLANG, ["-O2", "-nostdlib++", "-l:libc++abi.so.1"]),
        (7, AARCH64, ["-O2"]),
    ],
)
def test_generated_programs(tmp_path, seed, host, options):
    source = tmp_path / "generated.cc"
    source.write_text(random_program(seed))
    output = same_under_both(host, host.compile(tmp_path / "generated", source, *options))
    assert "caught" in output and "~" in output and "=" in output


@pytest.mark.parametrize("host", [AARCH64, AARCH64_CLANG], ids=lambda host: host.name)
def test_frames_as_long_as_the_cpus_vectors(tmp_path, host):
    program = host.compile(tmp_path / "vectors", "scalable_vectors.cc", "-march=armv8.2-a+sve")
    for size in "16", "32", "256":
        assert same_under_both(host, program, size) == f"caught {size} with 1.5\n"


def test_gdb():
    commands = ["-ex", "print nothing", "-ex", "print 1/0", "-ex", "bt", "-ex", "print 6*7"]
    ours = with_clew(GLIBC, "gdb", "-nx", "-batch", *commands)
    assert ours.stdout == "$1 = 42\n" and "Division by zero" in ours.stderr


def test_cmake(tmp_path):
    script = tmp_path / "script.cmake"
    script.write_text('string(JSON v ERROR_VARIABLE e GET "{" key)\nmessage(STATUS "${e}")\n')
    assert "failed parsing json" in same_under_both(GLIBC, "cmake", "-P", script)


def test_rust_panics(tmp_path):
    run("rustc", "-O", INPROCESS / "panics.rs", "-o", tmp_path / "panics")
    environment = {**os.environ, "RUST_BACKTRACE": "1"}
    assert same_under_both(GLIBC, tmp_path / "panics", env=environment).count("true") == 5


@on_both_cpus
def test_throw_sites_over_either_unwinder(host, tmp_path):
    link = [f"-L{host.libraries}", f"-Wl,-rpath,{host.libraries}", "-lclew-throw"]
    program = host.compile(tmp_path / "sites", "throw_sites.cc", *link)
    assert same_under_both(host, program) == "ok\n"


def test_throw_sites_in_a_static_program(tmp_path):
    link = ["-Wl,--wrap=__cxa_throw", BUILD / "libclew-throw.a"]
    assert STATIC.passes(STATIC.compile(tmp_path / "sites", "throw_sites.cc", *link))
