"""The output weights of an RBF network in SciPy: blocks of samples through dsyrk, then Cholesky."""

from functools import partial

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve
from timing import Setting

SAMPLES, INPUTS, UNITS = 200_000, 18, 1000


def fit(x: np.ndarray, y: np.ndarray, block: int) -> None:
    beta = np.log(2) / 1.5**2
    centres = x[:UNITS]
    # One product gives the exponents, with a last column of zeros whose exp is the bias.
    right = np.zeros((INPUTS + 2, UNITS + 1))
    right[:, :UNITS] = beta * np.vstack([2 * centres.T, -(centres**2).sum(1), -np.ones(UNITS)])
    left = np.column_stack([x, np.ones(SAMPLES), (x**2).sum(1)])
    gram = np.zeros((UNITS + 1, UNITS + 1), order="F")
    moments = np.zeros((UNITS + 1, y.shape[1]))
    phi = np.empty((block, UNITS + 1))
    for first in range(0, SAMPLES, block):
        np.exp(np.matmul(left[first : first + block], right, out=phi), out=phi)
        gram = blas.dsyrk(1.0, phi.T, beta=1.0, c=gram, overwrite_c=True)
        moments += phi.T @ y[first : first + block]
    gram[np.diag_indices(UNITS)] += 1e-6
    weights = cho_solve(cho_factor(gram), moments)
    assert np.mean((phi @ weights - y[-block:]) ** 2) < 0.02


def settings(_benchmark: str) -> list[Setting]:
    x = np.random.default_rng(1).random((SAMPLES, INPUTS))
    y = np.sin(3 * x[:, :4] + x[:, 4:8])
    return [
        Setting(f"SciPy, blocks of {block}", partial(fit, x, y, block), SAMPLES, warms_up=False)
        for block in (500, 2000, 8000)
    ]
