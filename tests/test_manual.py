"""Each command's help, the man pages and completions that are derived from it, and the docs."""

import contextlib
import os
import re
import shutil
import subprocess

import pytest

from command_support import COMMANDS, editor_requests
from recordings import at_home
from reports import started
from support import BUILD, PROGRAMS, ROOT, build, clew, run

pytestmark = pytest.mark.unsanitized

SHARE = BUILD / "share"

# What is typed into each command's example, and what its output then holds.
EXAMPLES = {
    "run": ("", r"SIGABRT.* in parse at "),
    "stack": ("", r"sleeping in read.* in main at "),
    "resolve": ("", r" in parse at \S*server\.c"),
    "addr2line": ("", r"^\w+ at \S*server\.c:\d+"),
    "symbolizer": ("", r"server\.c:\d+:\d+\n\n.+\n\d+ \d+\n"),
    "index": ("", r"server\.gsym"),
    "dwarf": ("", r"flags; .*offset 0, size 8"),
    "debug": ("", r'Breakpoint [\d.]+, parse \(port=0x\w+ "80"\)'),
    "dap": (editor_requests("launch", program="server"), r'"launch","success":true'),
    "profile": ("", r"flame\.svg"),
}

# What is typed, and the one word that completes it, in a folder with debug/ and debt.
COMPLETIONS = {
    "clew sym": "symbolizer",
    "clew --vers": "--version",
    "clew stack --no-st": "--no-stop",
    "clew symbolizer --no-inl": "--no-inlines",
    "clew dwarf ver": "verify",
    "clew dwarf dump debt": "debt",
    "clew symbolizer --output-style J": "JSON",
    "clew symbolizer --color=al": "always",
    "clew resolve --debug-file-directory deb": "debug",
    "clew addr2line -e debt": "debt",
    "clew run --json -- server-un": "server-under-test",
}


def long_options(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", text))


def words(text):
    return set(re.findall(r"[\w-]+", text))


def page(path):
    problems = run("mandoc", "-Tlint", "-Wwarning", SHARE / "man" / path, check=False).stdout
    assert [line for line in problems.splitlines() if "missing date" not in line] == []
    assert run("groff", "-man", "-ww", "-z", "-Tutf8", SHARE / "man" / path).stderr == ""
    text = run("mandoc", "-Tascii", "-Owidth=1000", SHARE / "man" / path).stdout
    return re.sub(".\b", "", text)


@pytest.fixture(scope="module")
def option_lister(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lister")
    return build(folder / "lister.so", "gcc", "-shared", "-fPIC", "list_options.c")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_every_option(command, option_lister):
    text = clew(command, "--help").stdout
    assert text.startswith(f"usage: clew {command}")
    assert clew("help", command).stdout == text
    assert re.search(rf"^examples?:.*clew\W+{command}\b", text, re.MULTILINE | re.DOTALL)
    environment = {**os.environ, "LD_PRELOAD": str(option_lister)}
    accepted = set(clew(command, "--help", env=environment).stdout.split())
    assert "--help" in accepted
    refused_with_advice = {"--source-map"} if command in ("index", "dwarf") else set()
    assert accepted - long_options(text) - refused_with_advice == {"--help"}
    listed = re.findall(r"^ +(-\S+(?: \S+)*)", text, re.MULTILINE)
    assert long_options(" ".join(listed)) <= accepted


@pytest.mark.parametrize("command", COMMANDS)
def test_example_in_the_help_works_as_typed(command, tmp_path):
    server = build(tmp_path / "server", "gcc", "-g", "server.c")
    (tmp_path / "vmlinux").symlink_to(server)
    (tmp_path / "symbols").mkdir()
    run("objcopy", "--only-keep-debug", server, tmp_path / "symbols/deployed.debug")
    run("strip", server, "-o", tmp_path / "deployed")
    example = re.search(r"(?m)^example: (.*)", clew(command, "--help").stdout)[1]
    typed, expected = EXAMPLES[command]
    with started(shutil.copy(server, tmp_path / "running"), "wait", states="S") as process:
        script = f"""
            PATH={BUILD}:$PWD:$PATH
            pidof() {{ echo {process.pid}; }}
            ssh() {{ shift; "$@"; }}
            journalctl() {{ clew run -- ./deployed --port 8080 2>&1; }}
            # To a pipe, perf would write its recording.
            ({example}; echo "status $?" && ls) >shown 2>&1
            cat shown
        """
        shown = run("bash", "-c", script, input=typed, **at_home(tmp_path)).stdout
    assert f"status {134 if command == 'run' else 0}\n" in shown, shown
    assert re.search(expected, shown, re.DOTALL), shown


@pytest.mark.parametrize("command", COMMANDS)
def test_page_has_every_word_of_the_help(command):
    text = re.sub(r"(?m)^(usage|examples?):", "", clew(command, "--help").stdout)
    assert words(text) - words(page(f"man1/clew-{command}.1")) == set()
    assert f"clew-{command}(1)" in page("man1/clew.1")


def test_library_page_names_each_header_and_its_example_runs(tmp_path):
    text = page("man3/clew.3")
    for header in (ROOT / "include/clew").glob("*.h"):
        assert re.search(rf"<clew/{header.name}>\s+[A-Z].*\.$", text, re.MULTILINE), header
    (tmp_path / "example.c").write_text(re.search(r"EXAMPLES(.*)SEE ALSO", text, re.DOTALL)[1])
    link = [f"-I{ROOT}/include", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lclew"]
    assert "example.c:" in run(build(tmp_path / "p", "gcc", "-g", "example.c", *link)).stderr


def test_names_in_the_docs_exist_and_their_snippets_compile():
    text = "".join(path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    sources = ["include", "src", "cmake", "CMakeLists.txt", "tests", "bench", "scripts"]
    known = run("grep", "-rhoIiE", r"clew_\w+", *sources, cwd=ROOT).stdout.split()
    assert set(re.findall(r"(?i)\bclew_\w*[a-z0-9]\b", text)) - set(known) == set()
    for snippet in re.findall(r"(?s)```c\n(.*?)```", text):
        body = re.sub("#include.*", "", snippet)
        options = ["-Werror", f"-I{ROOT}/include", "-include", PROGRAMS / "snippet_context.h"]
        run("gcc", "-xc", "-fsyntax-only", *options, "-", input=f"void snippet(void) {{{body}}}")


def answers_at_a_terminal(shell, keys, folder, **variables):
    """The lines that an interactive shell puts in the file `answers` when the keys are typed."""
    ours, theirs = os.openpty()
    environment = {**os.environ, "HOME": str(folder), "TERM": "dumb", **variables}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["setsid", "-cw", *shell], cwd=folder, env=environment, **streams):
        os.close(theirs)
        with open(ours, "r+b", buffering=0) as terminal, contextlib.suppress(OSError):
            terminal.write(keys.encode())
            terminal.read()
    return (folder / "answers").read_text().splitlines()


def complete_in_bash(lines, folder):
    """Here `%` puts the line's last word in a file."""
    (folder / ".bashrc").write_text(f"""
        source {SHARE}/bash-completion/completions/clew
        answer() {{
            set -- $READLINE_LINE
            echo "${{@: -1}}" >>answers
            READLINE_LINE=
        }}
        bind -x '"%": answer'
    """)
    keys = "".join(f"{line}\t%" for line in lines) + "exit\n"
    return answers_at_a_terminal(["bash", "-i"], keys, folder)


def complete_in_fish(lines, folder):
    script = f"""
        source {SHARE}/fish/vendor_completions.d/clew.fish
        for line in $argv
            echo (complete -C $line | string replace -r '\\t.*' '')
        end
    """
    environment = {**os.environ, "HOME": str(folder)}
    done = run("fish", "--no-config", "-c", script, *lines, cwd=folder, env=environment)
    return done.stdout.splitlines()


def complete_in_zsh(lines, folder):
    """Here Enter completes the line and puts it in a file."""
    (folder / ".zshrc").write_text(f"""
        fpath=({SHARE}/zsh/site-functions $fpath)
        autoload compinit && compinit -u -D
        accept-line() {{
            [[ $BUFFER ]] || exit
            typed=$BUFFER
            zle complete-word
            [[ $BUFFER == $typed ]] && BUFFER=nothing
            print -r -- ${{${{=BUFFER}}[-1]}} >>answers
            BUFFER=
        }}
        zle -N accept-line
    """)
    keys = "\n".join([*lines, "", ""])
    return answers_at_a_terminal(["zsh", "-di"], keys, folder, ZDOTDIR=str(folder))


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_completion(complete, tmp_path, monkeypatch):
    (tmp_path / "debug").mkdir()
    (tmp_path / "debt").touch()
    (tmp_path / "debug/server-under-test").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "debug"), prepend=":")
    answers = [word.split("=")[-1].rstrip("/") for word in complete(list(COMPLETIONS), tmp_path)]
    assert dict(zip(COMPLETIONS, answers)) == COMPLETIONS
