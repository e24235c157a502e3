"""A small client of the Debug Adapter Protocol."""

import json
import subprocess

from support import CLEW


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Client:
    def __init__(self, *options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([CLEW, "dap", *options], **pipes)
        self.sent = 0
        self.received = 0
        self.events = []
        self.taken = []
        self.thread = None

    def close(self):
        self.process.stdin.close()
        if not self.process.stdout.closed:
            self.process.stdout.read()
            self.process.stdout.close()
        return self.process.wait()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def read(self):
        field, size = self.process.stdout.readline().split()
        assert field == b"Content-Length:" and self.process.stdout.readline() == b"\r\n"
        message = json.loads(self.process.stdout.read(int(size)).decode())
        self.received += 1
        assert message["seq"] == self.received
        if message["type"] == "event":
            self.events.append(message)
        return message

    def response(self):
        while (message := self.read())["type"] != "response":
            pass
        return message

    def send(self, command, arguments):
        self.sent += 1
        request = {"seq": self.sent, "type": "request", "command": command, "arguments": arguments}
        self.write(framed(json.dumps(request, default=str).encode()))
        response = self.response()
        assert (response["request_seq"], response["command"]) == (self.sent, command)
        return response

    def ask(self, command, **arguments):
        response = self.send(command, arguments)
        assert response["success"], response["message"]
        return response.get("body")

    def refusal(self, command, **arguments):
        response = self.send(command, arguments)
        assert not response["success"]
        return response["message"]

    def wait(self, name):
        """The body of the first such event that has not been waited for."""
        while True:
            for event in self.events:
                if event["event"] == name and event["seq"] not in self.taken:
                    self.taken.append(event["seq"])
                    return event.get("body")
            last = self.read()
            assert last.get("event") != "terminated" or name == "terminated", self.events[-5:]

    def output(self, category):
        bodies = (event["body"] for event in self.events if event["event"] == "output")
        return "".join(body["output"] for body in bodies if body["category"] == category)

    def go(self, command="continue", **arguments):
        """Makes a request that lets the program run, and waits for its stop."""
        self.ask(command, threadId=self.thread, **arguments)
        stop = self.wait("stopped")
        self.thread = stop["threadId"]
        return stop

    def finish(self, command="continue"):
        self.ask(command, threadId=self.thread)
        code = self.wait("exited")["exitCode"]
        self.wait("terminated")
        return code

    def frames(self, **arguments):
        return self.ask("stackTrace", threadId=self.thread, **arguments)["stackFrames"]

    def top(self):
        return self.frames(levels=1)[0]

    def evaluate(self, expression, **arguments):
        return self.ask("evaluate", expression=expression, frameId=self.top()["id"], **arguments)

    def value(self, expression):
        return self.evaluate(expression)["result"]

    def scope(self, index=0):
        return self.ask("scopes", frameId=self.top()["id"])["scopes"][index]

    def children(self, parent, **arguments):
        body = self.ask("variables", variablesReference=parent["variablesReference"], **arguments)
        return {each["name"]: each for each in body["variables"]}
