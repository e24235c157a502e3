"""Each command's help, and the man pages and completions that are derived from it."""

import contextlib
import os
import re
import subprocess

import pytest

from support import BUILD, ROOT, build, clew, run

pytestmark = pytest.mark.unsanitized

SHARE = BUILD / "share"
COMMANDS = re.findall(r"^  (\w+) ", clew("--help").stdout, re.MULTILINE)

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
    assert re.search(rf"^examples?:.*clew\W+{command}\b", text, re.MULTILINE | re.DOTALL)
    environment = {**os.environ, "LD_PRELOAD": str(option_lister)}
    accepted = set(clew(command, "--help", env=environment).stdout.split())
    assert "--help" in accepted
    refused_with_advice = {"--source-map"} if command in ("index", "dwarf") else set()
    assert accepted - long_options(text) - refused_with_advice == {"--help"}
    listed = re.findall(r"^ +(-\S+(?: \S+)*)", text, re.MULTILINE)
    assert long_options(" ".join(listed)) <= accepted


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


def complete_in_bash(lines, folder):
    script = f"""
        source {SHARE}/bash-completion/completions/clew
        while read -ra COMP_WORDS; do
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _clew
            echo "${{COMPREPLY[*]}}"
        done
    """
    typed = "".join(line.replace("=", " = ") + "\n" for line in lines)
    return run("bash", "-c", script, input=typed, cwd=folder).stdout.splitlines()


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
    """zsh completes only at a terminal. Here Enter completes the line and puts it in a file."""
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
    ours, theirs = os.openpty()
    environment = {**os.environ, "ZDOTDIR": str(folder), "TERM": "dumb"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["setsid", "-cw", "zsh", "-di"], cwd=folder, env=environment, **streams):
        os.close(theirs)
        with open(ours, "r+b", buffering=0) as terminal, contextlib.suppress(OSError):
            terminal.write("\n".join([*lines, "", ""]).encode())
            terminal.read()
    return (folder / "answers").read_text().splitlines()


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_completion(complete, tmp_path, monkeypatch):
    (tmp_path / "debug").mkdir()
    (tmp_path / "debt").touch()
    (tmp_path / "debug/server-under-test").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "debug"), prepend=":")
    answers = [word.split("=")[-1].rstrip("/") for word in complete(list(COMPLETIONS), tmp_path)]
    assert dict(zip(COMPLETIONS, answers)) == COMPLETIONS
