"""Eigenproblems as applications assemble them, and a check against independent eigenvalues."""

import itertools

import numpy as np
import scipy.linalg
import scipy.sparse as sp


def line(size):
    return sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(size, size)).tocsr()


def cube(side):
    """The Laplacian, whose eigenvalues come three and six at a time, and all of those."""
    one = 2 - 2 * np.cos(np.pi * np.arange(1, side + 1) / (side + 1))
    matrix = sp.kronsum(sp.kronsum(line(side), line(side)), line(side))
    return sp.csr_array(matrix), np.sort(np.add.outer(np.add.outer(one, one), one).ravel())


def steel_block(cells=(12, 2, 2), length=0.05):
    """Stiffness and mass of a free block of trilinear cubes in SI units, and the unknowns at x = 0."""
    corners = np.array(list(itertools.product((0, 1), repeat=3)))
    lam, mu, density = 1.15e11, 7.7e10, 7850
    stiffness, mass = np.zeros((8, 3, 8, 3)), np.zeros((8, 8))
    for point in 0.5 + (corners - 0.5) / np.sqrt(3):
        factors = np.where(corners, point, 1 - point)
        shapes = factors.prod(axis=1)
        slopes = shapes[:, None] / factors * (2 * corners - 1) / length
        outer = np.einsum("ai,bj->aibj", slopes, slopes)
        stiffness += lam * outer + mu * outer.transpose(0, 3, 2, 1)
        stiffness += mu * np.einsum("ab,ij->aibj", slopes @ slopes.T, np.eye(3))
        mass += density * np.outer(shapes, shapes)
    shape = np.add(cells, 1)
    origins = np.indices(cells).reshape(3, -1).T
    nodes = np.ravel_multi_index(np.moveaxis(origins[:, None] + corners, 2, 0), shape)
    unknowns = (3 * nodes[:, :, None] + np.arange(3)).reshape(-1, 24)
    places = np.repeat(unknowns, 24, axis=1).ravel(), np.tile(unknowns, 24).ravel()
    K, M = (
        sp.csr_array((np.tile(local.ravel() * length**3 / 8, len(nodes)), places))
        for local in (stiffness, np.kron(mass, np.eye(3)))
    )
    return K, M, np.arange(K.shape[0]) < 3 * shape[1] * shape[2]


def column(elements):
    """Bending and geometric stiffness and lumped mass of a pinned steel column of 3 m, and Euler's load."""
    h, rigidity = 3 / elements, 2e11 * 1e-6
    units = np.outer(*2 * [[1, h, 1, h]])
    bending = np.array([[12, 6, -12, 6], [6, 4, -6, 2], [-12, -6, 12, -6], [6, 2, -6, 4]]) * units
    geometric = np.array([[36, 3, -36, 3], [3, 4, -3, -1], [-36, -3, 36, -3], [3, -1, -3, 4]]) * units
    unknowns = 2 * np.arange(elements)[:, None] + np.arange(4)
    places = np.repeat(unknowns, 4, axis=1).ravel(), np.tile(unknowns, 4).ravel()
    free = np.delete(np.arange(2 * elements + 2), [0, 2 * elements])

    def assembled(local, weights=1):
        values = np.outer(np.ones(elements) * weights, local).ravel()
        return sp.csr_array((values, places))[free][:, free]

    half_in_tension = np.where(np.arange(elements) < elements // 2, 1, -1.5)
    return {
        "K": assembled(rigidity / h**3 * bending),
        "G": assembled(geometric / (30 * h)),
        "mixed G": assembled(geometric / (30 * h), half_in_tension),
        "M": assembled(np.diag([1, 0, 1, 0]) * 10 * h),
        "Euler": np.pi**2 * rigidity / 9,
    }


def dense_values(A, B=None):
    return scipy.linalg.eigvalsh(A.toarray(), None if B is None else B.toarray())


def assert_pairs(values, vectors, expected, A, B=None, digits=7, metric=None):
    """The values are the expected ones, and the vectors are orthonormal and have them for their quotients."""
    size = np.abs(expected).max() or 1
    np.testing.assert_allclose(
        values, np.sort(expected), rtol=10.0**-digits, atol=10.0 ** -(digits + 1) * size
    )
    masses = vectors if B is None else B @ vectors
    gram = vectors.conj().T @ (masses if metric is None else metric @ vectors)
    np.testing.assert_allclose(gram, np.eye(len(values)), atol=10.0 ** -(digits - 1))
    gap = vectors.conj().T @ (A @ vectors - masses * values)
    assert np.abs(gap).max() <= 10.0 ** -(digits - 1) * (size if metric is None else 1)
