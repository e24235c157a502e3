"""The symbolizing calls, from a C program."""

import os

import pytest
from support import build, build_client, code_addresses, our_frames, run, symbols
from tool_support import SHAPES, build_folded, source_line


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "client"
    return build_client(path, "gcc", "-g", "tools/symbolize_client.c")


@pytest.fixture(scope="module")
def shapes(client):
    """With compressed sections, which threads inflate as they go."""
    return build(client.parent / "shapes", "g++", "-O2", "-g", "-gz", *SHAPES)


def rows(client, mode, path, *addresses):
    return [line.split("\t") for line in run(client, mode, path, *addresses).stdout.splitlines()]


def test_each_address_has_its_own_status(tmp_path, client, shapes):
    table = symbols(shapes)
    addresses = [table["main"][0], table["_start"][0], 1 << 40, table["main"][0]]
    answers = rows(client, "status", shapes, *addresses)
    assert [name for name, _, _ in answers] == ["main", "_start", "??", "main"]
    due = ["nothing is", "leaves this code out", "not in the file's code", "nothing is"]
    assert all(phrase in status for phrase, (_, _, status) in zip(due, answers))
    run("strip", "-g", shapes, "-o", tmp_path / "stripped")
    [(name, _, status)] = rows(client, "status", tmp_path / "stripped", addresses[0])
    assert name == "main" and "no debug info" in status


def test_one_module_shared_by_many_threads(client, shapes):
    addresses = [*code_addresses(shapes), symbols(shapes)["sink"][0]]
    description = run(client, "threads", shapes, *addresses).stdout
    assert "geometry::Box::area() const" in description and "\nsink 0\n" in description


def test_all_memory_goes_back_on_close(client, shapes):
    addresses = [*code_addresses(shapes), symbols(shapes)["sink"][0]]
    # A sanitizer would otherwise hold on to what the client frees.
    environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0"}
    pages = int(run(client, "memory", shapes, *addresses, env=environment).stdout)
    assert pages < 50, "a page or more was lost in each round"


@pytest.mark.parametrize("linker, with_lines", [("gold", 3), ("lld-22", 1)])
def test_every_function_at_a_folded_address(tmp_path, client, linker, with_lines):
    program = build_folded(tmp_path, "gcc", linker)
    table = symbols(program)
    candidates = rows(client, "folded", program, table["first_twin"][0])
    assert candidates[:1] == rows(client, "status", program, table["first_twin"][0])
    assert sorted(name for name, _, _ in candidates) == ["first_twin", "second_twin", "third_twin"]
    for name, place, _ in candidates[:with_lines]:
        assert f"int {name}(int value) {{" in source_line(place)
    assert len(rows(client, "folded", program, table["main"][0])) == 1


def test_names_alone_need_no_line_table(tmp_path, shapes):
    client = build_client(tmp_path / "names_only", "gcc", "tools/names_only.c")
    (tmp_path / "noise").write_bytes(b"noise" * 100)
    run("objcopy", "--decompress-debug-sections", shapes, tmp_path / "a")
    run("objcopy", f"--update-section=.debug_line={tmp_path}/noise", tmp_path / "a")
    addresses = code_addresses(shapes)
    due = [[f"{name}:0" for name, _ in frames] for frames in our_frames(shapes, addresses)]
    lines = run(client, tmp_path / "a", *addresses).stdout.splitlines()
    assert [line.split() for line in lines] == due and max(map(len, due)) > 1
