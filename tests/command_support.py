"""One sound input of each kind that a command reads, for tests that go through every command."""

import re

from core_files import dump
from dap_client import framed
from install_support import crashing_program
from recordings import DWARF, record, work_program
from support import clew, run

COMMANDS = re.findall(r"^  (\w+) ", clew("--help").stdout, re.MULTILINE)


def make_inputs(folder):
    program = crashing_program(folder)
    dump(folder / "core", program)
    run("zstd", folder / "core")
    run("objcopy", "--strip-debug", program, folder / "stripped")
    (folder / "report").write_text(clew("run", "--", folder / "stripped", check=False).stderr)
    run("objcopy", "--only-keep-debug", program, folder / "crash.debug")
    run("objcopy", "--add-gnu-debuglink=crash.debug", "stripped", cwd=folder)
    record(folder / "perf.data", DWARF, work_program(folder / "work"), "plain", 30)
    (folder / "script").write_text("echo sourced\\n\n")
    return folder


def editor_requests(command, **arguments):
    """What an editor sends to start a session."""
    requests = [("initialize", {}), (command, arguments), ("configurationDone", {})]
    return "".join(
        framed({"seq": n, "type": "request", "command": name, "arguments": given}).decode()
        for n, (name, given) in enumerate(requests, 1)
    )
