"""Each file of examples/ is built against an installed clew, and run by the check of its name."""

import os
import re
import signal

import pytest
from core_files import dump
from crash_support import limit_stack_and_core
from install_support import LIB, CRASH, assert_reports_crash, install_and_move
from support import C_COMPILERS, ROOT, SANITIZERS, build, run

CHECKS = {}

# These two die on purpose, which a sanitizer would report in its own way.
DYING = ["crash", "report_crashes"]


def checks_example(function):
    CHECKS[function.__name__] = function
    return function


def functions_in(report):
    return re.findall(r"(?m)^ +#\d+ +0x\w+ in (\w+)", report)


@checks_example
def check_inlining(example, prefix):
    for compiler in C_COMPILERS:
        program = build(example.parent / compiler, compiler, "-O2", "-g", "-pthread", CRASH)
        words = [example, program, "count_on", "is_on"]
        assert run(*words, "crash.c", "setting").stdout == "ok\n"
        assert "another file" in run(*words, "other.c", check=False).stdout
        assert "missing" in run(*words, "crash.c", "count", check=False).stdout


@checks_example
def count_calls(example, prefix):
    (example.parent / "five.c").write_text(
        "void hit(int n) {}\nint main(void) { for (int i = 0; i < 5; i++) hit(i); }\n"
    )
    program = build(example.parent / "five", "gcc", "-g", "five.c")
    assert run(example, "hit", program).stdout == "hit(0)\nhit(1)\nhit(2)\n5 calls\n"


@checks_example
def crash(example, prefix):
    assert_reports_crash(prefix / "bin/clew", "run", "--", example)


@checks_example
def print_variable(example, prefix):
    core = example.parent / "core"
    dump(core, build(example.parent / "crash", "gcc", "-g", "-pthread", CRASH))
    assert re.fullmatch(
        r'settings = 0x\w+\n    name = 0x\w+ "width"\n    value = 0x\w+\n',
        run(example, core, "settings").stdout,
    )
    assert run(example, core, "settings", "value").stdout.endswith("\n    * = 80\n")
    assert run(example, core, "settings", "absent", check=False).returncode == 1


@checks_example
def profile_self(example, prefix):
    lines = run(example).stdout.splitlines()
    assert any(re.fullmatch("work < work < main < .* < _start < outermost", s) for s in lines)
    assert any(re.fullmatch("(work < ){4,9}end_of_stack_copy", line) for line in lines)


@checks_example
def report_crashes(example, prefix):
    done = run(example, check=False, preexec_fn=limit_stack_and_core)
    assert done.returncode == -signal.SIGSEGV
    assert functions_in(done.stdout)[:2] == ["work", "start_thread"]
    assert "stack overflow" in done.stderr and functions_in(done.stderr)[0] == "depth_of"


@checks_example
def watchdog(example, prefix):
    text = run(example).stdout
    assert ": 2 threads" in text and "serve" in functions_in(text) and "sleeping in futex" in text


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install_and_move(tmp_path_factory.mktemp("installed"))


@pytest.mark.parametrize("source", [
    pytest.param(path, id=path.name, marks=[pytest.mark.unsanitized] * (path.stem in DYING))
    for path in sorted((ROOT / "examples").iterdir())
])
def test_example_builds_as_it_says_and_works(source, prefix, tmp_path):
    (tmp_path / source.name).symlink_to(source)
    command = re.search(r"\bcc .* -o \w+", source.read_text())[0]
    more = ["-Wall", "-Wextra", "-Werror", f"-Wl,-rpath,{prefix}/{LIB}"]
    more += [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []
    environment = {**os.environ, "PKG_CONFIG_PATH": f"{prefix}/{LIB}/pkgconfig"}
    run("sh", "-c", " ".join([command, *more]), cwd=tmp_path, env=environment)
    CHECKS[source.stem](tmp_path / source.stem, prefix)
