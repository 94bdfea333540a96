"""Differences and random fields on regular grids."""

import math

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator
from scipy.ndimage import gaussian_filter

from . import Array

Shape = tuple[int, ...]


def smooth_field(shape: Shape, rng: Generator, width: float | tuple[float, ...]) -> Array:
    """A random value for each cell, with a variance of 1, correlated over `width` cells."""
    values = gaussian_filter(rng.standard_normal(shape), width, mode="wrap")
    return np.ravel(values / values.std())


def neighbours(shape: Shape) -> list[tuple[Array, Array]]:
    """For each axis: the cells below and above each inner face."""
    cell = np.arange(math.prod(shape)).reshape(shape)
    return [(np.delete(cell, -1, k).ravel(), np.delete(cell, 0, k).ravel()) for k in range(len(shape))]


def incidence(tails: Array, heads: Array, vertices: int) -> sp.csr_matrix:
    """A row for each edge of a graph, with 1 at its tail and −1 at its head."""
    ones, edges = np.ones(len(tails)), np.arange(len(tails))
    places = np.tile(edges, 2), np.r_[tails, heads]
    return sp.csr_matrix((np.r_[ones, -ones], places), shape=(len(tails), vertices))


def insulated_laplacian(shape: Shape) -> sp.csr_matrix:
    differences = (incidence(below, above, math.prod(shape)) for below, above in neighbours(shape))
    return sum(difference.T @ difference for difference in differences)
