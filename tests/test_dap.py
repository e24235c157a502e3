"""Whole sessions of `clew dap`: starting, running, stopping and ending."""

import json
import os
import select
import signal
import subprocess

import pytest
from dap_client import framed
from dap_support import SOURCE, SOURCES, break_at, line_of
from support import CLEW, NEWER, PROGRAMS, ROOT, build, run
from value_support import gdb

pytest_plugins = ["dap_support"]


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
    (folder / "cut").write_bytes(program.read_bytes()[:-100])
    client.go("restart", arguments={"coreFile": core, "program": folder / "cut"})
    assert "cut: section headers" in client.output("console")
    client.ask("terminate")
    assert not break_at(client, "main")[0]["verified"]


def test_a_pipe_does_not_keep_the_server_waiting(client, program, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in client.refusal("attach", coreFile=tmp_path / "pipe")
    client.ask("launch", program=program, stdin=tmp_path / "pipe")


def test_threads(client, program):
    client.ask("launch", program=program, args=["thread"])
    break_at(client, "work")
    client.go("configurationDone")
    pid = client.wait("process")["systemProcessId"]
    started = {"reason": "started", "threadId": client.thread}
    assert started in [event.get("body") for event in client.events]
    assert {each["id"] for each in client.ask("threads")["threads"]} == {pid, client.thread}
    assert "no thread" in client.refusal("stackTrace", threadId=1)
    break_at(client)
    client.ask("setExpression", expression="$pc", value="16", frameId=client.top()["id"])
    client.go()
    assert client.ask("exceptionInfo", threadId=client.thread)["exceptionId"] == "SIGSEGV"
    assert "did not stop for" in client.refusal("exceptionInfo", threadId=pid)


def test_pause_restart_and_terminate(client, program, tmp_path):
    client.ask("launch", program=program, args=["spin"], cwd=tmp_path)
    client.ask("configurationDone")
    assert client.wait("output")["output"].startswith("spinning")
    refusal = client.send("evaluate", {"expression": "1"})
    assert refusal["message"] == "notStopped" and "running" in refusal["body"]["error"]["format"]
    (thread,) = client.ask("threads")["threads"]
    assert (client.go("pause")["reason"], client.thread) == ("pause", thread["id"])
    client.ask("continue", threadId=client.thread)
    break_at(client, "spin")
    client.wait("stopped")
    assert client.go("restart")["threadId"] != thread["id"]
    assert not os.path.exists(f"/proc/{thread['id']}")
    assert client.wait("continued")["threadId"] == thread["id"]
    assert {"reason": "exited", "threadId": thread["id"]} in [e.get("body") for e in client.events]
    break_at(client)
    assert client.finish("terminate") == 128 + signal.SIGTERM
    assert client.wait("continued")["threadId"] == client.thread


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize("end", ["disconnect", "input", "output", "SIGTERM", "SIGUSR1", "SIGRTMAX"])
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
            assert client.process.wait() == (end == "output")
        finally:
            (tmp_path / "may-end").touch()
        assert process.stdout.read() == b"sum 286\n" and process.wait() == 3


def test_a_launched_program_ends_with_the_session(at_loop):
    pid = at_loop.wait("process")["systemProcessId"]
    assert at_loop.close() == 0 and not os.path.exists(f"/proc/{pid}")


@pytest.mark.parametrize("end", ["disconnect", "restart", "input"])
def test_its_children_end_with_it(client, program, end):
    client.ask("launch", program=program, args=["fork"])
    break_at(client, "loop")
    client.go("configurationDone")
    with open(f"/proc/{client.thread}/task/{client.thread}/children") as children:
        child = os.pidfd_open(int(children.read()))
    client.close() if end == "input" else client.ask(end)
    has_ended = select.select([child], [], [], 60)[0]
    if not has_ended:
        signal.pidfd_send_signal(child, signal.SIGKILL)
    os.close(child)
    assert has_ended


def test_rust_enters_at_its_own_main(client, folder):
    source = PROGRAMS / "expressions" / "subject.rs"
    client.ask("launch", program=build(folder / "rust", "rustc", "-g", source), stopOnEntry=True)
    assert client.go("configurationDone")["reason"] == "entry"
    assert client.top()["name"] == "subject::main"


def test_the_extension_names_every_setting():
    manifest = json.loads((ROOT / "editors" / "vscode" / "package.json").read_text())
    (debugger,) = manifest["contributes"]["debuggers"]
    manual = (ROOT / "docs" / "editors.md").read_text()
    code = "".join(path.read_text() for path in (ROOT / "src" / "dap").glob("*.c"))
    for kind in debugger["configurationAttributes"].values():
        assert all(f"`{name}`" in manual and f'"{name}"' in code for name in kind["properties"])


def test_an_empty_table_of_lua_may_come_as_either_kind(client, program):
    client.ask("launch", program=program, args={}, env=[])
    assert client.finish("configurationDone") == 3


def test_without_debugging_a_trap_is_the_programs_own(client):
    settings = {"program": "sh", "args": ["-c", "ulimit -c 0; kill -TRAP $$"]}
    client.ask("launch", noDebug=True, **settings)
    assert client.finish("configurationDone") == 128 + signal.SIGTRAP
    assert client.go("restart", arguments=settings)["text"] == "SIGTRAP"
