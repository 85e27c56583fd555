"""DBSCAN and the paper's recolouring with scikit-learn and NumPy."""

from functools import partial

import numpy as np
from sklearn.cluster import DBSCAN
from timing import THREADS, Setting

# Points, dimensions, extent, noise and eps, as in benchmarks/cluster/dbscan.cpp.
BLOBS = {
    "dbscan/2d": (1_000_000, 2, 100, 0.05, 0.05),
    "dbscan/3d": (1_000_000, 3, 100, 0.05, 0.2),
    "dbscan/5d": (200_000, 5, 100, 0.05, 0.8),
    "dbscan/16d": (50_000, 16, 10, 0.0, 3.5),
    "dbscan/64d": (50_000, 64, 10, 0.0, 9.0),
    "dbscan/64d-one-blob": (50_000, 64, 0, 0.0, 8.0),
}
random = np.random.default_rng(1)


def dbscan(points: int, dimensions: int, extent: int, noise: float, eps: float) -> list[Setting]:
    centres = random.uniform(0, extent, (20, dimensions))
    x = centres[random.integers(20, size=points)] + random.normal(size=(points, dimensions))
    is_noise = random.random(points) < noise
    x[is_noise] = random.uniform(0, extent, (is_noise.sum(), dimensions))
    algorithms = ["kd_tree"] * (dimensions <= 16) + ["brute"] * (dimensions >= 16)
    models = {
        name: DBSCAN(eps, min_samples=10, algorithm=name, n_jobs=THREADS) for name in algorithms
    }
    return [
        Setting(f"scikit-learn, {name}", partial(model.fit, x), points, warms_up=False)
        for name, model in models.items()
    ]


def recolour(image: np.ndarray) -> np.ndarray:
    pixels = image.reshape(-1, 3).astype(np.float32)
    sample = pixels[random.integers(len(pixels), size=100)]
    labels = DBSCAN(20, min_samples=4).fit(sample).labels_
    centres = np.array([sample[labels == label].mean(0) for label in range(labels.max() + 1)])
    if len(centres) > 1:
        sums = np.linalg.norm(centres[:, None] - centres, axis=2).sum(1)
        centres = np.delete(centres, sums.argmax(), axis=0)
    near = ((pixels**2) @ np.ones(3, np.float32))[:, None] - 2 * pixels @ centres.T + (
        centres**2
    ).sum(1) <= 1000
    painted = image.reshape(-1, 3).copy()
    painted[near.any(1)] = random.integers(256, size=3)
    return painted


def settings(benchmark: str) -> list[Setting]:
    if benchmark in BLOBS:
        return dbscan(*BLOBS[benchmark])
    y, x = np.mgrid[-32:32, -32:32]
    part = np.where(y * y + x * x < 400, 2, y >= 0)
    colours = random.uniform(20, 235, (256, 3, 3))[:, part]
    images = (colours + random.uniform(-12, 12, colours.shape)).astype(np.uint8)
    return [Setting("scikit-learn and NumPy", lambda: [recolour(image) for image in images], 256)]
