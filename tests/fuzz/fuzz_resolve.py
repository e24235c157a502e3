import json

from inputs import named_program
from support import symbols


def seeds(folder):
    program, files = named_program(folder)
    address = symbols(program)["add_cubes"][0] + 20
    text = (
        f"log: #0  {address:#x} in add at tally.h:3 [inlined]\r\n"
        f"log: #1  {address:#x} in ?? (/dev/null+{address:#x}) (BuildId: abcdef01) [guessed x]\n"
        "#2 \033[2m0x10\033[0m in f (/no\\x1bwhere+0xf)\n"
    )
    place = {"module": "/dev/null", "build_id": "abcdef01", "module_address": hex(address)}
    frames = [{"pc": "0x10", "inlined": True}, {"pc": "0x10", **place, "found_by": "cfi"}]
    report = {"threads": [{"id": 1, "frames": frames}]}
    for log in (text, json.dumps(report), json.dumps(report, indent=1)):
        yield log.encode() + files
