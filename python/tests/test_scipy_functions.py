"""Changing the import is enough."""

import inspect
import warnings

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from systems import DTYPES, assert_close, definite, general, poisson, random, residual, tolerance

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")

KRYLOV = {"cg": definite, "minres": definite, "gmres": general, "bicgstab": general}
b = random(196)


@pytest.mark.parametrize("name", [*KRYLOV, "spsolve", "splu", "spilu"])
def test_signature(name):
    def parameters(function):
        return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]

    assert parameters(getattr(rv, name)) == parameters(getattr(spla, name))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", KRYLOV)
def test_krylov_answers(name, dtype):
    A, rhs = KRYLOV[name](dtype), random(196, dtype)
    x, info = getattr(rv, name)(A, rhs, rtol=tolerance(dtype))
    assert (info, type(info), x.dtype) == (0, int, dtype)
    assert residual(A, x, rhs) <= tolerance(dtype)
    assert_close(x, spla.spsolve(A, rhs), 100 * tolerance(dtype))


@pytest.mark.parametrize("name", KRYLOV)
@pytest.mark.parametrize("x0", [None, random((196, 1), seed=4)], ids=["from zero", "from a guess"])
def test_iterates_and_the_limit(name, x0):
    A, ours, theirs = KRYLOV[name](), [], []
    extra = {"restart": 2, "callback_type": "x"} if name == "gmres" else {}
    x, info = getattr(rv, name)(A, b, x0, maxiter=4, callback=ours.append, **extra)
    expected, expected_info = getattr(spla, name)(
        A, b, x0, maxiter=4, callback=lambda xk: theirs.append(xk.copy()), **extra
    )
    assert info == expected_info == 4
    assert_close(x, expected, 1e-10)
    assert_close(np.array(ours), np.array(theirs), 1e-10)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", KRYLOV)
def test_the_last_iterate_is_the_answer(name, dtype):
    A, seen = KRYLOV[name](dtype), []
    extra = {"callback_type": "x"} if name == "gmres" else {}
    x, info = getattr(rv, name)(A, b.astype(dtype), callback=seen.append, **extra)
    assert info == 0
    assert_close(seen[-1], x, 1e-6)


@pytest.mark.parametrize(("callback_type", "calls"), [("pr_norm", 12), ("legacy", 4)])
def test_gmres_residuals(callback_type, calls):
    ours, theirs = [], []
    arguments = {"restart": 3, "maxiter": 4, "callback_type": callback_type}
    assert rv.gmres(general(), b, callback=ours.append, **arguments)[1] == 4
    assert spla.gmres(general(), b, callback=theirs.append, **arguments)[1] == 4
    assert len(ours) == calls
    assert ours == pytest.approx(theirs)
    assert {type(norm) for norm in ours} == {np.float64}


@pytest.mark.parametrize("name", ["cg", "gmres", "bicgstab"])
def test_an_infinite_atol_takes_the_guess(name):
    x, info = getattr(rv, name)(definite(), 1e-3 * b, b, atol=np.inf)
    assert (info, x.tolist()) == (0, b.tolist())
    for atol in (None, "legacy", -1, np.nan):
        with pytest.raises(rv.InputError, match="atol"):
            getattr(rv, name)(definite(), b, atol=atol)


def test_atol_and_a_guess_of_mb():
    A = definite()
    x, info = rv.cg(A, b, rtol=0, atol=1e-2)
    assert info == 0
    assert 1e-3 < np.linalg.norm(b - A @ x) <= 1e-2
    M = sp.diags_array(1 / A.diagonal())
    assert_close(rv.cg(A, b, "Mb", M=M, maxiter=2)[0], spla.cg(A, b, "Mb", M=M, maxiter=2)[0], 1e-12)


@pytest.mark.parametrize("wrap", [lambda A: A, lambda A: spla.LinearOperator(A.shape, A.dot)])
def test_minres_shift_and_check(wrap, capfd):
    A = poisson(14)
    x, info = rv.minres(wrap(A), b, shift=0.5, rtol=1e-9, check=True, show=True)
    assert info == 0
    assert residual(A - 0.5 * sp.eye_array(196), x, b) <= 1e-9
    assert "relative residual" in capfd.readouterr().out
    with pytest.raises(ValueError, match="A is not Hermitian"):
        rv.minres(wrap(general()), b, check=True)
    with pytest.raises(ValueError, match="M is not Hermitian"):
        rv.minres(A, b, M=wrap(general()), check=True)


@pytest.mark.parametrize("callback", [None, lambda xk: None])
def test_a_tolerance_below_rounding_gives_the_best_x(callback):
    A, ones = poisson(40).astype(np.float32), np.ones(1600, np.float32)
    x, info = rv.cg(A, ones, rtol=1e-7, callback=callback)
    assert info == 0
    assert residual(A, x, ones) > 1e-6
    assert_close(x, spla.spsolve(poisson(40), np.ones(1600)), 1e-5)
    assert rv.cg(A, ones, maxiter=0, callback=callback)[1] > 0


def test_a_breakdown_names_its_cause():
    with pytest.warns(rv.ConvergenceWarning, match="indefinite"):
        assert rv.cg(poisson(14) - 4 * sp.eye_array(196), b)[1] == -1


DIAGONAL = 1 / definite().diagonal()
JACOBI = {
    "dia": lambda: sp.diags_array(DIAGONAL),
    "csr": lambda: sp.diags_array(DIAGONAL).tocsr(),
    "dense": lambda: np.diag(DIAGONAL),
    "ours": lambda: rv.SparseMatrix(sp.diags_array(DIAGONAL)),
    "wrapped": lambda: spla.aslinearoperator(sp.diags_array(DIAGONAL)),
    "function": lambda: spla.LinearOperator((196, 196), lambda r: r / (1 / DIAGONAL)),
}


@pytest.mark.parametrize("form", JACOBI)
def test_a_diagonal_m_is_folded_in(form):
    A = definite()
    expected, _ = spla.cg(A, b, M=sp.diags_array(DIAGONAL), maxiter=8)
    assert_close(rv.cg(A, b, M=JACOBI[form](), maxiter=8)[0], expected, 1e-12)
    assert rv.solve(A, b, M=JACOBI[form]())[1].preconditioner == "jacobi"


@pytest.mark.parametrize("wrap", [lambda M: M, lambda M: spla.LinearOperator(M.shape, M.dot)])
def test_a_nearly_diagonal_m_is_not(wrap):
    A, M = definite(), sp.diags_array(DIAGONAL).tolil()
    M[3, 100] = M[100, 3] = 1e-6
    M = M.tocsr()
    assert_close(rv.cg(A, b, M=wrap(M), maxiter=8)[0], spla.cg(A, b, M=M, maxiter=8)[0], 1e-12)
    assert rv.solve(A, b, M=wrap(M))[1].preconditioner == "shell"


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(196,), (196, 1), (196, 3)])
def test_spsolve(shape, dtype):
    A, rhs = general(dtype), random(shape, dtype)
    x, expected = rv.spsolve(A, rhs), spla.spsolve(A, rhs)
    assert x.dtype == expected.dtype
    assert_close(x, expected, 100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("container", [sp.csc_array, sp.csr_matrix])
@pytest.mark.parametrize("columns", [1, 70])
def test_spsolve_with_a_sparse_b(container, columns):
    A, B = container(general()), container(sp.eye_array(196, columns))
    with warnings.catch_warnings(action="ignore", category=sp.SparseEfficiencyWarning):
        expected = spla.spsolve(A, B)
    X = rv.spsolve(A, B)
    assert type(X) is type(expected)
    assert abs(X - expected).max() < 1e-13


def test_spsolve_refines_past_the_tolerance():
    """The matrix passes for symmetric, so its factors are those of one triangle."""
    A, b = sp.csr_array([[4, 1], [1 + 1e-11, 3]]), np.array([1.0, 2.0])
    assert abs(b - A @ rv.spsolve(A, b)).max() <= 1e-15


def test_spsolve_warns_of_a_wrong_answer():
    with pytest.warns(spla.MatrixRankWarning):
        assert np.isnan(rv.spsolve(sp.csr_array(np.ones((2, 2))), np.array([1.0, 2.0]))).all()
    hilbert = sp.csr_array(1 / (1 + np.add.outer(np.arange(12), np.arange(12))))
    with pytest.warns(rv.ConvergenceWarning, match="relative residual"):
        assert np.isfinite(rv.spsolve(hilbert, hilbert @ random(12))).all()


@pytest.mark.parametrize("rhs", [np.zeros(2), np.zeros((2, 3)), np.array([[0, 1.0], [0, 2.0]])])
def test_spsolve_warns_of_a_singular_matrix_whatever_b_is(rhs):
    with pytest.warns(spla.MatrixRankWarning):
        assert np.isnan(rv.spsolve(sp.csr_array(np.ones((2, 2))), rhs)).all()
    assert not rv.spsolve(sp.csr_array(np.eye(2)), 0 * rhs).any()


def test_splu_honours_or_refuses_a_pivot_threshold():
    A = sp.csc_array(general() - 0.99 * sp.diags_array(general().diagonal() * (np.arange(196) % 7 == 0)))
    theirs = spla.splu(A, "NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
    for ours in (rv.splu(A, "NATURAL", 0), rv.splu(A, options={"ColPerm": "NATURAL", "DiagPivotThresh": 0})):
        assert ours.perm_r.tolist() == ours.perm_c.tolist() == list(range(196))
        assert_close(ours.L.toarray(), theirs.L.toarray(), 1e-10)
        assert_close(ours.U.toarray(), theirs.U.toarray(), 1e-10)
    ordered = rv.splu(A, diag_pivot_thresh=0)
    assert ordered.perm_r.tolist() == ordered.perm_c.tolist() != list(range(196))
    assert residual(A, ordered.solve(b), b) <= 1e-10
    assert rv.splu(A, "NATURAL", 0.1).perm_r.tolist() != list(range(196))
    with pytest.raises(rv.FactorisationError, match="pivot"):
        rv.splu(sp.csc_array([[0.0, 1], [1, 0]]), diag_pivot_thresh=0)
    with pytest.raises(rv.InputError, match="diag_pivot_thresh must be"):
        rv.splu(A, diag_pivot_thresh=1.0)


@pytest.mark.parametrize("trans", "NTHt")
@pytest.mark.parametrize("ordering", [None, "NATURAL", "MMD_AT_PLUS_A"])
def test_splu(ordering, trans):
    A, B = general(np.complex128).tocsc(), random((196, 2), np.complex128)
    ours, theirs = rv.splu(A, ordering), spla.splu(A, ordering)
    assert ours.shape == theirs.shape
    assert theirs.nnz / 2 < ours.nnz < theirs.nnz * 2
    assert_close(ours.solve(B, trans), theirs.solve(B, trans.upper()), 1e-13)


@pytest.mark.parametrize("trans", "NTH")
@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_splu_is_as_accurate_as_scipys_with_a_weak_diagonal(dtype, trans):
    A = sp.csc_array(general(dtype) - 0.95 * sp.diags_array(general(dtype).diagonal()))
    formed = {"N": A, "T": A.T, "H": A.conj().T}[trans]
    B = formed @ random((196, 3), dtype)

    def backward_error(X):
        return np.max(abs(B - formed @ X) / (abs(formed) @ abs(X) + abs(B)))

    ours = backward_error(rv.splu(A).solve(B, trans))
    assert ours <= min(backward_error(spla.splu(A).solve(B, trans)), 2 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["splu", "spilu"])
def test_triangles_and_permutations(name, dtype):
    A = general(dtype)[np.roll(np.arange(196), 30 if name == "splu" else 0)]
    lu = rv.splu(A) if name == "splu" else rv.spilu(A, 0, 100, permc_spec="MMD_AT_PLUS_A")
    assert (lu.L.format, lu.U.format, lu.L.dtype) == ("csc", "csc", dtype)
    assert sp.triu(lu.L, 1).nnz == sp.tril(lu.U, -1).nnz == 0
    assert (lu.L.diagonal() == 1).all()
    Pr = sp.csc_array((np.ones(196), (lu.perm_r, np.arange(196))))
    Pc = sp.csc_array((np.ones(196), (np.arange(196), lu.perm_c)))
    assert_close((lu.L @ lu.U).toarray(), (Pr @ A @ Pc).toarray(), 100 * np.finfo(dtype).eps)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("diagonal", [0, 0.1])
def test_spilu_of_a_matrix_that_needs_pivoting(diagonal):
    A = general()[np.random.default_rng(0).permutation(196)] + diagonal * sp.eye_array(196)
    factors = rv.spilu(A, fill_factor=2)
    assert factors.nnz <= 2 * A.nnz
    assert rv.gmres(A, b, M=factors, restart=30, maxiter=1)[1] == 0

    exact = rv.spilu(A, drop_tol=0, fill_factor=200)
    permuted = A.toarray()[np.argsort(exact.perm_r)][:, np.argsort(exact.perm_c)]
    assert_close((exact.L @ exact.U).toarray(), permuted, 1e-12)


def test_spilu_gives_complete_factors_where_incomplete_ones_are_of_no_use():
    A = sp.random_array((196, 196), density=0.05, random_state=0) + 0.01 * sp.eye_array(196)
    with pytest.warns(rv.ConvergenceWarning, match="complete LU.*trial"):
        factors = rv.spilu(A, drop_tol=0.5, fill_factor=1)
    assert residual(A, factors.solve(b), b) <= 1e-10


def test_splu_refuses_as_scipy_does():
    with pytest.raises(RuntimeError, match="pivot|singular"):
        rv.splu(sp.csc_array(np.ones((2, 2))))
    with pytest.raises(ValueError, match="square"):
        rv.splu(sp.csc_array(np.ones((2, 3))))
    with pytest.raises(ValueError, match="permc_spec"):
        rv.splu(general(), "BEST")


def test_spilu_obeys_its_limits():
    A = general()
    assert_close(rv.spilu(A, drop_tol=0, fill_factor=100).solve(b), spla.spsolve(A, b), 1e-12)
    assert A.nnz < rv.spilu(A, drop_tol=0, fill_factor=2).nnz <= 2 * A.nnz
    assert rv.spilu(A, drop_tol=0.1).nnz < rv.spilu(A).nnz


@pytest.mark.parametrize("operator", [spla.LinearOperator, rv.LinearOperator])
@pytest.mark.parametrize("gmres", [spla.gmres, rv.gmres])
@pytest.mark.parametrize("spilu", [spla.spilu, rv.spilu])
@pytest.mark.parametrize("matrix", [sp.csr_array, rv.SparseMatrix])
def test_the_parts_of_both_libraries_mix(matrix, spilu, gmres, operator):
    A = general()
    M = operator(A.shape, spilu(A.tocsc()).solve)
    x, info = gmres(matrix(A), b, M=M, rtol=1e-10, restart=5, maxiter=1)
    assert info == 0
    assert residual(A, x, b) <= 1e-10


def test_real_factors_precondition_a_complex_system():
    A, rhs = general(), random(196, np.complex128)
    x, info = rv.gmres(A, rhs, M=rv.spilu(A), restart=5, maxiter=1)
    assert info == 0
    assert residual(A, x, rhs) <= 1e-5


def test_scipy_finds_eigenvalues_with_our_operators():
    A = poisson(14)
    lowest = 4 - 4 * np.cos(np.pi / 15)
    for inverse in (rv.Solver(A, rtol=1e-12).inverse(), rv.Factors(A, "cholesky").inverse()):
        found = spla.eigsh(rv.SparseMatrix(A), 1, sigma=0, OPinv=inverse, v0=b, return_eigenvectors=False)
        assert found == pytest.approx([lowest])
    with pytest.raises(rv.ConvergenceError, match="iteration_limit"):
        rv.Solver(A, method="cg", maxiter=1).inverse() @ b
