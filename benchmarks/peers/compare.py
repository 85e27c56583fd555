"""Prints our speed beside the peers'. Usage: compare.py BENCHMARK_PROGRAM [NAME_REGEX]

Every setting of every peer is tried, and the fastest is kept. Then we and that peer take turns, so
that both meet the same noise, and each figure is the median of its turns.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import environments
from timing import SECONDS, SETTLE, THREADS


@dataclass
class Row:
    name: str
    unit: str
    peers: list[tuple[str, str]]  # Environment and module.
    turns: int = 5


PYTORCH = ("pytorch", "pytorch_networks")
ONNX = ("onnx", "onnx_networks")
ROWS = [
    Row(f"{kind}/{network}-cnn", "samples/s", peers)
    for kind, peers in {"train": [PYTORCH], "infer": [PYTORCH, ONNX], "latency": [ONNX]}.items()
    for network in ("colour", "title", "kim", "plain")
] + [
    Row("segment", "bytes/s", [("numpy", "words")]),
    Row("skipgram", "words/s", [("numpy", "words")], turns=1),
    Row("skipgram-20d", "words/s", [("numpy", "words")], turns=1),
    Row("skipgram-300d", "words/s", [("numpy", "words")], turns=1),
    Row("classify", "records/s", [("pytorch", "paper_classifier")], turns=3),
    Row("rbf", "samples/s", [("numpy", "rbf")], turns=3),
    *(
        Row(f"dbscan/{name}", "points/s", [("numpy", "clusters")], turns=1)
        for name in ("2d", "3d", "5d", "16d", "64d", "64d-one-blob")
    ),
    Row("recolour", "images/s", [("numpy", "clusters")]),
]


class Peer:
    """A running worker.py."""

    def __init__(self, environment: str, module: str, benchmark: str) -> None:
        worker = Path(__file__).with_name("worker.py")
        self.process = subprocess.Popen(
            [environments.python_of(environment), worker, module, benchmark],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environments.variables(),
        )
        self.setting, self.first_rate = self.answer()

    def answer(self) -> tuple[str, float]:
        assert self.process.stdout is not None
        setting, rate = json.loads(self.process.stdout.readline() or sys.exit("A peer failed."))
        return setting, rate

    def rate(self) -> float:
        print(file=self.process.stdin, flush=True)
        return self.answer()[1]


def our_rate(program: str, name: str) -> float:
    time.sleep(SETTLE)
    command = [
        program,
        f"--benchmark_filter=^{name}/",
        f"--benchmark_min_time={SECONDS}",
        "--benchmark_format=json",
    ]
    variables = os.environ | {"OMP_NUM_THREADS": str(THREADS)}
    output = subprocess.run(command, check=True, capture_output=True, env=variables).stdout
    [result] = json.loads(output)["benchmarks"]
    if result.get("error_occurred"):
        raise RuntimeError(result["error_message"])
    return float(result["items_per_second"])


def compare(program: str, row: Row) -> str:
    try:
        first_rate = our_rate(program, row.name)
    except RuntimeError as error:
        return f"| {row.name:<19} | | | | | not run: {error} |"
    peers = [Peer(environment, module, row.name) for environment, module in row.peers]
    best = max(peers, key=lambda peer: peer.first_rate)
    turns = [(first_rate, best.first_rate)]
    for _ in range(row.turns - 1):
        peer_rate = best.rate()
        turns.append((our_rate(program, row.name), peer_rate))
    for peer in peers:
        peer.process.communicate()
    ours, theirs = (statistics.median(side) for side in zip(*turns, strict=True))
    return (
        f"| {row.name:<19} | {ours:>11,.0f} | {theirs:>11,.0f} | {row.unit:<9} "
        f"| {ours / theirs:>6.2f} | {best.setting} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("pattern", nargs="?", default="")
    arguments = parser.parse_args()
    print(f"{THREADS} threads; latency on one.\n")
    print("| Benchmark           |     bifolio |        Peer | Unit      |  Ratio | Peer's best |")
    print(
        "|---------------------|------------:|------------:|-----------|-------:|---|", flush=True
    )
    for row in ROWS:
        if re.search(arguments.pattern, row.name):
            print(compare(arguments.program, row), flush=True)


if __name__ == "__main__":
    main()
