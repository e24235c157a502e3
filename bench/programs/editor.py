"""Does what an editor does up to its first stop, and prints what it shows.

usage: editor.py FUNCTION EXPRESSION PROGRAM [ARGUMENT...] -- ADAPTER...
"""

import json
import subprocess
import sys
from typing import Any

split = sys.argv.index("--")
function, expression, program, *arguments = sys.argv[1:split]
pipe = subprocess.PIPE
adapter = subprocess.Popen(sys.argv[split + 1:], stdin=pipe, stdout=pipe)
received: list[Any] = []


def wait_for(key: str, value: str) -> Any:
    assert adapter.stdout
    while not (found := [message for message in received if message.get(key) == value]):
        size = int(adapter.stdout.readline().split()[1])
        received.append(json.loads(adapter.stdout.read(size + 2)))
    received.remove(found[0])
    return found[0].get("body")


def send(command: str, **details: Any) -> None:
    assert adapter.stdin
    body = json.dumps({"seq": 1, "type": "request", "command": command, "arguments": details})
    adapter.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
    adapter.stdin.flush()


def ask(command: str, **details: Any) -> Any:
    send(command, **details)
    return wait_for("command", command)


ask("initialize", adapterID="bench")
send("launch", program=program, args=arguments)
wait_for("event", "initialized")
ask("setFunctionBreakpoints", breakpoints=[{"name": function}])
ask("configurationDone")
thread = wait_for("event", "stopped")["threadId"]
ask("threads")
frames = ask("stackTrace", threadId=thread, levels=20)["stackFrames"]
for scope in ask("scopes", frameId=frames[0]["id"])["scopes"]:
    if scope["name"] != "Registers":
        ask("variables", variablesReference=scope["variablesReference"])
result = ask("evaluate", expression=expression, frameId=frames[0]["id"], context="watch")["result"]
print(frames[0]["line"], result)
ask("disconnect", terminateDebuggee=True)
adapter.communicate()
