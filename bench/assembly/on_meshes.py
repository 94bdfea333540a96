"""Systems of finite elements on triangles and tetrahedra."""

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator

from . import Array, System
from .grid import incidence
from .mesh import Mesh, assemble


def heat(n: int, rng: Generator) -> System:
    """Conduction on quadratic tetrahedra. Fixed nodes have rows of the identity and keep their columns."""
    mesh = Mesh((n, n, n), rng)
    a = mesh.laplacian(np.where(np.linalg.norm(mesh.centres - 0.5, axis=1) < 0.3, 400.0, 1.0))
    fixed = mesh.on_low_wall[:, 0] | mesh.on_high_wall[:, 0]
    a = sp.diags(1.0 * ~fixed) @ a + sp.diags(1.0 * fixed)
    return System(a.tocsr(), np.where(fixed, 0.01 * mesh.nodes[:, 0], mesh.load(100.0)))


def fibres(n: int, rng: Generator) -> System:
    """Diffusion that is 1,000 times quicker along curved fibres, on linear triangles."""
    mesh = Mesh((n, n), rng)
    angle = 0.4 + 2 * mesh.centres[:, 0] * mesh.centres[:, 1]
    along = np.einsum("epi,ie->ep", mesh.gradients, [np.cos(angle), np.sin(angle)])
    local = along[:, :, None] * along[:, None, :] + 1e-3 * mesh.gradients @ mesh.gradients.swapaxes(1, 2)
    a = assemble(local * mesh.volumes[:, None, None], mesh.cells, mesh.cells)
    free = ~mesh.on_wall[: len(mesh.points)]
    return System(a[free][:, free], rng.random(free.sum()))


def solid(cells: tuple[int, int, int], poisson: float, rng: Generator) -> System:
    """A body with steel's modulus and weight, clamped at one face, on quadratic tetrahedra."""
    mesh = Mesh(cells, rng)
    a = mesh.elasticity(poisson / (1 + poisson) / (1 - 2 * poisson), 0.5 / (1 + poisson), 2e11)
    weight = np.outer(mesh.load(7.7e4), [0, 0.3, -1]).ravel()
    free = ~mesh.on_low_wall[:, 0]
    kept = np.repeat(free, 3)
    return System(a[kept][:, kept], weight[kept], coordinates=mesh.nodes[free])


def beam(n: int, rng: Generator) -> System:
    """A cantilever."""
    return solid((6 * n, n, n), 0.3, rng)


def rubber(n: int, rng: Generator) -> System:
    """A nearly incompressible block."""
    return solid((n, n, n), 0.499, rng)


def plate(n: int, rng: Generator) -> System:
    """A clamped Kirchhoff plate under scattered loads, on Morley's triangles."""
    mesh = Mesh((n, n), rng)
    tangents = np.diff(mesh.points[mesh.edges], axis=1)[:, 0]
    normals = tangents[:, ::-1] * [1, -1] / np.linalg.norm(tangents, axis=1)[:, None]
    nx, ny = normals[mesh.cell_edges].transpose(2, 0, 1)
    x, y = (n * (mesh.nodes[mesh.cell_nodes] - mesh.centres[:, None])).transpose(2, 0, 1)

    # The unknowns of each monomial are its values at the vertices (u, v), and its normal slopes at (s, t).
    u, v, s, t = x[:, :3], y[:, :3], x[:, 3:], y[:, 3:]
    values = np.stack([1 + 0 * u, u, v, u * u, u * v, v * v], axis=2)
    slopes = n * np.stack([0 * s, nx, ny, 2 * s * nx, t * nx + s * ny, 2 * t * ny], axis=2)
    basis = np.linalg.inv(np.concatenate([values, slopes], axis=1))
    curvatures = n * n * basis[:, 3:] * np.array([2, 1, 2])[:, None]
    local = curvatures.swapaxes(1, 2) @ np.array([[1, 0, 0.3], [0, 1.4, 0], [0.3, 0, 1]]) @ curvatures

    a = assemble(local * mesh.volumes[:, None, None], mesh.cell_nodes, mesh.cell_nodes)
    free = ~mesh.on_wall
    loads = rng.standard_normal(len(free)) * (np.arange(len(free)) < len(mesh.points))
    return System(a[free][:, free], loads[free])


def flow(momentum: sp.csr_matrix, mesh: Mesh, fixed: Array, velocity: Array, free_pressures: Array) -> System:
    """Taylor and Hood's saddle point, with the velocity given at the fixed nodes. Pressures come last."""
    divergence = mesh.divergence()
    a = sp.bmat([[momentum, divergence.T], [divergence, None]], format="csr")
    kept = np.r_[np.repeat(~fixed, mesh.dimension), free_pressures]
    return System(a[kept][:, kept], -(a @ np.r_[velocity.ravel(), np.zeros(len(free_pressures))])[kept])


def stokes(n: int, rng: Generator) -> System:
    """Creeping flow through a duct, with a viscosity that varies 100-fold, on tetrahedra."""
    mesh = Mesh((n, n, n), rng)
    viscosity = 10 ** np.prod(np.sin(5 * mesh.centres + rng.random(3)), axis=1)
    fixed = np.asarray(mesh.on_low_wall.any(axis=1) | mesh.on_high_wall[:, 1:].any(axis=1))
    inflow = mesh.on_low_wall[:, 0] * np.prod(4 * mesh.nodes[:, 1:] * (1 - mesh.nodes[:, 1:]), axis=1)
    momentum = mesh.elasticity(0, 1, viscosity)
    return flow(momentum, mesh, fixed, np.outer(inflow, [1, 0, 0]), np.ones(len(mesh.points), bool))


def cavity(n: int, rng: Generator) -> System:
    """A Picard step of the driven cavity at a Reynolds number of 400. One pressure is pinned."""
    mesh = Mesh((n, n), rng)
    rule = mesh.quadrature()
    x, y = (2 * mesh.centres - 1).T
    wind = np.einsum("epi,ie,e->ep", mesh.gradients, [y * (1 - x * x), -x * (1 - y * y)], mesh.volumes)
    local = wind @ np.einsum("k,ka,kbp->pab", rule.weights, rule.quadratic, rule.slopes).reshape(3, -1)
    transport = mesh.laplacian(1 / 400) + assemble(local, mesh.cell_nodes, mesh.cell_nodes)
    momentum = sp.kron(transport, sp.eye(2), format="csr")
    lid = mesh.on_high_wall[:, 1] * (1 - (2 * mesh.nodes[:, 0] - 1) ** 4)
    return flow(momentum, mesh, mesh.on_wall, np.outer(lid, [1, 0]), np.arange(len(mesh.points)) > 0)


def eddy(n: int, rng: Generator) -> System:
    """Curl curl + conductivity, on the lowest edge elements. Fixed edges keep only their diagonal."""
    mesh = Mesh((n, n, n), rng)
    g, (i, j) = mesh.gradients, mesh.local_edges.T
    curls, dots, linear_mass = 2 * np.cross(g[:, i], g[:, j]), g @ g.swapaxes(1, 2), (1 + np.eye(4)) / 20

    def term(a: Array, b: Array, c: Array, d: Array) -> Array:
        """The mean of λa λb ∇λc · ∇λd. An edge's function is λi ∇λj − λj ∇λi."""
        return np.asarray(linear_mass[a][:, b] * dots[:, c][:, :, d])

    iron = np.asarray((np.abs(mesh.centres - 0.5) < 0.25).all(axis=1))[:, None, None]
    mass = term(i, i, j, j) - term(i, j, j, i) - term(j, i, i, j) + term(j, j, i, i)
    local = np.where(iron, 0.01, 1) * (curls @ curls.swapaxes(1, 2)) + np.where(iron, 10, 0.1) * mass
    a = assemble(local * mesh.volumes[:, None, None], mesh.cell_edges, mesh.cell_edges)
    free = 1.0 * ~mesh.on_wall[len(mesh.points) :]
    a = sp.diags(free) @ a @ sp.diags(free) + sp.diags((1 - free) * a.diagonal())

    x, y, z = (mesh.centres - 0.5).T
    source = np.einsum("eai,ie,e->ea", g[:, j] - g[:, i], [-y, x, 0.2 * z], mesh.volumes / 4)
    b = free * np.bincount(mesh.cell_edges.ravel(), source.ravel())
    gradient = -incidence(mesh.edges[:, 0], mesh.edges[:, 1], len(mesh.points))
    return System(a.tocsr(), b, mesh.points, gradient)
