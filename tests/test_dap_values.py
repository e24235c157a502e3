"""Variables, expressions and memory in `clew dap`."""

import base64

from dap_support import SOURCE, SOURCES, break_at, line_of
from support import build, run

pytest_plugins = ["dap_support"]


def values(children):
    return {name: each["value"] for name, each in children.items()}


def walk(client, parent):
    reference = parent["variablesReference"]
    for child in client.ask("variables", variablesReference=reference)["variables"]:
        yield child
        if child["variablesReference"]:
            yield from walk(client, child)


def assert_names_evaluate(client, least):
    named = [each for each in walk(client, client.scope()) if "evaluateName" in each]
    assert len(named) >= least
    for each in named:
        assert client.value(each["evaluateName"]) == each["value"], each
    return {each["evaluateName"]: each["value"] for each in named}


def test_variables(at_loop):
    variables = at_loop.children(at_loop.scope())
    assert list(variables) == ["shape", "level", "i", "level (2)"]
    assert (variables["level"]["value"], variables["level (2)"]["value"]) == ("2", "1")
    assert variables["shape"]["type"] == "struct shape *"
    assert assert_names_evaluate(at_loop, 30)["shape->corners[1].y"] == "4"
    assert at_loop.evaluate("255", format={"hex": True})["result"] == "0xff"
    registers = at_loop.children(at_loop.scope(1))
    assert registers["rip"]["value"].startswith(at_loop.top()["instructionPointerReference"])
    assert {"eflags", "fs_base", "xmm15"} < set(registers)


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


def test_cxx_exceptions_and_containers(client, folder):
    client.ask("launch", program=build(folder / "throws", "g++", "-g", SOURCES / "throws.cc"))
    client.ask("setExceptionBreakpoints", filters=["cxx_throw", "cxx_catch"])
    assert client.go("configurationDone")["text"] == "C++ throw"
    assert client.go()["text"] == "C++ catch"
    client.go("stepOut")
    found = assert_names_evaluate(client, 4)
    assert (found['table.ages["ann"]'], found["table.id"]) == ("31", "1")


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


def test_goroutine_ids_fit_31_bits(client, folder):
    source = SOURCES / "workers.go"
    run("go", "build", "-gcflags=-N -l", "-o", folder / "old-server", source)
    client.ask("launch", program=folder / "old-server")
    client.ask("setFunctionBreakpoints", breakpoints=[{"name": "runtime.newproc1"}])
    client.go("configurationDone")
    last_id = client.ask("evaluate", expression="runtime.sched.goidgen")["memoryReference"]
    client.ask("writeMemory", memoryReference=last_id, offset=5, data="AQ==")
    client.ask("setFunctionBreakpoints", breakpoints=[])
    break_at(client, "work", source=source)
    client.go()
    ids = {each["name"].split(" [")[0]: each["id"] for each in client.ask("threads")["threads"]}
    assert max(ids.values()) < 2**31
    frames = client.ask("stackTrace", threadId=ids[f"goroutine {2**40 + 1}"])["stackFrames"]
    assert "runtime.main" in [frame["name"] for frame in frames]


def test_no_expression_leads_to_another_variable_of_the_name(client, folder):
    source = SOURCES / "twins.cc"
    client.ask("launch", program=build(folder / "twins", "g++", "-g", source))
    break_at(client, "made", source=source)
    client.go("configurationDone")
    found = assert_names_evaluate(client, 5)
    assert (found["both.id"], found["both.only"], found["pairs[1]"]) == ("2", "3", "10")
    base = client.children(client.evaluate("both"))["Base"]["variablesReference"]
    assert client.ask("dataBreakpointInfo", variablesReference=base, name="id")["dataId"] is None
    client.ask("setVariable", variablesReference=base, name="id", value="7")
    assert client.value("both") == "{<Base> = {id = 7, only = 3}, id = 2}"
    pairs = client.evaluate("pairs")["variablesReference"]
    assert "one variable" in client.refusal(
        "setVariable", variablesReference=pairs, name="[1]", value="0"
    )
    assigned = client.children(client.evaluate("both = both", context="repl"))
    assert "evaluateName" not in assigned["id"]


def test_a_client_that_does_not_page_sees_what_was_left_out(at_loop):
    children = values(at_loop.children(at_loop.evaluate("many")))
    assert (len(children), children["..."]) == (10001, "40000 more")


def test_types_go_only_to_a_client_that_takes_them(connect, program):
    client = connect()
    client.ask("launch", program=program, stopOnEntry=True)
    client.go("configurationDone")
    assert "type" not in client.evaluate("argc")
    assert "type" not in client.children(client.scope())["argc"]


def test_every_write_invalidates_the_variables(at_loop):
    place = at_loop.evaluate("total")["memoryReference"]
    written = at_loop.ask("writeMemory", memoryReference=place, offset=1, data="AQ==")
    assert written == {"offset": 1, "bytesWritten": 1}
    at_loop.ask("setExpression", expression="total", value="total + 1")
    assert at_loop.value("total") == "257"
    assert [event["event"] for event in at_loop.events].count("invalidated") == 2


def test_a_long_read_is_not_taken_for_the_end_of_memory(at_loop):
    place = at_loop.evaluate("vast")["memoryReference"]
    assert "8 MB" in at_loop.refusal("readMemory", memoryReference=place, count=9 << 20)


def test_a_frames_name_follows_the_format(at_loop):
    def name(*wishes, **others):
        return at_loop.frames(format={**dict.fromkeys(wishes, True), **others})[1]["name"]

    line = at_loop.frames()[1]["line"]
    assert name() == "main" and name("parameters") == "main(argc, argv)"
    assert name("parameters", "parameterTypes", parameterNames=False) == "main(int, char **)"
    assert name("parameters", "parameterValues", "hex").startswith("main(argc = 0x1, argv = 0x")
    assert name("module", "line") == f"subject!main line {line}"


def test_escapes_in_names_stay_text(client, tmp_path):
    program = build(tmp_path / "odd", "gcc", "-g", SOURCE)
    odd = {b"square": b"\x1b[2J\n\xff", b"number": b"\x1b[3J\n\xff", b"point": b"\x1b[4J\xff"}
    image = program.read_bytes()
    for name, replacement in odd.items():
        image = image.replace(name + b"\0", replacement + b"\0")
    program.write_bytes(image)
    client.ask("launch", program=program)
    break_at(client, {"line": line_of("square")})
    client.go("configurationDone")
    top, caller = client.frames(levels=2)
    assert top["name"] == r"\x1b[2J\x0a\xff"
    corner = client.ask("evaluate", expression="shape->corners[0]", frameId=caller["id"])
    assert corner["type"] == r"struct \x1b[4J\xff"
    scope = client.scope()
    name = next(iter(client.children(scope)))
    assert name == r"\x1b[3J\x0a\xff"
    client.ask("setVariable", variablesReference=scope["variablesReference"], name=name, value="3")
    assert client.children(scope)[name]["value"] == "3"
