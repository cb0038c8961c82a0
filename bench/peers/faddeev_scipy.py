"""Three identical bosons at L = 0: the Faddeev equation in hyperspherical coordinates.

With h = hbar^2/m, pair distance r = sqrt(2) R sin(alpha) and phi = R^2 sin(2 alpha) psi,
the S-wave ("low-energy") Faddeev equation reads

    (h/2) [-d_R^2 - d_R / R - d_alpha^2 / R^2] phi + V(r) (1 + K) phi = E phi,
    (K phi)(alpha) = 4/sqrt(3) int_{|pi/3 - alpha|}^{pi/2 - |pi/6 - alpha|} phi(alpha') d alpha',

with phi = 0 at R = 0, R = R_max, alpha = 0 and alpha = pi/2.  For l_max > 0, phi gets one
component for each even pair wave l, a barrier 4 l (l + 1) / sin^2(2 alpha), and K the factor
sqrt((2l + 1)(2l' + 1)) P_l(u) P_l'(u').

Method: Gauss-Lobatto finite elements in a sinh-mapped R, one sinh-mapped polynomial in alpha,
block LU element by element, shift-invert Arnoldi.  Examples:

    OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 python faddeev_scipy.py bound volkov
    python faddeev_scipy.py bound volkov --l-max 6
    python faddeev_scipy.py adiabatic unitary --radii 1 10 100
    python faddeev_scipy.py oscillator volkov --n-max 40 --hbar-omega 20
"""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from scipy import linalg, special
from scipy.sparse.linalg import LinearOperator, eigs

Array = NDArray[np.float64]
Potential = Callable[[Array], Array]
PI = np.pi


# ------------------------------------------------------------------ models


@dataclass(frozen=True)
class Grid:
    """Discretisation.  Both maps are linear below their scale and logarithmic above it."""

    r_max: float  # hyperradial box
    r_scale: float  # R = r_scale sinh(t), elements of equal width in t
    elements: int
    order: int  # polynomial degree in each element
    alpha_scale: float  # alpha = alpha_scale sinh(t); about (potential range) / r_max
    n_alpha: int  # basis functions for each pair wave
    oversample: int = 2  # quadrature points for each basis function in <V (1 + K)>
    l_max: int = 0  # highest pair wave; 0 is the S-wave equation


@dataclass(frozen=True)
class Model:
    potential: Potential
    h: float  # hbar^2 / m
    units: str
    states: int
    grid: Grid
    kinks: tuple[float, ...] = ()  # distances where the potential is not smooth


def gaussians(*terms: tuple[float, float]) -> Potential:
    """Sum of strength * exp(-(r / width)^2)."""
    return lambda r: np.asarray(sum(v * np.exp(-((r / width) ** 2)) for v, width in terms))


def yukawas(*terms: tuple[float, float]) -> Potential:
    """Sum of strength * exp(-mu r) / r."""
    return lambda r: np.asarray(sum(v * np.exp(-mu * r) / r for v, mu in terms))


def lm2m2(r: Array) -> Array:
    """Aziz-Slaman LM2M2 helium potential with its add-on bump; r in angstrom, V in kelvin."""
    x = r / 2.9695
    x1, x2 = 1.003535949, 1.454790369
    core = 1.89635353e5 * np.exp(-10.70203539 * x - 1.90740649 * x**2)
    damping = np.exp(-(np.maximum(1.4088 / x - 1, 0) ** 2))
    dispersion = 1.34687065 / x**6 + 0.41308398 / x**8 + 0.17060159 / x**10
    bump = 0.0026 * (1 - np.cos(2 * PI * np.clip((x - x1) / (x2 - x1), 0, 1)))
    return 10.97 * (core - damping * dispersion + bump)


UNITARY_DEPTH = 2.684004650924  # first zero-energy state of -u'' - depth exp(-r^2) u

MODELS = {
    "volkov": Model(
        gaussians((144.86, 0.82), (-83.34, 1.6)), 41.47, "MeV, fm", 1, Grid(30, 1.5, 5, 8, 0.2, 24)
    ),
    "mtv": Model(
        yukawas((1458.047, 3.11), (-578.089, 1.55)),
        41.47,
        "MeV, fm",
        1,
        Grid(35, 0.5, 6, 8, 0.1, 40, 4),
    ),
    "mtv-friar": Model(
        yukawas((1438.4812, 3.11), (-570.3316, 1.55)),
        41.47,
        "MeV, fm",
        1,
        Grid(35, 0.5, 6, 8, 0.1, 40, 4),
    ),
    "unitary": Model(
        gaussians((-UNITARY_DEPTH, 1.0)),
        1.0,
        "hbar^2/(m r0^2), r0",
        3,
        Grid(1.2e4, 1.0, 12, 8, 3e-4, 56),
    ),
    "he-gauss": Model(
        gaussians((-1.227, 10.03)), 43.281307, "K, bohr", 2, Grid(2500, 10.0, 8, 8, 1e-2, 36)
    ),
    "lm2m2": Model(
        lm2m2,
        12.12,
        "K, angstrom",
        2,
        Grid(1000, 2.0, 20, 8, 5e-3, 90, 8),
        kinks=(2.9695 * 1.003535949, 2.9695 * 1.4088, 2.9695 * 1.454790369),
    ),
}


# ------------------------------------------------------------------ bases


def lobatto(degree: int) -> tuple[Array, Array, Array]:
    """Gauss-Lobatto nodes and weights on [-1, 1], and the differentiation matrix."""
    x = np.concatenate(([-1.0], special.roots_jacobi(degree - 1, 1, 1)[0], [1.0]))
    p = special.eval_legendre(degree, x)
    d = np.outer(p, 1 / p) / (x[:, None] - x + np.eye(degree + 1))
    d -= np.diag(d.sum(axis=1))
    return x, 2 / (degree * (degree + 1) * p**2), d


def radial_basis(
    r_max: float,
    scale: float,
    elements: int,
    order: int,
    dimension: int,
    extra_edges: Sequence[float] = (),
) -> tuple[Array, Array]:
    """Nodes, and minus the radial Laplacian in the orthonormal nodal basis (zero at both ends)."""
    x, w, d = lobatto(order)
    edges = np.union1d(
        np.linspace(0, np.arcsinh(r_max / scale), elements + 1),
        np.arcsinh(np.array(extra_edges) / scale),
    )
    size = (len(edges) - 1) * order + 1
    nodes, mass, stiffness = np.zeros(size), np.zeros(size), np.zeros((size, size))
    for e, half in enumerate(np.diff(edges) / 2):
        t = edges[e] + half * (1 + x)
        r, jacobian = scale * np.sinh(t), half * scale * np.cosh(t)
        measure = w * r ** (dimension - 1)
        span = slice(e * order, (e + 1) * order + 1)
        nodes[span] = r
        mass[span] += measure * jacobian
        stiffness[span, span] += (d.T * (measure / jacobian)) @ d
    root = np.sqrt(mass[1:-1])
    return nodes[1:-1], stiffness[1:-1, 1:-1] / np.outer(root, root)


class AngularBasis:
    """Orthonormal Lagrange-Lobatto functions of x in [-1, 1], alpha = a sinh(c (1 + x))."""

    def __init__(self, grid: Grid) -> None:
        self.n = grid.n_alpha
        self.waves = np.arange(0, grid.l_max + 1, 2)
        self.size = self.n * len(self.waves)
        self._a = grid.alpha_scale
        self._c = np.arcsinh(PI / (2 * self._a)) / 2

        x, w, d = lobatto(self.n + 1)
        alpha, jacobian = self._map(x)
        self.nodes, self.root_mass = alpha[1:-1], np.sqrt(w * jacobian)[1:-1]
        self._to_legendre = linalg.inv(legendre.legvander(x, self.n + 1))[:, 1:-1] / self.root_mass
        slope = d[:, 1:-1] / self.root_mass
        second = (slope.T * (w / jacobian)) @ slope
        barrier = np.diag(4 / np.sin(2 * self.nodes) ** 2)
        self.kinetic = linalg.block_diag(*(second + l * (l + 1) * barrier for l in self.waves))

        # K is evaluated at the quadrature points themselves, because at large R the function
        # K phi has a kink at pi/3 that the basis does not resolve.
        x, self.points, weights = self._gauss(0.0, PI / 2, grid.oversample * self.n)
        values = self._values(x)
        self._test = values.T * weights
        self._one_plus_k = self._kernel(
            self.points, np.abs(PI / 3 - self.points), PI / 2 - np.abs(PI / 6 - self.points)
        )
        for i in range(len(self.waves)):
            self._one_plus_k[i, :, i * self.n : (i + 1) * self.n] += values

    def _map(self, x: Array) -> tuple[Array, Array]:
        t = self._c * (1 + x)
        return self._a * np.sinh(t), self._a * self._c * np.cosh(t)

    def _gauss(self, lo: Array | float, hi: Array | float, n: int) -> tuple[Array, Array, Array]:
        """Gauss rule(s) in x for the integral over lo < alpha < hi: x, alpha, weights."""
        z, w = special.roots_legendre(n)
        x0, x1 = (np.arcsinh(np.asarray(e)[..., None] / self._a) / self._c - 1 for e in (lo, hi))
        x = x0 + (x1 - x0) * (1 + z) / 2
        alpha, jacobian = self._map(x)
        return x, alpha, w * jacobian * (x1 - x0) / 2

    def _values(self, x: Array) -> Array:
        return legendre.legvander(x, self.n + 1) @ self._to_legendre

    def _kernel(self, alpha: Array, lo: Array, hi: Array) -> Array:
        """K on each basis function, integrated over lo < alpha' < hi: [l, alpha, (l', j)]."""
        x, other, w = self._gauss(lo, hi, self.n // 2 + 12 + 2 * self.waves[-1])

        def harmonics(a: Array, b: Array) -> Array:
            u = np.clip((np.cos(2 * a) + 2 * np.cos(2 * b)) / (np.sqrt(3) * np.sin(2 * a)), -1, 1)
            return np.array([np.sqrt(2 * l + 1) * special.eval_legendre(l, u) for l in self.waves])

        here, there = harmonics(alpha[:, None], other), harmonics(other, alpha[:, None])
        vander = legendre.legvander(x, self.n + 1)
        rows = [(there * (p * w)).transpose(1, 0, 2) @ vander @ self._to_legendre for p in here]
        return 4 / np.sqrt(3) * np.reshape(rows, (len(self.waves), len(alpha), self.size))

    def interaction(self, v: Array) -> Array:
        """Matrix of v (1 + K), for v given at self.points."""
        return ((self._test * v) @ self._one_plus_k).reshape(self.size, self.size)

    def metric(self) -> Array:
        """Matrix of 1 + K, the norm of the full wave function.

        The kernel is symmetric, so integrate over alpha < alpha' only, where it has no kink.
        """
        half = np.zeros((self.size, self.size))
        for lo, hi in ((0.0, PI / 6), (PI / 6, PI / 3)):
            x, a, w = self._gauss(lo, hi, self.n + 8)
            k = self._kernel(a, np.maximum(a, PI / 3 - a), np.minimum(PI / 3 + a, 2 * PI / 3 - a))
            half += ((self._values(x).T * w) @ k).reshape(half.shape)
        return np.eye(self.size) + half + half.T

    def operator(self, model: Model, radius: float) -> Array:
        """-d_alpha^2 + (2 R^2 / h) V (1 + K); its eigenvalues are nu^2 = lambda + 4."""
        v = model.potential(np.sqrt(2) * radius * np.sin(self.points))
        return self.kinetic + self.interaction(2 * radius**2 / model.h * v)


# ------------------------------------------------------------------ solvers


@dataclass(frozen=True)
class State:
    energy: float
    rms_radius: float  # of one particle about the centre of mass


def lowest_eigenvalues(matrix: Array, shift: float, count: int) -> Array:
    """The `count` eigenvalues nearest to `shift`, in increasing order.

    Inverting first keeps them accurate although the graded mesh makes the norm huge.
    """
    mu = linalg.eigvals(np.linalg.inv(matrix - shift * np.eye(len(matrix))))
    return np.sort((shift + 1 / mu[np.argsort(-np.abs(mu))[:count]]).real)


def dimer(model: Model, grid: Grid, elements: int = 24) -> State | None:
    """Two-body S-wave ground state, or None if there is none."""
    r, laplacian = radial_basis(4 * grid.r_max, grid.r_scale, elements, 10, 1, model.kinks)
    hamiltonian = model.h * laplacian + np.diag(model.potential(r))
    u = linalg.eigh(hamiltonian, subset_by_index=(0, 0))[1][:, 0]
    energy = float(u @ hamiltonian @ u)
    return State(energy, float(np.sqrt(u**2 @ r**2) / 2)) if energy < 0 else None


def adiabatic(model: Model, grid: Grid, radii: Sequence[float] | Array, count: int) -> Array:
    """lambda_j(R) = nu_j^2 - 4 of the S-wave equation, without the spurious lambda = 12.

    sin(4 alpha) is an exact eigenvector for every V, because (1 + K) annihilates it.
    Restricting the operator to its orthogonal complement leaves the other eigenvalues alone.
    """
    basis = AngularBasis(replace(grid, l_max=0))
    spurious = basis.root_mass * np.sin(4 * basis.nodes)
    pivot = np.argmax(np.abs(spurious))
    keep = np.arange(basis.n) != pivot
    pair = dimer(model, grid)
    threshold = pair.energy if pair else 0.0
    rows = []
    for radius in radii:
        a = basis.operator(model, radius)
        a -= np.outer(spurious / spurious[pivot], a[pivot])  # Wielandt deflation
        shift = 2 * radius**2 * threshold / model.h - 20
        rows.append(lowest_eigenvalues(a[np.ix_(keep, keep)], shift, count) - 4)
    return np.array(rows)


def estimate_energies(model: Model, grid: Grid, count: int) -> Array:
    """Levels of the lowest adiabatic potential on a coarse grid: shifts for Arnoldi."""
    r, laplacian = radial_basis(grid.r_max, grid.r_scale, grid.elements, 3, dimension=2)
    nu2 = adiabatic(model, grid, r, 1)[:, 0] + 4
    return model.h / 2 * linalg.eigvalsh(laplacian + np.diag(nu2 / r**2))[:count]


class BlockLU:
    """LU of T x 1 + blockdiag(blocks) - shift, one radial element at a time.

    Each element owns its inner nodes and its right edge.  Only that edge couples to the next
    element, so the Schur complement is one Kronecker product.
    """

    def __init__(self, kinetic: Array, blocks: Array, shift: float, order: int) -> None:
        n_r, n = blocks.shape[:2]
        self.shape = (n_r, n)
        self.spans = [slice(i, min(i + order, n_r)) for i in range(0, n_r, order)]
        self.links = [kinetic[s, s.start - 1] for s in self.spans[1:]]
        self.factors: list[tuple[Array, NDArray[np.int32]]] = []
        self.edge_columns: list[Array] = []
        for e, span in enumerate(self.spans):
            p = span.stop - span.start
            m = np.zeros((p * n, p * n))
            view = m.reshape(p, n, p, n)
            if e:
                t, edge = self.links[e - 1], self.edge_columns[-1][-n:]
                np.multiply(-np.outer(t, t)[:, None, :, None], edge[:, None, :], out=view)
            view[:, range(n), :, range(n)] += kinetic[span, span] - shift * np.eye(p)
            view[range(p), :, range(p), :] += blocks[span]
            # m.T is Fortran-ordered, so LAPACK factors it in place.
            self.factors.append(linalg.lu_factor(m.T, overwrite_a=True, check_finite=False))
            if span.stop < n_r:
                self.edge_columns.append(self._solve_element(e, np.eye(p * n, n, -(p - 1) * n)))

    def _solve_element(self, e: int, rhs: Array) -> Array:
        return linalg.lu_solve(self.factors[e], rhs, trans=1, check_finite=False)

    def solve(self, rhs: Array) -> Array:
        x = rhs.reshape(self.shape).copy()
        for e, span in enumerate(self.spans):
            if e:
                x[span] -= np.outer(self.links[e - 1], x[span.start - 1])
            x[span].flat = self._solve_element(e, x[span].ravel())
        for e in reversed(range(len(self.links))):
            correction = self.edge_columns[e] @ (self.links[e] @ x[self.spans[e + 1]])
            x[self.spans[e]] -= correction.reshape(-1, self.shape[1])
        return x.ravel()


def trimers(model: Model, grid: Grid, shifts: Sequence[float] | Array) -> list[State]:
    """The three-body level nearest to each shift."""
    r, laplacian = radial_basis(grid.r_max, grid.r_scale, grid.elements, grid.order, dimension=2)
    basis = AngularBasis(grid)
    blocks = np.array([model.h / (2 * radius**2) * basis.operator(model, radius) for radius in r])
    metric = basis.metric()
    size = len(r) * basis.size

    def nearest(shift: float) -> State:
        lu = BlockLU(model.h / 2 * laplacian, blocks, shift, grid.order)
        inverse = LinearOperator((size, size), lu.solve, dtype=float)
        mu, vector = eigs(inverse, k=1, ncv=10, tol=1e-12, v0=lu.solve(np.ones(size)))
        phi = vector[:, 0].real.reshape(lu.shape)
        density = np.sum((phi @ metric) * phi, axis=1)
        mean_r2 = density @ r**2 / density.sum()
        return State(float(shift + 1 / mu[0].real), float(np.sqrt(mean_r2 / 3)))

    return [nearest(shift) for shift in shifts]


# ------------------------------------------------------------------ oscillator truncation


def oscillator_functions(count: int, nu: float, x: Array) -> Array:
    """x^nu L_n^nu(x^2) exp(-x^2 / 2) for n < count, orthonormal with weight x."""
    f = np.zeros((count + 1, len(x)))  # the last row stands for n = -1
    f[0] = np.sqrt(2) * np.exp(nu * np.log(x) - x**2 / 2 - special.gammaln(nu + 1) / 2)
    for n in range(count - 1):
        f[n + 1] = (2 * n + nu + 1 - x**2) * f[n] - np.sqrt(n * (n + nu)) * f[n - 1]
        f[n + 1] /= np.sqrt((n + 1) * (n + nu + 1))
    return f[:count]


def oscillator_square(count: int, nu: float, sign: int) -> Array:
    """Matrix of p^2 (sign = +1) or x^2 (sign = -1) between oscillator_functions."""
    n = np.arange(count)
    off = sign * np.sqrt(n[1:] * (n[1:] + nu))
    return np.diag(2 * n + nu + 1.0) + np.diag(off, 1) + np.diag(off, -1)


def gauss_rule(length: float, n: int) -> tuple[Array, Array]:
    z, w = special.roots_legendre(n)
    return length * (1 + z) / 2, length * w / 2


def oscillator_dimer(model: Model, n_max: int, hbar_omega: float) -> State:
    """Lowest two-body level with 2 n <= n_max."""
    b, count = np.sqrt(2 * model.h / hbar_omega), n_max // 2 + 1
    x, w = gauss_rule(np.sqrt(2 * n_max + 3) + 6, 2 * n_max + 200)
    f = oscillator_functions(count, 0.5, x)
    hamiltonian = hbar_omega / 2 * oscillator_square(count, 0.5, +1)
    hamiltonian += (f * (w * x * model.potential(b * x))) @ f.T
    e, c = linalg.eigh(hamiltonian, subset_by_index=(0, 0))
    x2 = c[:, 0] @ oscillator_square(count, 0.5, -1) @ c[:, 0]
    return State(float(e[0]), float(b * np.sqrt(x2) / 2))


def oscillator_trimer(model: Model, n_max: int, hbar_omega: float) -> State:
    """Lowest S-wave three-body level with 2 n_R + K <= n_max (K = 2 n - 2).

    S = 1 + K is diagonal on sin(2 n alpha), so H = T + sqrt(S) V sqrt(S) is symmetric.
    """
    b = np.sqrt(model.h / hbar_omega)
    n = np.array([k for k in range(1, n_max // 2 + 2) if k != 2])
    counts = n_max // 2 + 2 - n
    x, w = gauss_rule(np.sqrt(2 * n_max + 6) + 6, 2 * n_max + 100)
    alpha, w_alpha = gauss_rule(PI / 2, 2 * n_max + 100)
    s = 1 + 4 * np.sin(2 * PI * n / 3) / (np.sqrt(3) * n)
    modes = np.sqrt(4 * s / PI)[:, None] * np.sin(2 * np.outer(n, alpha))
    v = model.potential(np.sqrt(2) * b * np.outer(x, np.sin(alpha))) * np.outer(w * x, w_alpha)
    radial = [oscillator_functions(c, 2 * k, x) for c, k in zip(counts, n)]
    stacked = np.vstack(radial)
    hamiltonian = np.vstack(
        [
            f @ (stacked * np.repeat((modes * mode) @ v.T, counts, axis=0)).T
            for f, mode in zip(radial, modes)
        ]
    )

    def square(sign: int) -> Array:
        return linalg.block_diag(*(oscillator_square(c, 2 * k, sign) for c, k in zip(counts, n)))

    e, c = linalg.eigh(hamiltonian + hbar_omega / 2 * square(+1), subset_by_index=(0, 0))
    return State(float(e[0]), float(b * np.sqrt(c[:, 0] @ square(-1) @ c[:, 0] / 3)))


# ------------------------------------------------------------------ command line


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=("bound", "adiabatic", "oscillator"))
    parser.add_argument("model", choices=MODELS)
    for field in fields(Grid):
        parser.add_argument(
            "--" + field.name.replace("_", "-"),
            help="override the model's grid",
            type=int if field.type == "int" else float,
        )
    parser.add_argument("--states", type=int, help="number of trimers or adiabatic channels")
    parser.add_argument("--shifts", type=float, nargs="+", help="bound: energy guesses")
    parser.add_argument("--radii", type=float, nargs="+", default=[1.0, 10.0], help="adiabatic")
    parser.add_argument("--n-max", type=int, default=40, help="oscillator")
    parser.add_argument("--hbar-omega", type=float, default=20.0, help="oscillator")
    args = parser.parse_args()

    model = MODELS[args.model]
    overrides = {f.name: getattr(args, f.name) for f in fields(Grid)}
    grid = replace(model.grid, **{k: v for k, v in overrides.items() if v is not None})
    if grid.l_max % 2 or args.n_max % 2 or min(grid.l_max, args.n_max) < 0:
        parser.error("--l-max and --n-max must be even and not negative")
    if grid.l_max and args.task != "bound":
        parser.error("--l-max applies to the task 'bound' only")
    result: dict[str, object] = {"model": args.model, "units": model.units}
    start = time.perf_counter()
    if args.task == "bound":
        pair = dimer(model, grid)
        shifts = args.shifts or estimate_energies(model, grid, args.states or model.states)
        threshold = pair.energy if pair else 0.0
        bound = [asdict(s) for s in trimers(model, grid, shifts) if s.energy < threshold]
        result |= {"grid": asdict(grid), "dimer": pair and asdict(pair), "trimers": bound}
    elif args.task == "adiabatic":
        values = adiabatic(model, grid, args.radii, args.states or 3)
        result |= {"grid": asdict(grid), "radii": args.radii, "lambda": values.tolist()}
    else:
        result |= {
            "dimer": asdict(oscillator_dimer(model, args.n_max, args.hbar_omega)),
            "trimer": asdict(oscillator_trimer(model, args.n_max, args.hbar_omega)),
        }
    print(json.dumps(result | {"seconds": round(time.perf_counter() - start, 4)}))


if __name__ == "__main__":
    main()
