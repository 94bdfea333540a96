"""Systems on regular grids and networks."""

import math

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator
from scipy.sparse.linalg import cg

from . import System
from .grid import incidence, insulated_laplacian, neighbours, smooth_field
from .mesh import assemble


def darcy(n: int, rng: Generator) -> System:
    """Porous flow in mixed form, on Raviart-Thomas cubes: fluxes, then pressures."""
    resistance = np.exp(2 * smooth_field((n, n, n), rng, 2))
    local = resistance[:, None, None] * np.array([[2, 1], [1, 2]]) / 6
    masses, divergences = [], []
    for axis in range(3):
        faces = tuple(n + (k == axis) for k in range(3))
        below, above = neighbours(faces)[axis]
        sides = np.stack([below, above], axis=1)
        masses.append(assemble(local, sides, sides))
        divergences.append(incidence(below, above, math.prod(faces)))
    divergence = sp.hstack(divergences)
    a = sp.bmat([[sp.block_diag(masses), divergence.T], [divergence, None]], format="csr")
    return System(a, np.r_[np.zeros(divergence.shape[1]), rng.random(n**3)])


def acoustics(n: int, rng: Generator) -> System:
    """Helmholtz's equation in a varying medium with absorbing walls, at 12 points a wavelength."""
    wavenumber = 2 * np.pi / 12 * np.exp(0.1 * smooth_field((n, n, n), rng, n / 10))
    laplacian = insulated_laplacian((n, n, n))
    walls = 6 - laplacian.diagonal()
    b = np.zeros(n**3, complex)
    b[np.ravel_multi_index((n // 2, n // 3, n // 8), (n, n, n))] = 1
    return System((laplacian - sp.diags(wavenumber * wavenumber + 1j * wavenumber * walls)).tocsr(), b)


def control(n: int, rng: Generator) -> System:
    """An interior-point step for the optimal control of diffusion: states, controls, multipliers."""
    shape, cells = (n, n, n), n**3
    laplacian = insulated_laplacian(shape)
    jacobian = sp.hstack([laplacian + sp.diags(6 - laplacian.diagonal()), -sp.eye(cells)])
    exponents = np.r_[3 * smooth_field(shape, rng, 3) - 6, 4 * smooth_field(shape, rng, 3)]
    hessian = sp.diags(10 ** np.clip(exponents, -8, 6) + np.repeat([1e-2, 1e-1], cells))
    a = sp.bmat([[hessian, jacobian.T], [jacobian, None]], format="csr")
    return System(a, rng.standard_normal(3 * cells))


def circuit(n: int, rng: Generator) -> System:
    """Modified nodal analysis of n² gates on a supply grid, with clock nets and voltage sources."""
    gates, clocks = n * n, 16
    supply, entry, middle, out = np.arange(4 * gates).reshape(gates, 4).T
    nodes = 4 * gates + clocks
    reach = np.rint(rng.standard_t(3, (2, gates))).astype(int)
    driver = out[np.ravel_multi_index(tuple(np.indices((n, n)).reshape(2, -1) + reach), (n, n), mode="clip")]
    clocked = middle[rng.random(gates) < 0.1]
    branches = [(supply[below], supply[above], 10.0) for below, above in neighbours((n, n))]
    branches += [(driver, entry, 1e-2), (entry, middle, 1e-6), (middle, out, 1e-4), (supply, out, 1e-4)]
    branches += [(clocked, 4 * gates + clocked * clocks // (4 * gates), 1e-5)]

    def conductances(typical: float, count: int) -> sp.dia_matrix:
        return sp.diags(typical * np.exp(rng.standard_normal(count)))

    a = conductances(1e-6, nodes)
    for tails, heads, typical in branches:
        drop = incidence(tails, heads, nodes)
        a = a + drop.T @ conductances(typical, len(tails)) @ drop
    # A gate's current follows the voltage at its entry, which makes the matrix unsymmetric.
    a = a + incidence(out, middle, nodes).T @ conductances(1e-4, gates) @ incidence(entry, supply, nodes)

    driven = np.r_[supply[rng.random(gates) < 0.002], 4 * gates + np.arange(clocks)]
    sources = sp.eye(nodes, format="csr")[driven]
    b = np.r_[1e-3 * rng.standard_normal(nodes), 1e-3 * np.ones(len(driven))]
    return System(sp.bmat([[a, sources.T], [sources, None]], format="csr"), b)


def reservoir(n: int, rng: Generator) -> System:
    """A Newton step of water and oil in layered rock, in SI units: each cell's pressure and saturation."""
    shape, sides = (n, 2 * n, n), np.array([6.0, 3.0, 0.6])
    cells = math.prod(shape)
    permeability = 1e-13 * np.exp(2.5 * smooth_field(shape, rng, (3, 3, 0.7)))
    faces = neighbours(shape)
    below, above = np.concatenate(faces, axis=1)
    geometry = np.repeat(sides.prod() / sides**2 * [1, 1, 0.1], [len(lower) for lower, _ in faces])
    transmissibility = 2 * geometry / (1 / permeability[below] + 1 / permeability[above])
    difference = incidence(below, above, cells)

    # The state is a front of water between two rows of wells, and roughly the pressure of a single phase.
    along = np.indices(shape)[1].ravel() / (2 * n - 1)
    water = 0.02 + 0.9 / (1 + np.exp(20 * (along - 0.4) - np.log(permeability / 1e-13)))
    wells = 4 * permeability * ((along == 0) | (along == 1))
    steady = difference.T @ sp.diags(transmissibility) @ difference + sp.diags(wells)
    jacobi = sp.diags(1 / steady.diagonal())
    pressure, _ = cg(steady, wells * 1e7 * (1 - along), 1e7 * (1 - along), maxiter=300, M=jacobi)
    drop, storage = difference @ pressure, 0.2 * sides.prod() / 864000
    upwind = sp.eye(cells, format="csr")[np.where(drop > 0, below, above)]

    # Each phase has its mobility and its saturation, and their slopes by the saturation of water.
    phases = [
        (water**2 / 3e-4, 2 * water / 3e-4, water, 1),
        ((1 - water) ** 2 / 3e-3, -2 * (1 - water) / 3e-3, 1 - water, -1),
    ]
    a = sp.csr_matrix((2 * cells, 2 * cells))
    for row, (mobility, slope, saturation, sign) in enumerate(phases):
        by_pressure = difference.T @ sp.diags(transmissibility * (upwind @ mobility)) @ difference
        by_pressure += sp.diags(wells * mobility + storage * 1e-9 * saturation)
        by_water = difference.T @ sp.diags(transmissibility * drop) @ upwind @ sp.diags(slope)
        by_water += sign * storage * sp.eye(cells)
        for col, part in enumerate((by_pressure, by_water)):
            a = a + sp.kron(part, sp.csr_matrix(([1.0], ([row], [col])), shape=(2, 2)), format="csr")
    return System(a, 0.01 * storage * rng.standard_normal(2 * cells))
