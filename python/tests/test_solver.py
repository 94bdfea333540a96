import gc
import pickle
import weakref

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from systems import assert_close, definite, general, poisson, random, residual

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")


def test_the_report(context):
    A, b = definite(), random(196)
    x, report = rv.solve(A, b, rtol=1e-10)
    assert (report.reason, report.method, report.preconditioner) == ("converged", "cg", "jacobi")
    assert report.device == context.device.partition(":")[0]
    assert report.relative_residual == pytest.approx(residual(A, x, b), rel=1e-3)
    assert report.relative_residual <= 1e-10
    assert report.attempts[-1].options == report.options == "-ksp_type cg -pc_type jacobi"
    assert pickle.loads(pickle.dumps(report)) == report


def test_a_failure_is_false_and_says_why():
    A, b = poisson(14), random(196)
    x, report = rv.solve(A, b, method="cg", preconditioner="none", maxiter=3)
    assert not report
    assert (report.reason, report.iterations) == ("iteration_limit", 3)
    assert report.relative_residual == pytest.approx(residual(A, x, b))
    assert "iteration limit was reached" in str(report)


def test_one_bad_column_fails_the_report():
    B = random((196, 3))
    B[5, 1] = np.nan
    _, report = rv.solve(general(), B)
    assert report.reason == "not_finite"
    assert [column.converged for column in report.columns] == [True, False, True]


@pytest.mark.parametrize("to_matrix", [sp.csr_array, np.array])
def test_singular(to_matrix):
    assert rv.solve(to_matrix([[1.0, 1.0], [1.0, 1.0]]), [1, 2])[1].reason == "singular"


@pytest.mark.parametrize("shape", [(3,), (3, 2)])
def test_a_dense_singular_system_that_has_solutions(shape):
    A = np.array([[1.0, -1, 0], [-1, 2, -1], [0, -1, 1]])
    b = A @ random(shape)
    x, report = rv.solve(A, b)
    assert report.converged
    assert residual(A, x, b) <= 1e-8
    for own in report.columns or [report]:
        assert (own.attempts[0].why, own.attempts[0].reason) == ("the matrix is dense", "singular")
    assert rv.solve(A, b, preconditioner="qr")[1].reason == "singular"


@pytest.mark.parametrize("preconditioner", ["gamg", "icc", "cholesky", "sor"])
def test_named_preconditioner_follows_new_values(preconditioner):
    A, b = poisson(30), random(900)
    matrix = rv.SparseMatrix(A)
    solver = rv.Solver(matrix, preconditioner=preconditioner)
    for new in (A, A + sp.diags_array(np.arange(900.0)), sp.eye_array(900)):
        matrix.update(new)
        x, report = solver.solve(b)
        assert report.preconditioner == preconditioner
        assert residual(new, x, b) <= 1e-8
    assert f"preconditioner: {preconditioner}" in solver.view()


def test_the_solver_keeps_a_copy_of_a_foreign_matrix():
    A, b = general(), random(196)
    solver = rv.Solver(A)
    A.data[:] = np.nan
    assert residual(general(), solver.solve(b)[0], b) <= 1e-8


def test_least_squares():
    A, b = general()[:, :150], random(196)
    expected = np.linalg.lstsq(A.toarray(), b, rcond=None)[0]
    for matrix in (A, spla.LinearOperator(A.shape, A.dot, A.T.dot)):
        x, report = rv.solve(matrix, b, rtol=1e-10)
        assert (report.converged, report.method) == (True, "lsqr")
        assert_close(x, expected, 1e-7)


def test_null_space():
    A = poisson(14) - sp.diags_array(poisson(14).sum(axis=1))
    b = random(196)
    x, report = rv.solve(A, b, null_space=np.ones(196))
    assert report.converged
    assert_close(x, np.linalg.pinv(A.toarray(), 1e-10) @ b, 1e-6)


def test_multigrid_takes_its_hints():
    scales = np.exp(random(900))
    A, b = sp.diags_array(scales) @ poisson(30) @ sp.diags_array(scales), random(900)
    plain, hinted, misled = (
        rv.solve(A, b, preconditioner="gamg", near_null_space=hint)[1].iterations
        for hint in (None, 1 / scales, random(900, seed=3))
    )
    assert hinted <= plain < misled
    with pytest.raises(rv.InputError, match="coordinates"):
        rv.Solver(A, preconditioner="gamg", coordinates=np.ones((7, 2)))


def test_preconditioner_matrix_for_an_operator():
    A, b = general(), random(196)
    operator = spla.LinearOperator(A.shape, A.dot)
    x, report = rv.solve(operator, b, preconditioner="lu", preconditioner_matrix=A)
    assert report.iterations <= 2
    assert residual(A, x, b) <= 1e-8


def test_a_dense_matrix_can_be_iterated_on():
    A, b = definite(), random(196)
    x, report = rv.solve(A.toarray(), b, method="cg")
    assert report.iterations > 3
    assert residual(A, x, b) <= 1e-8


def test_tolerances_change_between_solves():
    A, b = definite(), random(196)
    solver = rv.Solver(A, method="cg", preconditioner="jacobi", maxiter=2)
    assert solver.solve(b)[1].reason == "iteration_limit"
    solver.set_tolerances(1e-3, maxiter=1e3)
    assert 1e-8 < residual(A, solver.solve(b)[0], b) <= 1e-3
    with pytest.raises(rv.InputError, match="-ksp_atol"):
        solver.set_tolerances(atol=-1)
    solver.set_tolerances(rtol=1e-10)
    assert residual(A, solver.solve(b)[0], b) <= 1e-10


def test_monitor_and_printed_options(capfd):
    seen = []
    _, report = rv.solve(definite(), random(196), monitor=seen.append, options="-ksp_converged_reason")
    assert [at.iteration for at in seen] == list(range(report.iterations + 1))
    assert seen[-1].relative_residual == pytest.approx(report.relative_residual, rel=1e-3)
    assert f"iterations {report.iterations}" in capfd.readouterr().out


def test_an_operator_and_its_preconditioner_may_change_between_solves():
    A, b, state = general(), random(196), {"scale": 1, "M": lambda r: r}
    operator = rv.LinearOperator(A.shape, lambda x: state["scale"] * (A @ x))
    solver = rv.Solver(operator, M=lambda r: state["M"](r))
    assert solver.solve(b)[1].iterations > 5
    state.update(scale=2, M=spla.splu(A.tocsc()).solve)
    x, report = solver.solve(b)
    assert report.iterations == 1
    assert residual(2 * A, x, b) <= 1e-8


def test_an_exception_passes_through_and_leaves_the_solver_usable():
    A, b, failures = general(), random(196), [KeyError("mine")]

    def precondition(r):
        if failures:
            raise failures.pop()
        return r

    solver = rv.Solver(A, M=precondition)
    with pytest.raises(KeyError, match="mine"):
        solver.solve(b)
    assert residual(A, solver.solve(b)[0], b) <= 1e-8


def test_solvers_nest_but_not_in_themselves():
    A, b = general(), random(196)
    x, report = rv.solve(A, b, M=rv.Solver(A, rtol=1e-2, method="gmres").inverse())
    assert (report.method, report.iterations < 7) == ("fgmres", True)
    assert residual(A, x, b) <= 1e-8
    solver = rv.Solver(A, M=lambda r: solver.solve(r)[0])
    with pytest.raises(rv.InputError, match="its own callback"):
        solver.solve(b)


def test_a_cycle_through_a_callback_is_collected(context):
    class Model:
        def __init__(self):
            self.solver = rv.Solver(general(), M=self.precondition)
            self.solver.solve(random(196))

        def precondition(self, r):
            return r

    gc.collect()
    before = context.counters()["bytes_in_use"]
    model = weakref.ref(Model())
    gc.collect()
    assert model() is None
    assert context.counters()["bytes_in_use"] == before


def test_no_unknowns_and_a_zero_b():
    x, report = rv.solve(sp.csr_array((0, 0)), np.zeros(0))
    assert (x.shape, report.converged) == ((0,), True)
    x, report = rv.solve(general(), np.zeros(196), x0=np.ones(196))
    assert (x.any(), report.converged) == (False, True)


def test_a_report_sums_up_complete_factors(context):
    A, b = poisson(6), random(36)
    factors = rv.solve(-A, b, method="preonly")[1].factors
    assert factors.inertia == (0, 36)
    assert factors.entries >= 36 and factors.operations > 0
    assert rv.solve(A, b, preconditioner="lu")[1].factors.inertia is None
    assert rv.solve(A, b, preconditioner="jacobi")[1].factors is None
