"""The hints of ams and vpbjacobi."""

import numpy as np
import pytest
import scipy.sparse as sp
from systems import DTYPES, assert_close, eddy_currents, general, random, tolerance

import resolvent as rv

pytestmark = pytest.mark.usefixtures("context")


@pytest.mark.parametrize("dtype", DTYPES)
def test_ams_takes_a_real_mesh_for_any_type(dtype):
    A, G, X = eddy_currents()
    x = random(A.shape[0], dtype)
    found, report = rv.solve(
        A.astype(dtype), (A @ x).astype(dtype), preconditioner="ams", gradient=G, coordinates=X
    )
    assert report.converged
    assert report.iterations < 30
    assert_close(found, x, 1e3 * tolerance(dtype))


def test_ams_copes_with_iron_in_air():
    n = 48
    d = sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(n, n + 1))
    G = sp.vstack([sp.kron(d, sp.eye_array(n + 1)), sp.kron(sp.eye_array(n + 1), d)])
    curl = n * sp.hstack([-sp.kron(sp.eye_array(n), d), sp.kron(d, sp.eye_array(n))])
    X = np.indices((n + 1, n + 1)).reshape(2, -1).T / n
    edges = abs(G) @ X / 2
    cells = abs(curl) @ edges / (4 * n)

    def by_material(places, iron, air):
        return sp.diags_array(np.where((abs(places - 0.5) < 0.251).all(axis=1), iron, air))

    A = curl.T @ by_material(cells, 1e-4, 1.0) @ curl + by_material(edges, 1.0, 1e-2)
    x = random(A.shape[0])
    found, report = rv.solve(A, A @ x, preconditioner="ams", gradient=G, coordinates=X)
    assert report.converged
    assert report.iterations < 45
    assert_close(found, x, 1e-4)


def test_a_gradient_needs_its_coordinates():
    A, G, X = eddy_currents()
    with pytest.raises(rv.InputError, match="needs the coordinates"):
        rv.Solver(A, preconditioner="ams", gradient=G)
    with pytest.raises(rv.InputError, match="a row for each of the gradient's 169 columns"):
        rv.Solver(A, preconditioner="ams", gradient=G, coordinates=X[1:])


def test_block_sizes():
    A = sp.block_diag([general(side=side) for side in (2, 3, 2)])
    assert rv.solve(A, random(17), preconditioner="vpbjacobi", block_sizes=[4, 9, 4])[1].iterations == 1
    with pytest.raises(rv.InputError, match="whole numbers"):
        rv.Solver(A, preconditioner="vpbjacobi", block_sizes=[8.5, 8.5])
