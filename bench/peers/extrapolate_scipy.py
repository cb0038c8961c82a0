"""NumPy/SciPy baseline for extrapolating no-core shell model results.

Methods: ISU network ensemble, three-point exponential, infrared (IR) fit and
radius crossing point, after Knoell et al., arXiv:2501.18252.

Input is a CSV file with the header ``nmax,hw`` followed by ``energy`` and/or
``radius`` (MeV, fm). Output is one JSON object on stdout.

    extrapolate_scipy.py isu      TABLE --nmax 10 --networks 200
    extrapolate_scipy.py exp      TABLE --nmax 14
    extrapolate_scipy.py ir       TABLE --nmax 14 -Z 3 -N 3 --uv 1000 inf
    extrapolate_scipy.py crossing TABLE --nmax 12
"""

from __future__ import annotations

import argparse
import json
import math
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.linalg import eigvalsh_tridiagonal
from scipy.optimize import brentq, minimize_scalar
from scipy.special import jv

Array = NDArray[np.float64]
Result = dict[str, Any]

HBARC = 197.3269804  # MeV fm
NUCLEON_MASS = 938.919  # MeV, mean of proton and neutron
HIDDEN = 8
N_WEIGHTS = 4 * HIDDEN + 1


# --------------------------------------------------------------------- tables
@dataclass(frozen=True)
class Table:
    """One observable at scattered (Nmax, hbar*Omega) points."""

    nmax: Array
    hw: Array
    value: Array

    @staticmethod
    def read(path: Path, column: str) -> Table:
        rows = np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True))
        if not {"nmax", "hw", column} <= set(rows.dtype.names or ()):
            raise ValueError(f"{path}: need the columns nmax, hw and {column}")
        rows = rows[np.isfinite(rows[column])]
        return Table(rows["nmax"], rows["hw"], rows[column])

    def where(self, keep: NDArray[np.bool_]) -> Table:
        if not keep.any():
            raise ValueError("the selection leaves no data")
        return Table(self.nmax[keep], self.hw[keep], self.value[keep])

    def curve(self, nmax: float) -> CubicSpline:
        """Spline in hbar*Omega at one Nmax; NaN outside the data."""
        rows = self.where(self.nmax == nmax)
        order = np.argsort(rows.hw)
        return CubicSpline(rows.hw[order], rows.value[order], extrapolate=False)


# --------------------------------------------------------------- ISU networks
@dataclass(frozen=True)
class Cuts:
    """The paper's selection for one observable."""

    max_test_rms: float
    max_variation: float  # (max - min) / |mean| over hbar*Omega
    target_nmax: int
    max_rise: float | None  # largest allowed increase per Nmax step


PAPER_CUTS = {
    "energy": Cuts(0.014, 0.005, 70, 0.025),
    "radius": Cuts(0.0007, 0.04, 90, None),
}


def forward(w: Array, x: Array) -> tuple[Array, Array]:
    """Outputs (B, n) and hidden values (B, 8, n) for inputs x (B, 3, n).

    The third input row is 1 (bias). w is (B, 33): 8x3 hidden, 8 output, 1 bias.
    """
    hidden = np.tanh(w[:, : 3 * HIDDEN].reshape(-1, HIDDEN, 3) @ x)
    return (w[:, None, 3 * HIDDEN : -1] @ hidden)[:, 0] + w[:, -1:], hidden


def jacobian(w: Array, x: Array, hidden: Array) -> Array:
    """d output / d weight, shape (B, 33, n)."""
    batch, _, n = x.shape
    slope = w[:, 3 * HIDDEN : -1, None] * (1.0 - hidden**2)
    first = (slope[:, :, None] * x[:, None]).reshape(batch, 3 * HIDDEN, n)
    return np.concatenate([first, hidden, np.ones((batch, 1, n))], axis=1)


def nguyen_widrow(rng: np.random.Generator) -> Array:
    """Initial weights that spread the hidden units over [-1, 1]^2."""
    size = 0.7 * math.sqrt(HIDDEN)
    direction = rng.uniform(-1, 1, (HIDDEN, 2))
    direction *= size / np.linalg.norm(direction, axis=1, keepdims=True)
    bias = size * np.linspace(-1, 1, HIDDEN) * np.sign(direction[:, 0])
    first = np.column_stack([direction, bias]).ravel()
    return np.concatenate([first, rng.uniform(-1, 1, HIDDEN + 1)])


def train(w: Array, x: Array, y: Array, epochs: int, bayes: bool) -> tuple[Array, int]:
    """Levenberg-Marquardt on beta*|e|^2 + alpha*|w|^2 for a batch of networks.

    With ``bayes``, alpha and beta are re-estimated after each accepted step
    (MacKay; Foresee and Hagan). Otherwise alpha = 0 and beta = 1.
    Returns the weights and the total number of accepted steps.
    """
    w = w.copy()
    batch, n = y.shape
    eye = np.eye(N_WEIGHTS)
    mu = np.full(batch, 0.005)
    alpha, beta = np.zeros(batch), np.ones(batch)
    steps = np.zeros(batch, dtype=int)
    jtj, jte = np.empty((batch, N_WEIGHTS, N_WEIGHTS)), np.empty((batch, N_WEIGHTS))
    sse = np.empty(batch)

    def linearise(i: NDArray[np.intp], error: Array, hidden: Array) -> None:
        jac = jacobian(w[i], x[i], hidden)
        jtj[i] = jac @ jac.transpose(0, 2, 1)
        jte[i] = (jac @ error[:, :, None])[:, :, 0]
        sse[i] = (error**2).sum(axis=1)

    def reweight(i: NDArray[np.intp], gamma: Array) -> None:
        alpha[i] = gamma / (2 * (w[i] ** 2).sum(axis=1))
        beta[i] = np.maximum(n - gamma, 1.0) / (2 * sse[i])  # n <= 33 is common

    live = np.arange(batch)
    output, hidden = forward(w, x)
    linearise(live, output - y, hidden)
    if bayes:
        alpha[:] = 0.01  # start weakly regularised
    while live.size:
        a, b, old = alpha[live], beta[live], w[live]
        matrix = b[:, None, None] * jtj[live] + (a + mu[live])[:, None, None] * eye
        gradient = b[:, None] * jte[live] + a[:, None] * old
        trial = old - np.linalg.solve(matrix, gradient[:, :, None])[:, :, 0]
        output, hidden = forward(trial, x[live])
        error = output - y[live]
        cost = b * (error**2).sum(axis=1) + a * (trial**2).sum(axis=1)
        better = cost < b * sse[live] + a * (old**2).sum(axis=1)
        mu[live] = np.maximum(mu[live] * np.where(better, 0.1, 10.0), 1e-12)
        moved = live[better]
        w[moved] = trial[better]
        steps[moved] += 1
        linearise(moved, error[better], hidden[better])
        if bayes:
            a, b = alpha[moved], beta[moved]
            inverse = np.linalg.inv(b[:, None, None] * jtj[moved] + a[:, None, None] * eye)
            gamma = N_WEIGHTS - a * np.trace(inverse, axis1=1, axis2=2)
            reweight(moved, np.clip(gamma, 1.0, N_WEIGHTS))
        live = live[(steps[live] < epochs) & (mu[live] <= 1e10)]
    return w, int(steps.sum())


def to_unit(value: Array, reference: Array) -> Array:
    """Affine map that takes the range of ``reference`` to [-1, 1]."""
    if np.ptp(reference) == 0:
        raise ValueError("a column is constant and cannot be scaled")
    return 2 * (value - reference.min()) / np.ptp(reference) - 1


def encode(table: Table, nmax: Array, hw: Array) -> Array:
    return np.stack([to_unit(nmax, table.nmax), to_unit(hw, table.hw), np.ones(hw.size)])


def predict(table: Table, w: Array, nmax: Array, hw: Array) -> Array:
    """Physical values on the grid nmax x hw, shape (B, len(nmax), len(hw))."""
    grid_n, grid_hw = np.meshgrid(nmax, hw, indexing="ij")
    output, _ = forward(w, encode(table, grid_n.ravel(), grid_hw.ravel())[None])
    physical = table.value.min() + (output + 1) * np.ptp(table.value) / 2
    return physical.reshape(len(w), nmax.size, hw.size)


def train_ensemble(
    table: Table, networks: int, epochs: int, passes: int, bayes: bool, seed: int
) -> tuple[Array, Array, int]:
    """Weights, physical test rms and step count. Each network keeps one split."""
    x, y = encode(table, table.nmax, table.hw), to_unit(table.value, table.value)
    n_test = max(1, round(0.15 * y.size))
    weights, rms, steps = [], [], 0
    for start in range(0, networks, 64):
        ids = range(start, min(start + 64, networks))
        rngs = [np.random.default_rng([seed, i]) for i in ids]
        order = np.array([rng.permutation(y.size) for rng in rngs])
        test, fit = order[:, :n_test], order[:, n_test:]
        w = np.array([nguyen_widrow(rng) for rng in rngs])
        x_fit = np.ascontiguousarray(x[:, fit].transpose(1, 0, 2))
        for _ in range(passes):
            w, taken = train(w, x_fit, y[fit], epochs, bayes)
            steps += taken
        error = forward(w, x[:, test].transpose(1, 0, 2))[0] - y[test]
        weights.append(w)
        rms.append(np.sqrt((error**2).mean(axis=1)) * np.ptp(table.value) / 2)
    return np.concatenate(weights), np.concatenate(rms), steps


def three_sigma(values: Array) -> Array:
    """Drop values further than three standard deviations out, until none is."""
    while values.size > 2:
        keep = np.abs(values - values.mean()) <= 3 * values.std(ddof=1)
        if keep.all():
            break
        values = values[keep]
    return values


def select(table: Table, w: Array, rms: Array, cuts: Cuts, top: int = 50) -> Result:
    """Apply the cuts. A network's prediction is its mean over hbar*Omega."""
    hw = np.linspace(table.hw.min(), table.hw.max(), 9)
    ladder = np.r_[np.arange(table.nmax.min(), 21, 2), np.arange(25, cuts.target_nmax + 1, 5)]
    surface = predict(table, w, ladder, hw)
    limit = surface[:, -1].mean(axis=1)
    accurate = rms <= cuts.max_test_rms
    flat = np.ptp(surface[:, -1], axis=1) <= cuts.max_variation * np.abs(limit)
    monotone = np.ones(len(w), dtype=bool)
    if cuts.max_rise is not None:
        monotone = np.diff(surface, axis=1).max(axis=(1, 2)) <= cuts.max_rise
    passed = np.flatnonzero(accurate & flat & monotone)
    best = three_sigma(limit[passed[np.argsort(rms[passed])][:top]])
    return {
        "pass_rms": int(accurate.sum()),
        "pass_flat": int(flat.sum()),
        "pass_monotone": int(monotone.sum()),
        "pass_all": int(passed.size),
        "used": int(best.size),
        "value": float(best.mean()) if best.size else None,
        "sigma": float(best.std(ddof=1)) if best.size > 1 else None,
        "median_test_rms": float(np.median(rms)),
        "unfiltered_16_50_84": np.percentile(limit, [16, 50, 84]).tolist(),
    }


def isu(
    table: Table,
    cuts: Cuts,
    networks: int,
    epochs: int = 1000,
    passes: int = 1,
    bayes: bool = True,
    seed: int = 0,
) -> Result:
    start = time.process_time()
    w, rms, steps = train_ensemble(table, networks, epochs, passes, bayes, seed)
    seconds = time.process_time() - start
    return {
        "points": int(table.value.size),
        "networks": networks,
        "networks_per_cpu_second": networks / seconds,
        "mean_epochs": steps / networks,
        **select(table, w, rms, cuts),
    }


# ---------------------------------------------------------------- exponential
def three_point_limit(e1: Array, e2: Array, e3: Array) -> Array:
    """E_inf of E_inf + c1*exp(-c2*Nmax) through three equally spaced points.

    NaN unless the steps shrink and keep their sign (c2 real and positive).
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (e3 - e2) / (e2 - e1)
        limit = e3 + (e3 - e2) * ratio / (1 - ratio)
    return np.where((ratio > 0) & (ratio < 1), limit, np.nan)


def exponential(table: Table, below: float = 2.5, above: float = 7.5) -> Result:
    """The paper's recipe, searching [-below, +above] MeV round the minimum."""
    levels = np.unique(table.nmax)[-4:]
    if levels.size < 3 or np.ptp(np.diff(levels)) != 0:
        raise ValueError("need at least three equally spaced Nmax values")
    last = table.where(table.nmax == levels[-1])
    hw = np.sort(last.hw)
    energy = [table.curve(n)(hw) for n in levels]  # exact on a common grid
    limit = three_point_limit(*energy[-3:])
    optimum = last.hw[np.argmin(last.value)]
    usable = (hw >= optimum - below) & (hw <= optimum + above) & np.isfinite(limit)
    if not usable.any():
        raise ValueError("no exponentially converging sequence near the minimum")
    best = int(np.argmin(np.where(usable, np.abs(limit - energy[-1]), np.inf)))
    window = (hw >= hw[best] - 2.5) & (hw <= hw[best] + 5.0)  # 7.5 MeV wide
    spread = (np.nanmax(limit[window]) - np.nanmin(limit[window])) / 2
    previous = three_point_limit(*energy[:3])[best] if levels.size == 4 else math.nan
    sigma = math.hypot(spread, limit[best] - previous)
    return {
        "value": float(limit[best]),
        "sigma": sigma if math.isfinite(sigma) else None,
        "hw": float(hw[best]),
        "variational_minimum": float(last.value.min()),
    }


# ------------------------------------------------------------------- infrared
def minimal_quanta(particles: int) -> int:
    """Oscillator quanta in the lowest Pauli-allowed filling of one species."""
    quanta = shell = 0
    while particles > 0:
        filled = min(particles, (shell + 1) * (shell + 2))
        quanta += shell * filled
        particles -= filled
        shell += 1
    return quanta


@cache
def scale_factor(mass_number: int, k: int, nmax: int) -> float:
    """L_eff / b = Lambda_eff * b / (hbar c), after Wendt et al. (2015).

    Matches the lowest p^2 eigenvalue of the truncated 3(A-1)-dimensional
    oscillator with hyperangular momentum k to that of a hard hypersphere.
    """
    order = k + 1.5 * (mass_number - 1) - 1
    n = np.arange(nmax // 2 + 1, dtype=float)
    lowest = eigvalsh_tridiagonal(2 * n + order + 1, np.sqrt(n[1:] * (n[1:] + order)))[0]
    left = order  # the first zero of J_order lies above its order
    while jv(order, left + 1) > 0:
        left += 1
    zero = brentq(lambda z: jv(order, z), left, left + 1, xtol=1e-14)
    return float(zero / math.sqrt(lowest))


def effective_scales(protons: int, neutrons: int, nmax: Array, hw: Array) -> tuple[Array, Array]:
    """L_eff (fm) and Lambda_eff (MeV); natural parity, A <= 16."""
    if min(protons, neutrons) < 0 or max(protons, neutrons) > 8 or protons + neutrons < 2:
        raise ValueError("only s- and p-shell nuclei with A >= 2 are supported")
    k = minimal_quanta(protons) + minimal_quanta(neutrons)
    factor = np.array([scale_factor(protons + neutrons, k, int(n)) for n in nmax])
    b = HBARC / np.sqrt(NUCLEON_MASS * hw)
    return factor * b, factor * HBARC / b


def infrared(
    table: Table, protons: int, neutrons: int, uv: tuple[float, float], min_length: float = 0.0
) -> Result:
    """Unweighted fit of E_inf + a*exp(-2*k*L_eff) inside a Lambda_eff window."""
    length, cutoff = effective_scales(protons, neutrons, table.nmax, table.hw)
    keep = (cutoff >= uv[0]) & (cutoff <= uv[1]) & (length >= min_length)
    if keep.sum() < 3:
        raise ValueError(f"only {keep.sum()} points pass the UV and IR selection")
    length, energy = length[keep], table.value[keep]

    def linear_fit(k: float) -> tuple[Array, float]:
        design = np.column_stack([np.ones(length.size), np.exp(-2 * k * (length - length.min()))])
        coefficients = np.linalg.lstsq(design, energy, rcond=None)[0]
        return coefficients, float(((design @ coefficients - energy) ** 2).sum())

    grid = np.geomspace(0.01, 3.0, 100)
    i = int(np.argmin([linear_fit(k)[1] for k in grid]))
    if i in (0, grid.size - 1):
        raise ValueError("the selected points do not fall on an exponential")
    k = float(
        minimize_scalar(
            lambda k: linear_fit(k)[1],
            bounds=(grid[i - 1], grid[i + 1]),
            method="bounded",
            options={"xatol": 1e-12},
        ).x
    )
    (limit, amplitude), sse = linear_fit(k)
    return {
        "value": float(limit),
        "k_per_fm": k,
        "amplitude": float(amplitude * math.exp(2 * k * length.min())),
        "points": int(keep.sum()),
        "residual_rms": math.sqrt(sse / keep.sum()),
        "above_variational_bound": bool(limit > table.value.min()),
    }


# ------------------------------------------------------------- crossing point
def crossing(table: Table) -> Result:
    """Every crossing of the radius curves of the two largest Nmax values."""
    levels = np.unique(table.nmax)
    if levels.size < 2:
        raise ValueError("need two Nmax values")
    lower, upper = table.curve(levels[-2]), table.curve(levels[-1])
    hw = np.linspace(max(lower.x[0], upper.x[0]), min(lower.x[-1], upper.x[-1]), 2001)
    rising = upper(hw) > lower(hw)
    roots = [
        brentq(lambda h: upper(h) - lower(h), hw[i], hw[i + 1])
        for i in np.flatnonzero(rising[:-1] != rising[1:])
    ]
    return {"crossings": [{"hw": float(h), "value": float(upper(h))} for h in roots]}


# --------------------------------------------------------------- command line
def run(args: argparse.Namespace) -> Result:
    column = "radius" if args.method == "crossing" else args.observable
    table = Table.read(args.table, column)
    low, high = args.hw or ((10.0, 30.0) if args.method == "isu" else (0.0, math.inf))
    table = table.where(
        (table.nmax >= args.nmin)
        & (table.nmax <= args.nmax)
        & (table.hw >= low)
        & (table.hw <= high)
    )
    if args.method == "isu":
        return isu(
            table,
            PAPER_CUTS[column],
            args.networks,
            args.epochs,
            args.passes,
            not args.plain_lm,
            args.seed,
        )
    if args.method == "exp":
        return exponential(table)
    if args.method == "ir":
        return infrared(table, args.Z, args.N, tuple(args.uv), args.min_length)
    return crossing(table)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("method", choices=["isu", "exp", "ir", "crossing"])
    parser.add_argument("table", type=Path)
    parser.add_argument("--observable", choices=sorted(PAPER_CUTS), default="energy")
    parser.add_argument("--nmin", type=float, default=0)
    parser.add_argument("--nmax", type=float, default=math.inf)
    parser.add_argument("--hw", type=float, nargs=2, help="MeV; isu default 10 30")
    parser.add_argument("--networks", type=int, default=128)
    parser.add_argument("--epochs", type=int, default=1000)
    parser.add_argument("--passes", type=int, default=1, help="warm restarts of the trainer")
    parser.add_argument("--plain-lm", action="store_true", help="no Bayesian regularisation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-Z", type=int, default=0, help="protons (ir)")
    parser.add_argument("-N", type=int, default=0, help="neutrons (ir)")
    parser.add_argument("--uv", type=float, nargs=2, default=(1000.0, math.inf), help="MeV")
    parser.add_argument("--min-length", type=float, default=0.0, help="fm")
    try:
        print(json.dumps(run(parser.parse_args())))
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
