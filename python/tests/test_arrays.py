"""The same calls with each library's arrays."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from systems import DTYPES, assert_close, definite, general, random, residual, tolerance

import resolvent as rv


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dia"])
def test_solve_returns_the_kind_of_b(kind, layout, dtype):
    A, b = general(dtype), random(196, dtype)
    x, report = rv.solve(kind.sparse(A.asformat(layout)), kind.dense(b))
    x = kind.to_numpy(x)
    assert report.converged
    assert x.dtype == dtype
    assert residual(A, x, b) <= tolerance(dtype)
    assert_close(x, spla.spsolve(A, b), 100 * tolerance(dtype))


def test_row_major_columns_and_a_guess(kind):
    A, B = general(), random((196, 3))
    guess = spla.spsolve(A, B) * [1, 0, 1]
    X, report = rv.solve(kind.sparse(A), kind.dense(B), kind.dense(guess), method="gmres")
    assert_close(kind.to_numpy(X), spla.spsolve(A, B), 1e-6)
    assert [column.iterations > 0 for column in report.columns] == [False, True, False]


def test_strided_and_integer_b(kind):
    A, wide = general(), np.arange(196 * 4, dtype=np.int32).reshape(392, 2)
    x, _ = rv.solve(kind.sparse(A), kind.dense(wide)[::2, 1])
    assert residual(A, kind.to_numpy(x), wide[::2, 1]) <= 1e-8


def test_the_inputs_are_left_alone(kind):
    b, guess = random(196), random(196, seed=1)
    given = kind.dense(b.copy()), kind.dense(guess.copy())
    rv.solve(kind.sparse(general()), *given)
    assert np.array_equal(kind.to_numpy(given[0]), b)
    assert np.array_equal(kind.to_numpy(given[1]), guess)


@pytest.mark.parametrize("shape", [(30, 30), (40, 30), (20, 30)])
def test_dense_matrix(kind, shape):
    A, b = random(shape), random(shape[0], seed=1)
    x, report = rv.solve(kind.dense(A), kind.dense(b))
    assert (report.converged, report.preconditioner) == (True, "lu" if shape[0] == shape[1] else "qr")
    assert_close(kind.to_numpy(x), np.linalg.lstsq(A, b, rcond=None)[0], 1e-10)


def test_real_solver_and_matrix_take_complex_vectors(kind):
    A, b = general(), random(196, np.complex128)
    matrix = rv.SparseMatrix(kind.sparse(A))
    x, _ = rv.Solver(matrix).solve(kind.dense(b))
    assert residual(A, kind.to_numpy(x), b) <= 1e-8
    assert_close(kind.to_numpy(matrix @ kind.dense(b)), A @ b, 1e-14)


def test_update(kind):
    A, b = general(), random(196)
    solver = rv.Solver(kind.sparse(A))
    for factor, new in [(2, kind.dense(2 * A.data)), (3, kind.sparse(3 * A.tocsc()))]:
        solver.update(new)
        assert residual(factor * A, kind.to_numpy(solver.solve(kind.dense(b))[0]), b) <= 1e-8


def test_functions_get_the_kind_of_b_and_may_keep_it(kind):
    A, b, kept = definite(), random(196), []

    def multiply(x):
        kept.append((x, kind.to_numpy(x).copy()))
        return kind.dense(A @ kept[-1][1])

    smooth = sp.eye_array(196) - A / 100
    x, info = rv.cg(
        rv.LinearOperator(A.shape, multiply), kind.dense(b), M=lambda r: kind.dense(smooth @ kind.to_numpy(r))
    )
    assert info == 0
    assert residual(A, kind.to_numpy(x), b) <= 1e-5
    assert all(np.array_equal(kind.to_numpy(array), values) for array, values in kept)


@pytest.mark.parametrize("layout", ["dia", "csr"])
def test_cg_with_jacobi_follows_scipy(kind, layout):
    A, b = definite(), random(196)
    M = sp.diags_array(1 / A.diagonal()).asformat(layout)
    ours, theirs = [], []
    x, info = rv.cg(kind.sparse(A), kind.dense(b[:, None]), M=kind.sparse(M), callback=ours.append)
    expected, _ = spla.cg(A, b, M=M, callback=lambda xk: theirs.append(xk.copy()))
    assert info == 0
    assert_close(kind.to_numpy(x), expected, 1e-10)
    assert_close(np.array([kind.to_numpy(xk) for xk in ours]), np.array(theirs), 1e-10)


def test_direct_functions(kind):
    A, b = general(), random(196)
    expected = spla.spsolve(A, b)
    assert_close(kind.to_numpy(rv.spsolve(kind.sparse(A), kind.dense(b))), expected, 1e-12)
    assert_close(kind.to_numpy(rv.splu(kind.sparse(A)).solve(kind.dense(b))), expected, 1e-12)


def test_nothing_goes_through_the_host(device_kind):
    A, b = definite(side=100), random(10_000)
    given = device_kind.sparse(A), device_kind.dense(b)
    jacobi, scales = device_kind.sparse(sp.diags_array(1 / A.diagonal())), device_kind.dense(1 / A.diagonal())
    before = device_kind.context.counters()
    results = [
        rv.cg(*given, M=jacobi)[0],
        rv.cg(*given, M=lambda r: scales * r)[0],
        rv.solve(*given, method="cg", preconditioner="jacobi")[0],
    ]
    after = device_kind.context.counters()
    assert all(residual(A, device_kind.to_numpy(x), b) <= 1e-5 for x in results)
    for direction in ("bytes_to_device", "bytes_to_host"):
        assert after[direction] - before[direction] < b.nbytes / 2


def test_host_and_device_operands_mix(device_kind):
    A, b = general(), random(196)
    x, report = rv.solve(A, device_kind.dense(b))
    assert report.device != "cpu"
    assert residual(A, device_kind.to_numpy(x), b) <= 1e-8
    x, report = rv.solve(device_kind.sparse(A), b)
    assert report.device != "cpu"
    assert residual(A, x, b) <= 1e-8


def test_device_arrays_never_fall_back_to_the_cpu(device_kind):
    A, b = general(), device_kind.dense(random(196))
    with pytest.raises(rv.InputError, match="b is on gpu:0, but the work is on cpu"):
        rv.solve(A, b, device="cpu")
    with pytest.raises(rv.InputError, match="b is on gpu:0, but the work is on cpu"):
        rv.Solver(A, device="cpu").solve(b)
    with rv.Context("cpu"):
        assert rv.solve(A, b)[1].device != "cpu"


def test_an_unknown_library_on_a_gpu_is_refused():
    class Unknown:
        def __dlpack_device__(self):
            return 2, 0

    with pytest.raises(rv.InputError, match="b is a Unknown on a GPU"):
        rv.solve(general(), Unknown())


def test_spsolve_keeps_the_good_columns(kind):
    A, B = general(), random((196, 3))
    B[5, 1] = np.nan
    with pytest.warns(rv.ConvergenceWarning, match="not_finite"):
        X = kind.to_numpy(rv.spsolve(kind.sparse(A), kind.dense(B)))
    assert np.isnan(X[:, 1]).all()
    assert residual(A, X[:, ::2], B[:, ::2]) <= 1e-12
