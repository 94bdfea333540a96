"""A success has the right x, through every function."""

import warnings

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from systems import definite, poisson, random

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")

N = 60
PENALTY = 1e30


def rod(mass=0.0):
    """Its ends are held by a penalty. With both at 1 and no mass, x is 1."""
    diagonal = np.r_[PENALTY, np.full(N - 2, 2 + mass), PENALTY]
    return sp.diags_array([-np.ones(N - 1), diagonal, -np.ones(N - 1)], offsets=[-1, 0, 1]).tocsr()


def held(inside):
    return np.r_[PENALTY, inside[1:-1], PENALTY]


def error(x, exact):
    return abs(x - exact).max() / abs(exact).max()


def by_solve(convert=lambda A: A, **settings):
    def solve(A, b, x0=None):
        x, report = rv.solve(convert(A), b, x0, **settings)
        return x, report.converged

    return solve


def by_krylov(function, **keywords):
    def solve(A, b, x0=None):
        # Without M, these two may not get past a penalty.
        M = sp.diags_array(1 / A.diagonal()) if function in (rv.cg, rv.minres) else None
        with warnings.catch_warnings(action="ignore", category=rv.ConvergenceWarning):
            x, info = function(A, b, x0, rtol=1e-8, M=M, **keywords)
        return x, info == 0

    return solve


def by_spsolve(A, b, x0=None):
    with warnings.catch_warnings(record=True, action="always") as caught:
        return rv.spsolve(A, b), not caught


WAYS = {
    "solve": by_solve(),
    "solve, dense": by_solve(lambda A: A.toarray()),
    "solve, lu": by_solve(method="preonly", preconditioner="lu"),
    "solve, cg": by_solve(method="cg", preconditioner="jacobi"),
    "spsolve": by_spsolve,
}
for name in ("cg", "minres", "bicgstab", "gmres"):
    own = {"restart": N, "callback_type": "x"} if name == "gmres" else {}
    WAYS[name] = by_krylov(getattr(rv, name), **own)
    WAYS[f"{name}, callback"] = by_krylov(getattr(rv, name), callback=lambda xk: None, **own)


@pytest.mark.parametrize("way", WAYS)
def test_a_rod_held_by_a_penalty(way):
    x, succeeded = WAYS[way](rod(), held(np.zeros(N)))
    assert succeeded
    assert error(x, np.ones(N)) <= 1e-4


@pytest.mark.parametrize("way", WAYS)
def test_a_time_loop_moves_on_from_its_guess(way):
    A, x, exact = rod(mass=0.1), np.zeros(N), np.zeros(N)
    for _ in range(4):
        x, succeeded = WAYS[way](A, held(0.1 * x), x)
        exact = spla.spsolve(A, held(0.1 * exact))
        assert succeeded
        assert error(x, exact) <= 1e-4


@pytest.mark.parametrize("callback", [None, lambda xk: None])
@pytest.mark.parametrize("function", [rv.cg, rv.minres])
def test_a_method_without_m_is_not_fooled_by_a_penalty(function, callback):
    with warnings.catch_warnings(action="ignore", category=rv.ConvergenceWarning):
        x, info = function(rod(), held(np.zeros(N)), rtol=1e-8, callback=callback)
    assert info != 0 or error(x, np.ones(N)) <= 1e-4


def neumann():
    return sp.csr_array(poisson(6) - sp.diags_array(poisson(6).sum(axis=1)))


@pytest.mark.parametrize("way", WAYS)
def test_an_inconsistent_system_is_never_a_success(way):
    assert not WAYS[way](sp.csr_array(np.arange(1.0, 10).reshape(3, 3)), np.array([1.0, 1, 2]))[1]
    assert not WAYS[way](0.1 * neumann(), np.ones(36) + random(36))[1]


@pytest.mark.parametrize("convert", [sp.csr_array, lambda A: A.toarray()], ids=["sparse", "dense"])
def test_the_estimated_error_is_above_the_error(convert):
    A, exact = definite(), random((196, 2))
    x, report = rv.solve(convert(A), A @ exact)
    for j, column in enumerate(report.columns):
        assert error(x[:, j], exact[:, j]) <= max(column.estimated_error, 1e-14)
    assert report.estimated_error == max(column.estimated_error for column in report.columns) <= 1e-4
    assert "estimated error" in str(report)


def test_the_plain_test_is_there_for_comparisons():
    plain = "-ksp_norm_type unpreconditioned"
    x, report = rv.solve(rod(), held(np.zeros(N)), method="cg", preconditioner="jacobi", options=plain)
    assert (report.converged, report.iterations) == (True, 1)
    assert error(x, np.ones(N)) > 0.9


@pytest.mark.parametrize("callback", [None, lambda xk: None])
def test_an_x_as_good_as_single_precision_allows_is_a_success(callback):
    A, ones = poisson(48), np.ones(48 * 48)
    x, info = rv.cg(A.astype(np.float32), ones.astype(np.float32), callback=callback)
    assert info == 0
    assert error(x, spla.spsolve(A, ones)) <= 1e-4


def test_a_success_with_few_digits_says_so():
    hilbert = sp.csr_array(1 / (1 + np.add.outer(np.arange(13), np.arange(13))))
    b = hilbert @ np.ones(13)
    x, report = rv.solve(hilbert, b, method="preonly")
    assert (report.converged, report.estimated_error) == (True, 1)
    assert "no digit" in str(report)
    with pytest.warns(rv.ConvergenceWarning, match="no digit"):
        assert (rv.spsolve(hilbert, b) == x).all()
