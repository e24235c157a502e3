"""The crash handler in static programs, with musl, and on AArch64."""

import signal

import pytest

from crash_support import SOURCES, limit_stack_and_core
from hosts import AARCH64, MUSL, STATIC_MUSL

pytestmark = pytest.mark.unsanitized  # the ports are built without them anyway


@pytest.fixture(scope="module", params=[MUSL, STATIC_MUSL, AARCH64], ids=lambda host: host.name)
def run_linked(request, tmp_path_factory):
    host = request.param
    output = tmp_path_factory.mktemp("port") / "linked"
    program = host.client(output, SOURCES / "linked.c", "-g", "-DKEEP_MALLOC")
    return lambda way: host.run(program, way, check=False, preexec_fn=limit_stack_and_core)


@pytest.mark.parametrize(
    "way, expected",
    [
        ("plain", ['"function": "fault"', '"function": "main"', '"line"']),
        ("raises", ['"function": "fault"', '"signal": "SIGSEGV"']),
        ("prepared-thread", ['"function": "recurse"', "stack overflow"]),
        ("sink-faults", []),
    ],
)
def test_it_reports_and_dies(run_linked, way, expected):
    done = run_linked(way)
    assert done.returncode == -signal.SIGSEGV
    assert [text for text in expected if text not in done.stderr] == []


def test_printing_the_stack(run_linked):
    done = run_linked("goes-on")
    assert done.returncode == 0
    assert " in report_and_go_on at " in done.stdout and " in main at " in done.stderr
