"""Driving the debugger's library, and the programs that it is tried on."""

import subprocess
import tempfile
from pathlib import Path

import pytest

from reports import line_with
from support import ROOT, build, build_client, run

INSTRUCTION, OVER_INSTRUCTION, INTO, OVER, ONWARD, OUT = range(6)
STOPS, PASSED = 1, 2
THREADS = 8


class Driver:
    def __init__(self, process, output):
        self.process, self.output = process, output

    def ask(self, *words):
        self.process.stdin.write("\t".join(map(str, words)) + "\n")
        line = self.process.stdout.readline()
        assert line, self.printed()
        pairs = [item.split("=", 1) for item in line.split("\t")[:-1]]
        answer = {key: int(value) if value.isdigit() else value for key, value in pairs}
        return {**answer, "logs": [value for key, value in pairs if key == "log"]}

    def __call__(self, *words):
        answer = self.ask(*words)
        assert "error" not in answer
        return answer

    def printed(self):
        return Path(self.output.name).read_text()

    def counter(self, *place):
        """A breakpoint that only counts."""
        number = self(*place)["id"]
        self("ignore", number, 1 << 30)
        return number

    def hits(self, number):
        return self("show", number)["hits"]

    def finish(self):
        stop = self("go")
        assert (stop["reason"], stop["status"]) == ("ended", 0), self.printed()
        return stop


@pytest.fixture(scope="session")
def driver_program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("control")
    return build_client(folder / "driver", "gcc", "-g", "control/driver.c")


def build_subject(output, *options):
    sources = ["control/subject.c", "control/kinds.S"]
    return build(output, "gcc", "-g", "-D_GNU_SOURCE", "-pthread", *sources, *options)


@pytest.fixture(scope="session")
def subject(tmp_path_factory):
    folder = tmp_path_factory.mktemp("control")
    return build_subject(folder / "subject")


@pytest.fixture(scope="session")
def busy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("control")
    source = ROOT / "tests" / "programs" / "control" / "busy.go"
    run("go", "build", "-gcflags=-N -l", "-o", folder / "busy", source, timeout=300)
    return folder / "busy"


@pytest.fixture
def debugger(driver_program):
    with tempfile.NamedTemporaryFile("a") as output:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": output}
        with subprocess.Popen([driver_program], text=True, bufsize=1, **pipes) as process:
            try:
                yield Driver(process, output)
                process.stdin.close()
                assert process.wait(timeout=60) == 0, Path(output.name).read_text()
            finally:
                process.kill()


def line(text, source="subject.c"):
    return line_with(f"control/{source}", text)
