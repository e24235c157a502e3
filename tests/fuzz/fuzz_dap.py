import json

from fuzz_formula import core_and_program

SOURCE = {"path": "file:///b/x%20y.c", "sourceReference": 1}
TRIGGER = {"condition": "a > 1", "hitCondition": ">= 2", "logMessage": "{a}"}
GROUPS = [
    {"configurationDone": {}, "threads": {}, "exceptionInfo": {}, "modules": {"moduleCount": 1}},
    {"scopes": {"frameId": 1}, "variables": {"variablesReference": 3, "start": 1, "count": 9}},
    {"evaluate": {"expression": "first", "frameId": 1, "context": "repl", "format": {"hex": True}},
     "variables": {"variablesReference": 2, "filter": "named"},
     "setVariable": {"variablesReference": 2, "name": "name", "value": '"é"'}},
    {"evaluate": {"expression": "grid", "context": "clipboard"},
     "dataBreakpointInfo": {"variablesReference": 2, "name": "[1]"},
     "setDataBreakpoints": {"breakpoints": [{"dataId": "2:grid", "accessType": "read"}]}},
    {"setExpression": {"expression": "si", "value": "1"},
     "completions": {"text": "é\nlast.n", "line": 2, "column": 7}},
    {"readMemory": {"memoryReference": "0x10000", "offset": -8, "count": 100},
     "writeMemory": {"memoryReference": "65536", "data": "QUI=", "allowPartial": True}},
    {"setBreakpoints": {"source": SOURCE, "breakpoints": [{"line": 3, **TRIGGER}], "lines": [1]},
     "source": {"source": SOURCE}, "restart": {}, "terminate": {}},
    {"setFunctionBreakpoints": {"breakpoints": [{"name": "main"}]},
     "setInstructionBreakpoints": {"breakpoints": [{"instructionReference": "0x1"}]},
     "setExceptionBreakpoints": {"filters": ["go_panic"], "filterOptions": [{"filterId": "x"}]}},
    {"next": {"threadId": 0}, "pause": {}, "restart": {"arguments": {"sourceMap": [["a", "b"]]}},
     "launch": {"debugFileDirectories": ["x"]}, "disconnect": {"terminateDebuggee": True}},
]


def line(command, arguments):
    request = {"seq": 1, "type": "request", "command": command, "arguments": arguments}
    return json.dumps(request, separators=(",", ":"), ensure_ascii=False) + "\n"


def seeds(folder):
    files = core_and_program(folder)
    for number, group in enumerate(GROUPS):
        client = {"pathFormat": "uri", "linesStartAt1": False} if number % 2 else {}
        opening = line("initialize", client) + "@" * (1 + number % 2) + "\n"
        opening += line("stackTrace", {"threadId": 0, "levels": 1})
        yield (opening + "".join(line(*each) for each in group.items())).encode() + files
    raw = b"Other: 1\r\ncontent-length: 3\r\n\r\n[]\nContent-Length: 99999999\r\n\r\n"
    yield raw + 1500 * b" " + files
