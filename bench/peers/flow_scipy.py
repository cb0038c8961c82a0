"""Functional renormalization group flows driven by a covariance spectrum.

NumPy/SciPy baseline for the corrected equations of docs/spectral.md.

Conventions: N samples, P variables, C = X^T X / N, K = P / N.  An eigenvalue
lam of C has momentum p^2 = 1/lam - 1/lam_top.  The scale is x = k^2 and flows
run from large x to small x.  ``cdf(x)`` is the fraction of modes with p^2 <= x.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.integrate import solve_ivp
from scipy.optimize import brentq
from scipy.special import ndtr

Array = NDArray[np.float64]
Scheme = Literal["symmetric", "lpa", "lpa_prime"]
Kinematics = Literal["scalar", "isotropic"]
Status = Literal["reached_end", "restored", "singular"]

POLE_MARGIN = 0.05  # a symmetric flow is stopped once 1 + u2 falls below this
BLOW_UP = 1.0e8  # a flow is stopped once a quartic or sextic coupling passes this


def _array(x: ArrayLike) -> Array:
    return np.asarray(x, dtype=np.float64)


# ---------------------------------------------------------------- densities


class Density(Protocol):
    """A distribution of squared momenta."""

    def rho(self, x: ArrayLike) -> Array:
        """Density of p^2 at x."""

    def cdf(self, x: ArrayLike) -> Array:
        """F(x), the integral of rho from 0 to x."""

    def slope(self, x: ArrayLike) -> Array:
        """d ln rho / d ln x."""


@dataclass(frozen=True)
class PowerLaw:
    """rho = x^(d/2 - 1): ordinary phi^4 theory in d dimensions."""

    d: float

    def rho(self, x: ArrayLike) -> Array:
        return _array(x) ** (self.d / 2 - 1)

    def cdf(self, x: ArrayLike) -> Array:
        return _array(x) ** (self.d / 2) * 2 / self.d

    def slope(self, x: ArrayLike) -> Array:
        return np.full_like(_array(x), self.d / 2 - 1)


@dataclass(frozen=True)
class MarchenkoPastur:
    """Momentum density of white noise, valid for 0 < x < x_max."""

    ratio: float
    variance: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.ratio <= 1 and self.variance > 0):
            raise ValueError("need 0 < ratio <= 1 and variance > 0")

    @property
    def top(self) -> float:
        return float(self.variance * (1 + np.sqrt(self.ratio)) ** 2)

    @property
    def bottom(self) -> float:
        return float(self.variance * (1 - np.sqrt(self.ratio)) ** 2)

    def eigenvalue(self, x: ArrayLike) -> Array:
        return 1 / (_array(x) + 1 / self.top)

    def rho(self, x: ArrayLike) -> Array:
        lam = self.eigenvalue(x)
        gap = self.top * lam * _array(x)  # top - lam, free of cancellation
        root = np.sqrt(gap * np.maximum(lam - self.bottom, 0))
        return root * lam / (2 * np.pi * self.variance * self.ratio)

    def cdf(self, x: ArrayLike) -> Array:
        """Closed form; it loses about eps / (x * top) in relative accuracy."""
        lam, q = self.eigenvalue(x), np.sqrt(self.ratio)
        gap = self.top * lam * _array(x)
        a = 2 * np.arctan2(np.sqrt(gap), np.sqrt(np.maximum(lam - self.bottom, 0)))
        turn = np.arctan2(q * np.sin(a), 1 + q * np.cos(a))
        return (q * q * a - q * np.sin(a) + (1 - q * q) * turn) / (np.pi * q * q)

    def slope(self, x: ArrayLike) -> Array:
        lam = self.eigenvalue(x)
        return 0.5 - _array(x) * lam * (1.5 + 0.5 * lam / (lam - self.bottom))


class Empirical:
    """Gaussian kernel estimate in lam, reflected at the largest kept eigenvalue.

    The ``drop`` largest eigenvalues are discarded as spikes.  The bandwidth is
    ``smoothing * std * n^(-1/5)``.  Zero eigenvalues must be removed beforehand.
    Inside a gap of many bandwidths rho underflows and the dimensions are not finite.
    """

    def __init__(self, eigenvalues: ArrayLike, smoothing: float = 0.3, drop: int = 0) -> None:
        lam = np.sort(_array(eigenvalues))
        if lam.ndim != 1 or not 0 <= drop <= lam.size - 2 or not smoothing > 0:
            raise ValueError("need a vector with two eigenvalues left, and smoothing > 0")
        if not (np.isfinite(lam).all() and lam[0] > 0):
            raise ValueError("eigenvalues must be finite and positive")
        self.values: Array = lam[: lam.size - drop]
        self.top = float(self.values[-1])
        self.bandwidth = float(smoothing * self.values.std() * self.values.size**-0.2)
        if self.bandwidth == 0:
            raise ValueError("eigenvalues are all equal")
        self._centres = np.concatenate([self.values, 2 * self.top - self.values])

    def eigenvalue(self, x: ArrayLike) -> Array:
        return 1 / (_array(x) + 1 / self.top)

    def _offsets(self, x: ArrayLike) -> Array:
        return (self._centres - self.eigenvalue(x)[..., None]) / self.bandwidth

    def rho(self, x: ArrayLike) -> Array:
        weight = np.exp(-0.5 * self._offsets(x) ** 2).sum(axis=-1)
        norm = np.sqrt(2 * np.pi) * self.bandwidth * self.values.size
        return weight * self.eigenvalue(x) ** 2 / norm

    def cdf(self, x: ArrayLike) -> Array:
        return ndtr(self._offsets(x)).sum(axis=-1) / self.values.size - 1

    def slope(self, x: ArrayLike) -> Array:
        z, lam = self._offsets(x), self.eigenvalue(x)
        weight = np.exp(-0.5 * z**2)
        score = (z * weight).sum(axis=-1) / weight.sum(axis=-1) / self.bandwidth
        return -_array(x) * lam * (2 + lam * score)

    def step_cdf(self, x: ArrayLike) -> Array:
        """The unsmoothed F(x), which is all that ``symmetric_region`` needs."""
        momenta = 1 / self.values[::-1] - 1 / self.top
        return np.searchsorted(momenta, _array(x), side="right") / self.values.size


def sample_spectrum(n: int, p: int, spikes: ArrayLike, rng: np.random.Generator) -> Array:
    """Eigenvalues of X^T X / n for rows ~ Normal(0, I + diag(spikes, 0, ..., 0))."""
    theta = _array(spikes)
    data = rng.standard_normal((n, p))
    data[:, : theta.size] *= np.sqrt(1 + theta)
    return np.linalg.eigvalsh(data.T @ data / n)


# ----------------------------------------------------- canonical dimensions


def dimension(density: Density, x: ArrayLike, n: int) -> Array:
    """Canonical tau-dimension of u_{2n}; positive means relevant."""
    d2 = density.cdf(x) / (_array(x) * density.rho(x))
    d4 = d2 * (3 + density.slope(x)) - 2
    return (n - 1) * d4 - (n - 2) * d2


def lambda0_squared(density: Density, x_min: float, x_max: float) -> float:
    """First x in the range where dim(u8) turns from negative to positive, or nan."""
    grid = np.geomspace(x_min, x_max, 400)
    d8 = dimension(density, grid, 4)
    crossings = np.flatnonzero((d8[:-1] < 0) & (d8[1:] >= 0))
    if crossings.size == 0:
        return float("nan")
    low, high = grid[crossings[0] : crossings[0] + 2]
    return float(brentq(lambda x: float(dimension(density, x, 4)), low, high, xtol=1e-15))


def field_scale(density: Density, x: ArrayLike) -> Array:
    """A = rho (dt/dtau)^2, the unit in which chi = M^2 / 2 is measured."""
    return density.cdf(x) ** 2 / (4 * _array(x) ** 2 * density.rho(x))


def to_dimensionful(density: Density, x: float, barred: Array) -> Array:
    """Symmetric-phase couplings (u2, u4, u6), along axis 0, from barred ones."""
    a = field_scale(density, x)
    return np.array([barred[0] * x, barred[1] * x / a, barred[2] * x / a**2])


# -------------------------------------------------------------------- flows


def anomalous_dimension(u: Array, d2: ArrayLike, kinematics: Kinematics = "scalar") -> Array:
    """eta = -d ln Z / d ln k.  "scalar" is the paper's Eq. (73)."""
    kappa, u4, u6 = u
    t_prime = _array(d2) / 2
    vertex = 2 * kappa * (3 * u4 + 2 * kappa * u6) ** 2
    return 2 * vertex / (1 + 2 * kappa * u4) ** 4 / t_prime ** (2 if kinematics == "scalar" else 1)


def beta(
    u: Array, d2: float, d4: float, scheme: Scheme, kinematics: Kinematics = "scalar"
) -> Array:
    """d/dtau of barred (u2, u4, u6), or of (kappa, u4, u6) in the LPA schemes."""
    d6 = 2 * d4 - d2
    if scheme == "symmetric":
        u2, u4, u6 = u
        g = 1 / (1 + u2)
        return np.array(
            [
                -d2 * u2 - 2 * u4 * g**2,
                -d4 * u4 - 2 * u6 * g**2 + 12 * u4**2 * g**3,
                -d6 * u6 + 60 * u4 * u6 * g**3 - 180 * u4**3 * g**4,
            ]
        )
    kappa, u4, u6 = u
    shift = d2 / 2 * anomalous_dimension(u, d2, kinematics) if scheme == "lpa_prime" else 0.0
    g, q = 1 / (1 + 2 * kappa * u4), 3 * u4 + 2 * kappa * u6
    drift = 2 * q * g**2 / u4
    return np.array(
        [
            -(d2 - d4 + shift) * kappa + drift,
            -(d4 - 2 * shift) * u4 + u6 * drift - 10 * u6 * g**2 + 4 * q**2 * g**3,
            -(d6 - 3 * shift) * u6 + 60 * u6 * q * g**3 - 12 * q**3 * g**4,
        ]
    )


@dataclass(frozen=True)
class Trajectory:
    x: Array
    couplings: Array  # barred, shape (3, len(x))
    eta: Array
    status: Status


def flow(
    density: Density,
    initial: ArrayLike,
    x_start: float,
    x_end: float,
    scheme: Scheme = "symmetric",
    kinematics: Kinematics = "scalar",
    rtol: float = 1e-8,
) -> Trajectory:
    """Integrate one trajectory of barred couplings towards the infrared."""
    if not 0 < x_end < x_start:
        raise ValueError("need 0 < x_end < x_start")
    start, symmetric = _array(initial), scheme == "symmetric"
    if not (start[0] > POLE_MARGIN - 1 if symmetric else start[0] > 0 and start[1] > 0):
        raise ValueError("initial couplings lie outside the domain of this scheme")

    def rhs(log_x: float, u: Array) -> Array:
        x = np.exp(log_x)
        d2 = float(density.cdf(x) / (x * density.rho(x)))
        d4 = d2 * (3 + float(density.slope(x))) - 2
        return beta(u, d2, d4, scheme, kinematics) / d2  # dtau = d ln x / d2

    def restored(_: float, u: Array) -> float:
        return 1.0 if symmetric else float(u[0])

    def singular(_: float, u: Array) -> float:
        distance = 1 + u[0] - POLE_MARGIN if symmetric else u[1] - 1e-6 * start[1]
        return float(min(distance, BLOW_UP - np.abs(u[1:]).max()))

    for event in (restored, singular):
        event.terminal = True  # type: ignore[attr-defined]
    result = solve_ivp(
        rhs,
        np.log([x_start, x_end]),
        start,
        method="DOP853",
        rtol=rtol,
        atol=rtol * 1e-4,
        events=(restored, singular),
    )
    status: Status = "singular"
    if result.status == 0:
        status = "reached_end"
    elif result.t_events[0].size:
        status = "restored"
    x = np.exp(result.t)
    eta = np.zeros_like(x)
    if scheme == "lpa_prime":
        eta = anomalous_dimension(result.y, dimension(density, x, 1), kinematics)
    return Trajectory(x, result.y, eta, status)


# ------------------------------------------------------------ the region R_0


def coupling_grid(box: ArrayLike, shape: tuple[int, int, int]) -> Array:
    """Cell centres of a box [(low, high)] * 3, with shape (3, cells)."""
    axes = [lo + (hi - lo) * (np.arange(n) + 0.5) / n for (lo, hi), n in zip(_array(box), shape)]
    return np.array(np.meshgrid(*axes, indexing="ij")).reshape(3, -1)


def symmetric_region(
    cdf: Callable[[Array], Array], initial: Array, x_start: float, x_end: float, steps: int = 200
) -> NDArray[np.bool_]:
    """Which columns of dimensionful (u2, u4, u6) avoid the pole and end with u2 > 0.

    Fixed-step RK4 in ln x on the dimensionful equations, all columns at once.
    """
    x = np.geomspace(x_start, x_end, 2 * steps + 1)
    weight, h = x * cdf(x) / 2, np.log(x_end / x_start) / steps

    def rhs(i: int, u: Array) -> Array:
        g = 1 / (x[i] + u[0])
        a, b = u[1] * g, u[2] * g
        return weight[i] * g * np.array([-a, 6 * a * a - b, a * (30 * b - 90 * a * a)])

    u, alive = initial.copy(), np.arange(initial.shape[1])
    with np.errstate(all="ignore"):  # lanes that hit the pole are discarded below
        for i in range(0, 2 * steps, 2):
            k1 = rhs(i, u)
            k2 = rhs(i + 1, u + h / 2 * k1)
            k3 = rhs(i + 1, u + h / 2 * k2)
            k4 = rhs(i + 2, u + h * k3)
            step = h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
            # A step that moves the mass by half its distance to the pole has not resolved it.
            keep = np.abs(step[0]) < 0.5 * (x[i] + u[0])
            u = u + step
            keep &= x[i + 2] + u[0] > POLE_MARGIN * x[i + 2]
            if not keep.all():
                u, alive = u[:, keep], alive[keep]
    inside = np.zeros(initial.shape[1], dtype=np.bool_)
    inside[alive[u[0] > 0]] = True
    return inside


if __name__ == "__main__":
    noise = MarchenkoPastur(0.75)
    x0 = lambda0_squared(noise, 1e-3, 2.0)
    cells = coupling_grid([(-0.2, 0.0), (0.0, 0.05), (0.0, 0.01)], (20, 20, 5))
    region = symmetric_region(noise.cdf, to_dimensionful(noise, x0, cells), x0, 1 / 2000)
    print(f"Lambda0^2 = {x0:.10f}, lam/lam_max = {noise.eigenvalue(x0) / noise.top:.6f}")
    print(f"R_0 holds {region.sum()} of {region.size} cells")
