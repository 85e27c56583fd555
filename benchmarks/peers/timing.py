"""How a peer is described, and how it is timed."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("BIFOLIO_DATA", "../shared/data"))
THREADS = int(os.environ.get("OMP_NUM_THREADS", "2"))
SECONDS = 0.5  # The least that one measurement takes.
SETTLE = 0.25  # Idle worker threads spin for a while before they sleep.


@dataclass
class Setting:
    """One way to run a peer. `call` does the work for `items` items."""

    name: str
    call: Callable[[], object]
    items: int
    overhead: float = 0.0  # Seconds per call that are Python's cost, not the peer's.
    warms_up: bool = True  # False for a job so long that its first run counts.


def seconds_per_call(call: Callable[[], object], duration: float) -> float:
    """The mean over at least `duration` seconds, and at least one call."""
    calls = 0
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < duration or calls == 0:
        call()
        calls += 1
    return elapsed / calls


def rate(setting: Setting, duration: float = SECONDS) -> float:
    """Items per second."""
    time.sleep(SETTLE)
    return setting.items / (seconds_per_call(setting.call, duration) - setting.overhead)
