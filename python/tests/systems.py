"""Small test problems."""

import numpy as np
import scipy.sparse as sp

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]


def random(shape, dtype=np.float64, seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *np.atleast_1d(shape)))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def poisson(side):
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return sp.csr_array(sp.kronsum(line, line))


def definite(dtype=np.float64, side=14):
    """Hermitian, with an uneven diagonal."""
    size = side * side
    scales = sp.diags_array(np.exp(0.3 * random(size, dtype, seed=1)))
    return sp.csr_array(scales.conj() @ (poisson(side) + sp.eye_array(size)) @ scales).astype(dtype)


def general(dtype=np.float64, side=14):
    size = side * side
    wind = sp.diags_array(0.3 * random(size - 1, dtype, seed=2), offsets=1)
    return sp.csr_array(definite(dtype, side) + wind).astype(dtype)


def eddy_currents(side=12):
    """curl curl + 1 on a square's edges, its discrete gradient, and its vertices."""
    d = sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(side, side + 1))
    cells, points = sp.eye_array(side), sp.eye_array(side + 1)
    gradient = sp.vstack([sp.kron(d, points), sp.kron(points, d)])
    curl = sp.hstack([-sp.kron(cells, d), sp.kron(d, cells)])
    matrix = 10 * curl.T @ curl + sp.eye_array(gradient.shape[0])
    return (
        sp.csr_array(matrix),
        sp.csr_array(gradient),
        np.indices((side + 1, side + 1)).reshape(2, -1).T / side,
    )


def residual(A, x, b):
    return np.linalg.norm(b - A @ x.astype(np.complex128)) / np.linalg.norm(b)


def tolerance(dtype):
    return 1e-5 if np.finfo(dtype).bits == 32 else 1e-8


def assert_close(actual, expected, relative):
    assert actual.shape == expected.shape
    assert np.linalg.norm(actual - expected) <= relative * np.linalg.norm(expected)
