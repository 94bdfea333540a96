"""Our LinearOperator does what SciPy's does."""

import numpy as np
import pytest
import scipy.sparse.linalg as spla
from systems import assert_close, general, random, residual

import resolvent as rv

A, b, X = general(np.complex128), random(196), random((196, 2), np.complex128)
AH = A.conj().T


def subclass(base, **methods):
    return type("Own", (base,), {"__init__": lambda self: base.__init__(self, A.dtype, A.shape), **methods})()


MAKERS = {
    "vectors": lambda base: base(A.shape, A.dot, AH.dot),
    "rmatmat": lambda base: base(A.shape, A.dot, AH.dot, A.dot, rmatmat=AH.dot),
    "_matvec": lambda base: subclass(base, _matvec=lambda _, x: A @ x, _rmatvec=lambda _, x: AH @ x),
    "_matmat": lambda base: subclass(
        base, _matmat=lambda _, x: A @ x, _adjoint=lambda _: base(A.shape, AH.dot, A.dot)
    ),
}
USES = [
    lambda op: op * b,
    lambda op: op(list(b)),
    lambda op: op.dot(X),
    lambda op: op.matvec(X[:, :1]),
    lambda op: op.matmat(X),
    lambda op: op.rmatmat(X),
    lambda op: op.T @ X,
    lambda op: op.T.H @ X,
    lambda op: op.H @ b,
    lambda op: X.T @ op,
    lambda op: b @ op,
    lambda op: (2j * op - op.T @ op / 3) @ X,
    lambda op: (2j * op - op.T @ op / 3).H @ X,
    lambda op: (op**2 + spla.aslinearoperator(A)).H @ b,
    lambda op: (spla.aslinearoperator(A) - op * 2) @ b,
]


@pytest.mark.parametrize("form", MAKERS)
def test_products(form):
    ours, theirs = MAKERS[form](rv.LinearOperator), MAKERS[form](spla.LinearOperator)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    for use in USES:
        assert_close(use(ours), use(theirs), 1e-14)


@pytest.mark.parametrize("form", MAKERS)
def test_a_complex_operator_with_a_real_b(form):
    op = MAKERS[form](rv.LinearOperator)
    for x, _ in (rv.gmres(op, b), rv.solve(op, b), rv.Solver(op).solve(b), spla.gmres(op, b)):
        assert residual(A, x, b) <= 1e-5


def test_rmatmat_is_used():
    assert_close(rv.LinearOperator(A.shape, A.dot, rmatmat=AH.dot).H @ X, AH @ X, 1e-15)


def test_algebra_keeps_the_kind_of_array(kind):
    op = rv.LinearOperator(A.shape, rv.SparseMatrix(kind.sparse(A.real)).matvec)
    x, _ = rv.solve(2 * op + op @ op, kind.dense(b))
    assert residual(2 * A.real + A.real @ A.real, kind.to_numpy(x), b) <= 1e-8


def test_shapes_must_fit():
    op = rv.LinearOperator((196, 5), A[:, :5].dot)
    for misuse in (lambda: op @ b, lambda: op @ op, lambda: op + op.T, lambda: op**2, lambda: op @ 2):
        with pytest.raises(rv.InputError):
            misuse()
