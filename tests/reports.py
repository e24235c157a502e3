"""Getting reports from `clew run` and `clew stack`, and reading them."""

import contextlib
import json
import re
import subprocess
import time
from pathlib import Path

from support import PROGRAMS, clew


def crash(program, *arguments, **options):
    """The threads of a program that dies under `clew run`."""
    done = clew("run", "--json", "--", program, *arguments, check=False, **options)
    assert done.returncode > 128, done.stderr
    return json.loads(done.stderr[done.stderr.index('{"pid"'):])["threads"]


def stacks(pid, *options):
    return json.loads(clew("stack", "--json", *options, pid).stdout)["threads"]


def functions(thread):
    return [frame.get("function") for frame in thread["frames"]]


def pcs(thread):
    return [int(frame["pc"], 16) for frame in thread["frames"] if "inlined" not in frame]


def frame_of(thread, function):
    return thread["frames"][functions(thread).index(function)]


def assert_whole(thread, *innermost):
    """The stack starts with these functions, and reaches its end by the tables alone."""
    assert functions(thread)[: len(innermost)] == list(innermost)
    assert thread["end"] == "outermost"
    assert {frame["found_by"] for frame in thread["frames"]} <= {"registers", "cfi", "signal"}


def line_with(source, text):
    lines = (PROGRAMS / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.005)


def thread_states(pid):
    """Each thread's state letter and tracer."""
    found = []
    for status in Path(f"/proc/{pid}/task").glob("*/status"):
        with contextlib.suppress(OSError):
            text = status.read_text(errors="replace")
            state, tracer = re.search(r"State:\s(.).*TracerPid:\s(\d+)", text, re.DOTALL).groups()
            found.append((state, int(tracer)))
    return found


def wait_for_states(pid, states):
    wait_until(lambda: "".join(sorted(state for state, _ in thread_states(pid))) == states)


@contextlib.contextmanager
def started(*command, states=None, **options):
    """A process that has printed its first line, and whose threads are in these states."""
    options.update(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            assert process.stdout.readline()
            if states:
                wait_for_states(process.pid, states)
            yield process
        finally:
            process.kill()
