"""Our speed beside the peers'.

Every setting of every peer is tried, and the fastest is kept. Then we and that peer take turns, so
that both meet the same noise, and each figure is the median of its turns.
"""

import functools
import json
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import environments
import ours
from timing import SETTLE, THREADS


@dataclass
class Row:
    name: str
    unit: str
    peers: list[tuple[str, str]]  # Environment and module.
    goal: float = 1
    turns: int = 5
    avx2: bool = False


PYTORCH = ("pytorch", "pytorch_networks")
ONNX = ("onnx", "onnx_networks")
WORDS, CLUSTERS = [("numpy", "words")], [("numpy", "clusters")]

NETWORKS = [
    Row(f"{kind}/{network}-cnn", "samples", peers, goal)
    for kind, peers, goals in [
        ("train", [PYTORCH], (4, 4, 2.75, 1.5)),
        ("infer", [PYTORCH, ONNX], (1.5, 1.8, 1.3, 1.1)),
        ("latency", [ONNX], (1.5, 2, 1.3, 1.1)),
    ]
    for network, goal in zip(("colour", "title", "kim", "plain"), goals, strict=True)
]
MAIN_JOBS = [
    *NETWORKS,
    Row("segment", "bytes", WORDS, 50),
    Row("skipgram", "words", WORDS, 25, turns=1),
    Row("classify", "records", [("pytorch", "paper_classifier")], 8, turns=3),
    Row("rbf", "samples", [("numpy", "rbf")], 1.8, turns=3),
    Row("dbscan/2d", "points", CLUSTERS, 40, turns=1),
    Row("dbscan/3d", "points", CLUSTERS, 25, turns=1),
    Row("dbscan/64d", "points", CLUSTERS, 4, turns=1),
    Row("recolour", "images", CLUSTERS, 100),
]
OTHER_NETWORKS = [
    Row(f"{kind}/{network}", "samples", [PYTORCH], turns=3)
    for network in [
        *(
            small + form
            for small in ("lenet", "mlp")
            for form in ("", "-batch-1", "-batch-7", "-batch-512", "-double")
        ),
        *("mlp-adam", "odd-channels", "1x1", "7x7", "128x128", "1m-words", "10k-classes"),
    ]
    for kind in ("train", "infer")
    if (kind, network) != ("infer", "mlp-adam")
]
OTHER_JOBS = [
    *OTHER_NETWORKS,
    *(Row(f"skipgram-{size}", "words", WORDS, turns=1) for size in ("20d", "300d")),
    *(Row(f"dbscan/{name}", "points", CLUSTERS, turns=1) for name in ("5d", "16d", "64d-one-blob")),
]
# ONNX Runtime cannot be held to AVX2.
AVX2_JOBS = [
    replace(row, peers=[PYTORCH], goal=1, turns=3, avx2=True)
    for row in NETWORKS + OTHER_NETWORKS
    if PYTORCH in row.peers
]
COLUMNS = ["bifolio", "Peer", "A second", "Ratio", "Goal", "MiB", "Of peak", "Peer's best"]


class Peer:
    """A running worker.py."""

    def __init__(self, environment: str, module: str, row: Row) -> None:
        worker = Path(environments.__file__).with_name("worker.py")
        self.process = subprocess.Popen(
            [environments.python_of(environment), worker, module, row.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environments.variables(row.avx2),
        )
        self.setting, self.first_rate = self.answer()

    def answer(self) -> tuple[str, float]:
        assert self.process.stdout is not None
        setting, rate = json.loads(self.process.stdout.readline() or sys.exit("A peer failed."))
        return setting, rate

    def rate(self) -> float:
        print(file=self.process.stdin, flush=True)
        return self.answer()[1]


@functools.cache
def peak(program: Path, threads: int) -> float:
    return float(max(ours.benchmark(program, "arithmetic", threads)["rate"] for _ in range(3)))


def measure(row: Row, programs: Path) -> list[str]:
    """The row's cells, in the order of COLUMNS. A ratio short of its goal is in bold."""
    program = programs / ("bifolio_benchmarks_avx2" if row.avx2 else "bifolio_benchmarks")
    results = [ours.benchmark(program, row.name)]
    peers = [Peer(environment, module, row) for environment, module in row.peers]
    best = max(peers, key=lambda peer: peer.first_rate)
    peer_rates = [best.first_rate]
    for _ in range(row.turns - 1):
        peer_rates.append(best.rate())
        time.sleep(SETTLE)
        results.append(ours.benchmark(program, row.name))
    for peer in peers:
        peer.process.communicate()

    rate, peer_rate = median(result["rate"] for result in results), median(peer_rates)
    ratio = f"{rate / peer_rate:.2f}"
    flops = median(result.get("flops", 0) for result in results)
    threads = 1 if row.name.startswith("latency/") else THREADS
    return [
        f"{rate:,.0f}",
        f"{peer_rate:,.0f}",
        row.unit,
        ratio if float(ratio) >= row.goal else f"**{ratio}**",
        f"{row.goal:g}",
        f"{results[0]['mebibytes']:,.0f}",
        f"{flops / peak(program, threads):.0%}" if flops else "",
        best.setting,
    ]
