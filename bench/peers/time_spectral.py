"""The permutation test of `threebody detect` in NumPy, and timings of the flow baseline.

Usage: time_spectral.py [FOLDER], where FOLDER has flow_scipy.py. Prints lines of "SECONDS NAME".
"""

import importlib
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh

Matrix = NDArray[np.floating]


def statistics(columns: Matrix, lanczos: bool) -> tuple[float, float, float]:
    """John's statistic, the largest eigenvalue and their joint score."""
    p, n = len(columns), columns.shape[1] - 1
    gram = columns.T @ columns if p > n else columns @ columns.T
    if lanczos:
        top = eigsh(gram, k=1, which="LA", tol=5e-5)[0][0]
    else:
        top = np.linalg.eigvalsh(gram)[-1]
    squares = float(np.einsum("ij,ij->i", gram, gram).sum(dtype=np.float64))
    john = (n * (squares / p - 1) - p + 1) / 2
    a, b = (n - 0.5) ** 0.5, (p - 0.5) ** 0.5
    edge = (n * float(top) - (a + b) ** 2) / ((a + b) * (1 / a + 1 / b) ** (1 / 3))
    scores = john, (edge + 1.2065) / 1.268
    return john, edge, sum((z + (z * z + 4) ** 0.5) ** 2 for z in scores)


def p_value(data: Matrix, permutations: int, tuned: bool) -> float:
    """At the 5% level, with the early stop. `tuned` uses float32, and ARPACK where it pays."""
    centred = data - data.mean(axis=0)
    unit = (centred / np.linalg.norm(centred, axis=0)).T
    columns: Matrix = unit.astype(np.float32, "C") if tuned else unit.astype(np.float64, "C")
    measure = partial(statistics, lanczos=tuned and min(data.shape) > 100)
    observed = np.array(measure(columns))
    rng, enough = np.random.default_rng(0), (permutations + 1) // np.array([40, 40, 20])
    reached, draws = np.zeros(3), np.zeros(3)
    for _ in range(permutations):
        is_open = reached < enough
        if not is_open.any():
            break
        draws += is_open
        reached += is_open & (measure(rng.permuted(columns, axis=1, out=columns)) >= observed)
    is_open = reached < enough
    return float(((reached + is_open) / (draws + is_open))[2])


def report(name: str, job: Callable[[], object], items: int, repeats: int = 3) -> None:
    def seconds() -> float:
        start = time.process_time()
        job()
        return time.process_time() - start

    print(min(seconds() for _ in range(repeats)) / items, name)


def time_detection() -> None:
    """For one permutation. A common factor in the data keeps the test from stopping early."""
    rng = np.random.default_rng(1)
    for rows, columns, count in (50, 10, 199), (400, 300, 199), (100, 5000, 199), (2000, 1500, 40):
        data = rng.standard_normal((rows, columns)) + rng.standard_normal((rows, 1))
        for name, tuned in ("numpy", False), ("tuned", True):
            job = partial(p_value, data, count, tuned)
            report(f"{name}/permute:{rows}x{columns}", job, count, 3 if rows == 50 else 1)
    report("numpy/spectrum", lambda: np.linalg.eigvalsh(np.cov(data.T)), 1)


def time_flows(folder: str) -> None:
    sys.path.insert(0, folder)
    peer = importlib.import_module("flow_scipy")
    law = peer.MarchenkoPastur(0.75)
    start, end = peer.lambda0_squared(law, 1e-3, 2.0), 1 / 2000
    box = [(-0.2, 0), (0, 0.05), (0, 0.01)]
    for shape in (20, 20, 5), (32, 32, 32):
        cells = peer.to_dimensionful(law, start, peer.coupling_grid(box, shape))
        job = partial(peer.symmetric_region, law.cdf, cells, start, end)
        report(f"numpy/region:{cells.shape[1]}", job, cells.shape[1])

    def trace(scheme: str) -> None:
        corners = box if scheme == "symmetric" else [(0, 20), (0, 0.03), (0, 1e-3)]
        for initial in peer.coupling_grid(corners, (5, 4, 3)).T:
            peer.flow(law, initial, start, end, scheme, rtol=1e-8)

    for scheme in "symmetric", "lpa", "lpa_prime":
        report(f"scipy/flow/{scheme}", partial(trace, scheme), 60)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        time_flows(sys.argv[1])
    time_detection()
