"""Times one peer for bench/run.lua, and prints its best time in seconds.

usage: run.py TOPIC FUNCTION FOLDER [NAME=VALUE...]

The function takes the folder and the size's values by name. It sets up, then returns the function to time,
or None if this size is beyond the peer.
"""

import importlib
import sys
import time
from pathlib import Path

ENOUGH_SECONDS, LONG_SECONDS, MOST_RUNS = 0.5, 3, 20


def value(text):
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return text


def best_time(work):
    times = []
    while sum(times) < (LONG_SECONDS if len(times) < 3 else ENOUGH_SECONDS) and len(times) < MOST_RUNS:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    topic, name, folder, *settings = sys.argv[1:]
    size = {key: value(text) for key, text in (setting.split("=", 1) for setting in settings)}
    work = getattr(importlib.import_module(f"peer_{topic}"), name)(Path(folder), **size)
    print(best_time(work) if work else 0)
