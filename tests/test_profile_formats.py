"""What `clew profile` writes: pprof as Go reads it, and the flame graph in a browser."""

import html
import json
import os
import pty
import re
import resource
import select
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from recordings import DWARF, ROUND, Recording, at_home, folded, profile, record, work_program
from support import CLEW, PROGRAMS, run

MARKUP = "]]></text><script>alert(1)</script><a b='&amp;\">"
HOSTILE = b"a;b\x1b[2J\xff\xef\xbf\xbf\tc"


def made_up(folder, stacks):
    """A recording of a JIT, whose map is under the sysroot `folder`."""
    names = sorted({name for stack in stacks for name in stack})
    (folder / "tmp").mkdir()
    lines = [b"%x 10 %s\n" % (0x1000 + 16 * i, name) for i, name in enumerate(names)]
    (folder / "tmp" / "perf-7.map").write_bytes(b"".join(lines))
    recording = Recording()
    recording.comm(1, 7, b"two\nlines")
    recording.mmap(2, 7, 0x1000, 0x1000, 0, "//anon")
    for stack, count in stacks.items():
        start = len(recording.data)
        recording.sample(3, 7, [0x1004 + 16 * names.index(name) for name in reversed(stack)])
        recording.data += (count - 1) * recording.data[start:]
    return recording.save(folder / "perf.data")


@pytest.fixture
def jitted(tmp_path):
    stacks = {
        (b"main", b"parse"): 2000,
        (b"main", b"parse", b"lex", b"parse"): 3000,
        (b"main", MARKUP.encode()): 3000,
        (b"main", HOSTILE): 1900,
        (b"main", b"rare"): 99,
        (b"main", b"rare", b"rarest"): 1,
    }
    return made_up(tmp_path, stacks)


def written(path, *options, **more):
    return profile(path, "--sysroot", path.parent, *options, **more)


@pytest.mark.parametrize("form", ["script", "folded", "table", "svg"])
def test_names_stay_text(jitted, form):
    text = written(jitted, "-f", form).stdout
    text.encode()
    name = r"a;b\x1b[2J\xff" if form != "folded" else r"a:b\x1b[2J\xff"
    assert name in text and "\x1b" not in text and "two\nlines" not in text
    if form == "svg":
        titles = ElementTree.fromstring(text).iterfind(".//{*}title")
        assert f"{MARKUP} (3000 samples, 30.00%)" in [title.text for title in titles]


def on_terminal(path, *options):
    ours, theirs = pty.openpty()
    status = subprocess.call([CLEW, "profile", *options, path], stdout=theirs, stderr=theirs)
    os.close(theirs)
    text = os.read(ours, 4096).decode()
    os.close(ours)
    return status, text


def test_terminal_gets_the_table_and_recursion_counts_once(jitted):
    _, text = on_terminal(jitted, "--sysroot", jitted.parent)
    rows = [line.split() for line in text.splitlines()]
    assert rows[0] == ["10000", "samples", "of", "cpu-clock"]
    assert rows[3] == ["50.00%", "50.00%", "parse", "perf-7.map"]
    assert ["0.99%", "1.00%", "rare", "perf-7.map"] in rows
    assert on_terminal(jitted, "-f", "pprof")[0] == 2


def test_flame_graph_in_a_browser(jitted, tmp_path):
    graph = tmp_path / "graph.svg"
    written(jitted, "-o", graph)
    driver = (PROGRAMS / "profile" / "drive_graph.js").read_text()
    script = html.escape(f"const MARKUP = {json.dumps(MARKUP)};\n{driver}")
    body = graph.read_text().removesuffix("</svg>\n")
    graph.write_text(f"{body}<script>{script}</script></svg>")
    quiet = "gpu quic background-networking component-update sync".split()
    page = run(
        "chromium",
        "--headless",
        "--no-first-run",
        *(f"--disable-{what}" for what in quiet),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        f"--user-data-dir={tmp_path / 'browser'}",
        "--window-size=1010,600",
        "--dump-dom",
        graph.as_uri(),
    ).stdout
    seen = json.loads(html.unescape(re.search('data-seen="([^"]*)"', page)[1]))
    first, whole = seen["first"], seen["first"]["main"]
    assert first[MARKUP] == pytest.approx(0.3 * whole, abs=1) and "rarest" not in first
    assert seen["label"] == MARKUP and seen["scripts"] == 2
    assert seen["hover"].startswith(f"{MARKUP} (3000 samples, 30.00%) in perf-7.map")
    assert seen["searches"] == [
        ["matched: 5000 samples, 50.00%", 3],
        ["matched: 3000 samples, 30.00%", 1],
        ["", 0],
    ]
    zoomed = seen["zoomed"]
    assert zoomed["rare"] == zoomed["main"] == whole and "parse" not in zoomed
    assert zoomed["rarest"] == pytest.approx(whole / 100, abs=1)
    assert seen["last"] == first


def pprof(*arguments):
    return run("go", "tool", "pprof", *arguments).stdout


def test_pprof_has_the_same_stacks_and_totals(tmp_path):
    data, output = tmp_path / "perf.data", tmp_path / "out.pb.gz"
    record(data, DWARF, work_program(tmp_path / "work"), "family", 30, tmp_path / "work")
    profile(data, "-o", output)
    traces = pprof("-traces", output)
    assert "File: work\n" in traces and "inlined_step (inline)" in traces
    stacks = folded(data)
    for trace in re.split("-+\\+-+\n", traces.replace(" (inline)", ""))[1:-1]:
        thread, count, names = re.fullmatch(r" *comm: +(.*?)\n *(\d+) (.*)", trace, re.S).groups()
        stacks[(thread, *(name.strip() for name in names.splitlines()[::-1]))] -= int(count)
    assert set(stacks.values()) == {0}
    top = pprof("-top", "-lines", "-sample_index=1", "-unit=ns", output)
    assert f" of {folded(data, '--by-period').total()}ns total" in top
    assert re.search(r"inlined_step \S*/work.c:\d+", top)


def test_failure_leaves_the_old_output(jitted, tmp_path):
    (tmp_path / "out").mkdir()
    output = tmp_path / "out" / "script"
    output.write_text("old")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = written(jitted, "-o", output, preexec_fn=limit, check=False)
    assert done.returncode == 1 and f"{output}: cannot write: File too large" in done.stderr
    assert written(jitted, "-o", output, "-e", "cycles", check=False).returncode == 1
    assert written(jitted, "-o", jitted, check=False).returncode == 2
    assert os.listdir(output.parent) == ["script"] and output.read_text() == "old"


def test_pipe_shows_progress_and_outlives_an_interrupt(jitted):
    ours, theirs = pty.openpty()
    recording = Recording()
    head, recording.data = recording.data, b""
    for _ in range(1000):
        recording.sample(1, 7, [1])
    recording.add(ROUND)
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": theirs}
    command = [CLEW, "profile", "-f", "folded"]
    with subprocess.Popen(command, **streams, **at_home(jitted.parent)) as reader:
        reader.stdin.write(head)
        rounds = 0
        while not select.select([ours], [], [], 0.02)[0]:
            reader.stdin.write(recording.data)
            rounds += 1
        assert re.search(rb"clew: read \d+ MB, \d+ samples", os.read(ours, 4096))
        reader.send_signal(signal.SIGINT)
        assert reader.communicate()[0] == b":7;[unknown] %d\n" % (1000 * rounds)
    os.close(ours)
    os.close(theirs)
