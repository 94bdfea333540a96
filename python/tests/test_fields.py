"""The keywords of field split."""

import numpy as np
import pytest
import scipy.sparse as sp
from systems import assert_close, definite, random

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")

PRIMAL, DUAL = 196, 49


def saddle_point():
    B = sp.kron(sp.eye(DUAL), [[1.0, -1.0, 0.0, 2.0]])
    return sp.bmat([[definite(np.float64), B.T], [B, None]], format="csr"), B


@pytest.mark.parametrize(
    "fields",
    [
        None,
        [range(PRIMAL), slice(PRIMAL, None)],
        {"u": np.arange(PRIMAL, dtype=np.int32)[::-1], "p": np.arange(PRIMAL + DUAL) >= PRIMAL},
    ],
)
def test_fields_in_each_form(fields):
    K, _ = saddle_point()
    x = random(PRIMAL + DUAL, np.float64)
    found, report = rv.solve(K, K @ x, preconditioner="fieldsplit", fields=fields)
    assert report.converged
    assert_close(found, x, 1e-5)


def test_the_exact_schur_matrix_leaves_one_iteration():
    K, B = saddle_point()
    S = sp.csr_array(-B @ np.linalg.solve(K[:PRIMAL, :PRIMAL].toarray(), B.T.toarray()))
    options = "-pc_fieldsplit_type schur -fieldsplit_0_pc_type lu -fieldsplit_1_pc_type lu"
    _, report = rv.Solver(K, schur_matrix=S, options=options).solve(np.ones(PRIMAL + DUAL))
    assert report.converged
    assert report.iterations == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [(np.arange(3), "a list or a dict"), ([[0.5]], "vector of integers"), ([[0], [1]], "2 is in no field")],
)
def test_bad_fields(fields, message):
    with pytest.raises(rv.InputError, match=message):
        rv.Solver(saddle_point()[0], preconditioner="fieldsplit", fields=fields)
