"""Breakpoints and sources in `clew dap`."""

import os

import pytest
from dap_support import SOURCE, SOURCES, break_at, line_of
from support import build

pytest_plugins = ["dap_support"]


def test_breakpoints_may_come_before_the_launch(client, program):
    (early,) = break_at(client, "square")
    assert (early["verified"], early["reason"]) == (False, "pending")
    client.ask("configurationDone")
    stop = client.go("launch", program=program)
    changed = client.wait("breakpoint")["breakpoint"]
    assert changed["verified"] and [changed["id"]] == [early["id"]] == stop["hitBreakpointIds"]


def test_a_breakpoint_waits_for_its_library(client, program, folder):
    source = SOURCES / "plugin.c"
    plugin = build(folder / "plugin.so", "gcc", "-g", "-shared", "-fPIC", source)
    client.ask("launch", program=program, args=["load", plugin])
    assert not break_at(client, "plugged", source=source)[0]["verified"]
    client.go("configurationDone")
    changed = client.wait("breakpoint")["breakpoint"]
    assert changed["verified"] and changed["line"] == client.top()["line"]
    assert "plugin.so" in [each["name"] for each in client.ask("modules")["modules"]]


@pytest.mark.parametrize("trigger, expected", [
    ({"condition": "i % 4 == 1 && shape->name == \"first\""}, [1, 5, 9]),
    ({"hitCondition": "8"}, [7, 8, 9]),
    ({"hitCondition": "> 8"}, [8, 9]),
    ({"hitCondition": "==3"}, [2]),
    ({"hitCondition": "<3"}, [0, 1]),
    ({"hitCondition": "% 2", "condition": "i > 5"}, [7, 9]),
])
def test_conditions(client, program, trigger, expected):
    client.ask("launch", program=program)
    break_at(client, {"line": line_of("loop"), **trigger})
    for number, value in enumerate(expected):
        client.go("continue" if number else "configurationDone")
        assert client.value("i") == str(value)
    assert client.finish() == 3


def test_log_messages_and_flawed_breakpoints(client, program):
    client.ask("launch", program=program)
    line = line_of("loop")
    logging = {"line": line, "logMessage": "i={i} {total}", "condition": "i > 7"}
    flawed = [{"line": line, "condition": "i >"}, {"line": line, "hitCondition": "x"}, {"line": -1}]
    unknown = {"line": line_of("end of sum"), "condition": "nope"}
    answers = break_at(client, logging, *flawed, unknown)
    assert [each.get("reason") for each in answers] == [None, "failed", "failed", "failed", None]
    assert "syntax error" in answers[1]["message"]
    client.go("configurationDone")
    assert client.output("console").splitlines() == [
        "i=8 140", "i=9 204",
        'The breakpoint\'s condition failed: No symbol "nope" in current context.',
    ]


def test_a_breakpoint_that_is_sent_again_keeps_its_count(client, program):
    client.ask("launch", program=program)
    fifth = {"line": line_of("loop"), "hitCondition": "== 5"}
    first = break_at(client, fifth, "after")
    client.go("configurationDone")
    assert break_at(client, fifth)[0]["id"] == first[0]["id"]
    client.go()
    assert client.value("i") == "4"
    client.go("restart")
    assert client.value("i") == "4"


def test_function_and_instruction_breakpoints(at_loop):
    break_at(at_loop)
    at_loop.ask("setFunctionBreakpoints", breakpoints=[{"name": "square"}])
    assert at_loop.go()["reason"] == "function breakpoint"
    top, caller = at_loop.frames(levels=2)
    assert (top["name"], top["line"], caller["name"]) == ("square", line_of("square"), "sum")
    address = caller["instructionPointerReference"]
    wish = {"instructionReference": hex(int(address, 16) - 4), "offset": 4}
    at_loop.ask("setInstructionBreakpoints", breakpoints=[wish])
    assert at_loop.go()["reason"] == "instruction breakpoint"
    assert at_loop.top()["instructionPointerReference"] == address


def test_data_breakpoints(at_loop):
    break_at(at_loop)
    info = at_loop.ask("dataBreakpointInfo", name="total", frameId=at_loop.top()["id"])
    wish = {"dataId": info["dataId"], "accessType": "write"}
    (made,) = at_loop.ask("setDataBreakpoints", breakpoints=[wish])["breakpoints"]
    assert made["verified"], made
    stop = at_loop.go()
    assert (stop["reason"], stop["description"]) == ("data breakpoint", "total changed from 0 to 1")
    assert at_loop.ask("dataBreakpointInfo", name="1 + 1")["dataId"] is None

    reference = at_loop.scope()["variablesReference"]
    info = at_loop.ask("dataBreakpointInfo", name="shape", variablesReference=reference)
    at_loop.ask("setDataBreakpoints", breakpoints=[{"dataId": info["dataId"]}])
    at_loop.go()
    assert at_loop.wait("breakpoint")["reason"] == "removed" and at_loop.top()["name"] == "main"
    assert at_loop.finish() == 3


def test_uris_source_maps_and_lines_from_zero(connect, program):
    client = connect(pathFormat="uri", linesStartAt1=False, columnsStartAt1=False)
    uri = "file:///my%20w%C3%B6rk/subject.c"
    client.ask("launch", program=program, sourceMap={f"{SOURCES}/": "/my wörk"})
    (made,) = break_at(client, {"line": line_of("square") - 1}, source=uri)
    client.go("configurationDone")
    assert break_at(client, {"line": -1}, source=uri)[0]["reason"] == "failed"
    top = client.top()
    assert made["line"] == top["line"] == line_of("square") - 1
    assert top["source"] == {"name": "subject.c", "path": uri}
    assert top["column"] == SOURCE.read_text().splitlines()[top["line"]].index("result")


def test_a_remote_client_gets_only_the_programs_sources(client, program):
    client.ask("launch", program=program, remoteSources=True, stopOnEntry=True)
    assert client.go("configurationDone")["reason"] == "entry"
    source = client.top()["source"]
    reference = source["sourceReference"]
    assert client.ask("source", sourceReference=reference)["content"] == SOURCE.read_text()
    assert client.ask("source", source={"path": SOURCE}, sourceReference=0)["content"]
    assert "not a source" in client.refusal("source", source={"path": SOURCES / "client.js"})
    client.ask("setBreakpoints", source={"sourceReference": reference}, lines=[line_of("square")])
    client.go()
    assert client.top()["name"] == "square"


def test_a_stop_names_each_breakpoint_at_its_place(client, program):
    client.ask("launch", program=program)
    line, _ = break_at(client, "square", {"line": line_of("square"), "condition": "number < 0"})
    answer = client.ask("setFunctionBreakpoints", breakpoints=[{"name": "square"}])
    (function,) = answer["breakpoints"]
    assert client.go("configurationDone")["hitBreakpointIds"] == [line["id"], function["id"]]


def stop_in_copy(client, source, *options):
    """Builds a copy of the subject, stops in `square`, and returns that frame's source."""
    source.write_text(SOURCE.read_text())
    program = build(source.parent / "copy", "gcc", "-g", *options, source.name)
    client.ask("launch", program=source.parent.parent / "link" / program.name)
    client.ask("setFunctionBreakpoints", breakpoints=[{"name": "square"}])
    client.go("configurationDone")
    client.ask("setFunctionBreakpoints", breakpoints=[])
    return client.top()["source"]


@pytest.mark.parametrize("path_format", ["path", "uri"])
def test_a_path_that_is_not_utf8_still_leads_to_its_source(connect, tmp_path, path_format):
    client = connect(pathFormat=path_format)
    (tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    (tmp_path / "link").symlink_to(os.fsdecode(b"caf\xe9"))
    source = stop_in_copy(client, (tmp_path / "link").resolve() / "\x1b[31m.c")
    assert source["name"] == r"\x1b[31m.c"
    assert client.ask("source", source=source, sourceReference=0)["content"] == SOURCE.read_text()
    client.ask("setBreakpoints", source=source, breakpoints=[{"line": line_of("after")}])
    client.go()
    assert client.top()["line"] == line_of("after")


def test_a_source_with_a_relative_path_is_marked_as_missing(client, tmp_path):
    (tmp_path / "link").mkdir()
    source = stop_in_copy(client, tmp_path / "link" / "a.c", f"-fdebug-prefix-map={tmp_path}=.")
    assert source["presentationHint"] == "deemphasize"


def test_a_path_does_not_lead_through_the_build_folder(client, tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "a.c").write_text(SOURCE.read_text())
    client.ask("launch", program=build(tmp_path / "build" / "a", "gcc", "-g", "./../a.c"))
    (made,) = break_at(client, "square", source=tmp_path / "a.c")
    assert made["source"]["path"] == str(tmp_path / "a.c")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_columns_are_in_units_of_utf_16(client, tmp_path, compiler, encoding):
    wide = "é😀世" if encoding == "utf-8" else "é©"
    line = f"int main(void) {{ /* {wide} */ callee(); }}"
    (tmp_path / "built").mkdir()
    source = tmp_path / "built/wide.c"
    source.write_text(f"void callee(void) {{}}\n{line}\n", encoding)
    program = build(tmp_path / "wide", compiler, "-g", source)
    source.parent.rename(tmp_path / "moved")
    client.ask("launch", program=program, sourceMap={str(source.parent): tmp_path / "moved"})
    client.ask("setFunctionBreakpoints", breakpoints=[{"name": "callee"}])
    client.go("configurationDone")
    before = line[: line.index("callee")].encode("utf-16-le")
    assert client.frames()[1]["column"] == len(before) // 2 + 1


def test_a_frame_that_is_guessed_is_marked(client, tmp_path):
    options = "-fno-asynchronous-unwind-tables", "-pthread"
    client.ask("launch", program=build(tmp_path / "bare", "gcc", *options, SOURCE))
    client.ask("setFunctionBreakpoints", breakpoints=[{"name": "square"}])
    client.go("configurationDone")
    callee, caller = (frame["name"] for frame in client.frames(levels=2))
    assert callee == "square" and caller.endswith(" [guessed]")
