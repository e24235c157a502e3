"""Programs that call a symbolizer print the same with clew in its place."""

import os
import re
import shutil

import pytest
from support import CLEW, build, run
from tool_support import assert_same_text, clew_called


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    path = tmp_path_factory.mktemp("asan") / "use_after_free"
    flags = ["-O1", "-g", "-fsanitize=address", "-fuse-ld=lld"]
    return build(path, "clang-22", *flags, "tools/use_after_free.c")


def sanitizer_report(command, symbolizer, options=""):
    environment = {"ASAN_SYMBOLIZER_PATH": str(symbolizer), "ASAN_OPTIONS": options}
    report = run(*command, env=environment, check=False).stderr.split("Shadow bytes")[0]
    # The process id and the addresses differ from run to run; offsets in files do not.
    return re.sub(r"==\d+==|(?<!\+)0x[0-9a-f]+", "", report)


@pytest.mark.parametrize(
    "arguments, expected",
    [([], r"in first_of .*\.c:6:12\n.* in main "), (["global"], r"'table' defined in .*\.c:16")],
    ids=["heap", "global"],
)
def test_address_sanitizer(tmp_path, sanitized, arguments, expected):
    ours, theirs = [
        sanitizer_report([sanitized, *arguments], tool)
        for tool in (clew_called("llvm-symbolizer", tmp_path), shutil.which("llvm-symbolizer-22"))
    ]
    assert_same_text(ours, theirs)
    assert re.search(expected, ours)


def test_address_sanitizer_through_addr2line(tmp_path, sanitized):
    tool = clew_called("addr2line", tmp_path)
    report = sanitizer_report([sanitized], tool, "allow_addr2line=1")
    assert re.search(r"in first_of .*\.c:6\n.* in main .*\.c:21\n", report)


def test_perf_report(tmp_path):
    program = build(tmp_path / "busy", "gcc", "-O1", "-g", "tools/busy.c")
    home = {**os.environ, "HOME": str(tmp_path), "DEBUGINFOD_URLS": ""}
    record = "record -q -N --no-bpf-event -e cpu-clock:u -g -o perf.data".split()
    run("perf", *record, program, cwd=tmp_path, env=home)

    def report(tool_folder):
        environment = {**home, "PATH": f"{tool_folder}:{os.environ['PATH']}"}
        arguments = "-i perf.data --stdio -S main -s sym,srcline --no-children --inline".split()
        arguments += ["-g", "graph,0,caller,address"]
        text = run("perf", "report", *arguments, cwd=tmp_path, env=environment).stdout
        return re.sub(r"\(Tip: .*", "", text)

    theirs = report(tmp_path)
    assert re.search(r"busy\.c:[89]", theirs)
    # The mark shows that this perf does call addr2line, rather than read DWARF by itself.
    script = tmp_path / "addr2line"
    script.write_text(f'#!/bin/sh\ntouch was_called\nexec "{CLEW}" addr2line "$@"\n')
    script.chmod(0o755)
    assert_same_text(report(tmp_path), theirs)
    assert (tmp_path / "was_called").exists()
