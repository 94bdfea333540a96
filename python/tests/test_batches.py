import pickle

import numpy as np
import pytest
import scipy.sparse
from conftest import torch_for
from systems import DTYPES

import resolvent as rv

pytestmark = pytest.mark.filterwarnings("ignore:Sparse .* (beta|invariant)")


def drawn(shape, dtype=np.float64, seed=0):
    generator = np.random.default_rng(seed)
    values = generator.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    return values.astype(dtype)


def dense_batch(batch, rows, dtype=np.float64):
    """The large entries are off the diagonal."""
    return drawn((*batch, rows, rows), dtype) + np.roll(np.eye(rows, dtype=dtype), 1, 1) * (2 * rows)


def sparse_batch(count, rows=140, dtype=np.float64):
    pattern = scipy.sparse.diags([1.0, 9.0, 1.0, 1.0], [-1, 0, 1, 2], shape=(rows, rows), format="csr")
    return pattern, (pattern.data + 0.3 * drawn((count, pattern.nnz), dtype)).astype(dtype)


def listed(pattern, values):
    return [scipy.sparse.csr_array((own, pattern.indices, pattern.indptr), pattern.shape) for own in values]


def expanded(pattern, values):
    return np.stack([own.toarray() for own in listed(pattern, values)])


def reference(A, b, trans="N"):
    A = A.astype(np.complex128) if trans == "N" else A.astype(np.complex128).swapaxes(-1, -2)
    A = A.conj() if trans == "H" else A
    return np.linalg.solve(A, b) if b.ndim == A.ndim else np.linalg.solve(A, b[..., None])[..., 0]


def assert_solves(x, A, b, trans="N", tolerance=None):
    assert x.shape == b.shape
    np.testing.assert_allclose(
        x, reference(A, b, trans), rtol=0, atol=tolerance or 100 * np.finfo(x.dtype).eps
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_solve_takes_leading_axes(kind, dtype):
    A = dense_batch((3, 5), 6, dtype)
    for b in drawn((3, 5, 6), dtype, 1), drawn((3, 5, 6, 2), dtype, 2):
        x, report = rv.solve(kind.dense(A), kind.dense(b))
        assert report
        assert kind.to_numpy(x).dtype == dtype
        assert_solves(kind.to_numpy(x), A, b)
        assert report.estimated_errors.shape == (3, 5)
        assert (report.relative_residuals < 100 * np.finfo(dtype).eps).all()


@pytest.mark.parametrize("trans", "NTH")
def test_every_form_and_layout(kind, trans):
    A, b = dense_batch((4,), 5, np.complex128), drawn((4, 5, 3), np.complex128)

    def by_columns(array):
        return kind.dense(np.ascontiguousarray(array.swapaxes(1, 2))).swapaxes(1, 2)

    def with_gaps(array):
        return kind.dense(np.repeat(array, 2, 2))[:, :, ::2]

    for layout in kind.dense, by_columns, with_gaps:
        x, _ = rv.BatchSolver(layout(A)).solve(layout(b), trans=trans)
        assert_solves(kind.to_numpy(x), A, b, trans)
    pattern, values = sparse_batch(4, dtype=np.complex128)
    b = drawn((4, 140), np.complex128)
    x, _ = rv.BatchSolver(kind.sparse(pattern), kind.dense(values)).solve(kind.dense(b), trans=trans)
    assert_solves(kind.to_numpy(x), expanded(pattern, values), b, trans)


def test_device_arrays_are_used_in_place(device_kind):
    A, b = device_kind.dense(dense_batch((500,), 16)), device_kind.dense(drawn((500, 16)))
    before = device_kind.context.counters()
    _, report = rv.solve(A, b)
    after = device_kind.context.counters()
    assert after["bytes_to_device"] == before["bytes_to_device"]
    assert after["bytes_to_host"] - before["bytes_to_host"] < 100
    assert set(report.reasons) == {"converged"}


def test_a_solve_waits_for_the_stream_that_fills_its_tensors(gpu):
    torch = torch_for("gpu")
    A, b = dense_batch((50,), 6), drawn((50, 6))
    with torch.cuda.stream(torch.cuda.Stream()):
        tensors = [torch.tensor(array, device="cuda") for array in (A, b)]
        torch.cuda._sleep(50_000_000)
        x, _ = rv.solve(2 * tensors[0], 3 * tensors[1])
        assert_solves(x.cpu().numpy(), 2 * A, 3 * b)


def test_each_system_has_its_outcome(context):
    A, b = dense_batch((2, 3), 4), drawn((2, 3, 4))
    A[0, 1, 3] = A[0, 1, 0] / 3 + A[0, 1, 1]
    A[1, 2, 0, 0] = np.nan
    x, report = rv.solve(A, b)
    assert not report
    for own in report, pickle.loads(pickle.dumps(report)):
        assert own.reasons.tolist() == [
            ["converged", "singular", "converged"],
            ["converged"] * 2 + ["not_finite"],
        ]
    assert "2 of 6 systems did not converge; the first is system (0, 1) (singular)" in str(report)
    assert [(attempt.systems, attempt.solved) for attempt in report.attempts] == [(6, 4), (2, 0)]
    assert_solves(x[report.solved], A[report.solved], b[report.solved])
    with pytest.raises(rv.ConvergenceError, match="2 of 6"):
        rv.solve(A, b, options="-ksp_error_if_not_converged")


def test_values_are_followed_and_replaced(context):
    pattern, values = sparse_batch(3)
    solver, b = rv.BatchSolver(pattern, values), drawn((3, 140))
    values[1] *= 2
    assert_solves(solver.solve(b)[0], expanded(pattern, values), b)
    solver.update(3 * values[:2])
    assert_solves(solver.solve(b[:2])[0], 3 * expanded(pattern, values[:2]), b[:2])
    solver.update([own.tocoo() for own in listed(pattern, values)])
    assert_solves(solver.solve(1j * b)[0], expanded(pattern, values), 1j * b)


def test_methods_are_named_and_guesses_used(context):
    pattern, values = sparse_batch(3)
    matrices, b = listed(pattern, values), drawn((3, 140))
    x, report = rv.solve(matrices, b, method="bicgstab", preconditioner="ilu")
    assert_solves(x, expanded(pattern, values), b, tolerance=1e-7)
    assert (report.methods[0], report.preconditioners[0]) == ("bcgs", "ilu")
    assert report.iterations.min() > 0
    assert rv.solve(matrices, b, x, method="bicgstab")[1].iterations.max() == 0
    A = dense_batch((3,), 9)
    A = A @ A.swapaxes(1, 2)
    x, report = rv.solve(A, b[:, :9], preconditioner="cholesky")
    assert_solves(x, A, b[:, :9])
    assert report.preconditioners[0] == "cholesky"


@pytest.mark.parametrize("preconditioner", ["jacobi", "ilu", "none"])
@pytest.mark.parametrize("method", ["cg", "bicgstab"])
def test_a_named_iteration_finds_small_unknowns_beside_large_ones(context, method, preconditioner):
    """Two species that do not react. One is 10¹² times as abundant as the other."""
    chain = scipy.sparse.diags([-1.0, 2.5, -1.0], [-1, 0, 1], shape=(30, 30))
    pattern = scipy.sparse.block_diag([chain, chain - 0.49 * scipy.sparse.eye(30)], format="csr")
    values = pattern.data * np.array([[1], [3]])
    b = (1 + drawn((2, 60)) ** 2) * np.repeat([1, 1e-12], 30)
    x, report = rv.BatchSolver(pattern, values, method=method, preconditioner=preconditioner).solve(b)
    assert report
    np.testing.assert_allclose(x, reference(expanded(pattern, values), b), rtol=1e-5)


def test_lists_integers_and_empty_batches(context):
    assert rv.solve([[[2, 0], [0, 4]]], [[2, 2]])[0].tolist() == [[1, 0.5]]
    x, report = rv.solve(np.zeros((0, 3, 3)), np.zeros((0, 3)))
    assert (x.shape, report.converged, report.reasons.shape) == ((0, 3), True, (0,))


def test_a_batched_csr_tensor(context):
    torch = pytest.importorskip("torch")
    A, b = expanded(*sparse_batch(3, 10)), drawn((3, 10))
    x, _ = rv.solve(torch.tensor(A).to_sparse_csr(), torch.tensor(b))
    assert_solves(x.numpy(), A, b)


PATTERN, VALUES = sparse_batch(2, 5)
EYES, ONES = np.stack([np.eye(5)] * 2), np.ones((2, 5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rv.solve(np.ones((2, 3, 4)), ONES), "square"),
        (lambda: rv.solve(EYES, np.ones(5)), r"must have \(2, 5\)"),
        (lambda: rv.solve(EYES, np.ones((2, 5, 0))), "no columns"),
        (lambda: rv.solve(EYES, ONES, ONES), "initial guess"),
        (lambda: rv.solve(EYES, ONES, method="cg"), "dense batch takes"),
        (lambda: rv.solve(EYES.astype(str), ONES), "must hold numbers"),
        (lambda: rv.solve(1j * EYES, ONES, dtype=float), "complex"),
        (lambda: rv.solve([np.eye(2), np.eye(3)], ONES), "one array"),
        (lambda: rv.solve([PATTERN, PATTERN.T], ONES), "matrix 1 has another pattern"),
        (lambda: rv.BatchSolver(np.eye(3)), "systems, rows, rows"),
        (lambda: rv.BatchSolver(PATTERN), "pattern, values"),
        (lambda: rv.BatchSolver(EYES, VALUES), "one sparse matrix"),
        (lambda: rv.BatchSolver(PATTERN.tocsc(), VALUES), "CSR"),
        (lambda: rv.BatchSolver(PATTERN, VALUES[:, 1:]), "pattern needs"),
        (lambda: rv.BatchSolver(PATTERN, VALUES).update([PATTERN.T]), "another pattern"),
        (lambda: rv.BatchSolver(EYES).update(np.ones((2, 4, 4))), "4 rows"),
        (lambda: rv.BatchSolver(PATTERN, VALUES).solve(ONES, ONES[:1]), "x0 has the shape"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(rv.InputError, match=message):
        call()


def test_a_keyword_for_single_systems_is_refused():
    with pytest.raises(TypeError, match="no keyword 'M'"):
        rv.solve(EYES, ONES, M=np.eye(5))
