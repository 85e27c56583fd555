"""What more threads give: a second one, measured, and 16 and 64, estimated."""

from pathlib import Path
from statistics import median

import ours

JOBS = [
    *(
        f"{kind}/{name}-cnn"
        for kind in ("train", "infer")
        for name in ("colour", "title", "kim", "plain")
    ),
    *(
        "train/128x128",
        "train/mlp-batch-512",
        "skipgram",
        "skipgram-reproducible",
        "classify",
        "rbf",
    ),
    *("dbscan/2d", "dbscan/3d", "dbscan/64d", "recolour"),
    *(
        f"{kind}/{name}-batch-{n}"
        for kind in ("train", "infer")
        for name in ("lenet", "mlp")
        for n in (1, 7)
    ),
]
COLUMNS = ["Second thread", "Of the loop's gain", "Serial share", "On 16", "On 64"]


def gain(program: Path, name: str) -> float:
    one, two = (ours.benchmark(program, name, threads)["rate"] for threads in (1, 2))
    return float(two / one)


def measure(name: str, programs: Path) -> list[str]:
    program = programs / "bifolio_benchmarks"
    turns = 1 if name.startswith(("skipgram", "classify")) else 3
    gains = [(gain(program, name), gain(program, "arithmetic")) for _ in range(turns)]
    second, loop = (median(side) for side in zip(*gains, strict=True))
    many = [
        ours.benchmark(program, name, cores, BIFOLIO_SIMULATE_THREADS="1") for cores in (16, 64)
    ]
    return [
        f"{second:.2f}",
        f"{second / loop:.0%}",
        f"{many[0]['serial_share']:.1%}",
        *(f"{result['speed_up']:.1f}" for result in many),
    ]
