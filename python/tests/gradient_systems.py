"""Systems small enough for finite differences in every direction."""

import numpy as np
import scipy.sparse as sp
from systems import random

EXACT = {"rtol": 1e-13}
DOUBLES = [np.float64, np.complex128]


def scattered(dtype=np.float64, shape=(5, 5), seed=0):
    """Of full rank, in canonical CSR, and with a pattern that is not symmetric."""
    rows, cols = np.indices(shape)
    kept = (rows == cols) | ((2 * rows + 3 * cols) % 5 == 1) | (rows == cols + 2)
    return sp.csr_array((random(shape, dtype, seed) + 4 * (rows == cols)) * kept).astype(dtype)


def gradients(A, b, g):
    """Those of Re(gᴴ A⁻¹b) with respect to A's values and to b, in PyTorch's convention, by dense LAPACK."""
    dense = A.toarray().astype(np.result_type(A.dtype, np.float64))
    x, y = np.linalg.solve(dense, b), np.linalg.solve(dense.conj().T, g)
    entries = A.tocoo()
    return -(y.reshape(len(y), -1) @ x.reshape(len(x), -1).conj().T)[entries.row, entries.col], y


def ring(size=5):
    """The incidence matrix D of a ring's edges. The constants are the null space of Dᵀ diag(k) D."""
    return np.eye(size) - np.roll(np.eye(size), 1, 1)
