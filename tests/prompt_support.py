"""Running one script through `clew debug` and gdb, and reading what each command printed."""

import random
import re
import resource
import subprocess
from pathlib import Path

import pytest
from reports import line_with
from support import CLEW, PROGRAMS, build

SOURCES = PROGRAMS / "prompt"
OURS = [CLEW, "debug"]
GDB = ["gdb", "-nx", "-iex", "set auto-load off", "-iex", "set print entry-values no"]
PYTHON = "/usr/bin/python3.11d"
MARK = "@@\n"


def both(program):
    """Most of gdb's time would go to libc's debug info, which our own programs have no use for."""
    return OURS, GDB if program == PYTHON else [*GDB, "-iex", "set debug-file-directory"]


def line_of(source, name):
    return line_with(f"prompt/{source}", f"/* {name} */" if source[-2:] == ".c" else f"// {name}")


def build_subject(folder, compiler, source, *options):
    """Compiles a copy by its bare name, as people do."""
    (folder / source).write_text((SOURCES / source).read_text())
    return build(folder / source.split(".")[0], compiler, "-g", *options, source)


def talk(*words, **options):
    """The exit status, and stdout and stderr together."""
    done = subprocess.run(
        [str(word) for word in words],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
        **{"input": "", **options},
    )
    assert "Sanitizer" not in done.stdout and "runtime error" not in done.stdout, done.stdout
    return done.returncode, done.stdout


def batch(commands):
    return ["--batch", *(word for command in commands for word in ("-ex", command))]


def answers(tool, commands, *arguments, **options):
    """What each command printed."""
    marked = [word for command in commands for word in (r"echo @@\n", command)]
    parts = talk(*tool, *batch(marked), *arguments, **options)[1].split(MARK)
    assert len(parts) == len(commands) + 1, parts[-1]
    return parts[1:]


def ask(program, *commands, **options):
    return answers(OURS, commands, program, **options)


def blurred(text):
    """Without what differs between runs, or between the debuggers by design."""
    text = re.sub(r"^(\[Thread debugging|Using host|warning: ).*\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"Thread 0x\w+ \((LWP \d+)\)", r"\1", text)
    text = re.sub(r"(LWP|process) \d+", r"\1 N", text)
    return re.sub(r"0x0*7ff[0-9a-f]{9}\b", "0xSTACK", text)


def assert_same(program, script, *arguments, blur=blurred):
    """Each line of the script prints in clew what it does in gdb."""
    commands = [line.strip() for line in script.strip().splitlines()]
    words = ["--args", program, *arguments] if program else arguments
    ours, theirs = (answers(tool, commands, *words) for tool in both(program))
    differences = [
        f"{command}\n-- clew:\n{blur(mine)}-- gdb:\n{blur(other)}"
        for command, mine, other in zip(commands, ours, theirs)
        if blur(mine) != blur(other)
    ]
    if differences:
        pytest.fail("\n".join(differences), pytrace=False)
    return ours


def random_steps(seed, count):
    return random.Random(seed).choices(["step", "next", "finish"], [12, 7, 1], k=count)


def lines_of_walk(tool, program, start, steps, *arguments):
    """Where each step ends: the function, the file's name and the line."""
    commands = ["set print finish off", f"tbreak {start}", "run"]  # gdb 13 dies of an Option
    commands += [command for step in steps for command in (step, "bt 1")]
    places = answers(tool, commands, "--args", program, *arguments)[4::2]
    pattern = re.compile(r"#0  (?:0x\w+ in )?(.*?) \(.*\)(?: at (\S+):(\d+)| from \S+)?$", re.M)
    found = [pattern.search(place) for place in places]
    # gdb spells templates and lambdas by their symbols, or by their DIEs.
    return [
        m and (re.sub(r"<.*|.*(?=operator)|(?<=operator).*", "", m[1]), Path(m[2] or "").name, m[3])
        for m in found
    ]


def first_difference(steps, ours, theirs):
    for index, (mine, other) in enumerate(zip(ours, theirs)):
        if mine != other:
            return f"{steps[index]} {index} from {ours[index - 1]}: at {mine}, not {other}"
    return None
