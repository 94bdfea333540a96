import inspect
import os
import signal
import threading

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from eigenproblems import assert_pairs, column, cube, dense_values, line, steel_block
from systems import DTYPES, definite, random

import resolvent as rv

FOR_MODES = [None, "lobpcg", "shift_invert"]
K, MASS, WALL = steel_block()
FREE, FIXED = sp.diags_array(1.0 * ~WALL), sp.diags_array(1.0 * WALL)
CLAMPED = dense_values(K[~WALL][:, ~WALL], MASS[~WALL][:, ~WALL])


def checked(A, expected, B=None, digits=7, metric=None, **settings):
    values, vectors, report = rv.eigenpairs(A, len(expected), B, **settings)
    assert report, str(report)
    assert all(pair.converged for pair in report.pairs)
    assert_pairs(values, vectors, expected, A, B, digits, metric)
    return report


@pytest.mark.parametrize("name", ["eigsh", "lobpcg"])
def test_the_signature_is_scipys(name):
    ours, theirs = (inspect.signature(getattr(module, name)).parameters.values() for module in (rv, spla))
    shared = min(len(ours), len(theirs))
    assert [(p.name, p.default) for p in ours][:shared] == [(p.name, p.default) for p in theirs][:shared]


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_library_gets_its_own_arrays(kind, dtype):
    A = definite(dtype, 8)
    exact, digits = dense_values(A), 3 if np.finfo(dtype).bits == 32 else 7
    values, vectors = map(kind.to_numpy, rv.eigsh(kind.sparse(A), 3))
    assert (values.dtype, vectors.dtype) == (np.finfo(dtype).dtype, dtype)
    assert_pairs(values, vectors, exact[-3:], A, digits=digits)
    start = kind.dense(random((64, 3), dtype))
    assert_pairs(
        *map(kind.to_numpy, rv.lobpcg(kind.sparse(A), start, largest=False)), exact[:3], A, digits=digits
    )


@pytest.mark.parametrize("method", FOR_MODES)
def test_a_free_body_has_six_rigid_modes(context, method):
    report = checked(K, dense_values(K, MASS)[:10], MASS, method=method)
    assert "6 of the eigenvalues cannot be told from zero" in report.detail
    assert report.missed == (0 if report.method == "shift_invert" else None)


@pytest.mark.parametrize("method", FOR_MODES)
def test_a_clamp_may_be_assembled_in_any_way(context, method):
    checked(K + 1e30 * FIXED, CLAMPED[:6], MASS, method=method)
    assert "identity rows" in checked(FREE @ K + FIXED, CLAMPED[:6], MASS, method=method).detail
    checked(FREE @ K @ FREE + FIXED, CLAMPED[:6], FREE @ MASS @ FREE, method=method)
    checked(FREE @ K @ FREE + FIXED, CLAMPED[:6], MASS, method=method, drop_identity_rows=True)


def test_identity_rows_of_a_symmetric_pencil_keep_their_eigenvalue(context):
    A, B = FREE @ K @ FREE + FIXED, FREE @ MASS @ FREE + FIXED
    assert "comes from identity rows" in checked(A, np.ones(4), B).detail
    checked(A, np.r_[np.ones(WALL.sum()), CLAMPED[:2]], B)


def test_eigsh_finds_a_steel_beams_modes(context):
    A, B = K[~WALL][:, ~WALL], MASS[~WALL][:, ~WALL]
    assert_pairs(*rv.eigsh(A, 10, B, sigma=0), CLAMPED[:10], A, B, digits=9)


def test_coordinates_reach_multigrid(context):
    points = 0.05 * np.indices((13, 3, 3)).reshape(3, -1).T
    settings = {"options": "-pc_type gamg -pc_gamg_coarse_eq_limit 20", "B": MASS}
    with_modes = checked(K + 1e30 * FIXED, CLAMPED[:3], coordinates=points, **settings)
    translations = np.tile(np.eye(3), (len(points), 1))
    without = checked(K + 1e30 * FIXED, CLAMPED[:3], near_null_space=translations, **settings)
    assert with_modes.iterations < without.iterations


@pytest.mark.parametrize("method", FOR_MODES)
def test_a_column_buckles_at_eulers_load(context, method):
    parts = column(30)
    loads, _, report = rv.eigenpairs(parts["K"], 3, parts["G"], method=method)
    assert report
    np.testing.assert_allclose(loads, parts["Euler"] * np.array([1, 4, 9]), rtol=1e-4)
    expected = 1 / dense_values(parts["mixed G"], parts["K"])[-3:]
    checked(parts["K"], expected, parts["mixed G"], metric=parts["K"], method=method)


def test_an_indefinite_b_is_found_out_though_it_looks_definite(context):
    A, B = definite(side=8), cube(4)[0] - 3 * sp.eye_array(64)
    for method in FOR_MODES:
        checked(A, 1 / dense_values(B, A)[-3:], B, metric=A, method=method)


@pytest.mark.parametrize("method", FOR_MODES)
def test_rotations_may_have_no_mass(context, method):
    parts = column(30)
    checked(parts["K"], 1 / dense_values(parts["M"], parts["K"])[-4:], parts["M"], method=method)
    few = column(4)
    _, _, report = rv.eigenpairs(few["K"], 5, few["M"], method=method)
    assert not report
    assert sum(pair.converged for pair in report.pairs) == 3


def test_lagrange_multipliers_need_a_shift(context):
    ends = sp.csr_array(([1.0, 1.0], ([0, 1], [0, 39])), (2, 40))
    A, B = sp.block_array([[line(40), ends.T], [ends, None]]), sp.diags_array(np.r_[np.ones(40), 0, 0])
    assert checked(A, dense_values(line(38))[:4], B, which="nearest").missed == 0


@pytest.mark.parametrize("method", [*FOR_MODES, "lanczos"])
@pytest.mark.parametrize("count", [5, 24])
def test_a_graph_has_a_zero_for_each_component(context, method, count):
    def path(size):
        return sp.csgraph.laplacian(sp.csr_array(np.eye(size, k=1) + np.eye(size, k=-1)))

    A = sp.block_diag([path(size) for size in range(1, 21)], "csr")
    exact = np.sort(np.concatenate([2 - 2 * np.cos(np.pi * np.arange(size) / size) for size in range(1, 21)]))
    checked(A, exact[:count], method=method)


@pytest.mark.parametrize("modes", [[2, 3, 4], [1, 3, 5, 7, 9, 11], [7, 8, 9, 10, 11]])
@pytest.mark.parametrize("preconditioner", ["jacobi", "gamg"])
def test_a_guess_of_other_modes_hides_none(context, modes, preconditioner):
    guess = np.sin(np.pi * np.outer(np.arange(1, 301), modes) / 301)
    exact = 2 - 2 * np.cos(np.pi * np.arange(1, 4) / 301)
    checked(line(300), exact, guess=guess, preconditioner=preconditioner)


@pytest.mark.parametrize(("which", "shift", "expected"), [("above", 18.5, [19, 20]), ("below", 1.5, [1])])
def test_no_pair_comes_from_the_other_side_of_the_shift(context, which, shift, expected):
    values, _, report = rv.eigenpairs(sp.diags_array(np.arange(1.0, 21)), 3, which=which, shift=shift)
    assert not report
    assert f"eigenvalues {which} the shift is {len(expected)}" in report.detail
    np.testing.assert_allclose(values, expected)


@pytest.mark.parametrize("method", FOR_MODES)
@pytest.mark.parametrize("compressed", [[], [4, 20]])
def test_a_negative_load_is_not_among_the_least_positive(context, method, compressed):
    G = sp.diags_array(np.where(np.isin(np.arange(30), compressed), 5.0, -1.0))
    loads, _, report = rv.eigenpairs(line(30), 3, G, method=method)
    assert not report
    assert f"positive eigenvalues is {len(compressed)}" in report.detail
    np.testing.assert_allclose(loads, 1 / dense_values(G, line(30))[::-1][: len(compressed)])


@pytest.mark.parametrize("rtol", [0, 1e-8])
def test_buckling_modes_serve_as_their_own_guess(context, rtol):
    parts = column(30)
    K, G = parts["K"], parts["mixed G"]
    modes = rv.eigenpairs(K, 12, G)[1]
    checked(K, 1 / dense_values(G, K)[-12:], G, metric=K, method="lobpcg", guess=modes, rtol=rtol)


def test_factors_take_over_from_a_slow_lanczos(context):
    exact = 2 - 2 * np.cos(np.pi * np.arange(1, 2001) / 2001)
    assert checked(line(2000), exact[-3:], which="largest_magnitude").method == "shift_invert"


def test_the_pairs_after_those_of_penalty_rows_are_found(context):
    A = cube(5)[0]
    values, _, report = rv.eigenpairs(A + sp.diags_array(1e30 * (np.arange(125) < 2)), 4, which="largest")
    assert report
    np.testing.assert_allclose(values, [*dense_values(A[2:, 2:])[-2:], 1e30, 1e30], rtol=1e-8)


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("method", [*FOR_MODES, "lanczos"])
def test_all_pairs_of_a_tiny_matrix(context, size, method):
    A = random((size, size))
    checked(A + A.T, np.linalg.eigvalsh(A + A.T), method=method)


def chosen(values, which, count):
    """The places of those that ARPACK takes."""
    order = np.argsort(abs(values) if which[1] == "M" else values)
    low = {"S": count, "L": 0, "B": count // 2}[which[0]]
    return np.r_[order[:low], order[len(order) - count + low :]]


@pytest.mark.parametrize("which", ["LM", "SM", "LA", "SA", "BE"])
@pytest.mark.parametrize("as_operator", [False, True])
def test_eigsh_takes_the_pairs_that_which_names(context, which, as_operator):
    A, B = (
        definite(side=6) - 4 * sp.eye_array(36),
        definite(side=6).T @ definite(side=6) / 50 + sp.eye_array(36),
    )
    given = spla.LinearOperator(A.shape, lambda x: A @ x, dtype=float) if as_operator else A
    for mass in (None, B):
        exact = dense_values(A, mass)
        assert_pairs(*rv.eigsh(given, 3, mass, which=which), exact[chosen(exact, which, 3)], A, mass)


@pytest.mark.parametrize("which", ["LM", "LA", "SA", "BE"])
@pytest.mark.parametrize("mode", ["normal", "buckling", "cayley"])
def test_eigsh_transforms_as_its_mode_says(context, which, mode):
    A, B, sigma = definite(side=7), sp.diags_array(1 + np.arange(49) / 49), 1.9
    exact = dense_values(A, B)
    transformed = {"normal": 1, "buckling": exact, "cayley": exact + sigma}[mode] / (exact - sigma)
    expected, metric = exact[chosen(transformed, which, 5)], A if mode == "buckling" else None
    assert_pairs(*rv.eigsh(A, 5, B, sigma, which, mode=mode), expected, A, B, metric=metric)


def test_eigsh_keeps_the_two_ends_of_one_eigenspace_apart(context):
    assert_pairs(*rv.eigsh(sp.eye_array(9), 4, which="BE"), np.ones(4), sp.eye_array(9))


def test_eigsh_uses_the_inverses_that_it_is_given(context):
    A, B = definite(side=7), sp.diags_array(1 + np.arange(49) / 49)
    exact, calls = dense_values(A, B), []

    def inverse_of(matrix):
        return spla.LinearOperator(A.shape, lambda x: calls.append(1) or np.linalg.solve(matrix.toarray(), x))

    assert_pairs(*rv.eigsh(A, 3, B, Minv=inverse_of(B)), exact[-3:], A, B)
    before = len(calls)
    assert_pairs(*rv.eigsh(A, 3, B, 0.1, OPinv=inverse_of(A - 0.1 * B)), exact[:3], A, B)
    assert len(calls) > before + 10 > 20
    resident = rv.SparseMatrix(A)
    values = rv.eigsh(resident, 2, sigma=0, OPinv=rv.Factors(resident).inverse(), return_eigenvectors=False)
    np.testing.assert_allclose(values, dense_values(A)[:2], rtol=1e-12)


def test_a_failure_of_eigsh_is_scipys_exception_too(context):
    A = line(400) + sp.diags_array(np.r_[50.0, np.zeros(399)])
    with pytest.raises(spla.ArpackNoConvergence, match="1 of 3 pairs") as caught:
        rv.eigsh(A, 3, maxiter=1, ncv=20)
    assert isinstance(caught.value, rv.ConvergenceError)
    assert_pairs(caught.value.eigenvalues, caught.value.eigenvectors, dense_values(A)[-1:], A)


def test_lobpcg_takes_functions_and_constraints(context):
    A, exact = cube(5)
    values, vectors, history, errors = rv.lobpcg(
        lambda X: A @ X[:, :], random((125, 4)), retLambdaHistory=True, retResidualNormsHistory=True
    )
    assert_pairs(values[::-1], vectors[:, ::-1], exact[-4:], A)
    np.testing.assert_allclose(history[-1], values)
    assert errors[-1].max() <= 2e-7 < errors[0].min()

    Y = random((125, 2), seed=3)
    rest = np.linalg.qr(Y, "complete").Q[:, 2:]
    M = rv.Solver(A, preconditioner="icc").aspreconditioner()
    values, vectors = rv.lobpcg(A, random((125, 3)), M=M, Y=Y, largest=False)
    assert_pairs(values, vectors, np.linalg.eigvalsh(rest.T @ A @ rest)[:3], A)
    assert abs(Y.T @ vectors).max() < 1e-12


@pytest.mark.parametrize("tol", [1e-2, 10.0])
def test_lobpcgs_tol_bounds_the_residual_in_si_units(context, tol):
    A, exact = cube(5)
    values, vectors, history = rv.lobpcg(1e9 * A, random((125, 3)), tol=tol, retLambdaHistory=True)
    assert np.linalg.norm(1e9 * A @ vectors - vectors * values, axis=0).max() <= tol
    np.testing.assert_allclose(values, 1e9 * exact[:-4:-1], atol=tol, rtol=0)
    np.testing.assert_allclose(history[-1], values)


def test_a_huge_maxiter_is_no_limit():
    assert_pairs(*rv.eigsh(line(20), 2, maxiter=2**63 - 1), dense_values(line(20))[-2:], line(20))


def test_lobpcg_warns_of_a_failure_and_mends_a_dependent_start(context):
    A, exact = cube(5)
    with pytest.warns(rv.ConvergenceWarning, match="iteration_limit"):
        assert rv.lobpcg(A, random((125, 2)), maxiter=2)[1].shape == (125, 2)
    assert_pairs(*rv.lobpcg(A, np.ones((125, 4)), largest=False), exact[:4], A)


def test_values_that_single_precision_swamps_come_with_a_warning(context):
    with pytest.warns(rv.ConvergenceWarning, match="cannot be told from zero"):
        rv.eigsh(column(300)["K"].astype(np.float32), 1, sigma=0)


def test_a_function_that_gives_nan_is_no_success(context):
    _, _, report = rv.eigenpairs(line(30), 2, M=lambda x: x * np.nan)
    assert report.reason == "not_finite"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda A: rv.eigsh(sp.tril(A)), "not symmetric"),
        (lambda A: rv.eigsh(A * 1j), "not Hermitian"),
        (lambda A: rv.eigsh(spla.LinearOperator(A.shape, np.cumsum, dtype=float)), "not symmetric"),
        (lambda A: rv.eigsh(A[:5]), "square"),
        (lambda A: rv.eigsh(A, M=line(4)), "B has the shape"),
        (lambda A: rv.eigsh(A, 2.5), "whole number"),
        (lambda A: rv.eigsh(None), "not None"),
        (lambda A: rv.eigsh(A, 10**30), "out of range"),
        (lambda A: rv.eigsh(A, 21), "has only 20"),
        (lambda A: rv.eigsh(A, sigma=1j), "real number"),
        (lambda A: rv.eigsh(A, which="LR"), "which must be"),
        (lambda A: rv.eigsh(A, OPinv=A), "needs sigma"),
        (lambda A: rv.eigsh(A, v0=np.ones(3)), "20 rows"),
        (lambda A: rv.eigsh(A, v0=np.full(20, np.nan)), "NaN"),
        (lambda A: rv.lobpcg(A, np.ones(20)), "two dimensions"),
        (lambda A: rv.lobpcg(A, np.eye(20, 2), Y=np.ones((20, 2))), "not independent"),
        (lambda A: rv.eigenpairs(A, which="lowest"), "must be one of smallest"),
        (lambda A: rv.eigenpairs(A, method="lanczos", preconditioner="gamg"), "no effect"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(rv.InputError, match=message):
        call(line(20))


def test_ctrl_c_ends_a_search():
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    A = line(200_000)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        rv.eigenpairs(A, method="lanczos", maxiter=10**9, device="cpu")
