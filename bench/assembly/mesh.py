"""Meshes of triangles and tetrahedra, and the matrices of quadratic elements on them."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator

from . import Array


def assemble(local: Array, rows: Array, cols: Array) -> sp.csr_matrix:
    """Adds each cell's matrix local[cell] into rows[cell] and cols[cell]."""
    rows, cols = rows.astype(np.int32), cols.astype(np.int32)
    places = np.repeat(rows, cols.shape[1], axis=1).ravel(), np.tile(cols, rows.shape[1]).ravel()
    return sp.csr_matrix((local.ravel(), places))


class Quadrature(NamedTuple):
    """A rule on the simplex, and the basis functions at its points."""

    weights: Array  # [point]
    linear: Array  # [point, vertex]
    quadratic: Array  # [point, node]
    slopes: Array  # [point, node, vertex]: of the quadratic functions, by each barycentric coordinate


class Mesh:
    """Simplices on a jittered grid whose longest side is 1. The nodes are the vertices, then the edges."""

    def __init__(self, cells: tuple[int, ...], rng: Generator) -> None:
        self.dimension = d = len(cells)
        shape = np.add(cells, 1)
        grid = np.indices([count + 1 for count in cells]).reshape(d, -1).T
        inside = (grid > 0) & (grid < shape - 1)
        self.points: Array = (grid + rng.uniform(-0.18, 0.18, grid.shape) * inside) / max(cells)

        # Kuhn's triangulation has a simplex for each path along the edges between a cube's opposite corners.
        corners = np.ravel_multi_index(tuple(np.indices(cells).reshape(d, -1)), shape)
        strides = np.ravel_multi_index(tuple(np.eye(d, dtype=int)), shape)
        paths = np.array([np.cumsum([0, *order]) for order in itertools.permutations(strides)])
        self.cells: Array = (corners[:, None, None] + paths).reshape(-1, d + 1)
        affine = np.concatenate([np.ones((*self.cells.shape, 1)), self.points[self.cells]], axis=2)
        self.volumes: Array = np.abs(np.linalg.det(affine)) / math.factorial(d)
        self.gradients: Array = np.linalg.inv(affine)[:, 1:].swapaxes(1, 2)  # [cell, vertex, axis]
        self.centres: Array = self.points[self.cells].mean(axis=1)

        self.local_edges: Array = np.array(list(itertools.combinations(range(d + 1), 2)))
        keys, numbers = np.unique(self.cells[:, self.local_edges] @ [len(grid), 1], return_inverse=True)
        self.edges: Array = np.stack(np.divmod(keys, len(grid)), axis=1)
        self.cell_edges: Array = numbers.reshape(len(self.cells), -1)
        self.nodes: Array = np.concatenate([self.points, self.points[self.edges].mean(axis=1)])
        self.cell_nodes: Array = np.concatenate([self.cells, len(grid) + self.cell_edges], axis=1)

        self.on_low_wall: Array = self.nodes < 1e-12  # [node, axis]
        self.on_high_wall: Array = self.nodes > self.points.max(axis=0) - 1e-12
        self.on_wall: Array = np.asarray((self.on_low_wall | self.on_high_wall).any(axis=1))

    def quadrature(self) -> Quadrature:
        """Gauss's rule on the cube, collapsed onto the simplex by Duffy's map."""
        roots, line_weights = np.polynomial.legendre.leggauss(4)
        points = np.array(list(itertools.product((roots + 1) / 2, repeat=self.dimension)))
        cube_weights = np.array(list(itertools.product(line_weights, repeat=self.dimension)))
        rest = np.cumprod(np.concatenate([np.ones((len(points), 1)), 1 - points], axis=1), axis=1)
        linear = np.concatenate([rest[:, :-1] * points, rest[:, -1:]], axis=1)
        weights = (cube_weights * rest[:, :-1]).prod(axis=1)

        i, j = self.local_edges.T
        unit, each = np.eye(self.dimension + 1), linear[:, :, None]
        quadratic = np.concatenate([linear * (2 * linear - 1), 4 * linear[:, i] * linear[:, j]], axis=1)
        slopes = [(4 * each - 1) * unit, 4 * (each[:, i] * unit[j] + each[:, j] * unit[i])]
        return Quadrature(weights / weights.sum(), linear, quadratic, np.concatenate(slopes, axis=1))

    def stiffness(self, products: Array, coefficient: Array | float) -> sp.csr_matrix:
        """The matrix of a form in first derivatives, from products[cell, p, q] of barycentric gradients."""
        rule = self.quadrature()
        reference = np.einsum("k,kap,kbq->pqab", rule.weights, rule.slopes, rule.slopes)
        weighted = products.reshape(len(products), -1) * (self.volumes * coefficient)[:, None]
        local = weighted @ reference.reshape((self.dimension + 1) ** 2, -1)
        return assemble(local, self.cell_nodes, self.cell_nodes)

    def laplacian(self, coefficient: Array | float) -> sp.csr_matrix:
        return self.stiffness(self.gradients @ self.gradients.swapaxes(1, 2), coefficient)

    def elasticity(self, lam: float, mu: float, coefficient: Array | float) -> sp.csr_matrix:
        """Lamé's operator, with a node's displacements side by side."""
        axes, g = range(self.dimension), self.gradients
        parts = [
            [self.stiffness(g[:, :, None, i] * g[:, None, :, j], coefficient) for j in axes] for i in axes
        ]
        blocks = np.array([[part.data for part in row] for row in parts]).transpose(2, 0, 1)
        traces = np.trace(blocks, axis1=1, axis2=2)[:, None, None] * np.eye(self.dimension)
        blocks = lam * blocks + mu * (blocks.swapaxes(1, 2) + traces)
        return sp.bsr_matrix((blocks, parts[0][0].indices, parts[0][0].indptr)).tocsr()

    def divergence(self) -> sp.csr_matrix:
        """Minus the divergence of quadratic velocities, tested with linear functions."""
        rule = self.quadrature()
        reference = np.einsum("k,kq,kap->qap", rule.weights, rule.linear, rule.slopes)
        local = -np.einsum("qap,epi,e->eqai", reference, self.gradients, self.volumes, optimize=True)
        velocities = self.dimension * self.cell_nodes[:, :, None] + np.arange(self.dimension)
        return assemble(local, self.cells, velocities.reshape(len(local), -1))

    def load(self, density: float) -> Array:
        rule = self.quadrature()
        local = np.outer(self.volumes * density, rule.weights @ rule.quadratic)
        return np.bincount(self.cell_nodes.ravel(), local.ravel())
