"""Runs one peer, in that peer's own environment. Usage: worker.py MODULE BENCHMARK

It finds the fastest of the module's settings for the benchmark and prints its name and rate as a
line of JSON. It measures again for each line that it reads.
"""

import importlib
import json
import sys
import warnings

from timing import SECONDS, Setting, rate, seconds_per_call


def warm_rate(setting: Setting) -> float:
    first = seconds_per_call(setting.call, 0)  # The first call may compile.
    if not setting.warms_up:
        return setting.items / first
    return max(rate(setting, SECONDS / 2) for _ in range(2))


def main() -> None:
    warnings.simplefilter("ignore")  # The peers' own deprecation notices.
    module, benchmark = sys.argv[1:]
    settings: list[Setting] = importlib.import_module(module).settings(benchmark)
    first, best = max(((warm_rate(s), s) for s in settings), key=lambda pair: pair[0])
    print(json.dumps([best.name, first]), flush=True)
    for _ in sys.stdin:
        print(json.dumps([best.name, rate(best)]), flush=True)


if __name__ == "__main__":
    main()
