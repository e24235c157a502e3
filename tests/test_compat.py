"""libclew-compat beside the libraries that it stands in for, and under their users."""

import re
import struct

import pytest

from crash_support import COMPAT, SOURCES, build_plain, run_plain
from support import BUILD, ROOT, build, our_frames, run

LINK = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lclew-compat"]
HEADERS = f"-I{ROOT / 'include' / 'clew-compat'}"


def output(*command, **settings):
    done = run_plain(*command, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


def bound_to_us(*command, **settings):
    """The symbols that the loader finds in our library when it is preloaded."""
    log = run_plain(*command, LD_DEBUG="bindings", **settings).stderr
    return set(re.findall(r"to \S*libclew-compat.so\S* \[0\]: normal symbol `(\w+)", log))


def test_libunwind_program_linked_and_preloaded(tmp_path):
    theirs = build_plain(tmp_path / "theirs", "unwind_user.c", "-lunwind")
    ours = build_plain(tmp_path / "ours", "unwind_user.c", HEADERS, *LINK)
    expected = output(theirs)
    assert "resumed with 42" in expected and "our_fault+0," in expected
    assert output(ours) == expected
    assert output(theirs, LD_PRELOAD=COMPAT) == expected
    used = {name for name in run("nm", "-Dju", theirs).stdout.split() if re.match("_U|unw", name)}
    assert used and used <= bound_to_us(theirs, LD_PRELOAD=COMPAT)


def test_exceptions_that_libunwind_throws_through_our_cursor(tmp_path):
    program = build_plain(tmp_path / "thrower", "thrower.cc", "-lunwind")
    assert "args_size: 16" in run("readelf", "-wf", program).stdout
    assert output(program, LD_PRELOAD=COMPAT) == output(program) == "521500\n"
    assert "_ULx86_64_resume" in bound_to_us(program, LD_PRELOAD=COMPAT)


@pytest.fixture(scope="module")
def backtrace_user(tmp_path_factory):
    return build_plain(tmp_path_factory.mktemp("user") / "ours", "backtrace_user.c", HEADERS, *LINK)


def test_libbacktrace_program(backtrace_user, tmp_path):
    theirs = run_plain(build_plain(tmp_path / "theirs", "backtrace_user.c", "-lbacktrace"))
    ours = run_plain(backtrace_user)
    assert "inlined at /backtrace_user.c:" in theirs.stdout and "a_table+c" in theirs.stdout
    assert ours.stdout == theirs.stdout
    printed = [re.sub(r"0x\w+", "", done.stderr).splitlines()[:8] for done in (ours, theirs)]
    assert printed[0] == printed[1]


def test_remembered_names_follow_dlclose_and_bear_threads_and_signals(tmp_path):
    libraries = [
        build_plain(tmp_path / f"{name}.so", "names_again.c", f"-DNAME={name}", "-shared", "-fPIC")
        for name in ("alpha", "omega")
    ]
    program = build_plain(tmp_path / "again", "names_again.c", "-pthread", HEADERS, *LINK)
    numbers, names = zip(*(line.split() for line in output(program, *libraries).splitlines()))
    assert names == ("alpha", "omega") * 2 + ("sum",) * 5
    assert len(set(numbers[:4])) == 1, "the libraries were not loaded at one address"
    assert len(set(numbers[4:])) == 1 and numbers[4] != "0"


def test_execinfo_names_static_functions(backtrace_user):
    lines = output(backtrace_user, "execinfo").splitlines()
    form = re.escape(str(backtrace_user)) + r"\((\w+)\+0x\w+\) \[0x\w+\]"
    assert [re.fullmatch(form, line)[1] for line in lines] == 2 * [
        "print_with_execinfo", "outer", "main"
    ]


@pytest.mark.unsanitized
def test_installed_headers_shadow_nobody_unless_asked(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    assert sorted(path.name for path in (tmp_path / "include").iterdir()) == ["clew", "clew-compat"]
    libraries = next(tmp_path.glob("lib*/**/libclew-crash.so")).parent
    flags = output("pkg-config", "--cflags", "--libs", "clew-compat",
                   PKG_CONFIG_PATH=libraries / "pkgconfig").split()
    program = build_plain(tmp_path / "user", "backtrace_user.c", *flags)
    assert "full 7" in output(program, LD_LIBRARY_PATH=libraries)


def test_headers_are_valid_cxx_and_for_aarch64(tmp_path):
    names = ["libunwind.h", "backtrace.h", "backtrace-supported.h", "execinfo.h"]
    includes = [f"-include{name}" for name in names]
    for compiler, language in ("g++", "c++"), ("aarch64-linux-gnu-gcc", "c"):
        strict = ["-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
        run(compiler, *strict, HEADERS, *includes, "-x", language, "/dev/null")


@pytest.fixture(scope="module")
def leaker(tmp_path_factory):
    output = tmp_path_factory.mktemp("leaker") / "leaker"
    return build(output, "gcc", "-O1", "-g", "-no-pie", SOURCES / "leaker.c")


def names_of(program, pcs):
    return [frames[-1][0] for frames in our_frames(program, [pc - 1 for pc in pcs])]


CALLS = ["leak_and_burn", "caller", "main"]


@pytest.mark.unsanitized
def test_gperftools_heap_profiler(leaker, tmp_path):
    settings = {
        "LD_PRELOAD": f"{COMPAT} libtcmalloc.so.4",
        "HEAPPROFILE": tmp_path / "heap",
        "TCMALLOC_STACKTRACE_METHOD": "libunwind",
    }
    assert "_ULx86_64_step" in bound_to_us(leaker, **settings)
    stack = re.search(r"4194304\] @ (0x.*)", (tmp_path / "heap.0001.heap").read_text())[1]
    assert names_of(leaker, [int(pc, 16) for pc in stack.split()])[:3] == CALLS


@pytest.mark.unsanitized
def test_gperftools_cpu_profiler(leaker, tmp_path):
    settings = {
        "LD_PRELOAD": f"{COMPAT} libprofiler.so.0",
        "CPUPROFILE": tmp_path / "cpu",
        "CPUPROFILE_FREQUENCY": 1000,
        "TCMALLOC_STACKTRACE_METHOD": "libunwind",
    }
    assert "_ULx86_64_step" in bound_to_us(leaker, **settings)
    # After a header of five words, each record is a count, a depth and so many pcs.
    data = (tmp_path / "cpu").read_bytes()
    records, at = [], 40
    while (heading := struct.unpack_from("2Q", data, at))[0]:
        count, depth = heading
        records.append((count, struct.unpack_from(f"{depth}Q", data, at + 16)))
        at += 16 + 8 * depth
    # They are in no order, and a rare one is from before main.
    names = names_of(leaker, max(records)[1])
    assert [name for name in names if name in CALLS][-3:] == CALLS


@pytest.mark.unsanitized
def test_heaptrack(leaker, tmp_path):
    log = output("heaptrack", "-o", tmp_path / "trace", leaker, LD_PRELOAD=COMPAT,
                 LD_DEBUG="bindings", LD_DEBUG_OUTPUT=tmp_path / "bindings")
    bindings = "".join(path.read_text() for path in tmp_path.glob("bindings.*"))
    assert re.search(r"heaptrack_preload.* to \S*libclew-compat.*unw_backtrace", bindings), log
    summary = output("heaptrack_print", next(tmp_path.glob("trace.*")))
    assert re.search(r"leak_and_burn\n.*?\bcaller\n.*?\bmain\n", summary, re.DOTALL)
