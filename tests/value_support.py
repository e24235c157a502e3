"""Arguments and locals as gdb and clew show them, for comparing."""

import json
import re

from support import PROGRAMS, build, clew, run

SOURCES = PROGRAMS / "values"
GDB = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set auto-load off"]
SETTINGS = [
    "set print static-members off",
    "set charset UTF-8",
    "set max-value-size unlimited",
    "set debug-file-directory /nowhere",  # reading libc's would take most of gdb's time
]
LIBSTDCXX_PRINTERS = (
    "python import sys; sys.path.insert(0, '/usr/share/gcc/python');"
    "from libstdcxx.v6 import register_libstdcxx_printers as register; register(None)"
)


def built(tmp_path_factory, source, compiler, *options):
    """Several tests share each program."""
    folder = "".join(["values-", source, compiler, *options])
    output = tmp_path_factory.getbasetemp() / folder / "program"
    if not output.exists():
        output.parent.mkdir(exist_ok=True)
        build(output, compiler, "-g", *options, SOURCES / source)
    return output


def gdb(*arguments, commands):
    words = [word for command in SETTINGS + commands for word in ("-ex", command)]
    return run(*GDB, *words, *arguments, check=False).stdout


def gdb_frames(*arguments, commands):
    text = gdb(*arguments, commands=[*commands, f"source {SOURCES / 'dump_frames.py'}"])
    return json.loads(re.search(r"^frames: (.*)", text, re.MULTILINE).group(1))


def die_under_gdb(program, *arguments, first=()):
    """Runs it until it stops. Returns what gdb saw, and a core of that moment."""
    core = program.with_suffix(".core")
    commands = [*first, "run", f"gcore {core}"]
    return gdb_frames("--args", program, *arguments, commands=commands), core


def frames_in(thread):
    def pairs(frame, kind):
        return [[each["name"], each["value"]] for each in frame.get(kind, [])]

    return [
        {"function": f.get("function"), "args": pairs(f, "args"), "locals": pairs(f, "locals")}
        for f in thread["frames"]
    ]


def core_frames(core, *options):
    report = clew("stack", "--json", "--args", "--locals", "--core", core, *options).stdout
    return frames_in(json.loads(report)["threads"][0])


def crash_frames(*command):
    done = clew("run", "--json", "--args", "--locals", "--", *command, check=False)
    assert done.returncode > 128, done.stderr
    return frames_in(json.loads(done.stderr[done.stderr.index('{"pid"'):])["threads"][0])


def variables(frames, function):
    """Those of the innermost frame whose name has `function`; an inner one hides an outer."""
    frame = next(frame for frame in frames if function in (frame["function"] or ""))
    return dict(reversed(frame["locals"] + frame["args"]))


def differences(ours, theirs, normalize=str):
    """Each (function, variable, ours, theirs) that differs, as far out as gdb went."""
    assert len(ours) >= len(theirs)
    found = []
    for mine, other in zip(ours, theirs):
        for kind in "args", "locals":
            left = [[name, normalize(text)] for name, text in mine[kind]]
            for name, text in other[kind]:
                same = [pair for pair in left if pair[0] == name]
                left.remove(same[0]) if same else None
                if not same or same[0][1] != normalize(text):
                    found.append((other["function"], name, same and same[0][1], normalize(text)))
            found += [(other["function"], name, text, None) for name, text in left]
    return found
