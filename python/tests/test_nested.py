"""Transposed solves, the preconditioner as an operator, and functions inside the solver."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from systems import assert_close, definite, general, random

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize(
    "as_given", [lambda A: A, spla.aslinearoperator, lambda A: 1 * spla.aslinearoperator(A)]
)
def test_transposed_solves(dtype, as_given):
    A, x = general(dtype), random((196, 2), dtype)
    solver = rv.Solver(as_given(A))
    for trans, matrix in (("T", A.T), ("H", A.conj().T), ("N", A)):
        found, report = solver.solve(matrix @ x, trans=trans)
        assert report.converged
        assert_close(found, x, 1e-5)
    assert_close(solver.inverse().rmatvec(A.conj().T @ x[:, 0]), x[:, 0], 1e-5)
    with pytest.raises(rv.InputError, match="trans must be"):
        solver.solve(x, trans="X")


def test_a_transposed_solve_takes_the_adjoint_of_m():
    A, x = general(), random(196)
    found, report = rv.Solver(A, M=rv.splu(A.tocsc())).solve(A.T @ x, trans="T")
    assert report.iterations <= 2
    assert_close(found, x, 1e-6)


def test_set_up_leaves_nothing_to_the_solve():
    solver = rv.Solver(definite(), preconditioner="gamg")
    solver.set_up()
    assert solver.solve(random(196))[1].setup_seconds == 0


def test_the_preconditioner_serves_scipy():
    A, x = definite(), random(196)
    exact = rv.Solver(A, preconditioner="lu").aspreconditioner()
    assert_close(exact @ (A @ x * (1 + 2j)), x * (1 + 2j), 1e-10)
    steps = []
    M = rv.Solver(A, preconditioner="gamg", options="-pc_gamg_coarse_eq_limit 20").aspreconditioner()
    found, info = spla.cg(A, A @ x, rtol=1e-10, M=M, callback=steps.append)
    assert (info, len(steps) < 20) == (0, True)
    assert_close(found, x, 1e-6)


def test_a_function_inside_the_solver():
    A, x = general(), random(196)
    options = "-pc_type composite -pc_composite_type multiplicative -pc_composite_pcs jacobi,shell"
    found, report = rv.solve(A, A @ x, options=options, M={"sub_1_": spla.splu(A.tocsc()).solve})
    assert report.iterations == 1
    assert_close(found, x, 1e-8)
    with pytest.raises(rv.InputError, match="-sub_0_pc_type jacobi"):
        rv.Solver(A, options=options, M={"sub_0_": lambda r: r})


def test_a_failure_raises_on_request():
    with pytest.raises(rv.ConvergenceError, match="iteration limit"):
        rv.solve(definite(), random(196), method="cg", maxiter=1, options="-ksp_error_if_not_converged")


def test_two_null_spaces():
    """The generator of a chain that steps right twice as often as left."""
    Q = sp.diags_array([np.ones(9), np.full(9, 2.0)], offsets=[-1, 1])
    Q = sp.csr_array(Q - sp.diags_array(Q.sum(axis=1)))
    stationary = 2.0 ** np.arange(10)
    x = random(10)
    x -= stationary * (stationary @ x) / (stationary @ stationary)
    solver = rv.Solver(Q, null_space=np.ones(10), adjoint_null_space=stationary)
    assert_close(solver.solve(Q.T @ x, trans="T")[0], x, 1e-6)
    with pytest.raises(rv.InputError, match="for the transposed matrix"):
        rv.Solver(Q, null_space=np.ones(10)).solve(Q.T @ x, trans="T")
