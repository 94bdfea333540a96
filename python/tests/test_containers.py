"""Vectors, matrices and factors that stay on a device."""

import gc

import numpy as np
import pytest
import scipy.sparse as sp
from systems import DTYPES, assert_close, definite, general, random, residual

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")


@pytest.mark.parametrize("dtype", DTYPES)
def test_vector_arithmetic(dtype):
    x, y = random(50, dtype), random(50, dtype, seed=1)
    u, v = rv.Vector(x), rv.Vector(y)
    result = y - (np.float64(2) * u - v / 4) + -u
    assert (type(result), result.dtype, len(result)) == (rv.Vector, dtype, 50)
    assert_close(np.asarray(result), y - (2 * x - y / 4) - x, 1e-6)
    assert u.dot(v) == pytest.approx(np.vdot(x, y), rel=1e-5)
    assert u.norm() == pytest.approx(np.linalg.norm(x), rel=1e-6)
    assert np.array_equal(u.to_numpy(), x)


def test_vector_refusals():
    v = rv.Vector([1, 2, 3])
    with pytest.raises(rv.InputError, match="differ"):
        v + [1, 2]
    with pytest.raises(rv.InputError, match="complex"):
        v * 1j
    for scaled in (v, rv.SparseMatrix(np.eye(3))):
        with pytest.raises(TypeError, match="must be a number"):
            scaled * np.ones(3)
    with pytest.raises(rv.InputError, match=r"shape \(1, 1\)"):
        rv.Vector([[1]])


def test_dlpack_shares_the_memory_and_keeps_it_alive():
    matrix = rv.DenseMatrix([[1, 2, 3], [4, 5, 6]], device="cpu")
    view, copy = np.from_dlpack(matrix), np.from_dlpack(matrix, copy=True)
    view[0, 1] = 9
    assert matrix.to_numpy()[0, 1] == 9
    del matrix
    gc.collect()
    assert view.tolist() == [[1, 9, 3], [4, 5, 6]]
    assert copy.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_dlpack_copies_from_a_gpu_to_the_host_only_on_request(pretended_gpu):
    matrix = rv.DenseMatrix([[1, 2, 3], [4, 5, 6]], device=pretended_gpu)
    for copy in (None, True):
        on_host = np.from_dlpack(matrix, device="cpu", copy=copy)
        assert on_host.tolist() == [[1, 2, 3], [4, 5, 6]]
        on_host[0, 1] = 9
    assert matrix.to_numpy()[0, 1] == 2
    assert np.from_dlpack(rv.Vector([1, 2], device=pretended_gpu), device="cpu").tolist() == [1, 2]
    with pytest.raises(BufferError):
        np.from_dlpack(matrix, device="cpu", copy=False)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("make", [rv.SparseMatrix, lambda A: rv.DenseMatrix(A.toarray())])
def test_products(make, dtype):
    A = general(dtype)[:, :150]
    matrix, x, Y = make(A), random(150, dtype), random((196, 3), dtype)
    assert (matrix.shape, matrix.dtype) == (A.shape, dtype)
    assert_close((matrix @ rv.Vector(x)).to_numpy(), A @ x, 1e-6)
    assert_close(matrix.rmatvec(rv.DenseMatrix(Y)).to_numpy(), A.conj().T @ Y, 1e-6)
    with pytest.raises(rv.InputError, match="needs 150 rows"):
        matrix @ Y


def test_operator_products():
    A, X = general()[:, :150], random((150, 3))
    operator = rv.LinearOperator(A.shape, A.dot)
    assert_close(operator @ X, A @ X, 1e-15)
    assert_close(operator @ X[:, 0], A @ X[:, 0], 1e-15)
    with pytest.raises(NotImplementedError, match="no rmatvec"):
        rv.solve(operator, random(196))


def test_sparse_algebra():
    A, B = general(np.complex128), definite()
    matrix = rv.SparseMatrix(A)
    result = (2j * matrix.T @ matrix - B + -matrix).to_scipy()
    assert_close(result.toarray(), (2j * A.T @ A - B - A).toarray(), 1e-14)
    assert np.array_equal(matrix.diagonal().to_numpy(), A.diagonal())
    assert matrix.nnz == A.nnz


def test_a_solve_stays_on_the_device(context):
    A, b = definite(side=100), random(10_000)
    matrix, rhs = rv.SparseMatrix(A), rv.Vector(b)
    before = context.counters()["bytes_to_host"]
    x, _ = rv.cg(matrix, rhs)
    assert context.counters()["bytes_to_host"] - before < b.nbytes / 2
    assert x.context is context
    assert residual(A, x.to_numpy(), b) <= 1e-5


def test_a_vector_on_the_cpu_goes_to_any_solver():
    A, b = general(), random(196, np.float32)
    x, _ = rv.Solver(A).solve(rv.Vector(b, device="cpu"))
    assert x.context.device == "cpu"
    assert residual(A, x.to_numpy(), b) <= 1e-8


def test_a_refused_update_changes_nothing():
    A = general()
    matrix = rv.SparseMatrix(A)
    for message, new in {
        r"the update has the entry \(0, 100\), which is outside": sp.eye_array(196, k=100),
        "the shape": A[:5],
        "3 values": [1, 2, 3],
        "complex": 1j * A,
    }.items():
        with pytest.raises(rv.InputError, match=message):
            matrix.update(new)
    matrix.update(matrix)
    assert np.array_equal(matrix.to_scipy().data, A.data)


@pytest.mark.parametrize("layout", ["csc", "coo", "bsr"])
def test_values_alone_need_a_known_order(layout):
    A = general().asformat(layout)
    with pytest.raises(rv.InputError, match="out of order"):
        rv.SparseMatrix(A).update(A.data.ravel())


@pytest.mark.parametrize("columns", [[1, 0, 1], [0, 0, 1]], ids=["unsorted", "repeated"])
def test_values_alone_need_canonical_csr(columns):
    A = sp.csr_array(([1.0, 2.0, 3.0], columns, [0, 2, 3]), shape=(2, 2))
    solver = rv.Solver(A)
    A.sum_duplicates()  # As abs(A) does.
    with pytest.raises(rv.InputError, match="unsorted or repeated"):
        solver.update(A.data)
    solver.update(2 * A)
    assert residual(2 * A, solver.solve(np.ones(2))[0], np.ones(2)) <= 1e-8


def test_update_where_entries_repeat():
    matrix = rv.SparseMatrix(sp.csr_array(([1.0, 2.0, 3.0], [0, 0, 1], [0, 2, 3]), shape=(2, 2)))
    matrix.update(np.diag([5, 7]))
    assert matrix.to_scipy().toarray().tolist() == [[5, 0], [0, 7]]


@pytest.mark.parametrize("kind", ["lu", "cholesky", "ldlt", "qr"])
def test_dense_factors(kind):
    A, B = definite().toarray(), random((196, 2))
    assert_close(rv.Factors(A, kind).solve(B), np.linalg.solve(A, B), 1e-12)


def test_dense_factors_tell_hermitian_from_complex_symmetric():
    R, B = random((30, 30), np.complex128), random((30, 2), np.complex128, seed=1)
    for A in (R + R.conj().T, R + R.T):
        assert_close(rv.Factors(A, "ldlt").solve(B), np.linalg.solve(A, B), 1e-12)
    with pytest.raises(rv.InputError, match="complex symmetric"):
        rv.Factors(R + R.T + 30 * np.eye(30), "cholesky")


def test_qr_of_a_tall_matrix():
    A, b = random((30, 10)), random(30, seed=1)
    assert_close(rv.Factors(A, "qr").solve(b), np.linalg.lstsq(A, b, rcond=None)[0], 1e-12)


@pytest.mark.parametrize("kind", ["lu", "cholesky", "ilu", "icc"])
def test_sparse_factors_follow_their_matrix(kind):
    A, b = definite(), random(196)
    matrix = rv.SparseMatrix(A)
    factors = rv.Factors(matrix, kind, options="-pc_factor_levels 200" if kind[0] == "i" else "")
    matrix.update(2 * A)
    assert residual(2 * A, factors.solve(b), b) <= 1e-12
    assert factors.shift == 0


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_inertia_and_determinant_agree_with_dense_eigenvalues(dtype):
    for seed in range(20):
        generator = np.random.default_rng(seed)
        half = random((90, 90), dtype, seed=seed) * (generator.random((90, 90)) < 0.03)
        half[np.arange(90), np.arange(-1, 89)] += 1
        A = half + half.conj().T + np.diag(generator.normal(size=90) * (generator.random(90) < 0.3))
        eigenvalues = np.linalg.eigvalsh(A)
        factors = rv.Factors(sp.csr_array(A), "ldlt")
        assert factors.inertia == ((eigenvalues > 0).sum(), (eigenvalues < 0).sum())
        assert np.allclose(factors.slogdet(), np.linalg.slogdet(A))
        assert np.allclose(rv.Factors(sp.csr_array(half), "lu").slogdet(), np.linalg.slogdet(half))
    with pytest.raises(rv.InputError, match="inertia needs"):
        _ = rv.Factors(definite(), "lu").inertia
    with pytest.raises(rv.InputError, match="complete factors"):
        rv.Factors(definite(), "ilu").slogdet()


def test_factors_take_an_order():
    arrow = 50 * np.eye(40)
    arrow[0, 1:] = arrow[1:, 0] = 1
    A = sp.csr_array(arrow)
    assert rv.Factors(A, "cholesky", order=np.arange(40)[::-1]).nnz == A.nnz
    assert rv.Factors(A, "cholesky", order=range(40)).nnz == 40 * 40
    with pytest.raises(rv.InputError, match="lists 0 twice"):
        rv.Factors(A, order=[0] * 40)


def test_factor_refusals():
    indefinite = np.array([[1.0, 2.0], [2.0, 1.0]])
    for matrix in (indefinite, sp.csr_array(indefinite)):
        with pytest.raises(rv.FactorisationError, match="definite"):
            rv.Factors(matrix, "cholesky")
        with pytest.raises(rv.InputError, match="not svd"):
            rv.Factors(matrix, "svd")
    assert rv.Factors(sp.csr_array(indefinite), "icc").shift > 0
    with pytest.raises(rv.InputError, match="not -ksp_rtol"):
        rv.Factors(definite(), "icc", options="-pc_factor_levels 1 -ksp_rtol 1e-3")
    with pytest.raises(rv.InputError, match="trans"):
        rv.Factors(indefinite).solve([1, 2], "C")
