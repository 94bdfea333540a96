import copy
import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from conftest import HAS_GPU
from systems import DTYPES, assert_close, definite, eddy_currents, general, poisson, random

import resolvent as rv

HERE = Path(__file__).parent


class PublicNamesOnly(pickle.Unpickler):
    def find_class(self, module, name):
        assert module == "resolvent" and name in rv.__all__
        return super().find_class(module, name)


def sent(data):
    return PublicNamesOnly(io.BytesIO(pickle.dumps(data))).load()


def neumann(size):
    difference = sp.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(size - 1, size))
    return sp.csr_array(difference.T @ difference)


@pytest.mark.parametrize("dtype", DTYPES)
def test_arrays_and_matrices_keep_their_bits(context, dtype):
    A, columns = general(dtype), random((196, 3), dtype)
    vector, dense, matrix = sent((rv.Vector(columns[:, 0]), rv.DenseMatrix(columns), rv.SparseMatrix(A)))
    assert {(own.dtype, own.context) for own in (vector, dense, matrix)} == {(np.dtype(dtype), context)}
    assert np.array_equal(vector.to_numpy(), columns[:, 0]) and np.array_equal(dense.to_numpy(), columns)
    assert np.array_equal(matrix.to_scipy().toarray(), A.toarray())
    matrix.update(2 * A.data)
    assert np.array_equal(matrix.to_scipy().toarray(), 2 * A.toarray())


def test_empty_ones_explicit_zeros_and_the_order_of_values(context):
    assert sent(rv.Vector(np.empty(0))).shape == (0,)
    assert sent(rv.SparseMatrix(sp.csr_array((2, 3)))).shape == (2, 3)
    assert sent(rv.SparseMatrix(0 * poisson(3))).nnz == poisson(3).nnz
    with pytest.raises(rv.InputError, match="out of order"):
        sent(rv.SparseMatrix(poisson(3).tocsc())).update(poisson(3).data)


def solver_cases():
    A, (curls, gradient, vertices) = definite(), eddy_currents()
    halves = {"u": slice(98), "p": np.arange(98, 196)}
    schur = "-pc_fieldsplit_type schur -pc_fieldsplit_schur_precondition user"
    return {
        "options": (A, {"method": "gmres", "preconditioner": "ilu", "options": "-ksp_gmres_restart 3"}),
        "other matrix": (A, {"method": "cg", "preconditioner": "icc", "preconditioner_matrix": poisson(14)}),
        "diagonal M": (A, {"method": "cg", "M": sp.diags_array(1 / A.diagonal())}),
        "inner M": (A, {"options": "-pc_type ksp -ksp_pc_type shell", "M": {"ksp_": sp.eye_array(196)}}),
        "null space": (neumann(50), {"method": "cg", "preconditioner": "jacobi", "null_space": np.ones(50)}),
        "near null space": (poisson(30), {"preconditioner": "gamg", "near_null_space": 2 + random((900, 2))}),
        "fields": (
            A,
            {"preconditioner": "fieldsplit", "fields": halves, "options": schur, "schur_matrix": A[98:, 98:]},
        ),
        "unnamed fields": (A, {"preconditioner": "fieldsplit", "fields": [*halves.values()]}),
        "edges": (curls, {"preconditioner": "ams", "gradient": gradient, "coordinates": vertices}),
        "blocks": (A, {"method": "cg", "preconditioner": "vpbjacobi", "block_sizes": [3, 4] * 28}),
    }


@pytest.mark.parametrize("case", solver_cases())
def test_a_solver_repeats_its_solve_to_the_bit(context, case):
    A, keywords = solver_cases()[case]
    solver, b = rv.Solver(A, **keywords), random(A.shape[0])
    solver.set_tolerances(rtol=1e-10)
    for array in keywords.values():
        if isinstance(array, np.ndarray):
            array[...] = np.nan
    (x, report), (again, repeated) = sent(solver).solve(b), solver.solve(b)
    assert report.converged and report.relative_residual <= 1e-10
    assert (report.options, report.iterations) == (repeated.options, repeated.iterations)
    assert np.array_equal(x, again)


def test_a_solver_has_the_latest_values_and_follows_its_own_matrix(context):
    A, b = general(), random(196)
    matrix = rv.SparseMatrix(A)
    solver, expected = rv.Solver(matrix, rtol=1e-12), np.linalg.solve(A.toarray(), b)
    solver.update(2 * A)
    for other_matrix, other in (sent((matrix, solver)), copy.deepcopy((matrix, solver))):
        assert_close(other.solve(b)[0], expected / 2, 1e-9)
        other_matrix.update(4 * A)
        assert_close(other.solve(b)[0], expected / 4, 1e-9)
    assert_close(solver.solve(b)[0], expected / 2, 1e-9)


def test_hints_on_a_device_travel(device_kind):
    solver = rv.Solver(device_kind.sparse(neumann(20)), null_space=device_kind.dense(np.ones(20)), rtol=1e-12)
    stored, b = pickle.dumps(solver), random(20)
    with rv.Context.default("cpu"):
        x, report = pickle.loads(stored).solve(b)
    assert report.device == "cpu"
    assert_close(x, np.linalg.pinv(neumann(20).toarray()) @ b, 1e-8)


def test_what_cannot_travel_is_named(context, tmp_path):
    A = poisson(3)
    (options := tmp_path / "options").write_text("-ksp_type cg")
    for refused, words in [
        (rv.Solver(rv.LinearOperator(A.shape, A.dot, dtype=float)), "its A, an operator"),
        (rv.Solver(A, M=lambda r: r), "its M"),
        (rv.Solver(A, M=rv.Factors(A)), "its M, a Factors"),
        (rv.Solver(A, monitor=print), "its monitor"),
        (rv.Solver(A, options=f"-options_file {options}"), "-options_file"),
        (rv.Factors(A), "factors cannot be pickled"),
    ]:
        with pytest.raises(rv.InputError, match=words):
            pickle.dumps(refused)


def restored(original, **changes):
    made = object.__new__(type(original))
    made.__setstate__(original.__getstate__() | changes)
    return made


def test_a_newer_version_and_damage_are_refused(context):
    matrix = rv.SparseMatrix(poisson(3))
    for original in (rv.Vector(np.ones(2)), matrix, rv.Solver(matrix)):
        with pytest.raises(rv.InputError, match="version 2 .* only up to version 1; upgrade"):
            restored(original, version=2)
    with pytest.raises(rv.InputError, match="column"):
        restored(matrix, shape=(9, 5))


def test_a_missing_gpu_gives_way_to_what_there_is():
    vector = rv.Vector(np.ones(2), device="cpu")
    if HAS_GPU:
        assert restored(vector, device="gpu:99").context.device == "gpu:0"
    else:
        with pytest.warns(RuntimeWarning, match="pickled on gpu:99 now lies on the CPU"):
            assert restored(vector, device="gpu:99").context.device == "cpu"
    assert sent(vector).context.device == "cpu"


@pytest.mark.parametrize("method", ["spawn", "fork"])
@pytest.mark.parametrize("context", ["cpu", "gpu"], indirect=True)
def test_workers(context, method):
    program = [sys.executable, HERE / "pickle_workers.py", method, context.device.partition(":")[0]]
    subprocess.run(program, check=True, timeout=200)


def test_version_1_is_still_read(context):
    """Never write this file anew: it stands for those that users have."""
    with (HERE / "data" / "version_1.pickle").open("rb") as file:
        stored = PublicNamesOnly(file).load()
    A, b = neumann(6).toarray(), np.arange(6.0)
    assert np.array_equal(stored["vector"].to_numpy(), b)
    assert np.array_equal(stored["dense"].to_numpy(), np.array([[1, 2j, 3], [4, 5, 6j]], np.complex64))
    assert np.array_equal(stored["sparse"].to_scipy().toarray(), A)
    stored["sparse"].update(2 * neumann(6).data)
    x, report = stored["singular"].solve(b)
    assert (report.method, report.preconditioner) == ("cg", "jacobi") and "1e-12" in stored["singular"].view()
    assert_close(x, np.linalg.pinv(2 * A) @ b, 1e-10)
    for name, preconditioner in (("split", "fieldsplit"), ("scaled", "jacobi")):
        x, report = stored[name].solve(b)
        assert report.preconditioner == preconditioner
        assert_close(x, np.linalg.solve(A + np.eye(6), b), 1e-6)
