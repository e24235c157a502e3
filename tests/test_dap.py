"""`clew dap`, as an editor uses it."""

import base64
import json
import os
import signal
import subprocess

import pytest
from dap_client import Client, framed
from support import CLEW, NEWER, PROGRAMS, ROOT, build, run
from value_support import gdb

SOURCES = PROGRAMS / "dap"
SOURCE = SOURCES / "subject.c"


def line_of(mark, source=SOURCE):
    lines = source.read_text().splitlines()
    endings = f"/* {mark} */", f"// {mark}"
    return next(number for number, line in enumerate(lines, 1) if line.endswith(endings))


def break_at(client, *wishes, source=SOURCE):
    wishes = [{"line": line_of(each, source)} if isinstance(each, str) else each for each in wishes]
    return client.ask("setBreakpoints", source={"path": source}, breakpoints=wishes)["breakpoints"]


def values(children):
    return {name: each["value"] for name, each in children.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dap")


@pytest.fixture(scope="module")
def program(folder):
    return build(folder / "subject", "gcc", "-g", "-pthread", SOURCE)


@pytest.fixture
def connect():
    clients = []

    def connected(*options, **arguments):
        clients.append(Client(*options))
        clients[-1].ask("initialize", adapterID="clew", **arguments)
        clients[-1].wait("initialized")
        return clients[-1]

    yield connected
    assert [client.close() for client in clients] == [0] * len(clients)


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture
def at_loop(client, program):
    client.ask("launch", program=program)
    break_at(client, "loop")
    client.go("configurationDone")
    return client


@pytest.mark.newer
def test_microsofts_client_drives_whole_runs(program):
    environment = {**os.environ, "NODE_PATH": str(NEWER / "node_modules")}
    done = run("node", SOURCES / "client.js", CLEW, program, SOURCE, env=environment)
    assert len(done.stdout.split()) == 5


def test_output_is_whole_and_in_order_before_the_exit(client, program, tmp_path):
    environment = {"ADDED": "é=1", "HOME": None}
    client.ask("launch", program=program, args=["talk", "a b"], env=environment, cwd=tmp_path)
    line = {"line": line_of("split"), "logMessage": "halfway"}
    break_at(client, line)
    assert client.finish("configurationDone") == 3
    numbers = "".join(f"{i} é\n" for i in range(20000))
    expected = f"a b|é=1|homeless|{tmp_path}|end\n\ufffd\0€\n{numbers}\ufffd\ufffdsum 286\n"
    assert client.output("stdout") == expected
    assert client.output("stderr") == "Content-Length: 2\r\n\r\n{}"
    assert [event["event"] for event in client.events[-2:]] == ["exited", "terminated"]


def test_no_debug_ignores_breakpoints_and_signals(client, program):
    client.ask("launch", program=program, args=["crash"], noDebug=True, stopOnEntry=True)
    assert not break_at(client, "main")[0]["verified"]
    assert client.finish("configurationDone") == 128 + signal.SIGSEGV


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


def test_steps(at_loop):
    break_at(at_loop, {"line": line_of("loop"), "condition": "i == 3"})
    at_loop.go()
    before = at_loop.top()
    assert at_loop.go("next", granularity="instruction")["reason"] == "step"
    after = at_loop.top()
    assert after["line"] == before["line"]
    assert after["instructionPointerReference"] > before["instructionPointerReference"]
    assert "not one of this stop" in at_loop.refusal("scopes", frameId=before["id"])
    at_loop.go("stepIn")
    assert at_loop.top()["line"] == line_of("square")
    at_loop.go("stepOut")
    assert at_loop.children(at_loop.scope())["(returned)"]["value"] == "9"
    at_loop.go("next")
    assert at_loop.top()["line"] == line_of("after")


def walk(client, parent):
    for child in client.children(parent).values():
        yield child
        if child["variablesReference"]:
            yield from walk(client, child)


def assert_names_evaluate(client, least):
    named = [each for each in walk(client, client.scope()) if "evaluateName" in each]
    assert len(named) >= least
    for each in named:
        assert client.evaluate(each["evaluateName"])["result"], each
    return {each["evaluateName"]: each["value"] for each in named}


def test_variables(at_loop):
    variables = at_loop.children(at_loop.scope())
    assert list(variables) == ["shape", "level", "i", "level (2)"]
    assert (variables["level"]["value"], variables["level (2)"]["value"]) == ("2", "1")
    assert variables["shape"]["type"] == "struct shape *"
    assert assert_names_evaluate(at_loop, 30)["shape->corners[1].y"] == "4"
    assert at_loop.evaluate("255", format={"hex": True})["result"] == "0xff"
    registers = at_loop.children(at_loop.scope(1))
    assert registers["pc"]["value"].startswith(at_loop.top()["instructionPointerReference"])
    assert len(registers) > 16


def test_large_arrays_come_in_pages(at_loop):
    many = at_loop.evaluate("many")
    assert many["indexedVariables"] == 50000 and len(many["result"]) < 8192
    page = at_loop.children(many, filter="indexed", start=49850, count=200)
    assert values(page) == {f"[{i}]": str(i) for i in range(49850, 50000)}
    assert not at_loop.children(many, filter="named")
    reference = many["variablesReference"]
    at_loop.ask("setVariable", variablesReference=reference, name="[49999]", value="i - 1")
    assert at_loop.value("many[49999]") == "-1"


def test_assignments(at_loop):
    shape = at_loop.evaluate("*shape")["variablesReference"]
    name = at_loop.ask("setVariable", variablesReference=shape, name="name", value='"new"')
    assert name["value"].startswith('"new')
    assert "fit" in at_loop.refusal(
        "setVariable", variablesReference=shape, name="name", value='"far too long"'
    )
    frame = at_loop.top()["id"]
    assert at_loop.ask("setExpression", expression="i", value="8", frameId=frame)["value"] == "8"
    assert "not allowed" in at_loop.refusal("evaluate", expression="total = 1", context="hover")
    assert at_loop.evaluate("total += 1000", context="repl")["result"] == "1000"
    break_at(at_loop)
    at_loop.finish()
    assert at_loop.output("stdout") == f"sum {1000 + 64 + 81 + 1}\n"


def test_completions_count_in_utf16(at_loop):
    text, labels = '"😀" == shape->n + 1', ["name", "next"]
    body = at_loop.ask("completions", text=text, column=17, frameId=at_loop.top()["id"])
    assert body["targets"] == [{"label": each, "start": 16, "length": 1} for each in labels]


def test_memory(at_loop):
    def read(reference, count, **arguments):
        body = at_loop.ask("readMemory", memoryReference=reference, count=count, **arguments)
        return base64.b64decode(body["data"], validate=True), body.get("unreadableBytes")

    place = at_loop.evaluate("bytes")["memoryReference"]
    for size in range(5):
        data = bytes(range(250, 250 + size))
        digits = base64.b64encode(data).decode()
        at_loop.ask("writeMemory", memoryReference=place, offset=1, data=digits)
        assert read(place, size + 2) == (b"\1" + data + bytes([size + 2]), None)
    assert read("0", 100, offset=8) == (b"", 100)
    code = at_loop.top()["instructionPointerReference"]
    patched = read(code, 4)
    break_at(at_loop)
    assert read(code, 4) == patched
    assert "Cannot access" in at_loop.refusal("writeMemory", memoryReference="0x8", data="AA==")
    assert "base64" in at_loop.refusal("writeMemory", memoryReference=place, data="*")


def check_crash(client, stop):
    assert (stop["reason"], stop["text"]) == ("exception", "SIGSEGV")
    assert client.ask("exceptionInfo", threadId=client.thread)["description"].endswith(" 0x10")
    assert client.top()["line"] == line_of("fault")
    assert client.ask("stackTrace", threadId=client.thread, levels=20)["totalFrames"] > 20
    page = client.frames(startFrame=299, levels=3)
    assert [frame["name"] for frame in page] == ["descend", "descend", "main"]
    assert client.ask("evaluate", expression="depth", frameId=page[0]["id"])["result"] == "299"


def test_a_crash_and_its_stack_in_pages(client, program):
    client.ask("launch", program=program, args=["crash"])
    check_crash(client, client.go("configurationDone"))
    assert client.finish() == 128 + signal.SIGSEGV


def test_a_core(connect, program, folder):
    core = folder / "core"
    gdb("--args", program, "crash", commands=["run", f"gcore {core}"])
    client = connect("--cores-only")
    assert "cores only" in client.refusal("launch", program=program)
    client.ask("attach", coreFile=core, program=program)
    check_crash(client, client.go("configurationDone"))
    assert "cannot run" in client.refusal("next", threadId=client.thread)
    assert "Cannot assign" in client.refusal("setExpression", expression="total", value="1")
    client.ask("terminate")
    assert not break_at(client, "main")[0]["verified"]


def test_threads(client, program):
    client.ask("launch", program=program, args=["thread"])
    break_at(client, "work")
    client.go("configurationDone")
    pid = client.wait("process")["systemProcessId"]
    started = {"reason": "started", "threadId": client.thread}
    assert started in [event.get("body") for event in client.events]
    assert {each["id"] for each in client.ask("threads")["threads"]} == {pid, client.thread}
    assert "no thread" in client.refusal("stackTrace", threadId=1)


def test_pause_restart_and_terminate(client, program, tmp_path):
    client.ask("launch", program=program, args=["spin"], cwd=tmp_path)
    client.ask("configurationDone")
    assert client.wait("output")["output"].startswith("spinning")
    assert client.refusal("evaluate", expression="1") == "notStopped"
    (thread,) = client.ask("threads")["threads"]
    assert (client.go("pause")["reason"], client.thread) == ("pause", thread["id"])
    client.ask("continue", threadId=client.thread)
    break_at(client, "spin")
    client.wait("stopped")
    assert client.go("restart")["threadId"] != thread["id"]
    assert not os.path.exists(f"/proc/{thread['id']}")
    break_at(client)
    assert client.finish("terminate") == 128 + signal.SIGTERM


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize("end", ["disconnect", "input", "output", "SIGTERM", "SIGHUP"])
def test_every_end_leaves_an_attached_program_unharmed(client, program, tmp_path, end, is_running):
    with subprocess.Popen([program, "spin"], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            client.ask("attach", pid=str(process.pid))
            break_at(client, "loop", *([] if is_running else ["spin"]))
            (client.ask if is_running else client.go)("configurationDone")
            if end == "disconnect":
                client.ask("disconnect")
            elif end == "input":
                client.process.stdin.close()
            elif end == "output":
                client.process.stdout.close()
                client.write(framed(b"{}"))
            else:
                client.process.send_signal(getattr(signal, end))
            assert client.process.wait() == 0
        finally:
            (tmp_path / "may-end").touch()
        assert process.stdout.read() == b"sum 286\n" and process.wait() == 3


def test_a_launched_program_ends_with_the_session(at_loop):
    pid = at_loop.wait("process")["systemProcessId"]
    assert at_loop.close() == 0 and not os.path.exists(f"/proc/{pid}")


def test_uris_source_maps_and_lines_from_zero(connect, program):
    client = connect(pathFormat="uri", linesStartAt1=False, columnsStartAt1=False)
    uri = "file:///my%20w%C3%B6rk/subject.c"
    client.ask("launch", program=program, sourceMap={f"{SOURCES}/": "/my wörk"})
    (made,) = break_at(client, {"line": line_of("square") - 1}, source=uri)
    client.go("configurationDone")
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


def test_cxx_exceptions_and_containers(client, folder):
    client.ask("launch", program=build(folder / "throws", "g++", "-g", SOURCES / "throws.cc"))
    client.ask("setExceptionBreakpoints", filters=["cxx_throw", "cxx_catch"])
    assert client.go("configurationDone")["text"] == "C++ throw"
    assert client.go()["text"] == "C++ catch"
    client.go("stepOut")
    found = assert_names_evaluate(client, 4)
    assert (found['table.ages["ann"]'], found["table.id"]) == ("31", "1")


def test_rust_enters_at_its_own_main(client, folder):
    source = PROGRAMS / "expressions" / "subject.rs"
    client.ask("launch", program=build(folder / "rust", "rustc", "-g", source), stopOnEntry=True)
    assert client.go("configurationDone")["reason"] == "entry"
    assert client.top()["name"] == "subject::main"


def test_goroutines(client, folder):
    source = SOURCES / "workers.go"
    run("go", "build", "-gcflags=-N -l", "-o", folder / "workers", source)
    client.ask("launch", program=folder / "workers", stopOnEntry=True)
    break_at(client, "work", source=source)
    client.go("configurationDone")
    assert client.top()["name"] == "main.main"
    main = client.thread
    worker = client.go()["threadId"]
    names = {each["id"]: each["name"] for each in client.ask("threads")["threads"]}
    assert names[main].startswith("goroutine 1 [") and names[worker].endswith(" [running]")
    assert assert_names_evaluate(client, 6)["job.Sizes[2]"] == "6"
    assert client.go("next")["threadId"] == worker and client.value("total") == "3"
    assert (client.go()["text"], client.thread) == ("panic", main)
    assert client.finish() == 2 and client.output("stdout") == "3\n"


@pytest.mark.parametrize("message, complaint", [
    (framed(b"{"), "not JSON"),
    (framed(b'{"command": "\xff"}'), "not JSON"),
    (framed(b"[" * 100000), "not JSON"),
    (framed(b""), "not JSON"),
    (framed([]), "needs a type"),
    (framed({"seq": "1", "type": "request", "command": "threads"}), "needs a type"),
    (b"Content-Length: -5\r\n\r\n", "Content-Length"),
    (b"Content-Length: 5x\r\n\r\nhello", "Content-Length"),
    (b"Content-Type: text\r\n\r\n", "Content-Length"),
    (b"Content-Length: 99999999999999999999999\r\n\r\n", "larger than"),
    (framed(b" " * (17 << 20)), "larger than"),
    (b"x" * 100000, "too long"),
], ids=range(12))
def test_a_bad_message_gets_an_error_and_the_session_goes_on(client, message, complaint):
    client.write(message)
    response = client.response()
    assert not response["success"] and complaint in response["message"]
    assert client.ask("threads") == {"threads": []}


def test_bad_requests_are_refused(client, program):
    assert "no program" in client.refusal("stackTrace", threadId=1)
    assert "does not support" in client.refusal("goto")
    for flaw in {"args": "a"}, {"args": [1]}, {"env": []}, {"env": {"A": 1}}, {"sourceMap": [1]}:
        assert list(flaw)[0] in client.refusal("launch", program=program, **flaw)
    assert "pid" in client.refusal("attach", pid=0)
    assert "No such file" in client.refusal("launch", program="/no/such/program")
    client.ask("launch", program=program)
    assert "already" in client.refusal("launch", program=program)


def test_messages_in_pieces_and_from_a_file(client, tmp_path):
    request = framed({"seq": 7, "type": "request", "command": "initialize"})
    for byte in b"Other: field\r\n" + request:
        client.write(bytes([byte]))
    assert client.response()["request_seq"] == 7
    (tmp_path / "input").write_bytes(request * 2)
    with open(tmp_path / "input") as file:
        assert run(CLEW, "dap", stdin=file).stdout.count('"type":"response"') == 2


def test_the_extension_names_every_setting():
    manifest = json.loads((ROOT / "editors" / "vscode" / "package.json").read_text())
    (debugger,) = manifest["contributes"]["debuggers"]
    manual = (ROOT / "docs" / "editors.md").read_text()
    code = "".join(path.read_text() for path in (ROOT / "src" / "dap").glob("*.c"))
    for kind in debugger["configurationAttributes"].values():
        assert all(f"`{name}`" in manual and f'"{name}"' in code for name in kind["properties"])
