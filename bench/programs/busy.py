"""Spends as many seconds of CPU time as its argument says, in the interpreter and its libraries."""

import json
import re
import sys
import time
import zlib


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


while time.process_time() < float(sys.argv[1]):
    fibonacci(15)
    rows = json.loads(json.dumps([{"number": i, "text": str(i)} for i in range(500)]))
    text = str(sorted(rows, key=lambda row: str(row["text"])))
    zlib.compress("".join(re.findall(r"\d+", text)).encode())
