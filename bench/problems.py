#!/usr/bin/env python3
"""Write the benchmark systems as PETSc binary files (the matrix, then the right-hand side).

usage: problems.py FOLDER [NAME ...]     with no name, all of SUITE and VARIANTS

Coefficients are random, so no two rows hold the same values: a result on these systems
carries over to real ones, which a result on a constant stencil does not.
"""

import itertools
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator
from numpy.typing import NDArray
from petsc_binary import write
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial import Delaunay

Array = NDArray[Any]
Cells = tuple[slice, ...]


def faces(n: int) -> Iterator[tuple[int, Cells, Cells]]:
    """For each axis: the index tuples of the cells below and above each inner face."""
    for axis in range(3):
        below, above = [slice(None)] * 3, [slice(None)] * 3
        below[axis], above[axis] = slice(0, n - 1), slice(1, n)
        yield axis, tuple(below), tuple(above)


def flat(parts: list[Array], last: Array) -> Array:
    return np.concatenate([part.ravel() for part in [*parts, last]])


def finite_volumes(n: int, rng: Generator, wind: list[Array] | None = None) -> sp.csr_matrix:
    """7-point -div(k grad u) + wind . grad u on n^3 cells, log-normal k, Dirichlet walls."""
    k = np.exp(rng.standard_normal((n, n, n)))
    cell = np.arange(n**3, dtype=np.int32).reshape(n, n, n)
    diagonal = np.zeros((n, n, n))
    rows, cols, values = [], [], []
    for axis, below, above in faces(n):
        up = down = 2 * k[below] * k[above] / (k[below] + k[above])
        if wind is not None:
            speed = wind[axis][below]
            up, down = up + np.maximum(-speed, 0), down + np.maximum(speed, 0)
        diagonal[below] += up
        diagonal[above] += down
        for wall in (0, n - 1):
            np.moveaxis(diagonal, axis, 0)[wall] += 2 * np.moveaxis(k, axis, 0)[wall]
        rows += [cell[below], cell[above]]
        cols += [cell[above], cell[below]]
        values += [-up, -down]
    return sp.csr_matrix((flat(values, diagonal), (flat(rows, cell), flat(cols, cell))))


def convection(n: int, rng: Generator) -> sp.csr_matrix:
    """Upwind convection-diffusion in a swirling wind, cell Peclet number up to 10."""
    x, y, z = np.meshgrid(*[np.linspace(-1, 1, n)] * 3, indexing="ij")
    return finite_volumes(n, rng, [10 * y * (1 - x * x), -10 * x * (1 - y * y), 2 + 0 * z])


def mesh(n: int, rng: Generator) -> sp.csr_matrix:
    """P1 diffusion on a Delaunay mesh of n^2 jittered points, in Cuthill-McKee order."""
    grid = np.stack(np.meshgrid(np.arange(n), np.arange(n), indexing="ij"), -1).reshape(-1, 2)
    inner = np.asarray(((grid > 0) & (grid < n - 1)).all(axis=1))
    points = grid + rng.uniform(-0.45, 0.45, grid.shape) * inner[:, None]
    triangles = Delaunay(points).simplices
    corners = points[triangles]
    edges = np.roll(corners, 1, axis=1) - np.roll(corners, 2, axis=1)
    area = np.abs(edges[:, 0, 0] * edges[:, 1, 1] - edges[:, 0, 1] * edges[:, 1, 0]) / 2
    weight = np.exp(rng.standard_normal(len(area))) / (4 * area)
    local = np.einsum("tid,tjd,t->tij", edges, edges, weight)
    rows, cols = np.repeat(triangles, 3, axis=1), np.tile(triangles, 3)
    a = sp.csr_matrix((local.ravel(), (rows.ravel(), cols.ravel())))[inner][:, inner]
    order = reverse_cuthill_mckee(a, symmetric_mode=True)
    return a[order][:, order]


def hexahedron(poisson: float = 0.3) -> Array:
    """Stiffness of a unit trilinear cube as [node, node, axis, axis]."""
    lam, mu = poisson / (1 + poisson) / (1 - 2 * poisson), 0.5 / (1 + poisson)
    signs = np.array(list(itertools.product((-1, 1), repeat=3)))
    stiffness = np.zeros((8, 8, 3, 3))
    for point in signs / np.sqrt(3):
        factors = (1 + signs * point) / 2
        grad = signs * factors.prod(axis=1)[:, None] / factors
        outer = np.einsum("ai,bj->abij", grad, grad)
        trace = np.einsum("ab,ij->abij", grad @ grad.T, np.eye(3))
        stiffness += (lam * outer + mu * outer.swapaxes(2, 3) + mu * trace) / 8
    return stiffness


def elasticity(n: int, rng: Generator) -> sp.csr_matrix:
    """Linear elasticity on n^3 hexahedra, 3 unknowns a node, one face clamped."""
    m = n + 1
    modulus = np.exp(0.5 * rng.standard_normal((n, n, n)))
    stiffness = hexahedron()
    blocks: Array = np.zeros((m, m, m, 3, 3, 3, 3, 3))
    corners = list(enumerate(itertools.product((0, 1), repeat=3)))
    for (a, p), (b, q) in itertools.product(corners, corners):
        where = tuple(slice(i, i + n) for i in p) + tuple(j - i + 1 for i, j in zip(p, q, strict=True))
        blocks[where] += modulus[..., None, None] * stiffness[a, b]
    blocks = blocks.reshape(m**3, 27, 3, 3)
    offsets = np.array(list(itertools.product((-1, 0, 1), repeat=3))) @ [m * m, m, 1]
    present = blocks.any(axis=(2, 3))
    cols = (np.arange(m**3)[:, None] + offsets)[present]
    starts = np.concatenate([[0], present.sum(axis=1).cumsum()])
    whole = sp.bsr_matrix((blocks[present], cols, starts), shape=(3 * m**3,) * 2).tocsr()
    return whole[3 * m * m :, 3 * m * m :]


def from_faces(n: int, conductance: Callable[[int, Cells, Cells], Array], wall: float) -> sp.csr_matrix:
    """A 7-point matrix on n^3 cells, from each inner face's conductance and that of the walls."""
    cell = np.arange(n**3, dtype=np.int32).reshape(n, n, n)
    diagonal = np.zeros((n, n, n))
    rows, cols, values = [], [], []
    for axis, below, above in faces(n):
        k = conductance(axis, below, above)
        diagonal[below] += k
        diagonal[above] += k
        np.moveaxis(diagonal, axis, 0)[[0, -1]] += wall
        rows += [cell[below], cell[above]]
        cols += [cell[above], cell[below]]
        values += [-k, -k]
    return sp.csr_matrix((flat(values, diagonal), (flat(rows, cell), flat(cols, cell))))


def anisotropic(n: int, rng: Generator) -> sp.csr_matrix:
    """Diffusion that is 1,000 times quicker along one axis."""
    k = rng.uniform(0.5, 1.5, (n, n, n))
    return from_faces(n, lambda axis, below, _: k[below] * (1000 if axis == 1 else 1), 1)


def jumps(n: int, rng: Generator) -> sp.csr_matrix:
    """Cubes of 10^3 cells, three in ten of which conduct 1e6 times better."""
    k = np.kron(np.where(rng.random((n // 10,) * 3) < 0.3, 1e6, 1), np.ones((10, 10, 10)))
    k *= rng.uniform(0.5, 1.5, k.shape)
    return from_faces(n, lambda _, below, above: 2 / (1 / k[below] + 1 / k[above]), 1)


def neumann(n: int, rng: Generator) -> sp.csr_matrix:
    """Insulated walls, so that the matrix is singular."""
    k = np.exp(rng.standard_normal((n, n, n)))
    return from_faces(n, lambda _, below, above: 2 / (1 / k[below] + 1 / k[above]), 0)


def shuffled(n: int, rng: Generator) -> sp.csr_matrix:
    """Diffusion with its unknowns in a random order."""
    order = rng.permutation(n**3)
    return finite_volumes(n, rng)[order][:, order]


def box(n: int, rng: Generator) -> sp.csr_matrix:
    """A 27-point stencil with random weights, and Dirichlet walls."""
    line = sp.diags([1.0, 1.0, 1.0], [-1, 0, 1], (n, n))
    w = sp.triu(sp.kron(sp.kron(line, line), line), 1, format="csr")
    w.data = rng.uniform(0.5, 1.5, w.nnz)
    w = w + w.T
    return (sp.diags(np.asarray(w.sum(axis=1)).ravel() + 26 - np.diff(w.indptr)) - w).tocsr()


def graph(n: int, rng: Generator) -> sp.csr_matrix:
    """Shifted Laplacian of a power-law graph: a few rows hold thousands of entries."""
    ends = (n * rng.random((2, 8 * n)) ** 2.5).astype(np.int32)
    ends = rng.permutation(n).astype(np.int32)[ends[:, ends[0] != ends[1]]]
    w = sp.csr_matrix((rng.uniform(0.5, 1.5, ends.shape[1]), tuple(ends)), shape=(n, n))
    w = w + w.T
    return (sp.diags(np.asarray(w.sum(axis=1)).ravel() + 0.01) - w).tocsr()


Recipes = dict[str, tuple[Callable[[int, Generator], sp.csr_matrix], int]]

SUITE: Recipes = {
    "diffusion32": (finite_volumes, 32),
    "diffusion100": (finite_volumes, 100),
    "diffusion200": (finite_volumes, 200),
    "convection128": (convection, 128),
    "mesh1400": (mesh, 1400),
    "elasticity64": (elasticity, 64),
    "graph2m": (graph, 2_000_000),
}

# Their b is A times a random x, so that the singular one has a solution.
VARIANTS: Recipes = {
    "anisotropic100": (anisotropic, 100),
    "jumps100": (jumps, 100),
    "neumann100": (neumann, 100),
    "shuffled100": (shuffled, 100),
    "box100": (box, 100),
}


def make(folder: str, name: str) -> None:
    build, size = (SUITE | VARIANTS)[name]
    rng = np.random.default_rng(1)
    a = build(size, rng)
    drawn = rng.random(a.shape[0])
    write(Path(folder) / f"{name}.petsc", a, a @ drawn if name in VARIANTS else drawn)
    print(name, a.shape[0], "rows", a.nnz, "entries", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    names = sys.argv[2:] or list(SUITE | VARIANTS)
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(make, itertools.repeat(sys.argv[1]), names))
