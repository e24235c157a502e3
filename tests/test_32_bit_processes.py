"""Live i386 programs on an x86-64 host."""

import re

import pytest

from reports import crash, frame_of, functions, pcs, stacks, started
from support import build, clew, run

SOURCE = """
#include <stdio.h>
#include <unistd.h>
__attribute__((noinline)) int inner(int *place, int count)
{
    if (count == 1 && puts("ready") && !fflush(stdout))
        pause();
    return *place + count;
}
int main(int argc, char **argv)
{
    return inner(0, argc) + 1;
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source = tmp_path_factory.mktemp("i386") / "program.c"
    source.write_text(SOURCE)
    headers = "-idirafter/usr/include/x86_64-linux-gnu"
    return build(source.with_suffix(""), "gcc", "-m32", "-g", headers, source)


def test_a_sleeping_one_has_eu_stacks_pcs(program):
    with started(program, states="S") as process:
        theirs = re.findall(r"^#\d+ +(0x\w+)", run("eu-stack", "-p", process.pid).stdout, re.M)
        thread = stacks(process.pid)[0]
    assert pcs(thread) == [int(pc, 16) for pc in theirs]
    assert thread["end"] == "outermost"


def test_a_crash_is_reported_with_its_arguments(program):
    assert functions(crash(program, "now")[0])[:2] == ["inner", "main"]
    with started(program, states="S") as process:
        arguments = frame_of(stacks(process.pid, "--args")[0], "inner")["args"]
    assert [(a["name"], a["value"]) for a in arguments] == [("place", "0x0"), ("count", "1")]


def test_the_debugger_says_that_it_cannot(program):
    done = clew("debug", "--batch", "-ex", "run", "--", program, check=False)
    assert (done.returncode, "32-bit programs cannot be debugged" in done.stderr) == (1, True)
