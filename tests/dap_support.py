"""Sessions of `clew dap`. A test file gets the fixtures by naming this in `pytest_plugins`."""

import pytest
from dap_client import Client
from support import PROGRAMS, build

SOURCES = PROGRAMS / "dap"
SOURCE = SOURCES / "subject.c"


def line_of(mark, source=SOURCE):
    lines = source.read_text().splitlines()
    endings = f"/* {mark} */", f"// {mark}"
    return next(number for number, line in enumerate(lines, 1) if line.endswith(endings))


def break_at(client, *wishes, source=SOURCE):
    wishes = [{"line": line_of(each, source)} if isinstance(each, str) else each for each in wishes]
    return client.ask("setBreakpoints", source={"path": source}, breakpoints=wishes)["breakpoints"]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dap")


@pytest.fixture(scope="session")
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
    running = [client for client in clients if client.process.returncode is None]
    assert [client.close() for client in running] == [0] * len(running)


@pytest.fixture
def client(connect):
    return connect(supportsVariableType=True, supportsInvalidatedEvent=True)


@pytest.fixture
def at_loop(client, program):
    client.ask("launch", program=program)
    break_at(client, "loop")
    client.go("configurationDone")
    return client
