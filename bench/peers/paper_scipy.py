"""The paper's physics, written the way a SciPy user would: a speed baseline and a cross-check.

Equation numbers are those of Kaspschak & Meissner, arXiv:2111.07820, with its Bessel order n = 1.
Run it for timings:  python paper_scipy.py
"""

import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline
from scipy.signal import savgol_filter
from scipy.special import j0, j1, y0, y1

Array = NDArray[np.float64]

STEPS = 1000
LOG_R = np.linspace(-12.0, 0.0, STEPS)  # Eq. (52)
RADII = np.exp(LOG_R)


def random_scaled_potential(rng: np.random.Generator) -> Array:
    """Algorithms 1 and 2, combined by Eq. (54)."""
    knots = [-12.0, rng.uniform(-8.4, -3.6), 0.0]
    short = make_interp_spline(knots, -np.sort(-rng.uniform(0, 7.5, 3)), k=2)(LOG_R)
    short = -np.sort(-savgol_filter(-np.sort(-short), 601, 3))
    count = int(rng.integers(2, 21))
    walk = np.concatenate([[1.0], 1.0 + np.cumsum(rng.uniform(-0.5, 0.5, count - 1))])
    long = make_interp_spline(np.linspace(0, 1, count), walk, k=min(2, count - 1))(RADII)
    return (short - short[-1]) * savgol_filter(savgol_filter(long, 101, 3), 101, 3)


def bessel_coefficients(k: Array, edges: Array) -> tuple[Array, Array]:
    """Eqs. (37)-(42)."""
    inner, outer, radius = k[:-1], k[1:], edges[:-1]
    a, b = inner * radius, outer * radius
    ja, ya = (j0(a), j1(a)), (y0(a), y1(a))
    jb, yb = (j0(b), j1(b)), (y0(b), y1(b))

    def bracket(f: tuple[Array, Array], g: tuple[Array, Array]) -> list[float]:
        return (np.pi / 2 * radius * (outer * f[1] * g[0] - inner * f[0] * g[1])).tolist()

    first, second = [1.0], [0.0]
    for jy, yy, jj, yj in zip(bracket(ja, yb), bracket(ya, yb), bracket(ja, jb), bracket(ya, jb)):
        p, q = first[-1], second[-1]
        first.append(jy * p + yy * q)
        second.append(-jj * p - yj * q)
    return np.array(first), np.array(second)


def sampled_log_poles(u: Array, alpha: float = np.pi / 2, samples: int = 100_000) -> Array:
    """Sign changes of the denominator of Eq. (51) on the paper's grid of 1e5 cutoffs."""
    edges = RADII / (np.sqrt(2) * np.sin(alpha))
    k = np.sqrt(-3 * u)
    first, second = bessel_coefficients(k, edges)
    grid = np.linspace(np.log(edges[0]), np.log(edges[-1]), samples)
    step = np.minimum(np.searchsorted(np.log(edges), grid), STEPS - 1)
    x = k[step] * np.exp(grid)
    negative = np.signbit(first[step] * j1(x) + second[step] * y1(x))
    return grid[1:][negative[1:] != negative[:-1]]


def lc_loss(log_poles: Array) -> float:
    """Eq. (60), with the population standard deviation."""
    gaps = np.diff(log_poles)
    return float(gaps.std() / gaps.mean())


def main() -> None:
    u = -np.exp(8 * 0.742) / RADII**2
    rng = np.random.default_rng(0)
    jobs: dict[str, Callable[[], object]] = {
        "transfer chain": lambda: bessel_coefficients(np.sqrt(-3 * u), RADII / np.sqrt(2)),
        "LCLoss": lambda: lc_loss(sampled_log_poles(u)),
        "random potential": lambda: random_scaled_potential(rng),
    }
    for name, job in jobs.items():
        seconds = []
        for _ in range(30):
            start = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - start)
        print(f"{name}: {min(seconds) * 1e6:.0f} us")


if __name__ == "__main__":
    main()
