"""200 threads asleep under deep C stacks. Prints a line when they all are."""

import sys
import threading
import time

THREADS = 200
DEPTH = 6
arrived = threading.Semaphore(0)


def descend(depth: int) -> None:
    if depth:
        list(map(descend, [depth - 1]))  # through C, so that the native stack grows
    else:
        arrived.release()
        time.sleep(3600)


for _ in range(THREADS):
    threading.Thread(target=descend, args=(DEPTH,), daemon=True).start()
for _ in range(THREADS):
    arrived.acquire()
time.sleep(0.2)
print("asleep", flush=True)
sys.stdin.read()
