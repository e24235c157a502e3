"""From launch to a first stop with its stack and variables, beside gdb's own adapter."""

import sys
from collections.abc import Iterator
from pathlib import Path

from harness import OURS, PROGRAMS, Command, Row, Setup, note, output_of, race, require


def compare(setup: Setup, name: str, *run: str | Path) -> Row:
    editor: list[str | Path] = [sys.executable, "-S", PROGRAMS / "editor.py", *run, "--"]
    folder = "set debug-file-directory /usr/lib/debug"
    ours = Command([*editor, setup.clew, "dap"])
    peer = Command([*editor, setup.peers / "bin" / "gdb", "-nx", "-iex", folder, "-i", "dap"])
    require(output_of(ours) == output_of(peer), f"the line or the value differs in {name}")
    return Row("an editor's first stop", name, race(setup, {OURS: ours, "gdb -i dap": peer}))


def rows(setup: Setup) -> Iterator[Row]:
    if not (setup.peers / "bin" / "gdb").exists():
        note("the newer gdb is missing, and Debian's has no adapter")
        return
    tiny = setup.compile("start_threads-g", "cc", "-g", "-pthread", "start_threads.c")
    yield compare(setup, "tiny", "main", "argc + 1", tiny, "1")
    if python := setup.tool("python3.11d"):
        watch = "v->ob_type->tp_basicsize"
        yield compare(setup, "python3.11d", "builtin_id", watch, python, "-c", "id(1)")
