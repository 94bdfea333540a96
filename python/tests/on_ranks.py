"""Tests of resolvent.mpi. Every rank runs them all: mpirun -n 2 python -m pytest python/tests/on_ranks.py"""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from mpi4py import MPI
from systems import DTYPES, assert_close, eddy_currents, general, poisson, random, residual, tolerance

import resolvent as rv
import resolvent.mpi

comm = MPI.COMM_WORLD
is_last = comm.rank == comm.size - 1


def own_rows(size):
    """Unequal shares."""
    return slice(*(size * rank**2 // comm.size**2 for rank in (comm.rank, comm.rank + 1)))


def whole(part):
    return np.concatenate(comm.allgather(part))


A, b, own = general(), random(196), own_rows(196)


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_rank_gives_and_gets_its_rows(kind, dtype):
    matrix, rhs = general(dtype), random(196, dtype)
    x, report = rv.mpi.solve(kind.sparse(matrix[own].tocoo()), kind.dense(rhs[own]), comm)
    x = whole(kind.to_numpy(x))
    assert report.converged
    assert report.relative_residual == pytest.approx(residual(matrix, x, rhs), rel=0.01)
    assert_close(x, spla.spsolve(matrix, rhs), 100 * tolerance(dtype))


def test_the_device_is_chosen():
    x, report = rv.mpi.solve(A[own], b[own], comm)
    assert report.device == rv.Context.default().device.partition(":")[0]
    assert residual(A, whole(x), b) <= 1e-8


def test_columns_a_guess_and_a_rank_with_no_rows(context):
    rows, B = slice(0, 196 if is_last else 0), random((196, 2), np.complex128)
    guess = spla.spsolve(A, B) * [1, 0]
    X, report = rv.mpi.Solver(A[rows], comm).solve(B[rows], guess[rows])
    assert [column.iterations > 0 for column in report.columns] == [False, True]
    assert_close(whole(X), spla.spsolve(A, B), 1e-6)


def test_multigrid_follows_new_values(context):
    matrix, rhs, rows = poisson(40), random(1600), own_rows(1600)
    solver = rv.mpi.Solver(matrix[rows], comm, preconditioner="gamg", near_null_space=np.ones(1600)[rows])
    shifted = matrix + sp.eye_array(1600)
    for expected, new in [
        (matrix, matrix[rows]),
        (2 * matrix, 2 * matrix[rows].data),
        (shifted, shifted[rows]),
    ]:
        solver.update(new)
        x, report = solver.solve(rhs[rows])
        assert report.iterations < 30
        assert residual(expected, whole(x), rhs) <= 1e-8


def test_each_rank_gives_its_edges_and_its_vertices(context):
    matrix, G, X = eddy_currents()
    edges, rhs = own_rows(G.shape[0]), random(G.shape[0])
    mesh = {"gradient": G[edges], "coordinates": X[own_rows(len(X))]}
    x, report = rv.mpi.solve(matrix[edges], rhs[edges], comm, preconditioner="ams", **mesh)
    assert report.iterations < 30
    assert residual(matrix, whole(x), rhs) <= 1e-8


def test_each_rank_gives_its_rows_of_the_schur_matrix(context):
    H, B = poisson(8), sp.csr_array(sp.eye_array(20, 64) - sp.eye_array(20, 64, k=30))
    K = sp.block_array([[H, B.T], [B, None]], format="csr")
    S = sp.csr_array(-B @ spla.spsolve(sp.csc_array(H), B.T.toarray()))
    rows, rhs = own_rows(84), random(84)
    options = "-pc_fieldsplit_schur_fact_type full -fieldsplit_0_pc_type lu -fieldsplit_1_pc_type lu"
    x, report = rv.mpi.solve(K[rows], rhs[rows], comm, schur_matrix=S[own_rows(20)], options=options)
    assert report.iterations == 1
    assert_close(whole(x), spla.spsolve(sp.csc_array(K), rhs), 1e-10)


def test_null_space(context):
    matrix = sp.csr_array(poisson(14) - sp.diags_array(poisson(14).sum(axis=1)))
    x, _ = rv.mpi.solve(matrix[own], b[own], comm, null_space=np.ones(196)[own])
    assert_close(whole(x), np.linalg.pinv(matrix.toarray(), 1e-10) @ b, 1e-6)


def test_an_operator_that_communicates_with_each_kind_of_preconditioner(context):
    size = own.stop - own.start
    operator = rv.LinearOperator((size, size), lambda x: A[own] @ whole(x))
    iterations = []
    for settings in (
        {},
        {"M": rv.Factors(A[own, own])},
        {"preconditioner_matrix": A[own], "preconditioner": "lu"},
    ):
        x, report = rv.mpi.solve(operator, b[own], comm, **settings)
        assert residual(A, whole(x), b) <= 1e-8
        iterations.append(report.iterations)
    assert iterations[0] > iterations[1] > iterations[2]


def test_a_communicator_of_one_rank(context):
    x, _ = rv.mpi.solve(A, (1 + comm.rank) * b, MPI.COMM_SELF)
    assert residual(A, x, (1 + comm.rank) * b) <= 1e-8


def fail(r):
    raise ArithmeticError("my own failure")


FAULTS_OF_THE_LAST_RANK = {
    "b has the shape": {"b": b[:3]},
    "A must be a matrix": {"A": b},
    "195 columns, but the ranks have 196 rows": {"A": A[own, :195]},
    "ranks differ in the type of A": {"A": 1j * A[own]},
    "ranks differ in the type or the columns of b": {"b": b[own, None]},
    "ranks differ in the choice of keywords": {"rtol": 1e-3},
    "cannot follow a SparseMatrix": {"A": rv.SparseMatrix(A[own], device="cpu")},
    "my own failure": {"M": fail},
}


@pytest.mark.parametrize("message", FAULTS_OF_THE_LAST_RANK)
def test_an_error_on_one_rank_is_raised_on_all(context, message):
    arguments = {"A": A[own], "b": b[own], "comm": comm, "M": lambda r: r}
    with pytest.raises((rv.Error, ArithmeticError), match=message):
        rv.mpi.solve(**arguments | (FAULTS_OF_THE_LAST_RANK[message] if is_last else {}))
    assert rv.mpi.solve(**arguments)[1].converged


def test_a_refused_update_leaves_each_rank_with_what_it_accepted(context):
    solver = rv.mpi.Solver(A[own], comm)
    with pytest.raises(rv.InputError, match="3 values"):
        solver.update([1, 2, 3] if is_last else 2 * A[own])
    mixed = sp.vstack(comm.allgather(A[own] if is_last else 2 * A[own]))
    assert residual(mixed, whole(solver.solve(b[own])[0]), b) <= 1e-8


def test_new_tolerances_are_collective(context):
    solver = rv.mpi.Solver(A[own], comm, rtol=0.1)
    with pytest.raises((rv.Error, ValueError), match="could not convert"):
        solver.set_tolerances("tight" if is_last else 1e-10)
    solver.set_tolerances(1e-10)
    assert residual(A, whole(solver.solve(b[own])[0]), b) <= 1e-10


def test_the_communicator_and_the_transport_are_checked():
    with pytest.raises(rv.InputError, match="not pigeon"):
        rv.mpi.solve(A[own], b[own], comm, transport="pigeon")
    for wrong in (None, MPI.COMM_NULL):
        with pytest.raises(rv.InputError, match="intracommunicator"):
            rv.mpi.solve(A, b, wrong)
