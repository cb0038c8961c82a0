"""Compact trimers of three identical bosons with L = 0, on a Lagrange mesh in perimetric coordinates.

    python compact_scipy.py NAME [--points N]

The wave function is sampled on N^3 Gauss-Legendre points of a cube whose side is chosen by hand. All
pair waves are included at once, so deep wells are cheap. Halos do not fit into the cube.
"""

import argparse
import json
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, eigsh

Array = NDArray[np.float64]


class Case(NamedTuple):
    potential: Callable[[Array], Array]
    hbar2_over_m: float
    side: float
    points: int
    states: int
    ceiling: float = np.inf  # the summed potential is levelled off here


def morse(depth: float, slope: float, minimum: float) -> Callable[[Array], Array]:
    return lambda r: depth * ((1 - np.exp(-slope * (r - minimum))) ** 2 - 1)


CASES = {
    "argon": Case(morse(99.0, 1.717, 3.757), 0.843678, 8.0, 50, 3, 3e3),
    "neon": Case(morse(29.36, 2.088, 3.091), 1.68641, 16.0, 54, 3, 3e3),
    "wide-gauss": Case(lambda r: -64 * np.exp(-r * r / 64), 1.0, 10.0, 20, 6),
    "woods-saxon": Case(lambda r: -300 / (1 + np.exp((r - 3) / 0.5)), 41.47, 12.0, 36, 6),
}


def along(matrix: Array, values: Array) -> Array:
    return np.tensordot(matrix, values, (1, 0))


def levels(case: Case) -> Array:
    n = case.points
    nodes, weights = np.polynomial.legendre.leggauss(n)
    gaps = nodes[:, None] - nodes + np.eye(n)
    slope = gaps.prod(1)[:, None] / gaps.prod(1) / gaps * 2 / case.side
    slope -= np.diag(slope.sum(1))
    x, y, z = np.meshgrid(*[(nodes + 1) * case.side / 2] * 3, indexing="ij")
    r = np.array([y + z, x + z, x + y]) / 2
    volume = r.prod(0) * np.einsum("i,j,k->ijk", weights, weights, weights)
    root = np.sqrt(volume)
    potential = np.minimum(case.potential(r).sum(0), case.ceiling)

    metric = np.ones((3, 3, n, n, n))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        metric[i, j] = metric[j, i] = (r[i] ** 2 + r[j] ** 2 - r[k] ** 2) / (4 * r[i] * r[j])
    change = 1 - 2 * np.eye(3)
    row = np.einsum("i,ij...,bj->b...", change[0], metric, change) * volume * case.hbar2_over_m

    # One unknown for each set of points that the permutations map onto each other.
    key = np.ravel_multi_index(tuple(np.sort(np.indices((n, n, n)).reshape(3, -1), 0)), (n, n, n))
    _, orbit, sizes = np.unique(key, return_inverse=True, return_counts=True)
    norm = np.sqrt(sizes)

    def apply(vector: Array) -> Array:
        psi = (vector / norm)[orbit].reshape(n, n, n)
        d = along(slope, psi / root)
        flux = row[0] * d + row[1] * d.transpose(1, 0, 2) + row[2] * d.transpose(2, 1, 0)
        return (
            np.bincount(orbit, (potential * psi + 3 * along(slope.T, flux) / root).ravel()) / norm
        )

    operator = LinearOperator((norm.size, norm.size), apply, dtype=float)
    found = eigsh(operator, case.states, which="SA", tol=1e-8, ncv=60, return_eigenvectors=False)
    return np.sort(found)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compact trimers on a perimetric mesh.")
    parser.add_argument("name", choices=CASES)
    parser.add_argument("--points", type=int)
    args = parser.parse_args()
    case = CASES[args.name]._replace(points=args.points or CASES[args.name].points)
    start = time.process_time()
    energies = levels(case)
    print(json.dumps({"energies": energies.tolist(), "seconds": time.process_time() - start}))


if __name__ == "__main__":
    main()
