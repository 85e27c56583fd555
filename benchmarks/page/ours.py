"""Runs our own programs, and measures their time and memory."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import SECONDS, THREADS


@dataclass
class Run:
    output: bytes
    seconds: float
    mebibytes: float  # The peak resident size.


def run(command: Sequence[str | Path], threads: int = THREADS, **variables: str) -> Run:
    """GNU time reports the memory: a child of Python would start from Python's own peak."""
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)} | variables
    with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryFile() as output:
        timed = ["time", "-f", "%M", "-o", usage.name, *command]
        start = time.perf_counter()
        ended = subprocess.run(timed, stdout=output, stderr=subprocess.PIPE, env=environment)
        seconds = time.perf_counter() - start
        if ended.returncode != 0:
            raise RuntimeError(ended.stderr.decode().strip())
        output.seek(0)
        return Run(output.read(), seconds, int(usage.read()) / 1024)


def benchmark(program: Path, name: str, threads: int = THREADS, **variables: str) -> dict[str, Any]:
    """Google Benchmark's counters, with `rate` in items a second and `mebibytes`."""
    options = [f"filter=^{name}/", f"min_time={SECONDS}", "format=json"]
    ended = run([program, *(f"--benchmark_{option}" for option in options)], threads, **variables)
    [result] = json.loads(ended.output)["benchmarks"]
    if result.get("error_occurred"):
        raise RuntimeError(result["error_message"])
    return dict(result, rate=result["items_per_second"], mebibytes=ended.mebibytes)
