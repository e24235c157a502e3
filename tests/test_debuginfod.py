"""Downloading debug files, from elfutils' server and from servers that fail. All on loopback."""

import http.server
import os
import pty
import re
import socket
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest
from file_support import SOURCES, Stripped, build_id, build_tally, complaints, put
from support import (
    BUILD,
    CLEW,
    ROOT,
    SANITIZERS,
    build,
    build_client,
    clew,
    parse_addr2line,
    run,
    symbols,
)


@pytest.fixture(scope="module")
def wanted(tmp_path_factory):
    """A stripped program whose debug file, and dwz's shared file, are in `served` only."""
    folder = tmp_path_factory.mktemp("build")
    whole = build_tally(folder / "app", "gcc", "-Wl,--build-id")
    parted = Stripped(whole)
    parted.main = symbols(whole)["main"][0]
    parted.served = folder / "served"
    parted.debug = put(parted.debug, parted.served / "app.debug")
    sibling = put(parted.debug, folder / "sibling")
    run("dwz", "-m", parted.served / "shared", "-M", "/absent/shared", parted.debug, sibling)
    parted.program = put(parted.program, folder / "bin" / "app")
    return parted


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    output = tmp_path_factory.mktemp("client") / "name_modules"
    return build_client(output, "gcc", SOURCES / "name_modules.c")


def environment(folder, port=None, **more):
    """Built from nothing, so that no other server, proxy or cache is reached."""
    urls = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{port}"} if port else {}
    return {"HOME": str(folder), **urls, **more}


@contextmanager
def reserved_port():
    """A port that refuses connections, until this socket or a server listens on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder, holder.getsockname()[1]


def wait_until_served(server, port, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 30
    while True:
        assert server.poll() is None and time.monotonic() < deadline
        try:
            opener.open(f"http://127.0.0.1:{port}/buildid/{build_id(path)}/debuginfo").close()
            return
        except OSError:
            time.sleep(0.05)


@pytest.fixture(scope="module")
def real_server(tmp_path_factory, wanted):
    folder = tmp_path_factory.mktemp("server")
    shim = build(folder / "shim.so", "gcc", "-shared", "-fPIC", SOURCES / "loopback_only.c")
    env = environment(folder, PATH=os.environ["PATH"], LD_PRELOAD=str(shim))
    with reserved_port() as (_, port), open(folder / "log", "wb") as log:
        command = ["debuginfod", f"-p{port}", "-d", folder / "index", "-c1", "-F", wanted.served]
        with subprocess.Popen(command, env=env, stdout=log, stderr=log) as server:
            try:
                for path in wanted.served.iterdir():
                    wait_until_served(server, port, path)
                yield port
            finally:
                server.kill()


@contextmanager
def mock_server(body=None, pause=0):
    """Answers every request with `body`, in four parts, or with 404."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            step = len(body or b"") // 4 + 1
            for start in range(0, len(body or b""), step):
                self.wfile.write(body[start:start + step])
                time.sleep(pause)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port, requests
        finally:
            server.shutdown()


@pytest.fixture(scope="module", autouse=True)
def kept_waiting(tmp_path_factory, wanted):
    """A command that asks a silent server. It starts first, and waits while other tests run."""
    command = [CLEW, "addr2line", "--debuginfod", "-e", wanted.program, hex(wanted.main)]
    with reserved_port() as (holder, port):
        holder.listen()
        env = environment(tmp_path_factory.mktemp("home"), port)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env=env, text=True, **pipes) as process:
            yield process
            process.kill()


def ask(wanted, env):
    words = [hex(address) for address in wanted.addresses]
    done = clew("addr2line", "--debuginfod", "-afie", wanted.program, *words, env=env)
    return parse_addr2line(done.stdout), done.stderr


def test_debug_file_and_shared_file_come_from_the_server_and_then_the_cache(
    tmp_path, wanted, real_server
):
    assert ask(wanted, environment(tmp_path, real_server)) == (wanted.answers, "")
    with reserved_port() as (_, port):
        assert ask(wanted, environment(tmp_path, port)) == (wanted.answers, "")


def test_no_request_without_the_option(tmp_path, wanted):
    with mock_server() as (port, requests):
        env = environment(tmp_path, port)
        assert complaints(wanted.program, [wanted.main], env=env) == ""
        assert requests == []
        assert "no debuginfod server has its debug info" in ask(wanted, env)[1]
        assert requests == [f"/buildid/{build_id(wanted.program)}/debuginfo"]


def test_no_server_named(tmp_path, wanted):
    assert "set DEBUGINFOD_URLS" in ask(wanted, environment(tmp_path))[1]


def test_server_that_is_down(tmp_path, wanted):
    with reserved_port() as (_, port):
        assert "Connection refused" in ask(wanted, environment(tmp_path, port))[1]


def test_download_of_another_build_is_not_used(tmp_path, wanted):
    other = build_tally(tmp_path / "other", "gcc", "-O1", "-Wl,--build-id")
    with mock_server(other.read_bytes()) as (port, _):
        answers, complaint = ask(wanted, environment(tmp_path, port))
    assert "belongs to another build" in complaint
    assert {frames[0][0] for frames in answers} == {"??"}


def requests_waiting_at(listener):
    listener.setblocking(False)
    text = b""
    with suppress(BlockingIOError):
        while True:
            with listener.accept()[0] as connection:
                text += connection.recv(4096)
    return set(re.findall(r"/buildid/(\w+)", text.decode()))


def test_silent_server_costs_one_wait_and_nothing_later(tmp_path, wanted, client, real_server):
    other = build_tally(tmp_path / "other", "gcc", "-s", "-O0", "-Wl,--build-id")
    late = "the debuginfod servers did not answer in time"

    def name_modules(env, *programs):
        return run(client, hex(wanted.main), *programs, env=env, timeout=30).stdout.splitlines()

    with reserved_port() as (holder, port):
        holder.listen()
        hasty = environment(tmp_path, port, DEBUGINFOD_TIMEOUT="1")
        assert name_modules(hasty, wanted.program, other) == [late, late]
        assert requests_waiting_at(holder) == {build_id(wanted.program)}
        # Giving up is not remembered as the file's absence, and the cache outlasts the servers.
        assert name_modules(environment(tmp_path, real_server), wanted.program) == ["main"]
        assert name_modules(hasty, other, wanted.program) == [late, "main"]


def test_static_program_links_and_symbolizes(tmp_path, wanted):
    archive = BUILD / "libclew.a"
    # Debian has no static ISA-L, and a sanitizer has no static mode.
    absent = set(re.findall(r" U ((?:isal|crc32)_\w+)", run("nm", archive).stdout))
    static = ["-static", "-Wl,--fatal-warnings", *(f"-Wl,--defsym={name}=abort" for name in absent)]
    flags = [f"-fsanitize={SANITIZERS}", "-lisal"] if SANITIZERS else static
    sources = [f"-I{ROOT / 'include'}", SOURCES / "name_modules.c", archive]
    client = build(tmp_path / "client", "gcc", *sources, *flags, "-lzstd", "-llzma", "-liberty")
    with reserved_port() as (_, port):
        env = environment(tmp_path, port)
        lines = run(client, hex(wanted.main), wanted.debug, wanted.program, env=env).stdout
    assert lines.splitlines()[0] == "main"
    assert lines.splitlines()[1].endswith(("cannot be loaded", "cannot download its debug info"))


def test_progress_on_a_terminal(tmp_path, wanted):
    ours, theirs = pty.openpty()
    with mock_server(wanted.debug.read_bytes(), pause=0.02) as (port, _):
        command = [CLEW, "addr2line", "--debuginfod", "-e", wanted.program, hex(wanted.main)]
        env = environment(tmp_path, port)
        subprocess.run(command, env=env, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "downloading debug info for app: 0.0 of 0.0 MB\r\033[K" in shown


def test_silent_server_is_given_up_on_within_seconds(kept_waiting):
    answer, complaint = kept_waiting.communicate(timeout=20)
    assert answer == "??:0\n" and "did not answer in time" in complaint
