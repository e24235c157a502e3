"""For gdb: prints a thread's arguments and locals as JSON; with $only, one function's."""

import json

import gdb


def text_of(symbol, frame):
    try:
        return symbol.value(frame).format_string(deref_refs=True)
    except gdb.error as error:
        return f"<error: {error}>"


def variables_of(frame):
    found = {"function": frame.name(), "args": [], "locals": []}
    try:
        block = frame.block()
    except RuntimeError:
        return found
    only = gdb.convenience_variable("only")
    if only is not None and frame.name() != only.string():
        return found
    while block:
        for symbol in block:
            if symbol.is_argument or symbol.is_variable or symbol.is_constant:
                kind = "args" if symbol.is_argument else "locals"
                found[kind].append([symbol.name, text_of(symbol, frame)])
        block = None if block.function else block.superblock
    return found


frames = []
frame = gdb.newest_frame()
while frame:
    if frame.type() != gdb.TAILCALL_FRAME:
        frames.append(variables_of(frame))
    frame = frame.older()
print("frames:", json.dumps(frames))
