"""The base protocol of `clew dap`: framing, bad messages and errors."""

import pytest
from dap_client import framed
from support import CLEW, run

pytest_plugins = ["dap_support"]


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
    for flaw in {"args": "a"}, {"args": [1]}, {"env": [1]}, {"env": {"A": 1}}, {"sourceMap": [1]}:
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


@pytest.mark.parametrize("odd", ["a\0b", "\ud83d", 10**30], ids=["NUL", "surrogate", "huge"])
def test_json_that_we_cannot_hold_is_answered_under_its_seq(client, odd):
    assert "not JSON" in client.refusal("evaluate", expression="\\u", odd=odd)


def test_an_error_has_a_text_for_the_user(client):
    error = client.send("{goto}\x1b", {})["body"]["error"]
    shown = error["format"].format(**error["variables"])
    assert shown == r'clew does not support the request "{goto}\x1b".'
