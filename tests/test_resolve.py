"""`clew resolve` must give a stripped program's report the frames that the whole program's has."""

import json
import re
import shutil
import socket
import subprocess
import types

import pytest

from crash_support import SOURCES, build_plain, environment, only_thread, run_plain, without_pcs
from reports import wait_until
from support import CLEW, build, clew, run


def report_of(program, *options):
    """Without address randomization, so that reports can be compared as they are."""
    done = run_plain("setarch", "-R", CLEW, "run", *options, "--", program, "fault")
    return re.sub(r'(Process|Thread|"pid":|"id":) \d+', r"\1 1", done.stderr)


def frame_lines(text):
    return re.findall(r"^  #\d.*", text, re.MULTILINE)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Reports by a program with and without its debug info, at a path that is hard to parse."""
    folder = tmp_path_factory.mktemp("resolve")
    whole = build_plain(folder / "whole", "dying.cc")
    path = folder / "my (odd) {app}+0x1\t"
    shutil.copy(whole, path)
    text, document = report_of(path), report_of(path, "--json")
    run("strip", path)
    raw_text, raw_document = report_of(path), report_of(path, "--json")
    stripped = shutil.move(path, folder / "stripped")
    build_id = only_thread(raw_document)["frames"][0]["build_id"]
    assert "??" in raw_text and "[inlined]" in text
    return types.SimpleNamespace(**locals())


@pytest.fixture
def path(made):
    yield made.path
    made.path.unlink(missing_ok=True)


@pytest.fixture
def restored(made, path):
    shutil.copy(made.whole, path)


def resolve(text, *options):
    data = text.encode("utf-8", "surrogateescape")
    done = subprocess.run([CLEW, "resolve", *options], input=data, capture_output=True, check=True)
    return done.stdout.decode("utf-8", "surrogateescape")


def by_build_id(folder, build_id, suffix):
    place = folder / ".build-id" / build_id[:2] / (build_id[2:] + suffix)
    place.parent.mkdir(parents=True)
    return place


def test_json_is_filled_in_byte_for_byte(made, restored):
    assert resolve(made.raw_document) == made.document
    assert resolve(made.document) == made.document


def test_text_gets_the_frames_and_keeps_the_rest(made, restored, tmp_path):
    (tmp_path / "report").write_text(made.raw_text)
    resolved = clew("resolve", tmp_path / "report").stdout
    assert frame_lines(resolved) == frame_lines(made.text)
    assert re.sub(r"(?m)^  #.*\n", "", resolved) == re.sub(r"(?m)^  #.*\n", "", made.raw_text)
    assert resolve(resolved) == resolved


@pytest.mark.parametrize("kind", ["raw_text", "raw_document"])
@pytest.mark.parametrize("prefix", ["Jan 02 10:00:01 web app[42]: ", "{12} #7 (x) \udcff\t"])
def test_prefixes_and_line_endings_stay(made, restored, kind, prefix):
    def logged(text):
        lines = "".join(f"{prefix}{line}\r\n" for line in text.splitlines())
        return f'{{"broken\0 #1 0x2 (/x+0x\n{lines}"module_address" \udc80 no newline'

    raw = getattr(made, kind)
    assert resolve(logged(raw)) == logged(resolve(raw)) != logged(raw)


def test_spaces_that_became_tabs(made, restored):
    tabbed = re.sub("  +", "\t", made.raw_text)
    resolved = resolve(tabbed).replace("\t", " ")
    assert frames_of(resolved) == frames_of(made.text) != frames_of(made.raw_text)


def frames_of(report):
    if report.lstrip("\ufeff").startswith("{"):
        return re.findall(r'"function": "[^"]*"|"line": \d+', report)
    return re.findall(r"#\d+ .* in (.*)", report.lower())


@pytest.mark.parametrize("kind", ["raw_text", "raw_document"])
@pytest.mark.parametrize(
    "respell",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\n\n"),
        lambda text: re.sub(r"(?<=0x)[0-9a-f]{2,}|[0-9a-f]{40}", lambda m: m[0].upper(), text),
        lambda text: re.sub(r"0x[0-9a-f]{2,}", lambda m: m[0].upper(), text),
    ],
    ids=["bom", "blank-lines", "capital-digits", "capital-prefix"],
)
def test_other_spellings_of_a_report(made, path, tmp_path, kind, respell):
    shutil.copy(made.whole, by_build_id(tmp_path, made.build_id, ".debug"))
    raw, options = getattr(made, kind), ["--debug-file-directory", tmp_path]
    expected = frames_of(resolve(raw, *options))
    assert frames_of(resolve(respell(raw), *options)) == expected != frames_of(raw)


@pytest.mark.parametrize("layout", [{"indent": 2}, {"separators": (",", ":"), "sort_keys": True}])
def test_json_that_another_tool_has_laid_out(made, restored, layout):
    resolved = resolve(json.dumps(json.loads(made.raw_document), **layout))
    assert json.loads(resolved) == json.loads(made.document)


def test_coloured_text(made, path):
    shutil.copy(made.stripped, path)
    command = f"setarch -R {CLEW} run -- '{path}' fault"
    raw = run_plain("script", "-qc", command, "/dev/null", TERM="xterm", NO_COLOR="").stdout
    shutil.copy(made.whole, path)
    assert "\033[33m??" in raw
    resolved = re.sub(r"\033\[[\d;]*m", "", resolve(raw))
    assert frame_lines(resolved) == frame_lines(made.text)


@pytest.mark.parametrize("is_present", [False, True])
@pytest.mark.parametrize("kind", ["build id", "name", "index"])
def test_debug_folders(made, path, tmp_path, kind, is_present):
    if is_present:
        shutil.copy(made.stripped, path)
    if kind == "index":
        clew("index", made.whole, "-o", by_build_id(tmp_path, made.build_id, ".gsym"))
    else:
        named = tmp_path / f"{path.name}.debug"
        place = named if kind == "name" else by_build_id(tmp_path, made.build_id, ".debug")
        run("objcopy", "--only-keep-debug", made.whole, place)
    resolved = resolve(made.raw_document, "--debug-file-directory", tmp_path)

    def places(document):
        return [(f["function"], f.get("line")) for f in only_thread(document)["frames"]]

    assert places(resolved) == places(made.document)


def test_another_build_is_never_used(made, path, tmp_path):
    other = build_plain(path, "dying.cc", "-Wl,--build-id=0x1234")
    shutil.copy(other, by_build_id(tmp_path, made.build_id, ".debug"))
    for raw in made.raw_text, made.raw_document:
        done = clew("resolve", "--debug-file-directory", tmp_path, input=raw)
        assert done.stdout == raw and done.stderr.count("another build") == 1


def test_without_a_build_id_nothing_is_trusted(made, restored):
    raw = re.sub(r" \(BuildId: \w+\)", "", made.raw_text)
    done = clew("resolve", input=raw)
    assert done.stdout == raw and "has no build id" in done.stderr


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_inlined_frames_that_were_known_in_part_are_not_doubled(made, tmp_path, options):
    program, twin = shutil.copy(made.whole, tmp_path / "a"), shutil.copy(made.whole, tmp_path / "b")
    shared = tmp_path / "shared.debug"
    run("dwz", "-m", shared, program, twin)
    whole = report_of(program, *options)
    shared.rename(tmp_path / "away")
    raw = report_of(program, *options)
    (tmp_path / "away").rename(shared)
    assert "inlined" in raw and raw != whole
    assert resolve(raw) == whole if options else frame_lines(resolve(raw)) == frame_lines(whole)


def test_a_sanitizers_raw_frames(tmp_path):
    flags = ["-g", "-fsanitize=address", "-DKEEP_MALLOC"]
    program = build(tmp_path / "dying", "clang++-22", *flags, SOURCES / "dying.cc")
    raw = run(program, "fault", check=False, env={"ASAN_OPTIONS": "symbolize=0"}).stderr
    assert re.search(r"\n    #0 +0x\w+ in shop::Till<long>::read.*dying.cc:\d+", resolve(raw))


def test_a_log_that_is_followed_is_answered_before_it_ends(made, restored):
    pipe = subprocess.PIPE
    with subprocess.Popen([CLEW, "resolve"], stdin=pipe, stdout=pipe, text=True) as process:
        process.stdin.write(frame_lines(made.raw_text)[0] + "\n")
        process.stdin.flush()
        assert process.stdout.readline() == frame_lines(made.text)[0] + "\n"


def test_every_cut_of_a_report_passes_through_or_is_filled_in(made, restored):
    lines = [frame_lines(made.raw_text)[0], made.raw_document.splitlines()[2]]
    cuts = "".join(line[:size] + "\n" for line in lines for size in range(len(line) - 2))
    assert resolve(cuts) == cuts


def test_debuginfod_only_when_asked(made, tmp_path):
    served = tmp_path / "served"
    served.mkdir()
    shutil.copy(made.whole, served)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = environment(
        DEBUGINFOD_URLS=f"http://127.0.0.1:{port}", DEBUGINFOD_CACHE_PATH=tmp_path / "cache"
    )
    server = ["debuginfod", "-F", "-d", ":memory:", "-p", str(port), served]
    with subprocess.Popen(server, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            ask = ["debuginfod-find", "debuginfo", made.build_id]

            def is_served():
                shutil.rmtree(tmp_path / "cache", ignore_errors=True)
                return run(*ask, env=env, check=False).returncode == 0

            wait_until(is_served)
            shutil.rmtree(tmp_path / "cache")
            assert clew("resolve", input=made.raw_document, env=env).stdout == made.raw_document
            resolved = clew("resolve", "--debuginfod", input=made.raw_document, env=env).stdout
        finally:
            process.kill()
    assert without_pcs(only_thread(resolved)) == without_pcs(only_thread(made.document))


def test_failures(tmp_path):
    assert clew("resolve", tmp_path / "absent", check=False).returncode == 1
    assert clew("resolve", tmp_path, check=False).returncode == 1
    assert clew("resolve", "a", "b", check=False).returncode == 2
    assert clew("resolve", input="").stdout == ""
