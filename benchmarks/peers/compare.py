"""Prints our speed beside the peers'. Usage: compare.py BENCHMARK_PROGRAM [NAME_REGEX]

Every setting of a peer is tried, and the fastest is kept. Then we and the peer take turns, so that
both meet the same noise, and each figure is the median of its turns.
"""

import argparse
import json
import re
import statistics
import subprocess
import time
import warnings

import networks
from timing import THREADS, Comparison, Setting, rate

ROUNDS = 5
SECONDS = 0.7
SETTLE = 0.3  # Idle worker threads spin for a while before they sleep.


def our_rate(program: str, name: str) -> float:
    time.sleep(SETTLE)
    command = [
        program,
        f"--benchmark_filter=^{name}/",
        f"--benchmark_min_time={SECONDS}",
        "--benchmark_format=json",
    ]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    [result] = json.loads(output)["benchmarks"]
    if result.get("error_occurred"):
        raise RuntimeError(f"{name}: {result['error_message']}")
    return float(result["items_per_second"])


def fastest(settings: list[Setting]) -> Setting:
    def warm_rate(setting: Setting) -> float:
        time.sleep(SETTLE)
        setting.call()  # The first call may compile.
        return max(rate(setting, SECONDS / 2) for _ in range(3))

    return settings[0] if len(settings) == 1 else max(settings, key=warm_rate)


def compare(program: str, comparison: Comparison) -> str:
    peer = fastest(comparison.settings())
    turns = [(our_rate(program, comparison.name), rate(peer, SECONDS)) for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(side) for side in zip(*turns, strict=True))
    return (
        f"| {comparison.name:<18} | {ours:>11,.0f} | {theirs:>11,.0f} | {comparison.unit:<9} "
        f"| {ours / theirs:>6.2f} | {peer.name} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("pattern", nargs="?", default="")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # The peers' own deprecation notices.
    print(f"{THREADS} threads; latency on one.\n")
    print("| Benchmark          |     bifolio |        Peer | Unit      |  Ratio | Peer's best setting |")
    print("|--------------------|------------:|------------:|-----------|-------:|---|")
    for comparison in networks.comparisons():
        if re.search(arguments.pattern, comparison.name):
            print(compare(arguments.program, comparison), flush=True)


if __name__ == "__main__":
    main()
